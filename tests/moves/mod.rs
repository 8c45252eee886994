//! Move, with real movers on real files.

mod asking;
mod before_commit;
mod claims;
mod deadline;
mod drains;
mod evacuate;
mod fence;
mod holder;
mod host_paths;
mod movers;
mod placement;
mod rescue;
mod rollback;
mod subjects;
pub mod without_policy;

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use crate::cli::{assert_says, exits, report, spawn};
use crate::hand_over::{HAND_OVER, ask, assert_in_use_again, assert_kept, disk, run};
use crate::support::*;

pub const DATA: &str = "data-db-0";
const ROWS: &str = "rows";
const HOLDER: &str = "reseat.dev/holder";

/// The files of a folder, with their contents.
pub type Files = BTreeMap<String, Vec<u8>>;

pub fn files(folder: &Path) -> Files {
    let read = |entry: std::io::Result<fs::DirEntry>| {
        let entry = entry.unwrap();
        (
            entry.file_name().into_string().unwrap(),
            fs::read(entry.path()).unwrap(),
        )
    };
    fs::read_dir(folder).unwrap().map(read).collect()
}

#[track_caller]
pub fn write(t: &Fixture, claim: &str, name: &str, contents: &[u8]) -> Files {
    let folder = t.storage_of_claim(claim);
    fs::write(folder.join(name), contents).unwrap();
    files(&folder)
}

#[track_caller]
pub fn fill(t: &Fixture, claim: &str) -> Files {
    write(t, claim, "large", &claim.as_bytes().repeat(200_000));
    write(t, claim, ROWS, b"1")
}

#[track_caller]
pub fn assert_holds(t: &Fixture, claim: &str, expected: &Files) {
    let found = files(&t.storage_of_claim(claim));
    assert!(found == *expected, "{claim} has {:?}", found.keys());
}

#[track_caller]
fn allow_moves(t: &Fixture, spec: Value) {
    t.enforce(t.policy("db", json!({"move": "on-request"}).with(spec)));
}

/// One replica of `db`, with data.
#[track_caller]
fn single_replica(t: &Fixture, spec: Value) -> (Value, Files) {
    allow_moves(t, spec);
    let pod = t.deploy(t.stateful_set("db", 1)).remove(0);
    (pod, fill(t, DATA))
}

/// `workload` with a change to the spec of its pod template.
fn with_pod_spec(workload: Value, spec: Value) -> Value {
    workload.with_spec(json!({"template": {"spec": spec}}))
}

/// A StatefulSet `db` whose pods each request this much CPU. A node has 64.
fn requesting(t: &Fixture, replicas: usize, cpu: &str) -> Value {
    let mut set = t.stateful_set("db", replicas);
    set["spec"]["template"]["spec"]["containers"][0]["resources"] =
        json!({"requests": {"cpu": cpu}});
    set
}

/// A Deployment `db` whose one pod has the claim `store`, with data.
#[track_caller]
pub fn deployment(t: &Fixture, spec: Value) -> (Value, Files) {
    allow_moves(t, spec);
    let template = t.pod("", "db", &["store"]);
    let claim = t
        .claim("store")
        .with_label("app.kubernetes.io/managed-by", "Helm");
    t.create(claim.with_annotation("meta.helm.sh/release-name", "shop"));
    let spec = json!({"strategy": {"type": "Recreate"}, "template": {"spec": template["spec"]}});
    let pod = t.deploy(t.deployment("db", 1).with_spec(spec)).remove(0);
    (pod, fill(t, "store"))
}

/// Part of a policy that holds a warm move before its commit, until `approve --hook go`.
pub fn awaiting_approval() -> Value {
    json!({"hooks": [{"name": "go", "at": "BeforeDrain", "approval": {}}]})
}

fn on_retirement() -> Value {
    json!({"move": "on-node-retire", "replace": "on-node-retire"})
}

/// The holder pods, also those that have ended.
pub fn holders(t: &Fixture) -> Vec<Value> {
    let pods = POD.collection(&t.reseat_namespace);
    t.cluster
        .api
        .list(&format!("{pods}?labelSelector={HOLDER}"))
        .unwrap()
}

#[track_caller]
pub fn await_holder(t: &Fixture, node: &str) -> Value {
    eventually("a holder runs", || {
        holders(t)
            .into_iter()
            .find(|pod| pod.node() == node && pod.is_ready() && !pod.is_terminating())
    })
}

/// Whether the PVC's volume is on this node.
pub fn is_on(t: &Fixture, claim: &str, node: &str) -> bool {
    let volume = t.get(VOLUME, t.get(CLAIM, claim).volume());
    volume["spec"]["nodeAffinity"]
        .to_string()
        .contains(&json!(node).to_string())
}

/// Runs `deploy` while only this node is schedulable.
pub fn on_node<T>(t: &Fixture, node: &str, deploy: impl FnOnce() -> T) -> T {
    let others = || t.nodes.iter().filter(|other| *other != node);
    others().for_each(|other| t.cordon(other));
    let deployed = deploy();
    for other in others() {
        t.patch(NODE, other, json!({"spec": {"unschedulable": null}}));
    }
    deployed
}

fn other_node<'a>(t: &'a Fixture, pod: &Value) -> &'a str {
    t.nodes.iter().find(|node| *node != pod.node()).unwrap()
}

/// Runs `start`, and returns its operation once the pod has been told to stop and has yet to.
#[track_caller]
fn until_stopping(t: &Fixture, pod: &Value, start: impl FnOnce() -> Value) -> Value {
    t.set_fault(Fault::SlowToStop, pod.name(), true);
    let operation = start();
    t.await_reason(&operation, "PodTerminating")
}

fn allow_stop(t: &Fixture, pod: &Value) {
    t.set_fault(Fault::SlowToStop, pod.name(), false);
}

/// Waits until no mover, no claim of a mover's, no hold and no mark is left, and only so many volumes.
#[track_caller]
pub fn assert_no_leftovers(t: &Fixture, volumes: usize) {
    eventually("the move has left nothing behind", || {
        let is_left = |object: &Value| {
            object.label(MOVER).is_some()
                || object
                    .items("/metadata/finalizers")
                    .contains(&json!(HAND_OVER))
                || object.annotation("reseat.dev/copy-for").is_some()
        };
        let all = [POD, CLAIM, VOLUME].map(|kind| t.list(kind));
        !all.iter().flatten().any(is_left) && all[2].len() == volumes
    });
}
