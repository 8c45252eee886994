//! An operation's `status.hooks`, brought up to date with the calls that have ended and the time.

use super::run;
use crate::world::views::Operation;
use crate::world::{HookKey, HookResult, Inputs, World};
use reseat_api::{Hook, HookPoint, HookState, HookStatus, printable};

fn after(old: HookStatus, result: &HookResult) -> HookStatus {
    let outcome = &result.outcome;
    let is_lost = outcome.is_uncertain && old.is_running();
    let state = match &outcome.failure {
        None => HookState::Passed,
        Some(_) if is_lost => old.state,
        Some(_) => HookState::Failed,
    };
    HookStatus {
        state,
        attempts: result.attempt,
        ended_at: Some(result.at),
        exit_code: outcome.exit_code,
        message: printable(outcome.failure.as_deref().unwrap_or_default(), 600),
        output: outcome.output.clone(),
        ..old.with_lost(is_lost)
    }
}

pub(super) fn of(inputs: Inputs, operation: &Operation, hook: &Hook) -> HookStatus {
    let recorded = operation.hook(&hook.name).cloned();
    update(
        inputs,
        operation,
        recorded.unwrap_or_else(|| HookStatus::new(hook)),
    )
}

/// What the next write records. A hook that was never called is listed only while the operation waits for
/// it.
pub fn all(inputs: Inputs, operation: &Operation) -> Vec<HookStatus> {
    let updated =
        (operation.status.hooks.iter()).map(|hook| update(inputs, operation, hook.clone()));
    let has_news = |hook: &HookStatus| {
        hook.is_owed()
            || hook.attempts > 0
            || matches!(hook.state, HookState::Failed | HookState::Skipped)
    };
    updated.filter(has_news).collect()
}

/// Whether an action has ended, run late, been lost or been skipped. That is recorded before anything else
/// happens.
pub fn is_behind(inputs: Inputs, operation: &Operation) -> bool {
    let mut running = operation
        .status
        .hooks
        .iter()
        .filter(|hook| hook.is_running());
    running.any(|hook| update(inputs, operation, hook.clone()) != *hook)
}

/// The OnCancel hooks that an operation owes if it ends without success now.
pub fn owed_on_cancel(operation: &Operation, hooks: &[Hook]) -> Vec<HookStatus> {
    let is_owed = |hook: &&Hook| hook.at == HookPoint::OnCancel && operation.is_subject_to(hook);
    let owed = hooks
        .iter()
        .filter(|hook| operation.has_acted() && is_owed(hook));
    owed.map(HookStatus::new).collect()
}

/// Whether this leader has recorded the action's start, and not made the call yet.
pub(super) fn is_yet_to_start(world: &World, operation: &Operation, status: &HookStatus) -> bool {
    let key = key(operation, &status.name);
    (status.run.as_ref()).is_some_and(|run| run.leader_since == world.leading_since && !run.lost)
        && status.state == HookState::Running
        && world.hook_calls.get(&key) != Some(&status.attempts)
        && (world.hook_results.get(&key)).is_none_or(|last| last.attempt != status.attempts)
}

pub(super) fn key(operation: &Operation, hook: &str) -> HookKey {
    (operation.meta.uid.clone(), hook.into())
}

fn update(Inputs { world, now, .. }: Inputs, operation: &Operation, old: HookStatus) -> HookStatus {
    let key = key(operation, &old.name);
    let is_news = |result: &&HookResult| {
        result.attempt > old.attempts || result.attempt == old.attempts && old.is_running()
    };
    let status = match world.hook_results.get(&key).filter(is_news) {
        Some(result) => after(old, result),
        None => old,
    };
    match status.state {
        HookState::Passed | HookState::ApprovalNeeded => return status,
        _ if operation.spec.approves(&status.name) => {
            let may_run = status.is_running() || status.run.as_ref().is_some_and(|run| run.lost);
            return status.with_lost(may_run).with(HookState::Skipped);
        }
        // The approval was taken back.
        HookState::Skipped if status.run.as_ref().is_some_and(|run| run.lost) => {
            return status
                .with(HookState::Running)
                .lost("it was skipped while it ran");
        }
        HookState::Skipped => return status.with(HookState::Pending),
        _ => {}
    }
    let Some(run) = status.run.clone().filter(|_| status.is_running()) else {
        return status;
    };
    let (namespace, name) = (&operation.meta.namespace, &run.pod.name);
    let pod = run::live_pod(&run, world, namespace);
    let has_restarted = pod.is_some_and(|pod| run::has_container_restarted(&run, pod));
    if is_yet_to_start(world, operation, &status) {
        return match pod.is_some() && !has_restarted && now < run.deadline {
            true => status,
            false => status.ended(&format!("it was not started in pod {name}")),
        };
    }
    if run::has_pod_stopped(&run, world, namespace) {
        return status.ended(&format!("pod {name} ended while it ran"));
    }
    let is_connected = world.hook_calls.get(&key) == Some(&status.attempts);
    if has_restarted && !is_connected {
        return status.ended(&format!("its container in pod {name} restarted"));
    }
    match run.lost {
        true if operation.spec.approves(&status.rerun_approval()) => {
            status.ended("a person asked to run it again")
        }
        true => status,
        false if !is_connected => status.lost("reseat restarted or its leader changed"),
        false if pod.is_none() => {
            status.lost("the pod was removed, but its node is gone or not Ready")
        }
        false if now < run.deadline => status,
        false => status.with(HookState::Overdue),
    }
}
