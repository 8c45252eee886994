//! The node and the PVs that Kubernetes would choose for a pod whose PVCs exist.

use super::{PodClaim, bind_spares, candidates, matching_volumes, reserved_for};
use crate::world::views::{Claim, Node, Pod, Volume};
use crate::world::{Text, World};
use reseat_api::keys;

/// An unbound PVC and the PV that it gets. None: a provisioner creates one.
pub type Binding = (Claim, Option<Volume>);

/// None if the pod stays Pending. Storage capacity is not checked: the rehearsal has done that, or a
/// person has approved going ahead without it.
pub fn schedule(world: &World, pod: &Pod) -> Option<(Text, Vec<Binding>)> {
    let claims: Vec<PodClaim> = world
        .claims_of(pod)
        .map(|pvc| existing(world, pvc))
        .collect();
    if claims.len() < pod.claims.len() || claims.iter().any(|pvc| pvc.claim.meta.deleting) {
        return None;
    }
    let mut nodes = candidates(world, pod, &claims);
    nodes.retain(|(node, refusal)| match &pod.node {
        _ if world.is_blind_to_nodes && !node.ready => false,
        // A pod that names its node bypasses the scheduler.
        Some(name) => node.meta.name == *name,
        None => refusal.is_none(),
    });
    // The scheduler spreads pods where it can.
    nodes.sort_by_cached_key(|(node, _)| load(world, &pod.meta.namespace, node));
    let pool = matching_volumes(world, &claims);
    let (node, spares) = (nodes.into_iter())
        .find_map(|(node, _)| Some((node, bind_spares(world, &claims, &pool, node)?)))?;
    let bind = |pvc: &PodClaim| {
        let spare = spares.iter().find(|(name, _)| *name == pvc.claim.meta.name);
        let volume = pvc.volume.or(spare.map(|(_, pv)| *pv));
        (pvc.claim.clone(), volume.cloned())
    };
    let unbound = claims.iter().filter(|pvc| pvc.claim.volume.is_none());
    Some((node.meta.name.clone(), unbound.map(bind).collect()))
}

fn existing<'a>(world: &'a World, pvc: &'a Claim) -> PodClaim<'a> {
    let selected = pvc.meta.annotations.get(keys::SELECTED_NODE);
    PodClaim {
        node: selected.filter(|_| pvc.volume.is_none()),
        ..PodClaim::new(
            pvc,
            world.volume_of(pvc).or_else(|| reserved_for(world, pvc)),
        )
    }
}

fn load(world: &World, namespace: &str, node: &Node) -> usize {
    let is_on_node = |pod: &&Pod| pod.is_live() && pod.node.as_ref() == Some(&node.meta.name);
    world.all(namespace).filter(is_on_node).count()
}
