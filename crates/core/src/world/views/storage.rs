//! The views of a StorageClass, a VolumeAttachment and a CSINode.

use k8s_openapi::api::core::v1::TopologySelectorTerm;
use serde::Deserialize;

use super::{Meta, names_an_area};
use crate::world::{Pairs, Text};
use reseat_api::keys;

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
pub struct Class {
    #[serde(rename = "metadata")]
    pub meta: Meta,
    pub provisioner: Text,
    /// Only those that reseat reads.
    #[serde(default, deserialize_with = "parameters_we_read")]
    pub parameters: Pairs,
    #[serde(default, rename = "volumeBindingMode")]
    pub binding_mode: Text,
    #[serde(default, rename = "allowedTopologies")]
    pub allowed_topologies: Vec<TopologySelectorTerm>,
    #[serde(default, rename = "allowVolumeExpansion")]
    pub allows_expansion: bool,
}

fn parameters_we_read<'de, D: serde::Deserializer<'de>>(from: D) -> Result<Pairs, D::Error> {
    Pairs::deserialize_only(from, |key| {
        names_folder(key) || key.ends_with("-secret-name") || key == "shared"
    })
}

/// local-path and nfs-subdir use `pathPattern`. The NFS and SMB CSI drivers use `subDir`.
fn names_folder(parameter: &str) -> bool {
    (["pathPattern", "subDir"].iter()).any(|name| name.eq_ignore_ascii_case(parameter))
}

/// What a parameter can take from a PVC or its PV.
#[derive(Clone, Copy)]
pub enum Variable {
    /// The PV's name or the PVC's UID.
    Unique,
    ClaimName,
    ClaimLabel,
}

impl Variable {
    /// Each provisioner spells it in its own way, such as `${.PVC.name}` and `{{ .PVC.Name }}`.
    pub fn is_in(self, template: &str) -> bool {
        let template = template.to_ascii_lowercase().replace(".metadata.", ".");
        let words = template.split(|c: char| !c.is_ascii_alphanumeric() && c != '.');
        words
            .map(|word| word.trim_start_matches('.'))
            .any(|word| match self {
                Self::Unique => matches!(word, "pvname" | "pv.name" | "pvc.uid"),
                Self::ClaimName => word == "pvc.name",
                Self::ClaimLabel => word.starts_with("pvc.labels"),
            })
    }
}

impl Class {
    /// The parameter that determines the name of a PV's folder, and its value.
    pub fn folder_pattern(&self) -> Option<(&str, &str)> {
        (self.parameters.iter()).find(|(key, pattern)| names_folder(key) && !pattern.is_empty())
    }

    /// The parameter and value that would give two PVCs with the same name the same folder.
    pub fn shared_folder_pattern(&self) -> Option<(&str, &str)> {
        (self.folder_pattern()).filter(|(_, pattern)| !Variable::Unique.is_in(pattern))
    }

    /// The parameter and value that would give PVCs with different names the same folder.
    pub fn reused_folder_pattern(&self) -> Option<(&str, &str)> {
        (self.shared_folder_pattern()).filter(|(_, pattern)| !Variable::ClaimName.is_in(pattern))
    }

    /// Whether its driver chooses where a PV goes, without waiting for the scheduler.
    pub fn provisions_at_once(&self) -> bool {
        self.binding_mode == "Immediate" && !self.is_static()
    }

    pub fn refuses_second_mount(&self) -> bool {
        matches!(
            &*self.provisioner,
            "local.csi.openebs.io" | "zfs.csi.openebs.io"
        ) && self.parameters.get("shared") != Some("yes")
    }

    /// Whether its PVs are created by hand, so that they can run out.
    pub fn is_static(&self) -> bool {
        self.provisioner == "kubernetes.io/no-provisioner"
    }

    /// The node label that identifies a PV's node, from the class's annotation. Zone labels are ignored.
    pub fn node_key(&self) -> Option<&str> {
        (self.meta.annotations.get(keys::NODE_KEY)).filter(|key| !names_an_area(key))
    }

    pub fn is_default(&self) -> bool {
        self.meta.annotations.get(keys::DEFAULT_CLASS) == Some("true")
    }
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
pub struct Attachment {
    #[serde(rename = "metadata")]
    pub meta: Meta,
    pub spec: AttachmentSpec,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct AttachmentSpec {
    pub attacher: Text,
    pub node_name: Text,
    #[serde(default)]
    pub source: AttachmentSource,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
pub struct AttachmentSource {
    #[serde(default, rename = "persistentVolumeName")]
    pub volume: Text,
}

/// It has the name of its node.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
pub struct CsiNode {
    #[serde(rename = "metadata")]
    pub meta: Meta,
    #[serde(default)]
    spec: CsiNodeSpec,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
struct CsiNodeSpec {
    drivers: Option<Box<[Driver]>>,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
struct Driver {
    name: Text,
    allocatable: Option<Allocatable>,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
struct Allocatable {
    count: Option<usize>,
}

impl CsiNode {
    /// Each driver that limits its volumes on the node, with that limit.
    pub fn limits(&self) -> impl Iterator<Item = (&str, usize)> {
        (self.spec.drivers.iter().flatten())
            .filter_map(|driver| Some((&*driver.name, driver.allocatable?.count?)))
    }
}
