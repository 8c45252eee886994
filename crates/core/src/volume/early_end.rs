//! Ending a keep early. That only brings its time forward: whatever holds a volume past its time
//! holds a dropped one too.

use jiff::Timestamp;

use super::lock::{self, Lock};
use super::marks::{self, Marks};
use super::{Reclaim, keep, origin};
use crate::operation::volumes_restored_by;
use crate::world::views::{Assigned, Class, Operation, Volume};
use crate::world::{Effect, Inputs, Step, Verdict};
use reseat_api::{Action, Reason, keys};

/// The time that a drop writes on the volume.
pub fn keep_until(volume: &Volume, now: Timestamp) -> Timestamp {
    let present = volume.meta.time(keys::KEEP_UNTIL).ok().flatten();
    present.map_or(now, |it| it.min(now))
}

pub fn edit(volume: &Volume, now: Timestamp) -> Effect {
    let until = keep_until(volume, now).to_string();
    marks::annotate(volume, vec![(keys::KEEP_UNTIL, Some(until))])
}

/// When the volume would be let go if it were dropped now, or what would hold it until a person acts.
pub fn check(inputs: Inputs, volume: &Volume) -> Result<Timestamp, Verdict> {
    let (world, name) = (inputs.world, &volume.meta.name);
    let marks = Marks::of(volume).map_err(|it| Verdict::new(Reason::InvalidAnnotation, it))?;
    let is_ours = volume.is_assigned_to(&inputs.settings.controller_id);
    let is_kept = marks::is_kept(volume) && is_ours && !volume.meta.deleting;
    let Some(mut marks) = marks.filter(|_| is_kept) else {
        return Err(Verdict::new(Reason::KeepExpired, "it is not kept"));
    };
    let claim = origin::claim_of_data(world, volume).unwrap_or_default();
    match lock::examine(inputs, volume, &marks) {
        Lock::Closed => {}
        Lock::Borrowed => {
            let holder = volume.claim_ref.clone().unwrap_or_default();
            let message = format!(
                "claim {}/{} has borrowed it; delete that claim first",
                holder.namespace, holder.name
            );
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
    // An undo that reseat has yet to take up, or that waits for its turn, has pinned nothing.
    let wants_it = |op: &&Operation| {
        let is_its = |names: &[String]| names.iter().any(|it| name == it);
        op.is_open()
            && op.spec.action == Action::Restore
            && (is_its(&op.spec.volumes) || is_its(&volumes_restored_by(inputs, op)))
    };
    if let Some(undo) = world.all(&claim.namespace).find(wants_it) {
        let message = format!("operation {} is to put it back", undo.meta.name);
        return Err(Verdict::new(Reason::VolumeReserved, message));
    }
    keep::check_storage_is_its_own(world, volume)?;
    marks.keep_until = Some(keep_until(volume, inputs.now));
    match keep::check_unneeded(inputs, volume, &marks, &claim) {
        Ok(_) => Ok(inputs.now),
        Err(verdict) => verdict.until.ok_or(verdict),
    }
}

/// How a kept volume's disk gets back into a static pool.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Return {
    /// The agent wipes it, or the pool's provisioner erases it.
    Emptied,
    OnlyIfItsClassWipes,
}

/// None unless a drop would let it go at once, and its disk could serve again.
pub fn return_to_pool(inputs: Inputs, volume: &Volume) -> Option<Return> {
    if !marks::is_kept(volume) || check(inputs, volume).ok()? > inputs.now {
        return None;
    }
    let class = inputs.world.get::<Class>("", &volume.class);
    if marks::own_policy(volume) != "Retain" {
        return class
            .is_none_or(Class::is_static)
            .then_some(Return::Emptied);
    }
    let reclaim = Reclaim::of(inputs.world, volume, &inputs.settings.controller_id);
    let can_be_wiped = volume.path.is_some() && volume.host.is_some() && class.is_some();
    can_be_wiped.then_some(match reclaim {
        Ok(Some(reclaim)) if reclaim.mode.wipes() => Return::Emptied,
        _ => Return::OnlyIfItsClassWipes,
    })
}
