//! Whether a move can copy while its pod runs.

use crate::operation::replica::targets::Target;
use crate::operation::request::work::Work;
use crate::transfer::keeps_selinux_label;
use crate::world::views::Class;
use reseat_api::{CopyMode, keys};

pub fn of(work: &Work) -> CopyMode {
    match work.subject.pod {
        None => CopyMode::Unused,
        Some(_) if work.operation.spec.cold || why_cold(work).is_some() => CopyMode::Cold,
        Some(_) => CopyMode::Live,
    }
}

/// What keeps a sender from running beside the pod.
pub fn why_cold(work: &Work) -> Option<String> {
    let (world, pod) = (work.inputs.world, work.subject.pod?);
    let relabels = || {
        let sources = Vec::from_iter(work.targets.iter().map(Target::to_source));
        world.node_of(pod).is_some_and(|node| node.has_selinux)
            && !keeps_selinux_label(&work.subject.pod_manifest(), &sources)
    };
    work.targets.iter().find_map(|target| {
        let (claim, volume) = target.claim.zip(target.volume)?;
        let mut finalizers = claim.meta.finalizers.iter();
        let cause = if claim.request.modes.is_single_pod() {
            "it is ReadWriteOncePod"
        } else if world.get("", &volume.class).is_some_and(Class::refuses_second_mount) {
            "its class allows a second mount only with the parameter shared: \"yes\""
        } else if finalizers.any(|name| keys::TOPOLVM_FINALIZERS.contains(&&**name)) {
            "TopoLVM before 0.40 kills every pod of a deleted PVC, with one second of grace"
        } else if !(volume.block || volume.is_host_path || volume.is_exported()) && relabels() {
            "its node's system enforces SELinux, and a mover would lock out a pod that sets no seLinuxOptions.level"
        } else {
            return None;
        };
        Some(format!("claim {} is copied only once the pod has stopped, because {cause}", target.name))
    })
}
