//! An action whose outcome is unknown is not run again while it may still be running.

use super::*;
use crate::cli::{assert_says, exits};
use crate::roles::{led_database, switch_over};

const UNKNOWN: &str = "HookOutcomeUnknown";

/// The timeout is short, because it must not be taken for the action's end.
fn on_peer(name: &str, at: &str) -> Value {
    action(name, at, json!({"target": "Peer", "timeout": "3s"}))
}

/// Restarts reseat during the first run of `program`, and waits until the operation says so.
#[track_caller]
fn restart_during(t: &Fixture, console: &Console, operation: &Value, program: &str) -> Value {
    console.await_run(program, 1);
    t.restart_reseat(&[]);
    let waiting = eventually("the operation waits, or runs it again", || {
        assert_eq!(console.runs_of(program).len(), 1, "{program} ran again");
        t.current(operation).filter(|op| op.reason() == UNKNOWN)
    });
    let run = &hook_status(&waiting, hook_of(program))["run"];
    let deadline: jiff::Timestamp = run.text("/deadline").parse().unwrap();
    eventually("its timeout is over", || jiff::Timestamp::now() > deadline);
    waiting
}

fn hook_of(program: &str) -> &str {
    if program == "promote" {
        "switchover"
    } else {
        program
    }
}

#[test]
fn after_a_restart_an_action_needs_an_approval_for_each_rerun() {
    let (t, console) = with_exec();
    database(&t, json!({"hooks": [on_peer("leave", "BeforeRemove")]}));
    let operation = t.request(POD, "db-0", TO_REPLACE);

    let waiting = restart_during(&t, &console, &operation, "leave");

    let [done, again] =
        ["hook", "rerun"].map(|flag| format!("approve podop/{} --{flag} leave", operation.name()));
    let why = unwrapped(&t.cli("why db-0").stdout);
    for command in [&done, &again, "cancel db-0"] {
        assert_says(waiting.message(), &format!("reseat {command} -n"));
        assert_says(&why, &format!("$ reseat {command} -n"));
    }
    assert_says(&exits(3, t.cli("approve db-0 --yes")), "--rerun leave");
    t.linger();
    assert_eq!(console.runs_of("leave").len(), 1);

    t.cli(&again).ok();
    console.await_run("leave", 2).end(Ending::Lost);
    await_message(&t, &operation, "was lost), and it may still be running");
    t.linger();
    assert_eq!(console.runs_of("leave").len(), 2);

    t.cli(&done).ok();
    t.await_phase(&operation, "Succeeded");
    assert_eq!(console.runs_of("leave").len(), 2);
}

#[test]
fn an_action_runs_again_once_its_container_has_restarted() {
    let (t, console) = with_exec();
    database(&t, json!({"hooks": [on_peer("rejoin", "BeforeStart")]}));
    let operation = t.request(POD, "db-0", TO_REPLACE);
    restart_during(&t, &console, &operation, "rejoin");
    console.always("rejoin", passes());

    let mut containers = t.get(POD, "db-1")["status"]["containerStatuses"].take();
    containers[0]["restartCount"] = 1.into();
    t.patch_status(POD, "db-1", json!({"containerStatuses": containers}));

    t.await_phase(&operation, "Succeeded");
    assert_eq!(console.runs_of("rejoin").len(), 2);
}

#[test]
fn an_action_on_a_lost_node_may_be_running_until_the_node_is_out_of_service() {
    let (t, console) = with_exec();
    let pods = database(&t, json!({"hooks": [on_peer("rejoin", "BeforeStart")]}));
    let operation = t.request(POD, "db-0", TO_REPLACE);
    assert_eq!(console.await_run("rejoin", 1).pod, "db-1");

    t.set_node_ready(pods[1].node(), false);
    let force = json!({"gracePeriodSeconds": 0});
    t.cluster.api.delete_with(&pods[1].path(), force).unwrap();

    eventually("the operation waits, or runs it again", || {
        assert_eq!(console.runs_of("rejoin").len(), 1);
        t.current(&operation).filter(|op| op.reason() == UNKNOWN)
    });
    let taint = json!({"key": "node.kubernetes.io/out-of-service", "effect": "NoExecute"});
    t.patch(NODE, pods[1].node(), json!({"spec": {"taints": [taint]}}));
    assert_eq!(console.await_run("rejoin", 2).pod, "db-2");
}

#[test]
fn neither_on_cancel_hooks_nor_a_later_operation_start_beside_it() {
    let (t, console) = with_exec();
    let hooks = [
        on_peer("leave", "BeforeDrain"),
        on_peer("return", "OnCancel"),
    ];
    let pod = database(&t, json!({"hooks": hooks})).remove(0);
    let first = t.create(t.operation("Replace", &pod));
    restart_during(&t, &console, &first, "leave");

    t.delete(OPERATION, first.name());
    t.await_phase(&first, "Cancelled");
    let second = t.await_reason(&t.create(t.operation("Replace", &pod)), UNKNOWN);
    assert_says(
        second.message(),
        &format!("podop/{} --hook leave", first.name()),
    );
    t.linger();
    assert!(console.runs_of("return").is_empty());

    t.cli("approve db-0 --hook leave").ok();
    console.await_run("return", 1).end(Ending::Lost);
    await_message(&t, &second, "--rerun return");
    assert_eq!(console.runs_of("leave").len(), 1);

    t.cli("approve db-0 --rerun return").ok();
    console.await_run("return", 2).exit(0);
    console.await_run("leave", 2).exit(0);
    t.await_phase(&second, "Succeeded");
}

#[test]
#[ignore = "slow: `.ci/long stories` runs it"]
fn story_a_switchover_is_not_repeated_and_must_still_leave_a_primary() {
    let (t, console) = with_exec();
    let exec = json!({"command": ["promote"], "timeout": "3s"});
    led_database(&t, json!({"primary": {"switchover": {"exec": exec}}}));
    let operation = t.request(POD, "db-0", TO_REPLACE);
    restart_during(&t, &console, &operation, "promote");

    t.label(POD, "db-0", "role", "replica");
    t.cli("approve db-0 --hook switchover").ok();

    t.await_reason(&operation, "IsPrimary");
    switch_over(&t, "db-0", "db-1");
    t.await_phase(&operation, "Succeeded");
    assert_eq!(console.runs_of("promote").len(), 1);
}

#[test]
#[ignore = "slow: `.ci/long stories` runs it"]
fn story_a_plan_does_not_report_a_running_action_as_lost() {
    let (t, console) = with_exec();
    database(
        &t,
        json!({"hooks": [action("leave", "BeforeDrain", json!({}))]}),
    );
    t.request(POD, "db-0", TO_REPLACE);
    console.await_run("leave", 1);

    let plan = crate::cli::report(&t, "plan --pod db-1");

    assert_eq!(plan["outcome"], "Succeeds", "{plan}");
}
