//! No deletion without consent, and only of what was pinned.

use crate::support::*;

/// Checks that an operation is refused for `reason`, and that every pod and claim outlives it.
#[track_caller]
fn assert_refused(t: &Fixture, operation: Value, reason: &str) {
    let before = [t.list(POD), t.list(CLAIM)].concat();
    let refused = t.await_phase(&t.create(operation), "Refused");
    assert_eq!(refused.reason(), reason, "{}", refused.message());
    assert!(before.iter().all(|object| t.survives(object)));
}

#[test]
fn a_pod_that_no_policy_selects_is_left_alone() {
    let t = fixture();
    database(&t, json!({}));
    let other = t.deploy(t.stateful_set("other", 1)).remove(0);

    t.label(POD, "other-0", TO_REPLACE, "true");
    // A stamp proves nothing: anyone can write one.
    t.label(POD, "other-0", CONTROLLER_ID, &t.controller_id);
    t.label(POD, "other-0", REPLACE, "on-delete");
    t.await_phase(&t.request(POD, "db-0", TO_DELETE), "Succeeded");

    assert!(t.survives(&other));
    assert!(t.operations_on(&other).is_empty());
}

#[test]
fn a_policy_that_says_never_refuses_replace_and_still_runs_delete() {
    let t = fixture();
    let pods = database(&t, json!({"replace": "never"}));
    let claim = t.get(CLAIM, "data-db-0");

    assert_refused(&t, t.operation("Replace", &pods[0]), "PolicyForbids");

    t.await_phase(&t.request(POD, "db-0", TO_DELETE), "Succeeded");
    assert!(t.survives(&claim));
}

#[test]
fn on_delete_keeps_a_pvc_with_the_keep_annotation() {
    let t = fixture();
    t.enforce(t.policy("db", json!({"replace": "on-delete"})));
    t.deploy(t.stateful_set_on("db", 1, &t.namespace, &["data", "cache"]));
    let (data, cache) = (
        t.annotate(CLAIM, "data-db-0", KEEP, "true"),
        t.get(CLAIM, "cache-db-0"),
    );
    t.until(CLAIM, "data-db-0", "reads never", |pvc| {
        pvc.label(REPLACE) == Some("never")
    });

    t.await_phase(
        &t.approve_last_copy(&t.request(POD, "db-0", TO_DELETE)),
        "Succeeded",
    );

    assert!(t.survives(&data));
    assert!(t.current(&cache).is_none());
}

#[test]
fn consent_withdrawn_before_the_commit_stops_the_operation() {
    let t = fixture();
    let pods = database(&t, json!({"trafficGate": true, "drainFor": "1h"}));
    let claim = t.get(CLAIM, "data-db-0");
    let operation = t.request(POD, "db-0", TO_REPLACE);
    t.await_reason(&operation, "DrainDelay");

    t.patch(
        POLICY,
        "db",
        json!({"spec": {"replace": "never", "drainFor": "0s"}}),
    );

    assert_eq!(
        t.await_phase(&operation, "Refused").reason(),
        "PolicyForbids"
    );
    assert_eq!(t.await_ready("db-0").uid(), pods[0].uid());
    assert!(t.survives(&claim));
}

#[test]
fn a_pod_that_two_policies_select_is_treated_as_never() {
    let t = fixture();
    let pods = database(&t, json!({}));
    let second = t.policy("db", json!({"replace": "on-delete"}));
    t.enforce(second.with(json!({"metadata": {"name": "second"}})));

    for policy in ["db", "second"] {
        t.until(POLICY, policy, "reports the conflict", |policy| {
            policy.is("Conflict")
        });
    }
    t.until(POD, "db-0", "reads never", |pod| {
        pod.label(REPLACE) == Some("never")
    });
    assert_refused(&t, t.operation("Replace", &pods[0]), "PolicyConflict");

    t.delete(POLICY, "second");
    t.until(POLICY, "db", "is in force again", |policy| {
        !policy.is("Conflict")
    });
}

#[test]
fn an_operation_is_refused_when_its_pod_is_recreated_before_the_commit() {
    let t = fixture();
    let pods = database(&t, json!({"drainFor": "1h"}));
    let claim = t.get(CLAIM, "data-db-0");
    let operation = t.create(t.operation("Replace", &pods[0]));
    t.await_reason(&operation, "DrainDelay");

    t.delete(POD, "db-0");

    assert_eq!(t.await_phase(&operation, "Refused").reason(), "PodGone");
    t.await_successor(&pods[0]);
    assert!(t.survives(&claim));
}

#[test]
fn a_replacement_that_is_not_allowed_is_refused_with_its_reason() {
    let t = fixture();
    let pods = database(&t, json!({"drainFor": "1h"}));
    let replace = |ordinal: usize| t.operation("Replace", &pods[ordinal]);

    let of_a_peers_pvc = replace(0).with_spec(json!({"claims": ["data-db-1"]}));
    assert_refused(&t, of_a_peers_pvc, "NotOwnClaim");

    t.annotate(POD, "db-1", KEEP, "true");
    assert_refused(&t, replace(1), "KeepAnnotation");

    t.delete(POD, "db-2");
    t.await_successor(&pods[2]);
    assert_refused(&t, replace(2), "PodGone");

    t.await_reason(&t.create(t.operation("Delete", &pods[0])), "DrainDelay");
    assert_refused(&t, replace(0), "AnotherOperationOpen");
}

#[test]
fn a_group_of_another_controller_is_ignored() {
    let t = fixture();
    let theirs = database(&t, json!({}));
    let other = t.scoped("other");
    t.patch(POLICY, "db", json!({"spec": {"controllerId": other}}));
    t.linger();

    t.label(POD, "db-0", TO_REPLACE, "true");
    let by_hand = t.create(t.operation("Delete", &theirs[1]));
    t.linger();
    assert!(theirs.iter().all(|pod| t.survives(pod)));
    assert_eq!(t.list(OPERATION), std::slice::from_ref(&by_hand));

    t.start_reseat(&["--controller-id", &other]);
    t.await_phase(&t.await_operation(&theirs[0]), "Succeeded");
    t.await_phase(&by_hand, "Succeeded");
}
