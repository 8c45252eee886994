//! This release resumes from what each earlier release stored in a cluster. The files are never
//! edited: a release that stores something else adds a folder of its own.

mod capture;
mod resume;
mod scene;
mod snapshot;

use std::collections::BTreeSet;

use self::scene::Scene;
use crate::support::*;
use crate::volumes::agent::{Host, folder_of, is_empty};
use crate::volumes::{class, volume};

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/stored");
const V0_1_0: &str = "v0.1.0";
const V0_2_0: &str = "v0.2.0";
const V0_3_0: &str = "v0.3.0";

/// The operation succeeds with a new PV, and an undo brings the old PV back.
fn assert_finishes_from(release: &'static str, phase: &str) {
    let mut scene = Scene::new(release);
    let (operation, old) = scene.resume(phase);
    let t = &scene.t;

    let finished = t.await_phase(&operation, "Succeeded");

    scene.await_free_slot();
    assert_eq!(finished.text("/status/claims/0/uid"), old.uid());
    assert_ne!(t.get(CLAIM, "data-db-1").volume(), old.volume());
    let undo = t.create(t.operation("Restore", &t.get(POD, "db-1")));
    t.await_phase(&undo, "Succeeded");
    assert_eq!(t.get(CLAIM, "data-db-1").volume(), old.volume());
    t.until(VOLUME, old.volume(), "has its reclaim policy again", |pv| {
        pv.text("/spec/persistentVolumeReclaimPolicy") == "Delete"
    });
}

#[test]
fn a_queued_operation_resumes() {
    assert_finishes_from(V0_1_0, "queued");
    assert_finishes_from(V0_2_0, "queued");
}

#[test]
fn an_interrupted_operation_resumes() {
    assert_finishes_from(V0_1_0, "interrupted");
}

#[test]
fn a_draining_operation_resumes() {
    assert_finishes_from(V0_1_0, "draining");
    assert_finishes_from(V0_2_0, "draining");
}

#[test]
fn a_removing_operation_resumes() {
    assert_finishes_from(V0_1_0, "removing");
    assert_finishes_from(V0_2_0, "removing");
    assert_finishes_from(V0_3_0, "removing");
}

#[test]
fn a_recovering_operation_resumes() {
    assert_finishes_from(V0_1_0, "recovering");
    assert_finishes_from(V0_2_0, "recovering");
}

#[test]
fn a_hand_over_resumes() {
    let mut scene = Scene::new(V0_2_0);
    let (_, old) = scene.resume("succeeded");
    scene.await_free_slot();
    scene.t.kill_reseat();
    let pvc = scene.t.get(CLAIM, "data-db-1");
    scene.placeholders.extend([
        ("$NEW_CLAIM", pvc.uid().into()),
        ("$NEW_DISK", pvc.volume().into()),
        (
            "$NEW_VOLUME",
            scene.t.get(VOLUME, pvc.volume()).uid().into(),
        ),
    ]);
    let t = &scene.t;
    let undo = t.create(scene.load("hand-over"));
    scene.restore_status("hand-over");

    t.start_reseat(&[]);

    t.await_phase(&undo, "Succeeded");
    assert_eq!(t.get(CLAIM, "data-db-1").volume(), old.volume());
}

#[test]
fn a_migration_finishes_from_its_record() {
    let mut scene = Scene::new(V0_2_0);
    let (pod, pvc) = scene.deploy();
    let t = &scene.t;
    t.patch(CLASS, &t.namespace, json!({"allowVolumeExpansion": true}));
    let (set, record) = (t.get(STATEFUL_SET, "db"), t.create(scene.load("migration")));
    t.kubectl("delete statefulset db --cascade=orphan --wait=false")
        .ok();
    t.await_gone(&set);
    t.start_reseat(&[]);
    t.enforce(scene.load("policy"));

    crate::hand_over::run(t, record.text("/data/command"));

    assert!(t.survives(&pod) && t.current(&record).is_none());
    let size = "/spec/resources/requests/storage";
    assert_eq!(t.current(&pvc).unwrap().text(size), "2Gi");
}

#[test]
fn moves_rolls_and_hooks_keep_every_field_and_can_be_read() {
    let mut scene = Scene::new(V0_2_0);
    scene.deploy();
    let mut names = scene.names();
    names.retain(|name| {
        ["move-", "roll-", "hooks-"]
            .iter()
            .any(|prefix| name.starts_with(prefix))
    });
    for name in &names {
        let stored = scene.load(name);
        assert_eq!(scene.t.create(stored.clone())["spec"], stored["spec"]);
        scene.restore_status(name);
    }

    let status = crate::cli::report(&scene.t, "status").to_string();

    assert_eq!(names.len(), 7);
    for stored in names.iter().map(|name| scene.load(name)) {
        let is_shown = status.contains(stored.name());
        assert!(
            is_shown || stored.phase() == "Succeeded",
            "{stored}: {status}"
        );
    }
    assert!(!status.contains("decode"), "{status}");
}

