//! The hand-over: gives a PVC's name to a chosen PV, or to a PVC of a chosen class or size. It knows
//! nothing of pods or copies.
//!
//! reseat's finalizer keeps the deleted PVC Terminating, so that no owner can start a successor. Then
//! reseat removes the finalizer and creates the PVC that the plan has recorded. If someone else creates
//! it first, the webhook makes it the same PVC, or the [`fence`] refuses it.

pub mod fence;
pub mod rename;
mod verify;

pub use verify::{Problem, await_binding, check_finished, find_wrong_claim};

use serde_json::Value;

use crate::stored::plan::ClaimPlan;
use crate::world::views::{Assigned, Claim, Operation, Owner, View};
use crate::world::words::listing;
use crate::world::{
    Decision, Effect, Inputs, Kind, Next, QUOTA_EXCEEDED, Read, Reply, Verdict, World, record,
};
use crate::{owner, volume};
use reseat_api::{PinnedOwner, Reason, keys};

/// Adds the finalizer. None if the object has it, or is already being deleted and can take no new one.
pub fn hold(object: &impl View) -> Option<Decision> {
    let meta = object.meta();
    let finalizers = || [&meta.finalizers[..], &[keys::HAND_OVER.into()]].concat();
    (!meta.deleting && !meta.is_held())
        .then(|| Decision::act(Effect::SetFinalizers(object.pin(), finalizers())).unconfirmed())
}

pub fn release(held: &impl View) -> Effect {
    let mut finalizers = held.meta().finalizers.to_vec();
    finalizers.retain(|name| name != keys::HAND_OVER);
    Effect::SetFinalizers(held.pin(), finalizers)
}

/// Removes the finalizer unless an operation needs it. The one that added it may have been force-deleted.
pub fn release_unless(
    world: &World,
    object: &impl View,
    needs_hold: impl Fn(&Operation) -> bool,
) -> Option<Decision> {
    let is_needed = || {
        (world.objects(Kind::Operation, &object.meta().namespace))
            .any(|op| Operation::within(op).is_none_or(&needs_hold))
    };
    (object.meta().is_held() && !is_needed()).then(|| Decision::act(release(object)))
}

/// The next write that reserves a chosen PV for its PVC's name.
pub fn reserve_volumes(inputs: Inputs, operation: &Operation) -> Option<Effect> {
    (operation.planned_claims()).find_map(|claim| volume::reserve(inputs, operation, claim).ok()?)
}

/// Why one of the chosen PVs is no longer available, if so.
pub fn find_lost_volume(inputs: Inputs, operation: &Operation) -> Option<Verdict> {
    (operation.planned_claims()).find_map(|claim| volume::reserve(inputs, operation, claim).err())
}

pub fn hold_names(world: &World, operation: &Operation) -> Option<Decision> {
    (operation.handed_over_claims()).find_map(|claim| hold(claim.old_claim(world)?))
}

/// Releases an old PVC and creates the new one, one after the other, so that each name is free only briefly.
pub fn replace_claims(inputs: Inputs, operation: &Operation) -> Option<Next> {
    let world = inputs.world;
    let is_free = |claim: &ClaimPlan| {
        world
            .object(Kind::Claim, claim.namespace, claim.name)
            .is_none()
    };
    if let Some(claim) = operation.handed_over_claims().find(is_free) {
        return Some(Next::from(Effect::CreateClaim {
            namespace: claim.namespace.clone(),
            name: claim.name.into(),
            manifest: manifest(world, claim)?,
        }));
    }
    // Another finalizer may be removed only once it is the last, so reseat's own goes first.
    match operation
        .old_claims(world)
        .find(|(_, old)| old.meta.is_held())
    {
        Some((claim, old)) => Some(release_name(inputs, operation, claim, old)),
        None => Some(awaits_finalizers(operation.old_claims(world).next()?.1).into()),
    }
}

/// The wait for a deleted PVC that no pod uses.
pub fn awaits_finalizers(claim: &Claim) -> Verdict {
    let (name, finalizers) = (
        &claim.meta.name,
        listing(claim.meta.finalizers.iter().map(|name| &**name)),
    );
    let message = format!("claim {name} waits for its finalizers: {finalizers}");
    match claim.unknown_finalizers().next() {
        None => Verdict::new(Reason::ClaimTerminating, message),
        Some(finalizer) => Verdict::new(
            Reason::ClaimHeld,
            format!(
                "{message}. No pod can start, on a new volume or the old one, until {finalizer} is removed"
            ),
        ),
    }
}

/// Whoever creates an object manages all its fields, so a later server-side apply would conflict with reseat.
/// A write before the PVC is bound would make the binder's fail, and it retries only after 15 seconds.
pub fn restore_field_managers(world: &World, operation: &Operation) -> Option<Effect> {
    operation.handed_over_claims().find_map(|claim| {
        let (new, entries) = verify::lost_field_managers(world, claim)?;
        (new.status.is_bound || claim.chosen().is_none())
            .then(|| Effect::SetFieldManagers(new.pin(), entries.clone()))
    })
}

/// The name stays held while the API server would admit the owner's PVC. Any refusal is enough here: in
/// a namespace that is being deleted, the fence is not even evaluated.
fn release_name(inputs: Inputs, operation: &Operation, claim: ClaimPlan, old: &Claim) -> Next {
    let Some(probe) = (claim.manifest()).map(|manifest| fence::probe(operation, manifest.clone()))
    else {
        return release(old).into();
    };
    // A reply from before the commit is not recent enough.
    record::poll(|| Read::Probe(probe.clone()));
    let is_admitted = match inputs.reply(&probe) {
        // Quotas are checked after admission policies.
        Some(Reply::Denied(message)) => message.contains(QUOTA_EXCEEDED),
        reply => reply == Some(&Reply::Passed),
    };
    match fence::check(inputs, &probe) {
        Err(missing) if is_admitted => missing.into(),
        _ => release(old).into(),
    }
}

/// Leaves out the owners that are gone by now, or the garbage collector would delete the PVC.
fn manifest(world: &World, claim: ClaimPlan) -> Option<Value> {
    let mut manifest = claim.manifest()?.clone();
    if let Some(Value::Array(owners)) = manifest.pointer_mut("/metadata/ownerReferences") {
        let is_gone = |owner: PinnedOwner| {
            owner::named(world, claim.namespace, Some(&Owner::from(&owner))).is_gone()
        };
        owners.retain(|owner| !serde_json::from_value(owner.clone()).is_ok_and(is_gone));
    }
    Some(manifest)
}

/// For the webhook: the PVC that one of this instance's operations is about to create under this name.
pub fn replacement_of(inputs: Inputs, namespace: &str, name: &str) -> Option<Value> {
    let (world, id) = (inputs.world, &inputs.settings.controller_id);
    let claim = (world.all::<Operation>(namespace))
        .filter(|op| op.phase().is_removing() && !op.is_copying() && op.is_assigned_to(id))
        // With this PVC too, a pod could start on the wrong one.
        .filter(|op| find_wrong_claim(world, op).is_none())
        .flat_map(Operation::handed_over_claims)
        .find(|claim| claim.name == name)?;
    manifest(world, claim)
}
