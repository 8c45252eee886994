//! Actions: each runs once, never concurrently with itself, and has its onCancel hook run.

use reseat_sandbox::process::Signal;

use super::*;

fn on_peer(timeout: &str) -> Value {
    json!({"target": "Peer", "timeout": timeout})
}

#[test]
fn before_start_runs_once_on_a_peer_while_the_successor_is_held_back_and_undo_warns() {
    let (t, console) = with_exec();
    let rejoin = action("rejoin", "BeforeStart", on_peer("1h"));
    let rejoin = rejoin.with(json!({"actions": ["Replace"], "invalidatesVolume": true}));
    let pod = database(&t, json!({"hooks": [rejoin]})).remove(0);
    let claim = t.get(CLAIM, "data-db-0");
    let plan = unwrapped(&t.cli("plan --pod db-0").ok());
    assert!(
        plan.contains("evict pod db-0") && plan.contains("run hook rejoin in a peer"),
        "{plan}"
    );
    assert!(
        plan.contains("after hook rejoin the application cannot use volume"),
        "{plan}"
    );

    let operation = t.request(POD, "db-0", TO_REPLACE);
    let first = console.await_run("rejoin", 1);
    first.exit(1);
    let second = console.await_run("rejoin", 2);
    assert_eq!([&first.pod, &second.pod], ["db-1", "db-2"]);
    assert_eq!(t.current(&operation).unwrap().reason(), "HookBeforeStart");
    t.linger();
    assert!(t.find(POD, "db-0").is_none() && t.current(&claim).is_some());

    second.exit(0);
    await_state(&t, &operation, "rejoin", "Passed");
    t.restart_reseat(&[]);
    t.await_phase(&operation, "Succeeded");
    t.await_successor(&pod);
    assert_ne!(t.get(CLAIM, "data-db-0").volume(), claim.volume());
    assert_eq!(console.runs_of("rejoin").len(), 2);

    t.delete(OPERATION, operation.name());
    let undo = unwrapped(&t.cli("undo db-0 --dry-run").ok());
    assert!(undo.contains("hook rejoin ran when volume"), "{undo}");
}

#[test]
#[ignore = "slow: `.ci/long stories` runs it"]
fn story_before_start_runs_after_a_node_loss_too_but_not_without_a_peer() {
    let (t, console) = with_exec();
    let hooks = [action("rejoin", "BeforeStart", on_peer("1h"))];
    t.enforce(t.policy(
        "db",
        json!({"replace": "on-node-loss", "nodeLossAfter": "0s", "hooks": hooks}),
    ));
    let pod = t.deploy(t.stateful_set("db", 1)).remove(0);
    let without_peer = t.await_reason(&t.request(POD, "db-0", TO_REPLACE), "HookCannotRun");
    assert_eq!(without_peer.phase(), "Queued");
    t.unlabel(POD, "db-0", TO_REPLACE);
    t.await_phase(&without_peer, "Cancelled");

    t.kubectl("scale sts db --replicas=2").ok();
    t.await_ready("db-1");
    t.lose_node(pod.node());

    let run = console.await_run("rejoin", 1);
    assert!(run.pod == "db-1" && t.find(POD, "db-0").is_none());
    run.exit(0);
    t.await_successor(&pod);
}

#[test]
fn an_action_that_overruns_is_reported_and_not_started_again_even_by_the_next_leader() {
    let (t, console) = with_exec();
    database(
        &t,
        json!({"hooks": [action("leave", "BeforeRemove", on_peer("1s"))]}),
    );
    let operation = t.request(POD, "db-0", TO_REPLACE);
    let run = console.await_run("leave", 1);

    await_message(&t, &operation, "has not ended within 1s in pod db-1");
    assert!(!run.is_hung_up());
    t.restart_reseat(&[]);
    t.linger();
    assert_eq!(console.runs_of("leave").len(), 1);

    // The action has certainly ended once its pod is gone.
    console.always("leave", passes());
    t.delete(POD, "db-1");
    t.await_phase(&operation, "Succeeded");
    assert_eq!(console.runs_of("leave").len(), 2);
}

