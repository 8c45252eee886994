//! The phases of a PodOperation, and what is true in which.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub enum Phase {
    #[default]
    Queued,
    Copying,
    Draining,
    Removing,
    RollingBack,
    Recovering,
    Succeeded,
    Cancelled,
    Refused,
}

impl Phase {
    pub fn is_open(self) -> bool {
        !matches!(self, Self::Succeeded | Self::Cancelled | Self::Refused)
    }

    pub fn is_before_commit(self) -> bool {
        self.is_waiting() || self == Self::Draining
    }

    /// Its pod serves, and nothing has been asked of it.
    pub fn is_waiting(self) -> bool {
        matches!(self, Self::Queued | Self::Copying)
    }

    /// It deletes PVCs and pods, on its way forward or back.
    pub fn is_removing(self) -> bool {
        matches!(self, Self::Removing | Self::RollingBack)
    }

    /// Open, and out of the queue: its replica counts as down.
    pub fn is_under_way(self) -> bool {
        self.is_open() && !self.is_waiting()
    }

    /// It has yet to remove its pod, so no other operation can take the replica over.
    pub fn holds_replica(self) -> bool {
        self.is_open() && self != Self::Recovering
    }

    /// Of two open operations on one pod, the one that has committed, or else started, comes first.
    pub fn precedence(self) -> impl Ord {
        (
            !self.is_before_commit(),
            self.is_under_way(),
            self == Self::Copying,
        )
    }

    pub fn as_str(self) -> &'static str {
        match self {
            Self::Queued => "Queued",
            Self::Copying => "Copying",
            Self::Draining => "Draining",
            Self::Removing => "Removing",
            Self::RollingBack => "RollingBack",
            Self::Recovering => "Recovering",
            Self::Succeeded => "Succeeded",
            Self::Cancelled => "Cancelled",
            Self::Refused => "Refused",
        }
    }
}
