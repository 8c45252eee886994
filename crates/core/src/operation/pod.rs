//! The pod's reconciler: it opens operations, and keeps the gate and reseat's labels right.

use super::replica::consent::Consent;
use super::stamps::{stamp_edits, strip_requests_from_creation};
use super::{opening, plan};
use crate::rebind;
use crate::world::views::{Assigned, Operation, Pod, View};
use crate::world::{Decision, Effect, Inputs, World};
use reseat_api::{Phase, ReplaceMode, keys};

pub fn decide(inputs: Inputs, namespace: &str, name: &str) -> Decision {
    let (world, id) = (inputs.world, &*inputs.settings.controller_id);
    let Some(pod) = world.get::<Pod>(namespace, name) else {
        return Decision::DONE;
    };
    if let Some(decision) = rebind::release_unless(world, pod, |op| plan::needs_pod(op, pod)) {
        return decision;
    }
    let label = |key: &str| pod.meta.labels.get(key);
    let consent = Consent::of(world, &pod.meta);
    let operation = operation_on(world, pod);
    let is_moved_without_policy = consent.is_none()
        && operation.is_some_and(|op| op.status.without_policy && op.is_assigned_to(id));
    if !Consent::manages(consent, pod, id) && !is_moved_without_policy {
        return Decision::DONE;
    }
    let phase = operation.map(Operation::phase);
    // In a rollback, the pod's eviction may be denied for a long time.
    let is_rolling_back = operation.is_some_and(|op| op.status.rolled_back);
    let is_leaving = pod.meta.deleting
        || matches!(phase, Some(Phase::Draining | Phase::Removing)) && !is_rolling_back;
    if pod.is_gated_out() && !is_leaving && !pod.is_finished() {
        return Decision::act(Effect::SetGate(pod.pin(), true)).confirmed_if(pod.is_gate_closed());
    }
    let request = consent.filter(|_| !pod.meta.deleting);
    if let Some(decision) = request.and_then(|consent| {
        strip_requests_from_creation(pod).or_else(|| opening::for_pod(inputs, consent, pod))
    }) {
        return decision;
    }
    // The controller-id label stays during an operation. Without it, no instance would reopen the gate or
    // remove the phase label.
    let replace_mode = consent.map(|consent| consent.replace_mode(pod.meta.has_keep()));
    let replace_mode = replace_mode.or(phase.map(|_| ReplaceMode::Never));
    let mut edits = stamp_edits(label, replace_mode.map(|mode| (id, mode)));
    let phase = phase.map(Phase::as_str);
    if label(keys::PHASE) != phase {
        edits.push((keys::PHASE, phase.map(String::from)));
    }
    if edits.is_empty() {
        return Decision::DONE;
    }
    // The webhook of another replica may know a policy that has not reached this cache.
    Decision::act(Effect::SetLabels(pod.pin(), edits)).confirmed_if(consent.is_none())
}

/// The open operation that acts on exactly this pod or, failing that, waits for it as its successor.
fn operation_on<'a>(world: &'a World, pod: &'a Pod) -> Option<&'a Operation> {
    let open = || {
        (world.operations_on(&pod.meta.namespace, &pod.meta.name))
            .filter(|op| op.is_open() && op.is_pinned())
    };
    let awaits = |op: &&Operation| {
        (op.status.successor.as_ref()).is_some_and(|successor| pod.meta.uid == successor.uid)
    };
    let acting = open().filter(|op| op.acts_on(pod));
    (acting.max_by_key(|op| op.phase().precedence())).or_else(|| open().find(awaits))
}
