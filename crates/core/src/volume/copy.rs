//! The PV that a move writes to. Until the replica's PVC binds it, it holds part of the data and must
//! not be used as an empty disk. If the move fails, the PV is deleted or left to be wiped.

use super::lock::{is_open, unknown_claim};
use super::{own_policy, replace, sharing, wait};
use crate::stored::plan::ClaimPlan;
use crate::stored::volume::{Content, Data, Edit, Purpose};
use crate::world::views::{Assigned, Claim, ClaimRef, Class, Operation, View, Volume, VolumePhase};
use crate::world::{Binding, Decision, Effect, Inputs, Kind, World};
use reseat_api::{Reason, keys};

/// The UID of the staging PVC, if this move has reserved the PV.
pub(super) fn staging_uid<'a>(volume: &'a Volume, operation: &Operation) -> Option<&'a str> {
    let reservation = volume.state().reservation?;
    match reservation.purpose {
        Purpose::Copy { staging } if operation.meta.uid == reservation.operation => Some(staging),
        _ => None,
    }
}

pub fn is_for(volume: &Volume, operation: &Operation) -> bool {
    staging_uid(volume, operation).is_some()
}

/// Reserves the PV before a mover writes to it, and before the staging PVC is deleted. It has Retain until
/// the final PVC is bound, because a provisioner may have given it storage that holds other data.
pub fn mark(volume: &Volume, operation: &Operation, staging: &Claim) -> Option<Effect> {
    let is_given_up = !operation.is_open() || operation.status.rolled_back;
    let content = match operation.copy().filter(|_| is_given_up) {
        Some(copy) if copy.not_empty => Some(Content::Foreign),
        Some(copy) if copy.pass == 0 => Some(Content::None),
        Some(copy) if copy.unreadable.is_some() && !operation.is_cancel_requested() => {
            Some(Content::Rescued)
        }
        // This write makes one fail that is still on its way, and would give the copy to the PVC's name.
        Some(_) if operation.status.rolled_back && operation.is_copy_verified() => {
            Some(Content::Verified)
        }
        _ => None,
    };
    let is_marked = is_for(volume, operation) && volume.is_retained();
    if is_marked && content.is_none_or(|content| volume.state().copy_content == Some(content)) {
        return None;
    }
    let staging = &staging.meta.uid;
    let edit = Edit::of(volume)
        .reserve(operation, Purpose::Copy { staging })
        .put(keys::COPY_CONTENT, content.map(Content::as_str))
        .set(keys::CONTROLLER_ID, &operation.status.controller_id);
    Some(edit.suspend_policy(own_policy(volume)).effect())
}

/// The reclaim policy that a copy gets with its PVC. Retain is never lost. Another policy carries over
/// only between PVs of one provisioner.
pub(super) fn final_policy<'a>(
    world: &World,
    copy: &'a Volume,
    old: Option<&'a Volume>,
) -> &'a str {
    let carries_over = |old: &&Volume| {
        own_policy(old) == "Retain"
            || old.class == copy.class && sharing::is_provisioned(world, copy)
    };
    own_policy(old.filter(carries_over).unwrap_or(copy))
}

/// Points the `claimRef` at the staging PVC again, so that no PVC binds an abandoned copy.
pub fn withdraw(volume: &Volume, operation: &Operation, staging_name: &str) -> Option<Effect> {
    let uid = staging_uid(volume, operation).filter(|_| volume.claim_uid().is_none())?;
    let staging = ClaimRef::new(&operation.meta.namespace, staging_name, Some(uid));
    // Release 0.2.0 did not give a copy Retain from the start.
    let edit = Edit::of(volume).suspend_policy(own_policy(volume));
    Some(edit.binding(Binding::Lock(staging)).effect())
}

/// Makes the copy a kept PV of the pinned PVC, once that is gone. None if it is not this move's, or if
/// a new PVC has it.
pub fn keep(
    world: &World,
    volume: &Volume,
    operation: &Operation,
    claim: ClaimPlan,
) -> Option<Effect> {
    let staging = staging_uid(volume, operation)?;
    // The binder would unlock a PV that names an existing PVC which is bound to another.
    if volume.claim_uid().is_some_and(|uid| uid != staging) || claim.old_claim(world).is_some() {
        return None;
    }
    let pvc = ClaimRef::new(&operation.meta.namespace, claim.name, Some(claim.uid));
    let locked = Volume {
        claim_ref: Some(pvc.clone()),
        ..volume.clone()
    };
    let edit = replace::edit(world, &locked, operation, claim.uid)
        // In the same write, or the PV would be Released for a moment with its own reclaim policy.
        .binding(Binding::Lock(pvc))
        // An undo takes the PV that was replaced last, which should be the old one.
        .set(keys::REPLACED_AT, operation.meta.created);
    Some(edit.effect())
}

