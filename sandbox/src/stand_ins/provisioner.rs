//! What a CSI provisioner does.
//!
//! It serves the classes that name [`PROVISIONER`]. Their parameter `topology` ties a volume to one
//! host (`node`), to one zone (`zone`) or to nothing. A volume gets its class's labels and reclaim
//! policy, and is deleted once it is Released with the policy Delete. With the parameter
//! `pathPattern` it is an NFS folder, in whose name `${.PVC.name}` stands for the claim's, and
//! `${.PVC.annotations.KEY}` for an annotation. With `nodeResizeError`, an expansion fails at its second step.

use serde_json::{Value, json};

use super::disks::{Disks, bytes};
use super::ready_node;
use crate::client::kinds::{CLASS, NODE, VOLUME};
use crate::client::{Api, ApiError, Object, World};

pub const PROVISIONER: &str = "disk.sandbox.test";
pub const HOSTNAME: &str = "kubernetes.io/hostname";
pub const ZONE: &str = "topology.kubernetes.io/zone";

const PROVISIONED_BY: &str = "pv.kubernetes.io/provisioned-by";

pub(super) fn provision(api: &Api, world: &World, claim: &Value) -> Result<(), ApiError> {
    // The controller manager asks only once no existing volume fits and, for a class that waits
    // for its first consumer, the scheduler has picked a node.
    let asked = claim.annotation("volume.kubernetes.io/storage-provisioner") == Some(PROVISIONER);
    if !asked || !claim.volume().is_empty() || claim.is_terminating() {
        return Ok(());
    }
    match volume_for(world, claim) {
        Some(volume) if world.at(&volume.path()).is_none() => api.create(&volume).map(drop),
        _ => Ok(()),
    }
}

/// What the resizer and then the kubelet do for a claim that asks for more. The API server has checked its class.
pub(super) fn resize(api: &Api, world: &World, claim: &Value) -> Result<(), ApiError> {
    let wanted = &claim["spec"]["resources"]["requests"];
    let is_outgrown = |capacity: &Value| {
        bytes(capacity.text("/storage")).ok() < bytes(wanted.text("/storage")).ok()
    };
    let volume = (world.at(&VOLUME.path("", claim.volume()))).filter(|pv| {
        pv.annotation(PROVISIONED_BY) == Some(PROVISIONER) && claim.phase() == "Bound"
    });
    let Some(volume) = volume.filter(|_| is_outgrown(&claim["status"]["capacity"])) else {
        return Ok(());
    };
    if is_outgrown(&volume["spec"]["capacity"]) {
        api.patch(&volume.path(), &json!({"spec": {"capacity": wanted}}))?;
    }
    let class = class_of(world, claim);
    let status = match class.map_or("", |class| class.text("/parameters/nodeResizeError")) {
        "" => json!({"capacity": wanted, "conditions": null}),
        _ if claim.is("NodeResizeError") => return Ok(()),
        error => {
            json!({"conditions": [{"type": "NodeResizeError", "status": "True", "message": error}]})
        }
    };
    let seen = json!({"resourceVersion": claim["metadata"]["resourceVersion"]});
    let patch = json!({"metadata": seen, "status": status});
    api.patch(&format!("{}/status", claim.path()), &patch)
        .map(drop)
}

pub(super) fn reclaim(api: &Api, disks: &Disks, volume: &Value) -> Result<(), ApiError> {
    if volume.annotation(PROVISIONED_BY) == Some(PROVISIONER)
        && volume.phase() == "Released"
        && volume.text("/spec/persistentVolumeReclaimPolicy") == "Delete"
        && !volume.is_terminating()
    {
        let seen = json!({"resourceVersion": volume["metadata"]["resourceVersion"]});
        api.delete_with(&volume.path(), json!({"preconditions": seen}))?;
        disks.remove(volume);
    }
    Ok(())
}

fn class_of<'a>(world: &'a World, claim: &Value) -> Option<&'a Value> {
    let legacy = claim.annotation("volume.beta.kubernetes.io/storage-class");
    world.at(&CLASS.path("", legacy.unwrap_or(claim.text("/spec/storageClassName"))))
}

/// None while the class or a working node is missing.
fn volume_for(world: &World, claim: &Value) -> Option<Value> {
    let class = class_of(world, claim)?;
    let affinity = match class.text("/parameters/topology") {
        "node" => affinity(world, class, claim, HOSTNAME)?,
        "zone" => affinity(world, class, claim, ZONE)?,
        _ => Value::Null,
    };
    let name = format!("pvc-{}", claim.uid());
    let source = match class.text("/parameters/pathPattern") {
        "" => json!({"csi": {"driver": PROVISIONER, "volumeHandle": name}}),
        pattern => {
            let mut folder = pattern.replace("${.PVC.name}", claim.name());
            for (key, value) in claim["metadata"]["annotations"]
                .as_object()
                .into_iter()
                .flatten()
            {
                folder = folder.replace(&format!("${{.PVC.annotations.{key}}}"), value.text(""));
            }
            json!({"nfs": {"server": "filer.invalid", "path": format!("/{}/{folder}", class.name())}})
        }
    };
    let volume = json!({
        "apiVersion": "v1",
        "kind": "PersistentVolume",
        "metadata": {
            "name": name,
            "labels": class["metadata"]["labels"],
            "annotations": {PROVISIONED_BY: PROVISIONER},
        },
        "spec": {
            "storageClassName": class.name(),
            "persistentVolumeReclaimPolicy": class["reclaimPolicy"],
            "capacity": claim["spec"]["resources"]["requests"],
            "accessModes": claim["spec"]["accessModes"],
            "volumeMode": claim["spec"]["volumeMode"],
            "nodeAffinity": affinity,
            "claimRef": {
                "apiVersion": "v1", "kind": "PersistentVolumeClaim",
                "namespace": claim.namespace(), "name": claim.name(), "uid": claim.uid(),
            },
        },
    });
    Some(volume.with_spec(source))
}

fn affinity(world: &World, class: &Value, claim: &Value, key: &str) -> Option<Value> {
    let node = match claim.annotation("volume.kubernetes.io/selected-node") {
        Some(name) => ready_node(world, name)?,
        None if class["volumeBindingMode"] != "Immediate" => return None,
        None => (world.all(NODE)).find(|node| node.is("Ready") && shares_labels(class, node))?,
    };
    let term = json!({"key": key, "operator": "In", "values": [node.label(key)?]});
    Some(json!({"required": {"nodeSelectorTerms": [{"matchExpressions": [term]}]}}))
}

fn shares_labels(class: &Value, node: &Value) -> bool {
    let mut labels = class["metadata"]["labels"]
        .as_object()
        .into_iter()
        .flatten();
    labels.all(|(key, value)| node.label(key) == value.as_str())
}
