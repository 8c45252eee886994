//! What opens an operation without a person creating one: labels, lost nodes, retired nodes and
//! evictions. Each is a question about the cluster as it is now, asked again until the commit.

use super::consent::Consent;
use super::retirement;
use super::subject::Subject;
use super::targets::{host_of, own_claims};
use crate::world::views::{Claim, Host, Operation, Pod};
use crate::world::{Effect, Kind, Text, World};
use reseat_api::{Action, OperationSpec, ReplaceMode, Trigger, derived_name, keys};

/// The operation that `trigger` calls for on this pod now, if any.
pub fn wanted(
    world: &World,
    consent: Consent,
    pod: &Pod,
    trigger: Trigger,
) -> Option<OperationSpec> {
    let replace_mode = consent.replace_mode(pod.meta.has_keep());
    let (action, claims) = match trigger {
        Trigger::Request | Trigger::Declared | Trigger::Growth => return None,
        Trigger::Label => labelled(world, pod)?,
        Trigger::NodeLost if replace_mode >= ReplaceMode::OnNodeLoss => {
            // A pod that runs on a node in service proves the disk is there, whatever the labels say.
            if world
                .node_of(pod)
                .is_some_and(|node| !node.is_out_of_service())
            {
                return None;
            }
            to_replace_on(world, pod, |host| world.is_host_lost(host))?
        }
        Trigger::NodeRetired if consent.acts_on_retirement() => {
            return retirement::wanted(world, consent, &Subject::of_whole_pod(world, pod));
        }
        Trigger::NodeLost | Trigger::NodeRetired => return None,
        Trigger::Eviction => {
            let is_drained = (world.node_of(pod)).is_some_and(|node| {
                retirement::is_draining(node, &consent.policy.spec.retire_taints)
            });
            let replaces = replace_mode == ReplaceMode::OnDelete
                && own_claims(world, pod).any(|pvc| !pvc.meta.has_keep());
            let has_work = pod.gated || consent.policy.spec.hooks_into_deletion() || replaces;
            (is_drained && has_work).then_some((Action::Delete, Vec::new()))?
        }
    };
    Some(OperationSpec {
        claims,
        trigger,
        ..OperationSpec::new(action, &pod.meta.name, &pod.meta.uid)
    })
}

fn labelled(world: &World, pod: &Pod) -> Option<(Action, Vec<String>)> {
    // Of two requests, the one that loses no data wins.
    if pod.meta.requests(keys::TO_MOVE) {
        return Some((Action::Move, Vec::new()));
    }
    let asked = world
        .claims_of(pod)
        .filter(|claim| claim.meta.requests(keys::TO_MOVE));
    if let Some(names) = names(asked) {
        return Some((Action::Move, names));
    }
    if pod.meta.requests(keys::TO_REPLACE) {
        return Some((Action::Replace, Vec::new()));
    }
    let claims = own_claims(world, pod).filter(|claim| claim.meta.requests(keys::TO_REPLACE));
    replacing(claims)
        .or_else(|| (pod.meta.requests(keys::TO_DELETE)).then(|| (Action::Delete, Vec::new())))
}

/// The pod's own PVCs on a host that `is_hit`. None if one of them has the keep annotation, since that
/// ties the pod to the host anyway.
fn to_replace_on(
    world: &World,
    pod: &Pod,
    is_hit: impl Fn(&Host) -> bool,
) -> Option<(Action, Vec<String>)> {
    let claims: Vec<&Claim> = own_claims(world, pod)
        .filter(|claim| host_of(world, claim).is_some_and(|host| is_hit(&host)))
        .collect();
    let none_kept = !claims.iter().any(|claim| claim.meta.has_keep());
    replacing(claims.into_iter()).filter(|_| none_kept)
}

fn replacing<'a>(claims: impl Iterator<Item = &'a Claim>) -> Option<(Action, Vec<String>)> {
    Some((Action::Replace, names(claims)?))
}

fn names<'a>(claims: impl Iterator<Item = &'a Claim>) -> Option<Vec<String>> {
    let names: Vec<String> = claims.map(|claim| claim.meta.name.to_string()).collect();
    (!names.is_empty()).then_some(names)
}

/// Whether the trigger that opened `operation` still calls for the same thing of its subject.
pub fn still_applies(
    world: &World,
    consent: Consent,
    subject: &Subject,
    operation: &Operation,
) -> bool {
    let spec = &operation.spec;
    let wanted = match subject.pod {
        Some(pod) => wanted(world, consent, pod, spec.trigger),
        None if spec.trigger != Trigger::NodeRetired || !is_unused(world, subject) => None,
        None => retirement::wanted(world, consent, subject),
    };
    wanted.is_some_and(|wanted| (wanted.action, &wanted.claims) == (spec.action, &spec.claims))
}

pub fn is_unused(world: &World, subject: &Subject) -> bool {
    (subject.claims.iter()).all(|name| {
        !world
            .pods_mounting(&subject.namespace, name)
            .any(Pod::is_live)
    })
}

/// Whether a cancelled or refused operation keeps its trigger from firing again. A move that was
/// rolled back would otherwise stop its pod over and over.
pub fn is_blocking(operation: &Operation) -> bool {
    let is_rolled_back = operation.is_move() && operation.status.rolled_back;
    (is_rolled_back || !operation.is_open() && operation.status.committed_at.is_none())
        && operation.spec.trigger != Trigger::Request
        && !operation.spec.trigger.is_storage()
        && !operation.status.trigger_cleared
}

/// The cancelled or refused operation that stands in the way of opening `spec`.
pub fn blocker<'a>(
    world: &'a World,
    namespace: &Text,
    spec: &OperationSpec,
) -> Option<&'a Operation> {
    operations_on(world, namespace, spec)
        .find(|earlier| earlier.spec.trigger == spec.trigger && is_blocking(earlier))
}

/// The operations on the replica that `spec` names and, for a move, on its PVCs. A standalone PVC outlives
/// its pod's name.
pub fn operations_on<'a>(
    world: &'a World,
    namespace: &Text,
    spec: &OperationSpec,
) -> impl Iterator<Item = &'a Operation> {
    let on_replica = (!spec.pod.is_empty())
        .then(|| Vec::from_iter(world.operations_on(namespace, &Text::from(&spec.pod))));
    let all = (spec.action == Action::Move).then(|| world.all::<Operation>(namespace));
    let on_claims = (all.into_iter().flatten()).filter(|op| {
        (spec.claims.iter()).any(|claim| {
            op.spec.claims.contains(claim) || op.is_open() && op.own_pin(claim).is_some()
        })
    });
    on_replica.into_iter().flatten().chain(on_claims)
}

/// Creates the operation under a name that any other leader or replica would choose as well.
pub fn open(world: &World, namespace: &Text, spec: OperationSpec) -> Effect {
    let subject = spec
        .claims
        .first()
        .filter(|_| spec.pod.is_empty())
        .unwrap_or(&spec.pod);
    let uid = spec.claim_uids.first().unwrap_or(&spec.pod_uid);
    let mut attempt = 0;
    let name = loop {
        let name = derived_name(subject, &format!("{uid}/{:?}/{attempt}", spec.trigger));
        if world.object(Kind::Operation, namespace, &name).is_none() {
            break Text::from(&name);
        }
        attempt += 1;
    };
    Effect::CreateOperation {
        namespace: namespace.clone(),
        name,
        spec: Box::new(spec),
    }
}
