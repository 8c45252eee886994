//! The mover pods as they are sent to the API server. They carry none of the workload's labels, or
//! they would join its Services, budgets and anti-affinity.

use serde_json::{Value, json};

use super::identity;
use super::names::{metadata, pod_name, source_name, staging_name};
use crate::world::views::{Namespace, Node, Operation, Site, Usage, Volume, quantity};
use crate::world::{Inputs, Kind, Text};
use reseat_api::keys;
use reseat_api::mover::End;

/// A term of a node affinity names one node, so the choice is kept short.
const MOST_NODES: usize = 100;
const CPU: f64 = 0.01;
const MEMORY: u64 = 64 << 20;
/// The page cache of what it copies counts too.
const MOST_MEMORY: u64 = 1 << 30;

/// A PVC that is copied.
pub struct Source<'a> {
    pub claim: Text,
    pub is_block: bool,
    pub volume: Option<&'a Volume>,
}

pub struct Blueprint<'a> {
    pub inputs: Inputs<'a>,
    pub operation: &'a Operation,
    /// The workload's pod, or the one that its owner would create. Null for a PVC by itself.
    pub workload: Value,
    pub sources: Vec<Source<'a>>,
    pub as_root: bool,
}

impl Blueprint<'_> {
    pub fn is_workload_root(&self) -> bool {
        identity::is_root(&self.workload)
    }

    /// An NFS server usually maps root to nobody.
    pub fn prefers_root(&self) -> bool {
        let namespace = self
            .inputs
            .world
            .get::<Namespace>("", &self.operation.meta.namespace);
        let is_restricted = namespace.is_some_and(|namespace| {
            namespace.meta.labels.get(keys::POD_SECURITY) == Some("restricted")
        });
        let mut places = self
            .sources
            .iter()
            .filter_map(|source| source.volume?.remote.as_ref());
        let is_exported = places.any(|place| matches!(place.site, Site::Server(_)));
        !is_restricted && (!is_exported || self.is_workload_root())
    }

    /// With a node's name it needs no scheduler, which would keep it off a cordoned node.
    pub fn sender(&self, node: Option<&str>, has_source_claims: bool) -> Value {
        let claim = |name: &str| match has_source_claims {
            true => source_name(self.operation, name),
            false => name.into(),
        };
        let placement = match node {
            Some(node) => json!({"nodeName": node}),
            None => self.like_workload(),
        };
        self.pod(End::Sender, claim, placement, false)
    }

    /// If `nodes` is empty, it stays Pending as the successor would, and an autoscaler adds a node.
    pub fn receiver(&self, nodes: &[&Node]) -> Value {
        let term = |node: &&Node| json!({"matchFields": [{"key": "metadata.name", "operator": "In", "values": [node.meta.name]}]});
        let terms: Vec<Value> = nodes.iter().take(MOST_NODES).map(term).collect();
        let mut placement = match terms.is_empty() {
            true => self.like_workload(),
            false => json!({"affinity": {"nodeAffinity": {
                "requiredDuringSchedulingIgnoredDuringExecution": {"nodeSelectorTerms": terms},
            }}}),
        };
        if let Some(zone) = &self.operation.spec.destination.zone {
            placement["nodeSelector"][keys::ZONE] = zone.as_str().into();
        }
        // On another node it reserves the successor's CPU and memory.
        let is_leaving = nodes
            .iter()
            .all(|node| self.workload["spec"]["nodeName"] != *node.meta.name);
        let holds_room = is_leaving && !self.operation.spec.approves(keys::PAST_REHEARSAL);
        let claim = |name: &str| staging_name(self.operation, name);
        self.pod(End::Receiver, claim, placement, holds_room)
    }

    fn like_workload(&self) -> Value {
        let spec = &self.workload["spec"];
        json!({"nodeSelector": spec["nodeSelector"], "affinity": {"nodeAffinity": spec["affinity"]["nodeAffinity"]}})
    }

    fn pod(
        &self,
        end: End,
        claim: impl Fn(&str) -> String,
        placement: Value,
        holds_room: bool,
    ) -> Value {
        let (operation, spec) = (self.operation, &self.workload["spec"]);
        let verb = match end {
            End::Sender => "send",
            End::Receiver => "receive",
        };
        let mut args = vec![
            "mover".into(),
            verb.into(),
            format!("--operation={}", operation.meta.uid),
            "--listen=$(POD_IP)".into(),
        ];
        if end == End::Receiver && operation.copy().is_none_or(|copy| !copy.written) {
            args.push("--fresh".into());
        }
        let (mut volumes, mut mounts, mut devices) = (Vec::new(), Vec::new(), Vec::new());
        for (index, source) in self.sources.iter().enumerate() {
            let (name, path) = (format!("volume-{index}"), format!("/volumes/{index}"));
            // With readOnly here, some drivers make the whole device read-only under the workload.
            volumes.push(
                json!({"name": name, "persistentVolumeClaim": {"claimName": claim(&source.claim)}}),
            );
            if source.is_block {
                args.push(format!("--device={}={path}", source.claim));
                devices.push(json!({"name": name, "devicePath": path}));
            } else {
                args.push(format!("--volume={}={path}", source.claim));
                mounts
                    .push(json!({"name": name, "mountPath": path, "readOnly": end == End::Sender}));
            }
        }
        let (pod_context, context) =
            identity::contexts(&self.workload, &self.sources, end, self.as_root);
        let mut container = json!({
            "name": "mover",
            "image": self.inputs.settings.mover_image,
            "args": args,
            "env": [{"name": "POD_IP", "valueFrom": {"fieldRef": {"fieldPath": "status.podIP"}}}],
            "volumeMounts": mounts,
            "volumeDevices": devices,
            "terminationMessagePolicy": "FallbackToLogsOnError",
        });
        // Merging leaves out what is null.
        json_patch::merge(
            &mut container,
            &json!({"securityContext": context, "resources": self.resources(holds_room)}),
        );
        let mut pod =
            json!({"metadata": metadata(operation, &pod_name(operation, end), end.as_str())});
        let rest = json!({
            "apiVersion": Kind::Pod.api_version(),
            "kind": Kind::Pod.name(),
            "metadata": {
                "labels": {"sidecar.istio.io/inject": "false", "istio.io/dataplane-mode": "none"},
                "annotations": {"linkerd.io/inject": "disabled"},
            },
            "spec": {
                "restartPolicy": "Never",
                "automountServiceAccountToken": false,
                "enableServiceLinks": false,
                "terminationGracePeriodSeconds": 5,
                "tolerations": spec["tolerations"],
                "imagePullSecrets": self.pull_secrets(),
                "securityContext": pod_context,
                "containers": [container],
                "volumes": volumes,
            },
        });
        json_patch::merge(&mut pod, &rest);
        json_patch::merge(&mut pod["spec"], &placement);
        pod
    }

    fn pull_secrets(&self) -> Vec<Value> {
        let own = self.workload["spec"]["imagePullSecrets"]
            .as_array()
            .into_iter()
            .flatten();
        let given = self
            .inputs
            .settings
            .mover_pull_secrets
            .iter()
            .map(|name| json!({"name": name}));
        own.cloned().chain(given).collect()
    }

    /// It has a CPU limit only if the workload has one, since a quota may require that.
    fn resources(&self, holds_room: bool) -> Value {
        let usage = Usage::of_pod(&self.workload);
        let needed = |resource| usage.amount(resource).filter(|_| holds_room).unwrap_or(0.0);
        let cpu = needed("requests.cpu").max(CPU);
        let memory = (needed("requests.memory") as u64).max(MEMORY);
        let millis = |cores: f64| format!("{}m", (cores * 1000.0).round());
        json!({
            "requests": {"cpu": millis(cpu), "memory": quantity::of_bytes(memory)},
            "limits": {
                "cpu": usage.amount("limits.cpu").map(|limit| millis(limit.max(cpu))),
                "memory": quantity::of_bytes(memory.max(MOST_MEMORY)),
            },
        })
    }
}
