//! An operation continues when its pod, StatefulSet or policy is deleted or changed.

use crate::support::*;
use crate::volumes::{ago, await_event};

const AWAITS_HOOKS: &str = "reseat.dev/awaits-hooks";
const NO_SUCCESSOR_SINCE: &str = "reseat.dev/no-successor-since";

fn with_approval(spec: Value) -> Value {
    spec.with(json!({"hooks": [{"name": "dba", "at": "AfterReady", "approval": {}}]}))
}

fn orphan_pods(t: &Fixture) {
    let set = t.get(STATEFUL_SET, "db");
    t.kubectl("delete statefulset db --cascade=orphan --wait=false")
        .ok();
    t.await_gone(&set);
}

fn apply_set(t: &Fixture) {
    let set = t.create(t.stateful_set("db", 3));
    t.until(POD, "db-1", "is adopted", |pod| {
        pod.text("/metadata/ownerReferences/0/uid") == set.uid()
    });
}

fn scale(t: &Fixture, replicas: usize) {
    t.patch(STATEFUL_SET, "db", json!({"spec": {"replicas": replicas}}));
}

/// Replaces the pod with one that stays unready. Returns the operation and the old volume.
fn replace_with_unready(t: &Fixture, pod: &Value) -> (Value, Value) {
    let claim = t.get(CLAIM, &format!("data-{}", pod.name()));
    t.spoil_successors(pod);
    let operation = t.await_reason(&t.create(t.operation("Replace", pod)), "SuccessorNotReady");
    (operation, t.get(VOLUME, claim.volume()))
}

#[track_caller]
fn await_kept_because(t: &Fixture, volume: &Value, words: &str) {
    eventually(&format!("the volume is kept: {words}"), || {
        (t.events(volume).iter()).any(|event| {
            event["reason"] == "KeptForSuccessor" && event.text("/message").contains(words)
        })
    });
    assert_eq!(
        t.get(VOLUME, volume.name())
            .text("/spec/persistentVolumeReclaimPolicy"),
        "Retain"
    );
}

#[test]
fn a_set_that_is_created_again_after_the_commit_skips_nothing() {
    let t = fixture();
    let pods = database(&t, with_approval(json!({"keepVolumesFor": "1s"})));
    let (operation, old) = replace_with_unready(&t, &pods[1]);

    orphan_pods(&t);
    await_event(&t, &old, "KeptForSuccessor");
    t.linger();
    assert_eq!(
        t.get(OPERATION, operation.name()).reason(),
        "SuccessorNotReady"
    );
    apply_set(&t);
    let next = t.await_reason(&t.request(POD, "db-0", TO_DELETE), "WaitingForSlot");
    t.set_fault(Fault::Unready, "db-1", false);
    t.await_reason(&operation, "ApprovalNeeded");
    assert!(t.survives(&old) && t.survives(&pods[0]));

    t.cli("approve db-1 --hook dba").ok();
    t.await_reason(&operation, "Completed");
    t.await_gone(&old);
    t.await_reason(&next, "ApprovalNeeded");
}

#[test]
fn before_the_commit_the_pod_serves_until_its_set_and_its_policy_are_back() {
    let t = fixture();
    let pods = database(&t, json!({"trafficGate": true, "drainFor": "1h"}));
    let claim = t.get(CLAIM, "data-db-1");
    let operation = t.await_reason(&t.request(POD, "db-1", TO_REPLACE), "DrainDelay");

    orphan_pods(&t);
    assert_eq!(t.await_reason(&operation, "OwnerAbsent").phase(), "Queued");
    assert_eq!(t.await_ready("db-1").uid(), pods[1].uid());
    apply_set(&t);
    t.await_reason(&operation, "DrainDelay");

    t.delete(POLICY, "db");
    assert_eq!(t.await_reason(&operation, "PolicyAbsent").phase(), "Queued");
    assert_eq!(t.await_ready("db-1").uid(), pods[1].uid());
    assert!(t.survives(&claim));
    t.enforce(t.policy("db", json!({"replace": "on-request"})));

    t.await_reason(&operation, "Completed");
    assert!(t.current(&claim).is_none());
}

