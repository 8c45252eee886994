//! The PVCs that an operation leaves alone, but that need a volume before the successor can start: those of
//! an added claim template, ephemeral ones, and any that is not bound.

use crate::operation::replica::subject::Subject;
use crate::operation::replica::targets::Target;
use crate::placement::is_static_class;
use crate::world::views::{Claim, Volume};
use crate::world::{Text, World};

pub fn find<'a>(world: &'a World, subject: &Subject<'a>, targets: &[Target]) -> Vec<Target<'a>> {
    let Some(pod) = subject.next_pod().filter(|_| !targets.is_empty()) else {
        return Vec::new();
    };
    let templates = subject.workload.templates();
    let mut names = pod.claims.to_vec();
    names.extend(
        templates
            .iter()
            .flat_map(|templates| templates.claims(&subject.replica)),
    );
    names.sort();
    names.dedup();
    names.retain(|name| targets.iter().all(|target| target.name != *name));
    let target = |name: &Text| Target::new(world, name, subject.claim(name));
    // Only a StatefulSet is known to leave a PVC missing that has no template.
    let needs_volume = |target: &Target| match target.claim {
        Some(claim) => claim.volume.is_none() && target.volume.is_none(),
        None => templates.is_some(),
    };
    let ephemeral = |template: &Claim| Target {
        template: Some(template.clone()),
        ..target(&Text::from(&format!(
            "{}-{}",
            subject.replica, template.meta.name
        )))
    };
    // Such a disk returns to its pool when the pod is deleted.
    let is_reused = |pv: &Volume| !pv.is_retained() && is_static_class(world, &pv.class);
    let ephemeral = (pod.ephemeral.iter().map(ephemeral))
        .filter(|target| !target.volume.is_some_and(is_reused));
    names
        .iter()
        .map(target)
        .filter(needs_volume)
        .chain(ephemeral)
        .collect()
}
