//! A policy's `spec.storage`, and what reseat remembers about it.

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::operation::NAME;
use super::{Destination, Trigger};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[schemars(extend("x-kubernetes-validations" = [{
    "rule": "has(self.class) || has(self.size) || has(self.grow)",
    "message": "give a class, a size or grow",
}]))]
pub struct Storage {
    /// The name of a volumeClaimTemplate. For grow alone, it can also be the name of a PVC.
    #[schemars(length(max = 253), pattern(NAME))]
    pub claim: String,
    /// The StorageClass of these PVCs, whatever the template says.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(length(max = 253), pattern(NAME))]
    pub class: Option<String>,
    /// Their least size, such as 500Gi. A larger PVC stays as it is.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(length(max = 24), pattern(Destination::SIZE))]
    pub size: Option<String>,
    /// Grow a volume before it is full. The controller needs --prometheus-url.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub grow: Option<Grow>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Grow {
    /// The share of its bytes or inodes in use at which a volume grows, from 1% to 99%.
    #[serde(default = "default_at")]
    #[schemars(length(max = 3), pattern("^[1-9][0-9]?%$"))]
    pub at: String,
    /// How much it grows: a share of its size from 1% to 999%, or a size such as 50Gi.
    #[serde(default = "default_by")]
    #[schemars(
        length(max = 24),
        pattern("^([1-9][0-9]{0,2}%|[1-9][0-9]{0,8}(M|G|T|Mi|Gi|Ti))$")
    )]
    pub by: String,
    /// The size that it never grows beyond.
    #[schemars(length(max = 24), pattern(Destination::SIZE))]
    pub up_to: String,
}

fn default_at() -> String {
    "80%".into()
}

fn default_by() -> String {
    "25%".into()
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct StorageStatus {
    /// Identifies the content of spec.storage.
    pub digest: String,
    /// When reseat first saw that content.
    #[schemars(with = "String")]
    pub declared_at: Timestamp,
    /// The PVCs for which the declared class and size, or growth, is suspended until spec.storage changes.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub suspended: Vec<Suspension>,
    /// Whether a PVC has reached `grow.upTo`.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub at_limit: bool,
    /// The PVCs whose last reading was past `grow.at`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub full: Vec<FullClaim>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Suspension {
    /// The PVC's name.
    pub claim: String,
    /// What is suspended: Declared (the class and size) or Growth.
    pub trigger: Trigger,
    /// What happened.
    pub message: String,
    /// Whether the other PVCs wait too, for as long as this one lacks its class or size.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub stops_rollout: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct FullClaim {
    /// The PVC's name.
    pub claim: String,
    /// Its size at that time.
    pub bytes: u64,
    /// The size of its file system in that reading. A later reading with the same is out of date.
    pub capacity_bytes: u64,
}
