//! `reseat migrate`: change a StatefulSet's volumeClaimTemplates, then roll every replica to match.

mod failure;
pub mod recreate;
pub mod templates;

use anyhow::Result;

use super::exit::{Stop, refuse};
use super::foreground::Image;
use super::reading::Session;
use super::roll::{self, RollOptions, record};
use super::target::{self, Target};
use super::{draft, request};
use reseat_api::{Action, Destination};
use reseat_core::explain::forecast::Migration;
use reseat_core::operation::roll::has_passed;
use reseat_core::world::{Kind, words};
use templates::Change;

#[derive(clap::Args)]
pub struct Args {
    #[arg(value_name = "STATEFULSET", value_parser = target::of(&[Kind::StatefulSet]))]
    target: Target,
    /// Only this claim template; may be repeated
    #[arg(long = "template", value_name = "NAME", value_parser = target::name)]
    templates: Vec<String>,
    /// The new StorageClass [default: the template's]
    #[arg(long, value_name = "NAME", value_parser = target::name)]
    class: Option<String>,
    /// The new size, such as 500Gi [default: the template's]
    #[arg(long, value_name = "SIZE", value_parser = draft::size)]
    size: Option<String>,
    /// Leave the new volumes empty, for an application that refills them from its peers
    #[arg(long)]
    empty: bool,
    #[command(flatten)]
    image: Image,
    #[command(flatten)]
    options: RollOptions,
}

impl Args {
    fn command(&self) -> String {
        let flags = (self
            .templates
            .iter()
            .map(|name| format!(" --template {name}")))
        .chain(self.class.iter().map(|class| format!(" --class {class}")))
        .chain(self.size.iter().map(|size| format!(" --size {size}")))
        .chain(self.empty.then(|| " --empty".into()));
        format!(
            "migrate sts/{}{}",
            self.target.name,
            flags.collect::<String>()
        )
    }
}

pub async fn run(session: &Session, args: Args) -> Result<()> {
    let (name, options) = (&args.target.name, args.options);
    recreate::finish_interrupted(session, name, options.dry_run, options.question).await?;
    let Some(mut survey) = options
        .survey(session, &args.target, Some(&args.image))
        .await?
    else {
        return Ok(());
    };
    let set = roll::find_set(session, &survey.world, name, &args.templates)?;
    let destination = Destination {
        class: args.class.clone(),
        size: args.size.clone(),
        ..Destination::default()
    };
    draft::check_exists(session, &survey, &destination)?;
    let change = Change::to(set, &args.templates, &destination)?;
    let set = change.as_ref().map_or(set, |change| &change.after).clone();
    let migration = Migration {
        templates: &args.templates,
        action: if args.empty {
            Action::Replace
        } else {
            Action::Move
        },
        // With only --class, an expanded PVC keeps its size.
        shrinks: args.size.is_some() || args.class.is_none(),
        size: args.size.as_deref(),
    };
    let (specs, skipped) = migration.requests(&survey.world, &set);
    // Resuming a stopped migration keeps its name, so that one undo covers both runs.
    let earlier = record::last(&survey.world, &session.namespace, name, |op| {
        op.meta.created >= set.meta.created
    });
    let is_stopped = change.is_none()
        && earlier
            .iter()
            .any(|op| record::is_migration(op) && !has_passed(op));
    let resumed = earlier
        .first()
        .and_then(|op| record::name_of(op))
        .filter(|_| is_stopped)
        .map(String::from);
    survey.suppose(set);
    let mut operations =
        record::draft(&survey, &session.namespace, name, resumed.as_deref(), specs);

    let follow = options.follow(session, name);
    let title = format!("Migrate {}", follow.subject);
    let mut plan = request::plan(session, &mut survey, &title, &mut operations).await?;
    plan.skipped = skipped;
    if let Some(change) = &change {
        if plan.missing_permissions.is_empty() {
            recreate::rehearse(session, change).await?;
        }
        change.add_to_plan(&mut plan);
    }
    if options.dry_run {
        return options.output.show(&plan);
    }
    if operations.is_empty() && change.is_none() {
        plan.skipped
            .iter()
            .try_for_each(|reason| options.say(&format!("Skipped: {reason}.")))?;
        options.say(&format!(
            "There is nothing to do: the PVCs of {name} already match their templates."
        ))?;
        return follow.run(&survey, operations).await;
    }
    let proposal = format!(
        "Migrate {name}, with {}",
        words::count(operations.len(), "replica")
    );
    request::confirm(&plan, options.output, options.question, &proposal)?;
    if let Some(change) = &change {
        recreate::run(session, change, &args.command()).await?;
        options.say(&format!("StatefulSet {name} has its new claim templates."))?;
    }
    match follow.run(&survey, operations).await {
        Err(error) if matches!(error.downcast_ref(), Some(Stop::Refused(_))) => {
            let before = change.is_some().then_some(&survey.world);
            let templates = failure::settle_templates(session, name, before).await?;
            refuse!("{error}{templates}")
        }
        outcome => outcome,
    }
}
