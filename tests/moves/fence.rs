//! No pod starts on a volume other than the copy or the original, even if reseat is killed.

use super::*;
use crate::hand_over::fence::{assert_set_is_refused, kill_at, proxied, trap_release};
use crate::hand_over::{recreate, sized, with_template};
use crate::volumes::ago;

#[test]
fn a_shrinking_move_survives_a_kill_as_the_old_pvc_disappears() {
    let (t, proxy) = proxied();
    let (_, data) = single_replica(&t, json!({}));
    let trap = trap_release(&proxy);
    let operation = ask(&t, "move db-0 --size 500Mi");

    kill_at(&t, trap);

    assert_set_is_refused(&t);
    t.start_reseat(&[]);
    t.await_phase(&operation, "Succeeded");
    assert_holds(&t, DATA, &data);
    assert_no_leftovers(&t, 2);
}

#[test]
#[ignore = "slow: `.ci/long stories` runs it"]
fn story_the_rollback_of_a_growing_migration_survives_the_same_kill() {
    let (t, proxy) = proxied();
    let (pod, data) = single_replica(&t, json!({}));
    let old = disk(&t, "db-0");
    let trap = trap_release(&proxy);
    let operation = until_stopping(&t, &pod, || ask(&t, "migrate sts/db --size 2Gi --detach"));
    t.cli("cancel db-0").ok();
    t.await_phase(&operation, "RollingBack");
    allow_stop(&t, &pod);

    kill_at(&t, trap);

    assert_set_is_refused(&t);
    t.start_reseat(&[]);
    let operation = t.await_phase(&operation, "Cancelled");
    assert_eq!(operation.reason(), "RolledBack");
    assert_in_use_again(&t, "db-0", &old);
    assert_holds(&t, DATA, &data);
}

#[test]
fn the_runbook_reverts_a_move_although_the_template_is_larger_than_the_old_pv() {
    let t = fixture();
    let (pod, _) = single_replica(&t, json!({}));
    let old = disk(&t, "db-0");
    recreate(&t, with_template(t.stateful_set("db", 1), sized("2Gi")));
    let operation = until_stopping(&t, &pod, || ask(&t, "move db-0 --size 2Gi"));
    t.kill_reseat();
    let data = write(&t, DATA, ROWS, b"2");
    allow_stop(&t, &pod);
    t.until(POD, "db-0", "has stopped", |pod| pod.phase() == "Succeeded");

    crate::hand_over::follow_runbook(&t, "Take a move back", &operation);

    t.await_successor(&pod);
    assert_holds(&t, DATA, &data);
    t.start_reseat(&[]);
    let operation = t.await_phase(&operation, "Cancelled");
    assert_eq!(operation.reason(), "RolledBack");
    assert_eq!(disk(&t, "db-0"), old);
    assert_no_leftovers(&t, 1);
}

/// A restarted API server admits any PVC until it has loaded the operations. Emptying the field does the same.
#[test]
fn a_pvc_that_gets_past_the_fence_ends_the_move_with_every_volume_kept_until_an_undo() {
    let (t, proxy) = proxied();
    let (_, data) = single_replica(&t, json!({}));
    let old = disk(&t, "db-0");
    let trap = trap_release(&proxy);
    let operation = ask(&t, "move db-0 --size 500Mi");
    kill_at(&t, trap);
    let operation = t.patch_status(OPERATION, operation.name(), json!({"fence": null}));
    let copy = operation.text("/status/claims/0/copy/name");
    t.annotate(STATEFUL_SET, "db", "example.com/touched", "true");
    let successor = t.await_ready("db-0");
    let (wrong, written) = (disk(&t, "db-0"), write(&t, DATA, ROWS, b"late"));

    let reseat = t.start_reseat(&[]);

    let ended = t.await_phase(&operation, "Cancelled");
    assert_eq!(ended.reason(), "CannotHandOver");
    assert_says(ended.message(), "reseat undo db-0");
    let alerts = || reseat.metric("reseat_policy_operations", &[("reason", "CannotHandOver")]);
    eventually("the alert's metric shows it", || alerts() == 1.0);
    for volume in [&*old, copy] {
        assert_kept(&t, volume);
        t.annotate(VOLUME, volume, "reseat.dev/keep-until", &ago(1));
        eventually("the volume is kept past its time", || {
            let events = t.events(&t.get(VOLUME, volume));
            (events.iter()).any(|event| event.text("/message").contains(operation.name()))
        });
        assert!(files(&t.storage_of(&t.get(VOLUME, volume))) == data);
    }
    assert!(t.survives(&successor));
    assert_holds(&t, DATA, &written);
    assert_says(&t.cli("why db-0").ok(), "reseat undo db-0");
    let uninstall = format!("uninstall --controller-id {} --yes", t.controller_id);
    assert_says(&exits(3, t.cli(&uninstall)), "only its fence");
    let again = t.await_reason(&ask(&t, "move db-0"), "CannotHandOver");
    assert_eq!(again.phase(), "Queued");
    t.cli("cancel db-0").ok();
    t.await_phase(&again, "Cancelled");

    run(&t, "undo db-0");

    assert_in_use_again(&t, "db-0", &old);
    assert_holds(&t, DATA, &data);
    assert_kept(&t, &wrong);
    eventually("the alert has ended", || alerts() == 0.0);
}

#[test]
fn without_the_fence_nothing_is_stopped_and_no_name_is_freed() {
    let t = private_setup().start();
    let (pod, data) = single_replica(&t, json!({}));
    let claim = t.get(CLAIM, DATA);
    let kind = Kind::new(
        "admissionregistration.k8s.io/v1",
        "ValidatingAdmissionPolicyBinding",
    );
    let mut binding = t.get(kind, &format!("reseat-{}-fence", t.controller_id));
    binding["metadata"] = json!({"name": binding.name()});
    t.delete(kind, binding.name());
    let plan = report(&t, "move db-0 --dry-run");
    assert_eq!(
        [plan.text("/outcome"), plan.text("/pods/0/reason")],
        ["Blocked", "FenceMissing"]
    );
    t.set_fault(Fault::SlowToStop, "db-0", true);

    let operation = t.await_reason(&t.create(t.operation("Move", &pod)), "FenceMissing");

    assert_says(operation.message(), binding.name());
    assert!(t.survives(&pod) && t.survives(&claim));
    t.create(binding.clone());
    t.await_reason(&operation, "PodTerminating");

    t.kill_reseat();
    t.delete(kind, binding.name());
    eventually("the fence is out of force", || {
        let path = t.collection(CLAIM) + "?dryRun=All";
        let answer = t.cluster.api.post(&path, &t.claim(DATA));
        answer.is_err_and(|error| error.code == 409)
    });
    t.start_reseat(&[]);
    allow_stop(&t, &pod);

    t.until(OPERATION, operation.name(), "waits for the fence", |op| {
        (op.phase(), op.reason()) == ("Removing", "FenceMissing")
    });
    assert!(t.current(&claim).is_some());
    t.create(binding);
    t.await_phase(&operation, "Succeeded");
    assert_holds(&t, DATA, &data);
}
