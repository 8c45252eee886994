//! What an operation is about: a replica, or PVCs by themselves. Either may have no pod.

use std::borrow::Cow;

use serde_json::Value;

use super::consent::Consent;
use super::targets::{own_claims, owning_pod, standalone_claims};
use crate::owner::{self, AnyWorkload, Templates};
use crate::world::views::{Claim, Deployment, Meta, Owner, Placement, Pod, Policy, StatefulSet};
use crate::world::{Pairs, Probe, Text, World, record};
use reseat_api::{Action, OperationSpec, keys};

pub struct Subject<'a> {
    world: &'a World,
    pub namespace: Text,
    /// The name of the replica's pod. Empty for a PVC by itself.
    pub replica: Text,
    pub pod: Option<&'a Pod>,
    pub owner: Option<Owner>,
    pub workload: AnyWorkload<'a>,
    /// The names of its own PVCs and, for a move or its undo, of its standalone ones. Without a pod, they need not exist.
    pub claims: Vec<Text>,
}

impl<'a> Subject<'a> {
    pub fn of_pod(world: &'a World, pod: &'a Pod) -> Self {
        Self {
            world,
            namespace: pod.meta.namespace.clone(),
            replica: pod.meta.name.clone(),
            pod: Some(pod),
            owner: pod.meta.owner.as_deref().cloned(),
            workload: owner::of(world, pod),
            claims: own_claims(world, pod)
                .map(|pvc| pvc.meta.name.clone())
                .collect(),
        }
    }

    /// What `spec` names as it is now, whichever pod it has.
    pub fn named(world: &'a World, namespace: &Text, spec: &OperationSpec) -> Self {
        if let Some(pod) = world.get(namespace, &spec.pod) {
            let mut subject = Self::of_pod(world, pod);
            let is_named = |claim: &Claim| spec.claim_names().any(|name| claim.meta.name == *name);
            let is_meant = |claim: &&Claim| match spec.action {
                Action::Move => claim.request.modes.is_single_writer() || is_named(claim),
                Action::Expand => is_named(claim),
                Action::Restore => (world.volumes_naming(namespace, &claim.meta.name))
                    .any(|pv| !pv.is_bound_to(claim)),
                Action::Delete | Action::Replace => false,
            };
            let standalone = standalone_claims(world, pod).filter(is_meant);
            subject
                .claims
                .extend(standalone.map(|pvc| pvc.meta.name.clone()));
            return subject;
        }
        let templates = Templates::of_replica(world, namespace, &spec.pod);
        let owner = templates.map(Templates::owner);
        // A replica's PVC is reached only through its replica, so that two operations never share it.
        let is_alone = |claim: &&String| {
            spec.pod.is_empty() && Templates::replica_of(world, namespace, claim).is_none()
        };
        let mut subject = Self {
            replica: Text::from(&spec.pod),
            workload: owner::named(world, namespace, owner.as_ref()),
            owner,
            ..Self::of_claims(world, namespace, Vec::new())
        };
        subject.claims = match templates {
            Some(templates) => templates.claims(&spec.pod).collect(),
            None => spec
                .claims
                .iter()
                .filter(is_alone)
                .map(Text::from)
                .collect(),
        };
        if let Some(first) = subject
            .claims
            .first()
            .filter(|_| spec.pod.is_empty())
            .cloned()
        {
            subject.keep_claims_like(&first);
        }
        subject
    }

    /// The replica of this pod name with its own PVCs, whether or not it has a pod.
    pub fn of_replica(world: &'a World, namespace: &Text, pod: &str) -> Self {
        Self::named(
            world,
            namespace,
            &OperationSpec::new(Action::Replace, pod, ""),
        )
    }

    fn of_claims(world: &'a World, namespace: &Text, claims: Vec<Text>) -> Self {
        Self {
            world,
            namespace: namespace.clone(),
            replica: Text::default(),
            pod: None,
            owner: None,
            workload: owner::named(world, namespace, None),
            claims,
        }
    }

