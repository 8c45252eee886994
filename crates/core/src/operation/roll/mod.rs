//! A roll is one operation for each replica, all created at once, so that it needs no client. They
//! go one at a time whatever the budget, and the first that fails stops the rest.
//!
//! Who is next is judged anew at each step. All others are dormant: their status does not change, and
//! nothing wakes them, so a step costs the same writes in a roll of any size.

mod chain;

use super::consent::Consent;
use super::group::Group;
use super::roles::Roles;
use crate::owner;
use crate::world::views::{Operation, Pod, Policy, split_ordinal};
use crate::world::{Kind, Read, Text, Verdict, World, words};
use reseat_api::{Action, Phase, Reason, RollMember, keys};

/// Whether it has ended in a way that lets its roll go on.
pub fn has_passed(operation: &Operation) -> bool {
    // A replica that was scaled away says nothing against the others.
    let is_scaled_away = operation.status.committed_at.is_some()
        && operation.status.reason == Reason::NoSuccessorDue.as_str();
    operation.phase() == Phase::Succeeded || is_scaled_away || is_skipped(operation)
}

/// Whether its claims are to be kept or have been replaced by someone else, or its replica is gone.
pub fn is_skipped(operation: &Operation) -> bool {
    let reason = Reason::parse(&operation.status.reason);
    operation.spec.roll.is_some()
        && operation.spec.action != Action::Restore
        && operation.copy().is_none()
        && matches!(
            reason,
            Some(Reason::KeepAnnotation | Reason::ClaimChanged | Reason::NoSuccessorDue)
        )
        && operation.phase() == Phase::Refused
}

/// One that has not started may wait for long, so it stands in no other operation's way.
pub fn makes_way(policy: &Policy, operation: &Operation) -> bool {
    operation.spec.roll.is_some()
        && operation.phase() == Phase::Queued
        && !policy.has_slot(operation)
}

pub struct Roll<'a> {
    world: &'a World,
    size: usize,
    pub members: Vec<&'a Operation>,
}

impl<'a> Roll<'a> {
    pub fn of(world: &'a World, operation: &Operation) -> Option<Self> {
        let RollMember { run, size } = operation.spec.roll.as_ref()?;
        let is_member = |it: &&Operation| it.spec.roll.as_ref().is_some_and(|it| it.run == *run);
        Some(Self {
            world,
            size: *size as usize,
            members: world
                .all(&operation.meta.namespace)
                .filter(is_member)
                .collect(),
        })
    }

    pub fn is_whole(&self) -> bool {
        self.members.len() >= self.size
    }

    pub fn has_begun(&self) -> bool {
        (self.members.iter()).any(|it| {
            self.is_at_work(it)
                || it.phase() == Phase::Succeeded
                || it.status.committed_at.is_some()
        })
    }

    pub fn is_paused(&self) -> bool {
        (self.members.iter()).any(|it| it.meta.annotations.has(keys::ROLL_PAUSED))
    }

    /// The operation that has stopped the roll.
    fn failure(&self) -> Option<&'a Operation> {
        let failed = self
            .members
            .iter()
            .copied()
            .filter(|it| !it.is_open() && !has_passed(it));
        failed.min_by_key(|it| it.status.reason == Reason::RollStopped.as_str())
    }

    fn why_stopped(&self) -> Option<String> {
        match self.failure() {
            Some(failed) => Some(format!(
                "operation {} in its roll did not succeed",
                failed.meta.name
            )),
            None => (!self.is_whole() && self.has_begun())
                .then(|| "an operation of its roll was deleted".into()),
        }
    }

    fn has_slot(&self, member: &Operation) -> bool {
        let policy = self
            .world
            .get::<Policy>(&member.meta.namespace, &member.status.policy);
        policy.is_some_and(|it| it.has_slot(member))
    }

    /// One whose action has run counts against the budget, so no other could go before it.
    fn is_at_work(&self, member: &Operation) -> bool {
        member.is_open()
            && (member.phase() != Phase::Queued || self.has_slot(member) || member.has_acted())
    }

    /// The queued operations that may start now.
    fn next(&self) -> Vec<&'a Operation> {
        let world = self.world;
        let is_free = |it: &&Operation| {
            let replica = Text::from(&it.spec.pod);
            let mut others = world.operations_on(&it.meta.namespace, &replica);
            // An undo takes a replica over from the operation that broke it.
            let is_in_the_way = |other: &Operation| match it.spec.action {
                Action::Restore => other.phase().holds_replica(),
                _ => other.is_open(),
            };
            others.all(|other| {
                other.meta.uid == it.meta.uid || other.is_dormant() || !is_in_the_way(other)
            })
        };
        let queued = || {
            (self.members.iter().copied())
                .filter(|it| it.phase() == Phase::Queued && self.is_whole())
        };
        // Replicas that are down may turn Ready only together, once a quorum of them is restored.
        let remedies: Vec<&Operation> = queued()
            .filter(|it| it.spec.action == Action::Restore && is_down(world, it))
            .collect();
        if !remedies.is_empty() || self.members.iter().any(|it| self.is_at_work(it)) {
            return remedies;
        }
        let mut queued: Vec<&Operation> = queued().collect();
        sort(world, &mut queued);
        // The primary waits for a replica that someone else is busy with.
        let last = queued.last().copied().filter(|_| queued.len() > 1);
        let first = queued.iter().copied().find(is_free);
        Vec::from_iter(first.filter(|it| last.is_none_or(|last| last.meta.uid != it.meta.uid)))
    }

    /// The dormant operations that have something to do.
    pub fn due(&self) -> Vec<&'a Operation> {
        let mut due = match self.why_stopped() {
            Some(_) => self.members.clone(),
            None => self.next(),
        };
        due.retain(|it| it.is_dormant());
        due
    }

    fn check(&self, operation: &Operation) -> Result<(), Verdict> {
        let is_it = |other: &&Operation| other.meta.uid == operation.meta.uid;
        let has_turn = match self.is_at_work(operation) {
            // Two leaders may each have begun a copy. The slot is a compare-and-swap.
            true => {
                self.has_slot(operation)
                    || !(self.members.iter()).any(|it| it.is_open() && self.has_slot(it))
            }
            false => self.next().iter().any(is_it),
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
                "its roll is paused; to lift that: reseat resume sts/{set} -n {}",
                operation.meta.namespace
            );
            return Err(Verdict::new(Reason::Paused, message));
        }
        Ok(())
    }
}

