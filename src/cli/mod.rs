//! The command line: one file for each verb.
//!
//! The verbs share [`reading`], which reads the cluster, and [`terminal`], which prints. The
//! analysis is in [`reseat_core::explain`].
//!
//! `help/` has what `--help` prints after the flags. The manual refers to it for such detail.

mod approve;
mod arguments;
mod audit;
mod browse;
mod cancel;
mod copy;
mod draft;
mod drop;
mod evacuate;
mod exit;
mod follow;
mod foreground;
#[cfg(target_os = "linux")]
mod in_cluster;
mod manifests;
mod migrate;
mod operations;
mod pause;
mod plan;
mod planning;
mod policy_file;
mod reading;
mod rename;
mod request;
mod rescue;
mod roll;
mod status;
mod target;
mod temporary;
mod terminal;
mod undo;
mod uninstall;
mod volumes;
mod why;

use std::path::Path;
use std::process::ExitCode;

use anyhow::{Result, bail};
use clap::{ArgMatches, CommandFactory, FromArgMatches, Parser, Subcommand};
use clap_complete::Shell;

use crate::cluster::Connection;
use reading::{Scope, Session};
use target::Target;

const EXIT_CODES: &str = "Exit codes: 0 done, 1 error, 2 wrong usage, 3 refused or too late, 4 timed out, 130 interrupted.";

/// Gives a Kubernetes stateful pod a new disk, safely and with undo.
#[derive(Parser)]
#[command(name = "reseat", version, after_help = EXIT_CODES, args_override_self = true)]
#[command(after_long_help = include_str!("help/reseat.txt"))]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    connection: Connection,
}

#[derive(Subcommand)]
enum Command {
    #[command(flatten)]
    Verb(Box<Verb>),
    #[cfg(target_os = "linux")]
    #[command(flatten)]
    InCluster(in_cluster::Command),
    /// Print the install YAML
    Manifests(manifests::Args),
    /// Print a completion script for a shell
    Completion { shell: Shell },
}

/// What a person does to a cluster.
#[derive(Subcommand)]
enum Verb {
    /// List the data that is at risk and the storage that nobody uses; needs nothing installed
    #[command(after_long_help = include_str!("help/audit.txt"))]
    Audit(Scoped<audit::Args>),
    /// Show each group's replicas, volumes, budget and operations
    Status(Scoped<status::Args>),
    /// Explain what blocks a pod, PVC, PV or node, and how to unblock it
    #[command(after_long_help = include_str!("help/why.txt"))]
    Why(Scoped<why::Args>),
    /// Show what would happen to a pod or a node, and to its data
    #[command(after_long_help = include_str!("help/plan.txt"))]
    Plan(Scoped<plan::Args>),
    /// Give a pod new, empty volumes, and keep the old ones for undo
    Replace(Scoped<request::Args>),
    /// Give a pod new volumes with the same data, and keep the old ones for undo
    #[command(after_long_help = include_str!("help/move.txt"))]
    Move(Scoped<request::MoveArgs>),
    /// Move every local volume off some nodes, or check that they can be destroyed
    #[command(after_long_help = include_str!("help/evacuate.txt"))]
    Evacuate(Scoped<evacuate::Args>),
    /// Copy a PVC or a kept volume to another PVC, namespace or cluster; needs nothing installed
    #[command(after_long_help = include_str!("help/copy.txt"))]
    Copy(Scoped<copy::Args>),
    /// Give volumes other PVC names or another namespace, without copying; needs nothing installed
    #[command(after_long_help = include_str!("help/rename.txt"))]
    Rename(Scoped<rename::Args>),
    /// Open a shell, or run a command, with a PVC or a kept volume read-only; needs nothing installed
    #[command(after_long_help = include_str!("help/browse.txt"))]
    Browse(Scoped<browse::Args>),
    /// Take a pod through the deletion lifecycle
    Delete(Scoped<request::DeleteArgs>),
    /// Restore kept volumes
    #[command(after_long_help = include_str!("help/undo.txt"))]
    Undo(Scoped<undo::Args>),
    /// List the volumes that are kept for undo, or wait to be wiped
    Volumes(Scoped<volumes::Args>),
    /// Stop keeping a volume; it can then no longer be restored
    #[command(after_long_help = include_str!("help/drop.txt"))]
    Drop(Scoped<drop::Args>),
    /// Replace every replica of a StatefulSet, one after another
    #[command(after_long_help = include_str!("help/roll.txt"))]
    Roll(Scoped<roll::Args>),
    /// Change a StatefulSet's storage class or size, or move every PVC off a StorageClass
    #[command(after_long_help = include_str!("help/migrate.txt"))]
    Migrate(Scoped<migrate::Args>),
    /// Cancel an operation before its commit, or a move before its PVC is rebound
    Cancel(Scoped<cancel::Args>),
    /// Override an operation's budget, a hook or another check
    #[command(after_long_help = include_str!("help/approve.txt"))]
    Approve(Scoped<approve::Args>),
    /// Hold the operations of a policy or a roll, or all of them, before their commit
    Pause(Scoped<pause::Args>),
    /// Resume after a pause
    Resume(Scoped<pause::Args>),
    /// Stop reseat and remove what it added to pods, PVCs and PVs
    #[command(after_long_help = include_str!("help/uninstall.txt"))]
    Uninstall(Scoped<uninstall::Args>),
}

