//! When a pass may skip a file that an earlier pass read.
//!
//! An unchanged stamp shows that no write has started since. But the ctime moves when a write
//! starts, and no call on a read-only mount waits for a direct write to end. So the sender must also
//! know that no write was still in progress when it read the file.

use std::time::SystemTime;

use super::pass::Task;
use super::watches::WatchId;
use super::writeback::clean_pages;
use crate::disk::blocks::{SMALL, next_data};
use crate::disk::ledger::{Record, Trust};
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
        let has_reliable_ctime = self.source.volume.has_reliable_ctime && !stat.is_dax;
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
        match skip != Skip::Never && next_data(&node.fd, 0).is_ok() && clean_pages(&node.fd) {
            true => skip,
            false => Skip::Never,
        }
    }

    /// Records what this pass has read from a file.
    pub fn remember(&self, stat: &Stat, hashes: Hashes, skip: Skip) {
        if let Skip::InLastPass(watch) = skip {
            self.source.watches.lock().note_read(watch, stat, hashes);
        }
        let trust = match skip {
            Skip::InAnyPass => Trust::Verified,
            Skip::Never | Skip::InLastPass(_) => Trust::Unverified,
        };
        let record = Record::new(stat, hashes, self.run.pass.number, trust);
        self.source.ledger.lock().put(record);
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
