//! Findings about a PV whose storage is shared, or whose machine has changed or is gone.

use super::{Finding, on};
use crate::explain::forecast::Survey;
use crate::placement::is_static_class;
use crate::volume;
use crate::world::views::{Host, Volume};
use crate::world::{Kind, World};
use reseat_api::Reason;

/// Warns if a bound PV's machine has changed, or if it shares storage with a kept PV.
pub fn warnings(world: &World, volume: &Volume) -> impl Iterator<Item = Finding> {
    let machine = volume::check_machine(world, volume).err();
    let machine =
        machine.map(|verdict| Finding::note(volume, verdict.reason.as_str(), verdict.message));
    let shared = volume::sharers(world, volume)
        .find(|other| volume::is_kept(other))
        .map(|kept| {
            let message = format!(
                "it points at the same storage as the replaced volume {}",
                kept.meta.name
            );
            Finding::note(volume, Reason::StorageShared.as_str(), message).fix(
                "To see that one",
                format!("reseat why pv/{}", kept.meta.name),
            )
        });
    machine.into_iter().chain(shared)
}

/// Adds the command that deletes the PV object, where that is safe. A static provisioner would
/// publish the disk again with its data still on it.
pub fn suggest_deleting_pv(world: &World, volume: &Volume, finding: Finding) -> Finding {
    let is_static = is_static_class(world, &volume.class);
    let is_disk = is_static && volume.path.is_some();
    let purpose = match volume::sharers(world, volume).next() {
        _ if !volume.is_retained() => return finding,
        Some(other) if other.location() == volume.location() && !is_disk => {
            "To delete this PV object; the other volume keeps the data"
        }
        Some(_) if is_static => return finding,
        None if is_disk => {
            "Only once you have emptied its disk, or it may be offered again with its data"
        }
        _ => "To delete the PV object; the disk is not erased",
    };
    finding.fix(purpose, on("kubectl delete pv", &volume.meta))
}

/// A local provisioner erases a disk on its node. If the node is gone it never finishes, and its
/// finalizer blocks the PV's deletion.
pub fn left_on_gone_node(survey: &Survey, volume: &Volume) -> Option<Finding> {
    let host =
        (volume.host.as_ref()).filter(|_| volume.is_released() && survey.has_read(Kind::Node))?;
    (survey.world.is_host_gone(host)).then(|| on_gone_node(volume, host))
}

pub fn on_gone_node(volume: &Volume, host: &Host) -> Finding {
    let (meta, node) = (&volume.meta, &host.value);
    let message = match volume.is_retained() {
        true => format!("its claim and its node {node} are gone, so nothing can use it"),
        false => format!(
            "its claim and its node {node} are gone, so no provisioner can carry out its reclaim policy, {}",
            volume.reclaim_policy
        ),
    };
    let is_held = meta
        .finalizers
        .iter()
        .any(|name| *name != "kubernetes.io/pv-protection");
    let release = format!(
        r#"{} -p '{{"metadata":{{"finalizers":null}}}}'"#,
        on("kubectl patch pv", meta)
    );
    let command = match (is_held, meta.deleting) {
        (true, true) => release,
        (true, false) => format!(
            "{} --wait=false && {release}",
            on("kubectl delete pv", meta)
        ),
        (false, _) => on("kubectl delete pv", meta),
    };
    let finding = Finding::block(volume, Reason::NodeGone.as_str(), message);
    finding.fix(
        "Only if the node never returns, to delete the PV object; the disk is not erased",
        command,
    )
}
