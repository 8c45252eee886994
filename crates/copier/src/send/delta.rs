//! Makes one small file or segment of the receiver equal to the sender's, page by page.
//!
//! The first read compares blocks. Those that differ from a block with data, or that cannot be read, are
//! read again once the receiver has given the hashes of their pages.

use std::cell::OnceCell;
use std::ops::Range;

use rustix::fs::OFlags;
use serde_bytes::Bytes;

use super::lane::{Lane, Theirs};
use super::pass::Task;
use super::source_file::Opened;
use crate::disk::blocks::{
    BLOCK, Buffer, PAGE, PAGES_PER_BLOCK, Reader, SMALL, block_bytes, is_zero, page_hash,
    without_final_zeros,
};
use crate::disk::cache;
use crate::disk::hash::Hash;
use crate::disk::layout::{Layout, Space};
use crate::failure::{Failure, Result};
use crate::net::protocol::Request;

/// For a file this small, a round trip costs more than its unchanged page.
const SENT_WHOLE: u64 = 2 * PAGE as u64;

/// What the receiver has in one block.
#[derive(Clone, Copy)]
enum Pages<'a> {
    Same,
    Zeros,
    Unknown,
    Hashes(&'a [Hash]),
}

struct Delta<'a, 'l> {
    task: Task<'a>,
    opened: &'a Opened,
    range: Range<u64>,
    lane: &'a mut Lane<'l>,
    theirs: &'a Theirs,
    /// The sender's layout, and whether the receiver's is the same.
    layout: OnceCell<(Layout, bool)>,
    /// A `Zeros` request that may still grow.
    zeros: Option<(Range<u64>, Space, Option<Space>)>,
    postponed: Vec<u64>,
    sum: Hash,
    bytes: u64,
}

impl Task<'_> {
    /// Returns the sum of the range's leaves, and how many bytes of data it has.
    pub fn send_range(
        &self,
        opened: &Opened,
        range: Range<u64>,
        theirs: &Theirs,
        lane: &mut Lane,
        buffer: &mut Buffer,
    ) -> Result<(Hash, u64)> {
        let mut delta = Delta {
            task: *self,
            opened,
            range,
            lane,
            theirs,
            layout: OnceCell::new(),
            zeros: None,
            postponed: Vec::new(),
            sum: Hash::ZERO,
            bytes: 0,
        };
        let reader = delta.reader();
        delta.reserve()?;
        delta.compare_blocks(reader, buffer)?;
        delta.compare_pages(reader, buffer)?;
        delta.send_zeros()?;
        Ok((delta.sum, delta.bytes))
    }
}

