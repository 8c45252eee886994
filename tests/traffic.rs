//! Before the commit: the traffic gate, holds, the drain delay, and cancelling.

use jiff::Timestamp;

use crate::support::*;

const PHASE: &str = "reseat.dev/phase";

fn set_finalizers(t: &Fixture, pod: &str, finalizers: &[&str]) {
    t.patch(POD, pod, json!({"metadata": {"finalizers": finalizers}}));
}

#[test]
fn a_gated_pod_leaves_traffic_for_the_drain_delay_before_anything_is_deleted() {
    let t = fixture();
    let pods = database(&t, json!({"trafficGate": true, "drainFor": "2s"}));
    assert!(pods.iter().all(|pod| pod.is(GATE)));
    let claim = t.get(CLAIM, "data-db-0");
    let history = t.record();

    let done = t.await_phase(&t.request(POD, "db-0", TO_REPLACE), "Succeeded");

    let left = history.first(|world| world.named(POD, "db-0").is_some_and(|pod| !pod.is("Ready")));
    assert!(left.unwrap() < history.deleted_at(&claim).unwrap());
    let time = |field: &str| {
        done["status"][field]
            .as_str()
            .unwrap()
            .parse::<Timestamp>()
            .unwrap()
    };
    assert!(
        time("committedAt")
            .duration_since(time("drainedAt"))
            .as_secs()
            >= 2
    );
    assert!(t.await_successor(&pods[0]).is(GATE));
}

#[test]
fn a_hold_blocks_without_further_writes_and_cancelling_makes_the_pod_ready_again() {
    // On the shared cluster, reseat would also write to what other tests leave behind.
    let t = private_setup().start();
    let pods = database(&t, json!({"trafficGate": true}));
    let claim = t.get(CLAIM, "data-db-0");
    set_finalizers(&t, "db-0", &[HOLD]);

    let operation = t.request(POD, "db-0", TO_REPLACE);
    let held = t.await_reason(&operation, "Held");
    assert!(held.message().contains("balancer"), "{held}");
    t.until(POD, "db-0", "is out of traffic", |pod| {
        !pod.is_ready() && pod.label(PHASE) == Some("Draining")
    });
    t.linger();
    let before = t.reseat().writes();
    t.linger();
    assert_eq!(t.reseat().writes(), before);
    assert!(before > 0);

    t.unlabel(POD, "db-0", TO_REPLACE);
    t.await_phase(&operation, "Cancelled");
    t.until(POD, "db-0", "serves again", |pod| {
        pod.is_ready() && pod.label(PHASE).is_none()
    });
    t.until(POLICY, "db", "has its slot back", |policy| {
        policy.items("/status/slots").is_empty()
    });
    assert!(t.survives(&pods[0]) && t.survives(&claim));
    assert_eq!(t.get(POD, "db-0").items("/metadata/finalizers"), [HOLD]);
}

#[test]
fn the_operation_continues_when_the_hold_is_removed() {
    let t = fixture();
    let pods = database(&t, json!({}));
    set_finalizers(&t, "db-0", &[HOLD]);
    let operation = t.request(POD, "db-0", TO_REPLACE);
    t.await_reason(&operation, "Held");

    set_finalizers(&t, "db-0", &[]);

    t.await_phase(&operation, "Succeeded");
    t.await_successor(&pods[0]);
}

#[test]
fn a_drained_pod_serves_again_and_gives_its_slot_to_a_peer_that_fails_meanwhile() {
    let t = fixture();
    let pods = database(&t, json!({"trafficGate": true}));
    let claim = t.get(CLAIM, "data-db-0");
    set_finalizers(&t, "db-0", &[HOLD]);
    let operation = t.request(POD, "db-0", TO_REPLACE);
    t.await_reason(&operation, "Held");

    t.set_healthy(&pods[1], false);
    set_finalizers(&t, "db-0", &[]);
    let back = t.await_reason(&operation, "BudgetExceeded");
    assert_eq!(back.phase(), "Queued");
    assert_eq!(back["status"]["interruptions"], 1);
    assert_eq!(t.await_ready("db-0").uid(), pods[0].uid());

    let history = t.record();
    t.await_phase(&t.request(POD, "db-1", TO_REPLACE), "Succeeded");
    t.await_phase(&operation, "Succeeded");
    let left = history.first(|world| world.named(POD, "db-0").is_some_and(|pod| !pod.is("Ready")));
    assert!(left.unwrap() < history.deleted_at(&claim).unwrap());
}

#[test]
fn a_cancelled_request_reopens_only_once_its_label_has_been_taken_off() {
    let t = fixture();
    let pods = database(&t, json!({"drainFor": "1h"}));
    let first = t.request(POD, "db-0", TO_REPLACE);
    t.await_reason(&first, "DrainDelay");

    t.patch(OPERATION, first.name(), json!({"spec": {"cancel": true}}));
    assert_eq!(
        t.await_phase(&first, "Cancelled").reason(),
        "CancelRequested"
    );
    t.linger();
    assert_eq!(t.operations_on(&pods[0]).len(), 1);

    t.label(POD, "db-0", TO_REPLACE, "false");
    t.until(OPERATION, first.name(), "notes that", |op| {
        op["status"]["triggerCleared"] == true
    });
    t.await_reason(&t.request(POD, "db-0", TO_REPLACE), "DrainDelay");
}

#[test]
fn deleting_an_open_operation_cancels_it() {
    let t = fixture();
    let pods = database(&t, json!({"trafficGate": true, "drainFor": "1h"}));
    let operation = t.create(t.operation("Replace", &pods[0]));
    t.await_reason(&operation, "DrainDelay");

    t.delete(OPERATION, operation.name());

    t.await_gone(&operation);
    assert_eq!(t.await_ready("db-0").uid(), pods[0].uid());
    t.until(POLICY, "db", "has its slot back", |policy| {
        policy.items("/status/slots").is_empty()
    });
}

#[test]
fn after_the_commit_a_cancel_comes_too_late() {
    let t = fixture();
    let pods = database(&t, json!({}));
    t.set_fault(Fault::SlowToStop, "db-0", true);
    let operation = t.request(POD, "db-0", TO_REPLACE);
    t.await_reason(&operation, "PodTerminating");

    t.unlabel(POD, "db-0", TO_REPLACE);
    t.patch(
        OPERATION,
        operation.name(),
        json!({"spec": {"cancel": true}}),
    );
    t.linger();
    assert!(
        t.current(&pods[0]).is_some(),
        "the pod was deleted by force"
    );
    t.set_fault(Fault::SlowToStop, "db-0", false);

    t.await_phase(&operation, "Succeeded");
}
