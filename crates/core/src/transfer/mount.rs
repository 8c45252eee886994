//! The pods of `reseat copy` and `reseat browse`. Each mounts one PVC, and belongs to no operation.

use serde_json::{Value, json};

use super::pod::MoverPod;
use super::{Source, identity, resources};
use crate::world::views::Volume;
use crate::world::{Settings, Text, World};
use reseat_api::keys;
use reseat_api::mover::End;

/// How such a pod mounts a PVC.
#[derive(Clone, Default)]
pub struct Mount {
    pub namespace: Text,
    pub claim: Text,
    /// The name under which the workload has the data, and by which messages call it.
    pub data_name: Text,
    pub is_block: bool,
    /// Whether the PVC has a PV. Otherwise the pod's node decides where the PV goes.
    pub is_bound: bool,
    /// None if the user may not read PVs.
    pub volume: Option<Volume>,
    /// The manifest of a pod that has the data or will have it. Null if there is none.
    pub workload: Value,
    /// The node on which the PVC is mounted already.
    pub node: Option<Text>,
}

impl Mount {
    fn sources(&self) -> [Source<'_>; 1] {
        [Source {
            claim: self.data_name.clone(),
            is_block: self.is_block,
            volume: self.volume.as_ref(),
        }]
    }

    pub fn prefers_root(&self) -> bool {
        identity::can_root_access(&self.workload, &self.sources())
    }

    pub fn keeps_selinux_label(&self) -> bool {
        identity::keeps_selinux_label(&self.workload, &self.sources())
    }

    /// A mover with no name yet. A receiver refuses a volume that has data if `must_be_empty`.
    pub fn mover(
        &self,
        world: &World,
        settings: &Settings,
        (transfer, end): (&str, End),
        must_be_empty: bool,
        as_root: bool,
    ) -> Value {
        let mover = MoverPod {
            settings,
            metadata: json!({"labels": {keys::MOVER: end.as_str()}}),
            transfer,
            end,
            must_be_empty,
            workload: &self.workload,
            sources: &self.sources(),
            as_root,
        };
        let ranges = resources::LimitRanges::of(world, &self.namespace);
        let container = json!({"resources": resources::of_mover(&self.workload, false, &ranges)});
        let mut pod = mover.manifest(|_| self.claim.to_string(), &container);
        json_patch::merge(&mut pod["spec"], &self.placement());
        pod
    }

    /// A pod that only waits, with the volume read-only at /data. It has a sender's identity.
    pub fn shell(&self, world: &World, image: &str, as_root: bool) -> Value {
        let mut pod = self.mover(
            world,
            &Settings::default(),
            ("", End::Sender),
            false,
            as_root,
        );
        let container = &mut pod["spec"]["containers"][0];
        container["volumeMounts"][0]["mountPath"] = "/data".into();
        json_patch::merge(
            container,
            &json!({
                "name": "shell", "image": image, "command": ["sleep", i32::MAX.to_string()],
                "workingDir": "/data", "args": null, "env": null,
            }),
        );
        // As a container's first process, sleep ignores SIGTERM.
        let rest = json!({"metadata": {"labels": {keys::MOVER: null}}, "spec": {"terminationGracePeriodSeconds": 1}});
        json_patch::merge(&mut pod, &rest);
        pod
    }

    fn placement(&self) -> Value {
        let spec = &self.workload["spec"];
        if let Some(node) = &self.node {
            return json!({"nodeName": node});
        }
        let mut tolerations = spec["tolerations"].as_array().cloned().unwrap_or_default();
        if self.volume.as_ref().is_some_and(|pv| pv.host.is_some()) {
            // Only one node can run it.
            tolerations.push(json!({"operator": "Exists", "effect": "NoSchedule"}));
            return json!({"tolerations": tolerations});
        }
        if self.is_bound {
            tolerations
                .push(json!({"key": "node.kubernetes.io/unschedulable", "operator": "Exists"}));
        }
        json!({
            "tolerations": tolerations,
            "nodeSelector": spec["nodeSelector"],
            "affinity": {"nodeAffinity": spec["affinity"]["nodeAffinity"]},
        })
    }
}
