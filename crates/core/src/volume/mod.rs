//! What happens to a PV after its PVC is deleted.
//!
//! A replaced PV is first kept, locked by its stale `claimRef`. After that, and for any other released
//! PV with Retain, its StorageClass says whether it is offered again or wiped. All state is in the PV's
//! own annotations, so it survives the deletion of an operation or a namespace.

pub mod claim_manifest;
pub mod copy;
pub mod early_end;
pub mod in_place;
mod keep;
pub mod loan;
mod lock;
mod machine;
mod node_gone;
mod origin;
mod reclaim;
mod release;
mod replace;
mod reservation;
mod same_claim;
mod sharing;
mod successor;
#[cfg(test)]
mod tests;
pub mod users;

pub use crate::stored::volume::{is_kept, own_policy};
pub use machine::{check as check_machine, check_is as check_machine_is};
pub use origin::{check_restorable, claim_of_data, displaced_from, is_earlier_tenants};
pub use reclaim::{Mode, Reclaim};
pub use replace::{mark_replaced, needs_marking};
pub use reservation::{lend, lock_to, reserve, reserved_by_name};
pub use same_claim::check_namespace;
pub use sharing::{check_alone, check_distinct, holds_old_data, sharers};

use crate::stored::volume::Data;
use crate::world::views::{Assigned, Volume};
use crate::world::{Decision, Inputs, Verdict};
use reseat_api::Reason;

pub fn decide(inputs: Inputs, name: &str) -> Decision {
    let volume = inputs.world.get::<Volume>("", name);
    let Some(volume) = volume.filter(|volume| !volume.meta.deleting) else {
        return Decision::DONE;
    };
    let state = volume.state();
    if state.rename.is_some() {
        return Decision::DONE;
    }
    if let Some(decision) =
        (state.reservation).and_then(|held| reservation::decide(inputs, volume, held))
    {
        return decision;
    }
    let is_mine = volume.is_assigned_to(&inputs.settings.controller_id);
    match state.data {
        Data::Invalid(message) if is_mine => wait(volume, Reason::InvalidAnnotation, message),
        Data::Invalid(_) => Decision::DONE,
        Data::Replaced(replaced) if is_mine => keep::decide(inputs, volume, &replaced)
            .unwrap_or_else(|| release::decide(inputs, volume, Some(&replaced))),
        Data::Replaced(_) if is_kept(volume) => Decision::DONE,
        Data::Replaced(replaced) => release::decide(inputs, volume, Some(&replaced)),
        Data::Current => same_claim::decide(inputs, volume)
            .or_else(|| machine::record_in_use(inputs, volume))
            .or_else(|| sharing::protect_kept(inputs, volume))
            .or_else(|| machine::watch_in_use(inputs, volume))
            .unwrap_or_else(|| release::decide(inputs, volume, None)),
    }
}

fn wait(volume: &Volume, reason: Reason, message: impl AsRef<str>) -> Decision {
    Decision::wait(Verdict::new(reason, message).about(volume))
}
