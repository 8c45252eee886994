//! PodOperation: the durable record of one deletion, replacement, move or restore.

use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Destination, Expansion, OperationStatus};

/// What is asked for. Only `cancel`, `approved` and `approvals` can change later, and in a roll `podUID`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema, CustomResource)]
#[kube(
    group = "reseat.dev",
    version = "v1alpha1",
    kind = "PodOperation",
    namespaced,
    status = "OperationStatus",
    shortname = "podop",
    category = "reseat",
    doc = "A PodOperation takes one pod through the deletion lifecycle, and may replace its claims, move their data or put its kept volumes back. Labels, drains, node loss and the reseat command all work by creating one.",
    printcolumn = r#"{"name":"Pod","type":"string","jsonPath":".spec.pod"}"#,
    printcolumn = r#"{"name":"Action","type":"string","jsonPath":".spec.action"}"#,
    printcolumn = r#"{"name":"Trigger","type":"string","jsonPath":".spec.trigger","priority":1}"#,
    printcolumn = r#"{"name":"Phase","type":"string","jsonPath":".status.phase"}"#,
    printcolumn = r#"{"name":"Reason","type":"string","jsonPath":".status.reason"}"#,
    printcolumn = r#"{"name":"Age","type":"date","jsonPath":".metadata.creationTimestamp"}"#,
    printcolumn = r#"{"name":"Message","type":"string","jsonPath":".status.message","priority":1}"#
)]
#[serde(rename_all = "camelCase")]
#[schemars(extend("x-kubernetes-validations" = [
    immutable("pod"), immutable("roll"), immutable("expand"), immutable("inPlace"), immutable("claims"), immutable("volumes"),
    immutable("claimUIDs"), immutable("destination"), immutable("rehash"), immutable("cold"), immutable("controllerId"),
    immutable("declaredAt"),
    {
        "rule": "has(self.roll) || has(self.podUID) == has(oldSelf.podUID) && (!has(self.podUID) || self.podUID == oldSelf.podUID)",
        "message": "podUID is immutable",
    },
    {"rule": "!has(self.roll) || self.trigger == 'Request' && self.action != 'Delete'", "message": "a roll is made of requests that are about claims"},
    {"rule": "!has(self.inPlace) || self.action == 'Replace' && !has(self.destination)", "message": "only a Replace without a destination takes inPlace"},
    {"rule": "has(self.expand) ? has(self.roll) || has(self.declaredAt) : self.action != 'Expand'", "message": "Expand needs expand, which is only for a roll or a policy's storage"},
    {
        "rule": "self.trigger in ['Declared', 'Growth'] ? has(self.declaredAt) && self.action in ['Expand', 'Move'] : !has(self.declaredAt)",
        "message": "declaredAt belongs to the triggers Declared and Growth, which only expand or move",
    },
    {"rule": "self.action == oldSelf.action", "message": "action is immutable"},
    {"rule": "self.trigger == oldSelf.trigger", "message": "trigger is immutable"},
    {"rule": "self.action != 'Delete' || !has(self.claims)", "message": "Delete takes no claims"},
    {"rule": "self.action == 'Restore' || !has(self.volumes)", "message": "only Restore takes volumes"},
    {"rule": "self.action in ['Replace', 'Move'] || !has(self.destination)", "message": "only Replace and Move take a destination"},
    {
        "rule": "self.action == 'Move' || !(has(self.rehash) || has(self.cold) || has(self.destination) && (has(self.destination.zone) || has(self.destination.accessMode)))",
        "message": "only Move takes rehash, cold, a zone and an accessMode",
    },
    {
        "rule": "has(self.pod) || (has(self.claims) && !has(self.podUID))",
        "message": "pod is required, unless the operation names claims and has no podUID",
    },
    {
        "rule": "has(self.podUID) || ((has(self.volumes) || (self.action == 'Move' || has(self.roll)) && has(self.claimUIDs)) && self.trigger == 'Request') || has(self.claimUIDs) && self.trigger in ['NodeRetired', 'Declared']",
        "message": "podUID is required, unless a Restore that has no pod names its volumes, or a Move its claimUIDs",
    },
    {"rule": "has(self.roll) || has(self.declaredAt) || !has(self.podUID) || !has(self.claimUIDs)", "message": "claimUIDs is only for an operation without a podUID, in a roll, or for a policy's storage"},
]))]
pub struct OperationSpec {
    /// The replica's pod name, in this namespace. Left out, the operation is about PVCs that no pod uses.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    #[schemars(length(max = 253), pattern(NAME))]
    pub pod: String,
    /// The pod's UID, so that a re-applied or restored operation cannot hit a later pod of that name.
    /// Left out, the replica must have no pod, as after a scale-down.
    #[serde(rename = "podUID", default, skip_serializing_if = "String::is_empty")]
    #[schemars(length(min = 1, max = 64))]
    pub pod_uid: String,
    /// Delete (the pod only, unless its policy says on-delete), Replace (the pod and its own PVCs),
    /// Move (the same, with their data copied), Expand (only grow the PVCs in `expand`) or Restore (put back the volumes that the last operation on this replica displaced).
    pub action: Action,
    /// Limits Replace, Move or Restore to these PVCs. Left out, it means all of the pod's own.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(length(min = 1, max = 64), inner(length(max = 253), pattern(NAME)))]
    pub claims: Vec<String>,
    /// For Restore, the kept volumes to put back, with those that were replaced together with them.
    /// Left out, it means the latest.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(length(min = 1, max = 64), inner(length(max = 253), pattern(NAME)))]
    pub volumes: Vec<String>,
    /// Without a podUID, in a roll and for a policy's storage, the UIDs of the PVCs that it may delete or expand.
    #[serde(rename = "claimUIDs", default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(length(min = 1, max = 64), inner(length(max = 64)))]
    pub claim_uids: Vec<String>,
    /// What the new volumes are to be. What it leaves out comes, for Replace, from the claim template,
    /// and for Move from the PVC.
    #[serde(default, skip_serializing_if = "Destination::is_empty")]
    pub destination: Destination,
    /// For Move: read every file again once the pod has stopped, whatever its times say.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub rehash: bool,
    /// For Move: copy only once the pod has stopped, because the volume allows no second mount.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub cold: bool,
    /// For Replace: have the agent wipe the volumes, and use them again. There is no undo.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub in_place: bool,
    /// PVCs of the replica to grow where they are, before anything else is done.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(length(min = 1, max = 64))]
    pub expand: Vec<Expansion>,
    /// The roll that it belongs to. It then waits for its turn, and follows its replica: at
    /// its turn, reseat sets podUID to the replica's present pod.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub roll: Option<RollMember>,
    /// The reseat instance that acts if no policy selects the pod. That is possible for a requested Move,
    /// Restore or Expand, by someone who may delete pods and PVCs in this namespace.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(length(max = 40), pattern("^[a-z0-9]([-a-z0-9]*[a-z0-9])?$"))]
    pub controller_id: Option<String>,
    /// What opened the operation. Until its commit, any trigger but Request must still apply, or the
    /// operation is cancelled.
    #[serde(default)]
    pub trigger: Trigger,
    /// For the triggers Declared and Growth, the policy's status.storage.declaredAt.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<String>", length(max = 40))]
    pub declared_at: Option<jiff::Timestamp>,
    /// Cancel the operation. From the Removing phase on, it has an effect only while the API
    /// server denies the operation's next write, or until one of the old PVCs of a Move is gone.
    #[serde(default)]
    pub cancel: bool,
    /// Names of hooks that a person lets pass, `budget` to go ahead although too much is down, and
    /// `primary` to empty the primary (`reseat.dev/primary` if a hook has that name).
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(length(max = 32), inner(length(max = 63)))]
    pub approved: Vec<String>,
    /// Who created it. The webhook or the reseat command fills it in, and nobody can give another's name.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub requested_by: Option<String>,
    /// Who added each entry to `approved`. It is filled in likewise, and only ever grows.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(length(max = 128))]
    pub approvals: Vec<super::Signature>,
}