    /// One PVC's policy cannot consent for another, so this drops the PVCs that have other terms.
    fn keep_claims_like(&mut self, claim: &Text) {
        let terms = |name: &Text| {
            let alone = Self::of_claims(self.world, &self.namespace, vec![name.clone()]);
            let uid = |policy: &'a Policy| &policy.meta.uid;
            (
                alone
                    .consent()
                    .map(|consent| (uid(consent.policy), consent.rival.map(uid))),
                alone.has_keep(),
            )
        };
        self.claims
            .retain(|name| name == claim || terms(name) == terms(claim));
    }

    /// Whether its pod has the keep annotation or, without a pod, its template.
    pub fn has_keep(&self) -> bool {
        match (self.pod, self.workload.templates()) {
            (Some(pod), _) => pod.meta.has_keep(),
            (None, Some(templates)) => templates.stateful_set().pod_template.meta.has_keep(),
            (None, None) => self.user().is_some_and(|(pod, _)| pod.meta.has_keep()),
        }
    }

    /// The pod with its standalone PVCs too.
    pub fn of_whole_pod(world: &'a World, pod: &'a Pod) -> Self {
        let mut subject = Self::of_pod(world, pod);
        (subject.claims).extend(standalone_claims(world, pod).map(|pvc| pvc.meta.name.clone()));
        subject
    }

    /// What this PVC moves with: its pod, its replica, or the other PVCs of the workload that names it.
    pub fn of_claim(world: &'a World, claim: &'a Claim) -> Self {
        let Meta {
            namespace, name, ..
        } = &claim.meta;
        let replica = Templates::replica_of(world, namespace, name);
        let user = || {
            (world.pods_mounting(namespace, name)).find(|pod| replica.is_none() && pod.is_live())
        };
        if let Some(pod) = owning_pod(world, claim).or_else(user) {
            return Self::of_whole_pod(world, pod);
        }
        let spec = OperationSpec {
            claims: vec![name.to_string()],
            ..OperationSpec::new(Action::Move, &replica.unwrap_or_default(), "")
        };
        let mut subject = Self::named(world, namespace, &spec);
        if let Some((template, _)) = subject.user() {
            let is_unused = |name: &&Text| {
                !world.pods_mounting(namespace, name).any(Pod::is_live)
                    && Templates::replica_of(world, namespace, name).is_none()
            };
            subject.claims = template.claims.iter().filter(is_unused).cloned().collect();
            subject.keep_claims_like(name);
        }
        subject
    }

    /// An operation on these of its PVCs, as it is now.
    pub fn spec(&self, action: Action, claims: &[&Claim]) -> OperationSpec {
        let (uid, mut claim_uids) = (self.pod.map_or("", |pod| &pod.meta.uid), Vec::new());
        if self.pod.is_none() {
            claim_uids.extend(claims.iter().map(|pvc| pvc.meta.uid.to_string()));
        }
        OperationSpec {
            claims: claims.iter().map(|pvc| pvc.meta.name.to_string()).collect(),
            claim_uids,
            ..OperationSpec::new(action, &self.replica, uid)
        }
    }

