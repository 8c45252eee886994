//! What becomes of a released volume that is not kept.

use serde_json::{Value, json};

use crate::testing::builder::{Builder, ago};
use crate::world::Kind;
use reseat_api::keys;

fn annotated(annotations: Value) -> Value {
    json!({"metadata": {"annotations": annotations}})
}

/// pv-0 is Released and Retain, in a class that says `mode`.
fn released(mode: &str) -> Builder {
    let volume = json!({"spec": {"persistentVolumeReclaimPolicy": "Retain"}, "status": {"phase": "Released"}});
    Builder::database(1)
        .patch(Kind::Namespace, "shop", json!({}))
        .without(Kind::Pod, "db-0")
        .without(Kind::Claim, "data-db-0")
        .patch(Kind::Volume, "pv-0", volume)
        .patch(
            Kind::Class,
            "disks",
            annotated(json!({keys::CONTROLLER_ID: "default", keys::RECLAIM: mode})),
        )
}

fn marked(cluster: Builder, annotations: Value) -> Builder {
    cluster.patch(Kind::Volume, "pv-0", annotated(annotations))
}

fn replaced(cluster: Builder) -> Builder {
    marked(
        cluster,
        json!({
            keys::CONTROLLER_ID: "default", keys::REPLACED_AT: ago(9000),
            keys::REPLACED_BY: "uid-ask", keys::REPLACED_CLAIM: "uid-data-db-0",
        }),
    )
}

fn ordered(mode: &str, seconds_ago: i64) -> Builder {
    marked(
        released(mode),
        json!({keys::WIPE_AT: ago(seconds_ago), keys::WIPE_CLAIM: "uid-data-db-0"}),
    )
}

fn wiped(mode: &str, claim_uid: &str) -> Builder {
    let receipt = json!({"volumeUID": "uid-pv-0", "claimUID": claim_uid, "at": ago(1), "files": 0, "bytes": 0, "disk": "mount:a"});
    marked(released(mode), json!({keys::WIPED: receipt.to_string()}))
}

fn paused(cluster: Builder) -> Builder {
    let instance = json!({"metadata": {"namespace": "reseat-system"}, "data": {"paused": "true"}});
    cluster.patch(Kind::Instance, "reseat-default", instance)
}

#[track_caller]
fn assert_outcomes<const N: usize>(rows: [(&str, Builder, &str); N]) {
    for (name, cluster, expected) in rows {
        let decision = cluster.decide(|inputs| crate::volume::decide(inputs, "pv-0"));
        assert_eq!(decision.outcome(), expected, "{name}");
    }
}

#[test]
#[rustfmt::skip]
fn a_volume_is_offered_again_only_as_its_class_says() {
    let class = |annotations| released("reuse").patch(Kind::Class, "disks", annotated(annotations));
    let volume = |patch| released("reuse").patch(Kind::Volume, "pv-0", patch);
    assert_outcomes([
        ("reuse", released("reuse"), "binding: Free"),
        ("same-claim", released("same-claim"), "binding: Reserve"),
        ("a typo", released("resue"), "waits: InvalidAnnotation"),
        ("no opt-in", class(Value::Null), "nothing"),
        ("another instance's", class(json!({keys::CONTROLLER_ID: "other"})), "nothing"),
        ("the releaser's", class(json!({keys::CONTROLLER_ID: null, keys::RECLAIM: null, keys::RELEASER_ID: "default"})), "binding: Free"),
        ("its provisioner's", volume(json!({"spec": {"persistentVolumeReclaimPolicy": "Delete"}})), "nothing"),
        ("its claim exists", released("reuse").patch(Kind::Claim, "data-db-0", json!({"spec": {}})), "nothing"),
        ("paused", paused(released("reuse")), "waits: Paused"),
        ("replaced data", replaced(released("reuse")), "waits: ReplacedVolumeStays"),
    ]);
}

