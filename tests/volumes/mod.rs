//! Volumes after the pod: keep and undo, release for reuse, and the wipe on the node.

pub mod agent;
mod as_root;
mod disks;
mod drop;
mod identity;
mod in_place;
mod keep;
mod loans;
mod machines;
mod release;
mod restore;
mod same_claim;
mod wipe;
mod wipe_refusals;

use std::process::Command;
use std::sync::atomic::{AtomicUsize, Ordering};

use jiff::{SignedDuration, Timestamp};

use crate::support::*;

const RECLAIM: &str = "reseat.dev/reclaim";
const REPLACED_AT: &str = "reseat.dev/replaced-at";
const KEEP_UNTIL: &str = "reseat.dev/keep-until";
const ORIGINAL_POLICY: &str = "reseat.dev/original-reclaim-policy";
const WIPE_AFTER: &str = "reseat.dev/wipe-after";
const WIPE_AT: &str = "reseat.dev/wipe-at";
const WIPE_CLAIM: &str = "reseat.dev/wipe-claim";
const WIPED: &str = "reseat.dev/wiped";
const WIPE_ERROR: &str = "reseat.dev/wipe-error";
const GIB: f64 = (1 << 30) as f64;

fn reclaim_policy(volume: &Value) -> &str {
    volume.text("/spec/persistentVolumeReclaimPolicy")
}

fn claim_uid(volume: &Value) -> &str {
    volume.text("/spec/claimRef/uid")
}

fn time(object: &Value, key: &str) -> Timestamp {
    let text = object.annotation(key);
    text.unwrap_or_else(|| panic!("no {key} on {object}"))
        .parse()
        .unwrap()
}

pub fn ago(seconds: i64) -> String {
    format!(
        "{:.0}",
        Timestamp::now() - SignedDuration::from_secs(seconds)
    )
}

/// Creates a static class that gives its released volumes to this fixture's reseat.
pub fn class(t: &Fixture, mode: &str) -> String {
    let class = (t.static_class(&t.scoped(mode)))
        .with_annotation(CONTROLLER_ID, &t.controller_id)
        .with_annotation(RECLAIM, mode)
        .with_annotation(WIPE_AFTER, "0s");
    t.create(class).name().into()
}

pub fn volume(t: &Fixture, name: &str, class: &str) -> Value {
    t.local_volume(&t.scoped(name), class, &t.nodes[0])
}

fn claim_for(t: &Fixture, name: &str, volume: &Value) -> Value {
    t.claim(name).with_spec(json!({
        "storageClassName": volume["spec"]["storageClassName"],
        "volumeMode": volume["spec"]["volumeMode"],
        "volumeName": volume.name(),
    }))
}

/// Binds a new claim to the volume, and returns the claim.
pub fn bind(t: &Fixture, name: &str, volume: &Value) -> Value {
    t.create(claim_for(t, name, volume));
    t.until(CLAIM, name, "is Bound", |pvc| pvc.phase() == "Bound")
}

/// Creates the PV, binds a PVC of its name and deletes that PVC. Returns the PVC.
fn use_once(t: &Fixture, volume: Value) -> Value {
    let volume = t.create(volume);
    let claim = bind(t, volume.name(), &volume);
    t.delete(CLAIM, claim.name());
    t.await_gone(&claim);
    claim
}

/// A PV whose `claimRef` names a PVC that does not exist.
fn orphaned(t: &Fixture, volume: Value) -> Value {
    let uid = format!("gone-{}", volume.name());
    volume.with_spec(json!({"claimRef": {"namespace": t.namespace, "name": "gone", "uid": uid}}))
}

#[track_caller]
fn await_volume(t: &Fixture, name: &str, phase: &str) -> Value {
    t.until(VOLUME, name, phase, |pv| pv.phase() == phase)
}

/// Waits for an Event about the object, and returns its message.
#[track_caller]
pub fn await_event(t: &Fixture, object: &Value, reason: &str) -> String {
    eventually(&format!("{} has the Event {reason}", object.name()), || {
        let mut events = t.events(object).into_iter();
        let event = events.find(|event| event["reason"] == reason)?;
        Some(event.text("/message").to_owned())
    })
}

#[track_caller]
fn await_metric(t: &Fixture, name: &str, label: (&str, &str), value: f64) {
    eventually(&format!("{name}{label:?} is {value}"), || {
        t.reseat().metric(name, &[label]) == value
    });
}

