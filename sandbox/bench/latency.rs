//! The time from the request until the successor is Ready, compared with a script that deletes the
//! PVC and evicts the pod. The two take turns on one StatefulSet each.

use std::sync::mpsc::{self, Receiver};
use std::time::Instant;

use anyhow::{Result, ensure};
use reseat_sandbox::client::kinds::{CLAIM, POD};
use reseat_sandbox::client::{Change, Object, Watch};
use reseat_sandbox::fixture::TO_REPLACE;
use reseat_sandbox::wait::DEADLINE;
use reseat_sandbox::{Cluster, Fixture};
use serde_json::{Value, json};

use crate::report::{Report, Target, median};
use crate::workload::replace_by_hand;

const ROUNDS: usize = 21;

/// Reports each pod as it turns Ready.
pub struct Successors {
    changes: Receiver<Change>,
    _watch: Watch,
}

impl Successors {
    pub fn watch(t: &Fixture) -> Result<Self> {
        let (sender, changes) = mpsc::channel();
        let _watch = Watch::start(&t.cluster.api, &t.collection(POD), move |change| {
            drop(sender.send(change))
        })?;
        Ok(Self { changes, _watch })
    }

    /// Waits until each of `pods` has a Ready successor.
    pub fn await_all(&self, pods: &[Value]) -> Result<()> {
        let mut awaited: Vec<&Value> = pods.iter().collect();
        while !awaited.is_empty() {
            let Change {
                object: new,
                deleted,
            } = self.changes.recv_timeout(DEADLINE)?;
            let succeeds = |old: &Value| {
                old.name() == new.name()
                    && old.uid() != new.uid()
                    && new.revision() > old.revision()
            };
            awaited.retain(|old| deleted || !new.is_ready() || !succeeds(old));
        }
        Ok(())
    }
}

pub fn run(report: &mut Report) -> Result<()> {
    let t = crate::setup(Cluster::start()?).start();
    t.enforce(t.policy("managed", json!({"replace": "on-request"})));
    let sets = ["managed", "scripted"];
    sets.iter()
        .for_each(|name| drop(t.deploy(t.stateful_set(name, 3))));
    let (successors, mut times) = (Successors::watch(&t)?, [vec![], vec![]]);
    for round in 0..2 * ROUNDS {
        let turn = round % 2;
        let pod = t.get(POD, &format!("{}-{}", sets[turn], round / 2 % 3));
        let pvc = t.get(CLAIM, &format!("data-{}", pod.name()));
        let started = Instant::now();
        match turn {
            0 => drop(t.label(POD, pod.name(), TO_REPLACE, "true")),
            _ => replace_by_hand(&t, &pod)?,
        }
        successors.await_all(std::slice::from_ref(&pod))?;
        times[turn].push(started.elapsed().as_secs_f64());
        ensure!(
            t.current(&pvc).is_none(),
            "{} restarted on its old PVC",
            pod.name()
        );
        t.operations_on(&pod)
            .iter()
            .for_each(|operation| drop(t.await_phase(operation, "Succeeded")));
    }
    report.compare(
        "Request to successor Ready",
        "s",
        median(&times[0]),
        median(&times[1]),
        Target::AtMost(1.2),
    );
    Ok(())
}
