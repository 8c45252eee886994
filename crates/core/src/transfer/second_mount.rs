//! Whether another pod can mount a PVC beside the workload's.

use crate::world::World;
use crate::world::views::{Claim, Class};

/// The cause, if it cannot. `relabels` says whether SELinux would give the volume another label.
pub fn why_no_second_mount(
    world: &World,
    claim: &Claim,
    relabels: impl FnOnce() -> bool,
) -> Option<&'static str> {
    let has_labels = (world.volume_of(claim))
        .is_none_or(|pv| !(pv.block || pv.is_host_path || pv.is_exported()));
    if claim.request.modes.is_single_pod() {
        Some("it is ReadWriteOncePod")
    } else if (world.get("", claim.request.class_name())).is_some_and(Class::refuses_second_mount) {
        Some("its class allows a second mount only with the parameter shared: \"yes\"")
    } else if has_labels && relabels() {
        Some(
            "its node's system enforces SELinux, and a mover would lock out a pod that sets no seLinuxOptions.level",
        )
    } else {
        None
    }
}
