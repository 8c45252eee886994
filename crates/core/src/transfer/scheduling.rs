//! The receiver's scheduling rules: the successor's, adapted for a pod without the workload's labels.
//!
//! Karpenter provisions no node for a pod whose node affinity names nodes, so names are a last resort.

use serde_json::{Value, json};

use crate::world::views::{Pod, Volume};
use reseat_api::mover::PORT;
use reseat_api::{Selector, keys};

const REQUIRED: &str = "requiredDuringSchedulingIgnoredDuringExecution";
const PREFERRED: &str = "preferredDuringSchedulingIgnoredDuringExecution";

/// What decides the receiver's node, besides the rules in the successor's manifest.
#[derive(Default)]
pub struct Place<'a> {
    /// The pod that the successor replaces.
    pub replaced: Option<&'a Pod>,
    /// The workload's other pods.
    pub peers: Vec<&'a Pod>,
    /// The UID of the workload.
    pub owner: Option<String>,
    /// The selector and the topology keys by which the scheduler spreads a pod that has no constraints.
    pub default_spread: Option<(Selector, Vec<&'static str>)>,
    pub only_node: Option<&'a str>,
    pub zone: Option<&'a str>,
    /// The PVs that the successor keeps.
    pub volumes: Vec<&'a Volume>,
    /// Node labels and values that rule a node out.
    pub excluded_labels: Vec<(String, String)>,
    pub excluded_nodes: Vec<&'a str>,
    pub avoids_replaced: bool,
    /// Whether it reserves the successor's resources and host ports.
    pub holds_room: bool,
}

/// A patch for the receiver's manifest.
pub fn like(successor: &Value, place: &Place) -> Value {
    let (spec, labels) = (&successor["spec"], &successor["metadata"]["labels"]);
    let rules = Rules { labels, place };
    let spread = rules.spread(spec);
    let mut patch = json!({
        "metadata": {"labels": {keys::RECEIVER_FOR: place.owner}},
        "spec": {
            "schedulerName": spec["schedulerName"],
            "runtimeClassName": spec["runtimeClassName"],
            "nodeSelector": spec["nodeSelector"],
            "affinity": {
                "nodeAffinity": node_affinity(&spec["affinity"]["nodeAffinity"], place),
                "podAffinity": rules.affinity(&spec["affinity"]["podAffinity"]),
                "podAntiAffinity": rules.anti_affinity(&spec["affinity"]["podAntiAffinity"], &spread),
            },
            "topologySpreadConstraints": spread,
        },
    });
    if let Some(zone) = place.zone {
        patch["spec"]["nodeSelector"][keys::ZONE] = zone.into();
    }
    patch
}

/// None if the pod has no host port. Nothing listens behind these.
pub fn host_ports(pod: &Value) -> Option<Vec<Value>> {
    let spec = &pod["spec"];
    let sidecars = items(&spec["initContainers"]).filter(|init| init["restartPolicy"] == "Always");
    let ports = (items(&spec["containers"]).chain(sidecars))
        .flat_map(|container| items(&container["ports"]));
    let reserve = |port: &Value| {
        let on_host = port["containerPort"]
            .as_u64()
            .filter(|_| spec["hostNetwork"] == true);
        let number = port["hostPort"].as_u64().or(on_host)?;
        let unused = if number == u64::from(PORT) { 1 } else { number };
        let mut reserved = json!({"hostPort": number, "containerPort": unused});
        json_patch::merge(
            &mut reserved,
            &json!({"protocol": port["protocol"], "hostIP": port["hostIP"]}),
        );
        Some(reserved)
    };
    Some(Vec::from_iter(ports.filter_map(reserve))).filter(|ports| !ports.is_empty())
}

