//! Which pages of a file are written, preallocated or holes. It matters only for pages of zeros.

use std::ops::Range;
use std::os::fd::OwnedFd;

use rangemap::RangeMap;
use rustix::fs::{SeekFrom, seek};
use serde::{Deserialize, Serialize};

use super::blocks::{PAGE, next_data};
use super::node::Node;
use super::{cache, extents};

const PAGE_BYTES: u64 = PAGE as u64;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Space {
    Hole,
    Preallocated,
    Written,
}

/// A layout as it travels.
pub type Runs = Vec<(Range<u64>, Space)>;

/// It has no entry for a hole.
#[derive(Default, PartialEq)]
pub struct Layout(RangeMap<u64, Space>);

impl Layout {
    /// The range starts at a page.
    pub fn of(node: &Node, range: Range<u64>) -> Self {
        let range = range.start..range.end.next_multiple_of(PAGE_BYTES);
        let Some(first) = Self::from_extents(&node.fd, &range) else {
            return Self::by_seeking(node, &range);
        };
        // An extent counts as unwritten until its writeback has ended. That may happen at any moment,
        // so look at the page cache first, and then at the extents again.
        let mut busy = Vec::new();
        for (range, _) in (first.0.iter()).filter(|(_, space)| **space == Space::Preallocated) {
            find_busy_pages(&node.fd, range.clone(), &mut busy);
        }
        let has_preallocated = (first.0.iter()).any(|(_, space)| *space == Space::Preallocated);
        let second = has_preallocated.then(|| Self::from_extents(&node.fd, &range));
        let mut layout = second.flatten().unwrap_or(first);
        (busy.into_iter()).for_each(|pages| layout.set(pages, Space::Written, &range));
        layout
    }

    fn from_extents(file: &OwnedFd, range: &Range<u64>) -> Option<Self> {
        let mut layout = Self::default();
        for extent in extents::within(file, range.clone()) {
            let extent = extent.ok()?;
            let space = match extent.is_unwritten() {
                true => Space::Preallocated,
                false => Space::Written,
            };
            layout.set(extent.range(), space, range);
        }
        Some(layout)
    }

    /// For tmpfs, NFS and others that have no FIEMAP.
    fn by_seeking(node: &Node, range: &Range<u64>) -> Self {
        let (file, stat, mut layout) = (&node.fd, &node.stat, Self::default());
        let next_hole = |from| seek(file, SeekFrom::Hole(from)).unwrap_or(stat.size);
        if stat.allocated >= stat.size {
            layout.set(range.clone(), Space::Preallocated, range);
        } else if next_hole(0) >= stat.size {
            // It has holes that the file system does not show. Any page of zeros may be one.
            return layout;
        }
        let mut at = next_data(file, range.start);
        while at < range.end {
            let end = next_hole(at).max(at + 1);
            layout.set(at..end, Space::Written, range);
            at = next_data(file, end);
        }
        layout
    }

    fn set(&mut self, bytes: Range<u64>, space: Space, within: &Range<u64>) {
        let start = (bytes.start / PAGE_BYTES * PAGE_BYTES).max(within.start);
        let end = bytes.end.min(within.end).next_multiple_of(PAGE_BYTES);
        if start < end {
            self.0.insert(start..end, space);
        }
    }

    pub fn at(&self, offset: u64) -> Space {
        self.0.get(&offset).copied().unwrap_or(Space::Hole)
    }

    /// What is written here, and a hole in `other`.
    pub fn written_beyond<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = Range<u64>> {
        (self.0.iter())
            .filter(|(_, space)| **space == Space::Written)
            .flat_map(|(range, _)| other.0.gaps(range))
    }

    pub fn into_runs(self) -> Runs {
        self.0.into_iter().collect()
    }

    pub fn from_runs(runs: Runs) -> Self {
        Self((runs.into_iter().filter(|(range, _)| !range.is_empty())).collect())
    }
}

/// Finds the pages that are dirty or being written back, by halving the range.
fn find_busy_pages(file: &OwnedFd, range: Range<u64>, found: &mut Vec<Range<u64>>) {
    let pages = (range.end - range.start) / PAGE_BYTES;
    match cache::stat(file, range.clone()).map_or(0, |stat| stat.dirty.max(stat.writeback)) {
        0 => {}
        busy if busy >= pages => found.push(range),
        _ => {
            let middle = range.start + pages / 2 * PAGE_BYTES;
            find_busy_pages(file, range.start..middle, found);
            find_busy_pages(file, middle..range.end, found);
        }
    }
}

/// The next offset that may not be in a hole, or `u64::MAX`.
pub fn next_allocated(node: &Node, from: u64) -> u64 {
    let data = next_data(&node.fd, from);
    match extents::within(&node.fd, from..data).next() {
        Some(Ok(extent)) => extent.range().start.max(from),
        Some(Err(_)) if node.stat.allocated >= node.stat.size && node.stat.size > 0 => from,
        _ => data,
    }
}

/// Where the space that is preallocated past the end of the file ends, or 0.
pub fn preallocated_to(file: &OwnedFd, size: u64) -> u64 {
    let end = size.next_multiple_of(PAGE_BYTES);
    (extents::within(file, end..u64::MAX).map_while(Result::ok))
        .filter(|extent| extent.is_unwritten())
        .last()
        .map_or(0, |extent| extent.range().end)
}
