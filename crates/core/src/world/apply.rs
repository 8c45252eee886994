//! What the API server makes of a write, for the models of it in the forecast and the simulator.
//!
//! Each model keeps its own store, gives out UIDs and versions, and stands in for the controllers
//! that react to a write.

use std::sync::Arc;

use k8s_openapi::apimachinery::pkg::util::intstr::IntOrString;

use super::views::{
    Budget, Instance, Meta, Object, Operation, Owner, Volume, VolumePhase, quantity,
};
use super::{Binding, Effect, Guard, Kind, Pairs, Text, VolumeEdit};
use reseat_api::keys;

/// The answer 404 or 409: the object has gone or changed, or the name is taken.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Stale;

impl Effect {
    /// What the name of its target holds after this write, given what it holds before. A new object
    /// has no UID yet. An eviction counts as one that the PodDisruptionBudgets allow.
    pub fn apply(&self, found: Option<&Object>) -> Result<Option<Object>, Stale> {
        match (self.creation(), found) {
            (Some(new), None) => Ok(Some(new)),
            (None, Some(old)) if self.is_meant_for(old.meta()) => self.change(old.clone()),
            _ => Err(Stale),
        }
    }

    fn is_meant_for(&self, meta: &Meta) -> bool {
        let required = self.precondition();
        required.uid.is_none_or(|uid| *uid == meta.uid)
            && required
                .version
                .is_none_or(|version| version == meta.version)
    }

    /// The object that it creates, if it does.
    fn creation(&self) -> Option<Object> {
        let (kind, namespace, name) = self.target();
        let meta = || Meta {
            namespace: namespace.clone(),
            name: name.clone(),
            generation: 1,
            ..Meta::default()
        };
        Some(match self {
            Self::CreateOperation { spec, .. } => Object::from(Operation {
                meta: Meta {
                    finalizers: [keys::OPERATION_FINALIZER.into()].into(),
                    ..meta()
                },
                spec: (**spec).clone(),
                status: Default::default(),
            }),
            Self::SetLedger {
                current: None,
                ledger,
                ..
            } => Object::from(Instance {
                meta: meta(),
                ledger: ledger.clone(),
                ..Instance::default()
            }),
            Self::CreateClaim { manifest, .. }
            | Self::CreateMover { manifest, .. }
            | Self::CreateHolder { manifest, .. } => {
                Object::decode(kind, &manifest.to_string()).ok()?
            }
            Self::PutGuard(None, guard) => {
                let mut budget = Budget {
                    meta: meta(),
                    ..Budget::default()
                };
                put_guard(&mut budget, guard);
                budget.into()
            }
            _ => return None,
        })
    }

    fn change(&self, mut object: Object) -> Result<Option<Object>, Stale> {
        match (self, &mut object) {
            (Self::Evict(_) | Self::Delete(_), _) => return Ok(object.deleted()),
            (Self::DeleteNow(_), _) => {
                return Ok(object
                    .deleted()
                    .filter(|object| !object.meta().finalizers.is_empty()));
            }
            (Self::SetTolerations(_, all), Object::Pod(it)) => {
                Arc::make_mut(it).placement.set_tolerations(all)
            }
            (Self::SetFinalizers(_, names), _) => {
                return Ok(object.with_finalizers(names[..].into()));
            }
            (Self::SetLabels(_, edits), object) => {
                let meta = object.meta_mut();
                meta.labels = edited(&meta.labels, edits);
                for (key, is_inborn) in keys::REQUESTS.iter().zip(&mut meta.created_with) {
                    *is_inborn &= edits.iter().all(|(edited, _)| edited != key);
                }
            }
            (Self::SetOperationStatus(_, status), Object::Operation(it)) => {
                Arc::make_mut(it).status = (**status).clone()
            }
            (Self::FollowPod(_, uid), Object::Operation(it)) => {
                Arc::make_mut(it).spec.pod_uid = uid.to_string()
            }
            (Self::Expand(_, bytes), Object::Claim(it)) => {
                let claim = Arc::make_mut(it);
                (claim.request.bytes, claim.size) =
                    (*bytes, Text::from(&quantity::of_bytes(*bytes)));
            }
            (Self::SetFieldManagers(..), object) => object.meta_mut().reseat_manages_spec = false,
            (Self::SetPolicyStatus(_, status), Object::Policy(it)) => {
                Arc::make_mut(it).status = (**status).clone()
            }
            (Self::SetLedger { ledger, .. }, Object::Instance(it)) => {
                Arc::make_mut(it).ledger = ledger.clone()
            }
            (Self::SetGate(_, open), Object::Pod(it)) => Arc::make_mut(it).gate_open = Some(*open),
            (Self::EditVolume(_, edit), Object::Volume(it)) => edit_volume(Arc::make_mut(it), edit),
            (Self::PutGuard(_, guard), Object::Budget(it)) => put_guard(Arc::make_mut(it), guard),
            (Self::Nudge(_, at), object) => {
                let meta = object.meta_mut();
                let value = at.map(|time| time.to_string());
                meta.annotations = edited(&meta.annotations, &[(keys::HAND_OVER, value)]);
            }
            (Self::CallHook(_) | Self::Order(..), _) => {}
            // The object can no longer be decoded.
            _ => return Err(Stale),
        }
        Ok(Some(object))
    }
}

