//! Simulates Kubernetes' controllers: the kubelet stops a pod, its PVCs are deleted, its owner
//! creates a successor, and the scheduler and the PV binder place it.
//!
//! Only objects that the forecast changed make progress. A pod that is not Ready now stays so.

use std::borrow::Cow;
use std::net::Ipv4Addr;

use super::model::Model;
use super::survey::volume_for;
use crate::operation::storage::for_new_claim;
use crate::operation::{Consent, Subject};
use crate::owner;
use crate::placement::{reserved_for, schedule};
use crate::world::views::{
    Budget, Claim, Host, Meta, Node, Object, Pod, PodPhase, View, Volume, VolumePhase,
};
use crate::world::{Text, World, edited};
use reseat_api::keys;

impl Model {
    /// Runs each controller once. Returns the successors that became Ready.
    pub fn react(&mut self, namespaces: &[Text]) -> Vec<Pod> {
        let mut started = Vec::new();
        for namespace in namespaces {
            self.terminate_pods(namespace);
            self.finalize_claims(namespace);
            self.bind_reserved_volumes(namespace);
        }
        for (pod, claims) in std::mem::take(&mut self.deleted_pods) {
            match would_recreate(&self.world, &pod) {
                true => self.recreate(&pod, &claims),
                false => self.deleted_pods.push((pod, claims)),
            }
        }
        for uid in std::mem::take(&mut self.unstarted) {
            let pod = self.world.all::<Pod>("").find(|pod| pod.meta.uid == uid);
            match pod.cloned().map(|pod| self.start(pod)) {
                Some(Some(pod)) => started.push(pod),
                Some(None) => self.unstarted.push(uid),
                None => {}
            }
        }
        started
    }

    /// A pod on an unreachable node stays Terminating.
    fn terminate_pods(&mut self, namespace: &str) {
        let world = &self.world;
        let is_responsive = |node: &Node| node.ready || node.is_out_of_service();
        let ending = (world.all::<Pod>(namespace))
            .filter(|pod| pod.meta.deleting && world.node_of(pod).is_none_or(is_responsive))
            .map(|pod| (pod.pin(), pod.meta.is_held(), pod.is_finished()));
        for (pod, is_held, has_ended) in ending.collect::<Vec<_>>() {
            if !is_held {
                self.remove(&pod);
            } else if !has_ended {
                self.edit(&pod, |pod: &mut Pod| pod.phase = PodPhase::Succeeded);
            }
        }
    }

    /// Assumes that other controllers remove their finalizers from a deleted PVC that no pod uses.
    fn finalize_claims(&mut self, namespace: &Text) {
        let world = &self.world;
        let is_free = |claim: &Claim| {
            (world.pods_holding(namespace, &claim.meta.name)).all(|pod| pod.node.is_none())
        };
        let ending = (world.all::<Claim>(namespace))
            .filter(|claim| claim.meta.deleting && is_free(claim))
            .cloned();
        for claim in ending.collect::<Vec<_>>() {
            let (target, before) = (claim.pin(), Object::from(claim));
            let remaining = before
                .clone()
                .without_finalizers(|finalizer| !finalizer.starts_with(keys::PREFIX));

            if remaining != Some(before) {
                self.set(&target, remaining);
            }
        }
    }

    /// A reserved PV binds immediately, without waiting for a pod to be scheduled.
    fn bind_reserved_volumes(&mut self, namespace: &Text) {
        let world = &self.world;
        let pairs = (world.all::<Claim>(namespace))
            .filter(|claim| world.volume_of(claim).is_none() && !claim.meta.deleting)
            .filter_map(|claim| Some((claim.clone(), reserved_for(world, claim)?.clone())));
        for (claim, volume) in pairs.collect::<Vec<_>>() {
            self.bind(claim, volume);
        }
    }

    fn bind(&mut self, mut claim: Claim, mut volume: Volume) {
        volume.claim_ref = volume_for(&claim, Meta::default()).claim_ref;
        volume.phase = VolumePhase::Bound;
        claim.volume = Some(volume.meta.name.clone());
        (claim.status.is_bound, claim.status.bytes) = (true, volume.bytes);
        self.put(volume);
        self.put(claim);
    }

