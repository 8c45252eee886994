//! Undo, whatever has happened since the replacement.

use super::*;

/// A single replica that has been replaced once, and the volume that it had before.
fn replaced() -> (Fixture, String) {
    let t = fixture();
    single_replica(&t, set(&t));
    let old = disk(&t, "db-0");
    run(&t, "replace db-0");
    (t, old)
}

#[test]
fn an_undo_works_after_the_template_has_grown_and_warns_of_later_writes() {
    let (t, old) = replaced();
    let new = disk(&t, "db-0");
    recreate(&t, with_template(set(&t), sized("2Gi")));

    let plan = report(&t, "plan --pod db-0 --action undo");
    assert_eq!(
        [plan.text("/outcome"), plan.text("/cautions/0/reason")],
        ["Succeeds", "WritesLeftBehind"]
    );
    assert_says(plan.text("/cautions/0/message"), &new);
    run(&t, "undo db-0");

    assert_in_use_again(&t, "db-0", &old);
    assert_kept(&t, &new);
}

#[test]
#[ignore = "slow: `.ci/long stories` runs it"]
fn story_after_a_change_of_class_the_pod_follows_its_volume_and_no_spare_is_taken() {
    let t = fixture();
    let pool = t.create_static_pool(1);
    single_replica(&t, set(&t));
    let (old, home) = (disk(&t, "db-0"), t.get(POD, "db-0").node().to_owned());
    recreate(
        &t,
        with_template(set(&t), json!({"storageClassName": pool})),
    );
    run(
        &t,
        &format!(
            "replace db-0 --to-node {}",
            t.nodes.iter().find(|node| **node != home).unwrap()
        ),
    );
    let new = disk(&t, "db-0");

    run(&t, "undo db-0");

    assert_in_use_again(&t, "db-0", &old);
    assert_eq!(t.get(POD, "db-0").node(), home);
    let mut spares = t.list(VOLUME);
    spares.retain(|pv| pv.name() != old && pv.name() != new);
    assert_eq!(spares.len(), 2);
    assert!(spares.iter().all(|pv| pv["spec"]["claimRef"].is_null()));
}

#[test]
#[ignore = "slow: `.ci/long stories` runs it"]
fn story_a_scale_down_in_the_middle_leaves_the_pvc_on_the_old_volume() {
    let (t, old) = replaced();
    t.set_fault(Fault::SlowToStop, "db-0", true);
    let undo = t.await_reason(&ask(&t, "undo db-0"), "PodTerminating");
    t.patch(STATEFUL_SET, "db", json!({"spec": {"replicas": 0}}));
    t.set_fault(Fault::SlowToStop, "db-0", false);
    t.await_reason(&undo, "OwnerAbsent");
    assert_eq!(disk(&t, "db-0"), old);

    scale(&t, 1);

    t.await_phase(&undo, "Succeeded");
    assert_in_use_again(&t, "db-0", &old);
}

#[test]
fn an_undo_needs_neither_a_pod_nor_a_pvc() {
    let (t, first) = replaced();
    let second = disk(&t, "db-0");
    scale(&t, 0);

    assert_eq!(
        report(&t, "plan --pod db-0 --action undo").text("/outcome"),
        "Succeeds"
    );
    run(&t, "undo db-0");
    assert_in_use_again(&t, "db-0", &first);
    assert_kept(&t, &second);

    let claim = t.get(CLAIM, "data-db-0");
    t.delete(CLAIM, claim.name());
    t.await_gone(&claim);
    run(&t, "undo pvc/data-db-0");
    scale(&t, 1);
    assert_in_use_again(&t, "db-0", &second);
}

#[test]
#[ignore = "slow: `.ci/long stories` runs it"]
fn story_a_pvc_that_outlives_its_set_gets_its_volume_back() {
    let (t, old) = replaced();
    let pod = t.get(POD, "db-0");
    t.delete(STATEFUL_SET, "db");
    t.await_gone(&pod);

    run(&t, "undo pvc/data-db-0");

    assert_in_use_again(&t, "db-0", &old);
}

#[test]
#[ignore = "slow: `.ci/long stories` runs it"]
fn story_an_undo_without_a_pod_that_is_applied_again_changes_no_later_pvc() {
    let (t, first) = replaced();
    let second = disk(&t, "db-0");
    scale(&t, 0);
    let undo = t.await_phase(&ask(&t, "undo db-0"), "Succeeded");
    run(&t, "undo db-0");
    assert_kept(&t, &first);

    let again = t.create(t.object(OPERATION, "again").with_spec(undo["spec"].clone()));

    t.await_reason(&again, "ClaimChanged");
    assert_eq!(disk(&t, "db-0"), second);
}

