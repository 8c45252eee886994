//! The mover pods as they are sent to the API server. They carry none of the workload's labels, or
//! they would join its Services, budgets and anti-affinity.

use serde_json::{Value, json};

use super::identity;
use super::names::{metadata, pod_name, source_name, staging_name};
use super::resources::{self, LimitRanges};
use super::scheduling::{self, Place};
use crate::world::views::{Namespace, Operation, Volume};
use crate::world::{Inputs, Kind, Text};
use reseat_api::keys;
use reseat_api::mover::End;

/// A PVC that is copied.
pub struct Source<'a> {
    pub claim: Text,
    pub is_block: bool,
    pub volume: Option<&'a Volume>,
}

pub struct Blueprint<'a> {
    pub inputs: Inputs<'a>,
    pub operation: &'a Operation,
    /// The pod that has the old PVs for a sender, and the one that will have the new PVs for a receiver.
    /// Null if no workload names the PVC.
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
        let mut volumes = self.sources.iter().filter_map(|source| source.volume);
        let is_exported = volumes.any(Volume::is_exported);
        !is_restricted && (!is_exported || self.is_workload_root())
    }

    /// With a node's name it needs no scheduler, which would keep it off a cordoned node.
    pub fn sender(&self, node: Option<&str>, has_source_claims: bool) -> Value {
        let claim = |name: &str| match has_source_claims {
            true => source_name(self.operation, name),
            false => name.into(),
        };
        let spec = &self.workload["spec"];
        let placement = match node {
            Some(node) => json!({"nodeName": node}),
            None => {
                json!({"nodeSelector": spec["nodeSelector"], "affinity": {"nodeAffinity": spec["affinity"]["nodeAffinity"]}})
            }
        };
        // A kubelet refuses a pod that names a full node, unless it requests nothing.
        let resources = resources::of_mover(&self.workload, false, &self.limit_ranges());
        let mut pod = self.pod(End::Sender, claim, &json!({"resources": resources}));
        json_patch::merge(&mut pod["spec"], &placement);
        pod
    }

    /// The scheduler and autoscalers treat it as they will treat the successor.
    pub fn receiver(&self, place: &Place) -> Value {
        let container = json!({
            "resources": resources::of_mover(&self.workload, place.holds_room, &self.limit_ranges()),
            "ports": scheduling::host_ports(&self.workload).filter(|_| place.holds_room),
        });
        let claim = |name: &str| staging_name(self.operation, name);
        let mut pod = self.pod(End::Receiver, claim, &container);
        json_patch::merge(&mut pod, &scheduling::like(&self.workload, place));
        pod
    }

    fn limit_ranges(&self) -> LimitRanges<'_> {
        LimitRanges::of(self.inputs.world, &self.operation.meta.namespace)
    }

    fn pod(&self, end: End, claim: impl Fn(&str) -> String, of_container: &Value) -> Value {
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
        if end == End::Receiver
            && operation
                .copy()
                .is_none_or(|copy| !copy.written || copy.pass == 0)
        {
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
        json_patch::merge(&mut container, &json!({"securityContext": context}));
        json_patch::merge(&mut container, of_container);
        let settings = self.inputs.settings;
        let mut pod = json!({"metadata": {
            "labels": {"sidecar.istio.io/inject": "false", "istio.io/dataplane-mode": "none"},
            "annotations": {
                "linkerd.io/inject": "disabled",
                keys::DO_NOT_DISRUPT: "true",
                keys::SAFE_TO_EVICT: "false",
            },
        }});
        let given =
            json!({"labels": settings.mover_labels, "annotations": settings.mover_annotations});
        json_patch::merge(&mut pod["metadata"], &given);
        let rest = json!({
            "apiVersion": Kind::Pod.api_version(),
            "kind": Kind::Pod.name(),
            "metadata": metadata(operation, &pod_name(operation, end), end.as_str()),
            "spec": {
                "restartPolicy": "Never",
                "automountServiceAccountToken": false,
                "enableServiceLinks": false,
                "terminationGracePeriodSeconds": 5,
                "tolerations": spec["tolerations"],
                "priorityClassName": spec["priorityClassName"],
                "hostUsers": spec["hostUsers"],
                "imagePullSecrets": self.pull_secrets(),
                "securityContext": pod_context,
                "containers": [container],
                "volumes": volumes,
            },
        });
        json_patch::merge(&mut pod, &rest);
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
}
