//! Writes data and zeros to the part of a file that a lane has open.

use std::ops::Range;
use std::os::fd::OwnedFd;

use rangemap::RangeSet;
use rustix::fs::{FallocateFlags, fallocate};
use rustix::io::{Errno, pwrite, retry_on_intr};

use crate::disk::blocks::{BLOCK, Buffer, PAGE, block_bytes, segment_bytes};
use crate::disk::hash::Hash;
use crate::disk::layout::Space;
use crate::disk::node::Node;
use crate::disk::omitted::Omitted;
use crate::disk::volume::Volume;
use crate::failure::{Failure, Result};
use reseat_api::Omission;

const BLOCKS_PER_WRITE: usize = 16;
/// A direct write saves the page cache's work, but waits for the device.
const SMALLEST_DIRECT_WRITE: usize = 256 << 10;
static ZEROS: [u8; BLOCK as usize] = [0; BLOCK as usize];

pub struct Writing {
    pub node: Node,
    pub size: u64,
    pub is_device: bool,
    pub part: Part,
}

pub enum Part {
    /// No page may be written.
    Nothing,
    Small {
        /// The content hash, if it is verified and the file has not been written since.
        verified: Option<Hash>,
    },
    Segment(Box<Segment>),
}

pub struct Segment {
    pub number: u64,
    pub leaves: Vec<Hash>,
    /// The indexes of the blocks that have to be read back.
    pub changed: RangeSet<u64>,
    /// The file, opened with `O_DIRECT` if its file system allows that.
    pub direct: Option<OwnedFd>,
    writes_directly: bool,
    /// Adjacent writes are joined here.
    buffer: Option<Buffer>,
    buffered: Range<u64>,
}

impl Segment {
    pub fn new(number: u64, direct: Option<OwnedFd>, volume: &Volume) -> Self {
        // Elsewhere a direct write makes an extent of its own, and is not compressed.
        let writes_directly = volume.is_device || !volume.file_system.may_compress();
        Self {
            writes_directly,
            number,
            leaves: Vec::new(),
            changed: RangeSet::new(),
            direct,
            buffer: None,
            buffered: 0..0,
        }
    }

    fn write(&mut self, file: &OwnedFd, mut at: u64, mut data: &[u8]) -> Result {
        const CAPACITY: usize = BLOCKS_PER_WRITE * BLOCK as usize;
        while !data.is_empty() {
            if self.buffered.end != at || self.buffered.end - self.buffered.start == CAPACITY as u64
            {
                self.flush(file)?;
                self.buffered = at..at;
            }
            let used = (self.buffered.end - self.buffered.start) as usize;
            let (now, later) = data.split_at(data.len().min(CAPACITY - used));
            let buffer = self
                .buffer
                .get_or_insert_with(|| Buffer::new(BLOCKS_PER_WRITE));
            buffer.bytes()[used..][..now.len()].copy_from_slice(now);
            (at, data) = (at + now.len() as u64, later);
            self.buffered.end = at;
        }
        Ok(())
    }

    fn flush(&mut self, file: &OwnedFd) -> Result {
        let Range { start, end } = std::mem::take(&mut self.buffered);
        let Some(buffer) = &mut self.buffer else {
            return Ok(());
        };
        let data = &buffer.bytes()[..(end - start) as usize];
        let direct = (self.direct.as_ref())
            .filter(|_| self.writes_directly && data.len() >= SMALLEST_DIRECT_WRITE);
        match direct.map(|direct| write_all(direct, start, data)) {
            // The end of a file is not aligned.
            None | Some(Err(Errno::INVAL)) => Ok(write_all(file, start, data)?),
            Some(result) => Ok(result?),
        }
    }
}

impl Writing {
    fn bounds(&self) -> Range<u64> {
        match &self.part {
            Part::Nothing => 0..0,
            Part::Small { .. } => 0..self.size,
            Part::Segment(segment) => segment_bytes(segment.number, self.size),
        }
    }

    fn check_within(&self, range: &Range<u64>) -> Result {
        let bounds = self.bounds();
        let is_within =
            bounds.start <= range.start && range.start < range.end && range.end <= bounds.end;
        (is_within && range.start.is_multiple_of(PAGE as u64))
            .then_some(())
            .ok_or_else(|| Failure::protocol("pages outside their file or segment"))
    }

    fn mark_changed(&mut self, range: &Range<u64>) -> Result {
        self.check_within(range)?;
        match &mut self.part {
            Part::Nothing => {}
            Part::Small { verified } => *verified = None,
            Part::Segment(segment) => segment
                .changed
                .insert(range.start / BLOCK..range.end.div_ceil(BLOCK)),
        }
        Ok(())
    }

