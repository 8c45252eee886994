//! Estimates of the supply of spare PVs, for callers that look at too many pods to place each one.

use std::collections::BTreeMap;

use super::{Topology, is_provisioned, is_spare};
use crate::world::World;
use crate::world::views::{Node, Volume, VolumeRequest};

/// The number of unclaimed PVs in each class, whatever their size and node.
pub struct SpareCount<'a>(BTreeMap<&'a str, usize>);

impl<'a> SpareCount<'a> {
    pub fn of(world: &'a World) -> Self {
        let mut counts = BTreeMap::new();
        for pv in world.all::<Volume>("").filter(|pv| pv.claim_ref.is_none()) {
            *counts.entry(&*pv.class).or_default() += 1;
        }
        Self(counts)
    }

    /// Uses up a PV if the request needs one. False if none is left.
    pub fn take(&mut self, world: &World, request: &VolumeRequest) -> bool {
        match self.0.get_mut(request.class_name()) {
            _ if is_provisioned(world, request) => {}
            Some(count @ 1..) => *count -= 1,
            _ => return false,
        }
        true
    }
}

/// The size of the largest spare PV on a schedulable node, by class and by whether it is a block PV.
pub fn largest_spares<'a>(world: &'a World, topology: &Topology) -> BTreeMap<(&'a str, bool), u64> {
    let is_schedulable = |node: &Node| node.is_up() && !node.cordoned;
    let mut largest = BTreeMap::new();
    for pv in world.all::<Volume>("") {
        let node = pv.host.as_ref().map(|host| topology.node_at(host));
        if node.is_none_or(|node| node.is_some_and(is_schedulable)) && is_spare(world, pv) {
            let bytes = largest.entry((&*pv.class, pv.block)).or_insert(0);
            *bytes = pv.bytes.max(*bytes);
        }
    }
    largest
}
