//! The policy's budget: how many replicas may be down, and what waits meanwhile.

use crate::support::*;

#[test]
fn three_requests_at_once_take_one_replica_at_a_time_and_no_old_volume_binds_again() {
    let t = fixture();
    let class = t.create_static_pool(2);
    t.enforce(t.policy("db", json!({"replace": "on-request"})));
    let pods = t.deploy(t.stateful_set_on("db", 3, &class, &["data"]));
    let claims = t.list(CLAIM);
    let history = t.record();

    replace_all(&t, &pods);

    history.assert_never("two replicas were down", |world| {
        replicas_down(world, "db", 3) > 1
    });
    history.assert_never("an old volume was bound again", |world| {
        let reuses =
            |pvc: &Value, old: &Value| pvc.volume() == old.volume() && pvc.uid() != old.uid();
        world
            .all(CLAIM)
            .any(|pvc| claims.iter().any(|old| reuses(pvc, old)))
    });
    assert!(claims.iter().all(|claim| t.current(claim).is_none()));
    assert_eq!(t.list(OPERATION).len(), 3);
}

#[test]
#[ignore = "slow: `.ci/long stories` runs it"]
fn story_a_percentage_is_rounded_down() {
    let t = fixture();
    t.enforce(t.policy("db", json!({"maxUnavailable": "50%", "drainFor": "1h"})));
    let pods = t.deploy(t.stateful_set("db", 5));

    for pod in &pods[..2] {
        t.await_reason(&t.request(POD, pod.name(), TO_DELETE), "DrainDelay");
    }
    let third = t.await_reason(&t.request(POD, "db-2", TO_DELETE), "WaitingForSlot");

    assert_eq!(third.phase(), "Queued");
    assert_eq!(t.get(POLICY, "db").items("/status/slots").len(), 2);
}

#[test]
fn a_never_ready_replica_among_healthy_peers_is_replaced() {
    let t = fixture();
    t.enforce(t.policy("db", json!({"replace": "on-request"})));
    t.create(t.pdb("db", json!({"maxUnavailable": 1})));
    t.set_fault(Fault::Unready, "db-1", true);
    t.create(t.stateful_set("db", 3));
    t.await_ready("db-0");
    t.await_ready("db-2");
    let broken = t.until(POD, "db-1", "runs", |pod| pod.phase() == "Running");
    t.set_healthy(&broken, false);
    t.set_fault(Fault::Unready, "db-1", false);
    let old = t.get(CLAIM, "data-db-1");

    t.await_phase(&t.request(POD, "db-1", TO_REPLACE), "Succeeded");

    t.await_successor(&broken);
    assert_ne!(t.get(CLAIM, "data-db-1").volume(), old.volume());
}

#[test]
fn a_successor_that_stays_unready_holds_the_next_operation() {
    let t = fixture();
    let pods = database(&t, json!({}));
    t.spoil_successors(&pods[0]);
    let first = t.request(POD, "db-0", TO_REPLACE);
    t.await_reason(&first, "SuccessorNotReady");
    let claim = t.get(CLAIM, "data-db-1");

    let second = t.request(POD, "db-1", TO_REPLACE);
    t.await_reason(&second, "WaitingForSlot");
    t.linger();
    assert_eq!(t.get(OPERATION, second.name()).phase(), "Queued");
    assert!(t.survives(&pods[1]) && t.survives(&claim));

    t.set_fault(Fault::Unready, "db-0", false);
    t.await_phase(&first, "Succeeded");
    t.await_phase(&second, "Succeeded");
}

#[test]
fn a_healthy_replica_waits_while_a_peer_is_down_until_a_person_approves() {
    let t = fixture();
    let pods = database(&t, json!({}));
    t.set_healthy(&pods[2], false);
    t.until(POLICY, "db", "counts the sick replica", |policy| {
        policy["status"]["availableReplicas"] == 2
    });

    let operation = t.request(POD, "db-0", TO_REPLACE);
    let waiting = t.await_reason(&operation, "BudgetExceeded");
    assert_eq!(waiting.phase(), "Queued");
    assert!(t.survives(&pods[0]));

    t.patch(
        OPERATION,
        operation.name(),
        json!({"spec": {"approved": ["budget"]}}),
    );
    t.await_phase(&operation, "Succeeded");
}

#[test]
fn the_slot_is_held_until_the_successor_has_settled() {
    let t = fixture();
    database(&t, json!({"settleFor": "1h"}));
    let first = t.request(POD, "db-0", TO_REPLACE);
    t.await_reason(&first, "Settling");
    assert!(t.get(POD, "db-0").is_ready());

    let second = t.request(POD, "db-1", TO_REPLACE);
    t.await_reason(&second, "WaitingForSlot");

    t.patch(POLICY, "db", json!({"spec": {"settleFor": "1s"}}));
    t.await_phase(&first, "Succeeded");
    t.await_phase(&second, "Succeeded");
}

#[test]
#[ignore = "slow: `.ci/long stories` runs it"]
fn story_settling_starts_over_when_the_successor_turns_unready() {
    let t = fixture();
    let pods = database(&t, json!({"settleFor": "1h"}));
    let operation = t.request(POD, "db-0", TO_REPLACE);
    let since = |op: Value| {
        op.text("/status/successor/readySince")
            .parse::<jiff::Timestamp>()
    };
    let first = since(t.await_reason(&operation, "Settling")).unwrap();
    let successor = t.await_successor(&pods[0]);

    t.set_healthy(&successor, false);
    t.await_reason(&operation, "SuccessorNotReady");
    t.linger();
    t.set_healthy(&successor, true);

    assert!(since(t.await_reason(&operation, "Settling")).unwrap() > first);
}

#[test]
#[ignore = "slow: `.ci/long stories` runs it"]
fn story_a_paused_policy_holds_its_operations_and_no_other_groups() {
    let t = fixture();
    let pods = database(&t, json!({"paused": true}));
    t.enforce(t.policy("queue", json!({"replace": "on-request"})));
    t.deploy(t.stateful_set("queue", 2));

    let held = t.request(POD, "db-0", TO_REPLACE);
    t.await_reason(&held, "Paused");
    t.await_phase(&t.request(POD, "queue-0", TO_REPLACE), "Succeeded");
    assert!(t.survives(&pods[0]));

    t.patch(POLICY, "db", json!({"spec": {"paused": false}}));
    t.await_phase(&held, "Succeeded");
}
