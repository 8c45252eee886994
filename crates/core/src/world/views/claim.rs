//! The view of a PersistentVolumeClaim.

use serde::Deserialize;

use super::Meta;
use super::quantity::Storage;
use crate::world::Text;
use reseat_api::{Selector, keys};

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(from = "Wire")]
pub struct Claim {
    pub meta: Meta,
    pub request: VolumeRequest,
    /// `spec.volumeName`. The PVC is bound only if that PV's `claimRef` points back at it.
    pub volume: Option<Text>,
}

impl Claim {
    /// Whether it is terminating, and only reseat's finalizer is left.
    pub fn is_only_held(&self) -> bool {
        self.meta.deleting && *self.meta.finalizers == [keys::HAND_OVER]
    }
}

/// The storage that a PVC or a volumeClaimTemplate requests.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct VolumeRequest {
    /// None means the default class. An empty name means no class.
    pub class: Option<Text>,
    pub bytes: u64,
    pub modes: Modes,
    pub block: bool,
    pub selector: Option<Box<Selector>>,
    pub attributes_class: Option<Text>,
    /// The data source, such as `VolumeSnapshot seed`.
    pub source: Option<Text>,
}

impl VolumeRequest {
    /// Empty if it names no class.
    pub fn class_name(&self) -> &str {
        self.class.as_deref().unwrap_or_default()
    }
}

/// A set of access modes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[serde(from = "Vec<String>")]
pub struct Modes(u8);

impl Modes {
    const NAMES: [&str; 4] = [
        "ReadWriteOnce",
        "ReadWriteOncePod",
        "ReadOnlyMany",
        "ReadWriteMany",
    ];

    pub fn is_single_writer(self) -> bool {
        self.0 != 0 && self.0 & !0b11 == 0
    }

    /// ReadWriteOncePod: Kubernetes lets no second pod mount it.
    pub fn is_single_pod(self) -> bool {
        self.0 & 0b10 != 0
    }

    pub fn names(self) -> Vec<&'static str> {
        let names = Self::NAMES.into_iter().enumerate();
        names
            .filter_map(|(bit, name)| (self.0 & 1 << bit != 0).then_some(name))
            .collect()
    }

    pub fn include(self, wanted: Self) -> bool {
        self.0 & wanted.0 == wanted.0
    }
}

impl From<Vec<String>> for Modes {
    fn from(modes: Vec<String>) -> Self {
        let bit = |mode: &String| Self::NAMES.iter().position(|name| name == mode);
        Self((modes.iter()).fold(0, |set, mode| set | 1 << bit(mode).unwrap_or(7)))
    }
}

#[derive(Deserialize)]
struct Wire {
    #[serde(default)]
    metadata: Meta,
    #[serde(default)]
    spec: Spec,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Spec {
    storage_class_name: Option<Text>,
    access_modes: Modes,
    volume_mode: Text,
    volume_name: Option<Text>,
    resources: Resources,
    selector: Option<Box<Selector>>,
    volume_attributes_class_name: Option<Text>,
    data_source: Option<Source>,
    data_source_ref: Option<Source>,
}

#[derive(Deserialize)]
struct Source {
    kind: Text,
    name: Text,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Resources {
    requests: Storage,
}

impl From<Wire> for Claim {
    fn from(Wire { metadata, spec }: Wire) -> Self {
        let legacy_class = metadata.annotations.get(keys::LEGACY_CLASS);
        Self {
            request: VolumeRequest {
                class: legacy_class.map(Text::from).or(spec.storage_class_name),
                bytes: spec.resources.requests.storage,
                modes: spec.access_modes,
                block: spec.volume_mode == "Block",
                selector: spec.selector,
                attributes_class: spec
                    .volume_attributes_class_name
                    .filter(|name| !name.is_empty()),
                source: (spec.data_source_ref.or(spec.data_source))
                    .map(|source| Text::from(&format!("{} {}", source.kind, source.name))),
            },
            meta: metadata,
            volume: spec.volume_name.filter(|name| !name.is_empty()),
        }
    }
}
