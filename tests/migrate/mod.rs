//! `reseat migrate`: one command changes a StatefulSet's claim templates and every replica's claims.

mod failures;
mod recreation;

use std::fs;

use crate::cli::{assert_says, exits, report};
use crate::hand_over::{disk, recreate, run, scale, sized, with_template};
use crate::support::*;

const SIZE: &str = "/spec/resources/requests/storage";
const CLASS_NAME: &str = "/spec/storageClassName";

fn allow(t: &Fixture) {
    t.enforce(t.policy("db", json!({"move": "on-request", "replace": "on-request"})));
}

pub fn fast(t: &Fixture) -> String {
    t.create(t.class(&t.scoped("fast"))).name().into()
}

fn template(t: &Fixture) -> Value {
    t.get(STATEFUL_SET, "db")["spec"]["volumeClaimTemplates"][0].take()
}

pub fn storage(claim: &Value) -> [&str; 2] {
    [claim.text(CLASS_NAME), claim.text(SIZE)]
}

/// Writes each claim's name on its volume.
pub fn sign(t: &Fixture) {
    for claim in t.list(CLAIM) {
        fs::write(t.storage_of_claim(claim.name()).join("name"), claim.name()).unwrap();
    }
}

pub fn is_signed(t: &Fixture, claim: &str) -> bool {
    fs::read_to_string(t.storage_of_claim(claim).join("name"))
        .is_ok_and(|contents| contents == claim)
}

#[test]
fn every_replica_moves_in_turn_with_its_data_and_one_undo_reverts_them_all() {
    let t = fixture();
    let fast = fast(&t);
    t.enforce(t.policy("db", json!({"move": "on-request", "maxUnavailable": 3})));
    t.deploy(t.stateful_set("db", 3));
    sign(&t);
    scale(&t, 2);
    let (before, history) = (t.list(CLAIM), t.record());
    let command = format!("migrate sts/db --class {fast} --size 2Gi");
    let plan = report(&t, &format!("{command} --dry-run"));
    assert_eq!(
        (plan.text("/outcome"), plan.items("/pods").len()),
        ("Succeeds", 3),
        "{plan:#}"
    );

    assert_says(&run(&t, &command), &format!("+ storageClassName: {fast}"));

    assert_eq!(storage(&template(&t)), [&fast, "2Gi"]);
    for claim in before.iter().map(Value::name) {
        assert_eq!(storage(&t.get(CLAIM, claim)), [&fast, "2Gi"]);
        assert!(is_signed(&t, claim));
    }
    assert_says(&run(&t, &command), "nothing to do");

    run(&t, "undo sts/db");

    assert_eq!(storage(&template(&t)), [&t.namespace, "1Gi"]);
    assert!(
        before
            .iter()
            .all(|pvc| t.get(CLAIM, pvc.name()).volume() == pvc.volume())
    );
    history.assert_never("both replicas were down", |world| {
        replicas_down(world, "db", 2) > 1
    });
}

#[test]
fn a_class_that_can_expand_restarts_nothing_and_no_pvc_is_collected() {
    let t = fixture();
    t.patch(CLASS, &t.namespace, json!({"allowVolumeExpansion": true}));
    allow(&t);
    let retention = json!({"whenDeleted": "Delete", "whenScaled": "Retain"});
    let set = t
        .stateful_set("db", 3)
        .with_label("team", "shop")
        .with_annotation("note", "kept");
    t.deploy(set.with_spec(json!({"persistentVolumeClaimRetentionPolicy": retention})));
    scale(&t, 2);
    let (before, old) = (
        [t.list(POD), t.list(CLAIM)].concat(),
        t.get(STATEFUL_SET, "db"),
    );

    run(&t, "migrate sts/db --size 3Gi");

    let new = t.get(STATEFUL_SET, "db");
    assert_eq!(
        (new.label("team"), new.annotation("note")),
        (Some("shop"), Some("kept"))
    );
    assert_eq!(
        new["spec"],
        with_template(old.clone(), sized("3Gi"))["spec"]
    );
    assert_eq!(
        new["status"]["updateRevision"],
        old["status"]["updateRevision"]
    );
    assert!(before.iter().all(|object| t.survives(object)));
    assert!(
        t.list(VOLUME)
            .iter()
            .all(|pv| pv.text("/spec/capacity/storage") == "3Gi")
    );
    assert!(t.list(OPERATION).iter().all(|op| op.reason() == "Expanded"));
    assert!(
        t.list(CONFIG_MAP)
            .iter()
            .all(|map| !map.name().starts_with("reseat-"))
    );
}

