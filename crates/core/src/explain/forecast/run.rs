//! The loop: every reconciler takes its turn, Kubernetes reacts, and when nothing moves any more,
//! the clock jumps to the next moment that something waits for.

use std::collections::BTreeSet;

use jiff::Timestamp;

use super::Installation;
use super::draft::stand_in_uid;
use super::hooks::with_actions_passed;
use super::model::Model;
use super::node_event::NodeEvent;
use super::steps::{self, Step as Told};
use super::survey::Survey;
use crate::reconciler::{Key, Reconciler};
use crate::world::views::{Claim, Meta, Node, Operation, Pod, Policy, View, Volume};
use crate::world::{Decision, Inputs, Settings, Step, Text, Verdict};
use reseat_api::{HookState, Phase, Reason};

/// Far more than any forecast needs for one pod; reached only if the model goes round in circles.
const ROUNDS_PER_POD: usize = 64;
const STEPS_PER_TURN: usize = 64;

pub struct Run<'a> {
    pub survey: &'a Survey,
    pub model: Model,
    pub steps: Vec<Told>,
    pub subjects: Vec<Subject<'a>>,
    pub instances: Vec<Settings>,
    /// The node in question, if the forecast is about one.
    pub node: Option<(&'a Node, NodeEvent)>,
    namespaces: Vec<Text>,
}

/// A pod that the forecast is about.
pub struct Subject<'a> {
    pub pod: &'a Pod,
    /// The name of the operation that acts on it.
    pub operation: Option<Text>,
    /// Whether a drain has yet to evict it.
    pub is_drained: bool,
    /// Why the drain's last try failed.
    pub refusal: Option<Verdict>,
}

