//! How a pod could get another volume. A move comes first, and an only copy that can be read is never emptied.

use super::{Finding, moving, on};
use crate::explain::forecast::{self, Outcome, Survey, draft};
use crate::explain::remedy::patch_policy;
use crate::operation::{Consent, Group, Roles, copies, is_own_claim, is_restarted};
use crate::world::views::{Claim, Pod, PodPhase, Policy};
use crate::world::{Kind, World};
use reseat_api::{Action, OperationSpec, Reason, keys};

pub fn findings(survey: &Survey, pod: &Pod) -> impl Iterator<Item = Finding> {
    [offer_move(survey, pod), replacement_blocker(survey, pod)]
        .into_iter()
        .flatten()
}

/// For a pod whose containers run or crash, and do not turn Ready.
fn offer_move(survey: &Survey, pod: &Pod) -> Option<Finding> {
    let world = &survey.world;
    let has_started = pod.phase == PodPhase::Running
        || (pod.fault.as_ref()).is_some_and(|fault| fault.is_crash());
    let is_failing = has_started && !pod.is_ready() && !pod.is_gated_out();
    let claim = (world.claims_of(pod)).find(|pvc| {
        is_failing && pvc.request.modes.is_single_writer() && is_readable(world, pvc)
    })?;
    let message = "if a volume is full or failing, a move copies its data to a new one and keeps the old one; --size makes the new one larger";
    is_restarted(world, pod).then(|| {
        Finding::note(pod, "MoveKeepsData", message).fixes(moving(survey, claim, "To move it"))
    })
}

pub fn is_readable(world: &World, claim: &Claim) -> bool {
    (world.volume_of(claim)).is_some_and(|pv| {
        pv.host
            .as_ref()
            .is_none_or(|host| !world.is_host_lost(host))
    })
}

fn is_readable_only_copy(world: &World, policy: &Policy, pod: &Pod) -> bool {
    let own = (world.claims_of(pod))
        .filter(|pvc| is_own_claim(world, pod, pvc) && is_readable(world, pvc));
    let claims = Vec::from_iter(own.map(|pvc| &*pvc.meta.name));
    let group = Group::of(world, policy);
    !claims.is_empty()
        && copies(
            world,
            &group,
            &Roles::of(world, policy, &group),
            pod,
            &claims,
        )
        .is_empty()
}

/// What would block a replacement of the pod.
fn replacement_blocker(survey: &Survey, pod: &Pod) -> Option<Finding> {
    let Some(consent) = Consent::of(&survey.world, &pod.meta) else {
        let is_relevant = survey.has_read(Kind::Policy) && !pod.claims.is_empty();
        let message = "no ReseatPolicy selects it, so reseat moves its data if a person asks, and never replaces it";
        return is_relevant.then(|| {
            Finding::note(pod, Reason::NoPolicy.as_str(), message).fix(
                "To try a policy out",
                format!("{} -f policy.yaml", on("reseat plan --pod", &pod.meta)),
            )
        });
    };
    if is_readable_only_copy(&survey.world, consent.policy, pod) {
        return None;
    }
    let request = OperationSpec {
        // Approve as `reseat replace` does. Its plan warns about an only copy.
        approved: vec![keys::LAST_COPY.into()],
        ..OperationSpec::new(Action::Replace, &pod.meta.name, &pod.meta.uid)
    };
    let replacement = draft(&pod.meta.namespace, request, survey.now);
    let plan = forecast::of_operations(survey, String::new(), &[replacement]);
    let outcome = plan
        .pods
        .into_iter()
        .find(|pod| pod.outcome > Outcome::Unknown)?;
    let (reason, message) = (outcome.reason?, outcome.message?);
    let verdict = format!("{:?}", outcome.outcome).to_lowercase();
    let finding = Finding::note(
        pod,
        &reason,
        format!("a replacement would be {verdict}: {message}"),
    );
    Some(match Reason::parse(&reason) {
        Some(Reason::PolicyForbids) => finding.fix(
            "To allow it",
            patch_policy(&consent.policy.meta, "replace", "on-request"),
        ),
        _ => finding,
    })
}
