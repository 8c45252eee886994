//! The steps of one pass, in order.

use std::time::Instant;

use serde_bytes::Bytes;

use super::compare::{Folder, HardLink, Plan, compare};
use super::lane::{Lane, Line};
use super::transfer::transfer;
use super::watches::Watches;
use super::{Run, Sender, Source};
use crate::disk::blocks::Buffer;
use crate::disk::hash::Hash;
use crate::disk::ledger::Ledger;
use crate::disk::stat::{Hashes, Stat};
use crate::disk::survey::{HashCache, survey};
use crate::disk::volume::Volume;
use crate::failure::{Failure, Result};
use crate::net::protocol::{At, LANES, Reply, Request};
use crate::pool::{Pool, guarded};
use reseat_api::mover::Cause;

/// One volume in one pass.
#[derive(Clone, Copy)]
pub struct Task<'a> {
    pub sender: &'a Sender,
    pub run: &'a Run,
    pub source: &'a Source,
    index: usize,
}

/// Returns the digest of a last pass.
pub fn run(sender: &Sender, run: &Run) -> Result<Option<String>> {
    let (number, last, rehash) = (run.pass.number, run.pass.last, run.pass.rehash);
    tracing::info!(last, rehash, "pass {number} starts");
    let heartbeat = Line::join(sender, run, true)?;
    std::thread::scope(|scope| {
        scope.spawn(|| {
            (heartbeat.send_heartbeats(sender, run)).map_err(|failure| run.stop.hang_up(failure))
        });
        let result = guarded(|| steps(sender, run)).map_err(|failure| run.stop.raise(failure));
        run.stop.hang_up(Failure::disconnected("the pass is over"));
        Ok(result?.map(|digest| digest.to_string()))
    })
}

fn steps(sender: &Sender, run: &Run) -> Result<Option<Hash>> {
    let tasks = sender.sources.iter().enumerate();
    let tasks: Vec<_> = (tasks.map(|(index, source)| Task {
        sender,
        run,
        source,
        index,
    }))
    .collect();
    let mut lanes = Vec::new();
    for _ in 0..LANES {
        lanes.push(Lane {
            line: Line::join(sender, run, false)?,
            buffer: Buffer::new(4),
        });
    }
    sender.spill.clear()?;
    if run.pass.rehash {
        for source in &sender.sources {
            *source.ledger.lock() = Ledger::default();
            *source.watches.lock() = Watches::default();
        }
    }
    let volumes = &Volume::describe(sender.sources.iter().map(|source| &source.volume));
    if let Reply::Digest(theirs) = lanes[0].line.ask(&Request::Begin { volumes })? {
        return confirm(&tasks, theirs).map(Some);
    }

    let mut since = Instant::now();
    let mut log = |step: &str| {
        let millis = std::mem::replace(&mut since, Instant::now()).elapsed();
        let (number, millis) = (run.pass.number, millis.as_millis() as u64);
        tracing::info!(millis, "pass {number} has {step}");
    };
    let plans = tasks.iter().map(|task| compare(*task, &mut lanes));
    let plans = plans.collect::<Result<Vec<_>>>()?;
    log("compared");
    for (task, plan) in tasks.iter().zip(plans) {
        transfer(*task, &plan, &mut lanes)?;
        task.send_links_and_folders(plan, &mut lanes)?;
        task.source.ledger.lock().sweep(run.pass.number);
    }
    log("sent what differs");

    let line = &mut lanes[0].line;
    line.send(&Request::Survey)?;
    line.flush()?;
    let digests = tasks.iter().filter(|_| run.pass.last);
    let digests = (digests.map(|task| task.digest(true))).collect::<Result<Vec<_>>>()?;
    line.done()?;
    line.done()?;
    log("been synced and read back");
    if !run.pass.last {
        return Ok(None);
    }
    let digests = Hash::pack(&digests);
    line.ask(&Request::Agree(Bytes::new(&digests)))?;
    Ok(Some(Hash::of(&[&digests])))
}

/// Checks that the source is unchanged since an earlier last pass completed the copy.
fn confirm(tasks: &[Task], theirs: Hash) -> Result<Hash> {
    let digests = tasks.iter().map(|task| task.digest(false));
    let ours = Hash::of(&[&Hash::pack(&digests.collect::<Result<Vec<_>>>()?)]);
    let sentence = "the old volume has changed since the last pass completed its copy";
    (ours == theirs)
        .then_some(ours)
        .ok_or(Failure::new(Cause::StillWritten, sentence))
}

impl Task<'_> {
    pub fn at<'p>(&self, path: &'p [u8]) -> At<'p> {
        let volume = self.index;
        At { volume, path }
    }

    /// Handles a path that was deleted or replaced after its folder was listed.
    pub fn handle_vanished(&self, path: &[u8], line: &mut Line) -> Result {
        if self.run.pass.last {
            return Err(Failure::still_written());
        }
        line.send(&Request::Remove(self.at(path)))
    }

    fn send_links_and_folders(&self, plan: Plan, lanes: &mut [Lane]) -> Result {
        let (spill, stop) = (&self.sender.spill, &self.run.stop);
        // Use one lane, because each link changes the stamp that the receiver has recorded.
        Pool::run(&mut lanes[..1], plan.links, stop, |lane, links, _| {
            for HardLink { path, to } in spill.get::<Vec<_>>(links)? {
                let to: Vec<u8> = spill.get(to)?;
                let (at, to) = (self.at(&path), Bytes::new(&to));
                lane.line.send(&Request::Link { at, to })?;
            }
            lane.line.settle()
        })?;
        Pool::run(lanes, plan.folders, stop, |lane, folders, _| {
            for Folder { path, meta, xattrs } in spill.get::<Vec<_>>(folders)? {
                let (at, xattrs) = (self.at(&path), Bytes::new(&xattrs));
                lane.line.send(&Request::Folder { at, meta, xattrs })?;
            }
            lane.line.settle()
        })
    }

    fn digest(&self, was_sent: bool) -> Result<Hash> {
        let (volume, stop) = (&self.source.volume, &self.run.stop);
        let cache = Sent {
            source: self.source,
            pass: was_sent.then_some(self.run.pass.number),
        };
        volume.at(b"", || {
            if !volume.is_device {
                return survey(volume, volume.owns_root()?, &cache, stop);
            }
            let size = volume.device_size()?;
            let content = match cache.lookup(&Stat::of(&volume.root.fd)?)? {
                Some(hashes) => hashes.content,
                None => Buffer::new(16).sum(&volume.root.fd, size, stop)?,
            };
            Ok(Volume::device_digest(size, content))
        })
    }
}

/// The sender's hashes. If `pass` is set, every file must be unchanged since that pass saw it.
struct Sent<'a> {
    source: &'a Source,
    pass: Option<u32>,
}

impl HashCache for Sent<'_> {
    fn lookup(&self, stat: &Stat) -> Result<Option<Hashes>> {
        let mut ledger = self.source.ledger.lock();
        let Some(pass) = self.pass else {
            return Ok(ledger.verified_hashes(stat));
        };
        match ledger.get(stat.inode) {
            Some(record) if record.pass == pass && record.stamp == stat.stamp => {
                Ok(Some(record.hashes))
            }
            _ => Err(Failure::still_written()),
        }
    }

    fn store(&self, _: &Stat, _: Hashes) -> Result {
        Ok(())
    }

    fn check_folder(&self, stat: &Stat) -> Result {
        self.lookup(stat).map(drop)
    }
}
