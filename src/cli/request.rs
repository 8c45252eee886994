//! `reseat replace`, `move`, `delete` and a single `undo`: show the plan, ask, and create one operation.

use std::slice;

use anyhow::{Context, Result};

use super::draft::{CopyOptions, Draft, NewVolumes};
use super::exit::refuse;
use super::follow::{Follow, WaitLimit};
use super::foreground::{self, Image};
use super::reading::{Session, survey};
use super::target::{self, Target};
use super::terminal::{self, Output, Question};
use super::{operations, planning, rescue};
use reseat_api::{Action, keys};
use reseat_core::explain::forecast::{Plan, Survey};
use reseat_core::operation::describe_subject;
use reseat_core::world::Kind;
use reseat_core::world::views::Operation;

#[derive(clap::Args)]
pub struct Args {
    /// The pod; or pvc/NAME for only that claim of its pod, or deploy/NAME for its one pod
    #[arg(value_name = "POD", value_parser = target::of(target::REPLICA))]
    target: Target,
    /// Only this claim of the pod; may be repeated
    #[arg(long = "claim", value_name = "NAME", value_parser = target::name)]
    claims: Vec<String>,
    #[command(flatten)]
    new_volumes: NewVolumes,
    /// Have the agent wipe the volumes and use them again; there is NO UNDO
    #[arg(long, conflicts_with = "NewVolumes")]
    in_place: bool,
    /// Only show the plan
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    options: RequestOptions,
}

#[derive(clap::Args)]
pub struct MoveArgs {
    /// The pod, which need not exist; or pvc/NAME for only that claim, or deploy/NAME for its one pod
    #[arg(value_name = "POD", value_parser = target::of(target::REPLICA))]
    target: Target,
    /// Only this claim of the pod; may be repeated
    #[arg(long = "claim", value_name = "NAME", value_parser = target::name)]
    claims: Vec<String>,
    #[command(flatten)]
    new_volumes: NewVolumes,
    #[command(flatten)]
    copy: CopyOptions,
    #[command(flatten)]
    image: Image,
    /// Only show the plan
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    options: RequestOptions,
}

#[derive(clap::Args)]
pub struct DeleteArgs {
    #[arg(value_name = "POD", value_parser = target::of(&[Kind::Pod, Kind::Deployment]))]
    target: Target,
    #[command(flatten)]
    options: RequestOptions,
}

#[derive(clap::Args)]
pub struct RequestOptions {
    #[command(flatten)]
    pub question: Question,
    /// Show progress until the operation ends; --timeout implies it
    #[arg(long)]
    wait: bool,
    #[command(flatten)]
    wait_limit: WaitLimit,
    #[command(flatten)]
    pub output: Output,
}

pub async fn replace(session: &Session, args: Args) -> Result<()> {
    let draft = Draft {
        destination: args.new_volumes.into(),
        in_place: args.in_place,
        ..Draft::new(Action::Replace, args.target, args.claims)
    };
    run(session, draft, None, args.dry_run, args.options).await
}

pub async fn move_data(session: &Session, args: MoveArgs) -> Result<()> {
    let draft = Draft {
        destination: args.new_volumes.into(),
        copy: args.copy,
        ..Draft::new(Action::Move, args.target, args.claims)
    };
    run(
        session,
        draft,
        Some(&args.image),
        args.dry_run,
        args.options,
    )
    .await
}

pub async fn delete(session: &Session, args: DeleteArgs) -> Result<()> {
    let draft = Draft::new(Action::Delete, args.target, Vec::new());
    run(session, draft, None, false, args.options).await
}

pub async fn run(
    session: &Session,
    draft: Draft,
    image: Option<&Image>,
    dry_run: bool,
    options: RequestOptions,
) -> Result<()> {
    let mut survey = planning::survey(session, image).await?;
    if let Some(open) = interrupted(session, &survey, &draft)? {
        let (name, phase) = (&open.meta.name, open.phase().as_str());
        if dry_run {
            refuse!("operation {name} is {phase}; without --dry-run, this command continues it");
        }
        terminal::notify(&format!("Operation {name} is {phase}; continuing it."));
        return options
            .follow(session, open.spec.subject())
            .run(&survey, vec![open.clone()])
            .await;
    }
    let (operation, plan) = planning::forecast(session, &mut survey, draft).await?;
    if let Some(open) = rescue::open_move(&survey.world, &operation) {
        return rescue::run(session, &survey, open, dry_run, options).await;
    }
    if dry_run {
        return options.output.show(&plan);
    }
    let spec = &operation.spec;
    if spec.action == Action::Restore && spec.pod_uid.is_empty() && spec.volumes.is_empty() {
        // An undo without a pod must name its PV, and finding that needs the list of PVs.
        survey::require(&survey, &[Kind::Volume]).context("name the volume with --volume")?;
    }
    let proposal = format!("{:?} {}", spec.action, describe_subject(spec));
    options.confirm(&plan, &proposal)?;
    let follow = options.follow(session, spec.subject());
    follow.run(&survey, vec![operation]).await
}

/// With no controller, the open operation that an earlier run of this command has left.
fn interrupted<'a>(
    session: &Session,
    survey: &'a Survey,
    draft: &Draft,
) -> Result<Option<&'a Operation>> {
    let mut open = operations::matching(session, &survey.world, &draft.target).unwrap_or_default();
    open.retain(|op| {
        op.is_open()
            && op.spec.roll.is_none()
            && foreground::instance_for(survey, slice::from_ref(op)).is_some()
    });
    let adds_approval =
        |op: &Operation| draft.copy.skip_unreadable && !op.spec.approves(keys::SKIP_UNREADABLE);
    if let Some(same) = open.iter().find(|op| draft.repeats(op)) {
        return Ok(Some(*same).filter(|op| !(adds_approval(op) && op.is_copying())));
    }
    match open
        .iter()
        .find(|op| op.phase().holds_replica() && !(adds_approval(op) && op.is_copying()))
    {
        Some(other) => refuse!(
            "operation {} on it has not finished; run its command again with the same flags, or cancel it: {}",
            other.meta.name,
            session.with_namespace(&format!("reseat cancel podop/{}", other.meta.name))
        ),
        None => Ok(None),
    }
}

impl RequestOptions {
    pub fn confirm(&self, plan: &Plan, proposal: &str) -> Result<()> {
        planning::confirm(plan, self.output, self.question, proposal)
    }

    pub fn follow<'a>(&self, session: &'a Session, subject: String) -> Follow<'a> {
        let wait = (self.wait || self.wait_limit.timeout.is_some()).then_some(self.wait_limit);
        Follow {
            session,
            output: self.output,
            wait,
            subject,
        }
    }
}
