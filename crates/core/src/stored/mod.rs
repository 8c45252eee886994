//! What reseat stores in the cluster, as typed state. Formats of earlier releases are read here only.

pub mod plan;
pub mod roll;
pub mod volume;
