//! The fence is an admission policy that refuses a new PVC unless it is the one that `status.fence`
//! describes. The API server evaluates it, so no pod starts on another volume while reseat is down.
//!
//! An operation sets the field before its commit, and proves with a dry run that the policy is in
//! force. The field is cleared once the new PVCs exist. After a failed hand-over it stays.

use serde_json::{Value, json};

use crate::world::views::Operation;
use crate::world::{Inputs, Kind, Probe, Question, Reply, Verdict};
use reseat_api::{FenceEntry, OperationStatus, Reason, keys};

/// A PVC whose volume is yet to be provisioned passes the fence by a label.
pub fn label(claim: &mut Value, operation: &Operation) {
    if claim["spec"]["volumeName"].is_null() {
        let labels = json!({keys::CREATED_BY: operation.meta.uid});
        json_patch::merge(claim, &json!({"metadata": {"labels": labels}}));
    }
}

/// Sets the fence to the PVCs that a committed operation is to create.
pub fn set_to_replacements(status: &mut OperationStatus, operation: &Operation) {
    let text = |value: &Value| value.as_str().unwrap_or_default().into();
    status.fence.clear();
    for claim in (status.claims.iter_mut()).filter_map(|pin| pin.replacement.as_mut()) {
        label(claim, operation);
        status.fence.push(FenceEntry {
            claim: text(&claim["metadata"]["name"]),
            volume: text(&claim["spec"]["volumeName"]),
        });
    }
}

/// The dry run of `claim` as an owner would create it, which the fence must refuse.
pub fn probe(operation: &Operation, mut claim: Value) -> Probe {
    let as_from_a_template = json!({
        "metadata": {"labels": {keys::CREATED_BY: null}},
        "spec": {"volumeName": null},
    });
    json_patch::merge(&mut claim, &as_from_a_template);
    Probe {
        kind: Kind::Claim,
        namespace: operation.meta.namespace.clone(),
        name: claim["metadata"]["name"].as_str().unwrap_or("").into(),
        question: Question::Fence(operation.meta.uid.clone(), claim.to_string()),
    }
}

/// It passes until the dry run has been made, which happens before any confirmed write.
pub fn check(inputs: Inputs, probe: &Probe) -> Result<(), Verdict> {
    let detail = match inputs.reply(probe) {
        Some(Reply::Fenced) => return Ok(()),
        None if !inputs.world.lacks_fence => return Ok(()),
        Some(Reply::Denied(words)) => format!(" (something else refused the dry run: {words})"),
        _ => String::new(),
    };
    inputs.ask_again(probe);
    let remedy = match inputs.settings.in_foreground {
        true => "the API server can take 30 s to load it after its installation",
        false => "install it and its binding from this release's chart or manifests",
    };
    let message = format!(
        "the ValidatingAdmissionPolicy {} is not in force, so a pod could start on an empty volume; {remedy}{detail}",
        inputs.settings.fence_name()
    );
    Err(Verdict::new(Reason::FenceMissing, message))
}
