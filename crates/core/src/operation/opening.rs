//! Opens an operation that a trigger calls for, once nothing stands in its way.

use super::replica::consent::Consent;
use super::replica::subject::Subject;
use super::replica::targets::host_of;
use super::replica::{retirement, triggers};
use super::request::work::yields_to_request;
use super::roll;
use crate::world::views::{Budget, Claim, Node, Pod, View};
use crate::world::{Decision, Inputs, Text, Verdict};
use reseat_api::{Action, OperationSpec, Reason, Trigger};

pub fn for_pod(inputs: Inputs, consent: Consent, pod: &Pod) -> Option<Decision> {
    let spec = [Trigger::Label, Trigger::NodeLost, Trigger::NodeRetired]
        .into_iter()
        .filter_map(|trigger| triggers::wanted(inputs.world, consent, pod, trigger))
        .find(|spec| is_due(inputs, consent, &pod.meta.namespace, Some(pod), spec))?;
    Some(open(inputs, pod, spec))
}

/// For a PVC that no pod uses. Only a retirement opens an operation on it.
pub fn for_claim(inputs: Inputs, claim: &Claim) -> Option<Decision> {
    let world = inputs.world;
    // Most unused PVCs are on nodes in service, so they should depend on little else.
    let node = world.node_at(&host_of(world, claim)?)?;
    if !node.cordoned && node.taints.is_empty() {
        return None;
    }
    let subject = Some(Subject::of_claim(world, claim)).filter(|subject| subject.pod.is_none())?;
    let consent = subject.consent().filter(|consent| consent.is_for(inputs))?;
    let spec = retirement::wanted(world, consent, &subject)?;
    (triggers::is_unused(world, &subject)
        && is_due(inputs, consent, &subject.namespace, None, &spec))
    .then(|| open(inputs, claim, spec))
}

pub fn open(inputs: Inputs, about: &impl View, spec: OperationSpec) -> Decision {
    let message = format!(
        "opening a {:?} operation (trigger: {:?})",
        spec.action, spec.trigger
    );
    Decision::announce(
        triggers::open(inputs.world, &about.meta().namespace, spec),
        Verdict::new(Reason::Opened, message).about(about),
    )
}

fn is_due(
    inputs: Inputs,
    consent: Consent,
    namespace: &Text,
    pod: Option<&Pod>,
    spec: &OperationSpec,
) -> bool {
    let world = inputs.world;
    let claims = || (spec.claims.iter()).filter_map(|name| world.get::<Claim>(namespace, name));
    let has_begun = || {
        let mut hosts = claims().filter_map(|claim| host_of(world, claim));
        hosts.any(|host| {
            (world.node_at(&host))
                .is_some_and(|node| has_retirement_begun(inputs, consent, node, pod, spec.action))
        })
    };
    let is_free = || {
        triggers::operations_on(world, namespace, spec).all(|other| {
            !other.phase().holds_replica()
                || roll::yields_to_others(world, other)
                || (spec.trigger == Trigger::Label && yields_to_request(world, other))
        })
    };
    // A Deployment creates its next pod while the previous pod's PVC is still being moved.
    let is_being_moved =
        || (spec.action == Action::Move || pod.is_none()) && claims().any(|pvc| pvc.meta.deleting);
    (spec.trigger != Trigger::NodeRetired || has_begun())
        && !is_being_moved()
        && is_free()
        && triggers::blocker(world, namespace, spec).is_none()
}

/// An autoscaler may take its taint back, and a cordon need not lead to a drain. So a running replica is
/// emptied under a taint, or moved off a cordoned node, only after an eviction.
fn has_retirement_begun(
    inputs: Inputs,
    consent: Consent,
    node: &Node,
    pod: Option<&Pod>,
    action: Action,
) -> bool {
    let settings = inputs.settings;
    let is_held = || {
        (inputs
            .world
            .get::<Budget>(&settings.namespace, &settings.holder_name(&node.meta.name)))
        .is_some()
    };
    let is_pending = pod.is_some_and(|pod| pod.node.is_none());
    match retirement::has_retire_taint(node, consent.policy) {
        _ if node.is_retired() || is_pending => true,
        true => action == Action::Move || pod.is_none(),
        false => is_held(),
    }
}
