//! When a node counts as retired, and what a policy then does with the PVCs on it.

use jiff::Timestamp;

use super::consent::Consent;
use super::subject::Subject;
use super::targets::{host_of, is_own_claim, is_restarted};
use crate::world::World;
use crate::world::views::{Claim, Host, Node, Operation, Policy};
use reseat_api::{Action, Duration, MoveMode, OperationSpec, ReplaceMode, Trigger};

const FIRST_RETRY_SECONDS: u64 = 30;
/// Each attempt may stop the pod, so the waits grow quickly, up to about eight hours.
const GROWTH: u64 = 4;
const MOST_GROWTHS: usize = 5;

fn has_one_of(node: &Node, taints: &[String]) -> bool {
    taints.iter().any(|key| node.has_taint(key))
}

pub fn has_retire_taint(node: &Node, policy: &Policy) -> bool {
    !node.is_opted_out() && has_one_of(node, &policy.spec.retire_taints)
}

pub fn is_draining(node: &Node, retire_taints: &[String]) -> bool {
    node.cordoned || has_one_of(node, retire_taints)
}

/// Whether replicas on the node may be emptied.
pub fn is_retiring(node: &Node, policy: &Policy) -> bool {
    node.is_retired() || has_retire_taint(node, policy)
}

/// Whether data on the node may be moved. That loses nothing, so it takes less evidence.
pub fn is_leaving(node: &Node, policy: &Policy) -> bool {
    is_retiring(node, policy) || node.is_cordoned_in_managed_pool()
}

/// Whether the policy would take a PVC off the node again.
pub fn applies_to(node: &Node, consent: Consent) -> bool {
    consent.move_mode(false) == MoveMode::OnNodeRetire && is_leaving(node, consent.policy)
        || consent.replace_mode(false) >= ReplaceMode::OnNodeRetire
            && is_retiring(node, consent.policy)
}

/// The operation that takes the subject's PVCs off the nodes that are retired now.
pub fn wanted(world: &World, consent: Consent, subject: &Subject) -> Option<OperationSpec> {
    // The replica's next pod gets the operation.
    if subject.pod.is_none() && subject.workload.wants(&subject.replica) {
        return None;
    }
    let is_hit = |action, host: &Host| {
        let is_gone = |node: &Node| match action {
            Action::Move => is_leaving(node, consent.policy),
            _ => is_retiring(node, consent.policy),
        };
        // A class may have a node key that several nodes share, and the PV may be on any of them.
        world.node_at(host).is_some_and(is_gone)
            && (world.nodes_at(host)).all(|node| is_gone(node) || node.is_out_of_service())
            && (action != Action::Move
                || !world.is_host_lost(host)
                    && subject.pod.is_none_or(|pod| is_restarted(world, pod)))
    };
    operation_for(world, consent, subject, is_hit)
}

/// What the policy does with the subject's PVCs on the hosts that `is_hit` picks for an action. A move comes
/// first. A PVC with the keep annotation ties the pod to its host, so then nothing is done.
pub fn operation_for(
    world: &World,
    consent: Consent,
    subject: &Subject,
    is_hit: impl Fn(Action, &Host) -> bool,
) -> Option<OperationSpec> {
    let keep = subject.has_keep();
    let spec = |action, host: &dyn Fn(&Claim) -> Option<Host>| {
        let is_on_host = |pvc: &&Claim| host(pvc).is_some_and(|host| is_hit(action, &host));
        let claims = Vec::from_iter(subject.existing_claims().filter(is_on_host));
        (!claims.is_empty() && !claims.iter().any(|pvc| pvc.meta.has_keep())).then(|| {
            OperationSpec {
                trigger: Trigger::NodeRetired,
                ..subject.spec(action, &claims)
            }
        })
    };
    let is_own = |pvc: &Claim| match subject.pod {
        Some(pod) => is_own_claim(world, pod, pvc),
        None => !subject.replica.is_empty(),
    };
    let moved = || spec(Action::Move, &|pvc| world.volume_of(pvc)?.host.clone());
    let replaced = || {
        spec(Action::Replace, &|pvc| {
            host_of(world, pvc).filter(|_| is_own(pvc))
        })
    };
    let replaces = consent.replace_mode(keep) >= ReplaceMode::OnNodeRetire;
    ((consent.move_mode(keep) == MoveMode::OnNodeRetire)
        .then(moved)
        .flatten())
    .or_else(|| replaces.then(replaced)?)
}

/// When an automatic move that has failed is tried again. None if a person has cancelled it.
pub fn retry_at(world: &World, operation: &Operation) -> Option<Timestamp> {
    let has_failed = |op: &Operation| {
        op.is_move()
            && op.spec.trigger == Trigger::NodeRetired
            && op.ended_with_old_volumes()
            && !op.is_cancel_requested()
    };
    let ended = operation
        .status
        .phase_since
        .filter(|_| has_failed(operation))?;
    let earlier = (world.all::<Operation>(&operation.meta.namespace)).filter(|op| {
        has_failed(op)
            && op.spec.claims == operation.spec.claims
            && op.meta.uid != operation.meta.uid
            && !op.ended_because_subject_changed()
    });
    Some(retry_delay(earlier.count()).after(ended))
}

pub fn retry_delay(earlier_failures: usize) -> Duration {
    Duration::seconds(FIRST_RETRY_SECONDS * GROWTH.pow(earlier_failures.min(MOST_GROWTHS) as u32))
}
