//! `reseat uninstall` leaves nothing waiting for reseat, and deletes no data.

use super::*;

fn uninstall(t: &Fixture, flags: &str) -> Ran {
    t.cli(&format!(
        "uninstall --controller-id {} {flags}",
        t.controller_id
    ))
}

/// The Deployment that the chart would have made. The test itself stops the reseat process.
fn stand_in_deployment(t: &Fixture) -> Value {
    let deployment = t.deployment("reseat", 1).with(json!({"metadata": {
        "namespace": t.reseat_namespace,
        "labels": {
            "app.kubernetes.io/name": "reseat",
            "app.kubernetes.io/component": "controller",
            "app.kubernetes.io/instance": t.controller_id,
        },
    }}));
    t.create(deployment)
}

#[test]
fn uninstall_stops_reseat_opens_gates_and_lists_what_is_left() {
    let t = self_registering_setup().start();
    t.linger();
    let hooks = [approval("dba", "BeforeRemove")];
    let pods = database(&t, json!({"trafficGate": true, "hooks": hooks}));
    let old = t.get(CLAIM, "data-db-0");
    let first = t.request(POD, "db-0", TO_REPLACE);
    t.cli("approve db-0 --hook dba").ok();
    t.await_phase(&first, "Succeeded");
    let open = t.await_reason(&t.request(POD, "db-1", TO_REPLACE), "ApprovalNeeded");
    assert!(!t.get(POD, "db-1").is_ready());
    let guard = t.pdb("csi-reseat-guard", json!({"minAvailable": 1}));
    let own = t.create(t.pdb("other", json!({"minAvailable": 1})));
    assert_says(
        &exits(3, uninstall(&t, "--yes")),
        "stop it, then run this again",
    );
    let deployment = stand_in_deployment(&t);
    exits(2, uninstall(&t, ""));

    let running = spawn(
        &t,
        &format!("uninstall --controller-id {} -y", t.controller_id),
    );
    eventually("the Deployment is scaled down", || {
        t.current(&deployment).unwrap()["spec"]["replicas"] == 0
    });
    t.reseat().stop();
    assert!(running.wait().success(), "{}", running.log());

    assert_says(
        &running.log(),
        &format!("kubectl patch pv/{}", old.volume()),
    );
    assert_says(&running.log(), &format!("{}/db-2", t.namespace));
    assert_eq!(t.await_ready("db-1").uid(), pods[1].uid());
    t.await_gone(&open);
    for object in [t.list(POD), t.list(CLAIM)].concat() {
        let labels = object["metadata"]["labels"].to_string();
        assert!(
            !labels.contains("reseat.dev"),
            "{}: {labels}",
            object.name()
        );
    }
    assert_eq!(
        t.get(VOLUME, old.volume())
            .text("/spec/persistentVolumeReclaimPolicy"),
        "Retain"
    );
    for kind in [LEASE, SECRET] {
        assert!(
            t.cluster
                .api
                .list(&kind.collection(&t.reseat_namespace))
                .unwrap()
                .is_empty()
        );
    }
    assert!(
        t.find(WEBHOOKS, &format!("reseat-{}", t.controller_id))
            .is_none()
    );

    // A second run finishes whatever the first did not.
    let guard = t.create(guard.with_label(CONTROLLER_ID, &t.controller_id));
    let again: Value = serde_json::from_str(&uninstall(&t, "-y -o json").ok()).unwrap();
    assert_eq!(again["volumes"][0]["name"], old.volume());
    assert!(!t.survives(&guard) && t.survives(&own));
}

#[test]
fn uninstall_refuses_while_an_operation_is_past_its_commit() {
    let t = fixture();
    let pods = database(&t, json!({}));
    let deployment = stand_in_deployment(&t);
    t.spoil_successors(&pods[1]);
    t.await_reason(&t.request(POD, "db-1", TO_REPLACE), "SuccessorNotReady");

    assert_says(&exits(3, uninstall(&t, "--yes")), "is past its commit");

    assert_eq!(t.current(&deployment).unwrap()["spec"]["replicas"], 1);
    assert_eq!(t.get(POD, "db-0").label(REPLACE), Some("on-request"));
}
