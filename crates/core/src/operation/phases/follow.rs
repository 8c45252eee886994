//! An operation in a roll may wait for days, so it follows its replica from pod to pod. It pins the UIDs of
//! its PVCs, so it never deletes later ones.

use super::queued::set_slot;
use crate::operation::roll;
use crate::operation::status::Progress;
use crate::owner;
use crate::world::views::{Pod, View};
use crate::world::{Decision, Effect, Verdict};
use reseat_api::{Action, CopyMode, Phase, Reason};

/// Until its turn it ignores its replica, which may change in any way meanwhile.
pub fn await_turn(progress: Progress) -> Option<Decision> {
    let (world, operation) = (progress.inputs.world, progress.operation);
    let is_waiting = operation.spec.roll.is_some()
        && operation.is_pinned()
        && operation.phase() == Phase::Queued;
    if !is_waiting
        || operation.is_cancel_requested()
        || roll::why_stopped(world, operation).is_some()
    {
        return None;
    }
    let verdict = roll::check_turn(world, operation).err();
    verdict
        .filter(|verdict| verdict.reason == Reason::WaitingForTurn)
        .map(|verdict| progress.hold(verdict))
}

/// None while it has the replica's present pod, or if it ends anyway.
pub fn follow_replica(progress: Progress) -> Option<Decision> {
    let (world, operation) = (progress.inputs.world, progress.operation);
    let (namespace, spec) = (&operation.meta.namespace, &operation.spec);
    spec.roll
        .as_ref()
        .filter(|_| !operation.is_cancel_requested())?;
    let pod = world.get::<Pod>(namespace, &spec.pod);
    let is_wanted = owner::by_pod_name(world, namespace, &spec.pod).is_some();
    // The pod may be unable to start until an undo has run. Any other operation waits for the pod.
    let is_between_pods = pod.is_none() && is_wanted && spec.action != Action::Restore;
    let uid = pod.map(|pod| pod.meta.uid.clone()).unwrap_or_default();
    // Without a pod nothing shows whether it is the primary, or the last copy. Only a migration that was
    // planned for a scaled-down replica empties one.
    let was_planned_so = spec.pod_uid.is_empty() && !spec.destination.is_empty();
    if pod.is_none() && !is_wanted && spec.action == Action::Replace && !was_planned_so {
        let why = format!("replica {} was scaled down; nothing was deleted", spec.pod);
        return Some(progress.enter(Phase::Refused, Reason::NoSuccessorDue, why));
    }
    if uid == spec.pod_uid && !is_between_pods || roll::why_stopped(world, operation).is_some() {
        return None;
    }
    // A move must end instead: its sender would block a pod on another node, or a PVC's deletion.
    let node = pod.and_then(|pod| pod.node.as_deref());
    let has_claims = operation
        .planned_claims()
        .all(|claim| claim.is_untouched(world));
    if operation.copy().is_some_and(|copy| {
        copy.mode == CopyMode::Unused
            || !is_wanted
            || !has_claims
            || node.is_some_and(|node| copy.from.as_deref() != Some(node))
    }) {
        return None;
    }
    let message = format!("pod {} has gone; waiting for the next", spec.pod);
    let waiting = Verdict::new(Reason::WaitingForSuccessor, message);
    let policy = world.policy_of(operation);
    let decision = if operation.phase() == Phase::Draining {
        progress.advance(operation.waiting_phase(), waiting, |status| {
            status.drained_at = None
        })
    } else if let Some(policy) = policy.filter(|policy| policy.has_slot(operation)) {
        set_slot(policy, operation, false)
    } else if is_between_pods || operation.copy().is_some() && node.is_none() {
        return Some(progress.hold(roll::check_turn(world, operation).err().unwrap_or(waiting)));
    } else {
        Decision::act(Effect::FollowPod(operation.pin(), uid))
    };
    Some(decision)
}
