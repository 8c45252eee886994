//! The replica of one lost node is replaced automatically, and its PVs are cleaned up.

use super::*;

#[test]
fn a_pending_replica_is_rebuilt_once_its_node_has_been_gone_long_enough() {
    let t = setup().nodes(4).start();
    let pods = replicas(&t, 3, json!({"nodeLossAfter": "3s"}));
    t.create(t.pdb("db", json!({"maxUnavailable": 1})));
    let claim = claim_of(&t, &pods[1]);
    let lost_at = jiff::Timestamp::now();

    t.lose_node(pods[1].node());

    let operation = await_rebuilt(&t, &pods[1], &claim);
    assert_eq!(operation["spec"]["trigger"], "NodeLost");
    let committed: jiff::Timestamp = operation.text("/status/committedAt").parse().unwrap();
    assert!(committed.duration_since(lost_at).as_secs() >= 3);
    assert!(t.survives(&pods[0]) && t.survives(&pods[2]));
}

#[test]
fn the_gate_holds_delay_and_own_hooks_of_a_dead_pod_are_skipped() {
    let t = fixture();
    let hook = |name, at| json!({"name": name, "at": at, "http": {"port": 1, "path": "/"}});
    let hooks = [hook("a", "BeforeDrain"), hook("b", "BeforeRemove")];
    let spec = json!({"trafficGate": true, "drainFor": "1h", "hooks": hooks});
    let pods = replicas(&t, 2, spec);
    let claim = claim_of(&t, &pods[0]);
    t.patch(POD, "db-0", json!({"metadata": {"finalizers": [HOLD]}}));

    t.set_node_ready(pods[0].node(), false);
    taint(&t, pods[0].node(), "node.kubernetes.io/out-of-service");

    // reseat neither forces the pod out nor removes a finalizer that is not its own.
    let operation = t.await_reason(&t.await_operation(&pods[0]), "PodTerminating");
    assert!(operation.message().contains(HOLD));
    t.patch(POD, "db-0", json!({"metadata": {"finalizers": null}}));
    await_rebuilt(&t, &pods[0], &claim);
    assert_eq!(t.reseat().metric("reseat_hook_calls_total", &[]), 0.0);
}

/// The one test that waits for Kubernetes' own collector of pods without a node.
#[test]
#[ignore = "slow: `.ci/long stories` runs it"]
fn story_deleting_the_node_is_enough_to_start_the_replacement() {
    let t = fixture();
    t.enforce(t.policy(
        "db",
        json!({"replace": "on-node-loss", "nodeLossAfter": "0s"}),
    ));
    let ordered = json!({"podManagementPolicy": "OrderedReady"});
    let pods = t.deploy(one_per_node(t.stateful_set("db", 2)).with_spec(ordered));
    let claim = claim_of(&t, &pods[0]);

    t.delete(NODE, pods[0].node());

    await_rebuilt(&t, &pods[0], &claim);
}

#[test]
fn a_pvc_that_never_bound_and_names_a_vanished_node_is_replaced() {
    let t = setup().nodes(1).start();
    replicas(&t, 1, json!({}));
    // Without a taint the scheduler picks it, and the provisioner never answers.
    let dying = t.scoped("dying");
    let silent = json!({"status": {"conditions": [{"type": "Ready", "status": "Unknown"}]}});
    t.create(t.node(&dying).with(silent));
    t.patch(STATEFUL_SET, "db", json!({"spec": {"replicas": 2}}));
    let claim = t.until(CLAIM, "data-db-1", "names the node", |pvc| {
        pvc.annotation("volume.kubernetes.io/selected-node") == Some(&dying)
    });
    let pod = t.get(POD, "db-1");
    let spare = t.create(t.node(&t.scoped("spare")));

    t.delete(NODE, &dying);

    await_rebuilt(&t, &pod, &claim);
    assert_eq!(t.get(POD, "db-1").node(), spare.name());
    assert!(t.current(&claim).is_none());
}

#[test]
fn a_lost_nodes_volume_is_removed_after_its_keep_time_only_if_its_class_opted_in() {
    let t = fixture();
    let class = t.create_static_pool(1);
    let spec = json!({"replace": "on-node-loss", "nodeLossAfter": "0s", "keepVolumesFor": "3s"});
    t.enforce(t.policy("db", spec));
    let pods = t.deploy(one_per_node(t.stateful_set_on("db", 2, &class, &["data"])));
    let claim = claim_of(&t, &pods[0]);
    let volume = t.get(VOLUME, claim.volume());
    let history = t.record_kinds(&[VOLUME]);

    t.lose_node(pods[0].node());
    await_rebuilt(&t, &pods[0], &claim);
    await_event(&t, &volume, "ReplacedVolumeStays");
    assert!(t.survives(&volume));

    let opt_in = json!({}).with_annotation(CONTROLLER_ID, &t.controller_id);
    let opt_in = opt_in.with_annotation("reseat.dev/reclaim", "wipe");
    t.patch(CLASS, &class, opt_in);
    // A static provisioner would offer the disk as it is, if the node returned to no volume.
    let told = await_event(&t, &volume, "NodeGone");
    assert!(told.contains("The PersistentVolume stays"), "{told}");
    assert!(t.survives(&volume));
    t.annotate(CLASS, &class, "reseat.dev/node-gone", "delete");
    t.await_gone(&volume);

    let told = await_event(&t, &volume, "VolumeDeleted");
    assert!(told.contains("was not erased"));
    history.assert_never("a wipe was ordered or reported", |world| {
        let keys = ["reseat.dev/wipe-at", "reseat.dev/wiped"];
        (world.all(VOLUME)).any(|pv| keys.iter().any(|key| pv.annotation(key).is_some()))
    });
    let released = |labels| t.reseat().metric("reseat_volumes_released_total", labels);
    assert_eq!(released(&[("mode", "node-gone")]), 1.0);
    assert_eq!(released(&[]), 1.0);
}

#[test]
#[ignore = "slow: `.ci/long stories` runs it"]
fn story_a_kept_volume_outlasts_its_node_and_forgets_the_loss_if_the_node_returns() {
    const GONE_AT: &str = "reseat.dev/node-gone-at";
    let t = fixture();
    t.annotate(CLASS, &t.namespace, CONTROLLER_ID, &t.controller_id);
    t.annotate(CLASS, &t.namespace, "reseat.dev/reclaim", "wipe");
    let pods = replicas(&t, 2, json!({"keepVolumesFor": "1h"}));
    let claim = claim_of(&t, &pods[0]);
    let volume = t.get(VOLUME, claim.volume());

    t.lose_node(pods[0].node());
    await_rebuilt(&t, &pods[0], &claim);
    await_event(&t, &volume, "VolumeKept");
    let kept = t.current(&volume).unwrap();
    assert!(kept.annotation(GONE_AT).is_some() && !kept.is_terminating());

    t.create(t.node(pods[0].node()));
    t.until(VOLUME, volume.name(), "has its node again", |pv| {
        pv.annotation(GONE_AT).is_none()
    });
}
