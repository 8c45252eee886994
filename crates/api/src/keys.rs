//! Label, annotation and finalizer keys.

pub const PREFIX: &str = "reseat.dev/";
/// The field manager of reseat's own writes.
pub const MANAGER: &str = "reseat";

/// A label on pods, PVCs and guards; an annotation on classes, volumes and Deployments.
pub const CONTROLLER_ID: &str = "reseat.dev/controller-id";
pub const REPLACE: &str = "reseat.dev/replace";
pub const TO_DELETE: &str = "reseat.dev/to-delete";
pub const TO_REPLACE: &str = "reseat.dev/to-replace";
pub const TO_MOVE: &str = "reseat.dev/to-move";
pub const REQUESTS: [&str; 3] = [TO_DELETE, TO_REPLACE, TO_MOVE];
pub const KEEP: &str = "reseat.dev/keep";
pub const PHASE: &str = "reseat.dev/phase";
pub const RETIRE: &str = "reseat.dev/retire";
/// A label on a retired node: the instance that holds it for all live data, with or without a policy.
pub const EVACUATED_BY: &str = "reseat.dev/evacuated-by";
/// A label on a holder pod and its PodDisruptionBudget, and an annotation on that budget: their node.
pub const HOLDER: &str = "reseat.dev/holder";
/// On that budget: the UIDs of the PVs that hold the node even once their pods are gone.
pub const HELD_VOLUMES: &str = "reseat.dev/held-volumes";
/// A label on a holder pod that existed before its node was cordoned or tainted.
pub const BEFORE_DRAIN: &str = "reseat.dev/before-drain";
/// An annotation on a dry run of an operation, which the admission policy for requests refuses.
pub const PROBE: &str = "reseat.dev/probe";
pub const HOLD_PREFIX: &str = "hold.reseat.dev/";
/// The condition type of the traffic gate.
pub const GATE: &str = "reseat.dev/traffic";
pub const OPERATION_FINALIZER: &str = "reseat.dev/operation";
/// On a PVC, the finalizer that holds its name during a hand-over. On a pod, the one that
/// keeps a drain waiting for a move's last pass. On a StatefulSet or a new PVC, the annotation
/// that makes its controller look again afterwards.
pub const HAND_OVER: &str = "reseat.dev/hand-over";
/// A label on a PVC: the UID of an operation that has begun to roll back, and must not delete it.
pub const SPARED_BY: &str = "reseat.dev/spared-by";
/// A label on a PVC that names no volume: the UID of the operation whose fence it passes.
pub const CREATED_BY: &str = "reseat.dev/created-by";
/// On a spare volume: the UID of the operation that has reserved it.
pub const SPARE_FOR: &str = "reseat.dev/spare-for";
/// A label on what a Move makes: `sender` or `receiver` on a pod, `staging` or `source` on a PVC.
pub const MOVER: &str = "reseat.dev/mover";
/// On a volume that a Move writes to: `OPERATION/CLAIM`, the UIDs of the Move and its staging PVC.
pub const COPY_FOR: &str = "reseat.dev/copy-for";
/// On such a volume, once the Move has given up: `none` if nothing was written, `foreign` if it was not empty,
/// `rescued` if the old volume had read errors.
pub const COPY_CONTENT: &str = "reseat.dev/copy-content";
/// A label on a receiver: the UID of its workload, whose other receivers keep apart as its pods do.
pub const RECEIVER_FOR: &str = "reseat.dev/receiver-for";
/// On a successor that the webhook has sent to the receiver's node: its own `spec.affinity`, as JSON.
pub const AFFINITY_BEFORE: &str = "reseat.dev/affinity-before";
// Entries in `spec.approved`. No hook can have such a name.
pub const PAST_PAUSE: &str = "reseat.dev/pause";
pub const PAST_WINDOW: &str = "reseat.dev/window";
pub const PAST_REHEARSAL: &str = "reseat.dev/rehearsal";
pub const LAST_COPY: &str = "reseat.dev/last-copy";
pub const SKIP_UNREADABLE: &str = "reseat.dev/skip-unreadable";
/// The entry in `spec.approved` that overrides the budget.
pub const BUDGET: &str = "budget";
/// The entry that lets the primary be emptied, and a spelling of it that no hook's name can have.
pub const PRIMARY: &str = "primary";
pub const PRIMARY_IN_FULL: &str = "reseat.dev/primary";

