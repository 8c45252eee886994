//! Peak memory and start-up time with many pods. Peaks cover start-up and, where said, a relist.

use std::sync::Arc;
use std::time::Instant;

use anyhow::{Result, ensure};
use reseat_sandbox::client::Object;
use reseat_sandbox::client::kinds::{CLAIM, POLICY};
use reseat_sandbox::fixture::Reseat;
use reseat_sandbox::process::Process;
use reseat_sandbox::wait::until;
use reseat_sandbox::{Cluster, Fixture};
use serde_json::json;

use crate::report::{Report, Target};
use crate::usage::{Requests, cpu_seconds, peak_mib};
use crate::workload::{Population, add_volumes, populate};

const MANAGED: usize = 10_000;

pub fn inert_fixture() -> Result<Fixture> {
    // The default cannot list 50,000 large pods to fill the server's own cache on a small machine.
    let cluster = Cluster::start_inert(&["--request-timeout=5m"])?;
    Ok(crate::setup(cluster).without_reseat().start())
}

pub fn beside_the_peer(report: &mut Report) -> Result<()> {
    let t = inert_fixture()?;
    populate(&t, 0..MANAGED, Population::Managed)?;
    let (reseat, peer) = (start(&t, MANAGED)?.0, start_peer(&t)?);
    await_peer(&t)?;
    println!(
        "after start-up: {:.1} MiB against {:.1}",
        peak_mib(&reseat)?,
        peak_mib(&peer)?
    );
    force_relist(&t, &reseat, MANAGED)?;
    await_peer(&t)?;
    let alone = peak_mib(&reseat)?;
    report.compare(
        "Peak memory, 10,000 pods and claims",
        "MiB",
        alone,
        peak_mib(&peer)?,
        Target::AtMost(0.1),
    );
    peer.kill();

    // This one sees every bystander arrive, as well as a start and a relist.
    let reseat = start(&t, MANAGED)?.0;
    populate(&t, MANAGED..5 * MANAGED, Population::Bystanders)?;
    let while_arriving = peak_mib(&reseat)?;
    let reseat = start(&t, MANAGED)?.0;
    force_relist(&t, &reseat, MANAGED)?;
    let crowded = peak_mib(&reseat)?.max(while_arriving);
    report.compare(
        "The same beside 40,000 other pods",
        "MiB",
        crowded,
        alone,
        Target::AtMost(1.1),
    );
    Ok(())
}

pub fn at_three_sizes(report: &mut Report) -> Result<()> {
    let (t, mut present, mut per_pod) = (inert_fixture()?, 0, Vec::new());
    for pods in [1_000, 10_000, 50_000] {
        t.kill_reseat();
        populate(&t, present..pods, Population::Managed)?;
        add_volumes(&t, present..pods)?;
        present = pods;
        let (reseat, seconds) = start(&t, pods)?;
        let (memory, cpu) = (peak_mib(&reseat)?, cpu_seconds(&reseat)?);
        println!(
            "{pods} pods, claims and volumes: ready in {seconds:.2} s, peak {memory:.1} MiB, {cpu:.2} s of processor time"
        );
        per_pod.push((
            seconds * 1000.0 / pods as f64,
            memory * 1024.0 / pods as f64,
        ));
    }
    let (middle, large) = (per_pod[1], per_pod[2]);
    report.compare(
        "Start-up per pod, 50,000 against 10,000",
        "ms",
        large.0,
        middle.0,
        Target::AtMost(1.0),
    );
    report.compare(
        "Memory per pod, 50,000 against 10,000",
        "KiB",
        large.1,
        middle.1,
        Target::AtMost(1.0),
    );
    Ok(())
}

/// A new reseat that has been through every object once, and the seconds it took to turn ready.
pub fn start(t: &Fixture, pods: usize) -> Result<(Arc<Reseat>, f64)> {
    t.kill_reseat();
    let started = Instant::now();
    let reseat = t.start_reseat(&[]);
    let seconds = started.elapsed().as_secs_f64();
    for resource in ["pods", "persistentvolumeclaims"] {
        let held = reseat.metric("reseat_cached_objects", &[("resource", resource)]);
        ensure!(
            held == pods as f64,
            "reseat holds {held} {resource}, not {pods}"
        );
    }
    until("reseat has reconciled everything", || {
        let passes = reseat.metric("reseat_reconcile_duration_seconds_count", &[]);
        let policies = t.cluster.api.list(&POLICY.collection(""))?;
        Ok(passes >= 2.0 * pods as f64
            && reseat.metric("reseat_queue_depth", &[]) == 0.0
            && policies.iter().all(|policy| policy.get("status").is_some()))
    })?;
    Ok((reseat, seconds))
}

/// A restarted API server has no history from before its start, so every watch expires.
fn force_relist(t: &Fixture, reseat: &Reseat, pods: usize) -> Result<()> {
    let before = Requests::of(reseat, true);
    t.create_namespace(&format!("newer-than-the-watches-{}", reseat.id()));
    t.cluster.restart_api_server()?;
    until("reseat has listed everything again", || {
        let made = Requests::of(reseat, true).since(&before);
        let is_relisted = |resource| made.count("list", resource) >= (pods / 100) as f64;
        Ok(is_relisted("pods") && is_relisted("persistentvolumeclaims"))
    })?;
    t.linger();
    Ok(())
}

/// kube-controller-manager with only the controller that, like reseat, watches pods and claims.
fn start_peer(t: &Fixture) -> Result<Process> {
    let (cluster, scratch) = (&t.cluster, t.cluster.scratch());
    let mut command = scratch.command(cluster.programs().path("kube-controller-manager"));
    command
        .env_clear()
        .arg("--kubeconfig")
        .arg(cluster.kubeconfig());
    command.args([
        "--controllers=persistentvolumeclaim-protection-controller",
        "--leader-elect=false",
        "--secure-port=0",
    ]);
    // It works through every claim after a list, at this many requests a second.
    command.args(["--kube-api-qps=1000", "--kube-api-burst=2000"]);
    scratch.spawn("peer", &mut command)
}

/// The peer lets a deleted claim go only once its caches are current.
fn await_peer(t: &Fixture) -> Result<()> {
    let probe = t.create(
        t.claim("")
            .with(json!({"metadata": {"name": null, "generateName": "probe-"}})),
    );
    t.delete(CLAIM, probe.name());
    t.await_gone(&probe);
    Ok(())
}
