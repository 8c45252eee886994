//! The pod's reconciler: it opens operations, and keeps the gate and reseat's labels right.

use super::plan;
use super::replica::consent::Consent;
use super::replica::triggers;
use super::request::work::yields_to_request;
use super::stamps::{stamp_edits, strip_requests_from_creation};
use crate::rebind;

use crate::world::views::{Claim, Node, Operation, Pod, View};
use crate::world::{Decision, Effect, Inputs, Verdict, World};
use reseat_api::{Action, OperationSpec, Phase, Reason, Trigger, keys};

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
    if !Consent::manages(consent, pod, id) {
        return Decision::DONE;
    }
    let operation = operation_on(world, pod);
    let phase = operation.map(Operation::phase);
    // In a rollback, the pod's eviction may be denied for a long time.
    let is_rolling_back = operation.is_some_and(|op| op.status.rolled_back);
    let is_leaving = pod.meta.deleting
        || matches!(phase, Some(Phase::Draining | Phase::Removing)) && !is_rolling_back;
    if pod.is_gated_out() && !is_leaving && !pod.is_finished() {
        return Decision::act(Effect::SetGate(pod.pin(), true)).confirmed_if(pod.is_gate_closed());
    }
    let request = consent.filter(|_| !pod.meta.deleting);
    if let Some(decision) = request
        .and_then(|consent| strip_requests_from_creation(pod).or_else(|| open(world, consent, pod)))
    {
        return decision;
    }
    let mut edits = stamp_edits(
        label,
        consent.map(|consent| (id, consent.replace_mode(pod.meta.has_keep()))),
    );
    // The controller-id label is removed last. Without it, no instance would reopen the gate or remove the
    // phase label.
    if consent.is_none() && phase.is_some() {
        edits.clear();
    }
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

fn open(world: &World, consent: Consent, pod: &Pod) -> Option<Decision> {
    // A retire taint waits for an eviction; only the label moves a replica by itself.
    let is_retired = || {
        let mut hosts = world
            .claims_of(pod)
            .filter_map(|claim| triggers::host_of(world, claim));
        hosts.any(|host| world.node_at(&host).is_some_and(Node::is_retired))
    };
    let is_free_for = |spec: &OperationSpec| {
        let mut others = world.operations_on(&pod.meta.namespace, &pod.meta.name);
        others.all(|other| {
            !other.phase().holds_replica()
                || super::roll::yields_to_others(world, other)
                || (spec.trigger == Trigger::Label && yields_to_request(world, other))
        })
    };
    // A Deployment creates its next pod while the previous pod's PVC is still being moved.
    let is_leaving = |name: &String| {
        world
            .get::<Claim>(&pod.meta.namespace, name)
            .is_some_and(|pvc| pvc.meta.deleting)
    };
    let spec = [Trigger::Label, Trigger::NodeLost, Trigger::NodeRetired]
        .into_iter()
        .filter_map(|trigger| triggers::wanted(world, consent, pod, trigger))
        .filter(|spec| spec.trigger != Trigger::NodeRetired || is_retired())
        .filter(|spec| spec.action != Action::Move || !spec.claims.iter().any(is_leaving))
        .find(|spec| is_free_for(spec) && triggers::blocker(world, pod, spec).is_none())?;
    let message = format!(
        "opening a {:?} operation (trigger: {:?})",
        spec.action, spec.trigger
    );
    let notice = Verdict::new(Reason::Opened, message).about(pod);
    Some(Decision::announce(triggers::open(world, pod, spec), notice))
}
