//! What can be moved, and that all of its data arrives.

use std::os::unix::fs::FileExt;

use super::*;
use crate::hand_over::{scale, with_template};

#[test]
fn the_successor_has_what_the_pod_wrote_until_it_stopped() {
    let t = fixture();
    let (pod, _) = single_replica(&t, json!({}));
    let (old, node, history) = (disk(&t, "db-0"), other_node(&t, &pod), t.record());

    let operation = until_stopping(&t, &pod, || ask(&t, &format!("move db-0 --to-node {node}")));
    fs::remove_file(t.storage_of_claim(DATA).join("large")).unwrap();
    write(&t, DATA, "last-words", b"shutting down");
    let left = write(&t, DATA, ROWS, b"2");
    allow_stop(&t, &pod);

    let operation = t.await_phase(&operation, "Succeeded");
    assert_eq!(t.get(POD, "db-0").node(), node);
    assert_ne!(disk(&t, "db-0"), old);
    assert_holds(&t, DATA, &left);
    let phases = [
        "Queued",
        "Copying",
        "Draining",
        "Removing",
        "Recovering",
        "Succeeded",
    ];
    assert!(
        history
            .phases(&operation)
            .ends_with(&phases.map(String::from))
    );
    let copy = &operation["status"]["copy"];
    assert!(
        !copy.text("/digest").is_empty() && copy["pauseMillis"].is_u64(),
        "{copy}"
    );
    let reseat = t.reseat();
    assert!(reseat.metric("reseat_copy_sent_bytes_total", &[]) >= 1_800_000.0);
    assert!(reseat.metric("reseat_copy_passes_total", &[]) >= 2.0);
    assert_eq!(reseat.metric("reseat_move_pause_seconds_count", &[]), 1.0);
    assert_kept(&t, &old);
    assert_no_leftovers(&t, 2);
}

#[test]
fn an_undo_returns_to_the_old_volume_and_warns_of_the_writes_since() {
    let t = fixture();
    let (_, before) = single_replica(&t, json!({}));
    let old = disk(&t, "db-0");
    run(&t, "move db-0");
    write(&t, DATA, ROWS, b"2");

    assert_says(&run(&t, "undo db-0"), "is left behind");

    assert_in_use_again(&t, "db-0", &old);
    assert_holds(&t, DATA, &before);
}

#[test]
#[ignore = "slow: `.ci/long stories` runs it"]
fn story_some_pvcs_of_one_replica_change_class_and_size_while_its_peers_serve() {
    let t = fixture();
    let fast = t.create(t.class(&t.scoped("fast")));
    allow_moves(&t, json!({"trafficGate": true}));
    let pods = t.deploy(t.stateful_set_on("db", 3, &t.namespace, &["data", "log", "wal"]));
    let [data, wal] = [DATA, "wal-db-0"].map(|name| fill(&t, name));
    let log = t.get(CLAIM, "log-db-0");

    let flags = format!(
        "--claim {DATA} --claim wal-db-0 --class {} --size 512Mi",
        fast.name()
    );
    run(&t, &format!("move db-0 {flags}"));

    let spec = &t.get(CLAIM, DATA)["spec"];
    assert_eq!(
        [
            spec.text("/storageClassName"),
            spec.text("/resources/requests/storage")
        ],
        [fast.name(), "512Mi"]
    );
    assert_holds(&t, DATA, &data);
    assert_holds(&t, "wal-db-0", &wal);
    assert!(
        [&log, &pods[1], &pods[2]]
            .iter()
            .all(|object| t.survives(object))
    );
    assert_no_leftovers(&t, 11);
}

