//! When a committed operation gives up its plan and rolls back. This is checked before every step.

use super::{deadline, last_pass, unused};
use crate::operation::status::Progress;
use crate::stored::plan::Plan;
use crate::stored::volume::Wipe;
use crate::transfer::Transfer;
use crate::volume::in_place;
use crate::world::views::{Claim, Operation, Volume};
use crate::world::{Verdict, World};
use crate::{owner, rebind};
use reseat_api::{Duration, Reason, keys};

/// How long the replica stays down for an agent that has not begun its wipe.
const AGENT_TIMEOUT: Duration = Duration::seconds(300);

pub fn find(progress: Progress, plan: Plan) -> Option<Verdict> {
    let Progress { inputs, operation } = progress;
    let transfer = |copy| Transfer {
        inputs,
        operation,
        copy,
    };
    let specific = match plan {
        Plan::LastPass(copy) => before_verification(progress, transfer(copy)),
        Plan::HandOverCopy(copy) => after_verification(progress, transfer(copy)),
        Plan::WipeInPlace => before_wipe(progress),
        Plan::Replace | Plan::Rollback => None,
    };
    specific.or_else(|| in_any_plan(progress))
}

pub fn plain(message: &str) -> Verdict {
    Verdict::new(Reason::RolledBack, message)
}

/// Whether the operation has labelled the PVC as the first write of a rollback.
pub fn is_spared(claim: &Claim, operation: &Operation) -> bool {
    claim.meta.labels.get(keys::SPARED_BY) == Some(&operation.meta.uid)
}

fn in_any_plan(Progress { inputs, operation }: Progress) -> Option<Verdict> {
    let world = inputs.world;
    let has_begun = operation
        .old_claims(world)
        .any(|(_, old)| is_spared(old, operation));
    // A wipe that is running cannot be taken back, and needs no write of reseat's.
    let is_wiping = |pv: &Volume| pv.state().wipe == Wipe::Running;
    let is_denied = || {
        operation.status.denied
            && !operation.has_a_new_claim(world)
            && !in_place::volumes(world, operation).any(is_wiping)
    };
    if operation.is_cancel_requested() && (has_begun || is_denied()) {
        return Some(plain("it was cancelled while a write was denied"));
    }
    rebind::find_lost_volume(inputs, operation)
        .or_else(|| has_begun.then(|| plain("a claim could not get the volume that was chosen")))
}

/// Once a name is free, a successor may have written to the new PV.
fn are_names_held(world: &World, operation: &Operation) -> bool {
    operation
        .planned_claims()
        .all(|claim| claim.old_claim(world).is_some())
}

fn cancel_or_node_loss(transfer: Transfer) -> Option<Verdict> {
    match transfer.operation.is_cancel_requested() {
        true => Some(plain("it was cancelled")),
        false => transfer.check_target_node().err(),
    }
}

fn after_verification(progress: Progress, transfer: Transfer) -> Option<Verdict> {
    let (world, operation) = (transfer.inputs.world, transfer.operation);
    let is_wanted = || {
        owner::of_operation(world, operation).wants(&operation.spec.pod)
            || !last_pass::users(world, operation).is_empty()
    };
    let overdue = || {
        deadline::overdue(progress).filter(|_| is_wanted() && unused::are_copies_unused(progress))
    };
    (cancel_or_node_loss(transfer).filter(|_| are_names_held(world, operation)))
        .or_else(overdue)
        .filter(|_| deadline::has_old_volumes(progress))
}

fn before_verification(progress: Progress, transfer: Transfer) -> Option<Verdict> {
    let (world, operation) = (progress.inputs.world, progress.operation);
    // Someone has removed the finalizer, so a pod may have started without the data.
    if !are_names_held(world, operation) {
        return Some(plain("a claim was removed before its copy was verified"));
    }
    let other_user = || {
        // As long as no PVC is deleted, that pod need not be disturbed.
        let is_untouched = operation
            .planned_claims()
            .all(|claim| claim.is_untouched(world));
        let other = (last_pass::users(world, operation).into_iter())
            .find(|pod| !operation.acts_on(pod) && is_untouched)?;
        Some(Verdict::new(
            Reason::ClaimInUse,
            format!("pod {} has begun to use the claim", other.meta.name),
        ))
    };
    let lost_mover = || {
        (transfer.early_movers().iter().rev())
            .find_map(|end| transfer.address(*end).err().map(Verdict::from))
    };
    cancel_or_node_loss(transfer)
        .or_else(other_user)
        .or_else(lost_mover)
        .or_else(|| deadline::overdue(progress))
}

fn before_wipe(Progress { inputs, operation }: Progress) -> Option<Verdict> {
    if !in_place::are_intact(inputs.world, operation) {
        return None;
    }
    if operation.is_cancel_requested() {
        return Some(plain("it was cancelled before its wipe"));
    }
    let is_late = |ordered_at| inputs.now >= AGENT_TIMEOUT.after(ordered_at);
    in_place::volumes(inputs.world, operation)
        .find(|pv| in_place::is_withdrawn(pv) || in_place::ordered_at(pv).is_some_and(is_late))?;
    Some(plain(&format!(
        "no wipe began within {AGENT_TIMEOUT} ({})",
        operation.status.message
    )))
}
