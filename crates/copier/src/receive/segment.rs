//! A large file or a device is written to the disk and read back one segment at a time.

use std::os::fd::{AsRawFd, OwnedFd};
use std::sync::atomic::Ordering::Relaxed;

use rustix::fs::{self, Advice, OFlags};
use rustix::io::Errno;

use super::file::ensure_not_deleted;
use super::lane::Place;
use super::writing::{Part, Segment, Writing};
use crate::disk::blocks::{BLOCK, SEGMENT, last_segment, next_data, segment_bytes};
use crate::disk::hash::Hash;
use crate::disk::layout::{Layout, Space, next_allocated};
use crate::disk::ledger::Trust;
use crate::disk::node::Node;
use crate::disk::stat::Stat;
use crate::disk::volume::Volume;
use crate::failure::{Failure, Result};
use crate::net::protocol::Reply;

impl Place<'_> {
    pub fn open_segment(&mut self, holes_from: u64, segment: u64) -> Result<(Writing, Reply)> {
        let (node, is_device) = (self.required()?, self.target.volume.is_device);
        let size = match is_device {
            true => self.target.device_size.load(Relaxed),
            false => node.stat.size,
        };
        let trust = (self.target.ledger.lock().get(node.stat.inode)).map(|record| record.trust);
        if holes_from > segment || segment > last_segment(size) || trust != Some(Trust::Open) {
            return Err(Failure::protocol("a segment that is not in an open file"));
        }
        let part = Part::Nothing;
        let (mut file, mut hole) = (
            Writing {
                node,
                size,
                is_device,
                part,
            },
            holes_from,
        );
        while hole < segment {
            hole = next_allocated(&file.node, hole * SEGMENT) / SEGMENT;
            if hole < segment {
                let has_data = self
                    .load(&mut file, hole)?
                    .iter()
                    .any(|leaf| *leaf != Hash::ZERO);
                let was = (!has_data).then_some(Space::Written);
                let omitted = file.make_zeros(segment_bytes(hole, size), Space::Hole, was)?;
                self.target.omit(&file.node.stat, omitted);
                self.check(&mut file, Hash::ZERO)?;
                hole += 1;
            }
        }
        let leaves = Hash::pack(&self.load(&mut file, segment)?);
        let layout = match is_device {
            true => Layout::default(),
            false => Layout::of(&file.node, segment_bytes(segment, size)),
        };
        Ok((file, Reply::Leaves(leaves, layout.into_runs())))
    }

    /// Makes the segment current, and returns its leaves.
    fn load(&mut self, file: &mut Writing, number: u64) -> Result<Vec<Hash>> {
        let range = segment_bytes(number, file.size);
        let blocks = (range.end - range.start).div_ceil(BLOCK) as usize;
        let direct = match file.node.reopen(OFlags::RDWR | OFlags::DIRECT) {
            Err(Errno::INVAL) => None,
            direct => Some(direct?.fd),
        };
        let mut segment = Segment::new(number, direct, &self.target.volume);
        segment.leaves = match self.target.leaves.take(file.node.stat.inode, number)? {
            Some(leaves) => leaves,
            None if next_data(&file.node.fd, range.start) >= range.end => Vec::new(),
            None => (self.buffer).leaves(uncached(&file.node, &segment), range, self.stop)?,
        };
        segment.leaves.resize(blocks, Hash::ZERO);
        let leaves = segment.leaves.clone();
        file.part = Part::Segment(Box::new(segment));
        Ok(leaves)
    }

    pub fn check(&mut self, file: &mut Writing, sum: Hash) -> Result {
        file.flush()?;
        let Part::Segment(mut segment) = std::mem::replace(&mut file.part, Part::Nothing) else {
            return Err(Failure::protocol("a check with no segment"));
        };
        let (start, mut leaves) = (
            segment.number * SEGMENT,
            std::mem::take(&mut segment.leaves),
        );
        if !segment.changed.is_empty() {
            write_back(file, start, &self.target.volume)?;
            fs::fadvise(
                &file.node.fd,
                start,
                SEGMENT.try_into().ok(),
                Advice::DontNeed,
            )
            .ok();
            let device = uncached(&file.node, &segment);
            for blocks in segment.changed.iter() {
                let range = blocks.start * BLOCK..file.size.min(blocks.end * BLOCK);
                let found = self.buffer.leaves(device, range, self.stop)?;
                leaves[(blocks.start - start / BLOCK) as usize..][..found.len()]
                    .copy_from_slice(&found);
            }
        }
        ensure_not_deleted(&Stat::of(&file.node.fd)?)?;
        let found: Hash = leaves.iter().copied().sum();
        if found != sum {
            return Err(Failure::read_back_mismatch());
        }
        // Holes are cheap to find again.
        if found != Hash::ZERO
            || file.is_device
            || next_data(&file.node.fd, start) < start + SEGMENT
        {
            (self.target.leaves).put(file.node.stat.inode, segment.number, &leaves)?;
        }
        Ok(())
    }
}

/// On a local disk that needs no journal commit and no flush of the disk's cache. The survey's sync does both.
fn write_back(file: &Writing, start: u64, volume: &Volume) -> Result {
    if !volume.is_device && !volume.file_system.is_local() {
        return Ok(fs::fdatasync(&file.node.fd)?);
    }
    let flags = libc::SYNC_FILE_RANGE_WAIT_BEFORE
        | libc::SYNC_FILE_RANGE_WRITE
        | libc::SYNC_FILE_RANGE_WAIT_AFTER;
    // SAFETY: it takes no pointer.
    match unsafe {
        libc::sync_file_range(file.node.fd.as_raw_fd(), start as _, SEGMENT as _, flags)
    } {
        0 => Ok(()),
        _ => Err(std::io::Error::last_os_error().into()),
    }
}

/// A descriptor whose reads come from the device and not from the page cache.
fn uncached<'a>(node: &'a Node, segment: &'a Segment) -> &'a OwnedFd {
    segment.direct.as_ref().unwrap_or_else(|| {
        node.evict();
        &node.fd
    })
}
