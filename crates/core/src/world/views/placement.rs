//! Where a pod may run and where a volume can be reached.
//!
//! The rules are held as JSON text, which replicas share, and parsed on the rare occasions that
//! they are asked about.

use std::collections::{BTreeMap, BTreeSet};

use k8s_openapi::api::core::v1::{
    Affinity, NodeSelector, NodeSelectorRequirement, Toleration, TopologySpreadConstraint,
};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::LabelSelector;
use serde::de::DeserializeOwned;
use serde_json::value::RawValue;

use super::node::Taint;
use super::{Meta, Node};
use crate::world::{Kind, Read, Text};
use reseat_api::Selector;

const NODE_NAME: &str = "metadata.name";
const NO_SCHEDULE: &str = "NoSchedule";

fn cordon_taint() -> Taint {
    Taint {
        key: "node.kubernetes.io/unschedulable".into(),
        value: Text::default(),
        effect: NO_SCHEDULE.into(),
    }
}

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

    /// Its tolerations with more for what keeps new pods off `node`. None if it has them all.
    pub fn tolerating(
        &self,
        node: &Node,
        taints: impl Fn(&str) -> bool,
    ) -> Option<serde_json::Value> {
        let mut tolerations: Vec<Toleration> = parse(&self.tolerations);
        let cordon = node.cordoned.then(cordon_taint);
        let before = tolerations.len();
        for taint in cordon
            .iter()
            .chain(node.taints.iter().filter(|it| taints(&it.key)))
        {
            if taint.effect == NO_SCHEDULE && !tolerated(taint, &tolerations) {
                tolerations.push(Toleration {
                    key: Some(taint.key.to_string()),
                    operator: Some("Exists".into()),
                    effect: Some(NO_SCHEDULE.into()),
                    ..Toleration::default()
                });
            }
        }
        (tolerations.len() > before).then(|| serde_json::json!(tolerations))
    }

    pub fn set_tolerations(&mut self, all: &serde_json::Value) {
        self.tolerations = Some(Text::from(&all.to_string()));
    }

    /// The test of its node selector and required node affinity.
    pub fn node_test(&self) -> impl Fn(&Node) -> bool + use<> {
        let labels: BTreeMap<String, String> = parse(&self.node_selector);
        let required = (parse::<Affinity>(&self.affinity).node_affinity)
            .and_then(|rules| rules.required_during_scheduling_ignored_during_execution);
        move |node| {
            (labels.iter()).all(|(key, value)| node.meta.labels.get(key) == Some(value))
                && required.as_ref().is_none_or(|terms| selects(terms, node))
        }
    }

    /// Each of `nodes`, with why it would not take `pod`, if so. `neighbours` are the other pods of
    /// its namespace, with their nodes. Free memory and CPU are not considered.
    pub fn judge<'a>(
        &self,
        pod: &Meta,
        nodes: &[&'a Node],
        neighbours: &[(&Meta, &Node)],
    ) -> Vec<(&'a Node, Option<&'static str>)> {
        let tolerations: Vec<Toleration> = parse(&self.tolerations);
        let affinity: Affinity = parse(&self.affinity);
        let repulsions = (affinity.pod_anti_affinity)
            .and_then(|rules| rules.required_during_scheduling_ignored_during_execution);
        let is_selected = self.node_test();
        let is_tolerated = |node: &Node| node.taints.iter().all(|it| tolerated(it, &tolerations));

        let mut taken: BTreeSet<(&str, &str)> = BTreeSet::new();
        for term in repulsions.iter().flatten() {
            let Some(selector) = selector(&term.label_selector, &term.match_label_keys, pod) else {
                continue;
            };
            let repellers = neighbours.iter().filter(|(pod, _)| pod.matches(&selector));
            let domains = repellers.filter_map(|(_, n)| n.meta.labels.get(&term.topology_key));
            taken.extend(domains.map(|domain| (&*term.topology_key, domain)));
        }

        let mut spreads: Vec<TopologySpreadConstraint> = parse(&self.spread);
        spreads.retain(|rule| rule.when_unsatisfiable == "DoNotSchedule");
        let open_domains = spreads.iter().map(|rule| {
            let counts = |node: &Node| {
                (rule.node_affinity_policy.as_deref() == Some("Ignore") || is_selected(node))
                    && (rule.node_taints_policy.as_deref() != Some("Honor") || is_tolerated(node))
            };
            (
                &rule.topology_key,
                open_domains(rule, pod, nodes, neighbours, counts),
            )
        });
        let open_domains: Vec<_> = open_domains.collect();

        let refusal = |node: &Node| {
            let mut domains = open_domains.iter();
            let keeps_spread = domains
                .all(|(key, open)| (node.meta.labels.get(key)).is_some_and(|it| open.contains(it)));
            Some(match () {
                () if !node.ready => "is not Ready",
                () if node.cordoned => "is cordoned",
                () if !is_selected(node) => "does not match its node selector or affinity",
                () if !is_tolerated(node) => "has a taint that it does not tolerate",
                () if node.meta.labels.iter().any(|label| taken.contains(&label)) => {
                    "is ruled out by its pod anti-affinity"
                }
                () if !keeps_spread => "would break its topology spread",
                () => return None,
            })
        };
        nodes.iter().map(|node| (*node, refusal(node))).collect()
    }
}

