//! What a round could not read from one volume.

use std::collections::BTreeMap;
use std::io;
use std::ops::Range;

use parking_lot::Mutex;
use rangemap::RangeSet;

use crate::disk::path;
use crate::disk::volume::Volume;
use crate::failure::{Failure, Result};
use crate::net::protocol::MAX_LOSSES;
use reseat_api::Loss;
use reseat_api::mover::Cause;

#[derive(Default)]
pub struct Losses(Mutex<State>);

#[derive(Clone, Default)]
struct State {
    files: BTreeMap<Vec<u8>, Damage>,
    entries: usize,
}

#[derive(Clone)]
struct Damage {
    error: String,
    /// Nothing is known of the file, or of its attributes.
    is_whole: bool,
    ranges: RangeSet<u64>,
}

impl Damage {
    fn entries(&self) -> usize {
        usize::from(self.is_whole) + self.ranges.len()
    }
}

impl Losses {
    pub fn add_file(&self, path: &[u8], error: &io::Error) -> Result {
        self.add(path, error, |damage| damage.is_whole = true)
    }

    pub fn add_range(&self, path: &[u8], range: Range<u64>, error: &io::Error) -> Result {
        self.add(path, error, |damage| damage.ranges.insert(range))
    }

    /// A hard link to a file of which nothing is known.
    pub fn add_name(&self, path: &[u8], of: &[u8]) -> Result {
        let error = (self.0.lock().files.get(of))
            .and_then(|damage| damage.is_whole.then(|| damage.error.clone()));
        error.map_or(Ok(()), |error| {
            self.add_file(path, &io::Error::other(error))
        })
    }

    fn add(&self, path: &[u8], error: &io::Error, edit: impl FnOnce(&mut Damage)) -> Result {
        // These say nothing about the file, so it must not be given up.
        let passing = [
            libc::EMFILE,
            libc::ENFILE,
            libc::ENOMEM,
            libc::EAGAIN,
            libc::ETIMEDOUT,
        ];
        if error
            .raw_os_error()
            .is_some_and(|errno| passing.contains(&errno))
        {
            return Err(io::Error::other(error.to_string()).into());
        }
        let State { files, entries } = &mut *self.0.lock();
        let damage = files.entry(path.into()).or_insert_with(|| Damage {
            error: error.to_string(),
            is_whole: false,
            ranges: RangeSet::new(),
        });
        *entries -= damage.entries();
        edit(damage);
        *entries += damage.entries();
        if *entries > MAX_LOSSES {
            let predicate =
                format!("cannot be read, like {MAX_LOSSES} other files or ranges: {error}");
            return Err(Failure::of_file(Cause::Unreadable, predicate));
        }
        Ok(())
    }

    pub fn has(&self, path: &[u8]) -> bool {
        self.0.lock().files.contains_key(path)
    }

    pub fn files(&self) -> u64 {
        self.0.lock().files.len() as u64
    }

    pub fn entries(&self) -> usize {
        self.0.lock().entries
    }

    /// Whether it has a loss that `earlier` lacks.
    pub fn exceeds(&self, earlier: &Self) -> bool {
        let (now, earlier) = (self.0.lock(), earlier.0.lock());
        now.files.iter().any(|(path, damage)| {
            earlier.files.get(path).is_none_or(|known| {
                let is_new = |range| known.ranges.gaps(range).next().is_some();
                damage.is_whole && !known.is_whole || damage.ranges.iter().any(is_new)
            })
        })
    }

    pub fn set_to(&self, other: &Self) {
        *self.0.lock() = other.0.lock().clone();
    }

    /// The paths that the digest cannot cover.
    pub fn whole_files(&self) -> Vec<Vec<u8>> {
        let state = self.0.lock();
        let whole = state.files.iter().filter(|(_, damage)| damage.is_whole);
        whole.map(|(path, _)| path.clone()).collect()
    }

    /// Every loss, one on each line.
    pub fn to_text(&self, volume: &Volume) -> String {
        let name = |path: &[u8]| format!("{}/{}", volume.name, path::escaped(path));
        let losses = self.list(name, 0).into_iter();
        losses.map(|loss| format!("{loss}\n")).collect()
    }

    /// At most `limit` losses, and how many more there are. A block volume has no place for a file with
    /// the rest, so its nearest ranges are joined until they fit.
    pub fn for_status(&self, volume: &Volume, limit: usize) -> (Vec<Loss>, u64) {
        let mut gap = 0;
        loop {
            let mut losses = self.list(|path| volume.name_of(path), gap);
            if losses.len() <= limit || !volume.is_device {
                let more = losses.len().saturating_sub(limit);
                losses.truncate(limit);
                return (losses, more as u64);
            }
            gap = (gap * 2).max(4096);
        }
    }

    fn list(&self, name: impl Fn(&[u8]) -> String, gap: u64) -> Vec<Loss> {
        let mut losses = Vec::new();
        for (path, damage) in &self.0.lock().files {
            let ranges = Vec::from_iter(damage.ranges.iter());
            let joined = ranges.chunk_by(|a, b| b.start - a.end <= gap);
            let joined =
                joined.map(|run| format!("{}-{}", run[0].start, run[run.len() - 1].end - 1));
            let whole = damage.is_whole.then(|| Loss::ALL.into());
            losses.extend(whole.into_iter().chain(joined).map(|bytes| Loss {
                file: name(path),
                bytes,
                error: damage.error.clone(),
            }));
        }
        losses
    }
}
