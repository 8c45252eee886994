//! Changes a StatefulSet's volumeClaimTemplates, and then rolls every replica to match.

use anyhow::Result;

use super::templates::Change;
use super::{Args, failure, recreate};
use crate::cli::draft;
use crate::cli::exit::{Stop, refuse};
use crate::cli::planning;
use crate::cli::reading::Session;
use crate::cli::roll::{self, record};
use reseat_api::{Action, Destination};
use reseat_core::explain::forecast::{Migration, Plan, Survey};
use reseat_core::operation::roll::has_passed;
use reseat_core::operation::storage;
use reseat_core::world::views::Operation;
use reseat_core::world::{Kind, words};

pub struct Prepared {
    /// With the changed StatefulSet.
    survey: Survey,
    change: Option<Change>,
    operations: Vec<Operation>,
    pub plan: Plan,
}

pub async fn run(session: &Session, args: &Args) -> Result<()> {
    let (name, options) = (&args.target.name, args.options);
    recreate::finish_interrupted(session, name, options.dry_run, options.question).await?;
    let Some(survey) = options
        .survey(session, &args.target, Some(&args.image))
        .await?
    else {
        return Ok(());
    };
    let Prepared {
        survey,
        change,
        operations,
        plan,
    } = prepare(session, args, survey).await?;
    let follow = options.follow(session, name);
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
    planning::confirm(&plan, options.output, options.question, &proposal)?;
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

/// It changes nothing.
pub async fn prepare(session: &Session, args: &Args, mut survey: Survey) -> Result<Prepared> {
    let name = &args.target.name;
    let set = roll::find_set(session, &survey.world, name, &args.templates)?;
    let destination = Destination {
        class: args.class.clone(),
        size: args.size.clone(),
        ..Destination::default()
    };
    draft::check_exists(session, &survey, &destination)?;
    let change = Change::to(set, &args.templates, &destination)?;
    let set = change.as_ref().map_or(set, |change| &change.after).clone();
    // A policy's storage overrides the templates, and the flags override both.
    let declared = storage::as_declared(&survey.world, &set);
    let wanted = Change::to(&declared, &args.templates, &destination)?
        .map_or(declared, |change| change.after);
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
        from_class: args.from_class.as_deref(),
    };
    let (specs, skipped) = migration.requests(&survey.world, &wanted);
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

    let title = format!("Migrate {}", words::object(Kind::StatefulSet, name));
    let mut plan = planning::plan(session, &mut survey, &title, &mut operations).await?;
    plan.skipped = skipped;
    if let Some(change) = &change {
        if plan.missing_permissions.is_empty() {
            recreate::rehearse(session, change).await?;
        }
        change.add_to_plan(&mut plan);
    }
    Ok(Prepared {
        survey,
        change,
        operations,
        plan,
    })
}
