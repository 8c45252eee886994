//! A successor's PVC as it is sent to the API server.

use serde_json::{Value, json};

use super::NextClaim;
use crate::operation::replica::subject::Subject;
use crate::volume::claim_manifest::{carried_over, field_managers};
use crate::world::{Kind, Probe, World};
use reseat_api::keys;

/// A PVC that is handed over is the old one, apart from what was asked for. So a manifest that applied
/// to the old one still applies.
pub fn of(world: &World, subject: &Subject, next: &NextClaim) -> Value {
    let (meta, request) = (&next.claim.meta, &next.claim.request);
    let templates = subject.workload.templates();
    let template = templates
        .and_then(|templates| templates.claim_manifest(world, &subject.replica, &meta.name));
    let template = template.unwrap_or_default();
    let old = next.target.claim.filter(|_| next.is_handed_over);
    let old = (old.and_then(|pvc| world.manifest(&Probe::manifest(pvc)))).unwrap_or(&template);
    let metadata = &old["metadata"];

    let mut annotations = carried_over(&metadata["annotations"]);
    if let Some(class) = annotations.get_mut(keys::LEGACY_CLASS) {
        *class = next.class().into();
    }
    annotations.extend((next.node.as_ref()).map(|node| (keys::SELECTED_NODE.into(), json!(node))));
    // A PVC that names its volume is neither matched nor filled, but these fields are immutable.
    let (selector, sourced) = match next.claim.volume {
        Some(_) => (old["spec"]["selector"].clone(), old),
        None => (json!(request.selector), &template),
    };
    let mut claim = json!({});
    // Merging leaves out what is null.
    json_patch::merge(
        &mut claim,
        &json!({
            "apiVersion": Kind::Claim.api_version(),
            "kind": Kind::Claim.name(),
            "metadata": {
                "namespace": meta.namespace,
                "name": meta.name,
                "labels": carried_over(&metadata["labels"]),
                "annotations": annotations,
                "ownerReferences": owners(&metadata["ownerReferences"]),
                "managedFields": field_managers(&metadata["managedFields"]),
            },
            "spec": {
                "storageClassName": request.class,
                "accessModes": access_modes(&old["spec"]["accessModes"], request.modes.names()),
                "volumeMode": if request.block { "Block" } else { "Filesystem" },
                "resources": {
                    "requests": {"storage": next.claim.size},
                    "limits": old["spec"]["resources"]["limits"],
                },
                "volumeName": next.claim.volume,
                "volumeAttributesClassName": request.attributes_class,
                "selector": selector,
                "dataSource": sourced["spec"]["dataSource"],
                "dataSourceRef": sourced["spec"]["dataSourceRef"],
            },
        }),
    );
    claim
}

/// Their order is immutable too.
fn access_modes(old: &Value, mut modes: Vec<&'static str>) -> Vec<&'static str> {
    modes.sort_by_key(|mode| old.as_array()?.iter().position(|other| other == mode));
    modes
}

/// Leaves out the old pod, whose deletion would delete the new PVC, and `blockOwnerDeletion`, which needs
/// rights on the owner.
fn owners(references: &Value) -> Vec<Value> {
    let mut owners = references.as_array().cloned().unwrap_or_default();
    owners.retain(|owner| owner["kind"] != Kind::Pod.name());
    for owner in &mut owners {
        json_patch::merge(owner, &json!({"blockOwnerDeletion": null}));
    }
    owners
}
