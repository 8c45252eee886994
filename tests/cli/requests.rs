//! replace, delete and undo; cancel, approve and pause.

use reseat_sandbox::process::Signal;

use super::*;

#[test]
fn replace_and_undo_wait_until_the_replica_is_back() {
    let t = fixture();
    database(&t, json!({}));
    let first = t.get(CLAIM, "data-db-1");

    let shown = t.cli("replace db-1 --yes --wait").ok();
    assert_says(&shown, "delete claim data-db-1");
    assert_says(&shown, "Succeeded   pod db-1 is Ready");
    assert_ne!(t.get(CLAIM, "data-db-1").volume(), first.volume());

    let undone = report(&t, "undo pod/db-1 --yes --wait");
    assert_eq!(undone["operations"][0]["phase"], "Succeeded");
    assert_eq!(t.get(CLAIM, "data-db-1").volume(), first.volume());
}

#[test]
#[ignore = "slow: `.ci/long stories` runs it"]
fn story_a_named_pvc_limits_the_replacement_and_delete_keeps_them_all() {
    let t = fixture();
    t.enforce(t.policy("db", json!({"replace": "on-request"})));
    t.deploy(t.stateful_set_on("db", 2, &t.namespace, &["data", "wal"]));
    let claims = t.list(CLAIM);

    t.cli("replace pvc/wal-db-0 -y --wait").ok();
    t.cli("replace db-1 --claim data-db-1 -y --wait").ok();
    let pod = t.get(POD, "db-0");
    t.cli("delete db-0 -y --wait").ok();

    assert!(!t.survives(&pod));
    let left: Vec<_> = claims
        .iter()
        .filter(|pvc| t.survives(pvc))
        .map(Object::name)
        .collect();
    assert_eq!(left, ["data-db-0", "wal-db-1"]);
}

#[test]
fn an_unconfirmed_or_refused_request_creates_nothing() {
    let t = fixture();
    database(&t, json!({}));
    t.enforce(t.policy("cache", json!({})));
    t.deploy(t.stateful_set("cache", 1));
    t.deploy(t.stateful_set("loose", 1));

    for (command, code, cause) in [
        ("replace db-1", 2, "pass --yes"),
        ("replace db-1 -o json", 2, "need --yes"),
        ("replace cache-0 -y", 3, "policy cache has replace: never"),
        ("replace loose-0 -y", 3, "selects pod loose-0; to write a"),
        ("undo db-1 -y", 3, "no volume is kept"),
        (
            "replace db-1 --claim data-db-0 -y",
            3,
            "not one of pod db-1's own",
        ),
        ("replace db-9 -y", 1, "there is no Pod db-9 in namespace"),
        (
            "replace db-1 -y --timeout -5m",
            2,
            "\"-5m\" is not a duration",
        ),
        ("cancel db-1", 1, "no operation for pod/db-1"),
    ] {
        assert_says(&exits(code, t.cli(command)), cause);
    }
    assert!(t.list(OPERATION).is_empty());
}

#[test]
fn a_timeout_or_ctrl_c_leaves_the_operation_running() {
    let t = fixture();
    let pods = database(&t, json!({"hooks": [approval("dba", "BeforeRemove")]}));

    let said = exits(4, t.cli("replace db-0 -y --timeout 1s"));
    assert_says(&said, "continues in the cluster");
    let waiting = spawn(&t, "replace db-1 -y --wait");
    let second = t.await_operation(&pods[1]);
    waiting.signal(Signal::INT);
    assert_eq!(waiting.wait().code(), Some(130));
    assert_says(&waiting.log(), "interrupted: the operation continues");

    t.cli("approve db-1 --hook dba").ok();
    t.cli("approve db-0 --hook dba").ok();
    t.await_phase(&second, "Succeeded");
    t.await_phase(&t.await_operation(&pods[0]), "Succeeded");
}

#[test]
fn cancel_ends_a_wait_and_after_the_commit_is_too_late() {
    let t = fixture();
    let hooks = [
        approval("go", "BeforeRemove"),
        approval("done", "AfterReady"),
    ];
    let pods = database(&t, json!({"hooks": hooks}));
    let waiting = spawn(&t, "replace db-0 -y --wait");
    t.await_reason(&t.await_operation(&pods[0]), "ApprovalNeeded");

    assert_says(&t.cli("cancel db-0").ok(), "is cancelled");
    assert_eq!(waiting.wait().code(), Some(3), "{}", waiting.log());
    assert!(t.survives(&pods[0]));

    t.cli("replace db-1 -y").ok();
    let operation = t.await_reason(&t.await_operation(&pods[1]), "ApprovalNeeded");
    assert_says(&exits(1, t.cli("approve db-1 --hook og")), "only go, done");
    exits(2, t.cli("approve db-1"));
    assert_says(&t.cli("approve db-1 --yes").ok(), "hook go");
    t.await_phase(&operation, "Recovering");
    assert_says(&exits(3, t.cli("cancel db-1")), "reseat undo db-1");
    assert_says(&exits(3, t.cli("approve db-1 --hook go")), "too late");
    assert_says(&exits(3, t.cli("approve db-1 --budget")), "too late");
    t.cli("approve db-1 --hook done").ok();
    t.await_phase(&operation, "Succeeded");
}

#[test]
#[ignore = "slow: `.ci/long stories` runs it"]
fn story_approve_overrides_the_budget() {
    let t = fixture();
    let pods = database(&t, json!({}));
    t.set_healthy(&pods[2], false);

    assert_says(
        &t.cli("replace db-0 -y").ok(),
        "Blocked: db-0 (BudgetExceeded)",
    );
    let operation = t.await_reason(&t.await_operation(&pods[0]), "BudgetExceeded");
    t.cli("approve db-0 --budget").ok();

    t.await_phase(&operation, "Succeeded");
}

#[test]
fn a_paused_policy_or_instance_holds_operations_until_it_is_resumed() {
    let t = fixture();
    let pods = database(&t, json!({}));
    t.linger();
    for (pod, what) in pods.iter().zip(["db", "--instance"]) {
        t.cli(&format!("pause {what}")).ok();
        let plan = t.cli(&format!("replace {} -y", pod.name())).ok();
        assert_says(&plan, &format!("reseat resume {what}"));
        let operation = t.await_reason(&t.await_operation(pod), "Paused");

        t.cli(&format!("resume {what}")).ok();
        t.await_phase(&operation, "Succeeded");
    }
}
