//! The first step of a pass: find what may differ, without reading any file.

use std::collections::HashMap;
use std::mem::take;
use std::os::fd::OwnedFd;
use std::sync::atomic::Ordering::Relaxed;

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use serde_bytes::Bytes;

use super::lane::{Lane, Line};
use super::pass::Task;
use crate::disk::blocks::SMALL;
use crate::disk::ledger::{Record, Trust};
use crate::disk::node::Node;
use crate::disk::path::LOST_AND_FOUND;
use crate::disk::spill::Spilled;
use crate::disk::stat::{Hashes, Kind, Meta, Stat};
use crate::disk::walk::{Visitor, walk};
use crate::disk::xattrs;
use crate::failure::{Failure, Result};
use crate::net::protocol::{Reply, Request, Verdict};
use crate::pool::Pool;

/// Limits what is sent before the verdicts are read. They must fit in the receiver's buffer.
const BATCH_ENTRIES: usize = 2048;
const BATCH_BYTES: usize = 512 << 10;
const NAMES_PER_PRUNE: usize = 512 << 10;

/// The remaining work of the pass, as spilled lists of [`File`], [`HardLink`] and [`Folder`].
#[derive(Default)]
pub struct Plan {
    pub files: Vec<Spilled>,
    pub links: Vec<Spilled>,
    pub folders: Vec<Spilled>,
    bytes: u64,
    has_lost_and_found: bool,
}

#[derive(Serialize, Deserialize)]
pub struct File {
    #[serde(with = "serde_bytes")]
    pub path: Vec<u8>,
    pub kind: Kind,
    pub bytes: u64,
    pub is_large: bool,
    pub is_missing: bool,
}

#[derive(Serialize, Deserialize)]
pub struct HardLink {
    pub path: Vec<u8>,
    /// The path under which the file itself is sent.
    pub to: Spilled,
}

#[derive(Serialize, Deserialize)]
pub struct Folder {
    pub path: Vec<u8>,
    pub meta: Meta,
    pub xattrs: Vec<u8>,
}

pub fn compare(task: Task, lanes: &mut [Lane]) -> Result<Plan> {
    let (volume, run) = (&task.source.volume, task.run);
    let (plan, first_names) = (Mutex::<Plan>::default(), Mutex::default());
    let root_is_data = volume.at(b"", || volume.owns_root())?;
    if volume.is_device {
        let bytes = volume.at(b"", || volume.device_size())?;
        run.total_bytes.fetch_add(bytes, Relaxed);
        plan.lock().bytes = bytes;
    } else {
        let comparers = lanes.iter_mut().map(|lane| Comparer {
            task,
            root_is_data,
            line: &mut lane.line,
            plan: &plan,
            first_names: &first_names,
            batch: Batch::default(),
        });
        let mut comparers: Vec<_> = comparers.collect();
        walk(volume, Some(run.pass.number), &mut comparers, &run.stop)?;
        if !plan.lock().has_lost_and_found {
            comparers[0].listed(LOST_AND_FOUND, Vec::new())?;
        }
        let rest = comparers.iter_mut().collect();
        Pool::run(&mut [(); 4], rest, &run.stop, |(), comparer, _| {
            comparer.settle()
        })?;
    }
    let plan = plan.into_inner();
    lanes[0].line.send(&Request::Fit {
        volume: task.at(b"").volume,
        bytes: plan.bytes,
        root_is_data,
    })?;
    lanes[0].line.settle().map(|()| plan)
}

struct Comparer<'a> {
    task: Task<'a>,
    root_is_data: bool,
    line: &'a mut Line,
    plan: &'a Mutex<Plan>,
    /// The first path seen for each inode that has several hard links.
    first_names: &'a Mutex<HashMap<u64, Spilled>>,
    batch: Batch,
}

#[derive(Default)]
struct Batch {
    files: Vec<File>,
    links: Vec<HardLink>,
    folders: Vec<Folder>,
    entries: usize,
    weight: usize,
}

