//! Explains why a pod does not start or does not terminate.

use super::{Answer, Finding, new_volume, on, operation, owner, storage};
use crate::explain::forecast::Survey;
use crate::world::advice;
use crate::world::views::{Claim, Operation, Pod, PodPhase};
use reseat_api::{Phase, Reason, keys, printable};

/// None if the pod does not exist and nothing waits for it.
pub fn explain(survey: &Survey, namespace: &str, name: &str) -> Option<Answer> {
    let mut findings = findings(survey, namespace, name);
    let Some(pod) = survey.world.get::<Pod>(namespace, name) else {
        return (!findings.is_empty()).then(|| ("does not exist at the moment".into(), findings));
    };
    if !pod.meta.deleting
        && !operations(survey, namespace, name)
            .iter()
            .any(|op| op.is_open())
    {
        findings.extend(new_volume::findings(survey, pod));
    }
    let state = match pod.phase {
        _ if pod.meta.deleting => "Terminating".into(),
        PodPhase::Running if pod.is_ready() => "Ready".into(),
        PodPhase::Running => "not Ready".into(),
        phase => format!("{phase:?}"),
    };
    let place = pod
        .node
        .as_ref()
        .map_or(String::new(), |node| format!(" on node {node}"));
    Some((format!("is {state}{place}"), findings))
}

/// The operations that involve the pod, oldest first.
fn operations<'a>(survey: &'a Survey, namespace: &str, name: &str) -> Vec<&'a Operation> {
    let pod = survey.world.get::<Pod>(namespace, name);
    let mut operations: Vec<&Operation> = (survey.world.all::<Operation>(namespace))
        .filter(|op| {
            op.spec.pod == name
                || op.replica() == name
                || op.has_failed_hand_over()
                    && pod.is_some_and(|pod| {
                        op.status.fence.iter().any(|entry| pod.mounts(&entry.claim))
                    })
                || pod.is_some_and(|pod| pod.meta.is_owned_by(&op.meta.uid))
        })
        .collect();
    operations.sort_by_key(|op| (op.meta.created, op.status.phase_since));
    operations
}

/// What blocks the pod with this name. The pod need not exist.
pub fn findings(survey: &Survey, namespace: &str, name: &str) -> Vec<Finding> {
    let operations = operations(survey, namespace, name);
    let unresolved = (operations.iter()).filter(|op| op.is_open() || op.has_failed_hand_over());
    let mut findings: Vec<Finding> = unresolved
        .flat_map(|op| operation::findings(survey, op))
        .collect();
    let is_busy = !findings.is_empty();
    let Some(pod) = survey.world.get::<Pod>(namespace, name) else {
        findings.extend(owner::missing_pod(survey, namespace, name, is_busy));
        return findings;
    };
    let failed = operations.last().filter(|op| {
        (pod.meta.uid == op.spec.pod_uid || op.status.rolled_back)
            && matches!(op.phase(), Phase::Refused | Phase::Cancelled)
    });
    if let Some(op) = failed {
        findings.extend(operation::findings(survey, op));
    }
    findings.extend(problems(survey, pod, is_busy));
    findings
}

pub fn failing_container(pod: &Pod) -> Option<Finding> {
    let fault = pod.fault.as_ref()?;
    let (name, detail) = (&fault.container, printable(&fault.detail, 1000));
    let finding = |state| {
        Finding::block(
            pod,
            &fault.reason,
            format!("container {name} {state}: {detail}"),
        )
    };
    Some(match fault.is_crash() {
        true => finding("keeps crashing").fix(
            "To see the logs of its last run",
            format!("{} -c {name} --previous", on("kubectl logs", &pod.meta)),
        ),
        false => {
            finding("cannot start").fix("To see its Events", on("kubectl describe pod", &pod.meta))
        }
    })
}

/// Problems that Kubernetes objects show. `is_busy` means that an operation is running, so a closed
/// traffic gate and a terminating PVC are expected.
fn problems(survey: &Survey, pod: &Pod, is_busy: bool) -> Vec<Finding> {
    let (world, meta) = (&survey.world, &pod.meta);
    let mut found = Vec::from_iter(dead_node(survey, pod));
    if meta.deleting {
        let names = meta.finalizers.iter().map(|name| &**name);
        let names: Vec<&str> = names
            .filter(|name| !is_busy || *name != keys::HAND_OVER)
            .collect();
        if !names.is_empty() {
            let message = format!(
                "it stays until their controllers remove its finalizers: {}",
                names.join(", ")
            );
            found.push(
                Finding::block(pod, "Finalizers", message)
                    .fix("To remove one yourself", on("kubectl edit pod", meta)),
            );
        }
        return found;
    }
    found.extend(failing_container(pod));
    for name in &pod.claims {
        match world.get::<Claim>(&meta.namespace, name) {
            Some(claim) if is_busy && claim.meta.deleting => {}
            Some(claim) => found.extend(storage::claim_problems(survey, claim)),
            None if is_busy => {}
            None => found.push(
                Finding::block(
                    pod,
                    "ClaimMissing",
                    format!("its claim {name} does not exist"),
                )
                .fix(
                    "If its owner creates the PVC, to make the owner retry",
                    advice::delete_pod(meta),
                ),
            ),
        }
    }
    if pod.is_gated_out() && !is_busy && !pod.is_finished() {
        let message = format!(
            "it cannot turn Ready until reseat opens its readiness gate {}",
            keys::GATE
        );
        let open = format!(
            r#"--subresource status -p '{{"status":{{"conditions":[{{"type":"{}","status":"True"}}]}}}}'"#,
            keys::GATE
        );
        found.push(Finding::block(pod, "GateClosed", message).fix(
            "To open it yourself",
            format!("{} {open}", on("kubectl patch pod", meta)),
        ));
        found.extend(
            survey
                .installation_of(meta)
                .and_then(|installation| operation::controller_down(pod, installation)),
        );
    }
    let unexplained = match &pod.unschedulable {
        _ if is_busy || !found.is_empty() || pod.is_finished() => None,
        Some(words) => Some(Finding::block(
            pod,
            "Unschedulable",
            format!("the scheduler says: {words}"),
        )),
        None => (!pod.is_ready()).then(|| {
            Finding::note(
                pod,
                "NotReady",
                "its PVCs have no problem, so the cause is in its containers or their mounts",
            )
        }),
    };
    found.extend(
        unexplained
            .map(|finding| finding.fix("To see its Events", on("kubectl describe pod", meta))),
    );
    found
}

pub fn dead_node(survey: &Survey, pod: &Pod) -> Option<Finding> {
    let name = pod.node.as_ref()?;
    let Some(node) = survey.world.node_of(pod) else {
        let message =
            format!("its node {name} is gone; Kubernetes removes the pod within a minute or so");
        return Some(Finding::note(pod, Reason::NodeGone.as_str(), message));
    };
    (!node.ready && !node.is_out_of_service()).then(|| {
        let message = "it is not Ready, so its pods can neither terminate nor move, and its volumes do not count as lost";
        Finding::block(node, "NodeNotReady", message).fix("Only if the machine is powered off", advice::mark_out_of_service(node))
    })
}
