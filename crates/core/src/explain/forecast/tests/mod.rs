//! Forecasts of small clusters.

mod loss;
mod traces;

use serde_json::{Value, json};

use super::Survey;
use crate::testing::builder::{Builder, NOW};
use crate::world::Kind;

impl Survey {
    /// A survey by a user who may read everything.
    pub fn built(cluster: &Builder) -> Self {
        Self {
            world: cluster.world(),
            now: NOW,
            ..Self::default()
        }
    }
}

/// Three replicas and a policy with this `spec`.
fn database(spec: Value) -> Builder {
    Builder::database(3).patch(Kind::Policy, "db", json!({"spec": spec}))
}
