//! The step of a replacement in place: the pod is gone, reseat holds the PVCs' names, and the agent wipes
//! their PVs.

use crate::operation::status::Progress;
use crate::volume::in_place;
use crate::world::{Decision, Verdict};
use reseat_api::Reason;

pub fn run(progress: Progress) -> Option<Decision> {
    let (world, now, operation) = (
        progress.inputs.world,
        progress.inputs.now,
        progress.operation,
    );
    let volumes = || in_place::volumes(world, operation);
    if let Some(effect) = volumes().find_map(|pv| in_place::next_write(world, pv, operation, now)) {
        return Some(Decision::act(effect));
    }
    let volume = volumes().next()?;
    let name = &volume.meta.name;
    let (reason, message) = match (
        in_place::are_intact(world, operation),
        volume.state().wipe_error,
    ) {
        (true, None) => (
            Reason::WaitingForAgent,
            format!("waiting for the agent to wipe volume {name}"),
        ),
        (true, Some(error)) => (
            Reason::WaitingForAgent,
            format!("the agent does not wipe volume {name}: {error}"),
        ),
        (false, None) => (Reason::Wiping, format!("the agent is wiping volume {name}")),
        (false, Some(error)) => (
            Reason::WipeFailed,
            format!("the agent retries the wipe of volume {name}: {error}"),
        ),
    };
    Some(progress.hold(Verdict::new(reason, message)))
}
