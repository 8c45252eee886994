//! Warns about PVs that are tied to one node by a label that reseat does not know.

use super::Survey;
use crate::placement::Topology;
use crate::world::Kind;
use crate::world::views::{Class, Volume};
use reseat_api::keys;

impl Survey {
    pub fn topology(&self) -> Topology<'_> {
        // An unread StorageClass may already name the label.
        Topology::of(&self.world, self.has_read(Kind::Class))
    }

    /// The warning, and the command that fixes it.
    pub fn unknown_node_key(&self, topology: &Topology, pv: &Volume) -> Option<(String, String)> {
        let (key, class) = (topology.inferred_host(pv)?.key, &pv.class);
        let annotation = format!("{}={key}", keys::NODE_KEY);
        let message = format!(
            "the node label {key} ties volumes of class {class:?} to one node each, but reseat does not know that label, so it does nothing when their node is lost or retired"
        );
        Some(match self.world.get::<Class>("", class) {
            Some(_) => (
                message,
                format!("kubectl annotate sc {class} --overwrite {annotation}"),
            ),
            None => (
                format!("{message}; they need a StorageClass with the annotation {annotation}"),
                format!("kubectl describe pv {}", pv.meta.name),
            ),
        })
    }
}