impl Object {
    /// What is left of it after a deletion: nothing, or itself as Terminating.
    pub fn deleted(mut self) -> Option<Self> {
        // Kubernetes gives every live PVC this finalizer, so the models need not.
        let is_live_claim = self.kind() == Kind::Claim && !self.meta().deleting;
        let mut finalizers = self.meta().finalizers.to_vec();
        if is_live_claim && finalizers.iter().all(|name| name != keys::CLAIM_PROTECTION) {
            finalizers.insert(0, keys::CLAIM_PROTECTION.into());
        }
        self.meta_mut().deleting = true;
        self.with_finalizers(finalizers.into())
    }

    /// What is left of it once the finalizers that `goes` picks are removed.
    pub fn without_finalizers(self, goes: impl Fn(&str) -> bool) -> Option<Self> {
        let staying = self.meta().finalizers.iter().filter(|name| !goes(name));
        let staying = staying.cloned().collect();
        self.with_finalizers(staying)
    }

    /// A deleted object goes with its last finalizer, but a pod on a node waits for its kubelet, and
    /// a bound PV for its PVC.
    fn with_finalizers(mut self, finalizers: Box<[Text]>) -> Option<Self> {
        let is_held = match &self {
            _ if !finalizers.is_empty() => true,
            Self::Pod(pod) => pod.node.is_some(),
            Self::Volume(volume) => volume.phase == VolumePhase::Bound,
            _ => false,
        };
        self.meta_mut().finalizers = finalizers;
        (is_held || !self.meta().deleting).then_some(self)
    }
}

fn edit_volume(volume: &mut Volume, edit: &VolumeEdit) {
    volume.meta.annotations = edited(&volume.meta.annotations, &edit.annotations);
    if let Some(policy) = &edit.reclaim_policy {
        volume.reclaim_policy = policy.clone();
    }
    match &edit.binding {
        Binding::Unchanged => {}
        Binding::Free => volume.claim_ref = None,
        Binding::Reserve => volume.claim_ref.get_or_insert_default().uid = None,
        Binding::Lock(claim) => volume.claim_ref = Some(claim.clone()),
    }
}

fn put_guard(budget: &mut Budget, guard: &Guard) {
    budget.meta.labels = Pairs::from_iter([(keys::CONTROLLER_ID, &*guard.controller_id)]);
    budget.meta.owner = Some(Arc::new(Owner {
        api_version: Kind::Deployment.api_version().into(),
        kind: Kind::Deployment.name().into(),
        name: guard.deployment.name.clone(),
        uid: guard.deployment.uid.clone(),
        controller: true,
    }));
    let spec = &mut budget.spec;
    spec.selector = Some(guard.selector.clone());
    (spec.min_available, spec.max_unavailable) = (Some(IntOrString::Int(1)), None);
    spec.unhealthy_pod_eviction_policy = "AlwaysAllow".into();
}

/// `pairs` with these keys set, or with None removed.
pub fn edited<'a>(pairs: &'a Pairs, edits: &[(&'a str, Option<impl AsRef<str> + 'a>)]) -> Pairs {
    let kept = pairs
        .iter()
        .filter(|(key, _)| edits.iter().all(|edit| edit.0 != *key));
    let set = edits
        .iter()
        .filter_map(|(key, value)| Some((*key, value.as_ref()?.as_ref())));
    let mut all: Vec<_> = kept.chain(set).collect();
    all.sort_unstable();
    all.into_iter().collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::world::Ref;
    use crate::world::views::{Claim, Pod};

    fn pin(object: &Object) -> Ref {
        Ref::new(object.kind(), object.meta())
    }

    fn delete(object: Object) -> Option<Object> {
        Effect::Delete(pin(&object)).apply(Some(&object)).unwrap()
    }

    #[test]
    fn a_deleted_claim_stays_while_any_finalizer_holds_it() {
        const OURS: &str = "example.com/hold";
        for [first, last] in [
            [OURS, keys::CLAIM_PROTECTION],
            [keys::CLAIM_PROTECTION, OURS],
        ] {
            let mut claim = Claim::default();
            claim.meta.finalizers = [OURS.into()].into();
            let claim = delete(claim.into()).unwrap();
            let claim = claim.without_finalizers(|name| name == first).unwrap();
            let claim = delete(claim).unwrap();
            assert!(claim.meta().deleting);
            assert_eq!(*claim.meta().finalizers, [last]);
            let let_go = Effect::SetFinalizers(pin(&claim), Vec::new());
            assert_eq!(let_go.apply(Some(&claim)), Ok(None));
        }
    }

    #[test]
    fn only_a_pod_on_a_node_waits_for_a_kubelet() {
        let pod = |node: Option<&str>| {
            Object::from(Pod {
                node: node.map(Text::from),
                ..Pod::default()
            })
        };
        assert_eq!(delete(pod(None)), None);
        assert!(delete(pod(Some("a"))).unwrap().meta().deleting);
    }

    #[test]
    fn a_write_misses_what_has_changed_gone_or_taken_the_name() {
        let claim = Object::from(Claim::default());
        let (mut changed, mut namesake) = (claim.clone(), claim.clone());
        changed.meta_mut().version += 1;
        namesake.meta_mut().uid = "another".into();
        for found in [Some(&changed), Some(&namesake), None] {
            assert_eq!(Effect::Delete(pin(&claim)).apply(found), Err(Stale));
        }
        let create = Effect::SetLedger {
            namespace: "a".into(),
            name: "b".into(),
            current: None,
            ledger: Vec::new(),
        };
        let made = create.apply(None).unwrap();
        assert_eq!(create.apply(made.as_ref()), Err(Stale));
    }
}
