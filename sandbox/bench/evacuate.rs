//! How the time of an evacuation's plan grows with the nodes and their volumes, which are all in one namespace.

use anyhow::{Result, ensure};
use reseat_sandbox::client::Object;
use serde_json::Value;

use crate::audit::{REPLICAS, add_group, time};
use crate::memory::inert_fixture;
use crate::report::{Report, Target};
use crate::workload::in_parallel;

const VOLUMES_PER_NODE: usize = 30;
const PLAN: &str = "evacuate -l pool=old --dry-run";

pub fn run(report: &mut Report) -> Result<()> {
    let (t, mut present, mut seconds) = (inert_fixture()?, 0, Vec::new());
    let sizes = [50, 100];
    let groups_on = |nodes| nodes * VOLUMES_PER_NODE / REPLICAS;
    for nodes in sizes {
        in_parallel(present..nodes, |n| {
            t.try_create(t.node(&format!("new-{n}")))?;
            Ok(t.try_create(t.node(&format!("old-{n}")).with_label("pool", "old"))?)
        })?;
        in_parallel(groups_on(present)..groups_on(nodes), |group| {
            add_group(
                &t,
                group,
                &format!("old-{}", group * REPLICAS / VOLUMES_PER_NODE),
            )
        })?;
        present = nodes;
        let plan: Value = serde_json::from_str(&t.cli(&format!("{PLAN} -o json")).ok())?;
        let placed = (plan.items("/volumes").iter()).filter(|volume| {
            volume["departure"]["to"]
                .as_str()
                .is_some_and(|node| !node.starts_with("old-"))
        });
        ensure!(
            placed.count() == nodes * VOLUMES_PER_NODE,
            "not every volume was placed: {}",
            plan["volumes"][0]
        );
        seconds.push(time(t.cli_command().args(PLAN.split(' ')))?);
    }
    report.compare(
        "Plan for 100 nodes and 3,000 volumes, against the limit",
        "s",
        seconds[1],
        10.0,
        Target::AtMost(1.0),
    );
    let [small, large] =
        [0, 1].map(|at| seconds[at] * 1000.0 / (sizes[at] * VOLUMES_PER_NODE) as f64);
    report.compare(
        "Plan per volume, 3,000 against 1,500",
        "ms",
        large,
        small,
        Target::AtMost(1.2),
    );
    Ok(())
}
