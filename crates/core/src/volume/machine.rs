//! A node's name can pass to another machine, with another disk at the same path. A Node object
//! that the same machine registers again is no other machine.

use jiff::Timestamp;

use super::{Reclaim, marks};
use crate::world::views::{Assigned, Claim, Node, Pod, PodPhase, Volume, VolumePhase};
use crate::world::{Decision, Inputs, Kind, Read, Verdict, World};
use reseat_api::{Duration, Reason, keys};

/// The record of a volume whose node went unseen. No machine is this one.
const UNKNOWN: &str = "unknown";
/// How long a mere doubt about a volume in use is reported.
const DOUBT_LASTS: Duration = Duration::seconds(24 * 3600);

fn written_on<'a>(world: &'a World, volume: &'a Volume) -> Option<&'a str> {
    (volume.meta.annotations.get(keys::MACHINE)).or_else(|| world.former_machines.of(volume))
}

/// The annotation that names the machine, to go with a write that is made anyway.
pub(super) fn record(world: &World, volume: &Volume) -> Option<(&'static str, Option<String>)> {
    let present = (world.node_at(volume.host.as_ref()?))
        .filter(|node| check_is(world, volume, node).is_ok() || is_mounted_on(world, volume, node));
    let machine = (written_on(world, volume).map(String::from)).or(present.map(Node::machine));
    Some((keys::MACHINE, machine.or(Some(UNKNOWN.into()))))
}

/// A pod that has run there has made that machine's disk its own.
fn is_mounted_on(world: &World, volume: &Volume, node: &Node) -> bool {
    let has_run =
        |pod: &Pod| pod.node.as_ref() == Some(&node.meta.name) && pod.phase != PodPhase::Pending;
    users(world, volume).any(has_run)
}

/// The pods of a later claim of the same name are none.
fn users<'a>(world: &'a World, volume: &'a Volume) -> impl Iterator<Item = &'a Pod> {
    let claim = volume.claim_ref.iter().filter(|it| {
        (world.get::<Claim>(&it.namespace, &it.name)).is_none_or(|claim| volume.is_bound_to(claim))
    });
    claim.flat_map(|claim| world.pods_mounting(&claim.namespace, &claim.name))
}

/// A time at which the data was already there. It stands in where no machine is on record.
fn written_by(volume: &Volume) -> Option<Timestamp> {
    let replaced_at = volume.meta.time(keys::REPLACED_AT).ok().flatten();
    let is_released = matches!(volume.phase, VolumePhase::Released | VolumePhase::Failed);
    // The machine may have changed at any time between the binding and the release.
    if is_released && replaced_at.is_none() {
        return Some(volume.meta.created);
    }
    let times = [volume.phase_since, replaced_at];
    Some(times.into_iter().flatten().min()?.max(volume.meta.created))
}

/// Whether `node`, which has the name of the volume's host, is the machine that its data is on.
pub fn check_is(world: &World, volume: &Volume, node: &Node) -> Result<(), Verdict> {
    // A driver's handle finds its own data or nothing, and this one has been found.
    let serves = |pod: &Pod| pod.node.as_ref() == Some(&node.meta.name) && world.is_healthy(pod);
    if volume.path.is_none()
        && volume.phase == VolumePhase::Bound
        && users(world, volume).any(serves)
    {
        return Ok(());
    }
    let what = match written_on(world, volume) {
        Some(machine) if node.is_machine(machine) => return Ok(()),
        Some(machine) if machine != UNKNOWN && !machine.starts_with('/') => {
            "is another machine than"
        }
        None if written_by(volume).is_none_or(|at| node.meta.created <= at) => return Ok(()),
        _ => "has registered anew, and may be another machine than",
    };
    let name = &volume.meta.name;
    let message = format!(
        "node {} {what} the one that volume {name} was written on, so its disk may be blank or someone else's. To accept that disk as this volume's: kubectl annotate pv {name} --overwrite {}={}",
        node.meta.name,
        keys::MACHINE,
        node.machine()
    );
    Err(Verdict::new(Reason::MachineChanged, message))
}

