//! The way out after the commit, for an operation that cannot go on. A claim that has not been
//! deleted stays. One that has gets its old volume back, through a hand-over. A new claim is never
//! deleted: if one is in the way, the operation fails and leaves the choice to a person.

use serde_json::json;

use super::reserve::why_lost;
use crate::operation::failed_hand_over;
use crate::operation::phases::progress::Progress;
use crate::operation::phases::{in_place, moving, pins};
use crate::operation::rehearsal::{NextClaim, manifest_of};
use crate::operation::subject::Subject;
use crate::operation::targets::Target;
use crate::world::views::{Namespace, Pod, View, Volume};
use crate::world::{Decision, Effect, Probe, Read, Text, Verdict};
use reseat_api::{
    Action, Duration, OperationSpec, OperationStatus, Phase, PinnedClaim, Reason, keys,
};

/// Whatever the policy says, a volume that nobody asked to replace is kept at least this long.
const KEEP_MEANWHILE: Duration = Duration::seconds(3600);

pub fn turn_back_if_called_off(progress: Progress) -> Option<Decision> {
    let (world, operation) = (progress.inputs.world, progress.operation);
    let (spec, status) = (&operation.spec, &operation.status);
    if let Some(why) = moving::why_turn_back(progress) {
        return Some(turn_back(progress, why).confirming(moving::read_all(progress)));
    }
    if let Some(why) = in_place::why_turn_back(progress) {
        return Some(turn_back(progress, why));
    }
    let is_begun = pins::remaining(world, operation).any(|(_, it)| pins::is_spared(it, operation));
    let is_wanted = status.denied && (spec.cancel || operation.meta.deleting);
    let why = || {
        let plain = |message| Verdict::new(Reason::RolledBack, message);
        match spec.cancel || operation.meta.deleting {
            true => plain("it was cancelled while a write was denied"),
            false => why_lost(progress)
                .unwrap_or_else(|| plain("a claim could not get the volume that was chosen")),
        }
    };
    let is_namespace_going = || {
        (world.get::<Namespace>("", &operation.meta.namespace)).is_some_and(|it| it.meta.deleting)
    };
    let is_due = match status.rolled_back {
        false => is_begun || is_wanted && !has_a_new_claim(progress),
        // As in a namespace that is being deleted, where no claim can be created. Anywhere else, a
        // replica that was to keep its data would start on an empty disk.
        true => {
            let keeps_data = matches!(spec.action, Action::Move | Action::Restore);
            is_wanted && operation.meta.deleting && (!keeps_data || is_namespace_going())
        }
    };
    is_due.then(|| turn_back_or_fail(progress, why()))?
}

/// Once a new claim exists, a rollback would have to delete it.
pub fn has_a_new_claim(Progress { inputs, operation }: Progress) -> bool {
    (operation.status.claims.iter())
        .any(|pin| pins::namesake(inputs.world, operation, pin).is_some())
}

/// Fails if it has turned back already.
pub fn turn_back_or_fail(progress: Progress, why: Verdict) -> Option<Decision> {
    if !progress.operation.status.rolled_back {
        return Some(turn_back(progress, why));
    }
    let message = format!("{}, so the old volumes cannot be put back", why.message);
    fail_once_pod_is_gone(progress, Verdict::new(why.reason, message))
}

/// None while a pod is still on a claim that the operation has deleted.
pub fn fail_once_pod_is_gone(progress: Progress, why: Verdict) -> Option<Decision> {
    let (world, operation) = (progress.inputs.world, progress.operation);
    let pod = world.get::<Pod>(&operation.meta.namespace, &operation.spec.pod);
    let is_in_the_way = |pod: &Pod| {
        pod.meta.uid == operation.spec.pod_uid || pins::is_squatter(world, operation, pod)
    };
    (!pod.is_some_and(is_in_the_way)).then(|| end_as_failed(progress, &why))
}

/// The fence stays, and the volumes stay kept, until a person has chosen one.
pub fn end_as_failed(progress: Progress, why: &Verdict) -> Decision {
    let operation = progress.operation;
    let message = format!("{}; {}", why.message, failed_hand_over::way_out(operation));
    let verdict = Verdict::new(Reason::CannotHandOver, message);
    progress
        .advance(Phase::Cancelled, verdict, |status| {
            keep_volumes_meanwhile(progress, status)
        })
        .confirming(pins::read_pod_and_claims(operation))
        .confirming(pins::read_each(operation))
}

