//! The PVCs that a successor will have.

use super::sources;
use crate::operation::replica::subject::Subject;
use crate::operation::replica::targets::Target;
use crate::operation::request::work::Work;
use crate::operation::storage::for_new_claim;
use crate::placement::{PodClaim, is_static_class};
use crate::world::views::{Claim, Meta, Modes, Pod, Volume, VolumeRequest, quantity};
use crate::world::{Text, World};
use reseat_api::{Action, Destination, OperationSpec, keys};

pub struct NextClaim<'t, 'a> {
    pub target: &'t Target<'a>,
    /// With its class named, even if that is the default or none. Its `request` is what its PV must
    /// satisfy, which for a copy can be more than its `size`.
    pub claim: Claim,
    /// The node that its PV is to be on.
    pub node: Option<Text>,
    pub zone: Option<&'t str>,
    /// Whether reseat creates it, because its owner would create another or none.
    pub is_handed_over: bool,
}

impl<'t, 'a> NextClaim<'t, 'a> {
    /// Those that take the place of the operation's PVCs.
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

    /// The same, followed by the successor's other PVCs that need a volume.
    pub fn with_other_claims(work: &'t Work<'a>) -> Vec<Self> {
        let (world, subject) = (work.inputs.world, &work.subject);
        let other = |target: &'t Target<'a>| {
            let template = subject.workload.template_of(&subject.replica, &target.name);
            let model = target.template.as_ref().or(target.claim).or(template)?;
            let mut request = match target.claim {
                Some(_) => model.request.clone(),
                None => for_new_claim(world, subject, &target.name, &model.request),
            };
            request.class = Some(class_or_default(world, &request));
            let size = spelled(request.bytes, [&*model.size].into_iter());
            Some(Self {
                node: sources::node(world, &subject.namespace, &request),
                ..Self::new(subject, target, request, size)
            })
        };
        let mut all = Self::all(work);
        all.extend(work.other_claims.iter().filter_map(other));
        all
    }

    fn new(subject: &Subject, target: &'t Target<'a>, request: VolumeRequest, size: Text) -> Self {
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
                size,
                volume: target.chosen().map(|pv| pv.meta.name.clone()),
                ..Claim::default()
            },
            node: None,
            zone: None,
            is_handed_over: false,
        }
    }

    pub fn of(
        world: &World,
        subject: &Subject,
        spec: &'t OperationSpec,
        target: &'t Target<'a>,
    ) -> Self {
        let (destination, workload) = (&spec.destination, &subject.workload);
        let template = workload.template_of(&subject.replica, &target.name);
        let request_of =
            |pvc: Option<&Claim>| pvc.map(|pvc| pvc.request.clone()).unwrap_or_default();
        let (model, present) = (
            request_of(template.or(target.claim)),
            request_of(target.claim.or(template)),
        );
        let asked = destination.size_of(&target.name);
        let is_empty = target.restore.or(target.wiped()).is_none() && spec.action != Action::Move;
        let mut request = match target.restore.or(target.wiped()) {
            // In a rollback, the PVC gets its previous request.
            Some(volume) if spec.action == Action::Move && target.claim.is_some() => {
                VolumeRequest {
                    bytes: present.bytes.min(volume.bytes),
                    ..for_kept(world, volume, &present)
                }
            }
            Some(volume) => for_kept(world, volume, &present),
            None if is_empty => for_empty(
                world,
                destination,
                target,
                &for_new_claim(world, subject, &target.name, &model),
            ),
            None => for_copy(destination, target, &present),
        };
        let size = match target
            .claim
            .filter(|_| spec.action == Action::Move && target.restore.is_none())
        {
            Some(old) if asked.is_none() && !old.size.is_empty() => old.size.clone(),
            _ => {
                let before = (target.restore).and_then(|pv| Some(pv.replaced()?.request()?.size));
                let others = target
                    .claim
                    .into_iter()
                    .chain(template)
                    .map(|pvc| &*pvc.size);
                spelled(
                    request.bytes,
                    asked.into_iter().chain(before.as_deref()).chain(others),
                )
            }
        };
        // A pod that names its node gets no volume from the scheduler, and a clone must be near its source.
        let required_node = (workload.templates().is_some() || !is_empty)
            .then(|| subject.pod_to_place().placement.node_name.clone())
            .flatten()
            .or_else(|| {
                let is_checked =
                    is_empty && template.is_some() && !spec.approves(keys::PAST_REHEARSAL);
                is_checked.then(|| sources::node(world, &subject.namespace, &request))?
            });
        let is_handed_over = !is_empty
            || !destination.is_empty()
            || required_node.is_some()
            || target.is_held_for_hooks && workload.keeps_names()
            || request.bytes != model.bytes
            || request.class != Some(class_or_default(world, &model))
            || !workload.creates_claims() && workload.wants(&subject.replica);
        // reseat takes a data source from a StatefulSet's template only.
        if is_handed_over && workload.templates().is_none() {
            request.source = None;
        }
        let is_open = target.chosen().is_none();
        Self {
            node: (destination.node.as_ref().map(Text::from).or(required_node)).filter(|_| is_open),
            zone: destination.zone.as_deref().filter(|_| is_open),
            is_handed_over,
            ..Self::new(subject, target, request, size)
        }
    }

    /// What the PVC itself requests.
    pub fn bytes(&self) -> u64 {
        quantity::bytes(&self.claim.size).unwrap_or(self.claim.request.bytes)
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
            node: self.node.as_deref(),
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

/// A manifest conflicts with a PVC that spells the same size differently, so a known spelling is kept.
fn spelled<'s>(bytes: u64, mut known: impl Iterator<Item = &'s str>) -> Text {
    (known.find(|size| quantity::bytes(size) == Some(bytes)))
        .map_or_else(|| Text::from(&quantity::of_bytes(bytes)), Text::from)
}

