//! Builds PodOperations that have not been created yet.

use jiff::Timestamp;

use super::Survey;
use crate::operation::{Subject, volumes_restored_by};
use crate::world::Text;
use crate::world::views::{Meta, Operation};
use reseat_api::{Action, OperationSpec, derived_name};

pub fn draft(namespace: &str, spec: OperationSpec, now: Timestamp) -> Operation {
    let mut operation = Operation {
        meta: Meta {
            namespace: namespace.into(),
            ..Meta::default()
        },
        spec,
        status: Default::default(),
    };
    let seed = format!("{}/{}/{now}", operation.replica(), operation.spec.pod_uid);
    operation.meta.name = Text::from(&derived_name(operation.replica(), &seed));
    operation
}

/// A placeholder UID. Mover manifests contain it, so dry runs and the forecast must agree on it.
pub(super) fn placeholder_uid(Operation { meta, .. }: &Operation) -> Text {
    match meta.uid.is_empty() {
        true => Text::from(&format!("forecast-{}", meta.name)),
        false => meta.uid.clone(),
    }
}

/// Builds an operation for the replica or standalone PVC in `spec`. The pod need not exist.
pub fn draft_for_replica(survey: &Survey, namespace: &str, mut spec: OperationSpec) -> Operation {
    let subject = Subject::named(&survey.world, &namespace.into(), &spec);
    if let Some(pod) = subject.pod {
        spec.pod_uid = pod.meta.uid.to_string();
    }
    if spec.is_allowed_without_policy() && subject.consent().is_none() {
        spec.controller_id = survey.default_instance.clone();
    }
    if subject.pod.is_some() && spec.roll.is_none() {
        return draft(namespace, spec, survey.now);
    }
    // No pod UID identifies the target, so the operation must list its PVCs and PVs.
    spec.claim_uids = subject
        .existing_claims()
        .map(|claim| claim.meta.uid.to_string())
        .collect();
    let mut operation = draft(namespace, spec, survey.now);
    let installation = survey.installation_for(&operation);
    if let Some(installation) = installation
        .filter(|_| operation.spec.action == Action::Restore && operation.spec.volumes.is_empty())
    {
        operation.spec.volumes = volumes_restored_by(survey.inputs(installation), &operation);
    }
    operation
}
