//! An empty replica can take its peers down by joining them. It has not settled while they are down.

use crate::operation::group::roles::Roles;
use crate::operation::group::{Group, Outage};
use crate::operation::roll;
use crate::world::views::{Operation, Pod};
use crate::world::words::listing;
use crate::world::{Verdict, World, advice};
use reseat_api::{Reason, keys};

pub fn check<'a>(
    world: &'a World,
    operation: &Operation,
    group: &Group<'a>,
    successor: &Pod,
) -> Result<(), Verdict> {
    // An operation that an earlier release committed does not say who was down then.
    let known = operation.status.down_at_commit.as_ref();
    let Some(known) = known.filter(|_| !operation.spec.approves(keys::BUDGET)) else {
        return Ok(());
    };
    let roles = Roles::of(world, group.policy, group);
    // A slot outlasts a deleted operation for a moment, and then hides whether its replica is up.
    let has_operation = |name: &str| {
        (world.operations_of(group.policy)).any(|op| op.has_work_left() && op.replica() == name)
    };
    let fallen: Vec<(&str, Outage)> = (group.outages_besides(&successor.meta.name))
        .filter(|(name, outage)| {
            (*outage != Outage::InOperation || !has_operation(name))
                && !known.iter().any(|down| down == name)
                && roles.is_in_shard_of(world, successor, name)
        })
        .collect();
    // The peer's own operation would repair it, but is waiting for this operation's slot.
    let is_next = |(name, _): &(&str, Outage)| {
        (world.operations_on(&operation.meta.namespace, &(*name).into()))
            .any(|op| op.phase().is_waiting() && roll::check_turn(world, op).is_ok())
    };
    if fallen.len() <= group.budget() && fallen.iter().all(is_next) {
        return Ok(());
    }
    let down =
        listing((fallen.iter()).map(|(name, outage)| format!("{name} is {}", outage.as_str())));
    let message = format!(
        "pod {} is Ready, but peers have failed since the commit: {down}; fix that, or override with: {}",
        successor.meta.name,
        advice::approve(operation, "--budget")
    );
    Err(Verdict::new(Reason::PeersDown, message))
}
