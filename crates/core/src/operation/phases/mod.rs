//! An operation's way through its phases, one write at a time.
//!
//! Each decision is made from the operation's status and the cluster alone, and every write can be
//! repeated. That is why a controller that is killed at any point finishes after a restart.

mod absence;
mod commit;
mod copying;
mod draining;
mod expanding;
mod finished;
mod follow;
mod hooks;
mod peers;
mod podless;
mod queued;
mod recovering;
#[cfg(test)]
mod tests;
mod upgrade;
mod write_failure;

pub use write_failure::report as report_failure;

use std::cell::OnceCell;

use super::plan;
use super::replica::subject::Subject;
use super::request::case::Case;
use super::request::work::{Ending, Work};
use super::status::Progress;
use crate::volume;
use crate::world::views::{Assigned, Namespace, Operation, Policy, View};
use crate::world::{Decision, Effect, Inputs, Step, World};
use reseat_api::{Duration, Phase, Trigger, keys};

/// Dry runs and the `scale` of other owners are polled, because no watch covers them.
const POLL_EVERY: Duration = Duration::seconds(10);
const POLL_DORMANT_EVERY: Duration = Duration::seconds(300);

pub fn decide(inputs: Inputs, namespace: &str, name: &str) -> Decision {
    let operation = inputs.world.get::<Operation>(namespace, name);
    let Some(operation) = operation.filter(|operation| is_ours(inputs, operation)) else {
        return Decision::DONE;
    };
    let progress = Progress { inputs, operation };
    let decision = hooks::record_news(progress)
        .or_else(|| upgrade::decide(progress))
        .or_else(|| plan::follow_undo(progress))
        // A deleted operation disappears with its finalizer, so what it created is removed first.
        .or_else(|| (!operation.phase().holds_replica()).then(|| plan::remove_movers(progress))?)
        .or_else(|| update_finalizer(inputs.world, operation))
        .unwrap_or_else(|| in_phase(progress));
    match decision.step {
        // The first status names this instance for good, and the cache may not show another's policy yet.
        Step::Act(Effect::SetOperationStatus(..), _) if operation.controller_id().is_none() => {
            decision.confirmed_if(true)
        }
        Step::Wait(_) if operation.is_dormant() => {
            decision.recheck_at(POLL_DORMANT_EVERY.after(inputs.now))
        }
        Step::Wait(_) => decision.recheck_at(POLL_EVERY.after(inputs.now)),
        _ => decision,
    }
}

fn in_phase(progress: Progress) -> Decision {
    match progress.operation.phase() {
        Phase::Queued | Phase::Copying | Phase::Draining => follow::await_turn(progress)
            .or_else(|| follow::follow_replica(progress))
            .or_else(|| absence::before_commit(progress))
            .unwrap_or_else(|| before_commit(progress)),
        Phase::Removing | Phase::RollingBack => plan::execute(progress),
        Phase::Recovering => recovering::decide(progress),
        Phase::Succeeded | Phase::Cancelled | Phase::Refused => {
            hooks::on_cancel(progress).unwrap_or_else(|| finished::decide(progress))
        }
    }
}

/// Whether it is this instance's to decide, and the pods needed for that are known. If it needs a
/// policy in a namespace that has none, every instance would refuse it alike.
fn is_ours(inputs: Inputs, operation: &Operation) -> bool {
    let (world, namespace) = (inputs.world, &operation.meta.namespace);
    let id = &inputs.settings.controller_id;
    if operation.controller_id().is_some() {
        return operation.is_assigned_to(id) && world.has_pods_of(namespace);
    }
    if !world.has_policies(namespace) && !operation.may_use_defaults() {
        return true;
    }
    world.has_pods_of(namespace)
        && match Subject::named(world, namespace, &operation.spec).consent() {
            Some(consent) => consent.is_for(inputs),
            None if operation.may_use_defaults() => {
                operation.spec.controller_id.as_ref() == Some(id)
            }
            None => (world.all::<Policy>(namespace)).any(|policy| policy.is_assigned_to(id)),
        }
}

/// An operation has the finalizer from before it is pinned until it has no work left.
fn update_finalizer(world: &World, operation: &Operation) -> Option<Decision> {
    let mut finalizers = operation.meta.finalizers.to_vec();
    let has_finalizer = (finalizers.iter()).any(|name| name == keys::OPERATION_FINALIZER);
    // A hook that is stuck must not block the deletion of a namespace.
    let abandons_hook = || {
        operation.meta.deleting
            && operation.awaited_hook().is_some()
            && (world.get::<Namespace>("", &operation.meta.namespace))
                .is_some_and(|namespace| namespace.meta.deleting)
    };
    // The finalizer keeps the namespace, so that no later one of the same name can use the reservation.
    let has_reservation = || {
        (world.all("").filter_map(volume::reserved_by_name)).any(|uid| operation.meta.uid == uid)
    };
    // Whoever deleted it asked for a rollback, and did not know that it would fail.
    let awaits_choice = operation.status.failed_while_deleted
        && operation.has_failed_hand_over()
        && plan::must_keep_fence(world, operation);
    let needs_finalizer = operation.is_open()
        || awaits_choice
        || operation.has_work_left() && !abandons_hook()
        || has_finalizer && has_reservation();
    match (needs_finalizer, has_finalizer) {
        (true, false) if !operation.meta.deleting => {
            finalizers.push(keys::OPERATION_FINALIZER.into())
        }
        (false, true) => finalizers.retain(|name| name != keys::OPERATION_FINALIZER),
        _ => return None,
    }
    Some(Decision::act(Effect::SetFinalizers(operation.pin(), finalizers)).unconfirmed())
}

fn before_commit(progress: Progress) -> Decision {
    let Progress { inputs, operation } = progress;
    let defaults = OnceCell::new();
    let work = match Work::gather(inputs, operation, &defaults) {
        Ok(work) => work,
        Err(ending) => return end(progress, ending),
    };
    if !operation.is_pinned() {
        return commit::pin(progress, &work);
    }
    if let Some(decision) = expanding::decide(progress, &work) {
        return decision;
    }
    let decide = |work: &Work, case: Option<&Case>| {
        let proceed = || match case {
            None => podless::decide(progress, work),
            Some(case) if operation.phase().is_waiting() => queued::decide(progress, case),
            Some(case) => draining::decide(progress, case),
        };
        match operation.is_move() {
            true => copying::decide(progress, work, proceed),
            false => proceed(),
        }
    };
    match work.subject.pod {
        None => decide(&work, None),
        Some(pod) => {
            let case = Case::new(work, pod);
            decide(&case, Some(&case))
        }
    }
}

fn end(progress: Progress, Ending(phase, mut verdict): Ending) -> Decision {
    let operation = progress.operation;
    if let Some(hook) = operation.status.hooks.iter().rfind(|hook| hook.has_acted()) {
        verdict.message += &format!("; hook {} had already run", hook.name);
    }
    let may_reopen =
        operation.spec.trigger != Trigger::Request && verdict.reason.is_change_of_subject();
    progress.advance(phase, verdict, |status| status.trigger_cleared = may_reopen)
}
