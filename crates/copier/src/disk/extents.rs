//! A file's extents, from FIEMAP. Without its sync flag it misses data that has not been written back,
//! so contents never depend on it.

use std::io;
use std::ops::Range;
use std::os::fd::{AsRawFd, OwnedFd};

const FS_IOC_FIEMAP: u32 = 0xC020_660B;
const OF_ATTRIBUTES: u32 = 0x2;
const LAST: u32 = 0x1;
const ENCODED: u32 = 0x8;
const UNWRITTEN: u32 = 0x800;
const SHARED: u32 = 0x2000;
const AT_ONCE: usize = 64;

/// `struct fiemap_extent`.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct Extent {
    logical: u64,
    physical: u64,
    length: u64,
    reserved: [u64; 2],
    flags: u32,
    padding: [u32; 3],
}

/// `struct fiemap`.
#[repr(C)]
struct Map {
    start: u64,
    length: u64,
    flags: u32,
    found: u32,
    room: u32,
    reserved: u32,
    extents: [Extent; AT_ONCE],
}

impl Extent {
    pub fn range(&self) -> Range<u64> {
        self.logical..self.logical.saturating_add(self.length)
    }

    pub fn is_unwritten(&self) -> bool {
        self.flags & UNWRITTEN != 0
    }

    pub fn is_shared(&self) -> bool {
        self.flags & (SHARED | UNWRITTEN) == SHARED
    }

    /// Extents that share blocks have overlapping addresses.
    pub fn address(&self) -> u64 {
        match self.flags & ENCODED {
            0 => self.physical,
            // One block of btrfs may hold 128 KiB of compressed data.
            _ => 1 << 62 | self.physical << 5,
        }
    }
}

fn map(file: &OwnedFd, range: Range<u64>, flags: u32) -> io::Result<Vec<Extent>> {
    let mut map = Map {
        start: range.start,
        length: range.end - range.start,
        flags,
        found: 0,
        room: AT_ONCE as u32,
        reserved: 0,
        extents: [Extent::default(); AT_ONCE],
    };
    // SAFETY: the pointer is to memory of the kernel's layout, with room for `room` extents.
    match unsafe { libc::ioctl(file.as_raw_fd(), FS_IOC_FIEMAP as _, &raw mut map) } {
        0 => Ok(map.extents[..AT_ONCE.min(map.found as usize)].to_vec()),
        _ => Err(io::Error::last_os_error()),
    }
}

/// The extents that overlap the range. They end with an error if the file system cannot tell.
pub fn within(file: &OwnedFd, mut range: Range<u64>) -> impl Iterator<Item = io::Result<Extent>> {
    let mut batch = Vec::new().into_iter();
    std::iter::from_fn(move || {
        if batch.len() == 0 && !range.is_empty() {
            let rest = range.clone();
            range.start = range.end;
            let found = match map(file, rest.clone(), 0) {
                Ok(found) => found,
                Err(error) => return Some(Err(error)),
            };
            if let Some(last) = found.get(AT_ONCE - 1).filter(|last| last.flags & LAST == 0) {
                range.start = last.range().end.max(rest.start + 1);
            }
            batch = found.into_iter();
        }
        batch.next().map(Ok)
    })
}

/// Whether ext4 has set space aside for the file's extended attributes.
pub fn has_attribute_space(file: &OwnedFd) -> bool {
    map(file, 0..u64::MAX, OF_ATTRIBUTES).is_ok_and(|found| !found.is_empty())
}
