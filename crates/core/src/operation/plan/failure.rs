//! An operation that can give a PVC neither the chosen PV nor the old one ends with its fence still set.
//! Its PVs stay kept, and only an undo may touch its PVCs, until a person undoes or deletes it.

use super::pod;
use crate::operation::status::Progress;
use crate::rebind::{self, fence};
use crate::world::views::{Namespace, Operation, Pod};
use crate::world::{Decision, Verdict, World, advice};
use reseat_api::{Action, Duration, FenceEntry, OperationStatus, Phase, Reason};

/// Whatever the policy says, a PV that nobody asked to replace is kept at least this long.
const SHORTEST_KEEP: Duration = Duration::seconds(3600);

pub fn keep_volumes_for_a_while(progress: Progress, status: &mut OperationStatus) {
    status.keep_until = (status.keep_until).max(Some(SHORTEST_KEEP.after(progress.inputs.now)));
}

pub fn fail(progress: Progress, cause: &str) -> Decision {
    fail_with(progress, cause, |_| {})
}

/// The old PVs may lack writes, so the fence no longer admits a PVC that names one.
pub fn fail_on_used_copies(progress: Progress, cause: &str) -> Decision {
    fail_with(progress, cause, |entry| {
        let pin = progress.operation.own_pin(&entry.claim);
        if let Some(copy) = pin.and_then(|pin| pin.copy.as_ref()) {
            entry.volume = copy.name.clone();
        }
    })
}

fn fail_with(progress: Progress, cause: &str, edit: impl Fn(&mut FenceEntry)) -> Decision {
    let message = format!(
        "{cause}; {}",
        advice::after_failed_hand_over(progress.operation)
    );
    let verdict = Verdict::new(Reason::CannotHandOver, message);
    progress.advance(Phase::Cancelled, verdict, |status| {
        keep_volumes_for_a_while(progress, status);
        fence::set_to_replacements(status, progress.operation);
        status.failed_while_deleted = progress.operation.meta.deleting
            && must_keep_fence(progress.inputs.world, progress.operation);
        status.fence.iter_mut().for_each(edit);
    })
}

/// A pod may have written to a wrong PVC, so it is not deleted.
pub fn fail_on_wrong_claim(progress: Progress) -> Option<Decision> {
    let cause = rebind::find_wrong_claim(progress.inputs.world, progress.operation)?;
    Some(fail(progress, &cause))
}

/// Without the fence, a replica that was to keep its data would start on an empty disk. But no PVC can
/// be created in a namespace that is being deleted.
pub fn must_keep_fence(world: &World, operation: &Operation) -> bool {
    matches!(operation.spec.action, Action::Move | Action::Restore)
        && !(world.get::<Namespace>("", &operation.meta.namespace))
            .is_some_and(|namespace| namespace.meta.deleting)
}

/// For an operation that is deleted while the API server denies its rollback.
pub fn abandon_denied_rollback(progress: Progress) -> Option<Decision> {
    let (world, operation) = (progress.inputs.world, progress.operation);
    (operation.status.denied && operation.meta.deleting && !must_keep_fence(world, operation))
        .then(|| fail_rollback(progress, "it was cancelled while a write was denied"))?
}

pub fn fail_on_lost_volume(progress: Progress) -> Option<Decision> {
    fail_rollback(
        progress,
        &rebind::find_lost_volume(progress.inputs, progress.operation)?.message,
    )
}

/// None while a pod is still on a PVC that the operation has deleted. That pod is evicted first.
fn fail_rollback(progress: Progress, cause: &str) -> Option<Decision> {
    let (world, operation) = (progress.inputs.world, progress.operation);
    let is_due = |pod: &Pod| {
        pod.meta.uid == operation.spec.pod_uid || pod::is_squatter(world, operation, pod)
    };
    (!world
        .get(&operation.meta.namespace, &operation.spec.pod)
        .is_some_and(is_due))
    .then(|| {
        fail(
            progress,
            &format!("{cause}, so the old volumes cannot be put back"),
        )
    })
}

/// While an undo runs, the fence of the failed operation admits the same PVC as the undo's own. It is
/// removed once the undo has handed the name over, but not if the undo rolls back.
pub fn follow_undo(progress: Progress) -> Option<Decision> {
    let (world, failed) = (progress.inputs.world, progress.operation);
    if !failed.has_failed_hand_over() {
        return None;
    }
    let update = |entry: &mut FenceEntry| {
        let undos = (world.all::<Operation>(&failed.meta.namespace)).filter(|later| {
            later.status.committed_at > failed.status.committed_at
                && later.own_pin(&entry.claim).is_some()
        });
        let Some(undo) = undos.max_by_key(|undo| undo.status.committed_at) else {
            return true;
        };
        if let Some(own) = (undo.status.fence.iter()).find(|own| own.claim == entry.claim) {
            entry.volume = own.volume.clone();
        }
        undo.status.rolled_back || !matches!(undo.phase(), Phase::Recovering | Phase::Succeeded)
    };
    progress.record_if_changed(|status| status.fence.retain_mut(update))
}
