//! Stale caches: the proxy keeps watch events from reseat, which must read afresh before it acts.

use super::*;

const OPERATIONS: &[&str] = &["podoperations"];

/// Makes `change` unseen while a replacement of db-1 waits for its last approval, then approves.
fn assert_the_commit_notices(change: impl FnOnce(&Rig, &[Value]), reason: &str) {
    let t = rig::bare(setup());
    let rig = Rig::start(&t, &[]);
    let hook = json!({"name": "go", "at": "BeforeRemove", "approval": {}});
    let pods = rig.pair(&["data"], json!({"hooks": [hook]}));
    let operation = t.create(t.operation("Replace", &pods[1]));
    t.await_reason(&operation, "ApprovalNeeded");
    rig.proxy.await_idle();
    rig.proxy.hold_watches_except(OPERATIONS);
    change(&rig, &pods);
    let subjects = [t.get(POD, "db-1"), t.get(CLAIM, "data-db-1")];

    let approval = json!({"spec": {"approved": ["go"]}});
    t.patch(OPERATION, operation.name(), approval);

    let decided = t.until(OPERATION, operation.name(), "has moved on", |op| {
        op.reason() != "ApprovalNeeded"
    });
    assert_eq!(decided.reason(), reason);
    assert!(subjects.iter().all(|object| t.survives(object)));
}

#[test]
fn an_operation_is_left_to_the_instance_of_a_policy_that_no_watch_has_shown() {
    let t = rig::bare(setup());
    let rig = Rig::start(&t, &[]);
    (rig.proxy).hold_watches_except(&["podoperations", "statefulsets"]);
    t.create(t.policy("db", json!({"controllerId": t.scoped("other")})));
    let pods = t.deploy(t.stateful_set("db", 2));
    let roll = json!({"roll": {"run": "db-1", "size": 2}});

    let operation = t.create(t.operation("Replace", &pods[0]).with_spec(roll));

    t.linger();
    let operation = t.get(OPERATION, operation.name());
    assert_eq!(operation.text("/status/controllerId"), "");
}

#[test]
fn the_commit_notices_a_pod_and_pvc_recreated_under_the_same_names() {
    assert_the_commit_notices(|t, pods| drop(t.recreate(&pods[1])), "PodGone");
}

#[test]
fn the_commit_notices_a_keep_annotation() {
    let keep = |t: &Rig, _: &[Value]| drop(t.annotate(POD, "db-1", KEEP, "true"));
    assert_the_commit_notices(keep, "KeepAnnotation");
}

#[test]
fn the_commit_notices_withdrawn_consent() {
    let never = json!({"spec": {"replace": "never"}});
    assert_the_commit_notices(|t, _| drop(t.patch(POLICY, "db", never)), "PolicyForbids");
}

#[test]
fn the_commit_notices_a_peer_that_went_down() {
    assert_the_commit_notices(|t, pods| t.set_healthy(&pods[0], false), "BudgetExceeded");
}

#[test]
fn the_commit_notices_a_pod_that_was_labelled_primary() {
    let promote = |t: &Rig, _: &[Value]| drop(t.label(POD, "db-1", "role", "primary"));
    assert_the_commit_notices(promote, "IsPrimary");
}

#[test]
fn the_commit_notices_a_service_that_makes_the_pod_primary() {
    let selector = json!({"statefulset.kubernetes.io/pod-name": "db-1"});
    let spec = json!({"clusterIP": "None", "selector": selector});
    let promote =
        |t: &Rig, _: &[Value]| drop(t.create(t.object(SERVICE, "writes").with_spec(spec)));
    assert_the_commit_notices(promote, "IsPrimary");
}

#[test]
fn after_the_commit_a_stale_cache_deletes_no_new_object_of_the_same_name() {
    let t = rig::bare(setup());
    let rig = Rig::start(&t, &[]);
    let pods = rig.pair(&["data"], json!({}));
    let trap = rig.trap(Moment::After, "mark a volume", 1);
    let operation = t.create(t.operation("Replace", &pods[1]));
    trap.await_caught();
    rig.proxy.hold_watches_except(&[]);
    let namesakes = rig.recreate(&pods[1]);

    drop(trap);

    t.await_phase(&operation, "Succeeded");
    rig.proxy.release_watches();
    rig.proxy.await_idle();
    assert!(namesakes.iter().all(|object| t.survives(object)));
    assert_eq!(t.list(OPERATION).len(), 1);
}

#[test]
fn a_pvc_is_not_deleted_while_its_pv_has_retain_only_in_the_cache() {
    let t = rig::bare(setup());
    let rig = Rig::start(&t, &[]);
    let pods = rig.pair(&["data"], json!({}));
    let claim = t.get(CLAIM, "data-db-1");
    let trap = rig.trap(Moment::After, "mark a volume", 1);
    let operation = t.create(t.operation("Replace", &pods[1]));
    trap.await_caught();
    rig.proxy.hold_watches_except(&[]);
    let undone = json!({"spec": {"persistentVolumeReclaimPolicy": "Delete"}});
    t.patch(VOLUME, claim.volume(), undone);

    drop(trap);

    t.await_gone(&claim);
    let volume = t.get(VOLUME, claim.volume());
    assert_eq!(volume.text("/spec/persistentVolumeReclaimPolicy"), "Retain");
    rig.proxy.release_watches();
    t.await_phase(&operation, "Succeeded");
}

