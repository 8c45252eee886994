//! Checks that the hooks can run. After the commit, a hook that cannot run would keep the replica down.

use crate::operation::hooks::{Hooks, others_on_replica, outcome_unknown, runnable};
use crate::operation::request::work::Work;
use crate::world::{Verdict, advice};
use reseat_api::{HookPoint, HookState, HookStatus, Reason};

/// `switches_over` adds the policy's switchover to the hooks.
pub fn can_run(work: &Work, hooks: &Hooks, switches_over: bool) -> Result<(), Verdict> {
    let (inputs, operation, policy) = (work.inputs, work.operation, work.policy);
    let holds_start = work.targets.iter().any(|target| target.is_held_for_hooks);
    let has_passed = |name| {
        operation
            .hook(name)
            .is_some_and(|hook| hook.state == HookState::Passed)
    };
    let due: Vec<_> = (hooks.due())
        .filter(|hook| {
            (hook.at != HookPoint::BeforeStart || holds_start)
                && !(hook.once && has_passed(&hook.name))
        })
        .collect();
    if (switches_over || due.iter().any(|hook| hook.exec.is_some()))
        && runnable::may_exec(inputs, policy) == Some(false)
    {
        return Err(Verdict::new(
            Reason::HookCannotRun,
            runnable::why_forbidden(inputs, policy),
        ));
    }
    let on_peer =
        (due.iter()).find(|hook| hook.at == HookPoint::BeforeStart && hook.target().is_some());
    on_peer.filter(|_| hooks.peers().is_empty()).map_or(Ok(()), |hook| {
        let message = format!(
            "hook {0} runs on another Ready replica with the same owner or primary, and there is none; fix one, or skip it with: {1}",
            hook.name,
            advice::approve(operation, &format!("--hook {}", hook.name))
        );
        Err(Verdict::new(Reason::HookCannotRun, message))
    })
}

/// Waits for an earlier operation's actions and OnCancel hooks, which could interfere with this one's. If
/// the pod is dead, hooks that cannot reach it do not count.
pub fn none_left_by_other_operations(work: &Work, is_pod_dead: bool) -> Result<(), Verdict> {
    let (subject, operation) = (&work.subject, work.operation);
    let holds = |hook: &&HookStatus| match hook.is_running() {
        true => !(is_pod_dead && hook.is_outcome_unknown() && is_skipped_for_dead_pod(work, hook)),
        false => hook.is_owed() && !(is_pod_dead && hook.is_stuck()),
    };
    let owed = others_on_replica(work.inputs.world, operation).find_map(|other| {
        // OnCancel hooks wait for an action that may be running, so that action decides.
        let hooks = &other.status.hooks;
        let running = hooks.iter().find(|hook| hook.is_running());
        Some((
            other,
            running.map_or_else(|| hooks.iter().find(holds), |hook| Some(hook).filter(holds))?,
        ))
    });
    owed.map_or(Ok(()), |(other, hook)| {
        if hook.is_outcome_unknown() {
            return Err(outcome_unknown(other, hook));
        }
        let (name, hook) = (&other.meta.name, &hook.name);
        let message = format!(
            "hook {hook} of operation {name} has not ended; wait for it, or skip it with: reseat approve podop/{name} --hook {hook} -n {}",
            subject.namespace
        );
        Err(Verdict::new(Reason::WaitingForSlot, message))
    })
}

/// Whether the action ran in the replica's own pod, at a point where this operation will not repeat it.
fn is_skipped_for_dead_pod(work: &Work, hook: &HookStatus) -> bool {
    hook.at <= HookPoint::BeforeRemove
        && (hook.run.as_ref()).is_some_and(|run| work.subject.replica == run.pod.name)
}
