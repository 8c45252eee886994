//! What both triggers ask about a PVC, its replica and the operations on them.

use std::cell::OnceCell;
use std::collections::BTreeSet;

use jiff::Timestamp;

use super::declaration::Declaration;
use super::method::Method;
use super::review::Problem;
use crate::operation::replica::retirement;
use crate::operation::replica::subject::Subject;
use crate::operation::replica::targets::host_of;
use crate::operation::roll;
use crate::world::Inputs;
use crate::world::views::{Claim, Operation, Policy};
use reseat_api::{Action, MoveMode, OperationSpec, Phase, Reason, StorageStatus, Trigger};

/// One PVC of a replica.
pub(super) struct Item<'s, 'a> {
    pub subject: &'s Subject<'a>,
    pub claim: &'a Claim,
    /// Suspensions have not been applied to it.
    pub declaration: Declaration<'a>,
}

impl<'a> Item<'_, 'a> {
    pub fn template(&self) -> Option<&'a Claim> {
        self.subject
            .workload
            .template_of(&self.subject.replica, &self.claim.meta.name)
    }

    pub fn is_of_same_replica(&self, other: &Self) -> bool {
        self.subject.replica == other.subject.replica
    }
}

pub(super) struct Context<'c, 'a> {
    pub inputs: Inputs<'a>,
    pub policy: &'a Policy,
    pub status: &'c StorageStatus,
    operations: OnceCell<Vec<&'a Operation>>,
}

impl<'c, 'a> Context<'c, 'a> {
    pub fn new(inputs: Inputs<'a>, policy: &'a Policy, status: &'c StorageStatus) -> Self {
        Self {
            inputs,
            policy,
            status,
            operations: OnceCell::new(),
        }
    }

