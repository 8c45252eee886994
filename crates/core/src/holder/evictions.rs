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
    if pod.is_some_and(|pod| !pod.is_live() || pod.meta.deleting || is_own(pod)) {
        return (Answer::Allow, Vec::new());
    }
    // A drain asks by name, so it keeps asking after the pod has left its node or been created again.
    let latest = operations.iter().max_by_key(|op| op.meta.created);
    let operated_on = latest.and_then(|op| op.status.node.as_deref());
    let pending = pod.filter(|pod| pod.node.is_none()).into_iter();
    let tied_to = (pending.flat_map(|pod| world.claims_of(pod))).filter_map(|pvc| {
        Some(
            &*world
                .node_at(world.volume_of(pvc)?.host.as_ref()?)?
                .meta
                .name,
        )
    });
    let former = operated_on
        .into_iter()
        .chain(tied_to)
        .filter(|_| uid.is_none());
    let names = Vec::from_iter(
        pod.and_then(|pod| pod.node.as_deref())
            .into_iter()
            .chain(former),
    );
    let mut nodes = names.iter().filter_map(|name| world.get("", name));
    // A pod that nothing restarts has to go before its PVC can be moved.
    let is_in_the_way = pod.is_some_and(|pod| !pod.claims.is_empty() && !is_restarted(world, pod));
    let answer = (nodes.find_map(|node| answer_for(inputs, node)))
        .filter(|answer| !is_in_the_way || matches!(answer, Answer::Open(..)));
    let reads = names.iter().map(|name| Read::one(Kind::Node, "", name));
    (answer.unwrap_or(Answer::Allow), reads.collect())
}

fn answer_for(inputs: Inputs, node: &Node) -> Option<Answer> {
    let holder = Holder::of(inputs.world, inputs.settings, &node.meta.name);
    if holder.is_known_to_drain() || !needs::is_draining(inputs.world, node) {
        return None;
    }
    let volumes = Some(needs::volumes_on(inputs, node, holder.budget, true))
        .filter(|volumes| !volumes.is_empty())?;
    let message = why_held(node, &volumes);
    Some(match holder.budget {
        Some(_) => Answer::Retry(message),
        None => Answer::Open(Box::new(manifest::budget(inputs, node, &volumes)), message),
    })
}
