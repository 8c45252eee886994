//! Finds data that the loss of one node or zone would destroy.

use std::collections::{BTreeMap, BTreeSet};

use super::roles::RoleFinder;
use super::storage_index::{Disk, StorageIndex, size_of};
use super::{Finding, Severity, Subject, workload};
use crate::operation::{Consent, Contents, contents, is_own_claim};
use crate::world::advice::on;
use crate::world::views::{Class, Pod, Policy};
use crate::world::words::listing;
use crate::world::{Kind, Text};
use reseat_api::keys;

struct Replica<'a> {
    pod: &'a Pod,
    disks: Vec<&'a Disk<'a>>,
}

impl<'a> Replica<'a> {
    fn node(&self) -> Option<&'a str> {
        self.disks.iter().find_map(|disk| disk.node_name())
    }

    fn local_disks(&self) -> impl Iterator<Item = &'a Disk<'a>> {
        self.disks
            .iter()
            .copied()
            .filter(|disk| disk.host.is_some())
    }
}

fn names(replicas: &[&Replica]) -> String {
    listing(replicas.iter().map(|replica| &*replica.pod.meta.name))
}

fn local_size(replicas: &[&Replica]) -> u64 {
    size_of(replicas.iter().flat_map(|replica| replica.local_disks()))
}

pub fn check(index: &StorageIndex) -> Vec<Finding> {
    let world = index.world;
    let shards = shards_across_owners(index);
    let mut groups: BTreeMap<(_, Vec<Contents>), Vec<Replica>> = BTreeMap::new();
    let mut owned = BTreeSet::new();
    for pod in index.live_pods() {
        let disks: Vec<&Disk> = index
            .disks_of(pod)
            .filter(|disk| is_own_claim(world, pod, disk.claim))
            .collect();
        owned.extend(disks.iter().map(|disk| &disk.claim.meta.uid));
        let mut data: Vec<_> = disks
            .iter()
            .map(|disk| contents(pod, &disk.claim.meta.name))
            .collect();
        data.sort();
        let group = match shards.get(&pod.meta.uid) {
            Some((policy, shard)) => Some((*policy, &**shard)),
            None => pod.meta.owner.as_ref().map(|owner| (&owner.uid, "")),
        };
        if let Some(group) =
            group.filter(|_| !disks.is_empty() && !disks.iter().any(|disk| disk.is_lost()))
        {
            groups
                .entry((group, data))
                .or_default()
                .push(Replica { pod, disks });
        }
    }
    let check = Check {
        index,
        remote_class: remote_class(index),
    };
    let mut findings: Vec<_> = groups
        .values()
        .filter_map(|replicas| check.group(replicas))
        .collect();
    // Without the StatefulSets, a replica's PVC looks like a standalone PVC.
    let has_read = index.survey.has_read(Kind::StatefulSet);
    let standalone = (index.disks.values()).filter(|disk| {
        has_read
            && !disk.is_lost()
            && disk.origin.is_none()
            && !owned.contains(&disk.claim.meta.uid)
    });
    findings.extend(standalone.filter_map(|disk| check.standalone(disk)));
    findings
}

/// Maps a pod's UID to its policy's UID and its shard, for policies that select several owners.
fn shards_across_owners<'a>(index: &'a StorageIndex<'a>) -> BTreeMap<&'a Text, (&'a Text, String)> {
    let mut selected: BTreeMap<&Text, (&Policy, Vec<&Pod>)> = BTreeMap::new();
    for pod in index.live_pods() {
        if let Some(Consent { policy, .. }) = Consent::of(index.world, &pod.meta) {
            let (_, pods) = selected
                .entry(&policy.meta.uid)
                .or_insert((policy, Vec::new()));
            pods.push(pod);
        }
    }
    selected.retain(|_, (_, pods)| pods.iter().any(|pod| pod.meta.owner != pods[0].meta.owner));
    let (finder, mut shards) = (RoleFinder::new(index), BTreeMap::new());
    for (uid, (policy, pods)) in selected {
        finder.with_roles(policy, &pods, |roles| {
            shards.extend(
                pods.iter()
                    .map(|pod| (&pod.meta.uid, (uid, roles.shard_of(pod).into()))),
            );
        });
    }
    shards
}

/// A dynamic class none of whose PVs is local. The default class is preferred.
fn remote_class<'a>(index: &StorageIndex<'a>) -> Option<&'a Class> {
    let mut classes = BTreeMap::new();
    for Disk { volume, host, .. } in index.disks.values() {
        *classes.entry(&volume.class).or_insert(true) &= host.is_none() && volume.path.is_none();
    }
    (classes.into_iter().filter(|(_, is_remote)| *is_remote))
        .filter_map(|(name, _)| index.world.get::<Class>("", name))
        .filter(|class| !class.is_static())
        .min_by_key(|class| !class.is_default())
}

struct Check<'a> {
    index: &'a StorageIndex<'a>,
    remote_class: Option<&'a Class>,
}

