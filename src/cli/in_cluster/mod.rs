//! The commands that run in pods. They exist only on Linux.

mod agent;
mod logging;
mod mover;
mod run;

use anyhow::Result;

use crate::cluster::Connection;
use crate::signals::Signals;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Run the controller: webhook, reconcilers and metrics
    #[command(after_long_help = include_str!("../help/run.txt"))]
    Run(Box<run::Args>),
    /// Wipe this node's released volumes
    #[command(after_long_help = include_str!("../help/agent.txt"))]
    Agent(agent::Args),
    /// Send or receive a volume's data. The controller runs this in a pod
    Mover(mover::Args),
    /// Do nothing until stopped. The controller runs this in the pod that holds a retired node
    #[command(hide = true)]
    Holder,
}

impl Command {
    pub async fn run(self, connection: &Connection) -> Result<()> {
        match self {
            Self::Run(args) => run::run(*args, connection).await,
            Self::Agent(args) => agent::run(args, connection).await,
            Self::Mover(args) => mover::run(args).await,
            Self::Holder => {
                Signals::new()?.next().await;
                Ok(())
            }
        }
    }
}