/// The scope is the same for every verb, so it is read from the matches.
#[derive(clap::Args)]
struct Scoped<A: clap::Args> {
    #[command(flatten)]
    args: A,
    #[command(flatten)]
    _scope: Scope,
}

fn command() -> clap::Command {
    let mut command = Cli::command();
    // kubectl runs any `kubectl-reseat` on the PATH as `kubectl reseat`.
    let program = std::env::args_os().next().unwrap_or_default();
    if Path::new(&program)
        .file_stem()
        .is_some_and(|name| name == "kubectl-reseat")
    {
        command = command.bin_name("kubectl reseat");
    }
    command
}

pub fn main() -> ExitCode {
    let parsed = arguments::parse(command(), std::env::args_os().collect());
    let parsed = parsed.and_then(|matches| Ok((Cli::from_arg_matches(&matches)?, matches)));
    let (cli, matches) = parsed.unwrap_or_else(|error| error.exit());
    let outcome = tokio::runtime::Runtime::new()
        .map_err(anyhow::Error::from)
        .and_then(|runtime| {
            let outcome = runtime.block_on(cli.run(&matches));
            // A read of standard input, or a call to a mover, may still block a thread.
            runtime.shutdown_background();
            outcome
        });
    outcome.map_or_else(|error| exit::report(&error), |()| ExitCode::SUCCESS)
}

impl Cli {
    async fn run(self, matches: &ArgMatches) -> Result<()> {
        match self.command {
            Command::Verb(verb) => {
                let matches = matches.subcommand().map_or(matches, |(_, own)| own);
                let session =
                    Session::open(&self.connection, Scope::from_arg_matches(matches)?).await?;
                let outcome = verb.run(&session, &self.connection).await;
                let target = matches.try_get_one::<Target>("target").ok().flatten();
                if let (Err(error), Some(target)) = (&outcome, target)
                    && exit::may_be_wrong_name(error)
                    && let Some(suggestion) = target.suggestion(&session).await
                {
                    bail!("{error:#}; {suggestion}");
                }
                outcome
            }
            #[cfg(target_os = "linux")]
            Command::InCluster(command) => command.run(&self.connection).await,
            Command::Manifests(args) => manifests::run(&args),
            Command::Completion { shell } => {
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut Self::command(), "reseat", &mut script);
                terminal::write(&String::from_utf8(script)?)
            }
        }
    }
}

impl Verb {
    async fn run(self, session: &Session, connection: &Connection) -> Result<()> {
        match self {
            Self::Audit(command) => audit::run(session, command.args).await,
            Self::Status(command) => status::run(session, command.args).await,
            Self::Why(command) => why::run(session, command.args).await,
            Self::Plan(command) => plan::run(session, command.args).await,
            Self::Replace(command) => request::replace(session, command.args).await,
            Self::Move(command) => request::move_data(session, command.args).await,
            Self::Evacuate(command) => evacuate::run(session, command.args).await,
            Self::Copy(command) => copy::run(session, connection, command.args).await,
            Self::Rename(command) => rename::run(session, command.args).await,
            Self::Browse(command) => browse::run(session, command.args).await,
            Self::Delete(command) => request::delete(session, command.args).await,
            Self::Undo(command) => undo::run(session, command.args).await,
            Self::Volumes(command) => volumes::run(session, command.args).await,
            Self::Drop(command) => drop::run(session, command.args).await,
            Self::Roll(command) => roll::run(session, command.args).await,
            Self::Migrate(command) => migrate::run(session, command.args).await,
            Self::Cancel(command) => cancel::run(session, command.args).await,
            Self::Approve(command) => approve::run(session, command.args).await,
            Self::Pause(command) => pause::run(session, command.args, true).await,
            Self::Resume(command) => pause::run(session, command.args, false).await,
            Self::Uninstall(command) => uninstall::run(session, command.args).await,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_flags_do_not_conflict() {
        Cli::command().debug_assert();
    }
}