impl Check<'_> {
    fn group(&self, replicas: &[Replica]) -> Option<Finding> {
        let world = self.index.world;
        let all: Vec<&Replica> = replicas.iter().collect();
        // A replica that is not Ready may lack the data. If none is Ready, count them all.
        let ready: Vec<&Replica> = replicas
            .iter()
            .filter(|replica| world.is_healthy(replica.pod))
            .collect();
        let holders = if ready.is_empty() { &all } else { &ready };
        let first = holders.first()?;
        let subject = workload::of(world, first.pod);
        if let Some(node) = first
            .node()
            .filter(|node| holders.iter().all(|replica| replica.node() == Some(node)))
        {
            return Some(match holders[..] {
                [only] => {
                    let peer = replicas
                        .iter()
                        .find(|replica| replica.pod.meta.uid != only.pod.meta.uid);
                    self.only_copy(&subject, only, node, peer.map(|peer| peer.pod))
                }
                _ => self.sharing_node(&subject, holders, Severity::Critical),
            });
        }
        let mut by_node: BTreeMap<&str, Vec<&Replica>> = BTreeMap::new();
        for (node, replica) in replicas
            .iter()
            .filter_map(|replica| Some((replica.node()?, replica)))
        {
            by_node.entry(node).or_default().push(replica);
        }
        match by_node.into_values().max_by_key(Vec::len) {
            Some(colocated) if colocated.len() > 1 => {
                Some(self.sharing_node(&subject, &colocated, Severity::Warning))
            }
            _ => self.sharing_zone(&subject, &all),
        }
    }

    fn only_copy(
        &self,
        subject: &Subject,
        only: &Replica,
        node: &str,
        unready: Option<&Pod>,
    ) -> Finding {
        let pod = &only.pod.meta;
        let message = format!(
            "{} has the only {}copy of its data, on a disk of node {node}; the loss of that node destroys it",
            pod.name,
            if unready.is_some() { "Ready " } else { "" }
        );
        let finding = subject.finding(Severity::Critical, "OnlyCopy", local_size(&[only]), message);
        match unready {
            Some(peer) => finding.fix(
                "To see why its peer is not Ready",
                on("reseat why", &peer.meta),
            ),
            None => self.suggest_move(finding, only.pod, &pod.name),
        }
    }

    fn standalone(&self, disk: &Disk) -> Option<Finding> {
        let (pod, subject) = (disk.user?, Subject::of(disk.claim));
        let message = format!(
            "{} keeps this claim's only copy on a disk of node {}; the loss of that node destroys it",
            workload::of(self.index.world, pod).object,
            disk.node_name()?
        );
        let finding = subject.finding(Severity::Critical, "OnlyCopy", disk.volume.bytes, message);
        Some(self.suggest_move(finding, pod, &subject.object))
    }

    fn suggest_move(&self, finding: Finding, pod: &Pod, target: &str) -> Finding {
        let namespace = &pod.meta.namespace;
        let (purpose, class) = match self.remote_class {
            Some(class) => (
                "To move it to a class that outlives a node",
                &*class.meta.name,
            ),
            None => ("To move it, with a CLASS that outlives a node", "CLASS"),
        };
        finding
            .fix(
                purpose,
                format!("reseat move {target} --class {class} -n {namespace}"),
            )
            .fixes(self.index.allow_moves(namespace, &pod.meta))
    }

    fn sharing_node(
        &self,
        subject: &Subject,
        colocated: &[&Replica],
        severity: Severity,
    ) -> Finding {
        let last = colocated[colocated.len() - 1];
        let (pod, node) = (&last.pod.meta, last.node().unwrap_or_default());
        let loss = match severity {
            Severity::Critical => "destroys every Ready copy",
            _ => "destroys those copies together",
        };
        let message = format!(
            "{} have their disks on node {node}, whose loss {loss}; a pod anti-affinity on {} keeps them apart",
            names(colocated),
            keys::HOSTNAME
        );
        (subject.finding(severity, "CopiesShareNode", local_size(colocated), message))
            .fix(
                "To move one to another node",
                format!("reseat move {} -n {}", pod.name, pod.namespace),
            )
            .fixes(self.index.allow_moves(&pod.namespace, pod))
    }

    fn sharing_zone(&self, subject: &Subject, all: &[&Replica]) -> Option<Finding> {
        let [_, .., last] = all else {
            return None;
        };
        let zone_of = |replica: &Replica| replica.disks.iter().find_map(|disk| disk.zone());
        let (zone, pod) = (zone_of(last)?, &last.pod.meta);
        let other = self
            .index
            .topology
            .values(keys::ZONE)
            .find(|other| *other != zone)?;
        if !all
            .iter()
            .all(|replica| zone_of(replica).as_ref() == Some(&zone))
        {
            return None;
        }
        let message = format!(
            "{} all have their disks in zone {zone}, although the cluster has other zones",
            names(all)
        );
        let bytes = size_of(all.iter().flat_map(|replica| replica.disks.iter().copied()));
        let command = format!(
            "reseat move {} --to-zone {other} -n {}",
            pod.name, pod.namespace
        );
        Some(
            (subject.finding(Severity::Warning, "CopiesShareZone", bytes, message))
                .fix("To move one to another zone", command)
                .fixes(self.index.allow_moves(&pod.namespace, pod)),
        )
    }
}
