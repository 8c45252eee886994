//! Operations on a whole volume of the receiver: the emptiness check, the space check and the survey.

use std::collections::HashMap;
use std::os::fd::OwnedFd;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use parking_lot::Mutex;
use rustix::fs::{fstatvfs, fsync, syncfs};
use rustix::io::Errno;

use super::leaves::Leaves;
use crate::disk::hash::Hash;
use crate::disk::ledger::{Ledger, Record, Trust};
use crate::disk::path::{self, LOST_AND_FOUND};
use crate::disk::spill::Spill;
use crate::disk::stat::{Hashes, Stat};
use crate::disk::survey::{HashCache, survey};
use crate::disk::volume::{Cursor, Volume};
use crate::disk::walk::{Visitor, read_names, walk};
use crate::failure::{Failure, Result, Stop};
use reseat_api::mover::Cause;
use reseat_api::size;

pub struct Target {
    pub volume: Volume,
    pub ledger: Mutex<Ledger>,
    pub leaves: Leaves,
    pub is_privileged: bool,
    /// Bytes in the files that this pass will keep or overwrite.
    pub held_bytes: AtomicU64,
    pub missing_files: AtomicU64,
    /// The size of the sender's device. Anything beyond it on this device is not touched.
    pub device_size: AtomicU64,
    root_is_data: AtomicBool,
}

impl Target {
    pub fn new(volume: Volume, spill: Arc<Spill>) -> Self {
        Self {
            volume,
            ledger: Mutex::default(),
            leaves: Leaves::new(spill),
            is_privileged: rustix::process::geteuid().is_root(),
            held_bytes: 0.into(),
            missing_files: 0.into(),
            device_size: 0.into(),
            root_is_data: true.into(),
        }
    }

    pub fn check_empty(&self) -> Result {
        if self.volume.is_device {
            return Ok(());
        }
        let names_in = |folder| -> Result<Vec<Vec<u8>>> {
            match self.volume.open_folder(&mut Cursor::default(), folder) {
                Ok(node) => Ok(read_names(&node.fd)?.0),
                Err(Errno::ACCESS) if folder == LOST_AND_FOUND => Ok(Vec::new()),
                Err(Errno::NOTDIR | Errno::LOOP) => Ok(vec![Vec::new()]),
                Err(errno) => Err(errno.into()),
            }
        };
        for name in names_in(b"")? {
            if name != LOST_AND_FOUND || !names_in(LOST_AND_FOUND)?.is_empty() {
                let (volume, name) = (&self.volume.name, path::shown(&name));
                let sentence = format!("the new volume for {volume} is not empty: it holds {name}");
                return Err(Failure::new(Cause::NotEmpty, sentence));
            }
        }
        Ok(())
    }

    /// Prepares to continue an earlier receiver's work. It unlinks any file that has a hard link
    /// outside the volume, because writing to it would change data there.
    pub fn take_over(&self, stop: &Stop) -> Result {
        if !self.volume.is_device {
            let unseen = Mutex::default();
            for is_counted in [false, true] {
                let mut visitors = [(); 4].map(|()| ExternalLinks {
                    target: self,
                    unseen: &unseen,
                    is_counted,
                });
                walk(&self.volume, None, &mut visitors, stop)?;
                if unseen.lock().is_empty() {
                    break;
                }
            }
        }
        self.sync()
    }

    pub fn sync(&self) -> Result {
        let sync = if self.volume.is_device { fsync } else { syncfs };
        Ok(sync(&self.volume.root.fd)?)
    }

    pub fn begin(&self, rehash: bool) {
        self.held_bytes.store(0, Relaxed);
        self.missing_files.store(0, Relaxed);
        if rehash {
            *self.ledger.lock() = Ledger::default();
            self.leaves.clear();
        }
    }

    pub fn forget(&self, inode: u64) {
        self.ledger.lock().remove(inode);
        self.leaves.forget(inode, 0);
    }

