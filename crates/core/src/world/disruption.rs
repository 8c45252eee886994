//! Whether the PodDisruptionBudgets would allow a pod's eviction.

use super::views::{Budget, Pod, PodPhase};
use super::words::listing;
use super::{Verdict, World};
use reseat_api::Reason;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Route {
    Evict,
    /// The budget holds without the pod, but the eviction API would refuse it for ever.
    Delete,
}

/// How the pod can be removed now, or which PodDisruptionBudget is in the way.
pub fn route(world: &World, pod: &Pod) -> Result<Route, Verdict> {
    route_without(world, pod, |_| false)
}

/// Like [`route`], but peers for which `is_leaving` holds count as down.
pub fn route_without(
    world: &World,
    pod: &Pod,
    is_leaving: impl Fn(&Pod) -> bool,
) -> Result<Route, Verdict> {
    let namespace = &pod.meta.namespace;
    let budgets: Vec<&Budget> = world
        .all::<Budget>(namespace)
        .filter(|budget| budget.covers(&pod.meta.labels))
        .collect();
    let is_exempt = pod.phase == PodPhase::Pending || pod.is_finished() || pod.meta.deleting;
    let budget = match budgets[..] {
        _ if is_exempt => return Ok(Route::Evict),
        [] => return Ok(Route::Evict),
        [budget] => budget,
        _ => {
            let names = listing(budgets.iter().map(|budget| &*budget.meta.name));
            let message = format!(
                "more than one PodDisruptionBudget covers pod {} ({names}), so Kubernetes refuses every eviction; leave only one",
                pod.meta.name
            );
            return Err(Verdict::new(Reason::MultipleBudgets, message));
        }
    };
    let status = &budget.status;
    // The status lags, so the healthy pods are counted too, and the lower count is used.
    let is_healthy_peer = |peer: &&Pod| {
        peer.meta.uid != pod.meta.uid
            && peer.is_ready()
            && !peer.is_gate_closed()
            && !is_leaving(peer)
    };
    let covered =
        (budget.spec.selector.iter()).flat_map(|selector| world.pods_matching(namespace, selector));
    let peers = covered.filter(is_healthy_peer).count() as i64;
    let is_current = status.observed_generation >= budget.meta.generation;
    let holds = is_current && status.current_healthy.min(peers) >= status.desired_healthy;
    let is_unready = !pod.is_ready();
    if (is_unready && budget.always_allows_unhealthy())
        || holds && (status.disruptions_allowed > 0 || is_unready && status.desired_healthy > 0)
    {
        return Ok(Route::Evict);
    }
    if holds && is_unready && pod.is_gated_out() {
        return Ok(Route::Delete);
    }
    let message = format!(
        "PodDisruptionBudget {} allows no disruption: it wants {} healthy, and {peers} would be left",
        budget.meta.name, status.desired_healthy
    );
    Err(Verdict::new(Reason::DisruptionBudget, message))
}
