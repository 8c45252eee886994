//! How start-up and memory grow with the number of managed pods, and which process uses the CPU.

use std::time::Instant;

use anyhow::Result;
use reseat_sandbox::Fixture;

use crate::lists;
use crate::memory::{inert_fixture, start};
use crate::report::{Report, Target};
use crate::usage::{cpu_seconds, peak_mib};
use crate::workload::{Population, add_volumes, populate};

const SIZES: [usize; 3] = [1_000, 10_000, 50_000];
const STARTS: usize = 5;

pub fn run(report: &mut Report) -> Result<()> {
    let (t, mut present, mut per_pod) = (inert_fixture()?, 0, Vec::new());
    for pods in SIZES {
        t.kill_reseat();
        populate(&t, present..pods, Population::Managed)?;
        add_volumes(&t, present..pods)?;
        present = pods;
        let memory = peak_mib(&*start(&t, pods)?)?;
        let starts = (0..STARTS).map(|_| time_a_start(&t));
        let mut starts = starts.collect::<Result<Vec<_>>>()?;
        starts.sort_by(|one, other| one[0].total_cmp(&other[0]));
        let [seconds, own, etcd, api_server] = starts[STARTS / 2];
        println!("{pods} pods, claims and volumes: ready in {seconds:.2} s, peak {memory:.1} MiB");
        println!(
            "  processor time: reseat {own:.2} s, etcd {etcd:.2} s, API server {api_server:.2} s"
        );
        lists::compare(&t.cluster.api, pods);
        per_pod.push([seconds * 1000.0, memory * 1024.0].map(|total| total / pods as f64));
    }
    let rows = [("Start-up", "ms"), ("Memory", "KiB")];
    for (at, (what, unit)) in rows.into_iter().enumerate() {
        let work = format!("{what} per pod, 50,000 against 10,000");
        let (middle, large) = (per_pod[1][at], per_pod[2][at]);
        report.compare(&work, unit, large, middle, Target::AtMost(1.0));
    }
    Ok(())
}

/// The seconds until reseat is ready, then the processor time of reseat, etcd and the API server.
fn time_a_start(t: &Fixture) -> Result<[f64; 4]> {
    t.kill_reseat();
    let [etcd, api_server] = t.cluster.server_ids();
    let before = [cpu_seconds(etcd)?, cpu_seconds(api_server)?];
    let started = Instant::now();
    let reseat = t.start_reseat(&[]);
    Ok([
        started.elapsed().as_secs_f64(),
        cpu_seconds(reseat.id())?,
        cpu_seconds(etcd)? - before[0],
        cpu_seconds(api_server)? - before[1],
    ])
}
