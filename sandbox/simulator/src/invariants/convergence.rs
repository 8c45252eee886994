//! Checks the final state, after the faults have stopped and people have repaired the cluster.

use super::{Violation, require};
use crate::model::{Author, Cluster, Entry, NAMES};
use reseat_api::keys;
use reseat_core::world::views::{Claim, Operation, Pod, Policy, StatefulSet, Volume, VolumePhase};

const CONVERGES: &str = "everything converges";

pub fn check_converged(cluster: &Cluster) -> Result<(), Violation> {
    let Cluster {
        store, scenario, ..
    } = cluster;
    for Operation { meta, status, .. } in store.all() {
        let is_done = !status.phase.is_open() && meta.finalizers.is_empty();
        require(
            is_done,
            CONVERGES,
            format_args!(
                "an operation is still {:?}, {}: {}",
                status.phase, status.reason, status.message
            ),
        )?;
    }
    require(
        store
            .all::<Policy>()
            .all(|policy| policy.status.slots.is_empty()),
        CONVERGES,
        "a slot is still held",
    )?;
    let wanted = store
        .all::<StatefulSet>()
        .flat_map(|set| &NAMES.pods[..set.ordinals.len()]);
    for name in wanted {
        let is_healthy = |pod: &Pod| {
            pod.ready_since.is_some() && !pod.meta.deleting && !pod.meta.labels.has(keys::PHASE)
        };
        require(
            store.get(name).is_some_and(is_healthy),
            CONVERGES,
            format_args!("{name} is not Ready, or has a phase label"),
        )?;
    }
    require(
        store
            .all::<Claim>()
            .all(|pvc| !pvc.meta.deleting && pvc.meta.finalizers.is_empty()),
        CONVERGES,
        "a PVC is still terminating, or held",
    )?;
    super::moves::check_nothing_is_left(store)?;
    super::sizes::check_converged(cluster)?;
    for volume in store.all::<Volume>() {
        let (name, annotations) = (&volume.meta.name, &volume.meta.annotations);
        let has_own_policy = !annotations.has(keys::ORIGINAL_POLICY)
            && (volume.reclaim_policy == "Delete")
                == (scenario.provisioned && scenario.reclaim.is_none());
        // A borrowed PV stays Retain while another PV uses the same storage.
        let is_held = annotations.has(keys::ORIGINAL_POLICY)
            && volume.phase == VolumePhase::Bound
            && store.with_same_storage(volume).next().is_some();
        // A person has edited the claimRef of a kept PV, and so let another PVC bind to it. Its reclaim policy
        // stays Retain, so that deleting that PVC does not delete the replaced data.
        let is_claim_ref_edit = |entry: &Entry| {
            let (old, new) = entry.sides::<Volume>();
            entry.author == Author::Person
                && entry.name == *name
                && old
                    .zip(new)
                    .is_some_and(|(old, new)| old.claim_ref != new.claim_ref)
        };
        let is_lent = volume.phase == VolumePhase::Bound
            && volume.is_retained()
            && (annotations.get(keys::LENT_TO))
                .is_some_and(|pvc| Some(pvc) != annotations.get(keys::REPLACED_FROM))
            && store.log.iter().any(is_claim_ref_edit);
        require(
            has_own_policy || is_held || is_lent,
            CONVERGES,
            format_args!("{name} does not have its own reclaim policy back"),
        )?;
        require(
            !annotations.has(keys::REPLACED_BY) || volume.claim_uid().is_some(),
            CONVERGES,
            format_args!("{name} holds replaced data, and a PVC can bind it"),
        )?;
        let is_reserved = volume
            .claim_ref
            .as_ref()
            .is_some_and(|pvc| pvc.uid.is_none())
            && scenario.reclaim != Some("same-claim");
        require(
            !is_reserved
                && !annotations.has(keys::RESERVED_BY)
                && !annotations.has(keys::SPARE_FOR),
            CONVERGES,
            format_args!("{name} is still reserved"),
        )?;
        let may_stay_released = match scenario.reclaim {
            Some("wipe" | "wipe-delete") => false,
            Some(_) => annotations.has(keys::REPLACED_BY),
            None => true,
        };
        require(
            volume.phase != VolumePhase::Released || may_stay_released,
            CONVERGES,
            format_args!("{name} is still Released"),
        )?;
    }
    Ok(())
}
