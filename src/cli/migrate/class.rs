//! `reseat migrate sc/OLD`: plans every workload that has a PVC of the class, and then moves them in turn.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Instant;

use anyhow::{Result, bail, ensure};

use super::report::{ClassMigration, State, Workload};
use super::templates::Change;
use super::{Args, recreate, set};
use crate::cli::draft::{self, Draft};
use crate::cli::exit::{Stop, refuse};
use crate::cli::reading::Session;
use crate::cli::request;
use crate::cli::roll::{RollOptions, record};
use crate::cli::target::Target;
use reseat_api::{Action, Destination, Duration};
use reseat_core::explain::forecast::{Outcome, Plan, Survey};
use reseat_core::operation::Subject;
use reseat_core::operation::storage::Declaration;
use reseat_core::world::views::{Claim, Operation, Pod, StatefulSet, split_ordinal};
use reseat_core::world::{Kind, Read, World, words};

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
    fn is_old(&self, claim: &Claim) -> bool {
        claim.request.class_name() == self.from
            && claim.meta.mover_of().is_none()
            && !claim.meta.deleting
    }

    /// Whether it is a move to the new class that has not ended.
    fn is_under_way(&self, operation: &Operation) -> bool {
        let (spec, pins) = (&operation.spec, &operation.status.claims);
        let mut names = spec.claims.iter().chain(pins.iter().map(|pin| &pin.name));
        operation.is_open()
            && operation.is_move()
            && !spec.trigger.is_automatic()
            && names.any(|name| spec.destination.class_of(name) == Some(self.to))
    }

    async fn namespaces(&self, session: &Session) -> Result<BTreeSet<String>> {
        let scope = session.namespace_or_all(self.args.all_namespaces);
        if !self.args.all_namespaces {
            session.check_namespace_exists(scope).await?;
        }
        let world = session
            .read(&[Kind::Claim, Kind::StatefulSet].map(|kind| Read::all(kind, scope)))
            .await?;
        // The CRDs need not be installed.
        let operations = session
            .read(&[Read::all(Kind::Operation, scope)])
            .await
            .unwrap_or_default();
        let claims = world
            .all::<Claim>(scope)
            .filter(|pvc| self.is_old(pvc))
            .map(|pvc| &pvc.meta);
        let sets = (world.all::<StatefulSet>(scope)).filter(|set| {
            set.claim_templates
                .iter()
                .any(|template| self.is_old(template))
        });
        let open = operations
            .all::<Operation>(scope)
            .filter(|op| self.is_under_way(op));
        let metas = claims
            .chain(sets.map(|set| &set.meta))
            .chain(open.map(|op| &op.meta));
        let namespaces = BTreeSet::from_iter(metas.map(|meta| meta.namespace.to_string()));
        if namespaces.is_empty()
            && session
                .read(&[Read::one(Kind::Class, "", self.from)])
                .await
                .is_ok_and(|world| world.object(Kind::Class, "", self.from).is_none())
        {
            return Err(session.not_found(Kind::Class, self.from));
        }
        Ok(namespaces)
    }

    async fn plan(&self, session: &Session) -> Result<Vec<(Workload, Option<Job>)>> {
        self.recreate_deleted_sets(session).await?;
        let survey = request::survey(session, Some(&self.args.image)).await?;
        draft::check_exists(session, &survey, &self.destination())?;
        let (world, namespace) = (&survey.world, &*session.namespace);
        let mut left = BTreeMap::from_iter(
            world
                .all::<Claim>(namespace)
                .filter(|pvc| self.is_old(pvc))
                .map(|pvc| (&*pvc.meta.name, pvc)),
        );
        let mut planned = Vec::new();
        for operation in world
            .all::<Operation>(namespace)
            .filter(|op| self.is_under_way(op) && op.spec.roll.is_none())
        {
            let claims = Vec::from_iter(
                operation
                    .status
                    .claims
                    .iter()
                    .filter_map(|pin| left.remove(&*pin.name)),
            );
            let workload = Workload::new(
                namespace,
                words::object(Kind::Operation, &operation.meta.name),
                &claims,
            );
            planned.push((workload, Some(Job::Follow(operation.meta.name.to_string()))));
        }
        for set in world.all::<StatefulSet>(namespace) {
            planned.extend(self.plan_set(session, &survey, set, &mut left).await?);
        }
        while let Some((_, first)) = left.pop_first() {
            let subject = Subject::of_claim(world, first);
            let claims = Vec::from_iter(
                [first].into_iter().chain(
                    subject
                        .claims
                        .iter()
                        .filter_map(|name| left.remove(&**name)),
                ),
            );
            let name = match &*subject.replica {
                "" => words::object(Kind::Claim, &first.meta.name),
                pod => words::object(Kind::Pod, pod),
            };
            let (mut workload, names) = (
                Workload::new(namespace, name, &claims),
                Vec::from_iter(claims.iter().map(|pvc| pvc.meta.name.to_string())),
            );
            match request::forecast(session, &mut survey.clone(), self.draft(&names)).await {
                Ok((_, plan)) => workload.take(plan),
                Err(error) => workload.skip(format!("{error:#}")),
            }
            let job = (workload.state == State::Planned).then_some(Job::Move(names));
            planned.push((workload, job));
        }
        Ok(planned)
    }

    /// Takes from `left` the PVCs that it accounts for. Those of a StatefulSet that cannot be recreated stay
    /// there, and are moved by themselves.
    async fn plan_set(
        &self,
        session: &Session,
        survey: &Survey,
        set: &StatefulSet,
        left: &mut BTreeMap<&str, &Claim>,
    ) -> Result<Option<(Workload, Option<Job>)>> {
        let (world, namespace, name) = (&survey.world, &set.meta.namespace, &set.meta.name);
        let claims_of = |template: &Claim| {
            let stem = format!("{}-{name}", template.meta.name);
            Vec::from_iter(left.values().copied().filter(|pvc| {
                split_ordinal(&pvc.meta.name).is_some_and(|(other, _)| other == stem)
            }))
        };
        let templates = Vec::from_iter(set.claim_templates.iter().filter(|template| {
            self.is_old(template)
                || template
                    .request
                    .class
                    .as_deref()
                    .is_none_or(|class| class == self.to)
                    && !claims_of(template).is_empty()
        }));
        let is_rolling = record::in_progress(world, namespace, name)
            .into_iter()
            .any(|op| self.is_under_way(op));
        let declared = declared_templates(world, set);
        let by_policy = Vec::from_iter(declared.iter().flat_map(|template| claims_of(template)));
        let templates = Vec::from_iter(
            templates
                .into_iter()
                .filter(|template| !declared.contains(template)),
        );
        let claims = Vec::from_iter(templates.iter().flat_map(|template| claims_of(template)));
        let mut workload = Workload::new(
            namespace,
            words::object(Kind::StatefulSet, name),
            &[&claims[..], &by_policy].concat(),
        );
        let names = Vec::from_iter(
            templates
                .iter()
                .map(|template| template.meta.name.to_string()),
        );
        let mut moved_alone = false;
        if !by_policy.is_empty() {
            workload.skip(format!("its policy declares the class, so the controller moves it; set class: {} in spec.storage", self.to));
        } else if names.is_empty() && !is_rolling {
            return Ok(None);
        } else if !is_rolling {
            match set::prepare(
                session,
                &self.of_set(name, &names, self.args.options),
                survey.clone(),
            )
            .await
            {
                Ok(prepared) => workload.take(prepared.plan),
                Err(error) => {
                    moved_alone = matches!(error.downcast_ref(), Some(Stop::Refused(_)));
                    workload.skip(format!("{error:#}"));
                }
            }
        }
        if moved_alone {
            let change = Change::to(set, &names, &self.destination())?;
            workload.manifest_changes = change.iter().flat_map(Change::manifest_changes).collect();
            workload.only_templates();
        } else {
            claims
                .iter()
                .chain(&by_policy)
                .for_each(|pvc| _ = left.remove(&*pvc.meta.name));
        }
        let job = (workload.state == State::Planned).then(|| Job::Migrate(name.to_string(), names));
        Ok(Some((workload, job)))
    }

    /// An interrupted run may have deleted a StatefulSet, and left its pods without an owner.
    async fn recreate_deleted_sets(&self, session: &Session) -> Result<()> {
        let (world, options) = (
            session.list(&[Kind::Pod, Kind::Claim]).await?,
            self.args.options,
        );
        let orphans = (world.all::<Pod>(&session.namespace)).filter(|pod| {
            pod.meta.owner.is_none() && world.claims_of(pod).any(|pvc| self.is_old(pvc))
        });
        for name in
            BTreeSet::from_iter(orphans.filter_map(|pod| Some(split_ordinal(&pod.meta.name)?.0)))
        {
            recreate::finish_interrupted(session, name, options.dry_run, options.question).await?;
        }
        Ok(())
    }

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
        let survey = async || request::survey(session, Some(&self.args.image)).await;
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
                    request::forecast(session, &mut survey, self.draft(&claims)).await?;
                request::confirm(&plan, options.output, options.question, "Move it")?;
                (survey, operation)
            }
        };
        let mut follow = options.follow(session, "");
        follow.subject = operation.spec.subject();
        follow.run(&survey, vec![operation]).await
    }
}