    /// Those of its PVCs that exist.
    pub fn existing_claims(&self) -> impl Iterator<Item = &'a Claim> {
        self.claims.iter().filter_map(|name| self.claim(name))
    }

    pub fn claim(&self, name: &str) -> Option<&'a Claim> {
        self.world.get(&self.namespace, name)
    }

    /// The manifest of its pod, or else of the one that its workload would create. Null if there is neither.
    pub fn pod_manifest(&self) -> Value {
        let Some(pod) = self.pod else {
            return self.template_manifest().unwrap_or_default();
        };
        let mut manifest = self
            .world
            .manifest(&Probe::manifest(pod))
            .cloned()
            .unwrap_or_default();
        if let Some(own) = pod.meta.annotations.get(keys::AFFINITY_BEFORE) {
            manifest["spec"]["affinity"] = serde_json::from_str(own).unwrap_or_default();
        }
        manifest
    }

    /// The manifest of [`Self::pod_to_place`].
    pub fn next_pod_manifest(&self) -> Value {
        let is_changed = (self.pod.zip(self.workload.templates()))
            .is_some_and(|(pod, templates)| templates.changes(pod));
        (is_changed.then(|| self.template_manifest()).flatten())
            .unwrap_or_else(|| self.pod_manifest())
    }

    fn template_manifest(&self) -> Option<Value> {
        match self.workload.templates() {
            Some(templates) => templates.pod_manifest(self.world, &self.replica),
            None => Some(self.world.manifest(&self.user()?.1)?["spec"]["template"].clone()),
        }
    }

    /// For a PVC by itself: a pod from the template of the workload that names it, and that workload's manifest.
    fn user(&self) -> Option<(Pod, Probe)> {
        let claim = self.claims.first().filter(|_| self.replica.is_empty())?;
        let pod =
            |[labels, annotations]: [&Pairs; 2], claims: &[Text], placement: &Placement| Pod {
                meta: Meta {
                    namespace: self.namespace.clone(),
                    labels: labels.clone(),
                    annotations: annotations.clone(),
                    ..Meta::default()
                },
                claims: claims.into(),
                placement: placement.clone(),
                ..Pod::default()
            };
        let deployment = || {
            let found = (self.world.all::<Deployment>(&self.namespace))
                .find(|deployment| deployment.claims.contains(claim))?;
            Some((
                pod(
                    [&found.pod_labels, &found.pod_annotations],
                    &found.claims,
                    &found.placement,
                ),
                Probe::manifest(found),
            ))
        };
        let stateful_set = || {
            let found = (self.world.all::<StatefulSet>(&self.namespace))
                .find(|set| set.pod_template.mounts(claim))?;
            let template = &found.pod_template;
            Some((
                pod(
                    [&template.meta.labels, &template.meta.annotations],
                    &template.claims,
                    &template.placement,
                ),
                Probe::manifest(found),
            ))
        };
        record::cached(|| deployment().or_else(stateful_set))
    }

    /// The pod that will use its PVCs next, even if none is wanted now.
    pub fn pod_to_place(&self) -> Cow<'a, Pod> {
        (self.next_pod().or_else(|| Some(Cow::Owned(self.user()?.0))))
            .unwrap_or_else(|| self.stand_in())
    }

    /// Its pod, or else the pod to come, or else a made-up pod with just its PVCs. That has the labels
    /// of the workload that names them if a policy selects those, and otherwise the first PVC's.
    pub fn stand_in(&self) -> Cow<'a, Pod> {
        match (self.pod, self.workload.templates()) {
            (Some(pod), _) => Cow::Borrowed(pod),
            (None, Some(templates)) => Cow::Owned(templates.pod(&self.replica)),
            (None, None) => {
                let claim = self.claims.first().and_then(|name| self.claim(name));
                let meta = claim.map(|pvc| pvc.meta.clone()).unwrap_or_default();
                let template = self.user().map(|(pod, _)| pod.meta);
                let selected = template.filter(|meta| Consent::of(self.world, meta).is_some());
                let meta = Meta {
                    labels: selected.map_or(meta.labels.clone(), |template| template.labels),
                    owner: None,
                    ..meta
                };
                Cow::Owned(Pod {
                    meta,
                    claims: self.claims[..].into(),
                    ..Pod::default()
                })
            }
        }
    }

    pub fn consent(&self) -> Option<Consent<'a>> {
        let stand_in = self.stand_in();
        Consent::of(self.world, &stand_in.meta).filter(|_| !stand_in.meta.name.is_empty())
    }

    /// The pod that will take its place, as far as that is known. None if its owner wants none.
    pub fn next_pod(&self) -> Option<Cow<'a, Pod>> {
        if self.workload.why_no_successor(&self.replica, 0).is_some() {
            return None;
        }
        match (self.pod, self.workload.templates()) {
            // The pod also shows what admission adds to the template.
            (Some(pod), templates) if templates.is_none_or(|templates| !templates.changes(pod)) => {
                Some(Cow::Borrowed(pod))
            }
            (_, templates) => Some(Cow::Owned(templates?.pod(&self.replica))),
        }
    }
}

/// Such as "pod db-0".
pub fn describe(spec: &OperationSpec) -> String {
    match (&*spec.pod, &*spec.pod_uid) {
        ("", _) => format!("claim {}", spec.claims.join(", ")),
        (replica, "") => format!("replica {replica}"),
        (pod, _) => format!("pod {pod}"),
    }
}