pub(super) fn decide(inputs: Inputs, volume: &Volume, operation: &str, staging: &str) -> Decision {
    let (world, edit) = (inputs.world, Edit::of(volume));
    if !volume.is_assigned_to(&inputs.settings.controller_id) {
        return Decision::DONE;
    }
    let Some(pvc) = &volume.claim_ref else {
        return edit
            .binding(Binding::Lock(unknown_claim(inputs, staging)))
            .act();
    };
    let (namespace, name) = (&pvc.namespace, &pvc.name);
    let owner = || (world.operation_with_uid(namespace, operation)).and_then(Operation::within);
    // After a failed hand-over, the move itself calls `keep`.
    let will_keep = || owner().is_some_and(|op| op.has_failed_hand_over() && op.is_copy_verified());
    // Someone has deleted the staging PVC before the move could record that on the PV.
    let is_unmarked_foreign = || {
        volume.state().copy_content != Some(Content::Foreign)
            && (owner().and_then(Operation::copy)).is_some_and(|copy| copy.not_empty)
    };
    match pvc.uid.as_deref() {
        None => wait(
            volume,
            Reason::VolumeReserved,
            format!("holds a verified copy for claim {pvc}"),
        ),
        // A write now would make the binder's next one fail, and the successor wait 15 s for its retry.
        Some(uid) if uid != staging && volume.phase == VolumePhase::Available => Decision::DONE,
        Some(uid) if uid != staging => as_before(volume).act(),
        Some(_)
            if world.exists(Kind::Claim, namespace, name, staging)
                || is_open(world, namespace, operation)
                || will_keep() =>
        {
            Decision::DONE
        }
        Some(_) if is_unmarked_foreign() => {
            (edit.set(keys::COPY_CONTENT, Content::Foreign.as_str())).act()
        }
        Some(_) => discard(inputs, volume, operation, staging),
    }
}

/// Removes what [`mark`] has added.
fn as_before(volume: &Volume) -> Edit<'_> {
    let marks = [
        keys::CONTROLLER_ID,
        keys::SUSPENDED_POLICY,
        keys::COPY_CONTENT,
    ];
    (Edit::of(volume).remove(&marks).end_reservation()).reclaim_policy(own_policy(volume))
}

/// A PV that was provisioned for the staging PVC is deleted, and an unwritten spare is offered again. Any
/// other that the move has written to becomes a replaced PV that is not kept, so it is offered again only after a wipe.
fn discard(inputs: Inputs, volume: &Volume, operation: &str, staging: &str) -> Decision {
    sharing::require_all_volumes();
    let (world, state) = (inputs.world, volume.state());
    let edit = Edit::of(volume).replaced(Some(inputs.now), operation, staging);
    let is_spare = matches!(state.data, Data::Current)
        && !state.wipe.has_begun()
        && !sharing::is_provisioned(world, volume);
    let may_be_anothers = state.copy_content == Some(Content::Foreign)
        || (world.get("", &volume.class))
            .is_some_and(|class: &Class| class.reused_folder_pattern().is_some());
    match state.copy_content {
        _ if may_be_anothers => {
            let message = "it is left from an unfinished move. Its storage may hold another volume's data, so reseat never deletes, wipes or reuses it. To remove only the PV, delete it while its reclaim policy is Retain";
            wait(volume, Reason::StorageShared, message)
        }
        Some(Content::Rescued) => {
            let message = format!(
                "it holds what a failed move could read from a volume with read errors, so it is not deleted; to give it up: kubectl annotate pv {} {}-",
                volume.meta.name,
                keys::COPY_CONTENT
            );
            wait(volume, Reason::Unreadable, message)
        }
        _ if sharing::check_alone(world, volume).is_err() => edit.act(),
        _ if volume.meta.name.contains(staging) => edit.reclaim_policy("Delete").act(),
        Some(Content::None) if is_spare => as_before(volume).binding(Binding::Free).act(),
        _ => edit.reclaim_policy(own_policy(volume)).act(),
    }
}
