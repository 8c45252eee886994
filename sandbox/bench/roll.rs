//! Checks that a roll's planning time and writes per replica do not grow with its size.

use std::time::Instant;

use anyhow::Result;
use reseat_sandbox::client::Object;
use reseat_sandbox::client::kinds::{OPERATION, STATEFUL_SET};
use reseat_sandbox::{Cluster, Fixture};
use serde_json::json;

use crate::report::{Report, Target, median};

/// How many replicas are really replaced in a roll of each size.
const SAMPLE: usize = 10;
const MAX_WRITES: f64 = 40.0;

pub fn run(report: &mut Report) -> Result<()> {
    let t = crate::setup(Cluster::start()?).nodes(6).start();
    t.enforce(t.policy("db", json!({"replace": "on-request"})));
    t.create(t.stateful_set("db", 0));
    let mut planning = Vec::new();
    for (from, replicas) in [(0, 100), (100, 1000)] {
        // In steps, each of which ends within the fixture's deadline.
        for count in (from + 50..=replicas).step_by(50) {
            t.patch(STATEFUL_SET, "db", json!({"spec": {"replicas": count}}));
            t.until(STATEFUL_SET, "db", "has grown", |set| {
                set["status"]["readyReplicas"] == count
            });
        }
        let seconds = median(&[(); 5].map(|()| time_plan(&t)));
        println!("roll --dry-run of {replicas} replicas: {seconds:.2} s");
        planning.push(seconds);
        let work = format!("Writes for each of {replicas} replicas in a roll");
        report.compare(
            &work,
            "writes",
            writes_per_replica(&t, replicas),
            MAX_WRITES,
            Target::AtMost(1.0),
        );
    }
    report.compare(
        "Planning 1,000 replicas, against 100",
        "s",
        planning[1],
        planning[0],
        Target::AtMost(15.0),
    );
    Ok(())
}

fn time_plan(t: &Fixture) -> f64 {
    let started = Instant::now();
    t.cli("roll db --dry-run").ok();
    started.elapsed().as_secs_f64()
}

/// A replica's share of setting the roll up, plus the mean of a few replacements within it.
fn writes_per_replica(t: &Fixture, replicas: usize) -> f64 {
    let count = |test: &dyn Fn(&str) -> bool| {
        t.list(OPERATION)
            .iter()
            .filter(|op| test(op.reason()))
            .count()
    };
    let writes = || {
        t.linger();
        t.reseat().writes() as f64
    };
    let await_count = |reason: &str, wanted: usize| {
        while count(&|found| found == reason) < wanted {
            t.linger();
        }
    };
    t.cli("pause db").ok();
    let before = writes();
    t.cli("roll db --yes --detach").ok();
    await_count("WaitingForTurn", replicas - 1);
    let set_up = writes();
    t.cli("resume db").ok();
    await_count("Completed", SAMPLE);
    t.cli("pause sts/db").ok();
    await_count("Paused", 1);
    let (replaced, done) = (writes(), count(&|reason| reason == "Completed"));
    t.cli("cancel sts/db").ok();
    t.kubectl("delete podoperations --all").ok();
    // The command itself creates each operation.
    1.0 + (set_up - before) / replicas as f64 + (replaced - set_up) / done as f64
}
