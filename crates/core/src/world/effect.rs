//! Every change that a reconciler can ask for, as data. Each is one request.

use super::views::{ClaimRef, LedgerEntry, Ref};
use super::{HookCall, Kind, Read, Text};
use reseat_api::{OperationSpec, OperationStatus, PolicyStatus, Selector};

/// Labels or annotations to set, or with None to remove.
pub type Edits = Vec<(&'static str, Option<String>)>;

#[derive(Clone, Debug, PartialEq)]
pub enum Effect {
    CreateOperation {
        namespace: Text,
        name: Text,
        spec: Box<OperationSpec>,
    },
    SetOperationStatus(Ref, Box<OperationStatus>),
    /// Points an operation of a roll at its replica's present pod, or with an empty UID at none.
    FollowPod(Ref, Text),
    /// Asks for a larger size on a PVC.
    Expand(Ref, u64),
    SetFinalizers(Ref, Vec<Text>),
    /// Replaces a PVC's `managedFields`.
    SetFieldManagers(Ref, serde_json::Value),
    SetPolicyStatus(Ref, Box<PolicyStatus>),
    SetLabels(Ref, Edits),
    /// Opens (true) or closes a pod's traffic gate.
    SetGate(Ref, bool),
    Evict(Ref),
    Delete(Ref),
    CreateClaim {
        namespace: Text,
        name: Text,
        manifest: serde_json::Value,
    },
    /// The driver adds the key that the mover is to obey.
    CreateMover {
        namespace: Text,
        name: Text,
        manifest: serde_json::Value,
    },
    /// Creates a holder pod or its PodDisruptionBudget.
    CreateHolder {
        kind: Kind,
        namespace: Text,
        name: Text,
        manifest: serde_json::Value,
    },
    /// Deletes a holder or a mover that can do no harm, without waiting for its kubelet.
    DeleteNow(Ref),
    /// The pod's whole list. Kubernetes allows only additions.
    SetTolerations(Ref, serde_json::Value),
    /// Changes an annotation of an owner or a PVC, so that its controller looks again at once.
    /// None takes the annotation off.
    Nudge(Ref, Option<jiff::Timestamp>),
    EditVolume(Ref, VolumeEdit),
    /// Creates a guard, or repairs the one given.
    PutGuard(Option<Ref>, Guard),
    SetLedger {
        namespace: Text,
        name: Text,
        current: Option<Ref>,
        ledger: Vec<LedgerEntry>,
    },
    /// No write: its result lands in the world's `hook_results`.
    CallHook(HookCall),
    /// No write: the answer of this operation's movers lands in the world's `mover_answers`.
    Order(Ref, reseat_api::mover::Order),
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct VolumeEdit {
    pub annotations: Edits,
    pub reclaim_policy: Option<Text>,
    pub binding: Binding,
}

/// What becomes of a PV's `claimRef`.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Binding {
    #[default]
    Unchanged,
    /// Drop it: any PVC may bind.
    Free,
    /// Drop its UID: a PVC of the same namespace and name may bind.
    Reserve,
    /// Point it at this PVC. With a UID no other can bind, and none at all if that one is gone.
    Lock(ClaimRef),
}

/// A PodDisruptionBudget that keeps one pod of a Deployment up.
#[derive(Clone, Debug, PartialEq)]
pub struct Guard {
    pub name: Text,
    pub deployment: Ref,
    pub selector: Selector,
    pub controller_id: Text,
}

/// What the API server must find, or else refuse the write.
#[derive(Clone, Copy, Debug, Default)]
pub struct Precondition<'a> {
    pub uid: Option<&'a Text>,
    pub version: Option<u64>,
}