impl<'a> Run<'a> {
    pub fn new(survey: &'a Survey) -> Self {
        let mut instances: Vec<_> = survey
            .installations
            .iter()
            .map(|it| it.settings.clone())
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

    pub fn follow(&mut self, pods: impl Iterator<Item = &'a Pod>) {
        for pod in pods {
            if !self.namespaces.contains(&pod.meta.namespace) {
                self.namespaces.push(pod.meta.namespace.clone());
            }
            self.subjects.push(Subject {
                pod,
                operation: None,
                is_drained: false,
                refusal: None,
            });
        }
    }

    /// Creates an operation on the pod that was followed last.
    pub fn request(&mut self, mut operation: Operation) {
        (operation.meta.uid, operation.meta.created) = (stand_in_uid(&operation), self.model.now);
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

    /// `others` takes a turn in every round, after reseat.
    pub fn finish(&mut self, others: fn(&mut Self)) {
        let open = self
            .model
            .world
            .all::<Operation>("")
            .filter(|it| it.is_open());
        for _ in 0..ROUNDS_PER_POD * (self.subjects.len() + open.count()) {
            let before = self.model.version();
            let mut waits = Vec::new();
            for key in self.keys() {
                waits.extend(self.turn(&key).map(|verdict| (key, verdict)));
            }
            others(self);
            self.react();
            if self.model.version() != before {
                self.namespaces
                    .iter()
                    .for_each(|namespace| self.model.recount(namespace));
            } else if !self.pass_time(&waits) {
                break;
            }
        }
    }

    pub fn react(&mut self) {
        for successor in self.model.react(&self.namespaces) {
            self.tell_start(&successor);
        }
    }

    fn keys(&self) -> Vec<Key> {
        let world = &self.model.world;
        let mut keys: Vec<Key> = (self.subjects.iter())
            .map(|it| Reconciler::Pod.key(&it.pod.meta))
            .collect();
        for namespace in &self.namespaces {
            // Someone else's hook that fails today is not hoped to pass.
            let moves = |op: &&Operation| {
                op.has_work_left()
                    && (op
                        .awaited_hook()
                        .is_none_or(|it| it.state == HookState::ApprovalNeeded)
                        && !op.is_dormant()
                        || self.is_told(&op.meta))
            };
            let operations = world.all::<Operation>(namespace).filter(moves);
            keys.extend(operations.map(|op| Reconciler::Operation.key(&op.meta)));
            keys.extend(
                world
                    .all::<Policy>(namespace)
                    .map(|it| Reconciler::Policy.key(&it.meta)),
            );
        }
        keys
    }

    /// At most one instance has anything to say about a key.
    pub fn decide(&self, key: &Key) -> Decision {
        let mut decisions = self.instances.iter().map(|it| key.decide(self.inputs(it)));
        decisions
            .find(|it| it.step != Step::Done)
            .unwrap_or(Decision::DONE)
    }

    /// Acts until the key is done, or returns what it waits for.
    fn turn(&mut self, key: &Key) -> Option<Verdict> {
        self.adopt_operations();
        for _ in 0..STEPS_PER_TURN {
            let (step, told) = (self.decide(key).step, self.told(key).cloned());
            let world = &self.model.world;
            match step {
                Step::Done => break,
                Step::Act(effect, _) => {
                    self.tell(
                        told.and_then(|op| steps::of_effect(world, self.model.now, &op, &effect)),
                    );
                    self.model.apply(&effect);
                }
                Step::Wait(notice) => {
                    let (verdict, now) = (notice.verdict, self.model.now);
                    let Some(operation) = told else {
                        return Some(verdict);
                    };
                    self.tell(steps::of_wait(world, now, &operation, &verdict));
                    if !self.give_way(&operation, verdict.reason) {
                        return Some(verdict);
                    }
                }
            }
        }
        None
    }

    /// Does what the operation waits for someone else to do.
    fn give_way(&mut self, operation: &Operation, reason: Reason) -> bool {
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
            (Reason::SwitchingOver, Some(_)) => return self.move_role(operation),
            (Reason::WaitingForAgent, _) => {
                for volume in operation.status.claims.iter().flat_map(|pin| &pin.volume) {
                    self.wipe(&volume.name);
                }
            }
            (Reason::Expanding, _) => {
                let claims = operation
                    .spec
                    .expand
                    .iter()
                    .filter_map(|it| world.get::<Claim>(&operation.meta.namespace, &it.name));
                let grown: Vec<_> = claims
                    .filter_map(|it| Some((world.volume_of(it)?.pin(), it.request.bytes)))
                    .collect();
                for (volume, bytes) in grown {
                    self.model
                        .edit(&volume, |it: &mut Volume| it.bytes = it.bytes.max(bytes));
                }
            }
            // Only what has left in the forecast is recreated in it.
            (Reason::WaitingForSuccessor, None) if operation.spec.pod_uid.is_empty() => {
                let is_it = |pod: &Pod| {
                    (&pod.meta.namespace, &*pod.meta.name)
                        == (&operation.meta.namespace, &*operation.spec.pod)
                };
                let subject = self.subjects.iter().find(|it| is_it(it.pod));
                let is_new = !self.model.departed.iter().any(|(pod, _)| is_it(pod));
                self.model.departed.extend(
                    subject
                        .filter(|_| is_new)
                        .map(|it| (it.pod.clone(), Vec::new())),
                );
                return false;
            }
            _ => return false,
        }
        true
    }

    fn pass_time(&mut self, waits: &[(Key, Verdict)]) -> bool {
        let is_open = |subject: &Subject| {
            subject.is_drained || self.operation_of(subject).is_some_and(Operation::is_open)
        };
        let times: BTreeSet<Timestamp> = waits.iter().filter_map(|(_, it)| it.until).collect();
        let next = times.into_iter().find(|at| *at > self.model.now);
        let next = next.filter(|_| self.subjects.iter().any(is_open));
        self.model.now = next.unwrap_or(self.model.now);
        next.is_some()
    }

    /// A subject for which nothing was requested is followed through whatever opens for it.
    fn adopt_operations(&mut self) {
        let (before, now) = (&self.survey.world, &self.model.world);
        for subject in &mut self.subjects {
            let meta = &subject.pod.meta;
            // One that was open already, as in a roll, may end with the pod and make way for another.
            let came_to_nothing = |name: &Text| {
                let [then, now] =
                    [before, now].map(|it| it.get::<Operation>(&meta.namespace, name));
                self.node.is_some()
                    && then.is_some()
                    && now.is_some_and(|op| !op.is_open() && op.status.committed_at.is_none())
            };
            if subject
                .operation
                .as_ref()
                .is_some_and(|it| !came_to_nothing(it))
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

    fn is_told(&self, operation: &Meta) -> bool {
        (self.subjects.iter()).any(|it| {
            it.pod.meta.namespace == operation.namespace
                && it.operation.as_ref() == Some(&operation.name)
        })
    }

    /// The operation behind a key, if it is one of those that the plan tells of.
    fn told(&self, key: &Key) -> Option<&Operation> {
        let operation = self
            .model
            .world
            .get::<Operation>(&key.namespace, &key.name)?;
        (key.reconciler == Reconciler::Operation && self.is_told(&operation.meta))
            .then_some(operation)
    }

    /// A wait is seen at every turn, and a hook may be asked again; each is told once.
    pub fn tell(&mut self, step: Option<Told>) {
        let step = step.filter(|step| !self.steps.iter().any(|told| told.repeats(step)));
        self.steps.extend(step);
    }

    fn tell_start(&mut self, successor: &Pod) {
        let (namespace, name) = (&successor.meta.namespace, &successor.meta.name);
        let mut subjects = self.subjects.iter();
        let subject =
            subjects.find(|it| (&it.pod.meta.namespace, &it.pod.meta.name) == (namespace, name));
        let step = subject.and_then(|subject| {
            let operation = self
                .operation_of(subject)
                .filter(|op| op.status.committed_at.is_some());
            (operation.is_some() || subject.operation.is_none())
                .then(|| steps::of_start(&self.model.world, self.model.now, successor, operation))
        });
        self.tell(step);
    }
}
