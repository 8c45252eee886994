//! One `reseat run` that believes that it leads. Like the driver, a worker decides, makes the reads
//! that the decision asks for, decides again, and writes. Only the real [`Subscriptions`] and the decisions'
//! own timers give it work, so a missed wake-up shows as a stall.

mod hooks;
mod writes;

use jiff::Timestamp;
use serde_json::Value;

use super::{Surroundings, reads};
use crate::model::{Author, Cluster, NAMES, Refusal, Store};
use reseat_api::{Duration, Reason};
use reseat_core::operation::{self, Answer};
use reseat_core::rebind;
use reseat_core::reconciler::{Confirmation, Key, Reconciler};
use reseat_core::wake::{Subscriptions, all_keys};
use reseat_core::world::{
    Change, Effect, Inputs, Kind, Read, Readings, Settings, Step, Text, World,
};

const MOST_WORKERS: usize = 4;
pub const RETRY_AFTER: Duration = Duration::seconds(5);

pub struct Process {
    id: usize,
    world: World,
    settings: Settings,
    /// For each kind: how far its watch has got, and the step until which it delivers nothing.
    watches: [(usize, usize); Kind::ALL.len()],
    queue: Queue,
    timers: Vec<(Timestamp, Job)>,
    workers: Vec<Worker>,
    pub frozen_until: usize,
}

#[derive(Default)]
struct Queue {
    due: Vec<Job>,
    subscriptions: Subscriptions,
}

impl Queue {
    fn add(&mut self, job: Job) {
        if !self.due.contains(&job) {
            self.due.push(job);
        }
    }

    fn add_keys(&mut self, keys: Vec<Key>) {
        keys.into_iter()
            .filter(is_modelled)
            .for_each(|key| self.add(Job::Reconcile(key)));
    }

    fn wake(&mut self, world: &World, change: &Change) {
        let keys = self.subscriptions.due_after(world, change);
        self.add_keys(keys);
    }
}

#[derive(Clone, Debug, PartialEq)]
enum Job {
    Reconcile(Key),
    /// A drain's eviction of the pod of this name, which the drain repeats while it is refused.
    Review(Text),
}

struct Worker {
    job: Job,
    since: usize,
    confirmation: Confirmation,
    to_read: Vec<Read>,
    to_write: Option<Effect>,
    resumes_at: usize,
}

/// What a worker does after a step.
enum Next {
    Continue,
    Rest(Option<Timestamp>),
}

impl Process {
    pub fn start(
        id: usize,
        Cluster {
            store, scenario, ..
        }: &Cluster,
    ) -> Self {
        let mut process = Self {
            id,
            world: reads::list_everything(store),
            settings: Settings {
                max_automatic_per_hour: scenario.automatic_per_hour,
                reads_usage: true,
                mover_image: Some("reseat".into()),
                ..Settings::default()
            },
            watches: Kind::ALL.map(|_| (store.revision(), 0)),
            queue: Queue::default(),
            timers: Vec::new(),
            workers: Vec::new(),
            frozen_until: 0,
        };
        process.queue.add_keys(all_keys(&process.world, ""));
        process
    }

    /// All memory is lost, but a write that it was about to make may be on its way.
    pub fn kill(mut self, around: &mut Surroundings) {
        for worker in std::mem::take(&mut self.workers) {
            let sent = worker.to_write.filter(|effect| {
                !matches!(effect, Effect::CallHook(_) | Effect::Order(..))
                    && around.random.one_in(2)
            });
            if let Some(effect) = sent {
                let author = self.author(&effect, worker.since);
                around.late_writes.push((worker.resumes_at, effect, author));
            }
        }
    }

    pub fn leading_since(&self) -> Timestamp {
        self.world.leading_since
    }

    pub fn resume_workers(&mut self) {
        (self.workers.iter_mut()).for_each(|worker| worker.resumes_at = 0);
    }

    pub fn stall_watch(&mut self, kind: Kind, until: usize) {
        self.watches[kind as usize].1 = until;
    }

