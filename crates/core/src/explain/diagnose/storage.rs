//! Explains why a PVC is stuck Terminating or Pending, and why a PV is unused.

use super::{Answer, Finding, Fix, moving, on, operation, storage_identity};
use crate::explain::forecast::{Installation, Survey};
use crate::operation::volumes_restored_by;
use crate::operation::{Consent, owning_pod};
use crate::owner::Templates;
use crate::placement::{PodClaim, is_static_class, matching_volumes};
use crate::volume::{self, Reclaim};
use crate::world::views::{Claim, Class, Node, Operation, Pod, Volume};
use crate::world::{Kind, Settings, Step, World, advice, words};
use reseat_api::{Reason, ReplaceMode, keys};

pub fn explain_claim(survey: &Survey, claim: &Claim) -> Answer {
    let meta = &claim.meta;
    let uses_claim =
        |op: &&Operation| op.is_open() && op.status.claims.iter().any(|pin| meta.name == pin.name);
    let operations = survey.world.all(&meta.namespace).filter(uses_claim);
    let mut findings: Vec<Finding> = operations
        .flat_map(|op| operation::findings(survey, op))
        .collect();
    findings.extend(claim_problems(survey, claim));
    let state = match &claim.volume {
        _ if meta.deleting => "is Terminating".into(),
        Some(volume) => format!("is bound to volume {volume}"),
        None => "is Pending".into(),
    };
    (state, findings)
}

pub fn claim_problems(survey: &Survey, claim: &Claim) -> Vec<Finding> {
    let world = &survey.world;
    let problem = match (world.volume_of(claim), &claim.volume) {
        _ if claim.meta.deleting => return terminating(world, claim),
        // Never suggest deleting data if the nodes could not be read.
        (Some(_), _) if !survey.has_read(Kind::Node) => None,
        (Some(volume), _) => unreachable_volume(survey, claim, volume),
        (None, Some(name)) if may_yet_bind(world, name) => Some(unbound(world, claim)),
        (None, None) => Some(unbound(world, claim)),
        (None, Some(name)) => {
            let message = format!("its volume {name} is gone, or is bound to another claim");
            let finding = Finding::block(claim, "VolumeLost", message);
            Some(suggest_discarding(world, claim, finding))
        }
    };
    let bound = world.volume_of(claim).into_iter();
    let warnings = bound.flat_map(|volume| storage_identity::warnings(world, volume));
    let problems = problem.into_iter().chain(incomplete_copy(claim));
    problems.chain(warnings).collect()
}

pub(super) fn incomplete_copy(claim: &Claim) -> Option<Finding> {
    let meta = &claim.meta;
    meta.annotations.has(keys::INCOMPLETE_COPY).then(|| {
        let message = format!(
            "the copy to claim {} has not finished, so no pod should use it; if that reseat copy has stopped, run it again",
            meta.name
        );
        let annotate = on("kubectl annotate pvc", meta);
        Finding::block(claim, "IncompleteCopy", message).fix(
            "To accept the data as it is",
            format!("{annotate} {}-", keys::INCOMPLETE_COPY),
        )
    })
}

fn may_yet_bind(world: &World, volume: &str) -> bool {
    let is_free = |volume: &Volume| volume.claim_uid().is_none();
    world.object(Kind::Volume, "", volume).is_some() && world.get("", volume).is_none_or(is_free)
}

fn users<'a>(world: &'a World, claim: &'a Claim) -> impl Iterator<Item = &'a Pod> {
    world.pods_mounting(&claim.meta.namespace, &claim.meta.name)
}

/// Any scheduled pod that mounts a PVC blocks its deletion, even a finished pod.
fn terminating(world: &World, claim: &Claim) -> Vec<Finding> {
    let name = &claim.meta.name;
    let is_deleted = world.volume_of(claim).is_some_and(|pv| !pv.is_retained());
    let purpose = match is_deleted {
        true => "To finish deleting the PVC and its data",
        false => "To finish deleting the PVC",
    };
    let mut found: Vec<Finding> = (users(world, claim).filter(|pod| pod.node.is_some()))
        .map(|pod| {
            let state = match pod.is_finished() {
                _ if pod.meta.deleting => "is terminating, but still uses",
                true => "has finished, but still uses",
                false => "uses",
            };
            let message = format!(
                "pod {} {state} claim {name}, which is being deleted",
                pod.meta.name
            );
            let finding = Finding::block(pod, Reason::ClaimInUse.as_str(), message);
            match pod.meta.deleting {
                true => finding.fix(
                    "To see why the pod is still terminating",
                    on("reseat why", &pod.meta),
                ),
                false => finding.fix(purpose, advice::delete_pod(&pod.meta)),
            }
        })
        .collect();
    let others: Vec<&str> = (claim.meta.finalizers.iter().map(|name| &**name))
        .filter(|name| *name != keys::CLAIM_PROTECTION)
        .collect();
    if !others.is_empty() {
        let message = format!(
            "it stays until their controllers remove its finalizers: {}",
            others.join(", ")
        );
        found.push(Finding::block(claim, "Finalizers", message).fix(
            "To remove one yourself",
            on("kubectl edit pvc", &claim.meta),
        ));
    }
    found
}

