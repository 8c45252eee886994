//! Recovering: hold the slot until a successor has been Ready for `settleFor` with its peers up,
//! and the AfterReady hooks pass.

use super::{absence, peers};
use crate::operation::checks::empty_disk;
use crate::operation::group::Group;
use crate::operation::hooks::Hooks;
use crate::operation::plan;
use crate::operation::replica::successor::{self, Search};
use crate::operation::status::{Progress, terms};
use crate::rebind::{self, Problem};
use crate::transfer::Transfer;
use crate::transfer::findings;
use crate::world::views::{Node, Operation, Pod, PodPhase, Policy, View};
use crate::world::{Decision, Effect, Next, Verdict, World};
use crate::{nudge, owner};
use reseat_api::{Absent, HookPoint, OperationStatus, Phase, Reason, Successor};

pub fn decide(progress: Progress) -> Decision {
    let (world, operation) = (progress.inputs.world, progress.operation);
    if operation.meta.deleting {
        return progress.enter(
            Phase::Cancelled,
            Reason::CancelRequested,
            "deleted before its successor had settled",
        );
    }
    if let Some(later) = taken_over_by(world, operation) {
        let message = format!("operation {} took over the replica", later.meta.name);
        return progress.enter(Phase::Cancelled, Reason::Superseded, message);
    }
    let terms = terms::to_record(world, &operation.meta.namespace, &operation.status);
    if let Some(decision) = progress.record_if_changed(|status| status.terms = terms) {
        return decision;
    }
    if let Some(decision) = plan::record_use(progress)
        .or_else(|| rebind::restore_field_managers(world, operation).map(Decision::act))
    {
        return decision;
    }
    let unbound = match rebind::check_finished(world, operation) {
        Ok(()) => None,
        Err(Problem::NotBound(verdict)) => Some(verdict),
        Err(Problem::WrongClaim(cause)) => return plan::fail(progress, &cause),
    };
    let end_without_successor = |message: &str| {
        conclude(
            progress,
            Verdict::new(Reason::NoSuccessorDue, message),
            |_| {},
        )
    };
    let search = successor::find(world, operation);
    let is_down = match search {
        Search::Found(pod) => pod.phase == PodPhase::Pending,
        Search::NotYet => true,
        Search::NeverDue(_) | Search::NoneDue(_) => false,
    };
    let deadline = plan::deadline(progress).filter(|_| is_down);
    let cause = plan::overdue(progress).filter(|_| is_down);
    let overdue = match cause.map(|cause| plan::roll_back_late_move(progress, cause)) {
        Some(Ok(rollback)) => return rollback,
        waiting => waiting.and_then(Result::err),
    };
    let decision = match search {
        // It had no pod before either, so all that was asked for is done.
        Search::NeverDue(_) | Search::NoneDue(_)
            if operation.spec.pod_uid.is_empty() && unbound.is_none() =>
        {
            end_without_successor("its claims have their volumes, and no pod is due")
        }
        Search::NeverDue(why) => end_without_successor(&format!("no successor is due: {why}")),
        Search::NoneDue(why) => absence::wait(progress, Absent::Owner, why),
        Search::NotYet => {
            progress.follow(overdue.map_or_else(|| await_successor(progress), Next::from))
        }
        Search::Found(pod) => match terms::policy(world, operation) {
            Some(policy) => tolerate_old_node(progress, &policy, pod)
                .or_else(|| record_pause(progress, pod))
                .unwrap_or_else(|| settle(progress, &policy, pod, overdue.or(unbound))),
            None => absence::wait(
                progress,
                Absent::Policy,
                &format!("policy {} is gone", operation.status.policy),
            ),
        },
    };
    decision.recheck_at(deadline.filter(|at| progress.inputs.now < *at))
}

fn await_successor(Progress { inputs, operation }: Progress) -> Next {
    let (owner, status) = (
        owner::of_operation(inputs.world, operation),
        &operation.status,
    );
    let name = (status.owner.as_ref()).map(|owner| format!("{} {}", owner.kind, owner.name));
    let mut message = format!(
        "waiting for {} to create the successor",
        name.unwrap_or_default()
    );
    if owner.uncounted().is_some() {
        message += "; it has no scale subresource, so if it was scaled down, delete this operation";
    }
    let verdict = Verdict::new(Reason::WaitingForSuccessor, message);
    let handed_over_at = operation
        .handed_over_claims()
        .next()
        .and(status.phase_since);
    match owner.templates().zip(handed_over_at) {
        Some((templates, since)) => nudge::owner(inputs, templates.stateful_set(), since, verdict),
        None => verdict.into(),
    }
}

/// An operation that has rolled back has not done what was asked, so it does not succeed.
fn conclude(
    progress: Progress,
    verdict: Verdict,
    edit: impl FnOnce(&mut OperationStatus),
) -> Decision {
    let status = &progress.operation.status;
    if !status.rolled_back {
        return progress.advance(Phase::Succeeded, verdict, edit);
    }
    let mut parts = vec![
        &status.cause,
        "it rolled back, and the old volumes are in use again",
        &verdict.message,
    ];
    parts.retain(|part| !part.is_empty());
    progress.advance(
        Phase::Cancelled,
        Verdict::new(Reason::RolledBack, parts.join("; ")),
        edit,
    )
}

fn taken_over_by<'a>(world: &'a World, operation: &Operation) -> Option<&'a Operation> {
    let (namespace, replica) = (&operation.meta.namespace, operation.replica());
    world.all::<Operation>(namespace).find(|other| {
        (other.spec.pod == replica || other.spec.subject() == operation.spec.subject())
            && other.status.committed_at > operation.status.committed_at
            && other.phase() != Phase::Refused
    })
}

