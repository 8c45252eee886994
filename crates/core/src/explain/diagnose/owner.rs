//! Explains why an owner has not created a pod, and what blocks the replicas of a StatefulSet.

use std::collections::BTreeSet;

use super::{Answer, Finding, on, pod, storage};
use crate::explain::forecast::Survey;
use crate::world::views::{Claim, Operation, Pod, StatefulSet};
use crate::world::words;
use reseat_api::{Reason, printable};

/// Limits the work for a StatefulSet with a huge `replicas`.
const MAX_REPLICAS: usize = 1000;

pub fn explain_set(survey: &Survey, set: &StatefulSet) -> Answer {
    let (world, namespace) = (&survey.world, &set.meta.namespace);
    let own = || (world.all::<Pod>(namespace)).filter(|pod| pod.meta.is_owned_by(&set.meta.uid));
    let wanted = set.ordinals.clone().take(MAX_REPLICAS);
    let names: BTreeSet<String> = (wanted.map(|ordinal| set.pod_name(ordinal)))
        .chain(own().map(|pod| pod.meta.name.to_string()))
        .collect();
    let mut names = Vec::from_iter(names);
    names.sort_by(|a, b| words::by_ordinal(a).cmp(&words::by_ordinal(b)));
    let findings = names
        .iter()
        .flat_map(|name| pod::findings(survey, namespace, name));
    let ready = own().filter(|pod| world.is_healthy(pod)).count();
    let wanted = words::count(set.ordinals.len(), "replica");
    (format!("has {ready} of {wanted} Ready"), findings.collect())
}

/// Explains why a StatefulSet's pod does not exist. `is_busy` means that an operation is running,
/// so a briefly missing pod and a terminating PVC are expected.
pub fn missing_pod(survey: &Survey, namespace: &str, name: &str, is_busy: bool) -> Vec<Finding> {
    let world = &survey.world;
    let Some(set) = world
        .all::<StatefulSet>(namespace)
        .find(|set| set.wants(name))
    else {
        return Vec::new();
    };
    let lower = set.ordinals.start..set.ordinal_of(name).unwrap_or(0);
    let mut lower = lower.map(|ordinal| set.pod_name(ordinal));
    let is_down = |name: &String| !world.get(namespace, name).is_some_and(Pod::is_ready);
    if let Some(first) = set.ordered.then(|| lower.find(is_down)).flatten() {
        let message =
            format!("it is OrderedReady, and creates no later pod until {first} is Ready");
        let finding = Finding::note(set, Reason::LowerOrdinalUnready.as_str(), message);
        return vec![finding.fix(
            "To see why that pod is not Ready",
            format!("reseat why {first} -n {namespace}"),
        )];
    }
    let mut found = Vec::from_iter(failed_create(
        survey,
        namespace,
        "StatefulSet",
        &set.meta.name,
        &set.meta.uid,
    ));
    if is_busy {
        return found;
    }
    let claims = (set.claim_templates.iter()).filter_map(|template| {
        world.get::<Claim>(namespace, &format!("{}-{name}", template.meta.name))
    });
    let leaving = claims.filter(|claim| claim.meta.deleting);
    found.extend(leaving.flat_map(|claim| storage::claim_problems(survey, claim)));
    if found.is_empty() {
        let finding = Finding::note(
            set,
            "PodMissing",
            format!("it has yet to create pod {name}"),
        );
        found.push(finding.fix("To see its Events", on("kubectl describe sts", &set.meta)));
    }
    found
}

/// Explains why the owner has not created the successor that an operation waits for.
pub fn missing_successor(survey: &Survey, operation: &Operation) -> Option<Finding> {
    let is_waiting = operation.status.reason == Reason::WaitingForSuccessor.as_str();
    let owner = operation.status.owner.as_ref().filter(|_| is_waiting)?;
    failed_create(
        survey,
        &operation.meta.namespace,
        &owner.kind,
        &owner.name,
        &owner.uid,
    )
}

/// Events outlive their cause, so one counts only if the owner has not created a pod since.
fn failed_create(
    survey: &Survey,
    namespace: &str,
    kind: &str,
    name: &str,
    uid: &str,
) -> Option<Finding> {
    let events = survey
        .events
        .iter()
        .filter(|event| event.uid == uid && event.reason == "FailedCreate");
    let last = events.max_by_key(|event| event.at)?;
    let mut pods = survey.world.all::<Pod>(namespace);
    if pods.any(|pod| pod.meta.is_owned_by(uid) && pod.meta.created > last.at) {
        return None;
    }
    let object = format!("{}/{name}", kind.to_lowercase());
    let (at, said) = (words::time(last.at), printable(&last.message, 1000));
    let finding = Finding {
        object: object.clone(),
        reason: "FailedCreate".into(),
        blocking: true,
        message: format!("at {at} it said: {said}"),
        fixes: Vec::new(),
    };
    Some(finding.fix(
        "To see its Events",
        format!("kubectl describe {object} -n {namespace}"),
    ))
}