#[test]
fn any_kept_volume_can_be_named() {
    let (t, first) = replaced();
    let second = disk(&t, "db-0");
    run(&t, "replace db-0");
    let third = disk(&t, "db-0");
    assert_says(
        &exits(3, t.cli(&format!("undo db-0 --volume {third} --yes"))),
        "is not kept for pod db-0",
    );

    run(&t, &format!("undo db-0 --volume {first}"));

    assert_in_use_again(&t, "db-0", &first);
    assert_kept(&t, &second);
    assert_kept(&t, &third);
}

#[test]
#[ignore = "slow: `.ci/long stories` runs it"]
fn story_a_bad_roll_is_stopped_and_undone_as_a_whole() {
    let t = fixture();
    let pods = database(&t, json!({}));
    let disks = || ["db-0", "db-1", "db-2"].map(|pod| disk(&t, pod));
    let before = disks();
    assert_says(&exits(1, t.cli("undo sts/db --yes")), "no record of a roll");
    t.spoil_successors(&pods[1]);
    t.cli("roll db --yes --detach").ok();
    t.await_reason(&t.await_operation(&pods[1]), "SuccessorNotReady");
    let successor = t.until(POD, "db-1", "runs", |pod| pod.phase() == "Running");
    (t.cluster.stand_ins).set_fault(Fault::Unready, successor.uid(), true);
    t.set_fault(Fault::Unready, "db-1", false);

    run(&t, "undo sts/db");

    assert_eq!(disks(), before);
    assert!(t.survives(&pods[2]));
    t.await_phase(&t.await_operation(&pods[2]), "Cancelled");
    assert_says(
        &exits(3, t.cli("undo sts/db --yes")),
        "no volume to restore",
    );
}

#[test]
#[ignore = "slow: `.ci/long stories` runs it"]
fn story_a_replica_that_is_down_waits_for_no_budget_and_one_that_serves_does() {
    let t = fixture();
    let pods = database(&t, json!({}));
    let old = disk(&t, "db-0");
    run(&t, "replace db-0");
    t.set_healthy(&pods[1], false);
    let undo = waits(&t, "undo", "", "BudgetExceeded", "db-1");

    t.set_healthy(&t.get(POD, "db-0"), false);

    t.await_phase(&undo, "Succeeded");
    assert_in_use_again(&t, "db-0", &old);
}

#[test]
fn only_an_undo_can_be_approved_past_a_pause() {
    let (t, old) = replaced();
    t.cli("pause db").ok();
    eventually("the pause is seen", || {
        let policy = t.get(POLICY, "db");
        policy["status"]["observedGeneration"] == policy["metadata"]["generation"]
    });
    let replacement = waits(&t, "replace", "", "Paused", "reseat resume");
    assert_says(&exits(3, t.cli("approve db-0 --pause")), "only an undo");
    t.cli("cancel db-0").ok();
    t.await_phase(&replacement, "Cancelled");
    let undo = waits(&t, "undo", "", "Paused", "reseat approve db-0 --pause");

    t.cli("approve db-0 --pause").ok();

    t.await_phase(&undo, "Succeeded");
    assert_in_use_again(&t, "db-0", &old);
}

#[test]
#[ignore = "slow: `.ci/long stories` runs it"]
fn story_an_undo_waits_before_the_commit_while_the_old_node_is_cordoned_or_runs_a_peer() {
    let t = setup().nodes(2).start();
    let apart = json!({"labelSelector": {"matchLabels": {"app": "db"}}, "topologyKey": HOSTNAME});
    let rule = json!({"affinity": {"podAntiAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": [apart]}}});
    single_replica(&t, set(&t).with_spec(json!({"template": {"spec": rule}})));
    let (old, home) = (disk(&t, "db-0"), t.get(POD, "db-0").node().to_owned());
    t.cordon(&home);
    run(&t, "replace db-0");
    let undo = waits(&t, "undo", "", "NoNodeForSuccessor", "cordoned");

    let peer = t.create(
        t.pod("peer", "db", &[])
            .with_spec(json!({"nodeName": home})),
    );
    t.await_ready("peer");
    t.patch(NODE, &home, json!({"spec": {"unschedulable": false}}));
    t.until(OPERATION, undo.name(), "names the peer", |op| {
        op.message().contains("anti-affinity")
    });

    t.delete(POD, peer.name());
    t.await_phase(&undo, "Succeeded");
    assert_in_use_again(&t, "db-0", &old);
}

