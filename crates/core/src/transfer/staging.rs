//! The staging PVC: the final PVC in everything that a provisioner reads.

use serde_json::{Value, json};

use super::names;
use crate::volume::claim_manifest::is_adopting;
use crate::world::views::{Operation, quantity};
use reseat_api::keys;

/// It has none of the final PVC's labels or owners, or other tools would mistake it for that one.
pub fn staging_claim(
    operation: &Operation,
    mut claim: Value,
    bytes: u64,
    node: Option<&str>,
) -> Value {
    let metadata = &claim["metadata"];
    let mut annotations = metadata["annotations"]
        .as_object()
        .cloned()
        .unwrap_or_default();
    annotations.retain(|key, _| !is_adopting(key) && !key.starts_with(keys::PREFIX));
    let name = names::staging_name(operation, metadata["name"].as_str().unwrap_or_default());
    claim["metadata"] = names::metadata(operation, &name, names::STAGING);
    claim["metadata"]["annotations"] = annotations.into();
    let changes = json!({
        "metadata": {"annotations": {keys::SELECTED_NODE: node}},
        "spec": {
            "resources": {"requests": {"storage": quantity::of_bytes(bytes)}},
            "dataSource": null,
            "dataSourceRef": null,
        },
    });
    json_patch::merge(&mut claim, &changes);
    claim
}
