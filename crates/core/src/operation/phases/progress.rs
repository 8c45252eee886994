//! Writing down where an operation stands. Every change of phase or reason is one status write and
//! one Event; a wait that is already on record writes nothing.

use super::terms;
use crate::operation::fence;
use crate::operation::hooks::{Hold, record};
use crate::world::views::{Operation, Policy, View};
use crate::world::{Decision, Effect, Inputs, Kind, Read, Verdict};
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
        let is_fence_right = status.fence.is_empty() || self.needs_fence(status.phase, &verdict);
        match self.is_recorded(&verdict) && is_fence_right {
            true => Decision::wait(verdict.about(self.operation)),
            false => self.note(verdict, |_| {}),
        }
    }

    /// An operation that has ended keeps the reason for that.
    pub fn hold_for_hook(self, Hold { report, call }: Hold) -> Decision {
        let operation = self.operation;
        if let Some((hook, verdict)) = &report {
            let recorded = operation.hook(&hook.name);
            let list = |status: &mut OperationStatus| {
                status.hooks = record::all(self.inputs, operation);
                status.hooks.retain(|it| it.name != hook.name);
                status.hooks.push(hook.clone());
            };
            if operation.is_open() && !self.is_recorded(verdict) {
                return self.note(verdict.clone(), list);
            }
            if recorded != Some(hook) {
                return self.record(list);
            }
        }
        match (call, report) {
            (Some(call), _) => {
                let callee = Read::one(Kind::Pod, &call.callee.namespace, &call.callee.name);
                Decision::act(Effect::CallHook(*call)).confirming([callee])
            }
            (None, Some((_, verdict))) => Decision::wait(verdict.about(operation)),
            (None, None) => Decision::DONE,
        }
    }

    /// Records figures, with no new reason and no Event.
    pub fn record(self, edit: impl FnOnce(&mut OperationStatus)) -> Decision {
        let mut status = Box::new(self.operation.status.clone());
        edit(&mut status);
        Decision::act(Effect::SetOperationStatus(self.operation.pin(), status))
    }

    /// Stays in the phase, and records more than a reason.
    pub fn note(self, verdict: Verdict, edit: impl FnOnce(&mut OperationStatus)) -> Decision {
        self.advance(self.operation.phase(), verdict, edit)
    }

    pub fn advance(
        self,
        phase: Phase,
        verdict: Verdict,
        edit: impl FnOnce(&mut OperationStatus),
    ) -> Decision {
        let (now, old) = (self.inputs.now, &self.operation.status);
        let mut status = OperationStatus {
            phase,
            reason: verdict.reason.as_str().into(),
            message: verdict.message.clone(),
            hooks: record::all(self.inputs, self.operation),
            phase_since: old.phase_since.filter(|_| phase == old.phase).or(Some(now)),
            controller_id: self.inputs.settings.controller_id.clone(),
            absent_since: None,
            denied: false,
            ..old.clone()
        };
        edit(&mut status);
        if !self.needs_fence(phase, &verdict) {
            status.fence.clear();
        } else if status.committed_at.is_some() {
            fence::set_to_replacements(&mut status, self.operation);
        }
        if matches!(phase, Phase::Cancelled | Phase::Refused)
            && let Some(policy) = terms::policy(self.inputs.world, self.operation)
        {
            (status.hooks).extend(record::owed_on_cancel(self.operation, &policy.spec.hooks));
        }
        status.terms = terms::to_record(self.inputs.world, &self.operation.meta.namespace, &status);
        let generation = self.operation.meta.generation;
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
        let effect = Effect::SetOperationStatus(self.operation.pin(), Box::new(status));
        Decision::announce(effect, verdict.about(self.operation))
    }

    /// While it waits without a slot, its owner may need to create the PVC.
    fn needs_fence(self, phase: Phase, verdict: &Verdict) -> bool {
        let Self { inputs, operation } = self;
        let has_slot = || {
            (inputs.world)
                .get::<Policy>(&operation.meta.namespace, &operation.status.policy)
                .is_some_and(|policy| policy.has_slot(operation))
        };
        match phase {
            Phase::Queued | Phase::Copying => verdict.reason == Reason::FenceMissing || has_slot(),
            Phase::Draining | Phase::Removing | Phase::RollingBack => true,
            Phase::Cancelled => verdict.reason == Reason::CannotHandOver,
            Phase::Recovering | Phase::Succeeded | Phase::Refused => false,
        }
    }

    pub fn is_recorded(self, verdict: &Verdict) -> bool {
        let status = &self.operation.status;
        status.reason == verdict.reason.as_str() && status.message == verdict.message
    }
}
