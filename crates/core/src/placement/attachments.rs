//! Whether a node can attach a pod's PVs, according to its CSINode.

use std::collections::{BTreeMap, BTreeSet};

use super::{PodClaim, neighbours};
use crate::world::World;
use crate::world::views::{Attachment, Class, CsiNode, Pod};

/// The nodes that have no room for the PVs of `claims`, once the pod that `pod` replaces is gone.
pub fn nodes_at_limit<'a>(world: &'a World, pod: &Pod, claims: &[PodClaim]) -> BTreeSet<&'a str> {
    let driver_of = |pvc: &PodClaim| match pvc.volume {
        Some(volume) => volume.driver().map(String::from),
        None => (world.get::<Class>("", pvc.claim.request.class_name()))
            .map(|class| class.provisioner.to_string()),
    };
    let drivers: Vec<String> = claims.iter().filter_map(driver_of).collect();
    let needed = |driver: &str| drivers.iter().filter(|name| *name == driver).count();
    let limits: Vec<(&str, &str, usize)> = (world.all::<CsiNode>(""))
        .flat_map(|node| {
            node.limits()
                .map(|(driver, limit)| (&*node.meta.name, driver, limit))
        })
        .filter(|(_, driver, _)| needed(driver) > 0)
        .collect();
    if limits.is_empty() {
        return BTreeSet::new();
    }
    let used = volumes_of_others(world, pod, claims);
    let is_full = |(node, driver, limit): &(&str, &str, usize)| {
        used.get(&(*node, *driver)).map_or(0, BTreeSet::len) + needed(driver) > *limit
    };
    limits
        .into_iter()
        .filter(is_full)
        .map(|(node, ..)| node)
        .collect()
}

/// The names of the PVs in use, by node and driver. A driver that needs no attachment has no
/// VolumeAttachments, so the pods of the namespace are counted too.
fn volumes_of_others<'a>(
    world: &'a World,
    pod: &Pod,
    claims: &[PodClaim],
) -> BTreeMap<(&'a str, &'a str), BTreeSet<&'a str>> {
    let attached = world.all::<Attachment>("").map(|attachment| {
        let spec = &attachment.spec;
        (&*spec.node_name, &*spec.attacher, &*spec.source.volume)
    });
    let mounted = neighbours(world, pod)
        .into_iter()
        .flat_map(|(other, node)| {
            let volumes = world
                .claims_of(other)
                .filter_map(|pvc| world.volume_of(pvc));
            volumes.filter_map(|pv| Some((&*node.meta.name, pv.driver()?, &*pv.meta.name)))
        });
    let present = (claims.iter())
        .filter_map(|pvc| world.volume_of(world.get(&pod.meta.namespace, &pvc.claim.meta.name)?));
    let own: BTreeSet<&str> = (present.chain(claims.iter().filter_map(|pvc| pvc.volume)))
        .map(|pv| &*pv.meta.name)
        .collect();
    let mut used: BTreeMap<_, BTreeSet<_>> = BTreeMap::new();
    for (node, driver, volume) in attached.chain(mounted) {
        if !own.contains(volume) {
            used.entry((node, driver)).or_default().insert(volume);
        }
    }
    used
}
