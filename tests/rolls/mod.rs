//! roll replaces one replica after another, with or without its client.

mod durable;
mod large;

use crate::cli::{approval, assert_says, exits, report, spawn};
use crate::support::*;

#[test]
fn a_roll_continues_without_its_client_one_replica_at_a_time() {
    let t = fixture();
    t.enforce(t.policy("db", json!({"replace": "on-request", "maxUnavailable": 3})));
    let ordered = json!({"podManagementPolicy": "OrderedReady"});
    let pods = t.deploy(t.stateful_set("db", 3).with_spec(ordered));
    let (claims, history) = (t.list(CLAIM), t.record());
    assert_eq!(report(&t, "roll db --dry-run")["outcome"], "Succeeds");
    assert!(t.list(OPERATION).is_empty());

    t.cli("roll sts/db --yes --detach").ok();

    t.await_phase(&t.await_operation(&pods[2]), "Succeeded");
    let order: Vec<_> = claims
        .iter()
        .map(|pvc| history.deleted_at(pvc).unwrap())
        .collect();
    assert!(order.is_sorted());
    history.assert_never("two replicas were down", |world| {
        replicas_down(world, "db", 3) > 1
    });
}

#[test]
fn a_roll_stops_at_a_replica_that_does_not_recover_whatever_the_budget() {
    let t = fixture();
    let pods = database(&t, json!({"maxUnavailable": 3}));
    t.spoil_successors(&pods[1]);

    t.cli("roll db -y --detach").ok();
    t.await_reason(&t.await_operation(&pods[1]), "SuccessorNotReady");
    t.linger();
    let last = t.await_reason(&t.await_operation(&pods[2]), "WaitingForTurn");
    let following = spawn(&t, "roll db");
    eventually("it follows the roll", || {
        following.log().contains("in progress")
    });

    // An undo of one replica ends the roll.
    let stuck = t.get(POD, "db-1");
    t.cli("undo db-1 -y").ok();
    t.await_reason(&last, "RollStopped");
    assert_eq!(following.wait().code(), Some(3), "{}", following.log());
    assert!(t.survives(&pods[2]));
    t.set_fault(Fault::Unready, "db-1", false);
    t.await_phase(&t.await_operation(&stuck), "Succeeded");

    let (first, last) = (t.get(CLAIM, "data-db-0"), t.get(CLAIM, "data-db-2"));
    let resumed = report(&t, "roll db --resume -y");
    let replaced: Vec<_> = resumed
        .items("/operations")
        .iter()
        .map(|op| op.text("/pod"))
        .collect();
    assert_eq!(replaced, ["db-1", "db-2"]);
    assert!(t.survives(&first) && !t.survives(&last));
}

#[test]
#[ignore = "slow: `.ci/long stories` runs it"]
fn story_a_broken_replica_goes_first_and_cancel_ends_the_rest() {
    let t = fixture();
    let pods = database(&t, json!({"hooks": [approval("next", "AfterReady")]}));
    t.set_healthy(&pods[2], false);

    t.cli("roll db -y --detach").ok();
    let first = t.await_reason(&t.await_operation(&pods[2]), "ApprovalNeeded");
    t.cli("cancel sts/db").ok();
    t.cli("approve db-2 --hook next").ok();

    t.await_phase(&first, "Succeeded");
    for pod in &pods[..2] {
        t.await_phase(&t.await_operation(pod), "Cancelled");
        assert!(t.survives(pod));
    }
}
