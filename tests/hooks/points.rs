//! Where each kind of hook holds an operation, and whom it asks.

use super::*;

const POINTS: [(&str, &str, &str); 3] = [
    ("first", "BeforeDrain", "Queued"),
    ("second", "BeforeRemove", "Draining"),
    ("third", "AfterReady", "Recovering"),
];

/// Waits until the hook holds the replacement of `pod`, and checks how far that has got.
#[track_caller]
fn assert_held(t: &Fixture, operation: &Value, pod: &Value, words: &str, phase: &str) {
    assert_eq!(await_message(t, operation, words).phase(), phase);
    let serving = t.current(pod).map(|pod| pod.is_ready());
    let expected = match phase {
        "Queued" => Some(true),
        "Draining" => Some(false),
        _ => None,
    };
    assert_eq!(serving, expected);
    assert_eq!(t.get(POLICY, "db").items("/status/slots").len(), 1);
}

fn hooks_of(t: &Fixture, operation: &Value) -> Value {
    t.current(operation).unwrap()["status"]["hooks"].take()
}

#[test]
fn an_approval_holds_at_each_point_until_its_name_is_approved() {
    let t = fixture();
    let hooks = POINTS.map(|(name, at, _)| json!({"name": name, "at": at, "approval": {}}));
    let pod = database(&t, json!({"trafficGate": true, "hooks": hooks})).remove(0);
    let operation = t.request(POD, "db-0", TO_REPLACE);

    // Approving the budget passes no hook.
    let mut approved = vec!["budget"];
    for (name, at, phase) in POINTS {
        let words = format!("hook {name} waits for a person");
        assert_held(&t, &operation, &pod, &words, phase);
        assert_eq!(
            hooks_of(&t, &operation),
            json!([{"name": name, "at": at, "state": "ApprovalNeeded"}])
        );
        approved.push(name);
        let approval = json!({"spec": {"approved": approved}});
        t.patch(OPERATION, operation.name(), approval);
    }

    t.await_phase(&operation, "Succeeded");
    assert_eq!(hooks_of(&t, &operation), Value::Null);
}

#[test]
fn an_operation_that_waits_without_hooks_in_its_status_gets_them() {
    let t = fixture();
    let hook = json!({"name": "dba", "at": "BeforeDrain", "approval": {}});
    database(&t, json!({"hooks": [hook]}));
    let operation = t.await_reason(&t.request(POD, "db-0", TO_REPLACE), "ApprovalNeeded");
    t.kill_reseat();
    // As release 0.1.0 leaves it.
    t.patch_status(OPERATION, operation.name(), json!({"hooks": null}));

    t.start_reseat(&[]);

    eventually("the hook is in status", || {
        hooks_of(&t, &operation).is_array()
    });
    assert!(t.cli("approve db-0 --yes").ok().contains("hook dba"));
    t.await_phase(&operation, "Succeeded");
}

#[test]
fn an_http_hook_holds_at_each_point_until_it_answers_2xx() {
    let (t, app) = (fixture(), App::new());
    let hooks = POINTS.map(|(name, at, _)| app.hook(name, at, json!({})));
    let spec = json!({"trafficGate": true, "settleFor": "1h", "hooks": hooks});
    let pod = database(&t, spec).remove(0);
    app.serve(&pod);
    let operation = t.request(POD, "db-0", TO_REPLACE);

    for (name, at, phase) in POINTS {
        let asked = match at {
            "AfterReady" => serve_successor(&t, &app, &operation, &pod),
            _ => pod.clone(),
        };
        let words = format!("hook {name} has not passed: the answer is 503");
        assert_held(&t, &operation, &pod, &words, phase);
        assert_eq!(
            hook_status(&t.current(&operation).unwrap(), name)["state"],
            "Failed"
        );
        assert_eq!(app.calls().last().unwrap().pod_uid, asked.uid());
        app.answer(&format!("/{name}"), Answer::http(204, ""));
    }

    t.await_phase(&operation, "Succeeded");
    let calls = |result| (t.reseat()).metric("reseat_hook_calls_total", &[("result", result)]);
    assert!(calls("passed") >= 3.0 && calls("failed") >= 3.0);
}

#[test]
fn a_peer_hook_asks_only_other_replicas_that_are_ready_and_each_in_turn() {
    let (t, app) = (fixture(), App::new());
    let hook = app.hook("spare", "BeforeDrain", json!({"target": "Peer"}));
    t.enforce(t.policy("db", json!({"maxUnavailable": 2, "hooks": [hook]})));
    let pods = t.deploy(t.stateful_set("db", 4));
    pods.iter().for_each(|pod| app.serve(pod));
    t.set_healthy(&pods[1], false);
    t.until(POLICY, "db", "counts the sick replica", |policy| {
        policy["status"]["availableReplicas"] == 3
    });
    app.answer("db-3", Answer::http(200, ""));

    t.await_reason(&t.request(POD, "db-0", TO_DELETE), "Completed");

    let mut asked: Vec<_> = app.calls().into_iter().map(|call| call.pod_uid).collect();
    asked.dedup();
    assert_eq!(asked[..2], [pods[2].uid(), pods[3].uid()]);
}

#[test]
fn a_pod_on_the_hosts_network_is_asked_only_if_the_administrator_allows_it() {
    let (t, app) = (fixture(), App::new());
    let hook = app.hook("check", "BeforeDrain", json!({}));
    t.enforce(t.policy("db", json!({"hooks": [hook]})));
    t.create((t.pod("db-0", "db", &[])).with_spec(json!({"hostNetwork": true})));
    app.serve(&t.await_ready("db-0"));
    app.answer("db-0", Answer::http(200, ""));

    let operation = t.request(POD, "db-0", TO_DELETE);
    await_message(&t, &operation, "--allow-host-network-hooks is off");
    assert!(app.calls().is_empty());

    t.restart_reseat(&["--allow-host-network-hooks"]);
    t.await_phase(&operation, "Succeeded");
}
