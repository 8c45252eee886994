//! What a pass could not copy. These types travel between the movers too, so no field may be skipped.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Findings {
    pub not_kept: Vec<NotKept>,
    pub unreadable: Unreadable,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct NotKept {
    /// What the new volumes lack.
    pub what: Omission,
    /// How many files and folders lack it.
    pub files: u64,
    /// One of them, as PVC/PATH.
    pub example: String,
}

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
pub enum Omission {
    InodeFlags,
    ExtentSizeHints,
    PreallocatedSpace,
    Holes,
    Reflinks,
    TrustedAttributes,
    Nfs4Acls,
    RootFolderMetadata,
    TrustedAttributesIfAny,
    SecurityLabels,
    Sockets,
}

impl Omission {
    pub const ALL: [Self; 11] = {
        use Omission::*;
        [
            InodeFlags,
            ExtentSizeHints,
            PreallocatedSpace,
            Holes,
            Reflinks,
            TrustedAttributes,
            Nfs4Acls,
            RootFolderMetadata,
            TrustedAttributesIfAny,
            SecurityLabels,
            Sockets,
        ]
    };

    /// None for what nearly every move leaves out without harm.
    pub fn in_words(self) -> Option<&'static str> {
        Some(match self {
            Self::InodeFlags => "inode flags",
            Self::ExtentSizeHints => "extent-size hints",
            Self::PreallocatedSpace => "preallocated space",
            Self::Holes => "holes",
            Self::Reflinks => "reflinks",
            Self::TrustedAttributes => "trusted.* attributes",
            Self::Nfs4Acls => "NFSv4 ACLs",
            Self::RootFolderMetadata
            | Self::TrustedAttributesIfAny
            | Self::SecurityLabels
            | Self::Sockets => return None,
        })
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Unreadable {
    /// How many files, folders and block volumes the latest pass could not read in full.
    pub files: u64,
    /// What it could not read, up to 200 entries.
    pub losses: Vec<Loss>,
    /// How many entries did not fit. The sender's log has them all, and after the last pass so has the
    /// file reseat-unreadable-UID.txt on the new volume.
    pub more: u64,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Loss {
    /// PVC/PATH, or the PVC alone for a block volume.
    pub file: String,
    /// The range, such as 4096-8191, or "all".
    pub bytes: String,
    /// What the system reported.
    pub error: String,
}

impl Unreadable {
    pub const MOST_LISTED: usize = 200;

    /// The file on a new volume that has the whole list, if the status cannot hold it.
    pub fn list_name(operation_uid: &str) -> String {
        format!("reseat-unreadable-{operation_uid}.txt")
    }
}

impl Loss {
    pub const ALL: &str = "all";
}

impl std::fmt::Display for Loss {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        let Self { file, bytes, error } = self;
        match &**bytes {
            Self::ALL => write!(f, "{file}: {error}"),
            _ => write!(f, "{file}, bytes {bytes}: {error}"),
        }
    }
}
