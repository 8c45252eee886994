//! How the time of `reseat audit` grows with the number of PVCs. They are all in one namespace,
//! so that a check with quadratic cost would show.

use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Result, ensure};
use reseat_sandbox::Fixture;
use reseat_sandbox::client::Object;
use reseat_sandbox::client::kinds::{POD, SERVICE, VOLUME};
use serde_json::{Value, json};

use crate::memory::inert_fixture;
use crate::report::{Report, Target, median};
use crate::workload::{in_parallel, large_pod};

pub const REPLICAS: usize = 4;
const PVCS_PER_NODE: usize = 40;
const RUNS: usize = 5;

/// `BENCH_CLAIMS` overrides the default of 10,000 PVCs.
pub fn run(report: &mut Report) -> Result<()> {
    let largest: usize = std::env::var("BENCH_CLAIMS").map_or(Ok(10_000), |text| text.parse())?;
    let (t, mut present, mut times) = (inert_fixture()?, 0usize, Vec::new());
    let sizes = [largest / 4, largest].map(|size| size.next_multiple_of(REPLICAS));
    for claims in sizes {
        let nodes = present.div_ceil(PVCS_PER_NODE)..claims.div_ceil(PVCS_PER_NODE);
        in_parallel(nodes, |n| Ok(t.try_create(t.node(&format!("node-{n}")))?))?;
        in_parallel(present / REPLICAS..claims / REPLICAS, |n| {
            add_group(&t, n, &format!("node-{}", n * REPLICAS / PVCS_PER_NODE))
        })?;
        present = claims;
        let audit: Value = serde_json::from_str(&t.cli("audit -A -o json").ok())?;
        ensure!(
            audit["claims"] == claims,
            "it saw {} claims",
            audit["claims"]
        );
        let seconds = time(t.cli_command().args(["audit", "-A"]))?;
        let suggesting = time(t.cli_command().args(["audit", "-A", "--suggest"]))?;
        let findings = audit.items("/findings").len();
        println!(
            "{claims} claims, {findings} findings: {seconds:.2} s, --suggest {suggesting:.2} s"
        );
        times.push(seconds);
    }
    let [small, large] = [0, 1].map(|at| times[at] * 1000.0 / sizes[at] as f64);
    let work = format!("Audit per claim, {} against {}", sizes[1], sizes[0]);
    report.compare(&work, "ms", large, small, Target::AtMost(1.2));
    let kinds = "pods,pvc,pv,nodes,statefulsets,services,pdb,reseatpolicies";
    let listing = time(t.kubectl_command().args(["get", kinds, "-A", "-o", "name"]))?;
    let work = format!("Audit of {} claims, against listing them", sizes[1]);
    report.compare(&work, "s", times[1], listing, Target::AtMost(1.0));
    Ok(())
}

pub fn time(command: &mut Command) -> Result<f64> {
    let mut once = |_| {
        let started = Instant::now();
        ensure!(
            command.stdout(Stdio::null()).status()?.success(),
            "{command:?} failed"
        );
        Ok(started.elapsed().as_secs_f64())
    };
    Ok(median(
        &(0..RUNS).map(&mut once).collect::<Result<Vec<_>>>()?,
    ))
}

/// A StatefulSet whose replicas share a node, with its Service and PodDisruptionBudget. Every other one has a policy.
pub fn add_group(t: &Fixture, group: usize, node: &str) -> Result<()> {
    let app = format!("db{group}");
    let set = t.try_create(t.stateful_set(&app, REPLICAS))?;
    let owner = json!({"apiVersion": "apps/v1", "kind": "StatefulSet", "name": app, "uid": set.uid(), "controller": true});
    t.try_create(
        t.object(SERVICE, &app)
            .with_spec(json!({"clusterIP": "None", "selector": {"app": app}})),
    )?;
    t.try_create(t.pdb(&app, json!({"maxUnavailable": 1})))?;
    if group.is_multiple_of(2) {
        t.try_create(t.policy(&app, json!({"replace": "on-node-retire"})))?;
    }
    for ordinal in 0..REPLICAS {
        let name = format!("{app}-{ordinal}");
        let pvc = t.try_create(
            t.claim(&format!("data-{name}"))
                .with_spec(json!({"volumeName": name})),
        )?;
        let reference = json!({"namespace": t.namespace, "name": pvc.name(), "uid": pvc.uid()});
        t.cluster.api.create(
            &t.local_volume(&name, &t.namespace, node)
                .with_spec(json!({"claimRef": reference})),
        )?;
        t.patch_status(VOLUME, &name, json!({"phase": "Bound"}));
        let pod = large_pod(t, &name, &app).with_spec(json!({"nodeName": node}));
        t.try_create(pod.with(json!({"metadata": {"ownerReferences": [owner]}})))?;
        t.patch_status(
            POD,
            &name,
            json!({"phase": "Running", "conditions": [{"type": "Ready", "status": "True"}]}),
        );
    }
    Ok(())
}
