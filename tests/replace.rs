//! The main job: a request takes one pod through the lifecycle, and exactly its own claims with it.

use crate::support::*;

/// Replaces db-1 of a set with two claims a pod, and checks every claim and volume.
fn replace_gives_fresh_claims(t: &Fixture, class: &str) {
    t.enforce(t.policy("db", json!({"replace": "on-request"})));
    let pods = t.deploy(t.stateful_set_on("db", 3, class, &["data", "wal"]));
    let (own, peers): (Vec<_>, Vec<_>) =
        (t.list(CLAIM).into_iter()).partition(|claim| claim.name().ends_with("-db-1"));
    assert_eq!((own.len(), peers.len()), (2, 4));
    let history = t.record();

    let operation = t.request(POD, "db-1", TO_REPLACE);
    let done = t.await_phase(&operation, "Succeeded");

    let successor = t.await_successor(&pods[1]);
    assert_eq!(done.text("/status/successor/uid"), successor.uid());
    assert_eq!(successor.label(TO_REPLACE), None);
    for old in &own {
        let new = t.get(CLAIM, old.name());
        assert_ne!(new.uid(), old.uid());
        assert_eq!(new.phase(), "Bound");
        assert!(own.iter().all(|old| old.volume() != new.volume()));
        let kept = t.get(VOLUME, old.volume());
        assert_eq!(kept.text("/spec/persistentVolumeReclaimPolicy"), "Retain");
        assert_eq!(kept.text("/spec/claimRef/uid"), old.uid());
        let (claim_at, pod_at) = (history.deleted_at(old), history.deleted_at(&pods[1]));
        assert!(
            claim_at.unwrap() < pod_at.unwrap(),
            "claims go before the pod"
        );
    }
    for untouched in peers.iter().chain([&pods[0], &pods[2]]) {
        assert!(t.survives(untouched), "{} is gone", untouched.name());
    }
    assert_eq!(t.list(OPERATION).len(), 1);
}

#[test]
fn replace_gives_fresh_provisioned_volumes() {
    let t = fixture();
    replace_gives_fresh_claims(&t, &t.namespace);
}

#[test]
fn replace_gives_fresh_static_volumes() {
    let t = fixture();
    replace_gives_fresh_claims(&t, &t.create_static_pool(4));
}

#[test]
fn delete_keeps_the_pvcs() {
    let t = fixture();
    let pods = database(&t, json!({}));
    let claims = t.list(CLAIM);

    let operation = t.request(POD, "db-1", TO_DELETE);
    t.await_phase(&operation, "Succeeded");

    assert_eq!(operation.text("/spec/action"), "Delete");
    t.await_successor(&pods[1]);
    assert!(claims.iter().all(|claim| t.survives(claim)));
}

#[test]
fn under_on_delete_a_deletion_replaces_the_pvcs() {
    let t = fixture();
    let pods = database(&t, json!({"replace": "on-delete"}));
    let old = t.get(CLAIM, "data-db-1");

    t.await_phase(&t.request(POD, "db-1", TO_DELETE), "Succeeded");

    t.await_successor(&pods[1]);
    assert_ne!(t.get(CLAIM, "data-db-1").volume(), old.volume());
}

#[test]
fn a_request_on_a_pvc_replaces_only_that_pvc() {
    let t = fixture();
    t.enforce(t.policy("db", json!({"replace": "on-request"})));
    let pods = t.deploy(t.stateful_set_on("db", 2, &t.namespace, &["data", "wal"]));
    let (data, wal) = (t.get(CLAIM, "data-db-0"), t.get(CLAIM, "wal-db-0"));

    t.await_phase(&t.request(CLAIM, "wal-db-0", TO_REPLACE), "Succeeded");

    t.await_successor(&pods[0]);
    assert!(t.survives(&data));
    assert_ne!(t.get(CLAIM, "wal-db-0").volume(), wal.volume());
}

