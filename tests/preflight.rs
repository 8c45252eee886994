//! What would make a replacement fail halfway is named before anything is touched.

use crate::support::*;

/// Asks to replace `pod`, and checks that the operation waits for `reason` with nothing deleted.
#[track_caller]
fn blocked(t: &Fixture, pod: &str, reason: &str) -> Value {
    let before = [t.list(POD), t.list(CLAIM)].concat();
    let waiting = t.await_reason(&t.request(POD, pod, TO_REPLACE), reason);
    assert_eq!(waiting.phase(), "Queued");
    assert!(before.iter().all(|object| t.survives(object)));
    waiting
}

#[track_caller]
fn await_allowed(t: &Fixture, pdb: &str, healthy: u64, disruptions: u64) {
    t.until(PDB, pdb, "has counted its pods", |pdb| {
        pdb["status"]["currentHealthy"] == healthy
            && pdb["status"]["disruptionsAllowed"] == disruptions
    });
}

#[test]
fn a_finished_job_pod_on_the_pvc_is_named_as_the_blocker() {
    let t = fixture();
    database(&t, json!({}));
    t.create(t.job("backup", &["data-db-1"]));
    let backup = eventually("the Job has a pod", || t.pods("backup").pop());
    t.finish_pod(backup.name());
    t.until(JOB, "backup", "is complete", |job| job.is("Complete"));

    let operation = blocked(&t, "db-1", "ClaimInUse");
    assert!(operation.message().contains(backup.name()), "{operation}");

    t.delete(JOB, "backup");
    t.await_phase(&operation, "Succeeded");
}

#[test]
fn a_static_class_needs_a_spare_volume_that_the_successor_could_use() {
    let t = fixture();
    let class = t.create_static_pool(1);
    t.enforce(t.policy("db", json!({"replace": "on-request"})));
    t.deploy(t.stateful_set_on("db", 3, &class, &["data"]));
    let small = t.local_volume(&t.scoped("small"), &class, &t.nodes[0]);
    t.create(small.with_spec(json!({"capacity": {"storage": "1Mi"}})));
    t.create(t.local_volume(&t.scoped("nowhere"), &class, &t.scoped("no-such-node")));

    let operation = blocked(&t, "db-1", "NoSpareVolume");

    let spare = t.create(t.local_volume(&t.scoped("spare"), &class, &t.nodes[0]));
    t.await_phase(&operation, "Succeeded");
    assert_eq!(t.get(CLAIM, "data-db-1").volume(), spare.name());
}

#[test]
fn an_ordered_set_waits_for_its_lower_ordinals() {
    let t = fixture();
    t.enforce(t.policy("db", json!({"replace": "on-request", "maxUnavailable": 2})));
    let ordered = json!({"podManagementPolicy": "OrderedReady"});
    let pods = t.deploy(t.stateful_set("db", 3).with_spec(ordered));
    t.set_healthy(&pods[0], false);
    t.until(POLICY, "db", "counts the sick replica", |policy| {
        policy["status"]["availableReplicas"] == 2
    });

    let operation = blocked(&t, "db-2", "LowerOrdinalUnready");
    assert!(operation.message().contains("db-0"), "{operation}");

    t.set_healthy(&pods[0], true);
    t.await_phase(&operation, "Succeeded");
}

#[test]
fn a_disruption_budget_is_asked_before_the_gate_closes() {
    let t = fixture();
    database(&t, json!({"trafficGate": true}));
    t.create(t.pdb("db", json!({"minAvailable": 3})));
    await_allowed(&t, "db", 3, 0);

    let operation = blocked(&t, "db-1", "DisruptionBudget");
    assert!(t.get(POD, "db-1").is(GATE));

    t.patch(PDB, "db", json!({"spec": {"minAvailable": 2}}));
    t.await_phase(&operation, "Succeeded");
}

