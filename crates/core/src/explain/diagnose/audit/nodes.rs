//! Finds replicas whose local PVs leave them stranded on a node, or block its drain.

use std::collections::BTreeMap;

use super::storage_index::{Disk, StorageIndex, size_of};
use super::{Finding, Severity, Subject, workload};
use crate::explain::diagnose::{self, storage};
use crate::explain::remedy::{patch_policy, suggestion};
use crate::live_data;
use crate::operation::{Consent, is_own_claim, is_restarted};
use crate::world::advice::on;
use crate::world::views::{Budget, Node, Pod};
use crate::world::words::listing;
use crate::world::{Kind, words};
use reseat_api::{MoveMode, ReplaceMode, keys};

pub fn stranded(index: &StorageIndex) -> Vec<Finding> {
    // If the nodes could not be listed, the survey's nodes are placeholders.
    let disks =
        (index.disks.values()).filter(|disk| index.survey.has_read(Kind::Node) && disk.is_needed());
    disks
        .filter_map(|disk| stranded_finding(index, disk))
        .chain(on_leaving_nodes(index))
        .collect()
}

fn on_leaving_nodes(index: &StorageIndex) -> Vec<Finding> {
    let world = index.world;
    let live = live_data::on(world, &index.topology, &index.leaving_nodes);
    let finding = |live: &live_data::LiveVolume| {
        let disk = index
            .disks
            .get(&(&*live.claim.namespace, &*live.claim.name))?;
        let node: &Node = world.get(
            "",
            live.node.as_ref().filter(|_| live.volume == disk.volume)?,
        )?;
        let consequence = match disk.user {
            Some(pod) if pod.node.is_some() => {
                format!("once {} is evicted it cannot start again", pod.meta.name)
            }
            Some(pod) => format!("{} cannot start", pod.meta.name),
            None => {
                "no pod uses it, so no drain waits for it, and it is lost if the node is removed"
                    .into()
            }
        };
        let state = if node.cordoned {
            "is cordoned"
        } else {
            "has a retire taint"
        };
        let message = format!(
            "its disk is on node {}, which {state}; {consequence}",
            node.meta.name
        );
        let finding = Subject::of(disk.claim).finding(
            Severity::Warning,
            "NodeCordoned",
            disk.volume.bytes,
            message,
        );
        Some(finding.fixes(storage::leave_cordoned_node(index.survey, disk.claim, node)))
    };
    live.iter().filter_map(finding).collect()
}

fn stranded_finding(index: &StorageIndex, disk: &Disk) -> Option<Finding> {
    let (claim, name) = (disk.claim, disk.node_name()?);
    let replica = (disk.user.map(|pod| pod.meta.name.to_string())).or(disk
        .origin
        .map(|origin| origin.set.pod_name(origin.ordinal)))?;
    let finding = |severity, reason, state: &str| {
        let message = format!("the disk of {replica} is on node {name}, which {state}");
        Subject::of(claim).finding(severity, reason, disk.volume.bytes, message)
    };
    let discard = || {
        storage::suggest_discarding(index.world, claim, diagnose::Finding::note(claim, "", ""))
            .fixes
    };
    let why = || {
        format!(
            "reseat why pvc/{} -n {}",
            claim.meta.name, claim.meta.namespace
        )
    };
    let lost = |state| {
        let finding = finding(
            Severity::Critical,
            "NodeGone",
            &format!("{state}; no other node can run it"),
        );
        // If an operation is handling it, `why` shows what the operation waits for.
        finding.fix("To see its state", why()).fixes(discard())
    };
    Some(match disk.node {
        None => lost("is gone"),
        Some(node) if node.is_out_of_service() => lost("is out of service"),
        Some(node) if !node.ready => finding(
            Severity::Warning,
            "NodeNotReady",
            "is not Ready; no other node can run it",
        )
        .fix(
            "To see whether it may return",
            on("kubectl describe node", &node.meta),
        ),
        Some(_) => return None,
    })
}

pub fn drains(index: &StorageIndex) -> Vec<Finding> {
    let budgets = index.world.all::<Budget>(index.namespace);
    let blocked = budgets.filter_map(|budget| blocked_by(index, budget));
    blocked.chain(tied_to_nodes(index)).collect()
}

