//! Data that the loss of one node would destroy, and copies that would be lost together.

use std::collections::{BTreeMap, BTreeSet};

use super::estate::{Disk, Estate, size_of};
use super::roles::RoleFinder;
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
        self.disks.iter().find_map(|it| it.node_name())
    }

    fn local_disks(&self) -> impl Iterator<Item = &'a Disk<'a>> {
        self.disks.iter().copied().filter(|it| it.host.is_some())
    }
}

fn names(replicas: &[&Replica]) -> String {
    listing(replicas.iter().map(|it| &*it.pod.meta.name))
}

fn local_size(replicas: &[&Replica]) -> u64 {
    size_of(replicas.iter().flat_map(|it| it.local_disks()))
}

pub fn check(estate: &Estate) -> Vec<Finding> {
    let world = estate.world;
    let shards = shards_across_owners(estate);
    let mut groups: BTreeMap<(_, Vec<Contents>), Vec<Replica>> = BTreeMap::new();
    let mut owned = BTreeSet::new();
    for pod in estate.live_pods() {
        let disks: Vec<&Disk> = estate
            .disks_of(pod)
            .filter(|it| is_own_claim(world, pod, it.claim))
            .collect();
        owned.extend(disks.iter().map(|it| &it.claim.meta.uid));
        let mut data: Vec<_> = disks
            .iter()
            .map(|it| contents(pod, &it.claim.meta.name))
            .collect();
        data.sort();
        let group = match shards.get(&pod.meta.uid) {
            Some((policy, shard)) => Some((*policy, &**shard)),
            None => pod.meta.owner.as_ref().map(|owner| (&owner.uid, "")),
        };
        if let Some(group) =
            group.filter(|_| !disks.is_empty() && !disks.iter().any(|it| it.is_lost()))
        {
            groups
                .entry((group, data))
                .or_default()
                .push(Replica { pod, disks });
        }
    }
    let check = Check {
        estate,
        remote_class: remote_class(estate),
    };
    let mut findings: Vec<_> = groups.values().filter_map(|it| check.group(it)).collect();
    // Without the StatefulSets, a replica's claim cannot be told from any other.
    let can_tell = estate.survey.has_read(Kind::StatefulSet);
    let standalone = (estate.disks.values()).filter(|it| {
        can_tell && !it.is_lost() && it.origin.is_none() && !owned.contains(&it.claim.meta.uid)
    });
    findings.extend(standalone.filter_map(|it| check.standalone(it)));
    findings
}

/// For the pods of each policy that selects several owners, by UID: the policy's UID and the shard.
fn shards_across_owners<'a>(estate: &'a Estate<'a>) -> BTreeMap<&'a Text, (&'a Text, String)> {
    let mut selected: BTreeMap<&Text, (&Policy, Vec<&Pod>)> = BTreeMap::new();
    for pod in estate.live_pods() {
        if let Some(Consent { policy, .. }) = Consent::of(estate.world, &pod.meta) {
            let (_, pods) = selected
                .entry(&policy.meta.uid)
                .or_insert((policy, Vec::new()));
            pods.push(pod);
        }
    }
    selected.retain(|_, (_, pods)| pods.iter().any(|pod| pod.meta.owner != pods[0].meta.owner));
    let (finder, mut shards) = (RoleFinder::new(estate), BTreeMap::new());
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

/// A class whose volumes are seen to outlive a node; the default, if that is one.
fn remote_class<'a>(estate: &Estate<'a>) -> Option<&'a Class> {
    let mut classes = BTreeMap::new();
    for Disk { volume, host, .. } in estate.disks.values() {
        *classes.entry(&volume.class).or_insert(true) &= host.is_none() && volume.path.is_none();
    }
    (classes.into_iter().filter(|(_, is_remote)| *is_remote))
        .filter_map(|(name, _)| estate.world.get::<Class>("", name))
        .filter(|class| !class.is_static())
        .min_by_key(|class| !class.is_default())
}

struct Check<'a> {
    estate: &'a Estate<'a>,
    remote_class: Option<&'a Class>,
}

