//! Once a new PVC exists, a move may roll back only if no pod has written to its volume.
//!
//! A pod's status lags, so every pod that was ever on a node counts as having written. A pod may also come and
//! go unseen. So the proof needs a successor that has been waiting for a node all along, or a leader that has
//! been looking all along. The rollback deletes the new PVC first, so that no kubelet can mount it any more,
//! and then repeats the proof. It keeps the new volume in any case.

use super::{failure, rollback};
use crate::operation::status::Progress;
use crate::world::views::{Claim, Pod, Volume};
use crate::world::words::listing;
use crate::world::{Decision, Kind, Read, record};
use reseat_api::{CopyStatus, OperationStatus, PinnedClaim};

/// The PVC of this name, if it names the move's copy.
fn claim_on_copy<'a>(
    Progress { inputs, operation }: Progress<'a>,
    pin: &PinnedClaim,
) -> Option<&'a Claim> {
    let (world, copy) = (inputs.world, pin.copy.as_ref()?);
    (world.get(&operation.meta.namespace, &pin.name))
        .filter(|pvc| world.volume_name_of(pvc) == Some(&copy.name))
}

/// The same, unless a rollback has pinned it.
fn unpinned_claim_on_copy<'a>(progress: Progress<'a>, pin: &PinnedClaim) -> Option<&'a Claim> {
    claim_on_copy(progress, pin).filter(|pvc| pvc.meta.uid != pin.uid)
}

/// Whether the copy was bound to a new PVC that someone has deleted since.
fn has_lost_its_claim(Progress { inputs, operation }: Progress, pin: &PinnedClaim) -> bool {
    let (world, namespace) = (inputs.world, &operation.meta.namespace);
    (pin.copy.as_ref())
        .and_then(|copy| world.exact::<Volume>("", &copy.name, &copy.uid))
        .filter(|pv| pv.names(namespace, &pin.name))
        .and_then(Volume::claim_uid)
        .is_some_and(|uid| !world.exists(Kind::Claim, namespace, &pin.name, uid))
}

pub fn are_copies_unused(progress: Progress) -> bool {
    let operation = progress.operation;
    if operation.copy().is_none_or(|copy| copy.used) {
        return false;
    }
    let pins = &operation.status.claims;
    // A watch may stall without any sign.
    for pin in pins.iter().filter(|_| operation.is_copy_verified()) {
        record::poll(|| Read::one(Kind::Claim, &operation.meta.namespace, &pin.name));
    }
    !pins.iter().any(|pin| has_lost_its_claim(progress, pin)) && had_no_pod_on_a_node(progress)
}

fn had_no_pod_on_a_node(progress: Progress) -> bool {
    let (world, operation) = (progress.inputs.world, progress.operation);
    let mut claims =
        (operation.status.claims.iter()).filter_map(|pin| claim_on_copy(progress, pin));
    claims.all(|pvc| {
        record::poll(|| Read::all(Kind::Pod, &pvc.meta.namespace));
        let users: Vec<&Pod> = world
            .pods_mounting(&pvc.meta.namespace, &pvc.meta.name)
            .collect();
        let has_missed_none = match &operation.status.successor {
            Some(successor) => users.iter().any(|pod| pod.meta.uid == successor.uid),
            None => {
                world.leading_since <= pvc.meta.created
                    || users.iter().any(|pod| pod.meta.created < pvc.meta.created)
            }
        };
        has_missed_none && users.iter().all(|pod| pod.node.is_none())
    })
}

fn edit_copy(status: &mut OperationStatus, edit: impl FnOnce(&mut CopyStatus)) {
    status.copy.as_mut().map(edit);
}

/// Records that the proof has failed, because the pod that shows it may be gone later.
pub fn record_use(progress: Progress) -> Option<Decision> {
    let operation = progress.operation;
    let copy = operation.copy().filter(|copy| !copy.used)?;
    let needs_proof = !operation.status.rolled_back
        || copy.withdrawing
        || (operation.status.claims.iter())
            .any(|pin| unpinned_claim_on_copy(progress, pin).is_some());
    (needs_proof && !are_copies_unused(progress)).then(|| {
        progress
            .record(|status| edit_copy(status, |copy| copy.used = true))
            // A pod may be gone by the time of a fresh read. A missing PVC may only be late in the cache.
            .confirmed_if(had_no_pod_on_a_node(progress))
    })
}

/// In a rollback: pins each new PVC in the place of the old one, which is gone.
pub fn withdraw_new_claims(progress: Progress) -> Option<Decision> {
    let world = progress.inputs.world;
    progress.record_if_changed(|status| {
        let mut has_new_claim = false;
        for pin in &mut status.claims {
            if let Some(new) = unpinned_claim_on_copy(progress, pin) {
                pin.uid = new.meta.uid.to_string();
                pin.volume = world.volume_of(new).map(|pv| pv.meta.pinned());
                has_new_claim = true;
            }
        }
        edit_copy(status, |copy| copy.withdrawing |= has_new_claim);
    })
}

pub fn fail_if_used(progress: Progress) -> Option<Decision> {
    let operation = progress.operation;
    operation.copy().filter(|copy| copy.used)?;
    // The deletion of a new PVC may be on its way, and its PV has Retain only while the move is open.
    if let Some(effect) = rollback::block_writes_in_flight(progress) {
        return Some(Decision::act(effect));
    }
    let copies = (operation.status.claims.iter()).filter_map(|pin| Some(&*pin.copy.as_ref()?.name));
    let cause = format!(
        "a pod may have written to {} while the move was rolling back. To keep that data if its PVC is Terminating, delete the pod, then run reseat undo with --volume and that volume's name",
        listing(copies)
    );
    Some(failure::fail_on_used_copies(progress, &cause))
}

/// The new PVCs are deleted, and [`record_use`] has found no use since.
pub fn record_proof(progress: Progress) -> Option<Decision> {
    progress.operation.copy().filter(|copy| copy.withdrawing)?;
    Some(progress.record(|status| {
        status.successor = None;
        edit_copy(status, |copy| copy.withdrawing = false);
    }))
}
