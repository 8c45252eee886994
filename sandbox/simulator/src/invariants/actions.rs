//! Actions, judged by the commands that really ran and not by an operation's record of them.

use super::{Judge, Violation, require};
use crate::model::{COME_BACK, Cluster, Command, JOIN, LEAVE};
use crate::story::Story;
use reseat_api::{Action, HookState, Phase, Switchover};
use reseat_core::world::views::Operation;

const ONCE: &str = "an action runs once, and never beside itself";
const FIRST: &str = "nothing goes on before its action has passed";
const MENDED: &str = "OnCancel follows an action that led to nothing";

fn has_passed(cluster: &Cluster, operation: &Operation, hook: &str) -> bool {
    let is_it = |it: &&Command| it.call.operation.uid == operation.meta.uid && it.call.hook == hook;
    cluster
        .commands
        .iter()
        .filter(is_it)
        .any(|it| it.has_passed == Some(true))
}

fn has_state(operation: &Operation, hook: &str, state: HookState) -> bool {
    operation.hook(hook).is_some_and(|it| it.state == state)
}

impl Judge {
    pub(super) fn judge_commands(
        &mut self,
        Cluster {
            commands, store, ..
        }: &Cluster,
        story: &mut Story,
    ) -> Result<(), Violation> {
        while let Some(Command { call, replica, .. }) = commands.get(self.commands_judged) {
            let before = &commands[..self.commands_judged];
            let is_repeated = before
                .iter()
                .any(|earlier| earlier.call.key() == call.key());
            let is_beside_itself = before.iter().any(|earlier| {
                earlier.call.hook == call.hook
                    && earlier.replica == *replica
                    && earlier.is_running()
            });
            self.commands_judged += 1;
            let what = match &*call.hook {
                _ if is_repeated => "action: run again",
                Switchover::NAME => "action: switchover",
                COME_BACK => "action: on cancel",
                _ => "action",
            };
            story.note(what, self.judged);
            let is_recorded = store
                .get(&call.operation.name)
                .is_some_and(|it| has_state(it, &call.hook, HookState::Passed));
            require(
                !is_recorded && !is_beside_itself,
                ONCE,
                format_args!("{} was started again", call.hook),
            )?;
        }
        Ok(())
    }
}

/// For each of reseat's writes to an operation.
pub fn check(cluster: &Cluster, old: &Operation, new: &Operation) -> Result<(), Violation> {
    let is_over = |hook| {
        !cluster.scenario.actions || new.spec.approves(hook) || has_passed(cluster, new, hook)
    };
    let enters = |phase| old.phase() != phase && new.phase() == phase;
    let has_pod = !new.spec.pod_uid.is_empty();
    require(
        !(has_pod && enters(Phase::Removing)) || is_over(LEAVE),
        FIRST,
        "it committed before leave",
    )?;
    let has_new_claims = has_pod && new.action() != Action::Delete;
    require(
        !(has_new_claims && enters(Phase::Succeeded)) || is_over(JOIN),
        FIRST,
        "it succeeded without join",
    )?;
    let is_let_go = !old.meta.finalizers.is_empty() && new.meta.finalizers.is_empty();
    let has_left_in_vain = new.phase() != Phase::Succeeded && has_passed(cluster, new, LEAVE);
    require(
        !(is_let_go && has_left_in_vain)
            || is_over(COME_BACK)
            || has_state(new, COME_BACK, HookState::Skipped),
        MENDED,
        format_args!("{} was let go without it", new.meta.name),
    )
}
