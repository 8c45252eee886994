//! The commands that actions run in pods. One outlives the leader that started it, but keeps its timeout.

use std::sync::LazyLock;

use serde_json::json;

use super::objects::NAMES;
use super::{Author, Cluster, Store};
use crate::api::{Hook, Switchover};
use crate::model::views::{Operation, Pod, PodPhase};
use crate::model::{HookCall, HookOutcome};
use crate::simulation::random::Random;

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
    /// The leader that waits for its end.
    pub process: usize,
    pub ends_at_step: usize,
    /// None while it runs.
    pub has_passed: Option<bool>,
}

impl Command {
    /// It ends with its pod.
    pub fn is_running(&self, store: &Store) -> bool {
        let callee = &self.call.callee;
        let runs = |pod: &Pod| pod.meta.uid == callee.uid && pod.phase == PodPhase::Running;
        self.has_passed.is_none() && store.get(&callee.name).is_some_and(runs)
    }
}

impl Cluster {
    /// Returns what its leader hears, which with `is_faulty` need not be the truth.
    pub fn end_command(
        &mut self,
        index: usize,
        is_faulty: bool,
        random: &mut Random,
    ) -> HookOutcome {
        let mut goes_well = || !is_faulty || !random.one_in(4);
        let command = &mut self.commands[index];
        let passes = command.is_running(&self.store) && goes_well();
        command.has_passed = Some(passes);
        let (hook, callee) = (command.call.hook.clone(), command.call.callee.name.clone());
        if passes && hook == Switchover::NAME && goes_well() {
            self.store.author = Author::Person;
            (0..self.scenario.replicas)
                .filter(|it| NAMES.pods[*it] != callee)
                .find_map(|heir| self.promote(heir));
        }
        match (goes_well(), passes) {
            (false, _) => HookOutcome::uncertain("the connection was lost"),
            (true, false) => HookOutcome::failed("it exited with 1"),
            (true, true) => HookOutcome::default(),
        }
    }

    /// A person skips each action that cannot pass.
    pub(super) fn skip_stuck_actions(&mut self) {
        for mut operation in self.store.all::<Operation>().cloned().collect::<Vec<_>>() {
            let status = &operation.status;
            let is_stuck = |name: &&str| match status.hooks.iter().find(|it| it.name == *name) {
                Some(hook) => hook.is_stuck(),
                None => *name == JOIN && status.reason == "HookCannotRun",
            };
            let mut stuck = [LEAVE, JOIN, COME_BACK].into_iter().filter(is_stuck);
            if let Some(name) = stuck.find(|it| !operation.spec.approves(it)) {
                operation.spec.approved.push(name.into());
                self.store.put(operation);
            }
        }
    }
}
