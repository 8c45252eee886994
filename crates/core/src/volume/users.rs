//! Who uses a PVC, or is about to.

use crate::owner::Templates;
use crate::world::views::{Claim, Deployment, Pod, StatefulSet};
use crate::world::{Kind, World, words};
use reseat_api::keys;
use reseat_api::mover::End;

/// Whether it is one of reseat's own pods, with a read-only mount.
pub fn only_reads(pod: &Pod) -> bool {
    let labels = &pod.meta.labels;
    labels.get(keys::MOVER) == Some(End::Sender.as_str())
        || labels.get(keys::COMMAND) == Some("browse")
}

/// The pods that have the PVC as a volume, in any phase. An ephemeral PVC is owned by its pod.
pub fn pods<'a>(
    world: &'a World,
    namespace: &'a str,
    name: &'a str,
) -> impl Iterator<Item = &'a Pod> {
    let claim = world.get::<Claim>(namespace, name);
    let owns = move |pod: &Pod| claim.is_some_and(|pvc| pvc.meta.is_owned_by(&pod.meta.uid));
    (world.all::<Pod>(namespace)).filter(move |pod| pod.mounts(name) || owns(pod))
}

/// Those that may write to it.
pub fn writers<'a>(
    world: &'a World,
    namespace: &'a str,
    name: &'a str,
) -> impl Iterator<Item = &'a Pod> {
    pods(world, namespace, name).filter(|pod| !pod.is_finished() && !only_reads(pod))
}

/// The StatefulSets and Deployments that want a pod on it, as `sts/NAME`. Their pod may be between two starts.
pub fn workloads(world: &World, namespace: &str, name: &str) -> Vec<String> {
    let replica = Templates::replica_of(world, namespace, name);
    let sets = world.all::<StatefulSet>(namespace).filter(|set| {
        replica.as_ref().is_some_and(|pod| set.wants(pod))
            || set.pod_template.mounts(name) && !set.ordinals.is_empty() && !set.meta.deleting
    });
    let deployments = world.all::<Deployment>(namespace).filter(|deployment| {
        deployment.replicas > 0
            && !deployment.meta.deleting
            && deployment.claims.iter().any(|claim| claim == name)
    });
    (sets.map(|set| words::object(Kind::StatefulSet, &set.meta.name)))
        .chain(deployments.map(|deployment| words::object(Kind::Deployment, &deployment.meta.name)))
        .collect()
}

/// The pods that may write to it, and the workloads that want one.
pub fn all(world: &World, namespace: &str, name: &str) -> Vec<String> {
    (writers(world, namespace, name).map(|pod| words::object(Kind::Pod, &pod.meta.name)))
        .chain(workloads(world, namespace, name))
        .collect()
}

/// Fails if scaling its StatefulSet down would delete the PVC.
pub fn check_survives_scaling(world: &World, namespace: &str, name: &str) -> Result<(), String> {
    let set = Templates::replica_of(world, namespace, name).and_then(|pod| {
        Some(Templates::of_replica(world, namespace, &pod)?.stateful_set())
            .filter(|set| set.wants(&pod))
    });
    set.filter(|set| set.deletes_scaled_claims).map_or(Ok(()), |set| {
        let patch = r#"{"spec":{"persistentVolumeClaimRetentionPolicy":{"whenScaled":"Retain"}}}"#;
        Err(format!(
            "StatefulSet {0} must be scaled down, but that would DELETE claim {name}; first run: kubectl patch sts/{0} -n {namespace} -p '{patch}'",
            set.meta.name
        ))
    })
}
