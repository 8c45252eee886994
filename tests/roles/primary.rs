//! A primary is emptied only once its role has moved, or with a person's approval.

use super::*;

#[track_caller]
fn approve(t: &Fixture, operation: &Value, entries: Value) {
    let approval = json!({"spec": {"approved": entries}});
    t.patch(OPERATION, operation.name(), approval);
}

#[test]
fn a_primary_waits_without_a_slot_until_its_role_moves() {
    let t = fixture();
    let pods = led_database(&t, json!({}));
    let claim = t.get(CLAIM, "data-db-0");

    let operation = t.await_reason(&t.request(POD, "db-0", TO_REPLACE), "IsPrimary");
    assert!(operation.text("/status/message").contains("role=primary"));
    t.set_healthy(&pods[2], false);
    t.await_phase(&t.request(POD, "db-2", TO_REPLACE), "Succeeded");
    assert!(t.survives(&claim));

    switch_over(&t, "db-0", "db-1");
    t.await_phase(&operation, "Succeeded");
}

#[test]
fn retiring_the_node_of_a_charts_primary_waits_for_a_person() {
    let t = fixture();
    t.enforce(spanning_policy(&t, "on-node-retire"));
    let set = |name, count| part_of_db(t.stateful_set(name, count), json!({COMPONENT: name}));
    let primary = t.deploy(set("primary", 1)).remove(0);
    t.cordon(primary.node());
    t.deploy(set("read", 2));
    let claim = t.get(CLAIM, "data-primary-0");

    retire(&t, primary.node());
    let operation = t.await_reason(&t.await_operation(&primary), "IsPrimary");
    assert!(t.survives(&claim));

    approve(&t, &operation, json!(["primary"]));
    t.await_phase(&operation, "Succeeded");
}

#[test]
fn a_role_that_arrives_before_the_commit_frees_the_slot_and_the_gate() {
    let t = fixture();
    let hook = |name, at| json!({"name": name, "at": at, "approval": {}});
    let hooks = [hook("start", "BeforeDrain"), hook("go", "BeforeRemove")];
    led_database(&t, json!({"hooks": hooks, "trafficGate": true}));
    let operation = t.await_reason(&t.request(POD, "db-1", TO_REPLACE), "ApprovalNeeded");

    switch_over(&t, "db-0", "db-1");
    t.await_reason(&operation, "IsPrimary");
    await_no_slot(&t);

    switch_over(&t, "db-1", "db-0");
    approve(&t, &operation, json!(["start"]));
    t.until(POD, "db-1", "has left traffic", |pod| !pod.is_ready());
    // The old primary has yet to notice, and the new one is unready only because of the gate.
    t.label(POD, "db-1", "role", "primary");
    assert_eq!(t.await_reason(&operation, "IsPrimary").phase(), "Queued");
    await_no_slot(&t);
    t.until(POD, "db-1", "serves again", Object::is_ready);
}

#[test]
fn a_service_marks_the_primary_unless_every_pod_has_one() {
    let t = fixture();
    let pods = database(&t, json!({}));
    let service = |pod: &Value| {
        t.object(SERVICE, pod.name()).with_spec(json!({
            "clusterIP": "None",
            "selector": {"statefulset.kubernetes.io/pod-name": pod.name()},
        }))
    };
    t.create(service(&pods[0]));
    let operation = t.await_reason(&t.request(POD, "db-0", TO_REPLACE), "IsPrimary");
    assert!(operation.text("/status/message").contains("Service db-0"));

    t.create(service(&pods[1]));
    t.create(service(&pods[2]));
    t.await_phase(&operation, "Succeeded");
}

#[test]
fn a_selector_overrules_the_guess_and_guessing_can_be_turned_off() {
    let t = fixture();
    led_database(&t, json!({}));
    let set_primary = |primary| t.patch(POLICY, "db", json!({"spec": {"primary": primary}}));
    let empty = json!({"spec": {"primary": {"selector": {}}}});
    assert_eq!(t.try_patch(POLICY, "db", empty).unwrap_err().code, 422);

    set_primary(json!({"selector": {"matchLabels": {"writes": "here"}}}));
    t.label(POD, "db-1", "writes", "here");
    await_primary(&t, "db-1");
    t.await_phase(&t.request(POD, "db-0", TO_REPLACE), "Succeeded");
    t.label(POD, "db-1", "role", "primary");
    let operation = t.await_reason(&t.request(POD, "db-1", TO_REPLACE), "IsPrimary");

    set_primary(json!({"selector": null, "guess": false}));
    t.await_phase(&operation, "Succeeded");
}