#[test]
fn the_terms_and_the_slot_of_a_deleted_policy_survive_it() {
    let t = fixture();
    let pods = database(&t, json!({}));
    let (operation, _) = replace_with_unready(&t, &pods[1]);
    t.patch(
        POLICY,
        "db",
        json!({"spec": with_approval(json!({"settleFor": "1h"}))}),
    );
    t.until(OPERATION, operation.name(), "has the new terms", |op| {
        op.text("/status/terms/settleFor") == "1h"
    });

    t.delete(POLICY, "db");
    t.set_fault(Fault::Unready, "db-1", false);
    t.await_reason(&operation, "Settling");

    t.enforce(t.policy("db", with_approval(json!({"replace": "on-request"}))));
    t.until(POLICY, "db", "has the slot again", |policy| {
        policy.text("/status/slots/0/uid") == operation.uid()
    });
    t.await_reason(&operation, "ApprovalNeeded");

    t.delete(POLICY, "db");
    t.linger();
    assert_eq!(
        t.get(OPERATION, operation.name()).reason(),
        "ApprovalNeeded"
    );
    t.cli("approve db-1 --hook dba").ok();
    t.await_reason(&operation, "Completed");
}

#[test]
#[ignore = "slow: `.ci/long stories` runs it"]
fn story_a_reverted_scale_down_does_not_end_the_operation() {
    let t = fixture();
    let pods = database(&t, with_approval(json!({})));
    let (operation, _) = replace_with_unready(&t, &pods[2]);
    let first = t.get(POD, "db-2");

    scale(&t, 2);
    t.await_reason(&operation, "OwnerAbsent");
    t.await_gone(&first);
    t.set_fault(Fault::Unready, "db-2", false);
    scale(&t, 3);

    let waiting = t.await_reason(&operation, "ApprovalNeeded");
    assert_eq!(
        waiting.text("/status/successor/uid"),
        t.get(POD, "db-2").uid()
    );
    assert_eq!(waiting["status"]["absentSince"], Value::Null);
}

#[test]
fn a_lasting_scale_down_frees_the_slot_and_restarts_the_keep_time() {
    let t = fixture();
    let pods = database(&t, json!({"keepVolumesFor": "1h"}));
    let (operation, old) = replace_with_unready(&t, &pods[2]);
    let next = t.request(POD, "db-0", TO_REPLACE);

    scale(&t, 2);
    eventually("the operation has ended", || {
        let current = t.get(OPERATION, operation.name());
        t.end_absence_wait(&current);
        current.is("Complete")
    });
    assert_eq!(
        t.await_reason(&operation, "NoSuccessorDue").phase(),
        "Cancelled"
    );
    t.await_reason(&next, "Completed");

    t.until(VOLUME, old.name(), "notes the absence", |pv| {
        pv.annotation(NO_SUCCESSOR_SINCE).is_some()
    });
    let long_ago = json!({"reseat.dev/replaced-at": ago(7200), "reseat.dev/keep-until": ago(3600)});
    t.patch(
        VOLUME,
        old.name(),
        json!({"metadata": {"annotations": long_ago}}),
    );
    await_kept_because(&t, &old, "whole keep time");
    t.annotate(VOLUME, old.name(), NO_SUCCESSOR_SINCE, &ago(3601));
    t.await_gone(&old);
}

#[test]
#[ignore = "slow: `.ci/long stories` runs it"]
fn story_a_volume_waits_for_its_successor_without_an_operation_or_a_policy() {
    let t = fixture();
    let pods = database(&t, with_approval(json!({})));
    let (operation, old) = replace_with_unready(&t, &pods[1]);
    t.delete(OPERATION, operation.name());
    t.await_gone(&operation);
    t.delete(POLICY, "db");
    eventually("no stamp is left to find the namespace by", || {
        let objects = [t.list(POD), t.list(CLAIM)].concat();
        objects
            .iter()
            .all(|object| object.label(CONTROLLER_ID).is_none())
    });
    t.restart_reseat(&[]);

    t.annotate(VOLUME, old.name(), "reseat.dev/keep-until", &ago(1));
    await_kept_because(&t, &old, "db-1 is healthy");
    t.set_fault(Fault::Unready, "db-1", false);
    let command = format!("annotate pv {} {AWAITS_HOOKS}-", old.name());
    await_kept_because(&t, &old, &command);

    t.kubectl(&command).ok();
    t.await_gone(&old);
}

#[test]
fn peers_that_fail_when_the_successor_joins_hold_the_operation() {
    let t = fixture();
    let pods = database(&t, json!({}));
    let (operation, _) = replace_with_unready(&t, &pods[1]);
    for peer in [&pods[0], &pods[2]] {
        t.set_healthy(peer, false);
        t.until(POD, peer.name(), "is unready", |pod| !pod.is_ready());
    }
    t.set_fault(Fault::Unready, "db-1", false);

    let held = t.await_reason(&operation, "PeersDown");
    assert!(held.message().contains("db-0 is unready"), "{held}");
    assert_eq!(t.get(POLICY, "db").items("/status/slots").len(), 1);

    t.set_healthy(&pods[0], true);
    t.until(OPERATION, operation.name(), "waits for db-2 alone", |op| {
        op.reason() == "PeersDown" && !op.message().contains("db-0")
    });
    t.cli("approve db-1 --budget").ok();
    t.await_reason(&operation, "Completed");
}

