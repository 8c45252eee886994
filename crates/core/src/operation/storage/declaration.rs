//! What `spec.storage` says about one PVC.

use crate::operation::replica::subject::Subject;
use crate::volume::Mode;
use crate::world::views::{
    Claim, Class, Policy, StatefulSet, Volume, VolumeRequest, quantity, split_ordinal,
};
use crate::world::{Text, World, record};
use reseat_api::{Grow, StorageStatus, Suspension, Trigger, derived_name, keys};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Declaration<'a> {
    pub class: Option<&'a str>,
    pub size: Option<&'a str>,
    pub grow: Option<&'a Grow>,
}

impl<'a> Declaration<'a> {
    pub fn of(policy: &'a Policy, template: Option<&Claim>, claim: &str) -> Self {
        let entry = |name: &str| policy.spec.storage.iter().find(|entry| entry.claim == name);
        let of_template = template.and_then(|template| entry(&template.meta.name));
        Self {
            class: of_template.and_then(|entry| entry.class.as_deref()),
            size: of_template.and_then(|entry| entry.size.as_deref()),
            grow: (entry(claim).into_iter().chain(of_template))
                .find_map(|entry| entry.grow.as_ref()),
        }
    }

    /// What applies to one of the subject's PVCs, under the policy that selects it.
    pub fn in_force(subject: &Subject<'a>, claim: &str) -> Self {
        let Some(consent) = subject.consent().filter(|consent| consent.rival.is_none()) else {
            return Self::default();
        };
        let suspended = current_status(consent.policy).map_or(&[][..], |status| &status.suspended);
        Self::of(
            consent.policy,
            subject.workload.template_of(&subject.replica, claim),
            claim,
        )
        .without(suspended, claim)
    }

    pub(super) fn without(mut self, suspended: &[Suspension], claim: &str) -> Self {
        for suspension in suspended
            .iter()
            .filter(|suspension| suspension.claim == claim)
        {
            match suspension.trigger {
                Trigger::Growth => self.grow = None,
                _ => (self.class, self.size) = (None, None),
            }
        }
        self
    }

    /// 0 if it has no size.
    pub fn least_bytes(self) -> u64 {
        self.size.and_then(quantity::bytes).unwrap_or(0)
    }

    /// The largest size that it can lead to.
    pub fn most_bytes(self) -> u64 {
        let limit = self.grow.and_then(|grow| quantity::bytes(&grow.up_to));
        self.least_bytes().max(limit.unwrap_or(0))
    }

    pub fn allows(self, class: &str, bytes: u64) -> bool {
        self.class.is_none_or(|declared| declared == class) && bytes >= self.least_bytes()
    }

    pub fn is_met_by(self, claim: &Claim) -> bool {
        self.allows(claim.request.class_name(), claim.bytes())
    }

    /// The request with its class, and at least its size.
    pub fn applied_to(self, request: &VolumeRequest) -> VolumeRequest {
        let mut request = request.clone();
        request.bytes = request.bytes.max(self.least_bytes());
        if let Some(class) = self
            .class
            .filter(|class| request.class.as_deref() != Some(class))
        {
            // The selector and the attributes class were written for the old class.
            (request.class, request.selector, request.attributes_class) =
                (Some(class.into()), None, None);
        }
        request
    }
}

pub(super) fn digest(policy: &Policy) -> String {
    derived_name(
        "storage",
        &serde_json::json!(policy.spec.storage).to_string(),
    )
}

/// None if `spec.storage` has changed since its status was written.
pub(super) fn current_status(policy: &Policy) -> Option<&StorageStatus> {
    policy
        .status
        .storage
        .as_deref()
        .filter(|status| status.digest == digest(policy))
}

/// What a replica's new PVC gets instead of `request`. One that may grow starts as large as its peers, whose
/// data it is likely to get.
pub fn for_new_claim(
    world: &World,
    subject: &Subject,
    name: &str,
    request: &VolumeRequest,
) -> VolumeRequest {
    let declaration = Declaration::in_force(subject, name);
    let mut request = declaration.applied_to(request);
    if let (Some(_), Some(templates), Some((stem, _))) = (
        declaration.grow,
        subject.workload.templates(),
        split_ordinal(name),
    ) {
        request.bytes = request
            .bytes
            .max(largest_claim(world, templates.stateful_set(), stem));
    }
    request
}

/// Whether a new PVC is meant for a certain volume, as in a restore from a backup. With another class or size it
/// would get an empty one.
pub fn is_for_existing_data(world: &World, subject: &Subject, claim: &Claim, name: &str) -> bool {
    let (request, template) = (
        &claim.request,
        subject.workload.template_of(&subject.replica, name),
    );
    let awaits_it = |volume: &Volume| {
        let reclaim = world
            .get::<Class>("", &volume.class)
            .and_then(|class| class.meta.annotations.get(keys::RECLAIM));
        volume.claim_uid().is_none()
            || reclaim == Some(Mode::SameClaim.as_str()) && volume.replaced().is_none()
    };
    claim.volume.is_some()
        || template.is_none_or(|template| {
            (&template.request.selector, &template.request.source)
                != (&request.selector, &request.source)
        })
        || world
            .volumes_naming(&subject.namespace, &name.into())
            .any(awaits_it)
}

fn largest_claim(world: &World, set: &StatefulSet, stem: &str) -> u64 {
    let is_peer = |pvc: &&Claim| {
        split_ordinal(&pvc.meta.name)
            .is_some_and(|(other, ordinal)| other == stem && set.ordinals.contains(&ordinal))
    };
    let claims = record::cached(|| world.all::<Claim>(&set.meta.namespace));
    claims
        .filter(is_peer)
        .map(|pvc| pvc.request.bytes)
        .max()
        .unwrap_or(0)
}

/// The StatefulSet with the templates from which its next replica would in effect be made.
pub fn as_declared(world: &World, set: &StatefulSet) -> StatefulSet {
    let pod = set.pod_name(set.ordinals.end);
    let (subject, mut set) = (
        Subject::of_replica(world, &set.meta.namespace, &pod),
        set.clone(),
    );
    for template in &mut set.claim_templates {
        let request = for_new_claim(
            world,
            &subject,
            &format!("{}-{pod}", template.meta.name),
            &template.request,
        );
        if request.bytes != template.request.bytes {
            template.size = Text::from(&quantity::of_bytes(request.bytes));
        }
        template.request = request;
    }
    set
}
