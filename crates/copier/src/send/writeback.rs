//! Starts the writeback of a live file, without consuming its errors.
//!
//! The kernel reports a failed writeback to later openers only until one caller has seen it. So the
//! sender must not call `fsync`, `fdatasync`, `syncfs`, `sync_file_range` with a wait flag, FIEMAP
//! with its sync flag, or a blocking `O_DIRECT` read: each would hide an error from the workload.

use std::os::fd::{AsRawFd, OwnedFd};

use crate::disk::cache;

/// Starts writeback, and returns whether the file's pages are clean. A write through a memory map
/// updates the ctime only if its page is clean, which it is from the start of its writeback.
pub fn clean_pages(file: &OwnedFd) -> bool {
    // SAFETY: it takes no pointer.
    let result =
        unsafe { libc::sync_file_range(file.as_raw_fd(), 0, 0, libc::SYNC_FILE_RANGE_WRITE) };
    // A page stays dirty if an earlier writeback of it is still in progress. If the kernel cannot
    // count dirty pages, the rule for writes in progress (see `skip`) covers that case.
    result == 0 && cache::stat(file, 0..0).is_none_or(|pages| pages.dirty == 0)
}
