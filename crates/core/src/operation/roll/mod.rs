//! A roll is one operation for each replica, all created at once, so that it needs no client. They
//! run one at a time whatever the budget, and the first failure stops the rest.
//!
//! The next member is chosen again at each step. The others are dormant: their status does not change
//! and nothing wakes them, so a step costs the same writes in a roll of any size.

use std::borrow::Borrow;

use crate::operation::group::Group;
use crate::operation::group::roles::Roles;
use crate::operation::replica::defaults;
use crate::owner;
use crate::stored::roll::{Membership, Run};
use crate::world::views::{Operation, Pod, split_ordinal};
use crate::world::{Text, Verdict, World, record, words};
use reseat_api::{Action, Phase, Reason, keys};

/// Whether the operation has ended in a way that lets its roll continue.
pub fn has_passed(operation: &Operation) -> bool {
    // A replica that was scaled down is not a failure.
    let is_scaled_down =
        operation.status.committed_at.is_some() && operation.ended_with(Reason::NoSuccessorDue);
    operation.phase() == Phase::Succeeded || is_scaled_down || is_skipped(operation)
}

/// Whether the operation was refused because its PVCs are marked to be kept, someone else replaced
/// them, or its replica is gone.
pub fn is_skipped(operation: &Operation) -> bool {
    let reasons = [
        Reason::KeepAnnotation,
        Reason::ClaimChanged,
        Reason::NoSuccessorDue,
    ];
    operation.spec.roll.is_some()
        && operation.spec.action != Action::Restore
        && operation.copy().is_none()
        && reasons
            .into_iter()
            .any(|reason| operation.ended_with(reason))
        && operation.phase() == Phase::Refused
}

/// A member that has not started may wait for a long time, so it blocks no other operation. Nor does one that a
/// policy's storage has opened.
pub fn yields_to_others(world: &World, operation: &Operation) -> bool {
    (operation.spec.roll.is_some() || operation.spec.trigger.is_storage())
        && operation.phase() == Phase::Queued
        && !world.has_slot(operation)
}

pub struct Roll<'a> {
    world: &'a World,
    membership: Membership,
    pub members: Vec<&'a Operation>,
}

impl<'a> Roll<'a> {
    pub fn of(world: &'a World, operation: &Operation) -> Option<Self> {
        Run::of(world, operation).map(|run| Self {
            world,
            membership: run.membership,
            members: run.members,
        })
    }

    /// Whether no member has started, and some have not been created.
    pub fn is_partly_created(&self) -> bool {
        let has_started = |op: &&Operation| {
            self.is_active(op) || op.phase() == Phase::Succeeded || op.status.committed_at.is_some()
        };
        self.membership == Membership::Incomplete && !self.members.iter().any(has_started)
    }

    pub fn is_paused(&self) -> bool {
        (self.members.iter()).any(|op| op.meta.annotations.has(keys::ROLL_PAUSED))
    }

    /// The operation that has stopped the roll.
    fn failure(&self) -> Option<&'a Operation> {
        (self.members.iter().copied())
            .filter(|op| !op.is_open() && !has_passed(op))
            .min_by_key(|op| op.ended_with(Reason::RollStopped))
    }

    fn why_stopped(&self) -> Option<String> {
        match self.failure() {
            Some(failed) => Some(format!(
                "operation {} in its roll did not succeed",
                failed.meta.name
            )),
            None => (self.membership != Membership::Complete && !self.is_partly_created())
                .then(|| "an operation of its roll was deleted".into()),
        }
    }

    /// A queued member whose action hook has run counts against the budget, so it is active too.
    fn is_active(&self, member: &Operation) -> bool {
        member.is_open()
            && (member.phase() != Phase::Queued
                || self.world.has_slot(member)
                || member.has_acted())
    }

    /// The queued members that may start now.
    fn next(&self) -> Vec<&'a Operation> {
        if self.membership != Membership::Complete {
            return Vec::new();
        }
        let world = self.world;
        let mut queued = self.members.clone();
        queued.retain(|op| op.phase() == Phase::Queued);
        // Replicas that are down may become Ready only together, once a quorum of them is restored.
        let urgent_restores: Vec<&Operation> = (queued.iter().copied())
            .filter(|op| op.spec.action == Action::Restore && is_down(world, op))
            .collect();
        if !urgent_restores.is_empty() || self.members.iter().any(|op| self.is_active(op)) {
            return urgent_restores;
        }
        sort(world, &mut queued);
        // The last member may be the primary, so it waits even if all the others are blocked.
        if queued.len() > 1 {
            queued.pop();
        }
        Vec::from_iter(queued.into_iter().find(|op| !is_blocked(world, op)))
    }

    /// The dormant members that have something to do.
    pub fn due(&self) -> Vec<&'a Operation> {
        let mut due = match self.why_stopped() {
            Some(_) => self.members.clone(),
            None => self.next(),
        };
        due.retain(|op| op.is_dormant());
        due
    }

    fn check(&self, operation: &Operation) -> Result<(), Verdict> {
        let has_turn = match self.is_active(operation) {
            // Two leaders may each have started a copy. The slot is a compare-and-swap.
            true => {
                self.world.has_slot(operation)
                    || !(self.members.iter()).any(|op| op.is_open() && self.world.has_slot(op))
            }
            false => (self.next().iter()).any(|op| op.meta.uid == operation.meta.uid),
        };
        if !has_turn {
            return Err(Verdict::new(
                Reason::WaitingForTurn,
                "its roll takes one replica at a time, and this one is not next",
            ));
        }
        if self.is_paused() {
            let (set, _) = split_ordinal(&operation.spec.pod).unwrap_or_default();
            let message = format!(
                "its roll is paused; to resume: reseat resume sts/{set} -n {}",
                operation.meta.namespace
            );
            return Err(Verdict::new(Reason::Paused, message));
        }
        Ok(())
    }
}

