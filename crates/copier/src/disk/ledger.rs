//! What a mover records about each inode between passes, in about 72 bytes.

use std::hash::BuildHasher;

use hashbrown::{DefaultHashBuilder, HashTable};

use super::omitted::Omitted;
use super::stat::{Hashes, Stat};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Trust {
    /// The hashes may be out of date, even if the stamp is unchanged.
    #[default]
    Unverified,
    /// The receiver is writing the file. Its stored leaves are valid regardless of the stamp.
    Open,
    /// The hashes describe what the receiver was sent, but has not read back yet.
    Written,
    /// The hashes are valid while the stamp is unchanged.
    Verified,
}

#[derive(Clone, Copy, Default)]
pub struct Record {
    pub inode: u64,
    pub stamp: u64,
    pub hashes: Hashes,
    /// On the receiver, the origin of the sender's file, or 0 if that is unknown.
    pub origin: u64,
    /// The latest round that saw the file.
    pub round: u32,
    /// Only the receiver sets this.
    pub omitted: Omitted,
    pub trust: Trust,
}

impl Record {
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
        let position = self.position(inode)?;
        Some(&mut self.records[position])
    }

    fn position(&self, inode: u64) -> Option<usize> {
        let has_inode = |position: &u32| self.records[*position as usize].inode == inode;
        let position = (self.positions).find(self.hasher.hash_one(inode), has_inode)?;
        Some(*position as usize)
    }

    pub fn verified_hashes(&mut self, stat: &Stat) -> Option<Hashes> {
        self.get(stat.inode)?.verified_hashes(stat)
    }

    /// The inode's record, which is new if it had none.
    pub fn entry(&mut self, inode: u64) -> &mut Record {
        let position = self.position(inode).unwrap_or_else(|| {
            self.records.push(Record {
                inode,
                ..Record::default()
            });
            self.index(self.records.len() - 1);
            self.records.len() - 1
        });
        &mut self.records[position]
    }

    pub fn put(&mut self, stat: &Stat, hashes: Hashes, round: u32, trust: Trust) -> &mut Record {
        let record = self.entry(stat.inode);
        (record.stamp, record.hashes) = (stat.stamp, hashes);
        (record.round, record.trust) = (round, trust);
        record
    }

    /// Makes every file be read again.
    pub fn distrust(&mut self) {
        (self.records.iter_mut()).for_each(|record| record.trust = Trust::Unverified);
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

    /// Removes the records of files that this round did not see.
    pub fn sweep(&mut self, round: u32) {
        for position in (0..self.records.len()).rev() {
            if self.records[position].round != round {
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
