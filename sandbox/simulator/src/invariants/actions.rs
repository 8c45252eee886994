//! Checks actions (hooks with `once`) against the commands that really ran.

use super::{Checker, Violation, require};
use crate::model::{COME_BACK, Cluster, Command, JOIN, LEAVE};
use crate::story::Story;
use reseat_api::{Action, HookState, Phase, Switchover};
use reseat_core::world::views::Operation;

const ONCE: &str = "an action runs once, and never twice at the same time";
const FIRST: &str = "an operation waits until its action has passed";
const ON_CANCEL: &str = "OnCancel runs if an operation fails after an action";

fn has_passed(cluster: &Cluster, operation: &Operation, hook: &str) -> bool {
    let matches = |command: &&Command| {
        command.call.operation.uid == operation.meta.uid && command.call.hook == hook
    };
    cluster
        .commands
        .iter()
        .filter(matches)
        .any(|command| command.has_passed == Some(true))
}

fn has_state(operation: &Operation, hook: &str, state: HookState) -> bool {
    operation
        .hook(hook)
        .is_some_and(|status| status.state == state)
}

impl Checker {
    pub(super) fn check_commands(
        &mut self,
        Cluster {
            commands, store, ..
        }: &Cluster,
        story: &mut Story,
    ) -> Result<(), Violation> {
        while let Some(Command { call, replica, .. }) = commands.get(self.commands_checked) {
            let before = &commands[..self.commands_checked];
            let is_repeated = before
                .iter()
                .any(|earlier| earlier.call.key() == call.key());
            let is_beside_itself = before.iter().any(|earlier| {
                earlier.call.hook == call.hook
                    && earlier.replica == *replica
                    && earlier.is_running()
            });
            self.commands_checked += 1;
            let what = match &*call.hook {
                _ if is_repeated => "action: run again",
                Switchover::NAME => "action: switchover",
                COME_BACK => "action: on cancel",
                _ => "action",
            };
            story.note(what, self.checked);
            let is_recorded = store
                .get(&call.operation.name)
                .is_some_and(|op| has_state(op, &call.hook, HookState::Passed));
            require(
                !is_recorded && !is_beside_itself,
                ONCE,
                format_args!("{} was started again", call.hook),
            )?;
        }
        Ok(())
    }
}

/// Checks one of reseat's writes to an operation.
pub fn check(cluster: &Cluster, old: &Operation, new: &Operation) -> Result<(), Violation> {
    let is_done = |hook| {
        !cluster.scenario.actions || new.spec.approves(hook) || has_passed(cluster, new, hook)
    };
    let enters = |phase| old.phase() != phase && new.phase() == phase;
    let has_pod = !new.spec.pod_uid.is_empty();
    require(
        !(has_pod && enters(Phase::Removing)) || is_done(LEAVE),
        FIRST,
        "the operation committed before leave had passed",
    )?;
    let has_new_claims = has_pod && !matches!(new.action(), Action::Delete | Action::Expand);
    require(
        !(has_new_claims && enters(Phase::Succeeded)) || is_done(JOIN),
        FIRST,
        "the operation succeeded before join had passed",
    )?;
    let loses_finalizer = !old.meta.finalizers.is_empty() && new.meta.finalizers.is_empty();
    let needs_on_cancel = new.phase() != Phase::Succeeded && has_passed(cluster, new, LEAVE);
    require(
        !(loses_finalizer && needs_on_cancel)
            || is_done(COME_BACK)
            || has_state(new, COME_BACK, HookState::Skipped),
        ON_CANCEL,
        format_args!(
            "{} lost its finalizer before come-back had passed",
            new.meta.name
        ),
    )
}
