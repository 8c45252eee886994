//! Caches the leaves of large files as read from the device, so that each file is read only once.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::sync::Arc;

use parking_lot::Mutex;

use crate::disk::blocks::BLOCKS_PER_SEGMENT;
use crate::disk::hash::Hash;
use crate::disk::spill::Spill;
use crate::failure::Result;

const SLOT: usize = BLOCKS_PER_SEGMENT as usize * size_of::<Hash>();

/// Enough for 256 GiB of data. Beyond that only sums are kept, so a changed segment is read again.
const MAX_BYTES: u64 = 64 << 20;

pub struct Leaves {
    spill: Arc<Spill>,
    index: Mutex<Index>,
}

#[derive(Default)]
struct Index {
    /// By inode and segment.
    segments: BTreeMap<(u64, u64), Segment>,
    free: Vec<u64>,
}

#[derive(Clone, Copy)]
struct Segment {
    sum: Hash,
    /// The offset and byte length of its leaves in the spill.
    slot: Option<(u64, usize)>,
}

impl Leaves {
    pub fn new(spill: Arc<Spill>) -> Self {
        let index = Mutex::default();
        Self { spill, index }
    }

    /// Removes and returns a segment's leaves. They are put back after it is written and read back.
    pub fn take(&self, inode: u64, segment: u64) -> Result<Option<Vec<Hash>>> {
        let known = self.index.lock().segments.remove(&(inode, segment));
        let Some(Segment { sum, slot }) = known else {
            return Ok(None);
        };
        let Some((at, length)) = slot else {
            return Ok((sum == Hash::ZERO).then(Vec::new));
        };
        let leaves = Hash::unpack(&self.spill.read(at, length)?);
        self.index.lock().free.push(at);
        Ok((leaves.iter().copied().sum::<Hash>() == sum).then_some(leaves))
    }

    pub fn put(&self, inode: u64, segment: u64, leaves: &[Hash]) -> Result {
        let (sum, mut slot) = (leaves.iter().copied().sum(), None);
        if sum != Hash::ZERO
            && let Some(at) = self.free_slot()
        {
            let bytes = Hash::pack(leaves);
            self.spill.write(at, &bytes)?;
            slot = Some((at, bytes.len()));
        }
        let mut index = self.index.lock();
        let old = index
            .segments
            .insert((inode, segment), Segment { sum, slot });
        index.free.extend(old.and_then(|old| Some(old.slot?.0)));
        Ok(())
    }

    fn free_slot(&self) -> Option<u64> {
        let free = self.index.lock().free.pop();
        free.or_else(|| self.spill.reserve_within(SLOT, MAX_BYTES))
    }

    pub fn content(&self, inode: u64) -> Hash {
        let index = self.index.lock();
        let segments = index.segments.range((inode, 0)..=(inode, u64::MAX));
        segments.map(|(_, segment)| segment.sum).sum()
    }

    pub fn forget(&self, inode: u64, from_segment: u64) {
        self.forget_within(inode, from_segment..=u64::MAX);
    }

    pub fn forget_within(&self, inode: u64, numbers: RangeInclusive<u64>) {
        let Index { segments, free } = &mut *self.index.lock();
        let gone = segments.extract_if(
            (inode, *numbers.start())..=(inode, *numbers.end()),
            |_, _| true,
        );
        free.extend(gone.filter_map(|(_, segment)| Some(segment.slot?.0)));
    }

    pub fn clear(&self) {
        *self.index.lock() = Index::default();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn past_the_limit_only_sums_are_kept() {
        let leaves = Leaves::new(Arc::new(Spill::new().unwrap()));
        let (one, slots) = ([Hash([1; 16])], MAX_BYTES / SLOT as u64);
        leaves.put(8, 0, &[Hash::ZERO]).unwrap();
        (0..=slots).for_each(|segment| leaves.put(7, segment, &one).unwrap());
        assert_eq!(leaves.content(7), (0..=slots).map(|_| one[0]).sum());
        assert_eq!(leaves.take(8, 0).unwrap(), Some(vec![]));
        assert_eq!(leaves.take(7, slots).unwrap(), None);
        assert_eq!(leaves.take(7, slots - 1).unwrap(), Some(one.into()));
        leaves.put(7, slots, &one).unwrap();
        assert_eq!(leaves.take(7, slots).unwrap(), Some(one.into()));
    }
}
