//! The messages. A request borrows all its bytes, so decoding one allocates nothing.

use std::net::IpAddr;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_bytes::Bytes;

use super::keys::Fingerprint;
use crate::disk::hash::Hash;
use crate::disk::stat::{Kind, Meta};
use crate::failure::Failure;
use reseat_api::mover::{Answer, End, Pass};

/// Increase this when the wire format changes. A controller may be upgraded while its movers run.
pub const VERSION: u32 = 1;
/// The number of parallel connections for data. One more carries the heartbeat.
pub const LANES: usize = 8;

/// A mover's first message to the controller.
#[derive(Serialize, Deserialize)]
pub struct Hello {
    pub version: u32,
    pub operation: String,
    pub end: End,
}

#[derive(Serialize, Deserialize)]
pub enum Command {
    /// To the receiver: accept this sender for this pass.
    Expect { pass: Pass, sender: Fingerprint },
    /// To the sender.
    Run {
        pass: Pass,
        receiver: (IpAddr, Fingerprint),
        patience: Duration,
    },
    /// To the receiver.
    TellDigest { number: u32 },
}

#[derive(Serialize, Deserialize)]
pub enum Report {
    Expecting,
    Answer(Answer),
    Digest(Option<String>),
}

/// The sender's first message on each connection.
#[derive(Serialize, Deserialize)]
pub struct Join {
    pub number: u32,
    /// The connection carries only frequent `Flush` requests. A timeout on it fails the pass.
    pub is_heartbeat: bool,
}

/// A path within a volume. `volume` is an index into the volumes, sorted by name.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct At<'a> {
    pub volume: usize,
    #[serde(borrow, with = "serde_bytes")]
    pub path: &'a [u8],
}

#[derive(Debug, Serialize, Deserialize)]
pub enum Request<'a> {
    /// Answered by `Done`, after any buffered replies.
    Flush,
    /// Answered by `Done`, or by `Digest` if a last pass has already succeeded.
    Begin {
        volumes: &'a str,
    },
    /// Make this a folder, and delete its entries whose name hashes are in `range` but not `keep`.
    Prune {
        #[serde(borrow)]
        at: At<'a>,
        range: (u64, u64),
        keep: &'a Bytes,
    },
    Remove(At<'a>),
    /// Answered by `Verdict`. The sender gives `state` if it knows it without reading.
    Compare {
        at: At<'a>,
        kind: Kind,
        size: u64,
        state: Option<Hash>,
    },
    /// The comparison is finished. Check that the volume has room for this much data.
    Fit {
        volume: usize,
        bytes: u64,
        root_is_data: bool,
    },
    /// An `Ask` will follow: start reading this small file from the device.
    Fetch(At<'a>),
    /// Answered by the `Leaves` of a small file.
    Ask(At<'a>),
    /// Create or resize this file, and make it the lane's current file.
    Open {
        at: At<'a>,
        size: u64,
    },
    /// Make a segment of a large file current, and zero the segments from `holes_from` up to it.
    /// Answered by its `Leaves`.
    Segment {
        at: At<'a>,
        holes_from: u64,
        segment: u64,
    },
    /// A block of the current file, without its trailing zeros.
    Block {
        index: u64,
        data: &'a Bytes,
    },
    /// Sync the current segment and read it back. Its leaves must have this sum.
    Check(Hash),
    /// The current file is complete.
    Seal {
        meta: Meta,
        xattrs: &'a Bytes,
        content: Hash,
    },
    /// A symlink, FIFO or device node. `body` is the target or the device's number.
    Special {
        at: At<'a>,
        kind: Kind,
        body: &'a Bytes,
        meta: Meta,
        xattrs: &'a Bytes,
    },
    Link {
        at: At<'a>,
        to: &'a Bytes,
    },
    Folder {
        at: At<'a>,
        meta: Meta,
        xattrs: &'a Bytes,
    },
    /// Stop writing, sync and read back. Answered by `Done`.
    Survey,
    /// Ends a last pass, if the receiver found the same digests, one for each volume.
    /// Answered by `Digest`.
    Agree(&'a Bytes),
}

#[derive(Debug, Serialize, Deserialize)]
pub enum Reply {
    Done,
    Verdict(Verdict),
    Leaves(#[serde(with = "serde_bytes")] Vec<u8>),
    Digest(Hash),
    Failed(Failure),
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Verdict {
    Same,
    MayDiffer,
    Missing,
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