#[test]
#[rustfmt::skip]
fn a_wipe_is_ordered_awaited_and_believed_only_by_its_receipt() {
    let (order, withdraw) = ("sets reseat.dev/wipe-at", "clears reseat.dev/wipe-at");
    let begun = |mode| marked(ordered(mode, 1), json!({keys::WIPING: "uid-data-db-0"}));
    let twin = json!({"spec": {"local": {"path": "/disks/pv-0"}}});
    assert_outcomes([
        ("released", released("wipe"), order),
        ("not local", released("wipe").patch(Kind::Volume, "pv-0", json!({"spec": {"local": null}})), "waits: CannotWipe"),
        ("shared storage", released("wipe").volume("twin", "node-0").patch(Kind::Volume, "twin", twin), "waits: StorageShared"),
        ("not yet due", ordered("wipe", -1), "waits: WipeScheduled"),
        ("due", ordered("wipe", 0), "waits: WaitingForAgent"),
        ("overdue", ordered("wipe", 600), "waits: WipeOverdue"),
        ("failed", marked(ordered("wipe", 1), json!({keys::WIPE_ERROR: "busy"})), "waits: WipeFailed"),
        ("paused since", paused(ordered("wipe", 1)), withdraw),
        ("its class changed", ordered("reuse", 1), withdraw),
        ("begun", begun("wipe"), "waits: Wiping"),
        ("begun, and its class changed", begun("reuse"), "waits: CannotWipe"),
        ("wiped", replaced(wiped("wipe", "uid-data-db-0")), "binding: Free"),
        ("wiped, to be removed", wiped("wipe-delete", "uid-data-db-0"), "delete-volume"),
        ("an earlier claim's receipt", wiped("wipe", "earlier"), order),
    ]);
}

#[test]
#[rustfmt::skip]
fn a_volume_outlives_its_node_for_a_time_or_for_as_long_as_its_disk_may_return() {
    const WEEK: i64 = 7 * 24 * 3600;
    let since = |seconds| marked(released("wipe"), json!({keys::NODE_GONE_AT: ago(seconds)}));
    let gone = |seconds| since(seconds).without(Kind::Node, "node-0");
    let of_static = || gone(WEEK).patch(Kind::Class, "disks", json!({"provisioner": "kubernetes.io/no-provisioner"}));
    assert_outcomes([
        ("just gone", released("wipe").without(Kind::Node, "node-0"), "sets reseat.dev/node-gone-at"),
        ("back", since(60), "clears reseat.dev/node-gone-at"),
        ("not for long enough", gone(WEEK - 1), "waits: NodeGone"),
        ("for --max-keep", gone(WEEK), "delete-volume"),
        ("a static disk", of_static(), "waits: NodeGone"),
        ("one that never returns", of_static().patch(Kind::Class, "disks", annotated(json!({keys::NODE_GONE: "delete"}))), "delete-volume"),
    ]);
}

#[test]
#[rustfmt::skip]
fn a_volume_whose_claim_went_just_after_a_commit_waits_for_its_operation() {
    let pinned = |mode, phase, claim_uid| {
        let pin = json!({"name": "data-db-0", "uid": claim_uid, "volume": {"name": "pv-0", "uid": "uid-pv-0"}});
        released(mode).operation("ask", "Replace", "db-0").patch(Kind::Operation, "ask", json!({"status": {"phase": phase, "claims": [pin]}}))
    };
    assert_outcomes([
        ("to be offered", pinned("same-claim", "Removing", "uid-data-db-0"), "nothing"),
        ("to be wiped", pinned("wipe", "Removing", "uid-data-db-0"), "nothing"),
        ("not committed", pinned("same-claim", "Queued", "uid-data-db-0"), "binding: Reserve"),
        ("over", pinned("same-claim", "Cancelled", "uid-data-db-0"), "binding: Reserve"),
        ("another claim's", pinned("same-claim", "Removing", "earlier"), "binding: Reserve"),
    ]);
}
