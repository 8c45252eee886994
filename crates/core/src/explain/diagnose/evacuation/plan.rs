//! What takes each live volume off the nodes: an operation that is open, one that its policy will open, or a
//! move that the command requests.

use std::collections::{BTreeSet, HashMap, HashSet};

use serde::Serialize;

use super::{Evacuation, Remaining, explain};
use crate::explain::diagnose::{Fix, operation};
use crate::explain::forecast::{Survey, draft};
use crate::explain::remedy;
use crate::live_data::{self, LiveVolume, bound_claim};
use crate::operation::{Group, Role, Roles, Subject, copies, retirement, role_in, roll, triggers};
use crate::placement::Batch;
use crate::world::views::{Claim, Node, Operation, Pod, Policy};
use crate::world::{Text, Verdict, World};
use reseat_api::{Action, CopyMode, OperationSpec, Phase, Reason};

/// A request whose pod or destination keeps changing is given up after this many attempts.
const MOST_ATTEMPTS: usize = 5;

#[derive(Clone, Serialize)]
pub struct Departure {
    pub action: Action,
    pub progress: Progress,
    /// An estimate, until a copy has begun. None if no node seems to fit.
    pub to: Option<Text>,
    pub pause: &'static str,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub enum Progress {
    /// It has no operation yet.
    Planned,
    Running,
    /// Its operation waits for something that may not come by itself.
    Blocked,
}

/// The outcome for all of a subject's volumes.
#[derive(Clone)]
struct Outcome {
    explanation: (String, Vec<Fix>),
    departure: Option<Departure>,
}

struct Planner<'a> {
    survey: &'a Survey,
    /// The UIDs of the operations that had ended before the evacuation began.
    earlier: &'a HashSet<Text>,
    /// The UIDs of the PVCs with live data on the nodes.
    live: HashSet<&'a str>,
    batch: Batch<'a>,
    /// By the policy's UID.
    groups: HashMap<&'a str, (Group<'a>, Roles<'a>)>,
    is_anything_working: bool,
    requests: Vec<Operation>,
}

impl Evacuation {
    /// Also returns the moves to request now. In `survey`, the nodes must be retired.
    pub fn plan(
        survey: &Survey,
        nodes: &BTreeSet<&str>,
        earlier: &HashSet<Text>,
    ) -> (Self, Vec<Operation>) {
        let (world, topology) = (&survey.world, survey.topology());
        let live = live_data::on(world, &topology, nodes);
        let mut planner = Planner {
            survey,
            earlier,
            live: live
                .iter()
                .filter_map(|live| Some(&*bound_claim(world, live.volume)?.meta.uid))
                .collect(),
            batch: Batch::new(world, &topology),
            groups: HashMap::new(),
            is_anything_working: world.all("").any(is_working),
            requests: Vec::new(),
        };
        let mut by_claim = HashMap::new();
        let remaining = |live: &LiveVolume<'_>, outcome: Outcome| Remaining {
            departure: outcome.departure,
            ..Remaining::of(live, outcome.explanation)
        };
        let volumes = Vec::from_iter(
            live.iter()
                .map(|live| remaining(live, planner.of_volume(live, &mut by_claim))),
        );
        // The controller orders only the operations that exist.
        planner.requests.sort_by_cached_key(|op| {
            let pod = world.get::<Pod>(&op.meta.namespace, &op.spec.pod);
            pod.is_some_and(|pod| {
                pod.meta
                    .labels
                    .iter()
                    .any(|(key, value)| role_in(key, value) == Some(Role::Primary))
            })
        });
        (Self::with(survey, nodes, volumes), planner.requests)
    }
}

fn waits_in_line(operation: &Operation) -> bool {
    [
        Reason::WaitingForSlot,
        Reason::WaitingForTurn,
        Reason::WaitingToCopy,
    ]
    .into_iter()
    .any(|reason| operation.waits_for(reason))
}

fn is_working(operation: &Operation) -> bool {
    operation.is_open()
        && !operation.is_blocked()
        && !operation.waits_for(Reason::Paused)
        && !waits_in_line(operation)
}

/// A replacement that cannot go ahead, as of an only copy, gives way to a move if the policy allows one.
fn is_stuck_replacement(operation: &Operation) -> bool {
    operation.spec.trigger.is_automatic()
        && operation.spec.action == Action::Replace
        && operation.phase() == Phase::Queued
        && operation.is_blocked()
}

