//! Opens and completes the receiver's files and devices.
//!
//! A small file is read back in the survey, so that all of them share one sync.

use std::sync::atomic::Ordering::Relaxed;

use rustix::fs::{self, FallocateFlags, Mode, OFlags};
use rustix::io::Errno;

use super::lane::Place;
use super::meta::{apply, unlock};
use super::tree::found;
use super::writing::{Part, Writing, if_supported};
use crate::disk::blocks::{
    BLOCK, BLOCKS_PER_SEGMENT, PAGE, PAGES_PER_BLOCK, SEGMENT, SMALL, page_hash,
};
use crate::disk::flags::Flags;
use crate::disk::hash::Hash;
use crate::disk::layout::{self, Layout};
use crate::disk::ledger::Trust;
use crate::disk::node::Node;
use crate::disk::omitted::Omitted;
use crate::disk::stat::{Hashes, Kind, Meta, Stat};
use crate::disk::xattrs;
use crate::failure::{Failure, Result};
use crate::net::protocol::Reply;
use reseat_api::Omission;
use reseat_api::mover::Cause;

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

    pub fn required(&mut self) -> Result<Node> {
        let node = self.existing(OFlags::RDWR)?;
        node.ok_or_else(|| Failure::protocol("a write to what is not a file"))
    }

    fn record(&self, stat: &Stat, hashes: Hashes, trust: Trust) {
        (self.target.ledger.lock()).put(stat, hashes, self.target.round(), trust);
    }

    /// For a verified file of at most one block, the content hash is its only leaf.
    fn only_leaf(&self, stat: &Stat) -> Option<Hash> {
        let proof = self.target.ledger.lock().verified_hashes(stat)?;
        (stat.size <= BLOCK).then_some(proof.content)
    }

    pub fn prepare(&mut self, flags: Flags) -> Result {
        let volume = &self.target.volume;
        let Some(node) = self.existing(OFlags::RDONLY)?.filter(|_| !volume.is_device) else {
            return Ok(());
        };
        if flags.need_a_new_file(Flags::of(&node.fd, volume.file_system)) {
            return self.remove();
        }
        if node.stat.size <= SMALL && self.only_leaf(&node.stat).is_none() {
            node.evict();
            node.prefetch();
        }
        Ok(())
    }

    pub fn small_leaves(&mut self) -> Result<Reply> {
        let node = self.existing(OFlags::RDONLY)?;
        let Some(node) = node.filter(|node| node.stat.size <= SMALL) else {
            return self
                .remove()
                .map(|()| Reply::Leaves(Vec::new(), Vec::new()));
        };
        let (stat, runs) = (node.stat, Layout::of(&node, 0..node.stat.size).into_runs());
        if let Some(leaf) = self.only_leaf(&stat) {
            return Ok(Reply::Leaves(leaf.0.into(), runs));
        }
        let leaves = self.buffer.leaves(&node.fd, 0..stat.size, self.stop)?;
        let hashes = Hashes::new(leaves.iter().copied().sum(), &xattrs::read(&node)?);
        // What this round has written may have come from the cache, so the survey has yet to read it.
        let record = self.target.ledger.lock().get(stat.inode).copied();
        if record.is_none_or(|record| !matches!(record.trust, Trust::Open | Trust::Written)) {
            self.record(&stat, hashes, Trust::Verified);
        }
        self.target.leaves.forget(stat.inode, 0);
        Ok(Reply::Leaves(Hash::pack(&leaves), runs))
    }

    /// `blocks` has the indexes, at 8 bytes each.
    pub fn page_hashes(&mut self, file: &mut Writing, blocks: &[u8]) -> Result<Vec<u8>> {
        let (blocks, mut hashes) = (blocks.as_chunks().0, Vec::new());
        if blocks.len() > BLOCKS_PER_SEGMENT as usize {
            return Err(Failure::protocol("too many blocks"));
        }
        for index in blocks {
            self.stop.check()?;
            let block = file.read_block(u64::from_le_bytes(*index), self.buffer)?;
            hashes.extend(block.chunks(PAGE).map(page_hash));
            hashes.extend((block.len().div_ceil(PAGE)..PAGES_PER_BLOCK).map(|_| Hash::ZERO));
        }
        Ok(Hash::pack(&hashes))
    }

    pub fn open(&mut self, size: u64, origin: u64, flags: Flags) -> Result<Writing> {
        let (target, volume) = (self.target, &self.target.volume);
        if volume.is_device {
            if size != target.device_size.load(Relaxed) {
                return Err(Failure::disconnected(
                    "a device was resized during the pass",
                ));
            }
            return self.resize(size);
        }
        let (folder, name) = self.parent()?;
        let create = OFlags::CREATE | OFlags::EXCL | OFlags::RDWR | OFlags::CLOEXEC;
        let node = match fs::openat(folder, name, create, Mode::RUSR | Mode::WUSR) {
            Err(Errno::EXIST) => self.required()?,
            new => {
                let node = Node::new(new?)?;
                target.forget(node.stat.inode);
                node
            }
        };
        // Some flags can be set only while the file is empty.
        let omitted = flags.apply(&node.fd, volume.file_system);
        let mut ledger = target.ledger.lock();
        let record = ledger.entry(node.stat.inode);
        record.origin = origin;
        record.omitted |= omitted;
        drop(ledger);
        self.start_writing(node, size)
    }

    pub fn resize(&mut self, size: u64) -> Result<Writing> {
        let node = self.required()?;
        self.start_writing(node, size)
    }

    fn start_writing(&mut self, node: Node, size: u64) -> Result<Writing> {
        let (target, is_device) = (self.target, self.target.volume.is_device);
        let (stat, is_small) = (node.stat, size <= SMALL && !is_device);
        let record = *target.ledger.lock().entry(stat.inode);
        let proof = record.verified_hashes(&stat);
        if is_small || (proof.is_none() && record.trust != Trust::Open) {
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
                verified: proof
                    .filter(|_| size == stat.size)
                    .map(|proof| proof.content),
            },
        };
        Ok(Writing {
            node,
            size,
            is_device,
            part,
        })
    }

    pub fn seal(
        &mut self,
        file: &Writing,
        meta: Meta,
        xattrs: &[u8],
        content: Hash,
        preallocated_to: u64,
    ) -> Result {
        let (node, leaves) = (&file.node, &self.target.leaves);
        let found = match file.part {
            Part::Small { verified } => verified,
            Part::Nothing => Some(leaves.content(node.stat.inode)),
            Part::Segment(_) => return Err(Failure::protocol("a seal before a check")),
        };
        if found.is_some_and(|found| found != content) {
            self.target.forget(node.stat.inode);
            return Err(Failure::read_back_mismatch());
        }
        let mut stat = Stat::of(&node.fd)?;
        ensure_not_deleted(&stat)?;
        if !file.is_device {
            // Truncating also frees what is preallocated past the end.
            let has_excess = || {
                node.stat.allocated > 0
                    && layout::preallocated_to(&node.fd, file.size) > preallocated_to
            };
            if stat.size != file.size || has_excess() {
                fs::ftruncate(&node.fd, file.size)?;
                stat = Stat::of(&node.fd)?;
            }
            if preallocated_to > file.size {
                let (keep_size, length) = (FallocateFlags::KEEP_SIZE, preallocated_to - file.size);
                let is_kept = if_supported(fs::fallocate(&node.fd, keep_size, file.size, length))?;
                self.target
                    .omit(&stat, Omitted::when(!is_kept, Omission::PreallocatedSpace));
                stat = Stat::of(&node.fd)?;
            }
            stat = apply(node, &stat, meta, xattrs)?;
        }
        if found.is_none() {
            self.target.count_small_file();
        }
        let trust = found.map_or(Trust::Written, |_| Trust::Verified);
        self.record(&stat, Hashes::new(content, xattrs), trust);
        Ok(())
    }
}

/// Fails for a deleted file, whose ledger entry and leaves would never be removed.
pub fn ensure_not_deleted(stat: &Stat) -> Result {
    match stat.kind == Kind::File && stat.links == 0 {
        true => Err(Failure::of_file(
            Cause::Unwritable,
            "was deleted from the new volume while it was written",
        )),
        false => Ok(()),
    }
}
