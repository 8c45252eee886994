//! How full the volumes are, as Prometheus last reported it.

use std::collections::BTreeMap;

use jiff::Timestamp;

use super::views::{Claim, Class};
use super::{Text, World};
use reseat_api::Duration;

const FOLDER_PROVISIONERS: [&str; 5] = [
    "local-path",
    "hostpath",
    "nfs-subdir",
    "nfs.csi.k8s.io",
    "smb.csi.k8s.io",
];

#[derive(Clone, Debug, Default)]
pub enum Readings {
    /// This replica has not asked yet.
    #[default]
    Unasked,
    Failed,
    Answered {
        at: Timestamp,
        /// By the PVC's UID.
        claims: BTreeMap<Text, Reading>,
    },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Reading {
    /// The size of the file system.
    pub capacity: u64,
    /// The share of its bytes or its inodes that is in use, whichever is larger.
    pub fullness: f64,
}

impl Readings {
    /// The limit for a sample in Prometheus, and for an answer of Prometheus.
    pub const MAX_AGE: Duration = Duration::seconds(300);

    pub fn of(&self, claim: &Claim, now: Timestamp) -> Option<Reading> {
        match self {
            Self::Answered { at, claims } if now < Self::MAX_AGE.after(*at) => {
                claims.get(&claim.meta.uid).copied()
            }
            _ => None,
        }
    }
}

impl Claim {
    /// What it requests or what it has, whichever is more.
    pub fn bytes(&self) -> u64 {
        self.request.bytes.max(self.status.bytes)
    }
}

impl World {
    /// Whether statistics with this capacity are about the PVC alone. Drivers that make a folder report the whole
    /// disk, which may happen to have the PVC's size. No file system needs half of its volume for itself.
    pub fn is_own_file_system(&self, claim: &Claim, capacity: u64) -> bool {
        let class = self.get::<Class>("", claim.request.class_name());
        let makes_folders = |class: &Class| {
            FOLDER_PROVISIONERS
                .iter()
                .any(|name| class.provisioner.contains(name))
        };
        (claim.status.bytes / 2..=claim.bytes().saturating_add(claim.bytes() / 20))
            .contains(&capacity)
            && capacity > 0
            && !class.is_some_and(makes_folders)
    }
}
