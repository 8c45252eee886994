//! The plan and the checks describe the successor that will come, not the pod that leaves.

use reseat_sandbox::cluster::free_port;

use super::*;

/// A single replica whose pod outlives changes to its template.
fn on_delete(t: &Fixture) -> Value {
    let set = set(t).with_spec(json!({"updateStrategy": {"type": "OnDelete"}}));
    single_replica(t, set.clone());
    set
}

#[track_caller]
fn change_pod_template(t: &Fixture, spec: Value) {
    t.patch(
        STATEFUL_SET,
        "db",
        json!({"spec": {"template": {"spec": spec}}}),
    );
    t.until(STATEFUL_SET, "db", "is seen", |set| {
        set["status"]["observedGeneration"] == set["metadata"]["generation"]
    });
}

#[test]
fn the_plan_shows_a_new_class_a_data_source_and_a_new_image() {
    let t = fixture();
    let set = on_delete(&t);
    assert_eq!(report(&t, "plan --pod db-0")["differences"], json!([]));
    let class = t.create(t.class(&t.scoped("fast")));
    let source = json!({"apiGroup": "example.com", "kind": "Backup", "name": "seed"});
    let mut set = with_template(
        set,
        json!({"storageClassName": class.name(), "dataSourceRef": source}),
    );
    set["spec"]["template"]["spec"]["containers"][0]["image"] = "stand-in:2".into();
    recreate(&t, set);

    let plan = report(&t, "plan --pod db-0");

    let told = plan["differences"].to_string();
    for words in [
        class.name(),
        "filled from Backup seed",
        "runs stand-in:2 instead of stand-in",
    ] {
        assert_says(&told, words);
    }
    assert!(!plan["steps"].to_string().contains("empty"), "{plan}");
    assert!(
        !plan["cautions"].to_string().contains("starts empty"),
        "{plan}"
    );
}

#[test]
fn a_snapshot_that_does_not_exist_blocks_the_plan() {
    let t = fixture();
    let source =
        json!({"apiGroup": "snapshot.storage.k8s.io", "kind": "VolumeSnapshot", "name": "seed"});
    recreate(
        &t,
        with_template(on_delete(&t), json!({"dataSource": source})),
    );

    let plan = report(&t, "plan --pod db-0");

    assert_eq!(plan.text("/outcome"), "Blocked");
    assert_says(
        plan.text("/pods/0/message"),
        "VolumeSnapshot seed, does not exist",
    );
}

#[test]
#[ignore = "slow: `.ci/long stories` runs it"]
fn story_a_template_that_selects_another_node_pool_needs_a_node_there() {
    let t = fixture();
    on_delete(&t);
    change_pod_template(&t, json!({"nodeSelector": {"pool": "new"}}));
    let operation = waits(
        &t,
        "replace",
        "",
        "NoNodeForSuccessor",
        "no node would take the successor",
    );

    t.label(NODE, &t.nodes[2], "pool", "new");

    t.await_phase(&operation, "Succeeded");
    assert_eq!(t.get(POD, "db-0").node(), t.nodes[2]);
}

#[test]
fn a_topology_spread_that_leaves_no_node_is_named() {
    let t = setup().nodes(2).start();
    let peers = json!({"matchLabels": {"app": "db"}});
    let spread = json!({"maxSkew": 1, "topologyKey": HOSTNAME, "whenUnsatisfiable": "DoNotSchedule", "labelSelector": peers});
    t.enforce(t.policy("db", json!({"replace": "on-request"})));
    let spec = json!({"template": {"spec": {"topologySpreadConstraints": [spread]}}, "podManagementPolicy": "OrderedReady"});
    let pods = t.deploy(t.stateful_set("db", 2).with_spec(spec));
    t.cordon(pods[0].node());

    waits(&t, "replace", "", "NoNodeForSuccessor", "spread");
}

#[test]
fn a_template_without_a_class_needs_a_default_one() {
    let t = fixture();
    t.create(t.claim("data-db-0"));
    single_replica(
        &t,
        with_template(set(&t), json!({"storageClassName": null})),
    );

    waits(&t, "replace", "", "NoStorageClass", "no default");
}

#[track_caller]
fn enforce_quota(t: &Fixture, hard: Value, used: Value) {
    let quota = Kind::new("v1", "ResourceQuota");
    t.create(t.object(quota, "team").with_spec(json!({"hard": hard})));
    // The sandbox runs no quota controller, so this says what one would.
    t.patch_status(quota, "team", json!({"hard": hard, "used": used}));
    eventually("the quota is in force", || {
        let path = format!("{}?dryRun=All", t.collection(CLAIM));
        let outcome = t
            .cluster
            .api
            .post(&path, &t.claim("more").with_spec(sized("1Ti")));
        outcome.is_err_and(|error| error.message.contains("exceeded quota"))
    });
}

#[test]
fn a_quota_counts_the_successor_in_place_of_the_old_pod_and_pvc() {
    let t = fixture();
    single_replica(&t, set(&t));
    let full = json!({"pods": "1", "persistentvolumeclaims": "1", "requests.storage": "1Gi"});
    enforce_quota(&t, full.clone(), full);

    assert_eq!(report(&t, "plan --pod db-0").text("/outcome"), "Succeeds");
    waits(
        &t,
        "replace",
        "--size 2Gi",
        "RehearsalFailed",
        "exceeded quota: team",
    );
}