/// Whether it has to end before another operation can take the volumes away. One that has done its work and
/// whose successor has no node, as after a drain, ends only once they have left. A move has its own deadline.
fn comes_first(world: &World, operation: &Operation) -> bool {
    let awaits_node = operation.phase() == Phase::Recovering
        && !operation.is_move()
        && (world.get::<Pod>(&operation.meta.namespace, operation.replica()))
            .is_some_and(|pod| pod.node.is_none());
    operation.is_open() && !roll::yields_to_others(world, operation) && !awaits_node
}

fn pause(action: Action, mode: CopyMode, is_running: bool) -> &'static str {
    match (action, mode) {
        _ if !is_running => "none",
        (Action::Move, CopyMode::Cold) => "a restart and the whole copy",
        (Action::Move, _) => "a restart and a last pass",
        _ => "a restart, and the time to refill it",
    }
}

impl<'a> Planner<'a> {
    /// `by_claim` has the outcomes so far, by the PVC's UID.
    fn of_volume(
        &mut self,
        live: &LiveVolume<'a>,
        by_claim: &mut HashMap<&'a str, Outcome>,
    ) -> Outcome {
        let world = &self.survey.world;
        let is_acting = |op: &&Operation| comes_first(world, op) && !is_stuck_replacement(op);
        if let Some(operation) = live.operation.filter(is_acting) {
            return self.of_operation(operation);
        }
        let is_readable =
            (live.node.as_ref()).is_some_and(|node| world.get("", node).is_some_and(Node::is_up));
        let has_failed_hand_over = live.operation.is_some_and(Operation::has_failed_hand_over);
        let claim = bound_claim(world, live.volume)
            .filter(|pvc| is_readable && !has_failed_hand_over && !pvc.meta.deleting);
        let Some(claim) = claim else {
            return Outcome {
                explanation: explain(self.survey, live),
                departure: None,
            };
        };
        if let Some(known) = by_claim.get(&*claim.meta.uid) {
            return known.clone();
        }
        let subject = Subject::of_claim(world, claim);
        let claims = Vec::from_iter(
            subject
                .existing_claims()
                .filter(|pvc| self.live.contains(&*pvc.meta.uid)),
        );
        let outcome = self.of_subject(&subject, &claims);
        by_claim.extend(claims.iter().map(|pvc| (&*pvc.meta.uid, outcome.clone())));
        outcome
    }