/// Whether another operation is working on the member's replica.
fn is_blocked(world: &World, member: &Operation) -> bool {
    let replica = Text::from(&member.spec.pod);
    let mut others = (world.operations_on(&member.meta.namespace, &replica))
        .filter(|op| op.meta.uid != member.meta.uid && !op.is_dormant());
    others.any(|other| match member.spec.action {
        // An undo takes a replica over from the operation that broke it.
        Action::Restore => other.phase().holds_replica(),
        _ => other.is_open(),
    })
}

fn is_down(world: &World, operation: &Operation) -> bool {
    let (namespace, name) = (&operation.meta.namespace, &operation.spec.pod);
    let pod = world.get::<Pod>(namespace, name);
    owner::by_pod_name(world, namespace, name).is_some()
        && !pod.is_some_and(|pod| world.is_healthy(pod))
}

/// Broken replicas go first, since they would use up the budget of the others, and the primary last.
/// Otherwise the lowest ordinal goes first: an OrderedReady StatefulSet recreates a pod only while
/// those below it are Ready.
pub fn sort<T: Borrow<Operation>>(world: &World, operations: &mut [T]) {
    let pod_of = |op: &T| world.get::<Pod>(&op.borrow().meta.namespace, &op.borrow().spec.pod);
    let policy = (operations.iter().find_map(pod_of)).map(|pod| defaults::or_policy_of(world, pod));
    let roles = policy.as_deref().map(|policy| {
        world.depend_on(policy);
        Roles::of(world, policy, &Group::of(world, policy))
    });
    operations.sort_by_cached_key(|op| {
        let (op, pod) = (op.borrow(), &op.borrow().spec.pod);
        let is_primary = roles
            .as_ref()
            .is_some_and(|roles| roles.primary(pod).is_some());
        (
            !is_down(world, op),
            is_primary,
            words::by_ordinal(pod).1,
            pod.clone(),
        )
    });
}

/// Fails with WaitingForTurn or Paused.
pub fn check_turn(world: &World, operation: &Operation) -> Result<(), Verdict> {
    Roll::of(world, operation).map_or(Ok(()), |roll| roll.check(operation))
}

/// Why an operation that has not started never will.
pub fn why_stopped(world: &World, operation: &Operation) -> Option<Verdict> {
    let roll = Roll::of(world, operation)?;
    let why = roll
        .why_stopped()
        .filter(|_| operation.is_pinned() && !roll.is_active(operation))?;
    Some(Verdict::new(
        Reason::RollStopped,
        format!("{why}; nothing was deleted"),
    ))
}

/// Whether pruning the operation would stop a roll.
pub fn is_awaited(world: &World, operation: &Operation) -> bool {
    let has_open_member = |roll: Roll| roll.members.iter().any(|op| op.is_open());
    // Not recorded, or each pruned member would queue and read all the others. None ever reopens.
    record::record(|| Roll::of(world, operation).is_some_and(has_open_member)).0
}
