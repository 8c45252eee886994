//! status shows each group as it stands.

use super::*;

#[test]
fn status_shows_replicas_operations_and_kept_volumes() {
    let t = fixture();
    assert_says(&t.cli("status").ok(), "No replica group");
    let pods = database(&t, json!({}));
    let old = t.get(CLAIM, "data-db-1");
    t.spoil_successors(&pods[1]);
    t.await_reason(&t.request(POD, "db-1", TO_REPLACE), "SuccessorNotReady");
    t.until(POD, "db-1", "runs", |pod| pod.phase() == "Running");
    t.until(
        OPERATION,
        t.await_operation(&pods[1]).name(),
        "sees it run",
        |op| op.message().ends_with("not Ready"),
    );

    assert_shows(&t, "status", "status");
    assert_shows(
        &t,
        "status_json",
        "status -l statefulset.kubernetes.io/pod-name=db-1 -o json",
    );
    assert_shows(&t, "why_operation", "why db-1");
    assert_says(&t.cli("status db -o wide").ok(), "kept until 20");
    assert_says(&t.cli("status -o yaml").ok(), "kind: Status");
    assert_says(&exits(1, t.cli("status nope")), "no ReseatPolicy nope");
    let everywhere = report(&t, "-n default status -A");
    assert!(
        everywhere
            .items("/groups")
            .iter()
            .any(|group| group["namespace"] == *t.namespace)
    );

    t.delete(POLICY, "db");
    let orphaned = report(&t, "status");
    assert_eq!(orphaned["otherKeptVolumes"][0]["volume"], old.volume());
}

#[test]
#[ignore = "slow: `.ci/long stories` runs it"]
fn story_status_and_why_say_how_to_restore_each_kept_pv() {
    let t = fixture();
    database(&t, json!({}));
    let begin = |action| t.create(t.operation(action, &t.get(POD, "db-1")));
    let replace = || {
        let old = t.get(CLAIM, "data-db-1").volume().to_owned();
        t.await_phase(&begin("Replace"), "Succeeded");
        t.until(VOLUME, &old, "is Released", |pv| pv.phase() == "Released");
        old
    };
    let (older, newer) = (replace(), replace());
    for volume in [&older, &newer] {
        assert_says(
            &t.cli(&format!("why pv/{volume}")).ok(),
            &format!("reseat undo pvc/data-db-1 --volume {volume}"),
        );
    }

    t.annotate(VOLUME, &older, "reseat.dev/keep-until", "2030-01-31");
    let warnings = report(&t, "status")["warnings"].to_string();
    assert_says(&warnings, &format!("volume {older} of claim data-db-1"));

    let displaced = t.get(CLAIM, "data-db-1");
    t.patch(POLICY, "db", json!({"spec": {"settleFor": "1h"}}));
    t.await_reason(&begin("Restore"), "Settling");
    let status = report(&t, "status");
    let kept = status.items("/groups/0/replicas/1/keptVolumes");
    let kept: Vec<_> = kept.iter().map(|entry| entry.text("/volume")).collect();
    assert_eq!(kept, [displaced.volume()]);
}

#[test]
fn watch_prints_again_at_each_change() {
    let t = fixture();
    let pods = database(&t, json!({}));
    let watching = spawn(&t, "status --watch");
    eventually("it shows the group", || {
        watching.log().contains("3/3 available")
    });

    t.set_healthy(&pods[0], false);
    eventually("it shows the outage", || {
        watching.log().contains("2/3 available")
    });
    t.reseat().stop();
    eventually("it shows that nobody leads", || {
        watching.log().contains("has no leader")
    });
}
