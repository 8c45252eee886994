//! The simulation loop. In each round every reconciler runs and Kubernetes reacts. When a round
//! changes nothing, the clock jumps to the end of the earliest wait.

use super::Installation;
use super::draft::placeholder_uid;
use super::hooks::with_actions_passed;
use super::model::Model;
use super::node_event::NodeEvent;
use super::steps::{self, Step as PlanStep};
use super::survey::Survey;
use crate::reconciler::{Key, Reconciler};
use crate::world::views::{Claim, Meta, Node, Operation, Pod, Policy, View, Volume};
use crate::world::{Decision, Effect, Inputs, Settings, Step, Text, Verdict};
use reseat_api::{HookState, Phase, Reason};

/// These limits only stop a simulation that loops. No real forecast comes near them.
const ROUNDS_PER_POD: usize = 64;
const STEPS_PER_RECONCILE: usize = 64;

pub struct Run<'a> {
    pub survey: &'a Survey,
    pub model: Model,
    pub steps: Vec<PlanStep>,
    pub subjects: Vec<Subject<'a>>,
    pub instances: Vec<Settings>,
    /// Set if the forecast is for a node event.
    pub node: Option<(&'a Node, NodeEvent)>,
    namespaces: Vec<Text>,
}

/// A pod that the forecast is about.
pub struct Subject<'a> {
    pub pod: &'a Pod,
    /// The name of the operation that acts on it.
    pub operation: Option<Text>,
    /// Whether the drain still has to evict it.
    pub awaits_eviction: bool,
    /// Why the last eviction attempt failed.
    pub refusal: Option<Verdict>,
}

impl<'a> Run<'a> {
    pub fn new(survey: &'a Survey) -> Self {
        let mut instances: Vec<_> = survey
            .installations
            .iter()
            .map(|installation| installation.settings.clone())
            .collect();
        if instances.is_empty() {
            instances.push(Installation::unknown(&Settings::default().controller_id).settings);
        }
        Self {
            survey,
            model: Model::new(
                with_actions_passed(survey.world.clone(), survey.now),
                survey.now,
            ),
            steps: Vec::new(),
            subjects: Vec::new(),
            instances,
            node: None,
            namespaces: Vec::new(),
        }
    }

    pub fn track(&mut self, pods: impl Iterator<Item = &'a Pod>) {
        for pod in pods {
            if !self.namespaces.contains(&pod.meta.namespace) {
                self.namespaces.push(pod.meta.namespace.clone());
            }
            self.subjects.push(Subject {
                pod,
                operation: None,
                awaits_eviction: false,
                refusal: None,
            });
        }
    }

    /// Creates an operation for the most recently tracked pod.
    pub fn request(&mut self, mut operation: Operation) {
        (operation.meta.uid, operation.meta.created) =
            (placeholder_uid(&operation), self.model.now);
        if let Some(subject) = self.subjects.last_mut() {
            subject.operation = Some(operation.meta.name.clone());
        }
        self.model.put(operation);
    }

    pub fn inputs<'s>(&'s self, settings: &'s Settings) -> Inputs<'s> {
        Inputs {
            world: &self.model.world,
            settings,
            now: self.model.now,
        }
    }

    /// Runs until nothing changes. `others` runs in every round, after reseat.
    pub fn finish(&mut self, others: fn(&mut Self)) {
        let open = self
            .model
            .world
            .all::<Operation>("")
            .filter(|op| op.is_open());
        for _ in 0..ROUNDS_PER_POD * (self.subjects.len() + open.count()) {
            let before = self.model.version();
            let mut waits = Vec::new();
            for key in self.keys() {
                waits.extend(self.reconcile(&key).map(|verdict| (key, verdict)));
            }
            others(self);
            self.react();
            if self.model.version() != before {
                self.namespaces
                    .iter()
                    .for_each(|namespace| self.model.update_pdbs(namespace));
            } else if !self.advance_clock(&waits) {
                break;
            }
        }
    }

    pub fn react(&mut self) {
        for successor in self.model.react(&self.namespaces) {
            self.record_start(&successor);
        }
    }

