//! Whether a PV's data depends on some nodes. The holder asks this of every PV, so it looks little up.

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
    /// For the namespace and name of each PVC that is mounted on one of the nodes, that node.
    mounts: HashMap<(&'a str, &'a str), &'a str>,
    /// The result for a node affinity, with or without a path. Many PVs have the same one.
    known: HashMap<(Text, bool), Tie>,
}

#[derive(Clone)]
enum Tie {
    /// Its data is on a node's disk: perhaps on this one of the nodes.
    Local(Option<Text>),
    /// Its data is elsewhere, or on this one of the nodes and no other that is up.
    Remote(Option<Text>),
}

pub fn bound_claim<'a>(world: &'a World, volume: &Volume) -> Option<&'a Claim> {
    let claim = volume.claim_ref.as_ref()?;
    (world.get(&claim.namespace, &claim.name)).filter(|pvc| volume.is_bound_to(pvc))
}

impl<'a> Locator<'a> {
    pub fn new(world: &'a World, topology: &'a Topology<'a>, nodes: &'a BTreeSet<&'a str>) -> Self {
        let pods = (world.scheduled_pods())
            .filter(|(pod, node)| nodes.contains(&***node) && pod.meta.mover_of().is_none());
        let mounts = pods.flat_map(|(pod, node)| {
            (pod.claims.iter()).map(move |claim| ((&*pod.meta.namespace, &**claim), &**node))
        });
        Self {
            world,
            topology,
            nodes,
            mounts: mounts.collect(),
            known: HashMap::new(),
        }
    }

    pub fn locate(&mut self, volume: &Volume) -> Place {
        let (world, has_path) = (self.world, volume.path.is_some());
        // No pod writes to it, and any node can mount it, so every node has the same files.
        if volume.affinity.is_none() && volume.modes.names() == ["ReadOnlyMany"] {
            return Place::Elsewhere;
        }
        let tie = match &volume.affinity {
            Some(affinity) if volume.host.is_none() => {
                let key = (affinity.clone(), has_path);
                let tie = (self.known.get(&key).cloned()).unwrap_or_else(|| self.tie(volume));
                self.known.entry(key).or_insert(tie).clone()
            }
            Some(_) => self.tie(volume),
            None if has_path => Tie::Local(None),
            None => Tie::Remote(None),
        };
        // A pod shows where the data is, even if its node's labels have changed.
        let mounted = || {
            let claim = volume.claim_ref.as_ref()?;
            let node = self.mounts.get(&(&*claim.namespace, &*claim.name))?;
            bound_claim(world, volume).map(|_| Text::from(*node))
        };
        let found = match tie {
            Tie::Local(node) => mounted().or(node),
            Tie::Remote(node) => node,
        };
        match found {
            Some(node) => Place::On(node),
            // Its pod may have written on another node before, and have an empty folder now.
            None if volume.affinity.is_none() && has_path => {
                match bound_claim(world, volume)
                    .and_then(|pvc| pvc.meta.annotations.get(keys::SELECTED_NODE))
                {
                    Some(node) if self.nodes.contains(node) => Place::On(node.into()),
                    Some(_) => Place::Elsewhere,
                    None => Place::Unknown,
                }
            }
            None => Place::Elsewhere,
        }
    }

    /// For a PV with a node affinity.
    fn tie(&self, volume: &Volume) -> Tie {
        let is_asked = |node: &&Node| self.nodes.contains(&*node.meta.name);
        let name = |node: &Node| node.meta.name.clone();
        let allowed = || (self.topology.nodes()).filter(|node| volume.is_reachable_from(node));
        match self.topology.host_of(volume) {
            Some(host) => Tie::Local(match self.topology.nodes_with(&host.key, &host.value) {
                [] => Some(host.value).filter(|name| self.nodes.contains(&**name)),
                labelled => labelled.iter().copied().find(is_asked).map(name),
            }),
            // Each of these nodes has a folder of its own at that path.
            None if volume.path.is_some() => Tie::Local(allowed().find(is_asked).map(name)),
            None if volume.has_affinity_for(names_an_area) => Tie::Remote(None),
            // Its driver keeps a copy on each of these nodes, and one that is up is enough.
            None if allowed().any(|node| node.is_up() && !is_asked(&node)) => Tie::Remote(None),
            None => Tie::Remote(allowed().find(is_asked).map(name)),
        }
    }
}
