//! Queued: pass the checks, take a budget slot, switch over, pass the BeforeDrain hooks.

use super::commit::set_fence;
use super::progress::Progress;
use crate::operation::case::Case;
use crate::operation::group::read_lost_slots;
use crate::operation::hooks::Hold;
use crate::operation::switchover::{self, Need};
use crate::operation::work::Work;
use crate::operation::{checks, rehearsal};
use crate::world::views::{Operation, Policy, View};
use crate::world::{Decision, Effect, Read, Verdict};
use reseat_api::{HookPoint, Phase, Reason};

pub fn decide(progress: Progress, case: &Case) -> Decision {
    let (operation, pod) = (case.operation, case.pod);

    if let Some(hold) = case.hooks().at_work() {
        return progress.hold_for_hook(hold);
    }
    let has_slot = case.policy.has_slot(operation);
    let admitted = checks::run(case).and_then(|()| {
        if has_slot {
            Ok(())
        } else {
            checks::check_turn(case)
        }
    });
    let decision = match (admitted, has_slot) {
        (Err(verdict), false) => {
            let reads = rehearsal::reads_again(case, &verdict);
            progress.hold(verdict).confirming(reads)
        }
        // Nothing has been touched yet, so let another operation have the slot.
        (Err(_), true) => set_slot(case, false),
        (Ok(()), false) => set_slot(case, true).confirming(rehearsal::reads(case)),
        (Ok(()), true) => match set_fence(progress, case)
            .or_else(|| switch_over(progress, case))
            .or_else(|| run_hooks(progress, case, HookPoint::BeforeDrain))
        {
            Some(decision) => decision,
            None => {
                let start = checks::record_automatic(case)
                    .map(Decision::act)
                    .unwrap_or_else(|| {
                        let message = format!("taking pod {} out of service", pod.meta.name);
                        progress.advance(
                            Phase::Draining,
                            Verdict::new(Reason::Started, message),
                            |_| {},
                        )
                    });
                // Without these, Draining disturbs nothing, and the commit reads everything anyway.
                let disturbs =
                    pod.gated || pod.holds().next().is_some() || case.is_automatic_replace();
                start.confirming(disturbs.then(|| case.read_all()).into_iter().flatten())
            }
        },
    };
    decision.confirming(case.group.read_scales())
}

fn switch_over(progress: Progress, case: &Case) -> Option<Decision> {
    match switchover::need(case) {
        Need::None | Need::Failed => None,
        Need::Run(switchover) => {
            // It interrupts writes, so the people who must agree to a start are asked first.
            let hooks = case.hooks();
            let approval =
                (hooks.due()).find(|it| it.at == HookPoint::BeforeDrain && it.approval.is_some());
            let hold = hooks.holding_by(approval.unwrap_or(&switchover))?;
            Some(hold_for(progress, case, hold))
        }
        Need::Await(until) => {
            let message =
                "the switchover has run; waiting for another Ready replica to be the primary";
            Some(progress.hold(Verdict::new(Reason::SwitchingOver, message).until(until)))
        }
    }
}

/// None once the hooks at this point before the commit have passed.
pub fn run_hooks(progress: Progress, case: &Case, point: HookPoint) -> Option<Decision> {
    Some(hold_for(progress, case, case.hooks().holding(point)?))
}

fn hold_for(progress: Progress, case: &Case, hold: Hold) -> Decision {
    let reads = hold.starts_action(case.operation).then(|| case.read_all());
    progress
        .hold_for_hook(hold)
        .confirming(reads.into_iter().flatten())
}

pub fn set_slot(work: &Work, held: bool) -> Decision {
    set_slot_of(work.policy, work.operation, held)
}

/// A compare-and-swap on the policy: of two operations that see one free slot, one gets it.
pub fn set_slot_of(policy: &Policy, operation: &Operation, held: bool) -> Decision {
    let (meta, mut status) = (&operation.meta, policy.status.clone());
    status.slots.retain(|slot| meta.uid != slot.uid);
    status.slots.extend(held.then(|| operation.slot()));
    // Another leader may have started the operation, and then it must keep its slot.
    Decision::act(Effect::SetPolicyStatus(policy.pin(), Box::new(status)))
        .confirming((!held).then(|| Read::of(operation)))
        .confirming(read_lost_slots(policy))
}
