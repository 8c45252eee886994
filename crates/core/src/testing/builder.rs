//! Builds a small cluster for table tests, from JSON as the API server sends it.
//!
//! ```text
//! let world = Builder::database(3).patch(Kind::Pod, "db-2", unready()).world();
//! ```

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde_json::{Value, json};

use crate::world::views::Object;
use crate::world::{Inputs, Kind, Settings, World};
use reseat_api::keys;

pub const NAMESPACE: &str = "shop";
pub const NOW: Timestamp = Timestamp::constant(1_800_000_000, 0);
const CREATED: &str = "2026-01-01T00:00:00Z";

/// An object's UID is `uid-` and its name.
#[derive(Clone, Default)]
pub struct Builder(BTreeMap<(Kind, String), Value>);

impl Builder {
    /// The StatefulSet and policy `db`, the class `disks`, and for each ordinal N the Ready pod
    /// `db-N` on `node-N`, whose claim `data-db-N` is bound to the local volume `pv-N`.
    pub fn database(replicas: usize) -> Self {
        let labels = json!({"app": "db"});
        let mounts = json!([{"name": "data", "mountPath": "/data"}]);
        let containers = json!([{"name": "db", "image": "db:1", "volumeMounts": mounts}]);
        let request = json!({
            "storageClassName": "disks",
            "accessModes": ["ReadWriteOnce"],
            "resources": {"requests": {"storage": "1Gi"}},
        });
        let set = json!({"spec": {
            "replicas": replicas,
            "podManagementPolicy": "Parallel",
            "selector": {"matchLabels": labels},
            "template": {"metadata": {"labels": labels}, "spec": {"containers": containers}},
            "volumeClaimTemplates": [{"metadata": {"name": "data"}, "spec": request}],
        }});
        let policy =
            json!({"spec": {"selector": {"matchLabels": labels}, "replace": "on-request"}});
        let owner = json!({
            "apiVersion": "apps/v1", "kind": "StatefulSet", "name": "db", "uid": "uid-db", "controller": true,
        });
        let mut builder = Self::default()
            .patch(
                Kind::Class,
                "disks",
                json!({"provisioner": "disks.example.com"}),
            )
            .patch(Kind::StatefulSet, "db", set)
            .patch(Kind::Policy, "db", policy);
        for ordinal in 0..replicas {
            let [pod, node, claim, volume] =
                ["db", "node", "data-db", "pv"].map(|stem| format!("{stem}-{ordinal}"));
            let replica = json!({
                "metadata": {"labels": labels, "ownerReferences": [owner]},
                "spec": {
                    "nodeName": node,
                    "containers": containers,
                    "volumes": [{"name": "data", "persistentVolumeClaim": {"claimName": claim}}],
                },
                "status": {"phase": "Running", "podIP": "192.0.2.1", "conditions": ready(true)},
            });
            let binding = json!({
                "spec": {"claimRef": {"namespace": NAMESPACE, "name": claim, "uid": format!("uid-{claim}")}},
                "status": {"phase": "Bound"},
            });
            builder = builder
                .node(&node)
                .patch(Kind::Pod, &pod, replica)
                .patch(
                    Kind::Claim,
                    &claim,
                    json!({"metadata": {"labels": labels}, "spec": request}),
                )
                .patch(Kind::Claim, &claim, json!({"spec": {"volumeName": volume}}))
                .volume(&volume, &node)
                .patch(Kind::Volume, &volume, binding);
        }
        builder
    }

    pub fn node(self, name: &str) -> Self {
        let node = json!({"metadata": {"labels": {keys::HOSTNAME: name}}, "status": {"conditions": ready(true)}});
        self.patch(Kind::Node, name, node)
    }

    /// An Available local volume of 1 GiB in the class `disks`.
    pub fn volume(self, name: &str, node: &str) -> Self {
        let host = json!({"key": keys::HOSTNAME, "operator": "In", "values": [node]});
        let volume = json!({
            "spec": {
                "storageClassName": "disks",
                "capacity": {"storage": "1Gi"},
                "accessModes": ["ReadWriteOnce"],
                "persistentVolumeReclaimPolicy": "Delete",
                "local": {"path": format!("/disks/{name}")},
                "nodeAffinity": {"required": {"nodeSelectorTerms": [{"matchExpressions": [host]}]}},
            },
            "status": {"phase": "Available"},
        });
        self.patch(Kind::Volume, name, volume)
    }

    /// Ties each `pv-N` to `node-N` with the custom node label `key=m-N`.
    pub fn keyed_by(mut self, key: &str, replicas: usize) -> Self {
        for n in 0..replicas {
            let rule = json!({"key": key, "operator": "In", "values": [format!("m-{n}")]});
            let affinity =
                json!({"required": {"nodeSelectorTerms": [{"matchExpressions": [rule]}]}});
            self = self
                .patch(
                    Kind::Volume,
                    &format!("pv-{n}"),
                    json!({"spec": {"nodeAffinity": affinity}}),
                )
                .patch(
                    Kind::Node,
                    &format!("node-{n}"),
                    json!({"metadata": {"labels": {key: format!("m-{n}")}}}),
                );
        }
        self
    }

