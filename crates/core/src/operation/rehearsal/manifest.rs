//! A successor's PVC as it is sent to the API server.

use serde_json::{Map, Value, json};

use super::NextClaim;
use crate::operation::replica::subject::Subject;
use crate::world::views::quantity;
use crate::world::{Kind, Probe, World};
use reseat_api::keys;

/// Keys that describe the old binding or were written by reseat, and not by a user.
const NOT_CARRIED_OVER: [&str; 5] = [
    keys::PREFIX,
    "pv.kubernetes.io/",
    "volume.kubernetes.io/",
    "volume.beta.kubernetes.io/",
    "volume.alpha.kubernetes.io/",
];

/// A PVC that is handed over carries on the old one's labels, annotations and owners, so that
/// Helm and GitOps still know it.
pub fn of(world: &World, subject: &Subject, next: &NextClaim) -> Value {
    let (meta, request) = (&next.claim.meta, &next.claim.request);
    let templates = subject.workload.templates();
    let template = templates
        .and_then(|templates| templates.claim_manifest(world, &subject.replica, &meta.name));
    let template = template.unwrap_or_default();
    let old = next.target.claim.filter(|_| next.is_handed_over);
    let metadata = &(old.and_then(|pvc| world.manifest(&Probe::manifest(pvc))))
        .unwrap_or(&template)["metadata"];

    let mut annotations = carried_over(&metadata["annotations"]);
    annotations.extend(
        next.node
            .map(|node| (keys::SELECTED_NODE.into(), node.into())),
    );
    let mut spec = json!({
        "storageClassName": request.class,
        "accessModes": request.modes.names(),
        "volumeMode": if request.block { "Block" } else { "Filesystem" },
        "resources": {"requests": {"storage": quantity::of_bytes(request.bytes)}},
    });
    let mut further = json!({"volumeName": next.claim.volume, "selector": request.selector, "volumeAttributesClassName": request.attributes_class});
    if next.claim.volume.is_none() {
        for field in ["dataSource", "dataSourceRef"] {
            further[field] = template["spec"][field].clone();
        }
    }
    // Merging leaves out what is null.
    json_patch::merge(&mut spec, &further);
    json!({
        "apiVersion": Kind::Claim.api_version(),
        "kind": Kind::Claim.name(),
        "metadata": {
            "namespace": meta.namespace,
            "name": meta.name,
            "labels": carried_over(&metadata["labels"]),
            "annotations": annotations,
            "ownerReferences": owners(&metadata["ownerReferences"]),
        },
        "spec": spec,
    })
}

fn carried_over(pairs: &Value) -> Map<String, Value> {
    let mut pairs = pairs.as_object().cloned().unwrap_or_default();
    pairs.retain(|key, _| {
        !NOT_CARRIED_OVER
            .iter()
            .any(|prefix| key.starts_with(prefix))
    });
    pairs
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
