//! A PV that is wiped while a hand-over holds its PVC's name, and is then reserved for that name again.

use jiff::Timestamp;

use super::machine;
use crate::stored::volume::{Edit, Purpose, Wipe, WipeOrder};
use crate::world::views::{Operation, Volume};
use crate::world::{Binding, Effect, World};
use reseat_api::keys;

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
