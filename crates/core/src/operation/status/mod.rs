//! Writes an operation's status. Every change of phase or reason is one write and one Event. A wait that
//! is already recorded writes nothing.

pub mod terms;

use crate::operation::hooks::{Hold, record};
use crate::rebind::fence;
use crate::stored::plan::Plan;
use crate::volume::in_place;
use crate::world::views::{Operation, View};
use crate::world::{self, Decision, Effect, Inputs, Kind, Next, Read, Verdict};
use reseat_api::{OperationStatus, Phase, Reason, condition};

#[derive(Clone, Copy)]
pub struct Progress<'a> {
    pub inputs: Inputs<'a>,
    pub operation: &'a Operation,
}

impl Progress<'_> {
    /// Stays in the phase, for this reason.
    pub fn hold(self, verdict: Verdict) -> Decision {
        let status = &self.operation.status;
        let is_current = self.is_recorded(&verdict)
            && (status.fence.is_empty() || self.needs_fence(status.phase, &verdict))
            && status.wipe_begun == self.has_wipe_begun();
        match is_current {
            true => Decision::wait(verdict.about(self.operation)),
            false => self.note(verdict, |_| {}).unconfirmed(),
        }
    }

    pub fn follow(self, next: Next) -> Decision {
        match next {
            Next::Do(decision) => decision,
            Next::Wait(verdict, recheck) => self.hold(verdict).recheck_at(recheck),
            Next::Record(edit, verdict) => {
                match verdict.filter(|verdict| !self.is_recorded(verdict)) {
                    Some(verdict) => self.note(verdict, edit).unconfirmed(),
                    None => self.record(edit).unconfirmed(),
                }
            }
        }
    }

    /// An operation that has ended keeps the reason that it ended with.
    pub fn hold_for_hook(self, hold: Hold) -> Decision {
        let operation = self.operation;
        let starts_action = hold.starts_action(operation);
        if let Some((hook, verdict)) = &hold.report {
            let list = |status: &mut OperationStatus| {
                status.hooks = record::all(self.inputs, operation);
                status.hooks.retain(|other| other.name != hook.name);
                status.hooks.push(hook.clone());
            };
            if operation.is_open() && !self.is_recorded(verdict) {
                return self.note(verdict.clone(), list).confirmed_if(starts_action);
            }
            if operation.hook(&hook.name) != Some(hook) {
                return self.record(list).confirmed_if(starts_action);
            }
        }
        match (hold.call, hold.report) {
            (Some(call), _) => {
                // Another pod may have the callee's address by now.
                world::record::poll(|| {
                    Read::one(Kind::Pod, &call.callee.namespace, &call.callee.name)
                });
                Decision::act(Effect::CallHook(*call)).unconfirmed()
            }
            (None, Some((_, verdict))) => Decision::wait(verdict.about(operation)),
            (None, None) => Decision::DONE,
        }
    }

    /// Edits the status, with no new reason and no Event.
    pub fn record(self, edit: impl FnOnce(&mut OperationStatus)) -> Decision {
        let mut status = Box::new(self.operation.status.clone());
        edit(&mut status);
        Decision::act(Effect::SetOperationStatus(self.operation.pin(), status))
    }

    /// None if the edit changes nothing.
    pub fn record_if_changed(self, edit: impl FnOnce(&mut OperationStatus)) -> Option<Decision> {
        let mut status = self.operation.status.clone();
        edit(&mut status);
        (status != self.operation.status).then(|| self.record(|stored| *stored = status))
    }

    /// Stays in the phase, and records a reason and an edit.
    pub fn note(self, verdict: Verdict, edit: impl FnOnce(&mut OperationStatus)) -> Decision {
        self.advance(self.operation.phase(), verdict, edit)
    }

    pub fn enter(self, phase: Phase, reason: Reason, message: impl AsRef<str>) -> Decision {
        self.advance(phase, Verdict::new(reason, message), |_| {})
    }

    pub fn advance(
        self,
        phase: Phase,
        verdict: Verdict,
        edit: impl FnOnce(&mut OperationStatus),
    ) -> Decision {
        let Self { inputs, operation } = self;
        let (now, old) = (inputs.now, &operation.status);
        let mut status = OperationStatus {
            phase,
            reason: verdict.reason.as_str().into(),
            message: verdict.message.clone(),
            hooks: record::all(inputs, operation),
            phase_since: old.phase_since.filter(|_| phase == old.phase).or(Some(now)),
            controller_id: inputs.settings.controller_id.clone(),
            absent: None,
            absent_since: None,
            denied: false,
            wipe_begun: self.has_wipe_begun(),
            ..old.clone()
        };
        if !self.needs_fence(phase, &verdict) {
            status.fence.clear();
        }
        edit(&mut status);
        if phase.is_removing() {
            fence::set_to_replacements(&mut status, operation);
        }
        if matches!(phase, Phase::Cancelled | Phase::Refused)
            && let Some(policy) = terms::policy(inputs.world, operation)
        {
            (status.hooks).extend(record::owed_on_cancel(operation, &policy.spec.hooks));
        }
        status.terms = terms::to_record(inputs.world, &operation.meta.namespace, &status);
        let generation = operation.meta.generation;
        let committed = (status.committed_at.is_some(), phase.as_str(), String::new());
        let complete = (
            !phase.is_open(),
            verdict.reason.as_str(),
            verdict.message.clone(),
        );
        status.conditions = vec![
            condition(&old.conditions, "Committed", committed, generation, now),
            condition(&old.conditions, "Complete", complete, generation, now),
        ];
        let effect = Effect::SetOperationStatus(operation.pin(), Box::new(status));
        Decision::announce(effect, verdict.about(operation))
    }

    /// While it waits without a slot, the pod's owner may need to create the PVC. So then it keeps the
    /// fence only in order to test it.
    fn needs_fence(self, phase: Phase, verdict: &Verdict) -> bool {
        match phase {
            Phase::Queued | Phase::Copying => {
                verdict.reason == Reason::FenceMissing || self.inputs.world.has_slot(self.operation)
            }
            Phase::Draining | Phase::Removing | Phase::RollingBack => true,
            Phase::Recovering | Phase::Succeeded | Phase::Cancelled | Phase::Refused => false,
        }
    }

    fn has_wipe_begun(self) -> bool {
        let Self { inputs, operation } = self;
        match (operation.phase(), operation.plan()) {
            (Phase::Removing, Plan::WipeInPlace) => !in_place::are_intact(inputs.world, operation),
            _ => operation.status.wipe_begun,
        }
    }

    pub fn is_recorded(self, verdict: &Verdict) -> bool {
        let status = &self.operation.status;
        status.reason == verdict.reason.as_str() && status.message == verdict.message
    }
}
