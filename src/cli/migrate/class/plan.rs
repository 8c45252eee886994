//! Finds the workloads that have a PVC of the class, and plans each.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;

use super::{Job, Migration};
use crate::cli::draft::{self};
use crate::cli::exit::Stop;
use crate::cli::migrate::report::{State, Workload};
use crate::cli::migrate::templates::Change;
use crate::cli::migrate::{recreate, set};
use crate::cli::planning;
use crate::cli::reading::Session;
use crate::cli::roll::record;
use reseat_core::explain::forecast::Survey;
use reseat_core::operation::Subject;
use reseat_core::operation::storage::Declaration;
use reseat_core::world::views::{Claim, Operation, Pod, StatefulSet, split_ordinal};
use reseat_core::world::{Kind, Read, World, words};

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

    pub(super) async fn namespaces(&self, session: &Session) -> Result<BTreeSet<String>> {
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

    pub(super) async fn plan(&self, session: &Session) -> Result<Vec<(Workload, Option<Job>)>> {
        self.recreate_deleted_sets(session).await?;
        let survey = planning::survey(session, Some(&self.args.image)).await?;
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
            match planning::forecast(session, &mut survey.clone(), self.draft(&names)).await {
                Ok((_, plan)) => workload.record_plan(plan),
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
            let is_of_it = |pvc: &&Claim| {
                set.template_of_claim(&pvc.meta.name)
                    .is_some_and(|(_, its)| its.meta.name == template.meta.name)
            };
            Vec::from_iter(left.values().copied().filter(is_of_it))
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
                Ok(prepared) => workload.record_plan(prepared.plan),
                Err(error) => {
                    moved_alone = matches!(error.downcast_ref(), Some(Stop::Refused(_)));
                    workload.skip(format!("{error:#}"));
                }
            }
        }
        if moved_alone {
            let change = Change::to(set, &names, &self.destination())?;
            workload.manifest_changes = change.iter().flat_map(Change::manifest_changes).collect();
            workload.note_templates_unchanged();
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
