//! An open file of any kind. Nothing here follows a symlink.

use std::os::fd::{AsFd, AsRawFd, OwnedFd};
use std::sync::LazyLock;

use rustix::fs::{Advice, Mode, OFlags, fadvise, open, openat, readlinkat};
use rustix::io::{Errno, Result};
use rustix::path::DecInt;

use super::blocks::{Buffer, SMALL};
use super::hash::Hash;
use super::stat::{Hashes, Kind, Stat};
use super::xattrs;
use crate::failure::{self, Stop};

pub struct Node {
    pub fd: OwnedFd,
    /// Taken when the file was opened.
    pub stat: Stat,
    /// It was opened with `O_PATH`, so most calls need `path()`.
    pub is_handle: bool,
}

/// Whether the error means that the path was deleted or replaced.
pub fn is_gone(errno: Errno) -> bool {
    use Errno as E;
    matches!(errno, E::NOENT | E::NOTDIR | E::LOOP | E::NXIO | E::STALE)
}

/// Only a file's owner may use `O_NOATIME`. On a read-only mount the atime never changes anyway.
fn without_atime(flags: OFlags, open: impl Fn(OFlags) -> Result<Node>) -> Result<Node> {
    match open(flags | OFlags::NOATIME) {
        Err(Errno::PERM) => open(flags),
        result => result,
    }
}

impl Node {
    pub fn new(fd: OwnedFd) -> Result<Self> {
        Ok(Self {
            stat: Stat::of(&fd)?,
            fd,
            is_handle: false,
        })
    }

    /// Gets an `O_PATH` handle, which refers to the file without opening it.
    pub fn handle(folder: impl AsFd, name: &[u8]) -> Result<Self> {
        let flags = OFlags::PATH | OFlags::NOFOLLOW | OFlags::CLOEXEC;
        Ok(Self {
            is_handle: true,
            ..Self::new(openat(folder, name, flags, Mode::empty())?)?
        })
    }

    /// Opens for reading. A file whose kind has changed counts as deleted and is not opened, because
    /// that could wake a FIFO's writer or activate a device.
    pub fn read(folder: impl AsFd, name: &[u8], kind: Kind) -> Result<Self> {
        if kind == Kind::Folder {
            let flags = OFlags::DIRECTORY | OFlags::NOFOLLOW | OFlags::CLOEXEC;
            let open = |flags| Self::new(openat(&folder, name, flags, Mode::empty())?);
            return without_atime(flags, open);
        }
        let handle = Self::handle(folder, name)?;
        match kind {
            _ if handle.stat.kind != kind => Err(Errno::NOENT),
            // This blocks until the workload releases any write lease.
            Kind::File => without_atime(OFlags::RDONLY, |flags| handle.reopen(flags)),
            _ => Ok(handle),
        }
    }

    /// A path to this exact file, even if it is a symlink or has been deleted.
    pub fn path(&self) -> String {
        format!("/proc/self/fd/{}", self.fd.as_raw_fd())
    }

    pub fn reopen(&self, flags: OFlags) -> Result<Self> {
        // Looking the folder up each time would cost more than the rest of the call.
        static DESCRIPTORS: LazyLock<Result<OwnedFd>> = LazyLock::new(|| {
            open(
                "/proc/self/fd",
                OFlags::PATH | OFlags::CLOEXEC,
                Mode::empty(),
            )
        });
        let (folder, name) = (
            DESCRIPTORS.as_ref().map_err(|errno| *errno)?,
            DecInt::from_fd(&self.fd),
        );
        Self::new(openat(
            folder,
            name,
            flags | OFlags::CLOEXEC,
            Mode::empty(),
        )?)
    }

    /// Like `read`, but only for a file that nothing can have replaced since it had this `stat`.
    pub fn read_unchanged(folder: impl AsFd, name: &[u8], stat: &Stat) -> Result<Self> {
        if stat.kind != Kind::File {
            return Self::read(folder, name, stat.kind);
        }
        without_atime(
            OFlags::NOFOLLOW | OFlags::NONBLOCK | OFlags::CLOEXEC,
            |flags| {
                let fd = openat(&folder, name, flags, Mode::empty())?;
                Ok(Self {
                    fd,
                    stat: *stat,
                    is_handle: false,
                })
            },
        )
    }

    /// A symlink's target or a device node's number. Empty for other kinds.
    pub fn body(&self) -> Result<Vec<u8>> {
        Ok(match self.stat.kind {
            Kind::Symlink => readlinkat(&self.fd, "", Vec::new())?.into_bytes(),
            Kind::CharacterDevice | Kind::BlockDevice => self.stat.rdev.to_le_bytes().into(),
            _ => Vec::new(),
        })
    }

    /// Drops its clean pages from the cache, so that the next read goes to the device.
    pub fn evict(&self) {
        fadvise(&self.fd, 0, None, Advice::DontNeed).ok();
    }

    /// Starts reading a small file, so that the device has many reads to work on at once.
    pub fn prefetch(&self) {
        if (1..=SMALL).contains(&self.stat.size) {
            fadvise(&self.fd, 0, None, Advice::WillNeed).ok();
        }
    }

    pub fn hashes(&self, buffer: &mut Buffer, stop: &Stop) -> failure::Result<Hashes> {
        Ok(Hashes {
            content: match self.stat.kind {
                Kind::File => buffer.sum(&self.fd, self.stat.size, stop)?,
                _ => Hash::of(&[&self.body()?]),
            },
            xattrs: Hash::of(&[&xattrs::read(self)?]),
        })
    }
}
