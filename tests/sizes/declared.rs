//! A declared class and size.

use super::*;

/// A replica that reseat has not yet seen Ready would go first.
#[track_caller]
fn await_available(t: &Fixture, replicas: u64) {
    t.until(POLICY, "db", "counts every replica", |policy| {
        policy["status"]["availableReplicas"] == replicas
    });
}

#[test]
fn a_helm_upgrade_alone_expands_every_pvc_and_leaves_the_stateful_set_as_it_is() {
    let t = fixture();
    allow_expansion(&t);
    let chart = t.cluster.scratch().unique("chart");
    fs::create_dir_all(chart.join("templates")).unwrap();
    let policy = t.policy(
        "db",
        json!({"storage": [{"claim": "data", "size": "{{ .Values.size }}"}]}),
    );
    for (file, text) in [
        (
            "Chart.yaml",
            "{apiVersion: v2, name: db, version: 1.0.0}".into(),
        ),
        ("templates/set.yaml", t.stateful_set("db", 2).to_string()),
        ("templates/policy.yaml", format!("{policy:#}")),
    ] {
        fs::write(chart.join(file), text).unwrap();
    }
    let upgrade = |size: &str| {
        let mut helm = t
            .cluster
            .command(reseat_sandbox::tools::helm().unwrap(), &t.kubeconfig);
        helm.args([
            "upgrade",
            "--install",
            "db",
            "--set",
            &format!("size={size}"),
            "-n",
            &t.namespace,
        ])
        .arg(&chart);
        reseat_sandbox::process::Ran::from(&mut helm).ok();
    };
    upgrade("1Gi");
    let pods = ["db-0", "db-1"].map(|name| t.await_ready(name));
    await_condition(&t, READY, "AsDeclared");
    let (set, history) = (t.get(STATEFUL_SET, "db"), t.record());

    upgrade("3Gi");

    t.kubectl("wait --for condition=StorageReady rsp/db --timeout 5m")
        .ok();
    assert!(
        t.list(CLAIM)
            .iter()
            .all(|pvc| pvc.text("/status/capacity/storage") == "3Gi")
    );
    assert!(pods.iter().all(|pod| t.survives(pod)));
    assert_eq!(
        t.get(STATEFUL_SET, "db")["metadata"]["generation"],
        set["metadata"]["generation"]
    );
    history.assert_never("two operations were open", |world| {
        world
            .all(OPERATION)
            .filter(|op| op.phase() != "Succeeded")
            .count()
            > 1
    });

    upgrade("2Gi");
    await_condition(&t, READY, "AsDeclared");
    scale(&t, 3);

    await_condition(&t, READY, "AsDeclared");
    assert_storage(&t, "data-db-1", [&t.namespace, "3Gi"]);
    assert_storage(&t, "data-db-2", [&t.namespace, "2Gi"]);
    assert_eq!(t.list(OPERATION).len(), 2);
    assert!(!t.cli("audit").ok().contains("DiffersFromTemplate"));
    assert_says(&run(&t, "migrate sts/db --size 3Gi --dry-run"), "data-db-2");
}

