//! How a successor will differ from the replica as it is, in sentences for a plan.

use std::cell::OnceCell;

use serde_json::Value;

use super::NextClaim;
use crate::operation::request::work::Work;
use crate::operation::storage::Declaration;
use crate::world::views::{Class, Operation, Variable};
use crate::world::words::listing;
use crate::world::{Inputs, Probe, Text, words};

pub fn differences(inputs: Inputs, operation: &Operation) -> Vec<String> {
    let defaults = OnceCell::new();
    let Ok(work) = Work::gather(inputs, operation, &defaults) else {
        return Vec::new();
    };
    let claims = NextClaim::all(&work);
    let claims = claims.iter().flat_map(|next| of_claim(&work, next));
    let subject = &work.subject;
    let is_left_out = |name: &&Text| {
        subject.claim(name).is_none() && work.targets.iter().all(|target| target.name != **name)
    };
    let left_out = (subject.claims.iter().filter(is_left_out)).map(|name| format!("claim {name} does not exist and is not restored, so it starts EMPTY; --volume puts one back"));
    claims
        .chain(left_out)
        .chain(destination(&work))
        .chain(
            work.operation
                .is_move()
                .then(|| super::mode::why_cold(&work))
                .flatten(),
        )
        .chain(of_pod(&work).into_iter().flatten())
        .collect()
}

/// Where a move that names no node puts its PVs.
fn destination(work: &Work) -> Option<String> {
    let spec = &work.operation.spec;
    let is_open = work.operation.is_move() && spec.destination.node.is_none();
    let is_known = !work.inputs.world.is_blind_to_nodes;
    let mut nodes = (is_open && is_known).then(|| super::nodes(work))?;
    let spares = super::search::place(work, &NextClaim::with_other_claims(work)).ok()?;
    let chosen = super::first_record(work).to;
    nodes.retain(|node| chosen.as_ref().is_none_or(|name| node.meta.name == *name));
    nodes.sort_by_key(|node| &node.meta.name);
    nodes.retain(|node| spares.iter().all(|(_, pv)| pv.is_reachable_from(node)));
    let names = listing(nodes.iter().map(|node| &*node.meta.name));
    let place = match nodes.len() {
        0 => "a node that an autoscaler has yet to add".into(),
        1 => format!("node {names}"),
        _ => format!("the node that the scheduler chooses of {names}"),
    };
    Some(format!("the data of {} goes to {place}", spec.subject()))
}

/// None unless the successor comes from another template.
pub(super) fn of_pod(work: &Work) -> Option<Vec<String>> {
    let (world, subject, replica) = (work.inputs.world, &work.subject, &work.subject.replica);
    let (pod, templates) = (subject.pod.zip(subject.workload.templates()))
        .filter(|(pod, templates)| templates.changes(pod) && subject.workload.wants(replica))?;
    let (old, new) =
        (world.manifest(&Probe::manifest(pod))).zip(templates.pod_manifest(world, replica))?;
    let changed = images(&new).filter_map(|(name, image)| {
        let (_, was) = images(old).find(|(other, was)| *other == name && *was != image)?;
        Some(format!(
            "container {name} of {replica} runs {image} instead of {was}"
        ))
    });
    let told: Vec<String> = changed.collect();
    Some(match told.is_empty() {
        true => vec![format!("pod {replica} is made from a newer template")],
        false => told,
    })
}

fn of_claim(work: &Work, next: &NextClaim) -> Vec<String> {
    let (name, new) = (&next.target.name, &next.claim.request);
    let mut told = Vec::new();
    if let Some(old) = next.target.claim.map(|claim| &claim.request) {
        let template = work
            .subject
            .workload
            .template_of(&work.subject.replica, name);
        let (size, class) = (
            words::size_as_asked(next.bytes(), work.operation.spec.destination.size_of(name)),
            old.class.as_deref().unwrap_or_default(),
        );
        match template.map(|pvc| pvc.request.bytes) {
            _ if old.bytes != next.bytes() => told.push(format!(
                "claim {name} has {size} instead of {}",
                words::size(old.bytes)
            )),
            Some(usual) if usual < next.bytes() => told.push(format!(
                "claim {name} keeps its {size}, though its template has {}; --size chooses another",
                words::size(usual)
            )),
            _ => {}
        }
        if next.bytes() < new.bytes {
            told.push(format!(
                "claim {name} gets a volume of at least {}, like its old one; --size chooses another",
                words::size(new.bytes)
            ));
        }
        if old.modes != new.modes {
            let [new, old] = [new, old].map(|request| request.modes.names().join(", "));
            told.push(format!("claim {name} is {new} instead of {old}"));
        }
        if class != next.class() {
            told.push(format!(
                "claim {name} has the class {:?} instead of {class:?}",
                next.class()
            ));
        }
        if old.attributes_class != new.attributes_class {
            let [new, old] =
                [new, old].map(|request| request.attributes_class.as_deref().unwrap_or_default());
            told.push(format!(
                "claim {name} has the VolumeAttributesClass {new:?} instead of {old:?}"
            ));
        }
    }
    let (declaration, destination) = (
        Declaration::in_force(&work.subject, name),
        &work.operation.spec.destination,
    );
    let is_chosen = next.target.restore.is_some()
        || destination
            .class_of(name)
            .or(destination.size_of(name))
            .is_some();
    if is_chosen && !declaration.allows(next.class(), new.bytes) {
        told.push(format!(
            "claim {name} will not have the class or size that policy {} declares; reseat leaves it that way until spec.storage changes",
            work.policy.meta.name
        ));
    }
    let class =
        (work.inputs.world.get::<Class>("", next.class())).filter(|_| work.operation.is_move());
    if let Some((parameter, pattern)) = class.and_then(Class::shared_folder_pattern)
        && Variable::ClaimName.is_in(pattern)
    {
        told.push(format!(
            "the new folder of claim {name} is named after a staging PVC, and not after the claim ({parameter}: {pattern})"
        ));
    }
    told.extend(
        (next.node.as_ref()).map(|node| format!("claim {name} gets its volume on node {node}")),
    );
    told.extend(
        (new.source.iter())
            .map(|source| format!("claim {name} is not empty: it is filled from {source}")),
    );
    told
}

fn images(pod: &Value) -> impl Iterator<Item = (&str, &str)> {
    let lists = ["initContainers", "containers"].map(|list| pod["spec"][list].as_array());
    let containers = lists.into_iter().flatten().flatten();
    containers
        .filter_map(|container| Some((container["name"].as_str()?, container["image"].as_str()?)))
}