#[test]
fn a_leader_that_loses_its_lease_disconnects_and_does_not_rerun_the_action() {
    let (t, console) = with_exec();
    database(
        &t,
        json!({"hooks": [action("leave", "BeforeDrain", on_peer("1h"))]}),
    );
    let operation = t.request(POD, "db-0", TO_REPLACE);
    let run = console.await_run("leave", 1);

    let bindings =
        Kind::new("rbac.authorization.k8s.io/v1", "RoleBinding").collection(&t.reseat_namespace);
    let granted = t.cluster.api.list(&bindings).unwrap();
    t.cluster.api.delete(&bindings).unwrap();
    eventually("it hangs up", || run.is_hung_up());
    for binding in granted {
        t.create(binding.with(json!({"metadata": {"resourceVersion": null}})));
    }
    eventually("it leads again", || {
        t.reseat().log().matches("reconcilers started").count() == 2
    });
    t.await_reason(&operation, "HookOutcomeUnknown");
    assert_eq!(console.runs_of("leave").len(), 1);

    t.cli("approve db-0 --hook leave").ok();
    assert_eq!(
        hook_status(&t.await_phase(&operation, "Succeeded"), "leave")["state"],
        "Skipped"
    );
}

#[test]
fn an_http_action_whose_answer_is_lost_may_still_be_running() {
    let (t, app) = (fixture(), App::new());
    let leave = app.hook("leave", "BeforeDrain", json!({"timeout": "1m"}));
    app.serve(&database(&t, json!({"hooks": [leave.with(json!({"once": true}))]}))[0]);
    app.answer("/leave", Answer::Raw(String::new()));

    let lost = await_message(&t, &t.request(POD, "db-0", TO_REPLACE), "was cut short");

    assert_eq!(hook_status(&lost, "leave")["state"], "Running");
    assert_eq!(lost.reason(), "HookOutcomeUnknown");
}

#[test]
fn on_cancel_follows_an_action_and_comes_before_the_next_operation() {
    let (t, console) = with_exec();
    let hooks = [
        json!({"name": "dba", "at": "BeforeDrain", "approval": {}}),
        action("leave", "BeforeRemove", json!({})),
        action("return", "OnCancel", json!({})),
    ];
    let pod = database(&t, json!({"hooks": hooks})).remove(0);
    let ask = |name: &str, approved: &[&str]| {
        let operation = json!({"metadata": {"name": name}, "spec": {"approved": approved}});
        t.create(t.operation("Replace", &pod).with(operation))
    };
    let idle = t.await_reason(&ask("idle", &[]), "ApprovalNeeded");
    t.cli("cancel db-0").ok();
    assert!(
        t.await_phase(&idle, "Cancelled")
            .items("/status/hooks")
            .is_empty()
    );

    let first = ask("first", &["dba"]);
    let leave = console.await_run("leave", 1);
    t.delete(OPERATION, "first");
    t.await_phase(&first, "Cancelled");
    let second = ask("second", &["dba"]);
    await_message(&t, &second, "hook leave of operation first has not ended");
    assert!(console.runs_of("return").is_empty());

    leave.exit(0);
    let cleanup = console.await_run("return", 1);
    assert_eq!(t.current(&first).unwrap().reason(), "CancelRequested");
    assert_eq!(console.runs_of("leave").len(), 1);
    cleanup.exit(0);
    t.await_gone(&first);

    console.await_run("leave", 2).exit(0);
    t.await_phase(&second, "Succeeded");
    assert_eq!(console.runs_of("return").len(), 1);
}