#[test]
#[ignore = "slow: `.ci/long stories` runs it"]
fn story_a_peer_that_was_already_down_or_awaits_replacement_holds_nothing() {
    let t = fixture();
    let pods = database(&t, json!({"maxUnavailable": 2}));
    t.set_healthy(&pods[2], false);
    t.until(POD, "db-2", "is unready", |pod| !pod.is_ready());
    let (operation, _) = replace_with_unready(&t, &pods[1]);
    t.set_healthy(&pods[0], false);
    t.until(POD, "db-0", "is unready", |pod| !pod.is_ready());
    t.set_fault(Fault::Unready, "db-1", false);
    assert!(
        !t.await_reason(&operation, "PeersDown")
            .message()
            .contains("db-2")
    );

    let mending = t.request(POD, "db-0", TO_REPLACE);

    t.await_reason(&operation, "Completed");
    t.await_reason(&mending, "Completed");
}

#[test]
fn a_peer_in_quarantine_counts_as_down() {
    let t = fixture();
    let pods = database(&t, json!({}));
    t.set_healthy(&pods[2], false);
    t.unlabel(POD, "db-2", "app");
    t.until(POD, "db-2", "is let go by its set", |pod| {
        pod.items("/metadata/ownerReferences").is_empty()
    });

    let operation = t.await_reason(&t.request(POD, "db-0", TO_REPLACE), "BudgetExceeded");
    assert!(operation.message().contains("db-2"), "{operation}");

    t.delete(POD, "db-2");
    t.await_reason(&operation, "Completed");
}

#[test]
#[ignore = "slow: `.ci/long stories` runs it"]
fn story_a_peer_that_fails_ends_a_drain_delay_or_a_hold_at_once() {
    for (finalizers, reason) in [(json!([]), "DrainDelay"), (json!([HOLD]), "Held")] {
        let t = fixture();
        let pods = database(&t, json!({"trafficGate": true, "drainFor": "1h"}));
        t.patch(POD, "db-0", json!({"metadata": {"finalizers": finalizers}}));
        let operation = t.await_reason(&t.request(POD, "db-0", TO_REPLACE), reason);

        t.set_healthy(&pods[1], false);

        assert_eq!(
            t.await_reason(&operation, "BudgetExceeded").phase(),
            "Queued"
        );
        assert_eq!(t.await_ready("db-0").uid(), pods[0].uid());
    }
}

#[test]
fn a_missing_pod_of_an_owner_without_a_scale_subresource_counts_as_down() {
    let t = fixture();
    let group = format!("{}.example.com", t.namespace);
    let schema = json!({"openAPIV3Schema": {"type": "object"}});
    let crd = t.create(t.object(CRD, &format!("caches.{group}")).with_spec(json!({
        "group": group,
        "scope": "Namespaced",
        "names": {"kind": "Cache", "plural": "caches"},
        "versions": [{"name": "v1", "served": true, "storage": true, "schema": schema}],
    })));
    t.until(CRD, crd.name(), "is established", |crd| {
        crd.is("Established")
    });
    let version = format!("{group}/v1");
    let owner = t.create(t.object(Kind::new(&version, "Cache"), "cache"));
    let owned = json!({"metadata": {"ownerReferences": [{
        "apiVersion": version, "kind": "Cache", "name": "cache", "uid": owner.uid(), "controller": true,
    }]}});
    // The test acts as the owner's controller.
    let start = |name: &str| {
        t.create(t.pod(name, "cache", &[]).with(owned.clone()));
        t.await_ready(name)
    };
    t.enforce(t.policy("cache", json!({})));
    let pods = ["cache-a", "cache-b", "cache-c"].map(start);
    t.until(POLICY, "cache", "has counted them", |policy| {
        policy["status"]["owners"][0]["replicas"] == 3
    });
    t.kill_reseat();
    t.delete(POD, "cache-c");
    t.await_gone(&pods[2]);
    t.restart_reseat(&[]);

    let operation = t.await_reason(&t.request(POD, "cache-a", TO_DELETE), "BudgetExceeded");
    assert!(
        operation.message().contains("Cache cache is missing"),
        "{operation}"
    );

    start("cache-d");
    t.await_reason(&operation, "WaitingForSuccessor");
    start("cache-e");
    t.await_reason(&operation, "Completed");
}
