//! An operation follows its replica, not the objects that describe it. An owner or a policy that is
//! away may be back in a moment, so the operation waits a while before it ends for want of one.

use super::progress::Progress;
use crate::operation::consent::Consent;
use crate::operation::work::read_subject;
use crate::owner;
use crate::world::views::Pod;
use crate::world::{Decision, Step, Verdict};
use reseat_api::{Duration, Phase, Reason};

const WAIT_FOR_RETURN: Duration = Duration::seconds(60);

pub enum Absent {
    Owner,
    Policy,
}

/// None while the pinned pod has its owner and a policy, or if the operation ends anyway.
pub fn before_commit(progress: Progress) -> Option<Decision> {
    let (world, operation) = (progress.inputs.world, progress.operation);
    let (spec, status) = (&operation.spec, &operation.status);
    let pod = world.exact::<Pod>(&operation.meta.namespace, &spec.pod, &spec.pod_uid)?;
    if !operation.is_pinned() || spec.cancel || operation.meta.deleting {
        return None;
    }
    let is_orphan = || pod.meta.owner.is_none() || owner::of(world, pod).is_gone();
    let decision = match &status.owner {
        _ if Consent::of(world, &pod.meta).is_none() => {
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
    };
    // A wait that is on record changes nothing, so it needs no reads.
    Some(match decision.step {
        Step::Wait(_) => decision,
        _ => decision.confirming(read_subject(world, operation)),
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
        .filter(|_| status.reason == waiting.as_str());
    let until = WAIT_FOR_RETURN.after(since.unwrap_or(now));
    if now >= until {
        let (phase, outcome) = match is_committed {
            true => (Phase::Cancelled, "no successor was seen to settle"),
            false => (Phase::Refused, "nothing was deleted"),
        };
        return progress.advance(
            phase,
            Verdict::new(ending, format!("{why}; {outcome}")),
            |_| {},
        );
    }
    let message = format!("{why}; unless that is taken back, the operation ends at {until:.0}");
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
        status.absent_since = since.or(Some(now));
        status.drained_at = status.drained_at.filter(|_| is_committed);
    })
}