#[test]
fn a_failing_on_cancel_hook_shows_and_can_be_skipped() {
    let (t, console) = with_exec();
    let hooks = [
        action("leave", "BeforeDrain", json!({})),
        question("return", "OnCancel", json!({})),
    ];
    let pod = database(&t, json!({"hooks": hooks})).remove(0);
    for program in ["leave", "return"] {
        console.always(program, Ending::Exit(1, String::new()));
    }
    let operation = t.create(t.operation("Replace", &pod));
    await_state(&t, &operation, "leave", "Failed");

    t.cli("cancel db-0").ok();
    await_state(&t, &operation, "return", "Failed");
    let status = unwrapped(&t.cli("status").ok());
    assert!(
        status.contains("hook return at OnCancel: Failed"),
        "{status}"
    );

    assert!(status.contains("hook leave had already run"), "{status}");
    t.delete(OPERATION, operation.name());
    t.linger();
    assert!(t.current(&operation).is_some());

    t.cli("approve db-0 --yes").ok();
    t.await_gone(&operation);
}

fn leave_and_return() -> Vec<Value> {
    vec![
        action("leave", "BeforeDrain", json!({})),
        action("return", "OnCancel", json!({})),
    ]
}

#[test]
#[ignore = "slow: `.ci/long stories` runs it"]
fn story_a_replica_that_an_action_took_out_counts_as_down_until_it_is_back() {
    let (t, console) = with_exec();
    let dba = json!({"name": "dba", "at": "BeforeRemove", "approval": {}});
    let hooks = [leave_and_return(), vec![dba]].concat();
    let pods = database(&t, json!({"hooks": hooks}));
    console.always("leave", passes());
    let first = t.await_reason(&t.request(POD, "db-1", TO_REPLACE), "ApprovalNeeded");

    // It gives up its slot, and its pod is still Ready.
    t.set_healthy(&pods[0], false);
    t.await_reason(&first, "BudgetExceeded");
    let second = t.await_reason(&t.request(POD, "db-0", TO_REPLACE), "WaitingForSlot");
    t.cli("cancel db-1").ok();
    let cleanup = console.await_run("return", 1);
    t.linger();
    assert_eq!(t.current(&second).unwrap().reason(), "WaitingForSlot");
    assert_eq!(console.runs_of("leave").len(), 1);

    cleanup.exit(0);
    t.await_reason(&second, "ApprovalNeeded");
}

#[test]
#[ignore = "slow: `.ci/long stories` runs it"]
fn story_on_cancel_does_not_undo_the_action_of_an_operation_that_took_over() {
    let (t, console) = with_exec();
    let pod = database(&t, json!({"hooks": leave_and_return()})).remove(0);
    console.always("leave", passes());
    t.spoil_successors(&pod);
    let first = t.await_reason(&t.request(POD, "db-0", TO_REPLACE), "SuccessorNotReady");
    t.until(POD, "db-0", "runs", |pod| pod.phase() == "Running");

    t.request(POD, "db-0", TO_REPLACE);

    let ended = await_state(&t, &first, "return", "Skipped");
    assert_eq!(ended.reason(), "Superseded");
    assert!(console.runs_of("return").is_empty());
}

#[test]
#[ignore = "slow: `.ci/long stories` runs it"]
fn story_an_on_cancel_hook_that_cannot_reach_a_lost_pod_does_not_hold_its_replacement() {
    let (t, console) = with_exec();
    let spec =
        json!({"replace": "on-node-loss", "nodeLossAfter": "0s", "hooks": leave_and_return()});
    let pod = database(&t, spec).remove(0);
    let first = t.request(POD, "db-0", TO_REPLACE);
    console.await_run("leave", 1);

    // If reseat saw the node go before the pod, the first operation would do the replacement itself.
    t.reseat().signal(Signal::STOP);
    t.lose_node(pod.node());
    t.reseat().signal(Signal::CONT);

    t.await_successor(&pod);
    await_state(&t, &first, "return", "Skipped");
}

#[test]
fn a_stuck_hook_does_not_block_deleting_the_namespace() {
    let (t, console) = with_exec();
    database(&t, json!({"hooks": leave_and_return()}));
    for program in ["leave", "return"] {
        console.always(program, Ending::Exit(1, String::new()));
    }
    let operation = t.request(POD, "db-0", TO_REPLACE);
    await_state(&t, &operation, "leave", "Failed");

    t.delete(NAMESPACE, &t.namespace);

    t.await_gone(&operation);
}
