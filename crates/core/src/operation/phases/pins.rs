//! The claims that an operation has pinned, as they are now.

use crate::world::views::{Claim, Operation, Pod};
use crate::world::{Kind, Read, World};
use reseat_api::{PinnedClaim, keys};

/// The very claim that was pinned.
pub fn claim<'a>(world: &'a World, operation: &Operation, pin: &PinnedClaim) -> Option<&'a Claim> {
    world.exact(&operation.meta.namespace, &pin.name, &pin.uid)
}

/// The later claim that has taken its name.
pub fn namesake<'a>(
    world: &'a World,
    operation: &Operation,
    pin: &PinnedClaim,
) -> Option<&'a Claim> {
    (world.get::<Claim>(&operation.meta.namespace, &pin.name)).filter(|it| it.meta.uid != pin.uid)
}

/// The name of the volume that the claim has, or is about to get.
pub fn volume_name<'a>(world: &'a World, claim: &'a Claim) -> Option<&'a str> {
    let bound = world.volume_of(claim).map(|volume| &*volume.meta.name);
    bound.or(claim.volume.as_deref())
}

/// The pinned claims that have yet to go.
pub fn remaining<'a>(
    world: &'a World,
    operation: &'a Operation,
) -> impl Iterator<Item = (&'a PinnedClaim, &'a Claim)> {
    operation.status.claims.iter().filter_map(|pin| {
        let claim = claim(world, operation, pin)?;
        let is_restored =
            (left_to_owner(pin)).is_some_and(|it| volume_name(world, claim) == Some(it));
        (!is_restored).then_some((pin, claim))
    })
}

/// The volume of a Restore that release 0.1.0 committed. That left the new claim to the owner, and
/// let an unbound claim stay and take the volume.
pub fn left_to_owner(pin: &PinnedClaim) -> Option<&str> {
    let restore = pin.restore.as_ref().filter(|_| pin.replacement.is_none());
    restore.map(|volume| &*volume.name)
}

/// Whether the pod may go now without its successor finding an old claim.
pub fn are_claims_deleted(world: &World, operation: &Operation) -> bool {
    remaining(world, operation).all(|(_, claim)| claim.meta.deleting)
}

/// Whether a later pod of the replica has come to sit on a claim that has yet to go.
pub fn is_squatter(world: &World, operation: &Operation, pod: &Pod) -> bool {
    let owners = (operation.status.owner.as_ref()).zip(pod.meta.owner.as_deref());
    pod.node.is_some()
        && owners
            .is_some_and(|(pinned, owner)| owner.kind == pinned.kind && owner.name == pinned.name)
        && remaining(world, operation).any(|(pin, _)| pod.mounts(&pin.name))
}

/// Whether none of its containers runs, or ever will on a claim that is Terminating.
pub fn has_stopped(pod: &Pod) -> bool {
    pod.is_finished() || pod.node.is_none()
}

/// Whether the claim is there, and nobody has deleted it.
pub fn is_untouched(world: &World, operation: &Operation, pin: &PinnedClaim) -> bool {
    claim(world, operation, pin).is_some_and(|claim| !claim.meta.deleting)
}

pub fn is_spared(claim: &Claim, operation: &Operation) -> bool {
    claim.meta.labels.get(keys::SPARED_BY) == Some(&operation.meta.uid)
}

/// The claim of the pin's name, and the volumes that the pin names.
pub fn read(operation: &Operation, pin: &PinnedClaim) -> Vec<Read> {
    let volumes = pin.volume.iter().chain(pin.chosen());
    let volumes = volumes.map(|volume| Read::one(Kind::Volume, "", &volume.name));
    volumes
        .chain([Read::one(Kind::Claim, &operation.meta.namespace, &pin.name)])
        .collect()
}

pub fn read_each(operation: &Operation) -> impl Iterator<Item = Read> {
    operation
        .status
        .claims
        .iter()
        .flat_map(|pin| read(operation, pin))
}

pub fn read_pod_and_claims(operation: &Operation) -> Vec<Read> {
    let (namespace, pod) = (&operation.meta.namespace, &operation.spec.pod);
    let claims = operation
        .status
        .claims
        .iter()
        .map(|pin| Read::one(Kind::Claim, namespace, &pin.name));
    claims
        .chain((!pod.is_empty()).then(|| Read::one(Kind::Pod, namespace, pod)))
        .collect()
}