    pub fn review(&mut self, pod: Text) {
        self.queue.add(Job::Review(pod));
    }

    /// Its webhook's answer comes from its cache, however old.
    pub fn steer(&self, claim: &str, now: Timestamp) -> Option<Value> {
        rebind::replacement_of(self.inputs(now), &NAMES.namespace, claim)
    }

    pub fn receive_usage(&mut self, readings: &Readings) {
        self.world.usage = readings.clone();
        self.queue
            .add_keys(vec![Reconciler::Policy.named(&NAMES.namespace, &NAMES.db)]);
    }

    pub fn end_drains(&mut self) {
        self.timers
            .retain(|(_, job)| !matches!(job, Job::Review(_)));
    }

    pub fn ring_timers(&mut self, now: Timestamp) {
        for (_, job) in self.timers.extract_if(.., |(at, _)| *at <= now) {
            self.queue.add(job);
        }
    }

    /// Delivers some of the events that are on their way, if there are any.
    pub fn watch(&mut self, around: &mut Surroundings) -> bool {
        let (store, mut any) = (&around.cluster.store, false);
        for (kind, (seen, stalled_until)) in Kind::ALL.into_iter().zip(&mut self.watches) {
            if *seen >= store.changed_at(kind) || around.step < *stalled_until {
                continue;
            }
            any = true;
            while *seen < store.changed_at(kind) {
                let entry = &store.log[*seen];
                if entry.kind == kind && around.fault_rate != 0 && around.random.one_in(4) {
                    break;
                }
                *seen += 1;
                if entry.kind == kind
                    && let Some(change) = reads::deliver(&mut self.world, entry, *seen)
                {
                    self.queue.wake(&self.world, &change);
                }
            }
        }
        any
    }

    /// Lets one worker take one step, if any can.
    pub fn work(&mut self, around: &mut Surroundings) -> bool {
        let awake =
            (0..self.workers.len()).filter(|at| self.workers[*at].resumes_at <= around.step);
        let awake = around.random.choose(awake);
        let is_hiring = self.workers.len() < MOST_WORKERS
            && (awake.is_none() || around.fault_rate != 0 && around.random.one_in(4));
        let hired = is_hiring.then(|| self.hire(around)).flatten();
        let Some(mut worker) = hired.or_else(|| awake.map(|at| self.workers.swap_remove(at)))
        else {
            return false;
        };
        let next = if let Some(effect) = worker.to_write.take() {
            self.write(&mut worker, &effect, around)
        } else if worker.to_read.is_empty() {
            self.decide(&mut worker, around)
        } else {
            self.read_some(&mut worker, around)
        };
        match next {
            Next::Continue => {
                if around.is_ambushing
                    && worker.to_write.as_ref().is_some_and(matters)
                    && around.random.one_in(3)
                {
                    around.is_ambushing = false;
                    worker.resumes_at = around.later() + 40;
                } else if around.is_faulty() {
                    worker.resumes_at = around.later();
                }
                self.workers.push(worker);
            }
            Next::Rest(until) => self.timers.extend(until.map(|at| (at, worker.job))),
        }
        true
    }

    /// A key that has something to write, although nothing will ever make a worker look at it.
    pub fn forgotten(&self, now: Timestamp) -> Option<(Key, Effect)> {
        let has_timer =
            |key: &Key| (self.timers.iter()).any(|(_, job)| *job == Job::Reconcile(key.clone()));
        let mut untimed = all_keys(&self.world, "")
            .into_iter()
            .filter(|key| is_modelled(key) && !has_timer(key));
        untimed.find_map(|key| {
            let effect = key.decide(self.inputs(now)).effect()?.clone();
            Some((key, effect))
        })
    }