#[test]
fn another_class_moves_one_replica_at_a_time_and_an_undo_suspends_it_for_that_pvc() {
    let t = fixture();
    let fast = fast(&t);
    t.enforce(t.policy("db", json!({"maxUnavailable": 3, "replace": "on-request"})));
    t.deploy(t.stateful_set("db", 3));
    sign(&t);
    scale(&t, 2);
    let (old, history) = (t.get(CLAIM, "data-db-1"), t.record());
    let file = |spec: Value| {
        let policy = t.policy(
            "db",
            json!({"storage": [{"claim": "data", "class": fast, "size": "2Gi"}]}).with(spec),
        );
        format!(
            "plan -f {}",
            t.cluster
                .scratch()
                .write(&t.scoped("policy.json"), policy.to_string())
                .unwrap()
                .display()
        )
    };
    assert_says(&t.cli(&file(json!({}))).ok(), "move: never");
    let plan = report(&t, &file(json!({"move": "on-request"})));
    assert_eq!(
        (plan.text("/outcome"), plan.items("/pods").len()),
        ("Succeeds", 3),
        "{plan:#}"
    );

    declare(&t, json!({"class": fast, "size": "2Gi"}));
    assert_says(&await_condition(&t, READY, "MoveForbidden"), "data-db-0");
    t.patch(POLICY, "db", json!({"spec": {"move": "on-request"}}));

    await_condition(&t, READY, "AsDeclared");
    for claim in ["data-db-0", "data-db-1", "data-db-2"] {
        assert_storage(&t, claim, [&fast, "2Gi"]);
        assert!(is_signed(&t, claim));
    }
    history.assert_never("both replicas were down", |world| {
        replicas_down(world, "db", 2) > 1
    });

    assert_says(&run(&t, "undo db-1"), "until spec.storage changes");

    assert_says(&await_condition(&t, READY, "Suspended"), "data-db-1");
    assert_says(&t.cli("status").ok(), "has restored an earlier volume");
    t.kubectl("delete podop --all").ok();
    t.restart_reseat(&[]);
    t.linger();
    assert_eq!(
        (t.get(CLAIM, "data-db-1").volume(), t.list(OPERATION).len()),
        (old.volume(), 0)
    );

    declare(&t, json!({"class": fast}));

    await_condition(&t, READY, "AsDeclared");
    assert_storage(&t, "data-db-1", [&fast, "1Gi"]);
    assert!(is_signed(&t, "data-db-1"));
}

#[test]
fn a_new_pvc_is_as_declared_unless_it_is_for_existing_data_and_one_that_the_webhook_missed_is_corrected()
 {
    let t = fixture();
    let fast = fast(&t);
    let entries = json!([{"claim": "data", "class": fast, "size": "2Gi"}]);
    t.enforce(t.policy(
        "db",
        json!({"move": "on-request", "replace": "on-request", "storage": entries}),
    ));
    t.create(t.stateful_set_on("db", 0, &t.namespace, &["data", "data-log"]));
    t.linger();
    scale(&t, 2);
    assert_storage(&t, "data-db-0", [&fast, "2Gi"]);
    assert_storage(&t, "data-log-db-0", [&t.namespace, "1Gi"]);
    let reserved = json!({"claimRef": {"namespace": t.namespace, "name": "data-db-6"}});
    t.create(
        t.local_volume(&t.scoped("restored"), &t.namespace, &t.nodes[0])
            .with_spec(reserved),
    );
    eventually("the webhook knows of the reservation", || {
        let dry_run = format!("{}?dryRun=All", t.collection(CLAIM));
        let claim = t.cluster.api.post(&dry_run, &t.claim("data-db-6")).unwrap();
        storage(&claim) == [&t.namespace, "1Gi"]
    });
    let snapshot = json!({"dataSource": {"apiGroup": "snapshot.storage.k8s.io", "kind": "VolumeSnapshot", "name": "backup"}});
    for (name, spec) in [
        ("data-db-6", json!({})),
        ("data-db-7", json!({"volumeName": "chosen"})),
        (
            "data-db-8",
            json!({"selector": {"matchLabels": {"restore": "this"}}}),
        ),
        ("data-db-9", snapshot),
        ("data-other-0", json!({})),
    ] {
        assert_eq!(
            storage(&t.create(t.claim(name).with_spec(spec))),
            [&t.namespace, "1Gi"],
            "{name}"
        );
    }
    let larger = t
        .claim("data-db-10")
        .with_spec(crate::hand_over::sized("5Gi"));
    assert_eq!(storage(&t.create(larger)), [&fast, "5Gi"]);

    run(&t, "replace db-1 --wait");
    assert_storage(&t, "data-db-1", [&fast, "2Gi"]);
    assert_eq!(operations_by(&t, "Declared"), [] as [Value; 0]);

    t.kill_reseat();
    scale(&t, 3);
    assert_storage(&t, "data-db-2", [&t.namespace, "1Gi"]);
    fs::write(t.storage_of_claim("data-db-2").join("name"), "data-db-2").unwrap();
    t.start_reseat(&[]);

    eventually("it is moved", || {
        operations_by(&t, "Declared")
            .iter()
            .any(|op| op.phase() == "Succeeded")
    });
    assert_storage(&t, "data-db-2", [&fast, "2Gi"]);
    assert!(is_signed(&t, "data-db-2"));
}

