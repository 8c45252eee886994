//! Whether a PV's data depends on some nodes.

use std::collections::{BTreeSet, HashMap};

use crate::placement::Topology;
use crate::world::views::{Claim, Node, Volume, names_an_area};
use crate::world::{Text, World};
use reseat_api::keys;

pub enum Place {
    On(Text),
    Unknown,
    Elsewhere,
}

pub struct Locator<'a> {
    world: &'a World,
    topology: &'a Topology<'a>,
    nodes: &'a BTreeSet<&'a str>,
    /// The nodes that each node affinity allows. Many PVs have the same one.
    allowed: HashMap<Text, Vec<&'a Node>>,
}

pub fn bound_claim<'a>(world: &'a World, volume: &Volume) -> Option<&'a Claim> {
    let claim = volume.claim_ref.as_ref()?;
    (world.get(&claim.namespace, &claim.name)).filter(|pvc| volume.is_bound_to(pvc))
}

impl<'a> Locator<'a> {
    pub fn new(world: &'a World, topology: &'a Topology<'a>, nodes: &'a BTreeSet<&'a str>) -> Self {
        Self {
            world,
            topology,
            nodes,
            allowed: HashMap::new(),
        }
    }

    pub fn locate(&mut self, volume: &Volume) -> Place {
        let (world, topology, nodes) = (self.world, self.topology, self.nodes);
        let pvc = bound_claim(world, volume);
        // A pod shows where the data is, even if its node's labels have changed.
        let users = (pvc.into_iter())
            .flat_map(|pvc| world.pods_mounting(&pvc.meta.namespace, &pvc.meta.name));
        let mut names = Vec::from_iter(users.filter_map(|pod| pod.node.as_deref()));
        let (host, mut otherwise) = (topology.host_of(volume), Place::Elsewhere);
        match (&host, &volume.affinity, &volume.path) {
            (Some(host), ..) => match topology.nodes_with(&host.key, &host.value) {
                [] => names.push(&host.value),
                labelled => names.extend(labelled.iter().map(|node| &*node.meta.name)),
            },
            // Each of these nodes has a folder of its own at that path.
            (None, Some(affinity), Some(_)) => names.extend(
                self.allowed(affinity, volume)
                    .iter()
                    .map(|node| &*node.meta.name),
            ),
            (None, Some(_), None) if volume.has_affinity_for(names_an_area) => names.clear(),
            // Its driver keeps a copy on each of these nodes, and one that is up is enough.
            (None, Some(affinity), None) => {
                let mirrors = self.allowed(affinity, volume);
                let survives =
                    (mirrors.iter()).any(|node| node.is_up() && !nodes.contains(&*node.meta.name));
                names = Vec::from_iter(
                    mirrors
                        .iter()
                        .filter(|_| !survives)
                        .map(|node| &*node.meta.name),
                );
            }
            // Its pod may have written on another node before, and have an empty folder now.
            (None, None, Some(_)) => {
                match pvc.and_then(|pvc| pvc.meta.annotations.get(keys::SELECTED_NODE)) {
                    Some(node) => names.push(node),
                    None => otherwise = Place::Unknown,
                }
            }
            (None, None, None) => names.clear(),
        }
        (names.into_iter().find(|name| nodes.contains(name)))
            .map_or(otherwise, |name| Place::On(name.into()))
    }

    fn allowed(&mut self, affinity: &Text, volume: &Volume) -> &[&'a Node] {
        let nodes = self.topology.nodes();
        (self.allowed.entry(affinity.clone())).or_insert_with(|| {
            nodes
                .filter(|node| volume.is_reachable_from(node))
                .collect()
        })
    }
}
