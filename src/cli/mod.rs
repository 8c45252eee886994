//! The command line: one file for each verb.

mod agent;
mod logging;
mod manifests;
mod run;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

use crate::cluster::Connection;

/// Gives a Kubernetes stateful pod a new disk, safely and with undo.
#[derive(Parser)]
#[command(name = "reseat", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    connection: Connection,
}

#[derive(Subcommand)]
enum Command {
    /// Run the controller: webhook, reconcilers and metrics
    Run(run::Args),
    /// Wipe this node's released volumes
    Agent(agent::Args),
    /// Print the install YAML
    Manifests(manifests::Args),
}

pub fn main() -> ExitCode {
    let cli = Cli::parse();
    let runtime = tokio::runtime::Runtime::new().map_err(anyhow::Error::from);
    match runtime.and_then(|runtime| runtime.block_on(cli.run())) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}

impl Cli {
    async fn run(self) -> anyhow::Result<()> {
        match self.command {
            Command::Run(args) => run::run(args, &self.connection).await,
            Command::Agent(args) => agent::run(args, &self.connection).await,
            Command::Manifests(args) => manifests::run(&args),
        }
    }
}
