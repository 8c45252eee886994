//! Which of a subject's own PVCs an operation would delete.

use super::{movable, restore};
use crate::operation::replica::consent::Consent;
use crate::operation::replica::subject::{Subject, describe};
use crate::operation::replica::targets::Target;
use crate::world::words::listing;
use crate::world::{Inputs, Text, Verdict};
use reseat_api::{Action, OperationSpec, Reason, ReplaceMode, keys};

/// The PVCs that `spec` would delete, or why it is refused.
pub fn choose<'a>(
    inputs: Inputs<'a>,
    consent: Consent,
    subject: &Subject<'a>,
    spec: &OperationSpec,
) -> Result<Vec<Target<'a>>, Verdict> {
    let target = |name: &Text| Target::new(inputs.world, name, subject.claim(name));
    let has_keep = |name: &str| subject.claim(name).is_some_and(|pvc| pvc.meta.has_keep());
    let replaceable = || subject.claims.iter().filter(|name| !has_keep(name));
    let (what, keep) = (describe(spec), subject.has_keep());
    if spec.action == Action::Delete {
        let replaces = consent.replace_mode(keep) == ReplaceMode::OnDelete;
        return Ok(replaceable().filter(|_| replaces).map(target).collect());
    }
    // A policy's storage is its consent to an expansion.
    if spec.action != Action::Expand || !spec.trigger.is_storage() {
        consent.check(spec.action, &what, keep)?;
    }
    if spec.action == Action::Expand {
        return Ok(Vec::new());
    }
    for wanted in &spec.claims {
        if !subject.claims.iter().any(|name| name == wanted) {
            let own = if subject.claims.is_empty() {
                String::new()
            } else {
                format!(" ({})", listing(subject.claims.iter().map(|name| &**name)))
            };
            let message =
                format!("claim {wanted} is not one of {what}'s own{own}, so it is never deleted");
            return Err(Verdict::new(Reason::NotOwnClaim, message));
        }
        consent.check(spec.action, &format!("claim {wanted}"), has_keep(wanted))?;
    }
    let is_wanted =
        |name: &&Text| spec.claims.is_empty() || spec.claims.iter().any(|wanted| *name == wanted);
    let targets: Vec<Target> = replaceable().filter(is_wanted).map(target).collect();
    check_next_pod_waits(subject, &targets, spec)?;
    if spec.action == Action::Move
        && !(targets.is_empty() && subject.claims.iter().any(|name| has_keep(name)))
    {
        return movable::choose(inputs, subject, targets, spec);
    }
    if targets.is_empty() {
        if let Some(kept) = subject.claims.first() {
            consent.check(spec.action, &format!("claim {kept}"), true)?;
        }
        let message = format!(
            "{what} has no claim of its own: none that its StatefulSet creates for it alone, and no single-writer claim of its owner that only it mounts"
        );
        return Err(Verdict::new(Reason::NoOwnClaims, message));
    }
    if (spec.in_place || !spec.destination.is_empty()) && !subject.workload.keeps_names() {
        let message = format!(
            "the owner of {what} gives a successor's claims new names, so their volumes cannot be chosen"
        );
        return Err(Verdict::new(Reason::CannotHandOver, message));
    }
    match spec.action {
        Action::Restore => restore::choose(inputs, consent, subject, targets, spec),
        _ => Ok(targets),
    }
}

/// A pod with a `nodeName` is on its node at once, and so blocks the deletion of a PVC that it names. An
/// owner that does not manage the PVC creates such a pod again each time that it is evicted.
fn check_next_pod_waits(
    subject: &Subject,
    targets: &[Target],
    spec: &OperationSpec,
) -> Result<(), Verdict> {
    let pod = subject.pod_to_place();
    let is_standalone = |target: &&Target| {
        subject
            .workload
            .template_of(&subject.replica, &target.name)
            .is_none()
            && target
                .claim
                .is_some_and(|pvc| !subject.workload.is_own_claim(&pod, pvc))
    };
    let (Some(node), Some(target)) = (&pod.placement.node_name, targets.iter().find(is_standalone))
    else {
        return Ok(());
    };
    // Nothing creates a bare pod again.
    if subject.pod.is_some() && subject.owner.is_none() {
        return Ok(());
    }
    let reason = match spec.action {
        Action::Move => Reason::CannotMove,
        _ => Reason::CannotHandOver,
    };
    let message = format!(
        "the template of the pod that uses claim {} has a nodeName, so each new pod would block the claim's deletion; use the nodeSelector {}: {node} instead",
        target.name,
        keys::HOSTNAME
    );
    Err(Verdict::new(reason, message))
}
