//! Claim protection, the volume binder, the provisioner and reclaiming. A binding is separate writes
//! to the volume and the claim, and a volume's phase follows later still.

use super::moves::{Move, put, remove};
use super::{Cluster, Store, edited};
use crate::random::Random;
use reseat_api::keys;
use reseat_core::world::views::{
    Claim, ClaimRef, Node, Object, Pod, PodPhase, Volume, VolumePhase,
};

pub fn reference(claim: &Claim) -> ClaimRef {
    let meta = &claim.meta;
    ClaimRef {
        namespace: meta.namespace.clone(),
        name: meta.name.clone(),
        uid: Some(meta.uid.clone()),
    }
}

/// The volume that is bound to the claim or, failing that, reserved for its name and good enough.
fn volume_for<'a>(store: &'a Store, claim: &Claim) -> Option<&'a Volume> {
    let is_reserved = |volume: &&Volume| volume.claim_ref.is_some() && volume.serves(claim);
    (store.volume_of(claim)).or_else(|| store.all().find(is_reserved))
}

pub fn is_bound(store: &Store, claim: &Claim) -> bool {
    claim.volume.is_some() && store.volume_of(claim).is_some()
}

/// The node that the claim is tied to.
pub fn node_of<'a>(store: &'a Store, claim: &'a Claim) -> Option<&'a str> {
    match volume_for(store, claim) {
        Some(volume) => Some(&volume.host.as_ref()?.value),
        None => claim.meta.annotations.get(keys::SELECTED_NODE),
    }
}

/// The scheduler sees only the volumes of the claim's class. One that `is_hasty` also sticks to its
/// choice of a node when the claim has bound to a volume of another.
pub fn node_for_scheduler<'a>(
    store: &'a Store,
    claim: &'a Claim,
    is_hasty: bool,
) -> Option<&'a str> {
    let selected = claim.meta.annotations.get(keys::SELECTED_NODE);
    match volume_for(store, claim).filter(|it| Some(&it.class) != claim.request.class.as_ref()) {
        Some(other) if !other.is_bound_to(claim) || is_hasty && selected.is_some() => selected,
        _ => node_of(store, claim),
    }
}

pub fn can_mount(store: &Store, pod: &Pod) -> bool {
    let claims = pod.claims.iter().filter_map(|name| store.get(name));
    let mut hosts = claims.filter_map(|claim| store.volume_of(claim)?.host.as_ref());
    hosts.all(|host| pod.node.as_ref().is_none_or(|node| host.value == *node))
}

/// For a mover, which may have been given its node without the scheduler's checks.
pub fn can_mount_anew(store: &Store, mover: &Pod) -> bool {
    let is_taken = |claim: &Claim| {
        claim.request.modes.is_single_pod()
            && (store.all::<Pod>())
                .any(|it| it.phase == PodPhase::Running && it.mounts(&claim.meta.name))
    };
    let is_usable = |it: &Claim| !it.meta.deleting && is_bound(store, it) && !is_taken(it);
    (mover.claims.iter()).all(|name| store.get(name).is_some_and(is_usable))
}

pub fn spares<'a>(
    store: &'a Store,
    claim: &'a Claim,
    node: &'a str,
) -> impl Iterator<Item = &'a Volume> {
    store.all::<Volume>().filter(move |volume| {
        volume.claim_ref.is_none()
            && volume.serves(claim)
            && volume.host.as_ref().is_some_and(|host| host.value == node)
    })
}

/// The scheduler's part: it takes a spare for the claim, or tells the provisioner the node.
pub fn place(cluster: &Cluster, claim: &Claim, node: &str, random: &mut Random) -> Option<Move> {
    if let Some(spare) = random.choose(spares(&cluster.store, claim, node)) {
        return put(Volume {
            claim_ref: Some(reference(claim)),
            ..spare.clone()
        });
    }
    let mut claim = claim.clone();
    claim.meta.annotations = edited(
        &claim.meta.annotations,
        &[(keys::SELECTED_NODE, Some(node))],
    );
    put(claim)
}

/// Only a pod that has a node holds a claim.
pub fn protect(cluster: &Cluster, claim: &Claim, _: &mut Random) -> Option<Move> {
    let holds = |pod: &Pod| pod.node.is_some() && pod.claims.contains(&claim.meta.name);
    let is_protection = |name: &str| name == keys::CLAIM_PROTECTION;
    let is_protected = claim.meta.finalizers.iter().any(|it| is_protection(it));
    if !claim.meta.deleting || !is_protected || cluster.store.all().any(holds) {
        return None;
    }
    (Object::from(claim.clone()).without_finalizers(is_protection))
        .map_or_else(|| remove(claim), put)
}

pub fn bind(cluster: &Cluster, claim: &Claim, _: &mut Random) -> Option<Move> {
    // The admission policy refuses the binder's write.
    let is_guarded = |volume: &Volume| {
        volume.claim_uid().is_none() && volume.meta.annotations.has(keys::RELEASED_CLAIM)
    };
    if volume_for(&cluster.store, claim).is_some_and(is_guarded) {
        return None;
    }
    if let Some(name) = &claim.volume {
        // Of a volume that is reserved for the claim that names it, nothing more is asked.
        let is_free = |it: &&Volume| match &it.claim_ref {
            Some(to) => to.uid.is_none() && to.name == claim.meta.name,
            None => !claim.meta.deleting && it.is_enough_for(&claim.request),
        };
        let volume = cluster.store.get(name).filter(is_free)?;
        // A claim that has been bound is Lost once its volume names another, and stays so.
        let was_bound = || {
            cluster.store.ever(name, 0, |it: Option<&Volume>| {
                it.is_some_and(|it| it.is_bound_to(claim))
            })
        };
        return put(Volume {
            claim_ref: Some(reference(claim)),
            ..volume.clone()
        })
        .filter(|_| volume.claim_ref.is_none() || !was_bound());
    }
    let volume = match volume_for(&cluster.store, claim) {
        Some(volume) if volume.claim_uid().is_some() => {
            return put(Claim {
                volume: Some(volume.meta.name.clone()),
                ..claim.clone()
            });
        }
        Some(reserved) => reserved.clone(),
        None => {
            let node = claim.meta.annotations.get(keys::SELECTED_NODE)?;
            cluster.store.get::<Node>(node).filter(|node| {
                cluster.scenario.provisioned && node.ready && !claim.meta.deleting
            })?;
            cluster.new_volume_for(claim, node)
        }
    };
    put(Volume {
        claim_ref: Some(reference(claim)),
        ..volume
    })
}

pub fn report_phase(cluster: &Cluster, volume: &Volume, _: &mut Random) -> Option<Move> {
    let phase = match &volume.claim_ref {
        Some(ClaimRef {
            name,
            uid: Some(uid),
            ..
        }) => match cluster.store.get::<Claim>(name) {
            Some(claim) if claim.meta.uid == *uid => VolumePhase::Bound,
            _ => VolumePhase::Released,
        },
        _ => VolumePhase::Available,
    };
    (phase != volume.phase).then(|| {
        put(Volume {
            phase,
            phase_since: Some(cluster.store.whole_second()),
            ..volume.clone()
        })
    })?
}

/// A provisioner goes by the phase and the reclaim policy alone.
pub fn reclaim(_: &Cluster, volume: &Volume, _: &mut Random) -> Option<Move> {
    let is_due = volume.reclaim_policy == "Delete" || volume.meta.deleting;
    (is_due && volume.phase == VolumePhase::Released).then(|| remove(volume))?
}
