//! An only copy is emptied only with a person's approval, however the request arrived.

use super::*;
use crate::cli::{assert_says, report};
use crate::hand_over::{run, scale};

/// One replica of `db`. Returns its pod and its PVC.
#[track_caller]
fn single_replica(t: &Fixture, replace: &str) -> (Value, Value) {
    t.enforce(t.policy("db", json!({"replace": replace})));
    (
        t.deploy(t.stateful_set("db", 1)).remove(0),
        t.get(CLAIM, "data-db-0"),
    )
}

#[test]
fn a_label_waits_for_the_last_copy_approval_despite_a_budget_approval() {
    let t = fixture();
    let (_, pvc) = single_replica(&t, "on-request");

    let operation = t.await_reason(&t.request(POD, "db-0", TO_REPLACE), "LastCopy");
    let command = format!("reseat approve db-0 --last-copy -n {}", t.namespace);
    assert_says(operation.message(), &command);
    let why = t.cli("why db-0").ok();
    assert_says(&why, "$ reseat move db-0");
    assert!(!why.contains(&format!("$ {command}")), "{why}");
    t.cli("approve db-0 --budget --primary").ok();
    t.linger();
    assert!(t.survives(&pvc));

    t.cli("approve db-0 --last-copy").ok();
    t.await_phase(&operation, "Succeeded");
    assert!(!t.survives(&pvc));
}

#[test]
fn every_other_kind_of_request_waits_too() {
    let t = fixture();
    let (pod, pvc) = single_replica(&t, "on-delete");
    let waits = |operation: Value| {
        t.await_reason(&operation, "LastCopy");
        t.cli("cancel db-0").ok();
        t.await_phase(&operation, "Cancelled");
    };
    let written = |action, spec| t.create(t.operation(action, &pod).with_spec(spec));

    waits(written("Replace", json!({"approved": ["budget"]})));
    waits(written("Replace", json!({"inPlace": true})));
    waits(written("Delete", json!({})));
    t.set_healthy(&pod, false);
    waits(written("Replace", json!({})));
    t.set_node_ready(pod.node(), false);
    waits(t.request(CLAIM, "data-db-0", TO_REPLACE));

    assert!(t.survives(&pod) && t.survives(&pvc));
}

#[test]
fn a_scaled_down_replica_waits_unless_a_peer_is_ready() {
    let t = fixture();
    let (_, pvc) = single_replica(&t, "on-request");
    scale(&t, 2);
    let second = t.get(CLAIM, "data-db-1");
    scale(&t, 0);
    let spec = json!({
        "action": "Replace", "pod": "db-1", "claimUIDs": [second.uid()],
        "roll": {"run": "by-hand", "size": 1}, "destination": {"size": "2Gi"},
    });

    let operation = t.create(t.object(OPERATION, "by-hand").with_spec(spec));

    t.await_reason(&operation, "LastCopy");
    assert!(t.survives(&second));
    scale(&t, 1);
    t.await_phase(&operation, "Succeeded");
    assert!(t.survives(&pvc) && !t.survives(&second));
}

#[test]
fn a_volume_whose_node_is_gone_needs_no_approval_when_a_person_asks() {
    let t = fixture();
    let (pod, pvc) = single_replica(&t, "on-request");
    t.lose_node(pod.node());
    t.until(POD, "db-0", "is recreated", |next| next.uid() != pod.uid());

    t.await_phase(&t.request(POD, "db-0", TO_REPLACE), "Succeeded");

    assert!(!t.survives(&pvc));
}

#[test]
fn confirming_a_roll_or_a_migration_approves_the_only_copy_that_it_shows() {
    let t = fixture();
    single_replica(&t, "on-request");

    for command in ["roll db", "migrate sts/db --size 2Gi --empty"] {
        let pvc = t.get(CLAIM, "data-db-0");
        let said = unwrapped(&run(&t, command));
        assert_says(&said, "db-0 is the only copy");
        assert!(!t.survives(&pvc) && !said.contains("LastCopy"), "{said}");
    }

    for operation in t.list(OPERATION) {
        assert_eq!(operation.text("/spec/approvals/0/name"), LAST_COPY);
    }
}

#[test]
#[ignore = "slow: `.ci/long stories` runs it"]
fn story_a_replica_that_becomes_the_only_copy_after_the_plan_was_confirmed_waits() {
    let t = fixture();
    t.enforce(t.policy("db", json!({"replace": "on-request", "paused": true})));
    let pods = t.deploy(t.stateful_set("db", 2));
    report(&t, "replace db-0 --yes");
    let operation = t.await_reason(&t.await_operation(&pods[0]), "Paused");

    scale(&t, 1);
    t.cli("resume db").ok();

    t.await_reason(&operation, "LastCopy");
    assert!(t.survives(&pods[0]));
}
