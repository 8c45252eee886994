//! The commands that actions run in pods. A command keeps running after its timeout, after its leader stops,
//! and after its pod is removed from an unreachable node.

use std::sync::LazyLock;

use serde_json::json;

use super::objects::NAMES;
use super::{Author, Cluster};
use crate::random::Random;
use reseat_api::{Hook, Switchover};
use reseat_core::world::views::{Node, Operation, Pod, PodPhase};
use reseat_core::world::{HookCall, HookOutcome, Text};

pub const LEAVE: &str = "leave";
pub const JOIN: &str = "join";
pub const COME_BACK: &str = "come-back";

pub(super) static ACTIONS: LazyLock<[Hook; 3]> = LazyLock::new(|| {
    let action = |name, at| {
        let exec = json!({"command": [name], "target": "Peer"});
        json!({"name": name, "at": at, "once": true, "exec": exec})
    };
    let all = [
        action(LEAVE, "BeforeRemove"),
        action(JOIN, "BeforeStart"),
        action(COME_BACK, "OnCancel"),
    ];
    serde_json::from_value(json!(all)).unwrap()
});

pub(super) fn switchover() -> Switchover {
    serde_json::from_value(json!({"exec": {"command": ["promote"]}})).unwrap()
}

pub struct Command {
    pub call: HookCall,
    /// The pod name in the operation's spec.
    pub replica: String,
    /// The command's node. None once a kubelet or a shutdown has stopped the command.
    pub node: Option<Text>,
    /// The leader that waits for the result.
    pub process: usize,
    pub ends_at_step: usize,
    /// None while it runs.
    pub has_passed: Option<bool>,
}

impl Command {
    pub fn is_running(&self) -> bool {
        self.has_passed.is_none() && self.node.is_some()
    }
}

impl Cluster {
    pub fn stop_commands_of_removed_pods(&mut self) {
        for command in self
            .commands
            .iter_mut()
            .filter(|command| command.is_running())
        {
            let callee = &command.call.callee;
            let runs = |pod: &Pod| pod.meta.uid == callee.uid && pod.phase == PodPhase::Running;
            let node = (command.node.as_ref()).and_then(|name| self.store.get::<Node>(name));
            if !self.store.get(&callee.name).is_some_and(runs)
                && node.is_some_and(|node| node.ready || node.is_out_of_service())
            {
                command.node = None;
            }
        }
    }

    /// Returns the result that the leader receives. With `is_faulty`, the command can fail or the result be
    /// lost.
    pub fn end_command(
        &mut self,
        index: usize,
        is_faulty: bool,
        random: &mut Random,
    ) -> HookOutcome {
        let mut succeeds = || !is_faulty || !random.one_in(4);
        let command = &mut self.commands[index];
        let passes = command.is_running() && succeeds();
        command.has_passed = Some(passes);
        let (hook, callee) = (command.call.hook.clone(), command.call.callee.name.clone());
        if passes && hook == Switchover::NAME && succeeds() {
            self.store.author = Author::Person;
            (0..self.scenario.replicas)
                .filter(|ordinal| NAMES.pods[*ordinal] != callee)
                .find_map(|candidate| self.promote(candidate));
        }
        match (succeeds(), passes) {
            (false, _) => HookOutcome::uncertain("the connection was lost"),
            (true, false) => HookOutcome::failed("it exited with 1"),
            (true, true) => HookOutcome::default(),
        }
    }

    /// A person approves one rerun of an action whose outcome is unknown, and skips actions that cannot pass.
    pub(super) fn skip_stuck_actions(&mut self) {
        for mut operation in self.store.all::<Operation>().cloned().collect::<Vec<_>>() {
            let answer = |name: &str| match operation.hook(name) {
                Some(hook)
                    if hook.is_outcome_unknown() && hook.attempts == 1 && operation.is_open() =>
                {
                    Some(hook.rerun_approval())
                }
                Some(hook) if name == Switchover::NAME => {
                    hook.is_outcome_unknown().then(|| name.into())
                }
                Some(hook) => hook.is_stuck().then(|| name.into()),
                None => (name == JOIN && operation.status.reason == "HookCannotRun")
                    .then(|| name.into()),
            };
            let mut answers = [Switchover::NAME, LEAVE, JOIN, COME_BACK]
                .into_iter()
                .filter_map(answer);
            if let Some(entry) = answers.find(|entry| !operation.spec.approves(entry)) {
                operation.spec.approved.push(entry);
                self.store.put(operation);
            }
        }
    }
}
