//! A move's last pass. The old PVCs are Terminating, so no new pod can mount them, and every pod that
//! had them has stopped.

use super::{pod, rollback};
use crate::operation::replica::subject::Subject;
use crate::operation::replica::targets::Target;
use crate::operation::status::Progress;
use crate::owner;
use crate::stored::plan::ClaimPlan;
use crate::transfer::{Blueprint, Failure, PassState, Transfer};
use crate::world::views::{Operation, Pod};
use crate::world::{Decision, Kind, Read, Text, Verdict, World, record};
use reseat_api::mover::End;
use reseat_api::{CopyMode, Phase, Reason};

/// A drain ends when the pod is gone, and the node may then be switched off. So reseat's finalizer keeps
/// the stopped pod until its data has been copied.
pub fn needs_pod(operation: &Operation, pod: &Pod) -> bool {
    operation.is_copying() && operation.phase() == Phase::Removing && operation.acts_on(pod)
}

/// The pods that mount one of the operation's PVCs, without its movers.
pub fn users<'a>(world: &'a World, operation: &Operation) -> Vec<&'a Pod> {
    let mut users = Vec::new();
    for claim in operation.planned_claims() {
        users.extend(world.pods_mounting(claim.namespace, &claim.name.into()));
    }
    users
}

/// The downtime begins when the pod is told to stop or, if there was no pod, when one is wanted.
pub fn record_stop(progress: Progress, transfer: Transfer) -> Option<Decision> {
    let Transfer {
        inputs,
        operation,
        copy,
    } = transfer;
    let is_down = || match copy.mode {
        CopyMode::Unused => {
            owner::of_operation(inputs.world, operation).wants(&operation.spec.pod)
                || !users(inputs.world, operation).is_empty()
        }
        CopyMode::Live | CopyMode::Cold => {
            pod::pinned(progress).is_none_or(|pod| pod.meta.deleting)
        }
    };
    (copy.stopped_at.is_none() && is_down())
        .then(|| progress.follow(transfer.record(None, |copy| copy.stopped_at = Some(inputs.now))))
}

/// It is never complete: once the digest is recorded, the operation has another plan.
pub fn run(progress: Progress, transfer: Transfer) -> Decision {
    let decision = match transfer.copy.last {
        false => start(progress, transfer),
        true => follow(progress, transfer),
    };
    decision.unwrap_or_else(|failure| rollback::start(progress, failure.into()))
}

fn start(progress: Progress, transfer: Transfer) -> Result<Decision, Failure> {
    let (world, operation) = (progress.inputs.world, progress.operation);
    // A pod that the cache lacks may have mounted a PVC before that was deleted.
    record::require_fresh(|| Read::all(Kind::Pod, &operation.meta.namespace));
    if let Some(user) = users(world, operation)
        .into_iter()
        .find(|pod| !pod::has_stopped(pod))
    {
        let message = format!(
            "pod {} still uses the old volume, so the last pass cannot start",
            user.meta.name
        );
        return Ok(progress.hold(Verdict::new(Reason::ClaimInUse, message)));
    }
    if transfer.copy.mode == CopyMode::Cold
        && let Some(next) = transfer.start_cold_sender(|| cold_sender(transfer))?
    {
        return Ok(progress.follow(next));
    }
    for end in End::BOTH {
        if let Err(verdict) = transfer.address(end)? {
            return Ok(progress.hold(verdict));
        }
    }
    Ok(progress
        .follow(transfer.start_pass(true))
        .confirmed_if(true))
}

fn follow(progress: Progress, transfer: Transfer) -> Result<Decision, Failure> {
    match transfer.follow_pass(None)? {
        PassState::Busy(next) => Ok(progress.follow(next)),
        PassState::Running(ask) => Ok(ask),
        PassState::Stalled(verdict, ask) => Ok(await_movers(progress, verdict, ask)),
        PassState::Done => {
            Err(Verdict::new(Reason::CopyFailed, "the last pass left no digest").into())
        }
    }
}

/// Reports why the pass has stalled before it asks the movers again.
pub fn await_movers(progress: Progress, verdict: Verdict, ask: Option<Decision>) -> Decision {
    (ask.filter(|_| progress.is_recorded(&verdict))).unwrap_or_else(|| progress.hold(verdict))
}

fn cold_sender(
    Transfer {
        inputs,
        operation,
        copy,
    }: Transfer,
) -> serde_json::Value {
    let world = inputs.world;
    let source = |claim: ClaimPlan| {
        Target::new(world, &Text::from(claim.name), claim.old_claim(world)).to_source()
    };
    let blueprint = Blueprint {
        inputs,
        operation,
        workload: Subject::named(world, &operation.meta.namespace, &operation.spec).pod_manifest(),
        sources: operation.planned_claims().map(source).collect(),
        as_root: copy.as_root,
    };
    blueprint.sender(copy.from.as_deref(), true)
}
