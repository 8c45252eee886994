//! Lets one of the receiver's files share blocks with another.

use std::ops::Range;
use std::os::fd::{AsRawFd, OwnedFd};

use rangemap::RangeMap;
use rustix::io::Errno;

use super::lane::Place;
use super::writing::{Part, Writing, if_supported};
use crate::disk::blocks::{PAGE, SEGMENT};
use crate::disk::node::Node;
use crate::disk::omitted::Omitted;
use crate::disk::stat::Kind;
use crate::disk::{extents, path};
use crate::failure::{Failure, Result};
use reseat_api::Omission;

impl Place<'_> {
    pub fn reflink(
        &mut self,
        file: &mut Writing,
        range: Range<u64>,
        from: &[u8],
        from_offset: u64,
    ) -> Result {
        path::check(from)?;
        if file.is_device || matches!(file.part, Part::Segment(_)) {
            return Err(Failure::protocol("a reflink out of turn"));
        }
        let (volume, (folder, name)) = (&self.target.volume, path::split(from));
        // The sender's file may have been deleted before it was copied.
        let Ok(other) = volume
            .descend(folder)
            .and_then(|folder| Node::read(folder, name, Kind::File))
        else {
            return Ok(());
        };
        volume.refuse_mount(&other.stat)?;
        let room = |size: u64, offset| size.saturating_sub(offset);
        let length = (room(range.end, range.start))
            .min(room(file.size, range.start))
            .min(room(other.stat.size, from_offset));
        // A part of a block can be shared only at the end of both files.
        let is_at_both_ends = range.start.checked_add(length) == Some(file.size)
            && from_offset.checked_add(length) == Some(other.stat.size);
        let length = if is_at_both_ends {
            length
        } else {
            length - length % PAGE as u64
        };
        if length == 0
            || is_shared(
                (&file.node.fd, range.start),
                (&other.fd, from_offset),
                length,
            )
        {
            return Ok(());
        }
        let request = libc::file_clone_range {
            src_fd: other.fd.as_raw_fd().into(),
            src_offset: from_offset,
            src_length: length,
            dest_offset: range.start,
        };
        // SAFETY: the pointer is to memory of the kernel's layout.
        let result = match unsafe {
            libc::ioctl(
                file.node.fd.as_raw_fd(),
                libc::FICLONERANGE,
                &raw const request,
            )
        } {
            0 => Ok(()),
            _ => Err(Errno::from_io_error(&std::io::Error::last_os_error()).unwrap_or(Errno::IO)),
        };
        let is_kept = if_supported(result);
        if !matches!(is_kept, Ok(false)) {
            let segments = range.start / SEGMENT..=(range.start + length - 1) / SEGMENT;
            self.target
                .leaves
                .forget_within(file.node.stat.inode, segments);
            if let Part::Small { verified } = &mut file.part {
                *verified = None;
            }
        }
        self.target.omit(
            &file.node.stat,
            Omitted::when(!is_kept?, Omission::Reflinks),
        );
        Ok(())
    }
}

/// Whether two ranges have the same blocks already. Sharing them again would mean reading them again.
fn is_shared(one: (&OwnedFd, u64), other: (&OwnedFd, u64), length: u64) -> bool {
    let addresses = |(file, start): (&OwnedFd, u64)| {
        let mut shifts = RangeMap::new();
        for extent in
            extents::within(file, start..start + length).map_while(std::result::Result::ok)
        {
            let range = extent.range();
            let part =
                range.start.saturating_sub(start)..range.end.saturating_sub(start).min(length);
            if extent.is_shared() && !part.is_empty() {
                shifts.insert(
                    part,
                    extent
                        .address()
                        .wrapping_sub(range.start)
                        .wrapping_add(start),
                );
            }
        }
        shifts
    };
    let ours = addresses(one);
    !ours.is_empty() && ours == addresses(other)
}