pub fn turn_back(progress: Progress, why: Verdict) -> Decision {
    let (world, operation) = (progress.inputs.world, progress.operation);
    let all = &operation.status.claims;
    let is_staying = |pin: &PinnedClaim| pins::is_untouched(world, operation, pin);
    let reads = pins::read_each(operation).chain([Read::of(operation)]);
    // This write makes a deletion fail that an earlier leader still has on its way, or the release of
    // a name to a verified copy.
    let is_verified = operation.copy().is_some_and(|it| it.digest.is_some());
    let unspared = pins::remaining(world, operation).find(|(pin, claim)| {
        (is_verified || is_staying(pin)) && !pins::is_spared(claim, operation)
    });
    if let Some((_, claim)) = unspared {
        let label = (keys::SPARED_BY, Some(operation.meta.uid.to_string()));
        return Decision::act(Effect::SetLabels(claim.pin(), vec![label])).confirming(reads);
    }
    if let Some(effect) = in_place::withdraw_order(progress) {
        return Decision::act(effect).confirming(reads);
    }
    let is_going =
        |pin: &&PinnedClaim| operation.own_pin(&pin.name) == Some(pin) && !is_staying(pin);
    let mut going: Vec<PinnedClaim> = all.iter().filter(is_going).cloned().collect();
    if going.is_empty() && why.reason != Reason::RolledBack && !operation.is_move() {
        return progress
            .advance(Phase::Refused, why, |_| {})
            .confirming(reads);
    }
    let subject = Subject::named(world, &operation.meta.namespace, &operation.spec);
    let mut probes: Vec<Probe> = subject
        .workload
        .templates()
        .map(|it| it.probe())
        .into_iter()
        .collect();
    for pin in &mut going {
        probes.extend(pins::claim(world, operation, pin).map(Probe::manifest));
        aim_at_old_volume(progress, &subject, pin);
    }
    let (phase, outcome) = match going.is_empty() {
        true => (Phase::Cancelled, "no claim was deleted"),
        false => (
            if operation.is_move() {
                Phase::RollingBack
            } else {
                Phase::Removing
            },
            "the deleted claims get their old volumes back",
        ),
    };
    let verdict = Verdict::new(Reason::RolledBack, format!("{}; {outcome}", why.message));
    let turned = progress.advance(phase, verdict, |status| {
        status.rolled_back = true;
        status.cause = why.message.clone();
        match going.is_empty() {
            true => status.keep_until = None,
            false => keep_volumes_meanwhile(progress, status),
        }
        status.claims = going;
    });
    turned
        .confirming(reads)
        .confirming(probes.into_iter().map(Read::Probe))
}

/// If the old volume is gone, the claim names it all the same, so that the owner gets no empty one.
fn aim_at_old_volume(progress: Progress, subject: &Subject, pin: &mut PinnedClaim) {
    let (world, operation) = (progress.inputs.world, progress.operation);
    let old = pin.volume.as_ref();
    let target = Target {
        restore: old.and_then(|old| world.exact::<Volume>("", &old.name, &old.uid)),
        ..Target::new(
            world,
            &Text::from(&pin.name),
            pins::claim(world, operation, pin),
        )
    };
    let nowhere = OperationSpec::new(operation.spec.action, "", "");
    let mut manifest = manifest_of(
        world,
        subject,
        &NextClaim::of(world, subject, &nowhere, &target),
    );
    if let Some(recorded) = &pin.replacement {
        manifest["metadata"] = recorded["metadata"].clone();
    }
    let changes = json!({
        "metadata": {"annotations": {keys::SELECTED_NODE: null}, "labels": {keys::CREATED_BY: null}},
        "spec": {"volumeName": old.map(|old| &old.name)},
    });
    json_patch::merge(&mut manifest, &changes);
    (pin.spare, pin.copy) = (None, None);
    (pin.restore, pin.replacement) = (old.cloned(), old.map(|_| manifest));
}

fn keep_volumes_meanwhile(progress: Progress, status: &mut OperationStatus) {
    status.keep_until = (status.keep_until).max(Some(KEEP_MEANWHILE.after(progress.inputs.now)));
}
