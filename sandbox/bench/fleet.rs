//! Many operations at once, compared with the same writes sent directly with the same concurrency.

use std::sync::mpsc;
use std::time::Instant;

use anyhow::Result;
use reseat_sandbox::client::kinds::{CLAIM, CLASS, EVENT, OPERATION, POD, POLICY, VOLUME};
use reseat_sandbox::client::{Object, Watch};
use reseat_sandbox::fixture::{CONTROLLER_ID, TO_REPLACE};
use reseat_sandbox::wait::{DEADLINE, until};
use reseat_sandbox::{Cluster, Fixture};
use serde_json::{Value, json};

use crate::latency::Successors;
use crate::report::{Report, Target};
use crate::usage::{Requests, cpu_seconds};
use crate::workload::{in_parallel, released_volume, replace_by_hand};

const GROUPS: usize = 200;
const VOLUMES: usize = 1000;

/// Each group has three replicas, one for each way of replacing it.
pub fn replacements(report: &mut Report) -> Result<()> {
    let t = crate::setup(Cluster::start()?).nodes(6).start();
    in_parallel(0..GROUPS, |n| {
        t.enforce(t.policy(&format!("g{n}"), json!({"replace": "on-request"})));
        Ok(t.deploy(t.stateful_set(&format!("g{n}"), 3)))
    })?;
    let successors = Successors::watch(&t)?;
    let replicas = |ordinal: usize, kind, prefix: &str| -> Vec<Value> {
        let name = |n| format!("{prefix}g{n}-{ordinal}");
        (0..GROUPS).map(|n| t.get(kind, &name(n))).collect()
    };
    let time_directly = |ordinal: usize, replace: &(dyn Fn(&Value) -> Result<()> + Sync)| {
        let (pods, pvcs) = (
            replicas(ordinal, POD, ""),
            replicas(ordinal, CLAIM, "data-"),
        );
        let started = Instant::now();
        in_parallel(0..GROUPS, |n| replace(&pods[n]))?;
        in_parallel(0..GROUPS, |n| touch_successor(&t, &pods[n], &pvcs[n]))?;
        successors.await_all(&pods)?;
        anyhow::Ok(started.elapsed().as_secs_f64())
    };

    t.linger();
    let reseat = t.reseat();
    let (before, written_before) = (Requests::of(&reseat, false), Requests::of(&reseat, true));
    let pods = replicas(0, POD, "");
    let (started, cpu_before) = (Instant::now(), cpu_seconds(reseat.id())?);
    in_parallel(0..GROUPS, |n| {
        Ok(t.label(POD, pods[n].name(), TO_REPLACE, "true"))
    })?;
    successors.await_all(&pods)?;
    until("every operation has succeeded", || {
        let is_done =
            |op: &Value| op.phase() == "Succeeded" && op.items("/metadata/finalizers").is_empty();
        Ok(t.list(OPERATION).iter().all(is_done))
    })?;
    let managed = started.elapsed().as_secs_f64();
    let cpu = cpu_seconds(reseat.id())? - cpu_before;
    println!("reseat's own processor time: {cpu:.2} s");
    Requests::of(&reseat, false)
        .since(&before)
        .print_per(GROUPS, "operation");
    let written = Requests::of(&reseat, true).since(&written_before);
    reseat.stop();

    let replayed = time_directly(1, &|pod| replay(&t, pod, &written))?;
    let bare = time_directly(2, &|pod| keep_and_replace(&t, pod))?;
    report.compare(
        "200 groups replacing at once",
        "s",
        managed,
        replayed,
        Target::AtMost(1.5),
    );
    println!("only the four writes that do the job, with no record of it: {bare:.2} s");
    Ok(())
}

fn keep_and_replace(t: &Fixture, pod: &Value) -> Result<()> {
    let pvc = t.get(CLAIM, &format!("data-{}", pod.name()));
    let retain = json!({"spec": {"persistentVolumeReclaimPolicy": "Retain"}});
    t.try_patch(
        VOLUME,
        pvc.volume(),
        retain.with_annotation("bench/kept", "true"),
    )?;
    replace_by_hand(t, pod)
}

