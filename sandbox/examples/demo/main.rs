//! `cargo demo`: runs the reseat binary through several scenes on a real control plane.
//!
//! Each scene checks what it shows, so the demo fails if reseat does not do what it says.

mod build;
mod keep;
mod metrics;
mod moving;
mod node_loss;
mod replace;
mod screen;
mod stamps;
mod undo;

use std::sync::Arc;

use anyhow::Result;
use clap::Parser;
use reseat_sandbox::Cluster;
use reseat_sandbox::fixture::Setup;

use crate::screen::{say, title};

/// Shows reseat replacing and moving replicas' disks on a throwaway local cluster.
#[derive(Parser)]
#[command(bin_name = "cargo demo")]
struct Options {
    /// Leave the cluster and reseat running afterwards, until Ctrl-C.
    #[arg(long)]
    keep: bool,
    /// Show this reseat binary instead of building one.
    #[arg(long, value_name = "FILE")]
    reseat: Option<std::path::PathBuf>,
}

fn main() -> Result<()> {
    let options = Options::parse();
    let reseat = options.reseat.map_or_else(build::reseat, Ok)?;
    let setup = Setup::new(Arc::new(Cluster::start()?), &reseat);
    let t = setup
        .named("demo")
        .controller_id("default")
        .nodes(4)
        .start();

    title("A throwaway cluster");
    say("Real: etcd, the API server, the controller manager, the scheduler and reseat.");
    say("Stand-ins: the kubelets and the disk provisioner. No container runs.");
    say("A volume is a folder, and the movers that copy one are real processes.");

    stamps::play(&t);
    let displaced = replace::play(&t);
    undo::play(&t, &displaced);
    node_loss::lose_one(&t);
    node_loss::lose_all(&t);
    moving::play(&t);
    metrics::play(&t);

    if options.keep {
        keep::play(&t, &reseat)?;
    }
    Ok(())
}
