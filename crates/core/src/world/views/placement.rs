//! A pod's scheduling rules. They are rarely read, so they are stored as JSON text, which replicas
//! share, and parsed on demand.

use std::collections::BTreeMap;

use k8s_openapi::api::core::v1::{Affinity, Toleration, TopologySpreadConstraint};
use serde::de::DeserializeOwned;
use serde_json::value::RawValue;

use crate::world::Text;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Placement {
    node_selector: Option<Text>,
    affinity: Option<Text>,
    tolerations: Option<Text>,
    spread: Option<Text>,
}

impl Placement {
    pub(super) fn new(
        node_selector: Option<&RawValue>,
        affinity: Option<&RawValue>,
        tolerations: Option<&RawValue>,
        spread: Option<&RawValue>,
    ) -> Self {
        let text = |raw: Option<&RawValue>| raw.map(|raw| raw.get().into());
        Self {
            node_selector: text(node_selector),
            affinity: text(affinity),
            tolerations: text(tolerations),
            spread: text(spread),
        }
    }

    pub fn node_selector(&self) -> BTreeMap<String, String> {
        parse(&self.node_selector)
    }

    pub fn affinity(&self) -> Affinity {
        parse(&self.affinity)
    }

    pub fn spread(&self) -> Vec<TopologySpreadConstraint> {
        parse(&self.spread)
    }

    pub fn tolerations(&self) -> Vec<Toleration> {
        parse(&self.tolerations)
    }

    pub fn set_tolerations(&mut self, all: &serde_json::Value) {
        self.tolerations = Some(Text::from(&all.to_string()));
    }
}

fn parse<T: DeserializeOwned + Default>(json: &Option<Text>) -> T {
    let parsed = json.as_deref().map(serde_json::from_str);
    parsed.and_then(Result::ok).unwrap_or_default()
}
