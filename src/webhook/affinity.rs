//! Sends a move's successor to the node that has its new volumes attached.

use json_patch::PatchOperation;
use serde_json::{Value, json};

use super::review::{Review, Subject};
use super::stamp::add;
use reseat_api::keys;
use reseat_core::operation::successor_affinity;
use reseat_core::world::Inputs;

pub fn patch(inputs: Inputs, review: &Review, body: &[u8]) -> Vec<PatchOperation> {
    let is_new_pod =
        review.subject() == Subject::Pod && review.is_create() && !review.is_own_write();
    let spec = || {
        let mut review: Value = serde_json::from_slice(body).unwrap_or_default();
        review
            .pointer_mut("/request/object/spec")
            .map(Value::take)
            .unwrap_or_default()
    };
    // The API server may call the webhook twice.
    let Some(metadata) = review
        .metadata()
        .filter(|metadata| is_new_pod && !metadata.has_added_affinity())
    else {
        return Vec::new();
    };
    let Some((own, sent)) = successor_affinity(inputs, &review.namespace, spec) else {
        return Vec::new();
    };
    let map = (!metadata.has_annotations()).then(|| add(&["metadata", "annotations"], json!({})));
    let changes = [
        add(
            &["metadata", "annotations", keys::AFFINITY_BEFORE],
            own.to_string().into(),
        ),
        add(&["spec", "affinity"], sent),
    ];
    map.into_iter().chain(changes).collect()
}