#[test]
fn a_succeeded_operation_can_be_undone() {
    assert_finishes_from(V0_1_0, "succeeded");
    assert_finishes_from(V0_2_0, "succeeded");
    assert_finishes_from(V0_3_0, "succeeded");
}

#[test]
fn cancelled_and_refused_operations_keep_their_status_and_free_their_slots() {
    for phase in ["cancelled", "refused"] {
        let mut scene = Scene::new(V0_1_0);
        let (operation, pvc) = scene.resume(phase);

        scene.await_free_slot();

        let now = scene.t.current(&operation).unwrap();
        assert_eq!(now["status"], scene.load(phase)["status"]);
        assert!(scene.t.survives(&pvc));
    }
}

#[test]
fn an_interrupted_wipe_finishes_and_a_finished_one_needs_no_agent() {
    let mut scene = Scene::new(V0_1_0);
    let class = class(&scene.t, "wipe");
    let wiped = volume(&scene.t, "wiped", &class);
    let wiped = scene.t.create(wiped);
    (scene.placeholders).extend([("$VOLUME", wiped.uid().into()), ("$CLAIM", "a-uid".into())]);
    let (t, host) = (&scene.t, Host::of(&scene.t));
    t.patch(VOLUME, wiped.name(), scene.load("wiped-volume"));
    let half = host.volume("half", &class);
    let half = t.create(half.with(scene.load("half-wiped-volume")));
    let is_available = |pv: &Value| pv["spec"]["claimRef"].is_null() && pv.phase() == "Available";

    t.start_reseat(&[]);
    t.until(VOLUME, wiped.name(), "is Available", is_available);
    assert!(!is_available(&t.get(VOLUME, half.name())));

    let _agent = host.start_agent();
    t.until(VOLUME, half.name(), "is Available", is_available);
    assert!(is_empty(folder_of(&half)));
}

#[test]
fn a_pause_and_the_count_of_automatic_replacements_still_apply() {
    let mut scene = Scene::new(V0_1_0);
    let (pod, _) = scene.deploy();
    let t = &scene.t;
    let instance = t.create(scene.load("instance"));
    t.create(t.policy("db", json!({"replace": "on-node-retire"})));
    t.label(NODE, pod.node(), "reseat.dev/retire", "true");
    t.cordon(pod.node());

    t.start_reseat(&["--max-automatic-per-hour=1"]);

    let operation = t.await_reason(&t.await_operation(&pod), "Paused");
    let resumed = json!({"data": {"paused": null}});
    t.cluster.api.patch(&instance.path(), &resumed).unwrap();
    t.await_reason(&operation, "AutomationHalted");
}

/// The pointers to all leaves, with lists cut to their first item.
fn shape(value: &Value) -> BTreeSet<String> {
    let below = |key: &str, value| -> Vec<String> {
        let leaves = shape(value).into_iter();
        leaves.map(|leaf| format!("/{key}{leaf}")).collect()
    };
    match value {
        Value::Object(map) => map
            .iter()
            .flat_map(|(key, item)| below(key, item))
            .collect(),
        Value::Array(items) => items
            .iter()
            .take(1)
            .flat_map(|item| below("0", item))
            .collect(),
        _ => [String::new()].into(),
    }
}

#[test]
fn this_release_writes_the_fields_of_the_latest_files() {
    let mut scene = Scene::new(V0_3_0);
    let (pod, pvc) = scene.deploy();
    let t = &scene.t;
    t.start_reseat(&[]);
    t.enforce(scene.load("policy"));
    let history = t.record_kinds(&[OPERATION, POLICY]);

    t.await_phase(&t.create(t.operation("Replace", &pod)), "Succeeded");

    let changes = history.changes();
    for name in "policy queued draining removing recovering succeeded".split(' ') {
        let stored = &scene.load(name)["status"];
        let mut written = changes.iter().map(|change| &change.object["status"]);
        let has_same_fields =
            |status: &Value| status["phase"] == stored["phase"] && shape(status) == shape(stored);
        assert!(
            written.any(has_same_fields),
            "no status has the fields of {name}"
        );
    }
    let reseat_annotations = |volume: &Value| -> Vec<String> {
        let keys = shape(&volume["metadata"]["annotations"]).into_iter();
        keys.filter(|key| key.starts_with("/reseat.dev/")).collect()
    };
    let kept = t.get(VOLUME, pvc.volume());
    assert_eq!(
        reseat_annotations(&kept),
        reseat_annotations(&scene.load("kept-volume"))
    );
}
