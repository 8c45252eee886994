//! Whether the namespace lets reseat exec.

use jiff::Timestamp;

use crate::world::views::Policy;
use crate::world::{Inputs, Probe, Reply, advice};
use reseat_api::Duration;

/// The type of the policy's condition.
pub const CONDITION: &str = "HooksRunnable";
const ASK_AFTER_NO: Duration = Duration::seconds(5);
const ASK_AFTER_YES: Duration = Duration::seconds(300);

/// What the API server has just said, or else the policy's status. None: it is not known.
pub fn may_exec(inputs: Inputs, policy: &Policy) -> Option<bool> {
    let reply = inputs.reply(&Probe::may_exec(&policy.meta.namespace));
    let reported = (policy.status.conditions.iter()).find(|condition| condition.type_ == CONDITION);
    (reply.map(|reply| *reply == Reply::Passed))
        .or(reported.map(|condition| condition.status == "True"))
}

/// No watch covers RoleBindings, so the policy's reconciler polls. Returns when it should ask next.
pub fn poll(inputs: Inputs, policy: &Policy) -> Timestamp {
    inputs.ask_again(&Probe::may_exec(&policy.meta.namespace));
    let wait = match may_exec(inputs, policy) {
        Some(true) => ASK_AFTER_YES,
        _ => ASK_AFTER_NO,
    };
    wait.after(inputs.now)
}

pub fn why_forbidden(inputs: Inputs, policy: &Policy) -> String {
    let (name, namespace) = (&policy.meta.name, &policy.meta.namespace);
    format!(
        "policy {name} has exec hooks, but reseat may not exec in namespace {namespace}; to let it: {}",
        advice::allow_exec(inputs.settings, namespace)
    )
}
