//! A replaced PV, until its keep time is over or it is in use again.

use super::lock::{self, Lock};
use super::{machine, node_gone, origin, own_policy, sharing, successor, wait};
use crate::stored::volume::{Edit, Replaced};
use crate::world::views::{ClaimRef, Operation, Volume};
use crate::world::{Decision, Inputs, Verdict, World, words};
use reseat_api::{Duration, Reason};

/// The scale of an owner other than a StatefulSet is polled, so its changes queue nothing.
const RECHECK: Duration = Duration::seconds(10);

/// None if the PV is locked or borrowed, and no longer kept.
pub fn decide(inputs: Inputs, volume: &Volume, replaced: &Replaced) -> Option<Decision> {
    let world = inputs.world;
    let is_borrowed = match lock::examine(inputs, volume, replaced) {
        Lock::Unsettled(decision) => return Some(*decision),
        Lock::Borrowed => true,
        Lock::Closed => false,
    };
    let keep_until = replaced.keep.until()?;
    let holder = volume.claim_ref.as_ref()?;
    let pvc = replaced.claim(world).unwrap_or_else(|| holder.clone());
    let tracked = node_gone::track(inputs, volume)
        .or_else(|| successor::track(inputs, volume, replaced, &pvc));
    if tracked.is_some() {
        return tracked;
    }
    if let Err(verdict) = check_storage_not_shared(world, volume) {
        return Some(Decision::wait(verdict.about(volume)));
    }
    if inputs.now < keep_until {
        let kept = format!(
            "kept for undo of claim {pvc} {}",
            words::keep_end(keep_until)
        );
        let wait = |reason, message| {
            Decision::wait(
                Verdict::new(reason, message)
                    .until(keep_until)
                    .about(volume),
            )
        };
        if !is_borrowed {
            return Some(wait(Reason::VolumeKept, kept));
        }
        let message = format!("{kept}, and locked again once claim {holder} is deleted");
        return Some(wait(Reason::VolumeBorrowed, message));
    }
    // Without the annotations, the replaced data would count as the borrower's and could be offered unwiped.
    if is_borrowed && !origin::is_under_its_old_name(world, volume, replaced) {
        let message = format!("kept past its time until claim {holder} is deleted");
        return Some(wait(volume, Reason::VolumeBorrowed, message));
    }
    if let Err(verdict) = check_unneeded(inputs, volume, replaced, &pvc) {
        return Some(Decision::wait(verdict.about(volume)).recheck_at(RECHECK.after(inputs.now)));
    }
    if own_policy(volume) != "Retain" {
        sharing::require_all_volumes();
    }
    Some(match is_borrowed {
        true => lock::in_use_again(volume),
        false => expire(volume),
    })
}

/// Fails with the reason to keep the PV past its time.
pub(super) fn check_unneeded(
    inputs: Inputs,
    volume: &Volume,
    replaced: &Replaced,
    pvc: &ClaimRef,
) -> Result<(), Verdict> {
    inputs.check_not_paused()?;
    let needs_volume = |op: &&Operation| {
        let mut targets = op.status.claims.iter().flat_map(|pin| &pin.restore);
        let is_target = targets.any(|target| volume.meta.uid == target.uid);
        op.is_open() && is_target
            || op.has_failed_hand_over() && (is_target || op.meta.uid == replaced.by)
    };
    if let Some(operation) = inputs.world.all(&pvc.namespace).find(needs_volume) {
        let message = format!("kept past its time for operation {}", operation.meta.name);
        return Err(Verdict::new(Reason::VolumeReserved, message));
    }
    if own_policy(volume) != "Retain" {
        node_gone::check_cannot_return(inputs, volume)?;
    }
    successor::check(inputs, volume, replaced, pvc)
}

pub(super) fn check_storage_not_shared(world: &World, volume: &Volume) -> Result<(), Verdict> {
    sharing::check_alone(world, volume).and_then(|()| machine::check_path(world, volume))
}

fn expire(volume: &Volume) -> Decision {
    let policy = own_policy(volume);
    let message = format!("its keep time is over; its reclaim policy is {policy} again");
    (Edit::of(volume).end_keep()).announce(Verdict::new(Reason::KeepExpired, message))
}
