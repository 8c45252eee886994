//! Records who requested and who approved an operation, and which instance runs it without a policy, for
//! clients that do not record that themselves. An admission policy validates what clients write there, without the webhook.

use json_patch::PatchOperation;
use serde::Deserialize;
use serde_json::json;

use super::stamp::add;
use reseat_api::{OperationSpec, Trigger, User};
use reseat_core::operation::Subject;
use reseat_core::world::views::Policy;
use reseat_core::world::{Inputs, World};

#[derive(Deserialize)]
struct Envelope {
    request: Request,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Request {
    namespace: String,
    user_info: User,
    object: Body,
    old_object: Option<Body>,
}

#[derive(Deserialize)]
struct Body {
    spec: OperationSpec,
}

/// An operation that cannot be decoded gets no patch. Schema validation will reject it.
pub fn patch(
    Inputs {
        world, settings, ..
    }: Inputs,
    review: &[u8],
) -> Vec<PatchOperation> {
    let Ok(Envelope { request }) = serde_json::from_slice(review) else {
        return Vec::new();
    };
    let (user, new) = (&request.user_info, &request.object.spec);
    let old = request.old_object.as_ref().map(|old| &old.spec);
    // A client that does not know these fields drops them when it writes the whole object back.
    let requester = match old {
        Some(old) => new.requested_by.as_ref().or(old.requested_by.as_ref()),
        None => Some(&user.username).filter(|_| new.trigger == Trigger::Request),
    };
    let mut approvals = old.map(|old| old.approvals.clone()).unwrap_or_default();
    // An operation that is created from a copy or a backup does not keep other users' approvals.
    let given =
        (new.approvals.iter()).filter(|approval| old.is_some() || approval.user == user.username);
    let given: Vec<_> = given
        .filter(|approval| !approvals.contains(approval))
        .cloned()
        .collect();
    approvals.extend(given);
    for name in (new.approved.iter()).filter(|name| old.is_none_or(|old| !old.approves(name))) {
        let policies = world
            .all::<Policy>(&request.namespace)
            .map(|policy| &policy.spec);
        if !(approvals.iter())
            .any(|approval| approval.name == *name && approval.user == user.username)
        {
            approvals.push(user.sign(name, policies));
        }
    }
    let requester = requester.filter(|name| new.requested_by.as_ref() != Some(name));
    let requester = requester.map(|name| add(&["spec", "requestedBy"], json!(name)));
    let approvals =
        (approvals != new.approvals).then(|| add(&["spec", "approvals"], json!(approvals)));
    let instance = (old.is_none() && needs_instance(world, &request.namespace, new))
        .then(|| add(&["spec", "controllerId"], json!(settings.controller_id)));
    requester
        .into_iter()
        .chain(approvals)
        .chain(instance)
        .collect()
}

/// Whether the request would be refused only because it names no instance. The admission policy then checks
/// the requester's rights.
fn needs_instance(world: &World, namespace: &str, spec: &OperationSpec) -> bool {
    let is_unselected = || {
        world.has_pods_of(namespace)
            && Subject::named(world, &namespace.into(), spec)
                .consent()
                .is_none()
    };
    spec.controller_id.is_none()
        && spec.is_allowed_without_policy()
        && namespace.len() <= 63
        && (!world.has_policies(namespace) || is_unselected())
}