#[test]
fn a_deployments_pvc_keeps_its_name_labels_and_annotations() {
    let t = fixture();
    let fast = t.create(t.class(&t.scoped("fast")));
    let (pod, data) = deployment(&t, json!({}));
    let old = t.get(CLAIM, "store");

    let told = run(&t, &format!("move deploy/db --class {}", fast.name()));

    assert_says(&told, &format!("+ storageClassName: {}", fast.name()));
    assert!(!told.contains("volumeName"), "{told}");
    let claim = t.get(CLAIM, "store");
    assert_eq!(claim.label("app.kubernetes.io/managed-by"), Some("Helm"));
    assert_eq!(claim.annotation("meta.helm.sh/release-name"), Some("shop"));
    assert!(claim.volume() != old.volume() && !t.survives(&pod));
    assert_holds(&t, "store", &data);
    assert_no_leftovers(&t, 2);

    run(&t, "undo pvc/store");
    assert_eq!(t.get(CLAIM, "store").volume(), old.volume());
}

#[test]
#[ignore = "slow: `.ci/long stories` runs it"]
fn story_a_scaled_down_replica_moves_without_a_pod() {
    let t = fixture();
    let (pod, data) = single_replica(&t, json!({}));
    scale(&t, 0);
    let node = other_node(&t, &pod);

    let operation = ask(&t, &format!("move pvc/{DATA} --to-node {node}"));

    let copy = &t.await_phase(&operation, "Succeeded")["status"]["copy"];
    assert_eq!((copy.text("/mode"), &copy["passes"]), ("Unused", &json!(1)));
    scale(&t, 1);
    assert_eq!(t.get(POD, "db-0").node(), node);
    assert_holds(&t, DATA, &data);
    assert_no_leftovers(&t, 2);
}

#[test]
fn a_pvc_by_itself_moves_although_no_policy_selects_it() {
    let t = fixture();
    allow_moves(&t, json!({}));
    // With no workload, nothing else keeps the receiver off the other tests' nodes.
    let here =
        json!([{"matchLabelExpressions": [{"key": FIXTURE_LABEL, "values": [t.namespace]}]}]);
    t.patch(CLASS, &t.namespace, json!({"allowedTopologies": here}));
    t.create(t.claim("store"));
    let filler = t.create(t.pod("filler", "other", &["store"]));
    let data = fill(&t, "store");
    t.delete(POD, "filler");
    t.await_gone(&filler);

    run(&t, "move pvc/store --size 2Gi");

    assert_eq!(
        t.get(CLAIM, "store")
            .text("/spec/resources/requests/storage"),
        "2Gi"
    );
    assert_holds(&t, "store", &data);
    assert_no_leftovers(&t, 2);
}

#[test]
#[ignore = "slow: `.ci/long stories` runs it"]
fn story_a_volume_for_one_pod_is_mounted_again_only_once_the_pod_has_stopped() {
    let t = fixture();
    allow_moves(&t, json!({}));
    let modes = json!({"accessModes": ["ReadWriteOncePod"]});
    let pod = t
        .deploy(with_template(t.stateful_set("db", 1), modes))
        .remove(0);
    let old = disk(&t, "db-0");
    assert_says(&t.cli("move db-0 --dry-run").ok(), "whole copy");

    let operation = until_stopping(&t, &pod, || ask(&t, "move db-0"));
    assert!(
        t.movers()
            .iter()
            .all(|mover| mover.label(MOVER) == Some("receiver"))
    );
    let data = fill(&t, DATA);
    allow_stop(&t, &pod);

    t.await_phase(&operation, "Succeeded");
    assert_holds(&t, DATA, &data);
    assert_kept(&t, &old);
    assert_no_leftovers(&t, 2);
    run(&t, "undo db-0");
    assert_in_use_again(&t, "db-0", &old);
}

