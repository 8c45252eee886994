//! Removes what a transfer has created. Each function gives the next write. None waits, so a mover on a
//! lost node blocks nothing.

use super::names;
use crate::volume;
use crate::world::views::{Claim, ClaimRef, Operation, Pod, View};
use crate::world::{Effect, Text, World};
use reseat_api::keys;
use reseat_api::mover::End;

/// A sender only reads, and a receiver writes nothing after the last pass, so those are deleted at once.
/// Any other receiver must have stopped before its PV is deleted or wiped.
pub fn delete_movers(world: &World, operation: &Operation) -> Option<Effect> {
    world.movers_of::<Pod>(operation).find_map(|pod| {
        let is_sender = pod.meta.labels.get(keys::MOVER) == Some(End::Sender.as_str());
        match is_sender || operation.is_copy_verified() {
            true => (!pod.meta.deleting || pod.meta.finalizers.is_empty())
                .then(|| Effect::DeleteNow(pod.pin())),
            false => (!pod.meta.deleting).then(|| Effect::Delete(pod.pin())),
        }
    })
}

/// Points the `claimRef` of each lent PV at its old PVC again.
pub fn end_loans(world: &World, operation: &Operation) -> Option<Effect> {
    operation.planned_claims().find_map(|claim| {
        let source = names::source_name(operation, claim.name);
        let lent = claim
            .old_volume(world)
            .filter(|pv| pv.names(claim.namespace, &source))?;
        Some(volume::lock_to(
            lent,
            ClaimRef::new(claim.namespace, claim.name, Some(claim.uid)),
        ))
    })
}

/// Makes each copy that no PVC has a kept PV, like the old one.
pub fn keep_copies(world: &World, operation: &Operation) -> Option<Effect> {
    operation.planned_claims().find_map(|claim| {
        let holders = [claim.name, &names::staging_name(operation, claim.name)].map(Text::from);
        (holders
            .iter()
            .flat_map(|name| world.volumes_naming(claim.namespace, name)))
        .find_map(|pv| volume::copy::keep(world, pv, operation, claim))
    })
}

/// Ends the reservation of each copy for its PVC's name.
pub fn withdraw_copies(world: &World, operation: &Operation) -> Option<Effect> {
    operation.planned_claims().find_map(|claim| {
        let (name, staging) = (
            Text::from(claim.name),
            names::staging_name(operation, claim.name),
        );
        (world.volumes_naming(claim.namespace, &name))
            .find_map(|pv| volume::copy::withdraw(pv, operation, &staging))
    })
}

/// Deletes the staging and source PVCs. An abandoned copy is marked first, so that it is never reused unwiped.
pub fn delete_claims(world: &World, operation: &Operation, is_abandoned: bool) -> Option<Effect> {
    let claim = world
        .movers_of::<Claim>(operation)
        .find(|pvc| !pvc.meta.deleting)?;
    let is_staging = claim.meta.labels.get(keys::MOVER) == Some(names::STAGING);
    let copy = world
        .volume_of(claim)
        .filter(|_| is_staging && is_abandoned);
    let mark = copy.and_then(|pv| volume::copy::mark(pv, operation, claim));
    Some(mark.unwrap_or_else(|| Effect::Delete(claim.pin())))
}