/// An evicted replica cannot start on another node, so the budget does not recover during the drain.
fn blocked_by(index: &StorageIndex, budget: &Budget) -> Option<Finding> {
    let (world, namespace) = (index.world, &budget.meta.namespace);
    let selector = budget.spec.selector.as_ref()?;
    let mut by_node: BTreeMap<&str, Vec<&Pod>> = BTreeMap::new();
    for pod in index
        .pods
        .matching(namespace, selector)
        .filter(|pod| pod.is_ready())
    {
        if let Some(node) = index.local_disks_of(pod).find_map(Disk::node_name) {
            by_node.entry(node).or_default().push(pod);
        }
    }
    let allowed = usize::try_from(budget.status.disruptions_allowed).unwrap_or(0);
    let is_current = budget.status.observed_generation >= budget.meta.generation;
    by_node.retain(|_, pods| is_current && pods.len() > allowed);
    let (node, pods) = by_node.first_key_value()?;
    let pod = &pods.last()?.meta;
    let message = format!(
        "a drain of node {} would not finish: this budget lets {} be down, and a replica on a local disk stays down until its node is back",
        listing(by_node.keys()),
        words::count(allowed, "more pod")
    );
    let bytes = size_of(
        by_node
            .values()
            .flatten()
            .flat_map(|pod| index.local_disks_of(pod)),
    );
    let finding = (Subject::of(budget).finding(Severity::Warning, "DrainBlocked", bytes, message))
        .fix(
            "To see the drain",
            format!("reseat plan --node {node} --event drain"),
        );
    Some(match Consent::of(world, pod) {
        _ if allowed == 0 => finding.fix(
            "To allow one more disruption, unless a replica is about to become Ready",
            on("kubectl edit pdb", &budget.meta),
        ),
        Some(consent) if consent.acts_on_retirement() => finding.fix(
            "If the node is being removed, to move its replicas off it",
            format!("kubectl label node {node} {}=true", keys::RETIRE),
        ),
        Some(consent) => finding.fix(
            "To have replicas take their data off a node that is retired",
            patch_policy(&consent.policy.meta, "move", "on-node-retire"),
        ),
        None => finding.fix("To move one to another node", on("reseat move", pod)),
    })
}

/// Workloads with local PVs that stay behind when their node is retired.
fn tied_to_nodes(index: &StorageIndex) -> Vec<Finding> {
    let world = index.world;
    let mut workloads: BTreeMap<_, (Subject, Option<Consent>, Vec<&Disk>)> = BTreeMap::new();
    let local = (index.disks.values())
        .filter(|disk| disk.host.is_some() && !index.survey.is_forbidden(Kind::Policy));
    for disk in local {
        let Some(pod) = disk.user.filter(|pod| is_restarted(world, pod)) else {
            continue;
        };
        let consent = Consent::of(world, &pod.meta);
        let keep = pod.meta.has_keep() || disk.claim.meta.has_keep();
        // Only a replica's own PVC can be replaced.
        let leaves = consent.is_some_and(|consent| {
            consent.move_mode(false) == MoveMode::OnNodeRetire
                || consent.replace_mode(false) >= ReplaceMode::OnNodeRetire
                    && is_own_claim(world, pod, disk.claim)
        });
        // The annotation says that it is meant to stay, and an overlap has a finding of its own.
        if !leaves && !keep && consent.is_none_or(|consent| consent.rival.is_none()) {
            let subject = workload::of(world, pod);
            let key = (subject.namespace.clone(), subject.object.clone());
            let (.., disks) = workloads
                .entry(key)
                .or_insert((subject, consent, Vec::new()));
            disks.push(disk);
        }
    }
    let message = "its disks are local, and no policy takes them off a retired node: a drain leaves a replica Pending until its node is back";
    let finding = |(subject, consent, disks): (Subject, Option<Consent>, Vec<&Disk>)| {
        let finding = subject.finding(Severity::Info, "TiedToNode", size_of(disks), message);
        match consent {
            Some(consent) => finding.fix(
                "To have replicas take their data off a node that is retired",
                patch_policy(&consent.policy.meta, "move", "on-node-retire"),
            ),
            None => finding.fixes([suggestion(&subject.namespace)]),
        }
    };
    workloads.into_values().map(finding).collect()
}
