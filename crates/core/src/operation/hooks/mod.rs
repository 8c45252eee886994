//! Which hook an operation waits for. A question is a hook that only checks; an action has `once: true`.
//!
//! A question's pass counts for a few seconds, so the answer that lets an operation through is a
//! recent one, however long other waits took. An action is recorded before it starts and after it
//! has ended, so that it runs once and never twice at the same time. If its outcome is unknown, it is
//! repeated only once it is known to have ended, or a person says so.

mod call;
pub mod record;
pub mod run;
pub mod runnable;
#[cfg(test)]
mod tests;

use std::time::Duration;

use jiff::Timestamp;

use crate::world::views::{Operation, Pod, Policy};
use crate::world::{HookCall, Inputs, Text, Verdict, World, advice};
use reseat_api::{Hook, HookPoint, HookState, HookStatus, HookTarget, Reason};

const PASS_COUNTS_FOR: Duration = Duration::from_secs(15);
const LONGEST_RETRY: Duration = Duration::from_secs(30);

pub struct Hold {
    /// What must be recorded before the call is made.
    pub report: Option<(HookStatus, Verdict)>,
    pub call: Option<Box<HookCall>>,
}

pub struct Hooks<'a> {
    pub inputs: Inputs<'a>,
    pub operation: &'a Operation,
    pub policy: &'a Policy,
    /// The operation's pod or, once there is one, its successor.
    pub pod: Option<&'a Pod>,
    /// If so, the hooks with the target Pod are skipped.
    pub is_pod_dead: bool,
}

