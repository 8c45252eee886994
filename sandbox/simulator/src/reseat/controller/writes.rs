//! A worker's write, which can fail, lose its reply or arrive late.

use super::{Job, Next, Process, RETRY_AFTER, Worker};
use crate::model::{Author, DENIED, Refusal, Store, Write};
use crate::reseat::Surroundings;
use reseat_api::Duration;
use reseat_api::mover::{self, End, Order};
use reseat_core::operation::{self, Answer};
use reseat_core::reconciler::{Confirmation, Reconciler};
use reseat_core::world::{Effect, Step, Text};

const CALL_WAITS: Duration = Duration::seconds(2);

impl Process {
    pub(super) fn write(
        &mut self,
        worker: &mut Worker,
        effect: &Effect,
        around: &mut Surroundings,
    ) -> Next {
        if let Effect::CallHook(call) = effect {
            self.ask(call, around);
            self.queue.add(worker.job.clone());
            return Next::Rest(None);
        }
        if let Effect::Order(_, order) = effect {
            return self.order_pass(worker, order, around);
        }
        let author = self.author(effect, worker.since);
        // A failed request is retried at once. Only a lasting refusal waits for a timer.
        if around.is_faulty() {
            match around.random.below(3) {
                0 => around
                    .story
                    .note("fault: write refused", around.cluster.store.revision()),
                1 => {
                    around.cluster.store.apply(effect, author).ok();
                    around
                        .story
                        .note("fault: reply lost", around.cluster.store.revision());
                }
                _ => {
                    let arrival = around.later();
                    around.late_writes.push((arrival, effect.clone(), author));
                }
            }
            self.queue.add(worker.job.clone());
            return Next::Rest(None);
        }
        let store = &mut around.cluster.store;
        let outcome = self
            .admit(effect, store, author)
            .and_then(|()| store.apply(effect, author));
        if outcome == Err(Refusal::Denied) {
            self.report_denial(worker, store);
            around.story.note("fault: write denied", store.revision());
            return Next::Rest(Some(RETRY_AFTER.after(around.cluster.store.now)));
        }
        if outcome != Err(Refusal::TryLater) {
            self.read(store, &effect.read_target());
        }
        if outcome == Err(Refusal::TryLater) || matches!(worker.job, Job::Review(_)) {
            return Next::Rest(Some(RETRY_AFTER.after(store.now)));
        }
        if outcome.is_err() {
            around.story.note("write conflict", store.revision());
        }
        worker.confirmation = Confirmation::default();
        worker.since = store.revision();
        Next::Continue
    }

    fn report_denial(&mut self, worker: &Worker, store: &mut Store) {
        if let Job::Reconcile(key) = &worker.job
            && key.reconciler == Reconciler::Operation
            && let Step::Act(effect, _) = operation::report_failure(
                self.inputs(store.now),
                &key.namespace,
                &key.name,
                DENIED,
                true,
            )
            .step
        {
            store
                .apply(&effect, self.author(&effect, worker.since))
                .ok();
            self.read(store, &effect.read_target());
        }
    }

    /// reseat's own evictions pass through its webhook like any other.
    fn admit(&mut self, effect: &Effect, store: &mut Store, author: Author) -> Result<(), Refusal> {
        let Effect::Evict(pod) = effect else {
            return Ok(());
        };
        let uid = effect.precondition().uid.map(|uid| &**uid);
        let mut confirmation = Confirmation::default();
        loop {
            let (answer, reads) =
                operation::decide_eviction(self.inputs(store.now), &pod.namespace, &pod.name, uid);
            let reads = confirmation.pending(None, reads);
            match answer {
                _ if !reads.is_empty() => reads.iter().for_each(|read| self.read(store, read)),
                Answer::Allow => return Ok(()),
                Answer::Gone(_) => return Err(Refusal::Stale),
                Answer::Retry(_) => return Err(Refusal::TryLater),
                Answer::Open(open, _) => {
                    return store.apply(&open, author).and(Err(Refusal::TryLater));
                }
            }
        }
    }

    fn order_pass(&mut self, worker: &Worker, order: &Order, around: &mut Surroundings) -> Next {
        let (Ok(mut answer) | Err(mut answer)) =
            around.cluster.order_pass(order, &mut around.random);
        if around.is_faulty() {
            let (end, why) = (End::Sender, "the answer was lost".into());
            answer = mover::Answer::Unreachable { end, why };
        }
        let store = &around.cluster.store;
        let what = match answer {
            mover::Answer::Running(_) => "movers: running",
            mover::Answer::Done { .. } => "movers: done",
            mover::Answer::Failed { .. } => "movers: failed",
            mover::Answer::Unreachable { .. } => "movers: unreachable",
            mover::Answer::Stranger(_) => "movers: outdated key",
        };
        around.story.note(what, store.revision());
        // The real call is a long poll. Without this delay, a worker would poll forever while time stands
        // still.
        let earlier = self.world.mover_answers.get(&Text::from(&order.operation));
        let is_no_news = store.movers.are_slow
            && earlier.is_some_and(|heard| {
                (heard.pass, &heard.answer) == (order.pass.number, &answer)
                    && store.now < CALL_WAITS.after(heard.at)
            });
        self.world.hear(order, answer, store.now);
        if !is_no_news {
            self.queue.add(worker.job.clone());
        }
        Next::Rest(is_no_news.then(|| CALL_WAITS.after(store.now)))
    }

    pub(super) fn author(&self, effect: &Effect, since: usize) -> Author {
        Author::Reseat(Write {
            process: self.id,
            leading_since: self.leading_since(),
            effect: effect.name(),
            since,
        })
    }
}
