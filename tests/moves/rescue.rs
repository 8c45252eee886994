//! A move off a volume that cannot be read in full. The movers obey a file's mode.

use std::os::unix::fs::PermissionsExt;

use super::*;

fn set_mode(t: &Fixture, claim: &str, name: &str, mode: u32) {
    let path = t.storage_of_claim(claim).join(name);
    fs::set_permissions(path, fs::Permissions::from_mode(mode)).unwrap();
}

fn add_bad_files(t: &Fixture, claim: &str) {
    for name in ["bad-1", "bad-2"] {
        fs::write(t.storage_of_claim(claim).join(name), "lost").unwrap();
        set_mode(t, claim, name, 0);
    }
}

#[test]
fn a_move_waits_with_its_copy_until_a_person_accepts_the_loss() {
    let t = fixture();
    let (pod, data) = single_replica(&t, json!({}));
    add_bad_files(&t, DATA);

    let waiting = t.await_reason(&ask(&t, "move db-0"), "Unreadable");

    assert_eq!(waiting.phase(), "Copying");
    assert_says(waiting.message(), "2 files cannot be read");
    assert_says(waiting.message(), "may not mount again");
    let why = t.cli("why db-0").stdout;
    assert_says(&why, "data-db-0/bad-2: Permission denied");
    assert_says(&why, "reseat move db-0 --skip-unreadable");
    assert_eq!(
        report(&t, "plan --pod db-0 --action delete").text("/cautions/0/reason"),
        "Unreadable"
    );
    assert_says(&exits(2, t.cli("move db-0 --skip-unreadable")), "--yes");
    assert!(t.survives(&pod));

    let printed = run(&t, "move db-0 --skip-unreadable");

    assert_says(&printed, "data-db-0/bad-1");
    let [done] = &t.list(OPERATION)[..] else {
        panic!("a second move has read the disk again");
    };
    assert_says(done.message(), "2 files could not be read");
    assert_eq!(done.items("/status/copy/unreadable/losses").len(), 2);
    assert_eq!(
        done["status"]["copy"]["sentBytes"],
        waiting["status"]["copy"]["sentBytes"]
    );
    assert_holds(&t, DATA, &data);
}

#[test]
fn a_read_error_in_the_last_pass_rolls_back_unless_the_loss_was_accepted() {
    let t = fixture();
    let (pod, data) = single_replica(&t, json!({}));
    let old = disk(&t, "db-0");
    let operation = until_stopping(&t, &pod, || ask(&t, "move db-0"));
    add_bad_files(&t, DATA);
    allow_stop(&t, &pod);

    let ended = t.await_phase(&operation, "Cancelled");

    assert_says(ended.message(), "--skip-unreadable");
    assert_eq!(ended["status"]["copy"]["unreadable"]["files"], 2);
    assert_eq!(disk(&t, "db-0"), old);
    // The old volume might not have mounted again.
    let copy = ended.text("/status/claims/0/copy/name");
    let kept = t.until(VOLUME, copy, "is Released", |pv| pv.phase() == "Released");
    eventually("the copy is left to a person", || {
        t.cli(&format!("why pv/{copy}"))
            .stdout
            .contains("Unreadable")
    });
    assert!(files(&t.storage_of(&kept)) == data);
    t.kubectl(&format!("annotate pv {copy} reseat.dev/copy-content-"))
        .ok();
    assert_no_leftovers(&t, 1);

    assert_says(&run(&t, "move db-0 --skip-unreadable"), "is LOST");
    assert_holds(&t, DATA, &data);
}

#[test]
fn the_move_of_a_pvc_without_a_pod_waits_after_its_only_pass() {
    let t = fixture();
    let (_, data) = deployment(&t, json!({}));
    add_bad_files(&t, "store");
    t.kubectl("scale deployment db --replicas=0").ok();
    eventually("the pod is gone", || t.list(POD).is_empty());

    let waiting = t.await_reason(&ask(&t, "move pvc/store"), "Unreadable");

    assert_says(waiting.message(), "reseat move pvc/store --skip-unreadable");
    run(&t, "move pvc/store --skip-unreadable");
    assert_holds(&t, "store", &data);
}
