//! Kubernetes' controllers retry with backoff, but any change to an object makes them look at it at once.
//! A nudge is such a change: it sets one annotation. Each function waits with `verdict` if none is due.

use jiff::Timestamp;

use crate::world::views::{Claim, Meta, Operation, Pod, StatefulSet, View};
use crate::world::{Decision, Effect, Inputs, Next, Ref, Verdict};
use reseat_api::{Duration, keys};

const PAUSE: Duration = Duration::seconds(2);

/// For a StatefulSet that could not create its pod while reseat held a PVC's name, and may have backed
/// off by minutes. The first nudge may reach it before the new PVC does, so there is a second.
pub fn owner(inputs: Inputs, set: &StatefulSet, since: Timestamp, verdict: Verdict) -> Next {
    let due = [since, PAUSE.after(since)]
        .into_iter()
        .find(|at| last_nudge(&set.meta) < Some(*at));
    nudge_or_wait(inputs, due.map(|at| (at, set.pin())), verdict)
}

/// For a new PVC that has not bound. After a conflict, the volume binder retries only every 15 seconds.
pub fn binder(inputs: Inputs, claim: &Claim, verdict: Verdict) -> Next {
    let is_first = !claim.meta.annotations.has(keys::HAND_OVER);
    let due = is_first.then(|| (PAUSE.after(claim.meta.created), claim.pin()));
    nudge_or_wait(inputs, due, verdict)
}

/// For a pod that is unschedulable because of a PVC that the operation created. The binder may have had a
/// conflict, or the scheduler may have missed the binding and would retry only after five minutes. A
/// change to the PVC wakes both. It is repeated with exponential backoff.
pub fn scheduler(inputs: Inputs, operation: &Operation, pod: &Pod, verdict: Verdict) -> Next {
    let world = inputs.world;
    if !(pod.unschedulable.as_ref()).is_some_and(|why| why.contains("unbound")) {
        return verdict.into();
    }
    let is_ours = |pvc: &&Claim| {
        pvc.meta.is_owned_by(&operation.meta.uid)
            || operation
                .handed_over_claims()
                .any(|claim| pvc.meta.name == claim.name)
    };
    let due_at = |Claim { meta, .. }: &Claim| {
        let last = last_nudge(meta).unwrap_or(meta.created);
        let doubled = last.checked_add(last.duration_since(meta.created));
        doubled.unwrap_or(last).max(PAUSE.after(last))
    };
    let bound = (world.claims_of(pod).filter(is_ours)).filter(|pvc| world.volume_of(pvc).is_some());
    let due = bound
        .map(|pvc| (due_at(pvc), pvc.pin()))
        .min_by_key(|(at, _)| *at);
    nudge_or_wait(inputs, due, verdict)
}

fn last_nudge(meta: &Meta) -> Option<Timestamp> {
    meta.time(keys::HAND_OVER).ok()?
}

fn nudge_or_wait(inputs: Inputs, due: Option<(Timestamp, Ref)>, verdict: Verdict) -> Next {
    match due {
        Some((at, target)) if at <= inputs.now => {
            Next::Do(Decision::act(Effect::Nudge(target, Some(inputs.now))).unconfirmed())
        }
        _ => Next::Wait(verdict, due.map(|(at, _)| at)),
    }
}

#[test]
fn the_pvc_of_an_unschedulable_pod_is_nudged_with_exponential_backoff() {
    use serde_json::json;

    use crate::testing::builder::{Builder, NAMESPACE, NOW};
    use crate::world::Kind;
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
            let next = scheduler(
                inputs,
                operation,
                pod,
                Verdict::new(Reason::MoverPending, ""),
            );
            matches!(next, Next::Do(_))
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
