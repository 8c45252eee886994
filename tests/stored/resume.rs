//! This release finishes the operations in the snapshots that earlier releases left.
//!
//! Each snapshot's StatefulSet is named after its file, so one fixture can hold several.

use std::thread;

use super::snapshot::{Snapshot, files_in};
use super::{V0_1_0, V0_2_0, V0_3_0};
use crate::hand_over::{HAND_OVER, assert_in_use_again, assert_kept, disk};
use crate::support::*;

/// A fixture with these snapshots, and no reseat running.
fn restore(release: &str, names: &[&str]) -> (Fixture, Vec<Snapshot>) {
    let t = fixture();
    t.kill_reseat();
    let snapshots = thread::scope(|scope| {
        let t = &t;
        let spawn = |name| scope.spawn(move || Snapshot::restore(t, release, name));
        let threads: Vec<_> = names.iter().copied().map(spawn).collect();
        (threads.into_iter().map(|thread| thread.join().unwrap())).collect()
    });
    (t, snapshots)
}

fn operation(snapshot: &Snapshot, action: &str) -> Value {
    let mut operations = snapshot.all(OPERATION).into_iter();
    (operations.find(|op| op.text("/spec/action") == action)).unwrap()
}

/// The name of the PV that the operation recorded as `volume`, `copy` or `restore`.
fn recorded_pv<'a>(operation: &'a Value, field: &str) -> &'a str {
    operation.text(&format!("/status/claims/0/{field}/name"))
}

#[track_caller]
fn assert_has_files_of(t: &Fixture, pv: &str, snapshot: &Snapshot, original: &str) {
    let files = files_in(&t.storage_of(&t.get(VOLUME, pv)));
    assert!(!files.is_empty(), "{pv} is empty");
    assert_eq!(files, snapshot.files[original], "on {pv}");
}

/// The pod is Ready on this PV, and its PVC was never bound to a PV other than this or `former`.
#[track_caller]
fn assert_runs_on(t: &Fixture, history: &History, pod: &str, pv: &str, former: &str) {
    t.await_ready(pod);
    assert_in_use_again(t, pod, pv);
    let path = t.path(CLAIM, &format!("data-{pod}"));
    history.assert_never(&format!("{pod} had a third PV"), |world| {
        (world.at(&path)).is_some_and(|pvc| !["", pv, former].contains(&pvc.volume()))
    });
}

#[track_caller]
fn await_clean_up(t: &Fixture, pvs: usize) {
    eventually("no mover, finalizer, slot or unneeded PV is left", || {
        let is_leftover = |object: &Value| {
            object.label(MOVER).is_some()
                || object.annotation("reseat.dev/copy-for").is_some()
                || (object.items("/metadata/finalizers")).contains(&json!(HAND_OVER))
                || !object.items("/status/slots").is_empty()
        };
        let objects = [POD, CLAIM, VOLUME, POLICY].map(|kind| t.list(kind));
        !objects.iter().flatten().any(is_leftover) && t.list(VOLUME).len() == pvs
    });
}

const BEFORE_THE_COMMIT: [&str; 3] = ["queued", "copying", "draining"];
const AFTER_THE_COMMIT: [&str; 6] = [
    "committed",
    "stopped",
    "cold-last-pass",
    "verified",
    "reserved",
    "recovering",
];

fn assert_moves_succeed(release: &str, names: &[&str]) {
    let (t, snapshots) = restore(release, names);
    let history = t.record_kinds(&[CLAIM]);

    t.start_reseat(&[]);

    for snapshot in &snapshots {
        let stored = operation(snapshot, "Move");
        let finished = t.await_phase(&stored, "Succeeded");
        let (pod, old) = (stored.text("/spec/pod"), recorded_pv(&stored, "volume"));
        let copy = match stored.phase() {
            "Queued" => recorded_pv(&finished, "copy"),
            _ => recorded_pv(&stored, "copy"),
        };
        assert_runs_on(&t, &history, pod, copy, old);
        assert_has_files_of(&t, copy, snapshot, old);
        assert_kept(&t, old);
        assert_has_files_of(&t, old, snapshot, old);
    }
    await_clean_up(&t, 2 * names.len());
}

#[test]
fn a_0_2_0_move_succeeds_from_before_the_commit() {
    assert_moves_succeed(V0_2_0, &BEFORE_THE_COMMIT);
}

#[test]
fn a_0_2_0_move_succeeds_from_after_the_commit() {
    assert_moves_succeed(V0_2_0, &AFTER_THE_COMMIT);
}

#[test]
fn a_0_2_0_move_rolls_back_to_its_original_pv() {
    assert_moves_roll_back(V0_2_0);
}

#[test]
fn a_0_3_0_move_succeeds_from_before_the_commit() {
    assert_moves_succeed(V0_3_0, &BEFORE_THE_COMMIT);
}

#[test]
fn a_0_3_0_move_succeeds_from_after_the_commit() {
    assert_moves_succeed(V0_3_0, &[&AFTER_THE_COMMIT[..], &["declared"]].concat());
}

#[test]
fn a_0_3_0_move_rolls_back_to_its_original_pv() {
    assert_moves_roll_back(V0_3_0);
}

