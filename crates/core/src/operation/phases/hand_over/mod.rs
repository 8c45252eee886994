//! The hand-over gives a claim's name to a chosen volume, or to a claim of a chosen class or size.
//!
//! reseat's finalizer keeps the deleted claim Terminating, so that no owner can start a successor.
//! Once the pod is gone, reseat removes the finalizer and creates the claim that the commit recorded.
//! If someone else creates it first, the webhook makes it the same claim, or the [`fence`] refuses it.

mod nudge;
mod reserve;
mod turn_back;
mod verify;

pub use nudge::{nudge_owner, nudge_scheduler};
pub use reserve::reserve_volumes;
pub use turn_back::{end_as_failed, has_a_new_claim, turn_back, turn_back_if_called_off};
pub use verify::{await_binding, check_claims_have_their_volumes, end_if_a_claim_is_wrong};

use serde_json::Value;

use super::pins;
use super::progress::Progress;
use crate::operation::{fence, rehearsal};
use crate::owner;
use crate::world::views::{Assigned, Claim, Meta, Operation, Owner, View};
use crate::world::{Decision, Effect, Inputs, Kind, Read, Reply, World};
use reseat_api::{PinnedClaim, PinnedOwner, keys};

fn handed_over(operation: &Operation) -> impl Iterator<Item = &PinnedClaim> {
    operation
        .status
        .claims
        .iter()
        .filter(|pin| pin.replacement.is_some())
}

/// The claims that are handed over, with their old and chosen volumes.
pub fn read_all(operation: &Operation) -> impl Iterator<Item = Read> {
    handed_over(operation).flat_map(|pin| pins::read(operation, pin))
}

pub fn is_held(claim: &Meta) -> bool {
    claim.finalizers.iter().any(|name| name == keys::HAND_OVER)
}

/// Whether a deleted claim waits for nobody but reseat.
pub fn is_only_held(claim: &Claim) -> bool {
    claim.meta.deleting && *claim.meta.finalizers == [keys::HAND_OVER]
}

pub fn release(held: &impl View) -> Effect {
    let mut finalizers = held.meta().finalizers.to_vec();
    finalizers.retain(|name| name != keys::HAND_OVER);
    Effect::SetFinalizers(held.pin(), finalizers)
}

/// A claim that someone else has deleted first takes no new finalizer.
pub fn hold_claims(Progress { inputs, operation }: Progress) -> Option<Decision> {
    let mut claims =
        handed_over(operation).filter_map(|pin| pins::claim(inputs.world, operation, pin));
    let claim = claims.find(|claim| !claim.meta.deleting && !is_held(&claim.meta))?;
    let finalizers = [&claim.meta.finalizers[..], &[keys::HAND_OVER.into()]].concat();
    Some(Decision::act(Effect::SetFinalizers(
        claim.pin(),
        finalizers,
    )))
}

/// For a status that an earlier release, or a person, has written.
pub fn update_fence(progress: Progress) -> Option<Decision> {
    let mut status = progress.operation.status.clone();
    fence::set_to_replacements(&mut status, progress.operation);
    (status != progress.operation.status).then(|| progress.record(|stored| *stored = status))
}

/// One claim after the other, so that each name is free for as short a time as can be.
pub fn release_and_create_claims(progress: Progress) -> Option<Decision> {
    let (world, operation) = (progress.inputs.world, progress.operation);
    let namespace = &operation.meta.namespace;
    let create = |pin: &PinnedClaim| {
        if world.object(Kind::Claim, namespace, &pin.name).is_some() {
            return None;
        }
        Some(Decision::act(Effect::CreateClaim {
            namespace: namespace.clone(),
            name: (&pin.name).into(),
            manifest: manifest(world, namespace, pin)?,
        }))
    };
    let release = || {
        let (pin, claim) = pins::remaining(world, operation).next()?;
        Some(release_name(progress, pin, claim))
    };
    let decision = handed_over(operation).find_map(create).or_else(release)?;
    let owner = owner::of_operation(world, operation);
    Some(
        decision
            .confirming([Read::of(operation)])
            .confirming(owner.read()),
    )
}

/// The name stays held while the API server would admit the owner's claim. Another refusal will do
/// here: in a namespace that is being deleted, the fence is not even asked.
fn release_name(progress: Progress, pin: &PinnedClaim, claim: &Claim) -> Decision {
    let Progress { inputs, operation } = progress;
    let probe = (pin.replacement.clone()).map(|manifest| fence::probe(operation, manifest));
    let missing = probe.as_ref().and_then(|probe| {
        let is_admitted = match &inputs.world.answers.get(probe)?.reply {
            // Quotas are checked after admission policies.
            Reply::Denied(words) => rehearsal::is_quota_exceeded(words),
            reply => *reply == Reply::Passed,
        };
        fence::check(inputs, probe).err().filter(|_| is_admitted)
    });
    let decision = match missing {
        Some(verdict) => progress.hold(verdict),
        None => Decision::act(release(claim)),
    };
    decision.confirming(probe.map(Read::Probe))
}

/// A reference to an owner that has gone meanwhile would get the claim collected.
fn manifest(world: &World, namespace: &str, pin: &PinnedClaim) -> Option<Value> {
    let mut manifest = pin.replacement.clone()?;
    if let Some(owners) = manifest
        .pointer_mut("/metadata/ownerReferences")
        .and_then(Value::as_array_mut)
    {
        let is_gone = |it: PinnedOwner| {
            owner::named(world, &namespace.into(), Some(&Owner::from(&it))).is_gone()
        };
        owners.retain(|it| !serde_json::from_value(it.clone()).is_ok_and(is_gone));
    }
    Some(manifest)
}

/// The claim that one of this instance's hand-overs is about to create under this name.
pub fn replacement_of(inputs: Inputs, namespace: &str, name: &str) -> Option<Value> {
    let (world, id) = (inputs.world, &inputs.settings.controller_id);
    let operations = world
        .all::<Operation>(namespace)
        .filter(|op| op.phase().is_removing() && !op.is_copying() && op.is_assigned_to(id))
        // With this claim too, a pod would start beside the wrong one.
        .filter(|op| verify::wrong_claim(world, op).is_none());
    let pin = operations
        .flat_map(handed_over)
        .find(|pin| pin.name == name)?;
    manifest(world, namespace, pin)
}

/// Lets go of a claim whose operation has spared it, has given up or was removed by force.
pub fn drop_unneeded_hold(world: &World, claim: &Claim) -> Option<Decision> {
    let namespace = &claim.meta.namespace;
    let needs_it = |operation: &Operation| {
        operation.phase().is_removing()
            && (operation.status.claims.iter()).any(|pin| claim.meta.uid == pin.uid)
    };
    let mut operations = world.objects(Kind::Operation, namespace);
    (is_held(&claim.meta) && !operations.any(|it| Operation::within(it).is_none_or(needs_it)))
        .then(|| Decision::act(release(claim)).confirming([Read::all(Kind::Operation, namespace)]))
}
