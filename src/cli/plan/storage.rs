//! `reseat plan -f` by itself: what a policy's `spec.storage` would do once the file is applied.

use anyhow::{Context, Result};

use crate::cli::planning;
use crate::cli::reading::{self, Session, survey};
use crate::cli::roll::record;
use reseat_core::explain::forecast::{Outcome, Plan, PodOutcome, Survey};
use reseat_core::operation::Group;
use reseat_core::operation::storage::Review;
use reseat_core::world::views::{Claim, Policy};
use reseat_core::world::{Inputs, Readings, Settings};

pub async fn plan(session: &Session, policy: &Policy, all: &[Policy]) -> Result<Plan> {
    let (namespace, name) = (&policy.meta.namespace, &policy.meta.name);
    let session = &session.within(namespace);
    session.check_namespace_exists(namespace).await?;
    let mut survey = survey::of(session, &[namespace], all).await?;
    reading::read_usage(&mut survey, session, |pod| policy.selects(&pod.meta.labels)).await;
    let mut policy = survey
        .world
        .get::<Policy>(namespace, name)
        .context("the policy is not part of the plan")?
        .clone();
    let installation = survey.installation(&policy.spec.controller_id);
    let settings = installation.map_or_else(Settings::default, |found| found.settings.clone());
    let lacks_prometheus =
        installation.is_some_and(|found| found.are_settings_known) && !settings.reads_usage;
    let review = review(&survey, &policy, settings);
    policy.status.storage = review
        .as_ref()
        .map(|review| Box::new(review.status.clone()));
    survey.suppose(policy);

    let (rollout, growth) = review.map_or((None, None), |review| (review.rollout, review.growth));
    let (specs, problems) =
        rollout.map_or_else(Default::default, |part| (part.needed, part.problems));
    // As a roll, because the controller takes one replica at a time.
    let mut operations = record::draft(&survey, namespace, name, None, specs);
    let mut plan =
        planning::plan(session, &mut survey, "Apply the storage", &mut operations).await?;
    plan.title = format!("Apply the storage of policy {name} in namespace {namespace}");
    for problem in problems {
        plan.outcome = plan.outcome.max(Outcome::Blocked);
        plan.pods.push(PodOutcome {
            namespace: namespace.clone(),
            name: name.clone(),
            policy: Some(name.clone()),
            outcome: Outcome::Blocked,
            reason: Some(problem.reason.into()),
            message: Some(problem.message),
            is_stateless: false,
        });
    }
    plan.sole_namespace = Some(namespace.clone());
    for spec in growth.iter().flat_map(|part| &part.needed) {
        let expanded = spec
            .expand
            .iter()
            .map(|pvc| (&pvc.name, Some(&pvc.size), "in place"));
        let moved = spec
            .destination
            .claims
            .iter()
            .map(|pvc| (&pvc.name, pvc.size.as_ref(), "by a move"));
        plan.differences
            .extend(expanded.chain(moved).filter_map(|(claim, size, how)| {
                Some(format!(
                    "claim {claim} is past grow.at, and grows to {} {how}",
                    size?
                ))
            }));
    }
    let problems = growth
        .iter()
        .flat_map(|part| &part.problems)
        .filter(|problem| problem.reason != "NoData");
    plan.warnings
        .extend(problems.map(|problem| problem.message.clone()));
    if lacks_prometheus && growth.is_some() {
        plan.warnings.push(
            "nothing grows until reseat has the chart value prometheus.url, or --prometheus-url"
                .into(),
        );
    }
    if operations.is_empty() && plan.differences.is_empty() && plan.outcome == Outcome::Succeeds {
        plan.differences
            .push("nothing: no PVC has to change now. A size is a minimum, so to shrink a PVC use reseat migrate".into());
    }
    Ok(plan)
}

/// The kubelets' own statistics stand in for Prometheus.
fn review(survey: &Survey, policy: &Policy, settings: Settings) -> Option<Review> {
    let mut world = survey.world.clone();
    let claims = world
        .all::<Claim>(&policy.meta.namespace)
        .filter_map(|pvc| Some((pvc.meta.uid.clone(), survey.used(pvc)?.reading())));
    world.usage = Readings::Answered {
        at: survey.now,
        claims: claims.collect(),
    };
    let inputs = Inputs {
        world: &world,
        settings: &Settings {
            reads_usage: true,
            ..settings
        },
        now: survey.now,
    };
    Review::of(inputs, policy, &Group::of(&world, policy))
}
