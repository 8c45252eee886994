//! Expands a PVC. That disturbs no pod, so it needs no slot and has no commit.

use crate::operation::checks;
use crate::operation::request::work::Work;
use crate::operation::status::Progress;
use crate::world::views::{View, quantity};
use crate::world::{Decision, Effect, Verdict};
use reseat_api::{Action, Expansion, HookPoint, Phase, Reason};

/// None once the PVCs have grown, if there is more to do.
pub fn decide(progress: Progress, work: &Work) -> Option<Decision> {
    let operation = work.operation;
    if operation.spec.expand.is_empty() || operation.phase() != Phase::Queued {
        return None;
    }
    if let Err(verdict) = checks::may_begin(work) {
        return Some(progress.hold(verdict));
    }
    // A PVC cannot shrink again, so whoever must agree to the operation is asked first.
    let hooks = work.hooks_without_pod();
    let approval =
        (hooks.due()).find(|hook| hook.at <= HookPoint::BeforeRemove && hook.approval.is_some());
    if let Some(hold) = approval.and_then(|hook| hooks.holding_by(hook)) {
        return Some(progress.hold_for_hook(hold));
    }
    let mut steps = operation
        .spec
        .expand
        .iter()
        .filter_map(|expansion| expand(progress, work, expansion));
    let finish = || {
        let mut claims =
            (operation.spec.expand.iter()).filter_map(|pvc| work.subject.claim(&pvc.name));
        let message = match claims.any(|pvc| pvc.status.awaits_node) {
            true => "its volumes have grown; each file system grows when a pod next mounts it",
            false => "its volumes have grown",
        };
        progress.enter(Phase::Succeeded, Reason::Expanded, message)
    };
    (steps.next()).or_else(|| (operation.spec.action == Action::Expand).then(finish))
}

fn expand(
    progress: Progress,
    work: &Work,
    Expansion { name, size }: &Expansion,
) -> Option<Decision> {
    let (world, operation, subject) = (work.inputs.world, work.operation, &work.subject);
    let is_meant = |uid: &str| {
        operation.spec.claim_uids.iter().any(|pinned| pinned == uid)
            && subject.claims.iter().any(|own| own == name)
    };
    let refuse = |reason, message: String| Some(progress.enter(Phase::Refused, reason, message));
    let Some(claim) = subject.claim(name).filter(|pvc| is_meant(&pvc.meta.uid)) else {
        return refuse(
            Reason::ClaimChanged,
            format!("claim {name} is no longer the one that was to grow"),
        );
    };
    if claim.meta.has_keep() {
        return refuse(
            Reason::KeepAnnotation,
            format!("claim {name} has the annotation reseat.dev/keep"),
        );
    }
    let bytes = quantity::bytes(size)?;
    if claim.request.bytes < bytes {
        return Some(match checks::within_hourly_limit(work) {
            Ok(()) => Decision::act(
                checks::record_automatic(work).unwrap_or(Effect::Expand(claim.pin(), bytes)),
            ),
            Err(verdict) => progress.hold(verdict),
        });
    }
    let status = &claim.status;
    let is_mounted = || {
        (world.pods_mounting(&subject.namespace, &claim.meta.name)).any(|pod| pod.node.is_some())
    };
    let (reason, message) = match &status.resize_error {
        _ if status.bytes >= bytes => return None,
        Some(error) => (
            Reason::ExpansionFailed,
            format!("the driver cannot grow claim {name} to {size}: {error}"),
        ),
        None if !status.awaits_node || world.volume_of(claim).is_none_or(|pv| pv.bytes < bytes) => {
            (
                Reason::Expanding,
                format!("waiting for the driver to grow the volume of claim {name} to {size}"),
            )
        }
        None if is_mounted() => (
            Reason::Expanding,
            format!(
                "waiting for the kubelet to grow the file system of claim {name} to {size}; a driver that does so only offline needs a restart of the pod"
            ),
        ),
        None => return None,
    };
    Some(progress.hold(Verdict::new(reason, message)))
}
