//! Queued: pass the checks, take a budget slot, switch over, pass the BeforeDrain hooks.

use super::commit::set_fence;
use crate::operation::checks;
use crate::operation::request::case::Case;
use crate::operation::request::switchover::{self, Need};
use crate::operation::status::Progress;
use crate::world::views::{Operation, Policy, View};
use crate::world::{Decision, Effect, Verdict};
use reseat_api::{HookPoint, Phase, Reason};

pub fn decide(progress: Progress, case: &Case) -> Decision {
    if let Some(hold) = case.hooks().running_action() {
        return progress.hold_for_hook(hold);
    }
    let (policy, operation) = (case.policy, case.operation);
    if !policy.has_slot(operation) {
        return match checks::run(case).and_then(|()| checks::check_turn(case)) {
            // Should two leaders each start one, both find the other in Draining before they commit.
            Ok(()) if policy.is_defaults() => start(progress, case).confirmed_if(true).exclusive(),
            Ok(()) => set_slot(policy, operation, true),
            Err(verdict) => progress.hold(verdict),
        };
    }
    // Nothing has been touched yet, so another operation may have the slot.
    if checks::run(case).is_err() {
        return set_slot(policy, operation, false);
    }
    set_fence(progress, case)
        .or_else(|| switch_over(progress, case))
        .or_else(|| run_hooks(progress, case, HookPoint::BeforeDrain))
        .or_else(|| checks::record_automatic(case).map(Decision::act))
        .unwrap_or_else(|| start(progress, case))
}

fn start(progress: Progress, Case { pod, .. }: &Case) -> Decision {
    let message = format!("taking pod {} out of service", pod.meta.name);
    // Without a gate or a hold, Draining disturbs nothing, and the commit reads everything again.
    let disturbs = pod.gated || pod.holds().next().is_some();
    let verdict = Verdict::new(Reason::Started, message);
    let started = progress.advance(Phase::Draining, verdict, |status| {
        (status.copy.iter_mut()).for_each(|copy| copy.after_hooks = false);
    });
    started.confirmed_if(disturbs)
}

fn switch_over(progress: Progress, case: &Case) -> Option<Decision> {
    match switchover::need(case) {
        Need::None | Need::Failed => None,
        Need::Run(switchover) => {
            // It interrupts writes, so the people who must approve a start are asked first.
            let hooks = case.hooks();
            let approval = (hooks.due())
                .find(|hook| hook.at == HookPoint::BeforeDrain && hook.approval.is_some());
            Some(progress.hold_for_hook(hooks.holding_by(approval.unwrap_or(&switchover))?))
        }
        Need::Await(until) => {
            let message =
                "the switchover has run; waiting for another Ready replica to be the primary";
            Some(progress.hold(Verdict::new(Reason::SwitchingOver, message).until(until)))
        }
    }
}

/// None once the hooks at this point have passed.
pub fn run_hooks(progress: Progress, case: &Case, point: HookPoint) -> Option<Decision> {
    Some(progress.hold_for_hook(case.hooks().holding(point)?))
}

/// A compare-and-swap on the policy: of two operations that see one free slot, one gets it.
pub fn set_slot(policy: &Policy, operation: &Operation, is_held: bool) -> Decision {
    let mut status = policy.status.clone();
    status.slots.retain(|slot| operation.meta.uid != slot.uid);
    status.slots.extend(is_held.then(|| operation.slot()));
    Decision::act(Effect::SetPolicyStatus(policy.pin(), Box::new(status)))
}
