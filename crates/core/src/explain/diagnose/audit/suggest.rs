//! Suggests a policy for each workload that has PVCs and no policy. The suggested policy acts only
//! on request.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use super::label_index::{LabelIndex, selector_of};
use super::{Subject, workload};
use crate::explain::forecast::Survey;
use crate::operation::{is_own_claim, is_restarted, role_in};
use crate::world::views::{Deployment, Pod, StatefulSet};
use crate::world::{Kind, Pairs, Text, World};
use reseat_api::{API_VERSION, Selector, derived_name, keys};

/// The schema's limit on the labels, and on the expressions, in a selector.
const MAX_RULES: usize = 32;
const MAX_VALUES: usize = 64;
/// A label whose key contains one of these words changes between releases or between pods.
const UNSTABLE_KEY_WORDS: [&str; 9] = [
    "hash",
    "revision",
    "version",
    "chart",
    "checksum",
    "generation",
    "pod-name",
    "pod-index",
    "role",
];

pub struct Suggestion {
    pub namespace: Text,
    pub workload: String,
    /// The manifest, or why no policy can be suggested.
    pub policy: Result<Value, &'static str>,
}

#[derive(Default)]
struct Workload<'a> {
    /// Its `spec.selector`, if it is a StatefulSet or a Deployment.
    selector: Option<&'a Selector>,
    /// The labels of its pod template and of its pods.
    labels: Vec<&'a Pairs>,
    /// Whether it has a PVC that reseat could move.
    has_data: bool,
    /// How many of its pods have their own PVCs.
    replicas: usize,
}

type Name = (Text, String);

fn workloads<'a>(world: &'a World, namespace: &str) -> BTreeMap<Name, Workload<'a>> {
    let mut all: BTreeMap<Name, Workload> = BTreeMap::new();
    let name = |subject: Subject| (subject.namespace, subject.object);
    for set in world.all::<StatefulSet>(namespace) {
        let workload = Workload {
            selector: Some(&set.selector),
            labels: vec![&set.pod_template.meta.labels],
            has_data: !set.claim_templates.is_empty(),
            replicas: 0,
        };
        all.insert(name(Subject::of(set)), workload);
    }
    for deployment in world.all::<Deployment>(namespace) {
        let (selector, labels) = (Some(&deployment.selector), vec![&deployment.pod_labels]);
        all.insert(
            name(Subject::of(deployment)),
            Workload {
                selector,
                labels,
                ..Workload::default()
            },
        );
    }
    for pod in world.all::<Pod>(namespace).filter(|pod| pod.is_live()) {
        let workload = all.entry(name(workload::of(world, pod))).or_default();
        workload.labels.push(&pod.meta.labels);
        workload.has_data |= is_restarted(world, pod)
            && world
                .claims_of(pod)
                .any(|pvc| pvc.request.modes.is_single_writer());
        workload.replicas += usize::from(
            world
                .claims_of(pod)
                .any(|pvc| is_own_claim(world, pod, pvc)),
        );
    }
    all
}

impl Workload<'_> {
    /// Candidate selectors: its own, then its own plus the stable labels that all its pods share.
    fn selectors(&self) -> impl Iterator<Item = Selector> {
        let is_stable = |&(key, value): &(&str, &str)| {
            let lowercase = key.to_ascii_lowercase();
            self.labels
                .iter()
                .all(|labels| labels.get(key) == Some(value))
                && !key.starts_with(keys::PREFIX)
                && !UNSTABLE_KEY_WORDS
                    .iter()
                    .any(|word| lowercase.contains(word))
                && role_in(key, value).is_none()
        };
        let mut narrow = selector_of(
            self.labels
                .iter()
                .take(1)
                .flat_map(|labels| labels.iter())
                .filter(is_stable),
        );
        if let Some(own) = self.selector.cloned() {
            narrow.match_labels.extend(own.match_labels);
            narrow.match_expressions = own.match_expressions;
        }
        self.selector
            .cloned()
            .into_iter()
            .chain([narrow])
            .filter(is_allowed)
    }
}

