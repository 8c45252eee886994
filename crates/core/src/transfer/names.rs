//! The names and metadata of what a transfer creates. Any leader chooses the same names.

use serde_json::{Value, json};

use crate::world::views::{Operation, View};
use crate::world::{Kind, World};
use reseat_api::mover::End;
use reseat_api::{derived_name, keys};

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

/// The name of the present attempt's mover.
pub fn pod_name(operation: &Operation, end: End) -> String {
    attempt_name(
        operation,
        end,
        operation.copy().map_or(0, |copy| copy.attempt),
    )
}

pub fn attempt_name(operation: &Operation, end: End, attempt: u16) -> String {
    let subject = operation.spec.subject();
    name(
        operation,
        subject.trim_start_matches("pvc/"),
        end.as_str(),
        attempt,
    )
}

/// The pod or PVC of this name, if the operation has created it.
pub fn find<'a, V: View>(world: &'a World, operation: &Operation, name: &str) -> Option<&'a V> {
    (world.get::<V>(&operation.meta.namespace, name))
        .filter(|view| view.meta().is_owned_by(&operation.meta.uid))
}

/// With a controlling owner, `kubectl drain` does not refuse a mover, and it is deleted with the operation.
pub fn metadata(operation: &Operation, name: &str, role: &str) -> Value {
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
