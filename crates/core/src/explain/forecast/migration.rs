//! The requests that make each PVC of a StatefulSet match its template.

use std::collections::BTreeMap;

use crate::operation::storage::{Method, cheapest_method};
use crate::world::World;
use crate::world::views::{Claim, Pod, StatefulSet, VolumeRequest, quantity};
use reseat_api::{Action, OperationSpec};

pub struct Migration<'a> {
    /// The volumeClaimTemplates to migrate. Empty means all.
    pub templates: &'a [String],
    /// Move or Replace.
    pub action: Action,
    /// Whether to shrink a PVC that is larger than its template.
    pub shrinks: bool,
    /// The size that was given. Otherwise it comes from the template.
    pub size: Option<&'a str>,
    /// Only the PVCs of this class.
    pub from_class: Option<&'a str>,
}

impl Migration<'_> {
    /// Returns a request for each replica that needs one, including scaled-down replicas, and a
    /// message for each skipped PVC.
    pub fn requests(&self, world: &World, set: &StatefulSet) -> (Vec<OperationSpec>, Vec<String>) {
        let (mut specs, mut skipped) = (BTreeMap::new(), Vec::new());
        for claim in world.all::<Claim>(&set.meta.namespace).filter(|pvc| {
            !pvc.meta.deleting
                && self
                    .from_class
                    .is_none_or(|class| pvc.request.class_name() == class)
        }) {
            let name = claim.meta.name.to_string();
            let Some((ordinal, template)) = self.template_of(set, &name) else {
                continue;
            };
            let (pod, wanted) = (set.pod_name(ordinal), self.wanted(claim, template));
            let method = cheapest_method(world, claim, &wanted);
            let is_kept = claim.meta.has_keep()
                || world
                    .get::<Pod>(&set.meta.namespace, &pod)
                    .is_some_and(|pod| pod.meta.has_keep());
            match method {
                Method::Fits => continue,
                _ if is_kept => skipped.push(format!("claim {name} or its pod has the annotation reseat.dev/keep")),
                _ if claim.volume.is_none() && self.action == Action::Move => skipped.push(format!(
                    "claim {name} has no volume, so there is nothing to move; delete it and its pod, and the StatefulSet recreates them"
                )),
                _ => {
                    let spec = specs.entry(ordinal).or_insert_with(|| OperationSpec::new(Action::Expand, &pod, ""));
                    self.add(spec, claim, method, &wanted);
                }
            }
        }
        (specs.into_values().collect(), skipped)
    }

    fn template_of<'s>(&self, set: &'s StatefulSet, claim: &str) -> Option<(u32, &'s Claim)> {
        let (ordinal, template) = set.template_of_claim(claim)?;
        let is_selected = self.templates.is_empty()
            || self
                .templates
                .iter()
                .any(|name| template.meta.name == *name);
        is_selected.then_some((ordinal, template))
    }

    /// A template without a class accepts any class, because the default may have changed.
    fn wanted(&self, claim: &Claim, template: &Claim) -> VolumeRequest {
        let (present, template) = (&claim.request, &template.request);
        VolumeRequest {
            class: template.class.clone().or(present.class.clone()),
            bytes: if self.shrinks {
                template.bytes
            } else {
                template.bytes.max(present.bytes)
            },
            ..present.clone()
        }
    }

    fn add(&self, spec: &mut OperationSpec, claim: &Claim, method: Method, wanted: &VolumeRequest) {
        let size = (self.size).map_or_else(|| quantity::of_bytes(wanted.bytes), String::from);
        // Without a size, a copy is as large as the old PV.
        let is_sized = method == Method::Expand
            || self.size.is_some()
            || self.action != Action::Move
            || wanted.bytes != claim.request.bytes;
        method.add_to(
            spec,
            claim,
            wanted.class.as_deref(),
            is_sized.then_some(size),
        );
        if method == Method::NewVolume {
            spec.action = self.action;
        }
    }
}
