//! Whatever goes wrong after the commit, the replica starts again on its original volume.

use super::*;

/// `failure` is injected while the pod is stopping.
#[track_caller]
fn assert_rolls_back(
    policy: Value,
    flags: &str,
    cause: &str,
    failure: impl FnOnce(&Fixture, &Value),
) {
    let t = fixture();
    let (pod, _) = single_replica(&t, policy);
    let (old, history) = (disk(&t, "db-0"), t.record());
    let operation = until_stopping(&t, &pod, || ask(&t, &format!("move db-0 {flags}")));
    let data = write(&t, DATA, ROWS, b"2");

    failure(&t, &operation);
    allow_stop(&t, &pod);

    let operation = t.await_phase(&operation, "Cancelled");
    assert_eq!(operation.reason(), "RolledBack");
    assert_says(operation.message(), cause);
    assert!(history.phases(&operation).contains(&"RollingBack".into()));
    assert_eq!(t.await_successor(&pod).node(), pod.node());
    assert_in_use_again(&t, "db-0", &old);
    assert_holds(&t, DATA, &data);
    assert_no_leftovers(&t, 1);
}

#[test]
fn a_cancelled_move_rolls_back() {
    for flags in ["", "--cold"] {
        assert_rolls_back(json!({}), flags, "cancelled", |t, _| {
            assert_says(&t.cli("cancel db-0").ok(), "rolls back")
        });
    }
}

#[test]
#[ignore = "slow: `.ci/long stories` runs it"]
fn story_a_move_rolls_back_when_a_mover_is_killed() {
    for end in ["sender", "receiver"] {
        assert_rolls_back(json!({}), "", end, |t, _| {
            t.mover_process(&t.await_mover(end)).kill()
        });
    }
}

#[test]
#[ignore = "slow: `.ci/long stories` runs it"]
fn story_a_move_rolls_back_when_the_target_node_is_lost() {
    assert_rolls_back(json!({}), "", "is lost", |t, operation| {
        t.lose_node(operation.text("/status/copy/to"))
    });
}

#[test]
fn a_cold_move_rolls_back_when_the_sender_exceeds_max_move_pause() {
    assert_rolls_back(
        json!({"maxMovePause": "15s"}),
        "--cold",
        "maxMovePause",
        |t, _| t.set_mover_fault(Fault::ImagePull, true),
    );
}

#[test]
fn the_last_pass_repairs_a_copy_that_was_changed() {
    let t = fixture();
    let (pod, data) = single_replica(&t, json!({}));
    let operation = until_stopping(&t, &pod, || ask(&t, "move db-0"));
    let copy = t.storage_of(&t.get(VOLUME, operation.text("/status/claims/0/copy/name")));

    fs::write(copy.join(ROWS), "7").unwrap();
    fs::write(copy.join("stray"), "7").unwrap();
    allow_stop(&t, &pod);

    t.await_phase(&operation, "Succeeded");
    assert_holds(&t, DATA, &data);
}