    pub fn is_flushed(&self) -> bool {
        !matches!(&self.part, Part::Segment(segment) if !segment.buffered.is_empty())
    }

    pub fn flush(&mut self) -> Result {
        match &mut self.part {
            Part::Segment(segment) => segment.flush(&self.node.fd),
            _ => Ok(()),
        }
    }

    /// It is shorter if the file ends earlier.
    pub fn read_block<'a>(&mut self, index: u64, buffer: &'a mut Buffer) -> Result<&'a [u8]> {
        let range = block_bytes(index, self.size);
        self.check_within(&range)?;
        self.flush()?;
        let direct = match &self.part {
            Part::Segment(segment) => segment.direct.as_ref(),
            _ => None,
        };
        Ok(buffer.read(direct.unwrap_or(&self.node.fd).into(), range)?)
    }

    /// The rest of the last page becomes zeros.
    pub fn write(&mut self, offset: u64, data: &[u8]) -> Result {
        let end = offset.saturating_add(data.len() as u64);
        self.mark_changed(&(offset..end))?;
        self.put(offset, data)?;
        self.put_zeros(end..self.size.min(end.next_multiple_of(PAGE as u64)))
    }

    fn put(&mut self, at: u64, data: &[u8]) -> Result {
        match &mut self.part {
            Part::Segment(segment) => segment.write(&self.node.fd, at, data),
            _ => Ok(write_all(&self.node.fd, at, data)?),
        }
    }

    fn put_zeros(&mut self, range: Range<u64>) -> Result {
        let length = |at: u64| (range.end - at).min(BLOCK) as usize;
        (range.clone().step_by(BLOCK as usize))
            .try_for_each(|at| self.put(at, &ZEROS[..length(at)]))
    }

    /// `was` is None if the pages have data now. Returns what the file system could not do.
    pub fn make_zeros(
        &mut self,
        range: Range<u64>,
        space: Space,
        was: Option<Space>,
    ) -> Result<Omitted> {
        self.mark_changed(&range)?;
        if space == Space::Written {
            return self.put_zeros(range).map(|()| Omitted::NOTHING);
        }
        // Only whole pages can be freed, but a device may be longer than what is copied.
        let end = if self.is_device {
            range.end
        } else {
            range.end.next_multiple_of(PAGE as u64)
        };
        let allocate = |mode| {
            let mode = mode | FallocateFlags::KEEP_SIZE;
            if_supported(fallocate(
                &self.node.fd,
                mode,
                range.start,
                end - range.start,
            ))
        };
        let is_free = was == Some(Space::Hole) || allocate(FallocateFlags::PUNCH_HOLE)?;
        let is_kept = is_free && (space == Space::Hole || allocate(FallocateFlags::empty())?);
        if !is_free && was.is_none() {
            self.put_zeros(range)?;
        }
        // A file system that cannot free pages may just hide its holes.
        Ok(match space {
            Space::Hole => Omitted::when(
                !is_free && was.is_none() && !self.is_device,
                Omission::Holes,
            ),
            _ => Omitted::when(!is_kept, Omission::PreallocatedSpace),
        })
    }

    /// Allocates in one piece what is about to be written in many. That would turn compression off.
    pub fn reserve(&mut self, range: Range<u64>, volume: &Volume) -> Result {
        let range = range.start..range.end.min(self.size);
        self.check_within(&range)?;
        if !volume.file_system.may_compress() {
            let length = range.end - range.start;
            if_supported(fallocate(
                &self.node.fd,
                FallocateFlags::KEEP_SIZE,
                range.start,
                length,
            ))?;
        }
        Ok(())
    }
}

/// Returns whether the file system could do it.
pub fn if_supported(result: rustix::io::Result<()>) -> Result<bool> {
    match result {
        Err(Errno::OPNOTSUPP | Errno::INVAL | Errno::NOTTY | Errno::XDEV | Errno::NOSYS) => {
            Ok(false)
        }
        result => Ok(result.map(|()| true)?),
    }
}

fn write_all(file: &OwnedFd, mut at: u64, mut data: &[u8]) -> rustix::io::Result<()> {
    while !data.is_empty() {
        match retry_on_intr(|| pwrite(file, data, at))? {
            0 => return Err(Errno::NOSPC),
            count => (at, data) = (at + count as u64, &data[count..]),
        }
    }
    Ok(())
}
