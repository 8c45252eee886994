//! A hostPath PV without node affinity is another folder on every node.

use super::*;

/// A hostPath PV of the class `paths`, which every node can mount.
fn host_path(t: &Fixture, name: &str) -> Value {
    let volume = t.local_volume(&t.scoped(name), &t.scoped("paths"), "");
    let path = json!({"path": format!("/nonexistent/{}", t.scoped(name))});
    t.create(volume.with_spec(json!({"local": null, "nodeAffinity": null, "hostPath": path})))
}

/// A Deployment `db` with its data on such a PV, and this further node selector.
fn deployment_on_a_host_path(t: &Fixture, selector: Value) -> Files {
    allow_moves(t, json!({}));
    let class = t.create(t.static_class(&t.scoped("paths")));
    host_path(t, "old");
    let claim = t.claim("store").with_label("app", "db");
    t.create(claim.with_spec(json!({"storageClassName": class.name()})));
    let pod = (t.pod("", "db", &["store"])).with_spec(json!({"nodeSelector": selector}));
    let spec = json!({"strategy": {"type": "Recreate"}, "template": {"spec": pod["spec"]}});
    t.deploy(t.deployment("db", 1).with_spec(spec));
    fill(t, "store")
}

#[test]
fn with_no_pod_to_show_the_node_a_move_is_refused_until_the_pv_names_it() {
    let t = fixture();
    let data = deployment_on_a_host_path(&t, json!({HOSTNAME: t.nodes[2]}));
    let (pod, claim) = (t.pods("db").remove(0), t.get(CLAIM, "store"));
    t.patch(DEPLOYMENT, "db", json!({"spec": {"replicas": 0}}));
    t.await_gone(&pod);
    let command = format!("move pvc/store --class {}", t.namespace);

    let refusal = exits(3, t.cli(&format!("{command} --yes --wait")));
    let by_hand = json!({"action": "Move", "claims": ["store"], "claimUIDs": [claim.uid()]});
    let by_hand = t.create(t.object(OPERATION, "by-hand").with_spec(by_hand));

    assert_says(&refusal, "cannot tell which node has its data");
    assert_eq!(t.await_phase(&by_hand, "Refused").reason(), "CannotMove");
    assert!(t.survives(&claim));

    let old = t.get(VOLUME, claim.volume());
    let folder = t.storage_of(&old);
    let affinity = t.local_volume("", "", &t.nodes[2])["spec"]["nodeAffinity"].take();
    let old = t.patch(
        VOLUME,
        old.name(),
        json!({"spec": {"nodeAffinity": affinity}}),
    );
    // The sandbox keeps a volume's files by its path and affinity.
    fs::rename(folder, t.storage_of(&old)).unwrap();
    // With no pod, it could go to another test's node.
    run(&t, &format!("{command} --to-node {}", t.nodes[2]));
    assert_holds(&t, "store", &data);
}

#[test]
#[ignore = "slow: `.ci/long stories` runs it"]
fn story_a_move_to_such_a_pv_waits_if_the_successor_could_start_on_another_node() {
    let t = fixture();
    deployment(&t, json!({}));
    let class = t.create(t.static_class(&t.scoped("paths")));
    let spare = host_path(&t, "spare");
    let spare = t.until(VOLUME, spare.name(), "is Available", |pv| {
        pv.phase() == "Available"
    });

    let operation = ask(&t, &format!("move pvc/store --class {}", class.name()));
    let operation = t.await_reason(&operation, "CannotMove");

    assert_says(operation.message(), spare.name());
    assert_eq!(t.get(VOLUME, spare.name()), spare);
}

#[test]
#[ignore = "slow: `.ci/long stories` runs it"]
fn story_a_pod_that_could_return_to_another_nodes_folder_is_neither_moved_nor_undone() {
    let t = fixture();
    deployment_on_a_host_path(&t, json!({HOSTNAME: t.nodes[2]}));
    let select = |node: Value| {
        let old = t.pods("db").remove(0);
        let template = json!({"spec": {"nodeSelector": {HOSTNAME: node}}});
        t.patch(DEPLOYMENT, "db", json!({"spec": {"template": template}}));
        t.await_gone(&old);
        eventually("the next pod is Ready", || {
            t.pods("db").iter().any(Value::is_ready)
        });
    };
    let command = format!("move pvc/store --class {}", t.namespace);
    select(Value::Null);

    assert_says(
        &exits(3, t.cli(&format!("{command} --yes"))),
        "lacks the data",
    );

    select(json!(t.nodes[2]));
    run(&t, &command);
    select(Value::Null);

    assert_says(&exits(3, t.cli("undo pvc/store --yes")), "lacks the data");
}

#[test]
fn a_running_pod_that_is_tied_to_one_node_moves_between_two_such_pvs() {
    let t = fixture();
    let data = deployment_on_a_host_path(&t, json!({HOSTNAME: t.nodes[2]}));
    let (spare, history) = (host_path(&t, "spare"), t.record());

    run(&t, "move pvc/store");

    assert_eq!(t.get(CLAIM, "store").volume(), spare.name());
    assert_holds(&t, "store", &data);
    history.assert_never("a pod ran on another node", |world| {
        (world.all(POD)).any(|pod| !["", &*t.nodes[2]].contains(&pod.node()))
    });
}