/// A StatefulSet does not watch PVCs. If it created the successor before the old PVC was gone, it
/// creates the new PVC only when that pod changes. reseat's phase label is such a change.
fn touch_successor(t: &Fixture, pod: &Value, pvc: &Value) -> Result<()> {
    t.await_gone(pvc);
    let touch = json!({}).with_label("bench/phase", "last");
    match t.try_patch(POD, pod.name(), touch) {
        Err(error) if error.code != 404 => Err(error.into()),
        _ => Ok(()),
    }
}

/// As many writes to each kind of object as reseat made for one operation, on average.
fn replay(t: &Fixture, pod: &Value, written: &Requests) -> Result<()> {
    let times =
        |verb, resource| 0..(written.count(verb, resource) / GROUPS as f64).round() as usize;
    t.label(POD, pod.name(), TO_REPLACE, "true");
    let operation = t.try_create(t.operation("Replace", pod))?;
    for n in times("patch", "pods").skip(1) {
        t.label(POD, pod.name(), "bench/phase", &n.to_string());
    }
    keep_and_replace(t, pod)?;
    for n in times("patch", "podoperations") {
        t.patch_status(
            OPERATION,
            operation.name(),
            json!({"message": format!("step {n}")}),
        );
    }
    for n in times("patch", "reseatpolicies") {
        t.patch_status(
            POLICY,
            pod.label("app").unwrap_or_default(),
            json!({"availableReplicas": 10 + n}),
        );
    }
    times("create", "events").try_for_each(|_| publish_event(t, &operation))
}

fn publish_event(t: &Fixture, about: &Value) -> Result<()> {
    let namespace = Some(about.namespace())
        .filter(|name| !name.is_empty())
        .unwrap_or("default");
    let subject = json!({"kind": about["kind"], "namespace": about.namespace(), "name": about.name(), "uid": about.uid()});
    let event = json!({"metadata": {"generateName": "bench-"}, "involvedObject": subject, "reason": "Bench", "type": "Normal"});
    t.cluster.api.post(&EVENT.collection(namespace), &event)?;
    Ok(())
}

pub fn releases(report: &mut Report) -> Result<()> {
    let t = crate::setup(Cluster::start()?).start();
    let time = |class: &str, release: &dyn Fn() -> Result<()>| {
        t.create(t.static_class(class));
        in_parallel(0..VOLUMES, |n| {
            Ok(t.try_create(released_volume(&t, &format!("{class}-{n}"), class))?)
        })?;
        let (sender, changes) = mpsc::channel();
        let _watch = Watch::start(&t.cluster.api, &VOLUME.collection(""), move |change| {
            drop(sender.send(change.object))
        })?;
        let await_phase = |phase: &str| {
            let mut reached = std::collections::BTreeSet::new();
            while reached.len() < VOLUMES {
                let volume = changes.recv_timeout(DEADLINE)?;
                if volume.phase() == phase && volume.text("/spec/storageClassName") == class {
                    reached.insert(volume.name().to_owned());
                }
            }
            anyhow::Ok(())
        };
        await_phase("Released")?;
        let started = Instant::now();
        release()?;
        await_phase("Available")?;
        anyhow::Ok(started.elapsed().as_secs_f64())
    };
    let before = Requests::of(&t.reseat(), false);
    let opt_in = json!({})
        .with_annotation(CONTROLLER_ID, &t.controller_id)
        .with_annotation("reseat.dev/reclaim", "reuse");
    let managed = time("managed", &|| {
        t.try_patch(CLASS, "managed", opt_in.clone())?;
        Ok(())
    })?;
    Requests::of(&t.reseat(), false)
        .since(&before)
        .print_per(VOLUMES, "volume");
    t.reseat().stop();
    let unbind = |n| {
        publish_event(
            &t,
            &t.try_patch(
                VOLUME,
                &format!("direct-{n}"),
                json!({"spec": {"claimRef": null}}),
            )?,
        )
    };
    let direct = time("direct", &|| in_parallel(0..VOLUMES, unbind))?;
    report.compare(
        "1,000 volumes released",
        "s",
        managed,
        direct,
        Target::AtMost(1.5),
    );
    Ok(())
}