#[test]
#[ignore = "slow: `.ci/long stories` runs it"]
fn story_a_disruption_budget_holds_where_the_policy_would_allow_more() {
    let t = fixture();
    let pods = database(&t, json!({"maxUnavailable": 3, "trafficGate": true}));
    t.create(t.pdb("db", json!({"maxUnavailable": 1})));
    await_allowed(&t, "db", 3, 1);
    let history = t.record();

    replace_all(&t, &pods);

    history.assert_never("two replicas were down", |world| {
        replicas_down(world, "db", 3) > 1
    });
}

#[test]
fn a_single_gated_replica_is_replaced_if_its_disruption_budget_allows_it() {
    let t = fixture();
    t.enforce(t.policy("db", json!({"replace": "on-request", "trafficGate": true})));
    let pods = t.deploy(t.stateful_set("db", 1));
    t.create(t.pdb("db", json!({"minAvailable": 1})));
    await_allowed(&t, "db", 1, 0);
    let old = t.get(CLAIM, "data-db-0");
    let operation = t.approve_last_copy(&blocked(&t, "db-0", "LastCopy"));
    t.await_reason(&operation, "DisruptionBudget");

    // Kubernetes would refuse for ever to evict this pod once its gate has closed.
    t.patch(
        PDB,
        "db",
        json!({"spec": {"minAvailable": null, "maxUnavailable": 1}}),
    );

    t.await_phase(&operation, "Succeeded");
    t.await_successor(&pods[0]);
    assert_ne!(t.get(CLAIM, "data-db-0").volume(), old.volume());
}

#[test]
fn two_disruption_budgets_on_one_pod_are_both_named() {
    let t = fixture();
    database(&t, json!({}));
    for name in ["from-the-chart", "from-the-operator"] {
        t.create(
            t.pdb("db", json!({"maxUnavailable": 1}))
                .with(json!({"metadata": {"name": name}})),
        );
        await_allowed(&t, name, 3, 1);
    }

    let operation = blocked(&t, "db-1", "MultipleBudgets");
    let message = operation.message();
    assert!(
        message.contains("from-the-chart") && message.contains("from-the-operator"),
        "{message}"
    );

    t.delete(PDB, "from-the-chart");
    t.await_phase(&operation, "Succeeded");
}

#[test]
fn a_replica_that_still_serves_while_it_drains_has_used_up_the_disruption_budget() {
    let t = fixture();
    database(&t, json!({"maxUnavailable": 3, "drainFor": "1h"}));
    t.create(t.pdb("db", json!({"maxUnavailable": 1})));
    await_allowed(&t, "db", 3, 1);
    let first = t.await_reason(&t.request(POD, "db-0", TO_REPLACE), "DrainDelay");

    let second = blocked(&t, "db-1", "DisruptionBudget");

    t.patch(OPERATION, first.name(), json!({"spec": {"cancel": true}}));
    t.await_reason(&second, "DrainDelay");
}

#[test]
#[ignore = "slow: `.ci/long stories` runs it"]
fn story_groups_that_share_a_disruption_budget_do_not_close_their_gates_together() {
    let t = fixture();
    let (groups, shared) = (["east", "west", "north"], json!({"tier": "shared"}));
    for group in groups {
        t.enforce(t.policy(group, json!({"trafficGate": true, "drainFor": "1s"})));
        let labels = json!({"template": {"metadata": {"labels": shared}}});
        t.deploy(t.stateful_set(group, 1).with_spec(labels));
    }
    let budget = json!({"minAvailable": 2, "selector": {"matchLabels": shared}});
    t.create(t.object(PDB, "shared").with_spec(budget));
    await_allowed(&t, "shared", 3, 1);
    // A new leader finds all three requests at once.
    t.kill_reseat();
    let pods = t.list(POD);
    let operations: Vec<_> =
        (pods.iter().map(|pod| t.create(t.operation("Delete", pod)))).collect();
    let history = t.record();

    t.start_reseat(&[]);
    for operation in &operations {
        t.await_phase(operation, "Succeeded");
    }

    history.assert_never("fewer than two pods serve", |world| {
        world.all(POD).filter(|pod| pod.is_ready()).count() < 2
    });
}
