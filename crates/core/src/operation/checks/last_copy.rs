//! An only copy is emptied only with a person's approval.

use crate::operation::copies::copies;
use crate::operation::group::Group;
use crate::operation::roles::Roles;
use crate::operation::targets::{Target, own_claims};
use crate::operation::work::Work;
use crate::operation::{listing, triggers};
use crate::world::views::Pod;
use crate::world::{Read, Verdict, advice};
use reseat_api::{Reason, keys};

pub fn not_the_last_copy<'a>(work: &Work<'a>, group: &Group<'a>) -> Result<(), Verdict> {
    let (operation, claims) = (work.operation, claims_that_need_a_copy(work));
    if claims.is_empty() || find_copy(work, group, &claims).is_some() {
        return Ok(());
    }
    let message = format!(
        "no other Ready replica with the same owner or primary is known to have the data on {}, so this may be its last copy; to keep the data, cancel this and use reseat move; to empty it: {}",
        listing(claims),
        advice::approve(operation, "--last-copy")
    );
    Err(Verdict::new(Reason::LastCopy, message))
}

/// The PVCs of the peer that lets this check pass. The cache may not show yet that one was deleted.
pub fn read_copy<'a>(work: &Work<'a>, group: &Group<'a>) -> Vec<Read> {
    let claims = claims_that_need_a_copy(work);
    let peer = (!claims.is_empty()).then(|| find_copy(work, group, &claims));
    let pvcs = (peer.flatten().into_iter()).flat_map(|peer| own_claims(work.inputs.world, peer));
    pvcs.map(Read::of).collect()
}

fn claims_that_need_a_copy<'w>(work: &'w Work) -> Vec<&'w str> {
    let needs_copy = work.empties() && !work.operation.spec.approves(keys::LAST_COPY);
    (work.targets.iter())
        .filter(|target| needs_copy && has_data_to_lose(work, target))
        .map(|target| &*target.name)
        .collect()
}

fn find_copy<'a>(work: &Work<'a>, group: &Group<'a>, claims: &[&str]) -> Option<&'a Pod> {
    let (world, pod) = (work.inputs.world, work.subject.stand_in());
    let roles = Roles::of(world, work.policy, group);
    copies(world, group, &roles, &pod, claims).first().copied()
}

/// A lost node may return, so only a person's request gives its volumes up.
fn has_data_to_lose(work: &Work, target: &Target) -> bool {
    let world = work.inputs.world;
    // A pod on a node in service proves that the disk is there, whatever the labels say.
    let runs = (work.subject.pod.and_then(|pod| world.node_of(pod)))
        .is_some_and(|node| !node.is_out_of_service());
    let is_lost = !runs
        && !world.is_blind_to_nodes
        && (target.volume.and_then(|volume| volume.host.as_ref()))
            .is_some_and(|host| triggers::is_lost(world, host));
    target.claim.is_some_and(|pvc| pvc.volume.is_some())
        && (!is_lost || work.operation.spec.trigger.is_automatic())
}
