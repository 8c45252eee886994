//! Another machine can take over a node's name, with another disk at the same path. A Node that the
//! same machine registers again is still the same machine.

use jiff::Timestamp;

use super::Reclaim;
use crate::stored::volume::{Edit, replaced_at};
use crate::world::views::{Assigned, Claim, Node, Pod, PodPhase, Volume, VolumePhase};
use crate::world::{Decision, Inputs, Kind, Verdict, World};
use reseat_api::{Duration, Reason, keys};

/// Recorded if the node was gone before reseat saw it. It matches no machine.
const UNKNOWN: &str = "unknown";
/// How long reseat reports that the machine of a PV in use may have changed, if it cannot be sure.
const REPORT_DOUBT_FOR: Duration = Duration::seconds(24 * 3600);

fn written_on<'a>(world: &'a World, volume: &'a Volume) -> Option<&'a str> {
    (volume.state().machine).or_else(|| world.former_machines.of(volume))
}

/// Adds the machine to a write that is made anyway, if the PV is tied to one node.
pub(super) fn record<'a>(world: &World, volume: &Volume, edit: Edit<'a>) -> Edit<'a> {
    match &volume.host {
        Some(host) => edit.set(keys::MACHINE, identify(world, volume, world.node_at(host))),
        None => edit,
    }
}

fn identify(world: &World, volume: &Volume, node: Option<&Node>) -> String {
    let node = node
        .filter(|node| check_is(world, volume, node).is_ok() || is_mounted_on(world, volume, node));
    let machine = (written_on(world, volume).map(String::from)).or(node.map(Node::machine));
    machine.unwrap_or_else(|| UNKNOWN.into())
}

/// If a pod of the PV has run on the node, its data is on that machine's disk.
fn is_mounted_on(world: &World, volume: &Volume, node: &Node) -> bool {
    let has_run =
        |pod: &Pod| pod.node.as_ref() == Some(&node.meta.name) && pod.phase != PodPhase::Pending;
    users(world, volume).any(has_run)
}

/// The pods that mount the PV. Those of a later PVC of the same name do not count.
fn users<'a>(world: &'a World, volume: &'a Volume) -> impl Iterator<Item = &'a Pod> {
    let claim = volume.claim_ref.iter().filter(|pvc| {
        (world.get::<Claim>(&pvc.namespace, &pvc.name))
            .is_none_or(|claim| volume.is_bound_to(claim))
    });
    claim.flat_map(|claim| world.pods_mounting(&claim.namespace, &claim.name))
}

/// A time at which the data was already there. It is used if no machine is recorded.
fn written_by(volume: &Volume) -> Option<Timestamp> {
    let replaced_at = replaced_at(volume);
    // The machine may have changed at any time between the binding and the release.
    if volume.is_released() && replaced_at.is_none() {
        return Some(volume.meta.created);
    }
    let times = [volume.phase_since, replaced_at];
    Some(times.into_iter().flatten().min()?.max(volume.meta.created))
}

/// Fails unless `node`, which has the name of the PV's host, is the machine that holds its data.
pub fn check_is(world: &World, volume: &Volume, node: &Node) -> Result<(), Verdict> {
    // A CSI handle leads to its own data or to nothing, and a healthy pod shows which.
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
        _ => "has registered again, and may be another machine than",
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

/// The same, only for a PV with a path. A CSI handle cannot lead to someone else's data.
pub(super) fn check_path(world: &World, volume: &Volume) -> Result<(), Verdict> {
    volume
        .path
        .as_ref()
        .map_or(Ok(()), |_| check(world, volume))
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
        && volume.state().machine.is_none()
        && check_is(world, volume, node).is_ok();
    is_due.then(|| {
        Edit::of(volume)
            .set(keys::MACHINE, node.machine())
            .act()
            .unconfirmed()
    })
}

/// Reports a managed PVC whose PV now points at another machine's disk.
pub(super) fn watch_in_use(inputs: Inputs, volume: &Volume) -> Option<Decision> {
    let (world, claim) = (inputs.world, volume.claim_ref.as_ref()?);
    let claim: &Claim = world.exact(&claim.namespace, &claim.name, claim.uid.as_ref()?)?;
    if claim.meta.deleting || !claim.is_assigned_to(&inputs.settings.controller_id) {
        return None;
    }
    let node = world.node_at(volume.host.as_ref()?)?;
    let mut verdict = check_is(world, volume, node).err()?;
    if volume.state().machine.is_none() {
        match world.former_machines.of(volume) {
            // Only this process remembers the former machine, so record it before a restart loses it.
            Some(machine) => return Some(Edit::of(volume).set(keys::MACHINE, machine).act()),
            None => verdict.until = Some(REPORT_DOUBT_FOR.after(node.meta.created)),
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
    fn the_machine_of_a_successor_is_not_recorded_on_the_old_pv() {
        let recorded = |claim: &str| {
            let volume = json!({
                "metadata": {"creationTimestamp": ago(900)},
                "spec": {"claimRef": {"uid": claim}},
                "status": {"lastPhaseTransitionTime": ago(600)},
            });
            let node = json!({"metadata": {"creationTimestamp": ago(10)}});
            let cluster = Builder::database(3).patch(Kind::Volume, "pv-1", volume);
            let world = cluster.patch(Kind::Node, "node-1", node).world();
            identify(
                &world,
                world.get("", "pv-1").unwrap(),
                world.get("", "node-1"),
            )
        };
        assert_ne!(recorded("uid-data-db-1"), UNKNOWN);
        assert_eq!(recorded("uid-earlier"), UNKNOWN);
    }
}
