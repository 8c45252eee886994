//! Which replicas may hold the same data. reseat cannot look inside a volume, so it goes by the
//! shard, by what made the PVC and by the program that uses it.

use super::Group;
use super::roles::Roles;
use crate::operation::replica::targets::own_claims;
use crate::world::World;
use crate::world::views::Pod;

/// What is kept on a claim, as far as can be told from outside.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Contents<'a> {
    /// The claim template's name. Only a StatefulSet's can be known, so any other owner stands for
    /// its templates itself.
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
