//! One call of a hook, and how it ended.

use std::net::IpAddr;

use jiff::Timestamp;

use super::{Ref, Text, World};
use reseat_api::{Duration, ExecHook, HttpHook};

/// The operation's UID and the hook's name.
pub type HookKey = (Text, Text);

#[derive(Clone, Debug, PartialEq)]
pub struct HookCall {
    pub operation: Ref,
    pub hook: Text,
    pub attempt: u32,
    /// The UID of the pod that the hook is about.
    pub subject: Text,
    /// That pod, or a peer.
    pub callee: Ref,
    pub request: HookRequest,
    /// None for an action, because closing the connection would not stop it.
    pub time_limit: Option<Duration>,
}

/// With the variables replaced.
#[derive(Clone, Debug, PartialEq)]
pub enum HookRequest {
    Http(IpAddr, HttpHook),
    Exec(ExecHook),
}

impl HookCall {
    pub fn key(&self) -> HookKey {
        (self.operation.uid.clone(), self.hook.clone())
    }
}

/// The default is a pass.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct HookOutcome {
    /// Why it did not pass. It never quotes an answer or any output.
    pub failure: Option<String>,
    /// Whether the command may still be running.
    pub is_uncertain: bool,
    pub exit_code: Option<i32>,
    /// Only if the hook asks for it.
    pub output: String,
    pub took: std::time::Duration,
}

impl HookOutcome {
    pub fn failed(why: impl Into<String>) -> Self {
        let failure = Some(why.into());
        Self {
            failure,
            ..Self::default()
        }
    }

    pub fn uncertain(why: impl Into<String>) -> Self {
        Self {
            is_uncertain: true,
            ..Self::failed(why)
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct HookResult {
    pub at: Timestamp,
    pub attempt: u32,
    pub subject: Text,
    pub outcome: HookOutcome,
    /// Failures in a row.
    pub failures: u32,
}

impl World {
    pub fn end_hook_call(&mut self, call: &HookCall, outcome: HookOutcome, at: Timestamp) {
        let key = call.key();
        let earlier = self.hook_results.get(&key).map_or(0, |last| last.failures);
        let result = HookResult {
            at,
            attempt: call.attempt,
            subject: call.subject.clone(),
            failures: (outcome.failure.as_ref()).map_or(0, |_| earlier.saturating_add(1)),
            outcome,
        };
        self.hook_calls.remove(&key);
        self.hook_results.insert(key, result);
    }
}
