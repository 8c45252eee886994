//! What is to become of the node that a plan is about.

use super::run::Run;
use crate::operation::roll;
use crate::world::views::{Node, Operation, Volume, split_ordinal};
use crate::world::{Kind, World};
use reseat_api::keys;

#[derive(Clone, Copy, PartialEq)]
pub enum NodeEvent {
    /// It is labelled reseat.dev/retire=true and drained, never to return
    Retire,
    /// It is only drained, as for a reboot
    Drain,
    /// It dies, and its Node is deleted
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

impl Run<'_> {
    fn leaving_node(&self) -> Option<&Node> {
        let (node, event) = self.node?;
        (event != NodeEvent::Drain).then_some(node)
    }

    /// Whether no pod can reach the volume once the node in question has gone.
    pub(super) fn goes_with_node(&self, volume: &Volume) -> bool {
        (self.leaving_node()).is_some_and(|node| is_only_on(&self.survey.world, volume, node))
    }

    /// A node goes, and the reader may not see which volumes are on it.
    pub(super) fn is_blind_to_disks(&self) -> bool {
        self.leaving_node().is_some() && !self.survey.has_read(Kind::Volume)
    }

    /// A warning for each roll that is under way now, and that the event would stop.
    pub(super) fn stopped_rolls(&self) -> impl Iterator<Item = String> {
        let open = (self.survey.world.all::<Operation>(""))
            .filter(|op| self.node.is_some() && op.is_open() && op.meta.labels.has(keys::ROLL));
        open.filter_map(|Operation { meta, spec, .. }| {
            let later = self.model.world.get::<Operation>(&meta.namespace, &meta.name)?;
            let (set, _) = split_ordinal(&spec.pod)?;
            (!later.is_open() && !roll::has_passed(later)).then(|| {
                format!(
                    "the roll of {set} stops; to go on with it afterwards: reseat roll {set} --resume -n {}",
                    meta.namespace
                )
            })
        })
    }
}

/// Not every local volume names its host: a driver may have a label of its own for it, and a
/// hostPath volume needs no affinity at all.
fn is_only_on(world: &World, volume: &Volume, node: &Node) -> bool {
    match (&volume.host, &volume.affinity) {
        (Some(host), _) => host.is(node),
        (None, Some(_)) => (world.all::<Node>(""))
            .all(|it| volume.is_reachable_from(it) == (it.meta.uid == node.meta.uid)),
        (None, None) => volume.path.is_some(),
    }
}
