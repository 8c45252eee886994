//! The resources that reseat reads, and where the API serves them.

use reseat_api::API_VERSION;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Kind {
    Pod,
    Claim,
    Volume,
    Node,
    Namespace,
    Class,
    Capacity,
    Attachment,
    CsiNode,
    StatefulSet,
    Deployment,
    Service,
    Budget,
    Policy,
    Operation,
    /// The ConfigMap that holds one instance's pause switch and ledger.
    Instance,
}

impl Kind {
    pub const ALL: [Self; 16] = [
        Self::Pod,
        Self::Claim,
        Self::Volume,
        Self::Node,
        Self::Namespace,
        Self::Class,
        Self::Capacity,
        Self::Attachment,
        Self::CsiNode,
        Self::StatefulSet,
        Self::Deployment,
        Self::Service,
        Self::Budget,
        Self::Policy,
        Self::Operation,
        Self::Instance,
    ];

    fn names(self) -> (&'static str, &'static str, &'static str) {
        match self {
            Self::Pod => ("v1", "Pod", "pods"),
            Self::Claim => ("v1", "PersistentVolumeClaim", "persistentvolumeclaims"),
            Self::Volume => ("v1", "PersistentVolume", "persistentvolumes"),
            Self::Node => ("v1", "Node", "nodes"),
            Self::Namespace => ("v1", "Namespace", "namespaces"),
            Self::Class => ("storage.k8s.io/v1", "StorageClass", "storageclasses"),
            Self::Capacity => (
                "storage.k8s.io/v1",
                "CSIStorageCapacity",
                "csistoragecapacities",
            ),
            Self::Attachment => ("storage.k8s.io/v1", "VolumeAttachment", "volumeattachments"),
            Self::CsiNode => ("storage.k8s.io/v1", "CSINode", "csinodes"),
            Self::StatefulSet => ("apps/v1", "StatefulSet", "statefulsets"),
            Self::Deployment => ("apps/v1", "Deployment", "deployments"),
            Self::Service => ("v1", "Service", "services"),
            Self::Budget => ("policy/v1", "PodDisruptionBudget", "poddisruptionbudgets"),
            Self::Policy => (API_VERSION, "ReseatPolicy", "reseatpolicies"),
            Self::Operation => (API_VERSION, "PodOperation", "podoperations"),
            Self::Instance => ("v1", "ConfigMap", "configmaps"),
        }
    }

    pub fn api_version(self) -> &'static str {
        self.names().0
    }

    pub fn name(self) -> &'static str {
        self.names().1
    }

    pub fn plural(self) -> &'static str {
        self.names().2
    }

    /// The collection's path. An empty namespace is the whole cluster.
    pub fn path(self, namespace: &str) -> String {
        let (root, plural) = (api_root(self.api_version()), self.plural());
        match namespace {
            "" => format!("{root}/{plural}"),
            _ => format!("{root}/namespaces/{}/{plural}", escape(namespace)),
        }
    }

    pub fn object_path(self, namespace: &str, name: &str) -> String {
        format!("{}/{}", self.path(namespace), escape(name))
    }
}

pub fn api_root(api_version: &str) -> String {
    match api_version.split_once('/') {
        Some((group, version)) => format!("/apis/{}/{}", escape(group), escape(version)),
        None => format!("/api/{}", escape(api_version)),
    }
}

/// Makes `text` one path segment or one query value, whatever it holds.
pub fn escape(text: &str) -> String {
    form_urlencoded::byte_serialize(text.as_bytes()).collect()
}
