//! Setting the chosen volumes aside. A reservation and the start of a wipe are both
//! compare-and-swaps on the volume, so only one of them happens.

use super::is_only_held;
use super::turn_back::turn_back_or_fail;
use crate::operation::phases::pins;
use crate::operation::phases::progress::Progress;
use crate::volume::{self, Marks};
use crate::world::views::{Claim, Volume, VolumePhase};
use crate::world::{Binding, Decision, Effect, Kind, Read, Text, Verdict};
use reseat_api::{PinnedClaim, Reason};

pub fn reserve_volumes(progress: Progress) -> Option<Decision> {
    let (world, operation) = (progress.inputs.world, progress.operation);
    let pins = &operation.status.claims;
    let is_untouched = || {
        pins.iter()
            .all(|pin| pins::is_untouched(world, operation, pin))
    };
    let decision = pins.iter().find_map(|pin| {
        let decision = match next_write(progress, pin) {
            Ok(effect) => Decision::act(effect?),
            Err(_) if pin.replacement.is_none() && !is_untouched() => return None,
            Err(lost) => turn_back_or_fail(progress, lost)?,
        };
        Some(decision.confirming(read_again(progress, pin)))
    })?;
    Some(
        decision
            .confirming(pins::read_each(operation))
            .confirming([Read::of(operation)]),
    )
}

/// Why one of the chosen volumes can no longer be had, if so.
pub fn why_lost(progress: Progress) -> Option<Verdict> {
    let mut pins = progress.operation.status.claims.iter();
    pins.find_map(|pin| next_write(progress, pin).err())
}

/// The claim may have been read just before it came, and the volume once it had bound to it. In place,
/// the volume may have been read just before it was handed on, and the claim once it had gone.
fn read_again(progress: Progress, pin: &PinnedClaim) -> Option<Read> {
    let volume: &Volume = progress.inputs.world.get("", &pin.chosen()?.name)?;
    let (namespace, holder) = (&progress.operation.meta.namespace, volume.claim_uid()?);
    let (kind, namespace, name) = match pin.is_in_place() && holder == pin.uid {
        true => (Kind::Volume, Text::default(), volume.meta.name.clone()),
        false => (Kind::Claim, namespace.clone(), Text::from(&pin.name)),
    };
    Some(Read::After(holder.into(), kind, namespace, name))
}

/// Fails if the volume can no longer be had.
fn next_write(progress: Progress, pin: &PinnedClaim) -> Result<Option<Effect>, Verdict> {
    let (world, operation) = (progress.inputs.world, progress.operation);
    let Some(chosen) = pin.chosen() else {
        return Ok(None);
    };
    let Some(volume) = world.exact::<Volume>("", &chosen.name, &chosen.uid) else {
        let message = format!("volume {} no longer exists", chosen.name);
        return Err(Verdict::new(
            match (&pin.spare, &pin.copy) {
                (Some(_), _) => Reason::NoSpareVolume,
                (_, Some(_)) => Reason::CopyFailed,
                _ => Reason::NothingToRestore,
            },
            message,
        ));
    };
    let present = world.get::<Claim>(&operation.meta.namespace, &pin.name);
    // A volume that returns to its own name is reserved while that is still held. Any later, and the
    // owner's next claim could get an empty one.
    let is_spent = |claim: &Claim| {
        claim.meta.uid == pin.uid
            && is_only_held(claim)
            && pin.volume.as_ref() == Some(chosen)
            && !pin.is_in_place()
    };
    // Either it has arrived, or the pinned claim may still be in use.
    if present.is_some_and(|claim| volume.is_bound_to(claim) && !is_spent(claim)) {
        return Ok(None);
    }
    if pin.is_in_place() && is_past_return(volume, &operation.meta.namespace, pin) {
        return Ok(None);
    }
    // A pinned claim that is unbound would take it, and is about to be deleted.
    let may_open = pin.replacement.is_none()
        || pins::claim(world, operation, pin).is_none_or(|claim| {
            pins::volume_name(world, claim).is_some_and(|it| it != chosen.name || is_spent(claim))
        });
    match pin.spare {
        Some(_) => volume::reserve_spare(volume, operation, &pin.name)
            .map(|write| write.filter(|_| may_open)),
        None if pin.copy.is_some() => volume::copy::hand_on(volume, operation, &pin.name),
        None => kept(progress, pin, volume, may_open),
    }
}

/// There is no way back from a wipe, even if the old claim has gone too soon or the new one is not in sight.
fn is_past_return(volume: &Volume, namespace: &str, pin: &PinnedClaim) -> bool {
    match volume.claim_uid() {
        Some(holder) if holder == pin.uid => volume::has_wipe_begun(volume),
        Some(_) => volume.names(namespace, &pin.name) && volume.phase != VolumePhase::Released,
        None => false,
    }
}

fn kept(
    progress: Progress,
    pin: &PinnedClaim,
    volume: &Volume,
    may_open: bool,
) -> Result<Option<Effect>, Verdict> {
    let (operation, namespace) = (progress.operation, &progress.operation.meta.namespace);
    let marks = Marks::of(volume).ok().flatten();
    let is_reserved = marks
        .as_ref()
        .is_some_and(|it| it.reserved_by == Some(&operation.meta.uid));
    // Its claim went before the volume was marked as kept, which the next stage makes up for.
    let is_unmarked = pin.volume.as_ref() == pin.chosen()
        && volume.claim_uid() == Some(&pin.uid)
        && marks.is_none_or(|it| it.claim_uid != pin.uid || it.keep_until.is_none())
        && !volume::has_wipe_begun(volume);
    if is_unmarked {
        return Ok(None);
    }
    if !(is_reserved && volume.names(namespace, &pin.name)) {
        // These speak against an undo. A move returns to the very storage that its pod has just left.
        let is_moot = |doubt: &Verdict| {
            operation.is_move()
                && matches!(doubt.reason, Reason::StorageShared | Reason::MachineChanged)
        };
        let checked = volume::check_restorable(progress.inputs, volume, namespace, &pin.name);
        if let Some(doubt) = checked.err().filter(|it| !is_moot(it)) {
            return Err(doubt);
        }
    }
    let binding = if may_open && volume.claim_uid().is_some() {
        Binding::Reserve
    } else {
        Binding::Unchanged
    };
    Ok((!is_reserved || binding == Binding::Reserve)
        .then(|| volume::reserve(volume, operation, binding)))
}
