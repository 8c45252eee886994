//! A policy's roles, found without searching its whole namespace.

use std::collections::{BTreeMap, BTreeSet};

use super::estate::Estate;
use super::label_index::selector_of;
use crate::operation::{Group, Roles};
use crate::world::views::{Pod, Policy, Service};
use crate::world::{Kind, Text, World};

pub struct RoleFinder<'a> {
    estate: &'a Estate<'a>,
    /// The Services that select each pod, by its UID.
    services: BTreeMap<&'a Text, Vec<&'a Service>>,
}

impl<'a> RoleFinder<'a> {
    pub fn new(estate: &'a Estate<'a>) -> Self {
        let mut services: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for service in estate.world.all::<Service>(estate.namespace) {
            let selector = selector_of(service.selector.iter());
            if !selector.is_empty() {
                for pod in estate.pods.matching(&service.meta.namespace, &selector) {
                    services.entry(&pod.meta.uid).or_default().push(service);
                }
            }
        }
        Self { estate, services }
    }

    /// `pods` are those that the policy selects.
    pub fn with_roles<T>(
        &self,
        policy: &Policy,
        pods: &[&Pod],
        ask: impl FnOnce(&Roles) -> T,
    ) -> T {
        let world = self.excerpt(&policy.meta.namespace, pods);
        ask(&Roles::of(&world, policy, &Group::of(&world, policy)))
    }

    /// What the roles of these pods depend on, and no more.
    fn excerpt(&self, namespace: &str, pods: &[&Pod]) -> World {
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
            if let Some(object) = self.estate.world.object(kind, namespace, name) {
                world.put(object.clone());
            }
        }
        world
    }
}
