//! The report of a finished forecast.

use serde::Serialize;

use super::cautions::{self, Caution, Risk};
use super::data::{self, Data, DataOutcome};
use super::hooks::HookCheck;
use super::node_event::NodeEvent;
use super::run::{Run, Subject};
use super::steps::Step;
use super::survey::Unread;
use crate::explain::remedy;
use crate::live_data::bound_claim;
use crate::operation::{Consent, ManifestChange};
use crate::world::views::{Operation, Pod};
use crate::world::{Kind, Text, words};
use reseat_api::{Phase, Reason};

const STRANDED: &str = "Stranded";
const STAYS_PENDING: &str = "it stays Pending: no other node can run it with its volumes, and nothing moves or replaces them";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub enum Outcome {
    Succeeds,
    /// It depends on something that could not be read.
    Unknown,
    /// It would wait until someone changes something.
    Blocked,
    Refused,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Plan {
    pub title: String,
    /// The worst of the pods' outcomes.
    pub outcome: Outcome,
    pub pods: Vec<PodOutcome>,
    pub steps: Vec<Step>,
    pub data: Vec<Data>,
    /// The sum of timed waits on the longest path. It excludes pod start-up, hooks and approvals.
    pub wait_seconds: i64,
    pub warnings: Vec<String>,
    pub cautions: Vec<Caution>,
    /// How the successors will differ from the current pods and PVCs.
    pub differences: Vec<String>,
    /// What a roll skips, and why.
    pub skipped: Vec<String>,
    /// What is different because the command runs the operations itself. Empty if a controller does.
    pub without_controller: Vec<String>,
    /// What the user lacks to run them.
    pub missing_permissions: Vec<String>,
    /// The namespace of the pods, if they are all in one.
    #[serde(skip)]
    pub sole_namespace: Option<Text>,
    /// What users must change in their own manifests.
    pub manifest_changes: Vec<ManifestChange>,
    /// Only with `--check-hooks`.
    pub hook_checks: Option<Vec<HookCheck>>,
    /// The operations that the plan describes.
    #[serde(skip)]
    pub operations: Vec<Operation>,
    pub unread: Vec<Unread>,
    #[serde(skip)]
    pub start: jiff::Timestamp,
}

#[derive(Clone, Serialize)]
pub struct PodOutcome {
    pub namespace: Text,
    pub name: Text,
    pub policy: Option<Text>,
    pub outcome: Outcome,
    pub reason: Option<String>,
    pub message: Option<String>,
    /// The pod has no PVC and no policy. Text output shows it only if it blocks the plan.
    #[serde(skip)]
    pub is_stateless: bool,
}

impl Plan {
    pub(super) fn of(title: String, mut run: Run) -> Self {
        let survey = run.survey;
        let mut pods: Vec<PodOutcome> = run
            .subjects
            .iter()
            .map(|subject| outcome(&run, subject))
            .collect();
        let installations = run.subjects.iter().filter_map(|subject| {
            survey
                .installation_of(&subject.pod.meta)
                .or_else(|| survey.installation_for(run.operation_of(subject)?))
        });
        let mut warnings: Vec<String> = installations
            .flat_map(|installation| {
                [
                    installation.not_running_warning(),
                    installation.assumed_settings_warning(),
                ]
            })
            .flatten()
            .collect();
        warnings.extend(super::same_storage::warnings(&run));
        warnings.extend(run.stopped_rolls());
        warnings.extend(run.unknown_exec_rights());
        let data = data::of(&mut run);
        block_on_live_data(&run, &mut pods);
        let topology = survey.topology();
        let volumes = (data.iter()).filter_map(|data| survey.world.get("", &data.volume));
        let unknown_keys = volumes.filter_map(|pv| survey.unknown_node_key(&topology, pv));
        warnings.extend(unknown_keys.map(|(message, command)| format!("{message}: {command}")));
        warnings.sort();
        warnings.dedup();
        let operations: Vec<Operation> = run
            .subjects
            .iter()
            .filter_map(|subject| run.operation_of(subject))
            .cloned()
            .collect();
        Self {
            title,
            outcome: pods
                .iter()
                .map(|pod| pod.outcome)
                .max()
                .unwrap_or(Outcome::Succeeds),
            skipped: Vec::new(),
            without_controller: Vec::new(),
            missing_permissions: Vec::new(),
            hook_checks: None,
            sole_namespace: (pods.first().map(|pod| pod.namespace.clone()))
                .filter(|first| pods.iter().all(|pod| pod.namespace == *first)),
            pods,
            wait_seconds: run.model.now.duration_since(survey.now).as_secs(),
            cautions: cautions::of(&run),
            differences: operations
                .iter()
                .flat_map(|op| survey.differences(op))
                .collect(),
            manifest_changes: operations
                .iter()
                .flat_map(|op| survey.manifest_changes(op))
                .collect(),
            operations,
            data,
            steps: run.steps,
            warnings,
            unread: survey.unread.clone(),
            start: survey.now,
        }
    }

    /// The pods that would be emptied although they hold the only copy of their data.
    pub fn only_copies(&self) -> impl Iterator<Item = &str> {
        let cautions = (self.cautions.iter()).filter(|caution| caution.reason == Risk::OnlyCopy);
        cautions.map(|caution| &*caution.pod)
    }

    /// Whether any data is deleted with no undo.
    pub fn destroys_data(&self) -> bool {
        self.data
            .iter()
            .any(|data| data.fate == DataOutcome::Deleted)
    }
}

/// A retirement that leaves live data behind is blocked, whether or not a pod uses that data.
fn block_on_live_data(run: &Run, outcomes: &mut Vec<PodOutcome>) {
    let world = &run.survey.world;
    if !matches!(run.node, Some((_, NodeEvent::Retire))) {
        return;
    }
    for volume in run.live_data_left() {
        let (Some(claim), pvc) = (&volume.claim_ref, bound_claim(world, volume)) else {
            continue;
        };
        let remedy = match pvc {
            Some(pvc) => format!(
                "to move its data first: {}",
                remedy::move_command(world, pvc)
            ),
            None => format!("to see what needs it: reseat why pv/{}", volume.meta.name),
        };
        let is_user = |(subject, outcome): &(&Subject, &mut PodOutcome)| {
            outcome.outcome != Outcome::Succeeds
                && outcome.namespace == claim.namespace
                && subject.pod.mounts(&claim.name)
        };
        match run.subjects.iter().zip(outcomes.iter_mut()).find(is_user) {
            Some((_, outcome)) if outcome.reason.as_deref() == Some(STRANDED) => {
                outcome.message = Some(format!("{STAYS_PENDING}; {remedy}"))
            }
            Some(_) => {}
            None => outcomes.push(PodOutcome {
                namespace: claim.namespace.clone(),
                name: words::object(Kind::Claim, &claim.name).as_str().into(),
                policy: None,
                outcome: Outcome::Blocked,
                reason: Some(STRANDED.into()),
                message: Some(format!(
                    "the drain does not wait for its data, which is lost with the node; {remedy}"
                )),
                is_stateless: false,
            }),
        }
    }
}

fn outcome(run: &Run, subject: &Subject) -> PodOutcome {
    let meta = &subject.pod.meta;
    let policy =
        Consent::of(&run.survey.world, meta).map(|consent| consent.policy.meta.name.clone());
    let (outcome, reason, message) = match problem(run, subject) {
        Some((outcome, reason, message)) => (outcome, Some(reason), Some(message)),
        None => (Outcome::Succeeds, None, None),
    };
    PodOutcome {
        namespace: meta.namespace.clone(),
        name: meta.name.clone(),
        is_stateless: run.node.is_some() && policy.is_none() && subject.pod.claims.is_empty(),
        policy,
        outcome,
        reason,
        message,
    }
}

fn problem(run: &Run, subject: &Subject) -> Option<(Outcome, String, String)> {
    let blocked =
        |reason: &str, message: &str| Some((Outcome::Blocked, reason.into(), message.into()));
    let is_drain = matches!(run.node, Some((_, NodeEvent::Drain)));
    if run.cannot_see_lost_volumes() && !subject.pod.claims.is_empty() {
        let message = "whether its volumes are on this node could not be read";
        return Some((Outcome::Unknown, "VolumesUnread".into(), message.into()));
    }
    if let Some(operation) = run.operation_of(subject) {
        let status = &operation.status;
        let source = match Reason::parse(&status.reason) {
            Some(Reason::NothingToRestore | Reason::NoSpareVolume) => &[Kind::Volume][..],
            Some(Reason::NoOwnClaims | Reason::NotOwnClaim) => &[Kind::StatefulSet],
            Some(Reason::NoStorageClass) => &[Kind::Class, Kind::Volume],
            Some(Reason::NoPolicy) => &[Kind::Policy],
            _ => &[],
        };
        let depends_on_unread = source.iter().any(|kind| run.survey.is_forbidden(*kind));
        let (outcome, message) = match status.phase {
            Phase::Succeeded => return None,
            // The pod has been evicted, and its successor starts when the node returns.
            Phase::Recovering if is_drain && status.claims.is_empty() => return None,
            _ if depends_on_unread => (
                Outcome::Unknown,
                "it depends on what could not be read; the controller will decide",
            ),
            Phase::Refused | Phase::Cancelled => (Outcome::Refused, &*status.message),
            _ => (Outcome::Blocked, &*status.message),
        };
        return Some((outcome, status.reason.clone(), message.into()));
    }
    if let Some(refusal) = subject.refusal.as_ref().filter(|_| subject.awaits_eviction) {
        return blocked(refusal.reason.as_str(), &refusal.message);
    }
    let meta = &subject.pod.meta;
    match run.model.world.get::<Pod>(&meta.namespace, &meta.name)? {
        pod if pod.meta.deleting => blocked(
            Reason::PodTerminating.as_str(),
            "its node is not Ready, so it never finishes terminating",
        ),
        _ if subject.awaits_eviction => blocked(
            "EvictionRefused",
            "an operation on it was cancelled, so reseat refuses its eviction",
        ),
        pod if pod.node.is_none() && !is_drain && !pod.claims.is_empty() => {
            blocked(STRANDED, STAYS_PENDING)
        }
        _ => None,
    }
}
