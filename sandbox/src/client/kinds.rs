//! The kinds of object in use here, and where the API serves them.

use serde_json::Value;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Kind<'a> {
    pub api_version: &'a str,
    pub name: &'a str,
}

pub const ATTACHMENT: Kind = Kind::new("storage.k8s.io/v1", "VolumeAttachment");
pub const CLAIM: Kind = Kind::new("v1", "PersistentVolumeClaim");
pub const CLASS: Kind = Kind::new("storage.k8s.io/v1", "StorageClass");
pub const CONFIG_MAP: Kind = Kind::new("v1", "ConfigMap");
pub const CRD: Kind = Kind::new("apiextensions.k8s.io/v1", "CustomResourceDefinition");
pub const DAEMON_SET: Kind = Kind::new("apps/v1", "DaemonSet");
pub const DEPLOYMENT: Kind = Kind::new("apps/v1", "Deployment");
pub const EVENT: Kind = Kind::new("v1", "Event");
pub const JOB: Kind = Kind::new("batch/v1", "Job");
pub const LEASE: Kind = Kind::new("coordination.k8s.io/v1", "Lease");
pub const LIMIT_RANGE: Kind = Kind::new("v1", "LimitRange");
pub const NAMESPACE: Kind = Kind::new("v1", "Namespace");
pub const NODE: Kind = Kind::new("v1", "Node");
pub const OPERATION: Kind = Kind::new("reseat.dev/v1alpha1", "PodOperation");
pub const PDB: Kind = Kind::new("policy/v1", "PodDisruptionBudget");
pub const POD: Kind = Kind::new("v1", "Pod");
pub const POLICY: Kind = Kind::new("reseat.dev/v1alpha1", "ReseatPolicy");
pub const SECRET: Kind = Kind::new("v1", "Secret");
pub const SERVICE: Kind = Kind::new("v1", "Service");
pub const SERVICE_ACCOUNT: Kind = Kind::new("v1", "ServiceAccount");
pub const STATEFUL_SET: Kind = Kind::new("apps/v1", "StatefulSet");
pub const VOLUME: Kind = Kind::new("v1", "PersistentVolume");
pub const WEBHOOKS: Kind = Kind::new(
    "admissionregistration.k8s.io/v1",
    "MutatingWebhookConfiguration",
);

const CLUSTER_SCOPED: &[&str] = &[
    "CSIDriver",
    "ClusterRole",
    "ClusterRoleBinding",
    "CustomResourceDefinition",
    "Namespace",
    "Node",
    "PersistentVolume",
    "PriorityClass",
    "StorageClass",
    "SubjectAccessReview",
    "VolumeAttachment",
];

impl<'a> Kind<'a> {
    pub const fn new(api_version: &'a str, name: &'a str) -> Self {
        Self { api_version, name }
    }

    pub fn of(object: &'a Value) -> Self {
        let text = |field: &str| object[field].as_str().unwrap_or_default();
        Self::new(text("apiVersion"), text("kind"))
    }

    pub fn is_namespaced(self) -> bool {
        !CLUSTER_SCOPED.contains(&self.name) && !self.api_version.starts_with("admissionreg")
    }

    /// The collection's path. An empty namespace means all of them.
    pub fn collection(self, namespace: &str) -> String {
        let (version, plural) = (self.api_version, self.plural());
        let root = if version == "v1" { "api" } else { "apis" };
        if self.is_namespaced() && !namespace.is_empty() {
            format!("/{root}/{version}/namespaces/{namespace}/{plural}")
        } else {
            format!("/{root}/{version}/{plural}")
        }
    }

    pub fn path(self, namespace: &str, name: &str) -> String {
        format!("{}/{name}", self.collection(namespace))
    }

    fn plural(self) -> String {
        let singular = self.name.to_lowercase();
        match singular.strip_suffix('y') {
            Some(stem) => format!("{stem}ies"),
            None if singular.ends_with('s') => format!("{singular}es"),
            None => format!("{singular}s"),
        }
    }
}
