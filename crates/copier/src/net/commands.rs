//! The messages between the controller and a mover.

use std::net::IpAddr;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::keys::Fingerprint;
use reseat_api::mover::{Answer, End, Pass};

/// Increase this when any message changes, here or in `protocol`. A controller may be upgraded while its movers run.
pub const VERSION: u32 = 2;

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
    /// To the sender: keep this connection until a lane needs one. Answered by `Dial`.
    Relay,
}

#[derive(Serialize, Deserialize)]
pub enum Report {
    Expecting,
    Answer(Answer),
    Digest(Option<String>),
    /// Connect to the receiver, send one byte outside TLS, and then carry the bytes both ways.
    Dial,
}
