//! Finds a node for the successor, with spare PVs or room for its new PVCs.

use super::{NextClaim, moving, no_place, spares};
use crate::operation::group::roles::is_up;
use crate::operation::replica::retirement;
use crate::operation::request::work::Work;
use crate::placement::{self, Candidate, PodClaim, Spares, admitted};
use crate::world::views::{Node, Pod, Volume};
use crate::world::{Verdict, record};

/// The spare PVs that the successor will use, or why it could not start.
pub fn place<'a>(work: &Work<'a>, next: &[NextClaim]) -> Result<Spares<'a>, Verdict> {
    // The scheduler decides in the end, and a spare is reserved by compare-and-swap.
    record::cached(|| place_from_cache(work, next))
}

fn place_from_cache<'a>(work: &Work<'a>, next: &[NextClaim]) -> Result<Spares<'a>, Verdict> {
    let (world, subject) = (work.inputs.world, &work.subject);
    // A chosen node needs a spare PV or room even if the owner wants no pod now.
    let is_chosen = work.operation.is_move() || next.iter().any(|pvc| pvc.node.is_some());
    let pod = (subject.next_pod()).or_else(|| is_chosen.then(|| subject.pod_to_place()));
    let Some(pod) = pod.filter(|_| !next.is_empty()) else {
        return Ok(Spares::new());
    };
    let claims = NextClaim::with_unchanged(world, subject, &pod, next);
    let candidates = candidates(work, &pod, next, &claims);
    let mut nodes = admitted(&candidates);
    let why_no_node = (nodes.is_empty()).then(|| no_place::why_no_node(&candidates, &claims));
    nodes.retain(|node| has_room(work, &claims, node));
    if claims.iter().any(|pvc| pvc.needs_spare(world)) {
        // With no candidate at all, a spare PV would not help.
        if !candidates.is_empty() {
            return spares::find(work, next, &nodes)
                .map_err(|rival| no_place::no_spare(work, next, &nodes, why_no_node, rival));
        }
    } else if !nodes.is_empty() || may_get_a_new_node(work, next, &claims, why_no_node.is_some()) {
        return Ok(Spares::new());
    }
    Err(why_no_node.map_or_else(|| no_place::no_capacity(next), no_place::no_node))
}

/// The nodes that could run the successor and have room for its new PVs. For a move, the best comes first.
pub fn nodes<'a>(work: &Work<'a>) -> Vec<&'a Node> {
    let (subject, next) = (&work.subject, NextClaim::with_other_claims(work));
    let pod = subject.pod_to_place();
    let claims = NextClaim::with_unchanged(work.inputs.world, subject, &pod, &next);
    let mut nodes = admitted(&record::cached(|| candidates(work, &pod, &next, &claims)));
    nodes.retain(|node| has_room(work, &claims, node));
    nodes
}

/// A move that can choose its node avoids retiring nodes. If it has no destination at all, it also
/// avoids its current node, provided that another node will do.
fn candidates<'a>(
    work: &Work<'a>,
    pod: &Pod,
    next: &[NextClaim],
    claims: &[PodClaim],
) -> Vec<Candidate<'a>> {
    let mut nodes = placement::candidates(work.inputs.world, pod, claims);
    if !work.operation.is_move() || next.iter().any(NextClaim::has_fixed_place) {
        return nodes;
    }
    // A whole pool is labelled first, and cordoned node by node.
    let avoids_labelled = moving::leaves_retired_node(work);
    for (node, refusal) in &mut nodes {
        let is_retired = retirement::is_retiring(node, work.policy)
            || avoids_labelled && node.has_retire_label();
        *refusal = refusal.or(is_retired.then_some("is being retired"));
    }
    let is_current = |node: &Node| moving::source_node(work) == Some(&node.meta.name);
    let is_alternative = |node: &&Node| {
        !is_current(node)
            && has_room(work, claims, node)
            && spares::find(work, next, &[node]).is_ok()
    };
    if work.operation.spec.destination.is_empty() && admitted(&nodes).iter().any(is_alternative) {
        nodes.retain(|(node, _)| !is_current(node));
    }
    let mut order = admitted(&nodes);
    placement::sort_by_preference(work.inputs.world, pod, &mut order);
    // Only its own node is known to have room for the pod.
    order.sort_by_key(|node| !is_current(node));
    nodes.retain(|(_, refusal)| refusal.is_some());
    order
        .into_iter()
        .map(|node| (node, None))
        .chain(nodes)
        .collect()
}

/// An autoscaler adds a node only for a pod that is already Pending. So if a new node would do, go
/// ahead when the pod's node has a retire taint, or when the pod is down and no node can run it.
/// A pod that is down still waits for room, because its kept PV frees none.
fn may_get_a_new_node(
    work: &Work,
    next: &[NextClaim],
    claims: &[PodClaim],
    has_no_node: bool,
) -> bool {
    let world = work.inputs.world;
    let is_tied_to_node = next.iter().any(NextClaim::has_fixed_place)
        || (claims.iter().filter_map(|pvc| pvc.volume)).any(|pv| pv.host.is_some());
    let is_tainted = |node: &Node| retirement::has_retire_taint(node, work.policy);
    let must_leave =
        |pod: &Pod| has_no_node && !is_up(world, pod) || world.node_of(pod).is_some_and(is_tainted);
    !is_tied_to_node && work.subject.pod.is_some_and(must_leave)
}

/// An old PV frees its space only if it is deleted at once.
fn has_room(work: &Work, claims: &[PodClaim], node: &Node) -> bool {
    let is_kept = work.keep_until().is_some();
    let old = work.targets.iter().filter_map(|target| target.volume);
    let ephemeral = work.other_claims.iter().filter_map(|target| target.volume);
    let freed: Vec<&Volume> = (old.filter(|_| !is_kept).chain(ephemeral))
        .filter(|pv| !pv.is_retained())
        .collect();
    placement::has_room(work.inputs.world, claims, &freed, node)
}
