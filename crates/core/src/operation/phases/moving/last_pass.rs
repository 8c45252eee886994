//! The pass that counts: the old claims are Terminating, so nothing new can mount them, and every pod
//! that had them has stopped.

use serde_json::json;

use super::passes::{self, State};
use super::{Setback, edit, read_all, setup};
use crate::operation::movers::{self, Blueprint};
use crate::operation::phases::progress::Progress;
use crate::operation::phases::{hand_over, pins};
use crate::operation::subject::Subject;
use crate::operation::targets::Target;
use crate::volume;
use crate::world::views::{Claim, Operation, Pod, View, Volume, quantity};
use crate::world::{Decision, Effect, Kind, Read, Text, Verdict, World};
use reseat_api::mover::End;
use reseat_api::{CopyMode, CopyStatus, Phase, PinnedClaim, Reason, keys};

/// A drain ends when the pod is gone, and the node may be switched off then. So the pod stays,
/// stopped, until its data has left.
pub fn hold_pod(Progress { inputs, operation }: Progress) -> Option<Decision> {
    let spec = &operation.spec;
    let pod: &Pod = inputs
        .world
        .exact(&operation.meta.namespace, &spec.pod, &spec.pod_uid)?;
    let finalizers = [&pod.meta.finalizers[..], &[keys::HAND_OVER.into()]].concat();
    (operation.is_copying() && !pod.meta.deleting && !hand_over::is_held(&pod.meta))
        .then(|| Decision::act(Effect::SetFinalizers(pod.pin(), finalizers)))
}

/// For the pod's reconciler, which also lets go when the operation was removed by force.
pub fn release_pod(world: &World, pod: &Pod) -> Option<Decision> {
    let namespace = &pod.meta.namespace;
    let needs_it =
        |it: &Operation| it.is_copying() && it.phase() == Phase::Removing && it.acts_on(pod);
    let is_needed = || {
        world
            .objects(Kind::Operation, namespace)
            .any(|it| Operation::within(it).is_none_or(needs_it))
    };
    (hand_over::is_held(&pod.meta) && !is_needed()).then(|| {
        Decision::act(hand_over::release(pod)).confirming([Read::all(Kind::Operation, namespace)])
    })
}

/// The pause begins when the pod is told to stop or, if there was none, when one is wanted.
pub fn note_stop(progress: Progress) -> Option<Decision> {
    let (world, operation) = (progress.inputs.world, progress.operation);
    let (namespace, spec) = (&operation.meta.namespace, &operation.spec);
    let copy = operation
        .copy()
        .filter(|it| it.stopped_at.is_none() && operation.is_copying())?;
    let is_down = match copy.mode {
        CopyMode::Unused => {
            crate::owner::of_operation(world, operation).wants(&spec.pod)
                || users(world, operation).next().is_some()
        }
        _ => world
            .exact::<Pod>(namespace, &spec.pod, &spec.pod_uid)
            .is_none_or(|pod| pod.meta.deleting),
    };
    let now = progress.inputs.now;
    is_down.then(|| {
        progress.record(|status| edit(progress, status, |copy| copy.stopped_at = Some(now)))
    })
}

pub fn note_pause(progress: Progress, successor: &Pod) -> Option<Decision> {
    let copy = progress
        .operation
        .copy()
        .filter(|it| it.pause_millis.is_none() && successor.is_ready())?;
    let millis = progress
        .inputs
        .now
        .duration_since(copy.stopped_at?)
        .as_millis()
        .try_into()
        .unwrap_or(0);
    Some(progress.record(|status| edit(progress, status, |copy| copy.pause_millis = Some(millis))))
}

pub fn users<'a>(world: &'a World, operation: &'a Operation) -> impl Iterator<Item = &'a Pod> {
    let claims = operation.status.claims.iter();
    claims.flat_map(|pin| {
        world
            .pods_mounting(&operation.meta.namespace, &Text::from(&pin.name))
            .collect::<Vec<_>>()
    })
}

/// None once the digest is on record.
pub fn copy_last(progress: Progress) -> Option<Decision> {
    let copy = progress
        .operation
        .copy()
        .filter(|_| progress.operation.is_copying())?;
    Some(match next_step(progress, copy) {
        Ok(decision) => decision,
        Err(setback) => {
            hand_over::turn_back(progress, setback.into_verdict()).confirming(read_all(progress))
        }
    })
}

impl Setback {
    pub(super) fn into_verdict(self) -> Verdict {
        match self {
            Self::MoverLost(why) => Verdict::new(Reason::MoverFailed, why),
            Self::Fatal(verdict) => verdict,
        }
    }
}

