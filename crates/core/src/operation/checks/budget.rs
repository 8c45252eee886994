//! Checks that the group can spare the replica.

use std::cell::OnceCell;

use crate::operation::group::roles::Roles;
use crate::operation::group::{Group, Outage};
use crate::operation::rehearsal;
use crate::operation::request::case::Case;
use crate::operation::request::work::Work;
use crate::world::views::{Operation, split_ordinal};
use crate::world::words::listing;
use crate::world::{Inputs, Verdict, advice, record};
use reseat_api::{Action, Reason, keys};

fn is_approved(operation: &Operation) -> bool {
    operation.spec.approves(keys::BUDGET)
}

/// An earlier operation on the same replica must have got as far as Recovering. From there its slot
/// is taken over, so that a successor that never comes up can be replaced or undone.
pub fn replica_is_free(case: &Case) -> Result<(), Verdict> {
    let (world, meta) = (case.inputs.world, &case.operation.meta);
    let earlier = case.policy.status.slots.iter().find(|slot| {
        let holder = world.exact::<Operation>(&meta.namespace, &slot.operation, &slot.uid);
        meta.uid != slot.uid
            && case.pod.meta.name == slot.pod
            && holder.is_none_or(|holder| holder.phase().holds_replica())
    });
    earlier.map_or(Ok(()), |slot| {
        let message = format!(
            "operation {} is still in progress on this replica",
            slot.operation
        );
        Err(Verdict::new(Reason::WaitingForSlot, message))
    })
}

pub fn within_budget(case: &Case) -> Result<(), Verdict> {
    let (pod, budget) = (&case.pod.meta.name, case.group.budget());
    let others: Vec<_> = case.group.outages_besides(pod).collect();
    if others.len() < budget || is_approved(case.operation) || case.is_repair() {
        return Ok(());
    }
    let down = listing(
        others
            .iter()
            .map(|(name, outage)| format!("{name} is {}", outage.as_str())),
    );
    let message = format!("maxUnavailable is {budget} and {down}");
    let broken = others
        .iter()
        .filter(|(_, outage)| *outage != Outage::InOperation);
    Err(match broken.count() >= budget {
        false => Verdict::new(Reason::WaitingForSlot, message),
        true => Verdict::new(
            Reason::BudgetExceeded,
            format!(
                "{message}; fix that, or override with: {}",
                advice::approve(case.operation, "--budget")
            ),
        ),
    })
}

fn could_start(inputs: Inputs, operation: &Operation) -> bool {
    Work::gather(inputs, operation, &OnceCell::new()).is_ok_and(|work| {
        (work.subject.pod).is_some_and(|pod| super::run(&Case::new(work, pod)).is_ok())
    })
}

/// Of the operations that could start, the lowest ordinal goes first and the primary last. Approved
/// operations need no free slot, so they wait until an earlier approved one has committed.
pub fn check_turn(case: &Case) -> Result<(), Verdict> {
    let (inputs, policy) = (case.inputs, case.policy);
    if case.is_repair() {
        return Ok(());
    }
    primary_moves_last(case)?;
    let roles = Roles::of(inputs.world, policy, &case.group);
    let is_primary = |op: &Operation| roles.primary(&op.spec.pod).is_some();
    let place = |op: &Operation| {
        let ordinal = split_ordinal(&op.spec.pod).map(|(_, ordinal)| ordinal);
        (is_primary(op), ordinal, op.spec.pod.clone())
    };
    let is_ahead = |other: &&Operation| {
        other.phase().is_before_commit()
            && !other.is_dormant()
            && other.spec.action != Action::Expand
            && place(other) < place(case.operation)
            && (other.is_in_line() && !policy.has_slot(other)
                || is_approved(other)
                    && is_approved(case.operation)
                    && (other.is_in_line() || other.phase().is_under_way()))
            && record::cached(|| could_start(inputs, other))
    };
    (inputs.world.operations_of(policy).find(is_ahead)).map_or(Ok(()), |other| {
        let why = match is_primary(case.operation) && !is_primary(other) {
            true => "as the primary goes last",
            false => "having the lower ordinal",
        };
        let message = format!("{} goes first, {why}", other.spec.pod);
        Err(Verdict::new(Reason::WaitingForTurn, message))
    })
}

/// Off a retired node, the primary moves after the other replicas even if its copy is ready first. Once it
/// is copying it does not wait for queued moves, which may be waiting for that copy to end.
pub fn primary_moves_last(work: &Work) -> Result<(), Verdict> {
    let (world, operation) = (work.inputs.world, work.operation);
    let has_own_order = operation.spec.roll.is_some() || operation.has_acted();
    if has_own_order || !rehearsal::leaves_retired_node(work) {
        return Ok(());
    }
    let roles = Roles::of(world, work.policy, &Group::of(world, work.policy));
    let is_primary = |op: &Operation| roles.primary(&op.spec.pod).is_some();
    let is_ahead = |other: &&Operation| {
        other.is_move()
            && other.phase().is_before_commit()
            && !(other.is_dormant() || other.is_blocked() || is_primary(other))
            && (operation.copy().is_none() || other.copy().is_some())
    };
    let ahead = is_primary(operation).then(|| world.operations_of(work.policy).find(is_ahead));
    ahead.flatten().map_or(Ok(()), |other| {
        let message = format!("{} goes first, as the primary goes last", other.replica());
        Err(Verdict::new(Reason::WaitingForTurn, message))
    })
}
