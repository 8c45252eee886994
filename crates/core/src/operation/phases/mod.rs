//! An operation's way through its phases, one write at a time.
//!
//! Each decision is made from the operation's status and the cluster alone, and every write can be
//! repeated. That is why a controller that is killed at any point finishes after a restart.

mod absence;
mod commit;
mod draining;
mod expanding;
mod finished;
mod follow;
mod hand_over;
mod hooks;
mod in_place;
mod moving;
mod peers;
mod pins;
mod podless;
mod progress;
mod queued;
mod recovering;
mod removing;
mod stalemate;
mod terms;
#[cfg(test)]
mod tests;

pub use hand_over::{
    drop_unneeded_hold, is_held, is_only_held, release as release_hold, replacement_of,
};
pub use moving::release_pod;
pub use pins::are_claims_deleted;

use progress::Progress;

use super::case::Case;
use super::failed_hand_over;
use super::subject::Subject;
use super::work::{Ending, Work, read_subject};
use crate::world::views::{Assigned, Namespace, Operation, Policy, View};
use crate::world::{Decision, Effect, Inputs, Kind, Read, Step, Verdict, World, advice};
use reseat_api::{Duration, Phase, Reason, Trigger, keys, printable};

/// Some causes of a wait, such as a new spare volume, wake nothing.
const LOOK_AGAIN: Duration = Duration::seconds(10);

const DORMANT_FOR: Duration = Duration::seconds(300);

pub fn decide(inputs: Inputs, namespace: &str, name: &str) -> Decision {
    let operation = inputs.world.get::<Operation>(namespace, name);
    let Some(operation) = operation.filter(|operation| is_ours(inputs, operation)) else {
        return Decision::DONE;
    };
    let progress = Progress { inputs, operation };
    if let Some(decision) = hooks::record_news(progress)
        .or_else(|| failed_hand_over::follow_undo(inputs.world, operation))
    {
        return decision;
    }
    // A deleted operation goes with its finalizer, so what it made is removed first.
    let is_past_removal = !operation.phase().holds_replica();
    if let Some(decision) = is_past_removal.then(|| moving::tidy(progress)).flatten() {
        return decision;
    }
    if let Some(effect) = settle_finalizer(inputs.world, operation) {
        return Decision::act(effect);
    }
    let decision = match operation.phase() {
        Phase::Queued | Phase::Copying | Phase::Draining => before_commit(progress),
        Phase::Removing | Phase::RollingBack => removing::decide(progress),
        Phase::Recovering => recovering::decide(progress),
        Phase::Succeeded | Phase::Cancelled | Phase::Refused => {
            hooks::on_cancel(progress).unwrap_or_else(|| finished::decide(progress))
        }
    };
    match decision.step {
        Step::Wait(_) if operation.is_dormant() => {
            decision.recheck_at(DORMANT_FOR.after(inputs.now))
        }
        Step::Wait(_) => decision.recheck_at(LOOK_AGAIN.after(inputs.now)),
        _ => decision,
    }
}

/// Puts a write that the API server keeps refusing into the operation's status.
pub fn report_failure(
    inputs: Inputs,
    namespace: &str,
    name: &str,
    error: &str,
    is_denial: bool,
) -> Decision {
    let operation = inputs.world.get::<Operation>(namespace, name);
    let Some(operation) = operation.filter(|it| it.is_open() && it.is_pinned()) else {
        return Decision::DONE;
    };
    let (status, subject) = (&operation.status, operation.spec.subject());
    let denied = is_denial && operation.phase().is_removing();
    let has_pod = (inputs.world).exists(
        Kind::Pod,
        namespace,
        &operation.spec.pod,
        &operation.spec.pod_uid,
    );
    let way_out = match (denied, status.rolled_back) {
        (false, _) => String::new(),
        (true, false) if hand_over::has_a_new_claim(Progress { inputs, operation }) => {
            "; it goes on once the denial is lifted".into()
        }
        (true, false) => format!(
            "; lift the denial, or keep the old volumes with: reseat cancel {subject} -n {namespace}"
        ),
        (true, true) if has_pod => format!(
            "; it has turned back, and goes on once the pod is gone: {}",
            advice::delete(&format!("pod {subject}"), namespace)
        ),
        (true, true) => {
            "; it has turned back, and the old volumes return once the denial is lifted".into()
        }
    };
    let verdict = Verdict::new(
        Reason::WriteFailed,
        format!("{}; it is retried{way_out}", printable(error, 600)),
    );
    let progress = Progress { inputs, operation };
    match status.denied == denied && status.message == verdict.message {
        true => progress.hold(verdict),
        false => progress.note(verdict, |status| status.denied = denied),
    }
}

