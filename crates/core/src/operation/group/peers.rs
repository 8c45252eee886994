//! Finding the primary among the replicas of one shard that hold the same kind of data.

use std::collections::{BTreeMap, BTreeSet};

use super::labels::{Role, role_in, role_named};
use super::roles::{Evidence, Primaries, is_up};
use crate::world::views::{Pod, Policy, Service, StatefulSet};
use crate::world::{Pairs, World};
use reseat_api::Selector;

pub struct Peers<'a> {
    pub world: &'a World,
    pub policy: &'a Policy,
    pub pods: Vec<&'a Pod>,
}

impl<'a> Peers<'a> {
    pub fn primaries(&self) -> Primaries<'a> {
        let spec = &self.policy.spec.primary;
        let mut primaries = match &spec.selector {
            Some(selector) => self.by_selector(selector),
            None if spec.guess => Some(self.by_labels())
                .filter(|found| !found.is_empty())
                .unwrap_or_else(|| self.by_services()),
            None => return Vec::new(),
        };
        let marked: Vec<&Pod> = primaries.iter().map(|(pod, _)| *pod).collect();
        if self.only_one_up(&marked).is_some() {
            return primaries;
        }
        // A pod that is recreated, as after the loss of its node, comes without its role's label.
        let is_vacant =
            marked.is_empty() && (spec.selector.is_some() || self.pods.iter().any(is_replica));
        for &pod in &self.pods {
            if marked.iter().any(|other| other.meta.uid == pod.meta.uid) {
                continue;
            }
            let was_primary =
                (self.policy.status.primaries.iter()).any(|name| pod.meta.name == *name);
            let (is_down, may_lead) = (!is_up(self.world, pod), is_vacant && !is_replica(&pod));
            // It may turn Ready before it has that label again.
            if was_primary && (is_down || may_lead && self.pods.len() > 1) {
                primaries.push((pod, Evidence::LastSeen));
            } else if is_down && may_lead {
                primaries.push((pod, Evidence::NoOther));
            }
        }
        primaries
    }

    fn by_selector(&self, selector: &'a Selector) -> Primaries<'a> {
        let matched = self.carriers(|labels| selector.matches(|key| labels.get(key)));
        (self.without_stale(matched).into_iter())
            .map(|pod| (pod, Evidence::Selector(selector)))
            .collect()
    }

    fn by_labels(&self) -> Primaries<'a> {
        let labels = self.pods.iter().flat_map(|pod| pod.meta.labels.iter());
        let labels: BTreeSet<(&str, &str)> = labels
            .filter(|(key, value)| role_in(key, value) == Some(Role::Primary))
            .collect();
        let mut found = BTreeMap::new();
        for (key, value) in labels {
            for pod in self.singled_out(|labels| labels.get(key) == Some(value)) {
                (found.entry(&pod.meta.name)).or_insert((pod, Evidence::Label(key, value)));
            }
        }
        found.into_values().collect()
    }

    /// Some charts give every pod a Service of its own, so there only a Service's name can tell.
    fn by_services(&self) -> Primaries<'a> {
        if self.pods.len() < 2 {
            return Vec::new();
        }
        let services = self.world.all::<Service>(&self.policy.meta.namespace);
        let own: Vec<(&Pod, &Service)> = services
            .filter(|service| role_named(&service.meta.name) != Some(Role::Replica))
            .filter_map(
                |service| match self.singled_out(|labels| service.selects(labels))[..] {
                    [pod] if !is_replica(&pod) => Some((pod, service)),
                    _ => None,
                },
            )
            .collect();
        let named =
            (own.iter()).find(|(_, service)| role_named(&service.meta.name) == Some(Role::Primary));
        let sole = (own.first())
            .filter(|(first, _)| own.iter().all(|(pod, _)| pod.meta.uid == first.meta.uid));
        (named.or(sole).into_iter())
            .map(|&(pod, service)| (pod, Evidence::Service(&service.meta.name)))
            .collect()
    }

    fn carriers(&self, has_mark: impl Fn(&Pairs) -> bool) -> Vec<&'a Pod> {
        let pods = self.pods.iter().copied();
        pods.filter(|pod| has_mark(&pod.meta.labels)).collect()
    }

    /// The pods that have a label or match a Service. None if all replicas do, since that identifies no
    /// primary.
    fn singled_out(&self, has_mark: impl Fn(&Pairs) -> bool) -> Vec<&'a Pod> {
        let carriers = self.carriers(&has_mark);
        // The pod template also covers pods that are missing at the moment.
        let sets: BTreeMap<_, &StatefulSet> = (carriers.iter())
            .filter_map(|pod| {
                (self.world).stateful_set(&pod.meta.namespace, pod.meta.owner.as_ref()?)
            })
            .filter(|set| has_mark(&set.pod_template.meta.labels))
            .map(|set| (&set.meta.uid, set))
            .collect();
        let marks_several = |set: &&StatefulSet| {
            let mut pods = (self.pods.iter()).filter(|pod| pod.meta.is_owned_by(&set.meta.uid));
            set.ordinals.len() > 1 && pods.all(|pod| has_mark(&pod.meta.labels))
        };
        if sets.values().any(marks_several) || sets.len() > 1 && sets.len() == self.pods.len() {
            return Vec::new();
        }
        let carriers = self.without_stale(carriers);
        // During a switchover, both of two replicas may have the label.
        match carriers.len() == self.pods.len() && carriers.len() > 2 {
            true => Vec::new(),
            false => carriers,
        }
    }

    /// A pod that is down cannot remove its own label after a failover.
    fn without_stale(&self, carriers: Vec<&'a Pod>) -> Vec<&'a Pod> {
        self.only_one_up(&carriers)
            .map_or(carriers, |pod| vec![pod])
    }

    /// Several primaries that are up belong to different shards, so none has replaced one that is down.
    fn only_one_up(&self, pods: &[&'a Pod]) -> Option<&'a Pod> {
        let mut up = pods.iter().copied().filter(|pod| is_up(self.world, pod));
        up.next().filter(|_| up.next().is_none())
    }
}

fn is_replica(pod: &&Pod) -> bool {
    (pod.meta.labels.iter()).any(|(key, value)| role_in(key, value) == Some(Role::Replica))
}
