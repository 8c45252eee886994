//! An application with a primary and delayed role labels, and a pod without a disk that the policy selects.

use super::controller_write::{ControllerWrite, put};
use super::objects::{self, NAMES, namespaced};
use super::{Cluster, edited};
use crate::random::Random;
use reseat_core::world::Text;
use reseat_core::world::views::{Node, Pod, PodPhase};

pub const ROLE: &str = "role";
pub const PRIMARY: &str = "primary";
pub const REPLICA: &str = "replica";

fn with_role(pod: &Pod, role: &str) -> Pod {
    let mut pod = pod.clone();
    pod.meta.labels = edited(&pod.meta.labels, &[(ROLE, Some(role))]);
    pod
}

fn runs(pod: &Pod) -> bool {
    pod.containers_ready && !pod.meta.deleting
}

/// Each replica sets its own label. A new pod has no role, and a pod that is down keeps a stale one.
pub fn announce(cluster: &Cluster, pod: &Pod, _: &mut Random) -> Option<ControllerWrite> {
    let role = match NAMES.pods[cluster.primary?] == pod.meta.name {
        true => PRIMARY,
        false => REPLICA,
    };
    let is_due = NAMES.pods.contains(&pod.meta.name) && pod.meta.labels.get(ROLE) != Some(role);
    put(with_role(
        Some(pod).filter(|pod| is_due && runs(pod))?,
        role,
    ))
}

impl Cluster {
    /// A switchover or failover. The old primary keeps its label for now.
    pub(super) fn promote(&mut self, ordinal: usize) -> Option<()> {
        self.primary?;
        let pod = self
            .store
            .get(&NAMES.pods[ordinal])
            .filter(|pod| runs(pod))?;
        self.store.put(with_role(pod, PRIMARY));
        self.primary = Some(ordinal);
        Some(())
    }

    /// Starts a pod with the group's labels and no PVC. It has its own node, so no incident affects it.
    pub(super) fn start_toolbox(&mut self) {
        let name = Text::from("toolbox");
        self.store.put(Node {
            cordoned: true,
            ..objects::node(&name)
        });
        let mut pod = Pod {
            meta: namespaced(&name),
            node: Some(name),
            phase: PodPhase::Running,
            containers_ready: true,
            ready_since: Some(self.store.now),
            ..Pod::default()
        };
        pod.meta.labels = NAMES.labels.clone();
        self.store.put(pod);
    }
}
