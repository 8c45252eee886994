//! The view of a Service.

use serde::Deserialize;

use super::Meta;
use crate::world::Pairs;

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(from = "Wire")]
pub struct Service {
    /// Without labels and owner, to save memory: every Service in the cluster is cached.
    pub meta: Meta,
    pub selector: Pairs,
}

impl Service {
    /// A Service without a selector selects nothing.
    pub fn selects(&self, labels: &Pairs) -> bool {
        let mut wanted = self.selector.iter().peekable();
        wanted.peek().is_some() && wanted.all(|(key, value)| labels.get(key) == Some(value))
    }
}

#[derive(Deserialize)]
struct Wire {
    metadata: Meta,
    #[serde(default)]
    spec: Spec,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Spec {
    selector: Pairs,
}

impl From<Wire> for Service {
    fn from(Wire { metadata, spec }: Wire) -> Self {
        Self {
            meta: Meta {
                labels: Pairs::default(),
                owner: None,
                ..metadata
            },
            selector: spec.selector,
        }
    }
}
