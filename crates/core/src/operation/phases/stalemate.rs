//! Past the commit a pod stays out of traffic, unless that could keep its own removal waiting for
//! a PodDisruptionBudget for ever.

use crate::owner;
use crate::world::World;
use crate::world::views::{Budget, Pod};

/// Whether a pod that a budget protects must serve again for that budget to recover.
pub fn needs_open_gate(world: &World, pod: &Pod) -> bool {
    pod.is_gated_out() && (holds_up_its_set(world, pod) || shares_its_plight(world, pod))
}

/// An OrderedReady set brings back no replica above an unready one.
fn holds_up_its_set(world: &World, pod: &Pod) -> bool {
    let meta = &pod.meta;
    owner::of(world, pod).starts_after(&meta.name).any(|name| {
        let later = world.get::<Pod>(&meta.namespace, &name);
        later.is_none_or(|later| later.node.is_none())
    })
}

/// Another committed pod is out of traffic under the same budget, so each may wait for the other. A
/// budget does not stop a Pending pod's commit, and such a pod can start running afterwards.
fn shares_its_plight(world: &World, pod: &Pod) -> bool {
    let namespace = &pod.meta.namespace;
    let is_stuck_too = |peer: &&Pod| {
        peer.meta.uid != pod.meta.uid
            && peer.is_gated_out()
            && !peer.meta.deleting
            && (world.operations_on(namespace, &peer.meta.name))
                .any(|op| op.phase().is_removing() && op.acts_on(peer))
    };
    world.all(namespace).filter(is_stuck_too).any(|peer| {
        (world.all::<Budget>(namespace))
            .any(|budget| budget.covers(&pod.meta.labels) && budget.covers(&peer.meta.labels))
    })
}
