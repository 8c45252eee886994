//! A `hostPath` or `local` PV that several nodes can mount is another folder on each of them. A pod
//! that reseat restarts on such a PV must come up on the node that has the data.

use super::work::Work;
use crate::operation::replica::subject::Subject;
use crate::world::views::{Node, Volume};
use crate::world::{Kind, Read, Verdict, World, record};
use reseat_api::Reason;

/// For the PV that a move reads. Only a pod's node or the PV's node affinity tells where the data
/// is, since a pod template may have changed since it last ran.
pub fn check_source(world: &World, subject: &Subject, volume: &Volume) -> Result<(), Verdict> {
    let has_running_pod = subject.pod.is_some_and(|pod| pod.node.is_some());
    let is_unknown = names_no_node(volume)
        && !has_running_pod
        && (volume.affinity.is_none() || reaches_several_nodes(world, volume, |_| true));
    if !is_unknown {
        // A rollback or an undo starts the pod on it again.
        return check_pod_has_one_node(world, subject, volume, Reason::CannotMove);
    }
    let message = format!(
        "volume {} is a path that several nodes can mount and no pod runs on it, so reseat cannot tell which node has its data; give the PV a nodeAffinity for that node",
        volume.meta.name
    );
    Err(Verdict::new(Reason::CannotMove, message))
}

/// For the PV that a move would write.
pub fn check_target(work: &Work, volume: &Volume) -> Result<(), Verdict> {
    match work.operation.is_move() {
        true => {
            check_pod_has_one_node(work.inputs.world, &work.subject, volume, Reason::CannotMove)
        }
        false => Ok(()),
    }
}

/// Taints and cordons can change before the next pod starts, so they do not count.
pub fn check_pod_has_one_node(
    world: &World,
    subject: &Subject,
    volume: &Volume,
    reason: Reason,
) -> Result<(), Verdict> {
    if !names_no_node(volume) {
        return Ok(());
    }
    let next_pod = subject.pod_to_place();
    if !reaches_several_nodes(world, volume, next_pod.placement.node_test()) {
        return Ok(());
    }
    let message = format!(
        "volume {} is a path that several nodes can mount, so the pod could start on a node that lacks the data; tie the PV to one node with a nodeAffinity, or the pod with a nodeSelector",
        volume.meta.name
    );
    Err(Verdict::new(reason, message))
}

fn names_no_node(volume: &Volume) -> bool {
    volume.path.is_some() && volume.host.is_none()
}

fn reaches_several_nodes(world: &World, volume: &Volume, counts: impl Fn(&Node) -> bool) -> bool {
    if world.is_blind_to_nodes {
        return false;
    }
    record::require_fresh(|| Read::all(Kind::Node, ""));
    let nodes = world.all::<Node>("");
    let mut nodes = nodes.filter(|node| counts(node) && volume.is_reachable_from(node));
    nodes.nth(1).is_some()
}
