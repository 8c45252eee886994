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
    /// Of its parameters, only those that name a volume's folder.
    #[serde(default, rename = "parameters", deserialize_with = "folder_patterns")]
    pub folder_patterns: Pairs,
    #[serde(default, rename = "allowedTopologies")]
    pub allowed_topologies: Vec<TopologySelectorTerm>,
    #[serde(default, rename = "allowVolumeExpansion")]
    pub allows_expansion: bool,
}

/// `pathPattern` is local-path's and nfs-subdir's; `subDir` the NFS and SMB drivers'.
fn folder_patterns<'de, D: serde::Deserializer<'de>>(from: D) -> Result<Pairs, D::Error> {
    Pairs::deserialize_only(from, |key| {
        ["pathPattern", "subDir"]
            .iter()
            .any(|it| it.eq_ignore_ascii_case(key))
    })
}

impl Class {
    /// The parameter, with its value, that gives two claims of one name the same folder.
    pub fn shared_folder_pattern(&self) -> Option<(&str, &str)> {
        const UNIQUE: [&str; 3] = [".pvname", "pv.metadata.name", "pvc.uid"];
        self.folder_patterns.iter().find(|(_, pattern)| {
            let pattern = pattern.to_ascii_lowercase();
            !pattern.is_empty() && !UNIQUE.iter().any(|word| pattern.contains(word))
        })
    }

    /// Whether its volumes are made by an administrator, so that there may be none left.
    pub fn is_static(&self) -> bool {
        self.provisioner == "kubernetes.io/no-provisioner"
    }

    /// The node label that an administrator has said names a volume's one node. A zone's is passed over.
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
