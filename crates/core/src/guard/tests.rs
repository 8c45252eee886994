//! When a storage driver's Deployment has its guard.

use serde_json::{Value, json};

use crate::testing::builder::{Builder, NAMESPACE};
use crate::world::Kind;
use reseat_api::keys;

const GUARD: &str = "csi-reseat-guard";

/// The annotated Deployment `csi`, with a pod on node-0, and a volume attached to node-1.
fn driver(replicas: usize) -> Builder {
    let labels = json!({"app": "csi"});
    let deployment = json!({
        "metadata": {"annotations": {keys::GUARD_DRIVER: "disks", keys::CONTROLLER_ID: "default"}},
        "spec": {"replicas": replicas, "selector": {"matchLabels": labels}, "template": {"metadata": {"labels": labels}}},
    });
    Builder::default()
        .patch(Kind::Deployment, "csi", deployment)
        .patch(
            Kind::Pod,
            "csi-a",
            json!({"metadata": {"labels": labels}, "spec": {"nodeName": "node-0"}}),
        )
        .patch(
            Kind::Attachment,
            "disk",
            json!({"spec": {"attacher": "disks", "nodeName": "node-1"}}),
        )
}

fn covering() -> Value {
    json!({"spec": {"selector": {"matchLabels": {"app": "csi"}}}})
}

fn guarded(replicas: usize) -> Builder {
    let owner = json!({"apiVersion": "apps/v1", "kind": "Deployment", "name": "csi", "uid": "uid-csi", "controller": true});
    let guard = json!({
        "metadata": {"labels": {keys::CONTROLLER_ID: "default"}, "ownerReferences": [owner]},
        "spec": {"minAvailable": 1, "unhealthyPodEvictionPolicy": "AlwaysAllow"},
    });
    driver(replicas)
        .patch(Kind::Budget, GUARD, covering())
        .patch(Kind::Budget, GUARD, guard)
}

#[test]
#[rustfmt::skip]
fn a_guard_stands_for_exactly_as_long_as_it_is_needed_and_alone() {
    let attached = |cluster: Builder, spec: Value| cluster.patch(Kind::Attachment, "disk", json!({"spec": spec}));
    let annotated = |cluster: Builder, key: &str, value: Value| cluster.patch(Kind::Deployment, "csi", json!({"metadata": {"annotations": {key: value}}}));
    let (put, lift) = ("put-guard", "delete-guard");
    for (name, cluster, expected) in [
        ("a volume is attached", driver(2), put),
        ("another driver's is", attached(driver(2), json!({"attacher": "other"})), "nothing"),
        ("a lone replica, elsewhere", driver(1), "nothing"),
        ("a lone replica, on that node", attached(driver(1), json!({"nodeName": "node-0"})), put),
        ("another instance's", annotated(driver(2), keys::CONTROLLER_ID, json!("other")), "nothing"),
        ("intact", guarded(2), "nothing"),
        ("edited", guarded(2).patch(Kind::Budget, GUARD, json!({"spec": {"minAvailable": 0}})), put),
        ("detached", guarded(2).without(Kind::Attachment, "disk"), lift),
        ("scaled to zero", guarded(0), lift),
        ("no longer annotated", annotated(guarded(2), keys::GUARD_DRIVER, Value::Null), lift),
        ("its Deployment is gone", guarded(2).without(Kind::Deployment, "csi"), lift),
        ("another PDB was first", driver(2).patch(Kind::Budget, "own", covering()), "waits: GuardOverlap"),
        ("another PDB came later", guarded(2).patch(Kind::Budget, "own", covering()), lift),
        ("a stranger has its name", driver(2).patch(Kind::Budget, GUARD, json!({})), "waits: GuardOverlap"),
    ] {
        assert_eq!(cluster.decide(|inputs| super::decide(inputs, NAMESPACE, "csi")).outcome(), expected, "{name}");
    }
}
