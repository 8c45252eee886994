//! The view of a node.

use serde::Deserialize;

use super::Meta;
use super::condition::Condition;
use crate::world::Text;
use reseat_api::keys;

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(from = "Wire")]
pub struct Node {
    pub meta: Meta,
    pub ready: bool,
    pub cordoned: bool,
    pub taints: Box<[Taint]>,
    /// The machine's `systemUUID`, which survives a reinstall, or else its `machineID`.
    pub machine_id: Text,
    /// Whether its operating system enforces SELinux by default. Kubernetes does not report the mode.
    pub has_selinux: bool,
}

/// Words in the `osImage` of such systems.
const WITH_SELINUX: [&str; 9] = [
    "AlmaLinux",
    "Bottlerocket",
    "CentOS",
    "CoreOS",
    "Fedora",
    "Linux Micro",
    "Oracle Linux",
    "Red Hat",
    "Rocky",
];

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct Taint {
    pub key: Text,
    pub value: Text,
    pub effect: Text,
}

impl Node {
    /// Identifies the machine as `MACHINE_ID/NODE_UID`. The UID is a fallback for an empty ID.
    pub fn machine(&self) -> String {
        format!("{}/{}", self.machine_id, self.meta.uid)
    }

    /// Whether `machine`, an earlier result of [`Self::machine`], identifies this node's machine.
    pub fn is_machine(&self, machine: &str) -> bool {
        match machine.rsplit_once('/') {
            Some((id, uid)) if id.is_empty() || self.machine_id.is_empty() => self.meta.uid == uid,
            Some((id, _)) => self.machine_id.eq_ignore_ascii_case(id),
            None => false,
        }
    }

    pub fn has_taint(&self, key: &str) -> bool {
        self.taints.iter().any(|taint| taint.key == key)
    }

    pub fn is_out_of_service(&self) -> bool {
        self.has_taint(keys::OUT_OF_SERVICE)
    }

    pub fn is_up(&self) -> bool {
        self.ready && !self.is_out_of_service()
    }

    pub fn has_retire_label(&self) -> bool {
        self.meta.labels.get(keys::RETIRE) == Some("true")
    }

    /// Cordoned and labelled for retirement.
    pub fn is_retired(&self) -> bool {
        self.cordoned && self.has_retire_label()
    }

    /// Whether a person has said that neither a taint nor a drain retires it.
    pub fn is_opted_out(&self) -> bool {
        self.meta.labels.get(keys::RETIRE) == Some("false")
    }

    /// Whether it is cordoned in a managed pool, where a drain usually ends with the machine's deletion.
    pub fn is_cordoned_in_managed_pool(&self) -> bool {
        let has = |key| self.meta.labels.has(key) || self.meta.annotations.has(key);
        self.cordoned && !self.is_opted_out() && keys::MANAGED_POOLS.into_iter().any(has)
    }
}

#[derive(Deserialize)]
struct Wire {
    metadata: Meta,
    #[serde(default)]
    spec: Spec,
    #[serde(default)]
    status: Status,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Spec {
    unschedulable: bool,
    taints: Vec<Taint>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Status {
    conditions: Vec<Condition>,
    node_info: NodeInfo,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct NodeInfo {
    #[serde(rename = "systemUUID")]
    system_uuid: Text,
    #[serde(rename = "machineID")]
    machine_id: Text,
    #[serde(rename = "osImage")]
    os_image: Text,
}

impl From<Wire> for Node {
    fn from(wire: Wire) -> Self {
        let mut conditions = wire.status.conditions.iter();
        let ids = [
            wire.status.node_info.system_uuid,
            wire.status.node_info.machine_id,
        ];
        Self {
            machine_id: ids
                .into_iter()
                .find(|id| !id.is_empty())
                .unwrap_or_default(),
            has_selinux: (WITH_SELINUX.iter())
                .any(|word| wire.status.node_info.os_image.contains(word)),
            meta: wire.metadata,
            ready: conditions.any(|c| c.kind == "Ready" && c.status == "True"),
            cordoned: wire.spec.unschedulable,
            taints: wire.spec.taints.into(),
        }
    }
}
