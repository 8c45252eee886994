//! Trouble that looks like a lost node and must delete nothing. Each test first waits for proof
//! that reseat has seen the situation and judged it.

use super::*;

/// A group of one replica, pinned to nodes with this label, that would be replaced without delay.
#[track_caller]
fn pinned_replica(t: &Fixture, name: &str, class: &str, (key, value): (&str, &str)) -> Value {
    let spec = json!({"replace": "on-node-retire", "nodeLossAfter": "0s"});
    t.enforce(t.policy(name, spec));
    let set = t.stateful_set_on(name, 1, class, &["data"]);
    t.deploy(with_pod_spec(set, json!({"nodeSelector": {key: value}})))
        .remove(0)
}

/// A replica on a node of its own. Nodes come through one watch, so once reseat has reacted to the
/// loss of this one, it has seen every earlier change to the others.
#[track_caller]
fn witness(t: &Fixture) -> Value {
    let node = t.create(t.node(&t.scoped("witness")));
    pinned_replica(t, "witness", &t.namespace, (HOSTNAME, node.name()))
}

/// reseat repairs a pod's stamp only in a decision that found no operation to open.
#[track_caller]
fn assert_opens_no_operation(t: &Fixture, pod: &Value) {
    t.unlabel(POD, pod.name(), REPLACE);
    t.until(POD, pod.name(), "is stamped again", |pod| {
        pod.label(REPLACE).is_some()
    });
    let mut operations = t.list(OPERATION);
    operations.retain(|op| op.text("/spec/pod") == pod.name());
    assert_eq!(operations, [] as [Value; 0]);
}

/// Removes a pod as an administrator would, and returns the one that cannot take its place.
#[track_caller]
fn strand(t: &Fixture, pod: &Value) -> Value {
    let force = json!({"gracePeriodSeconds": 0});
    t.cluster.api.delete_with(&pod.path(), force).unwrap();
    await_stranded(t, pod)
}

#[test]
fn every_node_not_ready_deletes_nothing_and_neither_does_a_restart_amid_it() {
    let t = fixture();
    let mut pods = replicas(&t, 3, json!({"maxUnavailable": "100%"}));
    let witness = witness(&t);
    let claims = t.list(CLAIM);

    (t.nodes.iter()).for_each(|node| t.set_node_ready(node, false));
    pods[0] = strand(&t, &pods[0]);
    lose_node_of(&t, &witness);
    pods.iter()
        .for_each(|pod| assert_opens_no_operation(&t, pod));

    // To a cache that has no nodes yet, every one of them would look lost.
    t.restart_reseat(&[]);
    pods.iter()
        .for_each(|pod| assert_opens_no_operation(&t, pod));
    assert!(pods.iter().chain(&claims).all(|object| t.survives(object)));
}

#[test]
#[ignore = "slow: `.ci/long stories` runs it"]
fn story_losing_every_node_deletes_nothing_and_the_replicas_return_with_them() {
    let t = fixture();
    let pods = replicas(&t, 3, json!({"nodeLossAfter": "1h"}));
    let claims = t.list(CLAIM);
    let history = t.record();

    let operations: Vec<_> = pods.iter().map(|pod| lose_node_of(&t, pod)).collect();
    let await_all = |reason| {
        for operation in &operations {
            t.await_reason(operation, reason);
        }
    };
    set_policy(&t, json!({"nodeLossAfter": "0s"}));
    await_all("BudgetExceeded");
    // Not even a budget that allows everything takes the last copy.
    t.kill_reseat();
    set_policy(&t, json!({"maxUnavailable": "100%"}));
    t.start_reseat(&[]);
    await_all("LastCopy");

    t.kill_reseat();
    for node in &t.nodes {
        t.create(t.node(node));
    }
    t.start_reseat(&[]);
    await_all("TriggerCleared");
    for pod in &pods {
        assert_eq!(t.await_successor(pod).node(), pod.node());
    }
    assert!(claims.iter().all(|pvc| history.deleted_at(pvc).is_none()));
}

