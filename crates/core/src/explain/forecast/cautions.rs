//! Risks that a plan reports for a person to judge. They do not block an operation.

use serde::Serialize;

use super::node_event::NodeEvent;
use super::run::{Run, Subject};
use crate::operation::{Consent, Group, Roles, copies, defaults};
use crate::transfer::findings;
use crate::world::views::{Operation, Policy, Volume};
use crate::world::{Text, World};
use reseat_api::{Action, CopyMode, Phase, PinnedObject, Switchover, keys};

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub enum Risk {
    OnlyCopy,
    PrimaryRestarts,
    /// Neither a primary nor a hook confirms that the replicas are copies of each other.
    CopiesUnconfirmed,
    WritesLeftBehind,
    /// A hook has made, or will make, the kept volume unusable.
    VolumeInvalidated,
    /// How long the replica is down during a move.
    Downtime,
    /// A move has had read errors on the volume, or is to skip them.
    Unreadable,
}

#[derive(Clone, Serialize)]
pub struct Caution {
    pub namespace: Text,
    pub pod: Text,
    pub policy: Text,
    pub reason: Risk,
    pub message: String,
}

pub fn of(run: &Run) -> Vec<Caution> {
    let mut cautions: Vec<Caution> = Vec::new();
    for subject in &run.subjects {
        let meta = &subject.pod.meta;
        let is_managed =
            Consent::of(&run.survey.world, meta).is_some() || run.operation_of(subject).is_some();
        let policy = &*defaults::or_policy_of(&run.survey.world, subject.pod);
        let risks = is_managed.then(|| {
            [
                downtime(run, subject, policy),
                risk(run, subject, policy),
                invalidation(run, subject),
                skipping(run, subject),
            ]
        });
        for (reason, message) in risks
            .into_iter()
            .flatten()
            .flatten()
            .chain(failing_disk(run, subject))
        {
            let is_duplicate = reason == Risk::CopiesUnconfirmed
                && cautions.iter().any(|caution| {
                    (caution.reason, &caution.namespace, &caution.policy)
                        == (reason, &meta.namespace, &policy.meta.name)
                });
            cautions.extend((!is_duplicate).then(|| Caution {
                namespace: meta.namespace.clone(),
                pod: meta.name.clone(),
                policy: policy.meta.name.clone(),
                reason,
                message,
            }));
        }
    }
    cautions
}

fn risk(run: &Run, subject: &Subject, policy: &Policy) -> Option<(Risk, String)> {
    let (world, pod, name) = (&run.survey.world, subject.pod, &subject.pod.meta.name);
    let claims: Vec<&str> = match run.operation_of(subject) {
        Some(op) if matches!(op.phase(), Phase::Refused | Phase::Cancelled) => return None,
        Some(op) if op.spec.action == Action::Restore => return writes_left_behind(world, op),
        Some(op) if op.spec.action == Action::Expand => return None,
        Some(op) if op.is_move() => Vec::new(),
        Some(op) => op.status.claims.iter().map(|pin| &*pin.name).collect(),
        None if matches!(run.node, Some((_, NodeEvent::Loss))) => return None,
        None => Vec::new(),
    };
    let group = Group::of(world, policy);
    let roles = Roles::of(world, policy, &group);
    if claims.is_empty() {
        let switchover = run
            .operation_of(subject)
            .and_then(|op| op.hook(Switchover::NAME));
        let evidence = roles
            .primary(name)
            .filter(|_| switchover.is_none_or(|hook| hook.run.is_none()))?;
        let message = format!(
            "{name} is {evidence}. The primary restarts, so writes stop until it is back or another replica takes over."
        );
        return Some((Risk::PrimaryRestarts, message));
    }
    let mut peers = copies(world, &group, &roles, pod, &claims);
    let is_approved =
        (run.operation_of(subject)).is_some_and(|op| op.spec.approves(keys::LAST_COPY));
    if peers.is_empty() && !is_approved {
        // A peer that the plan repairs first will be a copy by the time this pod is replaced.
        let later = &run.model.world;
        let policy = later.get(&policy.meta.namespace, &policy.meta.name)?;
        let group = Group::of(later, policy);
        let roles = Roles::of(later, policy, &group);
        peers = copies(later, &group, &roles, pod, &claims);
    }
    if peers.is_empty() {
        let is_seeded = run
            .model
            .world
            .claims_of(pod)
            .any(|pvc| pvc.request.source.is_some());
        let start = if is_seeded {
            ""
        } else {
            ", and it starts empty"
        };
        let message = format!(
            "{name} is the only copy: no other Ready replica can refill it. ALL DATA on {} is removed{start}. To keep the data, use reseat move.",
            claims.join(", ")
        );
        return Some((Risk::OnlyCopy, message));
    }
    let has_primary =
        (peers.iter().chain([&pod])).any(|replica| roles.primary(&replica.meta.name).is_some());
    let has_hook = (policy.spec.hooks.iter()).any(|hook| hook.applies_to(Action::Replace));
    (!has_primary && !has_hook).then(|| {
        let message = format!(
            "policy {} has no known primary and no hook, so reseat cannot tell whether the other replicas hold this data. If they are shards, or would copy an empty primary, use reseat move instead.",
            policy.meta.name
        );
        (Risk::CopiesUnconfirmed, message)
    })
}

