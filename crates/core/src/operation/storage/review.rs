//! Compares a policy's PVCs with its `spec.storage`.

use jiff::Timestamp;

use super::context::Context;
use super::declaration::{current_status, digest};
use super::{growth, rollout, suspension};
use crate::operation::group::roles::Roles;
use crate::operation::group::{Group, Outage};
use crate::operation::replica::subject::Subject;
use crate::owner::Templates;
use crate::world::views::{Claim, Operation, Policy};
use crate::world::{Inputs, words};
use reseat_api::{Duration, OperationSpec, Phase, Reason, StorageStatus, Trigger, printable};

const PATIENCE: Duration = Duration::seconds(600);

pub struct Review {
    pub status: StorageStatus,
    pub rollout: Option<Part>,
    pub growth: Option<Part>,
}

/// The result for one of the two triggers.
#[derive(Default)]
pub struct Part {
    /// An operation for each replica that needs one, in order.
    pub needed: Vec<OperationSpec>,
    /// The one to open now.
    pub next: Option<OperationSpec>,
    pub problems: Vec<Problem>,
    /// The condition's status, reason and message if there is no problem.
    pub(super) state: (bool, &'static str, String),
    pub retry_at: Option<Timestamp>,
}

pub struct Problem {
    pub reason: &'static str,
    pub message: String,
}

impl Problem {
    /// The first that applies is a condition's reason. Others come last.
    const ORDER: [&str; 2] = ["Failed", "Blocked"];

    pub(super) fn new(reason: &'static str, message: String) -> Self {
        Self { reason, message }
    }
}

impl Part {
    /// An expansion may wait for a restart that never comes, and a disk fills while its growth waits for anything.
    pub(super) fn note_if_blocked(&mut self, operation: &Operation, now: Timestamp) {
        let is_urgent = operation.spec.trigger == Trigger::Growth
            && (operation.phase() == Phase::Queued || operation.is_in_line());
        let due = (is_urgent || operation.waits_for(Reason::Expanding))
            .then(|| PATIENCE.after(operation.meta.created));
        if operation.is_blocked() || due.is_some_and(|due| now >= due) {
            self.problems.push(waiting_for(operation));
        } else {
            self.recheck_at(due);
        }
    }

    pub(super) fn recheck_at(&mut self, at: Option<Timestamp>) {
        self.retry_at = self.retry_at.into_iter().chain(at).min();
    }

    pub fn condition(&self) -> (bool, &'static str, String) {
        let mut problems = Vec::from_iter(&self.problems);
        problems.sort_by_key(|problem| {
            let rank = Problem::ORDER
                .iter()
                .position(|reason| *reason == problem.reason);
            // The limit has an alert of its own, and must not hide the others.
            (
                problem.reason == growth::AT_LIMIT,
                rank.unwrap_or(usize::MAX),
            )
        });
        let Some(first) = problems.first() else {
            return self.state.clone();
        };
        let messages = Vec::from_iter(problems.iter().take(5).map(|problem| &*problem.message));
        let more = (problems.len() > 5).then(|| format!("; and {} more", problems.len() - 5));
        (
            false,
            first.reason,
            printable(&(messages.join("; ") + &more.unwrap_or_default()), 2000),
        )
    }
}

impl Review {
    /// None if the policy has no `spec.storage`.
    pub fn of<'a>(inputs: Inputs<'a>, policy: &'a Policy, group: &Group<'a>) -> Option<Self> {
        if policy.spec.storage.is_empty() {
            return None;
        }
        let mut status = current_status(policy)
            .cloned()
            .unwrap_or_else(|| StorageStatus {
                digest: digest(policy),
                declared_at: inputs.now,
                suspended: Vec::new(),
                at_limit: false,
                full: policy
                    .status
                    .storage
                    .iter()
                    .flat_map(|earlier| earlier.full.clone())
                    .collect(),
            });
        let replicas = replicas(inputs, policy, group);
        let context = Context::new(inputs, policy, &status);
        let items = context.items(&replicas);
        (status.suspended, status.full) = (
            suspension::all(&context, &items),
            growth::full_claims(&context, &items),
        );

        let context = Context::new(inputs, policy, &status);
        let mut growth = growth::review(&context, &items);
        let mut rollout = rollout::review(&context, &items, growth.as_ref());
        for entry in &policy.spec.storage {
            let is_named = |template: &Claim| template.meta.name == entry.claim;
            let mut sets = group.owners.iter().filter_map(|owner| owner.templates());
            let is_template = sets.any(|templates| {
                templates
                    .stateful_set()
                    .claim_templates
                    .iter()
                    .any(is_named)
            }) || items
                .iter()
                .any(|item| item.template().is_some_and(is_named));
            if is_template || items.is_empty() && group.size == 0 {
                continue;
            }
            let (name, problem) = (&entry.claim, |message| Problem::new("NoSuchClaim", message));
            if let Some(part) = rollout
                .as_mut()
                .filter(|_| entry.class.is_some() || entry.size.is_some())
            {
                part.problems.push(problem(format!("no replica has a claim template {name}, and only a template can have a class or size")));
            }
            let is_claim = || items.iter().any(|item| item.claim.meta.name == *name);
            if let Some(part) = growth
                .as_mut()
                .filter(|_| entry.grow.is_some() && !is_claim())
            {
                part.problems.push(problem(format!(
                    "no replica has a claim template or a PVC {name}"
                )));
            }
        }
        status.at_limit = growth
            .iter()
            .flat_map(|part| &part.problems)
            .any(|problem| problem.reason == growth::AT_LIMIT);
        Some(Self {
            status,
            rollout,
            growth,
        })
    }

