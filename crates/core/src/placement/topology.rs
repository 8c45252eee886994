//! An index of nodes by label, which finds a PV's node without a search.

use std::collections::{BTreeMap, BTreeSet};

use crate::world::World;
use crate::world::views::{Host, Node, Volume, names_an_area};

pub struct Topology<'a> {
    world: &'a World,
    /// Keyed by label key, then label value.
    nodes: BTreeMap<&'a str, BTreeMap<&'a str, Vec<&'a Node>>>,
    /// The label keys whose value is different on every node.
    node_keys: BTreeSet<&'a str>,
}

impl<'a> Topology<'a> {
    /// Without `infers_hosts`, [`Self::inferred_host`] finds nothing.
    pub fn of(world: &'a World, infers_hosts: bool) -> Self {
        let mut nodes: BTreeMap<_, BTreeMap<_, Vec<_>>> = BTreeMap::new();
        for node in world.all::<Node>("") {
            for (key, value) in node.meta.labels.iter() {
                let values = nodes.entry(key).or_default();
                values.entry(value).or_default().push(node);
            }
        }
        let is_unique_per_node = |values: &BTreeMap<&str, Vec<&Node>>| {
            values.iter().all(|(value, nodes)| {
                matches!(nodes[..], [node] if values.len() > 1 || node.meta.name == *value)
            })
        };

        let node_keys = (nodes.iter())
            .filter(|(key, values)| {
                infers_hosts && !names_an_area(key) && is_unique_per_node(values)
            })
            .map(|(key, _)| *key)
            .collect();
        Self {
            world,
            nodes,
            node_keys,
        }
    }

    pub fn nodes_with(&self, key: &str, value: &str) -> &[&'a Node] {
        let nodes = self.nodes.get(key).and_then(|values| values.get(value));
        nodes.map_or(&[], Vec::as_slice)
    }

    /// The values of this label across all nodes.
    pub fn values(&self, key: &str) -> impl Iterator<Item = &'a str> {
        let values = self.nodes.get(key).into_iter();
        values.flat_map(|values| values.keys().copied())
    }

    /// As [`World::node_at`], without a search.
    pub fn node_at(&self, host: &Host) -> Option<&'a Node> {
        let named = self.world.get::<Node>("", &host.value);
        let labelled = self.nodes_with(&host.key, &host.value).iter().copied();
        let nodes = named
            .filter(|node| host.is(node))
            .into_iter()
            .chain(labelled);
        nodes.min_by_key(|node| node.is_out_of_service())
    }

    pub fn nodes(&self) -> impl Iterator<Item = &'a Node> + use<'a> {
        self.world.all("")
    }

    /// The PV's known host, or else its inferred one.
    pub fn host_of(&self, volume: &Volume) -> Option<Host> {
        volume.host.clone().or_else(|| self.inferred_host(volume))
    }

    /// The node that a PV appears to be on, by a label that its StorageClass does not declare.
    pub fn inferred_host(&self, volume: &Volume) -> Option<Host> {
        (volume.host.is_none()).then(|| volume.tied_by(|key| self.node_keys.contains(key)))?
    }
}
