//! Operations: who may have one, what opens one, and how it gets through its phases.
//!
//! Four reconcilers live here. The pod's opens operations and keeps the pod's stamps and gate true;
//! the claim's does the same for stamps; the policy's reports on its group and frees budget slots;
//! and the operation's walks the [`phases`], asking the [`checks`] until the commit.

mod case;
mod checks;
mod choice;
mod claim;
mod consent;
mod copies;
mod empty_disk;
mod eviction;
mod failed_hand_over;
mod fence;
mod group;
pub mod hooks;
mod host_paths;
mod movable;
pub mod movers;
mod phases;
mod pod;
mod policy;
mod rehearsal;
mod restore;
mod roles;
pub mod roll;
mod stamps;
mod subject;
mod successor;
mod switchover;
mod targets;
#[cfg(test)]
mod tests;
mod triggers;
mod work;

pub use claim::decide as decide_claim;
pub use consent::Consent;
pub use copies::{Contents, contents, copies};
pub use eviction::{Answer, decide as decide_eviction};
pub use group::Group;
pub use phases::{
    decide as decide_operation, is_held, is_only_held, release_hold, replacement_of, report_failure,
};
pub use pod::decide as decide_pod;
pub use policy::decide as decide_policy;
pub use rehearsal::{ManifestChange, differences, manifest_changes, unasked_probes};
pub use roles::{Evidence, Roles, role_in};
pub use stamps::stamp_edits;
pub use subject::{Subject, describe as describe_subject};
pub use targets::{is_own_claim, is_restarted, owning_pod};
pub use work::{obstacle, volumes_restored_by};

use crate::world::words::listing;