    pub fn annotate(self, kind: Kind, name: &str, key: &str, value: &str) -> Self {
        self.patch(
            kind,
            name,
            json!({"metadata": {"annotations": {key: value}}}),
        )
    }

    /// A local PV that was replaced in `data-db-1` an hour ago, and is kept for another hour.
    pub fn kept_volume(self, name: &str, node: &str) -> Self {
        let hour = jiff::SignedDuration::from_hours(1);
        let marks = json!({
            keys::CONTROLLER_ID: "default", keys::ORIGINAL_POLICY: "Delete",
            keys::REPLACED_AT: NOW - hour, keys::KEEP_UNTIL: NOW + hour,
            keys::REPLACED_BY: "uid-earlier", keys::REPLACED_CLAIM: "gone",
            keys::REPLACED_FROM: "shop/data-db-1", keys::REPLACED_TOGETHER: "data-db-1",
        });
        let claim = json!({"namespace": NAMESPACE, "name": "data-db-1", "uid": "gone"});
        self.volume(name, node).patch(
            Kind::Volume,
            name,
            json!({
                "metadata": {"annotations": marks},
                "spec": {"persistentVolumeReclaimPolicy": "Retain", "claimRef": claim},
                "status": {"phase": "Released"},
            }),
        )
    }

    /// A PodOperation that no controller has seen yet.
    pub fn operation(self, name: &str, action: &str, pod: &str) -> Self {
        let operation = json!({
            "metadata": {"finalizers": [keys::OPERATION_FINALIZER]},
            "spec": {"action": action, "pod": pod, "podUID": format!("uid-{pod}")},
        });
        self.patch(Kind::Operation, name, operation)
    }

    /// Applies a JSON merge patch to an object, creating the object if necessary.
    pub fn patch(mut self, kind: Kind, name: &str, patch: Value) -> Self {
        let is_global = matches!(
            kind,
            Kind::Node
                | Kind::Namespace
                | Kind::Volume
                | Kind::Class
                | Kind::Attachment
                | Kind::CsiNode
        );
        let object = self.0.entry((kind, name.into())).or_insert_with(|| {
            json!({"metadata": {
                "namespace": if is_global { "" } else { NAMESPACE },
                "name": name,
                "uid": format!("uid-{name}"),
                "resourceVersion": "1",
                "creationTimestamp": CREATED,
            }})
        });
        json_patch::merge(object, &patch);
        self
    }

    pub fn without(mut self, kind: Kind, name: &str) -> Self {
        self.0.remove(&(kind, name.into())).expect("it exists");
        self
    }

    pub fn world(&self) -> World {
        let mut world = World::default();
        for ((kind, name), json) in &self.0 {
            match Object::decode(*kind, &json.to_string()).unwrap() {
                Object::Undecodable(object) => panic!("{name}: {}", object.error),
                object => world.put(object),
            };
        }
        world
    }

    /// Calls `decide` on this cluster at [`NOW`], with the default settings.
    pub fn decide<T>(&self, decide: impl FnOnce(Inputs) -> T) -> T {
        decide(Inputs {
            world: &self.world(),
            settings: &Settings::default(),
            now: NOW,
        })
    }
}

/// The patch that makes a pod or a node not Ready.
pub fn unready() -> Value {
    json!({"status": {"conditions": ready(false)}})
}

fn ready(is_ready: bool) -> Value {
    let status = if is_ready { "True" } else { "False" };
    json!([{"type": "Ready", "status": status, "lastTransitionTime": CREATED}])
}

#[test]
fn the_built_cluster_is_consistent_and_accepts_an_operation() {
    use crate::world::views::Pod;

    let builder = Builder::database(3).patch(Kind::Pod, "db-2", unready());
    let world = builder.clone().without(Kind::Node, "node-1").world();
    let healthy = world.all::<Pod>(NAMESPACE).map(|pod| world.is_healthy(pod));
    assert_eq!(healthy.collect::<Vec<_>>(), [true, false, false]);

    let asked = builder.operation("ask", "Replace", "db-2");
    let decision =
        asked.decide(|inputs| crate::operation::decide_operation(inputs, NAMESPACE, "ask"));
    let crate::world::Step::Act(crate::world::Effect::SetOperationStatus(_, status), _) =
        decision.step
    else {
        panic!("{decision:?}");
    };
    assert_eq!(status.claims[0].volume.as_ref().unwrap().name, "pv-2");
}

pub fn ago(seconds: i64) -> String {
    (NOW - jiff::SignedDuration::from_secs(seconds)).to_string()
}