fn class_or_default(world: &World, request: &VolumeRequest) -> Text {
    let default = || Some(world.default_class()?.meta.name.clone());
    request.class.clone().or_else(default).unwrap_or_default()
}

fn for_empty(
    world: &World,
    destination: &Destination,
    target: &Target,
    model: &VolumeRequest,
) -> VolumeRequest {
    let asked = destination.size_of(&target.name).and_then(quantity::bytes);
    let usual = class_or_default(world, model);
    let class = (destination.class_of(&target.name)).map_or(usual.clone(), Into::into);
    VolumeRequest {
        // A PVC that was expanded must not come back too small for its data.
        bytes: asked.unwrap_or(
            model
                .bytes
                .max(target.claim.map_or(0, |pvc| pvc.request.bytes)),
        ),
        // It may belong to the other class's driver.
        attributes_class: model.attributes_class.clone().filter(|_| class == usual),
        // It was written for the other class's PVs.
        selector: model.selector.clone().filter(|_| class == usual),
        class: Some(class),
        ..model.clone()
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
    // The application can fill the whole PV, however little its PVC requests.
    let least = target.volume.map_or(0, |pv| pv.bytes);
    let asked = destination.size_of(&target.name).and_then(quantity::bytes);
    VolumeRequest {
        bytes: asked.unwrap_or(present.bytes.max(least)),
        attributes_class: present
            .attributes_class
            .clone()
            .filter(|_| class == old_class),
        selector: present.selector.clone().filter(|_| class == old_class),
        class: Some(class),
        modes: destination.access_mode.map_or(present.modes, Modes::from),
        source: None,
        ..present.clone()
    }
}

/// A request that binds to exactly this PV, whatever the template has become. It is that of the PV's last
/// PVC, where that is on record.
fn for_kept(world: &World, volume: &Volume, present: &VolumeRequest) -> VolumeRequest {
    let before = volume.replaced().and_then(|replaced| replaced.request());
    let bytes = before
        .as_ref()
        .and_then(|before| quantity::bytes(&before.size));
    let modes = before.map_or(present.modes, |before| before.access_modes.into());
    // A static disk is often larger than its PVC, and that is no expansion.
    let is_static = is_static_class(world, &volume.class) && present.bytes > 0;
    VolumeRequest {
        class: Some(volume.class.clone()),
        bytes: (bytes.or(is_static.then_some(present.bytes)))
            .map_or(volume.bytes, |bytes| bytes.min(volume.bytes)),
        modes: match modes != Modes::default() && volume.modes.include(modes) {
            true => modes,
            false => volume.modes,
        },
        block: volume.block,
        attributes_class: volume.attributes_class.clone(),
        ..VolumeRequest::default()
    }
}
