//! ReseatPolicy: a namespace's consent, and its terms, for one group of replicas.

use k8s_openapi::apimachinery::pkg::apis::meta::v1::Condition;
use k8s_openapi::apimachinery::pkg::util::intstr::IntOrString;
use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::window::Window;
use super::{
    Action, Duration, Hook, HookPoint, Selector, Storage, StorageStatus, Switchover, keys,
};

/// Which pods reseat may touch, and on what terms.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema, CustomResource)]
#[kube(
    group = "reseat.dev",
    version = "v1alpha1",
    kind = "ReseatPolicy",
    namespaced,
    status = "PolicyStatus",
    shortname = "rsp",
    category = "reseat",
    doc = "A ReseatPolicy selects one group of replicas in its namespace and says when reseat may replace their volumes, and how carefully. Without a policy, reseat only moves or restores volumes, and only when a person asks.",
    printcolumn = r#"{"name":"Replace","type":"string","jsonPath":".spec.replace"}"#,
    printcolumn = r#"{"name":"Replicas","type":"integer","jsonPath":".status.replicas"}"#,
    printcolumn = r#"{"name":"Available","type":"integer","jsonPath":".status.availableReplicas"}"#,
    printcolumn = r#"{"name":"Budget","type":"integer","jsonPath":".status.maxUnavailable"}"#,
    printcolumn = r#"{"name":"Status","type":"string","jsonPath":".status.conditions[?(@.type==\"Ready\")].reason"}"#,
    printcolumn = r#"{"name":"Primary","type":"string","jsonPath":".status.primaries[0]","priority":1}"#,
    printcolumn = r#"{"name":"Age","type":"date","jsonPath":".metadata.creationTimestamp"}"#
)]
#[serde(rename_all = "camelCase")]
#[schemars(extend("x-kubernetes-validations" = [{
    "rule": "!has(self.primary) || !has(self.primary.switchover) || !has(self.hooks) || self.hooks.all(it, it.name != 'switchover')",
    "message": "with primary.switchover, no hook can be named switchover",
}]))]
pub struct PolicySpec {
    /// The pods that share one budget; it may span StatefulSets. Not empty, and no reseat.dev/ keys.
    #[schemars(extend("x-kubernetes-validations" = [
        {
            "rule": "(has(self.matchLabels) && size(self.matchLabels) > 0) || (has(self.matchExpressions) && size(self.matchExpressions) > 0)",
            "message": "the selector must not be empty",
        },
        {
            "rule": "(!has(self.matchLabels) || self.matchLabels.all(k, !k.startsWith('reseat.dev/'))) && (!has(self.matchExpressions) || self.matchExpressions.all(e, !e.key.startsWith('reseat.dev/')))",
            "message": "the selector must not use reseat.dev/ keys",
        },
    ]))]
    pub selector: Selector,
    /// The reseat instance (its --controller-id) that acts on this policy.
    #[serde(default = "default_controller_id")]
    #[schemars(length(max = 40), pattern("^[a-z0-9]([-a-z0-9]*[a-z0-9])?$"))]
    pub controller_id: String,
    /// When a pod's own PVCs are replaced. Each step includes those before it: never; on-request
    /// (someone asks); on-node-loss (the node holding them is lost); on-node-retire (that node is
    /// being retired); on-delete (whenever the pod goes through the deletion lifecycle).
    #[serde(default)]
    pub replace: ReplaceMode,
    /// When a pod's PVCs are given new volumes with the same data: never; on-request (someone
    /// asks); on-node-retire (also when the node holding them is being retired, instead of replacing them).
    #[serde(default, rename = "move")]
    pub move_mode: MoveMode,
    /// How long a move may keep a replica down. If no successor has started by then, it starts again on its old volumes.
    #[serde(default = "default_max_move_pause")]
    pub max_move_pause: Duration,
    /// How many bytes a second a move copies while the pod serves, such as 200Mi. Left out, there is no limit.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(length(max = 24), pattern(super::Destination::SIZE))]
    pub move_rate: Option<String>,
    /// An operation starts only while fewer than this many other replicas are unready, missing or in
    /// an operation. A number, or a percentage of the group that is rounded down, to at least 1.
    #[serde(default = "default_max_unavailable")]
    // `plan -f` runs this rule too, and its CEL has no `type()`.
    #[schemars(extend("x-kubernetes-validations" = [{
        "rule": "self == string(self) ? self.matches('^(100|[1-9][0-9]?)%$') : self >= 1 && self <= 1000000",
        "message": "must be a number from 1, or a percentage from 1% to 100%",
    }]))]
    pub max_unavailable: IntOrString,
    /// How long the successor must stay Ready before the next operation may start. An empty replica
    /// is often Ready before it has caught up.
    #[serde(default = "default_settle_for")]
    pub settle_for: Duration,
    /// How long a replaced volume is kept for undo, up to the instance's --max-keep. 0s means no undo.
    #[serde(default = "default_keep_volumes_for")]
    pub keep_volumes_for: Duration,
    /// How long a volume's node must be deleted, or tainted out-of-service, to count as lost.
    #[serde(default = "default_node_loss_after")]
    pub node_loss_after: Duration,
    /// Taint keys that mark a node as retiring. Moves start at once; a running replica is replaced only when it is evicted.
    #[serde(default = "default_retire_taints")]
    #[schemars(length(max = 32), inner(length(max = 317)))]
    pub retire_taints: Vec<String>,
    /// Give new pods a readiness gate, which reseat closes to take a pod out of its Services before
    /// removal. A new pod with the gate turns Ready only while reseat runs.
    #[serde(default)]
    pub traffic_gate: bool,
    /// The pause between the pod leaving traffic and its removal.
    #[serde(default)]
    pub drain_for: Duration,
    /// Hold every operation that has not reached its commit.
    #[serde(default)]
    pub paused: bool,
    /// How to tell the primary, which is emptied only with a person's approval.
    #[serde(default)]
    pub primary: PrimarySpec,
    /// When an operation may start to take a serving replica down. Left out, it may at any time.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(length(max = 16))]
    pub windows: Vec<Window>,
    /// Questions that an operation must pass, and actions that it runs.
    #[serde(default)]
    #[schemars(length(max = 16), extend("x-kubernetes-list-type" = "map", "x-kubernetes-list-map-keys" = ["name"]))]
    pub hooks: Vec<Hook>,
    /// The class, size and growth of the replicas' PVCs. It overrides their templates, and allows expansions.
    /// What cannot be expanded is moved, unless move is never.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(length(max = 16), extend("x-kubernetes-list-type" = "map", "x-kubernetes-list-map-keys" = ["claim"]))]
    pub storage: Vec<Storage>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct PrimarySpec {
    /// Matches the primary among the group's pods. Not empty.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(extend("x-kubernetes-validations" = [{
        "rule": "(has(self.matchLabels) && size(self.matchLabels) > 0) || (has(self.matchExpressions) && size(self.matchExpressions) > 0)",
        "message": "the selector must not be empty",
    }]))]
    pub selector: Option<Selector>,
    /// Without a selector, guess the primary from well-known labels and from Services.
    #[serde(default = "default_guess")]
    pub guess: bool,
    /// Makes another replica the primary before this one is taken down.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub switchover: Option<Switchover>,
}

