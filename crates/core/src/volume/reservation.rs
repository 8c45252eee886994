//! Reserving the PV that an operation has chosen for a PVC's name: a spare, a copy or a kept PV.
//!
//! A reservation and the start of a wipe are both compare-and-swaps on the PV, so only one succeeds.

use super::lock::is_open;
use super::{check_restorable, copy, wait};
use crate::stored::plan::{ClaimPlan, NewClaim, Source};
use crate::stored::volume::{Edit, Keep, Purpose, Reservation};
use crate::world::views::{Assigned, Claim, ClaimRef, Operation, View, Volume, VolumePhase};
use crate::world::{Binding, Decision, Effect, Inputs, Verdict, World};
use reseat_api::Reason;

/// None if there is nothing to write now. An error if the PV is no longer available.
type Next = Result<Option<Effect>, Verdict>;

/// The next write that reserves the chosen PV for the PVC's name.
pub fn reserve(inputs: Inputs, operation: &Operation, claim: ClaimPlan) -> Next {
    let NewClaim::Bound {
        volume: chosen,
        source,
        ..
    } = claim.to
    else {
        return Ok(None);
    };
    let world = inputs.world;
    let Some(volume) = world.exact::<Volume>("", &chosen.name, &chosen.uid) else {
        let reason = match source {
            Source::Spare | Source::Wiped => Reason::NoSpareVolume,
            Source::Copy => Reason::CopyFailed,
            Source::Kept => Reason::NothingToRestore,
        };
        return Err(Verdict::new(
            reason,
            format!("volume {} no longer exists", chosen.name),
        ));
    };
    // A PV that returns to its old name is reserved while the old PVC still holds that name. Otherwise
    // the owner's next PVC could get an empty PV.
    let only_holds_name = |pvc: &Claim| {
        pvc.meta.uid == claim.uid
            && pvc.is_unprotected()
            && claim.from == Some(chosen)
            && source != Source::Wiped
    };
    // Either the new PVC is bound, or the old one may still be in use.
    let present = world.get::<Claim>(claim.namespace, claim.name);
    if present.is_some_and(|pvc| volume.is_bound_to(pvc) && !only_holds_name(pvc)) {
        return Ok(None);
    }
    // If the old PVC is unbound it would bind the PV, just before it is deleted.
    let may_bind = claim.old_claim(world).is_none_or(|old| {
        (world.volume_name_of(old)).is_some_and(|name| name != chosen.name || only_holds_name(old))
    });
    match source {
        Source::Wiped if is_past_wipe_start(volume, claim) => Ok(None),
        Source::Spare | Source::Wiped => {
            Ok(spare(volume, operation, claim.name)?.filter(|_| may_bind))
        }
        Source::Copy => verified_copy(world, volume, operation, claim),
        Source::Kept => kept(inputs, volume, operation, claim, may_bind),
    }
}

/// A wipe in place cannot be rolled back, even if the old PVC went early or the new one is not cached yet.
fn is_past_wipe_start(volume: &Volume, claim: ClaimPlan) -> bool {
    match volume.claim_uid() {
        Some(uid) if uid == claim.uid => volume.state().wipe.has_begun(),
        Some(_) => {
            volume.names(claim.namespace, claim.name) && volume.phase != VolumePhase::Released
        }
        None => false,
    }
}

/// Lets any PVC of this name in the operation's namespace bind the PV.
fn by_name(operation: &Operation, name: &str) -> Binding {
    Binding::Lock(ClaimRef::new(&operation.meta.namespace, name, None))
}

fn spare(volume: &Volume, operation: &Operation, name: &str) -> Next {
    let is_reserved = volume.names(&operation.meta.namespace, name) && volume.claim_uid().is_none();
    let is_free = volume.claim_ref.is_none() && volume.phase == VolumePhase::Available;
    if volume.meta.deleting || !(is_reserved || is_free) {
        let message = format!(
            "the spare volume {} is no longer available",
            volume.meta.name
        );
        return Err(Verdict::new(Reason::NoSpareVolume, message));
    }
    let edit = Edit::of(volume).reserve(operation, Purpose::Spare);
    Ok(is_free.then(|| edit.binding(by_name(operation, name)).effect()))
}

