//! Removing what a Move made, once its movers have no work left.

use crate::operation::movers;
use crate::operation::phases::progress::Progress;
use crate::volume;
use crate::world::views::{Claim, ClaimRef, Operation, Pod, View, Volume};
use crate::world::{Decision, Effect, Kind, Read, Text, World};
use reseat_api::mover::End;
use reseat_api::{Phase, PinnedClaim, keys};

/// It never waits, so a mover on a lost node holds up no replica.
pub fn tidy(Progress { inputs, operation }: Progress) -> Option<Decision> {
    let world = inputs.world;
    operation.copy().filter(|_| !operation.is_copying())?;
    // On the way back the claims go last, so that a denial of that does not keep the replica down.
    let may_delete = operation.phase() != Phase::RollingBack;
    dismiss(world, operation)
        .or_else(|| keep_unused_copy(world, operation))
        .or_else(|| take_back_volumes(world, operation))
        .or_else(|| delete_claims(world, operation).filter(|_| may_delete))
}

/// A sender only reads, and a receiver writes nothing after the last pass. Any other must have
/// stopped before its volume is deleted or wiped.
fn dismiss(world: &World, operation: &Operation) -> Option<Decision> {
    let is_verified = operation.copy()?.digest.is_some();
    let effect = movers::all::<Pod>(world, operation).find_map(|pod| {
        let is_sender = pod.meta.labels.get(keys::MOVER) == Some(End::Sender.as_str());
        match is_sender || is_verified {
            true => (!pod.meta.deleting || pod.meta.finalizers.is_empty())
                .then(|| Effect::DeleteNow(pod.pin())),
            false => (!pod.meta.deleting).then(|| Effect::Delete(pod.pin())),
        }
    });
    effect.map(Decision::act)
}

/// After a failed hand-over, a verified copy that no claim has is kept like the old volume.
fn keep_unused_copy(world: &World, operation: &Operation) -> Option<Decision> {
    let is_verified = operation.copy()?.digest.is_some();
    let (namespace, mut pins) = (&operation.meta.namespace, operation.status.claims.iter());
    let keep = |pin: &PinnedClaim| {
        let names = [pin.name.clone(), movers::staging_name(operation, &pin.name)];
        names.iter().map(Text::from).find_map(|name| {
            (world.volumes_naming(namespace, &name))
                .find_map(|volume| volume::copy::keep(world, volume, operation, pin))
        })
    };
    (is_verified && operation.has_failed_hand_over())
        .then(|| pins.find_map(keep).map(Decision::act))?
}

/// The old volume returns from the source claim, and a copy that was given up from its reservation.
fn take_back_volumes(world: &World, operation: &Operation) -> Option<Decision> {
    let namespace = &operation.meta.namespace;
    let is_given_up = operation.status.rolled_back || operation.copy()?.digest.is_none();
    let effect = operation.status.claims.iter().find_map(|pin| {
        let old = pin
            .volume
            .as_ref()
            .and_then(|it| world.exact::<Volume>("", &it.name, &it.uid));
        if let Some(old) =
            old.filter(|it| it.names(namespace, &movers::source_name(operation, &pin.name)))
        {
            let claim = ClaimRef {
                namespace: namespace.clone(),
                name: Text::from(&pin.name),
                uid: Some(Text::from(&pin.uid)),
            };
            return Some(volume::lock_to(old, claim));
        }
        let staging = movers::staging_name(operation, &pin.name);
        let mut reserved = world
            .volumes_naming(namespace, &Text::from(&pin.name))
            .collect::<Vec<_>>()
            .into_iter();
        reserved
            .find_map(|it| volume::copy::withdraw(it, operation, &staging).filter(|_| is_given_up))
    });
    effect.map(Decision::act)
}

fn delete_claims(world: &World, operation: &Operation) -> Option<Decision> {
    let claim = movers::all::<Claim>(world, operation).find(|it| !it.meta.deleting)?;
    let is_staging = claim.meta.labels.get(keys::MOVER) == Some(movers::STAGING);
    let volume = world.volume_of(claim).filter(|_| is_staging);
    // Where the copy is the replica's now, the hand-over has taken the volume from this claim.
    let is_given_up = operation.status.rolled_back || operation.copy()?.digest.is_none();
    let mark = volume
        .filter(|_| is_given_up)
        .and_then(|it| volume::copy::mark(world, it, operation, claim));
    let bound = claim
        .volume
        .as_ref()
        .map(|name| Read::one(Kind::Volume, "", name));
    Some(Decision::act(mark.unwrap_or_else(|| Effect::Delete(claim.pin()))).confirming(bound))
}
