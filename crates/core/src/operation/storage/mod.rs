//! A policy's `spec.storage`: the triggers Declared and Growth, which open an Expand or a Move.
//!
//! The policy's reconciler makes a [`Review`] of its PVCs, stores its status, and then opens the next
//! operation. Each carries the `declaredAt` of that status, so an edit of `spec.storage` ends those that
//! have not committed, and forgets those that failed.

mod context;
mod declaration;
mod growth;
mod method;
mod review;
mod rollout;
mod suspension;
#[cfg(test)]
mod tests;

pub use declaration::{Declaration, as_declared, for_new_claim, is_for_existing_data};
pub use growth::{AT_LIMIT, CONDITION as GROWTH_CONDITION};
pub use method::{Method, cheapest_method};
pub use review::Review;
pub use rollout::CONDITION as ROLLOUT_CONDITION;

use k8s_openapi::apimachinery::pkg::apis::meta::v1::Condition;

use super::replica::consent::Consent;
use super::replica::subject::Subject;
use crate::world::Inputs;
use crate::world::views::{Operation, Volume, quantity};
use context::Context;
use reseat_api::{Expansion, Trigger};

/// Whether it is one of the two conditions, and a person may have to act.
pub fn is_problem(condition: &Condition) -> bool {
    [ROLLOUT_CONDITION, GROWTH_CONDITION].contains(&&*condition.type_)
        && condition.status == "False"
        && condition.reason != rollout::IN_PROGRESS
}

/// Whether an operation that `spec.storage` has opened is to go on. Growth does even if its reading has
/// changed, because usage that goes up and down would otherwise start a copy over and over.
pub fn still_applies<'a>(
    inputs: Inputs<'a>,
    consent: Consent<'a>,
    subject: &Subject<'a>,
    operation: &Operation,
) -> bool {
    let (policy, spec) = (consent.policy, &operation.spec);
    let status = declaration::current_status(policy)
        .filter(|status| Some(status.declared_at) == spec.declared_at);
    let Some(status) = status.filter(|_| consent.rival.is_none() && !subject.has_keep()) else {
        return false;
    };
    let context = Context::new(inputs, policy, status);
    let is_allowed = |Expansion { name, size }: &Expansion| {
        quantity::bytes(size)
            .is_some_and(|bytes| bytes <= context.declaration(subject, name).most_bytes())
    };
    // A move may wait for days, and would block a drain, a recovery or growth for that long.
    let gives_way = || {
        operation.is_move()
            && operation.phase().is_waiting()
            && (context.node_in_trouble(subject).is_some()
                || spec.trigger == Trigger::Declared && growth::is_due(&context, subject))
    };
    let is_displaced = || {
        super::roll::yields_to_others(inputs.world, operation)
            && context.holder(&spec.pod, spec.claim_names()).is_some()
    };
    let is_suspended = (status.suspended.iter()).any(|suspension| {
        suspension.trigger == spec.trigger
            && spec.claim_names().any(|name| *name == suspension.claim)
    });
    // Someone may have expanded the PVC since.
    let would_shrink = |name: &String| {
        let copy = || {
            Some(
                inputs
                    .world
                    .get::<Volume>("", &operation.own_pin(name)?.copy.as_ref()?.name)?
                    .bytes,
            )
        };
        let bytes = spec
            .destination
            .size_of(name)
            .and_then(quantity::bytes)
            .or_else(copy);
        subject
            .claim(name)
            .zip(bytes)
            .is_some_and(|(claim, bytes)| bytes < claim.bytes())
    };
    spec.expand.iter().all(is_allowed)
        && !spec.claims.iter().any(would_shrink)
        && !is_suspended
        && !gives_way()
        && !is_displaced()
}
