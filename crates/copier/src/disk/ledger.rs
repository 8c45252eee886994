//! What a mover remembers of each inode between passes, in about 66 bytes.

use std::hash::BuildHasher;

use hashbrown::{DefaultHashBuilder, HashTable};

use super::stat::{Facts, Stat};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Trust {
    /// The facts may not be the file's, even with the same stamp.
    Doubtful,
    /// The receiver is writing it. The leaves it remembers hold, whatever the stamp.
    Open,
    /// The facts are what the receiver was sent, and has yet to read back.
    Written,
    /// The facts hold while the stamp is the same.
    Proven,
}

#[derive(Clone, Copy)]
pub struct Record {
    pub inode: u64,
    pub stamp: u64,
    pub facts: Facts,
    /// The number of the pass that last met it.
    pub pass: u32,
    pub trust: Trust,
}

impl Record {
    pub fn new(stat: &Stat, facts: Facts, pass: u32, trust: Trust) -> Self {
        Self {
            inode: stat.inode,
            stamp: stat.stamp,
            facts,
            pass,
            trust,
        }
    }

    pub fn proof_of(&self, stat: &Stat) -> Option<Facts> {
        (self.trust == Trust::Proven && self.stamp == stat.stamp).then_some(self.facts)
    }
}

/// A map that held the records itself would leave room for as many again.
#[derive(Default)]
pub struct Ledger {
    records: Vec<Record>,
    places: HashTable<u32>,
    hasher: DefaultHashBuilder,
}

impl Ledger {
    pub fn get(&mut self, inode: u64) -> Option<&mut Record> {
        let is_it = |place: &u32| self.records[*place as usize].inode == inode;
        let place = *self.places.find(self.hasher.hash_one(inode), is_it)?;
        Some(&mut self.records[place as usize])
    }

    pub fn proof_of(&mut self, stat: &Stat) -> Option<Facts> {
        self.get(stat.inode)?.proof_of(stat)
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
        let Some(place) = self.unindex(inode) else {
            return;
        };
        let last = self.records.last().map(|it| it.inode);
        let is_moved = last.and_then(|inode| self.unindex(inode)).is_some();
        self.records.swap_remove(place);
        if is_moved {
            self.index(place);
        }
    }

    /// Forgets the files that this pass did not meet.
    pub fn sweep(&mut self, pass: u32) {
        for place in (0..self.records.len()).rev() {
            if self.records[place].pass != pass {
                self.remove(self.records[place].inode);
            }
        }
    }

    fn index(&mut self, place: usize) {
        let hash = |place: &u32| self.hasher.hash_one(self.records[*place as usize].inode);
        let place = place as u32;
        self.places.insert_unique(hash(&place), place, hash);
    }

    fn unindex(&mut self, inode: u64) -> Option<usize> {
        let is_it = |place: &u32| self.records[*place as usize].inode == inode;
        let entry = self.places.find_entry(self.hasher.hash_one(inode), is_it);
        Some(entry.ok()?.remove().0 as usize)
    }
}