impl Comparer<'_> {
    fn added(&mut self, weight: usize) -> Result {
        self.batch.entries += 1;
        self.batch.weight += weight;
        if self.batch.entries >= BATCH_ENTRIES || self.batch.weight >= BATCH_BYTES {
            self.settle()?;
        }
        Ok(())
    }

    fn settle(&mut self) -> Result {
        let (batch, run, spill) = (
            take(&mut self.batch),
            self.task.run,
            &self.task.sender.spill,
        );
        let bytes: u64 = batch.files.iter().map(|file| file.bytes).sum();
        run.files.fetch_add(batch.entries as u64, Relaxed);
        run.total_bytes.fetch_add(bytes, Relaxed);
        self.line.flush()?;
        let mut files = Vec::new();
        for mut file in batch.files {
            match self.line.reply()? {
                Reply::Verdict(Verdict::Same) => _ = run.done_bytes.fetch_add(file.bytes, Relaxed),
                Reply::Verdict(verdict) => {
                    file.is_missing = verdict == Verdict::Missing;
                    files.push(file);
                }
                _ => return Err(Failure::protocol("no verdict")),
            }
        }
        self.line.done()?;
        let mut plan = self.plan.lock();
        plan.bytes += bytes;
        if !files.is_empty() {
            plan.files.push(spill.put(&files)?);
        }
        if !batch.links.is_empty() {
            plan.links.push(spill.put(&batch.links)?);
        }
        if !batch.folders.is_empty() {
            plan.folders.push(spill.put(&batch.folders)?);
        }
        Ok(())
    }

    /// The path under which this pass has already seen the file.
    fn earlier_name(&self, path: &[u8], stat: &Stat) -> Result<Option<Spilled>> {
        if !stat.has_hard_links() {
            return Ok(None);
        }
        let mut first_names = self.first_names.lock();
        let earlier = first_names.get(&stat.inode).copied();
        if earlier.is_none() {
            first_names.insert(stat.inode, self.task.sender.spill.put(&path)?);
        }
        Ok(earlier)
    }
}

impl Visitor for Comparer<'_> {
    fn folder(&mut self, path: &[u8], node: &Node) -> Result {
        let pass = self.task.run.pass.number;
        let record = Record::new(&node.stat, Hashes::default(), pass, Trust::Unverified);
        self.task.source.ledger.lock().put(record);
        if path.is_empty() && !self.root_is_data {
            return Ok(());
        }
        let (path, meta, xattrs) = (path.to_vec(), node.stat.meta, xattrs::read(node)?);
        let weight = path.len() + xattrs.len();
        self.batch.folders.push(Folder { path, meta, xattrs });
        self.added(weight)
    }

    fn files(&mut self, _: &OwnedFd, files: Vec<(Vec<u8>, Stat)>) -> Result {
        for (path, stat) in files {
            let (at, weight) = (self.task.at(&path), path.len());
            if stat.kind == Kind::Socket {
                self.line.send(&Request::Remove(at))?;
                continue;
            }
            if let Some(to) = self.earlier_name(&path, &stat)? {
                self.batch.links.push(HardLink { path, to });
            } else {
                self.line.send(&Request::Compare {
                    at,
                    kind: stat.kind,
                    size: stat.size,
                    state: self.task.lookup(&stat).map(|hashes| stat.state(hashes)),
                })?;
                self.batch.files.push(File {
                    path,
                    kind: stat.kind,
                    bytes: stat.bytes,
                    is_large: stat.size > SMALL,
                    is_missing: false,
                });
            }
            self.added(weight)?;
        }
        Ok(())
    }

    fn gone(&mut self, path: &[u8]) -> Result {
        self.task.handle_vanished(path, self.line)
    }

    fn listed(&mut self, path: &[u8], names: Vec<u64>) -> Result {
        if path == LOST_AND_FOUND {
            self.plan.lock().has_lost_and_found = true;
        }
        let (mut from, mut rest) = (0, &names[..]);
        loop {
            let batch;
            (batch, rest) = rest.split_at(rest.len().min(NAMES_PER_PRUNE));
            let to = rest.first().map_or(u64::MAX, |next| next - 1);
            let keep: Vec<u8> = batch.iter().flat_map(|hash| hash.to_be_bytes()).collect();
            self.line.send(&Request::Prune {
                at: self.task.at(path),
                range: (from, to),
                keep: Bytes::new(&keep),
            })?;
            match rest.first() {
                Some(next) => from = *next,
                None => return Ok(()),
            }
        }
    }
}
