//! The work of a replacement in place: the pod is gone, reseat holds the claims' names, and the
//! agent wipes their volumes.

use super::pins;
use super::progress::Progress;
use crate::volume::in_place;
use crate::world::views::{Operation, Volume};
use crate::world::{Decision, Effect, Verdict, World};
use reseat_api::{Duration, Reason};

/// The replica is down meanwhile, and may be so for nothing.
const AGENT_PATIENCE: Duration = Duration::seconds(300);

/// Those that still have their old claims.
fn volumes<'a>(world: &'a World, operation: &'a Operation) -> impl Iterator<Item = &'a Volume> {
    let pins = operation
        .status
        .claims
        .iter()
        .filter(|pin| pin.is_in_place());
    pins.filter_map(|pin| {
        let pinned = pin.volume.as_ref()?;
        (world.exact::<Volume>("", &pinned.name, &pinned.uid))
            .filter(|it| it.claim_uid() == Some(&pin.uid))
    })
}

pub fn wipe(progress: Progress) -> Option<Decision> {
    let (world, operation) = (progress.inputs.world, progress.operation);
    let write = volumes(world, operation)
        .find_map(|it| in_place::next_write(world, it, operation, progress.inputs.now));
    if let Some(effect) = write {
        return Some(Decision::act(effect).confirming(pins::read_each(operation)));
    }
    let volume = volumes(world, operation).next()?;
    let (name, error) = (&volume.meta.name, volume.state().wipe_error);
    Some(
        progress.hold(match (is_untouched(world, operation), error) {
            (true, None) => Verdict::new(
                Reason::WaitingForAgent,
                format!("waiting for the agent to wipe volume {name}"),
            ),
            (true, Some(error)) => Verdict::new(
                Reason::WaitingForAgent,
                format!("the agent does not wipe volume {name}: {error}"),
            ),
            (false, None) => {
                Verdict::new(Reason::Wiping, format!("the agent is wiping volume {name}"))
            }
            (false, Some(error)) => Verdict::new(
                Reason::WipeFailed,
                format!("the agent retries the wipe of volume {name}: {error}"),
            ),
        }),
    )
}

fn is_untouched(world: &World, operation: &Operation) -> bool {
    let intact = volumes(world, operation).filter(|it| !it.state().wipe.has_begun());
    intact.count() == operation.status.claims.len()
}

/// Until a wipe has begun, the replica can have its data back.
pub fn why_turn_back(Progress { inputs, operation }: Progress) -> Option<Verdict> {
    let (world, spec) = (inputs.world, &operation.spec);
    if !spec.in_place || operation.status.rolled_back || !is_untouched(world, operation) {
        return None;
    }
    let why = match spec.cancel || operation.meta.deleting {
        true => "it was cancelled before its wipe".into(),
        false => {
            let is_late = |at| inputs.now >= AGENT_PATIENCE.after(at);
            volumes(world, operation).find(|it| {
                in_place::is_withdrawn(it) || in_place::ordered_at(it).is_some_and(is_late)
            })?;
            format!(
                "no wipe began within {AGENT_PATIENCE} ({})",
                operation.status.message
            )
        }
    };
    Some(Verdict::new(Reason::RolledBack, why))
}

/// What must be written before it turns back. No wipe is ordered while a claim is yet to be deleted.
pub fn withdraw_order(Progress { inputs, operation }: Progress) -> Option<Effect> {
    let mut pins = operation.status.claims.iter();
    if pins.any(|pin| pins::is_untouched(inputs.world, operation, pin)) {
        return None;
    }
    volumes(inputs.world, operation).find_map(|it| in_place::withdraw(it, inputs.now))
}
