//! `spec.storage` must not revert what a person has chosen, or repeat what has failed.

use super::context::{Context, Item};
use crate::world::views::{Operation, Volume, quantity};
use reseat_api::{Action, Phase, PinnedObject, Suspension, Trigger, printable};

/// Those on record, and those that the policy's operations call for. The record outlasts the operations.
pub(super) fn all(context: &Context, items: &[Item]) -> Vec<Suspension> {
    let mut all = context.status.suspended.clone();
    // A person has given it the declared class and size after all.
    all.retain(|Suspension { claim, trigger, .. }| {
        let is_met =
            |item: &Item| item.claim.meta.name == *claim && item.declaration.is_met_by(item.claim);
        *trigger == Trigger::Growth
            || !items.iter().any(is_met)
            || context
                .operations()
                .any(|op| op.is_open() && op.own_pin(claim).is_some())
    });
    let is_recent = |op: &&Operation| {
        op.spec.declared_at == Some(context.status.declared_at) || has_handed_over(context, op)
    };
    for operation in context.operations().filter(is_recent) {
        let names = (operation.status.claims.iter().map(|pin| &pin.name))
            .chain(operation.spec.claim_names());
        for item in names.filter_map(|name| items.iter().find(|item| item.claim.meta.name == *name))
        {
            for new in [of_growth, of_declaration]
                .into_iter()
                .filter_map(|find| find(context, operation, item))
            {
                match all
                    .iter_mut()
                    .find(|old| (&old.claim, old.trigger) == (&new.claim, new.trigger))
                {
                    Some(old) if new.stops_rollout && !old.stops_rollout => *old = new,
                    Some(_) => {}
                    None => all.push(new),
                }
            }
        }
    }
    all
}

/// Whether it committed under the present `spec.storage`, and its PVCs have their final volumes.
fn has_handed_over(context: &Context, operation: &Operation) -> bool {
    operation.status.committed_at >= Some(context.status.declared_at)
        && !operation.phase().is_removing()
}

fn is_own(context: &Context, operation: &Operation, trigger: Trigger) -> bool {
    operation.spec.trigger == trigger
        && operation.spec.declared_at == Some(context.status.declared_at)
}

fn was_cancelled(operation: &Operation) -> bool {
    let status = &operation.status;
    operation.is_cancel_requested()
        && (status.rolled_back || status.committed_at.is_none() && status.phase != Phase::Succeeded)
}

fn is_undo(context: &Context, operation: &Operation) -> bool {
    operation.spec.action == Action::Restore
        && has_handed_over(context, operation)
        && !operation.status.rolled_back
}

fn suspension(operation: &Operation, item: &Item, trigger: Trigger, what: &str) -> Suspension {
    Suspension {
        claim: item.claim.meta.name.to_string(),
        trigger,
        message: printable(&format!("operation {} {what}", operation.meta.name), 400),
        stops_rollout: false,
    }
}

/// Growth that has failed is tried again, because the disk goes on filling.
fn of_growth(context: &Context, operation: &Operation, item: &Item) -> Option<Suspension> {
    item.declaration.grow?;
    let bytes = |pv: &Option<PinnedObject>| {
        Some(
            context
                .inputs
                .world
                .get::<Volume>("", &pv.as_ref()?.name)?
                .bytes,
        )
    };
    let is_smaller = || {
        let sizes = operation
            .own_pin(&item.claim.meta.name)
            .and_then(|pin| bytes(&pin.restore).zip(bytes(&pin.volume)));
        sizes.is_some_and(|(restored, displaced)| restored < displaced)
    };
    let what = if is_own(context, operation, Trigger::Growth) && was_cancelled(operation) {
        "was cancelled"
    } else if is_undo(context, operation) && is_smaller() {
        "has restored a smaller volume"
    } else {
        return None;
    };
    Some(suspension(operation, item, Trigger::Growth, what))
}

fn of_declaration(context: &Context, operation: &Operation, item: &Item) -> Option<Suspension> {
    let (claim, declaration, status) = (item.claim, item.declaration, &operation.status);
    if declaration.is_met_by(claim) {
        return None;
    }
    let (is_own, is_over) = (
        is_own(context, operation, Trigger::Declared),
        has_handed_over(context, operation),
    );
    let (name, destination) = (&claim.meta.name, &operation.spec.destination);
    let is_conflicting = !declaration.allows(
        destination
            .class_of(name)
            .or(declaration.class)
            .unwrap_or_default(),
        destination
            .size_of(name)
            .and_then(quantity::bytes)
            .unwrap_or(u64::MAX),
    );
    let what = if is_own && was_cancelled(operation) {
        "was cancelled".into()
    } else if is_over && status.rolled_back {
        format!("was rolled back ({})", status.cause)
    } else if is_over && is_own && !operation.is_open() && status.phase != Phase::Succeeded {
        format!("did not succeed ({})", status.message)
    } else if is_undo(context, operation) {
        "has restored an earlier volume".into()
    } else if is_over && is_conflicting && operation.spec.trigger == Trigger::Request {
        "has chosen another class or a smaller size".into()
    } else {
        return None;
    };
    Some(Suspension {
        stops_rollout: is_own,
        ..suspension(operation, item, Trigger::Declared, &what)
    })
}