/// A label on what `reseat copy` or `reseat browse` creates for as long as it runs: that verb.
pub const COMMAND: &str = "reseat.dev/command";
/// On the target PVC of `reseat copy`, until it is complete: the source's UID, or empty before any write.
pub const INCOMPLETE_COPY: &str = "reseat.dev/incomplete-copy";
/// During `reseat rename`: a finalizer on the old PVC, and on the PV the two PVCs as JSON.
pub const RENAME: &str = "reseat.dev/rename";
/// On the PVC that `reseat rename` has created: the old one's `NAMESPACE/NAME`.
pub const RENAMED_FROM: &str = "reseat.dev/renamed-from";
/// On an object that a command has installed in a cluster with no controller: its version.
pub const INSTALLED_BY: &str = "reseat.dev/installed-by-command";

/// A label on an operation: the name of its roll, which stays when that is resumed.
pub const ROLL: &str = "reseat.dev/roll";
/// An annotation on any one operation, which holds its whole roll.
pub const ROLL_PAUSED: &str = "reseat.dev/roll-paused";
/// On a StatefulSet that was migrated: its earlier classes and sizes, as JSON.
pub const TEMPLATES_BEFORE: &str = "reseat.dev/templates-before";
/// In a roll of release 0.1.0, an annotation that names the operation before this one.
pub const AFTER: &str = "reseat.dev/after";

// On a StorageClass.
pub const RECLAIM: &str = "reseat.dev/reclaim";
pub const WIPE_AFTER: &str = "reseat.dev/wipe-after";
/// With the value `delete`, a static class says that its disks never outlive their nodes.
pub const NODE_GONE: &str = "reseat.dev/node-gone";
/// The node label by which its volumes' affinity names their one node, if the key does not say so.
pub const NODE_KEY: &str = "reseat.dev/node-key";
pub const RELEASER_ID: &str = "reclaimable-pv-releaser.kubernetes.io/controller-id";

// On a replaced volume.
pub const REPLACED_AT: &str = "reseat.dev/replaced-at";
pub const REPLACED_BY: &str = "reseat.dev/replaced-by";
pub const REPLACED_CLAIM: &str = "reseat.dev/replaced-claim";
/// The deleted PVC's `NAMESPACE/NAME`, which outlasts an edit of the `claimRef`.
pub const REPLACED_FROM: &str = "reseat.dev/replaced-from";
/// The UID of that namespace.
pub const REPLACED_NAMESPACE: &str = "reseat.dev/replaced-namespace";
/// The `NAMESPACE/NAME` of the last other PVC that has had it, and may have written to it.
pub const LENT_TO: &str = "reseat.dev/lent-to";
/// The names of all PVCs whose volumes the same operation displaced.
pub const REPLACED_TOGETHER: &str = "reseat.dev/replaced-together";
/// The pod, its owner and its `settleFor`, as JSON.
pub const REPLACED_REPLICA: &str = "reseat.dev/replaced-replica";
/// The deleted PVC's size and access modes, as JSON.
pub const REPLACED_REQUEST: &str = "reseat.dev/replaced-request";
/// The AfterReady hooks that no successor has been seen to pass.
pub const AWAITS_HOOKS: &str = "reseat.dev/awaits-hooks";
/// The actions after which the application cannot use this data again.
pub const INVALIDATED_BY: &str = "reseat.dev/invalidated-by";
/// Since when no successor has been there, or been due.
pub const NO_SUCCESSOR_SINCE: &str = "reseat.dev/no-successor-since";
pub const KEEP_UNTIL: &str = "reseat.dev/keep-until";
pub const ORIGINAL_POLICY: &str = "reseat.dev/original-reclaim-policy";
pub const RESERVED_BY: &str = "reseat.dev/reserved-by";

/// On a node's volume: the machine that its data was written on.
pub const MACHINE: &str = "reseat.dev/machine";
/// On a volume that shares a kept one's storage: the reclaim policy that it gets back.
pub const SUSPENDED_POLICY: &str = "reseat.dev/suspended-reclaim-policy";

