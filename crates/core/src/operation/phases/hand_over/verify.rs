//! Whether each PVC name went to the PVC that was meant. If one did not, the operation never succeeds.

use super::handed_over;
use super::nudge::nudge_binder;
use super::turn_back::fail_once_pod_is_gone;
use crate::operation::phases::pins;
use crate::operation::phases::progress::Progress;
use crate::world::views::{Claim, Node, Operation, Volume};
use crate::world::{Decision, Read, Verdict, World};
use reseat_api::{PinnedClaim, Reason, keys};

/// A wrong PVC got past the fence, or was created just before a rollback. A pod may have written to
/// it, so it is not deleted.
pub fn end_if_a_claim_is_wrong(progress: Progress) -> Option<Decision> {
    let (world, operation) = (progress.inputs.world, progress.operation);
    let (claim, verdict) = wrong_claim(world, operation)?;
    Some(fail_once_pod_is_gone(progress, verdict)?.confirming(world.volume_of(claim).map(Read::of)))
}

pub fn wrong_claim<'a>(world: &'a World, operation: &Operation) -> Option<(&'a Claim, Verdict)> {
    handed_over(operation).find_map(|pin| {
        let claim = pins::namesake(world, operation, pin)?;
        let message = format!("the new claim {} {}", pin.name, flaw(world, pin, claim)?);
        Some((claim, Verdict::new(Reason::CannotHandOver, message)))
    })
}

/// How `claim` differs from the one that was meant, in a way that waiting will not mend.
fn flaw(world: &World, pin: &PinnedClaim, claim: &Claim) -> Option<String> {
    let meant: Claim = serde_json::from_str(&pin.replacement.as_ref()?.to_string()).ok()?;
    let (wanted, request) = (&meant.request, &claim.request);
    let volume = pins::volume_name(world, claim);
    if let Some((chosen, other)) = pin
        .chosen()
        .zip(volume)
        .filter(|(chosen, it)| chosen.name != *it)
    {
        return Some(format!("took volume {other} instead of {}", chosen.name));
    }
    // The scheduler goes by the class, and may send the pod where the volume is not.
    let [class, wanted_class] = [request, wanted].map(|it| it.class.as_deref().unwrap_or_default());
    if class != wanted_class {
        return Some(format!(
            "has the class {class:?} instead of {wanted_class:?}"
        ));
    }
    if let Some(chosen) = pin.chosen() {
        let kept = world.get::<Volume>("", &chosen.name)?;
        let is_passed_over = !kept.is_bound_to(claim) && !kept.is_enough_for(request);
        return is_passed_over.then(|| format!("asks for more than volume {} has", chosen.name));
    }
    // A volume that is reserved for the name binds whatever its class.
    if let Some(other) = world.volume_of(claim).filter(|it| it.class != wanted_class) {
        let (name, class) = (&other.meta.name, &other.class);
        return Some(format!("took volume {name} of the class {class:?}"));
    }
    if request.bytes != wanted.bytes && (volume.is_none() || request.bytes < wanted.bytes) {
        return Some("has another size than was chosen".into());
    }
    let node = meant.meta.annotations.get(keys::SELECTED_NODE)?;
    let is_there = match world.volume_of(claim) {
        Some(volume) => world
            .get::<Node>("", node)
            .is_none_or(|it| volume.is_reachable_from(it)),
        None => claim.meta.annotations.get(keys::SELECTED_NODE) == Some(node),
    };
    (!is_there).then(|| format!("does not get its volume on node {node}"))
}

/// A claim that names its volume binds without a pod.
pub fn await_binding(progress: Progress) -> Option<Decision> {
    let (world, operation) = (progress.inputs.world, progress.operation);
    let (pin, verdict) = handed_over(operation)
        .find_map(|pin| Some((pin, check_bound(world, operation, pin).err()?)))?;
    let waiting = progress.hold(verdict);
    Some(match pins::namesake(world, operation, pin) {
        Some(claim) => nudge_binder(progress, claim, waiting),
        None => waiting,
    })
}

fn check_bound(world: &World, operation: &Operation, pin: &PinnedClaim) -> Result<(), Verdict> {
    let Some(chosen) = pin.chosen() else {
        return Ok(());
    };
    let claim = world.get::<Claim>(&operation.meta.namespace, &pin.name);
    let message = match claim.and_then(|claim| world.volume_of(claim)) {
        Some(volume) if volume.meta.uid == chosen.uid => return Ok(()),
        Some(volume) => format!(
            "claim {} bound to {}, not to the chosen volume {}",
            pin.name, volume.meta.name, chosen.name
        ),
        None => format!(
            "waiting for claim {} to bind to volume {}",
            pin.name, chosen.name
        ),
    };
    Err(Verdict::new(Reason::ClaimBinding, message))
}

/// For the end of an operation. Fails with CannotHandOver if waiting will not help.
pub fn check_claims_have_their_volumes(
    world: &World,
    operation: &Operation,
) -> Result<(), Verdict> {
    if let Some((_, verdict)) = wrong_claim(world, operation) {
        return Err(verdict);
    }
    operation.status.claims.iter().try_for_each(|pin| {
        check_volume_is_not_released(world, operation, pin)?;
        check_bound(world, operation, pin)
    })
}

/// Somebody has deleted the claim that got the volume, and the webhook has steered the next one too.
fn check_volume_is_not_released(
    world: &World,
    operation: &Operation,
    pin: &PinnedClaim,
) -> Result<(), Verdict> {
    let chosen = pin.chosen().filter(|_| pin.replacement.is_some());
    let Some((chosen, claim)) = chosen.zip(pins::namesake(world, operation, pin)) else {
        return Ok(());
    };
    let volume = world.exact::<Volume>("", &chosen.name, &chosen.uid);
    if volume.is_some_and(|volume| volume.claim_uid().is_none_or(|uid| claim.meta.uid == uid)) {
        return Ok(());
    }
    let message = format!(
        "the new claim {} names volume {}, which is gone or was released by an earlier claim",
        pin.name, chosen.name
    );
    Err(Verdict::new(Reason::CannotHandOver, message))
}
