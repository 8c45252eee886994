//! Before a primary is taken down, the policy's `switchover` gives the role to another replica.

use jiff::Timestamp;

use super::case::Case;
use crate::operation::group::roles::{Roles, is_up};
use reseat_api::{Action, Hook, HookState, Switchover};

pub enum Need {
    /// The policy has none, or there is nothing that it could do.
    None,
    Run(Box<Hook>),
    /// It has run, and the role has until then to move.
    Await(Timestamp),
    /// It has run, and no other replica is the primary. It is not run again.
    Failed,
}

pub fn need(case: &Case) -> Need {
    let (world, operation, name) = (case.inputs.world, case.operation, &case.pod.meta.name);
    let Some(hook) = (case.policy.spec.primary.switchover.as_ref()).map(Switchover::as_hook) else {
        return Need::None;
    };
    if operation.spec.action == Action::Expand || case.is_primary_approved() {
        return Need::None;
    }
    let roles = Roles::of(world, case.policy, &case.group);
    let mut peers = (case.group.members.iter()).filter(|pod| roles.are_peers(case.pod, pod));
    let is_primary = roles.primary(name).is_some();
    let ran = (operation.hook(&hook.name)).filter(|status| status.run.is_some());
    let passed_at =
        (ran.filter(|status| status.state == HookState::Passed)).and_then(|status| status.ended_at);
    // One that failed halfway may have left no primary, and this replica may have the newest data.
    if passed_at.is_none() && (is_primary || ran.is_none()) {
        let can_run = is_primary
            && is_up(world, case.pod)
            && peers.next().is_some()
            && !hook.is_approved(&operation.spec);
        return if can_run {
            Need::Run(hook.into())
        } else {
            Need::None
        };
    }
    let has_moved = !is_primary
        && peers.any(|peer| world.is_healthy(peer) && roles.primary(&peer.meta.name).is_some());
    match passed_at.map(|at| hook.time_limit().after(at)) {
        _ if has_moved => Need::None,
        Some(until) if case.inputs.now < until => Need::Await(until),
        _ => Need::Failed,
    }
}