/// A successor's `affinity`, changed to require or to prefer the node that has its new PVs attached.
pub fn sent_to(affinity: &Value, node: &str, is_required: bool) -> Value {
    let (own, term) = (
        &affinity["nodeAffinity"],
        json!({"matchFields": [node_name("In", node)]}),
    );
    let change = match is_required {
        true => {
            json!({REQUIRED: {"nodeSelectorTerms": both(&own[REQUIRED]["nodeSelectorTerms"], &json!([term]))}})
        }
        false => {
            let preference = json!({"weight": 100, "preference": term});
            json!({PREFERRED: Vec::from_iter(items(&own[PREFERRED]).chain([&preference]))})
        }
    };
    let mut affinity = affinity.clone();
    json_patch::merge(&mut affinity, &json!({"nodeAffinity": change}));
    affinity
}

/// The terms of a node selector that require both one of `terms`, if there are any, and one of `others`.
fn both(terms: &Value, others: &Value) -> Value {
    if items(terms).next().is_none() {
        return others.clone();
    }
    let join = |one: &Value, other: &Value| {
        let list = |name| Vec::from_iter(items(&one[name]).chain(items(&other[name])).cloned());
        json!({"matchExpressions": list("matchExpressions"), "matchFields": list("matchFields")})
    };
    (items(terms).flat_map(|one| items(others).map(move |other| join(one, other)))).collect()
}

fn node_name(operator: &str, name: &str) -> Value {
    json!({"key": "metadata.name", "operator": operator, "values": [name]})
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

fn node_affinity(own: &Value, place: &Place) -> Value {
    let not =
        |(key, value): (&str, &str)| json!({"key": key, "operator": "NotIn", "values": [value]});
    let labels = (place.excluded_labels.iter()).map(|(key, value)| (&**key, &**value));
    let names = match place.only_node {
        Some(name) => vec![node_name("In", name)],
        None => Vec::from_iter(
            place
                .excluded_nodes
                .iter()
                .map(|name| node_name("NotIn", name)),
        ),
    };
    let expressions = Vec::from_iter(labels.chain([(keys::OS, "windows")]).map(not));
    let added = json!([{"matchExpressions": expressions, "matchFields": names}]);
    let mut terms = both(&own[REQUIRED]["nodeSelectorTerms"], &added);
    for affinity in place.volumes.iter().filter_map(|pv| pv.affinity.as_deref()) {
        let of_volume: Value = serde_json::from_str(affinity).unwrap_or_default();
        terms = both(&of_volume["nodeSelectorTerms"], &terms);
    }
    json!({REQUIRED: {"nodeSelectorTerms": terms}, PREFERRED: own[PREFERRED]})
}

/// The rules that select other pods.
struct Rules<'r> {
    /// The successor's.
    labels: &'r Value,
    place: &'r Place<'r>,
}

