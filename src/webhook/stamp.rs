//! The patch for a pod or a PVC. It sets the labels `controller-id` and `replace` (the stamps),
//! adds the traffic gate, and removes request labels from a new object.

use json_patch::jsonptr::PointerBuf;
use json_patch::{AddOperation, PatchOperation, RemoveOperation};
use serde_json::{Value, json};

use super::review::{Metadata, Review, Subject};
use reseat_api::keys;
use reseat_core::operation::{Consent, stamp_edits};
use reseat_core::world::{Edits, Inputs};

/// The patch, and warnings about it. `can_open_gates` says that a leader is alive.
pub fn patch(
    inputs: Inputs,
    review: &Review,
    can_open_gates: bool,
) -> (Vec<PatchOperation>, Vec<String>) {
    let (subject, id) = (review.subject(), &*inputs.settings.controller_id);
    // An existing PVC gets its stamps from the reconciler, which also considers its pod.
    let is_stamped_here = match subject {
        Subject::Pod => review.is_create() || !review.is_own_write(),
        Subject::Claim => review.is_create(),
        Subject::Eviction | Subject::Operation | Subject::Other => false,
    };
    let Some(metadata) = review.metadata().filter(|_| is_stamped_here) else {
        return Default::default();
    };
    let label = |key: &str| metadata.label(key);
    let consent = Consent::for_labels(inputs.world, &review.namespace, label);
    let Some(consent) = consent.filter(|consent| consent.is_for(inputs)) else {
        let is_stale =
            consent.is_none() && review.is_create() && label(keys::CONTROLLER_ID) == Some(id);
        let edits = is_stale.then(|| stamp_edits(label, None));
        return (label_patch(metadata, edits.unwrap_or_default()), Vec::new());
    };
    let mut edits = stamp_edits(label, Some((id, consent.replace_mode(metadata.has_keep()))));
    let mut warnings = Vec::new();
    if review.is_create() {
        for key in keys::REQUESTS
            .into_iter()
            .filter(|key| keys::is_request(label(key)))
        {
            edits.push((key, None));
            warnings.push(format!(
                "reseat removed the label {key}: in a template it would also apply to every successor; label the object after it is created"
            ));
        }
    }
    let mut patch = label_patch(metadata, edits);
    if subject == Subject::Pod
        && review.is_create()
        && consent.policy.spec.traffic_gate
        && can_open_gates
    {
        patch.extend(gate_patch(review));
    }
    (patch, warnings)
}

pub(super) fn add(path: &[&str], value: Value) -> PatchOperation {
    let path = PointerBuf::from_tokens(path.iter().copied());
    PatchOperation::Add(AddOperation { path, value })
}

fn label_patch(metadata: &Metadata, edits: Edits) -> Vec<PatchOperation> {
    let needs_map = metadata.labels.is_none() && !edits.is_empty();
    let map = needs_map.then(|| add(&["metadata", "labels"], json!({})));
    let labels = edits.into_iter().map(|(key, value)| match value {
        Some(value) => add(&["metadata", "labels", key], value.into()),
        None => PatchOperation::Remove(RemoveOperation {
            path: PointerBuf::from_tokens(["metadata", "labels", key]),
        }),
    });
    map.into_iter().chain(labels).collect()
}

fn gate_patch(review: &Review) -> Option<PatchOperation> {
    let gate = json!({"conditionType": keys::GATE});
    match &review.object.as_ref()?.spec.as_ref()?.readiness_gates {
        None => Some(add(&["spec", "readinessGates"], json!([gate]))),
        Some(gates) if gates.iter().any(|gate| &*gate.condition_type == keys::GATE) => None,
        Some(_) => Some(add(&["spec", "readinessGates", "-"], gate)),
    }
}
