//! The view of a PersistentVolume.

use jiff::Timestamp;
use k8s_openapi::api::core::v1::NodeSelector;
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;

use super::claim::Modes;
use super::location::{Csi, Location, Nfs, Site};
use super::quantity::Storage;
use super::{Claim, Host, Meta, Node, selects};
use crate::world::Text;
use reseat_api::keys;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Volume {
    pub meta: Meta,
    pub class: Text,
    pub reclaim_policy: Text,
    pub claim_ref: Option<ClaimRef>,
    /// It lags behind the spec: a PV that was bound again can still be Released.
    pub phase: VolumePhase,
    /// Kubernetes records it from 1.29 on.
    pub phase_since: Option<Timestamp>,
    pub bytes: u64,
    pub modes: Modes,
    pub block: bool,
    pub attributes_class: Option<Text>,
    /// The required node affinity, as JSON.
    pub affinity: Option<Text>,
    /// The single node that the affinity selects, if any. `World` also applies the class's node key.
    pub host: Option<Host>,
    /// The path of a `local` or `hostPath` volume.
    pub path: Option<Text>,
    pub is_host_path: bool,
    /// The location of a CSI or NFS volume.
    pub remote: Option<Location>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct ClaimRef {
    pub namespace: Text,
    pub name: Text,
    /// Without a UID, the reference reserves the PV for any PVC with that name.
    pub uid: Option<Text>,
}

impl ClaimRef {
    pub fn new(namespace: &str, name: &str, uid: Option<&str>) -> Self {
        Self {
            namespace: namespace.into(),
            name: name.into(),
            uid: uid.map(Text::from),
        }
    }
}

impl std::fmt::Display for ClaimRef {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "{}/{}", self.namespace, self.name)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
pub enum VolumePhase {
    Available,
    Bound,
    Released,
    Failed,
    #[default]
    #[serde(other)]
    Pending,
}

impl Volume {
    pub fn is_retained(&self) -> bool {
        self.reclaim_policy == "Retain"
    }

    /// Whether its phase says that its PVC is gone.
    pub fn is_released(&self) -> bool {
        matches!(self.phase, VolumePhase::Released | VolumePhase::Failed)
    }

    /// None for volume types whose location reseat cannot determine.
    pub fn location(&self) -> Option<Location> {
        let Some(path) = &self.path else {
            return self.remote.clone();
        };
        let host = self.host.as_ref().map(|host| host.value.clone());
        Some(Location::new(host.map_or(Site::AnyHost, Site::Host), path))
    }

    /// Its CSI driver, unless that is one for NFS or SMB.
    pub fn driver(&self) -> Option<&str> {
        match &self.remote.as_ref()?.site {
            Site::Driver(name) => Some(name),
            _ => None,
        }
    }

    /// Whether it is on an NFS or SMB server.
    pub fn is_exported(&self) -> bool {
        (self.remote.as_ref()).is_some_and(|place| matches!(place.site, Site::Server(_)))
    }

    /// The UID of the PVC that it is or was last bound to.
    pub fn claim_uid(&self) -> Option<&str> {
        self.claim_ref.as_ref()?.uid.as_deref()
    }

    pub fn is_bound_to(&self, claim: &Claim) -> bool {
        self.names(&claim.meta.namespace, &claim.meta.name)
            && self.claim_uid() == Some(&claim.meta.uid)
    }

    /// Whether its `claimRef` has this namespace and name, whatever the UID.
    pub fn names(&self, namespace: &str, claim: &str) -> bool {
        (self.claim_ref.as_ref()).is_some_and(|r| r.namespace == namespace && r.name == claim)
    }

    /// The single value that its node affinity allows for a label whose key satisfies `is_key`.
    pub fn tied_by(&self, is_key: impl Fn(&str) -> bool) -> Option<Host> {
        Host::by(
            &serde_json::from_str(self.affinity.as_deref()?).ok()?,
            is_key,
        )
    }

    /// Whether its node affinity uses only labels whose key satisfies `is_key`.
    pub fn has_affinity_for(&self, is_key: impl Fn(&str) -> bool) -> bool {
        let selector = (self.affinity.as_deref())
            .and_then(|json| serde_json::from_str::<NodeSelector>(json).ok());
        selector.is_some_and(|selector| {
            selector.node_selector_terms.iter().all(|term| {
                let labels = term.match_expressions.iter().flatten();
                (labels.chain(term.match_fields.iter().flatten())).all(|rule| is_key(&rule.key))
            })
        })
    }

    /// A copy with `host` derived from the class's node key. None if `host` does not change.
    pub fn with_node_key(&self, key: Option<&str>) -> Option<Self> {
        if self.host.as_ref().is_some_and(Host::has_well_known_label) {
            return None;
        }
        let host = key.and_then(|key| self.tied_by(|label| label == key));
        (host != self.host).then(|| Self {
            host,
            ..self.clone()
        })
    }

    pub fn is_reachable_from(&self, node: &Node) -> bool {
        if let Some(host) = &self.host {
            return host.is(node);
        }
        self.affinity
            .as_deref()
            .is_none_or(|json| serde_json::from_str(json).is_ok_and(|terms| selects(&terms, node)))
    }
}

#[derive(Deserialize)]
struct Wire<'a> {
    metadata: Meta,
    #[serde(default, borrow)]
    spec: Spec<'a>,
    #[serde(default)]
    status: Status,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Spec<'a> {
    storage_class_name: Text,
    persistent_volume_reclaim_policy: Text,
    claim_ref: Option<ClaimRef>,
    capacity: Storage,
    access_modes: Modes,
    volume_mode: Text,
    volume_attributes_class_name: Option<Text>,
    #[serde(borrow)]
    node_affinity: Affinity<'a>,
    local: Option<Path>,
    host_path: Option<Path>,
    nfs: Option<Nfs>,
    csi: Option<Csi>,
}

#[derive(Default, Deserialize)]
struct Affinity<'a> {
    #[serde(borrow)]
    required: Option<&'a RawValue>,
}

#[derive(Deserialize)]
struct Path {
    path: Text,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Status {
    phase: VolumePhase,
    last_phase_transition_time: Option<Timestamp>,
}

impl<'de> Deserialize<'de> for Volume {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let Wire {
            metadata,
            spec,
            status,
        } = Wire::deserialize(deserializer)?;
        let affinity = spec.node_affinity.required.map(RawValue::get);
        let terms = affinity.map(serde_json::from_str::<NodeSelector>);
        let terms = terms.transpose().map_err(serde::de::Error::custom)?;
        let legacy_class = metadata.annotations.get(keys::LEGACY_CLASS);
        Ok(Self {
            class: legacy_class.map_or(spec.storage_class_name, Text::from),
            meta: metadata,
            reclaim_policy: spec.persistent_volume_reclaim_policy,
            claim_ref: spec.claim_ref.map(|claim| ClaimRef {
                uid: claim.uid.filter(|uid| !uid.is_empty()),
                ..claim
            }),
            phase: status.phase,
            phase_since: status.last_phase_transition_time,
            remote: (spec.csi.as_ref().map(Csi::location)).or(spec.nfs.as_ref().map(Nfs::location)),
            bytes: spec.capacity.storage.bytes,
            modes: spec.access_modes,
            block: spec.volume_mode == "Block",
            attributes_class: spec.volume_attributes_class_name,
            affinity: affinity.map(Text::from),
            host: terms.as_ref().and_then(Host::of),
            is_host_path: spec.host_path.is_some(),
            path: spec.local.or(spec.host_path).map(|source| source.path),
        })
    }
}
