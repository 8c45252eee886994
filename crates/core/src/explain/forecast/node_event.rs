//! The node event that a plan simulates.

use super::run::Run;
use crate::live_data;
use crate::operation::roll;
use crate::stored::volume::replaced_by;
use crate::world::views::{Node, Operation, Volume, split_ordinal};
use crate::world::{Kind, World};
use reseat_api::keys;

#[derive(Clone, Copy, PartialEq)]
pub enum NodeEvent {
    /// The node is labelled reseat.dev/retire=true, drained and removed
    Retire,
    /// The node is only drained, as for a reboot
    Drain,
    /// The node fails, and its Node object is deleted
    Loss,
}

impl NodeEvent {
    pub(super) fn verb(self) -> &'static str {
        match self {
            Self::Retire => "Retire and drain",
            Self::Drain => "Drain",
            Self::Loss => "Lose",
        }
    }
}

impl<'a> Run<'a> {
    fn leaving_node(&self) -> Option<&'a Node> {
        let (node, event) = self.node?;
        (event != NodeEvent::Drain).then_some(node)
    }

    /// Whether the PV becomes unreachable when the node is removed.
    pub(super) fn is_lost_with_node(&self, volume: &Volume) -> bool {
        (self.leaving_node()).is_some_and(|node| is_only_on(&self.survey.world, volume, node))
    }

    /// The PVs that still have live data on the node when it is removed.
    pub(super) fn live_data_left(&self) -> Vec<&'a Volume> {
        let Some(node) = self.leaving_node() else {
            return Vec::new();
        };
        let (before, after) = (&self.survey.world, &self.model.world);
        let (topology, nodes) = (self.survey.topology(), [&*node.meta.name].into());
        // A hostPath PV without node affinity would seem to follow its pod.
        let without_affinity = (live_data::on(before, &topology, &nodes).into_iter())
            .filter(|live| live.volume.affinity.is_none() && live.node.is_some())
            .map(|live| live.volume)
            .filter(|pv| {
                after
                    .get("", &pv.meta.name)
                    .is_some_and(|pv| replaced_by(pv).is_none())
            });
        (live_data::on(after, &topology, &nodes).into_iter())
            .filter(|live| live.volume.affinity.is_some())
            .filter_map(|live| before.get("", &live.volume.meta.name))
            .chain(without_affinity)
            .collect()
    }

    /// Whether a node is removed and the user may not list the PVs on it.
    pub(super) fn cannot_see_lost_volumes(&self) -> bool {
        self.leaving_node().is_some() && !self.survey.has_read(Kind::Volume)
    }

    /// Warns about each running roll that the event would stop.
    pub(super) fn stopped_rolls(&self) -> impl Iterator<Item = String> {
        let open = (self.survey.world.all::<Operation>(""))
            .filter(|op| self.node.is_some() && op.is_open() && op.meta.labels.has(keys::ROLL));
        open.filter_map(|Operation { meta, spec, .. }| {
            let later = self.model.world.get::<Operation>(&meta.namespace, &meta.name)?;
            let (set, _) = split_ordinal(&spec.pod)?;
            (!later.is_open() && !roll::has_passed(later)).then(|| {
                format!(
                    "the roll of {set} stops; to resume it afterwards: reseat roll {set} --resume -n {}",
                    meta.namespace
                )
            })
        })
    }
}

/// A local PV may have no `host`: its driver may use a custom node label, and a hostPath PV
/// needs no node affinity.
fn is_only_on(world: &World, volume: &Volume, node: &Node) -> bool {
    match (&volume.host, &volume.affinity) {
        (Some(host), _) => host.is(node),
        (None, Some(_)) => (world.all::<Node>(""))
            .all(|other| volume.is_reachable_from(other) == (other.meta.uid == node.meta.uid)),
        (None, None) => volume.path.is_some(),
    }
}