    /// The operation to open now. Growth is the more urgent.
    pub fn next(&self) -> Option<&OperationSpec> {
        self.parts().find_map(|part| part.next.as_ref())
    }

    pub fn retry_at(&self) -> Option<Timestamp> {
        self.parts().filter_map(|part| part.retry_at).min()
    }

    fn parts(&self) -> impl Iterator<Item = &Part> {
        self.growth.iter().chain(&self.rollout)
    }
}

/// Those with a pod, those that wait for one, and those that were scaled down. Replicas that are down come
/// first, since they would use up the budget of the others, and the primary comes last.
fn replicas<'a>(inputs: Inputs<'a>, policy: &'a Policy, group: &Group<'a>) -> Vec<Subject<'a>> {
    let (world, namespace) = (inputs.world, &policy.meta.namespace);
    let without_pod = |name: &str| Subject::of_replica(world, namespace, name);
    let mut replicas = Vec::from_iter(
        group
            .members
            .iter()
            .map(|pod| Subject::of_whole_pod(world, pod)),
    );
    let absent = (group.outages.iter()).filter(|(name, outage)| {
        **outage != Outage::Unselected && Templates::of_replica(world, namespace, name).is_some()
    });
    replicas.extend(
        absent
            .map(|(name, _)| without_pod(name))
            .filter(|replica| replica.pod.is_none()),
    );
    for set in group
        .owners
        .iter()
        .filter_map(|owner| Some(owner.templates()?.stateful_set()))
    {
        let beyond =
            (set.ordinals.end..u32::MAX).map(|ordinal| without_pod(&set.pod_name(ordinal)));
        let scaled_down = beyond.take_while(|replica| replica.existing_claims().next().is_some());
        replicas.extend(
            scaled_down.filter(|replica| replica.pod.is_none() && replica.consent().is_some()),
        );
    }
    let roles = Roles::of(world, policy, group);
    replicas.sort_by_cached_key(|replica| {
        let (name, (stem, ordinal, _)) = (&replica.replica, words::by_ordinal(&replica.replica));
        let is_down = replica.pod.is_some_and(|pod| !world.is_healthy(pod));
        (
            !is_down,
            roles.primary(name).is_some(),
            stem.to_owned(),
            ordinal,
            name.clone(),
        )
    });
    replicas
}

pub(super) fn waiting_for(operation: &Operation) -> Problem {
    let (name, status) = (&operation.meta.name, &operation.status);
    let cause =
        if operation.is_blocked() || operation.phase() == Phase::Queued || operation.is_in_line() {
            &status.message
        } else {
            "it is in progress"
        };
    Problem::new(
        "Blocked",
        format!("waiting for operation {name} ({}): {cause}", status.reason),
    )
}

/// An operation's message changes with every step of a copy, so this leaves it out.
pub(super) fn progress(operation: &Operation) -> String {
    let reason = Some(&operation.status.reason)
        .filter(|reason| !reason.is_empty())
        .map(|reason| format!(" ({reason})"));
    format!(
        "operation {} is {}{}",
        operation.meta.name,
        operation.phase().as_str(),
        reason.unwrap_or_default()
    )
}
