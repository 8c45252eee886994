//! Which owners hold the same data. Each is a shard by itself, unless one primary is known to serve
//! several StatefulSets.
//!
//! A shard whose primary has stepped down looks like a replica of another shard's primary. So the
//! policy's status remembers the shards, and two that have each had a primary are never merged.

use std::collections::{BTreeMap, BTreeSet};

use super::Group;
use super::labels::{Role, role_in};
use super::roles::{Primaries, is_up};
use crate::world::views::{Pod, Policy, StatefulSet, split_ordinal};
use crate::world::{Pairs, World};
use reseat_api::Shard;

/// The name of the pod's owner. A StatefulSet that is being recreated has left its pods without one.
pub fn owner_name(pod: &Pod) -> &str {
    match &pod.meta.owner {
        Some(owner) => &owner.name,
        None => owner_by_name(&pod.meta.name),
    }
}

/// The same for a replica without a pod: `db-0`, or "replica 1 of Cluster db".
pub fn owner_by_name(replica: &str) -> &str {
    match (replica.rsplit_once(' '), split_ordinal(replica)) {
        (Some((_, owner)), _) | (None, Some((owner, _))) => owner,
        (None, None) => replica,
    }
}

/// The StatefulSets that have or have had a primary, with those that it serves.
#[derive(Default)]
pub struct Shards<'a> {
    /// For each StatefulSet, the one that gives its shard its name.
    shard_of: BTreeMap<&'a str, &'a str>,
}

impl<'a> Shards<'a> {
    /// `primaries` were found in each owner separately.
    pub fn of(
        world: &'a World,
        policy: &'a Policy,
        group: &Group<'a>,
        primaries: &Primaries<'a>,
    ) -> Self {
        let sets = stateful_sets(world, policy, group);
        let spec = &policy.spec.primary;
        if sets.len() < 2 || spec.selector.is_none() && !spec.guess {
            return Self::default();
        }
        let mut shards = Self::default();
        for shard in &policy.status.shards {
            let names = shard.stateful_sets.iter().map(String::as_str);
            shards.add(names.filter(|name| sets.contains_key(name)).collect());
        }
        // For each StatefulSet with a primary, whether that is up.
        let mut leaders: BTreeMap<&str, bool> = BTreeMap::new();
        for (pod, _) in (primaries.iter()).filter(|(_, evidence)| evidence.is_certain()) {
            if sets.contains_key(owner_name(pod)) {
                *leaders.entry(owner_name(pod)).or_default() |= is_up(world, pod);
            }
        }
        shards.split(&leaders);
        for &leader in leaders.keys() {
            shards.shard_of.entry(leader).or_insert(leader);
        }
        // A StatefulSet with no known role may be a second shard, and the other replicas may belong to it.
        let is_placed = |(name, set): (&&str, &Option<&StatefulSet>)| {
            shards.shard_of.contains_key(name)
                || set.is_some_and(|set| has_only_replicas(world, policy, set))
        };
        let count = shards.shard_of.values().collect::<BTreeSet<_>>().len();
        if count == 1 && !leaders.is_empty() && sets.iter().all(is_placed) {
            shards.add(sets.into_keys().collect());
        }
        shards
    }

    fn add(&mut self, sets: Vec<&'a str>) {
        self.shard_of.extend(sets.iter().map(|&set| (set, sets[0])));
    }

    /// Forgets a shard in which two StatefulSets each have a primary that is up.
    fn split(&mut self, leaders: &BTreeMap<&'a str, bool>) {
        let mut counts: BTreeMap<&str, usize> = BTreeMap::new();
        for (leader, _) in leaders.iter().filter(|(_, is_up)| **is_up) {
            *counts.entry(self.name_of(leader)).or_default() += 1;
        }
        (self.shard_of).retain(|_, shard| counts.get(shard).is_none_or(|count| *count < 2));
    }

    /// The same for all owners in one shard.
    pub fn name_of<'s>(&self, owner: &'s str) -> &'s str
    where
        'a: 's,
    {
        self.shard_of.get(owner).copied().unwrap_or(owner)
    }

    pub fn span_owners(&self) -> bool {
        self.shard_of.iter().any(|(set, shard)| set != shard)
    }

    pub fn to_status(&self) -> Vec<Shard> {
        let mut shards: BTreeMap<&str, Shard> = BTreeMap::new();
        for (set, shard) in &self.shard_of {
            let sets = &mut shards.entry(shard).or_default().stateful_sets;
            sets.push(set.to_string());
        }
        shards.into_values().collect()
    }
}

/// The group's StatefulSets with PVCs, by name. None: it is being recreated, and only its pods are left.
fn stateful_sets<'a>(
    world: &'a World,
    policy: &Policy,
    group: &Group<'a>,
) -> BTreeMap<&'a str, Option<&'a StatefulSet>> {
    let orphans =
        (group.members.iter()).filter(|pod| pod.meta.owner.is_none() && !pod.claims.is_empty());
    let sets = (group.owners.iter())
        .filter_map(|owner| world.get(&policy.meta.namespace, &owner.templates()?.owner().name))
        .filter(|set: &&StatefulSet| !set.claim_templates.is_empty());
    (orphans.map(|pod| (owner_name(pod), None)))
        .chain(sets.map(|set| (&*set.meta.name, Some(set))))
        .collect()
}

/// Whether its primary must be in another StatefulSet. Several pods that label themselves may be
/// about to elect one of their own.
fn has_only_replicas(world: &World, policy: &Policy, set: &StatefulSet) -> bool {
    let selector = policy.spec.primary.selector.as_ref();
    let says_replica = |labels: &Pairs| {
        let has_other_value =
            selector.is_some_and(|selector| selector.keys().all(|key| labels.has(key)));
        has_other_value
            || (labels.iter()).any(|(key, value)| role_in(key, value) == Some(Role::Replica))
    };
    let only_pod = (set.ordinals.len() == 1)
        .then(|| world.get::<Pod>(&set.meta.namespace, &set.pod_name(set.ordinals.start)))
        .flatten();
    let labels = only_pod.map_or(&set.pod_template.meta.labels, |pod| &pod.meta.labels);
    says_replica(labels)
        && !selector.is_some_and(|selector| selector.matches(|key| labels.get(key)))
}
