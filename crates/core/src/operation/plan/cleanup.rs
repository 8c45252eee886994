//! What becomes of a move's movers and copies once it has stopped copying.

use crate::operation::status::Progress;
use crate::transfer::cleanup;
use crate::world::Decision;
use reseat_api::Phase;

/// None if the operation has made no copy, or there is nothing left to write.
pub fn remove_movers(Progress { inputs, operation }: Progress) -> Option<Decision> {
    operation.copy()?;
    let (world, is_verified) = (inputs.world, operation.is_copy_verified());
    let is_abandoned = operation.status.rolled_back || !is_verified;
    // After a failed hand-over, a person chooses between the copy and the old PV.
    let keeps_copies = is_verified && operation.has_failed_hand_over();
    // A rollback deletes the PVCs later, so that a denial of that cannot keep the replica down.
    let deletes_claims = operation.phase() != Phase::RollingBack;
    cleanup::delete_movers(world, operation)
        .or_else(|| keeps_copies.then(|| cleanup::keep_copies(world, operation))?)
        .or_else(|| cleanup::end_loans(world, operation))
        .or_else(|| is_abandoned.then(|| cleanup::withdraw_copies(world, operation))?)
        .or_else(|| {
            deletes_claims.then(|| cleanup::delete_claims(world, operation, is_abandoned))?
        })
        .map(Decision::act)
}
