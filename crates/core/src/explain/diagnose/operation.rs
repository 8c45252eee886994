//! Explains what an operation waits for, according to its status, and how to unblock it.

use super::copy;
use super::{Answer, Finding, driver, moving, new_volume, on, owner, pod};
use crate::explain::forecast::{Installation, Survey};
use crate::operation::roll::Roll;
use crate::operation::{describe_subject, retirement};
use crate::owner::offers_undo;
use crate::world::views::{Claim, Operation, Pod, Policy, StatefulSet, View, split_ordinal};
use crate::world::{Text, advice, words};
use reseat_api::{Action, Phase, Reason, keys};

pub fn explain(survey: &Survey, operation: &Operation) -> Answer {
    let (spec, phase) = (&operation.spec, operation.phase());
    let subject = describe_subject(spec);
    let state = format!("({:?} of {subject}) is {phase:?}", spec.action);
    (state, findings(survey, operation))
}

pub fn findings(survey: &Survey, operation: &Operation) -> Vec<Finding> {
    let (world, status) = (&survey.world, &operation.status);
    let replica = world.get::<Pod>(&operation.meta.namespace, operation.replica());
    let absence = survey
        .installation_for(operation)
        .filter(|_| operation.is_open())
        .and_then(|installation| controller_down(operation, installation));
    if status.reason.is_empty() {
        let message = "no controller has looked at it yet";
        return vec![absence.unwrap_or_else(|| Finding::note(operation, "NotPickedUp", message))];
    }
    let reason = Reason::parse(&status.reason);
    let needs_person = reason.is_some_and(|reason| {
        reason.is_warning() || matches!(reason, Reason::ApprovalNeeded | Reason::Paused)
    }) || operation.awaited_hook().is_some();
    let message = format!(
        "{:?} is {:?}: {}",
        operation.spec.action, status.phase, status.message
    );
    let message = match operation.copy().and_then(words::copied) {
        Some((_, copied)) if operation.is_copying() => format!("{message} ({copied})"),
        _ => message,
    };
    let message = match retirement::retry_at(world, operation).filter(|_| !status.trigger_cleared) {
        Some(at) => format!("{message}; reseat tries again at {at:.0}"),
        None => message,
    };
    let mut finding = Finding {
        blocking: needs_person,
        ..Finding::note(operation, &status.reason, message)
    };
    for (purpose, command) in fixes(survey, operation, reason) {
        finding = finding.fix(purpose, command);
    }
    if let Some(cancel) = advice::cancel(operation).filter(|_| needs_person) {
        finding = finding.fix("To cancel it", cancel);
    }
    if let Some(claim) =
        readable_claim(survey, operation).filter(|_| reason == Some(Reason::LastCopy))
    {
        finding = finding.fixes(moving(
            survey,
            claim,
            "Then, to give it a new volume with its data",
        ));
    }
    if let Some(undo) = undo_of_templates(survey, operation) {
        finding = finding.fix(
            "The StatefulSet keeps its new claim templates. To restore the old ones",
            undo,
        );
    }
    let successor = replica.filter(|_| reason == Some(Reason::SuccessorNotReady));
    let hooks =
        (status.hooks.iter()).map(|hook| Finding::note(operation, "Hook", hook.to_string()));
    (absence.into_iter().chain([finding]).chain(hooks))
        .chain(copy::findings(operation))
        .chain(driver::refusals(survey, operation))
        .chain(successor.and_then(pod::failing_container))
        .chain(owner::missing_successor(survey, operation))
        .collect()
}

fn readable_claim<'a>(survey: &'a Survey, operation: &'a Operation) -> Option<&'a Claim> {
    let mut claims = operation.old_claims(&survey.world).map(|(_, pvc)| pvc);
    claims.find(|pvc| new_volume::is_readable(&survey.world, pvc))
}

/// For a migration that has stopped.
fn undo_of_templates(survey: &Survey, operation: &Operation) -> Option<String> {
    let (spec, namespace) = (&operation.spec, &operation.meta.namespace);
    let is_migration =
        spec.roll.is_some() && !(spec.destination.is_empty() && spec.expand.is_empty());
    let set: &StatefulSet = survey.world.get(namespace, split_ordinal(&spec.pod)?.0)?;
    let has_stopped = matches!(operation.phase(), Phase::Cancelled | Phase::Refused);
    (is_migration && has_stopped && set.meta.annotations.has(keys::TEMPLATES_BEFORE))
        .then(|| format!("reseat undo sts/{} -n {namespace}", set.meta.name))
}

/// A finding on `about` if the instance is not running.
pub fn controller_down(about: &impl View, installation: &Installation) -> Option<Finding> {
    let finding = Finding::block(about, "ControllerDown", installation.not_running_warning()?);
    let (purpose, command) = installation.advice();
    Some(finding.fix(purpose, command))
}

