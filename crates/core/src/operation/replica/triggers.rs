//! What opens an operation without a person creating one: labels, lost nodes, retired nodes and
//! evictions. Each is a question about the cluster as it is now, asked again until the commit.

use super::consent::Consent;
use super::targets::{is_restarted, movable_claims, own_claims};
use crate::world::views::{Claim, Host, Node, Operation, Pod, Policy};
use crate::world::{Effect, Kind, Text, World};
use reseat_api::{Action, MoveMode, OperationSpec, ReplaceMode, Trigger, derived_name, keys};

/// The operation that `trigger` calls for on this pod now, if any.
pub fn wanted(
    world: &World,
    consent: Consent,
    pod: &Pod,
    trigger: Trigger,
) -> Option<OperationSpec> {
    let replace_mode = consent.replace_mode(pod.meta.has_keep());
    let is_retiring_host = |host: &Host| {
        let is_leaving = |node: &Node| is_retiring(node, consent.policy);
        // A class may have a node key that several nodes share, and the PV may be on any of them.
        world.node_at(host).is_some_and(is_leaving)
            && (world.nodes_at(host)).all(|node| is_leaving(node) || node.is_out_of_service())
    };
    let moves = consent.move_mode(pod.meta.has_keep()) == MoveMode::OnNodeRetire;
    let (action, claims) = match trigger {
        Trigger::Request => return None,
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
        Trigger::NodeRetired => {
            let replaces = replace_mode >= ReplaceMode::OnNodeRetire;
            let is_readable = |host: &Host| is_retiring_host(host) && !world.is_host_lost(host);
            (moves
                .then(|| to_move_off(world, pod, is_readable))
                .flatten())
            .or_else(|| replaces.then(|| to_replace_on(world, pod, is_retiring_host))?)?
        }
        Trigger::NodeLost => return None,
        Trigger::Eviction => {
            let is_drained =
                (world.node_of(pod)).is_some_and(|node| is_draining(node, consent.policy));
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

/// The same for a move, which also takes standalone PVCs, and only those that hold data.
fn to_move_off(
    world: &World,
    pod: &Pod,
    is_hit: impl Fn(&Host) -> bool,
) -> Option<(Action, Vec<String>)> {
    let host = |claim: &Claim| world.volume_of(claim)?.host.as_ref();
    let claims: Vec<&Claim> = movable_claims(world, pod)
        .filter(|claim| host(claim).is_some_and(&is_hit))
        .collect();
    let can_leave = is_restarted(world, pod) && !claims.iter().any(|claim| claim.meta.has_keep());
    Some((
        Action::Move,
        names(claims.into_iter()).filter(|_| can_leave)?,
    ))
}

fn replacing<'a>(claims: impl Iterator<Item = &'a Claim>) -> Option<(Action, Vec<String>)> {
    Some((Action::Replace, names(claims)?))
}

fn names<'a>(claims: impl Iterator<Item = &'a Claim>) -> Option<Vec<String>> {
    let names: Vec<String> = claims.map(|claim| claim.meta.name.to_string()).collect();
    (!names.is_empty()).then_some(names)
}

/// The one host that holds the PVC's PV or, if it never bound, was chosen to.
pub fn host_of(world: &World, claim: &Claim) -> Option<Host> {
    match (world.volume_of(claim), &claim.volume) {
        (Some(volume), _) => volume.host.clone(),
        (None, None) => claim
            .meta
            .annotations
            .get(keys::SELECTED_NODE)
            .map(Host::named),
        (None, Some(_)) => None,
    }
}

pub fn has_retire_taint(node: &Node, policy: &Policy) -> bool {
    policy
        .spec
        .retire_taints
        .iter()
        .any(|key| node.has_taint(key))
}

pub fn is_retiring(node: &Node, policy: &Policy) -> bool {
    node.is_retired() || has_retire_taint(node, policy)
}

pub fn is_draining(node: &Node, policy: &Policy) -> bool {
    node.cordoned || has_retire_taint(node, policy)
}

/// Whether the trigger that opened `operation` still calls for the same thing of this pod.
pub fn still_applies(world: &World, consent: Consent, pod: &Pod, operation: &Operation) -> bool {
    let spec = &operation.spec;
    (wanted(world, consent, pod, spec.trigger))
        .is_some_and(|wanted| (wanted.action, &wanted.claims) == (spec.action, &spec.claims))
}

/// Whether a cancelled or refused operation keeps its trigger from firing again. A move that was
/// rolled back would otherwise stop its pod over and over.
pub fn is_blocking(operation: &Operation) -> bool {
    let is_rolled_back = operation.is_move() && operation.status.rolled_back;
    (is_rolled_back || !operation.is_open() && operation.status.committed_at.is_none())
        && operation.spec.trigger != Trigger::Request
        && !operation.status.trigger_cleared
}

/// The cancelled or refused operation that stands in the way of opening `spec`.
pub fn blocker<'a>(world: &'a World, pod: &'a Pod, spec: &OperationSpec) -> Option<&'a Operation> {
    // A standalone PVC outlives its pod's name.
    let namespace = &pod.meta.namespace;
    let moves = (spec.action == Action::Move).then(|| world.all::<Operation>(namespace));
    let on_claims = (moves.into_iter().flatten()).filter(|op| {
        op.spec
            .claims
            .iter()
            .any(|claim| spec.claims.contains(claim))
    });
    (world
        .operations_on(namespace, &pod.meta.name)
        .chain(on_claims))
    .find(|earlier| earlier.spec.trigger == spec.trigger && is_blocking(earlier))
}

/// Creates the operation under a name that any other leader or replica would choose as well.
pub fn open(world: &World, pod: &Pod, spec: OperationSpec) -> Effect {
    let namespace = pod.meta.namespace.clone();
    let mut attempt = 0;
    let name = loop {
        let name = derived_name(
            &spec.pod,
            &format!("{}/{:?}/{attempt}", spec.pod_uid, spec.trigger),
        );
        if world.object(Kind::Operation, &namespace, &name).is_none() {
            break Text::from(&name);
        }
        attempt += 1;
    };
    Effect::CreateOperation {
        namespace,
        name,
        spec,
    }
}
