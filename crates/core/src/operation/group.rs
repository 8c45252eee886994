//! A policy's replica group: how large it should be, and which replicas are not there to count on.

use std::collections::{BTreeMap, BTreeSet};

use crate::owner::{self, AnyWorkload, census};
use crate::world::views::{Operation, Pod, Policy};
use crate::world::{Kind, Read, World};
use reseat_api::HookStatus;

pub struct Group<'a> {
    pub members: Vec<&'a Pod>,
    /// How many replicas there should be.
    pub size: usize,
    /// By replica name.
    pub outages: BTreeMap<String, Outage>,
    pub owners: Vec<AnyWorkload<'a>>,
    /// Replicas that the policy does not select. They count only while they are down.
    unselected: Vec<&'a Pod>,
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
        let selected: Vec<&Pod> = (world.all::<Pod>(namespace))
            .filter(|pod| policy.selects(&pod.meta.labels))
            .collect();
        let owners = owner::of_group(world, policy, &selected);
        let unselected = owners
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
            unselected,
            policy,
        };
        // A StatefulSet lets go of a pod that loses its labels, and cannot create another of that name.
        let is_down = |pod: &&&Pod| !world.is_healthy(pod) || pod.meta.owner.is_none();
        for pod in group.unselected.iter().filter(is_down) {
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

    /// The other replicas that are Ready and in no operation.
    pub fn available_besides<'s>(&'s self, pod: &'s str) -> impl Iterator<Item = &'a Pod> + 's {
        let members = self.members.iter().copied();
        members.filter(move |peer| {
            peer.meta.name != pod && !self.outages.contains_key(&*peer.meta.name)
        })
    }

    /// No watch covers owners of arbitrary kinds, so their counts are read when they matter.
    pub fn read_scales(&self) -> Vec<Read> {
        let unwatched = self.owners.iter().filter(|owner| !owner.is_watched());
        unwatched.filter_map(|owner| owner.read()).collect()
    }

    /// After a restart, so that requests on the group's claims are not judged by names alone.
    pub fn read_unknown_rosters(&self) -> Vec<Read> {
        let is_unread = |it: &&AnyWorkload| it.keeps_names() && it.uncounted().is_some();
        (self.owners.iter().filter(is_unread))
            .filter_map(|it| it.read())
            .collect()
    }

    pub fn read_all(&self) -> Vec<Read> {
        let (namespace, selector) = (
            self.policy.meta.namespace.clone(),
            self.policy.spec.selector.clone(),
        );
        let mut reads: Vec<Read> = self
            .owners
            .iter()
            .filter_map(|owner| owner.read())
            .collect();
        for pod in &self.unselected {
            reads.push(Read::of(*pod));
            reads.extend(pod.node.iter().map(|node| Read::one(Kind::Node, "", node)));
        }
        reads.push(match self.owners.iter().all(|owner| owner.is_watched()) {
            true => Read::Selected(Kind::Pod, namespace, selector),
            // For these owners a claim is the pod's own only if no pod at all shares it.
            false => Read::All(Kind::Pod, namespace),
        });
        reads
    }
}

/// Job pods are no replicas, and neither is a pod whose owner no longer wants it.
fn is_replica(world: &World, pod: &Pod) -> bool {
    let is_live = !pod.meta.deleting && !pod.is_finished();
    let owner = owner::of(world, pod);
    // A set that was created again adopts no pod that is terminating.
    let is_awaited = || owner::by_pod_name(world, &pod.meta.namespace, &pod.meta.name).is_some();
    owner.has_replicas() && (is_live || owner.wants(&pod.meta.name) || is_awaited())
}

/// The operations that are under way and have no slot, because the policy was created again.
pub fn without_slot<'a>(
    world: &'a World,
    policy: &'a Policy,
) -> impl Iterator<Item = &'a Operation> {
    (world.all::<Operation>(&policy.meta.namespace)).filter(|op| {
        op.phase().is_under_way() && policy.meta.name == op.status.policy && !policy.has_slot(op)
    })
}

/// A policy that reseat has yet to report on may stand in for one that had slots. Only the
/// operations can tell.
pub fn read_lost_slots(policy: &Policy) -> Option<Read> {
    (policy.status.conditions.is_empty())
        .then(|| Read::all(Kind::Operation, &policy.meta.namespace))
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
    let acted = (world.all::<Operation>(namespace))
        .filter(|op| op.has_work_left() && policy.meta.name == op.status.policy)
        .filter(|op| op.has_acted() || op.status.hooks.iter().any(HookStatus::is_running));
    let started = without_slot(world, policy).chain(acted);
    slots.chain(started.map(Operation::replica)).collect()
}