impl Check<'_> {
    fn group(&self, replicas: &[Replica]) -> Option<Finding> {
        let world = self.estate.world;
        let all: Vec<&Replica> = replicas.iter().collect();
        // One that is not Ready may not have the data. If none is, they are all that there is.
        let ready: Vec<&Replica> = replicas
            .iter()
            .filter(|it| world.is_healthy(it.pod))
            .collect();
        let holders = if ready.is_empty() { &all } else { &ready };
        let first = holders.first()?;
        let subject = workload::of(world, first.pod);
        if let Some(node) = first
            .node()
            .filter(|node| holders.iter().all(|it| it.node() == Some(node)))
        {
            return Some(match holders[..] {
                [only] => {
                    let peer = replicas
                        .iter()
                        .find(|it| it.pod.meta.uid != only.pod.meta.uid);
                    self.only_copy(&subject, only, node, peer.map(|it| it.pod))
                }
                _ => self.sharing_node(&subject, holders, Severity::Critical),
            });
        }
        let mut by_node: BTreeMap<&str, Vec<&Replica>> = BTreeMap::new();
        for (node, replica) in replicas.iter().filter_map(|it| Some((it.node()?, it))) {
            by_node.entry(node).or_default().push(replica);
        }
        match by_node.into_values().max_by_key(Vec::len) {
            Some(crowd) if crowd.len() > 1 => {
                Some(self.sharing_node(&subject, &crowd, Severity::Warning))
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
            None => self.off_the_node(finding, only.pod, &pod.name),
        }
    }

    fn standalone(&self, disk: &Disk) -> Option<Finding> {
        let (pod, subject) = (disk.user?, Subject::of(disk.claim));
        let message = format!(
            "{} keeps this claim's only copy on a disk of node {}; the loss of that node destroys it",
            workload::of(self.estate.world, pod).object,
            disk.node_name()?
        );
        let finding = subject.finding(Severity::Critical, "OnlyCopy", disk.volume.bytes, message);
        Some(self.off_the_node(finding, pod, &subject.object))
    }

    fn off_the_node(&self, finding: Finding, pod: &Pod, target: &str) -> Finding {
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
            .fixes(self.estate.allow_moves(namespace, &pod.meta))
    }

    fn sharing_node(&self, subject: &Subject, crowd: &[&Replica], severity: Severity) -> Finding {
        let last = crowd[crowd.len() - 1];
        let (pod, node) = (&last.pod.meta, last.node().unwrap_or_default());
        let loss = match severity {
            Severity::Critical => "destroys every Ready copy",
            _ => "takes them at once",
        };
        let message = format!(
            "{} have their disks on node {node}, whose loss {loss}; a pod anti-affinity on {} keeps them apart",
            names(crowd),
            keys::HOSTNAME
        );
        (subject.finding(severity, "CopiesShareNode", local_size(crowd), message))
            .fix(
                "To move one to another node",
                format!("reseat move {} -n {}", pod.name, pod.namespace),
            )
            .fixes(self.estate.allow_moves(&pod.namespace, pod))
    }

    fn sharing_zone(&self, subject: &Subject, all: &[&Replica]) -> Option<Finding> {
        let [_, .., last] = all else {
            return None;
        };
        let zone_of = |replica: &Replica| replica.disks.iter().find_map(|it| it.zone());
        let (zone, pod) = (zone_of(last)?, &last.pod.meta);
        let other = self
            .estate
            .topology
            .values(keys::ZONE)
            .find(|it| *it != zone)?;
        if !all.iter().all(|it| zone_of(it).as_ref() == Some(&zone)) {
            return None;
        }
        let message = format!(
            "{} all have their disks in zone {zone}, although the cluster has other zones",
            names(all)
        );
        let bytes = size_of(all.iter().flat_map(|it| it.disks.iter().copied()));
        let command = format!(
            "reseat move {} --to-zone {other} -n {}",
            pod.name, pod.namespace
        );
        Some(
            (subject.finding(Severity::Warning, "CopiesShareZone", bytes, message))
                .fix("To move one to another zone", command)
                .fixes(self.estate.allow_moves(&pod.namespace, pod)),
        )
    }
}