    fn of_subject(&mut self, subject: &Subject<'a>, claims: &[&'a Claim]) -> Outcome {
        let (survey, world, namespace) = (self.survey, &self.survey.world, &subject.namespace);
        let mut request = subject.spec(Action::Move, claims);
        let operations = Vec::from_iter(triggers::operations_on(world, namespace, &request));
        let open = Vec::from_iter((operations.iter().copied()).filter(|op| comes_first(world, op)));
        if let Some(operation) = open.iter().find(|op| !is_stuck_replacement(op)) {
            return self.of_operation(operation);
        }
        if let Some(failed) = self.failure(&operations) {
            return Outcome {
                explanation: self.explain(failed),
                departure: None,
            };
        }
        let automatic = open
            .is_empty()
            .then(|| self.automatic(subject, claims))
            .flatten();
        if subject.consent().is_none() {
            request.controller_id = survey.default_instance.clone();
        }
        let operation = draft(namespace, automatic.clone().unwrap_or(request), survey.now);
        let mode = match (survey.preview(&operation), open.first()) {
            (Some(Err(_)), Some(stuck)) => return self.of_operation(stuck),
            (Some(Err(verdict)), None) => return self.refusal(verdict, claims),
            (preview, _) => preview.and_then(Result::ok).unwrap_or(CopyMode::Live),
        };
        let action = operation.spec.action;
        let departure = Departure {
            action,
            progress: Progress::Planned,
            to: (self.batch.place(&subject.pod_to_place(), claims))
                .map(|node| node.meta.name.clone()),
            pause: pause(
                action,
                mode,
                subject.pod.is_some_and(|pod| pod.node.is_some()),
            ),
        };
        let message = match automatic {
            Some(_) => format!("its policy opens a {action:?} operation once the node is retired"),
            None => "a Move operation is yet to be requested".into(),
        };
        self.requests
            .extend(automatic.is_none().then_some(operation));
        Outcome {
            explanation: (message, Vec::new()),
            departure: Some(departure),
        }
    }

    /// The operation that has failed to take the data away since the evacuation began.
    fn failure(&self, operations: &[&'a Operation]) -> Option<&'a Operation> {
        let mut failed = operations.to_vec();
        failed.retain(|op| op.ended_with_old_volumes() && !self.earlier.contains(&op.meta.uid));
        failed.sort_by_key(|op| (op.meta.created, &op.meta.uid));
        failed.dedup_by_key(|op| &op.meta.uid);
        let is_worth_repeating = |op: &&&Operation| {
            let reasons = [
                Reason::ClaimChanged,
                Reason::AnotherOperationOpen,
                Reason::NoNodeForSuccessor,
            ];
            failed.len() < MOST_ATTEMPTS
                && (op.ended_because_subject_changed()
                    || reasons.into_iter().any(|reason| op.ended_with(reason)))
        };
        failed.iter().rfind(|op| !is_worth_repeating(op)).copied()
    }

    /// The operation that the policy will open, if that takes all these PVCs away without a person.
    fn automatic(&mut self, subject: &Subject<'a>, claims: &[&Claim]) -> Option<OperationSpec> {
        let (world, consent) = (&self.survey.world, subject.consent()?);
        let spec = retirement::wanted(world, consent, subject)?;
        let is_complete =
            (claims.iter()).all(|pvc| spec.claims.iter().any(|name| pvc.meta.name == *name));
        (is_complete
            && triggers::blocker(world, &subject.namespace, &spec).is_none()
            && (spec.action == Action::Move || self.has_copy(consent.policy, subject, claims)))
        .then_some(spec)
    }

    fn has_copy(&mut self, policy: &'a Policy, subject: &Subject, claims: &[&Claim]) -> bool {
        let world = &self.survey.world;
        let (group, roles) = self.groups.entry(&policy.meta.uid).or_insert_with(|| {
            let group = Group::of(world, policy);
            let roles = Roles::of(world, policy, &group);
            (group, roles)
        });
        // A peer that is in an operation is a copy again afterwards.
        let names = Vec::from_iter(claims.iter().map(|pvc| &*pvc.meta.name));
        !policy.status.slots.is_empty()
            || !copies(world, group, roles, &subject.stand_in(), &names).is_empty()
    }

    fn refusal(&self, verdict: Verdict, claims: &[&Claim]) -> Outcome {
        let world = &self.survey.world;
        let mut fixes =
            Vec::from_iter(claims.iter().flat_map(|pvc| remedy::allow_move(world, pvc)));
        fixes.dedup();
        if let Some(claim) = claims.first().filter(|_| fixes.is_empty()) {
            fixes.push(Fix::new(
                "To see the plan of its move",
                remedy::move_command(world, claim) + " --dry-run",
            ));
        }
        Outcome {
            explanation: (
                format!("{}: {}", verdict.reason.as_str(), verdict.message),
                fixes,
            ),
            departure: None,
        }
    }

    /// A wait for another operation ends only if some operation gets further.
    fn is_running(&self, operation: &Operation) -> bool {
        is_working(operation) || waits_in_line(operation) && self.is_anything_working
    }

    fn of_operation(&self, operation: &Operation) -> Outcome {
        // After any other operation, the data is still there to be moved.
        let action = match operation.action() {
            Action::Replace if operation.phase().holds_replica() => Action::Replace,
            _ => Action::Move,
        };
        let copy = operation.copy();
        let departure = Departure {
            action,
            progress: if self.is_running(operation) {
                Progress::Running
            } else {
                Progress::Blocked
            },
            to: copy.and_then(|copy| copy.to.as_ref()).map(Text::from),
            pause: pause(
                action,
                copy.map_or(CopyMode::Live, |copy| copy.mode),
                !operation.spec.pod_uid.is_empty(),
            ),
        };
        Outcome {
            explanation: self.explain(operation),
            departure: Some(departure),
        }
    }

    fn explain(&self, operation: &Operation) -> (String, Vec<Fix>) {
        let Operation { meta, status, .. } = operation;
        let message = match &*status.reason {
            "" => format!("operation {} waits for the controller", meta.name),
            reason => format!(
                "operation {} is {:?} ({reason}): {}",
                meta.name, status.phase, status.message
            ),
        };
        if self.is_running(operation) {
            return (message, Vec::new());
        }
        let findings = operation::findings(self.survey, operation).into_iter();
        let mut fixes = Vec::from_iter(findings.flat_map(|finding| finding.fixes));
        fixes.push(Fix::new(
            "To see more",
            format!("reseat why podop/{} -n {}", meta.name, meta.namespace),
        ));
        (message, fixes)
    }
}
