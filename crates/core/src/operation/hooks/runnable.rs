//! Whether the namespace lets reseat exec.

use jiff::Timestamp;

use crate::world::views::Policy;
use crate::world::{Inputs, Probe, Read, Reply, advice};
use reseat_api::Duration;

/// The type of the policy's condition.
pub const CONDITION: &str = "HooksRunnable";
const ANSWER_COUNTS_FOR: Duration = Duration::seconds(5);
const YES_COUNTS_WHILE_IDLE: Duration = Duration::seconds(300);

/// What the API server has just said, or else the policy's status. None: it is not known.
pub fn may_exec(inputs: Inputs, policy: &Policy) -> Option<bool> {
    let answer = (inputs.world.answers).get(&Probe::may_exec(&policy.meta.namespace));
    let mut conditions = policy.status.conditions.iter();
    let reported = conditions.find(|it| it.type_ == CONDITION);
    (answer.map(|it| it.reply == Reply::Passed)).or(reported.map(|it| it.status == "True"))
}

/// The question, unless the policy has no exec hook or the answer is recent.
pub fn read(Inputs { world, now, .. }: Inputs, policy: &Policy) -> Option<Read> {
    let probe = Probe::may_exec(&policy.meta.namespace);
    let is_recent =
        (world.answers.get(&probe)).is_some_and(|it| now < ANSWER_COUNTS_FOR.after(it.at));
    (policy.spec.uses_exec() && !is_recent).then_some(Read::Probe(probe))
}

/// No watch covers RoleBindings.
pub fn ask_again_at(inputs: Inputs, policy: &Policy) -> Option<Timestamp> {
    let wait = match may_exec(inputs, policy) {
        Some(true) => YES_COUNTS_WHILE_IDLE,
        _ => ANSWER_COUNTS_FOR,
    };
    policy.spec.uses_exec().then(|| wait.after(inputs.now))
}

pub fn why_forbidden(inputs: Inputs, policy: &Policy) -> String {
    let (name, namespace) = (&policy.meta.name, &policy.meta.namespace);
    format!(
        "policy {name} has exec hooks, but reseat may not exec in namespace {namespace}; to let it: {}",
        advice::allow_exec(inputs.settings, namespace)
    )
}
