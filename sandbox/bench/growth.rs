//! What it costs to watch the usage of 10,000 PVCs.

use std::time::Instant;

use anyhow::Result;
use reseat_sandbox::Fixture;
use reseat_sandbox::client::Object;
use reseat_sandbox::client::kinds::{CLAIM, POD, POLICY};
use reseat_sandbox::fixture::{CONTROLLER_ID, REPLACE};
use reseat_sandbox::prometheus::Prometheus;
use reseat_sandbox::stand_ins::{Filled, Statistics};
use reseat_sandbox::wait::until;
use serde_json::json;

use crate::memory::{inert_fixture, start};
use crate::report::{Report, Target};
use crate::usage::{Requests, cpu_seconds, peak_mib};
use crate::workload::{in_parallel, large_pod};

const GROUPS: usize = 1000;
const REPLICAS: usize = 10;
const READINGS: f64 = 10.0;

pub fn run(report: &mut Report) -> Result<()> {
    let t = inert_fixture()?;
    let statistics = Statistics::start(&t)?;
    in_parallel(0..GROUPS, |group| {
        create_group(&t, &statistics, &format!("db{group}"))
    })?;
    let prometheus = Prometheus::scraping(&t.cluster, statistics.port, "10s");
    prometheus.await_data(&format!(
        "count(kubelet_volume_stats_inodes) == {}",
        GROUPS * REPLICAS
    ));
    let without = peak_mib(&*start(&t, GROUPS * REPLICAS)?)?;

    t.kill_reseat();
    let storage =
        json!({"spec": {"storage": [{"claim": "data", "size": "1Gi", "grow": {"upTo": "1Ti"}}]}});
    in_parallel(0..GROUPS, |group| {
        Ok(t.patch(POLICY, &format!("db{group}"), storage.clone()))
    })?;
    let reseat = t.start_reseat(&[
        "--prometheus-url",
        &prometheus.url,
        "--prometheus-interval",
        "2s",
    ]);
    until("every policy has its readings", || {
        Ok(t.list(POLICY)
            .iter()
            .all(|policy| policy.is("GrowthActive") && policy.is("StorageReady")))
    })?;
    let queries = || reseat.metric("reseat_prometheus_queries_total", &[]);
    let (first, requests, cpu, started) = (
        queries(),
        Requests::of(&reseat, false),
        cpu_seconds(reseat.id())?,
        Instant::now(),
    );
    until("reseat has read the usage ten times", || {
        Ok(queries() >= first + 3.0 * READINGS)
    })?;
    println!(
        "a reading every {:.1} s, with {:.2} s of processor time",
        started.elapsed().as_secs_f64() / READINGS,
        (cpu_seconds(reseat.id())? - cpu) / READINGS
    );
    Requests::of(&reseat, false)
        .since(&requests)
        .print_per(READINGS as usize, "reading");
    report.compare(
        "Peak memory, 10,000 claims that may grow",
        "MiB",
        peak_mib(&reseat)?,
        without,
        Target::AtMost(1.1),
    );
    Ok(())
}

/// As Kubernetes and a running reseat would have left it.
fn create_group(t: &Fixture, statistics: &Statistics, app: &str) -> Result<()> {
    t.try_create(t.policy(app, json!({})))?;
    let set = t.try_create(t.stateful_set(app, REPLICAS))?;
    let owner = json!({"apiVersion": "apps/v1", "kind": "StatefulSet", "name": app, "uid": set.uid(), "controller": true});
    let stamps = json!({})
        .with_label("app", app)
        .with_label(CONTROLLER_ID, &t.controller_id)
        .with_label(REPLACE, "never");
    for ordinal in 0..REPLICAS {
        let (pod, claim) = (format!("{app}-{ordinal}"), format!("data-{app}-{ordinal}"));
        t.try_create(
            t.claim(&claim)
                .with(stamps.clone())
                .with_spec(json!({"volumeName": claim})),
        )?;
        t.patch_status(
            CLAIM,
            &claim,
            json!({"phase": "Bound", "capacity": {"storage": "1Gi"}}),
        );
        let placed =
            json!({"metadata": {"ownerReferences": [owner]}, "spec": {"nodeName": t.nodes[0]}});
        t.try_create(large_pod(t, &pod, app).with(stamps.clone()).with(placed))?;
        t.patch_status(
            POD,
            &pod,
            json!({"phase": "Running", "conditions": [{"type": "Ready", "status": "True"}]}),
        );
        statistics.report(&claim, Filled::mebibytes(100, 1000));
    }
    Ok(())
}