/// The domains that can take one more pod within the rule's skew, among the nodes that count.
fn open_domains<'a>(
    rule: &TopologySpreadConstraint,
    pod: &Meta,
    nodes: &[&'a Node],
    neighbours: &[(&Meta, &Node)],
    counts: impl Fn(&Node) -> bool,
) -> BTreeSet<&'a str> {
    let selector = selector(&rule.label_selector, &rule.match_label_keys, pod);
    let is_counted =
        |pod: &Meta| !pod.deleting && selector.as_ref().is_some_and(|it| pod.matches(it));
    let mut pods: BTreeMap<&str, i64> = (nodes.iter().filter(|node| counts(node)))
        .filter_map(|node| Some((node.meta.labels.get(&rule.topology_key)?, 0)))
        .collect();
    for (_, node) in neighbours
        .iter()
        .filter(|(pod, node)| is_counted(pod) && counts(node))
    {
        let domain = node.meta.labels.get(&rule.topology_key);
        if let Some(count) = domain.and_then(|domain| pods.get_mut(domain)) {
            *count += 1;
        }
    }
    let has_enough = pods.len() as i64 >= rule.min_domains.unwrap_or(1).into();
    let fewest = pods.values().copied().min().filter(|_| has_enough);
    let most = fewest.unwrap_or(0) + i64::from(rule.max_skew) - i64::from(is_counted(pod));
    pods.retain(|_, count| *count <= most);
    pods.into_keys().collect()
}

/// A rule's selector, narrowed to the pod's own values of `keys`.
fn selector(
    selector: &Option<LabelSelector>,
    keys: &Option<Vec<String>>,
    pod: &Meta,
) -> Option<Selector> {
    let mut selector: Selector =
        serde_json::from_value(serde_json::to_value(selector).ok()?).ok()?;
    let own = |key: &String| Some((key.clone(), pod.labels.get(key)?.to_owned()));
    selector
        .match_labels
        .extend(keys.iter().flatten().filter_map(own));
    Some(selector)
}

fn parse<T: DeserializeOwned + Default>(json: &Option<Text>) -> T {
    let parsed = json.as_deref().map(serde_json::from_str);
    parsed.and_then(Result::ok).unwrap_or_default()
}

fn tolerated(taint: &Taint, tolerations: &[Toleration]) -> bool {
    let open_or = |field: &Option<String>, value: &str| {
        (field.as_deref()).is_none_or(|field| field.is_empty() || field == value)
    };
    taint.effect == "PreferNoSchedule"
        || tolerations.iter().any(|toleration| {
            open_or(&toleration.effect, &taint.effect)
                && open_or(&toleration.key, &taint.key)
                && (toleration.operator.as_deref() == Some("Exists")
                    || taint.value == toleration.value.as_deref().unwrap_or(""))
        })
}

pub(super) fn selects(selector: &NodeSelector, node: &Node) -> bool {
    selector.node_selector_terms.iter().any(|term| {
        let mut labels = term.match_expressions.iter().flatten();
        let mut fields = term.match_fields.iter().flatten();
        labels.all(|rule| holds(rule, node.meta.labels.get(&rule.key)))
            && fields.all(|rule| holds(rule, Some(&node.meta.name)))
    })
}

fn holds(rule: &NodeSelectorRequirement, value: Option<&str>) -> bool {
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

/// The one host that a volume lives on: a node label and its value, which need not be the node's name.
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

    /// The host that every term of a volume's node affinity names, if there is one. A zone is none.
    pub(super) fn of(selector: &NodeSelector) -> Option<Self> {
        Self::by(selector, names_a_host)
    }

    /// The same for any label whose key `is_key`.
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

    /// Whether its key says by itself that it names a node.
    pub(super) fn is_evident(&self) -> bool {
        names_a_host(&self.key)
    }

    /// Every node that may be this host.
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
fn names_a_host(key: &str) -> bool {
    let last = key.rsplit('/').next().unwrap_or(key);
    key == NODE_NAME || ["hostname", "node", "nodename", "node-name", "nodeid"].contains(&last)
}

/// A zone that has one node today is a zone all the same.
pub fn names_an_area(key: &str) -> bool {
    let last = key.rsplit('/').next().unwrap_or(key).to_ascii_lowercase();
    ["zone", "region", "location", "datacenter", "rack"]
        .iter()
        .any(|it| last.ends_with(it))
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
