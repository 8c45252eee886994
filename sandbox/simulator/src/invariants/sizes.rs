//! Checks what a policy's `spec.storage` does.

use super::{Violation, require};
use crate::model::{Author, Cluster, Entry, NAMES, UP_TO};
use crate::story::Story;
use reseat_api::{Action, Phase, Trigger};
use reseat_core::world::views::{Claim, Operation, Policy, StatefulSet, Volume, quantity};

const GROWS_WHEN_FULL: &str = "a volume grows only when it is full, and up to its limit";
const NEVER_SHRINKS: &str = "spec.storage shrinks nothing";
const UNDO_STANDS: &str = "spec.storage does not revert an undo";
const TELLS_THE_TRUTH: &str = "the policy's conditions say why a PVC is not as declared";

pub(super) fn check(cluster: &Cluster, entry: &Entry, story: &mut Story) -> Result<(), Violation> {
    let (Author::Reseat(_), (Some(old), Some(new))) = (entry.author, entry.sides::<Operation>())
    else {
        return Ok(());
    };
    let (store, spec) = (&cluster.store, &new.spec);
    if old.is_open() && new.phase() == Phase::Succeeded && spec.trigger.is_storage() {
        story.note(
            match (spec.trigger, spec.action) {
                (Trigger::Growth, Action::Expand) => "grown: in place",
                (Trigger::Growth, _) => "grown: by a move",
                (_, Action::Expand) => "as declared: in place",
                _ => "as declared: by a move",
            },
            store.revision(),
        );
        for (name, size) in sizes(new).filter(|_| spec.trigger == Trigger::Growth) {
            // Each step doubles the size, unless it reaches the limit or a declared size.
            let was_full = cluster.usage.fullness(name, size / 2) >= 0.8
                || !size.is_power_of_two()
                || spec.destination.class_of(name).is_some();
            require(
                was_full && size <= UP_TO,
                GROWS_WHEN_FULL,
                format_args!("{name} has grown to {size} bytes"),
            )?;
        }
    }
    if old.status.committed_at.is_some()
        || new.status.committed_at.is_none()
        || !spec.trigger.is_storage()
    {
        return Ok(());
    }
    for pin in &new.status.claims {
        let bytes = |pv: &Option<reseat_api::PinnedObject>| {
            Some(store.get::<Volume>(&pv.as_ref()?.name)?.bytes)
        };
        let (before, after) = (bytes(&pin.volume), bytes(&pin.copy));
        require(
            after.is_none() || after >= before,
            NEVER_SHRINKS,
            format_args!("{} goes from {before:?} to {after:?} bytes", pin.name),
        )?;
        let has_restored_it = |undo: &Operation| {
            undo.spec.action == Action::Restore
                && undo.phase() == Phase::Succeeded
                && undo.status.committed_at >= spec.declared_at
                && undo
                    .own_pin(&pin.name)
                    .is_some_and(|restored| restored.restore == pin.volume)
        };
        require(
            spec.trigger == Trigger::Growth || !store.all().any(has_restored_it),
            UNDO_STANDS,
            format_args!("{} is moved again", pin.name),
        )?;
    }
    Ok(())
}

fn sizes(operation: &Operation) -> impl Iterator<Item = (&String, u64)> {
    let moved = operation
        .spec
        .destination
        .claims
        .iter()
        .filter_map(|pvc| Some((&pvc.name, pvc.size.as_ref()?)));
    let expanded = operation
        .spec
        .expand
        .iter()
        .map(|pvc| (&pvc.name, &pvc.size));
    moved
        .chain(expanded)
        .filter_map(|(name, size)| Some((name, quantity::bytes(size)?)))
}

/// Once the cluster is idle, each replica's PVC is as declared and has room, or a condition is False for a cause.
pub(super) fn check_converged(
    Cluster {
        store,
        scenario,
        usage,
        ..
    }: &Cluster,
) -> Result<(), Violation> {
    let (Some(declared), Some(policy)) = (scenario.declared, store.get::<Policy>(&NAMES.db)) else {
        return Ok(());
    };
    let has_cause = |kind: &str| {
        let mut conditions = policy.status.conditions.iter();
        conditions.any(|condition| {
            condition.type_ == kind
                && condition.status == "False"
                && !["InProgress", "NoData"].contains(&&*condition.reason)
        })
    };
    let replicas = store
        .all::<StatefulSet>()
        .flat_map(|set| &NAMES.claims[..set.ordinals.len()]);
    for Claim {
        meta,
        request,
        status,
        ..
    } in replicas.filter_map(|claims| store.get(&claims[0]))
    {
        let is_as_declared = (!declared.other_class
            || request.class.as_ref() == Some(&NAMES.classes[1]))
            && status.bytes >> 30 >= declared.gibibytes.unwrap_or(0);
        let has_room = !declared.grows || usage.fullness(&meta.name, status.bytes) < 0.8;
        let is_explained = (is_as_declared || has_cause("StorageReady"))
            && (has_room || has_cause("GrowthActive"));
        require(
            is_explained,
            TELLS_THE_TRUTH,
            format_args!("{}: {:?}", meta.name, policy.status.conditions),
        )?;
    }
    Ok(())
}
