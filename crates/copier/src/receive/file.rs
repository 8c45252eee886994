//! Writes to the receiver's files and devices.
//!
//! A large file is synced and read back one segment at a time. Small files are read back in the
//! survey, so that they share one sync.

use std::collections::BTreeSet;
use std::sync::atomic::Ordering::Relaxed;

use rustix::fs::{self, Advice, FallocateFlags, Mode, OFlags};
use rustix::io::{Errno, pwrite, retry_on_intr};

use super::lane::Place;
use super::meta::{apply, unlock};
use super::tree::found;
use crate::disk::blocks::{
    BLOCK, BLOCKS_PER_SEGMENT, PAGE, SEGMENT, SMALL, is_zero, last_segment, next_data,
    segment_bytes,
};
use crate::disk::hash::Hash;
use crate::disk::ledger::{Record, Trust};
use crate::disk::node::Node;
use crate::disk::stat::{Hashes, Kind, Meta, Stat};
use crate::disk::xattrs;
use crate::failure::{Failure, Result};
use reseat_api::mover::Cause;

pub struct Writing {
    node: Node,
    size: u64,
    part: Part,
}

enum Part {
    /// No block may be written.
    Nothing,
    Small {
        old_size: u64,
        /// The content hash, if it is verified and the file has not been written since.
        verified: Option<Hash>,
    },
    Segment {
        number: u64,
        leaves: Vec<Hash>,
        /// Indexes into `leaves`.
        written: BTreeSet<usize>,
    },
}

