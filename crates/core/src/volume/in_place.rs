//! A volume that is wiped while a hand-over holds its claim's name, and then gets that name again.

use jiff::Timestamp;

use super::machine;
use super::marks::{self, Receipt, WIPE_ORDER};
use crate::world::views::{Operation, View, Volume};
use crate::world::{Binding, Effect, VolumeEdit, World};
use reseat_api::keys;

/// When its wipe was ordered, if it was.
pub fn ordered_at(volume: &Volume) -> Option<Timestamp> {
    let is_current = volume.meta.annotations.get(keys::WIPE_CLAIM) == volume.claim_uid();
    volume.meta.time(keys::WIPE_AT).ok()?.filter(|_| is_current)
}

/// The order before the wipe, and the reservation after it. None in between.
pub fn next_write(
    world: &World,
    volume: &Volume,
    operation: &Operation,
    now: Timestamp,
) -> Option<Effect> {
    if Receipt::of(volume).is_some() {
        let mut annotations =
            marks::removing(volume, &[&WIPE_ORDER[..], &[keys::MACHINE]].concat());
        annotations.push((keys::SPARE_FOR, Some(operation.meta.uid.to_string())));
        let edit = VolumeEdit {
            annotations,
            reclaim_policy: None,
            binding: Binding::Reserve,
        };
        return Some(Effect::EditVolume(volume.pin(), edit));
    }
    let order = || marks::order_wipe(volume, now, machine::record(world, volume));
    ordered_at(volume).is_none().then(order)
}

/// An order that names no claim is void. It stays, so that no leader gives the next.
pub fn is_withdrawn(volume: &Volume) -> bool {
    let annotations = &volume.meta.annotations;
    annotations.has(keys::WIPE_AT) && !annotations.has(keys::WIPE_CLAIM)
}

/// This and the start of the wipe are both compare-and-swaps, so only one of them happens. It also
/// makes an order fail that is still on its way.
pub fn withdraw(volume: &Volume, now: Timestamp) -> Option<Effect> {
    let void = vec![
        (keys::WIPE_AT, Some(now.to_string())),
        (keys::WIPE_CLAIM, None),
    ];
    (!is_withdrawn(volume) && !marks::has_wipe_begun(volume)).then(|| marks::annotate(volume, void))
}
