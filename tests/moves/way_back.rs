//! Whatever goes wrong after the commit, the replica starts again on its original volume.

use super::*;

/// `mishap` strikes while the pod is stopping.
#[track_caller]
fn rolls_back(policy: Value, flags: &str, cause: &str, mishap: impl FnOnce(&Fixture, &Value)) {
    let t = fixture();
    let (pod, _) = lone(&t, policy);
    let (old, history) = (disk(&t, "db-0"), t.record());
    let operation = until_stopping(&t, &pod, || ask(&t, &format!("move db-0 {flags}")));
    let data = write(&t, DATA, ROWS, b"2");

    mishap(&t, &operation);
    let_stop(&t, &pod);

    let operation = t.await_phase(&operation, "Cancelled");
    assert_eq!(operation.reason(), "RolledBack");
    assert_says(operation.message(), cause);
    assert!(history.phases(&operation).contains(&"RollingBack".into()));
    assert_eq!(t.await_successor(&pod).node(), pod.node());
    assert_in_use_again(&t, "db-0", &old);
    assert_holds(&t, DATA, &data);
    assert_tidy(&t, 1);
}

#[test]
fn when_it_is_cancelled() {
    for flags in ["", "--cold"] {
        rolls_back(json!({}), flags, "cancelled", |t, _| {
            assert_says(&t.cli("cancel db-0").ok(), "turns back")
        });
    }
}

#[test]
fn when_a_mover_is_killed() {
    for end in ["sender", "receiver"] {
        rolls_back(json!({}), "", end, |t, _| {
            t.mover_process(&t.await_mover(end)).kill()
        });
    }
}

#[test]
fn when_the_target_node_is_lost() {
    rolls_back(json!({}), "", "is lost", |t, operation| {
        t.lose_node(operation.text("/status/copy/to"))
    });
}

#[test]
fn when_a_cold_sender_does_not_start_within_the_longest_pause() {
    rolls_back(
        json!({"maxMovePause": "15s"}),
        "--cold",
        "maxMovePause",
        |t, _| t.set_mover_fault(Fault::ImagePull, true),
    );
}

#[test]
fn a_copy_that_was_tampered_with_is_mended_by_the_last_pass() {
    let t = fixture();
    let (pod, data) = lone(&t, json!({}));
    let operation = until_stopping(&t, &pod, || ask(&t, "move db-0"));
    let copy = t.storage_of(&t.get(VOLUME, operation.text("/status/claims/0/copy/name")));

    fs::write(copy.join(ROWS), "7").unwrap();
    fs::write(copy.join("stray"), "7").unwrap();
    let_stop(&t, &pod);

    t.await_phase(&operation, "Succeeded");
    assert_holds(&t, DATA, &data);
}
