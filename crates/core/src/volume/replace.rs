//! The write to a PV that comes before an operation deletes its PVC.

use super::{is_kept, machine, sharing, successor};
use crate::stored::plan::ClaimPlan;
use crate::stored::volume::{Edit, replaced_by, replaced_claim};
use crate::world::views::{Claim, ClaimRef, Namespace, Operation, Volume};
use crate::world::{Effect, World};
use reseat_api::{ReplacedRequest, keys};

/// Whether the PV belongs to the pinned PVC and still lacks [`mark_replaced`].
pub fn needs_marking(volume: &Volume, operation: &Operation, claim: ClaimPlan) -> bool {
    let is_marked = replaced_by(volume) == Some(&operation.meta.uid)
        && replaced_claim(volume) == Some(claim.uid)
        && (operation.status.keep_until.is_none() || volume.is_retained() && is_kept(volume));
    // A status can name any PV. Only the `claimRef` proves that it belongs to this namespace.
    let is_pinned =
        volume.names(claim.namespace, claim.name) && volume.claim_uid() == Some(claim.uid);
    // Someone else may have deleted the PVC first. A wipe that has begun must finish.
    is_pinned && !is_marked && !volume.state().wipe.has_begun()
}

/// Marks a PV as replaced by `operation`, and sets Retain if the operation keeps its PVs.
pub fn mark_replaced(
    world: &World,
    volume: &Volume,
    operation: &Operation,
    claim_uid: &str,
) -> Effect {
    edit(world, volume, operation, claim_uid).effect()
}

pub(super) fn edit<'a>(
    world: &World,
    volume: &'a Volume,
    operation: &Operation,
    claim_uid: &str,
) -> Edit<'a> {
    let status = &operation.status;
    // Even with no keep time, storage that another PV or the successor may use must not be deleted.
    let is_shared = || {
        sharing::check_alone(world, volume).is_err() || sharing::may_be_given_again(world, volume)
    };
    let keep_until = (status.keep_until).or_else(|| status.committed_at.filter(|_| is_shared()));
    let namespace = world.get::<Namespace>("", &operation.meta.namespace);
    let bound = status.claims.iter().filter(|pin| pin.volume.is_some());
    let together: Vec<&str> = bound.map(|pin| &*pin.name).collect();
    let request = (volume.claim_ref.as_ref())
        .and_then(|pvc| world.exact::<Claim>(&pvc.namespace, &pvc.name, claim_uid))
        .map(|pvc| ReplacedRequest {
            size: pvc.size.to_string(),
            access_modes: pvc
                .request
                .modes
                .names()
                .into_iter()
                .map(Into::into)
                .collect(),
        });
    let edit = Edit::of(volume)
        .put(
            keys::REPLACED_REQUEST,
            request.and_then(|request| serde_json::to_string(&request).ok()),
        )
        .set(keys::CONTROLLER_ID, &status.controller_id)
        .replaced(status.committed_at, &operation.meta.uid, claim_uid)
        .set(keys::REPLACED_TOGETHER, together.join(","))
        .put(
            keys::REPLACED_FROM,
            volume.claim_ref.as_ref().map(ClaimRef::to_string),
        )
        .put(
            keys::REPLACED_NAMESPACE,
            namespace.map(|namespace| &namespace.meta.uid),
        )
        .keep(keep_until)
        .remove(&[keys::NODE_GONE_AT, keys::LENT_TO])
        .remove_wipe_order();
    successor::record(machine::record(world, volume, edit), operation)
}
