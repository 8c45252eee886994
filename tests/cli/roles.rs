//! What the commands say and ask before a primary or an only copy is emptied.

use super::*;
use crate::roles::led_database;

/// Runs a command on a terminal, and returns its exit code and its words, on one line.
#[track_caller]
fn typing(t: &Fixture, arguments: &str, answer: &str) -> (i32, String) {
    let ran = Ran::on_terminal(t.cli_command().args(arguments.split(' ')), answer);
    (ran.code.unwrap(), unwrapped(&(ran.stdout + &ran.stderr)))
}

#[track_caller]
fn cautions(t: &Fixture, arguments: &str) -> Vec<String> {
    let plan = report(t, arguments);
    let reasons = plan
        .items("/cautions")
        .iter()
        .map(|caution| caution.text("/reason"));
    reasons.map(Into::into).collect()
}

#[test]
fn emptying_an_only_copy_warns_and_needs_its_typed_name_or_yes() {
    let t = fixture();
    t.enforce(t.policy("db", json!({"replace": "on-request"})));
    let first = t.deploy(t.stateful_set("db", 1)).remove(0);
    let warning = "db-0 is the only copy: no other Ready replica can refill it. ALL DATA on data-db-0 is removed";

    let (code, said) = typing(&t, "replace db-0", "y");
    assert_eq!(code, 3, "{said}");
    assert_says(&said, warning);
    assert_says(&said, "Type db-0 to confirm");
    assert!(t.list(OPERATION).is_empty());

    assert_eq!(typing(&t, "replace db-0 --wait", "db-0").0, 0);
    let second = t.await_successor(&first);

    assert_says(&unwrapped(&t.cli("replace db-0 -y --wait").ok()), warning);
    assert!(!t.survives(&second));
}

#[test]
fn approve_shows_the_risk_and_asks_only_on_a_terminal() {
    let t = fixture();
    let pods = led_database(&t, json!({}));
    t.set_healthy(&pods[2], false);
    let operation = t.await_reason(&t.request(POD, "db-0", TO_REPLACE), "IsPrimary");
    let approved = || {
        t.get(OPERATION, operation.name())
            .items("/spec/approved")
            .to_vec()
    };

    let (code, said) = typing(&t, "approve db-0 --primary", "n");
    assert_eq!((code, approved()), (3, vec![]), "{said}");
    assert_says(&said, "db-0 is the primary, by its label role=primary");
    assert_says(&said, "Ready copies: db-1.");
    assert_eq!(typing(&t, "approve db-0 --primary", "y").0, 0);
    t.await_reason(&operation, "BudgetExceeded");

    t.set_healthy(&pods[1], false);
    let (code, said) = typing(&t, "approve db-0 --budget", "y");
    assert_eq!((code, approved()), (3, vec![json!("primary")]), "{said}");
    assert_says(&said, "db-2 is unready");
    assert_says(&said, "only copy: ALL DATA on data-db-0 will be lost");
    assert_says(&said, "Type db-0 to confirm");

    t.cli("approve db-0 --budget --primary").ok();
    t.await_reason(&operation, "LastCopy");
    assert_eq!(typing(&t, "approve db-0 --last-copy", "y").0, 3);
    assert_eq!(typing(&t, "approve db-0", "db-0").0, 0);
    t.await_phase(&operation, "Succeeded");
}

#[test]
fn plan_and_status_say_how_the_primary_was_found() {
    let t = fixture();
    database(&t, json!({}));
    assert_eq!(cautions(&t, "plan --pod db-1"), ["CopiesUnconfirmed"]);
    let set_hooks = |hooks| t.patch(POLICY, "db", json!({"spec": {"hooks": hooks}}));
    set_hooks(json!([approval("dba", "BeforeRemove")]));
    assert_eq!(cautions(&t, "plan --pod db-1"), [""; 0]);
    set_hooks(json!([]));

    t.label(POD, "db-0", "role", "primary");

    assert_eq!(cautions(&t, "plan --pod db-1"), [""; 0]);
    assert_eq!(
        report(&t, "plan --pod db-0")["pods"][0]["reason"],
        "IsPrimary"
    );
    assert_says(
        &t.cli("status").ok(),
        "the primary, by its label role=primary",
    );
    let status = report(&t, "status");
    let replicas = status.items("/groups/0/replicas").iter();
    let sources: Vec<_> = replicas
        .map(|replica| replica.text("/primary/source"))
        .collect();
    assert_eq!(sources, ["Label", "", ""]);
    assert_says(
        &unwrapped(&t.cli("delete db-0 -y").ok()),
        "The primary restarts",
    );
}

#[test]
#[ignore = "slow: `.ci/long stories` runs it"]
fn story_a_roll_takes_the_primary_last_and_waits_for_its_role_to_move() {
    let t = fixture();
    let pods = led_database(&t, json!({}));

    t.cli("roll db -y --detach").ok();

    let last = t.await_reason(&t.await_operation(&pods[0]), "IsPrimary");
    assert!(t.survives(&pods[0]) && !t.survives(&pods[1]) && !t.survives(&pods[2]));
    crate::roles::switch_over(&t, "db-0", "db-1");
    t.await_phase(&last, "Succeeded");
}
