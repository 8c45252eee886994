//! The answer to an eviction. Anyone can post a review, so only the pod's name and the UID
//! precondition are taken from it; all else comes from the cluster.

use super::replica::consent::Consent;
use super::replica::{retirement, triggers};
use super::roll;
use crate::world::views::{Assigned, Node, Operation, Pod};
use crate::world::{Effect, Inputs, Kind, Read, Text, advice, record};
use reseat_api::mover::End;
use reseat_api::{Duration, Phase, Trigger, default_retire_taints, keys};

/// Drainers retry by name every few seconds, so a retry can arrive just after the operation's end.
const PROTECT_SUCCESSOR_FOR: Duration = Duration::seconds(60);

#[derive(Debug, PartialEq)]
pub enum Answer {
    Allow,
    /// 429: an operation takes the pod away, and the drainer should ask again.
    Retry(String),
    /// The same, once this effect has opened that operation, or has begun to hold the node.
    Open(Box<Effect>, String),
    /// 404: the pod that the drainer means is gone, and this one is its successor.
    Gone(String),
}

/// The answer stands only if it is the same after the fresh reads.
pub fn decide(
    inputs: Inputs,
    namespace: &str,
    name: &str,
    uid: Option<&str>,
) -> (Answer, Vec<Read>) {
    let world = inputs.world;
    let (namespace, name) = (Text::from(namespace), Text::from(name));
    let operations: Vec<&Operation> = (world.operations_on(&namespace, &name))
        .filter(|op| {
            op.controller_id().is_none() || op.is_assigned_to(&inputs.settings.controller_id)
        })
        .collect();
    let is_recent = |op: &Operation| op.is_open() || has_just_removed(inputs, op);
    let mut reads: Vec<Read> = operations
        .iter()
        .filter(|op| is_recent(op))
        .map(|op| Read::of(*op))
        .collect();
    let pod = world.get::<Pod>(&namespace, &name);
    if let Some(operation) = pod.and_then(|pod| move_that_needs(inputs, pod)) {
        let message = format!(
            "pod {name} is copying data for operation {}, and is deleted when that is done",
            operation.meta.name
        );
        return (Answer::Retry(message), vec![Read::of(operation)]);
    }
    let consent = pod
        .and_then(|pod| Consent::of(world, &pod.meta))
        .filter(|consent| consent.is_for(inputs));
    let may_have_work = match pod {
        Some(pod) => consent.is_some_and(|consent| {
            let spec = &consent.policy.spec;
            pod.gated || spec.hooks_into_deletion() || consent.acts_on_retirement()
        }),
        // The cache may not show the pod yet.
        None => world.has_policies(&namespace) && world.has_pods_of(&namespace),
    };
    if !may_have_work && reads.is_empty() {
        return (Answer::Allow, reads);
    }
    reads.push(Read::one(Kind::Pod, &namespace, &name));
    let Some(pod) = pod else {
        // The successor may be created before the API server looks the name up.
        return (
            protect_successor(inputs, uid, operations.into_iter()),
            reads,
        );
    };
    if consent.is_none() && !operations.iter().any(|op| op.status.without_policy) {
        return (Answer::Allow, reads);
    }
    // A drain evicts right after it cordons, so the cache may not show the cordon yet.
    reads.extend(pod.node.iter().map(|node| Read::one(Kind::Node, "", node)));
    if operations.iter().any(|op| op.phase().is_removing()) {
        reads.extend(
            pod.claims
                .iter()
                .map(|claim| Read::one(Kind::Claim, &namespace, claim)),
        );
    }
    let (answer, lookups) = record::record(|| answer(inputs, consent, pod, uid, &operations));
    // An eviction cannot be taken back, and the cache may not show the pod's volumes or owner yet.
    if answer == Answer::Allow {
        reads.retain(|read| !lookups.reads.contains(read));
        reads.extend(lookups.reads);
    }
    (answer, reads)
}

/// The move that needs this mover. Before the commit a receiver may be evicted, since a node that is being
/// drained should not get the data.
fn move_that_needs<'a>(inputs: Inputs<'a>, pod: &Pod) -> Option<&'a Operation> {
    let owner = pod.meta.mover_of()?;
    let operation: &Operation = inputs
        .world
        .exact(&pod.meta.namespace, &owner.name, &owner.uid)?;
    let is_sender = pod.meta.labels.get(keys::MOVER) == Some(End::Sender.as_str());
    (operation.is_assigned_to(&inputs.settings.controller_id)
        && operation.is_copying()
        && (is_sender || !operation.phase().is_before_commit()))
    .then_some(operation)
}