#[test]
#[ignore = "slow: `.ci/long stories` runs it"]
fn story_with_no_flags_each_pvc_is_moved_or_expanded_to_match_its_changed_template() {
    let t = fixture();
    let fast = fast(&t);
    t.patch(CLASS, &t.namespace, json!({"allowVolumeExpansion": true}));
    allow(&t);
    let operator = t.create(t.object(CONFIG_MAP, "operator"));
    let owner = json!({"apiVersion": "v1", "kind": "ConfigMap", "name": "operator", "uid": operator.uid(), "controller": true});
    let set = t.stateful_set_on("db", 2, &t.namespace, &["data", "log", "wal"]);
    let mut set = set.with(json!({"metadata": {"ownerReferences": [owner]}}));
    t.deploy(set.clone());
    sign(&t);
    let refusal = exits(3, t.cli(&format!("migrate sts/db --class {fast} --yes")));
    assert_says(&refusal, "belongs to ConfigMap operator");
    assert_says(
        &exits(2, t.cli("migrate sts/db --size 2Gi")),
        "use --template",
    );
    set["spec"]["volumeClaimTemplates"][1]["spec"]["resources"] = sized("2Gi")["resources"].take();
    recreate(&t, with_template(set, json!({"storageClassName": fast})));
    t.annotate(CLAIM, "data-db-1", KEEP, "true");
    let staying = ["log-db-0", "wal-db-0", "data-db-1"].map(|name| t.get(CLAIM, name));
    let (second, set) = (t.get(POD, "db-1"), t.get(STATEFUL_SET, "db"));

    assert_says(
        &run(&t, "migrate sts/db"),
        "claim data-db-1 or its pod has the annotation",
    );

    assert_eq!(storage(&t.get(CLAIM, "data-db-0")), [&fast, "1Gi"]);
    assert!(is_signed(&t, "data-db-0"));
    assert_eq!(
        ["log-db-0", "log-db-1"].map(|name| t.get(CLAIM, name).text(SIZE).to_owned()),
        ["2Gi"; 2]
    );
    assert!(
        staying
            .iter()
            .chain([&second, &set])
            .all(|object| t.survives(object))
    );
}

#[test]
fn empty_gives_new_volumes_no_data_and_keeps_the_old_ones() {
    let t = fixture();
    let fast = fast(&t);
    allow(&t);
    t.deploy(t.stateful_set("db", 3));
    sign(&t);
    scale(&t, 2);
    let old = disk(&t, "db-2");

    run(&t, &format!("migrate sts/db --class {fast} --empty"));

    scale(&t, 3);
    for claim in t.list(CLAIM) {
        assert_eq!(claim.text(CLASS_NAME), fast);
        assert!(!is_signed(&t, claim.name()));
    }
    assert!(t.survives(&t.get(VOLUME, &old)));
}

#[test]
fn a_migration_that_would_be_refused_leaves_the_set_alone() {
    let t = fixture();
    database(&t, json!({}));
    let set = t.get(STATEFUL_SET, "db");

    assert_says(
        &exits(3, t.cli("migrate sts/db --size 2Gi --yes")),
        "move: never",
    );
    assert_says(
        &exits(1, t.cli("migrate sts/db --class golden")),
        "no StorageClass golden",
    );
    assert_says(
        &exits(1, t.cli("migrate sts/db --template wal")),
        "no claim template wal",
    );

    assert!(t.survives(&set) && t.list(OPERATION).is_empty());
}

#[test]
#[ignore = "slow: `.ci/long stories` runs it"]
fn story_one_undo_reverts_a_migration_that_was_rolled_back_and_run_again() {
    let t = fixture();
    allow(&t);
    let pod = t.deploy(t.stateful_set("db", 1)).remove(0);
    let old = disk(&t, "db-0");
    t.set_fault(Fault::SlowToStop, "db-0", true);
    t.cli("migrate sts/db --size 2Gi --yes --detach").ok();
    let first = t.await_reason(&t.await_operation(&pod), "PodTerminating");
    t.cli("cancel sts/db").ok();
    t.set_fault(Fault::SlowToStop, "db-0", false);
    t.await_phase(&first, "Cancelled");
    run(&t, "migrate sts/db --size 2Gi");

    run(&t, "undo sts/db");

    assert_eq!((disk(&t, "db-0"), template(&t).text(SIZE)), (old, "1Gi"));
}

#[test]
fn a_pvc_grows_only_after_the_approvals_that_its_policy_asks_for() {
    let t = fixture();
    t.patch(CLASS, &t.namespace, json!({"allowVolumeExpansion": true}));
    let hooks = [crate::cli::approval("dba", "BeforeRemove")];
    t.enforce(t.policy("db", json!({"move": "on-request", "hooks": hooks})));
    let pod = t.deploy(t.stateful_set("db", 1)).remove(0);

    t.cli("migrate sts/db --size 2Gi --yes --detach").ok();

    let operation = t.await_reason(&t.await_operation(&pod), "ApprovalNeeded");
    assert_eq!(t.get(CLAIM, "data-db-0").text(SIZE), "1Gi");
    t.cli("approve db-0 --hook dba").ok();
    t.await_phase(&operation, "Succeeded");
    assert_eq!(t.get(CLAIM, "data-db-0").text(SIZE), "2Gi");
}
