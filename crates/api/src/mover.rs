//! What the controller asks of a pair of movers, and what they answer.

use std::net::IpAddr;

use serde::{Deserialize, Serialize};

use crate::Findings;

/// Where a mover listens, for the controller and for the other mover.
pub const PORT: u16 = 8444;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum End {
    Sender,
    Receiver,
}

/// Starts a pass unless it has been started, and asks for its progress.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Order {
    /// The operation's UID. A mover authenticates itself with it, so it is never sent to one.
    pub operation: String,
    pub sender: IpAddr,
    pub receiver: IpAddr,
    pub pass: Pass,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Pass {
    /// A higher number ends the pass that runs, and starts this one. Pass 0 copies nothing and needs no
    /// sender: the receiver only checks that its volumes are empty.
    pub number: u32,
    /// The pod has stopped. The pass ends in a digest, and the receiver writes nothing after it.
    pub last: bool,
    /// Read everything, whatever the file system says has not changed.
    pub rehash: bool,
    /// An earlier pass has finished, so all that a new block volume holds is from the old one.
    pub has_copy: bool,
    /// Bytes a second.
    pub rate: Option<u64>,
    /// The movers cannot reach each other, so whoever gives the order carries their streams, compressed.
    pub relayed: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Answer {
    Running(Tally),
    /// `digest` is there after a last pass, and both movers have reported the same one. It does not cover what
    /// was unreadable.
    Done {
        tally: Tally,
        digest: Option<String>,
        findings: Box<Findings>,
    },
    Failed {
        cause: Cause,
        /// One sentence that names the volume and the file. At most 1,000 bytes.
        message: String,
    },
    /// The controller got no answer from this mover.
    Unreachable {
        end: End,
        why: String,
    },
    /// This mover expects another key, or is not the operation's.
    Stranger(End),
}

/// How far one pass has come, over all volumes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tally {
    /// Files, folders and links found so far.
    pub files: u64,
    /// Bytes of data in them, without holes.
    pub total_bytes: u64,
    /// How many of those are known to be on the new volume.
    pub done_bytes: u64,
    /// Bytes of data that travelled in this pass.
    pub sent_bytes: u64,
    pub millis: u64,
    /// How much of that the pass would have saved without its rate limit, at least.
    pub waited_millis: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Cause {
    /// The data is larger than the new volume, or the new volume has filled up.
    DoesNotFit,
    /// The new volume holds data that no mover of this operation put there.
    NotEmpty,
    /// The root folder of the old volume cannot be read, or too much else to list.
    Unreadable,
    /// A file cannot be written, or its owner, mode or attributes cannot be reproduced.
    Unwritable,
    /// What arrived, or was read back, is not what was sent.
    Corrupted,
    /// Something wrote to the old volume during the last pass.
    StillWritten,
    /// The sender cannot reach the receiver, or lost it for too long. Another pass may get through.
    Disconnected,
}

impl End {
    pub const BOTH: [Self; 2] = [Self::Sender, Self::Receiver];

    pub fn as_str(self) -> &'static str {
        match self {
            Self::Sender => "sender",
            Self::Receiver => "receiver",
        }
    }
}
