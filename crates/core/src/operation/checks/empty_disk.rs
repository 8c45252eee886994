//! A replacement must give the pod an empty disk, but a new PV can point at old data.

use crate::operation::request::work::Work;
use crate::volume;
use crate::world::views::{Claim, Operation, Pod, Volume};
use crate::world::{Verdict, World};
use reseat_api::Reason;

/// A PVC binds a PV that is reserved for its name before any other, whatever their classes.
pub fn no_old_volume_is_reserved(work: &Work) -> Result<(), Verdict> {
    let world = work.inputs.world;
    let replaced = work
        .targets
        .iter()
        .filter(|target| target.restore.is_none() && !work.operation.is_move());
    let mut named =
        replaced.flat_map(|target| world.volumes_naming(&work.subject.namespace, &target.name));
    let would_be_bound = |volume: &&Volume| {
        volume.claim_uid().is_none()
            && volume
                .replaced()
                .is_none_or(|replaced| replaced.reserved_by.is_none())
            && volume::holds_old_data(world, volume)
    };
    named.find(would_be_bound).map_or(Ok(()), |volume| {
        let message = format!(
            "volume {0} holds replaced data and is reserved for the successor's claim, which would not start empty; reseat why pv/{0} says more",
            volume.meta.name
        );
        Err(Verdict::new(Reason::VolumeReserved, message))
    })
}

/// The successor's PVCs that should have got empty PVs.
fn new_claims<'a>(
    world: &'a World,
    operation: &'a Operation,
    successor: &'a Pod,
) -> impl Iterator<Item = &'a Claim> {
    let pins = &operation.status.claims;
    world.claims_of(successor).filter(move |claim| {
        match pins.iter().rfind(|pin| claim.meta.name == pin.name) {
            Some(pin) => pin.restore.is_none() && pin.copy.is_none(),
            None => !pins.is_empty() && claim.meta.created > operation.meta.created,
        }
    })
}

/// Fails if the successor has started on replaced data.
pub fn check_received(
    world: &World,
    operation: &Operation,
    successor: &Pod,
) -> Result<(), Verdict> {
    for claim in new_claims(world, operation, successor) {
        // Another operation may have marked this PV, because it is about to delete its PVC or has restored
        // it.
        let is_operated_on = |volume: &Volume| {
            (volume.replaced()).is_some_and(|replaced| {
                replaced.reserved_by.is_some() || claim.meta.uid == replaced.claim_uid
            })
        };
        let volume = world.volume_of(claim).filter(|pv| !is_operated_on(pv));
        let Some(volume) = volume.filter(|pv| volume::holds_old_data(world, pv)) else {
            continue;
        };
        let cause = volume::sharers(world, volume)
            .next()
            .map_or("holds replaced data".into(), |old| {
                format!("points at the same storage as volume {}", old.meta.name)
            });
        let message = format!(
            "pod {} did not get an empty disk: volume {} of claim {} {cause}. Nothing was erased",
            successor.meta.name, volume.meta.name, claim.meta.name
        );
        return Err(Verdict::new(Reason::StorageShared, message));
    }
    Ok(())
}
