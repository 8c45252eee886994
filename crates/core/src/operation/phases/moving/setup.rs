//! Making the staging claims and the movers, and telling when one of them is stuck or lost.

use std::net::IpAddr;

use super::{Setback, edit};
use crate::operation::host_paths;
use crate::operation::movers::{self, Blueprint};
use crate::operation::phases::hand_over::nudge_scheduler;
use crate::operation::phases::progress::Progress;
use crate::operation::rehearsal::{self, NextClaim};
use crate::operation::work::Work;
use crate::volume;
use crate::world::views::{Claim, Node, Pod, PodPhase, View, Volume};
use crate::world::{Decision, Effect, Kind, Read, Text, Verdict, World};
use reseat_api::mover::End;
use reseat_api::{CopyMode, CopyStatus, Duration, PinnedClaim, Reason};

/// Enough for a new node, an attachment and an image.
pub const PATIENCE: Duration = Duration::seconds(600);
const SCHEDULED_WITHIN: Duration = Duration::seconds(5);
const SUSPECT_AFTER: Duration = Duration::seconds(120);

/// None once the movers that are needed before the commit run, on volumes that are marked as copies.
pub fn prepare(
    progress: Progress,
    work: &Work,
    copy: &CopyStatus,
) -> Result<Option<Decision>, Setback> {
    let (world, operation) = (progress.inputs.world, progress.operation);
    check_target_node(world, copy)?;
    for next in NextClaim::all(work) {
        if let Some(decision) = stage(progress, work, copy, &next)? {
            return Ok(Some(decision));
        }
    }
    // Two receivers must never write to one volume.
    let is_present = |pod: &Pod| {
        End::BOTH
            .iter()
            .any(|end| pod.meta.name == movers::pod_name(operation, *end))
    };
    if let Some(old) = movers::all::<Pod>(world, operation).find(|pod| !is_present(pod)) {
        let message = format!("waiting for the earlier mover {} to stop", old.meta.name);
        return Ok(Some(match old.meta.deleting {
            true => wait(progress, copy, Verdict::new(Reason::MoverPending, message))?,
            false => Decision::act(Effect::Delete(old.pin())).confirming([Read::of(operation)]),
        }));
    }
    let ends = match copy.mode {
        CopyMode::Cold => &[End::Receiver][..],
        CopyMode::Live | CopyMode::Unused => &[End::Receiver, End::Sender],
    };
    // One that goes missing later is a setback, which also puts the pod back into traffic.
    let is_setting_up = !copy.paired && !copy.warm;
    if let Some(end) = ends
        .iter()
        .find(|end| is_setting_up && mover(progress, **end).is_none())
    {
        let blueprint = Blueprint::new(progress.inputs, operation, &work.subject, copy.as_root);
        let manifest = match end {
            End::Sender => {
                check_source_node(world, copy)?;
                blueprint.sender(&work.targets, copy.from.as_deref(), false)
            }
            End::Receiver => rehearsal::receiver(work, &blueprint),
        };
        let probe = Blueprint::probe(&work.subject).map(Read::Probe);
        let earlier = (copy.attempt > 0).then(|| Read::all(Kind::Pod, &operation.meta.namespace));
        return Ok(Some(
            create(progress, *end, manifest)
                .confirming(probe)
                .confirming(earlier),
        ));
    }
    let to = mover(progress, End::Receiver).and_then(|pod| pod.node.as_deref());
    if let Some(to) = to.filter(|to| copy.to.as_deref() != Some(to)) {
        return Ok(Some(progress.record(|status| {
            edit(progress, status, |copy| copy.to = Some(to.into()))
        })));
    }
    for end in ends {
        if let Err(verdict) = address(progress, *end)? {
            let waiting = wait(progress, copy, verdict)?;
            return Ok(Some(match mover(progress, *end) {
                Some(pod) => nudge_scheduler(progress, pod, waiting),
                None => waiting,
            }));
        }
    }
    let is_staged = |pin: &PinnedClaim| {
        let volume = pin
            .copy
            .as_ref()
            .and_then(|it| world.exact::<Volume>("", &it.name, &it.uid));
        volume.is_some_and(|it| volume::copy::is_for(it, operation))
    };
    let unbound = operation.status.claims.iter().find(|pin| !is_staged(pin));
    let waiting = unbound.map(|pin| {
        let message = format!(
            "waiting for claim {} to be bound",
            movers::staging_name(operation, &pin.name)
        );
        wait(progress, copy, Verdict::new(Reason::MoverPending, message))
    });
    waiting.transpose()
}

pub fn check_target_node(world: &World, copy: &CopyStatus) -> Result<(), Verdict> {
    check_node(world, copy.to.as_ref(), "going to")
}

/// A sender on a lost node would be collected and made again, over and over.
pub fn check_source_node(world: &World, copy: &CopyStatus) -> Result<(), Verdict> {
    check_node(world, copy.from.as_ref(), "coming from")
}

fn check_node(world: &World, node: Option<&String>, way: &str) -> Result<(), Verdict> {
    let is_lost = |name: &&String| {
        !world.is_blind_to_nodes
            && world
                .get::<Node>("", name)
                .is_none_or(Node::is_out_of_service)
    };
    node.filter(is_lost).map_or(Ok(()), |node| {
        Err(Verdict::new(
            Reason::MoverFailed,
            format!("node {node}, which the data was {way}, is lost"),
        ))
    })
}