#[test]
fn a_0_3_0_rename_is_finished_by_a_second_run() {
    let (t, snapshots) = restore(V0_3_0, &["renaming"]);
    let pv = snapshots[0].all(VOLUME).remove(0);

    t.cli("rename pvc/data-renaming-0 new --yes").ok();

    let renamed = t.get(CLAIM, "new");
    assert_eq!((renamed.phase(), renamed.volume()), ("Bound", pv.name()));
    assert_has_files_of(&t, pv.name(), &snapshots[0], pv.name());
    assert_eq!(
        t.get(VOLUME, pv.name())
            .text("/spec/persistentVolumeReclaimPolicy"),
        "Delete"
    );
}

fn assert_moves_roll_back(release: &str) {
    let rolling_back = [
        "rolling-back",
        "back-reserved",
        "back-recovering",
        "rolled-back",
    ];
    let cancelled_now = ["stopped", "verified"];
    let (t, snapshots) = restore(release, &[&rolling_back[..], &cancelled_now].concat());
    for snapshot in &snapshots[rolling_back.len()..] {
        let cancel = json!({"spec": {"cancel": true}});
        t.patch(OPERATION, operation(snapshot, "Move").name(), cancel);
    }
    let history = t.record_kinds(&[CLAIM]);

    t.start_reseat(&[]);

    for snapshot in &snapshots {
        let stored = operation(snapshot, "Move");
        let (pod, old) = (stored.text("/spec/pod"), recorded_pv(&stored, "volume"));
        let finished = t.await_phase(&stored, "Cancelled");
        assert_eq!(finished.reason(), "RolledBack", "{pod}");
        assert_runs_on(&t, &history, pod, old, old);
        assert_has_files_of(&t, old, snapshot, old);
    }
    await_clean_up(&t, snapshots.len());
}

/// Release 0.1.0 recorded no new PVC for a Restore, and left it to the StatefulSet to create one.
#[test]
fn a_0_1_0_restore_succeeds_from_after_the_commit() {
    let (t, snapshots) = restore(V0_1_0, &["undo-committed", "undo-stopping", "undo-rebound"]);
    let history = t.record_kinds(&[CLAIM]);
    let rebound = t.get(POD, "undo-rebound-0");

    t.start_reseat(&[]);
    t.await_phase(&operation(&snapshots[0], "Restore"), "Succeeded");
    t.set_fault(Fault::SlowToStop, "undo-stopping-0", false);

    for snapshot in &snapshots {
        let stored = operation(snapshot, "Restore");
        t.await_phase(&stored, "Succeeded");
        let [restored, displaced] = ["restore", "volume"].map(|field| recorded_pv(&stored, field));
        assert_runs_on(&t, &history, stored.text("/spec/pod"), restored, displaced);
        assert_has_files_of(&t, restored, snapshot, restored);
        assert_kept(&t, displaced);
    }
    assert!(t.survives(&rebound));
    await_clean_up(&t, 2 * snapshots.len());
}

/// The nodes are cordoned, so only the restored PV can bind.
#[test]
fn a_0_1_0_restore_succeeds_with_a_pvc_that_was_never_bound() {
    let (t, snapshots) = restore(V0_1_0, &["undo-unbound"]);
    let stored = operation(&snapshots[0], "Restore");
    let restored = recorded_pv(&stored, "restore");
    let history = t.record_kinds(&[CLAIM]);

    t.start_reseat(&[]);
    t.await_phase(&stored, "Recovering");
    for node in &t.nodes {
        t.patch(NODE, node, json!({"spec": {"unschedulable": false}}));
    }

    t.await_phase(&stored, "Succeeded");
    assert_runs_on(&t, &history, "undo-unbound-0", restored, restored);
    assert_has_files_of(&t, restored, &snapshots[0], restored);
    await_clean_up(&t, 1);
}

/// The first replica has been replaced, the second is stopping, and the budget would allow the third.
#[test]
fn a_0_1_0_roll_replaces_its_remaining_replicas_one_at_a_time() {
    let (t, snapshots) = restore(V0_1_0, &["roll"]);
    let mut members = snapshots[0].all(OPERATION);
    members.sort_by_key(|op| op.text("/spec/pod").to_owned());
    let (replaced, history) = (t.get(POD, "roll-0"), t.record());

    t.start_reseat(&[]);
    t.linger();
    t.set_fault(Fault::SlowToStop, "roll-1", false);

    for member in &members {
        t.await_phase(member, "Succeeded");
        let (pod, old) = (member.text("/spec/pod"), recorded_pv(member, "volume"));
        t.await_ready(pod);
        assert_ne!(disk(&t, pod), old);
        assert_kept(&t, old);
        assert_has_files_of(&t, old, &snapshots[0], old);
    }
    history.assert_never(
        "the third started before the second had succeeded",
        |world| {
            let phase = |member: &Value| world.at(&member.path()).map(Value::phase);
            phase(&members[1]) != Some("Succeeded") && phase(&members[2]) != Some("Queued")
        },
    );
    assert!(t.survives(&replaced));
    await_clean_up(&t, 6);
}