#[test]
fn a_pv_is_not_offered_unwiped_if_its_class_says_reuse_only_in_the_cache() {
    let t = rig::bare(setup());
    let class = class(&t, "reuse");
    let rig = Rig::start(&t, &[]);
    let volume = t.create(volume(&t, "disk", &class));
    let claim = bind(&t, "tenant", &volume);
    (rig.proxy).hold_watches_except(&["persistentvolumes", "persistentvolumeclaims"]);
    t.annotate(CLASS, &class, "reseat.dev/reclaim", "wipe");

    t.delete(CLAIM, "tenant");

    let decided = t.until(VOLUME, volume.name(), "is decided on", |pv| {
        pv.annotation("reseat.dev/wipe-at").is_some() || pv.phase() == "Available"
    });
    assert_eq!(decided.text("/spec/claimRef/uid"), claim.uid());
}

#[test]
fn no_pvc_is_deleted_if_its_node_is_lost_only_in_the_cache() {
    let t = rig::bare(setup());
    let rig = Rig::start(&t, &[]);
    let spec = json!({"replace": "on-node-loss", "nodeLossAfter": "0s", "paused": true});
    let pods = rig.pair(&["data"], spec);
    let claim = t.get(CLAIM, "data-db-1");
    let taint = json!({"key": "node.kubernetes.io/out-of-service", "effect": "NoExecute"});
    let tolerant = json!({"spec": {"tolerations": [
        {"operator": "Exists"}, pods[1]["spec"]["tolerations"][0], pods[1]["spec"]["tolerations"][1],
    ]}});
    t.patch(POD, "db-1", tolerant);
    t.patch(NODE, pods[1].node(), json!({"spec": {"taints": [taint]}}));
    let operation = t.await_operation(&pods[1]);
    t.await_reason(&operation, "Paused");
    (rig.proxy).hold_watches_except(&["podoperations", "reseatpolicies"]);
    t.patch(NODE, pods[1].node(), json!({"spec": {"taints": null}}));

    t.patch(POLICY, "db", json!({"spec": {"paused": false}}));

    let decided = t.until(OPERATION, operation.name(), "has moved on", |op| {
        op.phase() != "Queued"
    });
    assert_eq!(decided.reason(), "TriggerCleared");
    assert!(t.survives(&claim));
}

#[test]
fn nothing_is_written_between_a_broken_watch_and_its_list() {
    let t = rig::bare(setup());
    let rig = Rig::start(&t, &[]);
    let pods = rig.pair(&["data"], json!({}));
    rig.proxy.await_idle();
    let is_listing = |call: &Call| call.resource == "deployments" && !call.is_watch;
    let trap = rig.proxy.trap(Moment::Before, is_listing);
    rig.proxy.break_watches(Break::Drop);
    trap.await_caught();

    let operation = t.create(t.operation("Replace", &pods[1]));

    t.linger();
    assert_eq!(t.current(&operation).unwrap()["status"], Value::Null);
    drop(trap);
    t.await_phase(&operation, "Succeeded");
    assert_eq!(t.reseat().metric("reseat_cache_resets_total", &[]), 0.0);
}

#[test]
fn a_watch_that_ends_on_time_is_resumed_without_a_list() {
    let t = fixture();
    let requests = |verb| {
        let labels = [("verb", verb), ("resource", "deployments")];
        t.reseat().metric("reseat_api_requests_total", &labels)
    };
    // On a machine that stalls, one may end too late.
    eventually("a watch has been resumed", || {
        requests("watch") > requests("list")
    });
}

#[test]
fn nothing_is_decided_while_one_cache_has_not_synced() {
    let t = rig::bare(setup());
    t.create(t.policy("db", json!({"replace": "on-request"})));
    let pods = t.deploy(t.stateful_set("db", 2));
    let operation = t.create(t.operation("Replace", &pods[1]));
    let (proxy, via) = t.proxy();
    let trap = proxy.trap(Moment::Before, |call| {
        call.resource == "poddisruptionbudgets"
    });

    let reseat = t.spawn_reseat(&[&via]);

    eventually("it lacks only the disruption budgets", || {
        let reply = reseat.https().and_then(|https| https.get("/readyz"));
        reply.is_ok_and(|reply| reply.body.contains("not synced: poddisruptionbudgets\n"))
    });
    proxy.await_idle();
    assert_eq!(t.get(POLICY, "db")["status"], Value::Null);
    assert_eq!(t.current(&operation).unwrap()["status"], Value::Null);
    drop(trap);
    t.await_phase(&operation, "Succeeded");
}