impl Place<'_> {
    /// Opens an existing regular file. It checks a handle first, so it never opens a device node.
    fn existing(&mut self, flags: OFlags) -> Result<Option<Node>> {
        let volume = &self.target.volume;
        if volume.is_device && self.path.is_empty() {
            return Ok(Some(volume.root.reopen(flags)?));
        }
        let (folder, name) = self.parent()?;
        let handle = found(Node::handle(folder, name))?;
        let Some(handle) = handle.filter(|handle| handle.stat.kind == Kind::File) else {
            return Ok(None);
        };
        volume.refuse_mount(&handle.stat)?;
        if flags.contains(OFlags::RDWR) {
            unlock(&handle, 0o600)?;
        }
        let node = handle.reopen(flags)?;
        // Keep the stamp from before `unlock` changed the mode.
        let stat = handle.stat;
        Ok(Some(Node { stat, ..node }))
    }

    fn required(&mut self) -> Result<Node> {
        let node = self.existing(OFlags::RDWR)?;
        node.ok_or_else(|| Failure::protocol("a write to what is not a file"))
    }

    fn record(&self, stat: &Stat, hashes: Hashes, trust: Trust) {
        let record = Record::new(stat, hashes, self.pass, trust);
        self.target.ledger.lock().put(record);
    }

    /// For a verified file of at most one block, the content hash is its only leaf.
    fn only_leaf(&self, stat: &Stat) -> Option<Hash> {
        let proof = self.target.ledger.lock().verified_hashes(stat)?;
        (stat.size <= BLOCK).then_some(proof.content)
    }

    pub fn fetch(&mut self) -> Result {
        let node = self.existing(OFlags::RDONLY)?;
        if let Some(node) = node.filter(|node| self.only_leaf(&node.stat).is_none()) {
            node.evict();
            node.prefetch();
        }
        Ok(())
    }

    pub fn small_leaves(&mut self) -> Result<Vec<Hash>> {
        let node = self.existing(OFlags::RDONLY)?;
        let Some(node) = node.filter(|node| node.stat.size <= SMALL) else {
            return self.remove().map(|()| Vec::new());
        };
        let stat = node.stat;
        if let Some(leaf) = self.only_leaf(&stat) {
            return Ok(vec![leaf]);
        }
        let leaves = self.buffer.leaves(&node.fd, 0..stat.size, self.stop)?;
        let hashes = Hashes {
            content: leaves.iter().copied().sum(),
            xattrs: Hash::of(&[&xattrs::read(&node)?]),
        };
        self.target.leaves.forget(stat.inode, 0);
        self.record(&stat, hashes, Trust::Verified);
        Ok(leaves)
    }

    pub fn open(&mut self, size: u64) -> Result<Writing> {
        let (target, is_device) = (self.target, self.target.volume.is_device);
        let node = if is_device {
            if size != target.device_size.load(Relaxed) {
                return Err(Failure::disconnected(
                    "a device was resized during the pass",
                ));
            }
            self.required()?
        } else {
            let (folder, name) = self.parent()?;
            let flags = OFlags::CREATE | OFlags::EXCL | OFlags::RDWR | OFlags::CLOEXEC;
            match fs::openat(folder, name, flags, Mode::RUSR | Mode::WUSR) {
                Err(Errno::EXIST) => self.required()?,
                new => {
                    let node = Node::new(new?)?;
                    target.forget(node.stat.inode);
                    node
                }
            }
        };
        let (stat, is_small) = (node.stat, size <= SMALL && !is_device);
        let record = target.ledger.lock().get(stat.inode).copied();
        let proof = record.and_then(|record| record.verified_hashes(&stat));
        if is_small || (proof.is_none() && record.is_none_or(|record| record.trust != Trust::Open))
        {
            target.leaves.forget(stat.inode, 0);
        } else if size < stat.size && !is_device {
            target.leaves.forget(stat.inode, size / SEGMENT);
        }
        self.record(&stat, Hashes::default(), Trust::Open);
        // A small file grows as it is written, which usually saves an ftruncate call.
        if !is_device && (size < stat.size || (size > stat.size && !is_small)) {
            fs::ftruncate(&node.fd, size)?;
        }
        let part = match is_small {
            false => Part::Nothing,
            true => Part::Small {
                old_size: stat.size,
                verified: proof
                    .filter(|_| size == stat.size)
                    .map(|proof| proof.content),
            },
        };
        Ok(Writing { node, size, part })
    }

    pub fn open_segment(&mut self, holes_from: u64, segment: u64) -> Result<Writing> {
        let node = self.required()?;
        let size = match self.target.volume.is_device {
            true => self.target.device_size.load(Relaxed),
            false => node.stat.size,
        };
        let trust = (self.target.ledger.lock().get(node.stat.inode)).map(|record| record.trust);
        if holes_from > segment || segment > last_segment(size) || trust != Some(Trust::Open) {
            return Err(Failure::protocol("a segment that is not in an open file"));
        }
        let part = Part::Nothing;
        let (mut file, mut hole) = (Writing { node, size, part }, holes_from);
        while hole < segment {
            hole = next_data(&file.node.fd, hole * SEGMENT)? / SEGMENT;
            if hole < segment {
                self.load(&mut file, hole)?;
                let leaves = (hole * BLOCKS_PER_SEGMENT..).zip(file.leaves().to_vec());
                for (index, _) in leaves.filter(|(_, leaf)| *leaf != Hash::ZERO) {
                    file.write(index, &[])?;
                }
                self.check(&mut file, Hash::ZERO)?;
                hole += 1;
            }
        }
        self.load(&mut file, segment).map(|()| file)
    }

    fn load(&mut self, file: &mut Writing, number: u64) -> Result {
        let range = segment_bytes(number, file.size);
        let blocks = (range.end - range.start).div_ceil(BLOCK) as usize;
        let mut leaves = match self.target.leaves.take(file.node.stat.inode, number)? {
            Some(leaves) => leaves,
            None if next_data(&file.node.fd, range.start)? >= range.end => Vec::new(),
            None => (self.buffer).leaves(&reopen_uncached(&file.node)?.fd, range, self.stop)?,
        };
        leaves.resize(blocks, Hash::ZERO);
        let written = BTreeSet::new();
        file.part = Part::Segment {
            number,
            leaves,
            written,
        };
        Ok(())
    }

    pub fn check(&mut self, file: &mut Writing, sum: Hash) -> Result {
        let Part::Segment {
            number,
            mut leaves,
            written,
        } = std::mem::replace(&mut file.part, Part::Nothing)
        else {
            return Err(Failure::protocol("a check with no segment"));
        };
        if !written.is_empty() {
            fs::fdatasync(&file.node.fd)?;
            let (device, start) = (reopen_uncached(&file.node)?, number * SEGMENT);
            fs::fadvise(
                &file.node.fd,
                start,
                SEGMENT.try_into().ok(),
                Advice::DontNeed,
            )
            .ok();
            for run in Vec::from_iter(written).chunk_by(|a, b| a + 1 == *b) {
                let from = start + run[0] as u64 * BLOCK;
                let range = from..file.size.min(from + run.len() as u64 * BLOCK);
                let found = self.buffer.leaves(&device.fd, range, self.stop)?;
                leaves[run[0]..][..run.len()].copy_from_slice(&found);
            }
        }
        ensure_not_deleted(&Stat::of(&file.node.fd)?)?;
        let found: Hash = leaves.iter().copied().sum();
        if found != sum {
            return Err(Failure::read_back_mismatch());
        }
        // Do not store a file's all-zero segments. Holes are cheap to find again.
        if found != Hash::ZERO || self.target.volume.is_device {
            (self.target.leaves).put(file.node.stat.inode, number, &leaves)?;
        }
        Ok(())
    }

    pub fn seal(&mut self, file: &Writing, meta: Meta, xattrs: &[u8], content: Hash) -> Result {
        let (node, leaves) = (&file.node, &self.target.leaves);
        let found = match file.part {
            Part::Small { verified, .. } => verified,
            Part::Nothing => Some(leaves.content(node.stat.inode)),
            Part::Segment { .. } => return Err(Failure::protocol("a seal before a check")),
        };
        if found.is_some_and(|found| found != content) {
            self.target.forget(node.stat.inode);
            return Err(Failure::read_back_mismatch());
        }
        let mut stat = Stat::of(&node.fd)?;
        ensure_not_deleted(&stat)?;
        if !self.target.volume.is_device {
            if stat.size != file.size {
                fs::ftruncate(&node.fd, file.size)?;
                stat = Stat::of(&node.fd)?;
            }
            stat = apply(node, &stat, meta, xattrs)?;
        }
        let xattrs = Hash::of(&[xattrs]);
        let trust = found.map_or(Trust::Written, |_| Trust::Verified);
        self.record(&stat, Hashes { content, xattrs }, trust);
        Ok(())
    }
}

