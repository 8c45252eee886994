//! Each flow without faults gives the trace in `sandbox/traces`, as it does in the simulator's model.

use reseat_sandbox::{trace, wait};

use crate::support::*;
use crate::volumes::{agent::Host, bind, class};

/// Starts recording once the last operation, if any, has released its slot and PVs.
fn record(t: &Fixture) -> History {
    eventually("no slot is held and no volume is between phases", || {
        let is_current = |volume: &Value| {
            let claim = t.find(CLAIM, volume.text("/spec/claimRef/name"));
            let is_bound = claim.is_some_and(|pvc| pvc.uid() == volume.text("/spec/claimRef/uid"));
            volume.phase() == if is_bound { "Bound" } else { "Released" }
        };
        t.list(POLICY)
            .iter()
            .all(|policy| policy.items("/status/slots").is_empty())
            && t.list(VOLUME).iter().all(is_current)
    });
    t.record_kinds(&[POD, CLAIM, VOLUME, OPERATION, POLICY])
}

#[track_caller]
fn assert_trace(history: &History, flow: &str) {
    let expected = std::fs::read_to_string(trace::file(flow)).unwrap();
    let outcome = wait::until("the trace is complete", || Ok(history.trace() == expected));
    assert!(
        outcome.is_ok(),
        "{flow} went\n{}\nand not\n{expected}",
        history.trace()
    );
}

#[test]
fn delete() {
    let t = fixture();
    database(&t, json!({"trafficGate": true}));
    let history = record(&t);
    t.label(POD, "db-0", TO_DELETE, "true");
    assert_trace(&history, "delete");
}

#[test]
fn replace_with_two_claims() {
    let t = fixture();
    t.enforce(t.policy("db", json!({"replace": "on-request"})));
    t.deploy(t.stateful_set_on("db", 3, &t.namespace, &["data", "wal"]));
    let history = record(&t);
    t.label(POD, "db-0", TO_REPLACE, "true");
    assert_trace(&history, "replace");
}

#[test]
fn restore() {
    let t = fixture();
    database(&t, json!({}));
    let ask = |action| t.create(t.operation(action, &t.get(POD, "db-0")));
    t.await_phase(&ask("Replace"), "Succeeded");
    let history = record(&t);
    ask("Restore");
    assert_trace(&history, "restore");
}

/// Whether the lost pod gets an operation before it is deleted is a race, so the trace begins with its successor's.
#[test]
fn node_loss() {
    let t = fixture();
    let pods = database(
        &t,
        json!({"replace": "on-node-loss", "nodeLossAfter": "1h"}),
    );
    t.lose_node(pods[0].node());
    let stranded = t.until(POD, "db-0", "is made again", |pod| {
        pod.uid() != pods[0].uid()
    });
    t.await_reason(&t.await_operation(&stranded), "NodeLossPending");
    let history = record(&t);
    t.patch(POLICY, "db", json!({"spec": {"nodeLossAfter": "1s"}}));
    assert_trace(&history, "node-loss");
}

#[test]
fn drain() {
    let t = fixture();
    let pods = database(&t, json!({"replace": "on-delete"}));
    let history = record(&t);
    t.cordon(pods[0].node());
    assert_eq!(t.evict("db-0").unwrap_err().code, 429);
    assert_trace(&history, "drain");
}

fn release_in(mode: &str, flow: &str) {
    let t = fixture();
    let host = Host::of(&t);
    let _agent = host.start_agent();
    let claim = bind(
        &t,
        "data-db-0",
        &t.create(host.volume("a", &class(&t, mode))),
    );
    let history = record(&t);
    t.delete(CLAIM, claim.name());
    assert_trace(&history, flow);
}

#[test]
fn release() {
    release_in("reuse", "release");
}

#[test]
fn wipe() {
    release_in("wipe", "wipe");
}
