//! The checks of [`outcome`] reject a run that breaks a promise.

use super::flows::{FLOWS, Flow};
use super::*;

fn object(kind: Kind, name: &str, uid: &str, rest: Value) -> Value {
    let metadata = json!({"name": name, "uid": uid, "labels": {"app": "db"}});
    json!({"apiVersion": kind.api_version, "kind": kind.name, "metadata": metadata}).with(rest)
}

fn pv(name: &str, policy: &str, pvc_uid: &str) -> Value {
    let claim_ref = json!({"name": "data-db-1", "uid": pvc_uid});
    let spec = json!({"persistentVolumeReclaimPolicy": policy, "claimRef": claim_ref});
    object(VOLUME, name, name, json!({"spec": spec}))
}

fn pvc(uid: &str, pv: &str) -> Value {
    object(CLAIM, "data-db-1", uid, json!({"spec": {"volumeName": pv}}))
}

fn pod(name: &str) -> Value {
    let conditions = json!([{"type": "Ready", "status": "True"}]);
    object(
        POD,
        name,
        name,
        json!({"status": {"conditions": conditions}}),
    )
}

fn commit(name: &str) -> Value {
    let status = json!({"phase": "Removing", "committedAt": "noon", "claims": [{"uid": "old"}]});
    object(
        OPERATION,
        name,
        name,
        json!({"spec": {"podUID": "db-1"}, "status": status}),
    )
}

fn write(object: Value) -> Change {
    Change {
        object: object.into(),
        deleted: false,
    }
}

fn delete(object: Value) -> Change {
    Change {
        deleted: true,
        ..write(object)
    }
}

/// The error for a replacement of db-1 whose changes have been edited.
fn error_after(edit: impl FnOnce(&mut Vec<Change>)) -> String {
    let policy = object(
        POLICY,
        "db",
        "db",
        json!({"status": {"slots": [{"uid": "op"}]}}),
    );
    let mut before = World::default();
    for object in [
        policy,
        pod("db-0"),
        pod("db-1"),
        pvc("old", "first"),
        pv("first", "Delete", "old"),
    ] {
        before.apply(&write(object));
    }
    let mut changes = vec![
        write(commit("op")),
        write(pv("first", "Retain", "old")),
        delete(pvc("old", "first")),
        delete(pod("db-1")),
        write(pv("second", "Delete", "new")),
        write(pvc("new", "second")),
    ];
    edit(&mut changes);
    let flow = Flow {
        deletes: &["PersistentVolumeClaim data-db-1", "Pod db-1"],
        binds: &["data-db-1 to a new PV"],
        ..FLOWS[0]
    };
    let result = outcome::check_changes(&flow, &before, &changes);
    result
        .err()
        .map(|error| format!("{error:#}"))
        .unwrap_or_default()
}

#[test]
#[rustfmt::skip]
fn each_broken_promise_fails_the_run() {
    assert_eq!(error_after(|_| {}), "");
    let committed = |patch| write(commit("op").with(patch));
    let freed = pv("first", "Retain", "old").with_spec(json!({"claimRef": null}));
    for (error, expected) in [
        (error_after(|run| drop(run.remove(0))), "0 operations are past their commit"),
        (error_after(|run| run.insert(0, write(commit("earlier")))), "2 operations"),
        (error_after(|run| run[0] = write(commit("other"))), "has no slot"),
        (error_after(|run| run[0] = committed(json!({"status": {"claims": []}}))), "the PVC is not pinned"),
        (error_after(|run| run[0] = committed(json!({"spec": {"podUID": "db-0"}}))), "the pod is not pinned"),
        (error_after(|run| run.push(committed(json!({"status": {"committedAt": "later"}})))), "the commit was changed"),
        (error_after(|run| run.swap(1, 2)), "lacks Retain"),
        (error_after(|run| run.swap(2, 3)), "before its PVCs"),
        (error_after(|run| run.push(write(pv("first", "Delete", "old")))), "lacks Retain"),
        (error_after(|run| run.push(write(freed))), "was freed"),
        (error_after(|run| run.push(delete(pv("first", "Retain", "old")))), "was deleted"),
        (error_after(|run| run.push(write(pod("db-0").with(json!({"status": null}))))), "two replicas are down"),
        (error_after(|run| run[5] = write(pvc("new", "first"))), "data-db-1 to the PV of data-db-1"),
        (error_after(|run| run.insert(4, write(pv("first", "Retain", "new")))), "data-db-1 to the PV of data-db-1"),
    ] {
        assert!(error.contains(expected), "no {expected:?} in {error:?}");
    }
}
