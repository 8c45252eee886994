//! The writes that remove an instance's labels, annotations, finalizers and PodDisruptionBudgets.

use std::collections::BTreeMap;

use reseat_api::keys;
use reseat_core::guard;
use reseat_core::holder::{self, Holder};
use reseat_core::operation::{Consent, Subject};
use reseat_core::rebind;
use reseat_core::stored::volume::{Edit, is_kept};
use reseat_core::world::views::{
    Assigned, Budget, Claim, Class, Operation, Pod, StatefulSet, View, Volume,
};
use reseat_core::world::words::count;
use reseat_core::world::{Edits, Effect, Kind, Pairs, Settings, World};

/// Includes the request labels, which would start operations if reseat were installed again.
const LABELS: [&str; 8] = [
    keys::CREATED_BY,
    keys::SPARED_BY,
    keys::CONTROLLER_ID,
    keys::REPLACE,
    keys::PHASE,
    keys::TO_DELETE,
    keys::TO_MOVE,
    keys::TO_REPLACE,
];

pub fn is_managed(world: &World, object: &(impl View + Assigned), id: &str) -> bool {
    Consent::manages(Consent::of(world, object.meta()), object, id)
}

pub fn is_volume_of(world: &World, volume: &Volume, id: &str) -> bool {
    match volume.controller_id() {
        Some(_) => volume.is_assigned_to(id),
        None => {
            (world.get::<Class>("", &volume.class)).is_some_and(|class| class.is_assigned_to(id))
        }
    }
}

/// If two writes target one object, the second conflicts and succeeds in the next pass.
pub fn find(world: &World, settings: &Settings) -> Vec<Effect> {
    let (id, mut effects) = (&*settings.controller_id, Vec::new());
    for node in holder::held_nodes(world, settings) {
        effects.extend(Holder::of(world, settings, &node).removal());
    }
    for operation in (world.all::<Operation>("")).filter(|op| is_operation_of(world, op, id)) {
        let mut finalizers = operation.meta.finalizers.to_vec();
        finalizers.retain(|name| name != keys::OPERATION_FINALIZER);
        if finalizers.len() < operation.meta.finalizers.len() {
            effects.push(Effect::SetFinalizers(operation.pin(), finalizers));
        }
        if operation.is_open() && !operation.meta.deleting {
            effects.push(Effect::Delete(operation.pin()));
        }
    }
    for pod in (world.all::<Pod>("")).filter(|pod| is_managed(world, *pod, id)) {
        effects.extend(pod.meta.is_held().then(|| rebind::release(pod)));
        // Open the gate before removing the labels, so that a second run still finds the pod.
        if pod.is_gated_out() && !pod.is_finished() {
            effects.push(Effect::SetGate(pod.pin(), true));
        }
        effects.extend(remove_labels(pod));
    }
    for claim in (world.all::<Claim>("")).filter(|claim| is_managed(world, *claim, id)) {
        effects.extend(claim.meta.is_held().then(|| rebind::release(claim)));
        effects.extend(remove_labels(claim));
        effects.extend(remove_nudge(claim));
    }
    for set in world.all::<StatefulSet>("") {
        let is_ours = |pod: &Pod| pod.meta.is_owned_by(&set.meta.uid) && is_managed(world, pod, id);
        effects.extend(remove_nudge(set).filter(|_| world.all(&set.meta.namespace).any(is_ours)));
    }
    let guards = world
        .all::<Budget>("")
        .filter(|pdb| guard::is_guard_of(pdb, id) && !pdb.meta.deleting);
    effects.extend(guards.map(|guard| Effect::Delete(guard.pin())));
    // Let a started wipe finish, and leave the annotations on a kept PV.
    let is_idle = |volume: &Volume| !volume.state().wipe.is_unfinished() && !is_kept(volume);
    for volume in world
        .all::<Volume>("")
        .filter(|pv| is_volume_of(world, pv, id) && is_idle(pv))
    {
        let edit = Edit::of(volume).uninstall();
        effects.extend((!edit.is_empty()).then(|| edit.effect()));
    }
    effects
}

fn remove_labels(object: &impl View) -> Option<Effect> {
    removals(&object.meta().labels, &LABELS).map(|edits| Effect::SetLabels(object.pin(), edits))
}

fn remove_nudge(object: &impl View) -> Option<Effect> {
    let is_nudged = object.meta().annotations.has(keys::HAND_OVER);
    is_nudged.then(|| Effect::Nudge(object.pin(), None))
}

fn is_operation_of(world: &World, operation: &Operation, id: &str) -> bool {
    match operation.controller_id() {
        None => {
            let subject = Subject::named(world, &operation.meta.namespace, &operation.spec);
            is_managed(world, &*subject.stand_in(), id)
                || operation.spec.controller_id.as_deref() == Some(id)
        }
        Some(_) => operation.is_assigned_to(id),
    }
}

fn removals(pairs: &Pairs, keys: &[&'static str]) -> Option<Edits> {
    let edits: Edits = (keys.iter().filter(|key| pairs.has(key)))
        .map(|key| (*key, None))
        .collect();
    (!edits.is_empty()).then_some(edits)
}

/// One line for each sort of write.
pub fn summary(effects: &[Effect]) -> Vec<String> {
    let mut counts: BTreeMap<(&str, &str), usize> = BTreeMap::new();
    for effect in effects {
        let sort = match (effect, effect.target().0) {
            (Effect::SetFinalizers(..), Kind::Pod) => ("remove the finalizer from", "pod"),
            (Effect::SetFinalizers(..), Kind::Claim) => ("remove the finalizer from", "claim"),
            (Effect::SetFinalizers(..), _) => ("remove the finalizer from", "operation"),
            (Effect::Nudge(..), Kind::Claim) => ("remove its annotation from", "claim"),
            (Effect::Nudge(..), _) => ("remove its annotation from", "StatefulSet"),
            (Effect::DeleteNow(_), _) => ("delete", "holder pod"),
            (_, Kind::Operation) => ("cancel", "open operation"),
            (Effect::SetGate(..), _) => ("open the traffic gate of", "pod"),
            (_, Kind::Pod) => ("remove its labels from", "pod"),
            (_, Kind::Claim) => ("remove its labels from", "claim"),
            (_, Kind::Budget) => ("delete", "PodDisruptionBudget"),
            _ => ("remove its annotations from", "volume"),
        };
        *counts.entry(sort).or_default() += 1;
    }
    let line = |((verb, noun), number)| format!("{verb} {}", count(number, noun));
    counts.into_iter().map(line).collect()
}
