//! Replaces an operation's plan with its rollback. A PVC that has not been deleted stays. One that has
//! gets its old PV back, through a hand-over. A new PVC is deleted only if it is a move's and proves
//! to be unused. If any other is in the way, the operation fails and a person chooses.

use serde_json::{Value, json};

use super::failure::keep_volumes_for_a_while;
use super::rollback_cause::is_spared;
use crate::operation::rehearsal::{NextClaim, manifest_of};
use crate::operation::replica::subject::Subject;
use crate::operation::replica::targets::Target;
use crate::operation::status::Progress;
use crate::stored::plan::ClaimPlan;
use crate::volume::in_place;
use crate::world::views::{Claim, Operation, View};
use crate::world::{Decision, Effect, Text, Verdict};
use reseat_api::{OperationSpec, Phase, PinnedClaim, PinnedObject, Reason, keys};

pub fn start(progress: Progress, cause: Verdict) -> Decision {
    let (world, operation) = (progress.inputs.world, progress.operation);
    if let Some(effect) = block_writes_in_flight(progress) {
        return Decision::act(effect);
    }
    // A status of release 0.2.0 may list later PVCs of the same name.
    let is_first = |claim: &ClaimPlan| {
        operation
            .own_pin(claim.name)
            .is_some_and(|pin| pin.uid == claim.uid)
    };
    let deleted =
        (operation.planned_claims()).filter(|claim| is_first(claim) && !claim.is_untouched(world));
    let claims = Vec::from_iter(deleted.map(|claim| reversed(progress, claim)));
    let (phase, outcome) = match (claims.is_empty(), operation.is_move()) {
        (true, false) if cause.reason != Reason::RolledBack => {
            return progress.advance(Phase::Refused, cause, |_| {});
        }
        (true, _) => (Phase::Cancelled, "no claim was deleted"),
        (false, true) => (
            Phase::RollingBack,
            "the deleted claims get their old volumes back",
        ),
        (false, false) => (
            Phase::Removing,
            "the deleted claims get their old volumes back",
        ),
    };
    let verdict = Verdict::new(Reason::RolledBack, format!("{}; {outcome}", cause.message));
    progress.advance(phase, verdict, |status| {
        (status.rolled_back, status.cause) = (true, cause.message);
        match claims.is_empty() {
            true => status.keep_until = None,
            false => keep_volumes_for_a_while(progress, status),
        }
        status.claims = claims;
    })
}

/// A later operation may commit just as a Recovering move starts to roll back. The later one keeps the PVCs.
pub fn end_if_taken_over(progress: Progress) -> Option<Decision> {
    let Progress { inputs, operation } = progress;
    if !operation.is_copy_verified() {
        return None;
    }
    let has_taken_over = |other: &&Operation| {
        other.status.committed_at > operation.status.committed_at
            && other.phase() != Phase::Refused
            && (operation.status.claims.iter()).any(|pin| other.own_pin(&pin.name).is_some())
    };
    let later = (inputs.world.all(&operation.meta.namespace)).find(has_taken_over)?;
    let message = format!("operation {} took over the replica", later.meta.name);
    Some(progress.enter(Phase::Cancelled, Reason::Superseded, message))
}

/// An earlier leader's write may still be on its way: a PVC's deletion, the release of its name to a
/// verified copy, or a wipe order. Each is a compare-and-swap, so a write to the same object makes it fail.
pub fn block_writes_in_flight(Progress { inputs, operation }: Progress) -> Option<Effect> {
    let world = inputs.world;
    let is_at_risk = |old: &Claim| operation.is_copy_verified() || !old.meta.deleting;
    let mut old_claims = operation.old_claims(world).map(|(_, old)| old);
    if let Some(old) = old_claims.find(|old| is_at_risk(old) && !is_spared(old, operation)) {
        let label = (keys::SPARED_BY, Some(operation.meta.uid.to_string()));
        return Some(Effect::SetLabels(old.pin(), vec![label]));
    }
    // No wipe is ordered while a PVC is yet to be deleted.
    if operation
        .planned_claims()
        .any(|claim| claim.is_untouched(world))
    {
        return None;
    }
    in_place::volumes(world, operation).find_map(|pv| in_place::withdraw(pv, inputs.now))
}

/// The same PVC, with its old PV as the destination.
fn reversed(progress: Progress, claim: ClaimPlan) -> PinnedClaim {
    let model = claim.old_claim(progress.inputs.world);
    let replacement = |old| {
        let mut manifest = claim_for_volume(progress, claim.name, model, old);
        if let Some(recorded) = claim.manifest() {
            manifest["metadata"] = recorded["metadata"].clone();
            // The old PVC may be gone, and a move has left these as they were.
            for field in ["selector", "dataSource", "dataSourceRef"]
                .into_iter()
                .filter(|_| progress.operation.is_move())
            {
                json_patch::merge(
                    &mut manifest["spec"],
                    &json!({field: recorded["spec"][field]}),
                );
            }
        }
        let class = manifest["spec"]["storageClassName"].clone();
        if let Some(legacy) = manifest["metadata"]["annotations"].get_mut(keys::LEGACY_CLASS) {
            *legacy = class;
        }
        let unset =
            json!({"annotations": {keys::SELECTED_NODE: null}, "labels": {keys::CREATED_BY: null}});
        json_patch::merge(&mut manifest["metadata"], &unset);
        manifest
    };
    PinnedClaim {
        name: claim.name.into(),
        uid: claim.uid.into(),
        volume: claim.from.cloned(),
        restore: claim.from.cloned(),
        copy: (progress.operation.own_pin(claim.name)).and_then(|pin| pin.copy.clone()),
        replacement: claim.from.map(replacement),
        ..PinnedClaim::default()
    }
}

/// A PVC like `model` that binds a kept PV. It names that PV even if the PV is gone, so that the pod
/// gets no empty one.
pub fn claim_for_volume(
    progress: Progress,
    name: &str,
    model: Option<&Claim>,
    volume: &PinnedObject,
) -> Value {
    let (world, operation) = (progress.inputs.world, progress.operation);
    let subject = Subject::named(world, &operation.meta.namespace, &operation.spec);
    let target = Target {
        restore: world.exact("", &volume.name, &volume.uid),
        ..Target::new(world, &Text::from(name), model)
    };
    let without_destination = OperationSpec::new(operation.spec.action, "", "");
    let next = NextClaim::of(world, &subject, &without_destination, &target);
    let mut manifest = manifest_of(world, &subject, &next);
    manifest["spec"]["volumeName"] = volume.name.as_str().into();
    manifest
}
