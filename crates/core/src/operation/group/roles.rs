//! Which replicas of a group belong together, which are primaries, and how reseat knows.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use super::Group;
use super::copies::{Contents, contents};
use super::peers::Peers;
use super::shards::{Shards, owner_by_name, owner_name};
use crate::world::World;
use crate::world::views::{Operation, Pod, Policy};
use reseat_api::{Selector, Shard};

pub struct Roles<'a> {
    /// By replica name.
    pub(super) primaries: BTreeMap<&'a str, Evidence<'a>>,
    shards: Shards<'a>,
}

pub(super) type Primaries<'a> = Vec<(&'a Pod, Evidence<'a>)>;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Evidence<'a> {
    Selector(&'a Selector),
    Label(&'a str, &'a str),
    Service(&'a str),
    /// It was marked before it went down or lost its label, and no other replica has taken over.
    LastSeen,
    /// The group has roles, nobody is marked as its primary, and this replica is down.
    NoOther,
}

impl<'a> Roles<'a> {
    pub fn of(world: &'a World, policy: &'a Policy, group: &Group<'a>) -> Self {
        let mut found = find_primaries(world, policy, group, owner_name);
        let shards = Shards::of(world, policy, group, &found);
        if shards.span_owners() {
            found = find_primaries(world, policy, group, |pod| shards.name_of(owner_name(pod)));
        }
        let known = &policy.status.primaries;
        let failed_over: BTreeSet<&str> = (found.iter())
            .filter(|(pod, evidence)| {
                evidence.is_certain() && known.iter().all(|name| pod.meta.name != *name)
            })
            .map(|(pod, _)| shards.name_of(owner_name(pod)))
            .collect();
        // Between a pod's deletion and its successor only the name is known.
        let missing = known.iter().filter(|name| {
            group.outages.contains_key(*name)
                && world.get::<Pod>(&policy.meta.namespace, name).is_none()
                && !failed_over.contains(shards.name_of(owner_by_name(name)))
        });
        let primaries = (found.iter())
            .map(|&(pod, evidence)| (&*pod.meta.name, evidence))
            .chain(missing.map(|name| (&**name, Evidence::LastSeen)))
            .collect();
        Self { primaries, shards }
    }

    /// A name that is the same for all pods that may be copies of each other.
    pub fn shard_of<'s>(&'s self, pod: &'s Pod) -> &'s str {
        self.shards.name_of(owner_name(pod))
    }

    /// Whether they are different replicas of one owner, or one primary is known to serve both.
    pub fn are_peers(&self, pod: &Pod, other: &Pod) -> bool {
        pod.meta.name != other.meta.name && self.shard_of(pod) == self.shard_of(other)
    }

    /// The same for an operation's replica, whose pod may be gone.
    pub fn is_peer_of(&self, operation: &Operation, pod: &Pod) -> bool {
        let replica = operation.replica();
        let owner = (operation.status.owner.as_ref())
            .map_or_else(|| owner_by_name(replica), |owner| &owner.name);
        pod.meta.name != replica && self.shard_of(pod) == self.shards.name_of(owner)
    }

    /// Whether a replica, which may have no pod, is in the same shard as `pod`.
    pub fn is_in_shard_of(&self, world: &World, pod: &Pod, replica: &str) -> bool {
        let owner = (world.get::<Pod>(&pod.meta.namespace, replica))
            .map_or_else(|| owner_by_name(replica), owner_name);
        self.shard_of(pod) == self.shards.name_of(owner)
    }

    /// What the policy's status has to remember.
    pub fn shards(&self) -> Vec<Shard> {
        self.shards.to_status()
    }

    /// Why this replica counts as a primary, if it does.
    pub fn primary(&self, replica: &str) -> Option<Evidence<'a>> {
        self.primaries.get(replica).copied()
    }

    /// The replicas that are marked as primaries, or were when last seen.
    pub fn known_primaries(&self) -> Vec<String> {
        let known = self
            .primaries
            .iter()
            .filter(|(_, evidence)| evidence.is_certain());
        known.map(|(name, _)| name.to_string()).collect()
    }
}

/// Looks for a primary among the pods of each shard that have the same kind of data.
fn find_primaries<'a>(
    world: &'a World,
    policy: &'a Policy,
    group: &Group<'a>,
    shard_of: impl Fn(&'a Pod) -> &'a str,
) -> Primaries<'a> {
    let has_disks = group.members.iter().any(|pod| !pod.claims.is_empty());
    let mut alike: BTreeMap<Vec<Contents>, Vec<&Pod>> = BTreeMap::new();
    for &pod in (group.members.iter()).filter(|pod| !has_disks || !pod.claims.is_empty()) {
        let mut data: Vec<_> = pod.claims.iter().map(|pvc| contents(pod, pvc)).collect();
        data.sort();
        alike.entry(data).or_default().push(pod);
    }
    let among = |pods| {
        Peers {
            world,
            policy,
            pods,
        }
        .primaries()
    };
    let mut found = Primaries::new();
    for pods in alike.into_values() {
        let mut shards: BTreeMap<&str, Vec<&Pod>> = BTreeMap::new();
        for &pod in &pods {
            shards.entry(shard_of(pod)).or_default().push(pod);
        }
        let is_sharded = shards.len() > 1;
        found.extend(shards.into_values().flat_map(among));
        // If a pod is alone in its shard, only the other shards' pods show that a Service selects it in
        // particular.
        if is_sharded {
            let is_by_service =
                |(_, evidence): &(_, Evidence)| matches!(evidence, Evidence::Service(_));
            found.extend(among(pods).into_iter().filter(is_by_service));
        }
    }
    found
}

impl Evidence<'_> {
    pub(super) fn is_certain(self) -> bool {
        self != Self::NoOther
    }

    pub fn source(self) -> &'static str {
        match self {
            Self::Selector(_) => "Selector",
            Self::Label(..) => "Label",
            Self::Service(_) => "Service",
            Self::LastSeen => "LastSeen",
            Self::NoOther => "NoOther",
        }
    }
}

/// Completes "db-0 is ...".
impl fmt::Display for Evidence<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Selector(selector) => {
                write!(f, "the primary, by the policy's selector {selector}")
            }
            Self::Label(key, value) => write!(f, "the primary, by its label {key}={value}"),
            Self::Service(name) => write!(f, "the primary, as Service {name} selects it alone"),
            Self::LastSeen => f.write_str("the last known primary, and no replica has taken over"),
            Self::NoOther => {
                f.write_str("perhaps the primary, as it is down and no other is marked")
            }
        }
    }
}

/// Healthy, or kept unready only by reseat's gate: leaving traffic must not change a pod's role.
pub fn is_up(world: &World, pod: &Pod) -> bool {
    let runs = pod.is_ready() || pod.is_gated_out() && pod.containers_ready && !pod.meta.deleting;
    runs && (world.node_of(pod)).is_some_and(|node| node.ready && !node.is_out_of_service())
}
