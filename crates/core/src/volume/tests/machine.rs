use super::*;
use crate::testing::builder::unready;
use crate::world::views::Node;

/// A new Node object named node-1, made a minute ago by the machine with this ID.
fn registered(builder: Builder, machine: &str) -> Builder {
    let node = json!({
        "metadata": {"uid": "anew", "creationTimestamp": ago(60)},
        "status": {"nodeInfo": {"systemUUID": machine}},
    });
    let bound = json!({"status": {"lastPhaseTransitionTime": ago(300_000)}});
    (builder.patch(Kind::Node, "node-1", node)).patch(Kind::Volume, "pv-1", bound)
}

#[test]
#[rustfmt::skip]
fn only_the_disk_of_the_same_machine_is_erased_or_offered() {
    let on = |machine: Option<&str>| kept().mark(json!({keys::MACHINE: machine}));
    let first = || on(Some("first/uid-node-1"));
    let csi = json!({"spec": {"local": null, "csi": {"driver": "disks.example.com", "volumeHandle": "7"}}});
    check("old", [
        ("registered again", registered(first(), "FIRST").expired(), "set Delete"),
        ("registered again, to wipe", registered(first(), "first").released("wipe"), "mark wipe-at"),
        ("another", registered(first(), "second").expired(), "MachineChanged"),
        ("another, to wipe", registered(first(), "second").released("wipe"), "MachineChanged"),
        ("another, accepted", registered(on(Some("second/anew")), "second").expired(), "set Delete"),
        ("another, behind a driver", registered(first(), "second").old(csi).expired(), "set Delete"),
        ("a kubelet without an ID", registered(first(), "").expired(), "MachineChanged"),
        ("gone unseen", on(Some("unknown")).expired(), "MachineChanged"),
        ("no record, an older node", on(None).expired(), "set Delete"),
        ("no record, a newer node", registered(on(None), "first").expired(), "MachineChanged"),
    ]);
}

#[test]
fn a_doubtful_machine_goes_on_record_only_if_the_replica_has_run_there() {
    let recorded = |builder: Builder| marking(&builder, keys::MACHINE).0.unwrap();
    let anew = || registered(Builder::database(2), "second");
    let pending = json!({"status": {"phase": "Pending"}});
    assert_eq!(recorded(Builder::database(2)), "/uid-node-1");
    assert_eq!(recorded(anew()), "second/anew");
    assert_eq!(
        recorded(anew().patch(Kind::Pod, "db-1", pending)),
        "unknown"
    );
}

#[test]
fn a_machine_that_was_seen_to_go_is_remembered() {
    let first = json!({"status": {"nodeInfo": {"systemUUID": "first"}}});
    let before = Builder::database(2).patch(Kind::Node, "node-1", first);
    for (machine, is_same) in [("first", true), ("second", false)] {
        let (mut world, after) = (before.world(), registered(before.clone(), machine).world());
        let mut node = after.get::<Node>("", "node-1").unwrap().clone();
        node.meta.version += 1;
        world.put(node);
        let verdict = check_machine(&world, volume(&world, "pv-1"));
        assert_eq!(verdict.is_ok(), is_same, "{machine}");
    }
}

#[test]
#[rustfmt::skip]
fn a_replica_on_a_new_machine_is_reported() {
    let stamp = json!({"metadata": {"labels": {keys::CONTROLLER_ID: "default"}}});
    let managed = || Builder::database(2).patch(Kind::Claim, "data-db-1", stamp.clone());
    let days_ago = |builder: Builder| builder.patch(Kind::Node, "node-1", json!({"metadata": {"creationTimestamp": ago(200_000)}}));
    let known = || managed().patch(Kind::Volume, "pv-1", json!({"metadata": {"annotations": {keys::MACHINE: "first/earlier"}}}));
    let by_driver = || managed().patch(Kind::Volume, "pv-1", json!({"spec": {"local": null, "csi": {"driver": "disks", "volumeHandle": "1"}}}));
    check("pv-1", [
        ("the same node", managed(), "nothing"),
        ("a newer node", registered(managed(), "second"), "MachineChanged"),
        ("a doubt that is days old", days_ago(registered(managed(), "second")), "nothing"),
        ("a certainty that is days old", days_ago(registered(known(), "second")), "MachineChanged"),
        ("a driver's volume that serves", registered(by_driver(), "second"), "nothing"),
        ("one that does not", registered(by_driver(), "second").patch(Kind::Pod, "db-1", unready()), "MachineChanged"),
        ("not managed", registered(Builder::database(2), "second"), "nothing"),
    ]);
}

#[test]
#[rustfmt::skip]
fn an_unwiped_static_disk_keeps_its_volume_while_its_node_is_gone() {
    let gone = || kept().without(Kind::Node, "node-1").without(Kind::Pod, "db-1").without(Kind::StatefulSet, "db")
        .mark(json!({keys::NODE_GONE_AT: ago(9000), keys::NO_SUCCESSOR_SINCE: ago(9000)}));
    let fixed = || gone().patch(Kind::Class, "disks", json!({"provisioner": "kubernetes.io/no-provisioner"}));
    let for_good = json!({"metadata": {"annotations": {keys::NODE_GONE: "delete"}}});
    let receipt = json!({"volumeUID": "uid-old", "claimUID": "gone", "at": ago(9000), "files": 0, "bytes": 0, "disk": "mount:a"});
    check("old", [
        ("provisioned", gone().released("wipe"), "delete"),
        ("static", fixed().released("wipe"), "NodeGone"),
        ("static, with the policy Delete", fixed().expired(), "NodeGone"),
        ("static, wiped", fixed().released("wipe").mark(json!({keys::WIPED: receipt.to_string()})), "delete"),
        ("static, and never to return", fixed().released("wipe").patch(Kind::Class, "disks", for_good), "delete"),
    ]);
}
