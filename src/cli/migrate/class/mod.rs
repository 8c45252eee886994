//! `reseat migrate sc/OLD`: plans every workload that has a PVC of the class, and then moves them in turn.

mod plan;

use std::time::Instant;

use anyhow::{Result, bail, ensure};

use super::report::{ClassMigration, State};
use super::{Args, set};
use crate::cli::draft::Draft;
use crate::cli::exit::{Stop, refuse};
use crate::cli::planning;
use crate::cli::reading::Session;
use crate::cli::roll::RollOptions;
use crate::cli::target::Target;
use reseat_api::{Action, Destination, Duration};
use reseat_core::world::views::Operation;
use reseat_core::world::{Kind, words};

/// What moves one workload.
enum Job {
    /// These claim templates of a StatefulSet.
    Migrate(String, Vec<String>),
    /// PVCs that one pod uses, or none.
    Move(Vec<String>),
    /// An earlier run has begun it.
    Follow(String),
}

struct Migration<'a> {
    args: &'a Args,
    from: &'a str,
    to: &'a str,
}

pub async fn run(session: &Session, args: &Args) -> Result<()> {
    let (from, options, started) = (&*args.target.name, args.options, Instant::now());
    let Some(to) = args.class.as_deref().filter(|to| *to != from) else {
        bail!(Stop::Usage(format!(
            "name the class that replaces {from} with --class"
        )));
    };
    ensure!(
        args.size.is_none() && args.templates.is_empty() && !args.empty && !options.detach,
        Stop::Usage("--size, --template, --empty and --detach are for one StatefulSet".into())
    );
    let migration = Migration { args, from, to };
    let (mut report, mut jobs) = (ClassMigration::new(from, to), Vec::new());
    for namespace in migration.namespaces(session).await? {
        for (workload, job) in migration.plan(&session.within(&namespace)).await? {
            jobs.extend(job.map(|job| (report.workloads.len(), job)));
            report.workloads.push(workload);
        }
    }
    if options.dry_run {
        return options.output.show(&report);
    }
    let mut outcome = Ok(());
    if !jobs.is_empty() {
        let question = format!(
            "Move {} to class {to}, one at a time?",
            words::count(jobs.len(), "workload")
        );
        options
            .question
            .confirm(options.output, &report, &question)?;
    }
    for (index, job) in jobs {
        let workload = &mut report.workloads[index];
        let left = (options.wait_limit.timeout.filter(|limit| !limit.is_zero())).map(|limit| {
            Duration::seconds(
                limit
                    .to_std()
                    .saturating_sub(started.elapsed())
                    .as_secs()
                    .max(1),
            )
        });
        outcome = migration
            .perform(
                &session.within(&workload.namespace),
                job,
                options.for_part(left),
            )
            .await;
        // A class that does not work would otherwise stop every workload in turn.
        if let Err(error) = &outcome {
            (workload.state, workload.message) = (State::Failed, Some(format!("{error:#}")));
            break;
        }
        workload.state = State::Moved;
    }
    options.output.show(&report)?;
    outcome?;
    match report
        .workloads
        .iter()
        .filter(|workload| workload.is_left())
        .count()
    {
        0 => Ok(()),
        left => refuse!(
            "{} could not be moved off class {from}",
            words::count(left, "workload")
        ),
    }
}

impl Migration<'_> {
    fn destination(&self) -> Destination {
        Destination {
            class: Some(self.to.into()),
            ..Destination::default()
        }
    }

    fn draft(&self, claims: &[String]) -> Draft {
        let target = Target::new(Kind::Claim, claims.first().map_or("", String::as_str));
        Draft {
            destination: self.destination(),
            ..Draft::new(Action::Move, target, claims.into())
        }
    }

    fn of_set(&self, name: &str, templates: &[String], options: RollOptions) -> Args {
        Args {
            target: Target::new(Kind::StatefulSet, name),
            templates: templates.into(),
            from_class: Some(self.from.into()),
            options,
            ..self.args.clone()
        }
    }

    async fn perform(&self, session: &Session, job: Job, options: RollOptions) -> Result<()> {
        let survey = async || planning::survey(session, Some(&self.args.image)).await;
        let (survey, operation) = match job {
            Job::Migrate(name, templates) => {
                return set::run(session, &self.of_set(&name, &templates, options)).await;
            }
            Job::Follow(name) => {
                let survey = survey().await?;
                let operation = survey
                    .world
                    .get::<Operation>(&session.namespace, &name)
                    .cloned();
                (
                    survey,
                    operation.ok_or_else(|| session.not_found(Kind::Operation, &name))?,
                )
            }
            Job::Move(claims) => {
                let mut survey = survey().await?;
                let (operation, plan) =
                    planning::forecast(session, &mut survey, self.draft(&claims)).await?;
                planning::confirm(&plan, options.output, options.question, "Move it")?;
                (survey, operation)
            }
        };
        let mut follow = options.follow(session, "");
        follow.subject = operation.spec.subject();
        follow.run(&survey, vec![operation]).await
    }
}