impl<'a> Delta<'a, '_> {
    /// A direct read is faster for what is not cached, and displaces none of the workload's pages.
    fn reader(&self) -> Reader<'a> {
        let (file, direct) = (&self.opened.node.fd, self.opened.direct.as_ref());
        let is_uncached =
            || cache::stat(file, self.range.clone()).is_some_and(|pages| pages.cached == 0);
        let direct = direct.filter(|_| self.task.source.volume.is_device || is_uncached());
        Reader { file, direct }
    }

    fn layout(&self) -> &(Layout, bool) {
        self.layout.get_or_init(|| {
            let ours = match self.task.source.volume.is_device {
                true => Layout::default(),
                false => Layout::of(&self.opened.node, self.range.clone()),
            };
            let is_same = ours == self.theirs.layout;
            (ours, is_same)
        })
    }

    /// Several lanes write to a large file at once, which would fragment it.
    fn reserve(&mut self) -> Result {
        if self.opened.size <= SMALL {
            return Ok(());
        }
        let ranges = Vec::from_iter(self.layout().0.written_beyond(&self.theirs.layout));
        let mut long = ranges
            .into_iter()
            .filter(|range| range.end - range.start > BLOCK);
        long.try_for_each(|range| self.lane.send(&Request::Reserve(range)))
    }

    fn compare_blocks(&mut self, reader: Reader, buffer: &mut Buffer) -> Result {
        let (range, stop) = (self.range.clone(), &self.task.round.stop);
        let (mut next, end) = (range.start / BLOCK, range.end.div_ceil(BLOCK));
        buffer.scan(reader, range, stop, |index, data| {
            (next..index).try_for_each(|hole| self.compare_block(hole, &[]))?;
            next = index + 1;
            match data {
                Ok(data) => self.compare_block(index, data)?,
                Err(_) => self.postponed.push(index),
            }
            Ok(())
        })?;
        (next..end).try_for_each(|hole| self.compare_block(hole, &[]))
    }

    fn compare_block(&mut self, index: u64, data: &[u8]) -> Result {
        let leaf = Hash::leaf(index, data);
        let theirs = self
            .theirs
            .leaves
            .get((index - self.range.start / BLOCK) as usize);
        let pages = match theirs.copied().unwrap_or_default() {
            theirs if theirs == leaf => Pages::Same,
            Hash::ZERO => Pages::Zeros,
            _ if data.is_empty() || self.opened.size <= SENT_WHOLE => Pages::Unknown,
            _ => {
                self.postponed.push(index);
                return Ok(());
            }
        };
        self.send_block(index, data, leaf, pages)
    }

    fn compare_pages(&mut self, reader: Reader, buffer: &mut Buffer) -> Result {
        let blocks = std::mem::take(&mut self.postponed);
        if blocks.is_empty() {
            return Ok(());
        }
        let indexes: Vec<u8> = blocks
            .iter()
            .flat_map(|index| index.to_le_bytes())
            .collect();
        let hashes = Hash::unpack(
            &self
                .lane
                .ask_for_bytes(&Request::Pages(Bytes::new(&indexes)))?,
        );
        if hashes.len() != blocks.len() * PAGES_PER_BLOCK {
            return Err(Failure::protocol("too few hashes"));
        }
        for (index, hashes) in blocks.into_iter().zip(hashes.chunks(PAGES_PER_BLOCK)) {
            self.task.round.stop.check()?;
            let length = match buffer.read(reader, block_bytes(index, self.opened.size)) {
                Ok(data) => data.len(),
                Err(_) => self.salvage(index, buffer.bytes())?,
            };
            let data = without_final_zeros(&buffer.bytes()[..length]);
            self.send_block(index, data, Hash::leaf(index, data), Pages::Hashes(hashes))?;
        }
        Ok(())
    }

    /// Reads a block page by page, and returns its length. A page that cannot be read keeps what an earlier
    /// pass read from it, or else is zeros.
    fn salvage(&mut self, index: u64, buffer: &mut [u8]) -> Result<usize> {
        let Opened {
            node, size, file, ..
        } = self.opened;
        let bytes = block_bytes(index, *size);
        let is_own_copy = match self.task.source.volume.is_device {
            true => self.task.run.pass.has_copy,
            false => !file.has_anothers_copy,
        };
        let earlier = match is_own_copy {
            true => self.lane.ask_for_bytes(&Request::Read(index))?,
            false => Vec::new(),
        };
        // The cache may read several pages as one, and then fails them all.
        let direct = node.reopen(OFlags::RDONLY | OFlags::DIRECT).ok();
        let cached = Reader::from(&node.fd);
        let uncached = Reader {
            direct: direct.as_ref().map(|node| &node.fd),
            ..cached
        };
        for (at, page) in bytes.clone().step_by(PAGE).zip(buffer.chunks_mut(PAGE)) {
            let wanted = PAGE.min((bytes.end - at) as usize);
            let read = (cached.fill(page, at, wanted)).or_else(|_| uncached.fill(page, at, wanted));
            let filled = read.or_else(|errno| {
                (self.task.losses).add_range(&file.path, at..at + wanted as u64, &errno.into())?;
                let mut pages = earlier.chunks(PAGE);
                let earlier = pages
                    .nth((at - bytes.start) as usize / PAGE)
                    .unwrap_or_default();
                page[..earlier.len()].copy_from_slice(earlier);
                Ok::<_, Failure>(earlier.len())
            })?;
            page[filled..].fill(0);
        }
        Ok((bytes.end - bytes.start) as usize)
    }

    /// `data` lacks its trailing zeros.
    fn send_block(&mut self, index: u64, data: &[u8], leaf: Hash, pages: Pages) -> Result {
        self.sum += leaf;
        self.bytes += data.len() as u64;
        if data.is_empty() && matches!(pages, Pages::Same) && self.layout().1 {
            return Ok(());
        }
        let bytes = block_bytes(index, self.opened.size);
        let mut unsent = 0..0;
        for (number, offset) in bytes.clone().step_by(PAGE).enumerate() {
            let within = data.len().min(number * PAGE)..data.len().min((number + 1) * PAGE);
            let page = &data[within.clone()];
            let differs = match pages {
                Pages::Same => false,
                Pages::Zeros => !is_zero(page),
                Pages::Unknown => true,
                Pages::Hashes(hashes) => hashes[number] != page_hash(page),
            };
            if differs && !is_zero(page) {
                let start = if unsent.is_empty() {
                    within.start
                } else {
                    unsent.start
                };
                unsent = start..within.end;
                continue;
            }
            self.write(bytes.start, data, std::mem::take(&mut unsent))?;
            if is_zero(page) {
                self.keep_zeros(offset..bytes.end.min(offset + PAGE as u64), differs)?;
            }
        }
        self.write(bytes.start, data, unsent)
    }

    fn write(&mut self, block_start: u64, data: &[u8], part: Range<usize>) -> Result {
        if part.is_empty() {
            return Ok(());
        }
        // In order, so that the receiver can join its writes.
        self.send_zeros()?;
        self.task.run.throttle(part.len(), &self.task.round.stop)?;
        let offset = block_start + part.start as u64;
        self.lane.send(&Request::Write {
            offset,
            data: Bytes::new(&data[part]),
        })
    }

    fn keep_zeros(&mut self, page: Range<u64>, has_their_data: bool) -> Result {
        let space = self.layout().0.at(page.start);
        let was = (!has_their_data).then(|| self.theirs.layout.at(page.start));
        match &mut self.zeros {
            _ if was == Some(space) => {}
            Some((range, of, from)) if (range.end, *of, *from) == (page.start, space, was) => {
                range.end = page.end;
            }
            _ => {
                self.send_zeros()?;
                self.zeros = Some((page, space, was));
            }
        }
        Ok(())
    }

    fn send_zeros(&mut self) -> Result {
        self.zeros.take().map_or(Ok(()), |(range, space, was)| {
            self.lane.send(&Request::Zeros { range, space, was })
        })
    }
}
