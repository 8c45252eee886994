//! One look at some namespaces and the storage behind them.
//!
//! A tenant may not list nodes or volumes, and a cluster may lack the CRDs. What cannot be read is
//! recorded, and filled in with the least surprising guess, so that a command can still answer and
//! say how far its answer holds.

use jiff::Timestamp;

use super::{Installation, Unread};
use crate::operation::Consent;
use crate::world::views::{
    Claim, ClaimRef, Class, Host, Meta, Node, Object, Pod, Policy, Volume, VolumePhase,
};
use crate::world::{Inputs, Kind, Text, World};
use reseat_api::keys;

#[derive(Clone, Default)]
pub struct Survey {
    pub world: World,
    pub now: Timestamp,
    /// The instances that the policies, operations and volumes name.
    pub installations: Vec<Installation>,
    pub unread: Vec<Unread>,
    /// Those whose pods were listed. An empty name is the whole cluster.
    pub namespaces: Vec<String>,
    pub failures: Vec<FailedList>,
    /// Read only for `why`, and only where a pod may be missing.
    pub failed_creates: Vec<FailedCreate>,
}

/// An owner's Event that says why it could not create a pod or a claim.
#[derive(Clone)]
pub struct FailedCreate {
    pub owner_uid: String,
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
    /// Takes over what was read. `drafts` stand in for the policies of their names.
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
        self.guess_the_unread();
    }

    /// Takes this object in place of the one that was read.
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
        self.failures.iter().all(|it| it.kind != kind)
    }

    /// Whether the reader may not list objects of a kind that the cluster has.
    pub fn is_forbidden(&self, kind: Kind) -> bool {
        self.failures
            .iter()
            .any(|it| it.kind == kind && it.code == 403)
    }

    fn guess_the_unread(&mut self) {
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
                .filter_map(|it| Some(&it.host.as_ref()?.value));
            for name in known
                .all::<Pod>("")
                .filter_map(|pod| pod.node.as_ref())
                .chain(hosts)
            {
                put_latest(
                    &mut self.world,
                    Node {
                        meta: named(name),
                        ready: true,
                        ..Node::default()
                    },
                );
            }
        }
        for claim in known.all::<Claim>("") {
            let class = claim.request.class.clone().unwrap_or_default();
            if !self.has_read(Kind::Class) || !self.has_read(Kind::Volume) {
                // A template that names no class is taken to get this one again.
                let annotations = [(keys::DEFAULT_CLASS, "true")].into_iter().collect();
                let guess = || Meta {
                    annotations,
                    ..named(&class)
                };
                let meta = known
                    .get::<Class>("", &class)
                    .map_or_else(guess, |it| it.meta.clone());
                put_latest(
                    &mut self.world,
                    Class {
                        meta,
                        ..Class::default()
                    },
                );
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

    /// The instance that manages an object, if a policy selects it.
    pub fn installation_of(&self, meta: &Meta) -> Option<&Installation> {
        self.installation(&Consent::of(&self.world, meta)?.policy.spec.controller_id)
    }

    pub fn installation(&self, id: &str) -> Option<&Installation> {
        (self.installations.iter()).find(|it| it.settings.controller_id == id)
    }

    pub fn inputs<'a>(&'a self, installation: &'a Installation) -> Inputs<'a> {
        Inputs {
            world: &self.world,
            settings: &installation.settings,
            now: self.now,
        }
    }
}

/// The volumes that are tied to a node, also after it has gone.
pub fn volumes_on<'a>(world: &'a World, name: &'a str) -> impl Iterator<Item = &'a Volume> {
    let node = world.get::<Node>("", name);
    let is_it = move |host: &Host| node.map_or(host.value == name, |node| host.is(node));
    (world.all::<Volume>("")).filter(move |volume| volume.host.as_ref().is_some_and(is_it))
}

/// A volume that is bound to `claim` and is just what it asks for.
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

/// Stores an object that the API server never sent, over whatever it did send.
fn put_latest(world: &mut World, object: impl Into<Object>) {
    let mut object = object.into();
    object.meta_mut().version = u64::MAX / 4;
    world.put(object);
}
