//! A failure before the commit does not affect the pod.

use rustix::fs::{CWD, FileType, Mode, mknodat};

use super::*;
use crate::hand_over::Denial;

#[track_caller]
fn assert_unnoticed(t: &Fixture, pod: &Value, data: &Files, volumes: usize) {
    assert!(t.current(pod).is_some_and(|pod| pod.is_ready()));
    assert_holds(t, DATA, data);
    assert_no_leftovers(t, volumes);
}

#[test]
fn a_cancelled_or_deleted_move_leaves_nothing() {
    let t = fixture();
    let (pod, data) = single_replica(&t, awaiting_approval());
    for command in ["cancel", "delete"] {
        let operation = t.await_reason(&ask(&t, "move db-0"), "ApprovalNeeded");
        assert_eq!(operation.phase(), "Copying");

        match command {
            "cancel" => drop(t.cli("cancel db-0").ok()),
            _ => t.delete(OPERATION, operation.name()),
        }

        assert_unnoticed(&t, &pod, &data, 1);
    }
}

#[test]
#[ignore = "slow: `.ci/long stories` runs it"]
fn story_a_half_written_static_volume_is_not_offered_again() {
    let t = setup().nodes(2).start();
    let pool = t.create_static_pool(1);
    allow_moves(&t, awaiting_approval());
    let pod = t
        .deploy(t.stateful_set_on("db", 1, &pool, &["data"]))
        .remove(0);
    let data = fill(&t, DATA);
    let operation = t.await_reason(&ask(&t, "move db-0"), "ApprovalNeeded");

    t.cli("cancel db-0").ok();

    assert_unnoticed(&t, &pod, &data, 2);
    t.until(
        VOLUME,
        operation.text("/status/claims/0/copy/name"),
        "is Released",
        |pv| pv.phase() == "Released",
    );
    assert_eq!(
        report(&t, "move db-0 --dry-run").text("/pods/0/reason"),
        "NoSpareVolume"
    );
}

#[test]
fn a_spare_that_holds_files_is_not_written_to() {
    let t = setup().nodes(2).start();
    let pool = t.create_static_pool(1);
    allow_moves(&t, json!({}));
    let pod = t
        .deploy(t.stateful_set_on("db", 1, &pool, &["data"]))
        .remove(0);
    let data = fill(&t, DATA);
    let spare = t
        .list(VOLUME)
        .into_iter()
        .find(|pv| pv.phase() == "Available")
        .unwrap();
    fs::write(t.storage_of(&spare).join("precious"), "not yours").unwrap();

    let operation = t.await_phase(&ask(&t, "move db-0"), "Cancelled");

    assert_eq!(operation.reason(), "CopyFailed");
    eventually("the spare is left to a person", || {
        t.cli(&format!("why pv/{}", spare.name()))
            .stdout
            .contains("StorageShared")
    });
    assert_eq!(
        t.get(VOLUME, spare.name())
            .text("/spec/persistentVolumeReclaimPolicy"),
        "Retain"
    );
    assert_eq!(t.get(POD, "db-0").uid(), pod.uid());
    assert_holds(&t, DATA, &data);
    assert_eq!(
        files(&t.storage_of(&spare)).into_keys().collect::<Vec<_>>(),
        ["precious"]
    );
}

#[test]
fn killed_movers_and_a_killed_controller_resume_the_copy() {
    let t = fixture();
    let (_, data) = single_replica(&t, awaiting_approval());
    let operation = t.await_reason(&ask(&t, "move db-0"), "ApprovalNeeded");
    let sent = operation["status"]["copy"]["sentBytes"].clone();

    for (attempt, end) in (1..).zip(["sender", "receiver"]) {
        t.mover_process(&t.await_mover(end)).kill();
        t.until(OPERATION, operation.name(), "is warm again", |op| {
            op["status"]["copy"]["attempt"] == attempt && op["status"]["copy"]["warm"] == true
        });
    }
    t.restart_reseat(&[]);
    t.cli("approve db-0 --hook go --yes").ok();

    let copy = &t.await_phase(&operation, "Succeeded")["status"]["copy"];
    assert_eq!((&copy["sentBytes"], &copy["attempt"]), (&sent, &json!(2)));
    assert_holds(&t, DATA, &data);
    assert_no_leftovers(&t, 2);
}

