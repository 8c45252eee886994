//! `reseat plan`: show what would happen. It changes nothing and needs no controller.

mod check_hooks;
pub mod draw;
mod storage;

use std::path::PathBuf;

use anyhow::{Result, bail, ensure};

use super::draft::{CopyOptions, Draft, NewVolumes};
use super::exit::{Stop, refuse};
use super::foreground::{self, Image};
use super::planning;
use super::policy_file;
use super::reading::{self, Session, survey};
use super::target::{self, Target};
use super::terminal::Output;
use reseat_api::{Action, Destination};
use reseat_core::explain::forecast::{self, NodeEvent, Plan};
use reseat_core::world::Kind;
use reseat_core::world::views::{Node, Policy};

#[derive(Clone, Copy, clap::ValueEnum)]
enum PlannedAction {
    Replace,
    Move,
    Delete,
    Undo,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum PlannedEvent {
    /// It is labelled reseat.dev/retire=true and drained permanently
    Retire,
    /// It is only drained, as for a reboot
    Drain,
    /// It dies, and its Node is deleted
    Loss,
}

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("subject"), group = clap::ArgGroup::new("anything").args(["target", "node", "files"]).multiple(true).required(true))]
pub struct Args {
    /// Plan a request on this pod, on pvc/NAME, or on the one pod of deploy/NAME
    #[arg(id = "target", long = "pod", value_name = "POD", group = "subject", value_parser = target::of(target::REPLICA))]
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
    /// Run the policy's read-only hooks now, with your credentials; hooks marked once never run
    #[arg(long, conflicts_with = "node")]
    check_hooks: bool,
    /// Plan for every pod on this node, in all namespaces unless -n names one
    #[arg(long, group = "subject", value_parser = target::of(&[Kind::Node]), conflicts_with_all = ["NewVolumes", "CopyOptions"])]
    node: Option<Target>,
    /// What happens to the node
    #[arg(long, value_enum, default_value = "retire", conflicts_with = "target")]
    event: PlannedEvent,
    /// Plan as if the policies in this file were applied, or by itself what their storage would change; - is standard input; may be repeated
    #[arg(short, long = "filename", value_name = "FILE")]
    files: Vec<PathBuf>,
    #[command(flatten)]
    output: Output,
}

pub async fn run(session: &Session, mut args: Args) -> Result<()> {
    let mut policies: Vec<Policy> = Vec::new();
    for file in &args.files {
        policies.extend(policy_file::read(file, &session.namespace)?);
    }
    let output = args.output;
    let plan = match (args.pod.take(), &args.node) {
        (Some(pod), _) => of_request(session, pod, args, &policies).await?,
        (None, Some(node)) => of_node(session, &node.name, args.event, &policies).await?,
        (None, None) => return of_storage(session, &args, &policies).await,
    };
    output.show(&plan)?;
    match (plan.hook_checks.iter().flatten()).find(|check| !check.passed) {
        Some(check) => refuse!("hook {} does not pass now", check.name),
        None => Ok(()),
    }
}

async fn of_storage(session: &Session, args: &Args, policies: &[Policy]) -> Result<()> {
    let has_destination = !Destination::from(args.new_volumes.clone()).is_empty()
        || args.copy != CopyOptions::default();
    ensure!(
        !has_destination
            && args.claims.is_empty()
            && args.volumes.is_empty()
            && !args.in_place
            && !args.check_hooks,
        Stop::Usage("these flags are about a request; name its pod with --pod".into())
    );
    let declaring = Vec::from_iter(
        policies
            .iter()
            .filter(|policy| !policy.spec.storage.is_empty()),
    );
    ensure!(
        !declaring.is_empty(),
        Stop::Usage("no policy in the file has spec.storage; to plan a request or a drain under it, pass --pod or --node".into())
    );
    for policy in declaring {
        args.output
            .show(&storage::plan(session, policy, policies).await?)?;
    }
    Ok(())
}

async fn of_request(
    session: &Session,
    pod: Target,
    args: Args,
    policies: &[Policy],
) -> Result<Plan> {
    let namespace = &session.namespace;
    if let Some(other) = policies.first().map(|policy| &policy.meta.namespace) {
        ensure!(
            (policies.iter()).any(|policy| policy.meta.namespace == *namespace),
            "the file's policies are for namespace {other}, not {namespace}; pass -n {other}"
        );
    }
    let action = match args.action {
        PlannedAction::Replace => Action::Replace,
        PlannedAction::Move => Action::Move,
        PlannedAction::Delete => Action::Delete,
        PlannedAction::Undo => Action::Restore,
    };
    let draft = Draft {
        volumes: args.volumes.into_iter().map(|pv| pv.name).collect(),
        destination: args.new_volumes.into(),
        copy: args.copy,
        in_place: args.in_place,
        ..Draft::new(action, pod, args.claims)
    };
    if action == Action::Delete && !draft.claims.is_empty() {
        bail!("--action delete takes no --claim");
    } else if !matches!(action, Action::Replace | Action::Move) && !draft.destination.is_empty() {
        bail!("--to-node, --class and --size are for --action replace and move");
    } else if action != Action::Move && draft.copy != CopyOptions::default() {
        bail!(
            "--to-zone, --access-mode, --rehash, --cold and --skip-unreadable are for --action move"
        );
    } else if action != Action::Restore && !draft.volumes.is_empty() {
        bail!("--volume is for --action undo");
    } else if action != Action::Replace && draft.in_place {
        bail!("--in-place is for --action replace");
    }
    let mut survey = survey::for_request(session, policies).await?;
    if matches!(action, Action::Move | Action::Restore) && !survey.is_forbidden(Kind::Operation) {
        survey = foreground::suppose(session, Ok(survey), &Image::default(), namespace).await?;
    }
    let (_, mut plan) = planning::forecast(session, &mut survey, draft).await?;
    if args.check_hooks {
        plan.hook_checks = Some(check_hooks::run(session, &survey, &plan).await);
    }
    Ok(plan)
}

async fn of_node(
    session: &Session,
    name: &str,
    event: PlannedEvent,
    policies: &[Policy],
) -> Result<Plan> {
    let mut survey = survey::of_node(session, name, policies).await?;
    let node = survey.world.get::<Node>("", name).cloned();
    let node = node.ok_or_else(|| session.not_found(Kind::Node, name))?;
    let event = match event {
        PlannedEvent::Retire => NodeEvent::Retire,
        PlannedEvent::Drain => NodeEvent::Drain,
        PlannedEvent::Loss => NodeEvent::Loss,
    };
    // A first forecast finds the operations that need dry runs.
    let operations = forecast::of_node(&survey, &node, event).operations;
    reading::rehearse(&mut survey, session, &operations).await;
    reading::read_usage(&mut survey, session, |pod| {
        pod.node.as_deref() == Some(name)
    })
    .await;
    Ok(forecast::of_node(&survey, &node, event))
}
