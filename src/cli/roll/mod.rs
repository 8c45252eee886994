//! `reseat roll`: replace every replica of a StatefulSet, one at a time. `migrate` and `undo` share
//! this module.

pub mod progress;
pub mod record;

use anyhow::{Result, bail, ensure};

use super::cancel;
use super::exit::refuse;
use super::follow::{Follow, WaitLimit};
use super::foreground::Image;
use super::planning;
use super::reading::Session;
use super::target::{self, Target};
use super::terminal::{self, Output, Question};
use reseat_api::{Action, Duration, OperationSpec};
use reseat_core::explain::forecast::Survey;
use reseat_core::operation::roll::{self, Roll};
use reseat_core::world::views::{Operation, StatefulSet};
use reseat_core::world::{Kind, Text, World, words};

#[derive(clap::Args)]
pub struct Args {
    #[arg(value_name = "STATEFULSET", value_parser = target::of(&[Kind::StatefulSet]))]
    target: Target,
    /// Only the claims from this claim template; may be repeated
    #[arg(long = "template", value_name = "NAME", value_parser = target::name)]
    templates: Vec<String>,
    /// Have the agent wipe each volume and use it again; there is NO UNDO
    #[arg(long)]
    in_place: bool,
    /// Resume a roll that stopped, skipping the replicas that it has replaced
    #[arg(long)]
    resume: bool,
    #[command(flatten)]
    options: RollOptions,
}

#[derive(Clone, Copy, clap::Args)]
pub struct RollOptions {
    /// Only show the plan
    #[arg(long)]
    pub dry_run: bool,
    /// Return once the roll has begun
    #[arg(long, conflicts_with = "timeout")]
    pub detach: bool,
    /// Accepted as for other commands; this one waits unless it has --detach
    #[arg(long, conflicts_with = "detach")]
    wait: bool,
    #[command(flatten)]
    pub question: Question,
    #[command(flatten)]
    pub wait_limit: WaitLimit,
    #[command(flatten)]
    pub output: Output,
}

impl RollOptions {
    /// For one part of a larger job, which has been confirmed and has its own report.
    pub fn for_part(self, timeout: Option<Duration>) -> Self {
        Self {
            question: Question::ANSWERED,
            wait_limit: WaitLimit { timeout },
            output: self.output.only_text(),
            ..self
        }
    }

    pub fn follow<'a>(self, session: &'a Session, set: &str) -> Follow<'a> {
        Follow {
            session,
            output: self.output,
            wait: (!self.detach).then_some(self.wait_limit),
            subject: words::object(Kind::StatefulSet, set),
        }
    }

    pub fn say(self, text: &str) -> Result<()> {
        match self.output.is_text() {
            true => terminal::say(text),
            false => Ok(()),
        }
    }

    /// Surveys the namespace for a new roll. If a roll is in progress, follows it and returns None.
    pub async fn survey(
        self,
        session: &Session,
        set: &Target,
        image: Option<&Image>,
    ) -> Result<Option<Survey>> {
        let (survey, name) = (planning::survey(session, image).await?, &set.name);
        let open = record::in_progress(&survey.world, &session.namespace, name);
        let Some(first) = open.first() else {
            return Ok(Some(survey));
        };
        // The command that created this roll was interrupted, so cancel it and start again.
        if !self.dry_run
            && Roll::of(&survey.world, first).is_some_and(|roll| roll.is_partly_created())
        {
            cancel::cancel_all(session, set).await?;
            return planning::survey(session, image).await.map(Some);
        }
        if self.dry_run || self.detach {
            refuse!("a roll of {name} is in progress");
        }
        self.say(&format!("A roll of {name} is in progress; following it."))?;
        self.follow(session, name)
            .run(&survey, open.into_iter().cloned().collect())
            .await?;
        Ok(None)
    }
}