impl Rules<'_> {
    /// A term or a constraint with the values of its label keys filled in, which ignores the replaced pod.
    fn adapted(&self, rule: &Value) -> Value {
        let mut adapted = rule.clone();
        json_patch::merge(
            &mut adapted,
            &json!({"matchLabelKeys": null, "mismatchLabelKeys": null}),
        );
        if rule["labelSelector"].is_null() {
            return adapted;
        }
        let mut expressions =
            Vec::from_iter(items(&rule["labelSelector"]["matchExpressions"]).cloned());
        for (list, operator) in [("matchLabelKeys", "In"), ("mismatchLabelKeys", "NotIn")] {
            let own =
                items(&rule[list]).filter_map(|key| Some((key, self.labels.get(key.as_str()?)?)));
            expressions.extend(
                own.map(
                    |(key, value)| json!({"key": key, "operator": operator, "values": [value]}),
                ),
            );
        }
        // Only a StatefulSet's pod has a label of its own. Any other is known by being in an operation.
        expressions.extend(self.place.replaced.map(
            |pod| match pod.meta.labels.get(keys::POD_NAME) {
                Some(name) => json!({"key": keys::POD_NAME, "operator": "NotIn", "values": [name]}),
                None => json!({"key": keys::PHASE, "operator": "DoesNotExist"}),
            },
        ));
        adapted["labelSelector"]["matchExpressions"] = expressions.into();
        adapted
    }

    fn adapted_preferences(&self, rules: &Value) -> Vec<Value> {
        let adapted = |rule: &Value| json!({"weight": rule["weight"], "podAffinityTerm": self.adapted(&rule["podAffinityTerm"])});
        items(&rules[PREFERRED]).map(adapted).collect()
    }

    fn selects_workload(&self, rule: &Value) -> bool {
        let label = |key: &str| {
            let is_added = matches!(key, keys::POD_NAME | keys::PHASE);
            self.labels[key].as_str().filter(|_| !is_added)
        };
        serde_json::from_value(rule["labelSelector"].clone())
            .is_ok_and(|selector: Selector| selector.matches(label))
    }

    /// The first pod of a workload satisfies its affinity to itself, but a receiver would not.
    fn affinity(&self, own: &Value) -> Value {
        let can_be_met =
            |term: &&Value| !self.place.peers.is_empty() || !self.selects_workload(term);
        let required = items(&own[REQUIRED]).filter(can_be_met);
        let required = Vec::from_iter(required.map(|term| self.adapted(term)));
        json!({REQUIRED: required, PREFERRED: self.adapted_preferences(own)})
    }

    /// Whatever keeps the workload's pods apart also keeps its receivers apart.
    fn anti_affinity(&self, own: &Value, spread: &[Value]) -> Value {
        let for_receivers = |rule: &Value| {
            let owner = self
                .place
                .owner
                .as_ref()
                .filter(|_| self.selects_workload(rule))?;
            Some(
                json!({"topologyKey": rule["topologyKey"], "labelSelector": {"matchLabels": {keys::RECEIVER_FOR: owner}}}),
            )
        };
        let weighted = |weight: &Value, rule: &Value| {
            Some(json!({"weight": weight, "podAffinityTerm": for_receivers(rule)?}))
        };
        let mut required = Vec::from_iter(items(&own[REQUIRED]).map(|term| self.adapted(term)));
        required.extend(items(&own[REQUIRED]).filter_map(for_receivers));
        required.extend(self.away_from_replaced());
        let mut preferred = self.adapted_preferences(own);
        preferred.extend(
            items(&own[PREFERRED])
                .filter_map(|rule| weighted(&rule["weight"], &rule["podAffinityTerm"])),
        );
        preferred.extend(spread.iter().filter_map(|rule| weighted(&100.into(), rule)));
        json!({REQUIRED: required, PREFERRED: preferred})
    }

    fn away_from_replaced(&self) -> Option<Value> {
        let pod = self.place.replaced.filter(|_| self.place.avoids_replaced)?;
        let mut selector = Selector::having(keys::PHASE);
        let labels = (pod.meta.labels.iter()).filter(|(key, _)| !key.starts_with(keys::PREFIX));
        selector.match_labels = labels
            .map(|(key, value)| (key.into(), value.into()))
            .collect();
        // The phase label may come a moment after the receiver.
        if !selector.match_labels.is_empty() {
            selector.match_expressions.clear();
        }
        Some(json!({"topologyKey": keys::HOSTNAME, "labelSelector": selector}))
    }

    fn spread(&self, spec: &Value) -> Vec<Value> {
        let mut rules = Vec::from_iter(items(&spec["topologySpreadConstraints"]).cloned());
        if let Some((selector, topology_keys)) = self
            .place
            .default_spread
            .as_ref()
            .filter(|_| rules.is_empty())
        {
            rules.extend(topology_keys.iter().map(|key| {
                let skew = if *key == keys::ZONE { 5 } else { 3 };
                json!({"topologyKey": key, "maxSkew": skew, "whenUnsatisfiable": "ScheduleAnyway", "labelSelector": selector})
            }));
        }
        // The domains that the successor could not use are excluded, which would leave too few.
        (rules.iter_mut()).for_each(|rule| json_patch::merge(rule, &json!({"minDomains": null})));
        rules.iter().map(|rule| self.adapted(rule)).collect()
    }
}
