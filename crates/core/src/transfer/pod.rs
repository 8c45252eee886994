//! A mover pod as it is sent to the API server. It carries none of the workload's labels, or it would
//! join its Services, budgets and anti-affinity.

use serde_json::{Value, json};

use super::{Source, identity};
use crate::world::{Kind, Settings};
use reseat_api::keys;
use reseat_api::mover::End;

pub struct MoverPod<'a> {
    pub settings: &'a Settings,
    pub metadata: Value,
    /// Identifies the pair of movers.
    pub transfer: &'a str,
    pub end: End,
    /// For a receiver: whether it refuses a volume that has data.
    pub must_be_empty: bool,
    pub workload: &'a Value,
    pub sources: &'a [Source<'a>],
    pub as_root: bool,
}

impl MoverPod<'_> {
    /// `claim` gives the name of the PVC to mount for a source.
    pub fn manifest(&self, claim: impl Fn(&str) -> String, of_container: &Value) -> Value {
        let (settings, end, spec) = (self.settings, self.end, &self.workload["spec"]);
        let verb = match end {
            End::Sender => "send",
            End::Receiver => "receive",
        };
        let mut args = vec![
            "mover".into(),
            verb.into(),
            format!("--operation={}", self.transfer),
            "--listen=$(POD_IP)".into(),
        ];
        if settings.in_foreground {
            // Port forwarding connects to the pod's loopback address.
            args.push("--listen=127.0.0.1".into());
        }
        if end == End::Receiver && self.must_be_empty {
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
            identity::contexts(self.workload, self.sources, end, self.as_root);
        let mut container = json!({
            "name": "mover",
            "image": settings.mover_image,
            "args": args,
            "env": [{"name": "POD_IP", "valueFrom": {"fieldRef": {"fieldPath": "status.podIP"}}}],
            "volumeMounts": mounts,
            "volumeDevices": devices,
            "terminationMessagePolicy": "FallbackToLogsOnError",
        });
        // Merging leaves out what is null.
        json_patch::merge(&mut container, &json!({"securityContext": context}));
        json_patch::merge(&mut container, of_container);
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
            "metadata": self.metadata,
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
            .settings
            .mover_pull_secrets
            .iter()
            .map(|name| json!({"name": name}));
        own.cloned().chain(given).collect()
    }
}
