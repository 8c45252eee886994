//! Computes a volume's digest by walking its files. Both movers use it.

use std::collections::{HashMap, HashSet};
use std::os::fd::OwnedFd;

use parking_lot::Mutex;

use super::blocks::Buffer;
use super::hash::Hash;
use super::node::Node;
use super::path;
use super::stat::{Hashes, Kind, Stat};
use super::volume::Volume;
use super::walk::{Visitor, walk};
use crate::failure::{Failure, Result, Stop};
use reseat_api::mover::End;

const THREADS: usize = 8;
const FILES_AT_ONCE: usize = 64;

/// The hashes that a mover already has, so that a survey need not read every file.
pub trait HashCache: Sync {
    /// None makes the survey read the file. The receiver then bypasses the page cache.
    fn lookup(&self, stat: &Stat) -> Result<Option<Hashes>>;
    fn store(&self, stat: &Stat, hashes: Hashes) -> Result;
    /// Called once for each name, before the others.
    fn visit(&self, path: &[u8], stat: &Stat) -> Result;
}

/// `left_out` has the hashes of the paths that the sender cannot read.
pub fn survey(
    volume: &Volume,
    root_is_data: bool,
    left_out: &HashSet<Hash>,
    cache: &impl HashCache,
    stop: &Stop,
) -> Result<Hash> {
    let linked = Mutex::default();
    let mut surveyors = [(); THREADS].map(|()| Surveyor {
        volume,
        root_is_data,
        left_out,
        cache,
        stop,
        linked: &linked,
        buffer: Buffer::new(4),
        sum: Hash::ZERO,
    });
    walk(volume, None, &mut surveyors, stop)?;
    let mut sum: Hash = surveyors.iter().map(|surveyor| surveyor.sum).sum();
    sum += linked.lock().values().map(|names| names_term(*names)).sum();
    Ok(sum)
}

/// Hashes the sum of the terms of one file's names, so that the digest covers hard links.
fn names_term(sum: Hash) -> Hash {
    Hash::of(&[&sum.0])
}

struct Surveyor<'a, M> {
    volume: &'a Volume,
    root_is_data: bool,
    left_out: &'a HashSet<Hash>,
    cache: &'a M,
    stop: &'a Stop,
    linked: &'a Mutex<HashMap<u64, Hash>>,
    buffer: Buffer,
    sum: Hash,
}

impl<M: HashCache> Surveyor<'_, M> {
    fn count(&mut self, path: &[u8], stat: &Stat, hashes: Hashes) {
        if path::is_within(self.left_out, path) {
            return;
        }
        let term = Hash::of(&[&stat.state(hashes).0, path]);
        match stat.has_hard_links() {
            true => *self.linked.lock().entry(stat.inode).or_default() += term,
            false => self.sum += names_term(term),
        }
    }
}

impl<M: HashCache> Visitor for Surveyor<'_, M> {
    fn folder(&mut self, path: &[u8], node: &Node) -> Result {
        self.cache.visit(path, &node.stat)?;
        if self.root_is_data || !path.is_empty() {
            let hashes = node.hashes(&mut self.buffer, self.stop)?;
            self.count(path, &node.stat, hashes);
        }
        Ok(())
    }

    fn files(&mut self, folder: &OwnedFd, files: Vec<(Vec<u8>, Stat)>) -> Result {
        let (volume, mut unknown) = (self.volume, Vec::new());
        for (path, stat) in files.iter().filter(|(_, stat)| stat.kind != Kind::Socket) {
            self.cache.visit(path, stat)?;
            match volume.at(path, || self.cache.lookup(stat))? {
                Some(hashes) => self.count(path, stat, hashes),
                None => unknown.push((path, stat)),
            }
        }
        for batch in unknown.chunks(FILES_AT_ONCE) {
            let mut nodes = Vec::new();
            for (path, stat) in batch {
                let name = path::split(path).1;
                let node = match volume.end {
                    // The sender must not evict pages that the workload has cached.
                    End::Sender => Node::read(folder, name, stat.kind),
                    End::Receiver => Node::read_unchanged(folder, name, stat).inspect(Node::evict),
                };
                let node = node.map_err(|errno| volume.with_path(path, errno))?;
                nodes.push((path, node));
            }
            nodes.iter().for_each(|(_, node)| node.prefetch());
            for (path, node) in nodes {
                volume.at(path, || {
                    let hashes = node.hashes(&mut self.buffer, self.stop)?;
                    self.count(path, &node.stat, hashes);
                    self.cache.store(&node.stat, hashes)
                })?;
            }
        }
        Ok(())
    }

    fn skips(&self, path: &[u8]) -> bool {
        self.volume.end == End::Sender && path::is_within(self.left_out, path)
    }

    fn gone(&mut self, _: &[u8]) -> Result {
        Err(Failure::still_written())
    }
}
