//! Which pod takes the place of the one that an operation removed.

use crate::owner::{self, live_pods_of};
use crate::world::views::{Operation, Owner, Pod};
use crate::world::{Text, World};

pub enum Search<'a> {
    /// Such a pod is never recreated.
    NeverDue(&'static str),
    /// Its owner wants none at the moment, but that may change.
    NoneDue(&'static str),
    NotYet,
    Found(&'a Pod),
}

pub fn find<'a>(world: &'a World, operation: &'a Operation) -> Search<'a> {
    let (namespace, status) = (&operation.meta.namespace, &operation.status);
    let (owner, name) = (owner::of_operation(world, operation), &operation.spec.pod);
    let Some(pinned) = status.owner.as_ref().filter(|_| owner.has_replicas()) else {
        return Search::NeverDue(owner.why_no_successor(name, 0).unwrap_or_default());
    };
    // An orphaned pod is still the replica, and the next owner of that name adopts it.
    let is_live = |pod: &&Pod| !pod.meta.deleting && !pod.is_finished();
    if owner.keeps_names() {
        let pod = (world.get::<Pod>(namespace, name))
            .filter(|pod| pod.meta.uid != operation.spec.pod_uid);
        return match owner.why_no_successor(name, 0) {
            None => pod.map_or(Search::NotYet, Search::Found),
            Some(why) => (pod.filter(is_live).filter(|_| owner.is_gone()))
                .map_or(Search::NoneDue(why), Search::Found),
        };
    }
    let recorded = (status.successor.as_ref())
        .and_then(|successor| world.exact::<Pod>(namespace, &successor.name, &successor.uid));
    // The pod that mounts the handed-over PVC is the successor, even if it belongs to a later ReplicaSet.
    let handed_over = Vec::from_iter(
        operation
            .handed_over_claims()
            .map(|claim| Text::from(claim.name)),
    );
    let mut users = handed_over
        .iter()
        .flat_map(|claim| world.pods_mounting(namespace, claim));
    let user = || users.find(|pod| is_live(pod) && !operation.acts_on(pod));
    if let Some(pod) = recorded.filter(is_live).or_else(user) {
        return Search::Found(pod);
    }
    let (old, new): (Vec<&Pod>, Vec<&Pod>) = live_pods_of(world, namespace, &Owner::from(pinned))
        .partition(|pod| status.siblings.iter().any(|uid| pod.meta.uid == *uid));
    if let Some(why) = owner.why_no_successor(name, old.len()) {
        return Search::NoneDue(why);
    }
    if owner.uncounted().is_some() && status.siblings.len() > 1 && old.is_empty() && new.is_empty()
    {
        return Search::NoneDue("its owner has no pods left");
    }
    let is_taken = |pod: &Pod| {
        let mut successors =
            (world.all::<Operation>(namespace)).flat_map(|op| &op.status.successor);
        successors.any(|successor| pod.meta.uid == successor.uid)
    };
    let candidates = new.into_iter().filter(|pod| !is_taken(pod));
    (candidates.max_by_key(|pod| world.is_healthy(pod))).map_or(Search::NotYet, Search::Found)
}
