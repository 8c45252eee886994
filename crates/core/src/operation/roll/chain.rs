//! A roll as release 0.1.0 stored it: a chain of operations, each naming the one before it.

use crate::world::views::Operation;
use crate::world::{Kind, Read, Verdict, World};
use reseat_api::{Phase, Reason, keys};

/// The name of the operation that this one has yet to follow.
fn awaited(operation: &Operation) -> Option<&str> {
    let name = operation.meta.annotations.get(keys::AFTER);
    name.filter(|_| operation.phase() == Phase::Queued)
}

/// Fails with WaitingForTurn while the operation before it is open, and with RollStopped once that
/// can no longer succeed.
pub(super) fn check(world: &World, operation: &Operation) -> Result<(), Verdict> {
    let Some(name) = awaited(operation) else {
        return Ok(());
    };
    let (reason, message) = match world.get::<Operation>(&operation.meta.namespace, name) {
        Some(before) if super::has_passed(before) => return Ok(()),
        Some(before) if before.is_open() => (
            Reason::WaitingForTurn,
            format!("its roll goes on once {} has recovered", before.spec.pod),
        ),
        _ => (
            Reason::RollStopped,
            format!("operation {name} before it in the roll did not succeed; nothing was deleted"),
        ),
    };
    Err(Verdict::new(reason, message))
}

pub(super) fn read_awaited(operation: &Operation) -> Option<Read> {
    awaited(operation).map(|name| Read::one(Kind::Operation, &operation.meta.namespace, name))
}

/// Whether pruning the operation would stop a roll.
pub(super) fn is_awaited(world: &World, operation: &Operation) -> bool {
    (world.all(&operation.meta.namespace)).any(|next| awaited(next) == Some(&operation.meta.name))
}
