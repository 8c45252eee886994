//! Bodies that are too large or too deep, and objects that cannot be read, stop nothing else.

use std::io::{self, Read};
use std::{fs, thread};

use crate::support::*;
use crate::volumes::{await_event, class};

const MIB: usize = 1 << 20;

fn review_of(t: &Fixture, pod: &Value) -> String {
    let request = json!({
        "uid": "1", "operation": "CREATE", "namespace": t.namespace, "object": pod,
        "kind": {"group": "", "version": "v1", "kind": "Pod"},
        "resource": {"group": "", "version": "v1", "resource": "pods"},
    });
    json!({"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview", "request": request})
        .to_string()
}

fn peak_memory(reseat: &Reseat) -> usize {
    let status = fs::read_to_string(format!("/proc/{}/status", reseat.id())).unwrap();
    let peak = status
        .lines()
        .find(|line| line.starts_with("VmHWM:"))
        .unwrap();
    peak.split_whitespace()
        .nth(1)
        .unwrap()
        .parse::<usize>()
        .unwrap()
        << 10
}

fn await_undecodable(reseat: &Reseat, object: &Value) {
    let names = |line: &str| line.contains("cannot decode") && line.contains(object.name());
    eventually("the log names it", || reseat.log().lines().any(names));
}

#[test]
fn nesting_that_the_api_server_allows_is_answered_and_deeper_is_refused() {
    let t = fixture();
    t.enforce(t.policy("db", json!({})));
    let (reseat, pod) = (t.reseat(), t.pod("db-0", "db", &[]));
    let review = review_of(&t, &pod.with_spec(json!({"containers": "DEEP"})));
    let post = |levels| {
        let deep = "[".repeat(levels) + &"]".repeat(levels);
        reseat.post("/mutate", review.replace("\"DEEP\"", &deep).as_bytes())
    };
    let before = peak_memory(&reseat);

    let (allowed, deeper) = (post(9_900), post(MIB));

    assert!(allowed.json()["response"]["patch"].is_string());
    assert_eq!(deeper.code, 400);
    assert!(deeper.body.contains("10000 levels"), "{deeper:?}");
    assert!(peak_memory(&reseat) - before < 64 * MIB);
}

#[test]
fn many_endless_bodies_are_cut_off_in_bounded_memory() {
    const ENDLESS: u64 = 1 << 30;
    let t = fixture();
    let reseat = t.reseat();
    let before = peak_memory(&reseat);

    thread::scope(|scope| {
        for _ in 0..32 {
            scope.spawn(|| {
                let mut body = io::repeat(b' ').take(ENDLESS);
                let reply = reseat.https().unwrap().stream("/mutate", &mut body);
                // A client that is still sending may see only the closed connection.
                assert!(
                    reply
                        .ok()
                        .is_none_or(|reply| matches!(reply.code, 408 | 413 | 429))
                );
                assert!(ENDLESS - body.limit() < 64 * MIB as u64);
            });
        }
    });

    let growth = (peak_memory(&reseat) - before) / MIB;
    eprintln!("peak memory grew by {growth} MiB");
    assert!(growth < 128);
    let review = review_of(&t, &t.pod("db-0", "db", &[]));
    assert_eq!(reseat.post("/mutate", review.as_bytes()).code, 200);
}

#[test]
fn an_undecodable_operation_and_an_invalid_pv_are_reported_and_stop_nothing_else() {
    let t = setup().without_reseat().start();
    t.create(t.policy("db", json!({"replace": "on-request"})));
    let pods = t.deploy(t.stateful_set("db", 3));
    let broken = t.create(t.operation("Replace", &pods[0]));
    let spoil = |name| t.patch_status(OPERATION, name, json!({"phaseSince": "yesterday"}));
    spoil(broken.name());
    let class = class(&t, "reuse");
    let released = |name: &str| {
        let claim = json!({"namespace": t.namespace, "name": name, "uid": name});
        (t.local_volume(&t.scoped(name), &class, &t.nodes[0])).with_spec(json!({"claimRef": claim}))
    };
    let garbled = released("garbled").with_annotation(CONTROLLER_ID, &t.controller_id);
    let garbled = t.create(garbled.with_annotation("reseat.dev/keep-until", "\u{1b}[2Jsoon"));
    let sound = t.create(released("sound"));

    // The first comes in a list, the second in a watch.
    let reseat = t.start_reseat(&[]);
    let finished = t.await_phase(&t.request(POD, "db-1", TO_DELETE), "Succeeded");
    t.until(POLICY, "db", "has its slot back", |policy| {
        policy.items("/status/slots").is_empty()
    });
    spoil(finished.name());

    t.await_phase(&t.request(POD, "db-2", TO_REPLACE), "Succeeded");
    t.until(VOLUME, sound.name(), "is offered", |pv| {
        pv.phase() == "Available"
    });
    assert!(t.survives(&pods[0]));
    assert!(reseat.metric("reseat_undecodable_objects", &[]) >= 2.0);
    for operation in [&broken, &finished] {
        await_undecodable(&reseat, operation);
    }
    let message = await_event(&t, &garbled, "InvalidAnnotation");
    assert!(message.contains("keep-until") && !message.contains('\u{1b}'));
    assert_eq!(t.get(VOLUME, garbled.name()).phase(), "Released");
}

#[test]
fn an_undecodable_operation_keeps_its_slot_until_it_is_fixed() {
    let t = fixture();
    let pods = database(&t, json!({}));
    let delete = |pod| t.create(t.operation("Delete", pod));
    t.patch(POD, "db-0", json!({"metadata": {"finalizers": [HOLD]}}));
    let first = t.await_reason(&delete(&pods[0]), "Held");
    let set_since = |since| t.patch_status(OPERATION, first.name(), json!({"phaseSince": since}));

    set_since("yesterday");

    await_undecodable(&t.reseat(), &first);
    let second = t.await_reason(&delete(&pods[1]), "WaitingForSlot");
    assert_eq!(t.get(POLICY, "db").text("/status/slots/0/uid"), first.uid());
    set_since(first.text("/status/phaseSince"));
    t.patch(POD, "db-0", json!({"metadata": {"finalizers": null}}));
    t.await_phase(&second, "Succeeded");
}

#[test]
fn an_invalid_ledger_holds_operations_with_its_cause_until_it_is_fixed() {
    let t = fixture();
    let pods = database(&t, json!({}));
    let ledger = t.object(CONFIG_MAP, &format!("reseat-{}", t.controller_id));
    let ledger = t.create(ledger.with(json!({
        "metadata": {"namespace": t.reseat_namespace},
        "data": {"automatic": "[{"},
    })));

    let operation = t.request(POD, "db-0", TO_REPLACE);

    let held = t.await_reason(&operation, "Undecodable");
    assert!(held.message().contains(ledger.name()) && t.survives(&pods[0]));
    t.cluster.api.delete(&ledger.path()).unwrap();
    t.await_phase(&operation, "Succeeded");
}