    pub fn declaration(&self, subject: &Subject, claim: &str) -> Declaration<'a> {
        Declaration::of(
            self.policy,
            subject.workload.template_of(&subject.replica, claim),
            claim,
        )
    }

    /// A PVC that several pods mount belongs to the first.
    pub fn items<'s>(
        &self,
        replicas: impl IntoIterator<Item = &'s Subject<'a>>,
    ) -> Vec<Item<'s, 'a>>
    where
        'a: 's,
    {
        let mut seen = BTreeSet::new();
        let claims = replicas
            .into_iter()
            .flat_map(|subject| subject.existing_claims().map(move |claim| (subject, claim)));
        (claims.filter(|(_, claim)| seen.insert(&claim.meta.name)))
            .map(|(subject, claim)| Item {
                subject,
                claim,
                declaration: self.declaration(subject, &claim.meta.name),
            })
            .collect()
    }

    /// The policy's operations, and those that have not been picked up yet.
    pub fn operations(&self) -> impl Iterator<Item = &'a Operation> {
        let find = || {
            let all = self
                .inputs
                .world
                .all::<Operation>(&self.policy.meta.namespace);
            all.filter(|op| !op.is_pinned() || self.policy.meta.name == op.status.policy)
                .collect()
        };
        self.operations.get_or_init(find).iter().copied()
    }

    /// Those that the present `spec.storage` has opened with this trigger.
    pub fn own(&self, trigger: Trigger) -> impl Iterator<Item = &'a Operation> {
        self.operations().filter(move |op| {
            op.spec.trigger == trigger && op.spec.declared_at == Some(self.status.declared_at)
        })
    }

    /// The open operations on this replica or these PVCs.
    pub fn open_on<'n>(
        &self,
        replica: &'n str,
        claims: impl Iterator<Item = &'n String> + Clone,
    ) -> impl Iterator<Item = &'a Operation> {
        self.operations().filter(move |op| {
            let is_about = |name: &String| {
                op.own_pin(name).is_some() || op.spec.claim_names().any(|other| other == name)
            };
            op.is_open() && (op.spec.pod == replica || claims.clone().any(is_about))
        })
    }

    /// The operation that keeps another from starting on this replica or these PVCs.
    pub fn holder<'n>(
        &self,
        replica: &'n str,
        claims: impl Iterator<Item = &'n String> + Clone,
    ) -> Option<&'a Operation> {
        (self.open_on(replica, claims))
            .find(|op| op.phase().holds_replica() && !roll::yields_to_others(self.inputs.world, op))
    }

    /// The replica's node, if that is being drained or is lost.
    pub fn node_in_trouble(&self, subject: &Subject) -> Option<String> {
        let world = self.inputs.world;
        let hosts = Vec::from_iter(
            subject
                .existing_claims()
                .filter_map(|pvc| host_of(world, pvc)),
        );
        let lost = hosts
            .iter()
            .find(|host| world.is_host_lost(host))
            .map(|host| host.value.to_string());
        let mut nodes = (subject.pod.and_then(|pod| world.node_of(pod)).into_iter())
            .chain(hosts.iter().filter_map(|host| world.node_at(host)));
        let draining = nodes.find(|node| {
            node.is_out_of_service()
                || node.is_retired()
                || retirement::is_draining(node, &self.policy.spec.retire_taints)
        });
        lost.or(draining.map(|node| node.meta.name.to_string()))
    }

    /// Fails with what keeps reseat from changing the PVC in this way.
    pub fn check(&self, Item { subject, claim, .. }: &Item, method: Method) -> Result<(), Problem> {
        let name = &claim.meta.name;
        let (reason, message) = match method {
            _ if subject
                .consent()
                .is_none_or(|consent| consent.rival.is_some()) =>
            {
                (
                    "Conflict",
                    format!("another policy also selects {}", subject.replica),
                )
            }
            _ if claim.meta.has_keep() || subject.has_keep() => (
                "KeepAnnotation",
                format!("claim {name} or its pod has the annotation reseat.dev/keep"),
            ),
            Method::Fits | Method::Expand => return Ok(()),
            _ if claim.volume.is_none() => (
                "NoVolume",
                format!(
                    "claim {name} has no volume to move yet; if it gets none, delete it and its pod, and it is created as declared"
                ),
            ),
            _ if self.policy.spec.move_mode == MoveMode::Never => (
                "MoveForbidden",
                format!(
                    "claim {name} needs a move, and the policy has move: never; set that to on-request"
                ),
            ),
            _ if let Some(node) = self.node_in_trouble(subject) => (
                "NodeUnavailable",
                format!(
                    "claim {name} needs a move, which waits while node {node} is cordoned, retiring or lost"
                ),
            ),
            _ => return Ok(()),
        };
        Err(Problem::new(reason, message))
    }

    /// An operation on the replica, still with no PVC to change.
    pub fn spec(&self, subject: &Subject, trigger: Trigger) -> OperationSpec {
        OperationSpec {
            trigger,
            declared_at: Some(self.status.declared_at),
            ..subject.spec(Action::Expand, &[])
        }
    }

    /// After these operations have failed: why to wait, and until when. None once that time has passed.
    pub fn backoff(
        &self,
        operations: impl Iterator<Item = &'a Operation>,
    ) -> Option<(Problem, Option<Timestamp>)> {
        let has_failed = |op: &&Operation| {
            op.status.rolled_back
                || op.ended_with_old_volumes()
                    && op.phase() != Phase::Succeeded
                    && !op.ended_because_subject_changed()
                    && !op.ended_with(Reason::ClaimChanged)
        };
        let failed = Vec::from_iter(operations.filter(has_failed));
        let last = failed
            .iter()
            .max_by_key(|op| (op.phase().holds_replica(), op.status.phase_since))?;
        // A pod that is back on its full volume may never settle, so this does not wait for that.
        let ended = last
            .status
            .phase_since
            .filter(|_| !last.phase().holds_replica());
        let until = ended.map(|ended| retirement::retry_delay(failed.len() - 1).after(ended));
        let next = until.map(|at| format!("; the next attempt is at {at:.0}"));
        let message = format!(
            "operation {} did not succeed: {}{}",
            last.meta.name,
            last.status.message,
            next.unwrap_or_default()
        );
        until
            .is_none_or(|at| self.inputs.now < at)
            .then(|| (Problem::new("Failed", message), until))
    }
}

/// Whether an operation can name the replica now: it has a pod that stays, or its owner wants none.
pub(super) fn is_settled(subject: &Subject) -> bool {
    let has_claims = subject.existing_claims().all(|pvc| !pvc.meta.deleting);
    has_claims
        && subject
            .pod
            .map_or(!subject.workload.wants(&subject.replica), |pod| {
                !pod.meta.deleting
            })
}
