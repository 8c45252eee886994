//! A serving replica is taken down only inside one of its policy's windows.

use crate::operation::group::roles::is_up;
use crate::operation::request::case::Case;
use crate::world::{Verdict, advice};
use reseat_api::{Action, HookState, Reason, Switchover, keys, window};

pub fn is_open(case: &Case) -> Result<(), Verdict> {
    let (operation, now) = (case.operation, case.inputs.now);
    let spec = &operation.spec;
    let is_switching = case.policy.has_slot(operation)
        && (operation.hook(Switchover::NAME)).is_some_and(|hook| hook.state == HookState::Passed);
    // Stopping halfway would be worse for the application than finishing.
    let has_started = !operation.phase().is_waiting() || operation.has_acted() || is_switching;
    if has_started
        || spec.action == Action::Restore
        || [keys::PAST_WINDOW, keys::BUDGET]
            .iter()
            .any(|approval| spec.approves(approval))
        || !is_up(case.inputs.world, case.pod)
    {
        return Ok(());
    }
    let go_ahead = advice::approve(operation, "--window");
    match window::opening(&case.policy.spec.windows, now) {
        Ok(Some(at)) if now < at => {
            let message = format!("the next window opens at {at:.0}; to go ahead now: {go_ahead}");
            Err(Verdict::new(Reason::OutsideWindow, message).until(at))
        }
        Ok(_) => Ok(()),
        Err(why) => {
            let message = format!(
                "{why}; fix policy {}, or go ahead with: {go_ahead}",
                case.policy.meta.name
            );
            Err(Verdict::new(Reason::InvalidWindow, message))
        }
    }
}
