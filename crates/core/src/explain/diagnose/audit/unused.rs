//! Finds PVs and PVCs that nothing uses.

use std::collections::{HashMap, HashSet};

use super::storage_index::{Disk, StorageIndex};
use super::{Finding, Severity, Subject};
use crate::explain::diagnose::{self, storage, storage_identity};
use crate::stored::volume::keep_until;
use crate::volume::{claim_of_data, holds_old_data, is_kept};
use crate::world::advice::on;
use crate::world::views::{Deployment, Operation, StatefulSet, Volume, split_ordinal};
use crate::world::{Kind, words};
use reseat_api::Duration;

/// How long a provisioner or the agent may take to delete or wipe a PV.
const GRACE: Duration = Duration::seconds(600);

/// Uses only each PV's annotations. The PV reconciler knows more, but it scans the namespace.
pub fn volumes(index: &StorageIndex) -> Vec<Finding> {
    let finding = |volume: &Volume| {
        let claim = claim_of_data(index.world, volume)?;
        if !index.namespace.is_empty() && claim.namespace != index.namespace {
            return None;
        }
        let claim = format!("{}/{}", claim.namespace, claim.name);
        match is_kept(volume) {
            true => Some(kept(index, volume, &claim)),
            false => released(index, volume, &claim),
        }
    };
    let released = index.world.all::<Volume>("").filter(|pv| pv.is_released());
    released.filter_map(finding).collect()
}

fn kept(index: &StorageIndex, volume: &Volume, claim: &str) -> Finding {
    let until = keep_until(volume);
    let (time, purpose, verb) = match until.filter(|until| index.survey.now < *until) {
        Some(until) => (words::keep_end(until), "To give up the undo", "drop"),
        None => ("beyond its keep time".into(), "To see why", "why"),
    };
    let message = format!("it is kept {time}, for undo of claim {claim}");
    (Subject::of(volume).finding(Severity::Info, "VolumeKept", volume.bytes, message))
        .fix(purpose, format!("reseat {verb} pv/{}", volume.meta.name))
}

fn released(index: &StorageIndex, volume: &Volume, claim: &str) -> Option<Finding> {
    let (world, meta) = (index.world, &volume.meta);
    let state = volume.state();
    let wipe_at = state.order.time();
    let due = wipe_at.or(volume.phase_since.filter(|_| !volume.is_retained()));
    let is_being_reclaimed =
        due.is_some_and(|due| index.survey.now < GRACE.after(due)) || state.wipe.is_unfinished();
    let block = |message| diagnose::Finding::block(volume, "", message);
    let why = match &volume.host {
        Some(host) if index.topology.node_at(host).is_none() => {
            storage_identity::on_gone_node(volume, host)
        }
        _ if is_being_reclaimed && state.wipe_error.is_none() => return None,
        _ if wipe_at.is_some() => block("its wipe has failed or is overdue")
            .fix("To see why", format!("reseat why pv/{}", meta.name)),
        _ if volume.is_retained() && holds_old_data(world, volume) => {
            let finding = block("it holds replaced data, so it is not reused until it is wiped");
            let finding = storage_identity::suggest_deleting_pv(world, volume, finding);
            finding.fix(
                "To see what would reclaim it",
                format!("reseat why pv/{}", meta.name),
            )
        }
        _ => storage::idle(world, volume)?,
    };
    let message = format!("it had claim {claim}; {}", why.message);
    Some(
        (Subject::of(volume).finding(Severity::Warning, "VolumeReleased", volume.bytes, message))
            .fixes(why.fixes),
    )
}

pub fn claims(index: &StorageIndex) -> Vec<Finding> {
    let (world, namespace) = (index.world, index.namespace);
    // For each PVC in a pod template, the workload with the most replicas that mounts it.
    let mut named = HashMap::new();
    let sets = (world.all::<StatefulSet>(namespace)).map(|set| {
        (
            Kind::StatefulSet,
            &set.meta,
            set.ordinals.len(),
            &set.pod_template.claims,
        )
    });
    let deployments = (world.all::<Deployment>(namespace)).map(|deployment| {
        (
            Kind::Deployment,
            &deployment.meta,
            deployment.replicas as usize,
            &deployment.claims,
        )
    });
    for (kind, meta, replicas, claims) in sets.chain(deployments) {
        for claim in claims {
            let workload = (replicas, kind, &*meta.name);
            let entry = named
                .entry((&*meta.namespace, &**claim))
                .or_insert(workload);
            *entry = workload.max(*entry);
        }
    }
    let pinned: HashSet<&str> = (world.all::<Operation>(namespace).filter(|op| op.is_open()))
        .flat_map(|op| op.status.claims.iter().map(|pin| &*pin.uid))
        .collect();
    let finding = |(key, disk): (_, &Disk)| {
        let meta = &disk.claim.meta;
        if let Some(why) = storage::incomplete_copy(disk.claim) {
            let (subject, bytes) = (Subject::of(disk.claim), disk.volume.bytes);
            let finding = subject.finding(Severity::Warning, "IncompleteCopy", bytes, why.message);
            return Some(finding.fixes(why.fixes));
        }
        // On a node that may be removed, the advice is to move it.
        if disk.is_needed()
            || disk
                .node_name()
                .is_some_and(|node| index.leaving_nodes.contains(node))
            || meta.deleting
            || disk.claim.is_ephemeral()
            || pinned.contains(&*meta.uid)
        {
            return None;
        }
        let (severity, reason, message) = match (disk.origin, named.get(key)) {
            (_, Some((1.., ..))) => return None,
            (Some(origin), _) => {
                let (set, replica) = (&origin.set.meta.name, origin.set.pod_name(origin.ordinal));
                let message = format!("sts/{set} was scaled down and no longer has {replica}, which would get this data back");
                (Severity::Info, "ScaledDown", message)
            }
            (None, Some(&(_, kind, name))) => (Severity::Info, "ScaledDown", format!("{} mounts it, but is scaled to 0", words::object(kind, name))),
            (None, None) if seems_orphaned(index, disk) => (
                Severity::Warning,
                "WorkloadGone",
                "no pod mounts it; it is named and labelled like a StatefulSet's claim, but no StatefulSet has its template".into(),
            ),
            (None, None) => (Severity::Info, "NotMounted", "no running pod mounts it, though a CronJob or an operator may use it occasionally".into()),
        };
        let purpose = match disk.volume.is_retained() {
            true => "If nobody needs it, to release its volume, which keeps the data",
            false => "If nobody needs it, to delete it with its data",
        };
        let finding = Subject::of(disk.claim).finding(severity, reason, disk.volume.bytes, message);
        Some(finding.fix(purpose, on("kubectl delete pvc", meta)))
    };
    index.disks.iter().filter_map(finding).collect()
}

/// A StatefulSet's PVC has a name that ends in an ordinal, and the labels of the selector.
fn seems_orphaned(index: &StorageIndex, disk: &Disk) -> bool {
    let meta = &disk.claim.meta;
    index.survey.has_read(Kind::StatefulSet)
        && split_ordinal(&meta.name).is_some_and(|(stem, _)| stem.contains('-'))
        && meta.labels.iter().next().is_some()
        && meta.owner.is_none()
}
