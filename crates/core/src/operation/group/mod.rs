//! A policy's replica group: how large it should be, and which replicas are down or primaries.

pub mod copies;
mod labels;
mod peers;
pub mod roles;
mod shards;
#[cfg(test)]
mod tests;

pub use labels::{Role, role_in};

use std::collections::{BTreeMap, BTreeSet};

use crate::owner::{self, AnyWorkload, census};
use crate::world::views::{Operation, Pod, Policy};
use crate::world::{Read, World, record};
use reseat_api::HookStatus;

pub struct Group<'a> {
    pub members: Vec<&'a Pod>,
    /// How many replicas there should be.
    pub size: usize,
    /// By replica name.
    pub outages: BTreeMap<String, Outage>,
    pub owners: Vec<AnyWorkload<'a>>,
    pub policy: &'a Policy,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Outage {
    Unready,
    Missing,
    Unselected,
    InOperation,
}

impl Outage {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Unready => "unready",
            Self::Missing => "missing",
            Self::Unselected => "out of service and lacks the group's labels",
            Self::InOperation => "in an operation",
        }
    }
}

impl<'a> Group<'a> {
    pub fn of(world: &'a World, policy: &'a Policy) -> Self {
        let namespace = &policy.meta.namespace;
        let selected: Vec<&Pod> = (world.pods_matching(namespace, &policy.spec.selector))
            .filter(|pod| policy.selects(&pod.meta.labels))
            .collect();
        let owners = owner::of_group(world, policy, &selected);
        // Replicas that the policy does not select count only while they are down.
        let unselected: Vec<&Pod> = owners
            .iter()
            .flat_map(|owner| owner.pods())
            .filter(|pod| !policy.selects(&pod.meta.labels))
            .collect();
        let members: Vec<&Pod> = selected
            .into_iter()
            .filter(|pod| is_replica(world, pod))
            .collect();
        let unready = members.iter().filter(|pod| !world.is_healthy(pod));
        let mut group = Self {
            size: members.len(),
            outages: unready
                .map(|pod| (pod.meta.name.to_string(), Outage::Unready))
                .collect(),
            members,
            owners,
            policy,
        };
        // A StatefulSet orphans a pod that loses its labels, and cannot create another of that name.
        let is_down = |pod: &&&Pod| !world.is_healthy(pod) || pod.meta.owner.is_none();
        for pod in unselected.iter().filter(is_down) {
            group.size += 1;
            group
                .outages
                .insert(pod.meta.name.to_string(), Outage::Unselected);
        }
        let missing = |owner: &AnyWorkload| match owner.uncounted() {
            Some(uncounted) => census::missing(world, policy, uncounted),
            None => owner.missing(),
        };
        for name in group.owners.iter().flat_map(missing) {
            group.size += 1;
            group.outages.insert(name, Outage::Missing);
        }
        for name in in_operation(world, policy) {
            group.outages.insert(name.into(), Outage::InOperation);
        }
        group
    }

    pub fn budget(&self) -> usize {
        self.policy.spec.budget(self.size)
    }

    pub fn outages_besides<'s>(&'s self, pod: &'s str) -> impl Iterator<Item = (&'s str, Outage)> {
        let others = self.outages.iter().filter(move |(name, _)| *name != pod);
        others.map(|(name, outage)| (&**name, *outage))
    }

    /// The other replicas that do not serve. One whose own operation has not stopped it yet still does.
    pub fn down_besides(&self, world: &World, pod: &str) -> Vec<String> {
        let serves = |name: &str| {
            (self.members.iter()).any(|peer| peer.meta.name == name && world.is_healthy(peer))
        };
        (self.outages_besides(pod))
            .filter(|(name, _)| !serves(name))
            .map(|(name, _)| name.into())
            .collect()
    }

    /// The other replicas that are Ready and in no operation.
    pub fn available_besides<'s>(&'s self, pod: &'s str) -> impl Iterator<Item = &'a Pod> + 's {
        let members = self.members.iter().copied();
        members.filter(move |peer| {
            peer.meta.name != pod && !self.outages.contains_key(&*peer.meta.name)
        })
    }

    /// The reads of the owners that no watch covers.
    pub fn scale_reads(world: &World, policy: &Policy) -> Vec<Read> {
        record::record(|| Group::of(world, policy)).1.polls
    }
}

/// A Job's pod is not a replica, and neither is a pod whose owner no longer wants it.
fn is_replica(world: &World, pod: &Pod) -> bool {
    let is_live = !pod.meta.deleting && !pod.is_finished();
    let owner = owner::of(world, pod);
    // A recreated StatefulSet does not adopt a terminating pod.
    let is_awaited = || owner::by_pod_name(world, &pod.meta.namespace, &pod.meta.name).is_some();
    owner.has_replicas() && (is_live || owner.wants(&pod.meta.name) || is_awaited())
}

/// The operations that are under way and have no slot, because the policy was created again.
pub fn without_slot<'a>(
    world: &'a World,
    policy: &'a Policy,
) -> impl Iterator<Item = &'a Operation> {
    (world.operations_of(policy)).filter(|op| op.phase().is_under_way() && !policy.has_slot(op))
}

/// A slot counts until its operation is known to be over. An action counts without one, until the
/// operation has ended and its OnCancel hooks have passed.
fn in_operation<'a>(world: &'a World, policy: &'a Policy) -> BTreeSet<&'a str> {
    let namespace = &policy.meta.namespace;
    let slots = policy.status.slots.iter().filter_map(|slot| {
        match world.exact::<Operation>(namespace, &slot.operation, &slot.uid) {
            Some(operation) => operation.is_open().then(|| operation.replica()),
            None => Some(&*slot.pod),
        }
    });
    let acted = (world.operations_of(policy))
        .filter(|op| op.has_work_left())
        .filter(|op| op.has_acted() || op.status.hooks.iter().any(HookStatus::is_running));
    let started = without_slot(world, policy).chain(acted);
    slots.chain(started.map(Operation::replica)).collect()
}
