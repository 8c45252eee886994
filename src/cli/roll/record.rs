//! A roll is stored as operations that share a label. Each run of the roll (the first, and each
//! resume) has its own id in their specs.

use std::ptr;

use jiff::Timestamp;

use reseat_api::{OperationSpec, RollMember, derived_name, keys};
use reseat_core::explain::forecast::{self, Survey};
use reseat_core::operation::roll::{self, Roll};
use reseat_core::world::views::{Operation, split_ordinal};
use reseat_core::world::{World, words};

pub fn name_of(operation: &Operation) -> Option<&str> {
    operation.meta.labels.get(keys::ROLL)
}

pub fn set_of(operation: &Operation) -> Option<&str> {
    name_of(operation).and(split_ordinal(&operation.spec.pod).map(|(set, _)| set))
}

pub fn is_migration(operation: &Operation) -> bool {
    !operation.spec.expand.is_empty() || !operation.spec.destination.claims.is_empty()
}

/// The operations of the StatefulSet's latest roll, among those that pass `filter`, by ordinal.
pub fn last<'a>(
    world: &'a World,
    namespace: &str,
    set: &str,
    filter: impl Fn(&Operation) -> bool,
) -> Vec<&'a Operation> {
    let mut rolled: Vec<&Operation> = (world.all::<Operation>(namespace))
        .filter(|op| set_of(op) == Some(set) && filter(op))
        .collect();
    let latest = rolled
        .iter()
        .max_by_key(|op| (op.is_open(), op.meta.created, op.status.phase_since))
        .and_then(|op| name_of(op));
    rolled.retain(|op| name_of(op) == latest);
    rolled.sort_by_key(|op| (words::by_ordinal(&op.spec.pod), op.meta.created));
    rolled
}

/// The operations of the run that is in progress, if any.
pub fn in_progress<'a>(world: &'a World, namespace: &str, set: &str) -> Vec<&'a Operation> {
    let mut rolled = last(world, namespace, set, |_| true);
    let open = rolled.iter().find(|op| op.is_open() && !op.spec.cancel);
    let Some(roll) = open.and_then(|op| Roll::of(world, op)) else {
        return Vec::new();
    };
    rolled.retain(|op| roll.members.iter().any(|member| ptr::eq(*member, *op)));
    rolled
}

/// Drafts a roll's operations, in the order in which they would run now. Pass `name` to resume a
/// roll.
pub fn draft(
    survey: &Survey,
    namespace: &str,
    set: &str,
    name: Option<&str>,
    specs: Vec<OperationSpec>,
) -> Vec<Operation> {
    let run = derived_name(set, &Timestamp::now().to_string());
    let member = RollMember {
        run: run.clone(),
        size: specs.len() as u32,
    };
    let draft = |spec| {
        let mut operation = forecast::draft_for_replica(
            survey,
            namespace,
            OperationSpec {
                roll: Some(member.clone()),
                ..spec
            },
        );
        operation.meta.labels = [(keys::ROLL, name.unwrap_or(&run))].into_iter().collect();
        operation
    };
    let mut operations: Vec<Operation> = specs.into_iter().map(draft).collect();
    roll::sort(&survey.world, &mut operations);
    operations
}