fn unbound(world: &World, claim: &Claim) -> Finding {
    let class = claim.request.class_name();
    if is_static_class(world, class)
        && matching_volumes(world, &[PodClaim::new(claim, None)]).is_empty()
    {
        let size = words::size(claim.request.bytes);
        let missing = (world.get::<Class>("", class)).map_or(", which does not exist,", |_| "");
        let message = format!(
            "class {class:?}{missing} has no free volume of {size} with its access modes, and does not provision volumes"
        );
        return Finding::block(claim, Reason::NoSpareVolume.as_str(), message)
            .fix("To see the pool", "kubectl get pv".into());
    }
    if users(world, claim).next().is_none() {
        let message = "no pod mounts it, and many classes bind only once one does";
        return Finding::note(claim, "NoConsumer", message);
    }
    let message = match users(world, claim).find_map(|pod| pod.unschedulable.as_ref()) {
        Some(why) => format!("it binds once its pod has a node, and the scheduler says: {why}"),
        None => "it waits for a volume to be made or bound".into(),
    };
    Finding::note(claim, Reason::ClaimBinding.as_str(), message)
        .fix("To see its Events", on("kubectl describe pvc", &claim.meta))
}

/// A finding if the PV is local to a node that cannot run its pod.
fn unreachable_volume(survey: &Survey, claim: &Claim, volume: &Volume) -> Option<Finding> {
    let world = &survey.world;
    // A running pod proves that the PV is reachable, even if the node's labels have changed.
    let mut nodes = users(world, claim).filter_map(|pod| world.node_of(pod));
    let is_in_use = nodes.any(|node| !node.is_out_of_service());
    let host = volume.host.as_ref().filter(|_| !is_in_use)?;
    let message = |state: &str| {
        format!(
            "claim {} is bound to a volume on node {}, which {state}; no other node can run its pod",
            claim.meta.name, host.value
        )
    };
    let is_waiting = users(world, claim).any(|pod| pod.node.is_none());
    let finding = match world.node_at(host) {
        None => Finding::block(volume, Reason::NodeGone.as_str(), message("is gone")),
        Some(node) if node.is_out_of_service() => Finding::block(
            volume,
            Reason::NodeGone.as_str(),
            message("is out of service"),
        ),
        // Its data may still be readable, so nothing here discards it.
        Some(node) if is_waiting && !node.ready => {
            let finding = Finding::block(volume, "NodeNotReady", message("is not Ready")).fix(
                "To see whether it may return",
                on("kubectl describe node", &node.meta),
            );
            return Some(finding.fix(
                "Only if the machine is powered off",
                advice::mark_out_of_service(node),
            ));
        }
        Some(node) if is_waiting && node.cordoned => {
            let finding = Finding::block(volume, "NodeCordoned", message("is cordoned"));
            return Some(finding.fixes(leave_cordoned_node(survey, claim, node)));
        }
        Some(_) => return None,
    };
    Some(suggest_discarding(world, claim, finding))
}

pub(super) fn leave_cordoned_node(survey: &Survey, claim: &Claim, node: &Node) -> Vec<Fix> {
    let mut fixes = moving(survey, claim, "To take its data off the node");
    let uncordon = Fix::new(
        "If the node stays, to uncordon it",
        on("kubectl uncordon", &node.meta),
    );
    if node.cordoned {
        fixes.insert(if node.is_retired() { fixes.len() } else { 0 }, uncordon);
    }
    fixes
}

/// Adds the command that discards the data. With kubectl, the PVC must be deleted before the pod,
/// or the new pod would use the old PVC.
pub(super) fn suggest_discarding(world: &World, claim: &Claim, finding: Finding) -> Finding {
    const PURPOSE: &str = "To discard that data and start on an empty volume";
    let Some(pod) = owning_pod(world, claim) else {
        return finding.fix(
            "To discard that data",
            on("kubectl delete pvc", &claim.meta),
        );
    };
    let (namespace, name) = (&pod.meta.namespace, &pod.meta.name);
    let keep = pod.meta.has_keep() || claim.meta.has_keep();
    match Consent::of(world, &pod.meta)
        .is_some_and(|consent| consent.replace_mode(keep) > ReplaceMode::Never)
    {
        _ if world.operations_on(namespace, name).any(Operation::is_open) => finding,
        true => finding.fix(PURPOSE, on("reseat replace", &pod.meta)),
        false => finding.fix(
            PURPOSE,
            advice::delete(&format!("pvc/{} pod/{name}", claim.meta.name), namespace),
        ),
    }
}

