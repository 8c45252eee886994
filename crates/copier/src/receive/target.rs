//! Operations on a whole volume of the receiver: the emptiness check, the space check and the survey.

use std::collections::{HashMap, HashSet};
use std::os::fd::OwnedFd;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicU64, Ordering::Relaxed};

use parking_lot::Mutex;
use rustix::fs::{fstatvfs, fsync, syncfs};
use rustix::io::Errno;

use super::aside::Aside;
use super::leaves::Leaves;
use crate::disk::hash::Hash;
use crate::disk::ledger::{Ledger, Trust};
use crate::disk::node::Node;
use crate::disk::omitted::{OmissionCounts, Omitted};
use crate::disk::path::{self, LOST_AND_FOUND};
use crate::disk::spill::Spill;
use crate::disk::stat::{Hashes, Kind, Stat};
use crate::disk::survey::{HashCache, survey};
use crate::disk::volume::{Cursor, Volume};
use crate::disk::walk::{Visitor, read_names, walk};
use crate::failure::{Failure, Result, Stop};
use crate::net::protocol::{Demand, MAX_LOSSES};
use reseat_api::mover::Cause;
use reseat_api::size;

const FILES_PER_SYNC: u64 = 20_000;

pub struct Target {
    pub volume: Volume,
    pub ledger: Mutex<Ledger>,
    pub leaves: Leaves,
    pub aside: Aside,
    /// Held while a file's names change.
    pub naming: Mutex<()>,
    /// Held while a file makes way for a folder.
    pub replacing: Mutex<()>,
    is_privileged: bool,
    /// How many rounds have begun.
    round: AtomicU32,
    pub is_tight: AtomicBool,
    /// Bytes in the files that this round will keep or overwrite.
    pub held_bytes: AtomicU64,
    /// The hashes of the paths that the digest does not cover.
    left_out: Mutex<HashSet<Hash>>,
    /// The size of the sender's device. Anything beyond it on this device is not touched.
    pub device_size: AtomicU64,
    root_is_data: AtomicBool,
    small_files: AtomicU64,
    /// Shared with the thread of a sync that runs.
    syncing: Arc<()>,
}

