//! A spare volume that a hand-over has chosen is reserved for its claim. If that claim never comes,
//! it is offered again.

use super::lock::is_open;
use super::wait;
use crate::world::views::{Assigned, ClaimRef, Operation, View, Volume, VolumePhase};
use crate::world::{Binding, Decision, Effect, Inputs, Kind, Read, Verdict, VolumeEdit};
use reseat_api::{Reason, keys};

/// The write that reserves it, unless that is done. Fails if it has gone to someone else.
pub fn reserve(
    volume: &Volume,
    operation: &Operation,
    claim: &str,
) -> Result<Option<Effect>, Verdict> {
    let namespace = &operation.meta.namespace;
    let is_for_claim = volume.names(namespace, claim) && volume.claim_uid().is_none();
    let is_free = volume.claim_ref.is_none() && volume.phase == VolumePhase::Available;
    if volume.meta.deleting || !(is_for_claim || is_free) {
        let message = format!(
            "the spare volume {} is no longer available",
            volume.meta.name
        );
        return Err(Verdict::new(Reason::NoSpareVolume, message));
    }
    let to = ClaimRef {
        namespace: namespace.clone(),
        name: claim.into(),
        uid: None,
    };
    Ok(is_free.then(|| {
        edit(
            volume,
            Some(operation.meta.uid.to_string()),
            Binding::Lock(to),
        )
    }))
}

/// None for a volume that no operation has reserved.
pub(super) fn decide(inputs: Inputs, volume: &Volume) -> Option<Decision> {
    let operation = volume.meta.annotations.get(keys::SPARE_FOR)?;
    let namespace = volume.claim_ref.as_ref().map(|claim| &claim.namespace);
    let is_anothers = |op: &Operation| {
        op.meta.uid == operation && !op.is_assigned_to(&inputs.settings.controller_id)
    };
    if namespace.is_some_and(|namespace| inputs.world.all(namespace).any(is_anothers)) {
        return Some(Decision::DONE);
    }
    let Some(claim) = volume.claim_ref.as_ref().filter(|it| it.uid.is_none()) else {
        return Some(Decision::act(edit(volume, None, Binding::Unchanged)));
    };
    if is_open(inputs.world, &claim.namespace, operation) {
        let message = format!(
            "reserved as the new volume of claim {}/{}",
            claim.namespace, claim.name
        );
        return Some(wait(volume, Reason::VolumeReserved, message));
    }
    Some(
        Decision::act(edit(volume, None, Binding::Free))
            .confirming([Read::all(Kind::Operation, &claim.namespace)]),
    )
}

fn edit(volume: &Volume, operation: Option<String>, binding: Binding) -> Effect {
    let annotations = vec![(keys::SPARE_FOR, operation)];
    Effect::EditVolume(
        volume.pin(),
        VolumeEdit {
            annotations,
            reclaim_policy: None,
            binding,
        },
    )
}