    /// Fails if the data certainly does not fit, before any is sent.
    pub fn fit(&self, bytes: u64, root_is_data: bool) -> Result {
        let refuse = |has: String, room: String| {
            let name = &self.volume.name;
            let sentence = format!("volume {name} has {has}, and the new one has room for {room}");
            Err(Failure::new(Cause::DoesNotFit, sentence))
        };
        if self.volume.is_device {
            let room = self.volume.device_size()?;
            if bytes > room {
                return refuse(format!("{bytes} bytes"), room.to_string());
            }
            if self.device_size.swap(bytes, Relaxed) != bytes {
                self.forget(self.volume.root.stat.inode);
            }
            return Ok(());
        }
        self.root_is_data.store(root_is_data, Relaxed);
        if root_is_data && !self.volume.owns_root()? {
            let predicate = "belongs to the workload's user, but to another on the new volume";
            return Err(Failure::of_file(Cause::Unwritable, predicate));
        }
        let shortage = || -> Result<_> {
            let usage = fstatvfs(&self.volume.root.fd)?;
            let free = [usage.f_bavail, usage.f_bfree][usize::from(self.is_privileged)];
            let room =
                (free.saturating_mul(usage.f_frsize)).saturating_add(self.held_bytes.load(Relaxed));
            let files = self.missing_files.load(Relaxed);
            // A file system that has no such limit reports a total of zero.
            Ok(if usage.f_blocks > 0 && bytes > room {
                Some((format!("{} of data", size(bytes)), size(room)))
            } else if usage.f_files > 0 && files > usage.f_ffree {
                Some((format!("{files} files to copy"), usage.f_ffree.to_string()))
            } else {
                None
            })
        };
        if shortage()?.is_some() {
            // What was just deleted may not be free yet.
            self.sync()?;
            if let Some((has, room)) = shortage()? {
                return refuse(has, room);
            }
        }
        Ok(())
    }

    /// Syncs, reads back every file that is not verified, and returns the digest.
    pub fn survey(&self, pass: u32, stop: &Stop) -> Result<Hash> {
        self.sync()?;
        if self.volume.is_device {
            let proof = self
                .ledger
                .lock()
                .verified_hashes(&Stat::of(&self.volume.root.fd)?);
            let content = proof.ok_or_else(Failure::read_back_mismatch)?.content;
            let size = self.device_size.load(Relaxed);
            return Ok(Volume::device_digest(size, content));
        }
        let cache = ReadBack { target: self, pass };
        survey(&self.volume, self.root_is_data.load(Relaxed), &cache, stop)
    }
}

struct ReadBack<'a> {
    target: &'a Target,
    pass: u32,
}

impl HashCache for ReadBack<'_> {
    fn lookup(&self, stat: &Stat) -> Result<Option<Hashes>> {
        Ok(self.target.ledger.lock().verified_hashes(stat))
    }

    fn store(&self, stat: &Stat, hashes: Hashes) -> Result {
        self.target.leaves.forget(stat.inode, 0);
        let mut ledger = self.target.ledger.lock();
        let is_wrong = ledger.get(stat.inode).is_some_and(|record| {
            let is_known = matches!(record.trust, Trust::Written | Trust::Verified);
            is_known && record.pass == self.pass && record.hashes != hashes
        });
        // Record what is really on the disk, so that the next pass repairs it.
        ledger.put(Record::new(stat, hashes, self.pass, Trust::Verified));
        match is_wrong {
            true => Err(Failure::read_back_mismatch()),
            false => Ok(()),
        }
    }

    fn check_folder(&self, _: &Stat) -> Result {
        Ok(())
    }
}

/// The first walk counts each file's hard links. The second unlinks files with links outside.
struct ExternalLinks<'a> {
    target: &'a Target,
    unseen: &'a Mutex<HashMap<u64, u32>>,
    is_counted: bool,
}

impl Visitor for ExternalLinks<'_> {
    fn files(&mut self, _: &OwnedFd, files: Vec<(Vec<u8>, Stat)>) -> Result {
        let mut unseen = self.unseen.lock();
        for (path, stat) in files {
            if self.is_counted && unseen.contains_key(&stat.inode) {
                let (folder, name) = path::split(&path);
                self.target
                    .delete(&self.target.ensure_folder(folder)?, name, 0)?;
            } else if !self.is_counted && stat.has_hard_links() {
                let left = unseen.entry(stat.inode).or_insert(stat.links);
                *left -= 1;
                if *left == 0 {
                    unseen.remove(&stat.inode);
                }
            }
        }
        Ok(())
    }
}