/// Waits until reseat has released a new marker PV. By then it has also seen every earlier PV.
pub fn catch_up(t: &Fixture) {
    static MARKERS: AtomicUsize = AtomicUsize::new(0);
    let name = t.scoped(&format!(
        "marker-{}",
        MARKERS.fetch_add(1, Ordering::Relaxed)
    ));
    let class = t.static_class(&name).with_annotation(RECLAIM, "reuse");
    t.create(class.with_annotation(CONTROLLER_ID, &t.controller_id));
    t.create(orphaned(t, t.local_volume(&name, &name, &t.nodes[0])));
    await_volume(t, &name, "Available");
}

/// Deploys `db` with one replica under a policy that replaces on request, with this further spec.
fn single_replica(t: &Fixture, class: &str, spec: Value) {
    t.enforce(t.policy("db", json!({"replace": "on-request"}).with(spec)));
    t.deploy(t.stateful_set_on("db", 1, class, &["data"]));
}

/// The volume that `db-0` has now.
#[track_caller]
fn disk(t: &Fixture) -> Value {
    let claim = t.until(CLAIM, "data-db-0", "is Bound", |pvc| pvc.phase() == "Bound");
    t.get(VOLUME, claim.volume())
}

#[track_caller]
fn begin(t: &Fixture, action: &str) -> Value {
    let operation = t.operation(action, &t.get(POD, "db-0"));
    t.create(operation.with_spec(json!({"approved": [LAST_COPY]})))
}

#[track_caller]
fn complete(t: &Fixture, action: &str) -> Value {
    t.await_phase(&begin(t, action), "Succeeded")
}

/// A single replica that has been replaced once, and the volume that it had before.
#[track_caller]
fn replaced_replica() -> (Fixture, Value) {
    let t = fixture();
    single_replica(&t, &t.namespace, json!({}));
    let old = disk(&t);
    complete(&t, "Replace");
    (t, old)
}

/// Expires a kept PV's keep time.
fn expire(t: &Fixture, volume: &Value) {
    t.annotate(VOLUME, volume.name(), KEEP_UNTIL, &ago(1));
}

/// Waits until the volume names the claim that it had in `old`.
#[track_caller]
fn await_locked(t: &Fixture, old: &Value) {
    t.until(VOLUME, old.name(), "is locked", |pv| {
        claim_uid(pv) == claim_uid(old) && pv.phase() == "Released"
    });
}

#[track_caller]
fn assert_always_retained(history: &History, volume: &Value) {
    history.assert_never("the volume went, or lost Retain", |world| {
        world.named(VOLUME, volume.name()).map(reclaim_policy) != Some("Retain")
    });
}

/// Points the PV at a PVC by name alone, and binds a new PVC of that name to it.
fn lend(t: &Fixture, name: &str, volume: &Value) -> Value {
    let pvc = json!({"namespace": t.namespace, "name": name, "uid": null, "resourceVersion": null});
    t.patch(VOLUME, volume.name(), json!({"spec": {"claimRef": pvc}}));
    bind(t, name, volume)
}

/// Deletes the PV, and creates it again as a restore from backup does.
fn recreate(t: &Fixture, backup: Value) {
    t.delete(VOLUME, backup.name());
    t.await_gone(&backup);
    t.create(backup.with(json!({"metadata": {"uid": null, "resourceVersion": null}})));
}

fn recreate_namespace(t: &Fixture) {
    let namespace = t.get(NAMESPACE, &t.namespace);
    t.delete(NAMESPACE, &t.namespace);
    t.await_gone(&namespace);
    t.create_namespace(&t.namespace);
}

/// Returns once Kubernetes has bound a PVC that was created after all others.
fn await_binder(t: &Fixture) {
    static PROBES: AtomicUsize = AtomicUsize::new(0);
    let name = format!("probe-{}", PROBES.fetch_add(1, Ordering::Relaxed));
    bind(t, &name, &t.create(volume(t, &name, "probes")));
}

/// Returns once the API server enforces the chart's admission policy for PVs.
fn await_volume_policy(t: &Fixture) {
    let pv = orphaned(t, volume(t, "policy-probe", "probes"));
    let pv = t.create(pv.with_annotation("reseat.dev/replaced-claim", "gone"));
    let dry_run = format!("{}?dryRun=All", pv.path());
    eventually("the policy is in force", || {
        let cleared = t
            .cluster
            .api
            .patch(&dry_run, &json!({"spec": {"claimRef": null}}));
        cleared.is_err_and(|error| error.message.contains("ValidatingAdmissionPolicy"))
    });
}

/// A script that finds kubectl on its PATH.
fn shell(t: &Fixture, script: &str) -> Command {
    let kubectl = t.cluster.programs().path("kubectl");
    let folder = kubectl.parent().unwrap().display();
    let path = format!("{folder}:{}", std::env::var("PATH").unwrap());
    let mut shell = t.cluster.command("sh", &t.kubeconfig);
    shell.env("PATH", path).args(["-ec", script]);
    shell
}
