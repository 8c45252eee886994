use serde_json::{Value, json};

use super::*;
use crate::testing::builder::{Builder, NAMESPACE, unready};

fn live(cluster: &Builder, nodes: &[&str]) -> String {
    let world = cluster.world();
    let found = on(
        &world,
        &Topology::of(&world, true),
        &nodes.iter().copied().collect(),
    );
    Vec::from_iter(found.iter().map(|live| &*live.volume.meta.name)).join(" ")
}

fn db() -> Builder {
    Builder::database(3)
}

fn volume(cluster: Builder, spec: Value) -> Builder {
    cluster.patch(Kind::Volume, "pv-1", json!({"spec": spec}))
}

/// A CSI volume with this node affinity.
fn tied(cluster: Builder, key: &str, values: &[&str]) -> Builder {
    let rule = json!({"key": key, "operator": "In", "values": values});
    let affinity = json!({"required": {"nodeSelectorTerms": [{"matchExpressions": [rule]}]}});
    volume(cluster, json!({"local": null, "nodeAffinity": affinity}))
}

fn label(cluster: Builder, node: &str, key: &str, value: &str) -> Builder {
    cluster.patch(
        Kind::Node,
        node,
        json!({"metadata": {"labels": {key: value}}}),
    )
}

#[test]
#[rustfmt::skip]
fn a_volume_is_on_a_node_however_it_is_tied_to_it() {
    let idle = || db().without(Kind::Pod, "db-1");
    let host_path = |cluster| volume(cluster, json!({"local": null, "nodeAffinity": null, "hostPath": {"path": "/data"}}));
    let mirrored = || tied(db(), keys::HOSTNAME, &["node-1", "spare"]).node("spare");
    for (name, cluster, nodes, expected) in [
        ("by its hostname", db(), &["node-1"][..], "pv-1"),
        ("two nodes", db(), &["node-0", "node-2"], "pv-0 pv-2"),
        ("the node is gone", idle().without(Kind::Node, "node-1"), &["node-1"], "pv-1"),
        ("its hostname is not its name", label(tied(idle(), keys::HOSTNAME, &["one"]), "node-1", keys::HOSTNAME, "one"), &["node-1"], "pv-1"),
        ("relabelled under its pod", label(db(), "node-1", keys::HOSTNAME, "other"), &["node-1"], "pv-1"),
        ("by a driver's own label", idle().keyed_by("example.com/machine", 3), &["node-1"], "pv-1"),
        ("by a label that only it has", label(tied(idle(), "example.com/disk", &["a"]), "node-1", "example.com/disk", "a"), &["node-1"], "pv-1"),
        ("a zonal disk in a zone with one node", label(tied(db(), keys::ZONE, &["a"]), "node-1", keys::ZONE, "a"), &["node-1"], ""),
        ("a network disk", volume(db(), json!({"local": null, "nodeAffinity": null})), &["node-1"], ""),
        ("one of two mirrors", mirrored(), &["node-1"], ""),
        ("the other mirror is down", mirrored().patch(Kind::Node, "spare", unready()), &["node-1"], "pv-1"),
        ("a local path that two nodes have", volume(mirrored(), json!({"local": {"path": "/disk"}})), &["spare"], "pv-1"),
        ("both mirrors", mirrored(), &["node-1", "spare"], "pv-1"),
        ("a hostPath under its pod", host_path(db()), &["node-1"], "pv-1"),
        ("its pod may have been on any node before", host_path(db()), &["node-2"], "pv-1 pv-2"),
        ("unless it was provisioned for one", host_path(db()).annotate(Kind::Claim, "data-db-1", keys::SELECTED_NODE, "node-1"), &["node-2"], "pv-2"),
        ("reserved, with no PVC", volume(host_path(idle()).without(Kind::Claim, "data-db-1"), json!({"claimRef": {"uid": null}})), &["node-2"], "pv-1 pv-2"),
        ("a read-only path on every node", volume(host_path(db()), json!({"accessModes": ["ReadOnlyMany"]})), &["node-1"], ""),
        ("with no pod it may be anywhere", host_path(idle()), &["node-2"], "pv-1 pv-2"),
    ] {
        assert_eq!(live(&cluster, nodes), expected, "{name}");
    }
}

#[test]
#[rustfmt::skip]
fn data_is_live_while_a_pvc_or_an_operation_needs_it() {
    let kept = || db().node("old").kept_volume("kept", "old");
    let pv = json!({"name": "kept", "uid": "uid-kept"});
    let with = |action, end: &str, status: Value| kept().operation("op", action, "db-1")
        .patch(Kind::Operation, "op", json!({"status": {"claims": [{"name": "data-db-1", "uid": "gone", end: pv}]}}))
        .patch(Kind::Operation, "op", json!({"status": status}));
    let moved = |copy: Value| with("Move", "volume", json!({"phase": "Recovering", "copy": copy}));
    let claimed = |uid: Value| db().node("old").volume("kept", "old")
        .patch(Kind::Volume, "kept", json!({"spec": {"claimRef": {"namespace": NAMESPACE, "name": "other", "uid": uid}}}));
    let in_phase = |phase| claimed("uid-other".into()).patch(Kind::Volume, "kept", json!({"status": {"phase": phase}}));
    let owner = json!({"apiVersion": "v1", "kind": "Pod", "name": "db-0", "uid": "uid-db-0", "controller": true});
    for (name, cluster, is_live) in [
        ("kept for undo", kept(), false),
        ("an undo is about to restore it", with("Restore", "restore", json!({"phase": "Queued"})), true),
        ("its move has yet to hand over", with("Move", "volume", json!({"phase": "Removing"})), true),
        ("its move can still roll back", moved(json!({})), true),
        ("the successor has used the copy", moved(json!({"used": true})), false),
        ("its move has succeeded", with("Move", "volume", json!({"phase": "Succeeded"})), false),
        ("its hand-over has failed", with("Move", "volume", json!({"phase": "Cancelled", "fence": [{"claim": "data-db-1", "volume": "kept"}]})), true),
        ("a copy before the commit", with("Move", "copy", json!({"phase": "Copying"})), false),
        ("a copy after it", with("Move", "copy", json!({"phase": "Removing"})), true),
        ("free", db().node("old").volume("kept", "old"), false),
        ("reserved for a PVC's name", claimed(Value::Null), true),
        ("as an empty spare", claimed(Value::Null).annotate(Kind::Volume, "kept", keys::SPARE_FOR, "uid-op"), false),
        ("bound to a PVC that was not read", in_phase("Bound"), true),
        ("released", in_phase("Released"), false),
        ("in a same-claim class", in_phase("Released").annotate(Kind::Class, "disks", keys::RECLAIM, "same-claim")
            .patch(Kind::Volume, "kept", json!({"spec": {"persistentVolumeReclaimPolicy": "Retain"}})), true),
        ("bound, with no pod", in_phase("Bound").patch(Kind::Claim, "other", json!({})), true),
        ("ephemeral", in_phase("Bound").patch(Kind::Claim, "other", json!({"metadata": {"ownerReferences": [owner]}})), false),
    ] {
        assert_eq!(live(&cluster, &["old"]) == "kept", is_live, "{name}");
    }
}
