//! Hooks: questions that an operation must pass, and actions that it runs, at five points.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Action, Approval, Duration, OperationSpec};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(extend("x-kubernetes-validations" = [
    {
        "rule": "[has(self.http), has(self.exec), has(self.approval)].exists_one(it, it)",
        "message": "a hook has exactly one of http, exec and approval",
    },
    {"rule": "self.name != 'budget'", "message": "the name budget is reserved for overriding the budget"},
    {
        "rule": "!has(self.approval) || self.at != 'OnCancel' && !(has(self.once) && self.once)",
        "message": "an approval cannot have once, or be at OnCancel",
    },
    {
        "rule": "self.at != 'BeforeStart' || has(self.approval) || has(self.http) && self.http.target == 'Peer' || has(self.exec) && self.exec.target == 'Peer'",
        "message": "at BeforeStart the pod is gone, so the target must be Peer",
    },
    {
        "rule": "!(has(self.invalidatesVolume) && self.invalidatesVolume) || has(self.once) && self.once && self.at != 'OnCancel'",
        "message": "invalidatesVolume is for an action (once: true) that is not at OnCancel",
    },
]))]
pub struct Hook {
    /// Names the hook in status. Listing it in an operation's `approved` passes the hook.
    #[schemars(length(max = 63), pattern("^[a-z0-9]([-a-z0-9]*[a-z0-9])?$"))]
    pub name: String,
    /// When it runs: BeforeDrain (the pod still serves), BeforeRemove (the last stop before the
    /// commit), BeforeStart (the pod is gone, and its successor is held back), AfterReady (the
    /// successor has settled) or OnCancel (the operation has ended without success after an action).
    pub at: HookPoint,
    /// The operations that it applies to. Left out, it means all.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(length(min = 1, max = 5))]
    pub actions: Vec<Action>,
    /// An action, not a question: its pass is recorded, and it never runs twice at the same time. If its
    /// outcome is unknown and it may still be running, the operation waits for a person.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub once: bool,
    /// After this action the application cannot use the old volume again, so plan and undo warn.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub invalidates_volume: bool,
    /// Passes when a GET to the pod or a peer answers 2xx. A failure holds the operation and is retried.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub http: Option<HttpHook>,
    /// Passes when a command in the pod or a peer exits with 0. A failure holds the operation and is retried.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub exec: Option<ExecHook>,
    /// Passes when a person adds the hook's name to the operation's `approved`. Write `approval: {}`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub approval: Option<Approval>,
}

impl Hook {
    pub fn applies_to(&self, action: Action) -> bool {
        self.actions.is_empty() || self.actions.contains(&action)
    }

    /// None for an approval.
    pub fn target(&self) -> Option<HookTarget> {
        (self.http.as_ref().map(|http| http.target)).or(self.exec.as_ref().map(|exec| exec.target))
    }

    /// The timeout in force: a tenant's hook may not tie up a caller for longer.
    pub fn time_limit(&self) -> Duration {
        let http = (self.http.as_ref()).map(|http| http.timeout.min(Duration::seconds(60)));
        let exec = (self.exec.as_ref()).map(|exec| exec.timeout.min(Duration::seconds(24 * 3600)));
        http.or(exec).unwrap_or_default()
    }

    /// Whether people have let it pass.
    pub fn is_approved(&self, spec: &OperationSpec) -> bool {
        spec.approves(&self.name)
            && (self.approval.as_ref()).is_none_or(|approval| approval.is_met(&self.name, spec))
    }
}

/// In the order in which an operation reaches them.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
pub enum HookPoint {
    #[default]
    BeforeDrain,
    BeforeRemove,
    BeforeStart,
    AfterReady,
    OnCancel,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ExecHook {
    /// The program and its arguments; no shell is involved. $(RESEAT_POD), $(RESEAT_NAMESPACE),
    /// $(RESEAT_ACTION) and $(RESEAT_ORDINAL) are replaced.
    #[schemars(length(min = 1, max = 64), inner(length(max = 8192)))]
    pub command: Vec<String>,
    /// Where it runs: Pod (the pod itself; at AfterReady its successor) or Peer (another Ready replica
    /// with the same owner or primary).
    #[serde(default)]
    pub target: HookTarget,
    /// The container. Left out, it is the one that kubectl exec would take.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(length(max = 63), pattern("^[a-z0-9]([-a-z0-9]*[a-z0-9])?$"))]
    pub container: Option<String>,
    /// How long it may take, at most 24h. Then a question is asked again, and an action is reported.
    #[serde(default = "default_exec_timeout")]
    pub timeout: Duration,
    /// Put the end of its output into the operation's status, where every viewer can read it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub show_output: bool,
}

fn default_exec_timeout() -> Duration {
    Duration::seconds(60)
}

/// An action that makes another replica the primary.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Switchover {
    /// The command. After it, another Ready replica has the same timeout to show as the primary.
    pub exec: ExecHook,
}

impl Switchover {
    /// Its name among an operation's hooks.
    pub const NAME: &str = "switchover";

    pub fn as_hook(&self) -> Hook {
        Hook {
            name: Self::NAME.into(),
            at: HookPoint::BeforeDrain,
            actions: Vec::new(),
            once: true,
            invalidates_volume: false,
            http: None,
            exec: Some(self.exec.clone()),
            approval: None,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct HttpHook {
    /// The port, spoken to in plain HTTP.
    #[schemars(range(min = 1))]
    pub port: u16,
    /// The path, with a query if needed. It may use the variables of exec. Redirects are not followed.
    #[schemars(length(max = 1024), pattern("^/[-A-Za-z0-9._~!$&'()*+,;=:@%/?]*$"))]
    pub path: String,
    /// Whom to ask: Pod (the pod itself; at AfterReady its successor) or Peer (another Ready replica
    /// with the same owner or primary).
    #[serde(default)]
    pub target: HookTarget,
    /// How long one call may take, at most 1m.
    #[serde(default = "default_timeout")]
    pub timeout: Duration,
    /// Also require a field of the JSON answer to have a value.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub expect: Option<Expectation>,
}

fn default_timeout() -> Duration {
    Duration::seconds(10)
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub enum HookTarget {
    #[default]
    Pod,
    Peer,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Expectation {
    /// The field's path, with dots between keys and array indexes, such as `status` or `members.0.state`.
    #[schemars(length(min = 1, max = 256))]
    pub field: String,
    /// The value as a string. Numbers, booleans and null are compared as JSON writes them: "0", "true".
    #[schemars(length(max = 256))]
    pub equals: String,
}