/// The move reserved the PV before it wrote to it, so only the `claimRef` and the reclaim policy to come change.
fn verified_copy(world: &World, volume: &Volume, operation: &Operation, claim: ClaimPlan) -> Next {
    let name = claim.name;
    let staging = copy::staging_uid(volume, operation).filter(|_| !volume.meta.deleting);
    match (staging, volume.claim_uid()) {
        (Some(_), None) if volume.names(&operation.meta.namespace, name) => Ok(None),
        (Some(staging), Some(uid)) if uid == staging && !volume.is_released() => {
            let policy = copy::final_policy(world, volume, claim.old_volume(world));
            let edit = (Edit::of(volume).suspend_policy(policy)).binding(by_name(operation, name));
            Ok(operation.is_copy_verified().then(|| edit.effect()))
        }
        _ => {
            let message = format!("the new volume {} was deleted or taken", volume.meta.name);
            Err(Verdict::new(Reason::CopyFailed, message))
        }
    }
}

fn kept(
    inputs: Inputs,
    volume: &Volume,
    operation: &Operation,
    claim: ClaimPlan,
    may_bind: bool,
) -> Next {
    let (namespace, replaced) = (&operation.meta.namespace, volume.replaced());
    let is_reserved = (replaced.as_ref())
        .is_some_and(|replaced| replaced.reserved_by == Some(&operation.meta.uid));
    // The PVC was deleted before the PV was marked as kept. The operation does that first.
    let is_unmarked = claim.from == claim.chosen()
        && volume.claim_uid() == Some(claim.uid)
        && replaced
            .is_none_or(|replaced| replaced.claim_uid != claim.uid || replaced.keep == Keep::Never)
        && !volume.state().wipe.has_begun();
    if is_unmarked {
        return Ok(None);
    }
    if !(is_reserved && volume.names(namespace, claim.name))
        && let Err(verdict) = check_restorable(inputs, volume, namespace, claim.name)
        // These two stop only an undo. A move rolls back to the storage that its pod has just used.
        && !(operation.is_move() && matches!(verdict.reason, Reason::StorageShared | Reason::MachineChanged))
    {
        return Err(verdict);
    }
    let edit = reserve_kept(volume, operation);
    Ok(match may_bind && volume.claim_uid().is_some() {
        true => Some(edit.binding(Binding::Reserve).effect()),
        false => (!is_reserved).then(|| edit.effect()),
    })
}

/// Also cancels a wipe that has not begun.
fn reserve_kept<'a>(volume: &'a Volume, operation: &Operation) -> Edit<'a> {
    (Edit::of(volume).remove_wipe_order()).reserve(operation, Purpose::Restore)
}

/// Reserves a kept PV for a PVC that the operation creates to read it.
pub fn lend(volume: &Volume, operation: &Operation, name: &str) -> Effect {
    reserve_kept(volume, operation)
        .binding(by_name(operation, name))
        .effect()
}

/// Ends the reservation. Only this PVC can then have the PV, or none if the PVC is gone.
pub fn lock_to(volume: &Volume, pvc: ClaimRef) -> Effect {
    Edit::of(volume)
        .end_reservation()
        .binding(Binding::Lock(pvc))
        .effect()
}

/// The UID of the operation that has reserved a spare or kept PV for any PVC of the name in its `claimRef`.
pub fn reserved_by_name(volume: &Volume) -> Option<&str> {
    volume.claim_ref.as_ref().filter(|pvc| pvc.uid.is_none())?;
    let Reservation { operation, purpose } = volume.state().reservation?;
    matches!(purpose, Purpose::Spare | Purpose::Restore).then_some(operation)
}

/// Ends a reservation that is no longer needed. None for a kept PV, where that is part of its lock.
pub(super) fn decide(
    inputs: Inputs,
    volume: &Volume,
    reservation: Reservation,
) -> Option<Decision> {
    match reservation.purpose {
        Purpose::Spare => Some(decide_spare(inputs, volume, reservation.operation)),
        Purpose::Copy { staging } => {
            Some(copy::decide(inputs, volume, reservation.operation, staging))
        }
        Purpose::Restore => None,
    }
}

/// A spare is offered again if its operation ends before a PVC binds it.
fn decide_spare(inputs: Inputs, volume: &Volume, operation: &str) -> Decision {
    let (world, end) = (inputs.world, Edit::of(volume).end_reservation());
    let is_foreign = |pvc: &ClaimRef| {
        (world
            .operation_with_uid(&pvc.namespace, operation)
            .and_then(Operation::within))
        .is_some_and(|op| !op.is_assigned_to(&inputs.settings.controller_id))
    };
    match &volume.claim_ref {
        Some(pvc) if is_foreign(pvc) => Decision::DONE,
        None | Some(ClaimRef { uid: Some(_), .. }) => end.act(),
        Some(pvc) if is_open(world, &pvc.namespace, operation) => {
            let message = format!("reserved as the new volume of claim {pvc}");
            wait(volume, Reason::VolumeReserved, message)
        }
        Some(_) => end.binding(Binding::Free).act(),
    }
}
