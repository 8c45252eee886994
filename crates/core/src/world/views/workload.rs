//! The views of a StatefulSet, a Deployment and a PodDisruptionBudget.

use std::ops::Range;

use k8s_openapi::api::apps::v1::{
    StatefulSetPersistentVolumeClaimRetentionPolicy, StatefulSetUpdateStrategy,
};
use k8s_openapi::apimachinery::pkg::util::intstr::IntOrString;
use serde::Deserialize;

use super::{Claim, Meta, Placement, Pod};
use crate::world::{Pairs, Text};
use reseat_api::Selector;

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(from = "Workload")]
pub struct StatefulSet {
    pub meta: Meta,
    /// The ordinals of the desired pods.
    pub ordinals: Range<u32>,
    /// OrderedReady: a pod is created only while all lower ordinals are Ready.
    pub ordered: bool,
    pub claim_templates: Box<[Claim]>,
    pub pod_template: Pod,
    pub selector: Selector,
    /// `status.updateRevision`, if the status is up to date.
    pub revision: Option<Text>,
    /// Pods below this ordinal are recreated from the old revision.
    pub partition: u32,
    /// Whether scaling it down deletes PVCs.
    pub deletes_scaled_claims: bool,
}

/// Splits the pod name `db-2` into `db` and 2, and the PVC name `data-db-2` into `data-db` and 2.
pub fn split_ordinal(name: &str) -> Option<(&str, u32)> {
    let (stem, digits) = name.rsplit_once('-')?;
    let is_padded = digits.len() > 1 && digits.starts_with('0');
    Some((stem, digits.parse().ok().filter(|_| !is_padded)?))
}

impl StatefulSet {
    pub fn pod_name(&self, ordinal: u32) -> String {
        format!("{}-{ordinal}", self.meta.name)
    }

    pub fn ordinal_of(&self, pod: &str) -> Option<u32> {
        let (set, ordinal) = split_ordinal(pod)?;
        (self.meta.name == set).then_some(ordinal)
    }

    /// Whether it would recreate a pod of this name.
    pub fn wants(&self, pod: &str) -> bool {
        let ordinal = self.ordinal_of(pod);
        !self.meta.deleting && ordinal.is_some_and(|ordinal| self.ordinals.contains(&ordinal))
    }

    /// The volumeClaimTemplate from which this pod's PVC is created.
    pub fn template_of(&self, pod: &str, claim: &str) -> Option<&Claim> {
        let template = claim.strip_suffix(pod)?.strip_suffix('-')?;
        (self.claim_templates.iter()).find(|claim| claim.meta.name == template)
    }

    /// The ordinal and the template of a PVC, if its name is one of this StatefulSet's.
    pub fn template_of_claim(&self, claim: &str) -> Option<(u32, &Claim)> {
        let (_, ordinal) = super::split_ordinal(claim)?;
        Some((ordinal, self.template_of(&self.pod_name(ordinal), claim)?))
    }
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(from = "Workload")]
pub struct Deployment {
    pub meta: Meta,
    pub replicas: u32,
    pub selector: Selector,
    pub pod_labels: Pairs,
    pub pod_annotations: Pairs,
    /// The PVCs that its pods mount.
    pub claims: Box<[Text]>,
    pub placement: Placement,
}

#[derive(Deserialize)]
struct Workload {
    metadata: Meta,
    spec: WorkloadSpec,
    #[serde(default)]
    status: WorkloadStatus,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct WorkloadStatus {
    observed_generation: i64,
    update_revision: Option<Text>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct WorkloadSpec {
    replicas: Option<u32>,
    ordinals: Ordinals,
    pod_management_policy: Text,
    selector: Selector,
    template: Pod,
    update_strategy: StatefulSetUpdateStrategy,
    volume_claim_templates: Vec<Claim>,
    persistent_volume_claim_retention_policy: StatefulSetPersistentVolumeClaimRetentionPolicy,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Ordinals {
    pub start: u32,
}

impl From<Workload> for StatefulSet {
    fn from(wire: Workload) -> Self {
        let (metadata, spec, status) = (wire.metadata, wire.spec, wire.status);
        let start = spec.ordinals.start;
        let partition = spec
            .update_strategy
            .rolling_update
            .and_then(|update| update.partition);
        Self {
            revision: status
                .update_revision
                .filter(|_| status.observed_generation >= metadata.generation),
            partition: start.saturating_add_signed(partition.unwrap_or(0)),
            deletes_scaled_claims: (spec.persistent_volume_claim_retention_policy.when_scaled)
                .is_some_and(|policy| policy == "Delete"),
            meta: metadata,
            ordinals: start..start.saturating_add(spec.replicas.unwrap_or(1)),
            ordered: spec.pod_management_policy != "Parallel",
            pod_template: spec.template,
            selector: spec.selector,
            claim_templates: spec.volume_claim_templates.into(),
        }
    }
}

impl From<Workload> for Deployment {
    fn from(Workload { metadata, spec, .. }: Workload) -> Self {
        Self {
            meta: metadata,
            replicas: spec.replicas.unwrap_or(1),
            selector: spec.selector,
            pod_labels: spec.template.meta.labels,
            pod_annotations: spec.template.meta.annotations,
            claims: spec.template.claims,
            placement: spec.template.placement,
        }
    }
}

/// A PodDisruptionBudget.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
pub struct Budget {
    #[serde(rename = "metadata")]
    pub meta: Meta,
    #[serde(default)]
    pub spec: BudgetSpec,
    #[serde(default)]
    pub status: BudgetStatus,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct BudgetSpec {
    pub selector: Option<Selector>,
    pub min_available: Option<IntOrString>,
    pub max_unavailable: Option<IntOrString>,
    pub unhealthy_pod_eviction_policy: Text,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct BudgetStatus {
    pub observed_generation: i64,
    pub disruptions_allowed: i64,
    pub current_healthy: i64,
    pub desired_healthy: i64,
}

impl Budget {
    /// A missing selector matches no pod. An empty one matches every pod in the namespace.
    pub fn covers(&self, labels: &Pairs) -> bool {
        (self.spec.selector.as_ref())
            .is_some_and(|selector| selector.matches(|key| labels.get(key)))
    }

    pub fn always_allows_unhealthy(&self) -> bool {
        self.spec.unhealthy_pod_eviction_policy == "AlwaysAllow"
    }
}
