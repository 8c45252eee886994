//! Reads files in blocks. A block's hash is called a leaf, and a file's content hash is the sum of
//! its leaves. Zeros and holes are equivalent: they have no leaf and are not sent.

use std::io::IoSliceMut;
use std::ops::Range;
use std::os::fd::OwnedFd;

use rustix::fs::{SeekFrom, seek};
use rustix::io::{Errno, ReadWriteFlags, pread, preadv2, retry_on_intr};

use super::hash::Hash;
use crate::failure::{Result, Stop};

pub const PAGE: usize = 4096;
pub const BLOCK: u64 = 64 << 10;
/// A file larger than this is copied in segments, by several lanes at once.
pub const SMALL: u64 = 1 << 20;
pub const BLOCKS_PER_SEGMENT: u64 = 512;
pub const SEGMENT: u64 = BLOCK * BLOCKS_PER_SEGMENT;

pub fn segment_bytes(segment: u64, size: u64) -> Range<u64> {
    segment * SEGMENT..size.min((segment + 1) * SEGMENT)
}

pub fn last_segment(size: u64) -> u64 {
    size.saturating_sub(1) / SEGMENT
}

/// The next offset that may hold data, or `u64::MAX` if only a hole follows.
pub fn next_data(file: &OwnedFd, from: u64) -> Result<u64> {
    match seek(file, SeekFrom::Data(from)) {
        Ok(at) => Ok(at.max(from)),
        Err(Errno::NXIO) => Ok(u64::MAX),
        Err(Errno::INVAL | Errno::NOTSUP) => Ok(from),
        Err(errno) => Err(errno.into()),
    }
}

pub fn is_zero(page: &[u8]) -> bool {
    page == &[0; PAGE][..page.len()]
}

fn without_final_zeros(mut data: &[u8]) -> &[u8] {
    while let Some((rest, page)) = data.split_last_chunk::<PAGE>()
        && is_zero(page)
    {
        data = rest;
    }
    &data[..data
        .iter()
        .rposition(|byte| *byte != 0)
        .map_or(0, |at| at + 1)]
}

/// Tries `direct` first, which is the same file opened with `O_DIRECT`. Without `RWF_NOWAIT`, a
/// direct read would consume the error of a failed writeback.
fn read(file: &OwnedFd, direct: Option<&OwnedFd>, buffer: &mut [u8], at: u64) -> Result<usize> {
    if let Some(direct) = direct
        && let Ok(count @ 1..) = preadv2(
            direct,
            &mut [IoSliceMut::new(buffer)],
            at,
            ReadWriteFlags::NOWAIT,
        )
    {
        return Ok(count);
    }
    Ok(retry_on_intr(|| pread(file, &mut *buffer, at))?)
}

/// Aligned for `O_DIRECT`.
pub struct Buffer(Vec<u8>);

impl Buffer {
    pub fn new(blocks: usize) -> Self {
        Self(vec![0; blocks * BLOCK as usize + PAGE])
    }

    /// Calls `each` with the index, leaf and data of every block that is not all zeros. The range
    /// starts at a block boundary. If the file has shrunk, the missing part counts as zeros.
    pub fn scan(
        &mut self,
        file: &OwnedFd,
        direct: Option<&OwnedFd>,
        range: Range<u64>,
        stop: &Stop,
        mut each: impl FnMut(u64, Hash, &[u8]) -> Result,
    ) -> Result {
        let (start, capacity) = (self.0.as_ptr().align_offset(PAGE), self.0.len() - PAGE);
        let buffer = &mut self.0[start..start + capacity];
        let (mut at, mut may_be_hole) = (range.start, range.end > range.start + capacity as u64);
        while at < range.end {
            stop.check()?;
            if may_be_hole {
                at = next_data(file, at)? / BLOCK * BLOCK;
            }
            let wanted = range.end.saturating_sub(at).min(capacity as u64) as usize;
            let mut filled = 0;
            while filled < wanted {
                let rest = &mut buffer[filled..wanted.next_multiple_of(PAGE)];
                match read(file, direct, rest, at + filled as u64)? {
                    0 => break,
                    count => filled += count,
                }
            }
            let blocks = buffer[..filled.min(wanted)].chunks(BLOCK as usize);
            for (index, block) in (at / BLOCK..).zip(blocks) {
                let data = without_final_zeros(block);
                may_be_hole = data.len() + PAGE <= block.len();
                if !data.is_empty() {
                    each(index, Hash::leaf(index, data), data)?;
                }
            }
            if filled < wanted {
                break;
            }
            at += wanted as u64;
        }
        Ok(())
    }

    pub fn sum(&mut self, file: &OwnedFd, size: u64, stop: &Stop) -> Result<Hash> {
        let mut sum = Hash::ZERO;
        self.scan(file, None, 0..size, stop, |_, leaf, _| {
            sum += leaf;
            Ok(())
        })?;
        Ok(sum)
    }

    pub fn leaves(&mut self, file: &OwnedFd, range: Range<u64>, stop: &Stop) -> Result<Vec<Hash>> {
        let first = range.start / BLOCK;
        let mut leaves = vec![Hash::ZERO; (range.end.div_ceil(BLOCK) - first) as usize];
        self.scan(file, None, range, stop, |index, leaf, _| {
            leaves[(index - first) as usize] = leaf;
            Ok(())
        })?;
        Ok(leaves)
    }
}
