//! A volume, which is a folder or a block device, and safe access to the paths in it.

use std::os::fd::OwnedFd;
use std::path::Path;

use anyhow::{Context, ensure};
use rustix::fs::{Mode, OFlags, SeekFrom, fstatfs, open, openat, seek};
use rustix::io::Errno;
use rustix::process::geteuid;

use super::hash::Hash;
use super::node::Node;
use super::path;
use super::stat::{Kind, Stat};
use crate::failure::{Failure, Form, Result};
use reseat_api::mover::{Cause, End};

#[derive(Clone, Copy, PartialEq)]
pub enum FileSystem {
    Ext4,
    Xfs,
    Btrfs,
    Tmpfs,
    Nfs,
    Other,
}

impl FileSystem {
    fn of(root: &Node) -> rustix::io::Result<Self> {
        Ok(match fstatfs(&root.fd)?.f_type as u32 {
            _ if root.stat.kind != Kind::Folder => Self::Other,
            0xEF53 => Self::Ext4,
            0x5846_5342 => Self::Xfs,
            0x9123_683E => Self::Btrfs,
            0x0102_1994 => Self::Tmpfs,
            0x6969 => Self::Nfs,
            _ => Self::Other,
        })
    }

    /// Whether a write through a memory map updates the ctime if the page has been written back since
    /// the previous write.
    pub fn has_reliable_ctime(self) -> bool {
        self.is_local()
    }

    pub fn is_local(self) -> bool {
        matches!(self, Self::Ext4 | Self::Xfs | Self::Btrfs)
    }

    pub fn has_reflinks(self) -> bool {
        matches!(self, Self::Xfs | Self::Btrfs)
    }

    pub fn may_compress(self) -> bool {
        !matches!(self, Self::Ext4 | Self::Xfs | Self::Tmpfs)
    }
}

pub struct Volume {
    pub name: String,
    pub root: Node,
    pub is_device: bool,
    pub file_system: FileSystem,
    pub end: End,
}

impl Volume {
    pub fn open(name: &str, path: &Path, is_device: bool, end: End) -> anyhow::Result<Self> {
        let flags = match (is_device, end) {
            (false, _) => OFlags::DIRECTORY,
            (true, End::Sender) => OFlags::NONBLOCK,
            // O_EXCL fails if the device is mounted.
            (true, End::Receiver) => OFlags::RDWR | OFlags::EXCL,
        };
        let root = Node::new(open(path, flags | OFlags::CLOEXEC, Mode::empty())?)?;
        let is_disk = matches!(root.stat.kind, Kind::File | Kind::BlockDevice);
        ensure!(is_disk == is_device, "it is not a block device");
        rustix::fs::stat(root.path()).context("/proc is not mounted")?;
        Ok(Self {
            name: name.into(),
            file_system: FileSystem::of(&root)?,
            root,
            is_device,
            end,
        })
    }

    /// The kinds and names of the volumes. The two movers must agree on them.
    pub fn describe<'a>(volumes: impl Iterator<Item = &'a Self>) -> String {
        let kind = |volume: &Self| if volume.is_device { "device" } else { "folder" };
        let each = volumes.map(|volume| format!("{} {}", kind(volume), volume.name));
        each.collect::<Vec<_>>().join(", ")
    }

    pub fn device_size(&self) -> Result<u64> {
        Ok(seek(&self.root.fd, SeekFrom::End(0))?)
    }

    pub fn device_digest(size: u64, content: Hash) -> Hash {
        Hash::of(&[&size.to_le_bytes(), &content.0])
    }

    /// Whether this process may set the root folder's metadata.
    pub fn owns_root(&self) -> Result<bool> {
        let user = geteuid();
        Ok(user.is_root() || user.as_raw() == Stat::of(&self.root.fd)?.meta.owner.0)
    }

    pub fn refuse_mount(&self, stat: &Stat) -> Result {
        if stat.is_mount || (stat.kind == Kind::Folder && stat.device != self.root.stat.device) {
            let predicate = "is a mount point or a subvolume, which a move does not cross";
            return Err(Failure::of_file(Cause::Unwritable, predicate));
        }
        Ok(())
    }

    /// Gets a handle on a folder, one path component at a time, without following symlinks.
    pub fn descend(&self, folder: &[u8]) -> rustix::io::Result<OwnedFd> {
        let flags = OFlags::PATH | OFlags::DIRECTORY | OFlags::NOFOLLOW | OFlags::CLOEXEC;
        let mut reached = None;
        for name in path::names(folder) {
            let parent = reached.as_ref().unwrap_or(&self.root.fd);
            reached = Some(openat(parent, name, flags, Mode::empty())?);
        }
        reached.map_or_else(|| rustix::io::fcntl_dupfd_cloexec(&self.root.fd, 0), Ok)
    }

    pub fn open_folder(&self, cursor: &mut Cursor, folder: &[u8]) -> rustix::io::Result<Node> {
        let (parent, name) = path::split(folder);
        let parent = cursor.go(parent, || self.descend(parent))?;
        let name = if folder.is_empty() { b"." } else { name };
        Node::read(parent, name, Kind::Folder)
    }

    /// The volume's name and a path in it, for a status.
    pub fn name_of(&self, path: &[u8]) -> String {
        match path {
            [] if self.is_device => self.name.clone(),
            _ => format!("{}/{}", self.name, path::shortened(path)),
        }
    }

    /// Runs `work`, and adds the path to any failure.
    pub fn at<T>(&self, path: &[u8], work: impl FnOnce() -> Result<T>) -> Result<T> {
        work().map_err(|failure| self.with_path(path, failure))
    }

    pub fn with_path(&self, path: &[u8], failure: impl Into<Failure>) -> Failure {
        let failure = failure.into();
        let cause = match (self.end, failure.form) {
            (End::Sender, Form::SystemError) => Cause::Unreadable,
            _ => failure.cause,
        };
        let lead = match (failure.form, cause) {
            (Form::Sentence | Form::LostConnection, _) => return failure,
            (Form::Predicate, _) => "",
            (Form::SystemError, Cause::Unreadable) => "cannot be read: ",
            (Form::SystemError, Cause::DoesNotFit) => "does not fit on the new volume: ",
            (Form::SystemError, _) => "cannot be reproduced on the new volume: ",
        };
        let file = match path {
            [] if self.is_device => String::new(),
            [] => "the root folder of ".into(),
            _ => format!("{} of ", path::shown(path)),
        };
        let (name, message) = (&self.name, failure.message);
        Failure::new(cause, format!("{file}volume {name} {lead}{message}"))
    }
}

/// Keeps the last folder open, as the next file is likely to be in it too.
#[derive(Default)]
pub struct Cursor(Option<(Vec<u8>, OwnedFd)>);

impl Cursor {
    pub fn go<E: From<Errno>>(
        &mut self,
        folder: &[u8],
        open: impl FnOnce() -> std::result::Result<OwnedFd, E>,
    ) -> std::result::Result<&OwnedFd, E> {
        let place = match self.0.take() {
            Some(place) if place.0 == folder => place,
            _ => (folder.into(), open()?),
        };
        Ok(&self.0.insert(place).1)
    }
}
