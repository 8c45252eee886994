//! Finds the roles of a policy's pods without scanning the namespace.

use std::collections::{BTreeMap, BTreeSet};

use super::label_index::selector_of;
use super::storage_index::StorageIndex;
use crate::operation::{Group, Roles};
use crate::world::views::{Pod, Policy, Service};
use crate::world::{Kind, Text, World};

pub struct RoleFinder<'a> {
    index: &'a StorageIndex<'a>,
    /// The Services that select each pod, keyed by the pod's UID.
    services: BTreeMap<&'a Text, Vec<&'a Service>>,
}

impl<'a> RoleFinder<'a> {
    pub fn new(index: &'a StorageIndex<'a>) -> Self {
        let mut services: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for service in index.world.all::<Service>(index.namespace) {
            let selector = selector_of(service.selector.iter());
            if !selector.is_empty() {
                for pod in index.pods.matching(&service.meta.namespace, &selector) {
                    services.entry(&pod.meta.uid).or_default().push(service);
                }
            }
        }
        Self { index, services }
    }

    /// `pods` are those that the policy selects.
    pub fn with_roles<T>(
        &self,
        policy: &Policy,
        pods: &[&Pod],
        ask: impl FnOnce(&Roles) -> T,
    ) -> T {
        let world = self.subset(&policy.meta.namespace, pods);
        ask(&Roles::of(&world, policy, &Group::of(&world, policy)))
    }

    /// A world with only the objects that determine the roles of these pods.
    fn subset(&self, namespace: &str, pods: &[&Pod]) -> World {
        let mut names = BTreeSet::new();
        for pod in pods {
            names.insert((Kind::Pod, namespace, &pod.meta.name));
            names.extend(pod.claims.iter().map(|pvc| (Kind::Claim, namespace, pvc)));
            names.extend(pod.node.iter().map(|node| (Kind::Node, "", node)));
            let owner = pod.meta.owner.iter();
            names.extend(owner.map(|owner| (Kind::StatefulSet, namespace, &owner.name)));
            let services = self.services.get(&pod.meta.uid).into_iter().flatten();
            names.extend(services.map(|service| (Kind::Service, namespace, &service.meta.name)));
        }
        let mut world = World::default();
        for (kind, namespace, name) in names {
            if let Some(object) = self.index.world.object(kind, namespace, name) {
                world.put(object.clone());
            }
        }
        world
    }
}
