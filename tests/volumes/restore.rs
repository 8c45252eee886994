//! Restore puts a kept volume back, and keeps the one it displaces.

use super::*;

#[track_caller]
fn assert_back(t: &Fixture, volume: &Value) {
    assert_eq!(disk(t).uid(), volume.uid());
    t.until(VOLUME, volume.name(), "is as it was before", |pv| {
        reclaim_policy(pv) == reclaim_policy(volume) && pv.annotation(KEEP_UNTIL).is_none()
    });
}

#[track_caller]
fn assert_kept(t: &Fixture, volume: &Value) {
    let kept = await_volume(t, volume.name(), "Released");
    assert_eq!(
        (reclaim_policy(&kept), claim_uid(&kept)),
        ("Retain", claim_uid(volume))
    );
    assert!(time(&kept, KEEP_UNTIL) > Timestamp::now());
}

#[test]
fn an_undo_brings_the_volume_back_and_can_itself_be_undone() {
    let (t, first) = replaced_replica();
    let second = disk(&t);
    assert_ne!(first.uid(), second.uid());

    complete(&t, "Restore");
    assert_back(&t, &first);
    assert_kept(&t, &second);

    let first = disk(&t);
    complete(&t, "Restore");
    assert_back(&t, &second);
    assert_kept(&t, &first);
    assert_eq!(t.list(VOLUME).len(), 2);
}

#[test]
#[ignore = "slow: `.ci/long stories` runs it"]
fn story_of_several_kept_volumes_the_latest_comes_back() {
    let (t, first) = replaced_replica();
    let second = disk(&t);
    complete(&t, "Replace");
    complete(&t, "Restore");
    assert_back(&t, &second);
    assert_kept(&t, &first);
}

#[test]
fn all_of_a_pods_volumes_come_back_together() {
    let t = fixture();
    t.enforce(t.policy("db", json!({"replace": "on-request"})));
    t.deploy(t.stateful_set_on("db", 1, &t.namespace, &["data", "log"]));
    let volumes = || ["data-db-0", "log-db-0"].map(|name| t.get(CLAIM, name).volume().to_owned());
    let before = volumes();
    complete(&t, "Replace");
    assert!(volumes().iter().all(|pv| !before.contains(pv)));
    complete(&t, "Restore");
    assert_eq!(volumes(), before);
}

#[test]
fn an_undo_takes_over_from_a_replacement_whose_successor_never_became_ready() {
    let t = fixture();
    single_replica(&t, &t.namespace, json!({}));
    let old = disk(&t);
    t.spoil_successors(&t.get(POD, "db-0"));
    let stuck = t.await_reason(&begin(&t, "Replace"), "SuccessorNotReady");
    let successor = t.until(POD, "db-0", "runs", |pod| pod.phase() == "Running");
    (t.cluster.stand_ins).set_fault(Fault::Unready, successor.uid(), true);
    t.set_fault(Fault::Unready, "db-0", false);

    complete(&t, "Restore");
    assert_back(&t, &old);
    t.await_reason(&stuck, "Superseded");
}

#[test]
#[ignore = "slow: `.ci/long stories` runs it"]
fn story_an_undo_works_when_the_new_pvc_never_bound() {
    let t = fixture();
    let broken = t.class(&t.scoped("broken"));
    t.create(broken.clone());
    single_replica(&t, broken.name(), json!({}));
    let old = disk(&t);
    t.delete(CLASS, broken.name());
    t.create(broken.with(json!({"provisioner": "nobody.sandbox.test"})));
    let pod = t.get(POD, "db-0");
    t.await_phase(&begin(&t, "Replace"), "Recovering");
    t.until(POD, "db-0", "has a successor", |current| {
        current.uid() != pod.uid()
    });
    t.until(CLAIM, "data-db-0", "is new", |pvc| pvc.phase() == "Pending");

    complete(&t, "Restore");
    assert_back(&t, &old);
}

#[test]
#[ignore = "slow: `.ci/long stories` runs it"]
fn story_an_undo_needs_no_spare_volume() {
    let t = setup().nodes(2).start();
    let pool = t.create_static_pool(1);
    single_replica(&t, &pool, json!({}));
    let old = disk(&t);
    complete(&t, "Replace");
    complete(&t, "Restore");
    assert_back(&t, &old);
}

#[test]
#[ignore = "slow: `.ci/long stories` runs it"]
fn story_an_undo_needs_neither_the_operation_nor_the_process_that_replaced() {
    let t = fixture();
    single_replica(&t, &t.namespace, json!({}));
    let old = disk(&t);
    let operation = complete(&t, "Replace");
    t.delete(OPERATION, operation.name());
    t.await_gone(&operation);
    t.restart_reseat(&[]);
    complete(&t, "Restore");
    assert_back(&t, &old);
}

#[test]
fn a_cancelled_undo_leaves_the_kept_volume_locked() {
    let (t, old) = replaced_replica();
    let hook = json!({"name": "sure", "at": "BeforeRemove", "approval": {}});
    t.patch(POLICY, "db", json!({"spec": {"hooks": [hook]}}));
    t.until(POLICY, "db", "is seen", |policy| {
        policy["status"]["conditions"][0]["observedGeneration"] == policy["metadata"]["generation"]
    });
    let undo = t.await_reason(&begin(&t, "Restore"), "ApprovalNeeded");
    t.patch(OPERATION, undo.name(), json!({"spec": {"cancel": true}}));
    t.await_phase(&undo, "Cancelled");
    assert_kept(&t, &old);
}

#[test]
fn an_undo_never_reaches_another_namespaces_volume() {
    let (victim, kept) = replaced_replica();
    await_volume(&victim, kept.name(), "Released");

    // The same names under the same reseat, and an operation whose status points at that volume.
    let setup = setup().controller_id(&victim.controller_id);
    let t = setup.without_reseat().start();
    single_replica(&t, &t.namespace, json!({}));
    let own = disk(&t);
    t.await_reason(&begin(&t, "Restore"), "NothingToRestore");

    victim.kill_reseat();
    let forged = begin(&t, "Restore");
    let pinned = |pvc: &Value| json!({"name": pvc.name(), "uid": pvc.uid()});
    let claim = pinned(&t.get(CLAIM, "data-db-0"));
    let status = json!({
        "phase": "Removing",
        "controllerId": t.controller_id,
        "policy": "db",
        "owner": t.get(POD, "db-0")["metadata"]["ownerReferences"][0],
        "committedAt": ago(0),
        "keepUntil": ago(-3600),
        "claims": [claim.with(json!({"volume": pinned(&own), "restore": pinned(&kept)})),
            {"name": "other", "uid": claim_uid(&kept), "volume": pinned(&kept)},
        ],
    });
    t.patch_status(OPERATION, forged.name(), status);
    let history = victim.record();
    victim.start_reseat(&[]);
    t.await_reason(&forged, "CannotHandOver");
    let now = victim.get(VOLUME, kept.name());
    assert!(
        history.versions(&kept).is_empty(),
        "it was written to: {now}"
    );
}

#[test]
fn an_undo_is_refused_if_the_volumes_node_would_trigger_a_replacement_again() {
    let t = fixture();
    single_replica(&t, &t.namespace, json!({"replace": "on-node-retire"}));
    let (old, node) = (disk(&t), t.get(POD, "db-0").node().to_owned());
    t.cordon(&node);
    complete(&t, "Replace");
    t.label(NODE, &node, "reseat.dev/retire", "true");
    t.await_reason(&begin(&t, "Restore"), "NodeTriggerStands");
    assert_kept(&t, &old);
}