#[test]
#[ignore = "slow: `.ci/long stories` runs it"]
fn story_pvcs_that_grow_must_fit_a_quota_together() {
    let t = fixture();
    single_replica(
        &t,
        t.stateful_set_on("db", 1, &t.namespace, &["data", "log"]),
    );
    enforce_quota(
        &t,
        json!({"requests.storage": "3Gi"}),
        json!({"requests.storage": "2Gi"}),
    );

    assert_eq!(
        report(&t, "plan --pod db-0 --size 1.5Gi").text("/outcome"),
        "Succeeds"
    );
    waits(
        &t,
        "replace",
        "--size 2Gi",
        "RehearsalFailed",
        "could not be created together",
    );
}

#[test]
#[ignore = "slow: `.ci/long stories` runs it"]
fn story_a_pod_security_level_that_refuses_the_successor_is_named() {
    let t = fixture();
    single_replica(&t, set(&t));
    const LEVEL: &str = "pod-security.kubernetes.io/enforce";
    t.label(NAMESPACE, &t.namespace, LEVEL, "restricted");
    eventually("the level is in force", || {
        report(&t, "plan --pod db-0").text("/outcome") == "Blocked"
    });
    assert_says(&t.cli("why db-0").ok(), "RehearsalFailed");
    let operation = waits(&t, "replace", "", "RehearsalFailed", "violates PodSecurity");

    t.unlabel(NAMESPACE, &t.namespace, LEVEL);

    t.await_phase(&operation, "Succeeded");
}

#[test]
fn a_policy_that_denies_the_pvcs_deletion_is_found_before_the_commit() {
    let t = fixture();
    single_replica(&t, set(&t));
    let denial = Denial::of(&t, "DELETE", "persistentvolumeclaims", "false");
    let operation = waits(
        &t,
        "replace",
        "",
        "RehearsalFailed",
        "claim data-db-0 could not be deleted",
    );
    assert_says(operation.message(), "not on Fridays");

    denial.lift();

    t.await_phase(&operation, "Succeeded");
}

#[test]
#[ignore = "slow: `.ci/long stories` runs it"]
fn story_a_webhook_that_would_fail_the_eviction_is_found_before_the_commit() {
    let t = fixture();
    single_replica(&t, set(&t));
    let kind = Kind::new(
        "admissionregistration.k8s.io/v1",
        "ValidatingWebhookConfiguration",
    );
    t.create(t.object(kind, &t.scoped("down")).with(json!({"webhooks": [{
        "name": "drain.example.com",
        "clientConfig": {"url": format!("https://127.0.0.1:{}/", free_port().unwrap())},
        "namespaceSelector": {"matchLabels": {"kubernetes.io/metadata.name": t.namespace}},
        "rules": [{"apiGroups": [""], "apiVersions": ["v1"], "operations": ["CREATE"], "resources": ["pods/eviction"]}],
        "sideEffects": "None",
        "admissionReviewVersions": ["v1"],
    }]})));
    eventually("the webhook is in force", || {
        report(&t, "plan --pod db-0").text("/outcome") == "Blocked"
    });

    let operation = waits(
        &t,
        "replace",
        "",
        "RehearsalFailed",
        "pod db-0 could not be evicted",
    );

    assert_says(operation.message(), "drain.example.com");
}

#[test]
fn an_approval_overrides_the_rehearsal() {
    let t = fixture();
    single_replica(&t, set(&t));
    let _denial = Denial::of(&t, "CREATE", "pods", "!request.dryRun");
    let operation = waits(&t, "replace", "", "RehearsalFailed", "not on Fridays");

    assert_says(&t.cli("why db-0").ok(), "reseat approve db-0 --rehearsal");
    t.cli("approve db-0 --rehearsal").ok();

    t.await_phase(&operation, "Succeeded");
}

#[test]
fn a_full_pool_is_named_before_the_kept_volume_can_block_its_successor() {
    let t = fixture();
    single_replica(&t, set(&t));
    let kind = Kind::new("storage.k8s.io/v1", "CSIStorageCapacity");
    let pool = json!({"storageClassName": t.namespace, "nodeTopology": {}, "capacity": "512Mi"});
    t.create(t.object(kind, "pool").with(pool));
    let operation = waits(&t, "replace", "", "NoCapacity", "CSIStorageCapacity");

    t.patch(kind, "pool", json!({"capacity": "1Gi"}));

    t.await_phase(&operation, "Succeeded");
}

#[test]
fn two_operations_do_not_choose_the_same_spare() {
    let t = setup().nodes(2).start();
    let pool = t.create_static_pool(1);
    let mut pods = Vec::new();
    for name in ["db", "cache"] {
        t.enforce(t.policy(name, json!({"replace": "on-request"})));
        pods.extend(t.deploy(t.stateful_set_on(name, 1, &pool, &["data"])));
    }
    t.create(t.local_volume(&t.scoped("spare"), &pool, &t.nodes[0]));
    t.set_fault(Fault::SlowToStop, "cache-0", true);
    let replace = |pod| t.approve_last_copy(&t.create(t.operation("Replace", pod)));
    let first = t.await_reason(&replace(&pods[1]), "PodTerminating");

    let second = t.await_reason(&replace(&pods[0]), "NoSpareVolume");

    assert_says(second.message(), first.name());
    t.set_fault(Fault::SlowToStop, "cache-0", false);
    t.await_phase(&first, "Succeeded");
    assert!(t.survives(&pods[0]));
}
