//! `reseat plan`: what would happen, with nothing changed and no controller needed.

mod check_hooks;
mod draw;

use std::path::PathBuf;

use anyhow::Result;

use super::ask::{Ask, CopyOptions, NewVolumes};
use super::exit::Stop;
use super::reading::Session;
use super::target::{self, Target};
use super::terminal::Output;
use super::{policy_file, request};
use crate::cli::reading;
use crate::cli::reading::survey;
use reseat_api::{Action, Destination};
use reseat_core::explain::forecast::{self, NodeEvent};
use reseat_core::world::views::{Node, Policy};
use reseat_core::world::{Kind, Text};

#[derive(Clone, Copy, clap::ValueEnum)]
enum PlannedAction {
    Replace,
    Move,
    Delete,
    Undo,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum PlannedEvent {
    /// It is labelled reseat.dev/retire=true and drained, never to return
    Retire,
    /// It is only drained, as for a reboot
    Drain,
    /// It dies, and its Node is deleted
    Loss,
}

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("subject").required(true))]
pub struct Args {
    /// Plan a request on this pod, on pvc/NAME, or on the one pod of deploy/NAME
    #[arg(long, group = "subject", value_parser = target::of(&[Kind::Pod, Kind::Claim, Kind::Deployment]))]
    pod: Option<Target>,
    /// Which request
    #[arg(long, value_enum, default_value = "replace", conflicts_with = "node")]
    action: PlannedAction,
    /// Only this claim of the pod; may be repeated
    #[arg(long = "claim", value_name = "NAME", value_parser = target::name, conflicts_with = "node")]
    claims: Vec<String>,
    #[command(flatten)]
    new_volumes: NewVolumes,
    #[command(flatten)]
    copy: CopyOptions,
    /// For a replacement, wipe the volumes and use them again
    #[arg(long, conflicts_with_all = ["node", "NewVolumes"])]
    in_place: bool,
    /// For an undo, this kept volume [default: the latest]
    #[arg(long = "volume", value_name = "PV", value_parser = target::of(&[Kind::Volume]), conflicts_with = "node")]
    volumes: Vec<Target>,
    /// Ask the policy's questions now, with your credentials; actions are never run
    #[arg(long, conflicts_with = "node")]
    check_hooks: bool,
    /// Plan for every pod on this node, in all namespaces unless -n names one
    #[arg(long, group = "subject", value_parser = target::of(&[Kind::Node]), conflicts_with_all = ["NewVolumes", "CopyOptions"])]
    node: Option<Target>,
    /// What happens to the node
    #[arg(long, value_enum, default_value = "retire", conflicts_with = "pod")]
    event: PlannedEvent,
    /// Plan as if the policies in this file were applied; - is standard input; may be repeated
    #[arg(short, long = "filename", value_name = "FILE")]
    files: Vec<PathBuf>,
    #[command(flatten)]
    output: Output,
}

pub async fn run(session: &Session, args: Args) -> Result<()> {
    let mut drafts: Vec<Policy> = Vec::new();
    for file in &args.files {
        drafts.extend(policy_file::read(file, &session.namespace)?);
    }
    let plan = match (&args.pod, &args.node) {
        (Some(target), _) => {
            let elsewhere = drafts.iter().map(|it| &it.meta.namespace);
            if let Some(other) = elsewhere
                .clone()
                .next()
                .filter(|_| elsewhere.clone().all(|it| *it != session.namespace))
            {
                anyhow::bail!(
                    "the file's policies are for namespace {other}, not {}; pass -n {other}",
                    session.namespace
                );
            }
            let action = match args.action {
                PlannedAction::Replace => Action::Replace,
                PlannedAction::Move => Action::Move,
                PlannedAction::Delete => Action::Delete,
                PlannedAction::Undo => Action::Restore,
            };
            anyhow::ensure!(
                action != Action::Delete || args.claims.is_empty(),
                "--action delete takes no --claim"
            );
            let destination = Destination::from(args.new_volumes);
            anyhow::ensure!(
                matches!(action, Action::Replace | Action::Move) || destination.is_empty(),
                "--to-node, --class and --size are for --action replace and move"
            );
            anyhow::ensure!(
                action == Action::Move || args.copy == CopyOptions::default(),
                "--to-zone, --rehash and --cold are for --action move"
            );
            anyhow::ensure!(
                action == Action::Restore || args.volumes.is_empty(),
                "--volume is for --action undo"
            );
            anyhow::ensure!(
                action == Action::Replace || !args.in_place,
                "--in-place is for --action replace"
            );
            let volumes = args.volumes.into_iter().map(|it| it.name).collect();
            let ask = Ask {
                volumes,
                destination,
                copy: args.copy,
                in_place: args.in_place,
                ..Ask::new(action, target.clone(), args.claims)
            };
            let mut survey = survey::of(session, &[&session.namespace], &drafts).await?;
            let mut plan = request::forecast(session, &mut survey, ask).await?.1;
            if args.check_hooks {
                plan.hook_checks = Some(check_hooks::run(session, &survey, &plan).await);
            }
            plan
        }
        (None, node) => {
            let name = node
                .as_ref()
                .map(|it| Text::from(&it.name))
                .unwrap_or_default();
            let mut survey = survey::of_node(session, &name, &drafts).await?;
            let node = survey.world.get::<Node>("", &name).cloned();
            let node = node.ok_or_else(|| session.not_found(Kind::Node, &name))?;
            let event = match args.event {
                PlannedEvent::Retire => NodeEvent::Retire,
                PlannedEvent::Drain => NodeEvent::Drain,
                PlannedEvent::Loss => NodeEvent::Loss,
            };
            // Only a first run shows which operations there are to rehearse.
            let operations = forecast::of_node(&survey, &node, event).operations;
            reading::rehearse(&mut survey, session, &operations).await;
            forecast::of_node(&survey, &node, event)
        }
    };
    args.output.show(&plan)?;
    match plan.hook_checks.iter().flatten().find(|it| !it.passed) {
        Some(check) => Err(Stop::Refused(format!("hook {} does not pass now", check.name)).into()),
        None => Ok(()),
    }
}
