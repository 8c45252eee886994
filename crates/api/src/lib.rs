//! What users see and what reseat stores: the two custom resources, the label and annotation keys,
//! and the reasons. Every name here is a compatibility promise.

mod approval;
mod copy;
mod destination;
mod duration;
mod fence;
mod findings;
mod hook;
mod hook_status;
pub mod keys;
pub mod mover;
mod operation;
mod operation_status;
mod phase;
mod policy;
mod reason;
mod selector;
mod storage;
mod terms;
pub mod window;

pub use approval::{Approval, Signature, User};
pub use copy::{CopyMode, CopyStatus};
pub use destination::{AccessMode, ClaimChoice, Destination, Expansion};
pub use duration::Duration;
pub use fence::{FENCE_MESSAGE, FenceEntry};
pub use findings::{Findings, Loss, NotKept, Omission, Unreadable};
pub use hook::{ExecHook, Expectation, Hook, HookPoint, HookTarget, HttpHook, Switchover};
pub use hook_status::{HookRun, HookState, HookStatus};
pub use operation::{Action, OperationSpec, PodOperation, RollMember, Trigger};
pub use operation_status::{
    Absent, OperationStatus, PinnedClaim, PinnedObject, PinnedOwner, Successor,
};
pub use phase::Phase;
pub use policy::{
    MoveMode, PolicySpec, PolicyStatus, ReplaceMode, ReseatPolicy, SeenOwner, Shard, Slot,
    default_retire_taints,
};
pub use reason::Reason;
pub use selector::Selector;
pub use storage::{FullClaim, Grow, Storage, StorageStatus, Suspension};
pub use terms::{ReplacedReplica, ReplacedRequest, Terms};

use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::CustomResourceDefinition;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::{Condition, Time};
use kube::CustomResourceExt;

pub const API_VERSION: &str = "reseat.dev/v1alpha1";

/// The end of a keep that only `reseat drop` ends: the year 9999.
pub const UNTIL_DROPPED: jiff::Timestamp = jiff::Timestamp::constant(253_370_764_800, 0);

pub fn crds() -> [CustomResourceDefinition; 2] {
    [ReseatPolicy::crd(), PodOperation::crd()]
}

/// A status condition that keeps its transition time from `previous` while its truth is unchanged.
pub fn condition(
    previous: &[Condition],
    kind: &str,
    (holds, reason, message): (bool, &str, String),
    generation: i64,
    now: jiff::Timestamp,
) -> Condition {
    let status = if holds { "True" } else { "False" };
    let unchanged = previous
        .iter()
        .find(|old| old.type_ == kind && old.status == status);
    Condition {
        type_: kind.into(),
        status: status.into(),
        reason: reason.into(),
        message,
        observed_generation: Some(generation),
        last_transition_time: unchanged.map_or(Time(now), |old| old.last_transition_time.clone()),
    }
}

/// Shortens `text` to at most `limit` bytes and blanks control characters, so that words from the
/// cluster cannot forge lines or escape codes in a status, an Event or a terminal.
pub fn printable(text: &str, limit: usize) -> String {
    let mut shown: String = text[..text.floor_char_boundary(limit)]
        .chars()
        .map(|c| if c.is_control() { ' ' } else { c })
        .collect();
    if text.len() > limit {
        shown.truncate(shown.floor_char_boundary(limit.saturating_sub(3)));
        shown.push_str("...");
    }
    shown
}

/// In the largest binary unit, to one decimal: `14 B`, `1Gi`, `1.5Ti`.
pub fn size(bytes: u64) -> String {
    let power = bytes.max(1).ilog(1024);
    let number = format!("{:.1}", bytes as f64 / 1024f64.powi(power as i32));
    let unit = [" B", "Ki", "Mi", "Gi", "Ti", "Pi", "Ei"][power as usize];
    format!("{}{unit}", number.trim_end_matches(".0"))
}

/// `prefix` and a digest of `identity` as one valid object name that also fits a label value.
pub fn derived_name(prefix: &str, identity: &str) -> String {
    use sha2::{Digest, Sha256};
    let digest = Sha256::digest(identity);
    let digest: String = digest[..4].iter().map(|b| format!("{b:02x}")).collect();
    let prefix = prefix[..prefix.floor_char_boundary(54)].trim_end_matches(['-', '.']);
    format!("{prefix}-{digest}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn printable_text_has_no_escape_codes_and_fits_its_limit() {
        assert_eq!(printable("a\x1b[2J\nb", 20), "a [2J b");
        assert_eq!(printable("ééééé", 8), "éé...");
    }

    #[test]
    fn derived_names_are_stable_and_short() {
        assert_eq!(derived_name("db-0", "abc"), "db-0-ba7816bf");
        let long = format!("{}.{}", "a".repeat(53), "b".repeat(199));
        assert_eq!(
            derived_name(&long, "abc"),
            format!("{}-ba7816bf", "a".repeat(53))
        );
    }
}