#[test]
fn a_shared_pvc_and_a_scaled_down_replicas_pvc_survive() {
    let t = fixture();
    t.enforce(t.policy("db", json!({"replace": "on-request"})));
    let network = t.scoped("network");
    t.create(
        t.class(&network)
            .with(json!({"parameters": {"topology": "none"}})),
    );
    // It is named and labelled like one of db-1's own, but comes from no template.
    let shared = t.claim("shared-db-1").with_label("app", "db");
    t.create(
        shared.with_spec(json!({"storageClassName": network, "accessModes": ["ReadWriteMany"]})),
    );
    let volumes =
        json!([{"name": "shared", "persistentVolumeClaim": {"claimName": "shared-db-1"}}]);
    t.deploy(t.stateful_set("db", 3).with_spec(json!({
        "template": {"spec": {"volumes": volumes}},
        // This makes the set the controlling owner of every replica's claim.
        "persistentVolumeClaimRetentionPolicy": {"whenDeleted": "Delete"},
    })));
    let third = t.get(POD, "db-2");
    t.patch(STATEFUL_SET, "db", json!({"spec": {"replicas": 2}}));
    t.await_gone(&third);
    let before = t.list(CLAIM);

    t.await_phase(&t.request(POD, "db-1", TO_REPLACE), "Succeeded");

    let lost = before.iter().filter(|claim| !t.survives(claim));
    assert_eq!(lost.map(Object::name).collect::<Vec<_>>(), ["data-db-1"]);
    assert_eq!(before.len(), 4);
}

#[test]
fn a_pod_of_a_custom_workload_loses_exactly_its_own_pvcs() {
    let t = fixture();
    let group = format!("{}.example.com", t.namespace);
    let schema = json!({"openAPIV3Schema": {"type": "object"}});
    let crd = t.create(
        t.object(CRD, &format!("collasets.{group}"))
            .with_spec(json!({
                "group": group,
                "scope": "Namespaced",
                "names": {"kind": "CollaSet", "plural": "collasets"},
                "versions": [{"name": "v1", "served": true, "storage": true, "schema": schema}],
            })),
    );
    t.until(CRD, crd.name(), "is established", |crd| {
        crd.is("Established")
    });
    let version = format!("{group}/v1");
    let owned_by = |name: &str| {
        let set = t.create(t.object(Kind::new(&version, "CollaSet"), name));
        json!({"metadata": {"ownerReferences": [{
            "apiVersion": version, "kind": "CollaSet", "name": name, "uid": set.uid(), "controller": true,
        }]}})
    };
    let (ours, theirs) = (owned_by("cache"), owned_by("other"));
    let network = t.scoped("network");
    t.create(
        t.class(&network)
            .with(json!({"parameters": {"topology": "none"}})),
    );
    let claim = |name: &str, owner: &Value, mode: &str| {
        let spec = json!({"storageClassName": network, "accessModes": [mode]});
        t.create(t.claim(name).with(owner.clone()).with_spec(spec))
    };
    let start = |name: &str, claims: &[&str]| {
        t.create(t.pod(name, "cache", claims).with(ours.clone()));
        t.await_ready(name)
    };
    t.enforce(t.policy("cache", json!({"replace": "on-request"})));
    let claims = [
        claim("own", &ours, "ReadWriteOnce"),
        claim("peers", &ours, "ReadWriteOnce"),
        claim("many-writers", &ours, "ReadWriteMany"),
        claim("both-mount", &ours, "ReadWriteOnce"),
        claim("foreign", &theirs, "ReadWriteOnce"),
        claim("ownerless", &json!({}), "ReadWriteOnce"),
    ];
    let pod = start(
        "cache-a",
        &["own", "many-writers", "both-mount", "foreign", "ownerless"],
    );
    let peer = start("cache-b", &["peers", "both-mount"]);

    let plan = t.cli("plan --pod cache-a -o json").ok();
    assert!(
        plan.contains("there is no undo if its owner") && !plan.contains("for undo"),
        "{plan}"
    );
    assert!(
        t.cli("replace cache-a --size 2Gi --yes")
            .failed()
            .contains("CannotHandOver")
    );

    let operation = t.request(POD, "cache-a", TO_REPLACE);
    t.await_gone(&pod);
    t.await_reason(&operation, "WaitingForSuccessor");
    // The test acts as the workload's controller.
    claim("own-again", &ours, "ReadWriteOnce");
    let successor = start("cache-c", &["own-again"]);
    let done = t.await_phase(&operation, "Succeeded");

    assert_eq!(done.text("/status/successor/uid"), successor.uid());
    let lost = claims.iter().filter(|claim| !t.survives(claim));
    assert_eq!(lost.map(Object::name).collect::<Vec<_>>(), ["own"]);
    assert!(t.survives(&peer));
}

