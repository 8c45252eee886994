//! `reseat undo sts/NAME`: stop the StatefulSet's last roll, and restore its old PVs in a new roll.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};

use crate::cli::exit::refuse;
use crate::cli::foreground::{self, Image};
use crate::cli::migrate::templates::Change;
use crate::cli::planning;
use crate::cli::reading::Session;
use crate::cli::request::RequestOptions;
use crate::cli::roll::record;
use crate::cli::target::Target;
use crate::cli::{cancel, migrate, terminal};
use reseat_api::{Action, OperationSpec, Phase};
use reseat_core::explain::forecast::Survey;
use reseat_core::world::views::{Operation, StatefulSet, Volume, VolumePhase};
use reseat_core::world::{Kind, World, words};

const SUCCESSOR_TIMEOUT: Duration = Duration::from_secs(60);

pub async fn run(
    session: &Session,
    set: &Target,
    image: &Image,
    dry_run: bool,
    options: RequestOptions,
) -> Result<()> {
    let (name, subject) = (&set.name, words::object(Kind::StatefulSet, &set.name));
    migrate::recreate::finish_interrupted(session, name, dry_run, options.question).await?;
    if !dry_run {
        let survey = planning::survey(session, Some(image)).await?;
        let mut open = Vec::from_iter(
            record::in_progress(&survey.world, &session.namespace, name)
                .into_iter()
                .cloned(),
        );
        open.retain(|op| op.spec.action == Action::Restore);
        if foreground::instance_for(&survey, &open).is_some() {
            terminal::notify(&format!(
                "The roll of {name} is being undone already; continuing that."
            ));
            return options.follow(session, subject).run(&survey, open).await;
        }
        stop_roll(session, set, &options).await?;
    }
    let mut survey = planning::survey(session, Some(image)).await?;
    let rolled = last_roll(session, &survey.world, name)?;
    let replicas = rolled.chunk_by(|a, b| a.spec.pod == b.spec.pod);
    let undos = replicas
        .filter_map(|attempts| undo_of(&survey, attempts))
        .collect();
    let mut undos = record::draft(&survey, &session.namespace, name, None, undos);
    let present = survey.world.get::<StatefulSet>(&session.namespace, name);
    let was_migrated = |set: &&StatefulSet| {
        rolled
            .iter()
            .any(|op| record::is_migration(op) && op.meta.created >= set.meta.created)
    };
    let templates = present.filter(was_migrated).and_then(Change::revert);
    let expanded = rolled
        .iter()
        .filter(|op| {
            !op.spec.expand.is_empty() && !op.is_dormant() && op.phase() != Phase::Cancelled
        })
        .count();
    if undos.is_empty() && templates.is_none() {
        refuse!("the last roll of {name} has no volume to restore");
    }
    for mut operation in rolled
        .into_iter()
        .filter(|op| op.phase().is_before_commit())
    {
        operation.spec.cancel = true;
        survey.suppose(operation);
    }
    let title = format!("Undo the roll of {subject}");
    let mut plan = planning::plan(session, &mut survey, &title, &mut undos).await?;
    templates
        .iter()
        .for_each(|change| change.add_to_plan(&mut plan));
    if expanded > 0 {
        let replicas = words::count(expanded, "replica");
        (plan.skipped).push(format!(
            "the expanded claims of {replicas} cannot shrink again"
        ));
    }
    if dry_run {
        return options.output.show(&plan);
    }
    let proposal = format!("Restore {} of {name}", words::count(undos.len(), "replica"));
    options.confirm(&plan, &proposal)?;
    if let Some(templates) = templates {
        migrate::recreate::run(session, &templates, &format!("undo {subject}")).await?;
    }
    options.follow(session, subject).run(&survey, undos).await
}

/// The operations of the set's last roll, by ordinal.
fn last_roll(session: &Session, world: &World, set: &str) -> Result<Vec<Operation>> {
    let namespace = &session.namespace;
    let last = |is_undo| {
        record::last(world, namespace, set, |op| {
            (op.spec.action == Action::Restore) == is_undo
        })
    };
    if last(true).iter().any(|op| op.is_open()) {
        let cancel = session.with_namespace(&format!("reseat cancel sts/{set}"));
        refuse!("the roll of {set} is being undone already; to stop that: {cancel}");
    }
    let rolled: Vec<Operation> = last(false).into_iter().cloned().collect();
    ensure!(
        !rolled.is_empty(),
        "there is no record of a roll of {set} in namespace {namespace}; undo its pods one by one"
    );

    Ok(rolled)
}

/// Cancels the rest of the roll. This happens before the confirmation prompt, because the roll
/// would otherwise empty more disks while the user reads. It deletes nothing, and the roll can be
/// resumed.
async fn stop_roll(session: &Session, set: &Target, options: &RequestOptions) -> Result<()> {
    let list = || session.list(&[Kind::Operation]);
    let is_migration = last_roll(session, &list().await?, &set.name)?
        .iter()
        .any(record::is_migration);
    options.question.check_can_ask()?;
    if !cancel::cancel_all(session, set).await?.is_empty() && options.output.is_text() {
        let resume = match is_migration {
            true => "run the same reseat migrate again".into(),
            false => session.with_namespace(&format!("reseat roll {} --resume", set.name)),
        };
        terminal::say(&format!(
            "The rest of the roll is cancelled. To resume it instead: {resume}"
        ))?;
    }
    let rolled = last_roll(session, &list().await?, &set.name)?;
    cancel::finish_without_controller(session, &rolled).await?;
    // An undo records the UID of the replica's pod, so wait for successors that do not exist yet.
    let awaits_successor = |op: &Operation| {
        op.is_open() && op.status.committed_at.is_some() && op.status.successor.is_none()
    };
    let started = Instant::now();
    while started.elapsed() < SUCCESSOR_TIMEOUT
        && last_roll(session, &list().await?, &set.name)?
            .iter()
            .any(awaits_successor)
    {
        tokio::time::sleep(Duration::from_millis(500)).await;
    }
    Ok(())
}

/// The undo for one replica's operations, given oldest first. None if they replaced nothing or were
/// already undone.
fn undo_of(survey: &Survey, attempts: &[Operation]) -> Option<OperationSpec> {
    let mut first_volumes = BTreeMap::new();
    for operation in attempts
        .iter()
        .filter(|op| op.status.committed_at.is_some() && !op.status.rolled_back)
    {
        for pin in &operation.status.claims {
            first_volumes.entry(&pin.name).or_insert(&pin.volume);
        }
    }
    // During Removing the old PVs are still Bound. Include them, so that the plan explains the
    // wait.
    let is_removing = attempts.iter().any(|op| op.phase().is_removing());
    let is_restored = |name: &String| {
        !is_removing
            && (survey.world.get::<Volume>("", name))
                .is_some_and(|pv| pv.phase == VolumePhase::Bound)
    };
    let volumes = first_volumes
        .into_values()
        .flatten()
        .map(|pv| pv.name.clone());
    let volumes: Vec<String> = volumes.filter(|name| !is_restored(name)).collect();
    let replica = &attempts.first()?.spec.pod;
    (!volumes.is_empty()).then(|| OperationSpec {
        volumes,
        ..OperationSpec::new(Action::Restore, replica, "")
    })
}
