//! What the page cache holds of a file.

use std::ops::Range;
use std::os::fd::{AsRawFd, OwnedFd};

/// Linux 6.5 and later. The number is the same on every architecture but MIPS and Alpha.
const SYS_CACHESTAT: libc::c_long = 451;

/// Counts of pages.
#[repr(C)]
#[derive(Default)]
pub struct CacheStat {
    pub cached: u64,
    pub dirty: u64,
    pub writeback: u64,
    evicted: u64,
    recently_evicted: u64,
}

/// None if the kernel cannot tell. An empty range reaches to the end of the file.
pub fn stat(file: &OwnedFd, range: Range<u64>) -> Option<CacheStat> {
    let (range, mut stat) = ([range.start, range.end - range.start], CacheStat::default());
    let (fd, range) = (file.as_raw_fd(), range.as_ptr());
    // SAFETY: both pointers are to memory of the kernel's layout.
    let result = unsafe { libc::syscall(SYS_CACHESTAT, fd, range, &raw mut stat, 0) };
    (result == 0).then_some(stat)
}