fn is_allowed(selector: &Selector) -> bool {
    let rules = &selector.match_expressions;
    !selector.is_empty()
        && !selector.keys().any(|key| key.starts_with(keys::PREFIX))
        && selector.match_labels.len().max(rules.len()) <= MAX_RULES
        && rules.iter().all(|rule| rule.values.len() <= MAX_VALUES)
}

/// An empty namespace means all namespaces.
pub fn suggest(survey: &Survey, namespace: &str) -> Vec<Suggestion> {
    let world = &survey.world;
    let all = workloads(world, namespace);
    let index = LabelIndex::of(all.iter().flat_map(|(name, workload)| {
        workload
            .labels
            .iter()
            .map(move |labels| (&*name.0, *labels, name))
    }));
    let has_policy = |name: &Name, workload: &Workload| {
        (workload.labels.iter()).any(|labels| {
            !world
                .policies_selecting(&name.0, |key| labels.get(key))
                .is_empty()
        })
    };
    let managed: BTreeSet<&Name> = all
        .iter()
        .filter(|(name, workload)| has_policy(name, workload))
        .map(|(name, _)| name)
        .collect();
    let mut taken: BTreeSet<Name> = (world
        .objects(Kind::Policy, namespace)
        .map(|policy| policy.meta()))
    .map(|meta| (meta.namespace.clone(), meta.name.to_string()))
    .collect();
    let mut suggestions = Vec::new();
    for (name, workload) in all
        .iter()
        .filter(|(name, workload)| workload.has_data && !managed.contains(name))
    {
        let (namespace, object) = name;
        let selects = |selector: &Selector, is_bad: &dyn Fn(&Name) -> bool| {
            index
                .matching(namespace, selector)
                .any(|other| other != name && is_bad(other))
        };
        // As a fallback, also select pods of workloads that neither have nor need a policy.
        let has_own_policy = |other: &Name| {
            managed.contains(other) || all.get(other).is_some_and(|workload| workload.has_data)
        };
        let selector = (workload
            .selectors()
            .find(|selector| !selects(selector, &|_| true)))
        .or_else(|| {
            workload
                .selectors()
                .find(|selector| !selects(selector, &has_own_policy))
        });
        let policy = selector.ok_or("no stable labels distinguish its pods from those of other workloads").map(|selector| {
            let mut spec = json!({
                "selector": selector,
                // Replacing a single replica would only lose its data.
                "replace": if workload.replicas > 1 { "on-request" } else { "never" },
                "move": "on-request",
            });
            if let [only] = &survey.installations[..] {
                spec["controllerId"] = json!(only.settings.controller_id);
            }
            let metadata = json!({"name": free_name(name, &mut taken), "namespace": namespace});
            json!({"apiVersion": API_VERSION, "kind": Kind::Policy.name(), "metadata": metadata, "spec": spec})
        });
        suggestions.push(Suggestion {
            namespace: namespace.clone(),
            workload: object.clone(),
            policy,
        });
    }
    suggestions
}

/// A policy name based on the workload's name, with a suffix if that is taken or too long.
fn free_name((namespace, object): &Name, taken: &mut BTreeSet<Name>) -> String {
    let own = object.split_once('/').map_or(&**object, |(_, name)| name);
    let words = own
        .split(|c: char| !c.is_ascii_alphanumeric())
        .filter(|word| !word.is_empty());
    let plain = Vec::from_iter(words).join("-").to_ascii_lowercase();
    let stem = if plain.is_empty() { "policy" } else { &plain };
    let mut name = stem.to_owned();
    while name.len() > 63 || !taken.insert((namespace.clone(), name.clone())) {
        name = derived_name(stem, &format!("{object}/{name}"));
    }
    name
}
