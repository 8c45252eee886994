//! The forecast must reproduce the traces in `sandbox/traces`, which come from a real control plane.

use serde_json::json;

use super::database;
use crate::explain::forecast::run::Run;
use crate::explain::forecast::{NodeEvent, Survey, draft, drain};
use crate::testing::builder::{Builder, NAMESPACE};
use crate::testing::traces;
use crate::world::views::{Claim, Operation, Pod, View, Volume};
use crate::world::{Change, Effect, Kind};
use reseat_api::{Action, Duration, OperationSpec, Reason, keys};

/// Reconciles the PVs for 15 minutes, then compares the trace without its first `start` changes.
#[track_caller]
fn assert_trace(flow: &str, mut run: Run, start: usize) {
    let horizon = Duration::seconds(15 * 60).after(run.model.now);
    for volume in run.model.world.clone().all::<Volume>("") {
        run.reconcile_volume(volume, horizon);
    }
    let given: Vec<Change> = (Kind::ALL.into_iter())
        .flat_map(|kind| run.survey.world.objects(kind, ""))
        .map(|object| Change {
            old: None,
            new: Some(object.clone()),
        })
        .collect();
    let start = given.len() + start;
    traces::assert_is(
        flow,
        &traces::of(given.into_iter().chain(run.model.history), start),
    );
}

fn check_label(flow: &str, cluster: Builder, key: &'static str) {
    let survey = Survey::built(&cluster);
    let mut run = Run::new(&survey);
    let pod = survey.world.get::<Pod>(NAMESPACE, "db-0").unwrap();
    run.track([pod].into_iter());
    run.model.apply(&Effect::SetLabels(
        pod.pin(),
        vec![(key, Some("true".into()))],
    ));
    run.finish(|_| {});
    assert_trace(flow, run, 0);
}

fn run_on_node(survey: &Survey, event: NodeEvent) -> Run<'_> {
    let mut run = Run::new(survey);
    drain::begin(&mut run, survey.world.get("", "node-0").unwrap(), event);
    run.finish(drain::evict);
    run
}

fn check_release(flow: &str, mode: &str) {
    let class =
        json!({"metadata": {"annotations": {keys::CONTROLLER_ID: "default", keys::RECLAIM: mode}}});
    let cluster = Builder::database(1)
        .without(Kind::StatefulSet, "db")
        .without(Kind::Pod, "db-0")
        .patch(Kind::Class, "disks", class)
        .patch(
            Kind::Volume,
            "pv-0",
            json!({"spec": {"persistentVolumeReclaimPolicy": "Retain"}}),
        );
    let survey = Survey::built(&cluster);
    let mut run = Run::new(&survey);
    let claim = survey.world.get::<Claim>(NAMESPACE, "data-db-0").unwrap();
    run.model.apply(&Effect::Delete(claim.pin()));
    run.model.react(&[NAMESPACE.into()]);
    assert_trace(flow, run, 0);
}

#[test]
fn delete() {
    let conditions = [keys::GATE, "Ready"].map(|kind| json!({"type": kind, "status": "True"}));
    let gated = json!({
        "spec": {"readinessGates": [{"conditionType": keys::GATE}]},
        "status": {"conditions": conditions},
    });
    let cluster = database(json!({"trafficGate": true})).patch(Kind::Pod, "db-0", gated);
    check_label("delete", cluster, keys::TO_DELETE);
}

#[test]
fn replace_with_two_claims() {
    let request = json!({
        "storageClassName": "disks",
        "accessModes": ["ReadWriteOnce"],
        "resources": {"requests": {"storage": "1Gi"}},
    });
    let templates =
        ["data", "wal"].map(|name| json!({"metadata": {"name": name}, "spec": request}));
    let set = json!({"spec": {"volumeClaimTemplates": templates}});
    let mut cluster = Builder::database(3).patch(Kind::StatefulSet, "db", set);
    for n in 0..3 {
        let [pod, pvc, pv, node] =
            ["db", "wal-db", "wal", "node"].map(|stem| format!("{stem}-{n}"));
        let volumes = ["data", "wal"].map(
            |name| json!({"name": name, "persistentVolumeClaim": {"claimName": format!("{name}-{pod}")}}),
        );
        let binding = json!({
            "spec": {"claimRef": {"namespace": NAMESPACE, "name": pvc, "uid": format!("uid-{pvc}")}},
            "status": {"phase": "Bound"},
        });
        cluster = cluster
            .patch(Kind::Pod, &pod, json!({"spec": {"volumes": volumes}}))
            .patch(Kind::Claim, &pvc, json!({"spec": request}))
            .patch(Kind::Claim, &pvc, json!({"spec": {"volumeName": pv}}))
            .volume(&pv, &node)
            .patch(Kind::Volume, &pv, binding);
    }
    check_label("replace", cluster, keys::TO_REPLACE);
}

#[test]
fn restore() {
    let survey = Survey::built(&Builder::database(3));
    let mut run = Run::new(&survey);
    run.track(survey.world.get(NAMESPACE, "db-0").into_iter());
    let mut start = 0;
    for action in [Action::Replace, Action::Restore] {
        start = run.model.history.len();
        let pod: &Pod = run.model.world.get(NAMESPACE, "db-0").unwrap();
        let spec = OperationSpec::new(action, "db-0", &pod.meta.uid);
        run.request(draft(NAMESPACE, spec, run.model.now));
        run.finish(|_| {});
    }
    assert_trace("restore", run, start);
}

/// The trace starts when the operation waits for the node.
#[test]
fn node_loss() {
    let survey = Survey::built(&database(json!({"replace": "on-node-loss"})));
    let run = run_on_node(&survey, NodeEvent::Loss);
    let is_waiting = |change: &Change| {
        let operation = change.new.as_ref().and_then(Operation::within);
        operation.is_some_and(|op| op.status.reason == Reason::NodeLossPending.as_str())
    };
    let start = run.model.history.iter().position(is_waiting).unwrap() + 1;
    assert_trace("node-loss", run, start);
}

#[test]
fn drain() {
    let survey = Survey::built(&database(json!({"replace": "on-delete"})));
    assert_trace("drain", run_on_node(&survey, NodeEvent::Drain), 0);
}

#[test]
fn release() {
    check_release("release", "reuse");
}

#[test]
fn wipe() {
    check_release("wipe", "wipe");
}

#[test]
fn every_trace_has_a_test_here() {
    for file in std::fs::read_dir(traces::file("any").parent().unwrap()).unwrap() {
        let flow = file.unwrap().path().file_stem().unwrap().to_owned();
        assert!(
            include_str!("traces.rs").contains(&format!("({flow:?}, ")),
            "{flow:?}"
        );
    }
}
