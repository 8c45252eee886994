//! A file's metadata, from one `statx` call.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::os::fd::AsFd;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use rustix::fs::{AtFlags, FileType, StatxAttributes, StatxFlags, makedev, statx};
use rustix::io::Result;
use serde::{Deserialize, Serialize};

use super::hash::Hash;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Kind {
    File,
    Folder,
    Symlink,
    Fifo,
    CharacterDevice,
    BlockDevice,
    Socket,
}

/// The metadata that is copied, besides extended attributes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Meta {
    pub mode: u16,
    pub owner: (u32, u32),
    pub mtime: (i64, u32),
}

/// The hashes that require reading the file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Hashes {
    pub content: Hash,
    pub xattrs: Hash,
}

impl Hashes {
    pub fn new(content: Hash, packed_xattrs: &[u8]) -> Self {
        let xattrs = Hash::of(&[packed_xattrs]);
        Self { content, xattrs }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Stat {
    pub kind: Kind,
    pub meta: Meta,
    /// Zero except for regular files.
    pub size: u64,
    /// The size without holes.
    pub bytes: u64,
    /// Like `bytes`, but with whole blocks, and those past the end.
    pub allocated: u64,
    pub inode: u64,
    /// It stays the same for the life of the inode, and is never 0.
    pub origin: u64,
    pub links: u32,
    /// A hash that changes whenever the ctime does, and when the inode number is reused.
    pub stamp: u64,
    pub device: u64,
    /// The number of a device node.
    pub rdev: u64,
    pub is_mount: bool,
    /// It is mapped without the page cache, so writeback does not write-protect its pages again.
    pub is_dax: bool,
    ctime: (i64, u32),
}

impl Stat {
    pub fn of(file: impl AsFd) -> Result<Self> {
        Self::at(file, b"")
    }

    pub fn at(folder: impl AsFd, name: &[u8]) -> Result<Self> {
        let flags = AtFlags::SYMLINK_NOFOLLOW | AtFlags::NO_AUTOMOUNT | AtFlags::EMPTY_PATH;
        let wanted = StatxFlags::BASIC_STATS | StatxFlags::BTIME;
        let raw = statx(folder, name, flags, wanted)?;
        let kind = match FileType::from_raw_mode(raw.stx_mode.into()) {
            FileType::RegularFile => Kind::File,
            FileType::Directory => Kind::Folder,
            FileType::Symlink => Kind::Symlink,
            FileType::Fifo => Kind::Fifo,
            FileType::CharacterDevice => Kind::CharacterDevice,
            FileType::BlockDevice => Kind::BlockDevice,
            FileType::Socket => Kind::Socket,
            FileType::Unknown => return Err(rustix::io::Errno::IO),
        };
        let [mtime, ctime, btime] =
            [raw.stx_mtime, raw.stx_ctime, raw.stx_btime].map(|time| (time.tv_sec, time.tv_nsec));
        let size = if kind == Kind::File { raw.stx_size } else { 0 };
        let device = makedev(raw.stx_dev_major, raw.stx_dev_minor);
        let identity = (device, raw.stx_ino, btime, ctime, mtime, size, raw.stx_mode);
        let hasher = BuildHasherDefault::<DefaultHasher>::new();
        let allocated = raw.stx_blocks.saturating_mul(512);
        Ok(Self {
            kind,
            meta: Meta {
                mode: match kind {
                    Kind::Symlink => 0o777,
                    _ => raw.stx_mode & 0o7777,
                },
                owner: (raw.stx_uid, raw.stx_gid),
                mtime,
            },
            size,
            bytes: size.min(allocated),
            allocated,
            inode: raw.stx_ino,
            origin: hasher.hash_one((raw.stx_ino, btime)).max(1),
            links: raw.stx_nlink,
            stamp: hasher.hash_one(identity),
            device,
            rdev: makedev(raw.stx_rdev_major, raw.stx_rdev_minor),
            is_mount: raw.stx_attributes.contains(StatxAttributes::MOUNT_ROOT),
            is_dax: raw.stx_attributes.contains(StatxAttributes::DAX),
            ctime,
        })
    }

    pub fn has_hard_links(&self) -> bool {
        self.links > 1 && self.kind != Kind::Folder
    }

    pub fn ctime_is_older(&self, age: Duration, now: SystemTime) -> bool {
        let (seconds, nanoseconds) = self.ctime;
        // Some file systems keep whole seconds.
        let seconds = seconds.saturating_add((nanoseconds == 0).into()).max(0);
        let ctime = Duration::new(seconds as u64, nanoseconds);
        (now.duration_since(UNIX_EPOCH)).is_ok_and(|now| ctime.saturating_add(age) < now)
    }

    /// A hash of everything that is copied for a file, except its names.
    pub fn state(&self, hashes: Hashes) -> Hash {
        let Meta { mode, owner, mtime } = self.meta;
        Hash::of(&[
            &[self.kind as u8],
            &mode.to_le_bytes(),
            &owner.0.to_le_bytes(),
            &owner.1.to_le_bytes(),
            &mtime.0.to_le_bytes(),
            &mtime.1.to_le_bytes(),
            &self.size.to_le_bytes(),
            &hashes.content.0,
            &hashes.xattrs.0,
        ])
    }
}
