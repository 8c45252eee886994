//! Forecasts of small clusters.

mod loss;
mod traces;

use serde_json::{Value, json};

use super::Survey;
use crate::testing::builder::{Builder, NOW};
use crate::world::Kind;

impl Survey {
    /// As someone who may read everything sees the cluster.
    pub fn built(cluster: &Builder) -> Self {
        Self {
            world: cluster.world(),
            now: NOW,
            ..Self::default()
        }
    }
}

/// Three replicas under a policy that says `spec`.
fn database(spec: Value) -> Builder {
    Builder::database(3).patch(Kind::Policy, "db", json!({"spec": spec}))
}
