//! Which PVCs are a pod's own, and so can be an operation's targets.

use crate::owner;
use crate::transfer::Source;
use crate::world::views::{Claim, Host, Pod, Volume};
use crate::world::{Text, World};
use reseat_api::{PinnedClaim, keys};

pub struct Target<'a> {
    /// The PVC's name.
    pub name: Text,
    /// None: a replica without a pod has no such PVC at the moment.
    pub claim: Option<&'a Claim>,
    pub volume: Option<&'a Volume>,
    /// The kept PV that a Restore puts in its place.
    pub restore: Option<&'a Volume>,
    /// The PV that a Move copies to, once it has one.
    pub copy: Option<&'a Volume>,
    /// What an ephemeral PVC is made from.
    pub template: Option<Claim>,
    pub is_in_place: bool,
    /// Whether BeforeStart hooks need reseat to hold its name.
    pub is_held_for_hooks: bool,
}

impl<'a> Target<'a> {
    pub fn new(world: &'a World, name: &Text, claim: Option<&'a Claim>) -> Self {
        Self {
            name: name.clone(),
            claim,
            volume: claim.and_then(|claim| world.volume_of(claim)),
            restore: None,
            copy: None,
            template: None,
            is_in_place: false,
            is_held_for_hooks: false,
        }
    }

    /// The PV that will have the PVC's name, if it exists already.
    pub fn chosen(&self) -> Option<&'a Volume> {
        self.restore.or(self.copy).or(self.wiped())
    }

    /// Its own PV, if that is wiped and used again.
    pub fn wiped(&self) -> Option<&'a Volume> {
        self.volume.filter(|_| self.is_in_place)
    }

    pub fn to_source(&self) -> Source<'a> {
        Source {
            claim: self.name.clone(),
            is_block: self.claim.is_some_and(|pvc| pvc.request.block),
            volume: self.volume,
        }
    }

    pub fn pinned(&self) -> PinnedClaim {
        PinnedClaim {
            name: self.name.to_string(),
            uid: self
                .claim
                .map_or(String::new(), |claim| claim.meta.uid.to_string()),
            volume: self.volume.map(|volume| volume.meta.pinned()),
            restore: self.restore.map(|volume| volume.meta.pinned()),
            copy: self.copy.map(|volume| volume.meta.pinned()),
            ..PinnedClaim::default()
        }
    }
}

/// Whether `claim`, which `pod` mounts, belongs to that one replica.
pub fn is_own_claim(world: &World, pod: &Pod, claim: &Claim) -> bool {
    owner::of(world, pod).is_own_claim(pod, claim)
}

pub fn owning_pod<'a>(world: &'a World, claim: &'a Claim) -> Option<&'a Pod> {
    (world.pods_mounting(&claim.meta.namespace, &claim.meta.name))
        .find(|pod| is_own_claim(world, pod, claim))
}

pub fn own_claims<'a>(world: &'a World, pod: &'a Pod) -> impl Iterator<Item = &'a Claim> {
    (world.claims_of(pod)).filter(|claim| is_own_claim(world, pod, claim))
}

/// The PVCs of `pod` that belong to no replica, such as a Deployment's. No controller would recreate
/// them, so they are never replaced, but their data can be moved.
pub fn standalone_claims<'a>(world: &'a World, pod: &'a Pod) -> impl Iterator<Item = &'a Claim> {
    world.claims_of(pod).filter(|claim| {
        let meta = &claim.meta;
        !(pod.meta.owner.as_ref()).is_some_and(|owner| meta.is_owned_by(&owner.uid))
            && !is_own_claim(world, pod, claim)
            && owner::Templates::replica_of(world, &meta.namespace, &meta.name).is_none()
    })
}

/// Whether anybody would start the pod again after a move.
pub fn is_restarted(world: &World, pod: &Pod) -> bool {
    pod.meta.owner.is_some() && owner::of(world, pod).has_replicas()
}

/// The one host that holds the PVC's PV or, if it never bound, was chosen to.
pub fn host_of(world: &World, claim: &Claim) -> Option<Host> {
    match (world.volume_of(claim), &claim.volume) {
        (Some(volume), _) => volume.host.clone(),
        (None, None) => claim
            .meta
            .annotations
            .get(keys::SELECTED_NODE)
            .map(Host::named),
        (None, Some(_)) => None,
    }
}
