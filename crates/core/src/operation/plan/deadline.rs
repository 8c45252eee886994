//! A move whose successor has not started within `maxMovePause` of the stop rolls back.

use jiff::Timestamp;

use super::{rollback, unused};
use crate::operation::status::Progress;
use crate::stored::plan::ClaimPlan;
use crate::world::views::{Host, Node, Volume};
use crate::world::{Decision, Verdict, advice};
use reseat_api::{Duration, Reason};

/// Used while the policy does not exist.
const DEFAULT_MAX_MOVE_PAUSE: Duration = Duration::seconds(600);
/// After an outage of reseat, finishing a hand-over is as quick as rolling it back.
const HAND_OVER: Duration = Duration::seconds(30);

/// None before the pod is told to stop, once a successor has been Ready, and in a rollback.
pub fn deadline(progress: Progress) -> Option<Timestamp> {
    let Progress { inputs, operation } = progress;
    let copy = (operation.copy())
        .filter(|copy| copy.pause_millis.is_none() && !operation.status.rolled_back)?;
    let limit = max_move_pause(progress);
    let grace = (operation.is_copy_verified())
        .then(|| limit.min(HAND_OVER).after(inputs.world.leading_since));
    Some(limit.after(copy.stopped_at?)).max(grace)
}

fn max_move_pause(Progress { inputs, operation }: Progress) -> Duration {
    (inputs.world.policy_of(operation))
        .map_or(DEFAULT_MAX_MOVE_PAUSE, |policy| policy.spec.max_move_pause)
}

/// The cause of a rollback, once the deadline has passed.
pub fn overdue(progress: Progress) -> Option<Verdict> {
    deadline(progress).filter(|at| progress.inputs.now >= *at)?;
    let (limit, status) = (max_move_pause(progress), &progress.operation.status);
    let message = format!(
        "the maxMovePause of {limit} passed while the move waited as {}: {}",
        status.reason, status.message
    );
    Some(Verdict::new(Reason::PauseTooLong, message))
}

/// Without them, the copy may be all that is left.
pub fn has_old_volumes(Progress { inputs, operation }: Progress) -> bool {
    let world = inputs.world;
    // A drained node may have been switched off, and still be registered.
    let is_up = |host: &Host| world.node_at(host).is_some_and(Node::is_up);
    let is_usable = |pv: &Volume| !pv.meta.deleting && pv.host.as_ref().is_none_or(is_up);
    (operation.planned_claims())
        .all(|claim: ClaimPlan| claim.old_volume(world).is_some_and(is_usable))
}

/// For a move that has handed its PVCs over, and is past its deadline. Fails with the reason why it waits instead.
pub fn roll_back_late_move(progress: Progress, cause: Verdict) -> Result<Decision, Verdict> {
    let obstacle = match (
        has_old_volumes(progress),
        unused::are_copies_unused(progress),
    ) {
        (true, true) => return Ok(rollback::start(progress, cause)),
        (false, _) => "an old volume is gone, or its node is down".into(),
        (true, false) => format!(
            "a pod may have written to the new volumes; to go back without those writes: {}",
            advice::undo(progress.operation)
        ),
    };
    let message = format!(
        "no successor has started within the maxMovePause of {}, and the move does not roll back because {obstacle}",
        max_move_pause(progress)
    );
    Err(Verdict::new(Reason::PauseTooLong, message))
}
