//! Peak memory with many pods, through start-up and a relist.

use std::sync::Arc;

use anyhow::{Result, ensure};
use reseat_sandbox::client::Object;
use reseat_sandbox::client::kinds::{CLAIM, POLICY};
use reseat_sandbox::fixture::Reseat;
use reseat_sandbox::process::Process;
use reseat_sandbox::wait::until;
use reseat_sandbox::{Cluster, Fixture};
use serde_json::json;

use crate::report::{Report, Target};
use crate::usage::{Requests, peak_mib};
use crate::workload::{Population, populate};

const MANAGED: usize = 10_000;

pub fn inert_fixture() -> Result<Fixture> {
    // The default cannot list 50,000 large pods to fill the server's own cache on a small machine.
    let cluster = Cluster::start_inert(&["--request-timeout=5m"])?;
    Ok(crate::setup(cluster).without_reseat().start())
}

pub fn run(report: &mut Report) -> Result<()> {
    let t = inert_fixture()?;
    populate(&t, 0..MANAGED, Population::Managed)?;
    let (reseat, peer) = (start(&t, MANAGED)?, start_peer(&t)?);
    await_peer(&t)?;
    let mut compare = |work| {
        let (own, theirs) = (peak_mib(&reseat)?, peak_mib(&peer)?);
        report.compare(work, "MiB", own, theirs, Target::AtMost(0.1));
        anyhow::Ok(own)
    };
    compare("Peak memory, 10,000 pods and claims")?;
    force_relist(&t, &reseat, MANAGED)?;
    await_peer(&t)?;
    let alone = compare("The same through a relist")?;
    peer.kill();

    // The peak covers the creation of the unmanaged pods, a start and a relist.
    let reseat = start(&t, MANAGED)?;
    populate(&t, MANAGED..5 * MANAGED, Population::Unmanaged)?;
    let during_creation = peak_mib(&reseat)?;
    let reseat = start(&t, MANAGED)?;
    force_relist(&t, &reseat, MANAGED)?;
    let with_unmanaged = peak_mib(&reseat)?.max(during_creation);
    report.compare(
        "The same beside 40,000 other pods",
        "MiB",
        with_unmanaged,
        alone,
        Target::AtMost(1.1),
    );
    Ok(())
}

/// Starts a new reseat, and waits until it has reconciled every object once.
pub fn start(t: &Fixture, pods: usize) -> Result<Arc<Reseat>> {
    t.kill_reseat();
    let reseat = t.start_reseat(&[]);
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
    Ok(reseat)
}

/// A restarted API server has no history from before its start, so every watch expires.
fn force_relist(t: &Fixture, reseat: &Reseat, pods: usize) -> Result<()> {
    let before = Requests::of(reseat, true);
    t.create_namespace(&format!("newer-than-the-watches-{}", reseat.id()));
    t.cluster.restart_api_server()?;
    let pages = || {
        let made = Requests::of(reseat, true).since(&before);
        ["pods", "persistentvolumeclaims"].map(|resource| made.count("list", resource))
    };
    until("reseat has listed everything again", || {
        let earlier = pages();
        t.linger();
        // A page holds fewer than 200 of these pods, and at most 1,000 PVCs.
        let is_complete = earlier[0] * 200.0 >= pods as f64 && earlier[1] * 1000.0 >= pods as f64;
        Ok(is_complete && earlier == pages())
    })
}

/// kube-controller-manager with only the controller that, like reseat, watches pods and PVCs.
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
    // It processes every PVC after a list, at this many requests a second.
    command.args(["--kube-api-qps=1000", "--kube-api-burst=2000"]);
    scratch.spawn("peer", &mut command)
}

/// The peer removes the finalizer of a deleted PVC only once its caches are current.
fn await_peer(t: &Fixture) -> Result<()> {
    let probe = t.create(
        t.claim("")
            .with(json!({"metadata": {"name": null, "generateName": "probe-"}})),
    );
    t.delete(CLAIM, probe.name());
    t.await_gone(&probe);
    Ok(())
}
