//! Admission warnings for a request label that reseat will not act on.

use super::review::{Metadata, Review, Subject};
use reseat_api::{Action, keys};
use reseat_core::operation::{Consent, is_own_claim, owning_pod};
use reseat_core::world::views::{Claim, Pod};
use reseat_core::world::{Inputs, Verdict};

/// Why a request would not be acted on.
struct Obstacle(String);

impl From<Verdict> for Obstacle {
    fn from(verdict: Verdict) -> Self {
        Self(verdict.message)
    }
}

/// A request label that an update adds to a pod or a PVC.
struct NewRequest<'a> {
    inputs: Inputs<'a>,
    review: &'a Review<'a>,
    metadata: &'a Metadata<'a>,
    key: &'a str,
    is_acting: bool,
}

pub fn about_new_requests(inputs: Inputs, review: &Review, is_acting: bool) -> Vec<String> {
    let old = (review.old_object.as_ref()).and_then(|old| old.metadata.as_ref());
    let (Some(old), Some(metadata)) = (old, review.metadata()) else {
        return Vec::new();
    };
    let is_new =
        |key: &&str| keys::is_request(metadata.label(key)) && !keys::is_request(old.label(key));
    let warn = |key| {
        let request = NewRequest {
            inputs,
            review,
            metadata,
            key,
            is_acting,
        };
        let Obstacle(why) = match review.subject() {
            Subject::Pod => request.check_pod().err()?,
            _ => request.check_claim().err()?,
        };
        Some(format!("reseat will not act on {key} now: {why}"))
    };
    let requests = keys::REQUESTS.into_iter().filter(is_new);
    requests.filter_map(warn).collect()
}

impl NewRequest<'_> {
    fn check_pod(&self) -> Result<(), Obstacle> {
        let (world, new) = (self.inputs.world, self.metadata);
        let (namespace, name) = (&*self.review.namespace, &*self.review.name);
        let what = format!("pod {name}");
        let consent = Consent::for_labels(world, namespace, |key| new.label(key));
        let consent = consent.ok_or_else(|| Obstacle(format!("no ReseatPolicy selects {what}")))?;
        if !consent.is_for(self.inputs) {
            return Ok(());
        }
        if self.key == keys::TO_MOVE {
            consent.check(Action::Move, &what, new.has_keep())?;
        }
        if self.key == keys::TO_REPLACE {
            consent.check_replace(&what, new.has_keep())?;
            // A PVC that the cache lacks may be the pod's own.
            let has_none = |pod: &Pod| {
                world.claims_of(pod).count() == pod.claims.len()
                    && !(world.claims_of(pod)).any(|pvc| is_own_claim(world, pod, pvc))
            };
            if world.get(namespace, name).is_some_and(has_none) {
                return Err(Obstacle(format!("{what} has no PVC of its own")));
            }
        }
        self.check_running(consent)
    }

    fn check_claim(&self) -> Result<(), Obstacle> {
        let (world, new) = (self.inputs.world, self.metadata);
        let (namespace, name) = (&*self.review.namespace, &*self.review.name);
        let (what, pvc) = (format!("claim {name}"), world.get::<Claim>(namespace, name));
        let action = match self.key {
            keys::TO_MOVE => Action::Move,
            _ => Action::Replace,
        };
        let owner = pvc.and_then(|pvc| match action {
            Action::Move => (world.pods_mounting(&pvc.meta.namespace, &pvc.meta.name)).next(),
            _ => owning_pod(world, pvc),
        });
        let consent = match owner {
            Some(pod) => Consent::of(world, &pod.meta),
            None => Consent::for_labels(world, namespace, |key| new.label(key)),
        };
        let is_for_another_instance = match consent {
            Some(consent) => !consent.is_for(self.inputs),
            // The pods of a namespace are not cached if only another instance has a policy there.
            None => !world.has_pods_of(namespace) && new.label(keys::CONTROLLER_ID).is_some(),
        };
        let why = match (consent, owner) {
            _ if is_for_another_instance => return Ok(()),
            _ if self.key == keys::TO_DELETE => format!(
                "that label is for pods; on a claim, use {}",
                keys::TO_REPLACE
            ),
            (None, _) => {
                format!("{what} does not belong to a pod that a ReseatPolicy selects")
            }
            (_, None) => format!("{what} does not belong to a pod"),
            (Some(consent), Some(Pod { meta, .. })) => {
                consent.check(action, &format!("pod {}", meta.name), meta.has_keep())?;
                consent.check(action, &what, new.has_keep())?;
                return self.check_running(consent);
            }
        };
        Err(Obstacle(why))
    }

    fn check_running(&self, consent: Consent) -> Result<(), Obstacle> {
        self.inputs.check_not_paused()?;
        let policy = consent.policy;
        match (policy.spec.paused, self.is_acting) {
            (true, _) => Err(Obstacle(format!("policy {} is paused", policy.meta.name))),
            (_, false) => Err(Obstacle("no replica of reseat holds the Lease".into())),
            _ => Ok(()),
        }
    }
}
