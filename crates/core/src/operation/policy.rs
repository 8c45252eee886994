//! The policy's reconciler: it reports on the group, frees the slots of operations that are over, and opens
//! the operations that its storage needs.

use k8s_openapi::apimachinery::pkg::apis::meta::v1::Condition;

use super::group::roles::Roles;
use super::group::{Group, without_slot};
use super::hooks::runnable;
use super::opening;
use super::storage::{self, Review};
use crate::owner::census;
use crate::world::views::{Assigned, Operation, Pod, Policy, View};
use crate::world::words::listing;
use crate::world::{Decision, Effect, Inputs, Kind, Read, Readings, World, record};
use reseat_api::{Duration, PolicyStatus, Slot, condition, printable, window};

pub fn decide(inputs: Inputs, namespace: &str, name: &str) -> Decision {
    let world = inputs.world;
    let is_ours = |policy: &&Policy| policy.is_assigned_to(&inputs.settings.controller_id);
    let Some(policy) = world
        .get(namespace, name)
        .filter(is_ours)
        .filter(|_| world.has_pods_of(namespace))
    else {
        return Decision::DONE;
    };
    let holder = |slot: &Slot| {
        world
            .object(Kind::Operation, namespace, &slot.operation)
            .filter(|op| op.meta().uid == slot.uid)
    };
    let is_held = |slot: &Slot| {
        holder(slot).is_some_and(|op| Operation::within(op).is_none_or(Operation::is_open))
    };
    let (mut slots, freed): (Vec<Slot>, Vec<Slot>) =
        policy.status.slots.iter().cloned().partition(is_held);
    // One write either frees slots or restores lost ones, so that no slot is swapped for another.
    slots.extend((without_slot(world, policy).filter(|_| freed.is_empty())).map(Operation::slot));
    let changes_slots = slots != policy.status.slots;
    let ask_again = policy
        .spec
        .uses_exec()
        .then(|| runnable::poll(inputs, policy));
    // The rest is a report, and is corrected as soon as the cache catches up.
    let (status, review) = record::cached(|| report(inputs, policy, slots));
    if status != policy.status {
        return Decision::act(Effect::SetPolicyStatus(policy.pin(), Box::new(status)))
            .confirmed_if(changes_slots);
    }
    if let Some(spec) = review.as_ref().and_then(Review::next) {
        // The operation checks the rest again before it acts.
        record::require_fresh(|| Read::all(Kind::Operation, namespace));
        spec.claim_names()
            .for_each(|name| record::require_fresh(|| Read::one(Kind::Claim, namespace, name)));
        return opening::open(inputs, policy, spec.clone());
    }
    let soon = Duration::seconds(10).after(inputs.now);
    let forgotten = (status.owners.iter().filter_map(census::forgotten_at)).min();
    (Decision::DONE.recheck_at(ask_again))
        .recheck_at(review.and_then(|review| review.retry_at()))
        .recheck_at(forgotten.map(|at| at.max(soon)))
}

fn report(inputs: Inputs, policy: &Policy, slots: Vec<Slot>) -> (PolicyStatus, Option<Review>) {
    let group = Group::of(inputs.world, policy);
    let roles = Roles::of(inputs.world, policy, &group);
    let review = Review::of(inputs, policy, &group);
    let status = PolicyStatus {
        observed_generation: policy.meta.generation,
        replicas: group.size as i64,
        available_replicas: group.available_besides("").count() as i64,
        max_unavailable: group.budget() as i64,
        primaries: roles.known_primaries(),
        shards: roles.shards(),
        slots,
        owners: census::take(inputs.world, policy, &group.owners, inputs.now),
        storage: review
            .as_ref()
            .map(|review| Box::new(review.status.clone())),
        conditions: conditions(inputs, policy, &group, review.as_ref()),
    };
    (status, review)
}

fn conditions(
    inputs: Inputs,
    policy: &Policy,
    group: &Group,
    review: Option<&Review>,
) -> Vec<Condition> {
    let conflict = conflict(inputs.world, policy, &group.members);
    let ready = match &conflict {
        Some(message) => (false, "Conflict", message.clone()),
        None if let Err(why) = window::opening(&policy.spec.windows, inputs.now) => {
            (false, "InvalidWindow", printable(&why, 1000))
        }
        None if policy.spec.paused => (
            false,
            "Paused",
            "operations wait before their commit".into(),
        ),
        None if group.size == 0 => (true, "NoPods", "the selector matches no replica".into()),
        None => (true, "Active", String::new()),
    };
    let conflict = conflict.map_or((false, "NoOverlap", String::new()), |message| {
        (true, "Overlap", message)
    });
    let outages = listing(
        group
            .outages_besides("")
            .map(|(name, outage)| format!("{name} is {}", outage.as_str())),
    );
    let budget = match group.outages.len() < group.budget() {
        true => (true, "WithinBudget", String::new()),
        false => (false, "BudgetSpent", printable(&outages, 1000)),
    };
    let exec = runnable::may_exec(inputs, policy).filter(|_| policy.spec.uses_exec());
    let hooks = exec.map(|is_allowed| match is_allowed {
        true => (true, "ExecAllowed", String::new()),
        false => (
            false,
            "ExecForbidden",
            runnable::why_forbidden(inputs, policy),
        ),
    });
    let rollout = review.and_then(|review| Some(review.rollout.as_ref()?.condition()));
    let growth = review
        .and_then(|review| review.growth.as_ref())
        .map(|growth| {
            // A new leader knows no more than the last one did.
            let is_unasked =
                inputs.settings.reads_usage && matches!(inputs.world.usage, Readings::Unasked);
            let mut earlier = policy.status.conditions.iter().filter(|_| {
                is_unasked && policy.status.observed_generation == policy.meta.generation
            });
            match earlier.find(|old| old.type_ == storage::GROWTH_CONDITION) {
                Some(old) => (old.status == "True", &*old.reason, old.message.clone()),
                None => growth.condition(),
            }
        });
    [
        ("Ready", ready),
        ("Conflict", conflict),
        ("BudgetAvailable", budget),
    ]
    .into_iter()
    .chain(hooks.map(|state| (runnable::CONDITION, state)))
    .chain(rollout.map(|state| (storage::ROLLOUT_CONDITION, state)))
    .chain(growth.map(|state| (storage::GROWTH_CONDITION, state)))
    .map(|(kind, state)| {
        condition(
            &policy.status.conditions,
            kind,
            state,
            policy.meta.generation,
            inputs.now,
        )
    })
    .collect()
}

fn conflict(world: &World, policy: &Policy, members: &[&Pod]) -> Option<String> {
    members.iter().find_map(|shared| {
        let policies =
            world.policies_selecting(&shared.meta.namespace, |key| shared.meta.labels.get(key));
        let other = policies
            .into_iter()
            .find(|other| other.meta.uid != policy.meta.uid)?;
        Some(format!(
            "policy {} also selects pod {}, which is therefore never replaced",
            other.meta.name, shared.meta.name
        ))
    })
}
