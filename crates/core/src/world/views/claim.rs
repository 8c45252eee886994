//! The view of a PersistentVolumeClaim.

use serde::Deserialize;

use super::Meta;
use super::condition::Condition;
use super::quantity::Storage;
use crate::world::{Kind, Text};
use reseat_api::{AccessMode, Selector, keys};

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(from = "Wire")]
pub struct Claim {
    pub meta: Meta,
    pub request: VolumeRequest,
    /// `spec.volumeName`. The PVC is bound only if that PV's `claimRef` points back at it.
    pub volume: Option<Text>,
    /// The requested size, as the PVC spells it.
    pub size: Text,
    pub status: ClaimStatus,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(from = "Status")]
pub struct ClaimStatus {
    /// A kubelet mounts the PVC only from then on.
    pub is_bound: bool,
    /// The size that a pod sees. After an expansion, it changes last.
    pub bytes: u64,
    /// Whether an expansion waits for a kubelet to grow the file system.
    pub awaits_node: bool,
    /// What the driver said when an expansion failed.
    pub resize_error: Option<Text>,
}

impl Claim {
    /// The PVC of an ephemeral volume is deleted with its pod.
    pub fn is_ephemeral(&self) -> bool {
        (self.meta.owner.as_ref()).is_some_and(|owner| owner.kind == Kind::Pod.name())
    }

    /// Whether it is terminating, and Kubernetes has found that no pod on a node uses it.
    pub fn is_unprotected(&self) -> bool {
        self.meta.deleting
            && !self
                .meta
                .finalizers
                .contains(&keys::CLAIM_PROTECTION.into())
    }

    /// The finalizers that are not known to be removed soon after its deletion.
    pub fn unknown_finalizers(&self) -> impl Iterator<Item = &str> {
        let known = [
            keys::CLAIM_PROTECTION,
            keys::HAND_OVER,
            "foregroundDeletion",
            "orphan",
        ];
        (self.meta.finalizers.iter().map(|name| &**name))
            .filter(move |name| !known.contains(name) && !keys::TOPOLVM_FINALIZERS.contains(name))
    }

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
    /// The data source, such as `VolumeSnapshot seed`. One in another namespace is `KIND NAMESPACE/NAME`.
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

impl From<AccessMode> for Modes {
    fn from(mode: AccessMode) -> Self {
        vec![format!("{mode:?}")].into()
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
    #[serde(default)]
    status: ClaimStatus,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Status {
    phase: Text,
    capacity: Storage,
    conditions: Vec<Condition>,
}

impl From<Status> for ClaimStatus {
    fn from(status: Status) -> Self {
        let condition = |kind: &str| {
            let mut conditions = status.conditions.iter();
            conditions.find(|condition| condition.kind == kind && condition.status == "True")
        };
        let error = condition("ControllerResizeError").or(condition("NodeResizeError"));
        Self {
            is_bound: status.phase == "Bound",
            bytes: status.capacity.storage.bytes,
            awaits_node: condition("FileSystemResizePending").is_some(),
            resize_error: error.map(|error| error.message.as_ref().unwrap_or(&error.kind).into()),
        }
    }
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
    namespace: Option<Text>,
    name: Text,
}

impl Source {
    fn describe(self) -> Text {
        let namespace = self
            .namespace
            .map_or(String::new(), |name| format!("{name}/"));
        Text::from(&format!("{} {namespace}{}", self.kind, self.name))
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Resources {
    requests: Storage,
}

impl From<Wire> for Claim {
    fn from(
        Wire {
            metadata,
            spec,
            status,
        }: Wire,
    ) -> Self {
        let legacy_class = metadata.annotations.get(keys::LEGACY_CLASS);
        Self {
            request: VolumeRequest {
                class: legacy_class.map(Text::from).or(spec.storage_class_name),
                bytes: spec.resources.requests.storage.bytes,
                modes: spec.access_modes,
                block: spec.volume_mode == "Block",
                selector: spec.selector,
                attributes_class: spec
                    .volume_attributes_class_name
                    .filter(|name| !name.is_empty()),
                source: spec
                    .data_source_ref
                    .or(spec.data_source)
                    .map(Source::describe),
            },
            size: spec.resources.requests.storage.text,
            status,
            meta: metadata,
            volume: spec.volume_name.filter(|name| !name.is_empty()),
        }
    }
}
