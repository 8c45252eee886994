//! Checks that the operation could finish if it began.

use crate::operation::request::case::Case;
use crate::operation::request::work::Work;
use crate::world::views::{Operation, Pod};
use crate::world::{Verdict, advice};
use reseat_api::{Action, Reason, keys};

pub fn not_paused(work: &Work) -> Result<(), Verdict> {
    let spec = &work.operation.spec;
    let is_undo = spec.action == Action::Restore;
    if work.policy.spec.paused && !(is_undo && spec.approves(keys::PAST_PAUSE)) {
        let (policy, resume) = (&work.policy.meta.name, advice::resume(work.policy));
        let mut message = format!("policy {policy} is paused; to resume: {resume}");
        if is_undo {
            message += &format!(
                "; to let only this undo pass: {}",
                advice::approve(work.operation, "--pause")
            );
        }
        return Err(Verdict::new(Reason::Paused, message));
    }
    work.inputs.check_not_paused()
}

/// Slots cannot ensure this, because an operation without a pod takes none.
pub fn no_other_removal(work: &Work) -> Result<(), Verdict> {
    let is_in_progress = |other: &&Operation| {
        // A standalone PVC outlives its pod's name.
        let shares_a_claim = || {
            work.targets
                .iter()
                .any(|target| other.own_pin(&target.name).is_some())
        };
        let is_busy =
            other.phase().is_removing() || other.is_copying() && work.operation.copy().is_none();
        other.meta.uid != work.operation.meta.uid
            && is_busy
            && (other.spec.subject() == work.operation.spec.subject() || shares_a_claim())
    };
    let mut others = work.inputs.world.all(&work.subject.namespace);
    others.find(is_in_progress).map_or(Ok(()), |other| {
        let message = format!(
            "operation {} is still in progress on this replica",
            other.meta.name
        );
        Err(Verdict::new(Reason::WaitingForSlot, message))
    })
}

/// After a failed hand-over, only an undo may touch its PVCs.
pub fn no_failed_hand_over(work: &Work) -> Result<(), Verdict> {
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
            advice::after_failed_hand_over(failed)
        );
        Err(Verdict::new(Reason::CannotHandOver, message))
    })
}

/// Any pod that names a PVC, even a finished one, keeps it from being deleted.
pub fn no_other_pod_on_claims(work: &Work) -> Result<(), Verdict> {
    for claim in work.targets.iter().filter_map(|target| target.claim) {
        let mut users = (work.inputs.world).pods_mounting(&claim.meta.namespace, &claim.meta.name);
        if let Some(other) = users.find(|user| !work.operation.acts_on(user)) {
            let state = if other.is_finished() {
                "has finished but still holds"
            } else {
                "also uses"
            };
            let message = format!(
                "pod {} {state} claim {}, which cannot be deleted while that pod exists; delete it first",
                other.meta.name, claim.meta.name
            );
            return Err(Verdict::new(Reason::ClaimInUse, message));
        }
    }
    Ok(())
}

/// While a deleted PVC exists, neither a new PVC nor a rollback can have its name. Some finalizers are never
/// removed from a deleted PVC, such as that of a pending clone.
pub fn no_unknown_finalizer(work: &Work) -> Result<(), Verdict> {
    if work.operation.spec.approves(keys::PAST_REHEARSAL) {
        return Ok(());
    }
    let mut claims = work.targets.iter().filter_map(|target| target.claim);
    let held = claims.find_map(|pvc| Some((pvc, pvc.unknown_finalizers().next()?)));
    held.map_or(Ok(()), |(pvc, finalizer)| {
        let message = format!(
            "claim {} has the finalizer {finalizer}, and the pod would stay down until that is removed; wait for its snapshot or clone to finish, or if its controller removes it from a deleted claim: {}",
            pvc.meta.name,
            advice::approve(work.operation, "--rehearsal")
        );
        Err(Verdict::new(Reason::ClaimHeld, message))
    })
}

pub fn lower_ordinals_ready(case: &Case) -> Result<(), Verdict> {
    let (world, pod, workload) = (case.inputs.world, &case.pod.meta, &case.subject.workload);
    let is_up = |name: &String| {
        (world.get::<Pod>(&pod.namespace, name)).is_some_and(|pod| world.is_healthy(pod))
    };
    let lower = workload.starts_before(&pod.name).find(|name| !is_up(name));
    let (Some(lower), Some(owner), true) = (lower, &pod.owner, workload.wants(&pod.name)) else {
        return Ok(());
    };
    let message = format!(
        "{} {} is OrderedReady and would not recreate {} while {lower} is not Ready; fix {lower} first",
        owner.kind, owner.name, pod.name
    );
    Err(Verdict::new(Reason::LowerOrdinalUnready, message))
}
