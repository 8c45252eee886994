//! A primary that comes back empty, or with old data, can take its replicas' data with it.

use crate::operation::group::roles::Roles;
use crate::operation::request::case::Case;
use crate::operation::request::switchover::{self, Need};
use crate::world::{Verdict, advice};
use reseat_api::{Action, Reason};

pub fn not_the_primary(case: &Case) -> Result<(), Verdict> {
    let (world, spec, pod) = (case.inputs.world, &case.operation.spec, case.pod);
    let empties = match spec.action {
        // An undo is how a replica that is down gets repaired.
        Action::Restore => !case.is_repair(),
        Action::Delete | Action::Replace => !case.targets.is_empty(),
        Action::Move | Action::Expand => false,
    };
    let name = &pod.meta.name;
    match switchover::need(case) {
        Need::None => {}
        Need::Run(_) | Need::Await(_) if case.operation.phase().is_waiting() => return Ok(()),
        Need::Run(_) | Need::Await(_) => {
            let message =
                format!("{name} has become the primary, and must hand that role over first");
            return Err(Verdict::new(Reason::SwitchingOver, message));
        }
        Need::Failed => {
            let message = format!(
                "the switchover has run, but no other Ready replica has taken over from {name}; make one the primary, or override with: {}",
                advice::approve(case.operation, "--primary")
            );
            return Err(Verdict::new(Reason::IsPrimary, message));
        }
    }
    if !empties || case.is_primary_approved() {
        return Ok(());
    }
    let Some(evidence) = Roles::of(world, case.policy, &case.group).primary(name) else {
        return Ok(());
    };
    let harm = match spec.action {
        Action::Restore => "its replicas may follow it back to the old data",
        _ => "its replicas may copy its empty disk",
    };
    let message = format!(
        "{name} is {evidence}; {harm}, so make another replica the primary, or override with: {}",
        advice::approve(case.operation, "--primary")
    );
    Err(Verdict::new(Reason::IsPrimary, message))
}
