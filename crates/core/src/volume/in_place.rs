//! A PV that is wiped while a hand-over holds its PVC's name, and is then reserved for that name again.

use jiff::Timestamp;

use super::machine;
use crate::stored::plan::ClaimPlan;
use crate::stored::volume::{Edit, Purpose, Wipe, WipeOrder};
use crate::world::views::{Operation, Volume};
use crate::world::{Binding, Effect, World};
use reseat_api::keys;

/// The PVs that the operation is to wipe, as long as their `claimRef` names the old PVC.
pub fn volumes<'a>(world: &'a World, operation: &'a Operation) -> impl Iterator<Item = &'a Volume> {
    (operation.planned_claims().filter(ClaimPlan::is_wiped)).filter_map(|claim| {
        claim
            .old_volume(world)
            .filter(|pv| pv.claim_uid() == Some(claim.uid))
    })
}

/// Whether no wipe of the operation has begun, so that it can still roll back.
pub fn are_intact(world: &World, operation: &Operation) -> bool {
    let intact = volumes(world, operation).filter(|pv| !pv.state().wipe.has_begun());
    intact.count() == operation.status.claims.len()
}

pub fn ordered_at(volume: &Volume) -> Option<Timestamp> {
    match volume.state().order {
        WipeOrder::Current(time) => time.ok(),
        _ => None,
    }
}

/// The order before the wipe, and the reservation after it. None in between.
pub fn next_write(
    world: &World,
    volume: &Volume,
    operation: &Operation,
    now: Timestamp,
) -> Option<Effect> {
    let edit = Edit::of(volume);
    if volume.state().wipe == Wipe::Done {
        let edit = edit.remove_wipe_order().remove(&[keys::MACHINE]);
        let edit = edit.reserve(operation, Purpose::Spare);
        return Some(edit.binding(Binding::Reserve).effect());
    }
    (ordered_at(volume).is_none())
        .then(|| machine::record(world, volume, edit.order_wipe(now)).effect())
}

pub fn is_withdrawn(volume: &Volume) -> bool {
    matches!(volume.state().order, WipeOrder::Withdrawn(_))
}

/// This and the start of the wipe are both compare-and-swaps, so only one succeeds. The write also
/// makes an order fail that is still in flight.
pub fn withdraw(volume: &Volume, now: Timestamp) -> Option<Effect> {
    (!is_withdrawn(volume) && !volume.state().wipe.has_begun())
        .then(|| Edit::of(volume).withdraw_wipe_order(now).effect())
}