#[test]
fn a_failed_expansion_stops_the_rollout_and_blocks_neither_a_drain_nor_a_request() {
    let t = fixture();
    let broken = json!({"allowVolumeExpansion": true, "parameters": {"nodeResizeError": "resize2fs failed"}});
    let class = t.create(t.class(&t.scoped("broken")).with(broken));
    t.enforce(t.policy("db", json!({"replace": "on-request"})));
    let pods = t.deploy(t.stateful_set_on("db", 2, class.name(), &["data"]));
    await_available(&t, 2);

    declare(&t, json!({"size": "2Gi"}));

    assert_says(&await_condition(&t, READY, "Blocked"), "resize2fs failed");
    await_problems(&t, "Blocked", 1.0);
    assert_storage(&t, "data-db-1", [class.name(), "1Gi"]);
    t.cordon(pods[0].node());
    t.kubectl(&format!(
        "drain {} --dry-run=server --pod-selector app=db --timeout 5m",
        pods[0].node()
    ))
    .ok();
    t.kubectl(&format!("uncordon {}", pods[0].node())).ok();
    run(&t, "replace db-0 --wait");
}

#[test]
fn a_cancel_stops_the_rollout_and_a_conflicting_move_suspends_one_pvc() {
    let t = fixture();
    let fast = fast(&t);
    t.enforce(t.policy("db", json!({"move": "on-request", "paused": true})));
    t.deploy(t.stateful_set("db", 2));
    await_available(&t, 2);
    declare(&t, json!({"class": fast}));
    t.await_reason(&t.await_operation(&t.get(POD, "db-0")), "Paused");

    t.cli("cancel db-0").ok();
    t.patch(POLICY, "db", json!({"spec": {"paused": false}}));

    assert_says(&await_condition(&t, READY, "Failed"), "was cancelled");
    t.linger();
    assert_eq!(t.list(OPERATION).len(), 1);

    run(&t, &format!("move db-0 --class {fast} --wait"));
    await_condition(&t, READY, "AsDeclared");
    run(&t, &format!("move db-1 --class {} --wait", t.namespace));

    assert_says(&await_condition(&t, READY, "Suspended"), "another class");
    assert_eq!(operations_by(&t, "Declared").len(), 2);
}

#[test]
fn a_waiting_move_does_not_shrink_a_pvc_that_was_expanded_meanwhile() {
    let t = fixture();
    let fast = fast(&t);
    allow_expansion(&t);
    t.enforce(t.policy("db", json!({"move": "on-request", "paused": true})));
    let pod = t.deploy(t.stateful_set("db", 1)).remove(0);
    declare(&t, json!({"class": fast, "size": "2Gi"}));
    let first = t.await_reason(&t.await_operation(&pod), "Paused");

    t.patch(
        CLAIM,
        "data-db-0",
        json!({"spec": crate::hand_over::sized("5Gi")}),
    );

    t.await_reason(&first, "TriggerCleared");
    t.patch(POLICY, "db", json!({"spec": {"paused": false}}));
    await_condition(&t, READY, "AsDeclared");
    assert_storage(&t, "data-db-0", [&fast, "5Gi"]);
}

#[test]
fn mistakes_in_the_storage_are_refused_or_named() {
    let t = fixture();
    t.enforce(t.policy("db", json!({})));
    t.deploy(t.stateful_set("db", 1));
    for (entry, cause) in [
        (json!({}), "give a class, a size or grow"),
        (json!({"size": "500GB"}), "size"),
        (json!({"grow": {}}), "upTo"),
        (json!({"grow": {"at": "100%", "upTo": "1Ti"}}), "grow.at"),
        (json!({"grow": {"by": "0%", "upTo": "1Ti"}}), "grow.by"),
    ] {
        let storage = json!({"spec": {"storage": [json!({"claim": "data"}).with(entry)]}});
        assert_says(
            &t.try_patch(POLICY, "db", storage).unwrap_err().to_string(),
            cause,
        );
    }

    declare(
        &t,
        json!({"claim": "data-db-0", "size": "2Gi", "grow": {"upTo": "1Ti"}}),
    );

    assert_says(
        &await_condition(&t, READY, "NoSuchClaim"),
        "only a template",
    );
    assert_says(
        &await_condition(&t, GROWTH, "NoPrometheus"),
        "prometheus.url",
    );
}
