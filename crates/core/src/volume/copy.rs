//! The volume that a Move writes to. Until the replica's claim has it, it holds a part of somebody's
//! data and is nobody's empty disk. If the Move ends otherwise, it is deleted or left to be wiped.

use super::lock::is_open;
use super::marks::{annotate, mark_replaced, own_policy};
use super::{sharing, wait};
use crate::world::views::{Claim, ClaimRef, Operation, View, Volume, VolumePhase};
use crate::world::{Binding, Decision, Effect, Inputs, Kind, Read, Verdict, VolumeEdit, World};
use reseat_api::{PinnedClaim, Reason, keys};

/// The UIDs of the Move and of its staging claim.
fn mark_of(volume: &Volume) -> Option<(&str, &str)> {
    volume.meta.annotations.get(keys::COPY_FOR)?.split_once('/')
}

pub fn is_for(volume: &Volume, operation: &Operation) -> bool {
    mark_of(volume).is_some_and(|(uid, _)| operation.meta.uid == uid)
}

/// Comes before a mover writes, and before the staging claim is deleted. Storage that another volume
/// points at must not go with that claim, nor a verified copy while its rollback may yet fail.
pub fn mark(
    world: &World,
    volume: &Volume,
    operation: &Operation,
    staging: &Claim,
) -> Option<Effect> {
    let is_verified = operation.copy().is_some_and(|copy| copy.digest.is_some());
    let needs_retain =
        !volume.is_retained() && (is_verified || sharing::check_alone(world, volume).is_err());
    let edit = VolumeEdit {
        annotations: vec![
            (
                keys::COPY_FOR,
                Some(format!("{}/{}", operation.meta.uid, staging.meta.uid)),
            ),
            (
                keys::CONTROLLER_ID,
                Some(operation.status.controller_id.clone()),
            ),
        ],
        ..VolumeEdit::default()
    };
    match needs_retain {
        true => Some(with_retain(volume, edit)),
        false => (!is_for(volume, operation)).then(|| Effect::EditVolume(volume.pin(), edit)),
    }
}

fn with_retain(volume: &Volume, mut edit: VolumeEdit) -> Effect {
    edit.reclaim_policy = Some("Retain".into());
    (edit.annotations).push((keys::SUSPENDED_POLICY, Some(own_policy(volume).into())));
    Effect::EditVolume(volume.pin(), edit)
}

/// The write that reserves a verified copy for the replica's claim, unless that is done or not yet
/// due. Fails if the copy has gone elsewhere.
pub fn hand_on(
    volume: &Volume,
    operation: &Operation,
    claim: &str,
) -> Result<Option<Effect>, Verdict> {
    let namespace = &operation.meta.namespace;
    let staging = mark_of(volume).filter(|_| is_for(volume, operation) && !volume.meta.deleting);
    let is_released = matches!(volume.phase, VolumePhase::Released | VolumePhase::Failed);
    match (staging, volume.claim_uid()) {
        (Some(_), None) if volume.names(namespace, claim) => Ok(None),
        (Some((_, staging)), Some(holder)) if holder == staging && !is_released => {
            let to = ClaimRef {
                namespace: namespace.clone(),
                name: claim.into(),
                uid: None,
            };
            let is_verified = operation.copy().is_some_and(|it| it.digest.is_some());
            Ok(is_verified.then(|| point(volume, to)))
        }
        _ => {
            let message = format!("the new volume {} was deleted or taken", volume.meta.name);
            Err(Verdict::new(Reason::CopyFailed, message))
        }
    }
}

/// Takes that reservation back, so that no claim gets a copy that was given up.
pub fn withdraw(volume: &Volume, operation: &Operation, staging_name: &str) -> Option<Effect> {
    let (_, staging) = mark_of(volume).filter(|_| is_for(volume, operation))?;
    let to = ClaimRef {
        namespace: operation.meta.namespace.clone(),
        name: staging_name.into(),
        uid: Some(staging.into()),
    };
    // The staging claim may be gone, and the rollback may yet fail.
    let edit = VolumeEdit {
        binding: Binding::Lock(to),
        ..VolumeEdit::default()
    };
    (volume.claim_uid().is_none()).then(|| with_retain(volume, edit))
}

