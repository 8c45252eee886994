//! Explains what blocks the drain of a node, and what data is on it.

use super::{Answer, Finding, evacuation, on, operation, pod, storage};
use crate::explain::forecast::{Survey, pods_affected, volumes_on};
use crate::guard;
use crate::operation::{self as lifecycle, decide_eviction};
use crate::world::views::{Budget, Claim, Node, Pod};
use crate::world::{Kind, disruption};
use reseat_api::{Reason, keys};

/// None if there is no such node and no PV on it.
pub fn explain(survey: &Survey, name: &str) -> Option<Answer> {
    let world = &survey.world;
    if world.object(Kind::Node, "", name).is_none() && volumes_on(world, name).next().is_none() {
        return None;
    }
    let node = world.get::<Node>("", name);
    let mut findings = Vec::new();
    for pod in node.into_iter().flat_map(|node| pods_affected(world, node)) {
        findings.extend(drain_blockers(survey, pod));
    }
    for volume in volumes_on(world, name) {
        let claim = volume
            .claim_ref
            .as_ref()
            .and_then(|claim| world.get::<Claim>(&claim.namespace, &claim.name));
        if node.is_none()
            && volume.claim_uid().is_some()
            && !claim.is_some_and(|pvc| volume.is_bound_to(pvc))
        {
            findings.extend(storage::explain_volume(survey, volume).1);
        }
        if let Some(claim) = claim.filter(|claim| volume.is_bound_to(claim) && !claim.meta.deleting)
        {
            findings.extend(storage::claim_problems(survey, claim));
        }
    }
    if let Some(node) = node.filter(|node| !node.is_out_of_service()) {
        findings.extend(holders(survey, node));
        findings.extend(evacuation::findings(survey, node));
    }
    let state = match node {
        None => "is gone",
        Some(node) if node.is_out_of_service() => "is out of service",
        Some(node) if !node.ready => "is not Ready",
        Some(node) if node.is_retired() => "is being retired",
        Some(node) if node.cordoned => "is cordoned",
        Some(_) => "is Ready",
    };
    Some((state.into(), findings))
}

fn holders(survey: &Survey, node: &Node) -> Vec<Finding> {
    let holds_node = |pod: &&Pod| {
        pod.meta.labels.has(keys::HOLDER) && pod.node.as_ref() == Some(&node.meta.name)
    };
    // An instance's earlier holders stay beside its present one.
    let latest = survey
        .world
        .all::<Pod>("")
        .filter(holds_node)
        .max_by_key(|pod| pod.meta.created);
    let finding = |pod: &Pod| {
        let message = format!(
            "pod {}/{} keeps any drain from finishing until the live data has left",
            pod.meta.namespace, pod.meta.name
        );
        Finding::note(pod, Reason::NodeHeld.as_str(), message)
            .fix("To move all the data", on("reseat evacuate", &node.meta))
    };
    Vec::from_iter(latest.map(finding))
}

fn drain_blockers(survey: &Survey, pod: &Pod) -> Vec<Finding> {
    let (world, meta) = (&survey.world, &pod.meta);
    let operations = world
        .operations_on(&meta.namespace, &meta.name)
        .filter(|op| op.is_open());
    let mut found: Vec<Finding> = operations
        .flat_map(|op| operation::findings(survey, op))
        .collect();
    if !found.is_empty() || pod.node.is_none() {
        return found;
    }
    found.extend(refused_eviction(survey, pod));
    found.extend(pod::dead_node(survey, pod));
    if meta.deleting && !meta.finalizers.is_empty() {
        let message = format!(
            "pod {}/{} is terminating, and finalizers hold it",
            meta.namespace, meta.name
        );
        found.push(
            Finding::block(pod, Reason::PodTerminating.as_str(), message)
                .fix("To see which", on("reseat why", meta)),
        );
    }
    if let Err(verdict) = disruption::route(world, pod) {
        let message = format!(
            "pod {}/{} cannot be evicted: {}",
            meta.namespace, meta.name, verdict.message
        );
        let finding = Finding::block(pod, verdict.reason.as_str(), message);
        let budget = world
            .all::<Budget>(&meta.namespace)
            .find(|pdb| pdb.covers(&meta.labels));
        found.push(match budget {
            Some(budget) => suggest_pdb_fix(survey, finding, budget),
            None => finding,
        });
    }
    if meta.owner.is_none() && !meta.deleting && !pod.is_finished() {
        let message = format!(
            "nothing would recreate pod {}/{}, so kubectl drain stops at it without --force",
            meta.namespace, meta.name
        );
        found.push(
            Finding::block(pod, "NoOwner", message)
                .fix("To delete it permanently", on("kubectl delete pod", meta)),
        );
    }
    found
}

/// reseat refuses the eviction of a pod whose last operation was cancelled.
fn refused_eviction(survey: &Survey, pod: &Pod) -> Option<Finding> {
    let meta = &pod.meta;
    let installation =
        (survey.installation_of(meta)).filter(|found| found.not_running_warning().is_none())?;
    let (answer, _) = decide_eviction(
        survey.inputs(installation),
        &meta.namespace,
        &meta.name,
        None,
    );
    match answer {
        lifecycle::Answer::Retry(message) => Some(Finding::block(pod, "EvictionRefused", message)),
        _ => None,
    }
}

fn suggest_pdb_fix(survey: &Survey, finding: Finding, budget: &Budget) -> Finding {
    let pods = survey.world.all::<Pod>(&budget.meta.namespace);
    let mut unready =
        pods.filter(|pod| budget.covers(&pod.meta.labels) && !pod.is_ready() && !pod.is_finished());
    match (unready.next(), guard::deployment_of(budget)) {
        (Some(pod), _) => finding.fix(
            "To see why the pod that uses up the budget is not Ready",
            on("reseat why", &pod.meta),
        ),
        (None, Some(deployment)) => finding.fix(
            "The budget protects a storage driver; to run a second replica of the driver",
            format!(
                "kubectl scale deployment {deployment} --replicas 2 -n {}",
                budget.meta.namespace
            ),
        ),
        (None, None) => finding.fix(
            "Every pod is Ready, so add a replica or loosen the budget",
            on("kubectl edit pdb", &budget.meta),
        ),
    }
}