pub async fn run(session: &Session, args: Args) -> Result<()> {
    let (name, options) = (&args.target.name, args.options);
    let Some(mut survey) = options.survey(session, &args.target, None).await? else {
        return Ok(());
    };
    let set = find_set(session, &survey.world, name, &args.templates)?;
    let earlier = match args.resume {
        true => stopped_roll(&survey.world, set)?,
        false => Vec::new(),
    };
    let (specs, skipped) = replacements(&survey.world, set, &args, &earlier);
    let resumed = earlier.first().and_then(|op| record::name_of(op));
    let mut operations = record::draft(&survey, &session.namespace, name, resumed, specs);
    if operations.is_empty() {
        let cause = skipped
            .first()
            .map_or(String::new(), |why| format!(": {why}"));
        bail!("StatefulSet {name} has no replica left to replace{cause}");
    }
    let follow = options.follow(session, name);
    let title = format!("Roll {}", follow.subject);
    let mut plan = planning::plan(session, &mut survey, &title, &mut operations).await?;
    plan.skipped = skipped;
    if options.dry_run {
        return options.output.show(&plan);
    }
    let proposal = format!(
        "Replace {} of {name}",
        words::count(operations.len(), "replica")
    );
    planning::confirm(&plan, options.output, options.question, &proposal)?;
    follow.run(&survey, operations).await
}

/// The StatefulSet, which must have all of these claim templates.
pub fn find_set<'a>(
    session: &Session,
    world: &'a World,
    name: &str,
    templates: &[String],
) -> Result<&'a StatefulSet> {
    let set = world.get::<StatefulSet>(&session.namespace, name);
    let set = set.ok_or_else(|| session.not_found(Kind::StatefulSet, name))?;
    for template in templates {
        let is_known = (set.claim_templates.iter()).any(|pvc| pvc.meta.name == *template);
        ensure!(
            is_known,
            "StatefulSet {name} has no claim template {template}"
        );
    }
    Ok(set)
}

fn stopped_roll<'a>(world: &'a World, set: &StatefulSet) -> Result<Vec<&'a Operation>> {
    let (meta, name) = (&set.meta, &set.meta.name);
    let last = record::last(world, &meta.namespace, name, |op| {
        op.meta.created >= meta.created
    });
    match last.first() {
        None => bail!("there is no record of a roll of {name} to resume"),
        Some(op) if op.spec.action == Action::Restore => {
            bail!("the last roll of {name} was undone; begin a new one, without --resume")
        }
        Some(op) if record::is_migration(op) => {
            bail!("the last roll of {name} was a migration; run reseat migrate again to resume it")
        }
        Some(_) => Ok(last),
    }
}

/// Returns a spec for each replica to replace, and a message for each pod or PVC that is skipped.
fn replacements(
    world: &World,
    set: &StatefulSet,
    args: &Args,
    earlier: &[&Operation],
) -> (Vec<OperationSpec>, Vec<String>) {
    let (namespace, mut specs, mut skipped) = (&set.meta.namespace, Vec::new(), Vec::new());
    let resumed = earlier.first().and_then(|op| record::name_of(op));
    let has_keep = |kind, name: &str| {
        let object = world.object(kind, namespace, name);
        object.is_some_and(|object| object.meta().has_keep())
    };
    for pod in set.ordinals.clone().map(|ordinal| set.pod_name(ordinal)) {
        let attempts: Vec<&Operation> = (world.operations_on(namespace, &Text::from(&pod)))
            .filter(|op| resumed.is_some() && record::name_of(op) == resumed)
            .collect();
        if attempts.iter().any(|op| roll::has_passed(op)) {
            continue;
        }
        if has_keep(Kind::Pod, &pod) {
            skipped.push(format!("pod {pod} has the annotation reseat.dev/keep"));
            continue;
        }
        // The replica may be done already, with its finished operation pruned.
        if args.resume && attempts.is_empty() {
            skipped.push(format!(
                "replica {pod} has no operation in the roll that stopped"
            ));
            continue;
        }
        let pvc_name = |template: &str| format!("{template}-{pod}");
        let named = match attempts.first() {
            Some(stopped) if args.templates.is_empty() => stopped.spec.claims.clone(),
            _ => args.templates.iter().map(|name| pvc_name(name)).collect(),
        };
        let (kept, replaced): (Vec<String>, Vec<String>) = (set.claim_templates.iter())
            .map(|template| pvc_name(&template.meta.name))
            .filter(|pvc| named.is_empty() || named.contains(pvc))
            .partition(|pvc| has_keep(Kind::Claim, pvc));
        for pvc in &kept {
            skipped.push(format!("claim {pvc} has the annotation reseat.dev/keep"));
        }
        if !replaced.is_empty() || kept.is_empty() {
            specs.push(OperationSpec {
                claims: if named.is_empty() { named } else { replaced },
                in_place: args.in_place || earlier.iter().any(|op| op.spec.in_place),
                ..OperationSpec::new(Action::Replace, &pod, "")
            });
        }
    }
    (specs, skipped)
}
