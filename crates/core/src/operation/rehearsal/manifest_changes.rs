//! A PVC's spec is immutable, so after a move its old manifest may no longer apply.

use std::cell::OnceCell;

use serde::Serialize;

use super::NextClaim;
use crate::operation::request::work::Work;
use crate::world::views::{Claim, Meta, Operation, VolumeRequest};
use crate::world::{Inputs, Probe, Text, World};
use reseat_api::keys;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ManifestChange {
    pub namespace: Text,
    /// Set if `claim` is one of this StatefulSet's claim templates.
    pub stateful_set: Option<Text>,
    pub claim: Text,
    /// Lines of its `spec`, each after `-` or `+` as in a diff.
    pub lines: Vec<String>,
}

impl ManifestChange {
    pub fn of_template(set: &Meta, old: &Claim, new: &Claim) -> Self {
        Self {
            namespace: set.namespace.clone(),
            stateful_set: Some(set.name.clone()),
            claim: old.meta.name.clone(),
            lines: lines(old, &new.request, &new.size, false),
        }
    }
}

pub fn manifest_changes(inputs: Inputs, operation: &Operation) -> Vec<ManifestChange> {
    let defaults = OnceCell::new();
    let Ok(work) = Work::gather(inputs, operation, &defaults) else {
        return Vec::new();
    };
    let subject = &work.subject;
    let change = |next: &NextClaim| {
        let (old, name) = (next.target.claim?, &next.target.name);
        let has_manifest = next.is_handed_over
            && subject
                .workload
                .template_of(&subject.replica, name)
                .is_none();
        let mut new = VolumeRequest {
            bytes: next.bytes(),
            ..next.claim.request.clone()
        };
        if next.target.chosen().is_some() || operation.is_move() {
            (new.selector, new.source) = (old.request.selector.clone(), old.request.source.clone());
        }
        let lines = lines(
            old,
            &new,
            &next.claim.size,
            names_its_volume(inputs.world, old),
        );
        (has_manifest && !lines.is_empty()).then(|| ManifestChange {
            namespace: subject.namespace.clone(),
            stateful_set: None,
            claim: name.clone(),
            lines,
        })
    };
    NextClaim::all(&work).iter().filter_map(change).collect()
}

/// Whether a person set `volumeName`, and not the volume binder or an earlier hand-over.
fn names_its_volume(world: &World, claim: &Claim) -> bool {
    let manifest = world.manifest(&Probe::manifest(claim));
    let entries = manifest.and_then(|pvc| pvc["metadata"]["managedFields"].as_array());
    entries.into_iter().flatten().any(|entry| {
        entry["fieldsV1"]["f:spec"]["f:volumeName"].is_object()
            && !matches!(
                entry["manager"].as_str(),
                Some("kube-controller-manager" | keys::MANAGER)
            )
    })
}

fn lines(claim: &Claim, new: &VolumeRequest, size: &str, is_volume_named: bool) -> Vec<String> {
    let old = &claim.request;
    let is_resized = old.bytes != new.bytes;
    let text = |value: &Option<Text>| value.as_ref().map(ToString::to_string);
    let block = |is_there: bool| is_there.then(|| "...".to_owned());
    let fields = [
        ("storageClassName", text(&old.class), text(&new.class)),
        (
            "volumeAttributesClassName",
            text(&old.attributes_class),
            text(&new.attributes_class),
        ),
        (
            "resources.requests.storage",
            is_resized.then(|| claim.size.to_string()),
            is_resized.then(|| size.into()),
        ),
        (
            "accessModes",
            Some(format!("[{}]", old.modes.names().join(", "))),
            Some(format!("[{}]", new.modes.names().join(", "))),
        ),
        (
            "selector",
            block(old.selector.is_some()),
            block(new.selector.is_some()),
        ),
        (
            "dataSource",
            block(old.source.is_some()),
            block(new.source.is_some()),
        ),
        (
            "volumeName",
            text(&claim.volume).filter(|_| is_volume_named),
            None,
        ),
    ];
    let changed = fields.into_iter().filter(|(_, old, new)| old != new);
    changed
        .flat_map(|(field, old, new)| {
            [("-", old), ("+", new)]
                .map(|(sign, value)| Some(format!("{sign} {field}: {}", value?)))
        })
        .flatten()
        .collect()
}
