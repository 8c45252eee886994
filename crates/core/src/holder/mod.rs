//! Holds a retired node until its live data has left.
//!
//! The holder is a pod that no drain can get rid of: a PodDisruptionBudget refuses its eviction while it
//! runs, and a finalizer keeps it otherwise. Kubernetes enforces both, so they hold while reseat is down.

mod evictions;
mod manifest;
mod needs;
#[cfg(test)]
mod tests;

pub use evictions::{hold_eviction, may_hold_evictions};

use std::collections::BTreeSet;

use crate::live_data::LiveVolume;
use crate::world::views::{Budget, Meta, Node, Object, Pod, View};
use crate::world::words::listing;
use crate::world::{Decision, Effect, Inputs, Kind, Settings, Text, Verdict, World, record};
use reseat_api::{Duration, Reason, Selector, keys};

/// The node that a holder pod or its budget is for.
pub fn node_of(object: &Object) -> Option<Text> {
    match object {
        Object::Pod(pod) if pod.meta.labels.has(keys::HOLDER) => pod.node.clone(),
        Object::Budget(budget) => budget.meta.annotations.get(keys::HOLDER).map(Text::from),
        _ => None,
    }
}

/// What one instance has created to hold one node.
pub struct Holder<'a> {
    pub budget: Option<&'a Budget>,
    /// Those that were deleted stay too, because a drain may be waiting for any of them.
    pub pods: Vec<&'a Pod>,
}

impl<'a> Holder<'a> {
    pub fn of(world: &'a World, settings: &Settings, node: &str) -> Self {
        let selector = Selector {
            match_labels: manifest::labels(settings, node),
            ..Selector::default()
        };
        Self {
            budget: world.get(&settings.namespace, &settings.holder_name(node)),
            pods: world
                .pods_matching(&Text::from(&settings.namespace), &selector)
                .collect(),
        }
    }

    /// The pod that has neither finished nor been deleted.
    pub fn pod(&self) -> Option<&'a Pod> {
        self.pods
            .iter()
            .copied()
            .find(|pod| !pod.meta.deleting && !pod.is_finished())
    }

    /// Whether a drain that is under way waits for it. `kubectl drain` lists the pods only once.
    fn is_known_to_drain(&self) -> bool {
        self.pods
            .iter()
            .any(|pod| pod.meta.labels.has(keys::BEFORE_DRAIN))
    }

    /// The writes that release the node, in order.
    pub fn removal(&self) -> Vec<Effect> {
        let mut effects = Vec::new();
        for pod in &self.pods {
            let mut finalizers = pod.meta.finalizers.to_vec();
            finalizers.retain(|name| name != keys::HOLDER);
            if finalizers.len() < pod.meta.finalizers.len() {
                effects.push(Effect::SetFinalizers(pod.pin(), finalizers));
            }
            effects.extend((!pod.meta.deleting).then(|| Effect::DeleteNow(pod.pin())));
        }
        let budget = self.budget.filter(|budget| !budget.meta.deleting);
        effects.extend(budget.map(|budget| Effect::Delete(budget.pin())));
        effects
    }
}

/// The nodes that this instance holds, or has begun to hold or release.
pub fn held_nodes(world: &World, settings: &Settings) -> BTreeSet<Text> {
    let is_ours =
        |meta: &Meta| meta.labels.get(manifest::INSTANCE) == Some(&settings.controller_id);
    let objects = [Kind::Budget, Kind::Pod].map(|kind| world.objects(kind, &settings.namespace));
    (objects
        .into_iter()
        .flatten()
        .filter(|object| is_ours(object.meta())))
    .filter_map(node_of)
    .collect()
}

pub fn decide(inputs: Inputs, name: &str) -> Decision {
    let (world, settings) = (inputs.world, inputs.settings);
    let node = world.get::<Node>("", name);
    let is_undecodable = node.is_none() && world.object(Kind::Node, "", name).is_some();
    // Most nodes are in service and have no holder. A holder that appears queues its node.
    let is_idle = node.is_some_and(|node| !needs::may_be_retired(node))
        && record::record(|| Holder::of(world, settings, name).removal().is_empty()).0;
    if is_undecodable || is_idle || !world.has_pods_of(&settings.namespace) {
        return Decision::DONE;
    }
    let holder = Holder::of(world, settings, name);
    let budget = holder.budget;
    let volumes = node.map_or(Vec::new(), |node| {
        needs::volumes_on(inputs, node, budget, budget.is_some())
    });
    match node.filter(|_| !volumes.is_empty()) {
        Some(node) => hold(inputs, node, &holder, &volumes),
        None => release(node, &holder),
    }
}

fn release(node: Option<&Node>, holder: &Holder) -> Decision {
    let Some(effect) = holder.removal().into_iter().next() else {
        return Decision::DONE;
    };
    let is_last = effect.target().0 == Kind::Budget;
    let verdict = Verdict::new(Reason::NodeReleased, "reseat no longer holds the node");
    Decision::act(effect).with_event(node.filter(|_| is_last).map(|node| verdict.about(node)))
}

fn hold(inputs: Inputs, node: &Node, holder: &Holder, volumes: &[LiveVolume]) -> Decision {
    let Some(budget) = holder.budget else {
        return Decision::act(manifest::budget(inputs, node, volumes)).unconfirmed();
    };
    let verdict = Verdict::new(Reason::NodeHeld, why_held(node, volumes));
    let Some(pod) = holder.pod() else {
        // A kubelet may refuse every pod, and a drain evicts one that is Pending.
        let pause = Duration::seconds(1 << holder.pods.len().min(16));
        let latest = holder.pods.iter().map(|pod| pod.meta.created).max();
        return match latest
            .map(|at| pause.after(at))
            .filter(|due| inputs.now < *due)
        {
            Some(due) => Decision::wait(verdict.until(due).about(node)),
            None => Decision::act(manifest::pod(inputs, node, budget)).unconfirmed(),
        };
    };
    // The node is read again after the pod was created, so any drain has yet to list the pods.
    if !holder.is_known_to_drain() && !needs::is_draining(inputs.world, node) {
        let label = vec![(keys::BEFORE_DRAIN, Some("true".into()))];
        return Decision::act(Effect::SetLabels(pod.pin(), label));
    }
    Decision::wait(verdict.about(node))
}

fn why_held(node: &Node, volumes: &[LiveVolume]) -> String {
    format!(
        "reseat holds node {0} until the data of {1} has left it; to see what that waits for: reseat why node/{0}",
        node.meta.name,
        listing(volumes.iter().map(|live| live.claim.to_string()))
    )
}
