//! Matches the receiver's files with the sender's, by name and then by origin.

use std::sync::atomic::Ordering::Relaxed;

use super::lane::Place;
use super::tree::found;
use crate::disk::blocks::SMALL;
use crate::disk::ledger::Record;
use crate::disk::omitted::Omitted;
use crate::disk::stat::{Kind, Stat};
use crate::failure::Result;
use crate::net::protocol::{Listed, Verdict};

impl Place<'_> {
    pub fn compare(&mut self, file: Listed, is_repeat: bool) -> Result<Verdict> {
        let target = self.target;
        let (folder, name) = self.parent()?;
        let Some(stat) = found(Stat::at(folder, name))? else {
            return Ok(Verdict::Missing);
        };
        target.volume.refuse_mount(&stat)?;
        let Some(record) = self.claim(&stat, file, is_repeat) else {
            let (folder, name) = self.parent()?;
            let set_aside = target.delete(folder, name, 0)?;
            return Ok(set_aside.map_or(Verdict::Missing, Verdict::Displaced));
        };
        let ours = record
            .verified_hashes(&stat)
            .map(|hashes| stat.state(hashes));
        if ours.is_some() && ours == file.state {
            target.held_bytes.fetch_add(stat.allocated, Relaxed);
            return Ok(Verdict::Same);
        }
        target.ledger.lock().entry(stat.inode).omitted = Omitted::NOTHING;
        // Shrink it now, because other files may need the space first.
        let size = if target.is_tight.load(Relaxed) && stat.bytes > file.bytes {
            self.resize(0)?.size
        } else if stat.size > file.size.saturating_add(SMALL) {
            self.resize(file.size)?.size
        } else {
            u64::MAX
        };
        target
            .held_bytes
            .fetch_add(stat.allocated.min(size), Relaxed);
        Ok(Verdict::MayDiffer)
    }

    /// Assigns the inode to the sender's file for this round. None if it is another file's copy, as after
    /// a rename, or when a hard link has become two files.
    fn claim(&self, stat: &Stat, file: Listed, is_repeat: bool) -> Option<Record> {
        if stat.kind != file.kind {
            return None;
        }
        let (round, mut ledger) = (self.target.round(), self.target.ledger.lock());
        let record = ledger.entry(stat.inode);
        let is_own = record.origin == file.origin;
        let is_another = !is_own && record.origin != 0 && stat.kind == Kind::File;
        if is_another || record.round == round && !(is_repeat && is_own) {
            return None;
        }
        (record.round, record.origin) = (round, file.origin);
        Some(*record)
    }

    pub fn recall(&mut self, file: Listed, origin: u64) -> Result<Verdict> {
        let target = self.target;
        let (folder, name) = self.parent()?;
        if file.kind == Kind::File {
            target.recall(folder, name, origin, file.origin)?;
        }
        self.compare(file, true)
    }

    pub fn set_aside_further_name(&mut self, origin: u64) -> Result {
        let target = self.target;
        let (folder, name) = self.parent()?;
        let Some(stat) = found(Stat::at(folder, name))?.filter(|stat| !target.is_claimed(stat))
        else {
            return Ok(());
        };
        // A new receiver knows no origins.
        if let unknown @ Record { origin: 0, .. } = target.ledger.lock().entry(stat.inode) {
            unknown.origin = origin;
        }
        target.delete(folder, name, 0).map(drop)
    }
}
