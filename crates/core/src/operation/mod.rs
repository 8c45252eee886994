//! Operations: who may have one, what opens one, and how it gets through its phases.
//!
//! Four reconcilers live here. The pod's opens operations and keeps the pod's labels and gate right. The
//! PVC's does the same where there is no pod. The policy's reports on its group, frees budget slots and
//! opens what its storage needs. The operation's goes through the [`phases`].
//!
//! Each folder uses only those before it: [`replica`], [`group`], [`roll`], [`storage`], [`hooks`],
//! [`request`], [`rehearsal`], [`checks`], [`status`], [`plan`], [`phases`].

mod checks;
mod claim;
mod eviction;
mod group;
pub mod hooks;
mod opening;
mod phases;
mod plan;
mod pod;
mod policy;
mod rehearsal;
mod replica;
mod request;
pub mod roll;
mod stamps;
mod status;
pub mod storage;
#[cfg(test)]
mod tests;

pub use checks::preview;
pub use claim::decide as decide_claim;
pub use eviction::{Answer, decide as decide_eviction};
pub use group::copies::{Contents, contents, copies};
pub use group::roles::{Evidence, Roles};
pub use group::{Group, Role, role_in};
pub use phases::{decide as decide_operation, report_failure};
pub use plan::successor_affinity;
pub use pod::decide as decide_pod;
pub use policy::decide as decide_policy;
pub use rehearsal::{ManifestChange, differences, manifest_changes, unasked_probes};
pub use replica::consent::Consent;
pub use replica::subject::{Subject, describe as describe_subject};
pub use replica::targets::{is_own_claim, is_restarted, owning_pod};
pub use replica::{defaults, retirement, triggers};
pub use request::work::volumes_restored_by;
pub use stamps::stamp_edits;