    fn recreate(&mut self, old: &Pod, claims: &[Claim]) {
        let (namespace, name) = (&old.meta.namespace, &old.meta.name);

        let subject = Subject::of_pod(&self.world, old);
        let next = subject
            .next_pod()
            .map_or_else(|| old.clone(), Cow::into_owned);
        let new_claim = |claim_name: &Text| {
            let before = claims.iter().find(|pvc| pvc.meta.name == *claim_name);
            let model = subject.workload.template_of(name, claim_name).or(before)?;
            let mut request = for_new_claim(&self.world, &subject, claim_name, &model.request);
            request.class = request
                .class
                .or_else(|| Some(self.world.default_class()?.meta.name.clone()));
            Some((
                claim_name.clone(),
                before.and_then(|pvc| pvc.meta.owner.clone()),
                request,
            ))
        };
        let missing = next
            .claims
            .iter()
            .filter(|name| subject.claim(name).is_none());
        let missing: Vec<_> = missing.filter_map(new_claim).collect();
        drop(subject);
        for (name, owner, request) in missing {
            let meta = Meta {
                owner,
                ..self.new_meta(namespace, &name)
            };
            self.put(Claim {
                meta,
                request,
                ..Claim::default()
            });
        }
        let without_requests = keys::REQUESTS.map(|key| (key, None::<&str>));
        let consent = Consent::of(&self.world, &old.meta);
        let gated = consent.is_some_and(|consent| consent.policy.spec.traffic_gate);
        let meta = Meta {
            labels: edited(&old.meta.labels, &without_requests),
            owner: old.meta.owner.clone(),
            ..self.new_meta(namespace, name)
        };
        self.unstarted.push(meta.uid.clone());
        self.put(Pod {
            meta,
            gated,
            gate_open: gated.then_some(true),
            host_network: next.host_network,
            claims: next.claims,
            repositories: old.repositories.clone(),
            placement: next.placement,
            unschedulable: Some("no node can run it with its volumes".into()),
            ..Pod::default()
        });
    }

    fn start(&mut self, mut pod: Pod) -> Option<Pod> {
        let (node, bindings) = schedule(&self.world, &pod)?;
        for (claim, spare) in bindings {
            let volume = spare.unwrap_or_else(|| {
                let mut meta = self.new_meta(&Text::default(), "");
                meta.name = meta.uid.clone();
                Volume {
                    host: Some(Host::named(&node)),
                    ..volume_for(&claim, meta)
                }
            });
            self.bind(claim, volume);
        }
        (pod.node, pod.unschedulable, pod.phase) = (Some(node), None, PodPhase::Running);
        (pod.ready_since, pod.ip) = (Some(self.now), Some(Ipv4Addr::UNSPECIFIED.into()));
        self.put(pod.clone());
        Some(pod)
    }

    /// Updates the status of each PodDisruptionBudget from its pods.
    pub fn update_pdbs(&mut self, namespace: &str) {
        for mut budget in self
            .world
            .all::<Budget>(namespace)
            .cloned()
            .collect::<Vec<_>>()
        {
            let pods = self.world.all::<Pod>(namespace);
            let healthy = pods
                .filter(|pod| pod.is_ready() && budget.covers(&pod.meta.labels))
                .count() as i64;
            let status = &mut budget.status;
            if healthy != status.current_healthy {
                status.current_healthy = healthy;
                status.disruptions_allowed = (healthy - status.desired_healthy).max(0);
                self.put(budget);
            }
        }
    }
}

/// Whether the pod's owner would create a successor now.
fn would_recreate(world: &World, pod: &Pod) -> bool {
    let (namespace, name) = (&pod.meta.namespace, &pod.meta.name);
    let owner = owner::of(world, pod);
    if !owner.keeps_names() {
        return pod.meta.owner.is_some() && owner.has_replicas();
    }
    let is_ready = |name: String| world.get(namespace, &name).is_some_and(Pod::is_ready);
    owner.wants(name)
        && !world.claims_of(pod).any(|claim| claim.meta.deleting)
        && owner.starts_before(name).all(is_ready)
}
