//! `primary.switchover`.

use super::*;
use crate::roles::{led_database, switch_over};

fn switching(t: &Fixture, timeout: &str) -> Vec<Value> {
    let exec = json!({"command": ["promote"], "timeout": timeout});
    led_database(t, json!({"primary": {"switchover": {"exec": exec}}}))
}

#[test]
fn a_roll_switches_over_once_and_continues_when_another_replica_leads() {
    let (t, console) = with_exec();
    let pods = switching(&t, "1h");
    let plan = unwrapped(&t.cli("plan --pod db-0").ok());
    assert!(
        plan.contains("run hook switchover in pod db-0") && plan.contains("Nothing blocks it"),
        "{plan}"
    );

    t.cli("roll sts/db --yes --detach").ok();
    let run = console.await_run("promote", 1);
    assert!(run.pod == "db-0" && !t.survives(&pods[1]) && !t.survives(&pods[2]));
    run.exit(0);
    let operation = t.await_reason(&t.await_operation(&pods[0]), "SwitchingOver");
    // No primary at all is not yet another one.
    t.label(POD, "db-0", "role", "replica");
    t.linger();
    assert!(t.survives(&pods[0]));

    switch_over(&t, "db-0", "db-1");
    t.await_phase(&operation, "Succeeded");
    assert_eq!(console.runs_of("promote").len(), 1);
}

#[test]
fn a_switchover_without_effect_is_not_repeated_and_frees_the_slot() {
    let (t, console) = with_exec();
    let pods = switching(&t, "2s");
    console.always("promote", passes());

    let operation = t.await_reason(&t.request(POD, "db-0", TO_DELETE), "IsPrimary");
    t.await_phase(&t.request(POD, "db-1", TO_REPLACE), "Succeeded");
    assert!(t.survives(&pods[0]));

    switch_over(&t, "db-0", "db-2");
    t.await_phase(&operation, "Succeeded");
    assert_eq!(console.runs_of("promote").len(), 1);
}

#[test]
#[ignore = "slow: `.ci/long stories` runs it"]
fn story_a_switchover_that_fails_halfway_and_leaves_no_primary_holds_the_operation() {
    let (t, console) = with_exec();
    let pods = switching(&t, "1h");
    let operation = t.request(POD, "db-0", TO_REPLACE);
    let run = console.await_run("promote", 1);

    t.label(POD, "db-0", "role", "replica");
    t.until(POLICY, "db", "knows no primary", |policy| {
        policy.items("/status/primaries").is_empty()
    });
    run.exit(1);

    t.await_reason(&operation, "IsPrimary");
    assert!(t.survives(&pods[0]));
    switch_over(&t, "db-0", "db-1");
    t.await_phase(&operation, "Succeeded");
    assert_eq!(console.runs_of("promote").len(), 1);
}

#[test]
#[ignore = "slow: `.ci/long stories` runs it"]
fn story_a_switchover_that_fails_is_retried_only_while_the_window_is_open() {
    let (t, console) = with_exec();
    switching(&t, "1h");
    let operation = t.request(POD, "db-0", TO_REPLACE);
    let run = console.await_run("promote", 1);

    let windows = crate::windows::closed().0;
    t.patch(POLICY, "db", json!({"spec": {"windows": windows}}));
    run.exit(1);

    t.await_reason(&operation, "OutsideWindow");
}
