//! The model cluster: one namespace with one StatefulSet `db` under one policy, on three nodes.
//!
//! It holds the same views that reseat decodes objects into, so no JSON is involved.

mod admission;
mod api_server;
mod commands;
mod files;
mod kubernetes;
mod mishaps;
mod movers;
mod moves;
mod objects;
mod people;
mod roles;
mod rolls;
mod scenario;
mod setbacks;
mod storage;
mod store;
mod twists;
mod upheavals;

pub use admission::{DENIED, Denial};
pub use api_server::Refusal;
pub use commands::{COME_BACK, Command, JOIN, LEAVE};
pub use files::{Files, Mount, place_of};
pub use kubernetes::Kubernetes;
pub use mishaps::Mishap;
pub use objects::NAMES;
pub use people::Incident;
pub use roles::{PRIMARY, REPLICA, ROLE};
pub use rolls::Rolling;
pub use scenario::{KEEP_FOR, NODE_LOSS_AFTER, Scenario, WIPE_AFTER};
pub use setbacks::{Journey, Setback};
pub use store::{Author, Entry, Store, Write};
pub use twists::Twist;
pub use upheavals::Upheaval;

use reseat_core::world::Text;
pub use reseat_core::world::edited;
use reseat_core::world::views::{StatefulSet, VolumeRequest};

pub struct Cluster {
    pub scenario: Scenario,
    pub store: Store,
    /// Every one that an action has started.
    pub commands: Vec<Command>,
    /// The UIDs of pods, and the names of replicas, whose readiness probe fails.
    sick: Vec<Text>,
    /// The pods that a drain has yet to ask for, by name.
    pub to_evict: Vec<Text>,
    /// What the set's claim templates ask for.
    template: VolumeRequest,
    /// The set as it was, while its pods are orphans.
    deleted_set: Option<StatefulSet>,
    /// Whether the traffic controller keeps its holds.
    is_holding: bool,
    /// Whether a pod that a move holds goes on running after it was told to stop.
    is_slow_to_stop: bool,
    /// The ordinal of the primary, if the application has one.
    primary: Option<usize>,
}
