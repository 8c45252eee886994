//! reseat's own outage: nothing waits on it that should not, and it finishes what it began.

use crate::support::*;

const ADMISSION: &str = "admissionregistration.k8s.io/v1";

/// Makes the API server turn down evictions in this namespace, though not their rehearsal, until
/// the returned call is made.
fn forbid_evictions(t: &Fixture) -> impl FnOnce() {
    let name = t.scoped("no-evictions");
    let rule = json!({
        "apiGroups": [""], "apiVersions": ["*"], "operations": ["CREATE"], "resources": ["pods/eviction"],
    });
    let here = json!({"matchLabels": {"kubernetes.io/metadata.name": t.namespace}});
    let policy = t.object(Kind::new(ADMISSION, "ValidatingAdmissionPolicy"), &name);
    t.create(policy.with_spec(json!({
        "matchConstraints": {"resourceRules": [rule], "namespaceSelector": here},
        "validations": [{"expression": "request.dryRun", "message": "not now"}],
    })));
    let binding = Kind::new(ADMISSION, "ValidatingAdmissionPolicyBinding");
    let spec = json!({"policyName": name, "validationActions": ["Deny"]});
    t.create(t.object(binding, &name).with_spec(spec));
    let forbidden = || {
        t.evict("nobody")
            .is_err_and(|error| error.message.contains("not now"))
    };
    eventually("evictions are turned down", forbidden);
    move || {
        t.delete(binding, &name);
        eventually("evictions pass again", || !forbidden());
    }
}

/// Takes a replacement of db-0 to where its claim is deleted and its pod is not, and kills reseat.
fn kill_between_claim_and_pod(t: &Fixture, pod: &Value) -> Value {
    let allow_evictions = forbid_evictions(t);
    let operation = t.request(POD, "db-0", TO_REPLACE);
    t.until(
        CLAIM,
        "data-db-0",
        "is being deleted",
        Value::is_terminating,
    );
    t.kill_reseat();
    allow_evictions();
    assert!(t.survives(pod));
    assert_eq!(t.get(OPERATION, operation.name()).phase(), "Removing");
    operation
}

#[test]
fn killed_between_the_pvcs_deletion_and_the_eviction_it_finishes_after_a_restart() {
    let t = fixture();
    let pods = database(&t, json!({}));
    let old = t.get(CLAIM, "data-db-0");
    let history = t.record();
    let operation = kill_between_claim_and_pod(&t, &pods[0]);

    t.start_reseat(&[]);

    t.await_phase(&operation, "Succeeded");
    t.await_successor(&pods[0]);
    assert_ne!(t.get(CLAIM, "data-db-0").volume(), old.volume());
    assert_eq!(
        t.get(VOLUME, old.volume()).text("/spec/claimRef/uid"),
        old.uid()
    );
    let mut deleted = history.changes();
    deleted.retain(|change| change.deleted);
    let deleted: Vec<_> = deleted.iter().map(|change| change.object.uid()).collect();
    assert_eq!(deleted, [pods[0].uid(), old.uid()]);
}

#[test]
fn a_successor_created_while_reseat_was_down_keeps_its_new_pvc() {
    let t = fixture();
    let pods = database(&t, json!({}));
    let old = t.get(CLAIM, "data-db-0");
    let operation = kill_between_claim_and_pod(&t, &pods[0]);
    t.delete(POD, "db-0");
    let successor = t.await_successor(&pods[0]);
    let new = t.get(CLAIM, "data-db-0");
    assert_ne!(new.uid(), old.uid());

    t.start_reseat(&[]);

    t.await_phase(&operation, "Succeeded");
    assert!(t.survives(&successor) && t.survives(&new));
}

#[test]
fn with_reseat_down_pods_are_admitted_and_stamped_later() {
    let t = fixture();
    t.enforce(t.policy("db", json!({"replace": "on-request", "trafficGate": true})));
    t.kill_reseat();

    let pods = t.deploy(t.stateful_set("db", 2));
    assert!(pods.iter().all(|pod| pod.label(CONTROLLER_ID).is_none()));

    t.start_reseat(&[]);
    eventually("pods and claims are stamped", || {
        [t.list(POD), t.list(CLAIM)].concat().iter().all(|object| {
            object.label(CONTROLLER_ID) == Some(&t.controller_id)
                && object.label(REPLACE) == Some("on-request")
        })
    });
    // They were created without the gate, and are replaced without one.
    t.await_phase(&t.request(POD, "db-0", TO_REPLACE), "Succeeded");
}

#[test]
fn a_request_made_while_reseat_was_down_is_honoured() {
    let t = fixture();
    let pods = database(&t, json!({}));
    t.kill_reseat();
    t.kubectl(&format!("label pod db-1 {TO_REPLACE}=yes")).ok();

    t.start_reseat(&[]);

    t.await_phase(&t.await_operation(&pods[1]), "Succeeded");
}

#[test]
fn a_request_label_from_a_template_is_ignored_when_the_webhook_was_down() {
    let t = setup().without_reseat().start();
    t.create(t.policy("db", json!({"replace": "on-request"})));
    let mut set = t.stateful_set("db", 2);
    set["spec"]["template"]["metadata"]["labels"][TO_REPLACE] = json!("true");
    set["spec"]["volumeClaimTemplates"][0]["metadata"]["labels"] = json!({TO_REPLACE: "true"});
    let pods = t.deploy(set);
    assert_eq!(pods[0].label(TO_REPLACE), Some("true"));

    t.start_reseat(&[]);
    t.until(POD, "db-1", "is stamped", |pod| {
        pod.label(CONTROLLER_ID).is_some()
    });
    t.linger();

    assert_eq!(t.list(OPERATION), [] as [Value; 0]);
    assert!(pods.iter().all(|pod| t.survives(pod)));
}

#[test]
fn sigterm_ends_it_cleanly_and_the_next_start_serves_the_same_authority() {
    let t = fixture();
    let first = t.reseat();
    assert_eq!(first.get("/healthz").code, 200);
    let authority = first.ca().unwrap();
    t.linger();

    assert!(first.stop().success());

    for line in first.log().lines() {
        assert!(
            serde_json::from_str::<Value>(line).is_ok(),
            "not JSON: {line}"
        );
    }
    let second = t.start_reseat(&["--log-format", "text"]);
    assert_eq!(second.ca().unwrap(), authority);
}