impl Effect {
    /// Every change to an object that exists is a compare-and-swap, except a nudge and the removal
    /// of a pod, whose status changes all the time. Creating needs none, because the name must be free.
    pub fn precondition(&self) -> Precondition<'_> {
        let (target, is_versioned) = match self {
            Self::Evict(target) | Self::Delete(target) => (target, target.kind != Kind::Pod),
            Self::Nudge(target, _) | Self::DeleteNow(target) => (target, false),
            Self::SetOperationStatus(target, _)
            | Self::FollowPod(target, _)
            | Self::Expand(target, _)
            | Self::SetFinalizers(target, _)
            | Self::SetFieldManagers(target, _)
            | Self::SetPolicyStatus(target, _)
            | Self::SetLabels(target, _)
            | Self::SetGate(target, _)
            | Self::SetTolerations(target, _)
            | Self::EditVolume(target, _)
            | Self::PutGuard(Some(target), _)
            | Self::SetLedger {
                current: Some(target),
                ..
            } => (target, true),
            Self::CreateOperation { .. }
            | Self::CreateClaim { .. }
            | Self::CreateMover { .. }
            | Self::CreateHolder { .. }
            | Self::Order(..)
            | Self::PutGuard(None, _)
            | Self::SetLedger { current: None, .. }
            | Self::CallHook(_) => return Precondition::default(),
        };
        Precondition {
            uid: Some(&target.uid),
            version: is_versioned.then_some(target.version),
        }
    }

    /// For logs and metric labels.
    pub fn name(&self) -> &'static str {
        match self {
            Self::CreateOperation { .. } => "create-operation",
            Self::SetOperationStatus(..) => "set-operation-status",
            Self::FollowPod(..) => "follow-pod",
            Self::Expand(..) => "expand-claim",
            Self::SetFinalizers(..) => "set-finalizers",
            Self::SetFieldManagers(..) => "set-field-managers",
            Self::SetPolicyStatus(..) => "set-policy-status",
            Self::SetLabels(..) => "set-labels",
            Self::SetGate(_, true) => "open-gate",
            Self::SetGate(_, false) => "close-gate",
            Self::Evict(_) => "evict-pod",
            Self::Delete(target) => match target.kind {
                Kind::Pod => "delete-pod",
                Kind::Claim => "delete-claim",
                Kind::Volume => "delete-volume",
                Kind::Budget => "delete-guard",
                _ => "delete-operation",
            },
            Self::CreateClaim { .. } => "create-claim",
            Self::Nudge(target, _) if target.kind == Kind::Claim => "nudge-binder",
            Self::Nudge(..) => "nudge-owner",
            Self::CreateMover { .. } => "create-mover",
            Self::CreateHolder { .. } => "create-holder",
            Self::DeleteNow(_) => "delete-mover",
            Self::SetTolerations(..) => "add-tolerations",
            Self::Order(..) => "order-pass",
            Self::EditVolume(..) => "edit-volume",
            Self::PutGuard(..) => "put-guard",
            Self::SetLedger { .. } => "set-ledger",
            Self::CallHook(_) => "call-hook",
        }
    }

    /// The kind, namespace and name of the object that it changes.
    pub fn target(&self) -> (Kind, &Text, &Text) {
        match self {
            Self::CreateOperation {
                namespace, name, ..
            } => (Kind::Operation, namespace, name),
            Self::SetLedger {
                namespace, name, ..
            } => (Kind::Instance, namespace, name),
            Self::CreateClaim {
                namespace, name, ..
            } => (Kind::Claim, namespace, name),
            Self::CreateMover {
                namespace, name, ..
            } => (Kind::Pod, namespace, name),
            Self::CreateHolder {
                kind,
                namespace,
                name,
                ..
            } => (*kind, namespace, name),
            Self::PutGuard(_, guard) => (Kind::Budget, &guard.deployment.namespace, &guard.name),
            Self::SetOperationStatus(target, _)
            | Self::FollowPod(target, _)
            | Self::Expand(target, _)
            | Self::SetFinalizers(target, _)
            | Self::SetFieldManagers(target, _)
            | Self::SetPolicyStatus(target, _)
            | Self::SetLabels(target, _)
            | Self::SetGate(target, _)
            | Self::SetTolerations(target, _)
            | Self::Evict(target)
            | Self::Delete(target)
            | Self::DeleteNow(target)
            | Self::Order(target, _)
            | Self::Nudge(target, _)
            | Self::EditVolume(target, _)
            | Self::CallHook(HookCall {
                operation: target, ..
            }) => (target.kind, &target.namespace, &target.name),
        }
    }

    /// Whether both do the same to the same object. Times and messages may differ, and so may
    /// the version of anything but a PV.
    pub fn is_same_write(&self, other: &Self) -> bool {
        let is_same_content = match (self, other) {
            (Self::SetOperationStatus(_, one), Self::SetOperationStatus(_, other)) => {
                let proof = |status: &OperationStatus| {
                    (status.copy.as_ref()).map(|copy| (copy.used, copy.withdrawing))
                };
                (one.phase, &one.reason, proof(one)) == (other.phase, &other.reason, proof(other))
                    && (&one.claims, &one.squatter_uid) == (&other.claims, &other.squatter_uid)
            }
            (Self::SetPolicyStatus(_, one), Self::SetPolicyStatus(_, other)) => {
                one.slots == other.slots
            }
            (Self::EditVolume(volume, one), Self::EditVolume(other_volume, other)) => {
                let keys = |edit: &VolumeEdit| {
                    Vec::from_iter(
                        edit.annotations
                            .iter()
                            .map(|(key, value)| (*key, value.is_some())),
                    )
                };
                // A PV that has changed may be bound to a PVC that the earlier reads did not show.
                volume.version == other_volume.version
                    && (&one.binding, &one.reclaim_policy)
                        == (&other.binding, &other.reclaim_policy)
                    && keys(one) == keys(other)
            }
            _ => self.name() == other.name(),
        };
        is_same_content
            && self.target() == other.target()
            && self.precondition().uid == other.precondition().uid
    }

    pub fn read_target(&self) -> Read {
        let (kind, namespace, name) = self.target();
        Read::one(kind, namespace, name)
    }
}