    fn inputs(&self, now: Timestamp) -> Inputs<'_> {
        Inputs {
            world: &self.world,
            settings: &self.settings,
            now,
        }
    }

    fn hire(&mut self, around: &mut Surroundings) -> Option<Worker> {
        let due = &mut self.queue.due;
        let first = around.random.below(due.len());
        let is_free = |at: &usize| self.workers.iter().all(|worker| worker.job != due[*at]);
        let job = due.swap_remove((first..due.len()).chain(0..first).find(is_free)?);
        self.timers.retain(|timer| timer.1 != job);
        let since = around.cluster.store.revision();
        Some(Worker {
            job,
            since,
            confirmation: Confirmation::default(),
            to_read: Vec::new(),
            to_write: None,
            resumes_at: 0,
        })
    }

    fn decide(&mut self, worker: &mut Worker, around: &mut Surroundings) -> Next {
        let store = &mut around.cluster.store;
        let inputs = Inputs {
            world: &self.world,
            settings: &self.settings,
            now: store.now,
        };
        let retry = Next::Rest(Some(RETRY_AFTER.after(store.now)));
        match &worker.job {
            Job::Reconcile(key) => {
                let (decision, reads, topics) = key.decide_and_record(inputs);
                self.queue.subscriptions.subscribe(&self.world, key, topics);
                worker.to_read = worker.confirmation.pending(decision.effect(), reads);
                match decision.step {
                    _ if !worker.to_read.is_empty() => {}
                    // The program waits for nothing between this decision and the call.
                    Step::Act(Effect::CallHook(call), _) if call.time_limit.is_none() => {
                        self.start_action(call, around);
                        return Next::Rest(decision.recheck);
                    }
                    Step::Act(effect, notice) => {
                        around
                            .story
                            .reach(notice.map(|notice| notice.verdict.reason));
                        worker.to_write = Some(effect);
                    }
                    Step::Wait(notice) => {
                        around.story.reach(Some(notice.verdict.reason));
                        return Next::Rest(decision.recheck);
                    }
                    Step::Done => return Next::Rest(decision.recheck),
                }
            }
            Job::Review(pod) => {
                let (answer, reads) =
                    operation::decide_eviction(inputs, &NAMES.namespace, pod, None);
                worker.to_read = worker.confirmation.pending(None, reads);
                store.author = Author::Person;
                match answer {
                    _ if !worker.to_read.is_empty() => {}
                    Answer::Open(effect, _) => worker.to_write = Some(*effect),
                    Answer::Allow if store.evict(pod) != Err(Refusal::TryLater) => {
                        return Next::Rest(None);
                    }
                    Answer::Gone(_) => return Next::Rest(None),
                    Answer::Allow | Answer::Retry(_) => return retry,
                }
            }
        }
        Next::Continue
    }

    /// The reads of one round are separate requests, which are answered in any order.
    fn read_some(&mut self, worker: &mut Worker, around: &mut Surroundings) -> Next {
        while !worker.to_read.is_empty() {
            let read = worker
                .to_read
                .swap_remove(around.random.below(worker.to_read.len()));
            self.read(&around.cluster.store, &read);
            if around.fault_rate != 0 && around.random.one_in(4) {
                break;
            }
        }
        Next::Continue
    }

    fn read(&mut self, store: &Store, read: &Read) {
        reads::read(&mut self.world, store, read, |world, change| {
            self.queue.wake(world, &change)
        });
    }
}

/// The model has one namespace, and no drain that waits for a pod, so it leaves the node holder out.
fn is_modelled(key: &Key) -> bool {
    key.reconciler != Reconciler::Node
}

fn matters(effect: &Effect) -> bool {
    match effect {
        Effect::SetOperationStatus(_, status) => {
            [Reason::Committed, Reason::LastPass, Reason::Verified]
                .iter()
                .any(|reason| status.reason == reason.as_str())
        }
        Effect::SetPolicyStatus(_, status) => {
            !status.slots.is_empty() && status.available_replicas == status.replicas
        }
        Effect::Delete(_) | Effect::Evict(_) | Effect::EditVolume(..) => true,
        _ => false,
    }
}
