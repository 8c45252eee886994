//! What a Move makes in the workload's namespace: a staging claim for each new volume, two mover
//! pods and, where the old volume allows no second mount, a source claim. All belong to the
//! operation, and have names that any leader would choose.

mod identity;
mod manifest;

pub use manifest::Blueprint;

use serde_json::{Value, json};

use super::work::Work;
use crate::world::views::{Operation, View};
use crate::world::{Kind, World};
use reseat_api::mover::End;
use reseat_api::{CopyMode, derived_name, keys};

pub const STAGING: &str = "staging";
pub const SOURCE: &str = "source";

fn name(operation: &Operation, after: &str, role: &str, attempt: u16) -> String {
    let identity = format!("{}/{after}/{role}/{attempt}", operation.meta.uid);
    derived_name(&format!("reseat-{role}-{after}"), &identity)
}

pub fn staging_name(operation: &Operation, claim: &str) -> String {
    name(operation, claim, STAGING, 0)
}

pub fn source_name(operation: &Operation, claim: &str) -> String {
    name(operation, claim, SOURCE, 0)
}

/// Of the present attempt.
pub fn pod_name(operation: &Operation, end: End) -> String {
    let subject = operation.spec.subject();
    let after = subject.trim_start_matches("pvc/");
    name(
        operation,
        after,
        end.as_str(),
        operation.copy().map_or(0, |it| it.attempt),
    )
}

/// The pod or claim of this name, if the operation has made it.
pub fn find<'a, V: View>(world: &'a World, operation: &Operation, name: &str) -> Option<&'a V> {
    (world.get::<V>(&operation.meta.namespace, name))
        .filter(|it| it.meta().is_owned_by(&operation.meta.uid))
}

/// All pods, or all claims, that the operation has made.
pub fn all<'a, V: View>(world: &'a World, operation: &'a Operation) -> impl Iterator<Item = &'a V> {
    (world.all::<V>(&operation.meta.namespace))
        .filter(|it| it.meta().is_owned_by(&operation.meta.uid))
}

/// With a controlling owner, `kubectl drain` does not refuse a mover, and nothing outlasts the operation.
pub(super) fn metadata(operation: &Operation, name: &str, role: &str) -> Value {
    json!({
        "namespace": operation.meta.namespace,
        "name": name,
        "labels": {keys::MOVER: role},
        "ownerReferences": [{
            "apiVersion": Kind::Operation.api_version(),
            "kind": Kind::Operation.name(),
            "name": operation.meta.name,
            "uid": operation.meta.uid,
            "controller": true,
        }],
    })
}

pub(super) fn mode(work: &Work) -> CopyMode {
    let mut claims = work.targets.iter().filter_map(|target| target.claim);
    match work.subject.pod {
        None => CopyMode::Unused,
        Some(_)
            if work.operation.spec.cold || claims.any(|it| it.request.modes.is_single_pod()) =>
        {
            CopyMode::Cold
        }
        Some(_) => CopyMode::Live,
    }
}

/// Where the old volumes are mounted or lie. None: wherever the scheduler finds them.
pub(super) fn source_node<'a>(work: &Work<'a>) -> Option<&'a str> {
    let host = || {
        let host = work
            .targets
            .iter()
            .find_map(|it| it.volume?.host.as_ref())?;
        Some(&*work.inputs.world.node_at(host)?.meta.name)
    };
    work.subject
        .pod
        .and_then(|pod| pod.node.as_deref())
        .or_else(host)
}
