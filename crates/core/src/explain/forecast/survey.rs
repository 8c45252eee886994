//! A snapshot of some namespaces and their storage.
//!
//! A tenant may lack permission to list nodes or PVs, and a cluster may lack the CRDs. The survey
//! records what it could not read and assumes the most likely value, so that a command can still
//! answer and state its assumptions.

use std::collections::{BTreeMap, BTreeSet};

use jiff::Timestamp;
use serde::Serialize;

use super::{Installation, Used};
use crate::operation::{Consent, Subject};
use crate::world::views::{
    Assigned, Claim, ClaimRef, Class, Host, Meta, Node, Object, Operation, Pod, Policy, Volume,
    VolumePhase,
};
use crate::world::{Inputs, Kind, Text, World};
use reseat_api::{default_retire_taints, keys};

#[derive(Clone, Default)]
pub struct Survey {
    pub world: World,
    pub now: Timestamp,
    /// The instances that the policies, operations and PVs refer to.
    pub installations: Vec<Installation>,
    /// The ID of the one that is to run requests that no policy selects. Only commands that make requests set it.
    pub default_instance: Option<String>,
    pub unread: Vec<Unread>,
    /// The namespaces whose pods were listed. An empty name means all.
    pub namespaces: Vec<String>,
    pub failures: Vec<FailedList>,
    /// Read only for `why`.
    pub events: Vec<WarningEvent>,
    /// What the kubelets report, by the PVC's UID.
    pub usage: BTreeMap<Text, Used>,
    /// Why one of them could not be asked.
    pub usage_failure: Option<String>,
}

/// A resource that a command could not read, and what it assumes instead.
#[derive(Clone, PartialEq, Serialize)]
pub struct Unread {
    pub resource: &'static str,
    pub cause: String,
    pub assumed: &'static str,
}

/// An Event of type Warning.
#[derive(Clone, Default)]
pub struct WarningEvent {
    /// The kind, name and UID of the object that it is about.
    pub kind: String,
    pub name: String,
    pub uid: String,
    pub reason: String,
    pub at: Timestamp,
    pub message: String,
}

/// A list that the API server refused.
#[derive(Clone)]
pub struct FailedList {
    pub kind: Kind,
    pub code: u16,
    pub message: String,
}

impl Survey {
    /// Stores what was read. `drafts` replace the policies with the same names.
    pub fn take(&mut self, world: World, now: Timestamp, drafts: &[Policy]) {
        (self.world, self.now) = (world, now);
        for mut draft in drafts.iter().cloned() {
            if let Some(live) = self
                .world
                .get::<Policy>(&draft.meta.namespace, &draft.meta.name)
            {
                (draft.meta, draft.status) = (live.meta.clone(), live.status.clone());
            }
            put_latest(&mut self.world, draft);
        }
        self.assume_unread();
    }

    /// Replaces the object that was read with this one.
    pub fn suppose(&mut self, object: impl Into<Object>) {
        put_latest(&mut self.world, object);
    }

    pub fn note(&mut self, resource: &'static str, cause: String, assumed: &'static str) {
        let unread = Unread {
            resource,
            cause,
            assumed,
        };
        if !self.unread.contains(&unread) {
            self.unread.push(unread);
        }
    }

    pub fn has_read(&self, kind: Kind) -> bool {
        self.failures.iter().all(|failure| failure.kind != kind)
    }

    /// Whether listing this kind failed for lack of permission.
    pub fn is_forbidden(&self, kind: Kind) -> bool {
        self.failures
            .iter()
            .any(|failure| failure.kind == kind && failure.code == 403)
    }

