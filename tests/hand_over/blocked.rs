//! An admission policy that starts to deny after the rehearsal, and a hand-over that reseat cannot finish.

use super::*;

/// Requests a replacement, and waits until one of its writes is denied after the commit.
#[track_caller]
fn denied_after_commit(t: &Fixture, flags: &str) -> Value {
    let operation = t.await_reason(&ask(t, &format!("replace db-0 {flags}")), "WriteFailed");
    assert_eq!(operation.phase(), "Removing");
    assert_says(operation.message(), "not on Fridays");
    assert_says(
        operation.message(),
        &format!("reseat cancel db-0 -n {}", t.namespace),
    );
    operation
}

#[track_caller]
fn assert_rolled_back(t: &Fixture, operation: &Value, volume: &str) {
    assert_eq!(t.await_phase(operation, "Cancelled").reason(), "RolledBack");
    t.await_ready("db-0");
    assert_in_use_again(t, "db-0", volume);
    t.until(CLAIM, "data-db-0", "is not held", |pvc| {
        !pvc.items("/metadata/finalizers")
            .contains(&json!(HAND_OVER))
    });
    t.until(POLICY, "db", "has no slot taken", |policy| {
        policy.items("/status/slots").is_empty()
    });
}

#[test]
fn if_the_pvc_may_not_be_deleted_cancel_leaves_everything_as_it_was() {
    let t = fixture();
    t.enforce(t.policy("db", json!({"replace": "on-request", "trafficGate": true})));
    let pod = t.deploy(set(&t)).remove(0);
    let claim = t.get(CLAIM, "data-db-0");
    let _denial = Denial::late(&t, "DELETE", "persistentvolumeclaims", "false");
    let operation = denied_after_commit(&t, "--size 2Gi");

    assert_says(&t.cli("cancel db-0").ok(), "rolls back");

    assert_rolled_back(&t, &operation, claim.volume());
    assert!(t.survives(&pod) && t.survives(&claim));
}

#[test]
fn if_the_pod_may_not_be_evicted_cancel_lets_it_serve_and_its_successor_gets_the_old_volume() {
    let t = fixture();
    t.enforce(t.policy(
        "db",
        json!({"replace": "on-request", "trafficGate": true, "keepVolumesFor": "0s"}),
    ));
    t.deploy(set(&t));
    let old = disk(&t, "db-0");
    let _denial = Denial::late(&t, "CREATE", "pods/eviction", "false");
    let operation = denied_after_commit(&t, "");

    t.cli("cancel db-0").ok();

    t.await_ready("db-0");
    t.until(
        OPERATION,
        operation.name(),
        "says what is left to do",
        |op| op.message().contains("kubectl delete pod db-0"),
    );
    assert_says(
        &exits(3, t.cli("undo db-0 --yes")),
        "is putting the old volumes back",
    );
    t.delete(POD, "db-0");
    assert_rolled_back(&t, &operation, &old);
}

#[test]
fn if_the_new_pvc_may_not_be_created_cancel_brings_the_old_volume_back() {
    let t = fixture();
    single_replica(&t, set(&t));
    let old = disk(&t, "db-0");
    let _denial = Denial::late(
        &t,
        "CREATE",
        "persistentvolumeclaims",
        "object.spec.resources.requests.storage == '1Gi'",
    );
    let operation = denied_after_commit(&t, "--size 2Gi");

    t.cli("cancel db-0").ok();

    assert_rolled_back(&t, &operation, &old);
}

#[test]
fn the_operation_continues_once_the_denial_is_removed() {
    let t = fixture();
    single_replica(&t, set(&t));
    let old = disk(&t, "db-0");
    let denial = Denial::late(&t, "CREATE", "pods/eviction", "false");
    let operation = denied_after_commit(&t, "");

    denial.lift();

    t.await_phase(&operation, "Succeeded");
    assert_kept(&t, &old);
}

/// An undo whose pod is slow to stop, and the PV that it will restore.
fn undo_under_way(t: &Fixture) -> (Value, String) {
    single_replica(t, set(t));
    let old = disk(t, "db-0");
    run(t, "replace db-0");
    t.set_fault(Fault::SlowToStop, "db-0", true);
    (t.await_reason(&ask(t, "undo db-0"), "PodTerminating"), old)
}

#[test]
#[ignore = "slow: `.ci/long stories` runs it"]
fn story_if_the_chosen_volume_is_deleted_the_replica_gets_the_one_it_had() {
    let t = fixture();
    let (undo, chosen) = undo_under_way(&t);
    let own = disk(&t, "db-0");
    let chosen = t.get(VOLUME, &chosen);
    t.delete(VOLUME, chosen.name());
    t.await_gone(&chosen);

    t.set_fault(Fault::SlowToStop, "db-0", false);

    assert_rolled_back(&t, &undo, &own);
}

#[test]
fn the_runbook_finishes_a_hand_over_with_kubectl_alone() {
    let t = fixture();
    let (undo, old) = undo_under_way(&t);
    let pod = t.get(POD, "db-0");
    t.kill_reseat();
    t.set_fault(Fault::SlowToStop, "db-0", false);
    t.await_gone(&pod);
    assert!(t.get(CLAIM, "data-db-0").is_terminating());

    follow_runbook(&t, "Finish a hand-over", &undo);

    t.await_successor(&pod);
    assert_eq!(disk(&t, "db-0"), old);
    t.start_reseat(&[]);
    t.await_phase(&undo, "Succeeded");
}

#[test]
fn a_pvc_loses_its_finalizer_when_its_operation_is_removed_by_force() {
    let t = fixture();
    let (undo, chosen) = undo_under_way(&t);
    let claim = t.get(CLAIM, "data-db-0");
    t.delete(OPERATION, undo.name());
    t.patch(
        OPERATION,
        undo.name(),
        json!({"metadata": {"finalizers": null}}),
    );

    t.until(VOLUME, &chosen, "is locked again", |pv| {
        !pv.text("/spec/claimRef/uid").is_empty()
    });
    t.set_fault(Fault::SlowToStop, "db-0", false);

    t.await_gone(&claim);
    assert_kept(&t, &chosen);
    assert_kept(&t, claim.volume());
}

#[test]
#[ignore = "slow: `.ci/long stories` runs it"]
fn story_deleting_the_namespace_during_a_hand_over_keeps_both_pvs() {
    let t = fixture();
    let (_, chosen) = undo_under_way(&t);
    let (own, namespace) = (disk(&t, "db-0"), t.get(NAMESPACE, &t.namespace));
    t.delete(NAMESPACE, &t.namespace);

    t.set_fault(Fault::SlowToStop, "db-0", false);

    t.await_gone(&namespace);
    assert_kept(&t, &chosen);
    assert_kept(&t, &own);
}
