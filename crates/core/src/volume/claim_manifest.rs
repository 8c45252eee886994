//! What a new PVC takes from the manifest of another.

use serde_json::{Map, Value, json};

use crate::world::Kind;
use crate::world::views::Claim;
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
/// With these labels or annotations, Helm or a GitOps tool would adopt a PVC of another name, and then prune it.
const ADOPTING: [&str; 15] = [
    "app.kubernetes.io/instance",
    "app.kubernetes.io/managed-by",
    "applyset.kubernetes.io/",
    "argocd.argoproj.io/",
    "config.k8s.io/",
    "config.kubernetes.io/",
    "configmanagement.gke.io/",
    "configsync.gke.io/",
    "helm.sh/",
    "helm.toolkit.fluxcd.io/",
    "kapp.k14s.io/",
    "kubectl.kubernetes.io/",
    "kustomize.toolkit.fluxcd.io/",
    "meta.helm.sh/",
    "objectset.rio.cattle.io/",
];

/// The labels or annotations for a PVC of the same name.
pub fn carried_over(pairs: &Value) -> Map<String, Value> {
    let mut pairs = pairs.as_object().cloned().unwrap_or_default();
    pairs.retain(|key, _| {
        USERS_OWN.contains(&&**key)
            || !NOT_CARRIED_OVER
                .iter()
                .any(|prefix| key.starts_with(prefix))
    });
    pairs
}

pub fn is_adopting(key: &str) -> bool {
    ADOPTING.iter().any(|prefix| key.starts_with(prefix))
}

/// None if only controllers have written the PVC's metadata and spec.
pub fn field_managers(entries: &Value) -> Option<Vec<&Value>> {
    let is_kept = |entry: &&Value| {
        entry["subresource"].is_null() && !CONTROLLERS.iter().any(|name| entry["manager"] == *name)
    };
    Some(Vec::from_iter(entries.as_array()?.iter().filter(is_kept))).filter(|kept| !kept.is_empty())
}

/// A PVC like `claim` under another name, with no owner, volume, selector or data source.
pub fn under_name(claim: &Claim, manifest: &Value, namespace: &str, name: &str) -> Value {
    let pairs = |field: &str| {
        let mut pairs = carried_over(&manifest["metadata"][field]);
        pairs.retain(|key, _| !is_adopting(key) && key != keys::LEGACY_CLASS);
        pairs
    };
    let (request, mut new) = (&claim.request, json!({}));
    // Merging leaves out what is null.
    json_patch::merge(
        &mut new,
        &json!({
            "apiVersion": Kind::Claim.api_version(),
            "kind": Kind::Claim.name(),
            "metadata": {"namespace": namespace, "name": name, "labels": pairs("labels"), "annotations": pairs("annotations")},
            "spec": {
                "storageClassName": request.class_name(),
                "accessModes": manifest["spec"]["accessModes"],
                "volumeMode": if request.block { "Block" } else { "Filesystem" },
                "resources": manifest["spec"]["resources"],
                "volumeAttributesClassName": request.attributes_class,
            },
        }),
    );
    new
}