// On a volume of a `same-claim` class.
/// The UID of the namespace whose data it holds.
pub const CLAIM_NAMESPACE: &str = "reseat.dev/claim-namespace";
/// While it is reserved, the UID of its last PVC. The admission policy lets nothing bind it meanwhile.
pub const RELEASED_CLAIM: &str = "reseat.dev/released-claim";

/// On a volume of a class that wipes: the folder or device that the agent has seen at its path.
pub const DISK: &str = "reseat.dev/disk";

// On a volume on its way through a wipe.
pub const WIPE_AT: &str = "reseat.dev/wipe-at";
pub const WIPE_CLAIM: &str = "reseat.dev/wipe-claim";
pub const WIPING: &str = "reseat.dev/wiping";
pub const WIPED: &str = "reseat.dev/wiped";
pub const WIPE_ERROR: &str = "reseat.dev/wipe-error";
/// When the volume's node was first seen to be gone.
pub const NODE_GONE_AT: &str = "reseat.dev/node-gone-at";

/// On an instance's Lease: the settings that its holder runs with.
pub const SETTINGS: &str = "reseat.dev/settings";

/// On any object: the reasons, with commas between them, that `reseat audit` leaves out for it.
pub const AUDIT_IGNORE: &str = "reseat.dev/audit-ignore";
/// On a pod or node: Karpenter does not consolidate it away.
pub const DO_NOT_DISRUPT: &str = "karpenter.sh/do-not-disrupt";

/// On a pod, with `false`: the Cluster Autoscaler does not remove its node.
pub const SAFE_TO_EVICT: &str = "cluster-autoscaler.kubernetes.io/safe-to-evict";

/// Cluster API marks its nodes with this annotation, and with no label.
pub const CLUSTER_API_MACHINE: &str = "cluster.x-k8s.io/machine";
/// A node with one of these labels or annotations is usually deleted after a drain.
pub const MANAGED_POOLS: [&str; 5] = [
    "cloud.google.com/gke-nodepool",
    "eks.amazonaws.com/nodegroup",
    "kubernetes.azure.com/agentpool",
    "karpenter.sh/nodepool",
    CLUSTER_API_MACHINE,
];

/// On a Deployment.
pub const GUARD_DRIVER: &str = "reseat.dev/guard-driver";

/// On a PVC. TopoLVM removes its finalizer once no other is left.
pub const TOPOLVM_FINALIZERS: [&str; 2] = ["topolvm.io/pvc", "topolvm.cybozu.com/pvc"];

// Kubernetes' own.
pub const BOUND_BY_CONTROLLER: &str = "pv.kubernetes.io/bound-by-controller";
/// The finalizer that holds a deleted PVC while a pod uses it.
pub const CLAIM_PROTECTION: &str = "kubernetes.io/pvc-protection";
pub const SELECTED_NODE: &str = "volume.kubernetes.io/selected-node";
pub const DEFAULT_CLASS: &str = "storageclass.kubernetes.io/is-default-class";
pub const REVISION: &str = "controller-revision-hash";
pub const DEFAULT_CONTAINER: &str = "kubectl.kubernetes.io/default-container";
pub const LEGACY_CLASS: &str = "volume.beta.kubernetes.io/storage-class";
pub const OUT_OF_SERVICE: &str = "node.kubernetes.io/out-of-service";
pub const HOSTNAME: &str = "kubernetes.io/hostname";
pub const OS: &str = "kubernetes.io/os";
pub const POD_NAME: &str = "statefulset.kubernetes.io/pod-name";
pub const ZONE: &str = "topology.kubernetes.io/zone";
pub const POD_SECURITY: &str = "pod-security.kubernetes.io/enforce";

/// A request label counts with any value but `false`.
pub fn is_request(value: Option<&str>) -> bool {
    value.is_some_and(|value| !value.eq_ignore_ascii_case("false"))
}

/// The keep annotation errs towards keeping, so it reads like a request label.
pub fn is_keep(value: Option<&str>) -> bool {
    is_request(value)
}
