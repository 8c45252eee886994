//! The view of a CSIStorageCapacity: how much a class can still provision on some nodes.

use serde::Deserialize;

use super::{Meta, Node, quantity};
use crate::world::Text;
use reseat_api::Selector;

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(from = "Wire")]
pub struct Capacity {
    pub meta: Meta,
    pub class: Text,
    /// The nodes that can use this storage. None means no node.
    nodes: Option<Selector>,
    /// The size of the largest PV that can be provisioned.
    pub bytes: u64,
}

impl Capacity {
    pub fn covers(&self, node: &Node) -> bool {
        self.nodes
            .as_ref()
            .is_some_and(|selector| node.meta.matches(selector))
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Wire {
    metadata: Meta,
    storage_class_name: Text,
    node_topology: Option<Selector>,
    capacity: Option<String>,
    maximum_volume_size: Option<String>,
}

impl From<Wire> for Capacity {
    fn from(wire: Wire) -> Self {
        // Like the scheduler, prefer maximumVolumeSize, and treat a missing size as 0.
        let size = wire.maximum_volume_size.or(wire.capacity);
        Self {
            meta: wire.metadata,
            class: wire.storage_class_name,
            nodes: wire.node_topology,
            bytes: size.as_deref().and_then(quantity::bytes).unwrap_or(0),
        }
    }
}
