//! Copying: a Move starts its transfer, and makes passes while the pod serves. The copy is warm once
//! another pass would not make the last one shorter. Only then does the operation proceed like any other.

use super::queued::set_slot;
use crate::operation::rehearsal::{self, MoveManifests};
use crate::operation::replica::retirement;
use crate::operation::request::work::Work;
use crate::operation::status::Progress;
use crate::operation::{checks, plan};
use crate::transfer::{Failure, MOST_FAILURES, PassState, Transfer};
use crate::world::views::{Node, quantity};
use crate::world::words::listing;
use crate::world::{Decision, Step, Verdict};
use reseat_api::mover::End;
use reseat_api::{CopyMode, CopyStatus, Duration, Phase, Reason};

/// While the operation waits for its turn, the copy is brought up to date this often.
const KEEP_WARM: Duration = Duration::seconds(30);

pub fn decide(progress: Progress, work: &Work, proceed: impl FnOnce() -> Decision) -> Decision {
    let Progress { inputs, operation } = progress;
    let Some(copy) = operation.copy() else {
        return start(progress, work);
    };
    if !copy.warm && work.policy.has_slot(operation) {
        return set_slot(work.policy, operation, false);
    }
    let transfer = Transfer {
        inputs,
        operation,
        copy,
    };
    warm_up(progress, work, transfer, proceed).unwrap_or_else(|failure| match failure {
        Failure::MoverLost(why) if copy.failures < MOST_FAILURES => {
            let message = format!("{why}; new movers continue from what has been copied");
            back_to_copying(
                progress,
                Verdict::new(Reason::MoverFailed, message),
                transfer.with_new_movers(),
            )
        }
        failure => {
            let Verdict {
                reason, message, ..
            } = failure.into();
            progress.enter(
                Phase::Cancelled,
                reason,
                format!("{message}; the pod and its volumes are as they were"),
            )
        }
    })
}

fn start(progress: Progress, work: &Work) -> Decision {
    if let Err(verdict) = checks::run_before_copy(work) {
        return progress.hold(verdict);
    }
    let copy = rehearsal::first_record(work);
    let claims = listing(work.targets.iter().map(|target| &*target.name));
    let verdict = Verdict::new(
        Reason::Started,
        format!("preparing new volumes for {claims}"),
    );
    let started = progress.advance(Phase::Copying, verdict, |status| {
        status.claims = rehearsal::pins_with_spares(work);
        status.copy = Some(copy);
    });
    // The limits on copies span all operations.
    started.exclusive()
}

fn warm_up(
    progress: Progress,
    work: &Work,
    transfer: Transfer,
    proceed: impl FnOnce() -> Decision,
) -> Result<Decision, Failure> {
    let copy = transfer.copy;
    // A receiver that holds the pod's room may find no node, although the pod's own would do.
    if transfer.has_no_room(End::Receiver)
        && copy.to != copy.from
        && work.subject.pod.is_some()
        && rehearsal::may_stay(work)
    {
        let message = "no node has room for a second pod, so the data stays on its node";
        let staying = CopyStatus {
            to: copy.from.clone(),
            ..transfer.with_new_movers()
        };
        return Ok(back_to_copying(
            progress,
            Verdict::new(Reason::MoverPending, message),
            staying,
        ));
    }
    check_destination_stays(work, copy)?;
    // Nobody is there to ask again with --cold.
    if transfer.is_second_mount_stuck() && rehearsal::leaves_retired_node(work) {
        let message = "the sender cannot start beside the pod, so the volumes are copied once the pod has stopped";
        let cold = CopyStatus {
            mode: CopyMode::Cold,
            ..transfer.with_new_movers()
        };
        return Ok(back_to_copying(
            progress,
            Verdict::new(Reason::MoverPending, message),
            cold,
        ));
    }
    if let Some(next) = transfer.set_up(&MoveManifests { work, copy })? {
        return Ok(progress.follow(next));
    }
    if copy.mode != CopyMode::Live && !transfer.needs_check() {
        return Ok(match copy.warm {
            true => proceed(),
            false => progress.follow(transfer.record(None, |copy| copy.warm = true)),
        });
    }
    // In Draining the pod may be out of traffic.
    let is_draining = work.operation.phase() == Phase::Draining;
    let rate = (work.policy.spec.move_rate.as_deref())
        .and_then(quantity::bytes)
        .filter(|_| !is_draining);
    let state = match copy.paired || transfer.needs_check() {
        true => transfer.follow_pass(rate)?,
        false => PassState::Done,
    };
    let next_pass =
        || checks::may_begin(work).map(|()| progress.follow(transfer.start_pass(false)));
    Ok(match (state, copy.warm) {
        (PassState::Busy(next), _) => progress.follow(next),
        (PassState::Running(ask), false) => ask,
        (PassState::Done, false) => next_pass().unwrap_or_else(|paused| progress.hold(paused)),
        (PassState::Stalled(verdict, ask), false) => plan::await_movers(progress, verdict, ask),
        // That may last for minutes.
        (PassState::Stalled(verdict, _), true) => {
            back_to_copying(progress, verdict, transfer.edited(|copy| copy.warm = false))
        }
        (state, true) => {
            let (decision, is_due) = (
                proceed(),
                progress.inputs.now >= rest(copy).after(copy.updated_at),
            );
            match (&decision.step, state) {
                (Step::Wait(_), PassState::Running(ask)) => ask,
                (Step::Wait(_), _) if is_due && !(is_draining && copy.after_hooks) => {
                    next_pass().unwrap_or(decision)
                }
                _ => decision,
            }
        }
    })
}

/// A failing disk gets worse with every read, so it rests four times as long as it is read.
fn rest(copy: &CopyStatus) -> Duration {
    let after_losses = copy
        .losses()
        .map_or(0, |_| (copy.pass_millis / 250).min(3600));
    KEEP_WARM.max(Duration::seconds(after_losses))
}

/// None if the operation may commit.
pub fn catch_up_with_hooks(progress: Progress) -> Option<Decision> {
    let Progress { inputs, operation } = progress;
    let copy = operation
        .copy()
        .filter(|copy| copy.mode == CopyMode::Live)?;
    Some(
        progress.follow(
            Transfer {
                inputs,
                operation,
                copy,
            }
            .catch_up_with_hooks()?,
        ),
    )
}

/// In a pool upgrade the destination may be retired next. A new attempt then chooses another.
fn check_destination_stays(work: &Work, copy: &CopyStatus) -> Result<(), Verdict> {
    let to =
        (copy.to.as_ref()).filter(|_| copy.to != copy.from && rehearsal::leaves_retired_node(work));
    let node = to.and_then(|name| work.inputs.world.get::<Node>("", name));
    (node.filter(|node| retirement::is_leaving(node, work.policy))).map_or(Ok(()), |node| {
        let message = format!(
            "node {}, which the data was going to, is being retired too",
            node.meta.name
        );
        Err(Verdict::new(Reason::NoNodeForSuccessor, message))
    })
}

/// The pod goes back into traffic, and the slot is freed.
fn back_to_copying(progress: Progress, verdict: Verdict, copy: CopyStatus) -> Decision {
    progress.advance(Phase::Copying, verdict, |status| {
        (status.drained_at, status.copy) = (None, Some(copy));
    })
}
