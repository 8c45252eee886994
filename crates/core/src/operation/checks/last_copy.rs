//! An only copy is emptied only with a person's approval.

use crate::operation::group::Group;
use crate::operation::group::copies::is_copy;
use crate::operation::group::roles::Roles;
use crate::operation::replica::targets::Target;
use crate::operation::request::work::Work;
use crate::world::words::listing;
use crate::world::{Verdict, advice};
use reseat_api::{Reason, keys};

pub fn not_the_last_copy<'a>(work: &Work<'a>, group: &Group<'a>) -> Result<(), Verdict> {
    let (world, operation) = (work.inputs.world, work.operation);
    if !work.empties() || operation.spec.approves(keys::LAST_COPY) {
        return Ok(());
    }
    let claims: Vec<&str> = (work.targets.iter())
        .filter(|target| has_data_to_lose(work, target))
        .map(|target| &*target.name)
        .collect();
    if claims.is_empty() {
        return Ok(());
    }
    let (pod, roles) = (
        work.subject.stand_in(),
        Roles::of(world, work.policy, group),
    );
    if (group.available_besides(&pod.meta.name))
        .any(|peer| is_copy(world, &roles, peer, &pod, &claims))
    {
        return Ok(());
    }
    let message = format!(
        "no other Ready replica with the same owner or primary is known to have the data on {}, so this may be its last copy; to keep the data, cancel this and use reseat move; to empty it: {}",
        listing(claims),
        advice::approve(operation, "--last-copy")
    );
    Err(Verdict::new(Reason::LastCopy, message))
}

/// A lost node may return, so its data counts as gone only if a person made the request.
fn has_data_to_lose(work: &Work, target: &Target) -> bool {
    let world = work.inputs.world;
    // A pod on a node in service proves that the disk is there, whatever the labels say.
    let runs = (work.subject.pod.and_then(|pod| world.node_of(pod)))
        .is_some_and(|node| !node.is_out_of_service());
    let is_lost = !runs
        && !world.is_blind_to_nodes
        && (target.volume.and_then(|volume| volume.host.as_ref()))
            .is_some_and(|host| world.is_host_lost(host));
    target.claim.is_some_and(|pvc| pvc.volume.is_some())
        && (!is_lost || work.operation.spec.trigger.is_automatic())
}
