//! A primary or an only copy is not emptied by accident.

mod copies;
mod last_copy;
mod primary;
mod shards;

use crate::support::*;

const COMPONENT: &str = "app.kubernetes.io/component";

/// Three replicas, of which db-0 is labelled as the primary.
#[track_caller]
pub fn led_database(t: &Fixture, spec: Value) -> Vec<Value> {
    let pods = database(t, spec);
    t.label(POD, "db-0", "role", "primary");
    await_primary(t, "db-0");
    pods
}

#[track_caller]
fn await_primary(t: &Fixture, name: &str) {
    t.until(POLICY, "db", "knows its primary", |policy| {
        policy["status"]["primaries"] == json!([name])
    });
}

#[track_caller]
pub fn switch_over(t: &Fixture, from: &str, to: &str) {
    t.label(POD, from, "role", "replica");
    t.label(POD, to, "role", "primary");
}

/// Puts the set's pods under policy `db`, when that selects `part-of: db`.
fn part_of_db(set: Value, labels: Value) -> Value {
    let labels = labels.with(json!({"part-of": "db"}));
    set.with_spec(json!({"template": {"metadata": {"labels": labels}}}))
}

fn spanning_policy(t: &Fixture, replace: &str) -> Value {
    let mut policy = t.policy("db", json!({"replace": replace}));
    policy["spec"]["selector"] = json!({"matchLabels": {"part-of": "db"}});
    policy
}

#[track_caller]
fn retire(t: &Fixture, node: &str) {
    t.label(NODE, node, "reseat.dev/retire", "true");
    t.cordon(node);
}

#[track_caller]
fn await_no_slot(t: &Fixture) {
    t.until(POLICY, "db", "has no slot in use", |policy| {
        policy.items("/status/slots").is_empty()
    });
}