    fn keys(&self) -> Vec<Key> {
        let world = &self.model.world;
        let mut keys: Vec<Key> = (self.subjects.iter())
            .map(|subject| Reconciler::Pod.key(&subject.pod.meta))
            .collect();
        for namespace in &self.namespaces {
            // Skip unrelated operations that are dormant or blocked on a failing hook.
            let can_progress = |op: &&Operation| {
                let is_failing =
                    (op.awaited_hook()).is_some_and(|hook| hook.state != HookState::ApprovalNeeded);
                op.has_work_left() && (!is_failing && !op.is_dormant() || self.is_tracked(&op.meta))
            };
            let operations = world.all::<Operation>(namespace).filter(can_progress);
            keys.extend(operations.map(|op| Reconciler::Operation.key(&op.meta)));
            keys.extend(
                world
                    .all::<Policy>(namespace)
                    .map(|policy| Reconciler::Policy.key(&policy.meta)),
            );
        }
        keys
    }

    /// At most one instance is responsible for a key.
    pub fn decide(&self, key: &Key) -> Decision {
        let mut decisions = self
            .instances
            .iter()
            .map(|settings| key.decide(self.inputs(settings)));
        // What a policy's storage would open next is no part of the question.
        let is_unrelated = |decision: &Decision| {
            key.reconciler == Reconciler::Policy
                && matches!(decision.effect(), Some(Effect::CreateOperation { .. }))
        };
        decisions
            .find(|decision| decision.step != Step::Done && !is_unrelated(decision))
            .unwrap_or(Decision::DONE)
    }

    /// Reconciles the key until it is done or has to wait. Returns the wait.
    fn reconcile(&mut self, key: &Key) -> Option<Verdict> {
        self.adopt_operations();
        for _ in 0..STEPS_PER_RECONCILE {
            let (step, tracked) = (self.decide(key).step, self.tracked_operation(key).cloned());
            let world = &self.model.world;
            match step {
                Step::Done => break,
                Step::Act(effect, _) => {
                    self.record(
                        tracked
                            .and_then(|op| steps::of_effect(world, self.model.now, &op, &effect)),
                    );
                    self.model.apply(&effect);
                }
                Step::Wait(notice) => {
                    let (verdict, now) = (notice.verdict, self.model.now);
                    let Some(operation) = tracked else {
                        return Some(verdict);
                    };
                    self.record(steps::of_wait(world, now, &operation, &verdict));
                    if !self.satisfy_wait(&operation, verdict.reason) {
                        return Some(verdict);
                    }
                }
            }
        }
        None
    }

    /// Simulates the outside action that the operation waits for. Returns whether to retry now.
    fn satisfy_wait(&mut self, operation: &Operation, reason: Reason) -> bool {
        let world = &self.model.world;
        match (
            reason,
            world.get::<Pod>(&operation.meta.namespace, &operation.spec.pod),
        ) {
            (Reason::Held, Some(pod)) => {
                self.model.edit(&pod.pin(), |pod: &mut Pod| {
                    pod.meta.finalizers = Box::default()
                });
            }
            (Reason::ApprovalNeeded | Reason::HookBeforeStart, _) => {
                return self.approve_hook(operation);
            }
            (Reason::SwitchingOver, Some(_)) => return self.switch_over(operation),
            (Reason::WaitingForAgent, _) => {
                for volume in operation.status.claims.iter().flat_map(|pin| &pin.volume) {
                    self.wipe(&volume.name);
                }
            }
            (Reason::Expanding, _) => {
                let claims = operation.spec.expand.iter().filter_map(|expansion| {
                    world.get::<Claim>(&operation.meta.namespace, &expansion.name)
                });
                let grown: Vec<_> = claims
                    .filter_map(|pvc| {
                        Some((pvc.pin(), world.volume_of(pvc)?.pin(), pvc.request.bytes))
                    })
                    .collect();
                for (claim, volume, bytes) in grown {
                    self.model
                        .edit(&claim, |pvc: &mut Claim| pvc.status.bytes = bytes);
                    self.model
                        .edit(&volume, |pv: &mut Volume| pv.bytes = pv.bytes.max(bytes));
                }
            }
            // The model recreates only the pods that it deleted, so register a pod that was already gone.
            (Reason::WaitingForSuccessor, None) if operation.spec.pod_uid.is_empty() => {
                let is_replica = |pod: &Pod| {
                    (&pod.meta.namespace, &*pod.meta.name)
                        == (&operation.meta.namespace, &*operation.spec.pod)
                };
                let subject = self.subjects.iter().find(|subject| is_replica(subject.pod));
                let is_new = !self
                    .model
                    .deleted_pods
                    .iter()
                    .any(|(pod, _)| is_replica(pod));
                self.model.deleted_pods.extend(
                    subject
                        .filter(|_| is_new)
                        .map(|subject| (subject.pod.clone(), Vec::new())),
                );
                return false;
            }
            _ => return false,
        }
        true
    }

