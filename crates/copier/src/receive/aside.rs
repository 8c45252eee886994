//! Until a round has compared every name, a file that the receiver removes may turn out to be renamed.
//! So it is set aside in one folder, under its origin.

use std::os::fd::OwnedFd;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use parking_lot::Mutex;
use rustix::fs::{self, Mode};

use super::target::Target;
use super::tree::found;
use crate::disk::hash::Hash;
use crate::disk::node::Node;
use crate::disk::stat::{Kind, Stat};
use crate::failure::Result;

pub struct Aside {
    /// The folder's name in the volume's root. A later receiver of the same operation uses it too.
    pub name: Vec<u8>,
    /// Whether files are set aside now. The lock is held while one enters or leaves the folder.
    is_open: Mutex<bool>,
    count: AtomicU64,
}

impl Aside {
    pub fn new(operation: &str) -> Self {
        Self {
            name: format!(".reseat-{}", Hash::of(&[operation.as_bytes()])).into(),
            is_open: Mutex::new(false),
            count: 0.into(),
        }
    }

    pub fn open(&self) {
        *self.is_open.lock() = true;
    }

    pub fn count(&self) -> u64 {
        self.count.load(Relaxed)
    }
}

fn name_for(origin: u64) -> String {
    format!("{origin:016x}")
}

impl Target {
    fn aside_folder(&self) -> Option<OwnedFd> {
        let node = Node::handle(&self.volume.root.fd, &self.aside.name).ok()?;
        (node.stat.kind == Kind::Folder && self.volume.refuse_mount(&node.stat).is_ok())
            .then_some(node.fd)
    }

    /// Returns the file's origin, or None if it is still where it was.
    pub fn set_aside(&self, folder: &OwnedFd, name: &[u8], stat: &Stat) -> Option<u64> {
        let origin = self.ledger.lock().get(stat.inode)?.origin;
        let is_open = self.aside.is_open.lock();
        if !*is_open || origin == 0 || stat.kind != Kind::File || stat.allocated == 0 {
            return None;
        }
        let aside = self.aside_folder().or_else(|| {
            fs::mkdirat(
                self.ensure_folder(b"").ok()?,
                &self.aside.name[..],
                Mode::RWXU,
            )
            .ok()?;
            self.aside_folder()
        })?;
        let place = name_for(origin);
        if Stat::at(&aside, place.as_bytes()).is_ok() {
            return None;
        }
        self.keeping_hashes(folder, name, || fs::renameat(folder, name, &aside, &place))
            .ok()?;
        self.aside.count.fetch_add(1, Relaxed);
        Some(origin)
    }

    /// Moves the file that was set aside under `origin` to this name, as the copy of `new_origin`.
    pub fn recall(&self, folder: &OwnedFd, name: &[u8], origin: u64, new_origin: u64) -> Result {
        let _is_open = self.aside.is_open.lock();
        let (Some(aside), place) = (self.aside_folder(), name_for(origin)) else {
            return Ok(());
        };
        let Some(stat) = found(Stat::at(&aside, place.as_bytes()))? else {
            return Ok(());
        };
        // Another name may be in use for the file that this is a copy of.
        let is_in_use = self.is_claimed(&stat) || origin != new_origin && stat.has_hard_links();
        if stat.kind != Kind::File || is_in_use || found(Stat::at(folder, name))?.is_some() {
            return Ok(());
        }
        self.keeping_hashes(&aside, place.as_bytes(), || {
            fs::renameat(&aside, &place, folder, name)
        })?;
        self.ledger.lock().entry(stat.inode).origin = new_origin;
        Ok(())
    }

    pub fn delete_what_is_aside(&self) -> Result {
        *self.aside.is_open.lock() = false;
        self.aside.count.store(0, Relaxed);
        match found(Stat::at(&self.volume.root.fd, &self.aside.name))? {
            Some(_) => self
                .delete(&self.ensure_folder(b"")?, &self.aside.name, 0)
                .map(drop),
            None => Ok(()),
        }
    }
}
