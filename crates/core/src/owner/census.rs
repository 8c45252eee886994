//! An owner without a `scale` subresource does not say how many pods it wants. The policy's status
//! remembers how many it has had, so that a deleted pod counts as missing.

use jiff::Timestamp;

use super::{AnyWorkload, is_namesake, live_pods_of, numbered};
use crate::world::views::{Claim, Owner, Policy};
use crate::world::{Scale, World};
use reseat_api::{Duration, SeenOwner};

/// An owner that has had fewer pods for this long, and has no unused PVC, counts as scaled down.
const FORGET_AFTER: Duration = Duration::seconds(600);

/// The replicas that such an owner is taken to want, and that have no pod.
pub fn missing(world: &World, policy: &Policy, owner: &Owner) -> Vec<String> {
    let pods: Vec<_> = live_pods_of(world, &policy.meta.namespace, owner).collect();
    let had = remembered(policy, owner).map_or(0, |seen| seen.replicas as usize);
    // A pod that was deleted before the policy existed has left only its PVCs.
    let is_known = world.scale(&policy.meta.namespace, owner) == Some(&Scale::Unknown);
    let left = idle_claims(world, policy, owner)
        .filter(|claim| is_known && policy.selects(&claim.meta.labels));
    let owned = |pod| {
        (world
            .claims_of(pod)
            .filter(|pvc| pvc.meta.is_owned_by(&owner.uid)))
        .count()
    };
    let per_pod = pods.iter().copied().map(owned).max().unwrap_or(0).max(1);
    numbered(
        owner,
        had.saturating_sub(pods.len())
            .max(left.count().div_ceil(per_pod)),
    )
}

/// What the policy's status should remember now.
pub fn take(
    world: &World,
    policy: &Policy,
    owners: &[AnyWorkload],
    now: Timestamp,
) -> Vec<SeenOwner> {
    let count = |owner: &Owner| {
        let live = live_pods_of(world, &policy.meta.namespace, owner).count() as u32;
        let is_missed = |seen: &&SeenOwner| {
            seen.replicas > live
                && (forgotten_at(seen).is_none_or(|at| now < at)
                    || idle_claims(world, policy, owner).next().is_some())
        };
        let short = remembered(policy, owner).filter(is_missed);
        SeenOwner {
            owner: owner.pinned(),
            replicas: short.map_or(live, |seen| seen.replicas),
            short_since: short.map(|seen| seen.short_since.unwrap_or(now)),
        }
    };
    let seen = owners
        .iter()
        .filter_map(|owner| owner.uncounted())
        .map(count);
    let told = owners.iter().filter_map(|owner| owner.to_remember());
    let told = told.map(|(owner, replicas)| SeenOwner {
        owner: owner.pinned(),
        replicas,
        short_since: None,
    });
    seen.chain(told).filter(|seen| seen.replicas > 0).collect()
}

pub fn forgotten_at(seen: &SeenOwner) -> Option<Timestamp> {
    seen.short_since.map(|since| FORGET_AFTER.after(since))
}

fn remembered<'a>(policy: &'a Policy, owner: &Owner) -> Option<&'a SeenOwner> {
    (policy.status.owners.iter()).find(|seen| is_namesake(&Owner::from(&seen.owner), owner))
}

fn idle_claims<'a>(
    world: &'a World,
    policy: &Policy,
    owner: &'a Owner,
) -> impl Iterator<Item = &'a Claim> + use<'a> {
    world.all::<Claim>(&policy.meta.namespace).filter(|claim| {
        let meta = &claim.meta;
        meta.is_owned_by(&owner.uid)
            && !meta.deleting
            && claim.request.modes.is_single_writer()
            && (world.pods_mounting(&meta.namespace, &meta.name)).all(|pod| pod.is_finished())
    })
}
