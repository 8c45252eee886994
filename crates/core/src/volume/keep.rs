//! A replaced volume from its marking until its keep time is over, or until it is in use again.

use super::lock::{self, Lock};
use super::marks::{self, Marks, is_kept};
use super::{machine, node_gone, origin, sharing, successor, wait};
use crate::world::views::{ClaimRef, Operation, View, Volume};
use crate::world::{Binding, Decision, Effect, Inputs, Kind, Read, Verdict, VolumeEdit, World};
use reseat_api::{Duration, Reason, keys};

/// A successor that is no longer due, or has other claims, wakes no volume.
const LOOK_AGAIN: Duration = Duration::seconds(10);

/// None once there is nothing left to keep it for.
pub fn decide(inputs: Inputs, volume: &Volume, marks: &Marks) -> Option<Decision> {
    let world = inputs.world;
    let is_borrowed = match lock::examine(inputs, volume, marks) {
        Lock::Unsettled(decision) => return Some(*decision),
        Lock::Borrowed => true,
        Lock::Closed => false,
    };
    let keep_until = marks.keep_until.filter(|_| is_kept(volume))?;
    let holder = volume.claim_ref.as_ref()?;
    let claim = origin::claim(world, volume, marks).unwrap_or_else(|| holder.clone());
    let (namespace, name) = (&claim.namespace, &claim.name);
    if let Some(decision) = node_gone::track(inputs, volume) {
        return Some(decision);
    }
    if let Some(decision) = successor::track(inputs, volume, marks, &claim) {
        return Some(decision);
    }
    if let Err(verdict) = check_storage_is_its_own(world, volume) {
        return Some(Decision::wait(verdict.about(volume)));
    }
    if inputs.now < keep_until {
        let kept = format!("kept for undo of claim {namespace}/{name} until {keep_until:.0}");
        let verdict = match is_borrowed {
            true => Verdict::new(
                Reason::VolumeBorrowed,
                format!(
                    "{kept}, and locked again once claim {}/{} is deleted",
                    holder.namespace, holder.name
                ),
            ),
            false => Verdict::new(Reason::VolumeKept, kept),
        };
        let wait = Decision::wait(verdict.until(keep_until).about(volume));
        // Its replica wakes only the volumes whose `claimRef` names one of its claims.
        return Some(match is_borrowed {
            true => wait.recheck_at(LOOK_AGAIN.after(inputs.now)),
            false => wait,
        });
    }
    // Without its marks, the replaced data would count as the borrower's and could be offered unwiped.
    if is_borrowed && !origin::is_under_its_old_name(world, volume, marks) {
        let message = format!(
            "kept past its time until claim {}/{} is deleted",
            holder.namespace, holder.name
        );
        return Some(wait(volume, Reason::VolumeBorrowed, message));
    }
    let is_destroyed = marks::own_policy(volume) != "Retain";
    Some(match check_unneeded(inputs, volume, marks, &claim) {
        Err(verdict) => {
            Decision::wait(verdict.about(volume)).recheck_at(LOOK_AGAIN.after(inputs.now))
        }
        Ok(successor) => (if is_borrowed {
            lock::in_use_again(volume)
        } else {
            expire(volume)
        })
        .confirming([
            Read::all(Kind::Operation, namespace),
            Read::one(Kind::Claim, &holder.namespace, &holder.name),
            inputs.settings.read_instance(),
        ])
        .confirming(successor)
        .confirming(is_destroyed.then(|| Read::all(Kind::Volume, "")))
        .confirming(machine::read(world, volume)),
    })
}

/// Why it stays past its time, or else what to read afresh before it is let go.
pub(super) fn check_unneeded(
    inputs: Inputs,
    volume: &Volume,
    marks: &Marks,
    claim: &ClaimRef,
) -> Result<Vec<Read>, Verdict> {
    inputs.check_not_paused()?;
    check_no_operation_needs_it(inputs.world, volume, marks, &claim.namespace)?;
    if marks::own_policy(volume) != "Retain" {
        node_gone::check_cannot_return(inputs, volume)?;
    }
    successor::check(inputs, volume, marks, claim)
}

pub(super) fn check_storage_is_its_own(world: &World, volume: &Volume) -> Result<(), Verdict> {
    sharing::check_alone(world, volume).and_then(|()| machine::check_path(world, volume))
}

fn check_no_operation_needs_it(
    world: &World,
    volume: &Volume,
    marks: &Marks,
    namespace: &str,
) -> Result<(), Verdict> {
    let needs_it = |op: &&Operation| {
        let mut targets = op.status.claims.iter().flat_map(|claim| &claim.restore);
        let is_target = targets.any(|target| volume.meta.uid == target.uid);
        op.is_open() && is_target
            || op.has_failed_hand_over() && (is_target || op.meta.uid == marks.replaced_by)
    };
    (world.all(namespace).find(needs_it)).map_or(Ok(()), |operation| {
        let message = format!("kept past its time for operation {}", operation.meta.name);
        Err(Verdict::new(Reason::VolumeReserved, message))
    })
}

fn expire(volume: &Volume) -> Decision {
    let own_policy = volume.meta.annotations.get(keys::ORIGINAL_POLICY);
    let message = format!(
        "its keep time is over; its reclaim policy is {} again",
        own_policy.unwrap_or_default()
    );
    let edit = VolumeEdit {
        annotations: vec![(keys::ORIGINAL_POLICY, None)],
        reclaim_policy: own_policy.map(Into::into),
        binding: Binding::Unchanged,
    };
    let notice = Verdict::new(Reason::KeepExpired, message).about(volume);
    Decision::announce(Effect::EditVolume(volume.pin(), edit), notice)
}
