//! Which existing PV a PVC binds to.

use std::cmp::Reverse;

use super::PodClaim;
use crate::volume::holds_old_data;
use crate::world::views::{Claim, Node, Volume, VolumePhase};
use crate::world::{Text, World};

/// The name of each PVC that needs a spare PV, with that PV.
pub type Spares<'a> = Vec<(Text, &'a Volume)>;

/// Whether the PV is empty and available to any PVC.
pub fn is_spare(world: &World, pv: &Volume) -> bool {
    pv.phase == VolumePhase::Available
        && pv.claim_ref.is_none()
        && !pv.meta.deleting
        && !holds_old_data(world, pv)
}

/// The PV that is reserved for the PVC, or that the PVC names. It binds without waiting for a pod.
pub fn reserved_for<'a>(world: &'a World, pvc: &Claim) -> Option<&'a Volume> {
    let named = pvc.volume.as_ref().and_then(|name| world.get("", name));
    (world.volumes_naming(&pvc.meta.namespace, &pvc.meta.name))
        .chain(named)
        .find(|pv| pv.serves(pvc))
}

/// The PVs, on any node, that Kubernetes could bind to one of `claims`. The smallest comes first.
pub fn matching_volumes<'a>(world: &'a World, claims: &[PodClaim]) -> Vec<&'a Volume> {
    let matches = |pv: &&Volume| claims.iter().any(|pvc| pv.serves(pvc.claim));
    let mut volumes: Vec<&Volume> = world.all("").filter(matches).collect();
    volumes.sort_by_key(|pv| pv.bytes);
    volumes
}

/// Chooses PVs on `node` for the PVCs that need a spare. The largest PVC chooses first, and takes the
/// first PV in `pool` that matches. None if a PVC is left without one.
pub fn bind_spares<'a>(
    world: &World,
    claims: &[PodClaim],
    pool: &[&'a Volume],
    node: &Node,
) -> Option<Spares<'a>> {
    let mut claims = Vec::from_iter(claims.iter().filter(|pvc| pvc.needs_spare(world)));
    claims.sort_by_key(|pvc| Reverse(pvc.claim.request.bytes));
    let mut local = Vec::from_iter(pool.iter().filter(|pv| pv.is_reachable_from(node)));
    let bind = |pvc: &PodClaim| {
        let index = local.iter().position(|pv| pv.serves(pvc.claim))?;
        Some((pvc.claim.meta.name.clone(), *local.remove(index)))
    };
    claims.into_iter().map(bind).collect()
}
