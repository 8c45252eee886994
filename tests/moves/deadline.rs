//! Downtime has a deadline, and what could block a rollback is checked before the commit.

use super::*;

const FINALIZER: &str = "snapshot.storage.kubernetes.io/pvc-as-source-protection";

fn let_deadline_pass(t: &Fixture) {
    t.patch(POLICY, "db", json!({"spec": {"maxMovePause": "1s"}}));
}

fn set_finalizer(t: &Fixture, finalizer: &str, is_set: bool) {
    let list = if is_set {
        "finalizers"
    } else {
        "$deleteFromPrimitiveList/finalizers"
    };
    let patch = json!({"metadata": {list: [finalizer]}});
    t.kubectl(&format!("patch pvc {DATA} -p {patch}")).ok();
}

#[test]
fn a_successor_that_finds_no_room_starts_on_the_old_volume() {
    let t = fixture();
    allow_moves(&t, json!({}));
    let pod = t.deploy(requesting(&t, 1, "40")).remove(0);
    let (old, node) = (disk(&t, "db-0"), other_node(&t, &pod));
    let operation = until_stopping(&t, &pod, || ask(&t, &format!("move db-0 --to-node {node}")));
    let data = fill(&t, DATA);
    let mut rival = t
        .pod("rival", "rival", &[])
        .with_spec(json!({"nodeName": node}));
    rival["spec"]["containers"][0]["resources"] = json!({"requests": {"cpu": "40"}});
    t.create(rival);
    allow_stop(&t, &pod);
    t.until(OPERATION, operation.name(), "waits for room", |op| {
        op.message().contains("Insufficient cpu")
    });
    let copy = disk(&t, "db-0");

    let_deadline_pass(&t);

    let operation = t.await_phase(&operation, "Cancelled");
    assert_eq!(operation.reason(), "RolledBack");
    assert_says(operation.message(), "Insufficient cpu");
    assert_eq!(t.await_successor(&pod).node(), pod.node());
    assert_in_use_again(&t, "db-0", &old);
    assert_holds(&t, DATA, &data);
    assert_kept(&t, &copy);
    assert_no_leftovers(&t, 2);
}

#[test]
fn a_deployments_pod_that_was_sent_to_a_full_zone_returns_too() {
    let t = fixture();
    let zonal = json!({"parameters": {"topology": "zone"}});
    let zonal = t.create(t.class(&t.scoped("zonal")).with(zonal));
    let (pod, data) = deployment(&t, json!({}));
    let (old, node) = (t.get(CLAIM, "store"), other_node(&t, &pod));
    let command = format!("move deploy/db --to-node {node} --class {}", zonal.name());
    let operation = until_stopping(&t, &pod, || ask(&t, &command));
    t.cordon(node);
    allow_stop(&t, &pod);
    t.await_reason(&operation, "SuccessorNotReady");

    let_deadline_pass(&t);

    assert_eq!(
        t.await_phase(&operation, "Cancelled").reason(),
        "RolledBack"
    );
    assert_eq!(t.get(CLAIM, "store").volume(), old.volume());
    assert_eq!(t.pods("db")[0].node(), pod.node());
    assert_holds(&t, "store", &data);
}

#[test]
fn a_move_does_not_roll_back_once_a_pod_has_been_on_the_new_volume() {
    let t = fixture();
    let (pod, _) = single_replica(&t, json!({}));
    t.spoil_successors(&pod);
    let operation = ask(&t, "move db-0");
    let first = eventually("a successor runs", || {
        (t.find(POD, "db-0")).filter(|next| next.uid() != pod.uid() && next.phase() == "Running")
    });
    t.until(OPERATION, operation.name(), "has seen it", |op| {
        op["status"]["copy"]["used"] == true
    });
    let (copy, written) = (disk(&t, "db-0"), write(&t, DATA, ROWS, b"2"));
    t.cordon(first.node());
    t.delete(POD, "db-0");
    t.await_gone(&first);

    let_deadline_pass(&t);

    let operation = t.await_reason(&operation, "PauseTooLong");
    assert_eq!(operation.phase(), "Recovering");
    assert_says(operation.message(), "reseat undo db-0");
    assert_eq!(disk(&t, "db-0"), copy);
    assert_holds(&t, DATA, &written);
}

#[test]
fn an_unknown_finalizer_holds_the_move_while_the_pod_serves() {
    let t = fixture();
    let (pod, data) = single_replica(&t, json!({}));
    set_finalizer(&t, FINALIZER, true);
    assert_eq!(
        report(&t, "move db-0 --dry-run").text("/pods/0/reason"),
        "ClaimHeld"
    );

    let operation = t.await_reason(&ask(&t, "move db-0"), "ClaimHeld");
    assert!(operation.phase() == "Queued" && t.survives(&pod));

    // With an approval the pod stops, and the move can still be cancelled.
    t.cli("approve db-0 --rehearsal").ok();
    t.until(OPERATION, operation.name(), "waits again", |op| {
        op.phase() == "Removing" && op.reason() == "ClaimHeld"
    });
    assert_says(&t.cli("why db-0").ok(), "kubectl patch pvc data-db-0");
    assert_says(&t.cli("cancel db-0").ok(), "rolls back");
    t.await_phase(&operation, "RollingBack");
    set_finalizer(&t, FINALIZER, false);

    assert_eq!(
        t.await_phase(&operation, "Cancelled").reason(),
        "RolledBack"
    );
    assert_eq!(t.await_successor(&pod).node(), pod.node());
    assert_holds(&t, DATA, &data);
    assert_no_leftovers(&t, 1);
}

#[test]
fn a_finalizer_that_waits_to_be_the_last_gets_to_be() {
    const TOPOLVM: &str = "topolvm.io/pvc";
    let t = fixture();
    let (_, data) = single_replica(&t, json!({}));
    set_finalizer(&t, TOPOLVM, true);

    let operation = ask(&t, "move db-0");
    t.until(CLAIM, DATA, "has only that finalizer", |pvc| {
        pvc["metadata"]["finalizers"] == json!([TOPOLVM])
    });
    set_finalizer(&t, TOPOLVM, false);

    assert_eq!(
        t.await_phase(&operation, "Succeeded")
            .text("/status/copy/mode"),
        "Cold"
    );
    assert_holds(&t, DATA, &data);
}
