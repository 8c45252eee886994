//! `cargo bench`: reseat's release build and each of its peers, measured in the same run on a real
//! control plane. `cargo bench -- NAME...` runs only those scenarios.

mod admission;
mod audit;
mod copier;
mod evacuate;
mod fleet;
mod growth;
mod latency;
mod lists;
mod memory;
mod peer;
mod quiet;
mod report;
mod roll;
mod scale;
mod soak;
mod throughput;
mod usage;
mod wipe;
mod workload;

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Result;
use clap::{Parser, ValueEnum};
use reseat_sandbox::Cluster;
use reseat_sandbox::fixture::Setup;

use report::Report;

#[derive(Parser)]
struct Args {
    /// The default is all of them, which takes about an hour
    scenarios: Vec<Scenario>,
    /// Draw the latest result of each scenario into this SVG file, and run nothing
    #[arg(long)]
    chart: Option<PathBuf>,
    /// Serve the minimal webhook, with the certificate in this folder
    #[arg(long, hide = true)]
    peer: Option<PathBuf>,
    /// Passed by cargo bench
    #[arg(long, hide = true)]
    bench: bool,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum Scenario {
    Admission,
    Throughput,
    Memory,
    Growth,
    Scale,
    Audit,
    Evacuate,
    Latency,
    Replacements,
    Releases,
    Roll,
    Wipe,
    Copier,
    CopierMemory,
    Postgres,
    Quiet,
    Soak,
}

fn main() -> Result<()> {
    let args = Args::parse();
    if let Some(folder) = &args.peer {
        return peer::serve(folder);
    }
    if let Some(file) = &args.chart {
        return report::draw(file);
    }
    let all = Scenario::value_variants();
    for scenario in if args.scenarios.is_empty() {
        all
    } else {
        &args.scenarios
    } {
        let mut report = Report::new(&format!("{scenario:?}").to_lowercase());
        match scenario {
            Scenario::Admission => admission::run(&mut report),
            Scenario::Throughput => throughput::run(&mut report),
            Scenario::Memory => memory::run(&mut report),
            Scenario::Growth => growth::run(&mut report),
            Scenario::Scale => scale::run(&mut report),
            Scenario::Audit => audit::run(&mut report),
            Scenario::Evacuate => evacuate::run(&mut report),
            Scenario::Latency => latency::run(&mut report),
            Scenario::Replacements => fleet::replacements(&mut report),
            Scenario::Releases => fleet::releases(&mut report),
            Scenario::Roll => roll::run(&mut report),
            Scenario::Wipe => wipe::run(&mut report),
            Scenario::Copier => copier::speed(&mut report),
            Scenario::CopierMemory => copier::memory(&mut report),
            Scenario::Postgres => copier::postgres(&mut report),
            Scenario::Quiet => quiet::run(&mut report),
            Scenario::Soak => soak::run(&mut report),
        }?;
        report.save()?;
    }
    Ok(())
}

/// `BENCH_BINARY` measures another build of reseat, such as an older one.
fn binary() -> PathBuf {
    std::env::var_os("BENCH_BINARY").map_or(env!("CARGO_BIN_EXE_reseat").into(), PathBuf::from)
}

fn setup(cluster: Cluster) -> Setup {
    Setup::new(Arc::new(cluster), &binary()).named("bench")
}
