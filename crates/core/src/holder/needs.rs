//! Which of a node's live data the holder waits for.

use crate::live_data::{self, LiveVolume, bound_claim};
use crate::operation::{Subject, retirement};
use crate::placement::Topology;
use crate::world::views::{Assigned, Budget, Host, Node, Operation, Policy};
use crate::world::{Inputs, World};
use reseat_api::{Action, Phase, Trigger, default_retire_taints, keys};

/// A quick test that needs no policy.
pub fn may_be_retired(node: &Node) -> bool {
    let has_sign =
        node.has_retire_label() || node.is_cordoned_in_managed_pool() || !node.taints.is_empty();
    has_sign && !node.is_opted_out() && !node.is_out_of_service()
}

/// Whether it has a retire taint: a default one, or any policy's.
pub fn has_retire_taint(world: &World, node: &Node) -> bool {
    node.taints
        .iter()
        .any(|taint| is_retire_taint(world, &taint.key))
}

pub fn is_retire_taint(world: &World, key: &str) -> bool {
    let has_key = |taints: &[String]| taints.iter().any(|taint| taint == key);
    has_key(&default_retire_taints())
        || world
            .all_policies()
            .any(|policy| has_key(&policy.spec.retire_taints))
}

pub fn is_draining(world: &World, node: &Node) -> bool {
    node.cordoned || has_retire_taint(world, node)
}

/// The volumes that hold the node, whose holder has this `budget`. In a managed pool a cordon counts only if
/// the node `is_drained`, or an eviction has already opened an operation.
pub fn volumes_on<'a>(
    inputs: Inputs<'a>,
    node: &Node,
    budget: Option<&Budget>,
    is_drained: bool,
) -> Vec<LiveVolume<'a>> {
    let (world, id) = (inputs.world, &inputs.settings.controller_id);
    if !may_be_retired(node) || inputs.settings.mover_image.is_none() {
        return Vec::new();
    }
    let is_marked = node.has_retire_label() || has_retire_taint(world, node);
    let operations = || {
        (world.all::<Operation>("")).filter(|op| {
            op.is_assigned_to(id) && op.status.node.as_deref() == Some(&node.meta.name)
        })
    };
    let has_eviction = || {
        is_drained || operations().any(|op| op.is_open() && op.spec.trigger == Trigger::NodeRetired)
    };
    if !(is_marked || node.is_cordoned_in_managed_pool() && has_eviction()) {
        return Vec::new();
    }
    // A move that has failed leaves its data where it was, although a person asked to take it away.
    let failed_moves = operations()
        .filter(|op| op.is_move() && op.phase() != Phase::Succeeded && !op.is_cancel_requested());
    let left_behind = Vec::from_iter(
        failed_moves
            .flat_map(|op| &op.status.claims)
            .flat_map(|pin| &pin.volume),
    );
    let is_evacuated =
        node.has_retire_label() && node.meta.labels.get(keys::EVACUATED_BY) == Some(id);
    let listed = budget.and_then(|budget| budget.meta.annotations.get(keys::HELD_VOLUMES));
    let holds = |live: &LiveVolume| {
        let uid = &live.volume.meta.uid;
        live.operation.is_some_and(|op| op.is_assigned_to(id))
            || left_behind.iter().any(|pv| *uid == pv.uid)
            || listed.is_some_and(|list| list.split(',').any(|listed| uid == listed))
            || is_taken_off(inputs, node, live)
    };
    let mut live = live_data::on(
        world,
        &Topology::of(world, true),
        &[&*node.meta.name].into(),
    );
    live.retain(|live| is_evacuated || live.node.is_some() && holds(live));
    live
}

/// Whether a policy of this instance moves or replaces the volume, at the latest once the node is cordoned.
fn is_taken_off(inputs: Inputs, node: &Node, live: &LiveVolume) -> bool {
    let (world, namespace) = (inputs.world, &live.claim.namespace);
    let is_ours = |policy: &Policy| {
        policy.meta.namespace == *namespace && policy.is_assigned_to(&inputs.settings.controller_id)
    };
    let Some(claim) = bound_claim(world, live.volume).filter(|_| world.all_policies().any(is_ours))
    else {
        return false;
    };
    if !world.has_pods_of(namespace) {
        return true;
    }
    let subject = Subject::of_claim(world, claim);
    let Some(consent) = subject.consent().filter(|consent| consent.is_for(inputs)) else {
        return false;
    };
    let is_retired = node.has_retire_label() || retirement::has_retire_taint(node, consent.policy);
    let is_hit = |action, host: &Host| {
        host.is(node)
            && (is_retired || action == Action::Move && node.is_cordoned_in_managed_pool())
    };
    retirement::operation_for(world, consent, &subject, is_hit)
        .is_some_and(|spec| spec.claims.iter().any(|name| claim.meta.name == *name))
}
