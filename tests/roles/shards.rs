//! StatefulSets under one policy share its budget and nothing else, unless one primary serves them.

use super::*;
use crate::cli::report;
use crate::hooks::{action, passes, with_exec};

/// StatefulSets with the same template and image, each replica on a node of its own while nodes last.
#[track_caller]
fn deploy_sets(t: &Fixture, spec: Value, sets: &[(&str, usize)]) {
    t.enforce(spanning_policy(t, "on-node-retire").with_spec(spec));
    let mut nodes = t.nodes.iter();
    for &(name, replicas) in sets {
        let set = t.stateful_set(name, replicas);
        let pods = t.deploy(part_of_db(set, json!({})));
        if replicas == 1 && nodes.next().is_some() {
            t.cordon(pods[0].node());
        }
    }
    for node in &t.nodes {
        t.patch(NODE, node, json!({"spec": {"unschedulable": false}}));
    }
}

#[track_caller]
fn assign_roles(t: &Fixture, primaries: &[&str], replicas: &[&str]) {
    for pod in replicas {
        t.label(POD, pod, "role", "replica");
    }
    for pod in primaries {
        t.label(POD, pod, "role", "primary");
    }
    t.until(POLICY, "db", "knows its primaries", |policy| {
        policy["status"]["primaries"] == json!(primaries)
    });
}

#[test]
fn one_replica_sets_are_no_copies_of_each_other_for_the_controller_plan_or_audit() {
    let t = fixture();
    deploy_sets(&t, json!({}), &[("a", 1), ("b", 1)]);
    let (pod, pvc) = (t.get(POD, "a-0"), t.get(CLAIM, "data-a-0"));
    let plan = report(&t, &format!("plan --node {}", pod.node()));

    retire(&t, pod.node());

    t.await_reason(&t.await_operation(&pod), "LastCopy");
    assert!(t.survives(&pvc));
    assert_eq!(plan.text("/pods/0/reason"), "LastCopy");
    let audit = unwrapped(&t.cli("audit").stdout);
    assert!(
        audit.contains("OnlyCopy sts/a") && audit.contains("OnlyCopy sts/b"),
        "{audit}"
    );
}

#[test]
fn a_shard_whose_primary_steps_down_is_not_served_by_another_shards_primary() {
    let t = fixture();
    deploy_sets(&t, json!({}), &[("a", 1), ("b", 1)]);
    assign_roles(&t, &["a-0", "b-0"], &[]);

    assign_roles(&t, &["a-0"], &["b-0"]);
    t.restart_reseat(&[]);

    t.await_reason(&t.request(POD, "b-0", TO_REPLACE), "LastCopy");
}

#[test]
fn sets_that_one_primary_serves_are_copies_and_fail_over_to_each_other() {
    let t = fixture();
    deploy_sets(&t, json!({"nodeLossAfter": "0s"}), &[("a", 1), ("b", 1)]);
    assign_roles(&t, &["a-0"], &[]);
    let operation = t.await_reason(&t.request(POD, "b-0", TO_REPLACE), "LastCopy");
    t.label(POD, "b-0", "role", "replica");
    t.await_phase(&operation, "Succeeded");
    assert!(!t.cli("audit").stdout.contains("OnlyCopy"));

    let primary = t.get(POD, "a-0");
    t.set_healthy(&primary, false);
    let operation = t.await_reason(&t.request(POD, "a-0", TO_REPLACE), "IsPrimary");
    t.label(POD, "b-0", "role", "primary");
    t.await_phase(&operation, "Succeeded");
}

#[test]
#[ignore = "slow: `.ci/long stories` runs it"]
fn story_another_shards_primary_is_no_failover() {
    let t = fixture();
    deploy_sets(&t, json!({}), &[("a", 2), ("b", 2)]);
    assign_roles(&t, &["a-0", "b-0"], &["a-1", "b-1"]);

    t.set_healthy(&t.get(POD, "b-0"), false);

    let operation = t.await_reason(&t.request(POD, "b-0", TO_REPLACE), "IsPrimary");
    t.label(POD, "b-1", "role", "primary");
    t.await_phase(&operation, "Succeeded");
}

#[test]
fn a_switchover_and_a_peer_hook_stay_within_their_shard() {
    let (t, console) = with_exec();
    let spec = json!({
        "primary": {"switchover": {"exec": {"command": ["promote"], "timeout": "1h"}}},
        "hooks": [action("leave", "BeforeRemove", json!({"target": "Peer"}))],
    });
    deploy_sets(&t, spec, &[("a", 2), ("b", 2)]);
    assign_roles(&t, &["a-0", "b-0"], &["a-1", "b-1"]);
    console.always("leave", passes());
    let operation = t.request(POD, "b-0", TO_REPLACE);
    let promote = console.await_run("promote", 1);

    assign_roles(&t, &["a-0"], &["b-0"]);
    promote.exit(0);

    t.await_reason(&operation, "SwitchingOver");
    t.label(POD, "b-1", "role", "primary");
    t.await_phase(&operation, "Succeeded");
    assert_eq!(console.await_run("leave", 1).pod, "b-1");
}

#[test]
#[ignore = "slow: `.ci/long stories` runs it"]
fn story_a_failure_in_another_shard_spends_the_budget_but_is_not_blamed_on_a_successor() {
    let t = fixture();
    deploy_sets(&t, json!({"settleFor": "1h"}), &[("a", 2), ("b", 2)]);
    let first = t.await_reason(&t.request(POD, "a-0", TO_REPLACE), "Settling");

    t.set_healthy(&t.get(POD, "b-0"), false);
    t.patch(POLICY, "db", json!({"spec": {"settleFor": "0s"}}));

    let done = t.until(OPERATION, first.name(), "has moved on", |op| {
        op.reason() != "Settling"
    });
    assert_eq!(done.reason(), "Completed");
    t.await_reason(&t.request(POD, "a-1", TO_REPLACE), "BudgetExceeded");
}
