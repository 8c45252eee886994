//! The user and groups that a mover runs as, derived from the workload's pod.

use serde_json::{Value, json};

use super::Source;
use reseat_api::mover::End;

/// The user of reseat's own image.
const NOBODY: u64 = 65532;
/// All of these are in the baseline profile.
const TO_WRITE: [&str; 6] = [
    "CHOWN",
    "DAC_OVERRIDE",
    "FOWNER",
    "FSETID",
    "SETFCAP",
    "MKNOD",
];
const TO_READ: [&str; 1] = ["DAC_OVERRIDE"];

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

/// The first container that uses one of the claims, or else the first.
fn user_of<'a>(pod: &'a Value, sources: &[Source]) -> &'a Value {
    let spec = &pod["spec"];
    let is_moved = |mount: &Value| {
        let mut volumes = items(&spec["volumes"]).filter(|volume| volume["name"] == mount["name"]);
        volumes.any(|volume| {
            (sources.iter())
                .any(|source| volume["persistentVolumeClaim"]["claimName"] == *source.claim)
        })
    };
    let uses_one = |container: &&Value| {
        items(&container["volumeMounts"])
            .chain(items(&container["volumeDevices"]))
            .any(is_moved)
    };
    let mut containers = items(&spec["containers"]).chain(items(&spec["initContainers"]));
    containers.find(uses_one).unwrap_or(&spec["containers"][0])
}

fn setting<'a>(pod: &'a Value, container: &'a Value, field: &str) -> &'a Value {
    match &container["securityContext"][field] {
        Value::Null => &pod["spec"]["securityContext"][field],
        own => own,
    }
}

/// A user or group that only the image sets is known only if the kubelet reports it.
fn id(pod: &Value, container: &Value, field: &str, reported: &str) -> Option<u64> {
    setting(pod, container, field).as_u64().or_else(|| {
        let status = items(&pod["status"]["containerStatuses"])
            .find(|status| status["name"] == container["name"])?;
        status["user"]["linux"][reported].as_u64()
    })
}

/// Whether any of its containers may run as root.
pub fn is_root(pod: &Value) -> bool {
    let spec = &pod["spec"];
    items(&spec["containers"])
        .chain(items(&spec["initContainers"]))
        .any(|container| {
            id(pod, container, "runAsUser", "uid")
                .map_or(setting(pod, container, "runAsNonRoot") != true, |uid| {
                    uid == 0
                })
        })
}

/// An NFS server usually maps root to nobody.
pub fn can_root_access(pod: &Value, sources: &[Source]) -> bool {
    let mut volumes = sources.iter().filter_map(|source| source.volume);
    is_root(pod) || !volumes.any(|volume| volume.is_exported())
}

/// Whether a sender can mount the pod's volumes without locking it out, where SELinux is enforced. If
/// the pod states no level, the runtime picks one for each pod, and relabels the volumes with it.
pub fn keeps_selinux_label(pod: &Value, sources: &[Source]) -> bool {
    let container = user_of(pod, sources);
    let options = setting(pod, container, "seLinuxOptions");
    options["level"].is_string()
        || options["type"] == "spc_t"
        || container["securityContext"]["privileged"] == true
}

/// The pod's and the container's `securityContext`.
pub fn contexts(pod: &Value, sources: &[Source], end: End, as_root: bool) -> (Value, Value) {
    let (container, of_pod) = (user_of(pod, sources), &pod["spec"]["securityContext"]);
    let user = id(pod, container, "runAsUser", "uid").filter(|uid| *uid != 0);
    // With fsGroup on the sender, the kubelet would change the owners of the live volume.
    let fs_group = Some(&of_pod["fsGroup"]).filter(|group| !group.is_null());
    let groups: Vec<&Value> = items(&of_pod["supplementalGroups"])
        .chain(fs_group)
        .collect();
    let fs_group = fs_group.filter(|_| end == End::Receiver && !as_root);
    let capabilities = match end {
        End::Sender => &TO_READ[..],
        End::Receiver => &TO_WRITE[..],
    };
    let of_pod = json!({
        "runAsNonRoot": !as_root,
        "runAsUser": if as_root { 0 } else { user.unwrap_or(NOBODY) },
        "runAsGroup": id(pod, container, "runAsGroup", "gid").filter(|_| !as_root).unwrap_or(0),
        "supplementalGroups": groups,
        "fsGroup": fs_group,
        // Also for an fsGroup that admission adds, as on OpenShift, where the workload has the same one.
        "fsGroupChangePolicy": "OnRootMismatch",
        // Another level would relabel the volume, and lock the workload out.
        "seLinuxOptions": setting(pod, container, "seLinuxOptions"),
        "seLinuxChangePolicy": of_pod["seLinuxChangePolicy"],
        "seccompProfile": {"type": "RuntimeDefault"},
    });
    let of_container = json!({
        "allowPrivilegeEscalation": false,
        "readOnlyRootFilesystem": true,
        "capabilities": {"drop": ["ALL"], "add": as_root.then_some(capabilities)},
    });
    (of_pod, of_container)
}
