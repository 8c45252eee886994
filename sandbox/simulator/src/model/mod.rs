//! The model cluster: one namespace with one StatefulSet `db` under one policy, on three nodes.
//!
//! It holds the same views that reseat decodes objects into, so no JSON is involved.

mod admission;
mod api_server;
mod commands;
mod controller_write;
mod files;
mod incidents;
mod kubernetes;
mod movers;
mod objects;
mod roles;
mod scenario;
mod storage;
mod store;
mod usage;

pub use admission::{DENIED, Denial};
pub use api_server::Refusal;
pub use commands::{COME_BACK, Command, JOIN, LEAVE};
pub use files::{Files, Mount, place_of};
pub use incidents::{
    Flags, GroupIncident, HandOverIncident, Incident, MoverIncident, RollCommand, StorageIncident,
};
pub use kubernetes::Kubernetes;
pub use objects::{NAMES, SNAPSHOT, TOPOLVM};
pub use roles::{PRIMARY, REPLICA, ROLE};
pub use scenario::{KEEP_FOR, MAX_MOVE_PAUSE, NODE_LOSS_AFTER, Scenario, WIPE_AFTER};
pub use store::{Author, Entry, Store, Write};
pub use usage::{Declared, UP_TO};

use reseat_core::world::Text;
pub use reseat_core::world::edited;
use reseat_core::world::views::{StatefulSet, VolumeRequest};

pub struct Cluster {
    pub scenario: Scenario,
    pub store: Store,
    pub usage: usage::Usage,
    /// All commands that actions have started.
    pub commands: Vec<Command>,
    /// The UIDs of pods, and the names of replicas, whose readiness probe fails.
    unready: Vec<Text>,
    /// The names of the pods that a drain still has to evict.
    pub to_evict: Vec<Text>,
    /// The nodes that have no room for another pod of the StatefulSet.
    full_nodes: Vec<Text>,
    /// The request in the StatefulSet's volumeClaimTemplates.
    template: VolumeRequest,
    /// The deleted StatefulSet, while its pods are orphaned.
    deleted_set: Option<StatefulSet>,
    /// Whether the traffic controller keeps its holds.
    is_holding: bool,
    /// Whether a terminating pod with reseat's finalizer keeps running.
    is_slow_to_stop: bool,
    /// The ordinal of the primary, if the application has one.
    primary: Option<usize>,
}
