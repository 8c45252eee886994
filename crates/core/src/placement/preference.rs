//! Which of several nodes the scheduler would prefer. It matters where reseat chooses the node: for a
//! spare PV, and in a class that provisions without waiting for a pod.

use k8s_openapi::api::core::v1::{NodeSelector, WeightedPodAffinityTerm};

use super::rules::{self, Neighbour};
use crate::world::World;
use crate::world::views::{Node, Operation, Pod, selects};
use reseat_api::{Selector, keys};

/// What a preferred spread constraint, or a PreferNoSchedule taint, weighs beside an affinity's 1 to 100.
const FULL_WEIGHT: i64 = 100;

/// Puts the best node first. Where the pod's rules do not decide, it avoids its owner's other pods.
pub fn sort_by_preference(world: &World, pod: &Pod, nodes: &mut [&Node]) {
    let neighbours = after_moves(world, pod);
    let affinity = pod.placement.affinity();
    let node_terms = (affinity.node_affinity)
        .and_then(|rules| rules.preferred_during_scheduling_ignored_during_execution)
        .unwrap_or_default();
    let costs = pod_costs(pod);
    let sharing = |node: &Node, key: &str, counts: &dyn Fn(&Pod) -> bool| {
        let domain = node.meta.labels.get(key);
        let is_near = |other: &Node| domain.is_some() && other.meta.labels.get(key) == domain;
        (neighbours
            .iter()
            .filter(|(pod, node)| is_near(node) && counts(pod)))
        .count() as i64
    };
    let is_peer = |other: &Pod| {
        (pod.meta.owner.as_ref()).is_some_and(|owner| other.meta.is_owned_by(&owner.uid))
    };
    nodes.sort_by_cached_key(|node| {
        let mut cost = 0;
        for (weight, key, selector) in &costs {
            cost += weight * sharing(node, key, &|other| other.meta.matches(selector));
        }
        for term in &node_terms {
            let node_selector_terms = vec![term.preference.clone()];
            if selects(
                &NodeSelector {
                    node_selector_terms,
                },
                node,
            ) {
                cost -= i64::from(term.weight);
            }
        }
        if (node.taints.iter()).any(|taint| taint.effect == "PreferNoSchedule") {
            cost += FULL_WEIGHT;
        }
        let peers = [keys::HOSTNAME, keys::ZONE].map(|key| sharing(node, key, &is_peer));
        (cost, peers)
    });
}

/// What each pod that a selector matches adds to the cost of its topology domain.
fn pod_costs(pod: &Pod) -> Vec<(i64, String, Selector)> {
    let affinity = pod.placement.affinity();
    let weighted = |terms: Option<Vec<WeightedPodAffinityTerm>>, sign: i64| {
        terms.into_iter().flatten().filter_map(move |term| {
            let (weight, term) = (i64::from(term.weight), term.pod_affinity_term);
            let selector = rules::term_selector(&term, &pod.meta)?;
            Some((sign * weight, term.topology_key, selector))
        })
    };
    let apart = (affinity.pod_anti_affinity)
        .and_then(|rules| rules.preferred_during_scheduling_ignored_during_execution);
    let together = (affinity.pod_affinity)
        .and_then(|rules| rules.preferred_during_scheduling_ignored_during_execution);
    let spread = pod.placement.spread().into_iter().filter_map(|rule| {
        let selector = rules::selector(&rule.label_selector, &rule.match_label_keys, &pod.meta)?;
        Some((FULL_WEIGHT, rule.topology_key, selector))
    });
    weighted(apart, 1)
        .chain(weighted(together, -1))
        .chain(spread)
        .collect()
}

/// The pod's neighbours, each on the node that its data is being copied to, if it is.
fn after_moves<'a>(world: &'a World, pod: &Pod) -> Vec<Neighbour<'a>> {
    let moves = (world.all::<Operation>(&pod.meta.namespace)).filter(|op| op.is_copying());
    let moves = Vec::from_iter(moves);
    let mut neighbours = super::neighbours(world, pod);
    for (neighbour, node) in &mut neighbours {
        let moving = moves.iter().find(|op| op.acts_on(neighbour));
        let destination = moving.and_then(|op| world.get("", op.copy()?.to.as_ref()?));
        *node = destination.unwrap_or(node);
    }
    neighbours
}
