//! Whether each name went to the claim that was meant. One that went astray is never a success.

use super::nudge::nudge_binder;
use super::{handed_over, turn_back};
use crate::api::{Duration, OperationStatus, Phase, PinnedClaim, Reason, keys};
use crate::lifecycle::phases::progress::Progress;
use crate::lifecycle::phases::{moving, pins};
use crate::model::views::{Claim, Node, Operation, Pod, Volume};
use crate::model::{Decision, Read, Verdict, World};

const MOST_TRIES: usize = 3;
/// A pod has been Ready on a stray claim for this long only if reseat was away. By now it may be the
/// primary, or the only copy, and the checks of the commit say nothing about that.
const HAS_SERVED_AFTER: Duration = Duration::seconds(120);

/// Pins a claim that went astray, so that the stages before this one run again.
pub fn redo(progress: Progress) -> Option<Decision> {
    let (world, operation) = (progress.inputs.world, progress.operation);
    let (pin, stray, flaw) = handed_over(operation).find_map(|pin| {
        let claim = pins::namesake(world, operation, pin)?;
        Some((pin, claim, flaw(world, pin, claim)?))
    })?;
    let message = format!("the new claim {} {flaw}", pin.name);
    let tries = operation
        .status
        .claims
        .iter()
        .filter(|it| it.name == pin.name)
        .count();
    let users: Vec<&Pod> = world
        .pods_mounting(&stray.meta.namespace, &stray.meta.name)
        .collect();
    let has_served = |pod: &&Pod| {
        pod.ready_since
            .is_some_and(|it| HAS_SERVED_AFTER.after(it) <= progress.inputs.now)
    };
    let is_to_stay = stray.meta.has_keep()
        || users
            .iter()
            .any(|pod| pod.meta.has_keep() || has_served(pod));
    let stay = |why: &str| {
        let verdict = Verdict::new(
            Reason::CannotHandOver,
            format!("{message}; it stays, because {why}"),
        );
        progress.advance(Phase::Cancelled, verdict, |_| {})
    };
    let chosen = (pin.chosen()).and_then(|it| world.get::<Volume>("", &it.name));
    let has_arrived = moving::has_arrived(progress);
    let has_no_way_back = operation.status.rolled_back
        || has_arrived && !chosen.is_some_and(|it| it.is_bound_to(stray));
    let is_arriving = operation.is_move()
        && pins::volume_name(world, stray).is_none()
        && chosen.is_some_and(|it| it.is_enough_for(&stray.request));
    let decision = match tries < MOST_TRIES * (1 + usize::from(has_no_way_back)) {
        _ if is_to_stay => stay("a pod has served on it or it is marked to be kept"),
        false if has_arrived => stay("a pod may have written to the moved data"),
        // A pod could be writing to the copy before the decision to turn back is on record.
        false if is_arriving => return None,
        true => {
            let verdict = Verdict::new(
                Reason::HandOverRepeated,
                format!("{message}, so it is replaced once more"),
            );
            progress.note(verdict, |status| pin_stray(progress, status, pin, stray))
        }
        false => turn_back::or_give_up(
            progress,
            Verdict::new(
                Reason::CannotHandOver,
                format!("{message}, after {tries} tries"),
            ),
        )?,
    };
    let volume = world.volume_of(stray).map(Read::of);
    Some(
        decision
            .confirming(pins::read(operation, pin))
            .confirming(
                operation
                    .is_move()
                    .then(|| pins::read_each(operation))
                    .into_iter()
                    .flatten(),
            )
            .confirming(volume)
            .confirming(users.into_iter().map(Read::of)),
    )
}

fn pin_stray(progress: Progress, status: &mut OperationStatus, pin: &PinnedClaim, stray: &Claim) {
    let volume = progress
        .inputs
        .world
        .volume_of(stray)
        .map(|it| it.meta.pinned());
    let mut next = PinnedClaim {
        uid: stray.meta.uid.to_string(),
        ..pin.clone()
    };
    next.set_volume(volume);
    for old in status.claims.iter_mut().filter(|it| it.name == pin.name) {
        (old.restore, old.spare, old.copy, old.replacement) = (None, None, None, None);
    }

    turn_back::keep_volumes_meanwhile(progress, status);
    status.claims.push(next);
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
pub fn check_kept_its_word(world: &World, operation: &Operation) -> Result<(), Verdict> {
    operation.status.claims.iter().try_for_each(|pin| {
        check_could_go_back(operation, pin)?;
        let flaw = pins::namesake(world, operation, pin).and_then(|claim| {
            flaw(world, pin, claim).or_else(|| comes_too_late(world, pin, claim))
        });
        match flaw {
            Some(flaw) => Err(Verdict::new(
                Reason::CannotHandOver,
                format!("the new claim {} {flaw}", pin.name),
            )),
            None => check_bound(world, operation, pin),
        }
    })
}

/// Somebody has deleted the claim that got the volume, and the webhook has steered the next one too.
fn comes_too_late(world: &World, pin: &PinnedClaim, claim: &Claim) -> Option<String> {
    let chosen = pin.chosen().filter(|_| pin.replacement.is_some())?;
    let volume = world.exact::<Volume>("", &chosen.name, &chosen.uid);
    let is_lost = volume.is_none_or(|it| it.claim_uid().is_some_and(|uid| claim.meta.uid != uid));
    is_lost.then(|| {
        format!(
            "asks for volume {}, which has gone with an earlier claim",
            chosen.name
        )
    })
}

fn check_could_go_back(operation: &Operation, pin: &PinnedClaim) -> Result<(), Verdict> {
    let status = &operation.status;
    let is_put_back =
        || (status.claims.iter()).any(|it| it.name == pin.name && it.restore.is_some());
    let old = operation
        .own_pin(&pin.name)
        .and_then(|it| it.volume.as_ref());
    old.filter(|_| status.rolled_back && !is_put_back()).map_or(Ok(()), |old| {
        let message = format!("it turned back, but claim {} cannot have its old volume {}, which no longer exists", pin.name, old.name);
        Err(Verdict::new(Reason::CannotHandOver, message))
    })
}
