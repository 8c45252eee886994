//! The executor of a committed operation's [`Plan`].
//!
//! Each decision checks the plan's steps in order, and takes the first one that is not complete. The
//! cluster shows what is complete, so no position is stored, and a step that was undone is done again.

mod affinity;
mod claims;
mod cleanup;
mod deadline;
mod failure;
mod last_pass;
mod pod;
mod rollback;
mod rollback_cause;
mod stalemate;
mod unused;
mod wipe;

pub use affinity::successor_affinity;
pub use cleanup::remove_movers;
pub use deadline::{deadline, overdue, roll_back_late_move};
pub use failure::{fail, follow_undo, must_keep_fence};
pub use last_pass::{await_movers, needs_pod};
pub use rollback::claim_for_volume;
pub use unused::record_use;

use crate::operation::hooks::Hooks;
use crate::operation::status::{Progress, terms};
use crate::stored::plan::Plan;
use crate::transfer::Transfer;
use crate::transfer::cleanup::delete_movers;
use crate::world::Decision;
use crate::{owner, rebind};
use reseat_api::{CopyStatus, HookPoint, Phase, Reason};

#[derive(Clone, Copy)]
enum Step<'a> {
    /// Reserve each chosen PV for its PVC's name.
    ReserveVolumes,
    /// Give the old PVs Retain, and mark them as replaced.
    KeepVolumes,
    /// Put reseat's finalizer on the PVCs that it is to create again.
    HoldNames,
    /// Put it on the pod too.
    HoldPod,
    /// This comes before the pod is evicted, or its successor would get the old disk.
    DeleteClaims,
    /// Evict the pod, and wait until its containers have stopped.
    StopPod(&'a CopyStatus),
    LastPass(&'a CopyStatus),
    /// This comes before a copy gets another `claimRef`. Otherwise Kubernetes cannot tell that the receiver
    /// has released it, and detaches it only at its next sweep.
    DeleteMovers,
    /// This also ends the loan of an old PV to a cold sender.
    RemoveMovers,
    /// Fail if an old PV cannot be put back.
    CheckOldVolumes,
    /// Add each new PVC that no pod has used to those that are deleted.
    WithdrawNewClaims,
    /// Fail if a pod has got to such a PVC before its deletion.
    ProveUnused,
    /// Evict a Pending successor that the webhook has sent to the receiver's node.
    RemovePodsWithAffinity,
    /// Evict the pod, and wait until it is gone.
    RemovePod,
    /// Wait until no pod uses the old PVCs.
    AwaitClaims,
    AwaitOtherFinalizers,
    Wipe,
    BeforeStartHooks,
    /// Create the new PVCs, and wait until they are bound.
    Rebind,
}

#[rustfmt::skip]
fn steps(plan: Plan<'_>) -> Vec<Step<'_>> {
    use Step::*;
    let prepare = [ReserveVolumes, KeepVolumes, HoldNames, DeleteClaims];
    match plan {
        Plan::Replace => [&prepare[..], &[RemovePod, AwaitClaims, BeforeStartHooks, Rebind]].concat(),
        Plan::WipeInPlace => [&prepare[..], &[RemovePod, AwaitClaims, AwaitOtherFinalizers, Wipe, BeforeStartHooks, Rebind]].concat(),
        Plan::LastPass(copy) => vec![KeepVolumes, HoldNames, HoldPod, DeleteClaims, StopPod(copy), LastPass(copy)],
        Plan::HandOverCopy(_) => [&[DeleteMovers], &prepare[..], &[RemoveMovers, RemovePod, AwaitClaims, BeforeStartHooks, Rebind]].concat(),
        Plan::Rollback => [&[RemoveMovers, CheckOldVolumes, WithdrawNewClaims], &prepare[..], &[ProveUnused, RemovePodsWithAffinity, RemovePod, AwaitClaims, Rebind]].concat(),
    }
}

pub fn execute(progress: Progress) -> Decision {
    let plan = progress.operation.plan();
    let change_of_plan = match plan {
        Plan::Rollback => rollback::end_if_taken_over(progress)
            .or_else(|| record_use(progress))
            .or_else(|| unused::fail_if_used(progress))
            .or_else(|| failure::abandon_denied_rollback(progress)),
        _ => record_use(progress).or_else(|| {
            Some(rollback::start(
                progress,
                rollback_cause::find(progress, plan)?,
            ))
        }),
    };
    let decision = change_of_plan
        .or_else(|| {
            steps(plan)
                .into_iter()
                .find_map(|step| take(progress, step))
        })
        .unwrap_or_else(|| finish(progress));
    decision.recheck_at(deadline(progress).filter(|at| progress.inputs.now < *at))
}

/// None if the step is complete.
fn take(progress: Progress, step: Step) -> Option<Decision> {
    let Progress { inputs, operation } = progress;
    let transfer = |copy| Transfer {
        inputs,
        operation,
        copy,
    };
    match step {
        Step::ReserveVolumes => rebind::reserve_volumes(inputs, operation).map(Decision::act),
        Step::KeepVolumes => claims::keep_volumes(progress),
        Step::HoldNames => rebind::hold_names(inputs.world, operation),
        Step::HoldPod => rebind::hold(pod::pinned(progress)?),
        Step::DeleteClaims => claims::delete(progress),
        Step::StopPod(copy) => {
            last_pass::record_stop(progress, transfer(copy)).or_else(|| pod::stop(progress))
        }
        Step::LastPass(copy) => Some(last_pass::run(progress, transfer(copy))),
        Step::DeleteMovers => delete_movers(inputs.world, operation).map(Decision::act),
        Step::WithdrawNewClaims => unused::withdraw_new_claims(progress),
        Step::ProveUnused => unused::record_proof(progress),
        Step::RemovePodsWithAffinity => affinity::remove_pod_with_affinity(progress),
        Step::AwaitOtherFinalizers => claims::await_other_finalizers(progress),
        Step::RemoveMovers => remove_movers(progress),
        Step::CheckOldVolumes => failure::fail_on_lost_volume(progress),
        Step::RemovePod => pod::remove(progress),
        Step::AwaitClaims => {
            claims::await_unused(progress).or_else(|| failure::fail_on_wrong_claim(progress))
        }
        Step::Wipe => wipe::run(progress),
        Step::BeforeStartHooks => run_before_start_hooks(progress),
        Step::Rebind => rebind::replace_claims(inputs, operation)
            .or_else(|| rebind::await_binding(inputs, operation))
            .map(|next| progress.follow(next)),
    }
}

fn run_before_start_hooks(progress: Progress) -> Option<Decision> {
    let Progress { inputs, operation } = progress;
    let spec = &operation.spec;
    let has_successor = || {
        !spec.pod_uid.is_empty() || owner::of_operation(inputs.world, operation).wants(&spec.pod)
    };
    if operation.status.claims.is_empty() || !has_successor() {
        return None;
    }
    let hooks = Hooks {
        inputs,
        operation,
        policy: &*terms::policy(inputs.world, operation)?,
        pod: None,
        is_pod_dead: true,
    };
    Some(progress.hold_for_hook(hooks.holding(HookPoint::BeforeStart)?))
}

fn finish(progress: Progress) -> Decision {
    let spec = &progress.operation.spec;
    let message = match &*spec.pod_uid {
        "" => "its claims have their volumes".into(),
        _ => format!("pod {} is gone", spec.pod),
    };
    progress.enter(Phase::Recovering, Reason::Removed, message)
}
