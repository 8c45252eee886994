//! What an operation and its volumes remember, so that they outlast the objects that said it.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Duration, Hook, HookPoint, PinnedOwner, PolicySpec, Selector};

/// What a policy asks of a successor. The fields have the policy's own names.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Terms {
    /// The pods of the replica group.
    pub selector: Selector,
    /// How long the successor must stay Ready.
    pub settle_for: Duration,
    /// The hooks that matter after the commit.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(length(max = 16))]
    pub hooks: Vec<Hook>,
}

impl Terms {
    pub fn of(policy: &PolicySpec) -> Self {
        let hooks = policy.hooks.iter();
        Self {
            selector: policy.selector.clone(),
            settle_for: policy.settle_for,
            hooks: hooks
                .filter(|hook| hook.at > HookPoint::BeforeRemove || hook.invalidates_volume)
                .cloned()
                .collect(),
        }
    }

    /// A policy that says this, and otherwise has the defaults.
    pub fn to_policy(&self) -> Option<PolicySpec> {
        serde_json::from_value(serde_json::to_value(self).ok()?).ok()
    }
}

/// What the PVC of a kept volume requested, as its annotation has it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ReplacedRequest {
    pub size: String,
    pub access_modes: Vec<String>,
}

/// The replica that a kept volume was taken from, as its annotation has it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ReplacedReplica {
    pub pod: String,
    pub owner: Option<PinnedOwner>,
    pub settle_for: Duration,
}
