//! What becomes of a volume after its claim.
//!
//! A replaced volume is first kept, locked by its stale `claimRef`. After that, and for any other
//! released Retain volume, its StorageClass says whether it is offered again or wiped. All state
//! is in the volume's own annotations, so nothing is lost with an operation or a namespace.

pub mod copy;
pub mod early_end;
pub mod in_place;
mod keep;
mod lock;
mod machine;
mod marks;
mod node_gone;
mod origin;
mod reclaim;
mod release;
mod same_claim;
mod sharing;
mod spare;
mod successor;
#[cfg(test)]
mod tests;

pub use machine::{check as check_machine, check_is as check_machine_is};
pub use marks::{
    Marks, Receipt, has_wipe_begun, is_kept, lock_to, mark_replaced, own_policy, reserve,
    reserved_by_name,
};
pub use origin::{check_restorable, claim_of_data, displaced_from, is_earlier_tenants};
pub use reclaim::{Mode, Reclaim};
pub use same_claim::check_namespace;
pub use sharing::{check_alone, check_distinct, holds_old_data, sharers};
pub use spare::reserve as reserve_spare;

use crate::world::views::{Assigned, Volume};
use crate::world::{Decision, Inputs, Verdict};
use reseat_api::Reason;

pub fn decide(inputs: Inputs, name: &str) -> Decision {
    let volume = inputs.world.get::<Volume>("", name);
    let Some(volume) = volume.filter(|volume| !volume.meta.deleting) else {
        return Decision::DONE;
    };
    if let Some(decision) = spare::decide(inputs, volume).or_else(|| copy::decide(inputs, volume)) {
        return decision;
    }
    let is_mine = volume.is_assigned_to(&inputs.settings.controller_id);
    match Marks::of(volume) {
        Err(garbled) if is_mine => wait(volume, Reason::InvalidAnnotation, garbled),
        Err(_) => Decision::DONE,
        Ok(Some(marks)) if is_mine => keep::decide(inputs, volume, &marks)
            .unwrap_or_else(|| release::decide(inputs, volume, Some(&marks))),
        Ok(Some(_)) if is_kept(volume) => Decision::DONE,
        Ok(Some(marks)) => release::decide(inputs, volume, Some(&marks)),
        Ok(None) => decide_unreplaced(inputs, volume),
    }
}

fn decide_unreplaced(inputs: Inputs, volume: &Volume) -> Decision {
    same_claim::decide(inputs, volume)
        .or_else(|| machine::record_in_use(inputs, volume))
        .or_else(|| sharing::protect_kept(inputs, volume))
        .or_else(|| machine::watch_in_use(inputs, volume))
        .unwrap_or_else(|| release::decide(inputs, volume, None))
}

fn wait(volume: &Volume, reason: Reason, message: impl AsRef<str>) -> Decision {
    Decision::wait(Verdict::new(reason, message).about(volume))
}
