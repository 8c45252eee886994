//! One replica: its pod and PVCs, its policy, and what opens an operation on it.

pub mod consent;
pub mod defaults;
pub mod retirement;
pub mod subject;
pub mod successor;
pub mod targets;
pub mod triggers;
