//! Node affinity, and the one host that a local PV's affinity names.

use k8s_openapi::api::core::v1::{NodeSelector, NodeSelectorRequirement};

use super::Node;
use crate::world::{Kind, Read, Text};
use reseat_api::Selector;

const NODE_NAME: &str = "metadata.name";

pub fn selects(selector: &NodeSelector, node: &Node) -> bool {
    selector.node_selector_terms.iter().any(|term| {
        let mut labels = term.match_expressions.iter().flatten();
        let mut fields = term.match_fields.iter().flatten();
        labels.all(|rule| satisfies(rule, node.meta.labels.get(&rule.key)))
            && fields.all(|rule| satisfies(rule, Some(&node.meta.name)))
    })
}

fn satisfies(rule: &NodeSelectorRequirement, value: Option<&str>) -> bool {
    let values = rule.values.as_deref().unwrap_or_default();
    let listed = value.is_some_and(|value| values.iter().any(|v| v == value));
    let numbers = || {
        Some((
            value?.parse::<i64>().ok()?,
            values.first()?.parse::<i64>().ok()?,
        ))
    };
    match rule.operator.as_str() {
        "In" => listed,
        "NotIn" => !listed,
        "Exists" => value.is_some(),
        "DoesNotExist" => value.is_none(),
        "Gt" => numbers().is_some_and(|(value, bound)| value > bound),
        "Lt" => numbers().is_some_and(|(value, bound)| value < bound),
        _ => false,
    }
}

/// The node of a local PV, as a node label and its value. The value need not be the node's name.
#[derive(Clone, Debug, PartialEq)]
pub struct Host {
    pub key: Text,
    pub value: Text,
}

impl Host {
    pub fn named(node: &str) -> Self {
        Self {
            key: NODE_NAME.into(),
            value: node.into(),
        }
    }

    /// The single node that every term of a PV's node affinity selects by a well-known label.
    pub(super) fn of(selector: &NodeSelector) -> Option<Self> {
        Self::by(selector, is_node_label)
    }

    /// Like [`Self::of`], for the labels whose key satisfies `is_key`.
    pub(super) fn by(selector: &NodeSelector, is_key: impl Fn(&str) -> bool) -> Option<Self> {
        let mut hosts = selector.node_selector_terms.iter().map(|term| {
            let labels = term.match_expressions.iter().flatten();
            let mut rules = labels.chain(term.match_fields.iter().flatten());
            rules.find_map(|rule| match rule.values.as_deref() {
                Some([value]) if rule.operator == "In" && is_key(&rule.key) => Some(Self {
                    key: Text::from(&rule.key),
                    value: value.into(),
                }),
                _ => None,
            })
        });
        let first = hosts.next()??;
        hosts
            .all(|host| host.as_ref() == Some(&first))
            .then_some(first)
    }

    /// Whether its label is known to identify a node, without a StorageClass annotation.
    pub(super) fn has_well_known_label(&self) -> bool {
        is_node_label(&self.key)
    }

    /// The read that finds the nodes matching this host.
    pub fn read(&self) -> Read {
        if self.key == NODE_NAME {
            return Read::one(Kind::Node, "", &self.value);
        }
        let selector = Selector {
            match_labels: [(self.key.to_string(), self.value.to_string())].into(),
            ..Selector::default()
        };
        Read::Selected(Kind::Node, Text::default(), selector)
    }

    pub fn is(&self, node: &Node) -> bool {
        match &*self.key {
            NODE_NAME => node.meta.name == self.value,
            key => node.meta.labels.get(key) == Some(&self.value),
        }
    }
}

/// Besides `kubernetes.io/hostname`, local CSI drivers have keys of their own, such as
/// `topology.topolvm.io/node` and `openebs.io/nodename`.
fn is_node_label(key: &str) -> bool {
    let last = key.rsplit('/').next().unwrap_or(key);
    key == NODE_NAME || ["hostname", "node", "nodename", "node-name", "nodeid"].contains(&last)
}

/// Whether the label identifies a zone or similar. Such a label never identifies a node, even if
/// the zone has only one node now.
pub fn names_an_area(key: &str) -> bool {
    let last = key.rsplit('/').next().unwrap_or(key).to_ascii_lowercase();
    ["zone", "region", "location", "datacenter", "rack"]
        .iter()
        .any(|word| last.ends_with(word))
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn host(terms: &[(&str, &[&str])]) -> Option<String> {
        let term = |(key, values): &(&str, &[&str])| json!({"matchExpressions": [{"key": key, "operator": "In", "values": values}]});
        let terms: Vec<Value> = terms.iter().map(term).collect();
        let selector = serde_json::from_value(json!({"nodeSelectorTerms": terms})).unwrap();
        Host::of(&selector).map(|host| host.value.to_string())
    }

    #[test]
    fn only_an_affinity_for_exactly_one_host_makes_a_volume_local() {
        let hostname = "kubernetes.io/hostname";
        assert_eq!(host(&[(hostname, &["a"])]).as_deref(), Some("a"));
        assert!(host(&[("topology.topolvm.io/node", &["a"])]).is_some());
        assert_eq!(host(&[(hostname, &["a", "b"])]), None);
        assert_eq!(host(&[(hostname, &["a"]), (hostname, &["b"])]), None);
        assert_eq!(host(&[("topology.kubernetes.io/zone", &["a"])]), None);
        assert_eq!(host(&[]), None);
    }
}
