//! Which claims are a pod's own, and which of them an operation would delete.

use super::consent::Consent;
use super::restore;
use crate::api::{Action, Ladder, OperationSpec, PinnedClaim, Reason};
use crate::cluster::views::{Claim, Pod, Volume};
use crate::cluster::{Inputs, Verdict, World};

pub struct Target<'a> {
    pub claim: &'a Claim,
    pub volume: Option<&'a Volume>,
    /// The kept volume that a Restore puts in its place.
    pub restore: Option<&'a Volume>,
}

impl Target<'_> {
    pub fn pinned(&self) -> PinnedClaim {
        PinnedClaim {
            name: self.claim.meta.name.to_string(),
            uid: self.claim.meta.uid.to_string(),
            volume: self.volume.map(|volume| volume.meta.pinned()),
            restore: self.restore.map(|volume| volume.meta.pinned()),
        }
    }
}

/// Whether `claim`, which `pod` mounts, belongs to that one replica.
pub fn is_own_claim(world: &World, pod: &Pod, claim: &Claim) -> bool {
    let (Some(owner), namespace) = (&pod.meta.owner, &pod.meta.namespace) else {
        return false;
    };
    if owner.is_stateful_set() {
        let set = world.stateful_set(namespace, owner);
        return set.is_some_and(|set| set.template_of(&pod.meta.name, &claim.meta.name).is_some());
    }
    claim.meta.is_owned_by(&owner.uid)
        && claim.demand.modes.is_single_writer()
        && (world.pods_mounting(namespace, &claim.meta.name))
            .all(|user| user.meta.uid == pod.meta.uid)
}

pub fn owning_pod<'a>(world: &'a World, claim: &'a Claim) -> Option<&'a Pod> {
    (world.pods_mounting(&claim.meta.namespace, &claim.meta.name))
        .find(|pod| is_own_claim(world, pod, claim))
}

pub fn own_claims<'a>(world: &'a World, pod: &'a Pod) -> impl Iterator<Item = &'a Claim> {
    (world.claims_of(pod)).filter(|claim| is_own_claim(world, pod, claim))
}

/// The claims that `spec` would delete, or why it is refused.
pub fn choose<'a>(
    inputs: Inputs<'a>,
    consent: Consent,
    pod: &'a Pod,
    spec: &OperationSpec,
) -> Result<Vec<Target<'a>>, Verdict> {
    let world = inputs.world;
    let target = |claim| Target {
        claim,
        volume: world.volume_of(claim),
        restore: None,
    };
    let replaceable = || own_claims(world, pod).filter(|claim| !claim.meta.has_keep());
    let (name, keep) = (&pod.meta.name, pod.meta.has_keep());
    if spec.action == Action::Delete {
        let replaces = consent.ladder(keep) == Ladder::OnDelete;
        return Ok(replaceable().filter(|_| replaces).map(target).collect());
    }
    consent.check_replace(&format!("pod {name}"), keep)?;
    for wanted in &spec.claims {
        let Some(claim) = own_claims(world, pod).find(|claim| claim.meta.name == *wanted) else {
            let message =
                format!("claim {wanted} is not one of pod {name}'s own, so it is never deleted");
            return Err(Verdict::new(Reason::NotOwnClaim, message));
        };
        consent.check_replace(&format!("claim {wanted}"), claim.meta.has_keep())?;
    }
    let is_wanted = |claim: &&Claim| {
        spec.claims.is_empty() || spec.claims.iter().any(|c| claim.meta.name == *c)
    };
    let targets: Vec<Target> = replaceable().filter(is_wanted).map(target).collect();
    if targets.is_empty() {
        if let Some(kept) = own_claims(world, pod).next() {
            consent.check_replace(&format!("claim {}", kept.meta.name), true)?;
        }
        let message = format!(
            "pod {name} has no claim of its own: none from its StatefulSet's templates, and no single-writer claim of its owner that only it mounts"
        );
        return Err(Verdict::new(Reason::NoOwnClaims, message));
    }
    match spec.action {
        Action::Restore => restore::choose(inputs, consent, pod, targets, spec.claims.is_empty()),
        _ => Ok(targets),
    }
}
