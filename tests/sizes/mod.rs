//! The right class and size: a policy's `spec.storage`, usage in the commands, and `migrate sc/NAME`.

mod class;
mod declared;
mod growth;
mod usage;

use std::fs;

use crate::cli::{assert_says, exits, report};
use crate::hand_over::{run, scale};
use crate::migrate::{fast, is_signed, sign, storage};
use crate::support::*;

const READY: &str = "StorageReady";
const GROWTH: &str = "GrowthActive";

fn allow_expansion(t: &Fixture) {
    t.patch(CLASS, &t.namespace, json!({"allowVolumeExpansion": true}));
}

fn declare(t: &Fixture, entry: Value) {
    t.patch(
        POLICY,
        "db",
        json!({"spec": {"storage": [json!({"claim": "data"}).with(entry)]}}),
    );
}

/// Waits until the policy's condition has this reason for its present spec, and returns its message.
#[track_caller]
fn await_condition(t: &Fixture, kind: &str, reason: &str) -> String {
    eventually(&format!("{kind} has the reason {reason}"), || {
        let policy = t.get(POLICY, "db");
        let is_it = |condition: &&Value| {
            condition["type"] == kind
                && condition["reason"] == reason
                && condition["observedGeneration"] == policy["metadata"]["generation"]
        };
        policy
            .items("/status/conditions")
            .iter()
            .find(is_it)
            .map(|condition| condition.text("/message").to_owned())
    })
}

/// The metric follows the condition.
#[track_caller]
fn await_problems(t: &Fixture, reason: &str, count: f64) {
    eventually(&format!("the metric for {reason} is {count}"), || {
        t.reseat()
            .metric("reseat_policy_storage_problems", &[("reason", reason)])
            == count
    });
}

#[track_caller]
fn assert_storage(t: &Fixture, claim: &str, expected: [&str; 2]) {
    assert_eq!(storage(&t.get(CLAIM, claim)), expected, "{claim}");
}

fn operations_by(t: &Fixture, trigger: &str) -> Vec<Value> {
    t.list(OPERATION)
        .into_iter()
        .filter(|op| op["spec"]["trigger"] == trigger)
        .collect()
}

/// A Deployment whose one pod mounts a new PVC of the same name.
pub fn deploy_with_claim(t: &Fixture, name: &str) {
    t.create(t.claim(name));
    let volumes = json!([{"name": "files", "persistentVolumeClaim": {"claimName": name}}]);
    t.deploy(
        t.deployment(name, 1)
            .with_spec(json!({"template": {"spec": {"volumes": volumes}}})),
    );
}
