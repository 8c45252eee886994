//! Draining: close the gate, wait for holds, `drainFor` and the BeforeRemove hooks, make a move's final live
//! pass, then commit.
//! A check that fails on the way sends the operation back to Queued.

use super::commit::commit;
use super::copying::catch_up_with_hooks;
use super::queued::{run_hooks, set_slot};
use crate::operation::checks;
use crate::operation::request::case::Case;
use crate::operation::status::Progress;
use crate::world::views::View;
use crate::world::words::listing;
use crate::world::{Decision, Effect, Verdict};
use reseat_api::{HookPoint, Reason};

pub fn decide(progress: Progress, case: &Case) -> Decision {
    if let Some(hold) = case.hooks().running_action() {
        return progress.hold_for_hook(hold);
    }
    match checks::run(case) {
        Err(verdict) => requeue(progress, case, verdict),
        // The policy was created again, and has no slots.
        Ok(()) if !case.policy.has_slot(case.operation) && !case.policy.is_defaults() => {
            set_slot(case.policy, case.operation, true)
        }
        Ok(()) => ((!case.is_pod_dead()).then(|| drain(progress, case)))
            .flatten()
            .unwrap_or_else(|| finish(progress, case)),
    }
}

fn finish(progress: Progress, case: &Case) -> Decision {
    run_hooks(progress, case, HookPoint::BeforeRemove)
        .or_else(|| catch_up_with_hooks(progress))
        // The entry in the hourly count may have expired during a long drain.
        .or_else(|| checks::record_automatic(case).map(Decision::act))
        .unwrap_or_else(|| commit(progress, case, &case.group))
}

/// None once the pod has been out of traffic for long enough.
fn drain(progress: Progress, case: &Case) -> Option<Decision> {
    let (pod, now) = (case.pod, case.inputs.now);
    let wait = |reason, message: String| Some(progress.hold(Verdict::new(reason, message)));
    if pod.gated && !pod.is_gate_closed() {
        if case.operation.status.drained_at.is_some() {
            let message = format!(
                "pod {} is back in traffic, so drainFor starts again",
                pod.meta.name
            );
            return Some(
                progress.note(Verdict::new(Reason::Started, message), |status| {
                    status.drained_at = None
                }),
            );
        }
        // Several policies may share one PodDisruptionBudget.
        return Some(Decision::act(Effect::SetGate(pod.pin(), false)).exclusive());
    }
    if pod.gated && pod.is_ready() {
        let message = format!(
            "the traffic gate is closed; waiting for pod {} to turn unready",
            pod.meta.name
        );
        return wait(Reason::LeavingTraffic, message);
    }
    if pod.holds().next().is_some() {
        let message = format!(
            "waiting for {} to be removed from pod {}",
            listing(pod.holds()),
            pod.meta.name
        );
        return wait(Reason::Held, message);
    }
    let drain_for = Some(case.policy.spec.drain_for).filter(|time| !time.is_zero())?;
    let drained_at = case.operation.status.drained_at;
    let until = drain_for.after(drained_at.unwrap_or(now));
    let verdict = Verdict::new(
        Reason::DrainDelay,
        format!("draining for {drain_for}, until {until:.0}"),
    )
    .until(until);
    match drained_at {
        None => Some(
            progress
                .note(verdict, |status| status.drained_at = Some(now))
                .unconfirmed(),
        ),
        Some(_) => (now < until).then(|| progress.hold(verdict)),
    }
}

/// In Queued the gate reopens and the slot is freed. A failed peer may need the slot, and a
/// PodDisruptionBudget or an OrderedReady StatefulSet may need the pod to be Ready.
fn requeue(progress: Progress, case: &Case, verdict: Verdict) -> Decision {
    progress.advance(case.operation.waiting_phase(), verdict, |status| {
        status.drained_at = None;
        status.interruptions =
            (status.interruptions).saturating_add(case.pod.is_gate_closed().into());
    })
}