#[test]
fn a_node_that_registers_again_in_time_keeps_its_replica() {
    let t = fixture();
    let pods = replicas(&t, 2, json!({"nodeLossAfter": "1h"}));
    let claim = claim_of(&t, &pods[0]);
    let leader = t.reseat();
    t.start_reseat(&[]);
    let operation = lose_node_of(&t, &pods[0]);
    let before = t.await_reason(&operation, "NodeLossPending");

    // Between two leaders nobody would have cancelled for a node that was back, so the wait starts
    // over, however long the new leader has been running.
    t.linger();
    leader.stop();
    t.until(OPERATION, operation.name(), "is due later", |op| {
        op.reason() == "NodeLossPending" && op.message() > before.message()
    });
    t.create(t.node(pods[0].node()));

    let ended = t.await_phase(&operation, "Cancelled");
    assert_eq!(ended.reason(), "TriggerCleared");
    assert_eq!(t.await_successor(&pods[0]).node(), pods[0].node());
    assert!(t.survives(&claim));
}

#[test]
fn pods_that_are_pending_for_other_reasons_and_an_only_replica_keep_their_disks() {
    let t = setup().nodes(0).start();
    let [renamed, small, in_zone] = ["renamed", "small", "in-zone"].map(|name| t.scoped(name));
    let (hostname, zone) = (t.scoped("hostname"), t.scoped("emptied-zone"));
    t.create(t.node(&renamed).with_label(HOSTNAME, &hostname));
    t.create(t.node(&small));
    t.create(t.node(&in_zone).with_label(ZONE, &zone));
    let zonal = t.class(&t.scoped("zonal"));
    let zonal = t.create(zonal.with(json!({"parameters": {"topology": "zone"}})));
    let pods = [
        pinned_replica(&t, "renamed", &t.namespace, (HOSTNAME, &hostname)),
        pinned_replica(&t, "hungry", &t.namespace, (HOSTNAME, &small)),
        pinned_replica(&t, "zonal", zonal.name(), (ZONE, &zone)),
    ];
    let only = witness(&t);
    let claims = t.list(CLAIM);

    // A cordon alone retires no node, and the label retires one only with a cordon.
    t.label(NODE, &small, RETIRE, "true");
    t.cordon(&renamed);
    strand(&t, &pods[0]);
    let greedy =
        json!({"name": "main", "image": "stand-in", "resources": {"requests": {"memory": "1Ti"}}});
    let greedy = with_pod_spec(json!({}), json!({"containers": [greedy]}));
    t.patch(STATEFUL_SET, "hungry", greedy);
    let hungry = await_stranded(&t, &pods[1]);
    assert!(hungry["status"].to_string().contains("Insufficient memory"));
    t.lose_node(&in_zone);
    await_stranded(&t, &pods[2]);

    t.await_reason(&lose_node_of(&t, &only), "LastCopy");
    pods.iter()
        .for_each(|pod| assert_opens_no_operation(&t, pod));
    assert!(claims.iter().all(|claim| t.survives(claim)));
}

#[test]
fn a_lost_node_overrides_neither_the_keep_annotation_nor_the_policy() {
    let t = fixture();
    let pods = replicas(&t, 2, json!({}));
    let witness = witness(&t);
    t.annotate(CLAIM, "data-db-0", KEEP, "true");
    t.until(CLAIM, "data-db-0", "is stamped as kept", |pvc| {
        pvc.label(REPLACE) == Some("never")
    });

    t.lose_node(pods[0].node());
    let kept = await_stranded(&t, &pods[0]);
    lose_node_of(&t, &witness);
    assert_opens_no_operation(&t, &kept);

    set_policy(&t, json!({"replace": "on-request"}));
    t.until(POD, "db-0", "is stamped anew", |pod| {
        pod.label(REPLACE) == Some("on-request")
    });
    t.annotate(CLAIM, "data-db-0", KEEP, "false");
    t.until(CLAIM, "data-db-0", "is no longer kept", |pvc| {
        pvc.label(REPLACE) == Some("on-request")
    });
    assert_opens_no_operation(&t, &kept);
}
