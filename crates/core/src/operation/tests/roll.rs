//! Whose turn it is in a roll.

use super::*;
use crate::testing::builder::unready;
use crate::world::views::Claim;

/// A roll of all three replicas, in which `ask` is db-1's.
fn roll(cluster: Builder) -> Builder {
    let members = [("first", "db-0"), ("ask", "db-1"), ("last", "db-2")];
    members.into_iter().fold(cluster, |cluster, (name, pod)| {
        let claim = cluster
            .world()
            .get::<Claim>(NAMESPACE, &format!("data-{pod}"))
            .unwrap()
            .meta
            .uid
            .clone();
        let spec = json!({"roll": {"run": "one", "size": 3}, "claimUIDs": [claim]});
        cluster
            .operation(name, "Replace", pod)
            .patch(Kind::Operation, name, json!({"spec": spec}))
    })
}

fn after_the_first(phase: &str, reason: &str) -> Builder {
    let status = json!({"status": {"phase": phase, "reason": reason}});
    roll(database(
        json!({"replace": "on-request", "maxUnavailable": 3}),
    ))
    .patch(Kind::Operation, "first", status)
}

#[test]
#[rustfmt::skip]
fn one_goes_at_a_time_until_one_fails() {
    let (waits, stopped) = ("Queued WaitingForTurn", "Cancelled RollStopped");
    let its_turn = || after_the_first("Succeeded", "Completed");
    let paused = json!({"metadata": {"annotations": {keys::ROLL_PAUSED: "true"}}});
    assert_table(fate, [
        ("the lowest ordinal leads", roll(replacing("on-request")), waits),
        ("a broken replica goes before it", roll(replacing("on-request")).with_pod(unready()), "commits"),
        ("another has yet to recover", after_the_first("Recovering", "Settling"), waits),
        ("it has recovered", its_turn(), "commits"),
        ("it was skipped", after_the_first("Refused", "KeepAnnotation"), "commits"),
        ("it was cancelled", after_the_first("Cancelled", "CancelRequested"), stopped),
        ("one was deleted", its_turn().without(Kind::Operation, "last"), stopped),
        ("not all have been created", roll(replacing("on-request")).without(Kind::Operation, "first"), waits),
        ("it is paused", its_turn().patch(Kind::Operation, "first", paused), "Queued Paused"),
        ("the primary goes last", its_turn().with_pod(label("role", "primary")), waits),
        ("someone else is busy with the replica", its_turn().operation("other", "Delete", "db-1"), waits),
        ("its pod has restarted", its_turn().with_pod(json!({"metadata": {"uid": "later"}})), "commits"),
        ("its pod has yet to come back", its_turn().without(Kind::Pod, "db-1"), "Queued WaitingForSuccessor"),
        ("its replica was scaled away", its_turn().without(Kind::Pod, "db-1").patch(Kind::StatefulSet, "db", json!({"spec": {"replicas": 0}})), "Refused NoSuccessorDue"),
        ("its claim is a later one", its_turn().with_claim(json!({"metadata": {"uid": "later"}})), "Refused ClaimChanged"),
    ]);
}

/// The same roll as release 0.1.0 stored it, with the first operation in this phase.
fn roll_of_0_1_0(phase: &str) -> Builder {
    let cluster = database(json!({"replace": "on-request", "maxUnavailable": 3}));
    let members = [
        ("first", "db-0", None),
        ("ask", "db-1", Some("first")),
        ("last", "db-2", Some("ask")),
    ];
    let cluster = members
        .into_iter()
        .fold(cluster, |cluster, (name, pod, previous)| {
            let metadata =
                json!({"labels": {keys::ROLL: "db"}, "annotations": {keys::AFTER: previous}});
            cluster.operation(name, "Replace", pod).patch(
                Kind::Operation,
                name,
                json!({"metadata": metadata}),
            )
        });
    cluster.patch(
        Kind::Operation,
        "first",
        json!({"status": {"phase": phase}}),
    )
}

#[test]
#[rustfmt::skip]
fn a_roll_of_release_0_1_0_follows_the_same_rules() {
    let (waits, stopped) = ("Queued WaitingForTurn", "Cancelled RollStopped");
    let its_turn = || roll_of_0_1_0("Succeeded");
    let paused = json!({"metadata": {"annotations": {keys::ROLL_PAUSED: "true"}}});
    let earlier_run = json!({
        "metadata": {"labels": {keys::ROLL: "db"}, "creationTimestamp": "2001-01-01T00:00:00Z"},
        "status": {"phase": "Cancelled"},
    });
    assert_table(fate, [
        ("the first has not started", roll_of_0_1_0("Queued"), waits),
        ("the first is recovering", roll_of_0_1_0("Recovering"), waits),
        ("the first has succeeded", its_turn(), "commits"),
        ("the first was cancelled", roll_of_0_1_0("Cancelled"), stopped),
        ("the first was deleted", its_turn().without(Kind::Operation, "first"), stopped),
        ("an earlier run failed", its_turn().operation("earlier", "Replace", "db-0").patch(Kind::Operation, "earlier", earlier_run), "commits"),
        ("the roll is paused", its_turn().patch(Kind::Operation, "first", paused), "Queued Paused"),
        ("its pod has restarted", its_turn().with_pod(json!({"metadata": {"uid": "later"}})), "Refused PodGone"),
    ]);
}
