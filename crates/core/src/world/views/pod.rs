//! The view of a pod.

use std::borrow::Cow;
use std::net::IpAddr;

use jiff::Timestamp;
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;

use super::condition::Condition;
use super::container::{ContainerFault, ContainerStatus};
use super::{Claim, Meta, Placement};
use crate::world::{Pairs, Text};
use reseat_api::keys;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Pod {
    pub meta: Meta,
    pub node: Option<Text>,
    pub phase: PodPhase,
    /// When it became Ready. None if it is not Ready.
    pub ready_since: Option<Timestamp>,
    /// Whether it is Ready apart from its readiness gates.
    pub containers_ready: bool,
    pub ip: Option<IpAddr>,
    pub host_network: bool,
    /// Whether its spec has the traffic gate.
    pub gated: bool,
    /// The gate's condition, once one has been written.
    pub gate_open: Option<bool>,
    /// The PVCs in `spec.volumes`, without ephemeral ones, which are deleted with the pod.
    pub claims: Box<[Text]>,
    /// The templates of its ephemeral PVCs, each with the name of its volume.
    pub ephemeral: Box<[Claim]>,
    /// For each claim, the image repository of the first container that mounts it.
    pub repositories: Pairs,
    /// Its containers and then its sidecars, each with its restart count.
    pub restarts: Box<[(Text, u32)]>,
    pub placement: Placement,
    /// The scheduler's message, while the pod is unschedulable.
    pub unschedulable: Option<Text>,
    /// The first container that cannot start, or keeps crashing.
    pub fault: Option<Box<ContainerFault>>,
    /// How a mover pod terminated.
    pub exit: Option<Text>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
pub enum PodPhase {
    #[default]
    Pending,
    Running,
    Succeeded,
    Failed,
    #[serde(other)]
    Unknown,
}

impl Pod {
    pub fn is_ready(&self) -> bool {
        self.ready_since.is_some() && !self.meta.deleting
    }

    pub fn is_finished(&self) -> bool {
        matches!(self.phase, PodPhase::Succeeded | PodPhase::Failed)
    }

    /// It has not finished, and is not one of reseat's movers.
    pub fn is_live(&self) -> bool {
        !self.is_finished() && self.meta.mover_of().is_none()
    }

    /// Whether its volumes are mounted. It gets its address after that, also if an init container then fails.
    pub fn has_mounted(&self) -> bool {
        self.is_live() && (self.phase == PodPhase::Running || self.ip.is_some())
    }

    pub fn is_gate_closed(&self) -> bool {
        self.gated && self.gate_open == Some(false)
    }

    /// Whether the traffic gate keeps it from being Ready, because it is closed or not yet set.
    pub fn is_gated_out(&self) -> bool {
        self.gated && self.gate_open != Some(true)
    }

    pub fn mounts(&self, claim: &str) -> bool {
        self.claims.iter().any(|name| name == claim)
    }

    /// Its finalizers that ask reseat to wait.
    pub fn holds(&self) -> impl Iterator<Item = &str> {
        let finalizers = self.meta.finalizers.iter().map(|name| &**name);
        finalizers.filter(|name| name.starts_with(keys::HOLD_PREFIX))
    }
}

#[derive(Deserialize)]
struct Wire<'a> {
    metadata: Meta,
    #[serde(default, borrow)]
    spec: Spec<'a>,
    #[serde(default, borrow)]
    status: Status<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Spec<'a> {
    node_name: Option<Text>,
    host_network: bool,
    os: Os,
    readiness_gates: Vec<Gate>,
    #[serde(borrow)]
    volumes: Vec<Source<'a>>,
    containers: Vec<Container<'a>>,
    init_containers: Vec<Container<'a>>,
    node_selector: Option<&'a RawValue>,
    affinity: Option<&'a RawValue>,
    tolerations: Option<&'a RawValue>,
    topology_spread_constraints: Option<&'a RawValue>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Gate {
    condition_type: Text,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Source<'a> {
    #[serde(default)]
    name: &'a str,
    persistent_volume_claim: Option<ClaimSource>,
    ephemeral: Option<Ephemeral>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Ephemeral {
    volume_claim_template: Claim,
}

#[derive(Default, Deserialize)]
struct Os {
    name: Text,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ClaimSource {
    claim_name: Text,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Container<'a> {
    name: Text,
    restart_policy: Option<Text>,
    #[serde(borrow)]
    image: Cow<'a, str>,
    volume_mounts: Vec<Mount<'a>>,
    volume_devices: Vec<Mount<'a>>,
}

#[derive(Deserialize)]
struct Mount<'a> {
    name: &'a str,
}

impl Spec<'_> {
    fn restarts(&self, status: &Status) -> Box<[(Text, u32)]> {
        let sidecars = (self.init_containers.iter()).filter(|init| init.restart_policy.is_some());
        let count = |name: &Text| {
            let mut reported =
                (status.container_statuses.iter()).chain(&status.init_container_statuses);
            (reported.find(|container| container.name == *name))
                .map_or(0, |container| container.restart_count)
        };
        (self.containers.iter().chain(sidecars))
            .map(|container| (container.name.clone(), count(&container.name)))
            .collect()
    }

    /// Without the affinity that the webhook has added, which the next pod will not have.
    fn placement(&self, meta: &Meta) -> Placement {
        let own_affinity = meta.annotations.get(keys::AFFINITY_BEFORE);
        let mut placement = Placement::new(
            self.node_selector.map(RawValue::get),
            own_affinity.or(self.affinity.map(RawValue::get)),
            self.tolerations.map(RawValue::get),
            self.topology_spread_constraints.map(RawValue::get),
        );
        let is_template = meta.uid.is_empty();
        placement.node_name = (self.node_name.clone())
            .filter(|name| !name.is_empty() && (is_template || meta.names_its_node));
        placement.is_windows = self.os.name == "windows"
            || (placement.node_selector().get(keys::OS)).is_some_and(|os| os == "windows");
        placement
    }

    fn ephemeral(&self) -> Box<[Claim]> {
        let templates = self.volumes.iter().filter_map(|volume| {
            let mut template = volume.ephemeral.as_ref()?.volume_claim_template.clone();
            template.meta.name = volume.name.into();
            Some(template)
        });
        templates.collect()
    }

    fn repositories(&self) -> Pairs {
        let pairs = self.volumes.iter().filter_map(|volume| {
            let claim = &volume.persistent_volume_claim.as_ref()?.claim_name;
            let user = (self.containers.iter().chain(&self.init_containers)).find(|container| {
                let mut mounts = container
                    .volume_mounts
                    .iter()
                    .chain(&container.volume_devices);
                mounts.any(|mount| mount.name == volume.name)
            })?;
            Some((&**claim, repository(&user.image)))
        });
        pairs.collect()
    }
}

