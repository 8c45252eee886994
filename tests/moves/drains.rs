//! `move: on-node-retire`, under the real `kubectl drain`.

use super::*;
use crate::hand_over::fence::proxied;

#[test]
fn a_drain_of_a_retired_node_ends_once_the_data_has_left() {
    for claim in [DATA, "store"] {
        let t = fixture();
        let start = if claim == DATA {
            single_replica
        } else {
            deployment
        };
        let (pod, data) = start(&t, on_retirement());
        t.cordon(pod.node());
        t.label(NODE, pod.node(), RETIRE, "true");

        let drain = t.drain(pod.node(), &[]);

        assert!(drain.wait().success(), "{}", drain.log());
        let operation = t.await_operation(&pod);
        assert_eq!(operation.text("/spec/action"), "Move");
        assert!(operation["status"]["copy"]["digest"].is_string());
        t.lose_node(pod.node());
        t.await_phase(&operation, "Succeeded");
        assert_holds(&t, claim, &data);
        assert_eq!(t.list(OPERATION).len(), 1);
    }
}

#[test]
fn an_eviction_opens_its_operation_although_no_watch_has_shown_the_pod_or_its_volume() {
    for (action, start, spec) in [
        ("Move", single_replica as fn(&_, _) -> _, on_retirement()),
        ("Move", deployment, on_retirement()),
        (
            "Replace",
            single_replica,
            json!({"replace": "on-node-retire"}),
        ),
    ] {
        let (t, proxy) = proxied();
        proxy.hold_watches_except(&["reseatpolicies"]);
        let (pod, _) = start(&t, spec.with(json!({"paused": true})));
        t.label(NODE, pod.node(), RETIRE, "true");
        t.cordon(pod.node());

        let operation = eventually("an eviction opens an operation", || {
            assert_eq!(t.evict(pod.name()).unwrap_err().code, 429);
            t.operations_on(&pod).pop()
        });

        assert_eq!(operation.text("/spec/action"), action);
    }
}

#[test]
fn the_plan_for_a_node_strands_nothing_that_moves() {
    let t = fixture();
    let (pod, _) = deployment(&t, on_retirement());

    let plan = report(&t, &format!("plan --node {}", pod.node()));

    let told = ["/outcome", "/data/0/fate", "/cautions/0/reason"].map(|pointer| plan.text(pointer));
    assert_eq!(told, ["Succeeds", "Kept", "Downtime"], "{plan}");
}

#[test]
fn a_drain_for_a_reboot_moves_nothing() {
    let t = fixture();
    let (pod, _) = single_replica(&t, on_retirement());

    assert!(t.drain(pod.node(), &[]).wait().success());

    assert!(t.list(OPERATION).is_empty());
}

#[test]
fn after_a_roll_back_the_replica_returns_to_its_cordoned_node_until_the_next_attempt() {
    let t = fixture();
    let (pod, data) = single_replica(&t, on_retirement());
    let operation = until_stopping(&t, &pod, || {
        t.cordon(pod.node());
        t.label(NODE, pod.node(), RETIRE, "true");
        t.evict("db-0").unwrap_err();
        t.await_operation(&pod)
    });

    t.mover_process(&t.await_mover("receiver")).kill();
    allow_stop(&t, &pod);

    t.await_phase(&operation, "Cancelled");
    let ended_at =
        |time: &str| t.patch_status(OPERATION, operation.name(), json!({"phaseSince": time}));
    ended_at("2100-01-01T00:00:00Z");
    let restarted = t.await_successor(&pod);
    assert_eq!(restarted.node(), pod.node());
    await_holder(&t, pod.node());
    assert_holds(&t, DATA, &data);
    assert_says(
        &t.evict("db-0").unwrap_err().message,
        "did not move pod db-0",
    );
    for (command, words) in [
        (&*format!("why node/{}", pod.node()), "EvictionRefused"),
        ("why db-0", "RolledBack"),
        ("status", "RolledBack"),
    ] {
        assert_says(&t.cli(command).ok(), words);
    }

    ended_at("2020-01-01T00:00:00Z");

    t.await_phase(&t.await_operation(&restarted), "Succeeded");
    assert!(!is_on(&t, DATA, pod.node()));
    assert_holds(&t, DATA, &data);
}
