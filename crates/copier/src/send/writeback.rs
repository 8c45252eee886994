//! Starts the writeback of a live file, without consuming its errors.
//!
//! The kernel reports a failed writeback to later openers only until one caller has seen it. So the
//! sender must not call `fsync`, `fdatasync`, `syncfs`, `sync_file_range` with a wait flag, FIEMAP
//! with its sync flag, or a blocking `O_DIRECT` read: each would hide an error from the workload.

use std::os::fd::{AsRawFd, OwnedFd};

/// Linux 6.5 and later. The number is the same on every architecture but MIPS and Alpha.
const SYS_CACHESTAT: libc::c_long = 451;

#[repr(C)]
#[derive(Default)]
struct CacheStat {
    cached: u64,
    dirty: u64,
    writeback: u64,
    evicted: u64,
    recently_evicted: u64,
}

/// Starts writeback, and returns whether the file's pages are clean. A write through a memory map
/// updates the ctime only if its page is clean, which it is from the start of its writeback.
pub fn clean_pages(file: &OwnedFd) -> bool {
    // SAFETY: it takes no pointer.
    let result =
        unsafe { libc::sync_file_range(file.as_raw_fd(), 0, 0, libc::SYNC_FILE_RANGE_WRITE) };
    // A page stays dirty if an earlier writeback of it is still in progress. If the kernel cannot
    // count dirty pages, the rule for writes in progress (see `skip`) covers that case.
    result == 0 && dirty_pages(file).is_none_or(|count| count == 0)
}

fn dirty_pages(file: &OwnedFd) -> Option<u64> {
    let (whole_file, mut stat) = ([0_u64; 2], CacheStat::default());
    let (fd, range) = (file.as_raw_fd(), whole_file.as_ptr());
    // SAFETY: both pointers are to memory of the kernel's layout.
    let result = unsafe { libc::syscall(SYS_CACHESTAT, fd, range, &raw mut stat, 0) };
    (result == 0).then_some(stat.dirty)
}
