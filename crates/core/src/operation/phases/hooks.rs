//! The hooks that belong to no phase's own steps, and the record of actions and approvals.

use crate::operation::hooks::{Hooks, outcome_unknown, record};
use crate::operation::status::{Progress, terms};
use crate::world::views::Pod;
use crate::world::{Decision, Verdict};
use reseat_api::{HookPoint, HookState, Reason};

/// In any phase, before anything else.
pub fn record_news(progress: Progress) -> Option<Decision> {
    let Progress { inputs, operation } = progress;
    if record::is_behind(inputs, operation) {
        let hooks = record::all(inputs, operation);
        // An operation that has ended keeps its reason, so only an Event can tell of this.
        let unknown = (hooks.iter())
            .find(|hook| !operation.is_open() && hook.is_outcome_unknown())
            .map(|hook| outcome_unknown(operation, hook));
        let recorded = progress.record(|status| status.hooks = hooks);
        return Some(recorded.with_event(unknown.map(|verdict| verdict.about(operation))));
    }
    let announced = operation.status.approvals_announced;
    let signature =
        (operation.spec.approvals.get(usize::from(announced))).filter(|_| operation.is_pinned())?;
    let message = format!("{} approved {}", signature.user, signature.name);
    let recorded = progress.record(|status| status.approvals_announced = announced + 1);
    Some(recorded.with_event(Some(
        Verdict::new(Reason::Approved, message).about(operation),
    )))
}

/// For an operation that has ended. None once no hook is left to run.
pub fn on_cancel(progress: Progress) -> Option<Decision> {
    let Progress { inputs, operation } = progress;
    let owed: Vec<_> = operation
        .status
        .hooks
        .iter()
        .filter(|hook| hook.is_owed())
        .collect();
    let running = owed.iter().find(|hook| hook.is_running());
    let first = running.or(owed.first())?;
    let is_overtaken = is_overtaken(progress);
    let policy = terms::policy(inputs.world, operation)
        .filter(|_| first.at == HookPoint::OnCancel && (first.is_running() || !is_overtaken));
    let hooks = policy.as_deref().map(|policy| Hooks {
        inputs,
        operation,
        policy,
        pod: (inputs.world).get::<Pod>(&operation.meta.namespace, operation.replica()),
        is_pod_dead: false,
    });
    let Some(hold) = hooks.and_then(|hooks| hooks.holding(HookPoint::OnCancel)) else {
        let verdict = match first.is_outcome_unknown() {
            // A later operation commits despite such an action only if it replaces its lost pod.
            true => (!is_overtaken || first.at > HookPoint::BeforeRemove)
                .then(|| outcome_unknown(operation, first)),
            false => first.is_running().then(|| {
                Verdict::new(
                    Reason::HookPending,
                    format!("hook {} is still running", first.name),
                )
            }),
        };
        return Some(match verdict {
            Some(verdict) => Decision::wait(verdict.about(operation)),
            // A person has skipped it, the policy no longer has it, or it is too late.
            None => progress.record(|status| {
                for hook in status
                    .hooks
                    .iter_mut()
                    .filter(|hook| hook.name == first.name)
                {
                    hook.state = HookState::Skipped;
                }
            }),
        });
    };
    // Its start has an Event, and so has its first retry.
    let news = (hold.report.as_ref())
        .filter(|(next, _)| next.attempts <= 2 && next.state != HookState::Passed)
        .filter(|(next, _)| operation.hook(&next.name) != Some(next))
        .map(|(_, verdict)| verdict.clone());
    let decision = progress.hold_for_hook(hold);
    Some(match news {
        Some(verdict) => decision.with_event(Some(verdict.about(operation))),
        None => decision,
    })
}

/// Once a later operation has committed on the replica, an OnCancel hook would undo that one's work.
fn is_overtaken(Progress { inputs, operation }: Progress) -> bool {
    let since = (operation.status.committed_at).or(operation.status.phase_since);
    let (namespace, replica) = (&operation.meta.namespace, operation.replica().into());
    (inputs.world.operations_on(namespace, &replica)).any(|op| op.status.committed_at > since)
}
