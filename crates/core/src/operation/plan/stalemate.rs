//! After the commit a pod stays out of traffic, unless a PodDisruptionBudget would then never allow its
//! eviction.

use crate::owner;
use crate::world::World;
use crate::world::views::{Budget, Pod};

/// Whether a pod that a budget protects must serve again for that budget to recover.
pub fn needs_open_gate(world: &World, pod: &Pod) -> bool {
    pod.is_gated_out()
        && (blocks_higher_ordinals(world, pod) || may_deadlock_with_a_peer(world, pod))
}

/// An OrderedReady StatefulSet creates no pod above an unready one.
fn blocks_higher_ordinals(world: &World, pod: &Pod) -> bool {
    let meta = &pod.meta;
    owner::of(world, pod).starts_after(&meta.name).any(|name| {
        let later = world.get::<Pod>(&meta.namespace, &name);
        later.is_none_or(|later| later.node.is_none())
    })
}

/// Another committed pod is out of traffic under the same budget, so each may wait for the other. A
/// budget does not stop a Pending pod's commit, and such a pod can start running afterwards.
fn may_deadlock_with_a_peer(world: &World, pod: &Pod) -> bool {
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
