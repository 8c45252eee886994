//! An owner that has failed to create its pod for a while has backed off, by up to minutes. Any
//! change to it makes it try at once. The same goes for the volume binder, which after losing a race
//! looks at a claim again only every 15 seconds.

use super::handed_over;
use crate::operation::phases::progress::Progress;
use crate::owner::Templates;
use crate::world::views::{Claim, Pod, View};
use crate::world::{Decision, Effect, Step};
use reseat_api::{Duration, keys};

/// The first nudge may reach the owner before the news of the claim does.
const AGAIN_AFTER: Duration = Duration::seconds(2);

/// For as long as the successor is absent. `waiting` is the decision if no nudge is due.
pub fn nudge_owner(
    Progress { inputs, operation }: Progress,
    templates: Option<Templates>,
    waiting: Decision,
) -> Decision {
    let since = handed_over(operation)
        .next()
        .and(operation.status.phase_since);
    let Some((templates, since)) = templates.zip(since) else {
        return waiting;
    };
    let mut times = [since, AGAIN_AFTER.after(since)].into_iter();
    match times.find(|at| templates.last_nudge() < Some(*at)) {
        Some(at) if at <= inputs.now => Decision::act(templates.nudge(inputs.now)),
        Some(at) => waiting.recheck_at(at),
        None => waiting,
    }
}

/// For a new claim that has yet to bind to its chosen volume.
pub fn nudge_binder(
    Progress { inputs, .. }: Progress,
    claim: &Claim,
    waiting: Decision,
) -> Decision {
    // A creation time is rounded down to the second.
    let due = AGAIN_AFTER.after(claim.meta.created);
    match claim.meta.annotations.has(keys::HAND_OVER) {
        true => waiting,
        false if due <= inputs.now => Decision::act(Effect::Nudge(claim.pin(), Some(inputs.now))),
        false => waiting.recheck_at(due),
    }
}

/// For a pod that the scheduler has set aside over a claim that reseat made. The binder may have lost
/// a race. Or the scheduler has missed the binding, and would try again only after five minutes. A
/// change to the claim wakes both. Each wait is as long as all before it.
pub fn nudge_scheduler(
    Progress { inputs, operation }: Progress,
    pod: &Pod,
    waiting: Decision,
) -> Decision {
    let is_set_aside = (pod.unschedulable.as_ref()).is_some_and(|it| it.contains("unbound"));
    if !is_set_aside || !matches!(waiting.step, Step::Wait(_)) {
        return waiting;
    }
    let is_ours = |claim: &&Claim| {
        claim.meta.is_owned_by(&operation.meta.uid)
            || handed_over(operation).any(|pin| claim.meta.name == pin.name)
    };
    let due = |claim: &Claim| {
        let created = claim.meta.created;
        let last = (claim.meta.time(keys::HAND_OVER).ok().flatten()).unwrap_or(created);
        let doubled = last.checked_add(last.duration_since(created));
        doubled.unwrap_or(last).max(AGAIN_AFTER.after(last))
    };
    let claims = inputs.world.claims_of(pod).filter(is_ours);
    let bound = claims.filter(|it| inputs.world.volume_of(it).is_some());
    match bound.map(|it| (due(it), it)).min_by_key(|it| it.0) {
        Some((at, claim)) if at <= inputs.now => {
            Decision::act(Effect::Nudge(claim.pin(), Some(inputs.now)))
        }
        Some((at, _)) => waiting.recheck_at(at),
        None => waiting,
    }
}

#[test]
fn a_claim_is_nudged_ever_less_often_while_its_pod_is_set_aside_over_it() {
    use serde_json::json;

    use crate::testing::builder::{Builder, NAMESPACE, NOW};
    use crate::world::views::Operation;
    use crate::world::{Kind, Verdict};
    use reseat_api::Reason;

    let ago = |seconds| NOW - jiff::SignedDuration::from_secs(seconds);
    let is_nudged = |why: &str, owner: &str, age, last: Option<i64>| {
        let condition = json!({"type": "PodScheduled", "status": "False", "reason": "Unschedulable", "message": why});
        let pod = json!({"spec": {"nodeName": null}, "status": {"phase": "Pending", "conditions": [condition]}});
        let claim = json!({"metadata": {
            "creationTimestamp": ago(age),
            "annotations": {keys::HAND_OVER: last.map(ago)},
            "ownerReferences": [{"apiVersion": "reseat.dev/v1alpha1", "kind": "PodOperation", "name": "ask", "uid": owner, "controller": true}],
        }});
        let cluster = (Builder::database(2).operation("ask", "Move", "db-0"))
            .patch(Kind::Pod, "db-1", pod)
            .patch(Kind::Claim, "data-db-1", claim);
        cluster.decide(|inputs| {
            let operation: &Operation = inputs.world.get(NAMESPACE, "ask").unwrap();
            let pod = inputs.world.get(NAMESPACE, "db-1").unwrap();
            let waiting = Decision::wait(Verdict::new(Reason::MoverPending, "").about(operation));
            let decision = nudge_scheduler(Progress { inputs, operation }, pod, waiting);
            matches!(decision.step, Step::Act(Effect::Nudge(..), _))
        })
    };
    let unbound = "pod has unbound immediate PersistentVolumeClaims";

    assert!(!is_nudged(unbound, "uid-ask", 1, None));
    assert!(is_nudged(unbound, "uid-ask", 2, None));
    assert!(!is_nudged(unbound, "uid-ask", 15, Some(7)));
    assert!(is_nudged(unbound, "uid-ask", 16, Some(8)));
    assert!(!is_nudged(unbound, "another", 2, None));
    assert!(!is_nudged("Insufficient cpu", "uid-ask", 2, None));
}
