//! A pod's scheduling rules. They are rarely read, so they are stored as JSON text, which replicas
//! share, and parsed on demand.

use std::collections::BTreeMap;

use k8s_openapi::api::core::v1::{Affinity, Toleration, TopologySpreadConstraint};
use serde::de::DeserializeOwned;

use crate::world::Text;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Placement {
    node_selector: Option<Text>,
    affinity: Option<Text>,
    tolerations: Option<Text>,
    spread: Option<Text>,
    /// The node that its template names. Such a pod bypasses the scheduler.
    pub node_name: Option<Text>,
    pub is_windows: bool,
}

impl Placement {
    /// Each argument is JSON.
    pub(super) fn new(
        node_selector: Option<&str>,
        affinity: Option<&str>,
        tolerations: Option<&str>,
        spread: Option<&str>,
    ) -> Self {
        Self {
            node_selector: node_selector.map(Text::from),
            affinity: affinity.map(Text::from),
            tolerations: tolerations.map(Text::from),
            spread: spread.map(Text::from),
            ..Self::default()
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
