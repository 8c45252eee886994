//! Whether a move can copy while its pod runs.

use crate::operation::replica::targets::Target;
use crate::operation::request::work::Work;
use crate::transfer::{keeps_selinux_label, why_no_second_mount};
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
        let claim = target.claim.filter(|_| target.volume.is_some())?;
        let mut finalizers = claim.meta.finalizers.iter();
        let has_topolvm = finalizers.any(|name| keys::TOPOLVM_FINALIZERS.contains(&&**name));
        let cause = why_no_second_mount(world, claim, relabels).or(has_topolvm.then_some(
            "TopoLVM before 0.40 kills every pod of a deleted PVC, with one second of grace",
        ))?;
        Some(format!(
            "claim {} is copied only once the pod has stopped, because {cause}",
            target.name
        ))
    })
}
