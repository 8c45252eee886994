//! Proves with inotify that no write was in progress when a file was read.
//!
//! A write in progress keeps its file open, and so does a memory map. Once the workload has stopped,
//! each such file has had an `IN_CLOSE_WRITE`. A file with no event since before it was read had no
//! writer. `IN_MODIFY` alone would not do, as Linux AIO does not send it.

use std::collections::HashMap;
use std::mem::MaybeUninit;
use std::os::fd::OwnedFd;

use rustix::fs::inotify::{self, CreateFlags, ReadFlags, WatchFlags};
use rustix::io::Errno;

use crate::disk::node::Node;
use crate::disk::stat::{Hashes, Stat};

/// The workload may share this user's limit, which is 8,192 on old kernels.
const MAX_WATCHES: usize = 1024;

#[derive(Default)]
pub struct Watches {
    inotify: Option<OwnedFd>,
    /// The watches that have had no event, keyed by inode.
    quiet: HashMap<u64, Watch>,
}

#[derive(Clone, Copy, PartialEq)]
pub struct WatchId(i32);

struct Watch {
    id: WatchId,
    /// The file's stamp and hashes, from a read that began under this watch.
    read: Option<(u64, Hashes)>,
}

impl Watches {
    /// Call this before reading the file. None if no watch is available.
    pub fn add(&mut self, node: &Node) -> Option<WatchId> {
        self.take_events();
        if let Some(watch) = self.quiet.get(&node.stat.inode) {
            return Some(watch.id);
        }
        if self.quiet.len() >= MAX_WATCHES {
            return None;
        }
        if self.inotify.is_none() {
            self.inotify = inotify::init(CreateFlags::NONBLOCK | CreateFlags::CLOEXEC).ok();
        }
        let events = WatchFlags::MODIFY | WatchFlags::CLOSE_WRITE | WatchFlags::ONESHOT;
        let id = WatchId(inotify::add_watch(self.inotify.as_ref()?, node.path(), events).ok()?);
        self.quiet.insert(node.stat.inode, Watch { id, read: None });
        Some(id)
    }

    pub fn remove(&mut self, inode: u64) {
        if let (Some(watch), Some(inotify)) = (self.quiet.remove(&inode), &self.inotify) {
            inotify::remove_watch(inotify, watch.id.0).ok();
        }
    }

    pub fn note_read(&mut self, id: WatchId, stat: &Stat, hashes: Hashes) {
        if let Some(watch) = self.quiet.get_mut(&stat.inode)
            && watch.id == id
        {
            watch.read = Some((stat.stamp, hashes));
        }
    }

    /// The result is valid only after the workload has stopped.
    pub fn verified_hashes(&mut self, stat: &Stat) -> Option<Hashes> {
        if self.quiet.contains_key(&stat.inode) {
            self.take_events();
        }
        let (stamp, hashes) = self.quiet.get(&stat.inode)?.read?;
        (stamp == stat.stamp).then_some(hashes)
    }

    fn take_events(&mut self) {
        let Some(inotify) = &self.inotify else {
            return;
        };
        let mut buffer = [MaybeUninit::uninit(); 4096];
        let mut events = inotify::Reader::new(inotify, &mut buffer);
        loop {
            match events.next() {
                Err(Errno::AGAIN) => return,
                Ok(event) if !event.events().contains(ReadFlags::QUEUE_OVERFLOW) => {
                    self.quiet.retain(|_, watch| watch.id.0 != event.wd());
                }
                // An event may have been lost.
                _ => break,
            }
        }
        *self = Self::default();
    }
}

#[cfg(test)]
mod tests {
    use rustix::fs::{FileType, Mode, mknodat};
    use tempfile::TempDir;

    use super::*;
    use crate::disk::stat::Kind;

    /// It is never open for writing, so no late `IN_CLOSE_WRITE` can come.
    fn new_file(folder: &TempDir, name: &str) -> Node {
        let folder = std::fs::File::open(folder).unwrap();
        mknodat(&folder, name, FileType::RegularFile, Mode::RWXU, 0).unwrap();
        Node::read(&folder, name.as_bytes(), Kind::File).unwrap()
    }

    #[test]
    fn a_new_watch_proves_nothing_about_an_earlier_read() {
        let (folder, mut watches) = (TempDir::new().unwrap(), Watches::default());
        let (node, hashes) = (new_file(&folder, "file"), Hashes::default());
        let first = watches.add(&node).unwrap();
        assert_eq!(watches.verified_hashes(&node.stat), None);
        watches.note_read(first, &node.stat, hashes);
        assert_eq!(watches.verified_hashes(&node.stat), Some(hashes));

        std::fs::write(folder.path().join("file"), "data").unwrap();
        watches.add(&node).unwrap();
        watches.note_read(first, &node.stat, hashes);
        assert_eq!(watches.verified_hashes(&node.stat), None);
    }

    #[test]
    fn the_number_of_watches_is_limited() {
        let (folder, mut watches) = (TempDir::new().unwrap(), Watches::default());
        for number in 0..MAX_WATCHES {
            watches
                .add(&new_file(&folder, &number.to_string()))
                .unwrap();
        }
        let extra = new_file(&folder, "extra");
        assert!(watches.add(&extra).is_none());
        let first = Stat::at(std::fs::File::open(&folder).unwrap(), b"0").unwrap();
        watches.remove(first.inode);
        assert!(watches.add(&extra).is_some());
    }
}
