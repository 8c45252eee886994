//! A Move's record of its copy.

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{NotKept, Unreadable};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct CopyStatus {
    /// Live (passes while the pod serves, then a last one), Cold (one pass once the pod has
    /// stopped) or Unused (one pass, and there is no pod).
    pub mode: CopyMode,
    /// Whether the movers run as root, and not as the workload's user.
    pub as_root: bool,
    /// The node that the old volumes are read on.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub from: Option<String>,
    /// The node that the new volumes are written on.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub to: Option<String>,
    /// How often the movers have been replaced.
    pub attempt: u16,
    /// Whether the present movers have been given a pass.
    pub paired: bool,
    /// Whether the new volumes were found empty, so that whatever they hold is this move's.
    pub written: bool,
    /// Whether a new volume was found to hold other data.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub not_empty: bool,
    /// The number of the latest pass that was ordered.
    pub pass: u32,
    /// Whether that is the last pass, which runs once the pod has stopped.
    pub last: bool,
    /// Whether that pass has finished.
    pub done: bool,
    /// How many passes have finished.
    pub passes: u32,
    /// How many passes and movers have failed since one finished.
    pub failures: u16,
    /// The most bytes that any of those passes had done.
    #[serde(skip_serializing_if = "is_zero")]
    pub failed_at_bytes: u64,
    /// Whether another pass would not make the last one shorter.
    pub warm: bool,
    /// Whether the pass that follows the BeforeRemove hooks has been ordered.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub after_hooks: bool,
    /// The files, folders and links that the latest pass has found.
    pub files: u64,
    /// The bytes of data in them.
    pub total_bytes: u64,
    /// How many of those the latest pass knows to be on the new volumes.
    pub done_bytes: u64,
    /// The bytes that have travelled in all passes.
    pub sent_bytes: u64,
    /// The bytes that have travelled in the latest pass.
    pub pass_sent_bytes: u64,
    /// The bytes that travelled in the pass before it.
    pub previous_sent_bytes: u64,
    /// How long the latest pass has run, in milliseconds.
    pub pass_millis: u64,
    /// How long the last pass is expected to take, in milliseconds: as long as the latest pass over an
    /// earlier copy, without its waits for moveRate.
    pub catch_up_millis: u64,
    /// With rehash, how long a pass took that read everything again.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rehash_millis: Option<u64>,
    /// What the latest pass could not reproduce on the new volumes.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub not_kept: Vec<NotKept>,
    /// What the latest pass could not read. It is present from the first read error on.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unreadable: Option<Unreadable>,
    /// When this record last changed.
    #[schemars(with = "String")]
    pub updated_at: Timestamp,
    /// The BLAKE3 digest of contents and metadata on which both movers agreed after the last pass.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub digest: Option<String>,
    /// When the pod was told to stop; maxMovePause counts from here.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<String>")]
    pub stopped_at: Option<Timestamp>,
    /// Whether a pod may have written to the new volumes. From then on, the move cannot roll back.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub used: bool,
    /// Set while a rollback deletes the new PVCs, until it has proved that no pod has used them.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub withdrawing: bool,
    /// The milliseconds from stoppedAt until a successor was first seen Ready.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pause_millis: Option<u64>,
}

fn is_zero(count: &u64) -> bool {
    *count == 0
}

impl CopyStatus {
    /// None if the latest pass has read everything.
    pub fn losses(&self) -> Option<&Unreadable> {
        self.unreadable
            .as_ref()
            .filter(|unreadable| unreadable.files > 0)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub enum CopyMode {
    #[default]
    Live,
    Cold,
    Unused,
}