fn is_wanted(world: &World, operation: &Operation) -> bool {
    owner::by_pod_name(world, &operation.meta.namespace, &operation.spec.pod).is_some()
}

fn is_down(world: &World, operation: &Operation) -> bool {
    let pod = world.get::<Pod>(&operation.meta.namespace, &operation.spec.pod);
    is_wanted(world, operation) && !pod.is_some_and(|it| world.is_healthy(it))
}

/// Broken replicas go first, since they would use up the budget of the others, and the primary last.
/// Otherwise the lowest ordinal leads: an OrderedReady set recreates a pod only while those below it
/// are Ready.
pub fn sort<T: std::borrow::Borrow<Operation>>(world: &World, operations: &mut [T]) {
    let pod_of = |it: &T| world.get::<Pod>(&it.borrow().meta.namespace, &it.borrow().spec.pod);
    let consent =
        (operations.iter().find_map(pod_of)).and_then(|pod| Consent::of(world, &pod.meta));
    let roles = consent.map(|it| Roles::of(world, it.policy, &Group::of(world, it.policy)));
    operations.sort_by_cached_key(|it| {
        let (it, pod) = (it.borrow(), &it.borrow().spec.pod);
        let is_primary = roles
            .as_ref()
            .is_some_and(|roles| roles.primary(pod).is_some());
        (
            !is_down(world, it),
            is_primary,
            words::by_ordinal(pod).1,
            pod.clone(),
        )
    });
}

/// Fails with WaitingForTurn or Paused.
pub fn check_turn(world: &World, operation: &Operation) -> Result<(), Verdict> {
    Roll::of(world, operation)
        .map_or_else(|| chain::check(world, operation), |it| it.check(operation))
}

/// Why an operation that has not started never will.
pub fn why_stopped(world: &World, operation: &Operation) -> Option<Verdict> {
    let Some(roll) = Roll::of(world, operation) else {
        return chain::check(world, operation)
            .err()
            .filter(|it| it.reason == Reason::RollStopped);
    };
    let why = roll
        .why_stopped()
        .filter(|_| operation.is_pinned() && !roll.is_at_work(operation))?;
    Some(Verdict::new(
        Reason::RollStopped,
        format!("{why}; nothing was deleted"),
    ))
}

/// What the answers above depend on.
pub fn read(world: &World, operation: &Operation) -> Option<Read> {
    let Some(roll) = Roll::of(world, operation) else {
        return chain::read_awaited(operation);
    };
    let all = || Read::all(Kind::Operation, &operation.meta.namespace);
    (operation.is_pinned() && !operation.spec.cancel)
        .then(|| roll.failure().map_or_else(all, Read::of))
}

/// Whether pruning the operation would stop a roll.
pub fn is_awaited(world: &World, operation: &Operation) -> bool {
    Roll::of(world, operation).map_or_else(
        || chain::is_awaited(world, operation),
        |roll| roll.members.iter().any(|it| it.is_open()),
    )
}
