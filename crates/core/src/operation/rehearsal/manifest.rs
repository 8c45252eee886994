//! A successor's PVC as it is sent to the API server.

use serde_json::{Map, Value, json};

use super::NextClaim;
use crate::operation::replica::subject::Subject;
use crate::world::{Kind, Probe, World};
use reseat_api::keys;

/// Keys that describe the old binding or were written by reseat, and not by a user.
const NOT_CARRIED_OVER: [&str; 7] = [
    keys::PREFIX,
    keys::SELECTED_NODE,
    "pv.kubernetes.io/",
    "volume.alpha.kubernetes.io/pre-resize-capacity",
    "volume.beta.kubernetes.io/storage-provisioner",
    "volume.kubernetes.io/storage-provisioner",
    "volume.kubernetes.io/storage-resizer",
];
const USERS_OWN: [&str; 2] = [keys::KEEP, keys::AUDIT_IGNORE];
/// These apply no manifest, so it does not matter which fields they manage.
const CONTROLLERS: [&str; 3] = ["kube-controller-manager", "kube-scheduler", keys::MANAGER];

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

fn carried_over(pairs: &Value) -> Map<String, Value> {
    let mut pairs = pairs.as_object().cloned().unwrap_or_default();
    pairs.retain(|key, _| {
        USERS_OWN.contains(&&**key)
            || !NOT_CARRIED_OVER
                .iter()
                .any(|prefix| key.starts_with(prefix))
    });
    pairs
}

/// None if only controllers have written the PVC's metadata and spec.
fn field_managers(entries: &Value) -> Option<Vec<&Value>> {
    let is_kept = |entry: &&Value| {
        entry["subresource"].is_null() && !CONTROLLERS.iter().any(|name| entry["manager"] == *name)
    };
    Some(Vec::from_iter(entries.as_array()?.iter().filter(is_kept))).filter(|kept| !kept.is_empty())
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