fn downtime(run: &Run, subject: &Subject, policy: &Policy) -> Option<(Risk, String)> {
    let (world, pod, name) = (&run.survey.world, subject.pod, &subject.pod.meta.name);
    let operation = run
        .operation_of(subject)
        .filter(|op| op.status.committed_at.is_some())?;
    let has_block_volume = (operation.old_claims(world)).any(|(_, pvc)| pvc.request.block);
    let time = match operation.copy()?.mode {
        CopyMode::Unused => return None,
        CopyMode::Live if operation.spec.rehash || has_block_volume => {
            "a restart plus the time to read all its data"
        }
        CopyMode::Live => "a restart plus a last pass over what has just changed",
        CopyMode::Cold => {
            "a restart plus the whole copy, because its volume cannot be copied while the pod runs"
        }
    };
    let group = Group::of(world, policy);
    let roles = Roles::of(world, policy, &group);
    let has_peer = (group.members.iter()).any(|peer| roles.are_peers(pod, peer) && peer.is_ready());
    let alone = if has_peer {
        ""
    } else {
        " No other replica serves meanwhile."
    };
    let message = format!(
        "{name} is down for {time}.{alone} If its successor has not started within {}, it starts again on its old volume.",
        policy.spec.max_move_pause
    );
    Some((Risk::Downtime, message))
}

fn skipping(run: &Run, subject: &Subject) -> Option<(Risk, String)> {
    let message = findings::SKIPPING;
    (run.operation_of(subject)?
        .spec
        .approves(keys::SKIP_UNREADABLE))
    .then(|| (Risk::Unreadable, message.into()))
}

/// Whatever stops the pod unmounts its volumes.
fn failing_disk(run: &Run, subject: &Subject) -> Option<(Risk, String)> {
    let (world, pod) = (&run.survey.world, subject.pod);
    let restored = (run.operation_of(subject).into_iter()).flat_map(|op| &op.status.claims);
    let restored = restored.filter_map(|pin| Some(&*pin.restore.as_ref()?.uid));
    let mounted = (world.claims_of(pod)).filter_map(|pvc| Some(&*world.volume_of(pvc)?.meta.uid));
    let volumes = Vec::from_iter(mounted.chain(restored));
    let (operation, volume) = (world.all::<Operation>(&pod.meta.namespace))
        .filter(|op| op.copy().is_some_and(|copy| copy.unreadable.is_some()))
        .find_map(|op| {
            let mut read = op
                .status
                .claims
                .iter()
                .filter_map(|pin| pin.volume.as_ref());
            Some((op, read.find(|pv| volumes.contains(&&*pv.uid))?))
        })?;
    let message = format!(
        "move {} had read errors on volume {}. If its disk is failing, it MAY NOT MOUNT AGAIN once it is unmounted.",
        operation.meta.name, volume.name
    );
    Some((Risk::Unreadable, message))
}

fn invalidation(run: &Run, subject: &Subject) -> Option<(Risk, String)> {
    let operation = run.operation_of(subject)?;
    let invalidated = |world: &World, volume: &Option<PinnedObject>| {
        let volume = world.get::<Volume>("", &volume.as_ref()?.name)?;
        let hooks = volume.replaced()?.invalidated_by?;
        Some((volume.meta.name.clone(), hooks.replace(',', ", ")))
    };
    let name = &subject.pod.meta.name;
    let message = operation.status.claims.iter().find_map(|pin| {
        if let Some((volume, hooks)) = invalidated(&run.survey.world, &pin.restore) {
            return Some(format!(
                "hook {hooks} ran when volume {volume} was replaced, and its policy says that the application cannot use that volume again. {name} will probably not start on it."
            ));
        }
        let (volume, hooks) = invalidated(&run.model.world, &pin.volume)?;
        Some(format!(
            "after hook {hooks} the application cannot use volume {volume} again. Its data is kept, but {name} will probably not start after an undo."
        ))
    })?;
    Some((Risk::VolumeInvalidated, message))
}

fn writes_left_behind(world: &World, undo: &Operation) -> Option<(Risk, String)> {
    let pins = undo.status.claims.iter();
    let replaced_at = |volume: &Volume| Some(volume.replaced()?.at);
    let since = pins
        .clone()
        .filter_map(|pin| replaced_at(world.get("", &pin.restore.as_ref()?.name)?))
        .min()?;
    let volumes: Vec<&str> = pins
        .flat_map(|pin| &pin.volume)
        .map(|pv| &*pv.name)
        .collect();
    let replica = undo.replica();
    let message = match volumes.is_empty() {
        true => format!(
            "{replica} has no volume now, and gets its data of {since:.0}. If its PVC was renamed, rename that back instead: it has the newer data."
        ),
        false => format!(
            "what was written to {replica} since {since:.0} is left behind on {}. It is not merged into the old data.",
            volumes.join(", ")
        ),
    };
    Some((Risk::WritesLeftBehind, message))
}