/// The claim templates whose class a policy declares.
fn declared_templates<'a>(world: &World, set: &'a StatefulSet) -> Vec<&'a Claim> {
    let subject = Subject::of_replica(
        world,
        &set.meta.namespace,
        &set.pod_name(set.ordinals.start),
    );
    let declares = |template: &&Claim| {
        subject.consent().is_some_and(|consent| {
            Declaration::of(consent.policy, Some(template), "")
                .class
                .is_some()
        })
    };
    set.claim_templates.iter().filter(declares).collect()
}

impl Workload {
    /// A plan that is blocked would keep all later workloads waiting.
    fn take(&mut self, plan: Plan) {
        let problem = plan
            .pods
            .iter()
            .filter(|pod| pod.outcome >= Outcome::Blocked)
            .max_by_key(|pod| pod.outcome);
        if let Some(pod) = problem {
            self.skip(format!(
                "{}: {}",
                pod.reason.as_deref().unwrap_or_default(),
                pod.message.as_deref().unwrap_or_default()
            ));
        } else if !plan.missing_permissions.is_empty() {
            self.skip(format!(
                "you may not {}",
                plan.missing_permissions.join("; ")
            ));
        } else if !plan.skipped.is_empty() && plan.operations.is_empty() {
            self.skip(plan.skipped.join("; "));
        } else {
            self.claims_left = plan.skipped;
            self.manifest_changes = plan.manifest_changes;
            self.warnings = plan
                .cautions
                .into_iter()
                .map(|caution| caution.message)
                .chain(plan.warnings)
                .chain(plan.without_controller)
                .collect();
        }
    }
}
