//! An estimate of where many pods go with their data, in little time for each. It sees a pod's own rules,
//! its owner's other pods, spare PVs and storage capacity.

use std::collections::HashMap;

use super::rules::Neighbour;
use super::{PodClaim, Topology, admitted, bind_spares, has_room, is_spare};
use crate::world::views::{Capacity, Claim, Meta, Node, Pod, Volume};
use crate::world::{Text, World};

pub struct Batch<'a> {
    world: &'a World,
    nodes: Vec<&'a Node>,
    /// By namespace and owner name. A pod that has been placed is listed on its new node.
    peers: HashMap<(Text, Text), Vec<Neighbour<'a>>>,
    /// By node, the smallest first. Those that are not local are under None.
    spares: HashMap<Option<&'a str>, Vec<&'a Volume>>,
    /// The PVCs that have been placed on each node.
    placed: HashMap<&'a str, Vec<Claim>>,
    has_capacities: bool,
}

fn owner_of(pod: &Pod) -> Option<(Text, Text)> {
    Some((
        pod.meta.namespace.clone(),
        pod.meta.owner.as_ref()?.name.clone(),
    ))
}

impl<'a> Batch<'a> {
    pub fn new(world: &'a World, topology: &Topology<'a>) -> Self {
        let (mut peers, mut spares) = (
            HashMap::<_, Vec<_>>::new(),
            HashMap::<_, Vec<&Volume>>::new(),
        );
        for pod in world.all::<Pod>("").filter(|pod| pod.is_live()) {
            if let Some((owner, node)) = owner_of(pod).zip(world.node_of(pod)) {
                peers.entry(owner).or_default().push((pod, node));
            }
        }
        for pv in world.all::<Volume>("").filter(|pv| is_spare(world, pv)) {
            let node = pv.host.as_ref().and_then(|host| topology.node_at(host));
            spares
                .entry(node.map(|node| &*node.meta.name))
                .or_default()
                .push(pv);
        }
        spares
            .values_mut()
            .for_each(|pool| pool.sort_by_key(|pv| pv.bytes));
        Self {
            world,
            nodes: world.all("").collect(),
            peers,
            spares,
            placed: HashMap::new(),
            has_capacities: world.all::<Capacity>("").next().is_some(),
        }
    }

    /// A node that is not labelled for retirement, and can run `pod` with new PVs for the `moved` PVCs.
    pub fn place(&mut self, pod: &Pod, moved: &[&Claim]) -> Option<&'a Node> {
        let (world, owner) = (self.world, owner_of(pod));
        let unbound = Vec::from_iter(moved.iter().map(|pvc| Claim {
            meta: Meta {
                name: pvc.meta.name.clone(),
                ..Meta::default()
            },
            request: pvc.request.clone(),
            ..Claim::default()
        }));
        let staying = (world.claims_of(pod))
            .filter(|pvc| moved.iter().all(|other| other.meta.name != pvc.meta.name));
        let mut claims = Vec::from_iter(unbound.iter().map(|pvc| PodClaim::new(pvc, None)));
        claims.extend(
            staying.filter_map(|pvc| Some(PodClaim::new(pvc, Some(world.volume_of(pvc)?)))),
        );
        let mut peers = owner
            .as_ref()
            .and_then(|owner| self.peers.remove(owner))
            .unwrap_or_default();
        let own = (peers
            .iter()
            .position(|(peer, _)| peer.meta.name == pod.meta.name))
        .map(|at| peers.swap_remove(at));
        let mut nodes = admitted(&pod.placement.filter_nodes(&pod.meta, &self.nodes, &peers));
        nodes.retain(|node| {
            !node.has_retire_label() && claims.iter().all(|pvc| pvc.is_usable_on(world, node))
        });
        let mut peers_on: HashMap<&str, usize> = HashMap::new();
        for (_, node) in &peers {
            *peers_on.entry(&node.meta.name).or_default() += 1;
        }
        nodes.sort_by_cached_key(|node| {
            (
                peers_on.get(&*node.meta.name),
                self.placed.get(&*node.meta.name).map(Vec::len),
            )
        });
        let node = nodes
            .into_iter()
            .find(|node| self.take_storage(&claims, node));
        if let Some(node) = node {
            self.placed
                .entry(&node.meta.name)
                .or_default()
                .extend(unbound.iter().cloned());
        }
        peers.extend(own.map(|(pod, before)| (pod, node.unwrap_or(before))));
        self.peers.extend(owner.map(|owner| (owner, peers)));
        node
    }

    /// Whether the node has storage for the PVCs. If so, the spare PVs that they need are used up.
    fn take_storage(&mut self, claims: &[PodClaim], node: &'a Node) -> bool {
        let name = &*node.meta.name;
        let has_room = || {
            let earlier = self
                .placed
                .get(name)
                .into_iter()
                .flatten()
                .map(|pvc| PodClaim::new(pvc, None));
            has_room(
                self.world,
                &Vec::from_iter(earlier.chain(claims.iter().copied())),
                &[],
                node,
            )
        };
        if self.has_capacities && !has_room() {
            return false;
        }
        let pools = [Some(name), None];
        let pool = Vec::from_iter(
            pools
                .iter()
                .filter_map(|key| self.spares.get(key))
                .flatten()
                .copied(),
        );
        let Some(taken) = bind_spares(self.world, claims, &pool, node) else {
            return false;
        };
        for key in pools {
            if let Some(pool) = self.spares.get_mut(&key) {
                pool.retain(|pv| {
                    taken
                        .iter()
                        .all(|(_, other)| other.meta.name != pv.meta.name)
                });
            }
        }
        true
    }
}
