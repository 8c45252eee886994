//! When a Move that has committed turns back, and how its replica gets home.

use jiff::Timestamp;

use super::{last_pass, setup};
use crate::operation::phases::pins;
use crate::operation::phases::progress::Progress;
use crate::operation::triggers;
use crate::world::views::{Node, Pod, Policy, View, Volume};
use crate::world::{Decision, Effect, Verdict, World};
use reseat_api::mover::End;
use reseat_api::{CopyMode, Duration, PinnedClaim, Reason};

/// While the policy is away.
const USUAL_PAUSE: Duration = Duration::seconds(600);

/// Asked before every step. Once a claim has been handed over, a successor may have written to it.
pub fn why_turn_back(progress: Progress) -> Option<Verdict> {
    let (world, operation) = (progress.inputs.world, progress.operation);
    let (copy, status) = (
        operation.copy().filter(|_| !operation.status.rolled_back)?,
        &operation.status,
    );
    let are_names_held = status
        .claims
        .iter()
        .all(|pin| pins::claim(world, operation, pin).is_some());
    let back = |message: String| Some(Verdict::new(Reason::RolledBack, message));
    if !are_names_held {
        // Somebody has taken the finalizer off, so a pod may have started without the data.
        return back("a claim went before its copy was verified".into())
            .filter(|_| copy.digest.is_none());
    }
    // The copy may be all that is left.
    if copy.digest.is_some() && !status.claims.iter().all(|pin| has_old_volume(world, pin)) {
        return None;
    }
    if operation.spec.cancel || operation.meta.deleting {
        return back("it was cancelled".into());
    }
    if let Err(lost) = setup::check_target_node(world, copy) {
        return Some(lost);
    }
    if copy.digest.is_some() {
        return None;
    }
    // As long as the claim is untouched, the pod can be spared.
    let is_untouched = status
        .claims
        .iter()
        .all(|pin| pins::is_untouched(world, operation, pin));
    let other =
        last_pass::users(world, operation).find(|pod| !operation.acts_on(pod) && is_untouched);
    if let Some(other) = other {
        return Some(Verdict::new(
            Reason::ClaimInUse,
            format!("pod {} has begun to use the claim", other.meta.name),
        ));
    }
    let ends = End::BOTH
        .into_iter()
        .filter(|end| *end == End::Receiver || copy.mode != CopyMode::Cold);
    if let Some(lost) = ends
        .filter_map(|end| setup::address(progress, end).err())
        .next()
    {
        return Some(lost.into_verdict());
    }
    (progress.inputs.now >= deadline(progress)?).then(|| {
        let limit = longest_pause(progress);
        let message = format!(
            "the maxMovePause of {limit} passed while it was at {}: {}",
            status.reason, status.message
        );
        Verdict::new(Reason::PauseTooLong, message)
    })
}

fn has_old_volume(world: &World, pin: &PinnedClaim) -> bool {
    let old = (pin.volume.as_ref()).and_then(|old| world.exact::<Volume>("", &old.name, &old.uid));
    old.is_some_and(|old| {
        !old.meta.deleting && (old.host.as_ref()).is_none_or(|host| !triggers::is_lost(world, host))
    })
}

fn longest_pause(Progress { inputs, operation }: Progress) -> Duration {
    let policy = inputs
        .world
        .get::<Policy>(&operation.meta.namespace, &operation.status.policy);
    policy.map_or(USUAL_PAUSE, |it| it.spec.max_move_pause)
}

/// When the copy must have been verified.
pub fn deadline(progress: Progress) -> Option<Timestamp> {
    let copy = progress
        .operation
        .copy()
        .filter(|_| progress.operation.is_copying())?;
    Some(longest_pause(progress).after(copy.stopped_at?))
}

/// A drain has cordoned the node that has the only data, so the successor is let onto it.
pub fn tolerate_old_node(progress: Progress, policy: &Policy, successor: &Pod) -> Option<Decision> {
    let (world, operation) = (progress.inputs.world, progress.operation);
    let from = operation
        .copy()
        .filter(|_| operation.status.rolled_back && successor.node.is_none())?
        .from
        .as_ref()?;
    let node = world.get::<Node>("", from)?;
    let mut volumes = world
        .claims_of(successor)
        .filter_map(|claim| world.volume_of(claim));
    volumes.find(|it| it.host.as_ref().is_some_and(|host| host.is(node)))?;
    let is_retire_taint = |key: &str| policy.spec.retire_taints.iter().any(|it| it == key);
    let tolerations = successor.placement.tolerating(node, is_retire_taint)?;
    Some(Decision::act(Effect::SetTolerations(
        successor.pin(),
        tolerations,
    )))
}
