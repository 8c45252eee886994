//! Which replicas may hold the same data. reseat cannot look inside a volume, so it compares the shard, the
//! claim template and the container image.

use super::Group;
use super::roles::Roles;
use crate::operation::replica::targets::own_claims;
use crate::world::World;
use crate::world::views::Pod;

/// What identifies the kind of data on a PVC.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Contents<'a> {
    /// The claim template's name. For an owner other than a StatefulSet that is unknown, so the owner's UID
    /// is used.
    template: Option<&'a str>,
    repository: Option<&'a str>,
}

pub fn contents<'a>(pod: &'a Pod, claim: &'a str) -> Contents<'a> {
    Contents {
        template: match &pod.meta.owner {
            Some(owner) if !owner.is_stateful_set() => Some(&owner.uid),
            _ => claim.strip_suffix(&*pod.meta.name),
        },
        repository: pod.repositories.get(claim),
    }
}

/// The peers that are Ready, in no operation, and have own PVCs like these of `pod`.
pub fn copies<'a>(
    world: &World,
    group: &Group<'a>,
    roles: &Roles,
    pod: &Pod,
    claims: &[&str],
) -> Vec<&'a Pod> {
    (group.available_besides(&pod.meta.name))
        .filter(|peer| is_copy(world, roles, peer, pod, claims))
        .collect()
}

pub fn is_copy(world: &World, roles: &Roles, peer: &Pod, pod: &Pod, claims: &[&str]) -> bool {
    let has_same_data = |claim: &&str| {
        let wanted = contents(pod, claim);
        own_claims(world, peer).any(|own| {
            let held = contents(peer, &own.meta.name);
            // A replica without a pod has no image to compare.
            !own.meta.deleting
                && held.template == wanted.template
                && (held.repository == wanted.repository || pod.meta.uid.is_empty())
        })
    };
    roles.are_peers(pod, peer) && claims.iter().all(has_same_data)
}
