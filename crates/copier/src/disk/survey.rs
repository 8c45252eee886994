//! The digest of a folder, from a walk of what is there. Both movers use it.

use std::collections::HashMap;
use std::os::fd::OwnedFd;

use parking_lot::Mutex;

use super::blocks::Buffer;
use super::hash::Hash;
use super::node::Node;
use super::path;
use super::stat::{Facts, Kind, Stat};
use super::volume::Volume;
use super::walk::{Visitor, walk};
use crate::failure::{Failure, Result, Stop};
use reseat_api::mover::End;

const THREADS: usize = 8;
const FILES_AT_ONCE: usize = 64;

/// What a mover already knows, and what it makes of the rest.
pub trait Memory: Sync {
    /// With `None`, the file is read: by the receiver, from the device.
    fn recall(&self, stat: &Stat) -> Result<Option<Facts>>;
    fn learn(&self, stat: &Stat, facts: Facts) -> Result;
    fn meet_folder(&self, stat: &Stat) -> Result;
}

pub fn survey(
    volume: &Volume,
    root_is_data: bool,
    memory: &impl Memory,
    stop: &Stop,
) -> Result<Hash> {
    let linked = Mutex::default();
    let mut surveyors = [(); THREADS].map(|()| Surveyor {
        volume,
        root_is_data,
        memory,
        stop,
        linked: &linked,
        buffer: Buffer::new(4),
        sum: Hash::ZERO,
    });
    walk(volume, None, &mut surveyors, stop)?;
    let mut sum: Hash = surveyors.iter().map(|it| it.sum).sum();
    sum += linked.lock().values().map(|it| names_term(*it)).sum();
    Ok(sum)
}

/// Says which names are one file: the hash of the sum of their terms.
fn names_term(sum: Hash) -> Hash {
    Hash::of(&[&sum.0])
}

struct Surveyor<'a, M> {
    volume: &'a Volume,
    root_is_data: bool,
    memory: &'a M,
    stop: &'a Stop,
    linked: &'a Mutex<HashMap<u64, Hash>>,
    buffer: Buffer,
    sum: Hash,
}

impl<M: Memory> Surveyor<'_, M> {
    fn count(&mut self, path: &[u8], stat: &Stat, facts: Facts) {
        let term = Hash::of(&[&stat.state(facts).0, path]);
        match stat.has_other_names() {
            true => *self.linked.lock().entry(stat.inode).or_default() += term,
            false => self.sum += names_term(term),
        }
    }
}

impl<M: Memory> Visitor for Surveyor<'_, M> {
    fn folder(&mut self, path: &[u8], node: &Node) -> Result {
        self.memory.meet_folder(&node.stat)?;
        if self.root_is_data || !path.is_empty() {
            let facts = node.facts(&mut self.buffer, self.stop)?;
            self.count(path, &node.stat, facts);
        }
        Ok(())
    }

    fn files(&mut self, folder: &OwnedFd, files: Vec<(Vec<u8>, Stat)>) -> Result {
        let (volume, mut unknown) = (self.volume, Vec::new());
        for (path, stat) in files.iter().filter(|(_, stat)| stat.kind != Kind::Socket) {
            match volume.at(path, || self.memory.recall(stat))? {
                Some(facts) => self.count(path, stat, facts),
                None => unknown.push((path, stat.kind)),
            }
        }
        for some in unknown.chunks(FILES_AT_ONCE) {
            let mut nodes = Vec::new();
            for (path, kind) in some {
                let node = Node::read(folder, path::split(path).1, *kind);
                let node = node.map_err(|errno| volume.blame(path, errno))?;
                // The old volume's cache is the workload's.
                if volume.end == End::Receiver {
                    node.evict();
                }
                nodes.push((path, node));
            }
            nodes.iter().for_each(|(_, node)| node.prefetch());
            for (path, node) in nodes {
                volume.at(path, || {
                    let facts = node.facts(&mut self.buffer, self.stop)?;
                    self.count(path, &node.stat, facts);
                    self.memory.learn(&node.stat, facts)
                })?;
            }
        }
        Ok(())
    }

    fn gone(&mut self, _: &[u8]) -> Result {
        Err(Failure::still_written())
    }
}