/// The same for whichever node has that name now, if any has.
pub fn check(world: &World, volume: &Volume) -> Result<(), Verdict> {
    let node = volume.host.as_ref().and_then(|host| world.node_at(host));
    node.map_or(Ok(()), |node| check_is(world, volume, node))
}

/// Only a path can lead to a stranger's data. A driver's handle finds its own or nothing.
pub(super) fn check_path(world: &World, volume: &Volume) -> Result<(), Verdict> {
    volume
        .path
        .as_ref()
        .map_or(Ok(()), |_| check(world, volume))
}

/// What [`check`] rests on, for a volume with a path.
pub(super) fn read(world: &World, volume: &Volume) -> Option<Read> {
    let host = volume.host.as_ref().filter(|_| volume.path.is_some())?;
    Some((world.node_at(host)).map_or(Read::all(Kind::Node, ""), Read::of))
}

/// A PV that reseat will wipe or offer gets its record while it is bound, so that a swap is noticed
/// even if reseat is down at the time.
pub(super) fn record_in_use(inputs: Inputs, volume: &Volume) -> Option<Decision> {
    let (world, pvc) = (inputs.world, volume.claim_ref.as_ref()?);
    Reclaim::of(world, volume, &inputs.settings.controller_id).ok()??;
    let node = world.node_at(volume.host.as_ref()?)?;
    let is_due = volume.path.is_some()
        && volume.phase == VolumePhase::Bound
        && world.exists(Kind::Claim, &pvc.namespace, &pvc.name, pvc.uid.as_ref()?)
        && !volume.meta.annotations.has(keys::MACHINE)
        && check_is(world, volume, node).is_ok();
    let record = || vec![(keys::MACHINE, Some(node.machine()))];
    is_due.then(|| Decision::act(marks::annotate(volume, record())))
}

/// Says so when a managed replica finds another machine's disk under its claim.
pub(super) fn watch_in_use(inputs: Inputs, volume: &Volume) -> Option<Decision> {
    let (world, claim) = (inputs.world, volume.claim_ref.as_ref()?);
    let claim: &Claim = world.exact(&claim.namespace, &claim.name, claim.uid.as_ref()?)?;
    if claim.meta.deleting || !claim.is_assigned_to(&inputs.settings.controller_id) {
        return None;
    }
    let node = world.node_at(volume.host.as_ref()?)?;
    let mut verdict = check_is(world, volume, node).err()?;
    if !volume.meta.annotations.has(keys::MACHINE) {
        match world.former_machines.of(volume) {
            // What only this process remembers would go with it.
            Some(_) => {
                return Some(Decision::act(marks::annotate(
                    volume,
                    record(world, volume).into_iter().collect(),
                )));
            }
            None => verdict.until = Some(DOUBT_LASTS.after(node.meta.created)),
        }
    }
    if verdict.until.is_some_and(|until| until <= inputs.now) {
        return None;
    }
    let mut users = world.pods_mounting(&claim.meta.namespace, &claim.meta.name);
    Some(Decision::wait(match users.find(|pod| !pod.is_finished()) {
        Some(pod) => {
            verdict.message = format!(
                "pod {} mounts claim {}: {}",
                pod.meta.name, claim.meta.name, verdict.message
            );
            verdict.about(pod)
        }
        None => verdict.about(claim),
    }))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::testing::builder::{Builder, ago};

    #[test]
    fn a_successor_on_a_new_machine_does_not_vouch_for_the_old_volume() {
        let recorded = |claim: &str| {
            let volume = json!({
                "metadata": {"creationTimestamp": ago(900)},
                "spec": {"claimRef": {"uid": claim}},
                "status": {"lastPhaseTransitionTime": ago(600)},
            });
            let node = json!({"metadata": {"creationTimestamp": ago(10)}});
            let cluster = Builder::database(3).patch(Kind::Volume, "pv-1", volume);
            let world = cluster.patch(Kind::Node, "node-1", node).world();
            record(&world, world.get("", "pv-1").unwrap()).unwrap().1
        };
        assert_ne!(recorded("uid-data-db-1").as_deref(), Some(UNKNOWN));
        assert_eq!(recorded("uid-earlier").as_deref(), Some(UNKNOWN));
    }
}