/// Whether it is this instance's to decide, and the pods needed for that are known. In a namespace
/// without any policy, every instance would refuse it alike.
fn is_ours(inputs: Inputs, operation: &Operation) -> bool {
    let (world, namespace) = (inputs.world, &operation.meta.namespace);
    let id = &inputs.settings.controller_id;
    if operation.controller_id().is_some() {
        return operation.is_assigned_to(id) && world.has_pods_of(namespace);
    }
    let mut policies = world.all::<Policy>(namespace).peekable();
    if policies.peek().is_none() {
        return true;
    }
    let consent = Subject::named(world, namespace, &operation.spec).consent();
    world.has_pods_of(namespace)
        && consent.map_or_else(
            || policies.any(|p| p.is_assigned_to(id)),
            |c| c.is_for(inputs),
        )
}

/// An operation carries the finalizer from before it is pinned until it has no work left. A hook
/// that is stuck is given up only so that it cannot keep a namespace from going.
fn settle_finalizer(world: &World, operation: &Operation) -> Option<Effect> {
    let mut finalizers = operation.meta.finalizers.to_vec();
    let has = finalizers
        .iter()
        .any(|name| name == keys::OPERATION_FINALIZER);
    let namespace = world.get::<Namespace>("", &operation.meta.namespace);
    let is_given_up = operation.meta.deleting
        && namespace.is_some_and(|it| it.meta.deleting)
        && operation.awaited_hook().is_some();
    // The finalizer holds the namespace, so that no later one of its name can use the reservation.
    let has_reservation = || {
        let mut reservers = world.all("").filter_map(crate::volume::reserved_by_name);
        reservers.any(|uid| operation.meta.uid == uid)
    };
    match (
        operation.is_open()
            || operation.has_work_left() && !is_given_up
            || has && has_reservation(),
        has,
    ) {
        (true, false) if !operation.meta.deleting => {
            finalizers.push(keys::OPERATION_FINALIZER.into())
        }
        (false, true) => finalizers.retain(|name| name != keys::OPERATION_FINALIZER),
        _ => return None,
    }
    Some(Effect::SetFinalizers(operation.pin(), finalizers))
}

fn before_commit(progress: Progress) -> Decision {
    let Progress { inputs, operation } = progress;
    if let Some(decision) = follow::await_turn(progress)
        .or_else(|| follow::follow_replica(progress))
        .or_else(|| absence::before_commit(progress))
    {
        return decision;
    }
    let work = match Work::gather(inputs, operation) {
        Ok(work) => work,
        Err(ending) => return end(progress, ending),
    };
    if !operation.is_pinned() {
        return commit::pin(progress, &work);
    }
    if let Some(decision) = expanding::decide(progress, &work) {
        return decision;
    }

    let go_on = |work: &Work, case: Option<&Case>| match case {
        None => podless::decide(progress, work),
        Some(case) if operation.phase().is_waiting() => queued::decide(progress, case),
        Some(case) => draining::decide(progress, case),
    };
    let decide = |work: &Work, case| match operation.is_move() {
        true => moving::before_commit(progress, work, || go_on(work, case)),
        false => go_on(work, case),
    };
    match work.subject.pod {
        None => decide(&work, None),
        Some(pod) => {
            let case = Case::new(work, pod);
            decide(&case, Some(&case))
        }
    }
}

/// An ending cannot be taken back, so a cache that lags must not cause one.
fn end(progress: Progress, Ending(phase, mut verdict): Ending) -> Decision {
    let Progress { inputs, operation } = progress;
    if let Some(hook) = operation.status.hooks.iter().rfind(|it| it.has_acted()) {
        verdict.message += &format!("; hook {} had already run", hook.name);
    }
    let mut reads = read_subject(inputs.world, operation);
    let pod = operation.spec.pod.as_str().into();
    let rivals = inputs.world.operations_on(&operation.meta.namespace, &pod);
    reads.extend(rivals.filter(|rival| rival.is_open()).map(Read::of));
    if operation.spec.trigger.is_automatic() {
        reads.extend(
            Subject::named(inputs.world, &operation.meta.namespace, &operation.spec).read_nodes(),
        );
    }
    reads.extend((verdict.reason == Reason::NodeTriggerStands).then(|| Read::all(Kind::Node, "")));
    // These endings are no verdict on the request, so its trigger may open another at once.
    let may_reopen = operation.spec.trigger != Trigger::Request
        && matches!(
            verdict.reason,
            Reason::PodGone | Reason::TriggerCleared | Reason::Superseded
        );
    (progress.advance(phase, verdict, |status| status.trigger_cleared = may_reopen))
        .confirming(reads)
}
