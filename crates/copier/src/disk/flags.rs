//! Inode flags, as `chattr` sets them, and the allocation hints of XFS.

use std::os::fd::{AsRawFd, OwnedFd};

use rustix::fs::{IFlags, ioctl_getflags, ioctl_setflags};
use serde::{Deserialize, Serialize};

use super::omitted::Omitted;
use super::volume::FileSystem;
use reseat_api::Omission;

const NO_COW: u32 = 0x80_0000;
/// Synchronous updates, no dump, no atime, synchronous folder, top of a hierarchy.
const OF_ANY: u32 = 0x8 | 0x40 | 0x80 | 0x1_0000 | 0x2_0000;
/// Compress, do not compress, no copy on write.
const OF_BTRFS: u32 = 0x4 | 0x400 | NO_COW;
/// Immutable, append only, encrypted, journalled data, verity, DAX, case-insensitive. A mover lacks the
/// capabilities or the keys.
const NEVER_SET: u32 = 0x10 | 0x20 | 0x800 | 0x4000 | 0x10_0000 | 0x200_0000 | 0x4000_0000;

const FS_IOC_FSGETXATTR: u32 = 0x801C_581F;
const FS_IOC_FSSETXATTR: u32 = 0x401C_5820;
/// Extent size, inherited extent size, no defragmentation, file streams, copy-on-write extent size.
const HINT_FLAGS: u32 = 0x800 | 0x1000 | 0x2000 | 0x4000 | 0x1_0000;
const PREALLOCATED: u32 = 0x2;
const HAS_ATTRIBUTES: u32 = 0x8000_0000;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Flags {
    set: u32,
    /// The flags that the file system has. A copy keeps the others as it inherited them.
    known: u32,
    hints: Option<Hints>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
struct Hints {
    flags: u32,
    extent_size: u32,
    cow_extent_size: u32,
}

/// `struct fsxattr`.
#[repr(C)]
#[derive(Default)]
pub struct XfsInode {
    flags: u32,
    extent_size: u32,
    extents: u32,
    project: u32,
    cow_extent_size: u32,
    padding: [u8; 8],
}

impl XfsInode {
    pub fn of(file: &OwnedFd, file_system: FileSystem) -> Option<Self> {
        let mut inode = Self::default();
        (file_system == FileSystem::Xfs && inode.call(file, FS_IOC_FSGETXATTR)).then_some(inode)
    }

    fn call(&mut self, file: &OwnedFd, request: u32) -> bool {
        // SAFETY: the pointer is to memory of the kernel's layout.
        unsafe { libc::ioctl(file.as_raw_fd(), request as _, &raw mut *self) == 0 }
    }

    fn hints(&self) -> Hints {
        Hints {
            flags: self.flags & HINT_FLAGS,
            extent_size: self.extent_size,
            cow_extent_size: self.cow_extent_size,
        }
    }

    /// Otherwise any space past the end of the file is XFS's own guess, which it takes back later.
    pub fn was_preallocated(&self) -> bool {
        self.flags & PREALLOCATED != 0
    }

    pub fn may_have_attributes(&self) -> bool {
        self.flags & HAS_ATTRIBUTES != 0
    }
}

impl Flags {
    pub fn of(file: &OwnedFd, file_system: FileSystem) -> Self {
        let Ok(set) = ioctl_getflags(file) else {
            return Self::default();
        };
        let known = match file_system {
            FileSystem::Btrfs => OF_ANY | OF_BTRFS,
            _ => OF_ANY,
        };
        Self {
            set: set.bits() & (known | NEVER_SET),
            known,
            hints: XfsInode::of(file, file_system).map(|inode| inode.hints()),
        }
    }

    /// Whether the copy differs in what can be changed only while a file is empty.
    pub fn need_a_new_file(self, copy: Self) -> bool {
        let hints = self.hints.zip(copy.hints);
        (self.set ^ copy.set) & self.known & copy.known & NO_COW != 0
            || hints.is_some_and(|(ours, theirs)| ours.extent_size != theirs.extent_size)
    }

    pub fn apply(self, file: &OwnedFd, file_system: FileSystem) -> Omitted {
        let read = || ioctl_getflags(file).map_or(0, |flags| flags.bits());
        let (known, mut found) = (self.known & (OF_ANY | OF_BTRFS), read());
        // One at a time, because a call fails if the file system lacks any of its flags. Some exclude
        // each other, so first clear.
        for changes in [found & !self.set & known, !found & self.set & known] {
            for flag in (0..32)
                .map(|bit| 1 << bit)
                .filter(|flag| changes & flag != 0)
            {
                let wanted = found & !flag | self.set & flag;
                ioctl_setflags(file, IFlags::from_bits_retain(wanted)).ok();
                found = read();
            }
        }
        let is_lost = (found ^ self.set) & known != 0 || self.set & !found & NEVER_SET != 0;
        let mut omitted = Omitted::when(is_lost, Omission::InodeFlags);
        if let Some(hints) = self.hints {
            let is_kept = hints.apply(file, file_system);
            omitted |= Omitted::when(!is_kept, Omission::ExtentSizeHints);
        }
        omitted
    }
}

impl Hints {
    fn apply(self, file: &OwnedFd, file_system: FileSystem) -> bool {
        let Some(mut inode) = XfsInode::of(file, file_system) else {
            return self == Self::default();
        };
        inode.hints() == self || {
            inode.flags = inode.flags & !HINT_FLAGS | self.flags & HINT_FLAGS;
            (inode.extent_size, inode.cow_extent_size) = (self.extent_size, self.cow_extent_size);
            inode.call(file, FS_IOC_FSSETXATTR)
        }
    }
}
