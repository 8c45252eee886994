//! What a file's copy lacks, and the count of that over all files.

use std::collections::BTreeMap;
use std::ops::BitOrAssign;

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

use reseat_api::{NotKept, Omission};

/// A set of omissions.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Omitted(u16);

impl Omitted {
    pub const NOTHING: Self = Self(0);

    pub fn when(is_omitted: bool, what: Omission) -> Self {
        Self(u16::from(is_omitted) << what as u16)
    }
}

impl From<Omission> for Omitted {
    fn from(what: Omission) -> Self {
        Self::when(true, what)
    }
}

impl BitOrAssign for Omitted {
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}

#[derive(Default)]
pub struct OmissionCounts(Mutex<BTreeMap<Omission, NotKept>>);

impl OmissionCounts {
    pub fn count(&self, omitted: Omitted, example: impl Fn() -> String) {
        for what in
            (Omission::ALL.into_iter()).filter(|what| omitted.0 & Omitted::from(*what).0 != 0)
        {
            let mut counts = self.0.lock();
            let entry = counts.entry(what).or_insert_with(|| NotKept {
                what,
                files: 0,
                example: example(),
            });
            entry.files += 1;
        }
    }

    pub fn to_list(&self) -> Vec<NotKept> {
        self.0.lock().values().cloned().collect()
    }
}
