//! Where an operation stands with its hooks.

use std::collections::BTreeMap;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::HookPoint;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct HookStatus {
    /// The hook's name in the policy, or `switchover`.
    pub name: String,
    /// Its point.
    #[serde(default)]
    pub at: HookPoint,
    /// Pending, Running (an action), Overdue (an action that has run past its timeout), Failed (it
    /// is retried), Passed, Skipped (by a person) or ApprovalNeeded.
    pub state: HookState,
    /// How often it was called.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub attempts: u32,
    /// When its last call ended.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<String>")]
    pub ended_at: Option<Timestamp>,
    /// The exit code of its last command.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub exit_code: Option<i32>,
    /// Why it has not passed.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub message: String,
    /// With showOutput, the end of what its last command wrote.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub output: String,
    /// An action's latest run, recorded before it starts.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub run: Option<HookRun>,
}

fn is_zero(count: &u32) -> bool {
    *count == 0
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub enum HookState {
    #[default]
    Pending,
    Running,
    Overdue,
    Failed,
    Passed,
    Skipped,
    ApprovalNeeded,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct HookRun {
    /// The pod that it runs in.
    pub pod: super::PinnedObject,
    /// That pod's node. Only its kubelet can confirm that the pod has stopped.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub node: Option<String>,
    /// The containers that it may run in, each with its restart count at the start.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub restarts: BTreeMap<String, u32>,
    /// When its timeout ends.
    #[schemars(with = "String")]
    pub deadline: Timestamp,
    /// When the leader that runs it was elected. A later leader cannot learn how it ended.
    #[schemars(with = "String")]
    pub leader_since: Timestamp,
    /// Set while its outcome is unknown, and it may still be running.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub lost: bool,
}

impl HookStatus {
    pub fn new(hook: &super::Hook) -> Self {
        Self {
            name: hook.name.clone(),
            at: hook.at,
            ..Self::default()
        }
    }

    pub fn with(self, state: HookState) -> Self {
        Self { state, ..self }
    }

    pub fn with_lost(mut self, lost: bool) -> Self {
        self.run.iter_mut().for_each(|run| run.lost = lost);
        self
    }

    /// Its run is known to be over, and has not passed.
    pub fn ended(self, why: &str) -> Self {
        self.with_lost(false).failed(why)
    }

    /// Its run may go on unobserved.
    pub fn lost(self, why: &str) -> Self {
        Self {
            message: super::printable(why, 600),
            ..self.with_lost(true)
        }
    }

    pub fn failed(self, why: &str) -> Self {
        Self {
            message: super::printable(why, 600),
            ..self.with(HookState::Failed)
        }
    }

    /// An action that may be running now.
    pub fn is_running(&self) -> bool {
        matches!(self.state, HookState::Running | HookState::Overdue) || self.is_outcome_unknown()
    }

    /// An action that may be running, and whose result reseat will never get.
    pub fn is_outcome_unknown(&self) -> bool {
        !matches!(self.state, HookState::Passed | HookState::Skipped)
            && self.run.as_ref().is_some_and(|run| run.lost)
    }

    /// The entry in `spec.approved` that says that this one run has ended, and is to be repeated.
    pub fn rerun_approval(&self) -> String {
        // An entry has at most 63 characters.
        let name = match self.name.len() {
            ..=32 => self.name.clone(),
            _ => super::derived_name("hook", &self.name),
        };
        format!("{}rerun/{name}/{}", super::keys::PREFIX, self.attempts)
    }

    /// An action that was started, whatever came of it. A switchover leaves the replica a member.
    pub fn has_acted(&self) -> bool {
        self.run.is_some() && self.name != super::Switchover::NAME
    }

    /// Whether it is left to do even if its operation has ended.
    pub fn is_owed(&self) -> bool {
        let is_done = matches!(self.state, HookState::Passed | HookState::Skipped);
        self.is_running() || self.at == HookPoint::OnCancel && !is_done
    }

    /// Whether it may not pass unless a person does something.
    pub fn is_stuck(&self) -> bool {
        use HookState::{ApprovalNeeded, Failed, Overdue, Running};
        matches!(self.state, ApprovalNeeded | Failed | Overdue)
            || self.state == Running && !self.message.is_empty()
            || self.is_outcome_unknown()
    }
}

/// One line for a person.
impl std::fmt::Display for HookStatus {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "hook {} at {:?}: {:?}", self.name, self.at, self.state)?;
        if self.is_outcome_unknown() {
            f.write_str(", outcome unknown")?;
        }
        match self.attempts {
            0 => {}
            1 => f.write_str(", 1 attempt")?,
            attempts => write!(f, ", {attempts} attempts")?,
        }
        if let Some(code) = self.exit_code {
            write!(f, ", last exit code {code}")?;
        }
        match &*self.output {
            "" => Ok(()),
            output => write!(f, ", output: {output}"),
        }
    }
}