    fn assume_unread(&mut self) {
        let named = |name: &Text| Meta {
            name: name.clone(),
            uid: name.clone(),
            labels: [(keys::HOSTNAME, &**name)].into_iter().collect(),
            ..Meta::default()
        };
        self.world.is_blind_to_nodes = !self.has_read(Kind::Node);
        let known = self.world.clone();
        if self.world.is_blind_to_nodes {
            let hosts = known
                .all::<Volume>("")
                .filter_map(|pv| Some(&pv.host.as_ref()?.value));
            for name in known
                .all::<Pod>("")
                .filter_map(|pod| pod.node.as_ref())
                .chain(hosts)
            {
                let node = Node {
                    meta: named(name),
                    ready: true,
                    ..Node::default()
                };
                put_latest(&mut self.world, node);
            }
        }
        for claim in known.all::<Claim>("") {
            let class = claim.request.class.clone().unwrap_or_default();
            if !self.has_read(Kind::Class) || !self.has_read(Kind::Volume) {
                // Assume that a template without a class gets this class again.
                let annotations = [(keys::DEFAULT_CLASS, "true")].into_iter().collect();
                let guess = || Meta {
                    annotations,
                    ..named(&class)
                };
                let meta = known
                    .get::<Class>("", &class)
                    .map_or_else(guess, |class| class.meta.clone());
                let class = Class {
                    meta,
                    ..Class::default()
                };
                put_latest(&mut self.world, class);
            }
            if let Some(name) = claim
                .volume
                .as_ref()
                .filter(|_| !self.has_read(Kind::Volume))
            {
                put_latest(&mut self.world, volume_for(claim, named(name)));
            }
        }
    }

    /// The names of the nodes that are retired, or have a retire taint: a default one, or any policy's.
    pub fn retiring_nodes(&self) -> BTreeSet<&str> {
        let mut taints = BTreeSet::from_iter(default_retire_taints());
        taints.extend(
            (self.world.all::<Policy>("")).flat_map(|policy| policy.spec.retire_taints.clone()),
        );
        (self.world.all::<Node>(""))
            .filter(|node| {
                let is_tainted = node.taints.iter().any(|taint| taints.contains(&*taint.key));
                node.is_retired() || is_tainted && !node.is_opted_out()
            })
            .map(|node| &*node.meta.name)
            .collect()
    }

    /// The instance that manages an object, if a policy selects it.
    pub fn installation_of(&self, meta: &Meta) -> Option<&Installation> {
        self.installation(&Consent::of(&self.world, meta)?.policy.spec.controller_id)
    }

    /// The instance that runs an operation, or would.
    pub fn installation_for(&self, operation: &Operation) -> Option<&Installation> {
        let Operation { meta, spec, .. } = operation;
        let id = operation.controller_id().or_else(|| {
            let consent = Subject::named(&self.world, &meta.namespace, spec).consent();
            (consent
                .map(|consent| &consent.policy.spec.controller_id)
                .or(spec.controller_id.as_ref()))
            .map(String::as_str)
        });
        self.installation(id?)
    }

    pub fn installation(&self, id: &str) -> Option<&Installation> {
        (self.installations.iter()).find(|installation| installation.settings.controller_id == id)
    }

    pub fn inputs<'a>(&'a self, installation: &'a Installation) -> Inputs<'a> {
        Inputs {
            world: &self.world,
            settings: &installation.settings,
            now: self.now,
        }
    }
}

/// The PVs that are local to a node. The node need not exist any more.
pub fn volumes_on<'a>(world: &'a World, name: &'a str) -> impl Iterator<Item = &'a Volume> {
    let node = world.get::<Node>("", name);
    let is_node = move |host: &Host| node.map_or(host.value == name, |node| host.is(node));
    (world.all::<Volume>("")).filter(move |volume| volume.host.as_ref().is_some_and(is_node))
}

/// Builds a PV that is bound to `claim` and matches its request exactly.
pub fn volume_for(claim: &Claim, meta: Meta) -> Volume {
    let request = &claim.request;
    Volume {
        meta,
        class: request.class.clone().unwrap_or_default(),
        reclaim_policy: "Delete".into(),
        claim_ref: Some(ClaimRef {
            namespace: claim.meta.namespace.clone(),
            name: claim.meta.name.clone(),
            uid: Some(claim.meta.uid.clone()),
        }),
        phase: VolumePhase::Bound,
        bytes: request.bytes,
        modes: request.modes,
        block: request.block,
        attributes_class: request.attributes_class.clone(),
        ..Volume::default()
    }
}

/// Stores a synthetic object with a resourceVersion that supersedes any real one.
fn put_latest(world: &mut World, object: impl Into<Object>) {
    let mut object = object.into();
    object.meta_mut().version = u64::MAX / 4;
    world.put(object);
}
