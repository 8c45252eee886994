//! When a pass may skip a file that an earlier pass read.
//!
//! An unchanged stamp shows that no write has started since. But the ctime moves when a write
//! starts, and no call on a read-only mount waits for a direct write to end. So the sender must also
//! know that no write was still in progress when it read the file.

use std::time::SystemTime;

use rustix::fs::{SeekFrom, seek};
use rustix::io::Errno;

use super::pass::Task;
use super::watches::WatchId;
use super::writeback::clean_pages;
use crate::disk::blocks::SMALL;
use crate::disk::ledger::Trust;
use crate::disk::node::Node;
use crate::disk::stat::{Hashes, Kind, Stat};

#[derive(Clone, Copy, PartialEq)]
pub enum Skip {
    Never,
    /// While its stamp is the same.
    InAnyPass,
    /// While its stamp is the same, and this watch has had no event.
    InLastPass(WatchId),
}

impl Task<'_> {
    /// Call this between taking the file's stamp and reading it. Take `now` before the stamp.
    pub fn prepare_to_skip(&self, node: &Node, now: SystemTime) -> Skip {
        let (stat, sender) = (&node.stat, self.sender);
        // No pass is likely to follow a last one, and the pod should not wait for writeback.
        let is_useful = !self.run.pass.last;
        let has_reliable_ctime =
            self.source.volume.file_system.has_reliable_ctime() && !stat.is_dax;
        if !is_useful || !has_reliable_ctime || !stat.ctime_is_older(sender.settle, now) {
            return Skip::Never;
        }
        if stat.kind != Kind::File {
            return Skip::InAnyPass;
        }
        let skip = if stat.ctime_is_older(sender.longest_write, now) {
            self.source.watches.lock().remove(stat.inode);
            Skip::InAnyPass
        } else if stat.size > SMALL {
            let watch = self.source.watches.lock().add(node);
            watch.map_or(Skip::Never, Skip::InLastPass)
        } else {
            // Watches are limited, and a small file is cheap to read again.
            Skip::Never
        };
        // Seeking takes the inode's lock, and so waits for a buffered write that is in progress.
        let has_waited = || matches!(seek(&node.fd, SeekFrom::Data(0)), Ok(_) | Err(Errno::NXIO));
        match skip != Skip::Never && has_waited() && clean_pages(&node.fd) {
            true => skip,
            false => Skip::Never,
        }
    }

    /// Records what this round has read from a file. Call it once the receiver has all of that.
    pub fn remember(&self, stat: &Stat, hashes: Hashes, skip: Skip) {
        if let Skip::InLastPass(watch) = skip {
            self.source.watches.lock().note_read(watch, stat, hashes);
        }
        let trust = match skip {
            Skip::InAnyPass => Trust::Verified,
            Skip::Never | Skip::InLastPass(_) => Trust::Unverified,
        };
        let mut ledger = self.source.ledger.lock();
        ledger.put(stat, hashes, self.round.number, trust);
    }

    /// The hashes of a small file when it was last sent, if its stamp is the same. Reading it again is
    /// likely to confirm them, and the receiver then has nothing to do.
    pub fn last_read(&self, stat: &Stat) -> Option<Hashes> {
        let record = *self.source.ledger.lock().get(stat.inode)?;
        (stat.size <= SMALL && record.stamp == stat.stamp).then_some(record.hashes)
    }

    /// The hashes of a file that this pass can skip.
    pub fn lookup(&self, stat: &Stat) -> Option<Hashes> {
        let proof = self.source.ledger.lock().verified_hashes(stat);
        let (hashes, skip) = match proof {
            Some(hashes) => (hashes, Skip::InAnyPass),
            None if self.run.pass.last => (
                self.source.watches.lock().verified_hashes(stat)?,
                Skip::Never,
            ),
            None => return None,
        };
        self.remember(stat, hashes, skip);
        Some(hashes)
    }
}
