//! The kinds of object that own pods.

mod advanced_set;
mod operators;
mod pod_set;
mod table;

use std::fs;

use operators::*;

use crate::cli::{assert_says, report};
use crate::hand_over::{ask, run};
use crate::support::*;

#[track_caller]
fn allow_all(t: &Fixture, app: &str) {
    t.enforce(t.policy(app, json!({"replace": "on-request", "move": "on-request"})));
}

#[track_caller]
fn await_pods(t: &Fixture, app: &str, count: usize) -> Vec<Value> {
    eventually(&format!("{app} has {count} Ready pods"), || {
        Some(t.pods(app)).filter(|pods| pods.len() == count && pods.iter().all(Value::is_ready))
    })
}

/// Deletes the pod, and prevents its owner from creating another.
#[track_caller]
fn lose_for_good(t: &Fixture, pod: &Value) {
    let level = "pod-security.kubernetes.io/enforce";
    t.label(NAMESPACE, &t.namespace, level, "restricted");
    let dry_run = format!("{}?dryRun=All", t.collection(POD));
    eventually("new pods are refused", || {
        let answer = t.cluster.api.post(&dry_run, &t.pod("new", "new", &[]));
        answer.is_err_and(|error| error.code == 403)
    });
    t.delete(POD, pod.name());
    t.await_gone(pod);
}

#[track_caller]
fn refusal(t: &Fixture, operation: Value) -> String {
    t.await_phase(&t.create(operation), "Refused")
        .reason()
        .into()
}

#[track_caller]
fn fill(t: &Fixture, claim: &str) {
    fs::write(t.storage_of_claim(claim).join("rows"), "1").unwrap();
}

#[track_caller]
fn is_filled(t: &Fixture, claim: &str) -> bool {
    fs::read(t.storage_of_claim(claim).join("rows")).is_ok_and(|contents| contents == b"1")
}