#[test]
fn a_primary_that_lost_its_node_and_its_label_waits_for_the_failover() {
    let t = setup().nodes(4).start();
    let pods = led_database(
        &t,
        json!({"replace": "on-node-loss", "nodeLossAfter": "0s"}),
    );
    let claim = t.get(CLAIM, "data-db-0");

    t.lose_node(pods[0].node());
    let pending = t.until(POD, "db-0", "is recreated", |pod| {
        pod.uid() != pods[0].uid()
    });
    assert_eq!(pending.label("role"), None);
    let operation = t.await_reason(&t.await_operation(&pending), "IsPrimary");
    assert!(t.survives(&claim));

    t.label(POD, "db-1", "role", "primary");
    t.await_phase(&operation, "Succeeded");
}

#[test]
#[ignore = "slow: `.ci/long stories` runs it"]
fn story_a_label_left_on_a_broken_pod_does_not_count_once_another_has_taken_over() {
    let t = fixture();
    let pods = led_database(&t, json!({}));
    t.set_healthy(&pods[0], false);
    let operation = t.await_reason(&t.request(POD, "db-0", TO_REPLACE), "IsPrimary");

    t.label(POD, "db-1", "role", "primary");
    t.await_phase(&operation, "Succeeded");
}

#[test]
fn a_delete_takes_the_primary_unless_it_would_empty_it() {
    let t = fixture();
    led_database(&t, json!({}));
    t.await_phase(&t.request(POD, "db-0", TO_DELETE), "Succeeded");

    t.patch(POLICY, "db", json!({"spec": {"replace": "on-delete"}}));
    t.label(POD, "db-0", "role", "primary");
    t.await_reason(&t.request(POD, "db-0", TO_DELETE), "IsPrimary");
}

#[test]
#[ignore = "slow: `.ci/long stories` runs it"]
fn story_a_restore_waits_for_a_primary_that_serves_but_not_for_one_that_is_down() {
    let t = fixture();
    led_database(&t, json!({"trafficGate": true}));
    t.await_phase(&t.request(POD, "db-1", TO_REPLACE), "Succeeded");
    switch_over(&t, "db-0", "db-1");
    let pod = t.get(POD, "db-1");

    let operation = t.await_reason(&t.create(t.operation("Restore", &pod)), "IsPrimary");
    t.set_healthy(&pod, false);
    t.await_phase(&operation, "Succeeded");
}

#[test]
#[ignore = "slow: `.ci/long stories` runs it"]
fn story_of_several_requests_the_primarys_goes_last() {
    let t = fixture();
    let pods = led_database(&t, json!({"paused": true}));
    let requests = [&pods[0], &pods[2]].map(|pod| t.create(t.operation("Delete", pod)));
    requests
        .iter()
        .for_each(|op| drop(t.await_reason(op, "Paused")));
    let history = t.record();

    t.patch(POLICY, "db", json!({"spec": {"paused": false}}));

    requests
        .iter()
        .for_each(|op| drop(t.await_phase(op, "Succeeded")));
    assert!(history.deleted_at(&pods[2]).unwrap() < history.deleted_at(&pods[0]).unwrap());
}

#[test]
#[ignore = "slow: `.ci/long stories` runs it"]
fn story_a_primary_that_is_ready_again_before_it_has_its_label_still_waits() {
    let t = fixture();
    let pods = led_database(&t, json!({}));
    t.label(POD, "db-1", "role", "replica");
    t.delete(POD, "db-0");
    assert_eq!(t.await_successor(&pods[0]).label("role"), None);

    let operation = t.await_reason(&t.request(POD, "db-0", TO_REPLACE), "IsPrimary");

    switch_over(&t, "db-0", "db-1");
    t.await_phase(&operation, "Succeeded");
}