impl Default for PrimarySpec {
    fn default() -> Self {
        Self {
            selector: None,
            guess: default_guess(),
            switchover: None,
        }
    }
}

fn default_guess() -> bool {
    true
}

fn default_controller_id() -> String {
    "default".into()
}

fn default_max_unavailable() -> IntOrString {
    IntOrString::Int(1)
}

fn default_settle_for() -> Duration {
    Duration::seconds(60)
}

fn default_keep_volumes_for() -> Duration {
    Duration::seconds(24 * 3600)
}

fn default_max_move_pause() -> Duration {
    Duration::seconds(600)
}

fn default_node_loss_after() -> Duration {
    Duration::seconds(600)
}

pub fn default_retire_taints() -> Vec<String> {
    let taints = ["karpenter.sh/disrupted", "ToBeDeletedByClusterAutoscaler"];
    taints.map(String::from).into()
}

impl PolicySpec {
    /// What applies to a person's move or undo of pods that no policy selects.
    pub fn defaults(selector: Selector) -> Self {
        Self {
            selector,
            controller_id: default_controller_id(),
            replace: ReplaceMode::Never,
            move_mode: MoveMode::OnRequest,
            max_move_pause: default_max_move_pause(),
            move_rate: None,
            max_unavailable: default_max_unavailable(),
            settle_for: default_settle_for(),
            keep_volumes_for: default_keep_volumes_for(),
            node_loss_after: default_node_loss_after(),
            retire_taints: default_retire_taints(),
            traffic_gate: false,
            drain_for: Duration::default(),
            paused: false,
            primary: PrimarySpec::default(),
            windows: Vec::new(),
            hooks: Vec::new(),
            storage: Vec::new(),
        }
    }

