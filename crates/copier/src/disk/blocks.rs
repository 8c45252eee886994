//! Reads files in blocks. A block's hash is called a leaf, and a file's content hash is the sum of
//! its leaves. Zeros and holes have no leaf.

use std::io::IoSliceMut;
use std::ops::Range;
use std::os::fd::OwnedFd;

use rustix::fs::{SeekFrom, seek};
use rustix::io::{Errno, ReadWriteFlags, pread, preadv2, retry_on_intr};

use super::hash::Hash;
use crate::failure::{Result, Stop};

/// The unit in which changed data travels. No database has smaller pages.
pub const PAGE: usize = 4096;
pub const PAGES_PER_BLOCK: usize = 16;
pub const BLOCK: u64 = (PAGE * PAGES_PER_BLOCK) as u64;
/// A file larger than this is copied in segments, by several lanes at once.
pub const SMALL: u64 = 1 << 20;
pub const BLOCKS_PER_SEGMENT: u64 = 512;
pub const SEGMENT: u64 = BLOCK * BLOCKS_PER_SEGMENT;

pub fn block_bytes(index: u64, size: u64) -> Range<u64> {
    let start = index.saturating_mul(BLOCK).min(size);
    start..size.min(start.saturating_add(BLOCK))
}

pub fn segment_bytes(segment: u64, size: u64) -> Range<u64> {
    segment * SEGMENT..size.min((segment + 1) * SEGMENT)
}

pub fn last_segment(size: u64) -> u64 {
    size.saturating_sub(1) / SEGMENT
}

/// The next offset that may hold data, or `u64::MAX` if only a hole follows.
pub fn next_data(file: &OwnedFd, from: u64) -> u64 {
    match seek(file, SeekFrom::Data(from)) {
        Ok(at) => at.max(from),
        Err(Errno::NXIO) => u64::MAX,
        Err(_) => from,
    }
}

pub fn is_zero(page: &[u8]) -> bool {
    page == &[0; PAGE][..page.len()]
}

pub fn without_final_zeros(mut data: &[u8]) -> &[u8] {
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

pub fn page_hash(page: &[u8]) -> Hash {
    Hash::of(&[without_final_zeros(page)])
}

#[derive(Clone, Copy)]
pub struct Reader<'a> {
    pub file: &'a OwnedFd,
    /// The same file, opened with `O_DIRECT`. It is tried first.
    pub direct: Option<&'a OwnedFd>,
}

impl<'a> From<&'a OwnedFd> for Reader<'a> {
    fn from(file: &'a OwnedFd) -> Self {
        Self { file, direct: None }
    }
}

impl Reader<'_> {
    /// Fills an aligned buffer of whole pages with up to `wanted` bytes. Returns fewer only at the end
    /// of the file.
    pub fn fill(self, buffer: &mut [u8], at: u64, wanted: usize) -> rustix::io::Result<usize> {
        let mut filled = 0;
        while filled < wanted {
            let rest = &mut buffer[filled..wanted.next_multiple_of(PAGE)];
            match self.read(rest, at + filled as u64)? {
                0 => break,
                count => filled += count,
            }
        }
        Ok(filled.min(wanted))
    }

    fn read(self, buffer: &mut [u8], at: u64) -> rustix::io::Result<usize> {
        // Without `RWF_NOWAIT`, a direct read would consume the error of a failed writeback.
        let flags = ReadWriteFlags::NOWAIT;
        if let Some(direct) = self.direct
            && let Ok(count @ 1..) = preadv2(direct, &mut [IoSliceMut::new(buffer)], at, flags)
        {
            return Ok(count);
        }
        retry_on_intr(|| pread(self.file, &mut *buffer, at))
    }
}

/// Aligned for `O_DIRECT`.
pub struct Buffer(Vec<u8>);

impl Buffer {
    pub fn new(blocks: usize) -> Self {
        Self(vec![0; blocks * BLOCK as usize + PAGE])
    }

    pub fn bytes(&mut self) -> &mut [u8] {
        let (start, capacity) = (self.0.as_ptr().align_offset(PAGE), self.0.len() - PAGE);
        &mut self.0[start..start + capacity]
    }

    /// The range is at most as long as the buffer.
    pub fn read(&mut self, reader: Reader, range: Range<u64>) -> rustix::io::Result<&[u8]> {
        let (buffer, wanted) = (self.bytes(), (range.end - range.start) as usize);
        let filled = reader.fill(buffer, range.start, wanted)?;
        Ok(&buffer[..filled])
    }

    /// Calls `each` with the index of every block that is not all zeros, and its data without trailing
    /// zeros. A failed read fails all the blocks that it spans. The range starts at a block boundary.
    /// If the file has shrunk, the missing part counts as zeros.
    pub fn scan(
        &mut self,
        reader: Reader,
        range: Range<u64>,
        stop: &Stop,
        mut each: impl FnMut(u64, rustix::io::Result<&[u8]>) -> Result,
    ) -> Result {
        let capacity = self.bytes().len() as u64;
        let (mut at, mut may_be_hole) = (range.start, range.end > range.start + capacity);
        loop {
            stop.check()?;
            if may_be_hole && at < range.end {
                at = next_data(reader.file, at) / BLOCK * BLOCK;
            }
            if at >= range.end {
                return Ok(());
            }
            let end = range.end.min(at + capacity);
            let mut indexes = at / BLOCK..end.div_ceil(BLOCK);
            match self.read(reader, at..end) {
                Err(errno) => indexes.try_for_each(|index| each(index, Err(errno)))?,
                Ok(chunk) => {
                    for (index, block) in indexes.zip(chunk.chunks(BLOCK as usize)) {
                        let data = without_final_zeros(block);
                        may_be_hole = data.len() + PAGE <= block.len();
                        if !data.is_empty() {
                            each(index, Ok(data))?;
                        }
                    }
                    if at + (chunk.len() as u64) < end {
                        return Ok(());
                    }
                }
            }
            at = end;
        }
    }

    pub fn sum(&mut self, file: &OwnedFd, size: u64, stop: &Stop) -> Result<Hash> {
        let mut sum = Hash::ZERO;
        self.scan(file.into(), 0..size, stop, |index, data| {
            sum += Hash::leaf(index, data?);
            Ok(())
        })?;
        Ok(sum)
    }

    pub fn leaves(&mut self, file: &OwnedFd, range: Range<u64>, stop: &Stop) -> Result<Vec<Hash>> {
        let first = range.start / BLOCK;
        let mut leaves = vec![Hash::ZERO; (range.end.div_ceil(BLOCK) - first) as usize];
        self.scan(file.into(), range, stop, |index, data| {
            leaves[(index - first) as usize] = Hash::leaf(index, data?);
            Ok(())
        })?;
        Ok(leaves)
    }
}
