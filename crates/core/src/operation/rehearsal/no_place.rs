//! The verdicts for a successor that has no node, no room or no spare PV.

use std::collections::BTreeMap;

use super::{NextClaim, kept_spares};
use crate::operation::request::host_paths;
use crate::operation::request::work::Work;
use crate::placement::{Candidate, PodClaim};
use crate::world::Verdict;
use crate::world::views::{Class, Node, Operation, Volume};
use crate::world::words::{self, listing};
use reseat_api::{Action, Reason};

pub fn no_node(why: String) -> Verdict {
    let message = format!("no node would take the successor with its volumes: {why}");
    Verdict::new(Reason::NoNodeForSuccessor, message)
}

pub fn why_no_node(candidates: &[Candidate], claims: &[PodClaim]) -> String {
    if candidates.is_empty() {
        return conflicting_claims(claims);
    }
    let mut causes: BTreeMap<&str, (&str, &str)> = BTreeMap::new();
    for (node, refusal) in candidates {
        // A count of the other nodes would change whenever a node is added or removed.
        (causes.entry(refusal.unwrap_or_default()))
            .and_modify(|(_, others)| *others = ", like others,")
            .or_insert((&node.meta.name, ""));
    }
    let describe = |(cause, (node, others))| format!("node {node}{others} {cause}");
    Vec::from_iter(causes.into_iter().map(describe)).join("; ")
}

fn conflicting_claims(claims: &[PodClaim]) -> String {
    let bound = claims.iter().filter_map(|pvc| {
        let (reference, host) = (pvc.volume?.claim_ref.as_ref()?, pvc.volume?.host.as_ref()?);
        Some(format!("claim {} on node {}", reference.name, host.value))
    });
    let new = claims.iter().filter(|pvc| pvc.volume.is_none()).map(|pvc| {
        let name = &pvc.claim.meta.name;
        match (pvc.node, pvc.zone) {
            (Some(node), _) => format!("claim {name} on node {node}"),
            (_, Some(zone)) => format!("claim {name} in zone {zone}"),
            _ => format!("claim {name} of class {:?}", pvc.claim.request.class_name()),
        }
    });
    let claims = listing(bound.chain(new));
    format!("it would have {claims}, and no node serves that")
}

pub fn no_capacity(next: &[NextClaim]) -> Verdict {
    let message = format!(
        "by its CSIStorageCapacity, no node that could run the successor has room for {} while the old volumes are kept; free some space",
        listing(next.iter().map(describe))
    );
    Verdict::new(Reason::NoCapacity, message)
}

fn describe(pvc: &NextClaim) -> String {
    let size = words::size(pvc.claim.request.bytes);
    format!("{} ({size} of class {:?})", pvc.target.name, pvc.class())
}

/// `rival` is the operation that takes the last spare PVs.
pub fn no_spare(
    work: &Work,
    next: &[NextClaim],
    nodes: &[&Node],
    why_no_node: Option<String>,
    rival: Option<&Operation>,
) -> Verdict {
    let (world, spec) = (work.inputs.world, &work.operation.spec);
    let unserved = || next.iter().filter(|pvc| pvc.to_place().needs_spare(world));
    let lacks_class = |pvc: &&NextClaim| {
        let class = pvc.class();
        // A pool of manually created PVs needs no StorageClass object.
        let is_pool = world.all::<Volume>("").any(|pv| pv.class == class)
            && (pvc.target.volume).is_none_or(|old| old.class == class && old.path.is_some());
        world.get::<Class>("", class).is_none() && !is_pool
    };
    if let Some(pvc) = unserved().find(lacks_class) {
        let problem = match pvc.class() {
            "" => "name no StorageClass, and the cluster has no default; set one".into(),
            class => format!("ask for StorageClass {class}, which does not exist; create it"),
        };
        let message = format!("the new claim {} would {problem}", pvc.target.name);
        return Verdict::new(Reason::NoStorageClass, message);
    }
    let mut matching =
        (world.all::<Volume>("")).filter(|pv| unserved().any(|pvc| pv.serves(&pvc.claim)));
    if let Some(unusable) = matching.find_map(|pv| host_paths::check_target(work, pv).err()) {
        return unusable;
    }
    let cause = match (why_no_node, rival) {
        (Some(why), _) => format!(": {why}"),
        (_, Some(rival)) if rival.meta.namespace == work.subject.namespace => {
            format!(" once operation {} has taken its spares", rival.meta.name)
        }
        (_, Some(_)) => " once an operation in another namespace has taken its spares".into(),
        _ => String::new(),
    };
    let is_local = |pvc: &NextClaim| pvc.target.volume.is_some_and(|old| old.path.is_some());
    let may_reuse = spec.action == Action::Replace
        && spec.destination.is_empty()
        && !spec.trigger.is_automatic();
    let in_place = match may_reuse && next.iter().all(is_local) {
        true => ", or ask with --in-place to wipe and reuse the old one",
        false => "",
    };
    let smaller = match unserved().any(|pvc| pvc.bytes() < pvc.claim.request.bytes) {
        true => ", or accept a smaller one than the old with --size",
        false => "",
    };
    let message = format!(
        "no node that could run the successor has Available volumes for {}{cause}; add a PersistentVolume{in_place}{smaller}{}",
        listing(unserved().map(describe)),
        kept_spares::advice(work, next, nodes, rival.is_some()).unwrap_or_default()
    );
    Verdict::new(Reason::NoSpareVolume, message)
}
