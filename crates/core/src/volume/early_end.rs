//! Ending a keep early, for `reseat drop`. That only brings the keep time forward, so whatever keeps a
//! PV past its time also keeps a dropped one.

use jiff::Timestamp;

use super::lock::{self, Lock};
use super::{Reclaim, is_kept, keep, origin, own_policy};
use crate::stored::volume::{self as stored, Data, Edit, Keep};
use crate::world::views::{Assigned, Class, Operation, Volume};
use crate::world::{Effect, Inputs, Step, Verdict};
use reseat_api::{Action, Reason, keys};

/// Gives the names of the PVs that an undo would put back.
type RestoredBy = fn(Inputs, &Operation) -> Vec<String>;

/// The time that a drop writes on the PV.
pub fn keep_until(volume: &Volume, now: Timestamp) -> Timestamp {
    stored::keep_until(volume).map_or(now, |until| until.min(now))
}

pub fn edit(volume: &Volume, now: Timestamp) -> Effect {
    Edit::of(volume)
        .set(keys::KEEP_UNTIL, keep_until(volume, now))
        .effect()
}

/// When the keep would end if the PV were dropped now. Fails if it would not end until a person acts.
pub fn check(
    inputs: Inputs,
    volume: &Volume,
    restored_by: RestoredBy,
) -> Result<Timestamp, Verdict> {
    let (world, name) = (inputs.world, &volume.meta.name);
    let is_ours = volume.is_assigned_to(&inputs.settings.controller_id);
    let mut replaced = match volume.state().data {
        Data::Replaced(replaced) if is_kept(volume) && is_ours && !volume.meta.deleting => replaced,
        Data::Invalid(message) => return Err(Verdict::new(Reason::InvalidAnnotation, message)),
        _ => return Err(Verdict::new(Reason::KeepExpired, "it is not kept")),
    };
    let claim = origin::claim_of_data(world, volume).unwrap_or_default();
    match lock::examine(inputs, volume, &replaced) {
        Lock::Closed => {}
        Lock::Borrowed => {
            let holder = volume.claim_ref.clone().unwrap_or_default();
            let message = format!("claim {holder} has borrowed it; delete that claim first");
            return Err(Verdict::new(Reason::VolumeBorrowed, message));
        }
        Lock::Unsettled(decision) => {
            return Err(match decision.step {
                Step::Wait(notice) => notice.verdict,
                _ => Verdict::new(
                    Reason::VolumeReserved,
                    "it is being bound or released; try again once that is over",
                ),
            });
        }
    }
    // An undo that is new or still queued has not pinned its PVs yet.
    let restores_volume = |op: &&Operation| {
        let has_name = |names: &[String]| names.iter().any(|other| name == other);
        op.is_open()
            && op.spec.action == Action::Restore
            && (has_name(&op.spec.volumes) || has_name(&restored_by(inputs, op)))
    };
    if let Some(undo) = world.all(&claim.namespace).find(restores_volume) {
        let message = format!("operation {} is about to restore it", undo.meta.name);
        return Err(Verdict::new(Reason::VolumeReserved, message));
    }
    keep::check_storage_not_shared(world, volume)?;
    replaced.keep = Keep::Until(keep_until(volume, inputs.now));
    match keep::check_unneeded(inputs, volume, &replaced, &claim) {
        Ok(()) => Ok(inputs.now),
        Err(verdict) => verdict.until.ok_or(verdict),
    }
}

/// How a kept PV's disk gets back into a static pool.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum PoolReturn {
    /// The agent wipes it, or the pool's provisioner erases it.
    Emptied,
    OnlyIfItsClassWipes,
}

/// None unless a drop would end the keep at once, and the disk could be used again.
pub fn return_to_pool(
    inputs: Inputs,
    volume: &Volume,
    restored_by: RestoredBy,
) -> Option<PoolReturn> {
    if !is_kept(volume) || check(inputs, volume, restored_by).ok()? > inputs.now {
        return None;
    }
    let class = inputs.world.get::<Class>("", &volume.class);
    if own_policy(volume) != "Retain" {
        return class
            .is_none_or(Class::is_static)
            .then_some(PoolReturn::Emptied);
    }
    let reclaim = Reclaim::of(inputs.world, volume, &inputs.settings.controller_id);
    let can_be_wiped = volume.path.is_some() && volume.host.is_some() && class.is_some();
    can_be_wiped.then_some(match reclaim {
        Ok(Some(reclaim)) if reclaim.mode.wipes() => PoolReturn::Emptied,
        _ => PoolReturn::OnlyIfItsClassWipes,
    })
}