    fn advance_clock(&mut self, waits: &[(Key, Verdict)]) -> bool {
        let is_open = |subject: &Subject| {
            subject.awaits_eviction || self.operation_of(subject).is_some_and(Operation::is_open)
        };
        let times = waits.iter().filter_map(|(_, verdict)| verdict.until);
        let next = times.filter(|at| *at > self.model.now).min();
        let next = next.filter(|_| self.subjects.iter().any(is_open));
        self.model.now = next.unwrap_or(self.model.now);
        next.is_some()
    }

    /// Links each subject without a requested operation to one that the controller opens for it.
    fn adopt_operations(&mut self) {
        let (before, now) = (&self.survey.world, &self.model.world);
        for subject in &mut self.subjects {
            let meta = &subject.pod.meta;
            // An operation that was already open, as in a roll, can end uncommitted and be superseded.
            let ended_uncommitted = |name: &Text| {
                let [then, now] =
                    [before, now].map(|world| world.get::<Operation>(&meta.namespace, name));
                self.node.is_some()
                    && then.is_some()
                    && now.is_some_and(|op| !op.is_open() && op.status.committed_at.is_none())
            };
            if subject
                .operation
                .as_ref()
                .is_some_and(|name| !ended_uncommitted(name))
            {
                continue;
            }
            let mut operations = self.model.world.operations_on(&meta.namespace, &meta.name);
            let open = operations.find(|op| {
                op.phase().holds_replica()
                    && (op.spec.roll.is_none() || op.phase() != Phase::Queued)
            });
            subject.operation = open.map(|op| op.meta.name.clone());
        }
    }

    pub fn operation_of(&self, subject: &Subject) -> Option<&Operation> {
        (self.model.world).get(&subject.pod.meta.namespace, subject.operation.as_ref()?)
    }

    fn is_tracked(&self, operation: &Meta) -> bool {
        (self.subjects.iter()).any(|subject| {
            subject.pod.meta.namespace == operation.namespace
                && subject.operation.as_ref() == Some(&operation.name)
        })
    }

    /// The operation with this key, if it acts on a subject.
    fn tracked_operation(&self, key: &Key) -> Option<&Operation> {
        let operation = self
            .model
            .world
            .get::<Operation>(&key.namespace, &key.name)?;
        (key.reconciler == Reconciler::Operation && self.is_tracked(&operation.meta))
            .then_some(operation)
    }

    /// Adds a step to the plan, unless it is a repeated wait or hook call.
    pub fn record(&mut self, step: Option<PlanStep>) {
        let step = step.filter(|step| !self.steps.iter().any(|earlier| earlier.repeats(step)));
        self.steps.extend(step);
    }

    fn record_start(&mut self, successor: &Pod) {
        let (namespace, name) = (&successor.meta.namespace, &successor.meta.name);
        let mut subjects = self.subjects.iter();
        let subject = subjects.find(|subject| {
            (&subject.pod.meta.namespace, &subject.pod.meta.name) == (namespace, name)
        });
        let step = subject.and_then(|subject| {
            let operation = self
                .operation_of(subject)
                .filter(|op| op.status.committed_at.is_some());
            (operation.is_some() || subject.operation.is_none())
                .then(|| steps::of_start(&self.model.world, self.model.now, successor, operation))
        });
        self.record(step);
    }
}
