//! `reseat rename`

use reseat_sandbox::proxy::{Handling, Moment};

use super::*;

fn reclaim_policy(volume: &Value) -> &str {
    volume.text("/spec/persistentVolumeReclaimPolicy")
}

#[track_caller]
fn assert_has(t: &Fixture, namespace: &str, name: &str, volume: &str) {
    let (claim, volume) = (
        t.cluster.api.get(&CLAIM.path(namespace, name)).unwrap(),
        t.get(VOLUME, volume),
    );
    assert_eq!((claim.phase(), claim.volume()), ("Bound", volume.name()));
    assert_eq!(
        (volume.text("/spec/claimRef/uid"), reclaim_policy(&volume)),
        (claim.uid(), "Delete")
    );
    assert!(
        !volume["metadata"]["annotations"]
            .to_string()
            .contains("reseat.dev/"),
        "{volume}"
    );
    assert_eq!(
        claim["metadata"]["finalizers"],
        json!(["kubernetes.io/pvc-protection"])
    );
}

#[test]
fn a_stateful_sets_pvcs_go_to_a_renamed_release_in_another_namespace() {
    let t = fixture();
    t.deploy(t.stateful_set("db", 2));
    let (data, other, disks) = (
        fill(&t, DATA),
        other_namespace(&t),
        ["db-0", "db-1"].map(|pod| disk(&t, pod)),
    );
    let command = format!("rename sts/db shop --to-namespace {other} --yes");
    assert_says(
        &exits(3, t.cli(&command)),
        "kubectl scale sts/db --replicas=0",
    );
    scale(&t, 0);
    t.create(t.pod("backup", "backup", &["data-db-1"]));
    assert_says(
        &exits(3, t.cli(&command)),
        "pod backup uses claim data-db-1",
    );
    assert_has(&t, &t.namespace, DATA, &disks[0]);
    t.kubectl("delete pod/backup statefulset/db").ok();

    t.cli(&command).ok();

    assert_has(&t, &other, "data-shop-0", &disks[0]);
    assert_has(&t, &other, "data-shop-1", &disks[1]);
    assert!(files(&t.storage_of(&t.get(VOLUME, &disks[0]))) == data);
    eventually("the old PVCs are gone", || t.list(CLAIM).is_empty());
    assert_says(&t.cli(&command).ok(), "renamed already");
}

#[test]
fn a_rename_that_is_killed_after_any_write_leaves_the_pv_bound_and_is_finished_by_a_second_run() {
    let (t, _console) = without_controller();
    stopped_database(&t, 1);
    let ((proxy, through_proxy), volume, history) =
        (proxied(&t), disk(&t, "db-0"), t.record_kinds(&[VOLUME]));
    let mut name = DATA.to_owned();

    for number in 1.. {
        let mut writes = 0;
        let trap = proxy.trap(Moment::After, move |call| {
            writes += usize::from(call.is_write() && call.resource.starts_with("persistentvolume"));
            writes == number
        });
        let command = format!("rename pvc/{name} take-{number} --yes");
        let first = spawn(&t, &format!("{command} {through_proxy}"));
        eventually("it has ended or is held", || {
            trap.has_caught() || first.exit_status().is_some()
        });
        first.kill();
        let was_killed = trap.has_caught();
        drop(trap);
        t.cli(&command).ok();
        eventually("the old PVC is gone", || t.find(CLAIM, &name).is_none());
        name = format!("take-{number}");
        assert_has(&t, &t.namespace, &name, &volume);
        if !was_killed {
            assert!(number > 7, "{number}");
            break;
        }
    }

    history.assert_never("the PV was free, or could be deleted", |world| {
        let pv = world.named(VOLUME, &volume).unwrap();
        pv.text("/spec/claimRef/uid").is_empty()
            || pv.phase() != "Bound" && reclaim_policy(pv) != "Retain"
    });
}

#[test]
fn a_rename_that_is_denied_or_overtaken_by_a_pod_is_taken_back() {
    let (t, _console) = without_controller();
    stopped_database(&t, 1);
    let ((proxy, through_proxy), volume) = (proxied(&t), disk(&t, "db-0"));
    let command = format!("rename {DATA} new --yes {through_proxy}");
    let assert_as_it_was = |said: &str| {
        assert_says(said, "is as it was");
        assert_has(&t, &t.namespace, DATA, &volume);
        eventually("the new PVC is gone", || t.find(CLAIM, "new").is_none());
    };

    let denial = proxy.trap(Moment::Before, |call| {
        call.method == "DELETE" && call.name == DATA
    });
    denial.decide(Handling::Answer(403));
    assert_as_it_was(&exits(3, t.cli(&command)));
    drop(denial);

    let creation = proxy.trap(Moment::After, |call| {
        call.is_write() && call.sets("/spec/volumeName").is_some()
    });
    let overtaken = spawn(&t, &command);
    creation.await_caught();
    scale(&t, 1);
    drop(creation);
    assert_ends(&overtaken, 3);
    assert_as_it_was(&overtaken.log());
}

#[test]
fn the_rename_of_a_deleted_stateful_set_to_a_longer_name_can_be_run_again() {
    let (t, _console) = without_controller();
    stopped_database(&t, 2);
    t.kubectl("delete statefulset db").ok();
    let ((proxy, through_proxy), volume) = (proxied(&t), disk(&t, "db-1"));
    let deletion = proxy.trap(Moment::After, |call| {
        call.method == "DELETE" && call.name == "data-db-1"
    });
    let first = spawn(&t, &format!("rename sts/db new-db --yes {through_proxy}"));
    deletion.await_caught();
    first.kill();

    t.cli("rename sts/db new-db --yes").ok();

    assert_has(&t, &t.namespace, "data-new-db-1", &volume);
}

#[test]
fn an_undo_warns_of_old_data_after_a_rename_and_the_printed_command_reverses_that() {
    let t = fixture();
    t.enforce(t.policy("db", json!({"move": "on-request"})));
    t.deploy(t.stateful_set("db", 1));
    run(&t, "move db-0 --size 2Gi");
    let (volume, other) = (disk(&t, "db-0"), other_namespace(&t));
    scale(&t, 0);

    let said = run(&t, &format!("rename sts/db shop --to-namespace {other}"));

    assert_says(&t.cli("undo db-0 --dry-run").ok(), "If its PVC was renamed");
    let (_, way_back) = said.split_once("$ reseat ").unwrap();
    run(&t, way_back.trim());
    assert_has(&t, &t.namespace, DATA, &volume);
}