impl Hooks<'_> {
    /// The first hook at `point` that has not passed, in the policy's order.
    pub fn holding(&self, point: HookPoint) -> Option<Hold> {
        let hooks: Vec<&Hook> = self.due().filter(|hook| hook.at == point).collect();
        // A pass must outlast the calls to the other questions.
        let validity = |hook: &Hook| {
            let others = hooks
                .iter()
                .filter(|other| !other.once && other.name != hook.name);
            PASS_COUNTS_FOR + others.map(|other| self.call_time(other)).sum::<Duration>()
        };
        hooks
            .iter()
            .find_map(|hook| self.hold(hook, validity(hook)))
    }

    /// How long its last call took, or how long the one in flight may take.
    fn call_time(&self, hook: &Hook) -> Duration {
        let (world, key) = (self.inputs.world, record::key(self.operation, &hook.name));
        match world.hook_calls.contains_key(&key) {
            true => hook.time_limit().to_std(),
            false => {
                (world.hook_results.get(&key)).map_or(Duration::ZERO, |last| last.outcome.took)
            }
        }
    }

    /// The same for one action or approval.
    pub fn holding_by(&self, hook: &Hook) -> Option<Hold> {
        self.hold(hook, Duration::ZERO)
    }

    /// While an action runs, its operation keeps its slot and its phase, whatever the action causes.
    pub fn running_action(&self) -> Option<Hold> {
        let running = self
            .operation
            .status
            .hooks
            .iter()
            .find(|hook| hook.is_running())?;
        let switchover =
            (self.policy.spec.primary.switchover.as_ref()).map(|switchover| switchover.as_hook());
        let mut hooks = self.due().chain(&switchover);
        self.holding_by(hooks.find(|hook| hook.name == running.name)?)
    }

    /// The hooks of all points that this operation has to pass.
    pub fn due(&self) -> impl Iterator<Item = &Hook> {
        let (operation, all) = (self.operation, &self.policy.spec.hooks);
        let places = all
            .iter()
            .enumerate()
            .map(|(index, hook)| ((hook.at, index), hook));
        let has_taken_effect = |hook: &Hook| {
            (operation.hook(&hook.name))
                .is_some_and(|status| status.run.is_some() && status.state != HookState::Failed)
        };
        // An action may change the answer to the question that let it start.
        let last_action = (places.clone().filter(|(_, hook)| has_taken_effect(hook)))
            .map(|(place, _)| place)
            .max();
        places.filter_map(move |(place, hook)| {
            let is_behind = Some(place) < last_action && !hook.once && hook.approval.is_none();
            let is_unreachable = self.is_pod_dead
                && hook.at <= HookPoint::BeforeRemove
                && hook.target() == Some(HookTarget::Pod);
            (operation.is_subject_to(hook) && !is_behind && !is_unreachable).then_some(hook)
        })
    }

    fn hold(&self, hook: &Hook, validity: Duration) -> Option<Hold> {
        let status = record::of(self.inputs, self.operation, hook);
        match hook.target() {
            None => Some(self.wait(hook, status.with(HookState::ApprovalNeeded), None)),
            Some(_) if hook.once || status.is_running() => self.act(hook, status),
            Some(_) => self.ask(hook, status, validity),
        }
    }

    fn ask(&self, hook: &Hook, status: HookStatus, validity: Duration) -> Option<Hold> {
        let now = self.inputs.now;
        let last = (self
            .inputs
            .world
            .hook_results
            .get(&record::key(self.operation, &hook.name)))
        .filter(|last| last.subject == self.subject_uid());
        // Nothing else delays the operation after these points, so a pass does not expire.
        if status.state == HookState::Passed
            && matches!(hook.at, HookPoint::BeforeStart | HookPoint::OnCancel)
        {
            let is_recorded = self.operation.hook(&hook.name) == Some(&status);
            return (!is_recorded).then(|| self.wait(hook, status, None));
        }
        match last {
            Some(last) if last.failures == 0 && now < later(last.at, validity) => return None,
            Some(last) if last.failures > 0 && now < retry_at(last.at, last.failures) => {
                return Some(self.wait(hook, status, Some(retry_at(last.at, last.failures))));
            }
            _ => {}
        }
        let attempt = status.attempts.saturating_add(1);
        let call = self.callee(hook, last.map_or(0, |last| last.failures));
        Some(match call.and_then(|pod| self.call(hook, pod, attempt)) {
            Err(why) => self.wait(hook, status.failed(&why), None),
            Ok(call) if status.state == HookState::Passed => Hold {
                report: None,
                call: Some(call),
            },
            Ok(call) => Hold {
                call: Some(call),
                ..self.wait(hook, status, None)
            },
        })
    }

    fn act(&self, hook: &Hook, status: HookStatus) -> Option<Hold> {
        let Inputs { world, now, .. } = self.inputs;
        if status.state == HookState::Passed {
            return None;
        }
        if let Some(run) = status.run.as_ref().filter(|_| status.is_running()) {
            let pod = world.exact(&self.operation.meta.namespace, &run.pod.name, &run.pod.uid);
            let pod = pod.filter(|_| record::is_yet_to_start(world, self.operation, &status));
            let until = Some(run.deadline).filter(|deadline| now < *deadline);
            return Some(match pod.map(|pod| self.call(hook, pod, status.attempts)) {
                Some(Err(why)) => self.wait(hook, status.failed(&why), None),
                call => Hold {
                    call: call.and_then(Result::ok),
                    ..self.wait(hook, status, until)
                },
            });
        }
        let retry = status.ended_at.map(|at| retry_at(at, status.attempts));
        if retry.is_some_and(|at| now < at) {
            return Some(self.wait(hook, status, retry));
        }
        let attempts = status.attempts.saturating_add(1);
        let mut others = others_on_replica(world, self.operation);
        let rival = others.find(|op| op.hook(&hook.name).is_some_and(HookStatus::is_running));
        let callee = match rival {
            Some(other) => Err(format!(
                "operation {} may still be running it",
                other.meta.name
            )),
            None => self.callee(hook, status.attempts),
        };
        let next = match callee.and_then(|pod| self.call(hook, pod, attempts).map(|_| pod)) {
            Err(why) => status.failed(&why),
            Ok(pod) => HookStatus {
                attempts,
                run: Some(run::start(self.inputs, hook, pod)),
                ..status.with(HookState::Running)
            },
        };
        Some(self.wait(hook, next, None))
    }

    fn wait(&self, hook: &Hook, status: HookStatus, until: Option<Timestamp>) -> Hold {
        let (name, why) = (&hook.name, &status.message);
        let approve = advice::approve(self.operation, &format!("--hook {name}"));
        let pod = status.run.as_ref().map_or("", |run| &run.pod.name);
        if status.is_outcome_unknown() {
            let verdict = outcome_unknown(self.operation, &status);
            return Hold {
                report: Some((status, verdict)),
                call: None,
            };
        }
        let (reason, message) = match (status.state, &hook.approval) {
            (_, Some(approval)) => (
                Reason::ApprovalNeeded,
                format!(
                    "hook {name} waits for {}: {approve}",
                    approval.who(&self.operation.spec)
                ),
            ),
            (HookState::Overdue, _) => (
                Reason::HookFailed,
                format!(
                    "hook {name} has not ended within {} in pod {pod}, and is not started again while it may be running; end it there, or skip it with: {approve}",
                    hook.time_limit()
                ),
            ),
            // A retry keeps the reason, so that it makes no Event and resets no alert.
            _ if status.is_stuck() => (
                Reason::HookFailed,
                format!(
                    "hook {name} has not passed: {why}; it is retried, or skip it with: {approve}"
                ),
            ),
            (HookState::Running, _) => (
                Reason::HookPending,
                format!("running hook {name} in pod {pod}"),
            ),
            _ => (Reason::HookPending, format!("asking hook {name}")),
        };
        let verdict = match hook.at {
            HookPoint::BeforeStart => Verdict::new(
                Reason::HookBeforeStart,
                format!("the replica is down: {message}"),
            ),
            _ => Verdict::new(reason, message),
        };
        Hold {
            report: Some((status, Verdict { until, ..verdict })),
            call: None,
        }
    }

    fn subject_uid(&self) -> Text {
        self.pod.map(|pod| pod.meta.uid.clone()).unwrap_or_default()
    }
}