/// The next write for one new volume: its claim, its pin, its mark.
fn stage(
    progress: Progress,
    work: &Work,
    copy: &CopyStatus,
    next: &NextClaim,
) -> Result<Option<Decision>, Verdict> {
    let (world, operation, target) = (progress.inputs.world, progress.operation, next.target);
    let name = movers::staging_name(operation, &target.name);
    let failed = |message: String| Err(Verdict::new(Reason::CopyFailed, message));
    let staging = movers::find::<Claim>(world, operation, &name);
    let pinned = operation
        .own_pin(&target.name)
        .and_then(|pin| pin.copy.as_ref());
    let was_staged = copy.pass > 0
        || target
            .copy
            .is_some_and(|it| volume::copy::is_for(it, operation));
    if staging.map_or(was_staged, |it| it.meta.deleting) {
        return failed(format!("the staging claim {name} was deleted"));
    }
    let is_ours = |volume: &Volume| {
        !volume.meta.deleting
            && (volume.claim_ref.is_none() || volume.names(&operation.meta.namespace, &name))
    };
    if let Some(lost) = pinned.filter(|_| !target.copy.is_some_and(is_ours)) {
        return failed(format!("the new volume {} was deleted or taken", lost.name));
    }
    let Some(staging) = staging else {
        let create = Effect::CreateClaim {
            namespace: operation.meta.namespace.clone(),
            name: Text::from(&name),
            manifest: rehearsal::staging_claim(work, next),
        };
        return Ok(Some(
            Decision::act(create).confirming([Read::of(operation)]),
        ));
    };
    let Some(volume) = world.volume_of(staging) else {
        return Ok(None);
    };
    let is_marked = volume::copy::is_for(volume, operation);
    if volume::sharers(world, volume).next().is_some()
        || !is_marked && volume::holds_old_data(world, volume)
    {
        let message = format!(
            "the new volume {} is no empty disk: it holds replaced data, or shares its storage with another volume",
            volume.meta.name
        );
        return Err(Verdict::new(Reason::StorageShared, message));
    }
    host_paths::check_target(work, volume)?;
    if let Some(mark) = volume::copy::mark(world, volume, operation, staging) {
        return Ok(Some(Decision::act(mark)));
    }
    Ok((pinned != Some(&volume.meta.pinned())).then(|| {
        progress.record(|status| {
            let pins = status
                .claims
                .iter_mut()
                .filter(|pin| target.name == pin.name);
            pins.for_each(|pin| pin.copy = Some(volume.meta.pinned()));
        })
    }))
}

pub fn create(
    Progress { operation, .. }: Progress,
    end: End,
    manifest: serde_json::Value,
) -> Decision {
    let (namespace, name) = (
        operation.meta.namespace.clone(),
        Text::from(&movers::pod_name(operation, end)),
    );
    Decision::act(Effect::CreateMover {
        namespace,
        name,
        manifest,
    })
    .confirming([Read::of(operation)])
}

pub fn mover<'a>(Progress { inputs, operation }: Progress<'a>, end: End) -> Option<&'a Pod> {
    movers::find(inputs.world, operation, &movers::pod_name(operation, end))
}

/// Where the mover listens, or else what it still waits for.
pub fn address(progress: Progress, end: End) -> Result<Result<IpAddr, Verdict>, Setback> {
    let what = format!(
        "the {} {}",
        end.as_str(),
        movers::pod_name(progress.operation, end)
    );
    let Some(pod) = mover(progress, end).filter(|pod| !pod.meta.deleting) else {
        return Err(Setback::MoverLost(format!("{what} was deleted")));
    };
    if pod.is_finished() {
        let exit = pod.exit.as_deref().unwrap_or("no reason is given");
        return Err(Setback::MoverLost(format!("{what} has ended ({exit})")));
    }
    if let Some(address) = pod.ip.filter(|_| pod.phase == PodPhase::Running) {
        return Ok(Ok(address));
    }
    let stuck = |cause: String| Verdict::new(Reason::MoverStuck, format!("{what} {cause}"));
    let is_slow = progress.inputs.now >= SUSPECT_AFTER.after(pod.meta.created);
    // A claim that is new, or about to be bound, keeps a pod unschedulable for a moment.
    let unschedulable = pod.unschedulable.as_ref().filter(|why| {
        is_slow
            || !why.contains("unbound")
                && progress.inputs.now >= SCHEDULED_WITHIN.after(pod.meta.created)
    });
    Ok(Err(match (&pod.fault, unschedulable) {
        (Some(fault), _) => stuck(format!("cannot start ({}): {}", fault.reason, fault.detail)),
        (_, Some(why)) => stuck(format!("has no node: {why}")),
        _ if is_slow && end == End::Sender => stuck("has not started; its Events say why, and if the volume allows no second mount, move it with --cold".into()),
        _ if is_slow => stuck("has not started; its Events say why".into()),
        _ => Verdict::new(Reason::MoverPending, format!("waiting for {what} to start")),
    }))
}

fn wait(progress: Progress, copy: &CopyStatus, verdict: Verdict) -> Result<Decision, Setback> {
    let since = copy.updated_at.max(progress.inputs.world.leading_since);
    if progress.inputs.now < PATIENCE.after(since) {
        return Ok(progress.hold(verdict));
    }
    Err(Verdict::new(
        Reason::MoverFailed,
        format!("after {PATIENCE}: {}", verdict.message),
    )
    .into())
}