fn next_step(progress: Progress, copy: &CopyStatus) -> Result<Decision, Setback> {
    let (world, operation) = (progress.inputs.world, progress.operation);
    if copy.last {
        return match passes::follow(progress, copy, None)? {
            State::Busy(decision) | State::Running(decision) => Ok(decision),
            State::Done => {
                Err(Verdict::new(Reason::CopyFailed, "the last pass left no digest").into())
            }
        };
    }
    // The claims are read first: a pod that comes after their deletion cannot mount them.
    let reads = pins::read_pod_and_claims(operation)
        .into_iter()
        .chain([Read::all(Kind::Pod, &operation.meta.namespace)]);
    if let Some(user) = users(world, operation).find(|pod| !pins::has_stopped(pod)) {
        let message = format!(
            "pod {} still uses the old volume, so the last pass cannot start",
            user.meta.name
        );
        return Ok(progress.hold(Verdict::new(Reason::ClaimInUse, message)));
    }
    if copy.mode == CopyMode::Cold
        && let Some(decision) = mount_again(progress, copy)?
    {
        return Ok(decision.confirming(reads));
    }
    for end in End::BOTH {
        if let Err(verdict) = setup::address(progress, end)? {
            return Ok(progress.hold(verdict));
        }
    }
    Ok(passes::order_next(progress, copy, true).confirming(reads))
}

/// No new pod can mount a Terminating claim, so the old volume is lent to a claim of the sender's.
fn mount_again(progress: Progress, copy: &CopyStatus) -> Result<Option<Decision>, Verdict> {
    let (world, operation) = (progress.inputs.world, progress.operation);
    setup::check_source_node(world, copy)?;
    let pins = &operation.status.claims;
    for pin in pins {
        if let Some(effect) = lend(world, operation, pin)? {
            return Ok(Some(
                Decision::act(effect)
                    .confirming(pins::read(operation, pin))
                    .confirming([Read::of(operation)]),
            ));
        }
    }
    Ok(setup::mover(progress, End::Sender).is_none().then(|| {
        let subject = Subject::named(world, &operation.meta.namespace, &operation.spec);
        let target = |pin: &PinnedClaim| {
            Target::new(
                world,
                &Text::from(&pin.name),
                pins::claim(world, operation, pin),
            )
        };
        let targets: Vec<Target> = pins.iter().map(target).collect();
        let blueprint = Blueprint::new(progress.inputs, operation, &subject, copy.as_root);
        setup::create(
            progress,
            End::Sender,
            blueprint.sender(&targets, copy.from.as_deref(), true),
        )
        .confirming(Blueprint::probe(&subject).map(Read::Probe))
    }))
}

fn lend(
    world: &World,
    operation: &Operation,
    pin: &PinnedClaim,
) -> Result<Option<Effect>, Verdict> {
    let (namespace, name) = (
        &operation.meta.namespace,
        Text::from(&movers::source_name(operation, &pin.name)),
    );
    let volume = pin
        .volume
        .as_ref()
        .and_then(|it| world.exact::<Volume>("", &it.name, &it.uid));
    let is_lent = |it: &Volume| it.names(namespace, &name);
    let is_ours =
        |it: &&Volume| it.is_retained() && (is_lent(it) || it.claim_uid() == Some(&pin.uid));
    let Some(volume) = volume.filter(is_ours) else {
        return Err(Verdict::new(
            Reason::CopyFailed,
            format!("the old volume of claim {} was deleted or taken", pin.name),
        ));
    };
    if !is_lent(volume) {
        return Ok(Some(volume::lend(volume, operation, &name)));
    }
    let mut manifest = json!({"metadata": movers::metadata(operation, &name, movers::SOURCE)});
    let rest = json!({
        "apiVersion": Kind::Claim.api_version(),
        "kind": Kind::Claim.name(),
        "spec": {
            "volumeName": volume.meta.name,
            "storageClassName": volume.class,
            "volumeAttributesClassName": volume.attributes_class,
            "accessModes": volume.modes.names(),
            "volumeMode": if volume.block { "Block" } else { "Filesystem" },
            // A quota counts it, and a LimitRange may want no less.
            "resources": {"requests": {"storage": quantity::of_bytes(volume.bytes.min(1 << 30))}},
        },
    });
    json_patch::merge(&mut manifest, &rest);
    let is_missing = movers::find::<Claim>(world, operation, &name).is_none();
    Ok(is_missing.then(|| Effect::CreateClaim {
        namespace: namespace.clone(),
        name,
        manifest,
    }))
}
