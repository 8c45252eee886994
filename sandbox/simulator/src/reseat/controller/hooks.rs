//! A worker's hook calls. An HTTP check returns at once, and an action ends some steps later.

use super::{Job, Process};
use crate::model::Command;
use crate::reseat::Surroundings;
use reseat_core::reconciler::{Key, Reconciler};
use reseat_core::world::views::{Operation, Pod};
use reseat_core::world::{HookCall, HookOutcome};

impl Process {
    pub(super) fn ask(&mut self, call: &HookCall, around: &mut Surroundings) {
        let fails = around.fault_rate != 0 && around.random.one_in(3);
        let outcome = match fails {
            true => HookOutcome::failed("the answer is 503"),
            false => HookOutcome::default(),
        };
        (self.world).end_hook_call(call, outcome, around.cluster.store.now);
    }

    pub(super) fn start_action(&mut self, call: HookCall, around: &mut Surroundings) {
        if self.world.hook_calls.insert(call.key(), call.attempt) == Some(call.attempt) {
            return;
        }
        let is_slow = around.fault_rate != 0 && around.random.one_in(2);
        let ends_at_step = if is_slow { around.later() } else { 0 };
        let store = &around.cluster.store;
        let operation = self
            .world
            .get::<Operation>(&call.operation.namespace, &call.operation.name);
        let pod =
            (store.get::<Pod>(&call.callee.name)).filter(|pod| pod.meta.uid == call.callee.uid);
        let node = pod.and_then(|pod| pod.node.clone());
        around.cluster.commands.push(Command {
            replica: operation.map(|op| op.spec.pod.clone()).unwrap_or_default(),
            node,
            call,
            process: self.id,
            ends_at_step,
            has_passed: None,
        });
    }

    pub fn receive_result(
        &mut self,
        command: &Command,
        outcome: &HookOutcome,
        now: jiff::Timestamp,
    ) {
        let Command { call, process, .. } = command;
        if *process != self.id || self.world.hook_calls.get(&call.key()) != Some(&call.attempt) {
            return;
        }
        self.world.end_hook_call(call, outcome.clone(), now);
        let key = Key {
            reconciler: Reconciler::Operation,
            namespace: call.operation.namespace.clone(),
            name: call.operation.name.clone(),
        };
        self.queue.add(Job::Reconcile(key));
    }
}