pub fn explain_volume(survey: &Survey, volume: &Volume) -> Answer {
    let (world, claim_ref) = (&survey.world, volume.claim_ref.as_ref());
    let claim = claim_ref.and_then(|claim| world.get::<Claim>(&claim.namespace, &claim.name));
    let claim = claim.filter(|claim| volume.is_bound_to(claim));
    let mut findings = claim.map_or_else(Vec::new, |claim| claim_problems(survey, claim));
    if let Some(claim) = claim.filter(|_| volume.meta.deleting) {
        let message = format!(
            "it is being deleted, and stays for as long as claim {} is bound to it",
            claim.meta.name
        );
        findings.push(Finding::block(volume, "VolumeInUse", message).fix(
            "To delete it and its data",
            on("kubectl delete pvc", &claim.meta),
        ));
    }
    if claim.is_none() {
        let unmanaged =
            || storage_identity::left_on_gone_node(survey, volume).or_else(|| idle(world, volume));
        findings.extend(verdict(survey, volume).or_else(unmanaged));
    } else if volume::is_kept(volume) {
        findings.extend(verdict(survey, volume));
    }
    let phase = if volume.meta.deleting {
        "Terminating".into()
    } else {
        format!("{:?}", volume.phase)
    };
    let whose = claim_ref.map_or(String::new(), |claim| {
        format!(" (claim {}/{})", claim.namespace, claim.name)
    });
    (format!("is {phase}{whose}"), findings)
}

/// The verdict of the PV reconciler, if an instance manages the PV.
fn verdict(survey: &Survey, volume: &Volume) -> Option<Finding> {
    let manages_volume = |installation: &&Installation| {
        volume::decide(survey.inputs(installation), &volume.meta.name).step != Step::Done
    };
    let installation = survey.installations.iter().find(manages_volume)?;
    let Step::Wait(notice) = volume::decide(survey.inputs(installation), &volume.meta.name).step
    else {
        let message = "reseat is about to update it";
        let busy = || Finding::note(volume, "InProgress", message);
        return Some(operation::controller_down(volume, installation).unwrap_or_else(busy));
    };
    let (reason, claim) = (notice.verdict.reason, volume.claim_ref.as_ref()?);
    let finding = Finding {
        blocking: reason.is_warning() || reason == Reason::Paused,
        ..Finding::note(volume, reason.as_str(), notice.verdict.message)
    };
    let can_be_restored = !volume::is_earlier_tenants(&survey.world, volume)
        && (survey
            .world
            .get::<Claim>(&claim.namespace, &claim.name)
            .is_some()
            || Templates::replica_of(&survey.world, &claim.namespace, &claim.name).is_some());
    let finding = match reason {
        Reason::VolumeKept | Reason::KeptForSuccessor if can_be_restored => finding.fix(
            "To put it back",
            format!(
                "reseat undo pvc/{} --volume {} -n {}",
                claim.name, volume.meta.name, claim.namespace
            ),
        ),
        Reason::ReplacedVolumeStays
        | Reason::CannotWipe
        | Reason::StorageShared
        | Reason::NamespaceGone => {
            storage_identity::suggest_deleting_pv(&survey.world, volume, finding)
        }
        Reason::Paused => {
            let id = &installation.settings.controller_id;
            finding.fix("To resume", advice::resume_instance(id))
        }
        _ => finding,
    };
    let can_be_dropped = reason == Reason::VolumeKept
        && volume::early_end::check(survey.inputs(installation), volume, volumes_restored_by)
            .is_ok();
    Some(match can_be_dropped {
        true => finding.fix(
            "To give up the undo",
            format!("reseat drop pv/{}", volume.meta.name),
        ),
        false => finding,
    })
}

pub(super) fn idle(world: &World, volume: &Volume) -> Option<Finding> {
    let (meta, claim) = (&volume.meta, volume.claim_ref.as_ref()?);
    if claim.uid.is_none() {
        let message = format!(
            "only a claim named {}/{} can bind to it",
            claim.namespace, claim.name
        );
        let reason = Reason::VolumeReserved.as_str();
        return Some(Finding::note(volume, reason, message));
    }
    if !volume.is_retained() {
        let message = format!(
            "its claim is gone, and its provisioner has yet to carry out its reclaim policy, {}",
            volume.reclaim_policy
        );
        return Some(
            Finding::block(volume, "NotReclaimed", message)
                .fix("To see its Events", on("kubectl describe pv", meta)),
        );
    }
    let message = "its claim is gone and its reclaim policy is Retain, so it keeps its data and no claim can bind to it";
    let mut finding = Finding::block(volume, "Released", message);
    if volume::check_namespace(world, volume, claim).is_ok() {
        finding = finding.fix(
            "To reserve it, with its data, for the next claim of that name",
            format!(
                r#"{} -p '{{"spec":{{"claimRef":{{"uid":null}}}}}}'"#,
                on("kubectl patch pv", meta)
            ),
        );
    }
    let finding = storage_identity::suggest_deleting_pv(world, volume, finding);
    let id = Settings::default().controller_id;
    let has_class = world.object(Kind::Class, "", &volume.class).is_some();
    Some(
        match has_class && volume.path.is_some() && Reclaim::of(world, volume, &id) == Ok(None) {
            true => finding.fix(
                "To have reseat wipe and reuse every Released volume of its class",
                format!(
                    "kubectl annotate sc {} {}={id} {}=wipe",
                    volume.class,
                    keys::CONTROLLER_ID,
                    keys::RECLAIM
                ),
            ),
            false => finding,
        },
    )
}
