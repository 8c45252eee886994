//! What an operation's new volumes are to be.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::operation::NAME;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Destination {
    /// The node to make or find them on.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(length(max = 253), pattern(NAME))]
    pub node: Option<String>,
    /// For Move, the zone: a value of the node label topology.kubernetes.io/zone.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(length(min = 1, max = 63))]
    pub zone: Option<String>,
    /// Their StorageClass.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(length(max = 253), pattern(NAME))]
    pub class: Option<String>,
    /// Their size, such as 500Gi.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(length(max = 24), pattern(Destination::SIZE))]
    pub size: Option<String>,
    /// For Move, their access mode: ReadWriteOnce, ReadWriteOncePod or ReadWriteMany.
    #[serde(
        rename = "accessMode",
        default,
        skip_serializing_if = "Option::is_none"
    )]
    pub access_mode: Option<AccessMode>,
    /// Another class or size for single PVCs.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(length(max = 64))]
    pub claims: Vec<ClaimChoice>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub enum AccessMode {
    ReadWriteOnce,
    ReadWriteOncePod,
    ReadWriteMany,
}

impl Destination {
    /// Any number above zero, and a unit.
    pub const SIZE: &str =
        "^([1-9][0-9]{0,14}([.][0-9]{1,3})?|0[.]0{0,2}[1-9][0-9]{0,2})(k|M|G|T|P|Ki|Mi|Gi|Ti|Pi)$";

    pub fn class_of(&self, claim: &str) -> Option<&str> {
        let own = self.claims.iter().find(|choice| choice.name == claim);
        own.and_then(|choice| choice.class.as_deref())
            .or(self.class.as_deref())
    }

    pub fn size_of(&self, claim: &str) -> Option<&str> {
        let own = self.claims.iter().find(|choice| choice.name == claim);
        own.and_then(|choice| choice.size.as_deref())
            .or(self.size.as_deref())
    }

    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ClaimChoice {
    /// The PVC's name.
    #[schemars(length(max = 253), pattern(NAME))]
    pub name: String,
    /// Its StorageClass.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(length(max = 253))]
    pub class: Option<String>,
    /// Its size.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(length(max = 24), pattern(QUANTITY))]
    pub size: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Expansion {
    /// The PVC's name.
    #[schemars(length(max = 253), pattern(NAME))]
    pub name: String,
    /// The size that it grows to.
    #[schemars(length(max = 24), pattern(QUANTITY))]
    pub size: String,
}

/// A claim template may have a size in plain bytes.
const QUANTITY: &str =
    "^([1-9][0-9]{0,17}([.][0-9]{1,3})?|0[.]0{0,2}[1-9][0-9]{0,2})(k|M|G|T|P|Ki|Mi|Gi|Ti|Pi)?$";