fn fixes(
    survey: &Survey,
    operation: &Operation,
    reason: Option<Reason>,
) -> Vec<(&'static str, String)> {
    let (world, namespace, status) = (&survey.world, &operation.meta.namespace, &operation.status);
    let (name, replica) = (&operation.spec.pod, operation.replica());
    let here = |command: String| format!("{command} -n {namespace}");
    let approve = |purpose, flag: &str| vec![(purpose, advice::approve(operation, flag))];
    let policy = world.get::<Policy>(namespace, &status.policy);
    if let Some(hook) = operation.awaited_hook() {
        if hook.is_outcome_unknown() {
            return advice::for_unknown_outcome(operation, hook);
        }
        return approve("To pass the hook", &format!("--hook {}", hook.name));
    }
    if operation.awaits_budget() {
        return approve("To proceed anyway", "--budget");
    }
    let has_pending_request = world
        .operations_on(namespace, &replica.into())
        .any(|op| op.phase().is_before_commit());
    let undo = (offers_undo(world, operation)
        && !has_pending_request
        && status.phase == Phase::Recovering)
        .then(|| {
            (
                "To go back to the old data",
                here(format!("reseat undo {replica}")),
            )
        });
    match reason {
        Some(Reason::IsPrimary) => approve(
            "If a switchover is impossible and its data may be deleted",
            "--primary",
        ),
        Some(Reason::LastCopy) if readable_claim(survey, operation).is_none() => {
            approve("If its node is gone for good", "--last-copy")
        }
        Some(Reason::Paused) if Roll::of(world, operation).is_some_and(|roll| roll.is_paused()) => {
            let (set, _) = split_ordinal(name).unwrap_or_default();
            vec![("To resume", here(format!("reseat resume sts/{set}")))]
        }
        Some(Reason::Expanding | Reason::ExpansionFailed) => (operation.spec.expand.iter())
            .map(|expansion| {
                (
                    "To see what its driver says",
                    here(format!("kubectl describe pvc {}", expansion.name)),
                )
            })
            .collect(),
        Some(Reason::Paused) => {
            let paused = policy.filter(|policy| policy.spec.paused);
            let resume = paused.map_or_else(
                || advice::resume_instance(&status.controller_id),
                advice::resume,
            );
            let mut fixes = vec![("To resume", resume)];
            if operation.spec.action == Action::Restore && paused.is_some() {
                fixes.extend(approve("To allow only this undo", "--pause"));
            }
            fixes
        }
        Some(Reason::ClaimInUse | Reason::ClaimTerminating) => {
            let claims: Vec<Text> = status
                .claims
                .iter()
                .map(|pin| Text::from(&pin.name))
                .collect();
            let users = claims
                .iter()
                .flat_map(|claim| world.pods_mounting(namespace, claim));
            (users.filter(|pod| pod.meta.name != *name))
                .map(|pod| ("To free the claim", advice::delete_pod(&pod.meta)))
                .collect()
        }
        Some(Reason::ClaimHeld) if status.phase.is_before_commit() => approve(
            "If its controller removes the finalizer from a deleted PVC",
            "--rehearsal",
        ),
        Some(Reason::ClaimHeld) => {
            let purpose = "If its controller will never remove the finalizer";
            let claims = operation.old_claims(world);
            let held = claims
                .flat_map(|(_, pvc)| pvc.unknown_finalizers().map(|hold| (&pvc.meta.name, hold)));
            (held.map(|(pvc, hold)| (purpose, here(drop_finalizer("pvc", pvc, hold))))).collect()
        }
        Some(Reason::Held) => {
            let holds = (world.get(namespace, name).into_iter()).flat_map(Pod::holds);
            let purpose = "If its controller will never remove the finalizer";
            (holds.map(|hold| (purpose, here(drop_finalizer("pod", name, hold))))).collect()
        }
        Some(Reason::SuccessorNotReady | Reason::PauseTooLong)
            if status.phase == Phase::Recovering =>
        {
            [(
                "To see why it is not Ready",
                here(format!("kubectl describe pod {replica}")),
            )]
            .into_iter()
            .chain(undo)
            .collect()
        }
        Some(Reason::DisruptionBudget | Reason::MultipleBudgets) => {
            vec![("To see the budgets", here("kubectl get pdb".into()))]
        }
        Some(Reason::NoNodeForSuccessor | Reason::NoCapacity | Reason::RehearsalFailed) => approve(
            "If you know that the successor can start anyway",
            "--rehearsal",
        ),
        Some(Reason::MoverPending | Reason::MoverStuck) => (world.movers_of::<Pod>(operation))
            .filter(|mover| !mover.is_ready())
            .map(|mover| {
                (
                    "To see the mover's Events",
                    on("kubectl describe pod", &mover.meta),
                )
            })
            .collect(),
        Some(Reason::Unreadable)
            if operation.copy().is_some_and(|copy| copy.losses().is_some()) =>
        {
            vec![(
                "To move what can be read",
                advice::skip_unreadable(operation),
            )]
        }
        Some(Reason::MoverUnreachable) => vec![(
            "To see the NetworkPolicies that may block it",
            here("kubectl get networkpolicy".into()),
        )],
        Some(Reason::OutsideWindow | Reason::InvalidWindow) => {
            approve("To go ahead now", "--window")
        }
        Some(Reason::NoStorageClass) => {
            vec![("To see the classes", "kubectl get storageclass".into())]
        }
        Some(Reason::NoSpareVolume) => vec![("To see the pool", "kubectl get pv".into())],
        Some(Reason::WaitingForSlot | Reason::WaitingForTurn | Reason::LowerOrdinalUnready) => {
            vec![(
                "To see the other replicas",
                here(format!("reseat status {}", status.policy).trim_end().into()),
            )]
        }
        _ => Vec::new(),
    }
}

/// The API server validates finalizer names, so they contain no quotes.
fn drop_finalizer(kind: &str, name: &str, finalizer: &str) -> String {
    format!(
        r#"kubectl patch {kind} {name} -p '{{"metadata":{{"$deleteFromPrimitiveList/finalizers":["{finalizer}"]}}}}'"#
    )
}
