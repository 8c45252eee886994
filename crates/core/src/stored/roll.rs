//! Decodes which operations belong to one run of a roll.

use jiff::Timestamp;

use crate::world::World;
use crate::world::views::Operation;
use reseat_api::{Phase, RollMember, keys};

/// The operations that one `reseat roll` created together.
pub struct Run<'a> {
    pub members: Vec<&'a Operation>,
    pub membership: Membership,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Membership {
    Complete,
    /// A member is missing. It was deleted, or has not been created yet.
    Incomplete,
    MemberDeleted,
}

impl<'a> Run<'a> {
    /// None if the operation is not part of a roll.
    pub fn of(world: &'a World, operation: &Operation) -> Option<Self> {
        let Some(RollMember { run, size }) = &operation.spec.roll else {
            return Self::upgrade_0_1_0(world, operation);
        };
        let members: Vec<&Operation> = (world.all::<Operation>(&operation.meta.namespace))
            .filter(|op| op.spec.roll.as_ref().is_some_and(|roll| roll.run == *run))
            .collect();
        let membership = match members.len() >= *size as usize {
            true => Membership::Complete,
            false => Membership::Incomplete,
        };
        Some(Self {
            members,
            membership,
        })
    }

    /// Release 0.1.0 had no `spec.roll`. It labelled the operations, created them in order, and
    /// annotated each but the first with the name of the previous one. `--resume` reused the label,
    /// so each operation without that annotation starts a run.
    fn upgrade_0_1_0(world: &'a World, operation: &Operation) -> Option<Self> {
        let (namespace, label) = (
            &operation.meta.namespace,
            operation.meta.labels.get(keys::ROLL)?,
        );
        let mut members: Vec<&Operation> = (world.all::<Operation>(namespace))
            .filter(|op| op.spec.roll.is_none() && op.meta.labels.get(keys::ROLL) == Some(label))
            .collect();
        let starts: Vec<Timestamp> = (members.iter())
            .filter(|op| !op.meta.annotations.has(keys::AFTER))
            .map(|op| op.meta.created)
            .collect();
        let start_of = |op: &Operation| starts.iter().filter(|at| **at <= op.meta.created).max();
        members.retain(|op| start_of(op) == start_of(operation));

        // That release pruned an operation as soon as the next one had left the queue.
        let is_member_deleted = (members.iter())
            .filter(|op| op.phase() == Phase::Queued)
            .filter_map(|op| op.meta.annotations.get(keys::AFTER))
            .any(|previous| world.get::<Operation>(namespace, previous).is_none());
        let membership = match is_member_deleted {
            true => Membership::MemberDeleted,
            false => Membership::Complete,
        };
        Some(Self {
            members,
            membership,
        })
    }
}
