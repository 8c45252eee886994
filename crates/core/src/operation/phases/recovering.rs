//! Recovering: hold the slot until a successor has been Ready for `settleFor` with its peers up,
//! and the AfterReady hooks pass.

use super::absence::{self, Absent};
use super::progress::Progress;
use super::{hand_over, moving, peers, terms};
use crate::operation::empty_disk;
use crate::operation::group::Group;
use crate::operation::hooks::Hooks;
use crate::operation::successor::{self, Search};
use crate::owner;
use crate::world::views::{Operation, Pod, Policy};
use crate::world::{Decision, Kind, Read, Verdict, World};
use reseat_api::{HookPoint, OperationStatus, Phase, Reason, Successor};

pub fn decide(progress: Progress) -> Decision {
    let (world, operation) = (progress.inputs.world, progress.operation);
    let end = |phase, reason, message: String| {
        progress.advance(phase, Verdict::new(reason, message), |_| {})
    };
    if operation.meta.deleting {
        return end(
            Phase::Cancelled,
            Reason::CancelRequested,
            "deleted before its successor had settled".into(),
        );
    }
    if let Some(later) = taken_over_by(world, operation) {
        return end(
            Phase::Cancelled,
            Reason::Superseded,
            format!("operation {} took over the replica", later.meta.name),
        );
    }
    if let Some(decision) = terms::refresh(world, operation) {
        return decision;
    }
    let (namespace, status) = (&operation.meta.namespace, &operation.status);
    let owner = owner::of_operation(world, operation);
    let handed_over = hand_over::check_claims_have_their_volumes(world, operation);
    if let Some(flaw) = handed_over
        .as_ref()
        .err()
        .filter(|it| it.reason == Reason::CannotHandOver)
    {
        return hand_over::end_as_failed(progress, flaw);
    }
    let decision = match successor::find(world, operation) {
        // It had no pod either, so all that was asked for is done.
        Search::NeverDue(_) | Search::NoneDue(_)
            if operation.spec.pod_uid.is_empty() && handed_over.is_ok() =>
        {
            conclude(
                progress,
                Verdict::new(
                    Reason::NoSuccessorDue,
                    "its claims have their volumes, and no pod is due",
                ),
                |_| {},
            )
            .confirming(owner.read())
        }
        Search::NeverDue(why) => conclude(
            progress,
            Verdict::new(
                Reason::NoSuccessorDue,
                format!("no successor is due: {why}"),
            ),
            |_| {},
        ),
        Search::NoneDue(why) => absence::wait(progress, Absent::Owner, why)
            .confirming(owner.read())
            .confirming([Read::one(Kind::Pod, namespace, operation.replica())]),
        Search::NotYet => {
            let name =
                (status.owner.as_ref()).map(|owner| format!("{} {}", owner.kind, owner.name));
            let mut message = format!(
                "waiting for {} to create the successor",
                name.unwrap_or_default()
            );
            if owner.uncounted().is_some() {
                message += "; it has no scale subresource, so if it was scaled down, delete this operation";
            }
            let waiting = progress.hold(Verdict::new(Reason::WaitingForSuccessor, message));
            hand_over::nudge_owner(progress, owner.templates(), waiting)
        }
        Search::Found(pod) => match terms::policy(world, operation) {
            Some(policy) => settle(progress, &policy, pod),
            None => absence::wait(
                progress,
                Absent::Policy,
                &format!("policy {} is gone", status.policy),
            )
            .confirming([Read::one(Kind::Policy, namespace, &status.policy)]),
        },
    };
    decision.confirming(owner.read().filter(|_| !owner.is_watched()))
}

/// One that has turned back has not done what was asked.
fn conclude(
    progress: Progress,
    verdict: Verdict,
    edit: impl FnOnce(&mut OperationStatus),
) -> Decision {
    let reads = hand_over::read_all(progress.operation);
    if !progress.operation.status.rolled_back {
        return progress
            .advance(Phase::Succeeded, verdict, edit)
            .confirming(reads);
    }
    let message = match &*progress.operation.status.cause {
        "" => format!(
            "it turned back, and the old volumes are in use again; {}",
            verdict.message
        ),
        cause => format!(
            "{cause}; it turned back, and the old volumes are in use again; {}",
            verdict.message
        ),
    };
    progress
        .advance(
            Phase::Cancelled,
            Verdict::new(Reason::RolledBack, message),
            edit,
        )
        .confirming(reads)
}

fn taken_over_by<'a>(world: &'a World, operation: &Operation) -> Option<&'a Operation> {
    let (namespace, replica) = (&operation.meta.namespace, operation.replica());
    world.all::<Operation>(namespace).find(|other| {
        (other.spec.pod == replica || other.spec.subject() == operation.spec.subject())
            && other.status.committed_at > operation.status.committed_at
            && other.phase() != Phase::Refused
    })
}

fn settle(progress: Progress, policy: &Policy, pod: &Pod) -> Decision {
    let Progress { inputs, operation } = progress;
    let (namespace, name) = (&operation.meta.namespace, &pod.meta.name);
    if let Some(decision) = moving::tolerate_old_node(progress, policy, pod)
        .or_else(|| moving::note_pause(progress, pod))
    {
        return decision;
    }
    let recorded =
        (operation.status.successor.as_ref()).filter(|recorded| pod.meta.uid == recorded.uid);
    let successor = |ready_since| Successor {
        name: name.to_string(),
        uid: pod.meta.uid.to_string(),
        ready_since,
    };
    let hold = |verdict, ready_since| match recorded == Some(&successor(ready_since)) {
        true => progress.hold(verdict),
        false => progress.note(verdict, |status| {
            status.successor = Some(successor(ready_since))
        }),
    };
    if let Err(verdict) = hand_over::check_claims_have_their_volumes(inputs.world, operation)
        .and_then(|()| check_ready(inputs.world, pod))
    {
        return hand_over::nudge_scheduler(progress, pod, hold(verdict, None));
    }
    let group = Group::of(inputs.world, policy);
    if let Err(verdict) = peers::check(inputs.world, operation, &group, pod) {
        return hold(verdict, None).confirming(group.read_scales());
    }
    // The kubelet's time catches a flap that reseat missed; reseat's own guards against a slow clock.
    let seen = recorded
        .and_then(|recorded| recorded.ready_since)
        .unwrap_or(inputs.now);
    let since = pod.ready_since.map_or(seen, |reported| reported.max(seen));
    let settle_for = policy.spec.settle_for;
    let until = settle_for.after(since);
    if !settle_for.is_zero() && inputs.now < until {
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
    if let Some(holding) = hooks.holding(HookPoint::AfterReady) {
        return match recorded {
            Some(_) => progress.hold_for_hook(holding),
            None => hold(
                Verdict::new(Reason::Settling, format!("pod {name} is Ready")),
                Some(seen),
            ),
        };
    }
    let record = |status: &mut OperationStatus| status.successor = Some(successor(Some(seen)));
    let ending = match empty_disk::check_received(inputs.world, operation, pod) {
        Ok(()) => conclude(
            progress,
            Verdict::new(Reason::Completed, format!("pod {name} is Ready")),
            record,
        ),
        Err(verdict) => progress.advance(Phase::Cancelled, verdict, record),
    };
    ending
        .confirming(empty_disk::read_unseen(inputs.world, operation, pod))
        .confirming([
            Read::of(pod),
            Read::one(Kind::Policy, namespace, &operation.status.policy),
        ])
        .confirming(group.read_all())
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
