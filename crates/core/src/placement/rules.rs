//! A pod's own scheduling rules: node selector, affinity, tolerations and topology spread.

use std::collections::{BTreeMap, BTreeSet};

use k8s_openapi::api::core::v1::{PodAffinityTerm, Toleration, TopologySpreadConstraint};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::LabelSelector;

use super::Candidate;
use crate::world::Text;
use crate::world::views::{Meta, Node, Placement, Pod, Taint, selects};
use reseat_api::Selector;

const NO_SCHEDULE: &str = "NoSchedule";
pub const NOT_READY: &str = "is not Ready";
pub const CORDONED: &str = "is cordoned";
pub const AVOIDED: &str = "is ruled out by its pod anti-affinity";
pub const BREAKS_SPREAD: &str = "would break its topology spread";
pub const REPELLED: &str = "is ruled out by another pod's anti-affinity";

/// Another pod of the namespace, and its node.
pub type Neighbour<'a> = (&'a Pod, &'a Node);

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

    /// A predicate for its node name, node selector and required node affinity.
    pub fn node_test(&self) -> impl Fn(&Node) -> bool + use<> {
        let (name, labels) = (self.node_name.clone(), self.node_selector());
        let required = (self.affinity().node_affinity)
            .and_then(|rules| rules.required_during_scheduling_ignored_during_execution);
        move |node| {
            name.as_ref().is_none_or(|name| *name == node.meta.name)
                && (labels.iter()).all(|(key, value)| node.meta.labels.get(key) == Some(value))
                && required.as_ref().is_none_or(|terms| selects(terms, node))
        }
    }

    /// Whether the scheduler would use the node although it is cordoned or not Ready.
    pub fn tolerates_state_of(&self, node: &Node) -> bool {
        let tolerations = self.tolerations();
        self.node_test()(node)
            && tolerates(&tolerations, node)
            && (!node.cordoned || tolerated(&cordon_taint(), &tolerations))
    }

    fn required_anti_affinity(&self) -> Vec<PodAffinityTerm> {
        (self.affinity().pod_anti_affinity)
            .and_then(|rules| rules.required_during_scheduling_ignored_during_execution)
            .unwrap_or_default()
    }

    /// For each required spread constraint, its topology key and whether each domain can take `pod`.
    pub fn open_domains<'a>(
        &self,
        pod: &Meta,
        nodes: &[&'a Node],
        neighbours: &[Neighbour],
    ) -> Vec<(String, BTreeMap<&'a str, bool>)> {
        let (is_selected, tolerations) = (self.node_test(), self.tolerations());
        let required =
            (self.spread().into_iter()).filter(|rule| rule.when_unsatisfiable == "DoNotSchedule");
        let domains = |rule: TopologySpreadConstraint| {
            let counts = |node: &Node| {
                (rule.node_affinity_policy.as_deref() == Some("Ignore") || is_selected(node))
                    && (rule.node_taints_policy.as_deref() != Some("Honor")
                        || tolerates(&tolerations, node))
            };
            let open = open_domains(&rule, pod, nodes, neighbours, counts);
            (rule.topology_key, open)
        };
        required.map(domains).collect()
    }

    /// Returns each node with the reason why `pod` cannot be scheduled there, if any. CPU and memory
    /// are not considered.
    pub fn filter_nodes<'a>(
        &self,
        pod: &Meta,
        nodes: &[&'a Node],
        neighbours: &[Neighbour],
    ) -> Vec<Candidate<'a>> {
        let (is_selected, tolerations) = (self.node_test(), self.tolerations());
        let domain = |term: &PodAffinityTerm, node: &Node| {
            let value = node.meta.labels.get(&term.topology_key)?;
            Some((term.topology_key.clone(), value.to_owned()))
        };
        let (mut avoided, mut repelled) = (BTreeSet::new(), BTreeSet::new());
        for term in self.required_anti_affinity() {
            let Some(selector) = term_selector(&term, pod) else {
                continue;
            };
            let matching = neighbours
                .iter()
                .filter(|(other, _)| other.meta.matches(&selector));
            avoided.extend(matching.filter_map(|(_, node)| domain(&term, node)));
        }
        // Pods with the same rules are covered above, and parsing each one's would be slow.
        for (other, node) in neighbours
            .iter()
            .filter(|(other, _)| other.placement != *self)
        {
            let terms = other.placement.required_anti_affinity();
            let matching = (terms.iter())
                .filter(|term| term_selector(term, &other.meta).is_some_and(|by| pod.matches(&by)));
            repelled.extend(matching.filter_map(|term| domain(term, node)));
        }
        let is_in = |domains: &BTreeSet<(String, String)>, node: &Node| {
            !domains.is_empty()
                && (node.meta.labels.iter())
                    .any(|(key, value)| domains.contains(&(key.into(), value.into())))
        };
        let spreads = self.open_domains(pod, nodes, neighbours);
        let refusal = |node: &Node| {
            let keeps_spread = spreads.iter().all(|(key, open)| {
                (node.meta.labels.get(key)).is_some_and(|domain| open.get(domain) == Some(&true))
            });
            Some(match &self.node_name {
                _ if !node.ready => NOT_READY,
                Some(name) if *name == node.meta.name => return None,
                Some(_) => "is not the one that its nodeName names",
                None if node.cordoned => CORDONED,
                None if !is_selected(node) => "does not match its node selector or affinity",
                None if !tolerates(&tolerations, node) => "has a taint that it does not tolerate",
                None if is_in(&avoided, node) => AVOIDED,
                None if is_in(&repelled, node) => REPELLED,
                None if !keeps_spread => BREAKS_SPREAD,
                None => return None,
            })
        };
        nodes.iter().map(|node| (*node, refusal(node))).collect()
    }
}

fn tolerates(tolerations: &[Toleration], node: &Node) -> bool {
    (node.taints.iter()).all(|taint| tolerated(taint, tolerations))
}

/// None for a term that selects no pod of the namespace of `pod`, whose term it is.
pub(super) fn term_selector(term: &PodAffinityTerm, pod: &Meta) -> Option<Selector> {
    let namespaces = term.namespaces.as_deref().unwrap_or_default();
    let is_here = namespaces.is_empty()
        || term.namespace_selector.is_some()
        || namespaces.iter().any(|name| pod.namespace == *name);
    selector(&term.label_selector, &term.match_label_keys, pod).filter(|_| is_here)
}

/// Each topology domain, and whether it can take one more pod within `maxSkew`. `counts` selects the
/// eligible nodes.
fn open_domains<'a>(
    rule: &TopologySpreadConstraint,
    pod: &Meta,
    nodes: &[&'a Node],
    neighbours: &[Neighbour],
    counts: impl Fn(&Node) -> bool,
) -> BTreeMap<&'a str, bool> {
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
        .filter(|(pod, node)| is_counted(&pod.meta) && counts(node))
    {
        let domain = node.meta.labels.get(&rule.topology_key);
        if let Some(count) = domain.and_then(|domain| pods.get_mut(domain)) {
            *count += 1;
        }
    }
    let has_enough = pods.len() as i64 >= rule.min_domains.unwrap_or(1).into();
    let fewest = pods.values().copied().min().filter(|_| has_enough);
    let most = fewest.unwrap_or(0) + i64::from(rule.max_skew) - i64::from(is_counted(pod));
    pods.into_iter()
        .map(|(domain, count)| (domain, count <= most))
        .collect()
}

/// A rule's label selector, with its `matchLabelKeys` filled in from the pod.
pub(super) fn selector(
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
