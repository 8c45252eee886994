//! Gives a StatefulSet's new PVC the class and size that its policy declares.

use json_patch::PatchOperation;
use json_patch::jsonptr::PointerBuf;
use serde::Deserialize;
use serde_json::json;

use super::review::{Review, Subject};
use super::stamp::add;
use reseat_api::keys;
use reseat_core::operation::{self, storage};
use reseat_core::owner::Templates;
use reseat_core::world::Inputs;
use reseat_core::world::views::{Claim, Policy, quantity};

#[derive(Deserialize)]
struct Envelope {
    request: Request,
}

#[derive(Deserialize)]
struct Request {
    object: Claim,
}

/// Call it only for a PVC that no hand-over is about to create.
pub fn patch(inputs: Inputs, review: &Review, body: &[u8]) -> Option<Vec<PatchOperation>> {
    let (world, namespace, name) = (inputs.world, &*review.namespace, &*review.name);
    let is_new_claim =
        review.subject() == Subject::Claim && review.is_create() && !review.is_own_write();
    is_new_claim.then(|| {
        world
            .all::<Policy>(namespace)
            .find(|policy| !policy.spec.storage.is_empty())
    })??;
    let subject = operation::Subject::of_replica(
        world,
        &namespace.into(),
        &Templates::replica_of(world, namespace, name)?,
    );
    subject.consent().filter(|consent| consent.is_for(inputs))?;
    let claim = serde_json::from_slice::<Envelope>(body)
        .ok()?
        .request
        .object;
    let Claim { meta, request, .. } = &claim;
    if meta.labels.has(keys::MOVER) || storage::is_for_existing_data(world, &subject, &claim, name)
    {
        return None;
    }
    let wanted = storage::for_new_claim(world, &subject, name, request);
    let mut patch = Vec::new();
    // Without a size it is invalid, and the API server says so.
    if wanted.bytes != request.bytes && request.bytes > 0 {
        patch.push(add(
            &["spec", "resources", "requests", "storage"],
            json!(quantity::of_bytes(wanted.bytes)),
        ));
    }
    if wanted.class != request.class {
        patch.push(add(&["spec", "storageClassName"], json!(wanted.class)));
        let legacy = meta.annotations.has(keys::LEGACY_CLASS);
        patch.extend(legacy.then(|| {
            add(
                &["metadata", "annotations", keys::LEGACY_CLASS],
                json!(wanted.class),
            )
        }));
        let dropped = [
            ("selector", request.selector.is_some()),
            (
                "volumeAttributesClassName",
                request.attributes_class.is_some(),
            ),
        ];
        patch.extend(
            dropped
                .into_iter()
                .filter(|(_, is_set)| *is_set)
                .map(|(field, _)| {
                    PatchOperation::Remove(json_patch::RemoveOperation {
                        path: PointerBuf::from_tokens(["spec", field]),
                    })
                }),
        );
    }
    Some(patch)
}
