//! A replaced PV, until its keep time is over or it is in use again.

use super::lock::{self, Lock};
use super::{machine, node_gone, origin, own_policy, sharing, successor, wait};
use crate::stored::volume::{Edit, Replaced};
use crate::world::views::{ClaimRef, Operation, Volume};
use crate::world::{Decision, Inputs, Kind, Read, Verdict, World};
use reseat_api::{Duration, Reason};

/// The PV is not queued when its successor is scaled away or uses other PVCs, so it polls.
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
    if let Err(verdict) = check_storage_is_its_own(world, volume) {
        return Some(Decision::wait(verdict.about(volume)));
    }
    if inputs.now < keep_until {
        let kept = format!("kept for undo of claim {pvc} until {keep_until:.0}");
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
        // A change to the replica queues only the PVs whose `claimRef` names one of its PVCs.
        let message = format!("{kept}, and locked again once claim {holder} is deleted");
        return Some(wait(Reason::VolumeBorrowed, message).recheck_at(RECHECK.after(inputs.now)));
    }
    // Without the annotations, the replaced data would count as the borrower's and could be offered unwiped.
    if is_borrowed && !origin::is_under_its_old_name(world, volume, replaced) {
        let message = format!("kept past its time until claim {holder} is deleted");
        return Some(wait(volume, Reason::VolumeBorrowed, message));
    }
    let is_destroyed = own_policy(volume) != "Retain";
    Some(match check_unneeded(inputs, volume, replaced, &pvc) {
        Err(verdict) => Decision::wait(verdict.about(volume)).recheck_at(RECHECK.after(inputs.now)),
        Ok(successor) => (if is_borrowed {
            lock::in_use_again(volume)
        } else {
            expire(volume)
        })
        .confirming([
            Read::all(Kind::Operation, &pvc.namespace),
            Read::one(Kind::Claim, &holder.namespace, &holder.name),
            inputs.settings.read_instance(),
        ])
        .confirming(successor)
        .confirming(is_destroyed.then(|| Read::all(Kind::Volume, "")))
        .confirming(machine::read(world, volume)),
    })
}

/// Fails with the reason to keep the PV past its time.
pub(super) fn check_unneeded(
    inputs: Inputs,
    volume: &Volume,
    replaced: &Replaced,
    pvc: &ClaimRef,
) -> Result<Vec<Read>, Verdict> {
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

pub(super) fn check_storage_is_its_own(world: &World, volume: &Volume) -> Result<(), Verdict> {
    sharing::check_alone(world, volume).and_then(|()| machine::check_path(world, volume))
}

fn expire(volume: &Volume) -> Decision {
    let policy = own_policy(volume);
    let message = format!("its keep time is over; its reclaim policy is {policy} again");
    (Edit::of(volume).end_keep()).announce(Verdict::new(Reason::KeepExpired, message))
}
