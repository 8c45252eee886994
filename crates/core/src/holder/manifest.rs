//! The holder pod and its PodDisruptionBudget, as they are sent to the API server.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use super::needs::is_retire_taint;
use crate::live_data::LiveVolume;
use crate::operation::is_restarted;
use crate::transfer::least_resources;
use crate::world::views::{Budget, Node};
use crate::world::{Effect, Inputs, Kind, Settings, Text};
use reseat_api::{derived_name, keys};

pub const INSTANCE: &str = "app.kubernetes.io/instance";
const NO_EXECUTE: &str = "NoExecute";
const LONGEST_LABEL_VALUE: usize = 63;

pub fn labels(settings: &Settings, node: &str) -> BTreeMap<String, String> {
    let value = match node.len() <= LONGEST_LABEL_VALUE {
        true => node.into(),
        false => derived_name(node, node),
    };
    [
        (keys::HOLDER.into(), value),
        (INSTANCE.into(), settings.controller_id.clone()),
    ]
    .into()
}

fn create(settings: &Settings, kind: Kind, name: &str, mut manifest: Value) -> Effect {
    let identity = json!({"metadata": {"namespace": settings.namespace, "name": name}});
    json_patch::merge(&mut manifest, &identity);
    Effect::CreateHolder {
        kind,
        namespace: Text::from(&settings.namespace),
        name: name.into(),
        manifest,
    }
}

pub fn budget(
    Inputs {
        world, settings, ..
    }: Inputs,
    node: &Node,
    volumes: &[LiveVolume],
) -> Effect {
    // Once a bare pod or a Job's is evicted, nothing shows any more that a policy selected its PVC.
    let may_lose_its_policy = |live: &&LiveVolume| {
        (world.pods_mounting(&live.claim.namespace, &live.claim.name))
            .any(|pod| !is_restarted(world, pod))
    };
    let uids = Vec::from_iter(
        volumes
            .iter()
            .filter(may_lose_its_policy)
            .map(|live| &*live.volume.meta.uid),
    );
    let (node, labels) = (&node.meta.name, labels(settings, &node.meta.name));
    let manifest = json!({
        "metadata": {"labels": labels, "annotations": {keys::HOLDER: node, keys::HELD_VOLUMES: uids.join(",")}},
        // With `maxUnavailable: 0`, Kubernetes would need an owner that has a scale.
        "spec": {"selector": {"matchLabels": labels}, "minAvailable": 1},
    });
    create(
        settings,
        Kind::Budget,
        &settings.holder_name(node),
        manifest,
    )
}

/// `kubectl drain` stops at a pod without a controller, so the budget owns it.
pub fn pod(inputs: Inputs, node: &Node, budget: &Budget) -> Effect {
    let (world, settings) = (inputs.world, inputs.settings);
    let mut names = (0..).map(|n| {
        derived_name(
            &format!("reseat-holder-{}", node.meta.name),
            &format!("{}/{n}", budget.meta.uid),
        )
    });
    let name = names.find(|name| world.object(Kind::Pod, &settings.namespace, name).is_none());
    let secrets = (settings.holder_pull_secrets.iter()).map(|name| json!({"name": name}));
    let manifest = json!({
        "metadata": {
            "labels": labels(settings, &node.meta.name),
            // Karpenter then waits for it, and never evicts it while it is Pending.
            "annotations": {keys::DO_NOT_DISRUPT: "true", keys::SAFE_TO_EVICT: "false"},
            "finalizers": [keys::HOLDER],
            "ownerReferences": [{
                "apiVersion": Kind::Budget.api_version(),
                "kind": Kind::Budget.name(),
                "name": budget.meta.name,
                "uid": budget.meta.uid,
                "controller": true,
            }],
        },
        "spec": {
            "nodeName": node.meta.name,
            "tolerations": tolerations(inputs, node),
            "automountServiceAccountToken": false,
            "enableServiceLinks": false,
            "terminationGracePeriodSeconds": 1,
            "imagePullSecrets": Vec::from_iter(secrets),
            "securityContext": {"runAsNonRoot": true, "seccompProfile": {"type": "RuntimeDefault"}},
            "containers": [{
                "name": "holder",
                "image": settings.mover_image,
                "args": ["holder"],
                "resources": least_resources(world, &Text::from(&settings.namespace)),
                "securityContext": {
                    "allowPrivilegeEscalation": false,
                    "readOnlyRootFilesystem": true,
                    "capabilities": {"drop": ["ALL"]},
                },
            }],
        },
    });
    create(settings, Kind::Pod, &name.unwrap_or_default(), manifest)
}

/// Only NoExecute taints matter to a pod that names its node. A drainer ignores a pod that tolerates its taint.
fn tolerations(inputs: Inputs, node: &Node) -> Vec<Value> {
    let present = (node.taints.iter())
        .filter(|taint| taint.effect == NO_EXECUTE)
        .map(|taint| &*taint.key);
    let keys = BTreeSet::from_iter(present.chain([
        "node.kubernetes.io/not-ready",
        "node.kubernetes.io/unreachable",
    ]));
    (keys
        .into_iter()
        .filter(|key| !is_retire_taint(inputs.world, key)))
    .map(|key| json!({"key": key, "operator": "Exists", "effect": NO_EXECUTE}))
    .collect()
}