#[test]
fn what_changes_during_the_hooks_is_copied_before_the_stop_and_what_is_not_kept_is_named() {
    let t = fixture();
    let hook = json!({"name": "go", "at": "BeforeRemove", "approval": {}});
    let (pod, _) = single_replica(&t, json!({"hooks": [hook]}));
    let socket = t.storage_of_claim(DATA).join("socket");
    mknodat(CWD, &socket, FileType::Socket, Mode::RWXU, 0).unwrap();
    let waiting = t.await_reason(&ask(&t, "move db-0"), "ApprovalNeeded");
    let sockets = json!({"what": "Sockets", "files": 1, "example": "data-db-0/socket"});
    assert!(waiting.items("/status/copy/notKept").contains(&sockets));
    fs::remove_file(socket).unwrap();
    let data = write(&t, DATA, "checkpoint", &[1; 100_000]);

    let stopping = until_stopping(&t, &pod, || {
        t.cli("approve db-0 --hook go --yes").ok();
        waiting.clone()
    });
    allow_stop(&t, &pod);

    let sent = |operation: &Value| operation["status"]["copy"]["sentBytes"].as_u64().unwrap();
    assert_eq!(sent(&stopping), sent(&waiting) + 100_000);
    assert_eq!(sent(&t.await_phase(&waiting, "Succeeded")), sent(&stopping));
    assert_holds(&t, DATA, &data);
}

#[test]
fn a_stuck_mover_is_explained_and_the_move_continues_once_it_starts() {
    for (fault, reason, cause) in [
        (Fault::ImagePull, "MoverStuck", "ImagePullBackOff"),
        (Fault::Silent, "MoverUnreachable", "NetworkPolicy"),
    ] {
        let t = fixture();
        let (pod, data) = single_replica(&t, json!({}));
        t.set_mover_fault(fault, true);

        let operation = t.await_reason(&ask(&t, "move db-0"), reason);

        assert_says(operation.message(), cause);
        let why = &report(&t, "why db-0")["findings"][0];
        assert_eq!(
            (why.text("/reason"), &why["blocking"]),
            (reason, &json!(true))
        );
        assert_says(why.text("/fixes/0/command"), "kubectl");
        assert!(t.survives(&pod));
        t.set_mover_fault(fault, false);
        t.await_phase(&operation, "Succeeded");
        assert_holds(&t, DATA, &data);
    }
}

#[test]
fn a_mover_that_would_be_denied_holds_the_move_in_the_queue() {
    let t = fixture();
    single_replica(&t, json!({}));
    let denial = Denial::of(&t, "CREATE", "pods", "!request.name.startsWith('reseat-')");
    assert_eq!(
        report(&t, "move db-0 --dry-run").text("/pods/0/reason"),
        "RehearsalFailed"
    );

    let operation = t.await_reason(&ask(&t, "move db-0"), "RehearsalFailed");

    assert_says(operation.message(), "not on Fridays");
    assert_eq!(t.list(CLAIM).len(), 1);
    denial.lift();
    t.await_phase(&operation, "Succeeded");
}

#[test]
#[ignore = "slow: `.ci/long stories` runs it"]
fn story_losing_the_target_node_ends_the_move() {
    let t = fixture();
    let (pod, data) = single_replica(&t, awaiting_approval());
    let operation = t.await_reason(&ask(&t, "move db-0"), "ApprovalNeeded");

    t.lose_node(operation.text("/status/copy/to"));

    assert_says(t.await_phase(&operation, "Cancelled").message(), "is lost");
    assert_unnoticed(&t, &pod, &data, 1);
}
