//! A process's resource usage from Linux's /proc, and reseat's own count of its API requests.

use std::collections::BTreeMap;
use std::fs;

use anyhow::{Context, Result};
use reseat_sandbox::fixture::Reseat;
use reseat_sandbox::process::Process;

/// /proc counts processor time in hundredths of a second on every architecture that matters here.
const TICKS: f64 = 100.0;

fn status_mib(process: &Process, field: &str) -> Result<f64> {
    let status = fs::read_to_string(format!("/proc/{}/status", process.id()))?;
    let value = status.lines().find_map(|line| line.strip_prefix(field));
    let kib = value.and_then(|value| value.split_whitespace().next());
    Ok(kib.context("the process has ended")?.parse::<f64>()? / 1024.0)
}

/// The largest resident size it has ever had.
pub fn peak_mib(process: &Process) -> Result<f64> {
    status_mib(process, "VmHWM:")
}

pub fn resident_mib(process: &Process) -> Result<f64> {
    status_mib(process, "VmRSS:")
}

pub fn cpu_seconds(process_id: u32) -> Result<f64> {
    let stat = fs::read_to_string(format!("/proc/{process_id}/stat"))?;
    let (_, fields) = stat.rsplit_once(')').context("unreadable stat file")?;
    let ticks = fields
        .split_whitespace()
        .skip(11)
        .take(2)
        .map(str::parse::<f64>);
    Ok(ticks.sum::<Result<f64, _>>()? / TICKS)
}

pub fn open_files(process: &Process) -> Result<usize> {
    Ok(fs::read_dir(format!("/proc/{}/fd", process.id()))?.count())
}

/// Counts of reseat's requests, by verb and resource.
#[derive(Default)]
pub struct Requests(pub BTreeMap<(String, String), f64>);

impl Requests {
    /// All so far, or only those that succeeded.
    pub fn of(reseat: &Reseat, only_successes: bool) -> Self {
        let mut counts = BTreeMap::new();
        for ([verb, resource, code], count) in reseat.requests() {
            if !only_successes || code.starts_with('2') {
                *counts.entry((verb, resource)).or_default() += count as f64;
            }
        }
        Self(counts)
    }

    pub fn since(mut self, earlier: &Self) -> Self {
        for (key, count) in &mut self.0 {
            *count -= earlier.0.get(key).unwrap_or(&0.0);
        }
        self.0.retain(|_, count| *count > 0.0);
        self
    }

    pub fn count(&self, verb: &str, resource: &str) -> f64 {
        self.0
            .get(&(verb.into(), resource.into()))
            .copied()
            .unwrap_or(0.0)
    }

    /// Reads and writes, leaving out watches and the Lease.
    pub fn totals(&self) -> (f64, f64) {
        let sum = |verbs: &[&str]| {
            let counts = self
                .0
                .iter()
                .filter(|((verb, resource), _)| verbs.contains(&&**verb) && resource != "leases");
            counts.fold(0.0, |sum, (_, count)| sum + count)
        };
        (
            sum(&["get", "list"]),
            sum(&["create", "update", "patch", "delete"]),
        )
    }

    pub fn print_per(&self, count: usize, what: &str) {
        let ((reads, writes), count) = (self.totals(), count as f64);
        println!(
            "API calls per {what}: {:.1} reads, {:.1} writes",
            reads / count,
            writes / count
        );
        for ((verb, resource), calls) in self.0.iter().filter(|((verb, _), _)| verb != "watch") {
            println!("  {:6.2} {verb} {resource}", calls / count);
        }
    }
}
