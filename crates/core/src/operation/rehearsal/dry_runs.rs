//! What admission would say to each write that a removal leads to: quotas, the pod security level,
//! and other people's webhooks and policies.

use serde_json::Value;

use super::{NextClaim, manifest, moving, quota};
use crate::operation::request::work::Work;
use crate::rebind::fence;
use crate::world::disruption::{self, Route};
use crate::world::views::{QuotaUsage, quantity};
use crate::world::{Inputs, Kind, Probe, QUOTA_EXCEEDED, Question, Reply, Verdict};
use reseat_api::Reason;

/// vSphere's webhook says this unless the PVC's PV has Retain.
const VSPHERE_SNAPSHOTS: &str = "Deleting volume with snapshots is not allowed";

pub fn check(work: &Work, next: &[NextClaim]) -> Result<(), Verdict> {
    let (writes, total) = (writes(work, next), total(work, next));
    // All are looked up, so that they are made together.
    let probes = || writes.iter().chain(&total);
    probes().for_each(|probe| _ = work.inputs.reply(probe));
    judge(work, &writes, total.as_ref()).map_err(|message| {
        probes().for_each(|probe| work.inputs.ask_again(probe));
        Verdict::new(Reason::RehearsalFailed, message)
    })
}

fn judge(work: &Work, writes: &[Probe], total: Option<&Probe>) -> Result<(), String> {
    for probe in writes {
        let Some(words) =
            denial(work.inputs, probe).filter(|words| !passes_afterwards(work, probe, words))
        else {
            continue;
        };
        let name = &probe.name;
        let write = match (&probe.question, probe.kind) {
            (Question::Create(_), Kind::Pod) if *name != work.subject.replica => {
                format!("the mover {name} could not be created")
            }
            (Question::Create(_), Kind::Pod) => {
                format!("the successor {name} could not be created")
            }
            (Question::Create(_), _) => format!("the new claim {name} could not be created"),
            (_, Kind::Pod) => format!("pod {name} could not be evicted"),
            _ => format!("claim {name} could not be deleted"),
        };
        return Err(format!("{write}: {words}"));
    }
    let freed = || {
        (work.targets.iter().filter_map(|target| target.claim))
            .map(QuotaUsage::of_claim)
            .sum()
    };
    match total.and_then(|probe| denial(work.inputs, probe)) {
        Some(words) if words.contains(QUOTA_EXCEEDED) && !quota::fits(words, &freed()) => Err(
            format!("the new claims could not be created together: {words}"),
        ),
        _ => Ok(()),
    }
}

/// One PVC as large as all the new ones, where several grow: each may fit a quota by itself.
fn total(work: &Work, next: &[NextClaim]) -> Option<Probe> {
    let grows = |pvc: &&NextClaim| {
        pvc.target
            .claim
            .is_none_or(|old| old.request.bytes < pvc.claim.request.bytes)
    };
    let first = next
        .iter()
        .filter(grows)
        .nth(1)
        .and(next.first())
        .filter(|_| !work.operation.is_move())?;
    let bytes = (next.iter()).try_fold(0u64, |sum, pvc| {
        sum.checked_add(pvc.claim.request.bytes)
            .filter(|_| pvc.class() == first.class())
    })?;
    let mut manifest = manifest::of(work.inputs.world, &work.subject, first);
    manifest["spec"]["resources"]["requests"]["storage"] = quantity::of_bytes(bytes).into();
    Some(claim_creation(work, first, manifest))
}

/// It must pass the operation's own fence, or no later admission step would see it.
fn claim_creation(work: &Work, next: &NextClaim, mut manifest: Value) -> Probe {
    if next.is_handed_over {
        fence::label(&mut manifest, work.operation);
    }
    creation(work, Kind::Claim, manifest)
}

pub(super) fn creation(work: &Work, kind: Kind, manifest: Value) -> Probe {
    Probe {
        kind,
        namespace: work.subject.namespace.clone(),
        name: manifest["metadata"]["name"].as_str().unwrap_or("").into(),
        question: Question::Create(manifest.to_string()),
    }
}

pub(super) fn denial<'a>(inputs: Inputs<'a>, probe: &Probe) -> Option<&'a str> {
    match inputs.reply(probe)? {
        Reply::Denied(words) => Some(words),
        _ => None,
    }
}

/// In the order in which they would be made.
fn writes(work: &Work, next: &[NextClaim]) -> Vec<Probe> {
    let (world, subject) = (work.inputs.world, &work.subject);
    let claims = work.targets.iter().filter_map(|target| target.claim);
    let mut writes = moving::writes(work);
    writes.extend(claims.map(|pvc| Probe::on(pvc, |meta| Question::Delete(meta.uid.clone()))));
    writes.extend(subject.pod.map(|pod| {
        Probe::on(pod, |meta| match disruption::route(world, pod) {
            Ok(Route::Delete) => Question::Delete(meta.uid.clone()),
            _ => Question::Evict(meta.uid.clone()),
        })
    }));
    // What another kind of owner would create is not known.
    let templates =
        (subject.workload.templates()).filter(|_| subject.workload.wants(&subject.replica));
    let is_created = |pvc: &&NextClaim| {
        let target = pvc.target;
        let is_replaced = work.targets.iter().any(|own| own.name == target.name);
        pvc.is_handed_over
            || target.template.is_some()
            || templates.is_some() && (is_replaced || target.claim.is_none())
    };
    for next in next.iter().filter(is_created) {
        writes.push(claim_creation(
            work,
            next,
            manifest::of(world, subject, next),
        ));
    }
    let pod = templates.and_then(|templates| templates.pod_manifest(world, &subject.replica));
    writes.extend(pod.map(|pod| creation(work, Kind::Pod, pod)));
    writes
}

/// Whether the denial ends with the operation's earlier writes. In a dry run, the old object still counts
/// against a quota, and its PV does not have Retain yet.
fn passes_afterwards(work: &Work, probe: &Probe, words: &str) -> bool {
    if words.contains(VSPHERE_SNAPSHOTS) {
        return work.keep_until().is_some();
    }
    let is_target = work.targets.iter().any(|target| target.name == probe.name);
    let freed = match probe.kind {
        // It takes the place of the staging PVC, which the quota has admitted.
        Kind::Claim if is_target && work.operation.copy().is_some() => {
            return words.contains(QUOTA_EXCEEDED);
        }
        Kind::Pod if probe.name != work.subject.replica => None,
        Kind::Pod => (work.subject.pod.filter(|pod| !pod.is_finished()))
            .and_then(|pod| work.inputs.world.manifest(&Probe::manifest(pod)))
            .map(QuotaUsage::of_pod),
        _ => work.subject.claim(&probe.name).map(QuotaUsage::of_claim),
    };
    freed.is_some_and(|freed| quota::fits(words, &freed))
}
