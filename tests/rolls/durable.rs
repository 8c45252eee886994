//! A roll survives changes to its replicas, and is paused, resumed and cancelled as a whole.

use super::*;
use crate::hand_over::run;

/// Begins a roll of three replicas, and returns them once the first waits for the hook `next`.
#[track_caller]
fn held_after_the_first(t: &Fixture) -> Vec<Value> {
    let pods = database(t, json!({"hooks": [approval("next", "AfterReady")]}));
    t.cli("roll db -y --detach").ok();
    t.await_reason(&t.await_operation(&pods[0]), "ApprovalNeeded");
    pods
}

fn remove_hooks(t: &Fixture) {
    t.patch(POLICY, "db", json!({"spec": {"hooks": []}}));
}

#[test]
#[ignore = "slow: `.ci/long stories` runs it"]
fn story_a_roll_follows_a_restarted_pod_and_skips_a_pvc_with_the_keep_annotation() {
    let t = fixture();
    let pods = held_after_the_first(&t);
    let [second, third] = [1, 2].map(|at| t.await_operation(&pods[at]));
    let kept = t.annotate(CLAIM, "data-db-1", KEEP, "true");
    t.delete(POD, "db-2");
    let (restarted, claim) = (t.await_successor(&pods[2]), t.get(CLAIM, "data-db-2"));

    remove_hooks(&t);

    assert_eq!(
        t.await_phase(&third, "Succeeded").text("/spec/podUID"),
        restarted.uid()
    );
    assert_eq!(t.await_phase(&second, "Refused").reason(), "KeepAnnotation");
    assert!(t.survives(&kept) && t.survives(&pods[1]) && !t.survives(&claim));
    let plan = report(&t, "roll db --dry-run");
    assert_eq!(
        (plan.text("/outcome"), plan.items("/pods").len()),
        ("Succeeds", 2)
    );
    assert_says(plan.text("/skipped/0"), "claim data-db-1");
}

#[test]
fn the_current_primary_is_replaced_last() {
    let t = fixture();
    let pods = crate::roles::led_database(&t, json!({"hooks": [approval("next", "AfterReady")]}));
    t.cli("roll db -y --detach").ok();
    t.await_reason(&t.await_operation(&pods[1]), "ApprovalNeeded");

    crate::roles::switch_over(&t, "db-0", "db-2");
    t.until(POLICY, "db", "knows the new primary", |policy| {
        policy["status"]["primaries"] == json!(["db-2"])
    });
    remove_hooks(&t);

    t.await_phase(&t.await_operation(&pods[0]), "Succeeded");
    t.await_reason(&t.await_operation(&pods[2]), "IsPrimary");
}

#[test]
fn a_roll_is_paused_and_resumed_as_one_and_status_shows_its_progress() {
    let t = fixture();
    assert_says(
        &exits(1, t.cli("pause sts/db")),
        "no roll of db is in progress",
    );
    let pods = held_after_the_first(&t);

    t.cli("pause sts/db").ok();
    remove_hooks(&t);

    let next = t.await_reason(&t.await_operation(&pods[1]), "Paused");
    assert_says(next.message(), "reseat resume sts/db");
    let roll = &report(&t, "status")["rolls"][0];
    assert_eq!(
        [&roll["done"], &roll["total"], &roll["paused"]],
        [&json!(1), &json!(3), &json!(true)]
    );
    assert!(roll["secondsLeft"].is_u64());
    assert_says(&t.cli("status").ok(), "1 of 3 done, paused");
    t.cli("resume sts/db").ok();
    t.await_phase(&t.await_operation(&pods[2]), "Succeeded");
}

#[test]
fn deleting_one_operation_stops_the_roll() {
    let t = fixture();
    let pods = held_after_the_first(&t);
    let last = t.await_operation(&pods[2]);

    t.delete(OPERATION, t.await_operation(&pods[1]).name());

    t.await_reason(&last, "RollStopped");
}

#[test]
#[ignore = "slow: `.ci/long stories` runs it"]
fn story_a_partly_created_roll_never_starts_and_is_created_again() {
    let t = fixture();
    let pods = database(&t, json!({}));
    let member = json!({"roll": {"run": "cut-short", "size": 3}, "claimUIDs": [t.get(CLAIM, "data-db-0").uid()]});
    let lone = t
        .operation("Replace", &pods[0])
        .with_label("reseat.dev/roll", "cut-short");
    let lone = t.await_reason(&t.create(lone.with_spec(member)), "WaitingForTurn");

    run(&t, "roll db");

    assert_eq!(t.get(OPERATION, lone.name()).phase(), "Cancelled");
    assert!(pods.iter().all(|pod| !t.survives(pod)));
}

#[test]
fn a_chain_of_the_first_release_is_followed_and_can_be_undone() {
    let t = fixture();
    let pods = database(&t, json!({"maxUnavailable": 3, "paused": true}));
    let (before, history) = (t.list(CLAIM), t.record());
    let mut after = None;
    for pod in &pods {
        let operation = t
            .operation("Replace", pod)
            .with_label("reseat.dev/roll", "db-old");
        let link = json!({"metadata": {"annotations": {"reseat.dev/after": after}}});
        after = Some(t.create(operation.with(link)).name().to_owned());
    }
    let following = spawn(&t, "roll db");
    eventually("it follows the roll", || {
        following.log().contains("in progress")
    });

    t.cli("resume db").ok();

    assert!(following.wait().success(), "{}", following.log());
    run(&t, "undo sts/db");
    assert!(
        before
            .iter()
            .all(|pvc| t.get(CLAIM, pvc.name()).volume() == pvc.volume())
    );
    history.assert_never("two replicas were down", |world| {
        replicas_down(world, "db", 3) > 1
    });
}

#[test]
#[ignore = "slow: `.ci/long stories` runs it"]
fn story_a_paused_roll_holds_up_no_other_request_and_resumes_only_what_it_had() {
    let t = fixture();
    t.enforce(t.policy("db", json!({"replace": "on-request", "paused": true})));
    let pods = t.deploy(t.stateful_set_on("db", 2, &t.namespace, &["data", "wal"]));
    t.cli("roll db --template wal -y --detach").ok();
    t.cli("pause sts/db").ok();
    t.cli("resume db").ok();
    let head = t.await_reason(&t.await_operation(&pods[0]), "Paused");

    run(&t, "delete db-0");

    t.cli("cancel sts/db").ok();
    t.await_phase(&head, "Cancelled");
    crate::hand_over::scale(&t, 3);
    let plan = report(&t, "roll db --resume --dry-run");
    let deleted = plan
        .items("/steps")
        .iter()
        .filter(|step| step["action"] == "delete-claim");
    assert_eq!(
        deleted.map(|step| step.text("/object")).collect::<Vec<_>>(),
        ["pvc/wal-db-0", "pvc/wal-db-1"]
    );
    assert_says(plan.text("/skipped/0"), "replica db-2");
}
