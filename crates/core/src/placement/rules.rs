//! A pod's own scheduling rules: node selector, affinity, tolerations and topology spread.

use std::collections::{BTreeMap, BTreeSet};

use k8s_openapi::api::core::v1::{Toleration, TopologySpreadConstraint};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::LabelSelector;

use super::Candidate;
use crate::world::Text;
use crate::world::views::{Meta, Node, Placement, Taint, selects};
use reseat_api::Selector;

const NO_SCHEDULE: &str = "NoSchedule";

fn cordon_taint() -> Taint {
    Taint {
        key: "node.kubernetes.io/unschedulable".into(),
        value: Text::default(),
        effect: NO_SCHEDULE.into(),
    }
}

impl Placement {
    /// Its tolerations, extended to cover the cordon and the selected `taints` of `node`. None if
    /// no toleration needs adding.
    pub fn tolerating(
        &self,
        node: &Node,
        taints: impl Fn(&str) -> bool,
    ) -> Option<serde_json::Value> {
        let mut tolerations = self.tolerations();
        let cordon = node.cordoned.then(cordon_taint);
        let before = tolerations.len();
        for taint in cordon
            .iter()
            .chain(node.taints.iter().filter(|taint| taints(&taint.key)))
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

    /// A predicate for its node selector and required node affinity.
    pub fn node_test(&self) -> impl Fn(&Node) -> bool + use<> {
        let labels = self.node_selector();
        let required = (self.affinity().node_affinity)
            .and_then(|rules| rules.required_during_scheduling_ignored_during_execution);
        move |node| {
            (labels.iter()).all(|(key, value)| node.meta.labels.get(key) == Some(value))
                && required.as_ref().is_none_or(|terms| selects(terms, node))
        }
    }

    /// Returns each node with the reason why `pod` cannot be scheduled there, if any. `neighbours`
    /// are the other pods in its namespace, with their nodes. CPU and memory are not considered.
    pub fn filter_nodes<'a>(
        &self,
        pod: &Meta,
        nodes: &[&'a Node],
        neighbours: &[(&Meta, &Node)],
    ) -> Vec<Candidate<'a>> {
        let tolerations = self.tolerations();
        let anti_affinity = (self.affinity().pod_anti_affinity)
            .and_then(|rules| rules.required_during_scheduling_ignored_during_execution);
        let is_selected = self.node_test();
        let is_tolerated = |node: &Node| {
            node.taints
                .iter()
                .all(|taint| tolerated(taint, &tolerations))
        };

        let mut occupied: BTreeSet<(&str, &str)> = BTreeSet::new();
        for term in anti_affinity.iter().flatten() {
            let Some(selector) = selector(&term.label_selector, &term.match_label_keys, pod) else {
                continue;
            };
            let matching = neighbours.iter().filter(|(pod, _)| pod.matches(&selector));
            let domains = matching.filter_map(|(_, n)| n.meta.labels.get(&term.topology_key));
            occupied.extend(domains.map(|domain| (&*term.topology_key, domain)));
        }

        let mut spreads = self.spread();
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
            let keeps_spread = domains.all(|(key, open)| {
                (node.meta.labels.get(key)).is_some_and(|domain| open.contains(domain))
            });
            Some(match () {
                () if !node.ready => "is not Ready",
                () if node.cordoned => "is cordoned",
                () if !is_selected(node) => "does not match its node selector or affinity",
                () if !is_tolerated(node) => "has a taint that it does not tolerate",
                () if node
                    .meta
                    .labels
                    .iter()
                    .any(|label| occupied.contains(&label)) =>
                {
                    "is ruled out by its pod anti-affinity"
                }
                () if !keeps_spread => "would break its topology spread",
                () => return None,
            })
        };
        nodes.iter().map(|node| (*node, refusal(node))).collect()
    }
}

/// The topology domains that can take one more pod within `maxSkew`. `counts` selects the
/// eligible nodes.
fn open_domains<'a>(
    rule: &TopologySpreadConstraint,
    pod: &Meta,
    nodes: &[&'a Node],
    neighbours: &[(&Meta, &Node)],
    counts: impl Fn(&Node) -> bool,
) -> BTreeSet<&'a str> {
    let selector = selector(&rule.label_selector, &rule.match_label_keys, pod);
    let is_counted = |pod: &Meta| {
        !pod.deleting
            && selector
                .as_ref()
                .is_some_and(|selector| pod.matches(selector))
    };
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

/// A rule's label selector, with its `matchLabelKeys` filled in from the pod.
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

fn tolerated(taint: &Taint, tolerations: &[Toleration]) -> bool {
    let is_unset_or = |field: &Option<String>, value: &str| {
        (field.as_deref()).is_none_or(|field| field.is_empty() || field == value)
    };
    taint.effect == "PreferNoSchedule"
        || tolerations.iter().any(|toleration| {
            is_unset_or(&toleration.effect, &taint.effect)
                && is_unset_or(&toleration.key, &taint.key)
                && (toleration.operator.as_deref() == Some("Exists")
                    || taint.value == toleration.value.as_deref().unwrap_or(""))
        })
}
