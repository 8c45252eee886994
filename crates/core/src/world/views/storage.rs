//! The views of a StorageClass and a VolumeAttachment.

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
    /// Only the parameters that determine the name of a PV's folder.
    #[serde(default, rename = "parameters", deserialize_with = "folder_patterns")]
    pub folder_patterns: Pairs,
    #[serde(default, rename = "allowedTopologies")]
    pub allowed_topologies: Vec<TopologySelectorTerm>,
    #[serde(default, rename = "allowVolumeExpansion")]
    pub allows_expansion: bool,
}

/// local-path and nfs-subdir use `pathPattern`. The NFS and SMB CSI drivers use `subDir`.
fn folder_patterns<'de, D: serde::Deserializer<'de>>(from: D) -> Result<Pairs, D::Error> {
    Pairs::deserialize_only(from, |key| {
        ["pathPattern", "subDir"]
            .iter()
            .any(|name| name.eq_ignore_ascii_case(key))
    })
}

impl Class {
    /// The parameter and value that would give two PVCs with the same name the same folder.
    pub fn shared_folder_pattern(&self) -> Option<(&str, &str)> {
        const UNIQUE: [&str; 3] = [".pvname", "pv.metadata.name", "pvc.uid"];
        self.folder_patterns.iter().find(|(_, pattern)| {
            let pattern = pattern.to_ascii_lowercase();
            !pattern.is_empty() && !UNIQUE.iter().any(|word| pattern.contains(word))
        })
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
}
