//! A static class has no provisioner. The successor needs spares, all on one node,
//! that no other operation is counting on.

use super::NextClaim;
use crate::operation::replica::subject::Subject;
use crate::operation::replica::targets::Target;
use crate::operation::request::host_paths;
use crate::operation::request::work::Work;
use crate::placement::{self, Spares};
use crate::volume::holds_old_data;
use crate::world::views::{Node, Operation, Volume};
use crate::world::{Text, World};
use reseat_api::{Phase, Reason};

/// Fails with the operation that takes the last spares, if there would be enough without it.
pub fn find<'a>(
    work: &Work<'a>,
    next: &[NextClaim],
    nodes: &[&Node],
) -> Result<Spares<'a>, Option<&'a Operation>> {
    let world = work.inputs.world;
    let claims = Vec::from_iter(next.iter().map(NextClaim::to_place));
    let mut pool = placement::matching_volumes(world, &claims);
    pool.retain(|pv| !holds_old_data(world, pv) && host_paths::check_target(work, pv).is_ok());
    let mut found = take(world, &pool, next, nodes).ok_or(None)?;
    for rival in world
        .all("")
        .filter(|other| is_ahead(world, other, work.operation))
    {
        let taken = taken_by(world, rival, &pool, nodes);
        if !taken.is_empty() {
            pool.retain(|volume| !taken.contains(&volume.meta.name));
            found = take(world, &pool, next, nodes).ok_or(Some(rival))?;
        }
    }
    Ok(found)
}

/// The spare PVs on the first of `nodes` that has them all.
pub fn take<'a>(
    world: &World,
    pool: &[&'a Volume],
    next: &[NextClaim],
    nodes: &[&Node],
) -> Option<Spares<'a>> {
    let claims = Vec::from_iter(next.iter().map(NextClaim::to_place));
    (nodes.iter()).find_map(|node| placement::bind_spares(world, &claims, pool, node))
}

/// If two operations have both started, each is ahead of the other, so both return to Queued. There the
/// older goes first.
fn is_ahead(world: &World, other: &Operation, operation: &Operation) -> bool {
    let age = |op: &Operation| (op.meta.created, op.meta.uid.clone());
    let is_next = || other.waits_for(Reason::NoSpareVolume) || world.has_slot(other);
    let is_queued_ahead = || {
        [other, operation]
            .iter()
            .all(|op| op.phase() == Phase::Queued)
            && age(other) < age(operation)
            && is_next()
    };
    // This operation takes over from an earlier one on its replica.
    let is_same_replica =
        other.meta.namespace == operation.meta.namespace && other.spec.pod == operation.spec.pod;
    !is_same_replica && (other.phase().is_under_way() || other.is_copying() || is_queued_ahead())
}

/// What the rival's successor may take out of `pool`: at worst, spares on one of the `wanted` nodes.
fn taken_by(world: &World, rival: &Operation, pool: &[&Volume], wanted: &[&Node]) -> Vec<Text> {
    let subject = Subject::named(world, &rival.meta.namespace, &rival.spec);
    let (mut taken, mut targets) = (Vec::new(), Vec::new());
    for pin in &rival.status.claims {
        let claim = subject.claim(&pin.name);
        let is_served =
            claim.is_some_and(|pvc| pvc.meta.uid != pin.uid && world.volume_of(pvc).is_some());
        match pin.chosen() {
            Some(volume) => taken.push(Text::from(&volume.name)),
            None if is_served => {}
            None => targets.push(Target::new(world, &Text::from(&pin.name), claim)),
        }
    }
    let next = |target| NextClaim::of(world, &subject, &rival.spec, target);
    let next: Vec<NextClaim> = targets.iter().map(next).collect();
    let competes = next
        .iter()
        .any(|pvc| pool.iter().any(|volume| volume.serves(&pvc.claim)));
    if let Some(pod) = subject.next_pod().filter(|_| competes) {
        let claims = NextClaim::with_unchanged(world, &subject, &pod, &next);
        let mut nodes = placement::admitted(&placement::candidates(world, &pod, &claims));
        nodes.retain(|node| wanted.iter().any(|other| other.meta.name == node.meta.name));
        let spares = take(world, pool, &next, &nodes).into_iter().flatten();
        taken.extend(spares.map(|(_, volume)| volume.meta.name.clone()));
    }
    taken
}