    /// Whether the policy selects an object with these labels. The schema refuses an empty selector
    /// and reseat's own keys; one that got past it selects nothing. None selects a mover.
    pub fn selects<'a>(&self, label: impl Fn(&str) -> Option<&'a str>) -> bool {
        label(keys::MOVER).is_none()
            && self.selector.matches(label)
            && !self.selector.is_empty()
            && !self.selector.keys().any(|k| k.starts_with(keys::PREFIX))
    }

    /// The entry in an operation's `approved` that lets it empty the primary. A hook may be named
    /// `primary`, and then that entry stays the hook's.
    pub fn primary_approval(&self) -> &'static str {
        match self.hooks.iter().any(|hook| hook.name == keys::PRIMARY) {
            true => keys::PRIMARY_IN_FULL,
            false => keys::PRIMARY,
        }
    }

    /// Whether even the plain deletion of a pod has something to wait for or to run.
    pub fn hooks_into_deletion(&self) -> bool {
        let is_reached = |hook: &Hook| {
            hook.applies_to(Action::Delete)
                && !matches!(hook.at, HookPoint::BeforeStart | HookPoint::OnCancel)
        };
        self.primary.switchover.is_some() || self.hooks.iter().any(is_reached)
    }

    pub fn uses_exec(&self) -> bool {
        self.primary.switchover.is_some() || self.hooks.iter().any(|hook| hook.exec.is_some())
    }

    /// `maxUnavailable` for a group of this size.
    pub fn budget(&self, replicas: usize) -> usize {
        let budget = match &self.max_unavailable {
            IntOrString::Int(count) => usize::try_from(*count).unwrap_or(1),
            IntOrString::String(text) => (text.strip_suffix('%'))
                .and_then(|percent| percent.parse::<u8>().ok())
                .map_or(1, |percent| replicas * usize::from(percent) / 100),
        };
        budget.max(1)
    }
}

#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "kebab-case")]
pub enum ReplaceMode {
    #[default]
    Never,
    OnRequest,
    OnNodeLoss,
    OnNodeRetire,
    OnDelete,
}

impl ReplaceMode {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Never => "never",
            Self::OnRequest => "on-request",
            Self::OnNodeLoss => "on-node-loss",
            Self::OnNodeRetire => "on-node-retire",
            Self::OnDelete => "on-delete",
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum MoveMode {
    #[default]
    Never,
    OnRequest,
    OnNodeRetire,
}

/// The group as reseat last saw it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct PolicyStatus {
    /// The generation of the spec that this status describes.
    #[serde(default)]
    pub observed_generation: i64,
    /// How many replicas the group should have.
    #[serde(default)]
    pub replicas: i64,
    /// How many are Ready and in no operation.
    #[serde(default)]
    pub available_replicas: i64,
    /// `spec.maxUnavailable` as a number.
    #[serde(default)]
    pub max_unavailable: i64,
    /// The replicas that were last seen to be primary. A recreated pod has lost its labels, so
    /// one stays here while it is down, until another takes the role.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub primaries: Vec<String>,
    /// If it selects several StatefulSets, those that have had a primary, grouped by the primary that
    /// serves them. Pods in different entries are never taken for copies of each other.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub shards: Vec<Shard>,
    /// The operations that hold a slot of the budget.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub slots: Vec<Slot>,
    /// The owners that must not be forgotten when their pods go, each with the number of pods that it is taken to want.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub owners: Vec<SeenOwner>,
    /// What reseat remembers about spec.storage.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub storage: Option<Box<StorageStatus>>,
    /// Ready (the policy is in force), Conflict (another policy selects one of its pods),
    /// BudgetAvailable (an operation on a healthy replica could start), with exec hooks
    /// HooksRunnable (the namespace lets reseat exec), and with spec.storage StorageReady (every PVC has
    /// its class and size) and GrowthActive (every PVC would grow when it has to).
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub conditions: Vec<Condition>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Shard {
    /// The names of the StatefulSets that one primary serves.
    pub stateful_sets: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct SeenOwner {
    /// The pods' controlling owner.
    pub owner: super::PinnedOwner,
    /// The most pods that it has had since it was last taken to be scaled down.
    pub replicas: u32,
    /// Since when it has had fewer.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<String>")]
    pub short_since: Option<jiff::Timestamp>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Slot {
    /// The PodOperation's name.
    pub operation: String,
    /// The PodOperation's UID.
    pub uid: String,
    /// The pod it acts on.
    pub pod: String,
}