/// The rule for a field that may be absent. With `self.?field`, the API server cannot estimate its cost.
fn immutable(field: &str) -> serde_json::Value {
    let (new, old) = (format!("self.{field}"), format!("oldSelf.{field}"));
    serde_json::json!({
        "rule": format!("has({new}) == has({old}) && (!has({new}) || {new} == {old})"),
        "message": format!("{field} is immutable"),
    })
}

pub(super) const NAME: &str = "^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct RollMember {
    /// The same on all operations that were created together.
    #[schemars(length(min = 1, max = 63))]
    pub run: String,
    /// How many those are. None starts while one is missing.
    pub size: u32,
}

impl OperationSpec {
    /// A person's request for all of this pod's PVCs.
    pub fn new(action: Action, pod: &str, pod_uid: &str) -> Self {
        Self {
            pod: pod.into(),
            pod_uid: pod_uid.into(),
            action,
            claims: Vec::new(),
            volumes: Vec::new(),
            claim_uids: Vec::new(),
            destination: Destination::default(),
            rehash: false,
            cold: false,
            in_place: false,
            expand: Vec::new(),
            roll: None,
            controller_id: None,
            trigger: Trigger::Request,
            declared_at: None,
            cancel: false,
            approved: Vec::new(),
            requested_by: None,
            approvals: Vec::new(),
        }
    }

    /// Its pod or its PVC, as reseat's commands take it.
    pub fn subject(&self) -> String {
        match (&*self.pod, self.claims.first()) {
            ("", Some(claim)) => format!("pvc/{claim}"),
            (pod, _) => pod.into(),
        }
    }

    /// The PVCs that it names, to replace, move or expand.
    pub fn claim_names(&self) -> impl Iterator<Item = &String> + Clone {
        self.claims
            .iter()
            .chain(self.expand.iter().map(|expansion| &expansion.name))
    }

    /// Whether it may run with the defaults if no policy selects its pod.
    pub fn is_allowed_without_policy(&self) -> bool {
        self.trigger == Trigger::Request
            && matches!(self.action, Action::Move | Action::Restore | Action::Expand)
    }

    pub fn approves(&self, name: &str) -> bool {
        self.approved.iter().any(|approved| approved == name)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub enum Action {
    Delete,
    Replace,
    Restore,
    Move,
    Expand,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub enum Trigger {
    #[default]
    Request,
    Label,
    Eviction,
    NodeLost,
    NodeRetired,
    Declared,
    Growth,
}

impl Trigger {
    /// Whether nobody asked for this pod in particular.
    pub fn is_automatic(self) -> bool {
        !matches!(self, Self::Request | Self::Label)
    }

    /// Whether it comes from a policy's `spec.storage`.
    pub fn is_storage(self) -> bool {
        matches!(self, Self::Declared | Self::Growth)
    }
}
