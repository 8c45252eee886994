//! A hand-over that could not give a PVC its volume ends with its fence still set. Its volumes stay
//! kept, and nothing but an undo may touch its PVCs, until a person undoes or deletes it.

use super::work::Work;
use crate::world::views::{Operation, View};
use crate::world::{Decision, Effect, Verdict, World, advice};
use reseat_api::{Action, OperationStatus, Phase, Reason};

/// The end of a message.
pub fn way_out(operation: &Operation) -> String {
    let status = &operation.status;
    // A Deployment's next pod has another name.
    let subject = match status.claims.first() {
        Some(pin) if !status.siblings.is_empty() => format!("pvc/{}", pin.name),
        _ => operation.spec.subject(),
    };
    format!(
        "its volumes stay kept. To put the old one back, run `reseat undo {subject} -n {}`. To go on without them: {}",
        operation.meta.namespace,
        advice::delete_operation(&operation.meta)
    )
}

pub fn check_none_blocks(work: &Work) -> Result<(), Verdict> {
    if work.operation.spec.action == Action::Restore {
        return Ok(());
    }
    let fences_a_target = |other: &&Operation| {
        let mut fence = other.status.fence.iter();
        other.has_failed_hand_over()
            && fence.any(|entry| work.targets.iter().any(|target| target.name == entry.claim))
    };
    let mut others = work.inputs.world.all(&work.subject.namespace);
    others.find(fences_a_target).map_or(Ok(()), |failed| {
        let message = format!(
            "operation {} could not hand this claim over, and {}",
            failed.meta.name,
            way_out(failed)
        );
        Err(Verdict::new(Reason::CannotHandOver, message))
    })
}

/// While an undo is at work, this fence admits the same PVC as the undo's own. It is lifted only once
/// the undo has handed the name over, and not if that rolls back.
pub fn follow_undo(world: &World, failed: &Operation) -> Option<Decision> {
    if !failed.has_failed_hand_over() {
        return None;
    }
    let mut fence = failed.status.fence.clone();
    fence.retain_mut(|entry| {
        let undos = (world.all::<Operation>(&failed.meta.namespace)).filter(|later| {
            later.status.committed_at > failed.status.committed_at
                && later.own_pin(&entry.claim).is_some()
        });
        let Some(undo) = undos.max_by_key(|undo| undo.status.committed_at) else {
            return true;
        };
        if let Some(its) = (undo.status.fence.iter()).find(|its| its.claim == entry.claim) {
            entry.volume = its.volume.clone();
        }
        undo.status.rolled_back || !matches!(undo.phase(), Phase::Recovering | Phase::Succeeded)
    });
    let status = Box::new(OperationStatus {
        fence,
        ..failed.status.clone()
    });
    (*status != failed.status)
        .then(|| Decision::act(Effect::SetOperationStatus(failed.pin(), status)))
}
