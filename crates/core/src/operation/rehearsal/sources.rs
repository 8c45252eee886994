//! The data source that a successor's PVC is filled from: a PVC to clone, or a VolumeSnapshot.

use serde_json::Value;

use super::NextClaim;
use crate::operation::request::work::Work;
use crate::world::views::{Claim, Host, VolumeRequest};
use crate::world::{Probe, Reply, Text, Verdict, World};
use reseat_api::Reason;

enum Source<'a> {
    Claim(&'a str),
    Snapshot(Probe),
}

/// None for a volume populator, or a source in another namespace.
fn source<'a>(namespace: &Text, request: &'a VolumeRequest) -> Option<Source<'a>> {
    let (kind, name) = request.source.as_ref()?.split_once(' ')?;
    match kind {
        _ if name.contains('/') => None,
        "PersistentVolumeClaim" => Some(Source::Claim(name)),
        "VolumeSnapshot" => Some(Source::Snapshot(Probe::get(
            "snapshot.storage.k8s.io/v1",
            "volumesnapshots",
            namespace,
            name,
        ))),
        _ => None,
    }
}

/// The node that has the source's data, if it is on one. A driver can fill a volume only there.
fn host<'a>(world: &'a World, namespace: &Text, request: &VolumeRequest) -> Option<&'a Host> {
    let claim: &Claim = match source(namespace, request)? {
        Source::Claim(name) => world.get(namespace, name)?,
        Source::Snapshot(probe) => {
            let snapshot: &Value = world.manifest(&probe)?;
            let taken_at = snapshot["metadata"]["creationTimestamp"]
                .as_str()?
                .parse()
                .ok()?;
            let name = snapshot["spec"]["source"]["persistentVolumeClaimName"].as_str()?;
            world
                .get(namespace, name)
                .filter(|pvc: &&Claim| pvc.meta.created <= taken_at)?
        }
    };
    world.volume_of(claim)?.host.as_ref()
}

pub fn node(world: &World, namespace: &Text, request: &VolumeRequest) -> Option<Text> {
    let host = host(world, namespace, request)?;
    Some((world.node_at(host)).map_or(host.value.clone(), |node| node.meta.name.clone()))
}

pub fn check(work: &Work, next: &NextClaim) -> Result<(), Verdict> {
    let (world, namespace, request) = (
        work.inputs.world,
        &work.subject.namespace,
        &next.claim.request,
    );
    // Any other owner gives the successor's PVC a data source of its own choice.
    let is_replaced = work
        .targets
        .iter()
        .any(|target| target.name == next.target.name);
    if is_replaced && work.subject.workload.templates().is_none() {
        return Ok(());
    }
    let problem = match source(namespace, request) {
        None => return Ok(()),
        Some(Source::Claim(name)) => match world.get::<Claim>(namespace, name) {
            None => Some("does not exist"),
            Some(_) if work.targets.iter().any(|target| target.name == name) => {
                Some("is replaced too")
            }
            Some(pvc) if pvc.meta.deleting => Some("is being deleted"),
            Some(pvc) => pvc.volume.is_none().then_some("is not bound"),
        },
        Some(Source::Snapshot(probe)) => {
            work.inputs.ask_again(&probe);
            match work.inputs.reply(&probe) {
                Some(Reply::Passed) => Some("does not exist"),
                Some(Reply::Manifest(snapshot))
                    if snapshot["metadata"]["deletionTimestamp"].is_string() =>
                {
                    Some("is being deleted")
                }
                Some(Reply::Manifest(snapshot)) if snapshot["status"]["readyToUse"] != true => {
                    Some("is not ready to use")
                }
                _ => None,
            }
        }
    };
    let (name, source) = (
        &next.target.name,
        request.source.as_deref().unwrap_or_default(),
    );
    if let Some(problem) = problem {
        let message = format!(
            "the new claim {name} could not be filled: its data source, {source}, {problem}"
        );
        return Err(Verdict::new(Reason::RehearsalFailed, message));
    }
    match node(world, namespace, request)
        .filter(|node| next.node.as_ref().is_some_and(|chosen| chosen != node))
    {
        None => Ok(()),
        Some(node) => {
            let message =
                format!("the new claim {name} can be filled from {source} only on node {node}");
            Err(Verdict::new(Reason::NoNodeForSuccessor, message))
        }
    }
}
