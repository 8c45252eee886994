//! Where a move's receiver may run. The scheduler applies the successor's own rules to it. This adds what
//! the scheduler cannot know of a pod with other labels and other PVCs.

use super::{NextClaim, moving, search};
use crate::operation::request::work::Work;
use crate::placement::{self, is_refused_to_stand_in};
use crate::transfer::Place;
use crate::world::record;
use crate::world::views::{Node, Pod};
use reseat_api::{CopyStatus, Selector, keys};

/// The nodes for the new PVs, the best first.
pub fn nodes<'a>(work: &Work<'a>) -> Vec<&'a Node> {
    let mut nodes = search::nodes(work);
    let is_free = |node: &&Node| !moving::is_at_copy_limit(work, &node.meta.name);
    if nodes.iter().any(is_free) {
        nodes.retain(is_free);
    }
    nodes
}

pub fn place<'w>(work: &'w Work, copy: &'w CopyStatus) -> Place<'w> {
    record::cached(|| place_from_cache(work, copy))
}

fn place_from_cache<'w>(work: &'w Work, copy: &'w CopyStatus) -> Place<'w> {
    let (world, subject, spec) = (work.inputs.world, &work.subject, &work.operation.spec);
    let (pod, next, wanted) = (subject.pod_to_place(), NextClaim::all(work), nodes(work));
    let is_wanted = |name: &str| wanted.iter().any(|node| node.meta.name == name);
    let source = copy.from.as_deref();
    let stays =
        source.filter(|name| is_wanted(name) && (wanted.len() == 1 || copy.to == copy.from));
    let named = (pod.placement.node_name.as_ref()).and_then(|name| world.get::<Node>("", name));
    let only_node = (spec.destination.node.as_deref())
        .or(named.map(|node| &*node.meta.name))
        .or(stays);
    let peers = Vec::from_iter(world.all::<Pod>(&subject.namespace).filter(|other| {
        let is_owned =
            (subject.owner.as_ref()).is_some_and(|owner| other.meta.is_owned_by(&owner.uid));
        is_owned && other.meta.name != subject.replica && other.node.is_some() && other.is_live()
    }));
    // Without a label of its own, the replaced pod cannot be told from a peer that is in an operation too.
    let sees_all_peers = (subject.pod).is_none_or(|pod| pod.meta.labels.has(keys::POD_NAME))
        || peers.iter().all(|peer| !peer.meta.labels.has(keys::PHASE));
    let is_approved = spec.approves(keys::PAST_REHEARSAL);
    let place = Place {
        replaced: subject.pod,
        owner: subject.owner.as_ref().map(|owner| owner.uid.to_string()),
        default_spread: default_spread(work, &pod),
        peers,
        only_node,
        zone: spec.destination.zone.as_deref(),
        ..Place::default()
    };
    if is_approved && wanted.is_empty() {
        return place;
    }
    let claims = NextClaim::with_unchanged(world, subject, &pod, &next);
    let mut excluded_labels = placement::closed_domains(world, &pod);
    excluded_labels.retain(|(key, _)| key != keys::HOSTNAME && only_node.is_none());
    let is_labelled = |node: &Node| {
        (excluded_labels.iter()).any(|(key, value)| node.meta.labels.get(key) == Some(value))
    };
    let unwanted = (placement::candidates(world, &pod, &claims).into_iter())
        .filter(|candidate| {
            !is_refused_to_stand_in(&pod, candidate, sees_all_peers) && !is_labelled(candidate.0)
        })
        .filter(|(node, _)| {
            !is_wanted(&node.meta.name) && placement::has_room(world, &claims, &[], node)
        });
    let mut excluded_nodes = Vec::from_iter(unwanted.map(|(node, _)| &*node.meta.name));
    let current = subject.pod.and_then(|pod| pod.node.as_deref());
    let avoids_replaced =
        only_node.is_none() && current.is_some_and(|name| excluded_nodes.contains(&name));
    excluded_nodes.retain(|name| current != Some(name));
    let unchanged =
        (pod.claims.iter()).filter(|name| next.iter().all(|pvc| pvc.target.name != **name));
    Place {
        volumes: unchanged
            .filter_map(|name| world.volume_of(subject.claim(name)?))
            .collect(),
        excluded_labels,
        excluded_nodes,
        avoids_replaced,
        holds_room: !is_approved && (only_node.is_none() || only_node != current),
        ..place
    }
}

/// The scheduler ignores a node that lacks the key of a stated constraint, unlike that of a default one.
fn default_spread(work: &Work, pod: &Pod) -> Option<(Selector, Vec<&'static str>)> {
    let selector = match work.subject.workload.templates() {
        Some(templates) => templates.stateful_set().selector.clone(),
        None => {
            work.subject
                .owner
                .as_ref()
                .filter(|owner| owner.kind == "ReplicaSet")?;
            let own = (pod.meta.labels.iter()).filter(|(key, _)| !key.starts_with(keys::PREFIX));
            Selector {
                match_labels: own.map(|(key, value)| (key.into(), value.into())).collect(),
                ..Selector::default()
            }
        }
    };
    let is_everywhere = |key: &&str| {
        work.inputs
            .world
            .all::<Node>("")
            .all(|node| node.meta.labels.has(key))
    };
    Some((
        selector,
        [keys::HOSTNAME, keys::ZONE]
            .into_iter()
            .filter(is_everywhere)
            .collect(),
    ))
}