/// An image without its tag, its digest and the parts that Docker Hub implies.
fn repository(image: &str) -> &str {
    let image = image.split_once('@').map_or(image, |(name, _)| name);
    // A colon before a slash is a registry's port.
    let tagged = image.rsplit_once(':').filter(|(_, tag)| !tag.contains('/'));
    let name = tagged.map_or(image, |(name, _)| name);
    let name = name.strip_prefix("docker.io/").unwrap_or(name);
    name.strip_prefix("library/").unwrap_or(name)
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Status<'a> {
    phase: PodPhase,
    #[serde(rename = "podIP")]
    pod_ip: Option<&'a str>,
    message: Option<Text>,
    conditions: Vec<Condition>,
    init_container_statuses: Vec<ContainerStatus>,
    container_statuses: Vec<ContainerStatus>,
}

impl<'de> Deserialize<'de> for Pod {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let Wire {
            metadata,
            spec,
            status,
        } = Wire::deserialize(deserializer)?;
        let condition = |kind: &str| status.conditions.iter().find(|c| c.kind == kind);
        let ready = condition("Ready").filter(|c| c.status == "True");
        let unscheduled = condition("PodScheduled").filter(|c| c.status == "False");
        let (repositories, restarts) = (spec.repositories(), spec.restarts(&status));
        let (placement, ephemeral) = (spec.placement(&metadata), spec.ephemeral());
        let sources = spec.volumes.into_iter();
        let mut claims: Vec<Text> = sources
            .filter_map(|source| Some(source.persistent_volume_claim?.claim_name))
            .collect();
        claims.sort();
        claims.dedup();
        let exit = metadata.labels.get(keys::MOVER).and_then(|_| {
            (status.message.clone()).or_else(|| status.container_statuses.first()?.exit())
        });
        Ok(Self {
            exit,
            meta: metadata,
            node: spec.node_name,
            phase: status.phase,
            ready_since: ready.map(|c| c.last_transition_time.unwrap_or_default()),
            containers_ready: condition("ContainersReady").is_some_and(|c| c.status == "True"),
            ip: status.pod_ip.and_then(|ip| ip.parse().ok()),
            host_network: spec.host_network,
            gated: (spec.readiness_gates.iter()).any(|gate| gate.condition_type == keys::GATE),
            gate_open: condition(keys::GATE).map(|c| c.status == "True"),
            claims: claims.into(),
            repositories,
            restarts,
            ephemeral,
            placement,
            unschedulable: unscheduled.and_then(|c| c.message.as_ref().map(Text::from)),
            fault: (status
                .init_container_statuses
                .iter()
                .chain(&status.container_statuses))
            .find_map(ContainerStatus::fault)
            .map(Box::new),
        })
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_repository_is_the_same_across_versions() {
        for (image, expected) in [
            ("postgres:18", "postgres"),
            ("docker.io/library/postgres@sha256:0a", "postgres"),
            ("docker.io/bitnami/valkey:9@sha256:0a", "bitnami/valkey"),
            ("registry.example:5000/db", "registry.example:5000/db"),
            ("registry.example:5000/db:2", "registry.example:5000/db"),
        ] {
            assert_eq!(repository(image), expected);
        }
    }

    #[test]
    fn a_pvc_maps_to_the_image_of_the_first_container_that_mounts_it() {
        let volume = |name| json!({"name": name, "persistentVolumeClaim": {"claimName": name}});
        let pod = json!({"metadata": {}, "spec": {
            "initContainers": [{"image": "chown", "volumeMounts": [{"name": "data"}]}],
            "containers": [
                {"image": "proxy"},
                {"image": "db:1", "volumeMounts": [{"name": "data"}], "volumeDevices": [{"name": "wal"}]},
            ],
            "volumes": [volume("data"), volume("wal"), volume("unused")],
        }});
        let pod: Pod = serde_json::from_str(&pod.to_string()).unwrap();
        let found: Vec<_> = pod.repositories.iter().collect();
        assert_eq!(found, [("data", "db"), ("wal", "db")]);
    }
}