/// Makes it a kept volume of the pinned claim. None if it is not this Move's, or if a new claim has it.
pub fn keep(
    world: &World,
    volume: &Volume,
    operation: &Operation,
    pin: &PinnedClaim,
) -> Option<Effect> {
    let (_, staging) = mark_of(volume).filter(|_| is_for(volume, operation))?;
    if volume.claim_uid().is_some_and(|holder| holder != staging) {
        return None;
    }
    let claim = ClaimRef {
        namespace: operation.meta.namespace.clone(),
        name: (&pin.name).into(),
        uid: Some((&pin.uid).into()),
    };
    let locked = Volume {
        claim_ref: Some(claim.clone()),
        ..volume.clone()
    };
    // In one write, or it would be Released for a moment with its own reclaim policy.
    let mut effect = mark_replaced(world, &locked, operation, &pin.uid);
    if let Effect::EditVolume(_, edit) = &mut effect {
        edit.binding = Binding::Lock(claim);
        // An undo takes the latest, which should be the old volume.
        let earlier = Some(operation.meta.created.to_string());
        edit.annotations
            .retain(|(key, _)| *key != keys::REPLACED_AT);
        edit.annotations.push((keys::REPLACED_AT, earlier));
    }
    Some(effect)
}

fn point(volume: &Volume, to: ClaimRef) -> Effect {
    let edit = VolumeEdit {
        binding: Binding::Lock(to),
        ..VolumeEdit::default()
    };
    Effect::EditVolume(volume.pin(), edit)
}

/// None for a volume that no Move has marked.
pub(super) fn decide(inputs: Inputs, volume: &Volume) -> Option<Decision> {
    let (world, annotations) = (inputs.world, &volume.meta.annotations);
    let (operation, staging) = mark_of(volume)?;
    if annotations.get(keys::CONTROLLER_ID) != Some(&inputs.settings.controller_id) {
        return Some(Decision::DONE);
    }
    let Some(holder) = &volume.claim_ref else {
        let nobody = ClaimRef {
            namespace: (&inputs.settings.namespace).into(),
            name: "unknown".into(),
            uid: Some(staging.into()),
        };
        return Some(Decision::act(point(volume, nobody)));
    };
    let (namespace, name) = (&holder.namespace, &holder.name);
    Some(match holder.uid.as_deref() {
        None => wait(
            volume,
            Reason::VolumeReserved,
            format!("holds a verified copy for claim {namespace}/{name}"),
        ),
        // A write now would make the binder's next one fail, and the successor wait 15 s for its retry.
        Some(uid) if uid != staging && volume.phase == VolumePhase::Available => Decision::DONE,
        Some(uid) if uid != staging => {
            let marks = vec![(keys::CONTROLLER_ID, None), (keys::COPY_FOR, None)];
            Decision::act(annotate(volume, marks))
        }
        Some(_)
            if world.exists(Kind::Claim, namespace, name, staging)
                || is_open(world, namespace, operation)
                || is_kept_after_failure(world, namespace, operation) =>
        {
            Decision::DONE
        }
        Some(_) => Decision::act(discard(inputs, volume, operation, staging)).confirming([
            Read::one(Kind::Claim, namespace, name),
            Read::all(Kind::Operation, namespace),
            Read::all(Kind::Volume, ""),
        ]),
    })
}

/// The Move itself then calls [`keep`].
fn is_kept_after_failure(world: &World, namespace: &str, uid: &str) -> bool {
    world.all::<Operation>(namespace).any(|op| {
        op.meta.uid == uid
            && op.has_failed_hand_over()
            && op.copy().is_some_and(|copy| copy.digest.is_some())
    })
}

/// One that was made for the staging claim goes with it. Any other is treated as a replaced volume
/// that is not kept: it is offered again only once it is wiped.
fn discard(inputs: Inputs, volume: &Volume, operation: &str, staging: &str) -> Effect {
    let policy = match volume.meta.name.contains(staging) {
        true => "Delete",
        false => own_policy(volume),
    };
    let is_alone = sharing::check_alone(inputs.world, volume).is_ok();
    let edit = VolumeEdit {
        annotations: vec![
            (keys::COPY_FOR, None),
            (keys::SUSPENDED_POLICY, None),
            (keys::REPLACED_AT, Some(inputs.now.to_string())),
            (keys::REPLACED_BY, Some(operation.into())),
            (keys::REPLACED_CLAIM, Some(staging.into())),
        ],
        reclaim_policy: is_alone.then(|| policy.into()),
        binding: Binding::Unchanged,
    };
    Effect::EditVolume(volume.pin(), edit)
}
