//! Whether a node has room for new PVs, according to CSIStorageCapacity.

use std::collections::BTreeSet;

use super::PodClaim;
use crate::world::World;
use crate::world::views::{Capacity, Node, Volume};

/// The PVs in `freed` count as deleted. A class without any CSIStorageCapacity has no limit.
pub fn has_room(world: &World, claims: &[PodClaim], freed: &[&Volume], node: &Node) -> bool {
    let unbound = claims.iter().filter(|pvc| pvc.volume.is_none());
    let requests = unbound.map(|pvc| &pvc.claim.request);
    let class_has_room = |class: &str| {
        let needed = (requests
            .clone()
            .filter(|request| request.class_name() == class))
        .fold(0u64, |sum, request| sum.saturating_add(request.bytes));
        let freed = (freed
            .iter()
            .filter(|pv| pv.class == class && pv.is_reachable_from(node)))
        .fold(0u64, |sum, pv| sum.saturating_add(pv.bytes));
        let pools = world.all::<Capacity>("");
        let mut pools = pools.filter(|pool| pool.class == class).peekable();
        pools.peek().is_none()
            || pools.any(|pool| pool.covers(node) && pool.bytes.saturating_add(freed) >= needed)
    };
    let classes = BTreeSet::from_iter(requests.clone().map(|request| request.class_name()));
    world.is_blind_to_nodes || classes.into_iter().all(class_has_room)
}
