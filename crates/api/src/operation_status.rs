//! A PodOperation's status.

use jiff::Timestamp;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::Condition;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Phase;

/// How far the operation is, and the exact objects it may touch.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct OperationStatus {
    /// Queued, Draining, Removing (past the commit), Recovering, and then
    /// Succeeded, Cancelled or Refused. A Move has Copying before Draining, and may have RollingBack.
    #[serde(default)]
    pub phase: Phase,
    /// One word for what it waits for, or why it ended.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub reason: String,
    /// The reason in a sentence, with what would unblock it.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub message: String,
    /// When the current phase began.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<String>")]
    pub phase_since: Option<Timestamp>,
    /// The hooks that it has reached. The one that holds it comes last.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(extend("x-kubernetes-list-type" = "map", "x-kubernetes-list-map-keys" = ["name"]))]
    pub hooks: Vec<super::HookStatus>,
    /// How many of `spec.approvals` have had their Event.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub approvals_announced: u16,
    /// The reseat instance that runs it.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub controller_id: String,
    /// The policy that consented.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub policy: String,
    /// Set if no policy selects the pod, so that it runs with the defaults.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub without_policy: bool,
    /// The pod's controlling owner.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub owner: Option<PinnedOwner>,
    /// The node that the pod ran on or, without one, that has its volumes.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub node: Option<String>,
    /// The PVCs that it deletes, with their volumes.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub claims: Vec<PinnedClaim>,
    /// The PVC names that it is handing over. The admission policy reseat-ID-fence refuses any other PVC of such a name.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub fence: Vec<super::FenceEntry>,
    /// When the pod was first seen out of traffic and free of holds; drainFor counts from here.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<String>")]
    pub drained_at: Option<Timestamp>,
    /// How often a check has sent it back to Queued after the pod had left traffic. Each time it waits longer to start again.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub interruptions: u16,
    /// When it committed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<String>")]
    pub committed_at: Option<Timestamp>,
    /// Until when the displaced volumes are kept for undo. Absent: they are not kept.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<String>")]
    pub keep_until: Option<Timestamp>,
    /// Set while the API server denies its next write. Then it can be cancelled although it has committed.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub denied: bool,
    /// Set if a move or an undo was deleted first and failed then. It keeps its finalizer, and so its fence.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub failed_while_deleted: bool,
    /// Set once it has begun to roll back after its commit: its PVCs get their old volumes again.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub rolled_back: bool,
    /// Why it rolled back.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub cause: String,
    /// Set once a wipe in place has begun. From then on it cannot roll back.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub wipe_begun: bool,
    /// How far a Move's copy is.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub copy: Option<super::CopyStatus>,
    /// The UID of a later pod of the same name that was scheduled with a pinned PVC, and is evicted too.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[serde(rename = "squatterUID")]
    pub squatter_uid: Option<String>,
    /// For an owner other than a StatefulSet, the UIDs of its pods at the commit. None of them is the successor.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub siblings: Vec<String>,
    /// What the policy last asked of a successor. It applies while that policy does not exist.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub terms: Option<super::Terms>,
    /// The other replicas that were down at the commit. It does not wait for these to come back.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub down_at_commit: Option<Vec<String>>,
    /// What it waits for to come back: its Policy, or an Owner that wants its replica.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub absent: Option<Absent>,
    /// Since when it has waited for that.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<String>")]
    pub absent_since: Option<Timestamp>,
    /// The pod that took the place of the removed one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub successor: Option<Successor>,
    /// Set once the trigger of a cancelled or refused operation has cleared, so that it may fire again.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub trigger_cleared: bool,
    /// Committed (it passed its commit) and Complete (it reached a final phase).
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub conditions: Vec<Condition>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub enum Absent {
    Owner,
    Policy,
}

fn is_zero(count: &u16) -> bool {
    *count == 0
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct PinnedOwner {
    /// The owner's group and version.
    pub api_version: String,
    /// The owner's kind.
    pub kind: String,
    /// The owner's name.
    pub name: String,
    /// The owner's UID.
    pub uid: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct PinnedClaim {
    /// The PVC's name.
    pub name: String,
    /// The PVC's UID, or empty if there was none. No PVC that is not listed is ever deleted.
    pub uid: String,
    /// The volume bound to it, which is kept.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub volume: Option<PinnedObject>,
    /// For Restore, the kept volume that is put back.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub restore: Option<PinnedObject>,
    /// The spare volume that was chosen on the destination's node, or with inPlace its own.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub spare: Option<PinnedObject>,
    /// For Move, the volume that the data is copied to.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub copy: Option<PinnedObject>,
    /// In a hand-over, the PVC that reseat creates in its place, ready for kubectl create.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(schema_with = "any_object")]
    pub replacement: Option<serde_json::Value>,
}

impl PinnedClaim {
    /// Whether its own volume is wiped and used again.
    pub fn is_in_place(&self) -> bool {
        self.spare.is_some() && self.spare == self.volume
    }

    /// The volume that gets the PVC's name, if one was chosen.
    pub fn chosen(&self) -> Option<&PinnedObject> {
        self.restore
            .as_ref()
            .or(self.spare.as_ref())
            .or(self.copy.as_ref())
    }

    /// Records the PVC's PV. If that is the chosen PV, it is kept and then given to the new PVC.
    pub fn set_volume(&mut self, volume: Option<PinnedObject>) {
        if volume.is_some() && volume.as_ref() == self.chosen() {
            (self.restore, self.spare, self.copy) = (volume.clone(), None, None);
        }
        self.volume = volume;
    }
}

fn any_object(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
    schemars::json_schema!({"type": "object", "x-kubernetes-preserve-unknown-fields": true})
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct PinnedObject {
    /// The object's name.
    pub name: String,
    /// The object's UID.
    pub uid: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Successor {
    /// The pod's name.
    pub name: String,
    /// The pod's UID.
    pub uid: String,
    /// When reseat saw it turn Ready; settleFor counts from here.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<String>")]
    pub ready_since: Option<Timestamp>,
}
