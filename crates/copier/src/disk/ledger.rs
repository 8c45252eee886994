//! What a mover records about each inode between passes, in about 66 bytes.

use std::hash::BuildHasher;

use hashbrown::{DefaultHashBuilder, HashTable};

use super::stat::{Hashes, Stat};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Trust {
    /// The hashes may be out of date, even if the stamp is unchanged.
    Unverified,
    /// The receiver is writing the file. Its stored leaves are valid regardless of the stamp.
    Open,
    /// The hashes describe what the receiver was sent, but has not read back yet.
    Written,
    /// The hashes are valid while the stamp is unchanged.
    Verified,
}

#[derive(Clone, Copy)]
pub struct Record {
    pub inode: u64,
    pub stamp: u64,
    pub hashes: Hashes,
    /// The number of the last pass that saw the file.
    pub pass: u32,
    pub trust: Trust,
}

impl Record {
    pub fn new(stat: &Stat, hashes: Hashes, pass: u32, trust: Trust) -> Self {
        Self {
            inode: stat.inode,
            stamp: stat.stamp,
            hashes,
            pass,
            trust,
        }
    }

    pub fn verified_hashes(&self, stat: &Stat) -> Option<Hashes> {
        (self.trust == Trust::Verified && self.stamp == stat.stamp).then_some(self.hashes)
    }
}

/// A vector with an index. A hash map of the records could use twice the memory.
#[derive(Default)]
pub struct Ledger {
    records: Vec<Record>,
    positions: HashTable<u32>,
    hasher: DefaultHashBuilder,
}

impl Ledger {
    pub fn get(&mut self, inode: u64) -> Option<&mut Record> {
        let has_inode = |position: &u32| self.records[*position as usize].inode == inode;
        let position = *self
            .positions
            .find(self.hasher.hash_one(inode), has_inode)?;
        Some(&mut self.records[position as usize])
    }

    pub fn verified_hashes(&mut self, stat: &Stat) -> Option<Hashes> {
        self.get(stat.inode)?.verified_hashes(stat)
    }

    pub fn put(&mut self, record: Record) {
        if let Some(old) = self.get(record.inode) {
            *old = record;
            return;
        }
        self.records.push(record);
        self.index(self.records.len() - 1);
    }

    pub fn remove(&mut self, inode: u64) {
        let Some(position) = self.unindex(inode) else {
            return;
        };
        let last = self.records.last().map(|record| record.inode);
        let is_moved = last.and_then(|inode| self.unindex(inode)).is_some();
        self.records.swap_remove(position);
        if is_moved {
            self.index(position);
        }
    }

    /// Removes the records of files that this pass did not see.
    pub fn sweep(&mut self, pass: u32) {
        for position in (0..self.records.len()).rev() {
            if self.records[position].pass != pass {
                self.remove(self.records[position].inode);
            }
        }
    }

    fn index(&mut self, position: usize) {
        let hash = |position: &u32| self.hasher.hash_one(self.records[*position as usize].inode);
        let position = position as u32;
        self.positions
            .insert_unique(hash(&position), position, hash);
    }

    fn unindex(&mut self, inode: u64) -> Option<usize> {
        let has_inode = |position: &u32| self.records[*position as usize].inode == inode;
        let entry = self
            .positions
            .find_entry(self.hasher.hash_one(inode), has_inode);
        Some(entry.ok()?.remove().0 as usize)
    }
}
