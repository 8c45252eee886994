//! Finds replicas whose local PVs leave them stranded on a node, or block its drain.

use std::collections::BTreeMap;

use super::storage_index::{Disk, StorageIndex, patch_policy, size_of, suggestion};
use super::{Finding, Severity, Subject, workload};
use crate::explain::diagnose::{self, storage};
use crate::operation::{Consent, is_restarted};
use crate::world::advice::on;
use crate::world::views::{Budget, Pod};
use crate::world::words::listing;
use crate::world::{Kind, words};
use reseat_api::keys;

pub fn stranded(index: &StorageIndex) -> Vec<Finding> {
    // If the nodes could not be listed, the survey's nodes are placeholders.
    let disks =
        (index.disks.values()).filter(|disk| index.survey.has_read(Kind::Node) && disk.is_needed());
    disks
        .filter_map(|disk| stranded_finding(index, disk))
        .collect()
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
        Some(node) if node.cordoned => {
            let state = match disk.user.is_some_and(|pod| pod.node.is_some()) {
                true => "is cordoned; once its pod is evicted it cannot start again",
                false => "is cordoned; it cannot start",
            };
            let namespace = &claim.meta.namespace;
            finding(Severity::Warning, "NodeCordoned", state)
                .fix("To uncordon the node", on("kubectl uncordon", &node.meta))
                .fix(
                    "Or to take its data off the node",
                    format!("reseat move pvc/{} -n {namespace}", claim.meta.name),
                )
                .fixes(
                    disk.user
                        .and_then(|pod| index.allow_moves(namespace, &pod.meta)),
                )
        }
        Some(_) => return None,
    })
}

pub fn drains(index: &StorageIndex) -> Vec<Finding> {
    let budgets = index.world.all::<Budget>(index.namespace);
    let blocked = budgets.filter_map(|budget| blocked_by(index, budget));
    blocked.chain(unmanaged(index)).collect()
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
        None => finding
            .fix("To move one to another node", on("reseat move", pod))
            .fixes([suggestion(namespace)]),
    })
}

/// Workloads that have local PVs and no policy.
fn unmanaged(index: &StorageIndex) -> Vec<Finding> {
    let world = index.world;
    let mut workloads: BTreeMap<_, (Subject, Vec<&Disk>)> = BTreeMap::new();
    for disk in index.disks.values().filter(|disk| disk.host.is_some()) {
        let is_unmanaged = |pod: &&Pod| {
            !index.survey.is_forbidden(Kind::Policy)
                && is_restarted(world, pod)
                && Consent::of(world, &pod.meta).is_none()
        };
        if let Some(subject) = disk
            .user
            .filter(is_unmanaged)
            .map(|pod| workload::of(world, pod))
        {
            let key = (subject.namespace.clone(), subject.object.clone());
            workloads
                .entry(key)
                .or_insert((subject, Vec::new()))
                .1
                .push(disk);
        }
    }
    let message = "its disks are local, and no policy lets reseat replace or move them: a drain leaves a replica Pending until its node is back";
    let finding = |(subject, disks): (Subject, Vec<&Disk>)| {
        (subject.finding(Severity::Info, "TiedToNode", size_of(disks), message))
            .fixes([suggestion(&subject.namespace)])
    };
    workloads.into_values().map(finding).collect()
}