#[test]
fn a_block_volume_moves_but_not_to_a_smaller_one() {
    let t = fixture();
    allow_moves(&t, json!({}));
    let mut set = with_template(t.stateful_set("db", 1), json!({"volumeMode": "Block"}));
    let container = &mut set["spec"]["template"]["spec"]["containers"][0];
    container["volumeMounts"].take();
    container["volumeDevices"] = json!([{"name": "data", "devicePath": "/dev/data"}]);
    t.deploy(set);
    let device = || {
        fs::File::options()
            .read(true)
            .write(true)
            .open(t.storage_of_claim(DATA))
            .unwrap()
    };
    device().write_all_at(b"superblock", 900 << 20).unwrap();
    assert_says(
        &exits(3, t.cli("move db-0 --size 512Mi --yes")),
        "DoesNotFit",
    );

    run(&t, "move db-0 --size 2Gi");

    let mut found = [0; 10];
    device().read_exact_at(&mut found, 900 << 20).unwrap();
    assert_eq!(
        (&found, device().metadata().unwrap().len()),
        (b"superblock", 2 << 30)
    );
}

#[test]
fn a_static_pool_gives_a_spare_on_another_node() {
    let t = setup().nodes(2).start();
    let pool = t.create_static_pool(2);
    allow_moves(&t, json!({}));
    let pod = t
        .deploy(t.stateful_set_on("db", 1, &pool, &["data"]))
        .remove(0);
    let (data, node) = (fill(&t, DATA), other_node(&t, &pod));

    assert_says(&run(&t, "move db-0"), &format!("goes to node {node}"));

    assert_eq!(t.get(POD, "db-0").node(), node);
    assert_holds(&t, DATA, &data);
    assert_no_leftovers(&t, 4);
}

#[test]
#[ignore = "slow: `.ci/long stories` runs it"]
fn story_a_zone_can_be_chosen() {
    let t = fixture();
    let (pod, data) = single_replica(&t, json!({}));
    let (node, zone) = (other_node(&t, &pod), t.scoped("north"));
    let plan = report(&t, &format!("move db-0 --to-zone {zone} --dry-run"));
    assert_eq!(plan.text("/pods/0/reason"), "NoNodeForSuccessor");
    t.label(NODE, node, ZONE, &zone);

    run(&t, &format!("move db-0 --to-zone {zone}"));

    assert_eq!(t.get(POD, "db-0").node(), node);
    assert_holds(&t, DATA, &data);
}

#[test]
fn in_a_restricted_namespace_the_movers_are_the_workloads_user() {
    let t = fixture();
    let level = "pod-security.kubernetes.io/enforce=restricted";
    t.kubectl(&format!("label namespace {} {level}", t.namespace))
        .ok();
    allow_moves(&t, awaiting_approval());
    let mut set = t.stateful_set("db", 1);
    let spec = &mut set["spec"]["template"]["spec"];
    spec["securityContext"] = json!({"runAsNonRoot": true, "runAsUser": 999, "fsGroup": 70, "seccompProfile": {"type": "RuntimeDefault"}});
    spec["containers"][0]["securityContext"] =
        json!({"allowPrivilegeEscalation": false, "capabilities": {"drop": ["ALL"]}});
    t.deploy(set);

    t.await_reason(&ask(&t, "move db-0"), "ApprovalNeeded");

    let sender = t.await_mover("sender");
    let context = &sender["spec"]["securityContext"];
    assert_eq!(
        [
            &context["runAsUser"],
            &context["supplementalGroups"],
            &context["fsGroup"]
        ],
        [&json!(999), &json!([70]), &Value::Null]
    );
    assert!(
        sender.label("app").is_none() && sender["spec"]["automountServiceAccountToken"] == false
    );
}

#[test]
fn a_pod_that_a_drain_left_pending_moves_without_the_hooks_that_would_run_in_it() {
    let t = fixture();
    let hook =
        json!({"name": "checkpoint", "at": "BeforeRemove", "http": {"port": 8080, "path": "/"}});
    let (pod, data) = single_replica(&t, json!({"hooks": [hook]}));
    t.cordon(pod.node());
    t.delete(POD, "db-0");
    t.until(POD, "db-0", "cannot be scheduled", |next| {
        next.uid() != pod.uid() && !next.items("/status/conditions").is_empty()
    });

    run(&t, "move db-0 --wait");

    assert_ne!(t.await_ready("db-0").node(), pod.node());
    assert_holds(&t, DATA, &data);
}
