//! Setting the chosen volumes aside. A reservation and the start of a wipe are both
//! compare-and-swaps on the volume, so only one of them happens.

use super::turn_back::turn_back_or_fail;
use crate::operation::phases::pins;
use crate::operation::phases::progress::Progress;
use crate::volume;
use crate::world::views::Volume;
use crate::world::{Decision, Kind, Read, Text, Verdict};
use reseat_api::PinnedClaim;

pub fn reserve_volumes(progress: Progress) -> Option<Decision> {
    let (world, operation) = (progress.inputs.world, progress.operation);
    let pins = &operation.status.claims;
    let is_untouched = || {
        pins.iter()
            .all(|pin| pins::is_untouched(world, operation, pin))
    };
    let decision = pins.iter().find_map(|pin| {
        let decision = match volume::reserve(progress.inputs, operation, pin) {
            Ok(effect) => Decision::act(effect?),
            Err(_) if pin.replacement.is_none() && !is_untouched() => return None,
            Err(lost) => turn_back_or_fail(progress, lost)?,
        };
        Some(decision.confirming(read_again(progress, pin)))
    })?;
    Some(
        decision
            .confirming(pins::read_each(operation))
            .confirming([Read::of(operation)]),
    )
}

/// Why one of the chosen volumes can no longer be had, if so.
pub fn why_lost(progress: Progress) -> Option<Verdict> {
    let mut pins = progress.operation.status.claims.iter();
    pins.find_map(|pin| volume::reserve(progress.inputs, progress.operation, pin).err())
}

/// The claim may have been read just before it came, and the volume once it had bound to it. In place,
/// the volume may have been read just before it was handed on, and the claim once it had gone.
fn read_again(progress: Progress, pin: &PinnedClaim) -> Option<Read> {
    let volume: &Volume = progress.inputs.world.get("", &pin.chosen()?.name)?;
    let (namespace, holder) = (&progress.operation.meta.namespace, volume.claim_uid()?);
    let (kind, namespace, name) = match pin.is_in_place() && holder == pin.uid {
        true => (Kind::Volume, Text::default(), volume.meta.name.clone()),
        false => (Kind::Claim, namespace.clone(), Text::from(&pin.name)),
    };
    Some(Read::After(holder.into(), kind, namespace, name))
}
