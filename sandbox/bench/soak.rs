//! Twenty minutes of mixed operations, sampling memory, tasks and open files every minute.
//! Finished operations are deleted as they end, which reseat itself does only after a day.

use std::thread;
use std::time::{Duration, Instant};

use anyhow::Result;
use reseat_sandbox::client::Object;
use reseat_sandbox::client::kinds::{OPERATION, POD, POLICY};
use reseat_sandbox::fixture::{TO_DELETE, TO_REPLACE};
use reseat_sandbox::{Cluster, Fixture};
use serde_json::json;

use crate::report::{Report, Target, median};
use crate::usage::{open_files, resident_mib};

const MINUTES: u32 = 20;
const MINUTE: Duration = Duration::from_secs(60);
const GROUPS: [&str; 2] = ["plain", "gated"];

pub fn run(report: &mut Report) -> Result<()> {
    let t = crate::setup(Cluster::start()?).start();
    for name in GROUPS {
        t.enforce(t.policy(name, json!({"replace": "on-request", "keepVolumesFor": "2m", "trafficGate": name == "gated"})));
        t.deploy(t.stateful_set(name, 3));
    }
    let (reseat, started) = (t.reseat(), Instant::now());
    let mut samples = [vec![], vec![], vec![]];
    thread::scope(|scope| {
        for name in GROUPS {
            let t = &t;
            let rounds = (0..).take_while(move |_| started.elapsed() < MINUTE * MINUTES);
            scope.spawn(move || rounds.for_each(|round| mix(t, name, round)));
        }
        for minute in 1..=MINUTES {
            thread::sleep((MINUTE * minute).saturating_sub(started.elapsed()));
            let done = reseat.metric("reseat_operations_finished_total", &[]);
            let now = [
                resident_mib(&reseat)?,
                reseat.metric("reseat_tasks", &[]),
                open_files(&reseat)? as f64,
            ];
            println!(
                "minute {minute:2}: {done:4} operations, {:.1} MiB, {} tasks, {} files",
                now[0], now[1], now[2]
            );
            samples
                .iter_mut()
                .zip(now)
                .for_each(|(series, value)| series.push(value));
        }
        anyhow::Ok(())
    })?;
    // Kept PVs accumulate for the first minutes, so the second quarter is the baseline.
    for (series, (what, unit)) in samples.iter().zip([
        ("memory", "MiB"),
        ("tasks", "tasks"),
        ("open files", "files"),
    ]) {
        let work = format!("Soak, {what}: minutes 16-20 against 6-10");
        report.compare(
            &work,
            unit,
            median(&series[15..]),
            median(&series[5..10]),
            Target::AtMost(1.1),
        );
    }
    Ok(())
}

/// A replacement, its undo, a deletion and a cancelled request, on one replica.
fn mix(t: &Fixture, group: &str, round: usize) {
    let name = format!("{group}-{}", round % 3);
    let await_and_delete = |operation: serde_json::Value, phase| {
        t.await_phase(&operation, phase);
        t.delete(OPERATION, operation.name());
    };
    let label = |key| t.await_operation(&t.label(POD, &name, key, "true"));
    await_and_delete(label(TO_REPLACE), "Succeeded");
    await_and_delete(
        t.create(t.operation("Restore", &t.get(POD, &name))),
        "Succeeded",
    );
    await_and_delete(label(TO_DELETE), "Succeeded");
    t.patch(POLICY, group, json!({"spec": {"paused": true}}));
    t.until(POLICY, group, "is seen to be paused", |policy| {
        !policy.is("Ready")
    });
    let held = label(TO_REPLACE);
    t.unlabel(POD, &name, TO_REPLACE);
    await_and_delete(held, "Cancelled");
    t.patch(POLICY, group, json!({"spec": {"paused": false}}));
}