#[test]
fn no_successor_is_due_for_a_bare_pod() {
    let t = fixture();
    t.enforce(t.policy("tool", json!({"replace": "on-delete"})));
    let claim = t.create(t.claim("scratch"));
    t.create(t.pod("tool", "tool", &["scratch"]));
    let pod = t.await_ready("tool");

    let done = t.await_phase(&t.request(POD, "tool", TO_DELETE), "Succeeded");

    assert_eq!(done.reason(), "NoSuccessorDue");
    t.await_gone(&pod);
    assert!(t.survives(&claim), "a bare pod has no claims of its own");
}

#[test]
fn each_phase_shows_in_status_events_and_metrics() {
    let t = fixture();
    let pods = database(&t, json!({}));
    let history = t.record();

    let operation = t.create(t.operation("Replace", &pods[0]));
    let done = t.await_phase(&operation, "Succeeded");

    let mut phases = history.phases(&operation);
    phases.retain(|phase| phase != "Queued");
    assert_eq!(phases, ["Draining", "Removing", "Recovering", "Succeeded"]);
    assert!(done.is("Committed") && done.is("Complete"), "{done}");
    eventually("each transition has an Event", || {
        let events = t.events(&operation);
        let has = |reason: &&str| events.iter().any(|event| event["reason"] == *reason);
        ["Started", "Committed", "Removed", "Completed"]
            .iter()
            .all(has)
    });
    let reseat = t.reseat();
    let succeeded = [("action", "Replace"), ("phase", "Succeeded")];
    eventually("the metrics count it", || {
        reseat.metric("reseat_operations_finished_total", &succeeded) == 1.0
            && reseat.metric("reseat_operations", &succeeded[1..]) == 1.0
            && reseat.metric("reseat_operation_duration_seconds_count", &[]) == 1.0
    });
    for counter in [
        "admissions_total",
        "api_requests_total",
        "reconcile_duration_seconds_count",
    ] {
        assert!(
            reseat.metric(&format!("reseat_{counter}"), &[]) > 0.0,
            "{counter}"
        );
    }
    let page = reseat.get("/metrics").body;
    assert!(page.contains("reseat_queue_depth{"));
    let mut naming = page.lines().filter(|line| line.contains(&t.namespace));
    assert!(
        !page.contains("db-0") && naming.all(|line| line.starts_with("reseat_policy_")),
        "a name became a label"
    );
}

#[test]
fn an_old_operation_is_pruned_unless_a_volume_is_kept_for_it() {
    let t = fixture();
    database(&t, json!({}));
    let [keeping, idle] = [TO_REPLACE, TO_DELETE].map(|label| {
        let done = t.await_phase(&t.request(POD, "db-0", label), "Succeeded");
        t.until(OPERATION, done.name(), "has shed its finalizer", |op| {
            op.items("/metadata/finalizers").is_empty()
        })
    });

    for operation in [&keeping, &idle] {
        let long_ago = json!({"phaseSince": "2020-01-01T00:00:00Z"});
        t.patch_status(OPERATION, operation.name(), long_ago);
    }

    t.await_gone(&idle);
    t.linger();
    assert!(t.survives(&keeping));
}
