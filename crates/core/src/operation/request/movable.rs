//! Which PVCs a Move copies, or why it is refused.

use super::{host_paths, provisioning};
use crate::operation::replica::subject::{Subject, describe};
use crate::operation::replica::targets::{Target, is_restarted};
use crate::world::views::quantity;
use crate::world::{Inputs, Verdict, words};
use reseat_api::{OperationSpec, Reason, keys};

pub fn choose<'a>(
    inputs: Inputs<'a>,
    subject: &Subject<'a>,
    mut targets: Vec<Target<'a>>,
    spec: &OperationSpec,
) -> Result<Vec<Target<'a>>, Verdict> {
    let cannot = |message: String| Err(Verdict::new(Reason::CannotMove, message));
    let what = describe(spec);
    if inputs.settings.mover_image.is_none() {
        return cannot("this instance of reseat has moves switched off; set the chart value move.enabled, or pass --mover-image".into());
    }
    if subject
        .pod
        .is_some_and(|pod| !is_restarted(inputs.world, pod))
    {
        return cannot(format!(
            "nothing would start {what} again; delete it, then move its claim as pvc/NAME"
        ));
    }
    let node = subject.pod.and_then(|pod| inputs.world.node_of(pod));
    if subject.pod_to_place().placement.is_windows
        || node.is_some_and(|node| node.meta.labels.get(keys::OS) == Some("windows"))
    {
        return cannot(format!(
            "{what} runs on Windows, and movers run only on Linux"
        ));
    }
    // A PVC that has never been bound holds nothing to take along.
    let is_empty = |target: &Target| target.claim.is_none_or(|claim| claim.volume.is_none());
    if let Some(empty) = targets
        .iter()
        .find(|target| is_empty(target))
        .filter(|_| !spec.claims.is_empty())
    {
        return cannot(format!(
            "claim {} has no volume, so there is no data to move",
            empty.name
        ));
    }
    targets.retain(|target| !is_empty(target));
    if targets.is_empty() {
        let message = format!(
            "{what} has no bound claim to itself; to move a claim that many pods may write, name it"
        );
        return Err(Verdict::new(Reason::NoOwnClaims, message));
    }
    for volume in targets.iter().filter_map(|target| target.volume) {
        host_paths::check_source(inputs.world, subject, volume)?;
    }

    for (target, claim) in targets
        .iter()
        .filter_map(|target| Some((target, target.claim?)))
    {
        provisioning::check(inputs.world, target, &spec.destination)?;
        let name = &target.name;
        let asked = spec.destination.size_of(name).and_then(quantity::bytes);
        let is_owners = subject
            .pod
            .is_some_and(|pod| subject.workload.is_own_claim(pod, claim));
        if is_owners && !subject.workload.keeps_names() {
            let message = format!(
                "the owner of {what} gives a successor's claims new names, so it would not use claim {name} again"
            );
            return Err(Verdict::new(Reason::CannotHandOver, message));
        }
        if let Some(old) = target
            .volume
            .filter(|pv| pv.block && asked.is_some_and(|size| size < pv.bytes))
        {
            let message = format!(
                "claim {name} is a block volume of {}, which cannot be copied to a smaller one",
                words::size(old.bytes)
            );
            return Err(Verdict::new(Reason::DoesNotFit, message));
        }
    }
    Ok(targets)
}
