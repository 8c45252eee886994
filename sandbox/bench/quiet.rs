//! Five minutes in which nothing happens, with 10,000 managed pods.

use std::time::Duration;

use anyhow::{Result, ensure};

use crate::memory::{inert_fixture, start};
use crate::report::Report;
use crate::usage::{Requests, cpu_seconds};
use crate::workload::{Population, populate};

const QUIET: Duration = Duration::from_secs(300);
const PODS: usize = 10_000;

pub fn run(_: &mut Report) -> Result<()> {
    let t = inert_fixture()?;
    populate(&t, 0..PODS, Population::Managed)?;
    let reseat = start(&t, PODS)?;
    t.linger();
    let (before, cpu_before) = (Requests::of(&reseat, false), cpu_seconds(reseat.id())?);
    std::thread::sleep(QUIET);
    let cpu = cpu_seconds(reseat.id())? - cpu_before;
    let made = Requests::of(&reseat, false).since(&before);
    made.print_per(1, "five minutes");
    println!(
        "processor time: {cpu:.2} s, {:.2} millicores",
        cpu / QUIET.as_secs_f64() * 1000.0
    );
    ensure!(
        made.totals().1 == 0.0,
        "reseat wrote something other than its Lease"
    );
    Ok(())
}
