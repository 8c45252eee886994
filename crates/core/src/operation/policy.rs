//! The policy's reconciler: it reports on the group and frees the slots of operations that are over.

use k8s_openapi::apimachinery::pkg::apis::meta::v1::Condition;

use super::group::roles::Roles;
use super::group::{Group, without_slot};
use super::hooks::runnable;
use crate::owner::census;
use crate::world::views::{Assigned, Operation, Pod, Policy, View};
use crate::world::words::listing;
use crate::world::{Decision, Effect, Inputs, Kind, World, record};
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
    let status = record::cached(|| report(inputs, policy, slots));
    if status != policy.status {
        return Decision::act(Effect::SetPolicyStatus(policy.pin(), Box::new(status)))
            .confirmed_if(changes_slots);
    }
    let soon = Duration::seconds(10).after(inputs.now);
    let forgotten = (status.owners.iter().filter_map(census::forgotten_at)).min();
    (Decision::DONE.recheck_at(ask_again)).recheck_at(forgotten.map(|at| at.max(soon)))
}

fn report(inputs: Inputs, policy: &Policy, slots: Vec<Slot>) -> PolicyStatus {
    let group = Group::of(inputs.world, policy);
    let roles = Roles::of(inputs.world, policy, &group);
    PolicyStatus {
        observed_generation: policy.meta.generation,
        replicas: group.size as i64,
        available_replicas: group.available_besides("").count() as i64,
        max_unavailable: group.budget() as i64,
        primaries: roles.known_primaries(),
        shards: roles.shards(),
        slots,
        owners: census::take(inputs.world, policy, &group.owners, inputs.now),
        conditions: conditions(inputs, policy, &group),
    }
}

fn conditions(inputs: Inputs, policy: &Policy, group: &Group) -> Vec<Condition> {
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
    [
        ("Ready", ready),
        ("Conflict", conflict),
        ("BudgetAvailable", budget),
    ]
    .into_iter()
    .chain(hooks.map(|state| (runnable::CONDITION, state)))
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
