//! Compares a model of the cluster with the traces in `sandbox/traces`, which come from a real
//! control plane.

pub use reseat_sandbox::trace::file;
use reseat_sandbox::{client, trace};
use serde_json::{Value, json};

use crate::world::Change;
use crate::world::views::Object;
use reseat_api::keys;

/// The trace of the changes. The first `start` changes only set up the initial state.
pub fn of(changes: impl Iterator<Item = Change>, start: usize) -> String {
    let changes = changes
        .zip(1..)
        .filter_map(|(change, revision)| to_api_change(&change, revision));
    trace::of(&changes.collect::<Vec<_>>(), start as u64)
}

#[track_caller]
#[expect(clippy::disallowed_methods, reason = "only tests call it")]
pub fn assert_is(flow: &str, traced: &str) {
    let expected = std::fs::read_to_string(file(flow)).unwrap();
    assert!(
        traced == expected,
        "the model's {flow} went\n{traced}\nand not\n{expected}"
    );
}

/// Converts a change to the API server's JSON, with only the fields that a trace reads.
fn to_api_change(change: &Change, revision: u64) -> Option<client::Change> {
    let object = change.new.as_ref().or(change.old.as_ref())?;
    let mut json = match object {
        Object::Pod(pod) => {
            let gate = pod.gate_open.map(
                |open| json!({"type": keys::GATE, "status": if open { "True" } else { "False" }}),
            );
            json!({"status": {"conditions": Vec::from_iter(gate)}})
        }
        Object::Claim(claim) => json!({"spec": {"volumeName": claim.volume}}),
        Object::Volume(volume) => {
            let claim = (volume.claim_ref.as_ref())
                .map(|claim| json!({"name": claim.name, "uid": claim.uid}));
            json!({
                "spec": {"persistentVolumeReclaimPolicy": volume.reclaim_policy, "claimRef": claim},
                "status": {"phase": format!("{:?}", volume.phase)},
            })
        }
        Object::Operation(operation) => json!({"spec": operation.spec, "status": operation.status}),
        Object::Policy(policy) => json!({"status": policy.status}),
        _ => return None,
    };
    let meta = object.meta();
    json["apiVersion"] = object.kind().api_version().into();
    json["kind"] = object.kind().name().into();
    json["metadata"] = json!({
        "name": meta.name,
        "uid": meta.uid,
        "resourceVersion": revision.to_string(),
        "annotations": meta.annotations.iter().collect::<Value>(),
    });
    if meta.deleting {
        json["metadata"]["deletionTimestamp"] = json!(meta.created);
    }
    Some(client::Change {
        object: json.into(),
        deleted: change.new.is_none(),
    })
}
