//! A drain that listed its node's pods before the holder existed does not wait for the holder. So the webhook
//! refuses that drain's evictions until the data has left.

use super::{Holder, manifest, needs, why_held};
use crate::operation::{Answer, Consent, is_restarted};
use crate::world::views::{Assigned, Node, Operation, Pod};
use crate::world::{Inputs, Kind, Read, Text};

/// Whether it is worth reading the pod and the node of an eviction.
pub fn may_hold_evictions(inputs: Inputs) -> bool {
    let (world, settings) = (inputs.world, inputs.settings);
    let mut policies = world
        .all_policies()
        .filter(|policy| policy.is_assigned_to(&settings.controller_id));
    settings.mover_image.is_some()
        && (policies.any(|policy| {
            Consent {
                policy,
                rival: None,
            }
            .acts_on_retirement()
        }) || !super::held_nodes(world, settings).is_empty())
}

/// For an eviction that no operation holds. `pod` is the pod of that name, which the world may lack. The
/// answer stands only if it is the same after the fresh reads.
pub fn hold_eviction(
    inputs: Inputs,
    (namespace, name): (&str, &str),
    uid: Option<&str>,
    pod: Option<&Pod>,
) -> (Answer, Vec<Read>) {
    let world = inputs.world;
    let operations = Vec::from_iter(world.operations_on(&Text::from(namespace), &Text::from(name)));
    // reseat's own evictions name the UID.
    let is_own = |pod: &Pod| {
        uid.is_some()
            && (world.all::<Operation>(namespace))
                .any(|op| op.phase().is_removing() && op.acts_on(pod))
    };
    // A pod that nothing restarts has to go before its PVC can be moved.
    let is_exempt = |pod: &Pod| {
        !pod.is_live()
            || pod.meta.deleting
            || is_own(pod)
            || !pod.claims.is_empty() && !is_restarted(world, pod)
    };
    if pod.is_some_and(is_exempt) {
        return (Answer::Allow, Vec::new());
    }
    // The drain keeps asking for a pod that an operation has taken off its node.
    let removed = operations
        .iter()
        .filter(|op| uid.is_none() && op.status.committed_at.is_some());
    let former = removed
        .max_by_key(|op| op.status.committed_at)
        .and_then(|op| op.status.node.as_deref());
    let names = Vec::from_iter(
        pod.and_then(|pod| pod.node.as_deref())
            .into_iter()
            .chain(former),
    );
    let mut nodes = names.iter().filter_map(|name| world.get("", name));
    (
        nodes
            .find_map(|node| answer_for(inputs, node))
            .unwrap_or(Answer::Allow),
        names
            .iter()
            .map(|name| Read::one(Kind::Node, "", name))
            .collect(),
    )
}

fn answer_for(inputs: Inputs, node: &Node) -> Option<Answer> {
    let holder = Holder::of(inputs.world, inputs.settings, &node.meta.name);
    if holder.is_known_to_drain() || !needs::is_draining(inputs.world, node) {
        return None;
    }
    let claims = Some(needs::claims_on(inputs, node, true)).filter(|claims| !claims.is_empty())?;
    let message = why_held(node, &claims);
    Some(match holder.budget {
        Some(_) => Answer::Retry(message),
        None => Answer::Open(Box::new(manifest::budget(inputs.settings, node)), message),
    })
}
