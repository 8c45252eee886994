//! A move or an undo that a person requests needs no policy. It runs with the defaults, and the pods of one
//! owner share a budget.

use std::borrow::Cow;
use std::sync::Arc;

use serde_json::json;

use super::consent::Consent;
use crate::world::views::{Meta, Operation, Owner, Pod, Policy, StatefulSet};
use crate::world::{Inputs, Kind, Probe, Question, Reply, Text, Verdict, World};
use reseat_api::{API_VERSION, PolicySpec, Reason, Selector, keys};

/// Part of the message of the admission policy `reseat-ID-requests`.
const REFUSAL: &str = "an operation that names a controllerId";

/// The defaults as a policy for the pods of `owner`. No object records its slots, so an operation has
/// one for as long as it is under way.
pub fn policy(world: &World, namespace: &Text, owner: Option<&Owner>) -> Policy {
    let selector = owner.map(|owner| selector_of(world, namespace, owner));
    let mut policy = Policy {
        meta: Meta {
            namespace: namespace.clone(),
            owner: owner.cloned().map(Arc::new),
            ..Meta::default()
        },
        spec: PolicySpec::defaults(selector.unwrap_or_default()),
        status: Default::default(),
    };
    let under_way = (world.operations_of(&policy)).filter(|op| op.phase().is_under_way());
    policy.status.slots = under_way.map(Operation::slot).collect();
    policy
}

/// The policy that selects the pod, or else the defaults.
pub fn or_policy_of<'a>(world: &'a World, pod: &Pod) -> Cow<'a, Policy> {
    match Consent::of(world, &pod.meta) {
        Some(consent) => Cow::Borrowed(consent.policy),
        None => Cow::Owned(policy(
            world,
            &pod.meta.namespace,
            pod.meta.owner.as_deref(),
        )),
    }
}

/// Only a StatefulSet's selector is known. For another owner, take the labels that all its pods share.
fn selector_of(world: &World, namespace: &Text, owner: &Owner) -> Selector {
    if let Some(set) = world
        .get::<StatefulSet>(namespace, &owner.name)
        .filter(|_| owner.is_stateful_set())
    {
        return set.selector.clone();
    }
    let pods = Vec::from_iter(
        (world.all::<Pod>(namespace)).filter(|pod| pod.meta.is_owned_by(&owner.uid)),
    );
    let is_shared = |(key, value): &(&str, &str)| {
        !key.starts_with(keys::PREFIX)
            && pods
                .iter()
                .all(|pod| pod.meta.labels.get(key) == Some(*value))
    };
    let labels = pods
        .first()
        .into_iter()
        .flat_map(|pod| pod.meta.labels.iter());
    Selector {
        match_labels: (labels
            .filter(is_shared)
            .map(|(key, value)| (key.into(), value.into())))
        .collect(),
        ..Selector::default()
    }
}

/// The dry run of an operation that the admission policy must refuse, whoever asks.
pub fn probe(namespace: &Text) -> Probe {
    let name = "reseat-probe";
    let manifest = json!({
        "apiVersion": API_VERSION,
        "kind": Kind::Operation.name(),
        "metadata": {"name": name, "annotations": {keys::PROBE: "true"}},
        "spec": {"action": "Move", "pod": name, "podUID": name, "controllerId": name},
    });
    Probe {
        kind: Kind::Operation,
        namespace: namespace.clone(),
        name: name.into(),
        question: Question::Create(manifest.to_string()),
    }
}

/// Only the admission policy checks the requester's rights. This passes until the dry run has been made,
/// which happens before any confirmed write.
pub fn check_admission_policy(inputs: Inputs, namespace: &Text) -> Result<(), Verdict> {
    let detail = match inputs.reply(&probe(namespace)) {
        None => return Ok(()),
        Some(Reply::Denied(words)) if words.contains(REFUSAL) => return Ok(()),
        Some(Reply::Denied(words)) => format!(" (something else refused the dry run: {words})"),
        Some(_) => String::new(),
    };
    let message = format!(
        "no ReseatPolicy selects it, and the ValidatingAdmissionPolicy {}-requests, which checks who may ask without one, is not in force; install that and its binding from this release's chart or manifests{detail}",
        inputs.settings.instance_name()
    );
    Err(Verdict::new(Reason::NoPolicy, message))
}