/// Fails for a deleted file, whose ledger entry and leaves would never be removed.
fn ensure_not_deleted(stat: &Stat) -> Result {
    match stat.kind == Kind::File && stat.links == 0 {
        true => Err(Failure::of_file(
            Cause::Unwritable,
            "was deleted from the new volume while it was written",
        )),
        false => Ok(()),
    }
}

/// Reopens the file so that reads come from the device and not from the page cache.
fn reopen_uncached(node: &Node) -> Result<Node> {
    match node.reopen(OFlags::RDONLY | OFlags::DIRECT) {
        Err(Errno::INVAL) => {
            node.evict();
            Ok(node.reopen(OFlags::RDONLY)?)
        }
        direct => Ok(direct?),
    }
}

impl Writing {
    pub fn leaves(&self) -> &[Hash] {
        match &self.part {
            Part::Segment { leaves, .. } => leaves,
            _ => &[],
        }
    }

    /// Pages of zeros become holes.
    pub fn write(&mut self, index: u64, data: &[u8]) -> Result {
        let outside = || Failure::protocol("a block outside its file or segment");
        let start = index.saturating_mul(BLOCK);
        let length = self.size.saturating_sub(start).min(BLOCK) as usize;
        if length == 0 || data.len() > length {
            return Err(outside());
        }
        let is_blank = match &mut self.part {
            Part::Nothing => return Err(outside()),
            Part::Small { old_size, verified } => {
                *verified = None;
                start >= *old_size
            }
            Part::Segment {
                number,
                leaves,
                written,
            } => {
                if index / BLOCKS_PER_SEGMENT != *number {
                    return Err(outside());
                }
                let place = (index % BLOCKS_PER_SEGMENT) as usize;
                written.insert(place);
                leaves[place] == Hash::ZERO
            }
        };
        let is_hole = |at: usize| at >= data.len() || is_zero(&data[at..data.len().min(at + PAGE)]);
        let mut at = 0;
        while at < length {
            let (from, hole) = (at, is_hole(at));
            while at < length && is_hole(at) == hole {
                at = length.min(at + PAGE);
            }
            let end = if hole { from } else { at.min(data.len()) };
            if !hole {
                self.write_all(start + from as u64, &data[from..end])?;
            }
            if end < at && !is_blank {
                self.zero(start + end as u64, at - end)?;
            }
        }
        Ok(())
    }

    fn zero(&self, at: u64, length: usize) -> Result {
        let punch = FallocateFlags::PUNCH_HOLE | FallocateFlags::KEEP_SIZE;
        if length >= PAGE && fs::fallocate(&self.node.fd, punch, at, length as u64).is_ok() {
            return Ok(());
        }
        self.write_all(at, &vec![0; length])
    }

    fn write_all(&self, mut at: u64, mut data: &[u8]) -> Result {
        while !data.is_empty() {
            match retry_on_intr(|| pwrite(&self.node.fd, data, at))? {
                0 => return Err(Errno::NOSPC.into()),
                count => (at, data) = (at + count as u64, &data[count..]),
            }
        }
        Ok(())
    }
}
