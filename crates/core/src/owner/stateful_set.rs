//! A StatefulSet: a replica is an ordinal, and its pod and PVCs always have the same names.

use std::ops::Range;

use super::{AnyWorkload, MOST_MISSING, Names, Templates, Workload};
use crate::world::views::{Claim, Pod, StatefulSet};
use crate::world::{Text, World};

pub struct Set<'a> {
    world: &'a World,
    namespace: Text,
    /// None: it is gone.
    set: Option<&'a StatefulSet>,
}

impl<'a> Set<'a> {
    pub fn new(world: &'a World, namespace: &Text, set: Option<&'a StatefulSet>) -> Self {
        Self {
            world,
            namespace: namespace.clone(),
            set,
        }
    }

    pub fn of(world: &'a World, set: &'a StatefulSet) -> AnyWorkload<'a> {
        world.depend_on(set);
        Box::new(Self::new(world, &set.meta.namespace, Some(set)))
    }

    /// Only an OrderedReady StatefulSet makes one pod wait for another.
    fn in_order(&self, ordinals: impl FnOnce(&StatefulSet) -> Range<u32>) -> Names<'a> {
        match self.set.filter(|set| set.ordered) {
            Some(set) => Box::new(ordinals(set).map(|ordinal| set.pod_name(ordinal))),
            None => Box::new(std::iter::empty()),
        }
    }
}

impl<'a> Workload<'a> for Set<'a> {
    fn has_replicas(&self) -> bool {
        true
    }

    fn keeps_names(&self) -> bool {
        true
    }

    fn is_own_claim(&self, pod: &Pod, claim: &Claim) -> bool {
        self.template_of(&pod.meta.name, &claim.meta.name).is_some()
    }

    fn template_of(&self, pod: &str, claim: &str) -> Option<&'a Claim> {
        self.set?.template_of(pod, claim)
    }

    fn templates(&self) -> Option<Templates<'a>> {
        self.set.map(Templates)
    }

    fn wants(&self, pod: &str) -> bool {
        self.set.is_some_and(|set| set.wants(pod))
    }

    fn why_no_successor(&self, pod: &str, _: usize) -> Option<&'static str> {
        (!self.wants(pod)).then_some("its StatefulSet was scaled down or deleted")
    }

    fn starts_before(&self, pod: &str) -> Names<'a> {
        self.in_order(|set| set.ordinals.start..set.ordinal_of(pod).unwrap_or(0))
    }

    fn starts_after(&self, pod: &str) -> Names<'a> {
        self.in_order(|set| {
            let own = set.ordinal_of(pod).unwrap_or(u32::MAX);
            own.saturating_add(1)..set.ordinals.end
        })
    }

    fn missing(&self) -> Vec<String> {
        let Some(set) = self.set else {
            return Vec::new();
        };
        let names = set.ordinals.clone().map(|ordinal| set.pod_name(ordinal));
        let absent = names.filter(|name| self.world.get::<Pod>(&self.namespace, name).is_none());
        absent.take(MOST_MISSING).collect()
    }

    fn pods(&self) -> Vec<&'a Pod> {
        let names = (self.set.into_iter())
            .flat_map(|set| set.ordinals.clone().map(|ordinal| set.pod_name(ordinal)));
        let mut absent = 0;
        (names.map(|name| self.world.get::<Pod>(&self.namespace, &name)))
            .take_while(|pod| {
                absent += usize::from(pod.is_none());
                absent <= MOST_MISSING
            })
            .flatten()
            .collect()
    }

    fn is_gone(&self) -> bool {
        self.set.is_none_or(|set| set.meta.deleting)
    }
}
