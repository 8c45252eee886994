//! With one disk per node there is no spare: the agent wipes the replica's own.

use super::agent::{Host, assert_intact, folder_of, is_empty};
use super::*;
use crate::cli::{assert_says, report};
use crate::hand_over::{ask, disk, run};

/// Replicas of `db` that take up every volume of a class in this mode.
fn without_spares(t: &Fixture, host: &Host, mode: &str, replicas: usize) -> Vec<Value> {
    let class = class(t, mode);
    let volumes = (0..replicas)
        .map(|n| t.create(host.volume(&format!("disk-{n}"), &class)))
        .collect();
    t.enforce(t.policy("db", json!({"replace": "on-request"})));
    t.deploy(t.stateful_set_on("db", replicas, &class, &["data"]));
    volumes
}

#[test]
fn each_replica_of_a_roll_starts_on_its_own_volume_wiped() {
    let t = fixture();
    let host = Host::of(&t);
    let volumes = without_spares(&t, &host, "wipe", 2);
    let (before, history) = (["db-0", "db-1"].map(|pod| disk(&t, pod)), t.record());
    assert_says(
        report(&t, "roll db --dry-run").text("/pods/0/message"),
        "--in-place",
    );
    let plan = report(&t, "roll db --in-place --dry-run");
    assert_eq!(
        [plan.text("/outcome"), plan.text("/data/0/fate")],
        ["Succeeds", "Deleted"],
        "{plan:#}"
    );
    let _agent = host.start_agent();

    assert_says(&run(&t, "roll db --in-place"), "no undo");

    assert_eq!(["db-0", "db-1"].map(|pod| disk(&t, pod)), before);
    assert!(volumes.iter().all(|pv| is_empty(folder_of(pv))));
    history.assert_never("a volume was open to any claim", |world| {
        world.all(VOLUME).any(|pv| pv["spec"]["claimRef"].is_null())
    });
    history.assert_never("a volume was wiped under a pod", |world| {
        let mut wiping = world
            .all(VOLUME)
            .filter(|pv| pv.annotation(WIPING).is_some());
        wiping.any(|volume| {
            world
                .all(POD)
                .any(|pod| volume.text("/spec/claimRef/name").ends_with(pod.name()))
        })
    });
    host.write("disks/disk-0/data", "secret");
    t.linger();
    assert_intact(&volumes[0]);
}

#[test]
fn until_the_wipe_begins_a_cancel_gives_the_data_back() {
    let t = fixture();
    let host = Host::of(&t);
    let volume = without_spares(&t, &host, "wipe", 1).remove(0);
    let operation = t.await_reason(&ask(&t, "replace db-0 --in-place"), "WaitingForAgent");

    t.cli("cancel db-0").ok();

    assert_eq!(
        t.await_phase(&operation, "Cancelled").reason(),
        "RolledBack"
    );
    assert_eq!(disk(&t, "db-0"), volume.name());
    assert_eq!(t.get(VOLUME, volume.name()).annotation(WIPE_AT), None);
    assert_intact(&volume);
}

#[test]
fn a_class_that_does_not_wipe_holds_it_before_the_commit() {
    let t = fixture();
    let host = Host::of(&t);
    without_spares(&t, &host, "reuse", 1);
    let pod = t.get(POD, "db-0");

    let operation = t.await_reason(&ask(&t, "replace db-0 --in-place"), "CannotWipe");

    assert_says(operation.message(), "reseat.dev/reclaim=wipe");
    assert!(t.survives(&pod));
}
