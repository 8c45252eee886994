//! Nodes by their labels, and the volumes that are on one node without reseat knowing.

use std::collections::{BTreeMap, BTreeSet};

use super::Survey;
use crate::world::views::{Class, Host, Node, Volume, names_an_area};
use crate::world::{Kind, World};
use reseat_api::keys;

pub struct Topology<'a> {
    world: &'a World,
    /// By a label's key, then its value.
    nodes: BTreeMap<&'a str, BTreeMap<&'a str, Vec<&'a Node>>>,
    /// The keys of which each node has a value of its own.
    node_keys: BTreeSet<&'a str>,
}

impl<'a> Topology<'a> {
    pub fn of(survey: &'a Survey) -> Self {
        let mut nodes: BTreeMap<_, BTreeMap<_, Vec<_>>> = BTreeMap::new();
        for node in survey.world.all::<Node>("") {
            for (key, value) in node.meta.labels.iter() {
                nodes
                    .entry(key)
                    .or_default()
                    .entry(value)
                    .or_default()
                    .push(node);
            }
        }
        let tells_nodes_apart = |values: &BTreeMap<&str, Vec<&Node>>| {
            values.iter().all(|(value, nodes)| {
                matches!(nodes[..], [node] if values.len() > 1 || node.meta.name == *value)
            })
        };
        // Without the classes, a key may have been named already.
        let can_tell = survey.has_read(Kind::Class);
        let node_keys = (nodes.iter())
            .filter(|(key, values)| can_tell && !names_an_area(key) && tells_nodes_apart(values))
            .map(|(key, _)| *key)
            .collect();
        Self {
            world: &survey.world,
            nodes,
            node_keys,
        }
    }

    pub fn nodes_with(&self, key: &str, value: &str) -> &[&'a Node] {
        let nodes = self.nodes.get(key).and_then(|values| values.get(value));
        nodes.map_or(&[], Vec::as_slice)
    }

    /// The values that nodes have of this label.
    pub fn values(&self, key: &str) -> impl Iterator<Item = &'a str> {
        self.nodes
            .get(key)
            .into_iter()
            .flat_map(|values| values.keys().copied())
    }

    /// As [`World::node_at`], without a search.
    pub fn node_at(&self, host: &Host) -> Option<&'a Node> {
        let namesake = self
            .world
            .get::<Node>("", &host.value)
            .filter(|it| host.is(it));
        let labelled = self.nodes_with(&host.key, &host.value).iter().copied();
        namesake
            .into_iter()
            .chain(labelled)
            .min_by_key(|node| node.is_out_of_service())
    }

    /// The node that the volume seems to be on, by a key that nobody has named.
    pub fn unnamed_host(&self, volume: &Volume) -> Option<Host> {
        (volume.host.is_none()).then(|| volume.tied_by(|key| self.node_keys.contains(key)))?
    }

    /// What follows from that, and the command that mends it.
    pub fn explain_unnamed(&self, volume: &Volume) -> Option<(String, String)> {
        let (key, class) = (self.unnamed_host(volume)?.key, &volume.class);
        let message = format!(
            "the node label {key} ties volumes of class {class:?} to one node each, but reseat does not know that label, so it does nothing when their node is lost or retired"
        );
        Some(match self.world.get::<Class>("", class) {
            Some(_) => (
                message,
                format!(
                    "kubectl annotate sc {class} --overwrite {}={key}",
                    keys::NODE_KEY
                ),
            ),
            None => (
                format!(
                    "{message}; they need a StorageClass with the annotation {}={key}",
                    keys::NODE_KEY
                ),
                format!("kubectl describe pv {}", volume.meta.name),
            ),
        })
    }
}

/// For a plan that touches these volumes.
pub(super) fn warnings<'a>(survey: &Survey, volumes: impl Iterator<Item = &'a str>) -> Vec<String> {
    let topology = Topology::of(survey);
    volumes
        .filter_map(|name| topology.explain_unnamed(survey.world.get("", name)?))
        .map(|(message, command)| format!("{message}: {command}"))
        .collect()
}
