//! Records on an operation who asked and who approved, for clients that do not sign for themselves.
//! What a client writes there is checked by an admission policy, which needs no webhook.

use json_patch::PatchOperation;
use serde::Deserialize;
use serde_json::json;

use super::stamp::add;
use reseat_api::{OperationSpec, Trigger, User};
use reseat_core::world::World;
use reseat_core::world::views::Policy;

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

/// An operation that cannot be read is left to the schema, which will say why.
pub fn patch(world: &World, review: &[u8]) -> Vec<PatchOperation> {
    let Ok(Envelope { request }) = serde_json::from_slice(review) else {
        return Vec::new();
    };
    let (user, new) = (&request.user_info, &request.object.spec);
    let old = request.old_object.as_ref().map(|it| &it.spec);
    // A client that does not know these fields drops them when it writes the whole object back.
    let requester = match old {
        Some(old) => new.requested_by.as_ref().or(old.requested_by.as_ref()),
        None => Some(&user.username).filter(|_| new.trigger == Trigger::Request),
    };
    let mut approvals = old.map(|it| it.approvals.clone()).unwrap_or_default();
    // One that is created again from a copy, or a backup, is not what others approved.
    let given = (new.approvals.iter()).filter(|it| old.is_some() || it.user == user.username);
    let given: Vec<_> = given
        .filter(|it| !approvals.contains(it))
        .cloned()
        .collect();
    approvals.extend(given);
    for name in (new.approved.iter()).filter(|name| old.is_none_or(|old| !old.approves(name))) {
        let policies = world.all::<Policy>(&request.namespace).map(|it| &it.spec);
        if !(approvals.iter()).any(|it| it.name == *name && it.user == user.username) {
            approvals.push(user.sign(name, policies));
        }
    }
    let requester = requester.filter(|it| new.requested_by.as_ref() != Some(it));
    let requester = requester.map(|it| add(&["spec", "requestedBy"], json!(it)));
    let approvals =
        (approvals != new.approvals).then(|| add(&["spec", "approvals"], json!(approvals)));
    requester.into_iter().chain(approvals).collect()
}