/// After a move has rolled back, a drain may have cordoned the node that has the only data.
fn tolerate_old_node(progress: Progress, policy: &Policy, successor: &Pod) -> Option<Decision> {
    let (world, operation) = (progress.inputs.world, progress.operation);
    let copy =
        (operation.copy()).filter(|_| operation.status.rolled_back && successor.node.is_none())?;
    let node = world.get::<Node>("", copy.from.as_ref()?)?;
    (world
        .claims_of(successor)
        .filter_map(|pvc| world.volume_of(pvc)))
    .find(|pv| pv.host.as_ref().is_some_and(|host| host.is(node)))?;
    let is_retire_taint = |key: &str| policy.spec.retire_taints.iter().any(|taint| taint == key);
    let tolerations = successor.placement.tolerating(node, is_retire_taint)?;
    Some(Decision::act(Effect::SetTolerations(
        successor.pin(),
        tolerations,
    )))
}

/// Records how long a move kept the replica down.
fn record_pause(progress: Progress, successor: &Pod) -> Option<Decision> {
    let Progress { inputs, operation } = progress;
    let copy =
        (operation.copy()).filter(|copy| copy.pause_millis.is_none() && successor.is_ready())?;
    let millis = inputs.now.duration_since(copy.stopped_at?).as_millis();
    let transfer = Transfer {
        inputs,
        operation,
        copy,
    };
    Some(progress.follow(transfer.record(None, |copy| {
        copy.pause_millis = Some(millis.try_into().unwrap_or(0))
    })))
}

/// `obstacle` is a reason to wait that comes before the pod's own state.
fn settle(progress: Progress, policy: &Policy, pod: &Pod, obstacle: Option<Verdict>) -> Decision {
    let Progress { inputs, operation } = progress;
    let name = &pod.meta.name;
    let recorded =
        (operation.status.successor.as_ref()).filter(|recorded| pod.meta.uid == recorded.uid);
    let successor = |ready_since| Successor {
        name: name.to_string(),
        uid: pod.meta.uid.to_string(),
        ready_since,
    };
    let hold = |verdict, ready_since| match recorded == Some(&successor(ready_since)) {
        true => progress.hold(verdict),
        false => (progress.note(verdict, |status| {
            status.successor = Some(successor(ready_since))
        }))
        .unconfirmed(),
    };
    if let Some(verdict) = obstacle.or_else(|| check_ready(inputs.world, pod).err()) {
        return match nudge::scheduler(inputs, operation, pod, verdict) {
            Next::Wait(verdict, recheck) => hold(verdict, None).recheck_at(recheck),
            nudge => progress.follow(nudge),
        };
    }
    if let Err(verdict) = peers::check(
        inputs.world,
        operation,
        &Group::of(inputs.world, policy),
        pod,
    ) {
        return hold(verdict, None);
    }
    // The kubelet's time catches a flap that reseat missed. reseat's own guards against a slow clock.
    let seen = (recorded.and_then(|recorded| recorded.ready_since)).unwrap_or(inputs.now);
    let since = pod.ready_since.map_or(seen, |reported| reported.max(seen));
    let until = policy.spec.settle_for.after(since);
    if !policy.spec.settle_for.is_zero() && inputs.now < until {
        let message = format!("pod {name} is Ready and must stay so until {until:.0}");
        return hold(
            Verdict::new(Reason::Settling, message).until(until),
            Some(seen),
        );
    }
    let hooks = Hooks {
        inputs,
        operation,
        policy,
        pod: Some(pod),
        is_pod_dead: false,
    };
    let is_ready = format!("pod {name} is Ready");
    if let Some(holding) = hooks.holding(HookPoint::AfterReady) {
        return match recorded {
            Some(_) => progress.hold_for_hook(holding),
            None => hold(Verdict::new(Reason::Settling, is_ready), Some(seen)),
        };
    }
    let record = |status: &mut OperationStatus| status.successor = Some(successor(Some(seen)));
    match empty_disk::check_received(inputs.world, operation, pod)
        .and_then(|()| check_node(operation, pod))
    {
        Ok(()) => {
            let copy = operation.copy().filter(|_| !operation.status.rolled_back);
            let message = is_ready + &copy.map(findings::shortfall).unwrap_or_default();
            conclude(progress, Verdict::new(Reason::Completed, message), record)
        }
        Err(verdict) => progress.advance(Phase::Cancelled, verdict, record),
    }
}

/// Only the webhook sends a pod to a node that its volumes are not tied to, and it fails open.
fn check_node(operation: &Operation, pod: &Pod) -> Result<(), Verdict> {
    let wanted = (operation.spec.destination.node.as_ref())
        .filter(|_| operation.is_move() && !operation.status.rolled_back);
    match wanted
        .zip(pod.node.as_ref())
        .filter(|(wanted, node)| *node != *wanted)
    {
        None => Ok(()),
        Some((wanted, node)) => {
            let message = format!(
                "pod {} runs with all its data on the new volumes, but on node {node} and not on {wanted}: nothing ties these volumes to one node",
                pod.meta.name
            );
            Err(Verdict::new(Reason::CannotMove, message))
        }
    }
}

fn check_ready(world: &World, pod: &Pod) -> Result<(), Verdict> {
    if world.is_healthy(pod) {
        return Ok(());
    }
    let name = &pod.meta.name;
    let message = match &pod.unschedulable {
        Some(why) => format!("the successor {name} has no node: {why}"),
        None => format!("the successor {name} is not Ready"),
    };
    Err(Verdict::new(Reason::SuccessorNotReady, message))
}
