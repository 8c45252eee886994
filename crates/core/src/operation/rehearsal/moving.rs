//! What a Move creates before its commit, as far as that depends on the replica and its successor.

use serde_json::{Value, json};

use super::dry_runs::{self, creation};
use super::{NextClaim, manifest, search};
use crate::operation::replica::targets::Target;
use crate::operation::request::host_paths;
use crate::operation::request::work::Work;
use crate::transfer::{Blueprint, Manifests, names};
use crate::world::views::{Node, Operation, Volume};
use crate::world::{Kind, Probe, Verdict};
use reseat_api::mover::End;
use reseat_api::{CopyMode, keys};

pub struct MoveManifests<'w, 'a> {
    pub work: &'w Work<'a>,
    pub as_root: bool,
    /// The node that the sender runs on.
    pub from: Option<&'w str>,
}

impl<'a> MoveManifests<'_, 'a> {
    fn blueprint(&self) -> Blueprint<'a> {
        Blueprint {
            inputs: self.work.inputs,
            operation: self.work.operation,
            workload: self.work.subject.pod_manifest(),
            sources: self.work.targets.iter().map(Target::to_source).collect(),
            as_root: self.as_root,
        }
    }
}

impl Manifests for MoveManifests<'_, '_> {
    /// It has none of the old PVC's labels, or other tools would mistake it for that one.
    fn staging_claim(&self, claim: &str) -> Option<Value> {
        let work = self.work;
        let next = (NextClaim::all(work).into_iter()).find(|next| next.target.name == claim)?;
        let mut staging = manifest::of(work.inputs.world, &work.subject, &next);
        let name = names::staging_name(work.operation, claim);
        staging["metadata"] = names::metadata(work.operation, &name, names::STAGING);
        let changes = json!({
            "metadata": {"annotations": {keys::SELECTED_NODE: next.node}},
            "spec": {"dataSource": null, "dataSourceRef": null},
        });
        json_patch::merge(&mut staging, &changes);
        Some(staging)
    }

    /// The receiver is scheduled where the successor could be, and the new PVs follow it.
    fn mover(&self, end: End) -> Value {
        if end == End::Sender {
            return self
                .blueprint()
                .sender(self.from, mode(self.work) == CopyMode::Cold);
        }
        let mut nodes = search::nodes(self.work);
        let is_free = |node: &&Node| !is_at_copy_limit(self.work, &node.meta.name);
        if nodes.iter().any(is_free) {
            nodes.retain(is_free);
        }
        self.blueprint().receiver(&nodes)
    }

    fn check_target(&self, volume: &Volume) -> Result<(), Verdict> {
        host_paths::check_target(self.work, volume)
    }
}

pub fn mode(work: &Work) -> CopyMode {
    let mut claims = work.targets.iter().filter_map(|target| target.claim);
    match work.subject.pod {
        None => CopyMode::Unused,
        Some(_)
            if work.operation.spec.cold || claims.any(|pvc| pvc.request.modes.is_single_pod()) =>
        {
            CopyMode::Cold
        }
        Some(_) => CopyMode::Live,
    }
}

/// The node that has the old PVs, or has them mounted. None if the scheduler has to find one.
pub fn source_node<'a>(work: &Work<'a>) -> Option<&'a str> {
    let host = || {
        let host = (work.targets.iter()).find_map(|target| target.volume?.host.as_ref())?;
        Some(&*work.inputs.world.node_at(host)?.meta.name)
    };
    (work.subject.pod.and_then(|pod| pod.node.as_deref())).or_else(host)
}

/// The other moves of this instance that are copying.
pub fn other_copies<'a>(work: &'a Work) -> impl Iterator<Item = &'a Operation> {
    work.inputs.world.all::<Operation>("").filter(|other| {
        other.is_copying()
            && other.meta.uid != work.operation.meta.uid
            && other.status.controller_id == work.inputs.settings.controller_id
    })
}

/// Whether other moves have reached `--max-copies-per-node` on this node.
pub fn is_at_copy_limit(work: &Work, node: &str) -> bool {
    let copies = other_copies(work).filter_map(Operation::copy);
    let on_node =
        copies.filter(|copy| [copy.from.as_deref(), copy.to.as_deref()].contains(&Some(node)));
    on_node.count() >= work.inputs.settings.max_copies_per_node
}

/// Only root can reproduce every file owner. So movers run as root, unless admission refuses that and the
/// workload has a user of its own.
pub fn is_root_allowed(work: &Work) -> bool {
    let as_root = MoveManifests {
        work,
        as_root: true,
        from: None,
    };
    let is_denied = || {
        let probe = creation(work, Kind::Pod, as_root.mover(End::Receiver));
        dry_runs::denial(work.inputs, &probe).is_some()
    };
    let blueprint = as_root.blueprint();
    blueprint.prefers_root() && (!is_denied() || blueprint.is_workload_root())
}

/// The dry runs of what a Move has yet to create.
pub(super) fn writes(work: &Work) -> Vec<Probe> {
    if !work.operation.is_move() || work.operation.copy().is_some() {
        return Vec::new();
    }
    let manifests = MoveManifests {
        work,
        as_root: is_root_allowed(work),
        from: source_node(work),
    };
    let claims = (work.targets.iter()).filter_map(|target| manifests.staging_claim(&target.name));
    let movers =
        [End::Receiver, End::Sender].map(|end| creation(work, Kind::Pod, manifests.mover(end)));
    claims
        .map(|pvc| creation(work, Kind::Claim, pvc))
        .chain(movers)
        .collect()
}
