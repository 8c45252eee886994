//! Where a pod can run with its PVCs: reseat's one model of the scheduler and the PV binder.
//!
//! The rehearsal, `plan`, `why` and `audit` all use it. A node must pass three tests:
//!
//! 1. [`candidates`]: it reaches the pod's PVs, can attach them, and satisfies the pod's scheduling rules.
//! 2. [`bind_spares`]: it has a spare PV for each PVC that no provisioner serves.
//! 3. [`has_room`]: its storage has room for the new PVs.
//!
//! Free CPU and memory, and required pod affinity, are not modelled.

mod attachments;
mod batch;
mod capacity;
mod estimate;
mod preference;
mod rules;
mod schedule;
mod spares;
mod topology;

pub use batch::Batch;
pub use capacity::has_room;
pub use estimate::{SpareCount, largest_spares};
pub use preference::sort_by_preference;
pub use schedule::{Binding, schedule};
pub use spares::{Spares, bind_spares, is_spare, matching_volumes, reserved_for};
pub use topology::Topology;

use k8s_openapi::api::core::v1::TopologySelectorLabelRequirement;

use crate::world::World;
use crate::world::views::{Claim, Class, Node, Pod, Volume, VolumeRequest};
use reseat_api::keys;

/// One PVC of the pod to be placed. The PVC need not exist yet.
#[derive(Clone, Copy)]
pub struct PodClaim<'a> {
    pub claim: &'a Claim,
    /// The PV that it is or will be bound to, if that is already known.
    pub volume: Option<&'a Volume>,
    /// The node that its new PV must be on.
    pub node: Option<&'a str>,
    pub zone: Option<&'a str>,
}

impl<'a> PodClaim<'a> {
    pub fn new(claim: &'a Claim, volume: Option<&'a Volume>) -> Self {
        Self {
            claim,
            volume,
            node: None,
            zone: None,
        }
    }

    /// Whether it needs a PV that no provisioner will create.
    pub fn needs_spare(&self, world: &World) -> bool {
        self.volume.is_none() && !is_provisioned(world, &self.claim.request)
    }

    fn is_usable_on(&self, world: &World, node: &Node) -> bool {
        let class = || world.get::<Class>("", self.claim.request.class_name());
        self.node.is_none_or(|name| node.meta.name == name)
            && self
                .zone
                .is_none_or(|zone| node.meta.labels.get(keys::ZONE) == Some(zone))
            && match self.volume {
                Some(pv) => pv.is_reachable_from(node),
                None => class().is_none_or(|class| allows_topology(class, node)),
            }
    }
}

/// A node, and why the pod's scheduling rules exclude it, if they do.
pub type Candidate<'a> = (&'a Node, Option<&'static str>);

/// The nodes on which all of `claims` are usable. An existing pod with the name of `pod` is ignored,
/// because `pod` replaces it. If the nodes could not be read, every node passes.
pub fn candidates<'a>(world: &'a World, pod: &Pod, claims: &[PodClaim]) -> Vec<Candidate<'a>> {
    let nodes: Vec<&Node> = world.all("").collect();
    if world.is_blind_to_nodes {
        return nodes.into_iter().map(|node| (node, None)).collect();
    }
    let mut candidates = (pod.placement).filter_nodes(&pod.meta, &nodes, &neighbours(world, pod));
    candidates.retain(|(node, _)| claims.iter().all(|pvc| pvc.is_usable_on(world, node)));
    let full = attachments::nodes_at_limit(world, pod, claims);
    for (node, refusal) in &mut candidates {
        *refusal = refusal.or(full.contains(&*node.meta.name).then_some(AT_ATTACH_LIMIT));
    }
    candidates
}

const AT_ATTACH_LIMIT: &str = "is at its limit of attached volumes";

/// Whether the scheduler would also refuse the node to a stand-in for `pod`, which has the same rules but
/// other labels and fewer PVCs. Unless it `sees_all_peers`, its anti-affinity misses some.
pub fn is_refused_to_stand_in(
    pod: &Pod,
    (node, refusal): &Candidate,
    sees_all_peers: bool,
) -> bool {
    match *refusal {
        None | Some(rules::BREAKS_SPREAD | rules::REPELLED | AT_ATTACH_LIMIT) => false,
        Some(rules::NOT_READY | rules::CORDONED) => !pod.placement.tolerates_state_of(node),
        Some(rules::AVOIDED) => sees_all_peers,
        Some(_) => true,
    }
}

/// The node labels, with their values, of the domains in which `pod` would break its topology spread.
pub fn closed_domains(world: &World, pod: &Pod) -> Vec<(String, String)> {
    let nodes: Vec<&Node> = world.all("").collect();
    let spreads = (pod.placement).open_domains(&pod.meta, &nodes, &neighbours(world, pod));
    let closed = spreads.iter().flat_map(|(key, domains)| {
        (domains.iter().filter(|(_, is_open)| !**is_open))
            .map(move |(domain, _)| (key.clone(), domain.to_string()))
    });
    closed.collect()
}

/// The other pods of its namespace that are on a node.
fn neighbours<'a>(world: &'a World, pod: &Pod) -> Vec<rules::Neighbour<'a>> {
    (world.all::<Pod>(&pod.meta.namespace))
        .filter(|other| other.meta.name != pod.meta.name && other.is_live())
        .filter_map(|other| Some((other, world.node_of(other)?)))
        .collect()
}

/// The candidates that the pod's scheduling rules allow.
pub fn admitted<'a>(candidates: &[Candidate<'a>]) -> Vec<&'a Node> {
    let allowed = candidates.iter().filter(|(_, refusal)| refusal.is_none());
    allowed.map(|(node, _)| *node).collect()
}

/// Whether a provisioner creates a PV for this request. Provisioners reject PVCs with a selector.
fn is_provisioned(world: &World, request: &VolumeRequest) -> bool {
    request.selector.is_none() && !is_static_class(world, request.class_name())
}

/// Whether the PVs of this class are created by hand. Such a class needs no StorageClass object.
pub fn is_static_class(world: &World, class: &str) -> bool {
    world.get("", class).is_none_or(Class::is_static)
}

fn allows_topology(class: &Class, node: &Node) -> bool {
    let matches = |rule: &TopologySelectorLabelRequirement| {
        let label = node.meta.labels.get(&rule.key);
        rule.values.iter().any(|value| Some(&**value) == label)
    };
    let terms = &class.allowed_topologies;
    terms.is_empty()
        || (terms.iter()).any(|term| term.match_label_expressions.iter().flatten().all(matches))
}

#[cfg(test)]
mod tests;
