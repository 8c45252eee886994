//! A StatefulSet or a GitOps tool may recreate a PVC just after reseat has deleted it to rebind the
//! name. This patch turns it into the PVC that reseat was about to create.

use json_patch::PatchOperation;
use serde_json::json;

use super::review::{Review, Subject};
use super::stamp::add;
use reseat_core::rebind::replacement_of;
use reseat_core::world::Inputs;

/// Applied after the patch from `stamp`. If `is_stamped`, that patch has created the map of labels.
pub fn patch(inputs: Inputs, review: &Review, is_stamped: bool) -> Vec<PatchOperation> {
    let is_new_claim =
        review.subject() == Subject::Claim && review.is_create() && !review.is_own_write();
    let replacement = is_new_claim.then(|| replacement_of(inputs, &review.namespace, &review.name));
    let (Some(Some(replacement)), Some(metadata)) = (replacement, review.metadata()) else {
        return Vec::new();
    };
    let mut patch = vec![add(&["spec"], replacement["spec"].clone())];
    let owners = replacement["metadata"].get("ownerReferences");
    let owners = owners.filter(|owners| owners.get(0).is_some());
    patch.extend(owners.map(|owners| add(&["metadata", "ownerReferences"], owners.clone())));
    for (field, exists) in [
        ("labels", is_stamped || metadata.labels.is_some()),
        ("annotations", metadata.has_annotations()),
    ] {
        let pairs = replacement["metadata"][field]
            .as_object()
            .into_iter()
            .flatten();
        if !exists {
            patch.push(add(&["metadata", field], json!({})));
        }
        patch.extend(pairs.map(|(key, value)| add(&["metadata", field, key], value.clone())));
    }
    patch
}
