//! The PVCs that a successor will have.

use crate::operation::replica::subject::Subject;
use crate::operation::replica::targets::Target;
use crate::operation::request::work::Work;
use crate::placement::{PodClaim, is_static_class};
use crate::world::World;
use crate::world::views::{Claim, Meta, Modes, Pod, Volume, VolumeRequest, quantity};
use reseat_api::{Action, Destination, OperationSpec};

pub struct NextClaim<'t, 'a> {
    pub target: &'t Target<'a>,
    /// With its class named, even if that is the default or none.
    pub claim: Claim,
    /// The node that its PV is to be on.
    pub node: Option<&'t str>,
    pub zone: Option<&'t str>,
    /// Whether reseat creates it, because its owner would create another or none.
    pub is_handed_over: bool,
}

impl<'t, 'a> NextClaim<'t, 'a> {
    pub fn all(work: &'t Work<'a>) -> Vec<Self> {
        let next = |target| {
            Self::of(
                work.inputs.world,
                &work.subject,
                &work.operation.spec,
                target,
            )
        };
        work.targets.iter().map(next).collect()
    }

    pub fn of(
        world: &World,
        subject: &Subject,
        spec: &'t OperationSpec,
        target: &'t Target<'a>,
    ) -> Self {
        let destination = &spec.destination;
        let template = subject.workload.template_of(&subject.replica, &target.name);
        let model = template
            .or(target.claim)
            .map(|pvc| pvc.request.clone())
            .unwrap_or_default();
        let present = target.claim.map(|claim| &claim.request);
        let (request, is_handed_over) = match target.restore.or(target.wiped()) {
            // In a rollback, the PVC gets its previous request.
            Some(volume) if spec.action == Action::Move => {
                let kept = for_kept(world, volume, present.unwrap_or(&model));
                let bytes = present.map_or(kept.bytes, |request| request.bytes.min(volume.bytes));
                (VolumeRequest { bytes, ..kept }, true)
            }
            Some(volume) => (for_kept(world, volume, present.unwrap_or(&model)), true),
            None if spec.action == Action::Move => (
                for_copy(destination, target, present.unwrap_or(&model)),
                true,
            ),
            None => {
                let asked = destination.size_of(&target.name).and_then(quantity::bytes);
                // A PVC that was expanded must not come back too small for its data.
                let bytes =
                    asked.unwrap_or(model.bytes.max(present.map_or(0, |request| request.bytes)));
                let usual = (model.class.clone())
                    .or_else(|| Some(world.default_class()?.meta.name.clone()))
                    .unwrap_or_default();
                let class = destination
                    .class_of(&target.name)
                    .map_or(usual.clone(), Into::into);
                let workload = &subject.workload;
                let is_handed_over = !destination.is_empty()
                    || target.is_held_for_hooks && workload.keeps_names()
                    || bytes != model.bytes
                    || !workload.creates_claims() && workload.wants(&subject.replica);
                // reseat takes a data source from a StatefulSet's template only.
                let has_source = !is_handed_over || workload.templates().is_some();
                let request = VolumeRequest {
                    bytes,
                    // It may belong to the other class's driver.
                    attributes_class: model.attributes_class.clone().filter(|_| class == usual),
                    // It was written for the other class's PVs.
                    selector: model.selector.clone().filter(|_| class == usual),
                    class: Some(class),
                    source: model.source.clone().filter(|_| has_source),
                    ..model
                };
                (request, is_handed_over)
            }
        };
        let meta = Meta {
            namespace: subject.namespace.clone(),
            name: target.name.clone(),
            ..Meta::default()
        };
        Self {
            target,
            claim: Claim {
                meta,
                request,
                volume: target.chosen().map(|pv| pv.meta.name.clone()),
            },
            node: destination
                .node
                .as_deref()
                .filter(|_| target.chosen().is_none()),
            zone: destination
                .zone
                .as_deref()
                .filter(|_| target.chosen().is_none()),
            is_handed_over,
        }
    }

    pub fn class(&self) -> &str {
        self.claim.request.class_name()
    }

    /// Whether its node or its PV is already chosen.
    pub fn has_fixed_place(&self) -> bool {
        self.node.is_some() || self.target.chosen().is_some()
    }

    pub fn to_place(&self) -> PodClaim<'_> {
        PodClaim {
            claim: &self.claim,
            volume: self.target.chosen(),
            node: self.node,
            zone: self.zone,
        }
    }

    /// The bound PVCs of `pod` that the operation leaves unchanged, followed by `next`.
    pub fn with_unchanged<'c>(
        world: &'c World,
        subject: &Subject,
        pod: &Pod,
        next: &'c [Self],
    ) -> Vec<PodClaim<'c>> {
        let unchanged = (pod.claims.iter())
            .filter(|name| next.iter().all(|pvc| pvc.target.name != **name))
            .filter_map(|name| world.get(&subject.namespace, name))
            .map(|pvc| PodClaim::new(pvc, world.volume_of(pvc)))
            .filter(|pvc| pvc.volume.is_some());
        unchanged.chain(next.iter().map(Self::to_place)).collect()
    }
}

/// A move changes only what was asked for, whatever the template says.
fn for_copy(destination: &Destination, target: &Target, present: &VolumeRequest) -> VolumeRequest {
    let old_class = target
        .volume
        .map(|pv| pv.class.clone())
        .or(present.class.clone())
        .unwrap_or_default();
    let class = destination
        .class_of(&target.name)
        .map_or(old_class.clone(), Into::into);
    // A block volume is copied whole, and may be larger than its PVC.
    let least = target.volume.filter(|pv| pv.block).map_or(0, |pv| pv.bytes);
    let asked = destination.size_of(&target.name).and_then(quantity::bytes);
    VolumeRequest {
        bytes: asked.unwrap_or(present.bytes.max(least)),
        attributes_class: present
            .attributes_class
            .clone()
            .filter(|_| class == old_class),
        selector: present.selector.clone().filter(|_| class == old_class),
        class: Some(class),
        source: None,
        ..present.clone()
    }
}

/// A request that binds to exactly this PV, whatever the template has become.
fn for_kept(world: &World, volume: &Volume, present: &VolumeRequest) -> VolumeRequest {
    VolumeRequest {
        class: Some(volume.class.clone()),
        // A static disk is often larger than its PVC, and that is no expansion.
        bytes: if is_static_class(world, &volume.class) && present.bytes > 0 {
            volume.bytes.min(present.bytes)
        } else {
            volume.bytes
        },
        modes: if present.modes != Modes::default() && volume.modes.include(present.modes) {
            present.modes
        } else {
            volume.modes
        },
        block: volume.block,
        attributes_class: volume.attributes_class.clone(),
        ..VolumeRequest::default()
    }
}
