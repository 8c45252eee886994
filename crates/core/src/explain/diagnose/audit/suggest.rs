//! A cautious policy for each workload that has claims and no policy. It lets a person ask, and
//! does nothing of its own accord.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use super::label_index::{LabelIndex, selector_of};
use super::{Subject, workload};
use crate::explain::forecast::Survey;
use crate::operation::{is_own_claim, is_restarted, role_in};
use crate::world::views::{Deployment, Pod, StatefulSet};
use crate::world::{Kind, Pairs, Text, World};
use reseat_api::{API_VERSION, Selector, derived_name, keys};

/// The most labels, and the most expressions, that the schema allows in a selector.
const MOST_RULES: usize = 32;
const MOST_VALUES: usize = 64;
/// A label with such a word in its key changes with a release, or from pod to pod.
const PASSING: [&str; 9] = [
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
    /// Or why there is none.
    pub policy: Result<Value, &'static str>,
}

#[derive(Default)]
struct Workload<'a> {
    /// Its own, if its kind is one that is read.
    selector: Option<&'a Selector>,
    /// Those of its pod template and of its pods.
    labels: Vec<&'a Pairs>,
    /// Whether it has a claim that reseat could move.
    has_data: bool,
    /// How many pods have claims of their own.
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
                .any(|it| it.request.modes.is_single_writer());
        workload.replicas +=
            usize::from(world.claims_of(pod).any(|it| is_own_claim(world, pod, it)));
    }
    all
}

impl Workload<'_> {
    /// Its own selector, then that with the labels that all its pods have and are likely to keep.
    fn selectors(&self) -> impl Iterator<Item = Selector> {
        let lasts = |&(key, value): &(&str, &str)| {
            let lowercase = key.to_ascii_lowercase();
            self.labels.iter().all(|it| it.get(key) == Some(value))
                && !key.starts_with(keys::PREFIX)
                && !PASSING.iter().any(|word| lowercase.contains(word))
                && role_in(key, value).is_none()
        };
        let mut narrow = selector_of(
            self.labels
                .iter()
                .take(1)
                .flat_map(|it| it.iter())
                .filter(lasts),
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
        && selector.match_labels.len().max(rules.len()) <= MOST_RULES
        && rules.iter().all(|it| it.values.len() <= MOST_VALUES)
}

/// An empty namespace is the whole cluster.
pub fn suggest(survey: &Survey, namespace: &str) -> Vec<Suggestion> {
    let world = &survey.world;
    let all = workloads(world, namespace);
    let index = LabelIndex::of(all.iter().flat_map(|(name, it)| {
        it.labels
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
        .filter(|(name, it)| has_policy(name, it))
        .map(|(name, _)| name)
        .collect();
    let mut taken: BTreeSet<Name> = (world.objects(Kind::Policy, namespace).map(|it| it.meta()))
        .map(|it| (it.namespace.clone(), it.name.to_string()))
        .collect();
    let mut suggestions = Vec::new();
    for (name, workload) in all
        .iter()
        .filter(|(name, it)| it.has_data && !managed.contains(name))
    {
        let (namespace, object) = name;
        let selects = |selector: &Selector, is_bad: &dyn Fn(&Name) -> bool| {
            index
                .matching(namespace, selector)
                .any(|other| other != name && is_bad(other))
        };
        // Another workload's pods may join the group, as long as no other policy is to have them.
        let has_own_policy =
            |other: &Name| managed.contains(other) || all.get(other).is_some_and(|it| it.has_data);
        let selector = (workload.selectors().find(|it| !selects(it, &|_| true))).or_else(|| {
            workload
                .selectors()
                .find(|it| !selects(it, &has_own_policy))
        });
        let policy = selector.ok_or("no lasting labels tell its pods from those of other workloads").map(|selector| {
            let mut spec = json!({
                "selector": selector,
                // With no peer to refill it, an empty disk is only a loss.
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

/// The workload's own name, unless a policy has it or none could.
fn free_name((namespace, object): &Name, taken: &mut BTreeSet<Name>) -> String {
    let own = object.split_once('/').map_or(&**object, |(_, name)| name);
    let words = own
        .split(|it: char| !it.is_ascii_alphanumeric())
        .filter(|it| !it.is_empty());
    let plain = Vec::from_iter(words).join("-").to_ascii_lowercase();
    let stem = if plain.is_empty() { "policy" } else { &plain };
    let mut name = stem.to_owned();
    while name.len() > 63 || !taken.insert((namespace.clone(), name.clone())) {
        name = derived_name(stem, &format!("{object}/{name}"));
    }
    name
}
