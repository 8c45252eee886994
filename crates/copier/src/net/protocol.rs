//! The messages between the movers. A request borrows all its bytes, so decoding one allocates nothing.

use std::ops::Range;

use serde::{Deserialize, Serialize};
use serde_bytes::Bytes;

use crate::disk::flags::Flags;
use crate::disk::hash::Hash;
use crate::disk::layout::{Runs, Space};
use crate::disk::omitted::Omitted;
use crate::disk::stat::{Kind, Meta};
use crate::failure::Failure;
use reseat_api::NotKept;
use reseat_api::mover::Pass;

/// The most parallel connections: lane 0 carries the heartbeat, and the others data.
pub const MAX_LANES: usize = 17;
/// The most paths or ranges of one volume that may be unreadable.
pub const MAX_LOSSES: usize = 100_000;

/// The sender's first message on each connection. Answered by `Count`, with the bytes written in this pass.
#[derive(Serialize, Deserialize)]
pub struct Join {
    pub number: u32,
    /// A higher one ends the earlier round.
    pub round: u32,
    /// The lane's earlier connection is closed.
    pub lane: usize,
}

/// A path within a volume. `volume` is an index into the volumes, sorted by name.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct At<'a> {
    pub volume: usize,
    #[serde(borrow, with = "serde_bytes")]
    pub path: &'a [u8],
}

/// What the sender's walk has found out about a file.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Listed {
    pub kind: Kind,
    pub size: u64,
    /// The size without holes.
    pub bytes: u64,
    pub origin: u64,
    /// Set if the sender knows it without reading.
    pub state: Option<Hash>,
}

/// The space that a volume's files need.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Demand {
    pub bytes: u64,
    /// The part of `bytes` that reflinks would save.
    pub shared_bytes: u64,
    pub missing_files: u64,
}

/// After a lost connection the sender repeats the requests since its last `Flush`, or asks again.
#[derive(Debug, Serialize, Deserialize)]
pub enum Request<'a> {
    /// Answered by `Done`, after any buffered replies.
    Flush,
    /// Answered by `Done`, or by `Digest` if a last pass has already succeeded.
    Begin {
        volumes: &'a str,
        /// An earlier round ran out of space, so copies that have to shrink are emptied first.
        is_tight: bool,
    },
    /// Make this a folder, and remove its entries whose name hashes are in `range` but not `keep`.
    Prune {
        #[serde(borrow)]
        at: At<'a>,
        range: (u64, u64),
        keep: &'a Bytes,
    },
    Remove(At<'a>),
    /// Answered by `Verdict`.
    Compare {
        at: At<'a>,
        file: Listed,
        is_repeat: bool,
    },
    /// This is a further name of a file. Set it aside, unless the file's first name has the same copy.
    SetAside {
        at: At<'a>,
        origin: u64,
    },
    /// Answered by `Count`, with the number of files that have been set aside.
    CountSetAside(usize),
    /// Put the copy that was set aside under `origin` here, if there is one. Answered by `Verdict`.
    Recall {
        at: At<'a>,
        file: Listed,
        origin: u64,
    },
    /// The comparison is finished. Delete what is still set aside, and check that the data has room.
    Fit {
        volume: usize,
        demand: Demand,
        root_is_data: bool,
    },
    /// Delete the copy if only a new file can have these flags. Otherwise start reading it, if it is small.
    Prepare {
        at: At<'a>,
        flags: Flags,
    },
    /// Answered by the `Leaves` of a small file.
    Ask(At<'a>),
    /// Create or resize this file, and make it the lane's current file.
    Open {
        at: At<'a>,
        size: u64,
        origin: u64,
        flags: Flags,
    },
    /// Let a range of the current file share another file's blocks, if the volume can.
    Reflink {
        range: Range<u64>,
        from: &'a Bytes,
        from_offset: u64,
    },
    /// Make a segment of a large file current, and the segments from `holes_from` up to it holes.
    /// Answered by its `Leaves`.
    Segment {
        at: At<'a>,
        holes_from: u64,
        segment: u64,
    },
    /// These holes are about to be written.
    Reserve(Range<u64>),
    /// Answered by `Bytes`: the hashes of the pages of these blocks, whose indexes are 8 bytes each.
    Pages(&'a Bytes),
    /// Answered by `Bytes`: this block of the current file.
    Read(u64),
    /// Pages of the current file. The last lacks its trailing zeros.
    Write {
        offset: u64,
        data: &'a Bytes,
    },
    /// Pages of the current file that are zeros. `was` is None if they have data now.
    Zeros {
        range: Range<u64>,
        space: Space,
        was: Option<Space>,
    },
    /// Sync the current segment and read it back. Its leaves must have this sum.
    Check(Hash),
    /// The current file is complete.
    Seal {
        meta: Meta,
        xattrs: &'a Bytes,
        content: Hash,
        /// Where the space that is preallocated past its end ends, or 0.
        preallocated_to: u64,
        omitted: Omitted,
    },
    /// A symlink, FIFO or device node. `body` is the target or the device's number.
    Special {
        at: At<'a>,
        kind: Kind,
        body: &'a Bytes,
        meta: Meta,
        xattrs: &'a Bytes,
        omitted: Omitted,
    },
    Link {
        at: At<'a>,
        to: &'a Bytes,
    },
    Folder {
        at: At<'a>,
        meta: Meta,
        xattrs: &'a Bytes,
        flags: Flags,
        omitted: Omitted,
    },
    /// The sender cannot read this file or folder, so the digest does not cover it.
    LeaveOut(At<'a>),
    /// Stop writing, sync and read back. Answered by `NotKept`.
    Survey,
    /// Ends a last pass, if the receiver found the same digests, one for each volume.
    /// Answered by `Digest`.
    Agree(&'a Bytes),
}

#[derive(Debug, Serialize, Deserialize)]
pub enum Reply {
    Done,
    Verdict(Verdict),
    Count(u64),
    Leaves(#[serde(with = "serde_bytes")] Vec<u8>, Runs),
    Bytes(#[serde(with = "serde_bytes")] Vec<u8>),
    NotKept(Vec<NotKept>),
    Digest(Hash),
    Failed(Failure),
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Verdict {
    Same,
    MayDiffer,
    Missing,
    /// Missing, and the file that had this name is set aside under this origin.
    Displaced(u64),
}

impl Verdict {
    pub fn is_missing(self) -> bool {
        matches!(self, Self::Missing | Self::Displaced(_))
    }
}

/// Whether `asked` is a new pass, and not a repeat of `seen`. Fails if it is older than `seen`, or
/// has the same number but another kind or peer.
pub fn is_new(asked: Pass, seen: Option<Pass>, same_peer: bool) -> Result<bool, Failure> {
    let Some(seen) = seen.filter(|seen| seen.number >= asked.number) else {
        return Ok(true);
    };
    let why = if seen.number > asked.number {
        format!("was superseded by pass {}", seen.number)
    } else if seen.last != asked.last {
        "was started as another kind of pass".into()
    } else if !same_peer {
        "was started with a mover that has since been replaced".into()
    } else {
        return Ok(false);
    };
    let number = asked.number;
    Err(Failure::disconnected(format!("pass {number} {why}")))
}