/// A drain that is held for other data on the node keeps asking for this pod until that data has left.
fn has_just_removed(inputs: Inputs, operation: &Operation) -> bool {
    let is_recent = |op: &Operation| {
        let ended = op.status.phase_since.filter(|_| !op.is_open());
        ended.is_none_or(|ended| inputs.now < PROTECT_SUCCESSOR_FOR.after(ended))
    };
    let node = operation.status.node.as_ref();
    let is_drained = || {
        node.and_then(|name| inputs.world.get::<Node>("", name))
            .is_some_and(|node| node.cordoned || !node.taints.is_empty())
    };
    let has_recent_neighbour = || {
        (inputs.world.all::<Operation>(""))
            .any(|op| op.status.node.as_ref() == node && is_recent(op))
    };
    operation.status.committed_at.is_some()
        && (is_recent(operation) || is_drained() && has_recent_neighbour())
}

/// Rejects an eviction that names no UID if one of the `earlier` operations just removed that pod.
fn protect_successor<'a>(
    inputs: Inputs,
    uid: Option<&str>,
    mut earlier: impl Iterator<Item = &'a Operation>,
) -> Answer {
    let remover = earlier.find(|op| uid.is_none() && has_just_removed(inputs, op));
    remover.map_or(Answer::Allow, |op| {
        Answer::Gone(format!(
            "operation {} already removed pod {}; to evict its successor now, name the successor's UID",
            op.meta.name, op.spec.pod
        ))
    })
}

fn answer(
    inputs: Inputs,
    consent: Option<Consent>,
    pod: &Pod,
    uid: Option<&str>,
    operations: &[&Operation],
) -> Answer {
    let (world, name) = (inputs.world, &pod.meta.name);
    if uid.is_some_and(|uid| pod.meta.uid != uid) {
        return Answer::Allow;
    }
    let taints = consent.map_or_else(default_retire_taints, |consent| {
        consent.policy.spec.retire_taints.clone()
    });
    let is_draining =
        (world.node_of(pod)).is_some_and(|node| retirement::is_draining(node, &taints));
    let current = operations
        .iter()
        .filter(|op| op.is_open() && op.acts_on(pod) && !roll::yields_to_others(world, op))
        .max_by_key(|op| op.phase().precedence());
    if let Some(operation) = current.filter(|_| is_draining) {
        // reseat's own eviction is the one that names the UID after the PVCs were deleted.
        let are_claims_deleted = operation
            .old_claims(world)
            .all(|(_, old)| old.meta.deleting);
        if uid.is_some() && operation.phase().is_removing() && are_claims_deleted {
            return Answer::Allow;
        }
        let (phase, message) = (operation.phase().as_str(), &operation.status.message);
        let cause = if message.is_empty() {
            String::new()
        } else {
            format!(": {message}")
        };
        return Answer::Retry(format!(
            "reseat is removing pod {name}: operation {} is {phase}{cause}",
            operation.meta.name
        ));
    }
    if !is_draining {
        let earlier = operations.iter().copied().filter(|op| !op.acts_on(pod));
        return protect_successor(inputs, uid, earlier);
    }
    if pod.meta.deleting || pod.is_finished() {
        return Answer::Allow;
    }
    let mut wanted = [Trigger::NodeRetired, Trigger::Eviction].into_iter();
    let Some(spec) = wanted.find_map(|trigger| triggers::wanted(world, consent?, pod, trigger))
    else {
        return Answer::Allow;
    };
    match triggers::blocker(world, &pod.meta.namespace, &spec) {
        // Without its move, the drain would leave the data behind.
        Some(earlier) if earlier.is_move() => Answer::Retry(format!(
            "operation {} did not move pod {name} ({}); {}to try again now: {}",
            earlier.meta.name,
            earlier.status.message,
            retirement::retry_at(world, earlier).map_or(String::new(), |at| format!(
                "the next attempt is at {at:.0}; "
            )),
            advice::delete_operation(&earlier.meta)
        )),
        Some(earlier) if earlier.phase() == Phase::Cancelled => Answer::Retry(format!(
            "operation {} on pod {name} was cancelled; to continue the drain: {}",
            earlier.meta.name,
            advice::delete_operation(&earlier.meta)
        )),
        // The operation was refused, so the drain proceeds as it would without reseat.
        Some(_) => Answer::Allow,
        None => {
            let message = format!(
                "reseat is removing pod {name}: opening a {:?} operation",
                spec.action
            );
            Answer::Open(
                Box::new(triggers::open(world, &pod.meta.namespace, spec)),
                message,
            )
        }
    }
}
