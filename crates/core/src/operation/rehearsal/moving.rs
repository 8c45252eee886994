//! What a Move creates before its commit, as far as that depends on where the successor can run.

use serde_json::{Value, json};

use super::{NextClaim, dry_runs, manifest, placement};
use crate::operation::checks::copies;
use crate::operation::movers::{self, Blueprint};
use reseat_api::{CopyMode, keys};

use crate::operation::work::Work;
use crate::world::views::Node;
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
    let mut nodes = placement::nodes(work, &NextClaim::all(work));

    let is_free = |node: &&Node| !copies::is_full(work, &node.meta.name);
    if nodes.iter().any(is_free) {
        nodes.retain(is_free);
    }
    blueprint.receiver(&work.targets, &nodes)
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

fn creation(work: &Work, kind: Kind, manifest: Value) -> Probe {
    let name = manifest["metadata"]["name"]
        .as_str()
        .unwrap_or_default()
        .to_owned();
    dry_runs::creation(work, kind, &name, manifest)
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
