//! `reseat copy` and `reseat browse` read a kept PV through a temporary PVC. The PV's `claimRef` has that
//! PVC's UID, so no other can bind it, even if the command is killed.

use super::claim_of_data;
use crate::stored::volume::{Edit, Keep};
use crate::world::views::{Claim, ClaimRef, Volume};
use crate::world::{Binding, Effect, Kind, World};
use reseat_api::derived_name;

const PREFIX: &str = "reseat-read-";

pub fn claim_name(volume: &Volume) -> String {
    derived_name(&format!("{PREFIX}{}", volume.meta.name), &volume.meta.uid)
}

pub fn is_for_reading(borrower: &ClaimRef) -> bool {
    borrower.name.starts_with(PREFIX)
}

/// Fails unless the PV is kept, and no PVC or operation has it. It ignores another command's loan.
pub fn check(world: &World, volume: &Volume) -> Result<(), String> {
    let name = &volume.meta.name;
    let holder = volume.claim_ref.clone().unwrap_or_default();
    let is_in_use = (world.get::<Claim>(&holder.namespace, &holder.name))
        .is_some_and(|pvc| volume.is_bound_to(pvc));
    let is_kept =
        (volume.replaced()).is_some_and(|replaced| matches!(replaced.keep, Keep::Until(_)));
    if is_in_use && !is_for_reading(&holder) {
        Err(format!(
            "volume {name} is bound, so name its PVC: pvc/{} -n {}",
            holder.name, holder.namespace
        ))
    } else if !is_kept || !volume.is_retained() || volume.meta.deleting {
        Err(format!(
            "volume {name} is not kept; to see its state: reseat why pv/{name}"
        ))
    } else if volume.state().reservation.is_some() || holder.uid.is_none() {
        Err(format!("volume {name} is reserved for claim {holder}"))
    } else {
        Ok(())
    }
}

pub fn begin(volume: &Volume, claim: &Claim) -> Effect {
    let meta = &claim.meta;
    let pvc = ClaimRef::new(&meta.namespace, &meta.name, Some(&meta.uid));
    Edit::of(volume).binding(Binding::Lock(pvc)).effect()
}

/// Points the `claimRef` at the replaced PVC again. None unless the PV was lent to a PVC that is gone.
pub fn end(world: &World, volume: &Volume) -> Option<Effect> {
    let borrower = volume
        .claim_ref
        .as_ref()
        .filter(|pvc| is_for_reading(pvc))?;
    if world.exists(
        Kind::Claim,
        &borrower.namespace,
        &borrower.name,
        borrower.uid.as_ref()?,
    ) {
        return None;
    }
    let origin = claim_of_data(world, volume).filter(|origin| origin != borrower)?;
    Some(Edit::of(volume).binding(Binding::Lock(origin)).effect())
}
