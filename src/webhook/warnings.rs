//! Tells whoever sets a request label, there and then, if it will not be honoured.

use super::review::{Metadata, Review, Subject};
use reseat_api::{Action, keys};
use reseat_core::operation::{Consent, is_own_claim, owning_pod};
use reseat_core::world::Inputs;
use reseat_core::world::views::{Claim, Pod};

pub fn about_new_requests(inputs: Inputs, review: &Review, is_acting: bool) -> Vec<String> {
    let old = review
        .old_object
        .as_ref()
        .and_then(|old| old.metadata.as_ref());
    let (Some(old), Some(new)) = (old, review.metadata()) else {
        return Vec::new();
    };
    let is_new = |key: &&str| keys::is_request(new.label(key)) && !keys::is_request(old.label(key));
    let warn = |key| {
        let why = match review.subject() {
            Subject::Pod => check_pod(inputs, review, new, key, is_acting),
            _ => check_claim(inputs, review, new, key, is_acting),
        };
        Some(format!("reseat will not act on {key} now: {}", why.err()?))
    };
    keys::REQUESTS
        .into_iter()
        .filter(is_new)
        .filter_map(warn)
        .collect()
}

fn check_pod(
    inputs: Inputs,
    review: &Review,
    new: &Metadata,
    key: &str,
    is_acting: bool,
) -> Result<(), String> {
    let (world, what) = (inputs.world, format!("pod {}", &*review.name));
    let consent = Consent::for_labels(world, &review.namespace, |key| new.label(key));
    let consent = consent.ok_or_else(|| format!("no ReseatPolicy selects {what}"))?;
    if !consent.is_for(inputs) {
        return Ok(());
    }
    if key == keys::TO_MOVE {
        (consent.check(Action::Move, &what, new.has_keep())).map_err(|verdict| verdict.message)?;
    }
    if key == keys::TO_REPLACE {
        consent
            .check_replace(&what, new.has_keep())
            .map_err(|verdict| verdict.message)?;
        // A claim that the cache lacks may well be the pod's own.
        let has_none = |pod: &Pod| {
            world.claims_of(pod).count() == pod.claims.len()
                && !world
                    .claims_of(pod)
                    .any(|claim| is_own_claim(world, pod, claim))
        };
        if world
            .get(&review.namespace, &review.name)
            .is_some_and(has_none)
        {
            return Err(format!("{what} has no claim of its own"));
        }
    }
    check_running(inputs, consent, is_acting)
}

fn check_claim(
    inputs: Inputs,
    review: &Review,
    new: &Metadata,
    key: &str,
    is_acting: bool,
) -> Result<(), String> {
    let (world, what) = (inputs.world, format!("claim {}", &*review.name));
    let claim = world.get::<Claim>(&review.namespace, &review.name);
    let action = if key == keys::TO_MOVE {
        Action::Move
    } else {
        Action::Replace
    };
    let owner = claim.and_then(|claim| match action {
        Action::Move => world
            .pods_mounting(&claim.meta.namespace, &claim.meta.name)
            .next(),
        _ => owning_pod(world, claim),
    });
    let consent = match owner {
        Some(pod) => Consent::of(world, &pod.meta),
        None => Consent::for_labels(world, &review.namespace, |key| new.label(key)),
    };
    match consent {
        Some(consent) if !consent.is_for(inputs) => Ok(()),
        // Its pod may be under another instance's policy, in a namespace whose pods are not held.
        None if !world.has_pods_of(&review.namespace)
            && new.label(keys::CONTROLLER_ID).is_some() =>
        {
            Ok(())
        }
        _ if key == keys::TO_DELETE => Err(format!(
            "that label is for pods; on a claim, use {}",
            keys::TO_REPLACE
        )),
        None => Err(format!(
            "{what} is not the own claim of a pod that a ReseatPolicy selects"
        )),
        Some(consent) => {
            let pod = owner.ok_or_else(|| format!("{what} is no pod's own"))?;
            consent
                .check(
                    action,
                    &format!("pod {}", pod.meta.name),
                    pod.meta.has_keep(),
                )
                .map_err(|verdict| verdict.message)?;
            consent
                .check(action, &what, new.has_keep())
                .map_err(|verdict| verdict.message)?;
            check_running(inputs, consent, is_acting)
        }
    }
}

fn check_running(inputs: Inputs, consent: Consent, is_acting: bool) -> Result<(), String> {
    inputs
        .check_not_paused()
        .map_err(|verdict| verdict.message)?;
    match (consent.policy.spec.paused, is_acting) {
        (true, _) => Err(format!("policy {} is paused", consent.policy.meta.name)),
        (_, false) => Err("no replica of reseat holds the Lease".into()),
        _ => Ok(()),
    }
}
