//! The PVC's reconciler: it opens an operation on a PVC without a pod, keeps reseat's labels right, and
//! reports a request label that has no effect.

use super::opening;
use super::replica::consent::Consent;
use super::replica::targets::owning_pod;
use super::stamps::{stamp_edits, strip_requests_from_creation};
use crate::rebind;
use crate::world::views::{Claim, Operation, Pod, View};
use crate::world::{Decision, Effect, Inputs, Verdict};
use reseat_api::{Reason, ReplaceMode, keys};

pub fn decide(inputs: Inputs, namespace: &str, name: &str) -> Decision {
    let (world, id) = (inputs.world, &*inputs.settings.controller_id);
    let claim = world.get::<Claim>(namespace, name);
    let release = |pvc: &Claim| {
        let needs_hold = |op: &Operation| {
            op.phase().is_removing() && op.planned_claims().any(|claim| pvc.meta.uid == claim.uid)
        };
        rebind::release_unless(world, pvc, needs_hold)
    };
    if let Some(decision) = claim.and_then(release) {
        return decision;
    }
    let Some(claim) = claim.filter(|claim| !claim.meta.deleting && world.has_pods_of(namespace))
    else {
        return Decision::DONE;
    };
    let label = |key: &str| claim.meta.labels.get(key);
    let owner = owning_pod(world, claim);
    let is_used = world
        .pods_mounting(&claim.meta.namespace, &claim.meta.name)
        .any(Pod::is_live);
    if !is_used && let Some(decision) = opening::for_claim(inputs, claim) {
        return decision;
    }
    let consent = owner.map_or_else(
        || Consent::of(world, &claim.meta),
        |pod| Consent::of(world, &pod.meta),
    );
    if !Consent::manages(consent, claim, id) {
        return Decision::DONE;
    }
    if let Some(decision) = consent.and_then(|_| strip_requests_from_creation(claim)) {
        return decision;
    }
    let is_shared = owner.is_none()
        && world
            .pods_mounting(&claim.meta.namespace, &claim.meta.name)
            .next()
            .is_some();
    let keep = claim.meta.has_keep() || owner.is_some_and(|pod| pod.meta.has_keep());
    let replace_mode = |consent: Consent| {
        if is_shared {
            ReplaceMode::Never
        } else {
            consent.replace_mode(keep)
        }
    };
    let edits = stamp_edits(label, consent.map(|consent| (id, replace_mode(consent))));
    if !edits.is_empty() {
        return Decision::act(Effect::SetLabels(claim.pin(), edits))
            .confirmed_if(consent.is_none());
    }
    if consent.is_some() && owner.is_none() && !is_shared && claim.meta.requests(keys::TO_MOVE) {
        let message = format!(
            "{} has no effect while no pod uses the claim; run: reseat move pvc/{name} -n {namespace}",
            keys::TO_MOVE
        );
        return Decision::wait(Verdict::new(Reason::NotOwnClaim, message).about(claim));
    }
    if consent.is_some() && owner.is_none() && claim.meta.requests(keys::TO_REPLACE) {
        let message = format!(
            "{} has no effect while the claim does not belong to a pod",
            keys::TO_REPLACE
        );
        return Decision::wait(Verdict::new(Reason::NotOwnClaim, message).about(claim));
    }
    Decision::DONE
}