impl Target {
    pub fn new(volume: Volume, spill: Arc<Spill>, operation: &str) -> Self {
        Self {
            volume,
            ledger: Mutex::default(),
            leaves: Leaves::new(spill),
            is_privileged: rustix::process::geteuid().is_root(),
            held_bytes: 0.into(),
            aside: Aside::new(operation),
            naming: Mutex::default(),
            replacing: Mutex::default(),
            round: 0.into(),
            is_tight: false.into(),
            left_out: Mutex::default(),
            device_size: 0.into(),
            root_is_data: true.into(),
            small_files: 0.into(),
            syncing: Arc::default(),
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

    /// Keeps the disk busy while small files are still arriving. The survey's own sync reports any error.
    pub fn count_small_file(&self) {
        let is_due = self.small_files.fetch_add(1, Relaxed) % FILES_PER_SYNC == FILES_PER_SYNC - 1;
        if is_due
            && Arc::strong_count(&self.syncing) == 1
            && let Ok(root) = Node::read(&self.volume.root.fd, b".", Kind::Folder)
        {
            let syncing = self.syncing.clone();
            let sync = move || drop((syncfs(&root.fd), syncing));
            std::thread::Builder::new().spawn(sync).ok();
        }
    }

    pub fn begin(&self, rehash: bool, is_tight: bool) {
        self.round.fetch_add(1, Relaxed);
        self.is_tight.store(is_tight, Relaxed);
        self.held_bytes.store(0, Relaxed);
        self.left_out.lock().clear();
        self.aside.open();
        if rehash {
            self.ledger.lock().distrust();
            self.leaves.clear();
        }
    }

    pub fn round(&self) -> u32 {
        self.round.load(Relaxed)
    }

    /// Whether this round has assigned the inode to one of the sender's files.
    pub fn is_claimed(&self, stat: &Stat) -> bool {
        (self.ledger.lock().get(stat.inode)).is_some_and(|record| record.round == self.round())
    }

    pub fn omit(&self, stat: &Stat, omitted: Omitted) {
        if omitted != Omitted::NOTHING {
            self.ledger.lock().entry(stat.inode).omitted |= omitted;
        }
    }

    pub fn leave_out(&self, path: &[u8]) -> Result {
        let mut left_out = self.left_out.lock();
        left_out.insert(Hash::of(&[path]));
        // The extra entry is the file that lists the unreadable paths.
        (left_out.len() <= MAX_LOSSES + 1)
            .then_some(())
            .ok_or_else(|| Failure::protocol("too many unreadable files"))
    }

    pub fn forget(&self, inode: u64) {
        self.ledger.lock().remove(inode);
        self.leaves.forget(inode, 0);
    }

    /// Fails if the data certainly does not fit, before any is sent.
    pub fn fit(&self, demand: Demand, root_is_data: bool) -> Result {
        let (bytes, file_system) = (demand.bytes, self.volume.file_system);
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
        self.delete_what_is_aside()?;
        self.root_is_data.store(root_is_data, Relaxed);
        if root_is_data && !self.volume.owns_root()? {
            let predicate = "belongs to the workload's user, but to another on the new volume";
            return Err(Failure::of_file(Cause::Unwritable, predicate));
        }
        let bytes = match file_system.has_reflinks() {
            true => bytes.saturating_sub(demand.shared_bytes),
            false => bytes,
        };
        let shortage = || -> Result<_> {
            let usage = fstatvfs(&self.volume.root.fd)?;
            let free = [usage.f_bavail, usage.f_bfree][usize::from(self.is_privileged)];
            let room =
                (free.saturating_mul(usage.f_frsize)).saturating_add(self.held_bytes.load(Relaxed));
            let files = demand.missing_files;
            // A file system that has no such limit reports a total of zero.
            Ok(
                if usage.f_blocks > 0 && bytes > room && !file_system.may_compress() {
                    Some((format!("{} of data", size(bytes)), size(room)))
                } else if usage.f_files > 0 && files > usage.f_ffree {
                    Some((format!("{files} files to copy"), usage.f_ffree.to_string()))
                } else {
                    None
                },
            )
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
    pub fn survey(&self, omitted: &OmissionCounts, stop: &Stop) -> Result<Hash> {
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
        let (cache, left_out) = (
            ReadBack {
                target: self,
                omitted,
            },
            self.left_out.lock(),
        );
        survey(
            &self.volume,
            self.root_is_data.load(Relaxed),
            &left_out,
            &cache,
            stop,
        )
    }
}

struct ReadBack<'a> {
    target: &'a Target,
    omitted: &'a OmissionCounts,
}

impl HashCache for ReadBack<'_> {
    fn lookup(&self, stat: &Stat) -> Result<Option<Hashes>> {
        Ok(self.target.ledger.lock().verified_hashes(stat))
    }

    fn store(&self, stat: &Stat, hashes: Hashes) -> Result {
        self.target.leaves.forget(stat.inode, 0);
        let (round, mut ledger) = (self.target.round(), self.target.ledger.lock());
        let is_wrong = ledger.get(stat.inode).is_some_and(|record| {
            let is_known = matches!(record.trust, Trust::Written | Trust::Verified);
            is_known && record.round == round && record.hashes != hashes
        });
        // Record what is really on the disk, so that the next pass repairs it.
        ledger.put(stat, hashes, round, Trust::Verified);
        match is_wrong {
            true => Err(Failure::read_back_mismatch()),
            false => Ok(()),
        }
    }

    fn visit(&self, path: &[u8], stat: &Stat) -> Result {
        let omitted = (self.target.ledger.lock().get(stat.inode)).map(|record| record.omitted);
        (self.omitted).count(omitted.unwrap_or_default(), || {
            self.target.volume.name_of(path)
        });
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
