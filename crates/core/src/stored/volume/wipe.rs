//! The controller's order to wipe a PV, and the agent's progress. Both count only for the PVC that the
//! PV's `claimRef` names by UID.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::Time;
use crate::world::Edits;
use crate::world::views::Volume;
use reseat_api::keys;

/// Each variant has the time at which the wipe is or was due.
#[derive(Clone, Debug, PartialEq)]
pub enum WipeOrder {
    None,
    Current(Time),
    /// The order was for an earlier PVC.
    Outdated(Time),
    /// The order names no PVC. It stays on the PV, so that no leader orders the wipe again.
    Withdrawn(Time),
}

impl WipeOrder {
    pub(super) fn of(volume: &Volume) -> Self {
        let Some(due) = volume.meta.time(keys::WIPE_AT).transpose() else {
            return Self::None;
        };
        match volume.meta.annotations.get(keys::WIPE_CLAIM) {
            None => Self::Withdrawn(due),
            pvc if pvc == volume.claim_uid() => Self::Current(due),
            Some(_) => Self::Outdated(due),
        }
    }

    /// The time of any order, even one that no longer counts.
    pub fn time(self) -> Option<Timestamp> {
        match self {
            Self::None => None,
            Self::Current(due) | Self::Outdated(due) | Self::Withdrawn(due) => due.ok(),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Wipe {
    NotBegun,
    /// The agent began a wipe for an earlier PVC, and someone rebound the PV before it finished.
    Interrupted,
    Running,
    /// Release 0.2.0 or earlier found an empty folder, which may have been a bare mount point.
    Unverified,
    Done,
}

impl Wipe {
    pub(super) fn of(volume: &Volume) -> Self {
        let (annotations, pvc) = (&volume.meta.annotations, volume.claim_uid());
        if let Some(wiping) = annotations.get(keys::WIPING) {
            return if Some(wiping) == pvc {
                Self::Running
            } else {
                Self::Interrupted
            };
        }
        // A receipt stays on a PV for good, so most are for an earlier PVC and not worth parsing.
        let json =
            (annotations.get(keys::WIPED)).filter(|json| pvc.is_some_and(|uid| json.contains(uid)));
        let receipt = json.and_then(|json| serde_json::from_str::<Receipt>(json).ok());
        match receipt.filter(|receipt| {
            volume.meta.uid == receipt.volume_uid && pvc == Some(&receipt.claim_uid)
        }) {
            None => Self::NotBegun,
            Some(Receipt {
                disk: None,
                files: 0,
                bytes: 0,
                ..
            }) => Self::Unverified,
            Some(_) => Self::Done,
        }
    }

    /// Whether some of the present PVC's data may be gone.
    pub fn has_begun(self) -> bool {
        matches!(self, Self::Running | Self::Unverified | Self::Done)
    }

    pub fn is_unfinished(self) -> bool {
        matches!(self, Self::Running | Self::Interrupted)
    }
}

/// The agent's proof of a finished wipe.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Receipt {
    #[serde(rename = "volumeUID")]
    pub volume_uid: String,
    #[serde(rename = "claimUID")]
    pub claim_uid: String,
    pub at: Timestamp,
    pub files: u64,
    pub bytes: u64,
    /// The folder or device that was wiped. Releases up to 0.2.0 did not check which it was.
    #[serde(default)]
    pub disk: Option<String>,
}

impl Receipt {
    /// The agent's write at the end of a wipe.
    pub fn edits(&self) -> Edits {
        vec![
            (keys::WIPED, serde_json::to_string(self).ok()),
            (keys::WIPING, None),
            (keys::WIPE_ERROR, None),
        ]
    }
}

/// The agent's write before it removes anything. It records the disk, because a wipe removes the other
/// signs by which an agent that resumes could recognize it.
pub fn begin_wipe(claim_uid: &str, disk: &str) -> Edits {
    vec![
        (keys::DISK, Some(disk.into())),
        (keys::WIPING, Some(claim_uid.into())),
    ]
}

pub fn wipe_failed(cause: &str) -> Edits {
    vec![(keys::WIPE_ERROR, Some(cause.into()))]
}

/// Whether the only change to a PV is [`wipe_failed`], or the start of a wipe on a recorded disk.
pub fn differs_only_in_progress(old: &Volume, new: &Volume) -> bool {
    let is_input = |(key, _): &(&str, &str)| ![keys::WIPING, keys::WIPE_ERROR].contains(key);
    let [before, after] = [old, new].map(|volume| volume.meta.annotations.iter().filter(is_input));
    let rest = |volume: &Volume| Volume {
        meta: Default::default(),
        ..volume.clone()
    };
    old.meta.uid == new.meta.uid && before.eq(after) && rest(old) == rest(new)
}
