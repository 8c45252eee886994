//! An operation's two movers, and where they run.

use serde_json::{Value, json};

use super::identity;
use super::names::{metadata, pod_name, source_name, staging_name};
use super::pod::MoverPod;
use super::resources::{self, LimitRanges};
use super::scheduling::{self, Place};
use crate::world::views::{Namespace, Operation, Volume};
use crate::world::{Inputs, Text};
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

    pub fn prefers_root(&self) -> bool {
        let namespace = self
            .inputs
            .world
            .get::<Namespace>("", &self.operation.meta.namespace);
        let is_restricted = namespace.is_some_and(|namespace| {
            namespace.meta.labels.get(keys::POD_SECURITY) == Some("restricted")
        });
        !is_restricted && identity::can_root_access(&self.workload, &self.sources)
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
        let operation = self.operation;
        let mover = MoverPod {
            settings: self.inputs.settings,
            metadata: metadata(operation, &pod_name(operation, end), end.as_str()),
            transfer: &operation.meta.uid,
            end,
            must_be_empty: (operation.copy()).is_none_or(|copy| !copy.written || copy.pass == 0),
            workload: &self.workload,
            sources: &self.sources,
            as_root: self.as_root,
        };
        mover.manifest(claim, of_container)
    }
}