impl Hold {
    /// Whether the next write lets an action start.
    pub fn starts_action(&self, operation: &Operation) -> bool {
        self.report.as_ref().is_some_and(|(next, _)| {
            next.is_running()
                && !operation
                    .hook(&next.name)
                    .is_some_and(HookStatus::is_running)
        })
    }
}

/// The other operations on the same replica, whose pod may have had another name.
pub fn others_on_replica<'a>(
    world: &'a World,
    operation: &'a Operation,
) -> impl Iterator<Item = &'a Operation> {
    let names = |op: &'a Operation| [&*op.spec.pod, op.replica()];
    (world.all::<Operation>(&operation.meta.namespace)).filter(move |other| {
        other.meta.uid != operation.meta.uid
            && (names(other).iter()).any(|name| !name.is_empty() && names(operation).contains(name))
    })
}

/// The wait for an action of `operation` that may still be running, with the commands that end it.
pub fn outcome_unknown(operation: &Operation, hook: &HookStatus) -> Verdict {
    let pod = hook.run.as_ref().map_or("", |run| &run.pod.name);
    let mut message = format!(
        "the outcome of hook {} in pod {pod} is unknown ({}), and it may still be running; check there",
        hook.name, hook.message
    );
    for (purpose, command) in advice::for_unknown_outcome(operation, hook) {
        message += &format!("; {}: {command}", purpose.to_lowercase());
    }
    if let Some(cancel) = advice::cancel(operation) {
        message += &format!("; to cancel the operation: {cancel}");
    }
    Verdict::new(Reason::HookOutcomeUnknown, message)
}

fn retry_at(failed_at: Timestamp, failures: u32) -> Timestamp {
    later(
        failed_at,
        Duration::from_millis(500 << failures.min(8)).min(LONGEST_RETRY),
    )
}

fn later(at: Timestamp, by: Duration) -> Timestamp {
    at.checked_add(by).unwrap_or(at)
}
