//! An owner or a policy that is deleted may be created again in a moment, as by a Helm upgrade. So an
//! operation waits for a while before it ends because one is missing.

use crate::operation::replica::consent::Consent;
use crate::operation::status::Progress;
use crate::owner;
use crate::world::views::Pod;
use crate::world::{Decision, Verdict};
use reseat_api::{Absent, Duration, Phase, Reason};

const WAIT_FOR_RETURN: Duration = Duration::seconds(60);

/// None while the pinned pod has its owner and a policy, or if the operation ends anyway.
pub fn before_commit(progress: Progress) -> Option<Decision> {
    let (world, operation) = (progress.inputs.world, progress.operation);
    let (spec, status) = (&operation.spec, &operation.status);
    let pod = world.exact::<Pod>(&operation.meta.namespace, &spec.pod, &spec.pod_uid)?;
    if !operation.is_pinned() || operation.is_cancel_requested() {
        return None;
    }
    let is_orphan = || pod.meta.owner.is_none() || owner::of(world, pod).is_gone();
    Some(match &status.owner {
        _ if !status.without_policy && Consent::of(world, &pod.meta).is_none() => {
            let why = format!(
                "policy {} is gone or no longer selects pod {}",
                status.policy, spec.pod
            );
            wait(progress, Absent::Policy, &why)
        }
        Some(owner) if is_orphan() => {
            let why = format!(
                "{} {} is gone or no longer owns pod {}",
                owner.kind, owner.name, spec.pod
            );
            wait(progress, Absent::Owner, &why)
        }
        _ => return None,
    })
}

/// Before the commit it waits in Queued, so that the pod serves meanwhile.
pub fn wait(progress: Progress, absent: Absent, why: &str) -> Decision {
    let (now, status) = (progress.inputs.now, &progress.operation.status);
    let (waiting, ending) = match absent {
        Absent::Owner => (Reason::OwnerAbsent, Reason::NoSuccessorDue),
        Absent::Policy => (Reason::PolicyAbsent, Reason::NoPolicy),
    };
    let is_committed = !status.phase.is_before_commit();
    let since = status
        .absent_since
        .filter(|_| status.absent == Some(absent));
    let until = WAIT_FOR_RETURN.after(since.unwrap_or(now));
    if now >= until {
        let (phase, outcome) = match is_committed {
            true => (Phase::Cancelled, "no successor was seen to settle"),
            false => (Phase::Refused, "nothing was deleted"),
        };
        return progress.enter(phase, ending, format!("{why}; {outcome}"));
    }
    let message = format!("{why}; unless that changes, the operation ends at {until:.0}");
    let verdict = Verdict::new(waiting, message).until(until);
    if since.is_some() && status.message == verdict.message {
        return progress.hold(verdict);
    }
    let phase = if is_committed {
        status.phase
    } else {
        progress.operation.waiting_phase()
    };
    progress.advance(phase, verdict, |status| {
        (status.absent, status.absent_since) = (Some(absent), since.or(Some(now)));
        status.drained_at = status.drained_at.filter(|_| is_committed);
    })
}
