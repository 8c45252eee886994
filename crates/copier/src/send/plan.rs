//! The work that a round's comparison leaves for its later steps.

use serde::{Deserialize, Serialize};

use super::reflinks::Reflink;
use crate::disk::blocks::SMALL;
use crate::disk::flags::Flags;
use crate::disk::omitted::Omitted;
use crate::disk::spill::Spilled;
use crate::disk::stat::Meta;
use crate::net::protocol::{Demand, Listed, Verdict};

/// Spilled lists of [`File`], [`HardLink`] and [`Folder`].
#[derive(Default)]
pub struct Plan {
    pub files: Vec<Spilled>,
    /// Files that share blocks with earlier ones. Each wave is sent when the one before it is complete.
    pub later_waves: Vec<Vec<Spilled>>,
    /// The files that need no transfer, if they may share blocks with one that does.
    pub unchanged: Vec<Spilled>,
    pub links: Vec<Spilled>,
    pub folders: Vec<Spilled>,
    pub demand: Demand,
    pub has_lost_and_found: bool,
}

#[derive(Serialize, Deserialize)]
pub struct File {
    #[serde(with = "serde_bytes")]
    pub path: Vec<u8>,
    pub listed: Listed,
    /// Whether `listed.state` is certain. If not, the file is read even if the receiver has that state.
    pub is_proven: bool,
    pub verdict: Verdict,
    /// The receiver starts from the copy of the file that had this name before.
    pub has_anothers_copy: bool,
    pub reflinks: Vec<Reflink>,
    pub omitted: Omitted,
}

impl File {
    pub fn new(path: Vec<u8>, listed: Listed, is_proven: bool) -> Self {
        Self {
            path,
            listed,
            is_proven,
            verdict: Verdict::MayDiffer,
            has_anothers_copy: false,
            reflinks: Vec::new(),
            omitted: Omitted::NOTHING,
        }
    }

    pub fn is_large(&self) -> bool {
        self.listed.size > SMALL
    }

    pub fn is_unchanged(&self) -> bool {
        self.is_proven && self.verdict == Verdict::Same
    }
}

#[derive(Serialize, Deserialize)]
pub struct HardLink {
    #[serde(with = "serde_bytes")]
    pub path: Vec<u8>,
    pub origin: u64,
    /// The path under which the file itself is sent.
    pub to: Spilled,
}

#[derive(Serialize, Deserialize)]
pub struct Folder {
    #[serde(with = "serde_bytes")]
    pub path: Vec<u8>,
    pub meta: Meta,
    pub xattrs: Vec<u8>,
    pub flags: Flags,
    pub omitted: Omitted,
}
