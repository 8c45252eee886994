//! `reseat undo sts/NAME`: stop the set's last roll, and put its old volumes back in another.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};

use super::record;
use crate::cli::exit::refuse;
use crate::cli::migrate::templates::Change;
use crate::cli::reading::Session;
use crate::cli::request::{self, RequestOptions};
use crate::cli::target::Target;
use crate::cli::{cancel, migrate, terminal};
use reseat_api::{Action, OperationSpec, Phase};
use reseat_core::explain::forecast::Survey;
use reseat_core::world::views::{Operation, StatefulSet, Volume, VolumePhase};
use reseat_core::world::{Kind, World, words};

const SUCCESSOR_WITHIN: Duration = Duration::from_secs(60);

pub async fn run(
    session: &Session,
    set: &Target,
    dry_run: bool,
    options: RequestOptions,
) -> Result<()> {
    let (name, subject) = (&set.name, words::object(Kind::StatefulSet, &set.name));
    migrate::recreate::finish_earlier(session, name, dry_run, options.question).await?;
    if !dry_run {
        stop_roll(session, set, &options).await?;
    }
    let mut survey = request::survey(session).await?;
    let rolled = last_roll(session, &survey.world, name)?;
    let replicas = rolled.chunk_by(|a, b| a.spec.pod == b.spec.pod);
    let undos = replicas.filter_map(|it| undo_of(&survey, it)).collect();
    let mut undos = record::draft(&survey, &session.namespace, name, None, undos);
    let present = survey.world.get::<StatefulSet>(&session.namespace, name);
    let has_changed_it = |set: &&StatefulSet| {
        rolled
            .iter()
            .any(|it| record::is_migration(it) && it.meta.created >= set.meta.created)
    };
    let templates = present.filter(has_changed_it).and_then(Change::back);
    let expanded = rolled
        .iter()
        .filter(|it| {
            !it.spec.expand.is_empty() && !it.is_dormant() && it.phase() != Phase::Cancelled
        })
        .count();
    if undos.is_empty() && templates.is_none() {
        refuse!("the last roll of {name} has no volume to put back");
    }
    for mut operation in rolled
        .into_iter()
        .filter(|it| it.phase().is_before_commit())
    {
        operation.spec.cancel = true;
        survey.suppose(operation);
    }
    let title = format!("Undo the roll of {subject}");
    let mut plan = request::plan(session, &mut survey, &title, &mut undos).await;
    templates.iter().for_each(|it| it.tell(&mut plan));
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
    options.follow(session, subject).run(undos).await
}

/// The operations of the set's last roll, by ordinal.
fn last_roll(session: &Session, world: &World, set: &str) -> Result<Vec<Operation>> {
    let namespace = &session.namespace;
    let last = |is_undo| {
        record::last(world, namespace, set, |it| {
            (it.spec.action == Action::Restore) == is_undo
        })
    };
    if last(true).iter().any(|it| it.is_open()) {
        let cancel = session.hint(&format!("reseat cancel sts/{set}"));
        refuse!("the roll of {set} is being undone already; to stop that: {cancel}");
    }
    let rolled: Vec<Operation> = last(false).into_iter().cloned().collect();
    ensure!(
        !rolled.is_empty(),
        "there is no record of a roll of {set} in namespace {namespace}; undo its pods one by one"
    );

    Ok(rolled)
}

/// Comes before the question, because a roll that goes on would empty more disks while a person
/// reads. It deletes nothing, and the roll can be resumed.
async fn stop_roll(session: &Session, set: &Target, options: &RequestOptions) -> Result<()> {
    let list = || session.list(&[Kind::Operation]);
    let is_migration = last_roll(session, &list().await?, &set.name)?
        .iter()
        .any(record::is_migration);
    options.question.check_answerable()?;
    if !cancel::all_in_time(session, set).await?.is_empty() && options.output.is_text() {
        let resume = match is_migration {
            true => "run the same reseat migrate again".into(),
            false => session.hint(&format!("reseat roll {} --resume", set.name)),
        };
        terminal::say(&format!(
            "The rest of the roll is cancelled. To go on with it instead: {resume}"
        ))?;
    }
    // An undo pins the replica's pod, so one that is between two pods gets a moment.
    let is_between_pods = |it: &Operation| {
        it.is_open() && it.status.committed_at.is_some() && it.status.successor.is_none()
    };
    let started = Instant::now();
    while started.elapsed() < SUCCESSOR_WITHIN
        && last_roll(session, &list().await?, &set.name)?
            .iter()
            .any(is_between_pods)
    {
        tokio::time::sleep(Duration::from_millis(500)).await;
    }
    Ok(())
}

/// For one replica's operations, oldest first. None if they have replaced nothing, or have been undone.
fn undo_of(survey: &Survey, tries: &[Operation]) -> Option<OperationSpec> {
    let mut first_volumes = BTreeMap::new();
    for operation in tries.iter().filter(|it| it.status.committed_at.is_some()) {
        for pin in &operation.status.claims {
            first_volumes.entry(&pin.name).or_insert(&pin.volume);
        }
    }
    // While one is Removing they are still bound, and the plan says why it is too early.
    let is_early = tries.iter().any(|it| it.phase().is_removing());
    let is_back = |name: &String| {
        !is_early
            && (survey.world.get::<Volume>("", name))
                .is_some_and(|it| it.phase == VolumePhase::Bound)
    };
    let volumes = first_volumes
        .into_values()
        .flatten()
        .map(|it| it.name.clone());
    let volumes: Vec<String> = volumes.filter(|name| !is_back(name)).collect();
    let replica = &tries.first()?.spec.pod;
    (!volumes.is_empty()).then(|| OperationSpec {
        volumes,
        ..OperationSpec::new(Action::Restore, replica, "")
    })
}