#[test]
fn the_pvc_keeps_its_labels_annotations_and_owner() {
    let t = fixture();
    single_replica(
        &t,
        set(&t)
            .with_spec(json!({"persistentVolumeClaimRetentionPolicy": {"whenDeleted": "Delete"}})),
    );
    run(&t, "replace db-0");
    t.label(CLAIM, "data-db-0", "team", "payments");
    t.annotate(CLAIM, "data-db-0", "meta.helm.sh/release-name", "shop");
    let old = t.until(CLAIM, "data-db-0", "has an owner", |pvc| {
        !pvc.items("/metadata/ownerReferences").is_empty()
    });
    let history = t.record();

    run(&t, "undo db-0");

    let claim = history
        .versions(&t.get(CLAIM, "data-db-0"))
        .remove(0)
        .object;
    assert_eq!(claim.label("team"), Some("payments"));
    assert_eq!(claim.annotation("meta.helm.sh/release-name"), Some("shop"));
    let owner = "/metadata/ownerReferences/0/uid";
    assert_eq!(claim.text(owner), old.text(owner));
}

#[test]
#[ignore = "slow: `.ci/long stories` runs it"]
fn story_a_pv_stays_kept_if_its_pvc_is_deleted_before_the_undo_succeeds() {
    let t = fixture();
    single_replica(
        &t,
        set(&t)
            .with_spec(json!({"persistentVolumeClaimRetentionPolicy": {"whenScaled": "Delete"}})),
    );
    let old = disk(&t, "db-0");
    run(&t, "replace db-0");
    t.spoil_successors(&t.get(POD, "db-0"));
    let undo = t.await_reason(&ask(&t, "undo db-0"), "SuccessorNotReady");
    let claim = t.get(CLAIM, "data-db-0");
    scale(&t, 0);
    t.await_gone(&claim);

    t.delete(OPERATION, undo.name());

    t.until(VOLUME, &old, "is locked again", |pv| {
        pv.annotation("reseat.dev/reserved-by").is_none()
    });
    assert_kept(&t, &old);
    run(&t, &format!("undo db-0 --volume {old}"));
    assert_in_use_again(&t, "db-0", &old);
}

#[test]
fn the_undo_of_a_roll_takes_serving_replicas_in_turn_and_can_be_cancelled_as_one() {
    let t = fixture();
    database(&t, json!({"maxUnavailable": 3}));
    let before = ["db-0", "db-1", "db-2"].map(|pod| disk(&t, pod));
    run(&t, "roll db");
    assert_eq!(report(&t, "undo sts/db --dry-run").items("/pods").len(), 3);
    let history = t.record();
    t.set_fault(Fault::SlowToStop, "db-1", true);
    let undos = report(&t, "undo sts/db --yes");
    let [_, second, third] =
        [0, 1, 2].map(|at| t.get(OPERATION, undos["operations"][at].text("/name")));
    t.await_reason(&second, "PodTerminating");

    t.cli("cancel sts/db").ok();

    t.set_fault(Fault::SlowToStop, "db-1", false);
    t.await_phase(&second, "Succeeded");
    t.await_phase(&third, "Cancelled");
    assert_says(&exits(1, t.cli("roll db --resume --yes")), "was undone");
    run(&t, "undo sts/db");
    assert_eq!(["db-0", "db-1", "db-2"].map(|pod| disk(&t, pod)), before);
    history.assert_never("two replicas were down", |world| {
        replicas_down(world, "db", 3) > 1
    });
}

#[test]
#[ignore = "slow: `.ci/long stories` runs it"]
fn story_the_plan_names_a_missing_pvc_that_the_undo_leaves_out() {
    let t = fixture();
    single_replica(
        &t,
        t.stateful_set_on("db", 1, &t.namespace, &["data", "log"]),
    );
    run(&t, "replace pvc/log-db-0");
    scale(&t, 0);
    let data = t.get(CLAIM, "data-db-0");
    t.delete(CLAIM, data.name());
    t.await_gone(&data);

    let plan = report(&t, "undo db-0 --dry-run");

    assert_says(
        &plan["differences"].to_string(),
        "claim data-db-0 does not exist and is not restored",
    );
}
