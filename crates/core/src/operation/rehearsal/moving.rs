//! What a Move creates before its commit, as far as that depends on where the successor can run.

use serde_json::{Value, json};

use super::dry_runs::{self, creation};
use super::{NextClaim, manifest, search};
use crate::operation::movers::{self, Blueprint};
use reseat_api::{CopyMode, keys};

use crate::operation::work::Work;
use crate::world::views::{Node, Operation};
use crate::world::{Kind, Probe};

/// The claim that gets the new volume first. With the old claim's labels, tools would take it for that.
pub fn staging_claim(work: &Work, next: &NextClaim) -> Value {
    let mut claim = manifest::of(work.inputs.world, &work.subject, next);
    let name = movers::staging_name(work.operation, &next.target.name);
    claim["metadata"] = movers::metadata(work.operation, &name, movers::STAGING);
    let changes = json!({
        "metadata": {"annotations": {keys::SELECTED_NODE: next.node}},
        "spec": {"dataSource": null, "dataSourceRef": null},
    });
    json_patch::merge(&mut claim, &changes);
    claim
}

/// It is scheduled where the successor could be, and the new volumes follow it.
pub fn receiver(work: &Work, blueprint: &Blueprint) -> Value {
    let mut nodes = search::nodes(work);
    let is_free = |node: &&Node| !is_at_copy_limit(work, &node.meta.name);
    if nodes.iter().any(is_free) {
        nodes.retain(is_free);
    }
    blueprint.receiver(&work.targets, &nodes)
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

/// The question whether admission would let a mover be root.
fn root_probe(work: &Work) -> Option<Probe> {
    let blueprint = Blueprint::new(work.inputs, work.operation, &work.subject, true);
    blueprint
        .prefers_root(&work.targets)
        .then(|| creation(work, Kind::Pod, receiver(work, &blueprint)))
}

/// Only root can reproduce every owner, so movers are root unless that is refused and the workload
/// has a user of its own.
pub fn is_root_allowed(work: &Work) -> bool {
    let needs_root =
        || Blueprint::new(work.inputs, work.operation, &work.subject, false).is_workload_root();
    root_probe(work)
        .is_some_and(|probe| dry_runs::denial(work.inputs.world, &probe).is_none() || needs_root())
}

fn is_yet_to_start(work: &Work) -> bool {
    work.operation.is_move() && work.operation.copy().is_none()
}

pub(super) fn manifests(work: &Work) -> Option<Probe> {
    is_yet_to_start(work).then(|| Blueprint::probe(&work.subject))?
}

pub(super) fn questions(work: &Work) -> Option<Probe> {
    is_yet_to_start(work).then(|| root_probe(work))?
}

pub(super) fn writes(work: &Work, next: &[NextClaim]) -> Vec<Probe> {
    if !is_yet_to_start(work) {
        return Vec::new();
    }
    let blueprint = Blueprint::new(
        work.inputs,
        work.operation,
        &work.subject,
        is_root_allowed(work),
    );
    let claims = next
        .iter()
        .map(|it| creation(work, Kind::Claim, staging_claim(work, it)));
    let is_cold = movers::mode(work) == CopyMode::Cold;
    let sender = blueprint.sender(&work.targets, movers::source_node(work), is_cold);
    let pods = [receiver(work, &blueprint), sender].map(|it| creation(work, Kind::Pod, it));
    claims.chain(pods).collect()
}
