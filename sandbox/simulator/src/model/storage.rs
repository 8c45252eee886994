//! PVC protection, the PV binder, the provisioner, the resizer and reclaiming. Binding takes one write to the
//! PV and one to the PVC, and the status of each is updated later.

use super::controller_write::{ControllerWrite, put, remove};
use super::{Cluster, Store, TOPOLVM, edited};
use crate::random::Random;
use reseat_api::keys;
use reseat_core::world::views::{
    Claim, ClaimRef, ClaimStatus, Node, Object, Pod, PodPhase, Volume, VolumePhase,
};

pub fn reference(claim: &Claim) -> ClaimRef {
    let meta = &claim.meta;
    ClaimRef {
        namespace: meta.namespace.clone(),
        name: meta.name.clone(),
        uid: Some(meta.uid.clone()),
    }
}

/// The PV that is bound to the PVC, or else a matching PV that is reserved for its name.
fn volume_for<'a>(store: &'a Store, claim: &Claim) -> Option<&'a Volume> {
    let is_reserved = |volume: &&Volume| volume.claim_ref.is_some() && volume.serves(claim);
    (store.volume_of(claim)).or_else(|| store.all().find(is_reserved))
}

pub fn is_bound(store: &Store, claim: &Claim) -> bool {
    claim.status.is_bound && store.volume_of(claim).is_some()
}

/// The node of the PVC's PV, or else its selected node.
pub fn node_of<'a>(store: &'a Store, claim: &'a Claim) -> Option<&'a str> {
    match volume_for(store, claim) {
        Some(volume) => Some(&volume.host.as_ref()?.value),
        None => claim.meta.annotations.get(keys::SELECTED_NODE),
    }
}

/// The scheduler sees only PVs of the PVC's class. With `is_stale`, it keeps its selected node even after the
/// PVC has bound to a PV of another class.
pub fn node_for_scheduler<'a>(
    store: &'a Store,
    claim: &'a Claim,
    is_stale: bool,
) -> Option<&'a str> {
    let selected = claim.meta.annotations.get(keys::SELECTED_NODE);
    match volume_for(store, claim).filter(|pv| Some(&pv.class) != claim.request.class.as_ref()) {
        Some(other) if !other.is_bound_to(claim) || is_stale && selected.is_some() => selected,
        _ => node_of(store, claim),
    }
}

pub fn can_mount(store: &Store, pod: &Pod) -> bool {
    let claims = pod.claims.iter().filter_map(|name| store.get(name));
    let mut hosts = claims.filter_map(|claim| store.volume_of(claim)?.host.as_ref());
    hosts.all(|host| pod.node.as_ref().is_none_or(|node| host.value == *node))
}

/// Whether a mover can mount its PVCs. Its node may have been set without the scheduler's checks.
pub fn can_mover_mount(store: &Store, mover: &Pod) -> bool {
    let is_taken = |claim: &Claim| {
        claim.request.modes.is_single_pod()
            && (store.all::<Pod>())
                .any(|pod| pod.phase == PodPhase::Running && pod.mounts(&claim.meta.name))
    };
    let is_usable = |pvc: &Claim| !pvc.meta.deleting && is_bound(store, pvc) && !is_taken(pvc);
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

/// The scheduler binds an available PV to the PVC, or selects the node for the provisioner.
pub fn place(
    cluster: &Cluster,
    claim: &Claim,
    node: &str,
    random: &mut Random,
) -> Option<ControllerWrite> {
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

/// PVC protection. Only a scheduled pod blocks the deletion of a PVC.
pub fn protect(cluster: &Cluster, claim: &Claim, _: &mut Random) -> Option<ControllerWrite> {
    let holds = |pod: &Pod| pod.node.is_some() && pod.claims.contains(&claim.meta.name);
    let is_protection = |name: &str| name == keys::CLAIM_PROTECTION;
    let is_protected = claim
        .meta
        .finalizers
        .iter()
        .any(|finalizer| is_protection(finalizer));
    if !claim.meta.deleting || !is_protected || cluster.store.all().any(holds) {
        return None;
    }
    (Object::from(claim.clone()).without_finalizers(is_protection))
        .map_or_else(|| remove(claim), put)
}

pub fn remove_topolvm_finalizer(
    _: &Cluster,
    claim: &Claim,
    _: &mut Random,
) -> Option<ControllerWrite> {
    (claim.meta.deleting && *claim.meta.finalizers == [TOPOLVM]).then(|| remove(claim))?
}

pub fn bind(cluster: &Cluster, claim: &Claim, _: &mut Random) -> Option<ControllerWrite> {
    // The admission policy refuses the binder's write.
    let is_guarded = |volume: &Volume| {
        volume.claim_uid().is_none() && volume.meta.annotations.has(keys::RELEASED_CLAIM)
    };
    if volume_for(&cluster.store, claim).is_some_and(is_guarded) {
        return None;
    }
    if let Some(name) = &claim.volume {
        // If the PVC names a PV that is reserved for it, the binder checks neither size nor class.
        let is_free = |pv: &&Volume| match &pv.claim_ref {
            Some(to) => to.uid.is_none() && to.name == claim.meta.name,
            None => !claim.meta.deleting && pv.is_enough_for(&claim.request),
        };
        let volume = cluster.store.get(name).filter(is_free)?;
        // A bound PVC whose PV no longer refers to it is Lost, and does not bind again.
        let was_bound = || {
            cluster.store.ever(name, 0, |pv: Option<&Volume>| {
                pv.is_some_and(|pv| pv.is_bound_to(claim))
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

pub fn bound_status(volume: &Volume) -> ClaimStatus {
    ClaimStatus {
        is_bound: true,
        bytes: volume.bytes,
        ..ClaimStatus::default()
    }
}

/// The last write of a binding, and of an expansion.
pub fn report_status(cluster: &Cluster, claim: &Claim, _: &mut Random) -> Option<ControllerWrite> {
    claim.volume.as_ref()?;
    let status = (cluster.store.volume_of(claim)).map_or_else(ClaimStatus::default, bound_status);
    (status != claim.status).then(|| {
        put(Claim {
            status,
            ..claim.clone()
        })
    })?
}

pub fn report_phase(cluster: &Cluster, volume: &Volume, _: &mut Random) -> Option<ControllerWrite> {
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

/// A provisioner looks only at the phase and the reclaim policy.
pub fn reclaim(_: &Cluster, volume: &Volume, _: &mut Random) -> Option<ControllerWrite> {
    let is_due = volume.reclaim_policy == "Delete" || volume.meta.deleting;
    (is_due && volume.phase == VolumePhase::Released).then(|| remove(volume))?
}

/// The resizer grows a bound PV to the size that its PVC requests.
pub fn resize(cluster: &Cluster, claim: &Claim, _: &mut Random) -> Option<ControllerWrite> {
    let (volume, bytes) = (cluster.store.volume_of(claim)?, claim.request.bytes);
    (cluster.scenario.expands && volume.bytes < bytes).then(|| {
        put(Volume {
            bytes,
            ..volume.clone()
        })
    })?
}
