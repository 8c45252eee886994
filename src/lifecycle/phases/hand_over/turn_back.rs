//! The way out after the commit, for an operation that cannot go on. A claim that has not been
//! deleted stays. One that has gets its old volume back, through a hand-over.

use super::reserve::why_lost;
use crate::api::{Duration, OperationSpec, OperationStatus, Phase, PinnedClaim, Reason, keys};
use crate::lifecycle::phases::progress::Progress;
use crate::lifecycle::phases::{in_place, moving, pins};
use crate::lifecycle::rehearsal::{NextClaim, manifest_of};
use crate::lifecycle::subject::Subject;
use crate::lifecycle::targets::Target;
use crate::model::views::{Namespace, Pod, View, Volume};
use crate::model::{Decision, Effect, Probe, Read, Text, Verdict};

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
        false => is_begun || is_wanted && !moving::has_arrived(progress),
        // As in a namespace that is being deleted, where no claim can be created. Anywhere else, a
        // replica that was to be moved would start on an empty disk.
        true => {
            is_wanted && operation.meta.deleting && (!operation.is_move() || is_namespace_going())
        }
    };
    is_due.then(|| or_give_up(progress, why()))?
}

/// Gives up if it has turned back already, but never leaves a pod on a claim that it has deleted.
pub fn or_give_up(progress: Progress, why: Verdict) -> Option<Decision> {
    let (world, operation) = (progress.inputs.world, progress.operation);
    if !operation.status.rolled_back {
        return Some(turn_back(progress, why));
    }
    let pod = world.get::<Pod>(&operation.meta.namespace, &operation.spec.pod);
    if pod.is_some_and(|pod| {
        pod.meta.uid == operation.spec.pod_uid || pins::is_squatter(world, operation, pod)
    }) {
        return None;
    }
    let message = format!(
        "{}; its old volumes could not be put back either, and stay kept",
        why.message
    );
    let ending = progress.advance(
        Phase::Cancelled,
        Verdict::new(Reason::CannotHandOver, message),
        |_| {},
    );
    Some(ending.confirming(pins::read_pod_and_claims(operation)))
}

pub fn turn_back(progress: Progress, why: Verdict) -> Decision {
    let (world, operation) = (progress.inputs.world, progress.operation);
    let all = &operation.status.claims;
    let is_first = |pin: &PinnedClaim| operation.own_pin(&pin.name) == Some(pin);
    // A claim that went astray makes way only for the old volume.
    let is_staying = |pin: &PinnedClaim| {
        (is_first(pin) || old_volume(progress, &pin.name).is_none())
            && pins::is_untouched(world, operation, pin)
    };
    let reads = pins::read_each(operation).chain([Read::of(operation)]);
    // This write makes a deletion fail that an earlier leader still has on its way, or the release of
    // a name to a verified copy.
    let is_verified = operation.copy().is_some_and(|it| it.digest.is_some());
    let needs_fence = |pin: &PinnedClaim| is_staying(pin) || is_verified && is_first(pin);
    let unfenced = pins::remaining(world, operation)
        .find(|(pin, it)| needs_fence(pin) && !pins::is_spared(it, operation));
    if let Some((_, claim)) = unfenced {
        let label = (keys::SPARED_BY, Some(operation.meta.uid.to_string()));
        return Decision::act(Effect::SetLabels(claim.pin(), vec![label])).confirming(reads);
    }
    if let Some(effect) = in_place::withdraw_order(progress) {
        return Decision::act(effect).confirming(reads);
    }
    let mut going: Vec<PinnedClaim> = all.iter().filter(|pin| !is_staying(pin)).cloned().collect();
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
    for first in all.iter().filter(|pin| is_first(pin)) {
        if let Some(last) = going.iter_mut().rfind(|it| it.name == first.name) {
            probes.extend(pins::claim(world, operation, last).map(Probe::manifest));
            aim_at_old_volume(progress, &subject, last);
        }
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

/// The replica's own volume, if it still exists.
fn old_volume<'a>(progress: Progress<'a>, claim: &str) -> Option<&'a Volume> {
    let old = progress.operation.own_pin(claim)?.volume.as_ref()?;
    progress.inputs.world.exact("", &old.name, &old.uid)
}

/// Of the pins of one name, the last is being handed over.
fn aim_at_old_volume(progress: Progress, subject: &Subject, last: &mut PinnedClaim) {
    let (world, old) = (progress.inputs.world, old_volume(progress, &last.name));
    let claim = pins::claim(world, progress.operation, last);
    let target = Target {
        restore: old,
        ..Target::new(world, &Text::from(&last.name), claim)
    };
    let nowhere = OperationSpec::new(progress.operation.spec.action, "", "");
    let mut manifest = manifest_of(
        world,
        subject,
        &NextClaim::of(world, subject, &nowhere, &target),
    );
    if let Some(recorded) = &last.replacement {
        manifest["metadata"] = recorded["metadata"].clone();
        json_patch::merge(
            &mut manifest,
            &serde_json::json!({"metadata": {"annotations": {keys::SELECTED_NODE: null}}}),
        );
    }
    (last.spare, last.copy) = (None, None);
    (last.restore, last.replacement) = (old.map(|it| it.meta.pinned()), old.map(|_| manifest));
}

pub fn keep_volumes_meanwhile(progress: Progress, status: &mut OperationStatus) {
    status.keep_until = (status.keep_until).max(Some(KEEP_MEANWHILE.after(progress.inputs.now)));
}
