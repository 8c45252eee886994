//! The one driver of all reconcilers: decide, confirm with fresh reads, perform, repeat.

use std::sync::Arc;
use std::time::Duration;

use jiff::Timestamp;
use tracing::Instrument;

use super::Outcome;
use super::{Controller, report};
use crate::cluster::ApiError;
use crate::metrics;
use reseat_core::operation;
use reseat_core::reconciler::{Confirmation, Key, Reconciler};
use reseat_core::world::{Decision, Effect, Inputs, Notice, Read, Step};

/// After this many writes, a key goes to the back of its queue.
const STEPS_PER_TURN: usize = 32;
/// Each round of reads can reveal more to read: a pod its PVCs, a PVC its PV.
const MOST_ROUNDS: usize = 16;

#[derive(Debug, thiserror::Error)]
pub enum Failure {
    #[error(transparent)]
    Api(#[from] ApiError),
    #[error("{0} was accepted but changed nothing; the CRDs may be older than reseat")]
    NoEffect(&'static str),
    #[error("the cluster changes faster than it can be read")]
    Unsettled,
}

impl Controller {
    /// What `decide` returns once it has no reads left to make.
    pub async fn confirmed<T>(
        &self,
        decide: impl Fn(Inputs, &mut Confirmation) -> (T, Vec<Read>),
    ) -> Result<T, Failure> {
        let mut confirmation = Confirmation::default();
        for _ in 0..MOST_ROUNDS {
            let (outcome, reads) = self.with_inputs(|inputs| decide(inputs, &mut confirmation));
            if reads.is_empty() {
                return Ok(outcome);
            }
            self.cache.refresh(&reads).await?;
        }
        Err(Failure::Unsettled)
    }

    async fn decide(&self, key: &Key) -> Result<Decision, Failure> {
        self.confirmed(|inputs, confirmation| {
            let (decision, reads, topics) = key.decide_and_record(inputs);
            (self.queues.subscriptions.lock()).subscribe(inputs.world, key, topics);
            if (self.reach.read().as_ref())
                .is_some_and(|reach| !reach.allows(inputs.world, key, &decision))
            {
                return (Decision::DONE, Vec::new());
            }
            let reads = confirmation.pending(decision.effect(), reads);
            (decision, reads)
        })
        .await
    }

    pub(super) async fn work(self: Arc<Self>, reconciler: Reconciler) {
        let (queue, label) = (self.queues.of(reconciler), [reconciler.as_str()]);
        loop {
            let key = queue.next().await;
            let (namespace, name) = (&*key.namespace, &*key.name);
            let span = tracing::info_span!("reconcile", reconciler = label[0], namespace, name);
            let timer = metrics::RECONCILE_DURATION
                .with_label_values(&label)
                .start_timer();
            let outcome = match self.reconcile(&key).instrument(span.clone()).await {
                Ok(outcome) => outcome,
                Err(failure) => {
                    metrics::RECONCILE_ERRORS.with_label_values(&label).inc();
                    self.report_failure(&key, &failure).instrument(span).await;
                    Outcome::Failed
                }
            };
            timer.observe_duration();
            queue.finish(key, outcome);
            // Most reconciles never wait for anything, and the webhook shares these threads.
            tokio::task::yield_now().await;
        }
    }

    async fn reconcile(self: &Arc<Self>, key: &Key) -> Result<Outcome, Failure> {
        let mut previous: Option<(Effect, Option<ApiError>)> = None;
        for _ in 0..STEPS_PER_TURN {
            self.cache.until_current().await;
            let Decision {
                step,
                recheck,
                is_exclusive,
                ..
            } = self.decide(key).await?;
            let later = recheck.map_or(Outcome::Settled, |at| Outcome::AgainIn(time_until(at)));
            match step {
                Step::Done => {
                    self.waits.lock().remove(key);
                    self.observed.lock().remove(key);
                }
                Step::Wait(notice) => self.wait(key, notice).await,
                Step::Act(effect, _) if self.observe_only => self.observe(key, &effect),
                Step::Act(Effect::CallHook(call), _) => return Ok(self.call_hook(key, call)),
                Step::Act(Effect::Order(_, order), _) => return Ok(self.order_pass(key, order)),
                Step::Act(effect, notice) => {
                    if let Some((_, error)) = previous.take().filter(|(last, _)| *last == effect) {
                        return Err(error.map_or(Failure::NoEffect(effect.name()), Failure::Api));
                    }
                    let _exclusive = match is_exclusive {
                        true => Some(self.exclusive.lock().await),
                        false => None,
                    };
                    let is_still_wanted = |inputs: Inputs| {
                        (key.decide(inputs).effect()).is_some_and(|now| now.is_same_write(&effect))
                    };
                    if is_exclusive && !self.with_inputs(is_still_wanted) {
                        continue;
                    }
                    let Some(signed) = self.sign(&effect) else {
                        return Ok(Outcome::AgainIn(Duration::from_secs(1)));
                    };
                    match self.perform(&signed, notice).await {
                        Err(error) if !error.is_stale() => return Err(error.into()),
                        outcome => previous = Some((effect, outcome.err())),
                    }
                    continue;
                }
            }
            return Ok(later);
        }
        Ok(Outcome::AgainIn(Duration::ZERO))
    }

    async fn perform(&self, effect: &Effect, notice: Option<Notice>) -> Result<(), ApiError> {
        let (kind, namespace, name) = effect.target();
        let before = self.cache.world().object(kind, namespace, name).cloned();
        self.writer.perform(effect).await?;
        report::count(effect, before.as_ref());
        let (effect, target) = (effect.name(), &**name);
        match notice {
            Some(notice) => {
                let (reason, detail) = (notice.verdict.reason.as_str(), &notice.verdict.message);
                tracing::info!(effect, target, reason, detail, "wrote");
                self.writer.publish(&notice).await;
            }
            None if effect.starts_with("set-") => tracing::debug!(effect, target, "wrote"),
            None => tracing::info!(effect, target, "wrote"),
        }
        Ok(())
    }

    async fn wait(&self, key: &Key, notice: Notice) {
        let before = self
            .waits
            .lock()
            .insert(key.clone(), notice.verdict.clone());
        // An operation's reason has had its Event along with the status write.
        if before.as_ref() != Some(&notice.verdict) && key.reconciler != Reconciler::Operation {
            let (reason, detail) = (notice.verdict.reason.as_str(), &notice.verdict.message);
            tracing::info!(reason, detail, "waiting");
            self.writer.publish(&notice).await;
        }
    }

    fn observe(&self, key: &Key, effect: &Effect) {
        if self.observed.lock().insert(key.clone(), effect.name()) != Some(effect.name()) {
            metrics::OBSERVED_EFFECTS
                .with_label_values(&[effect.name()])
                .inc();
            let target = &**effect.target().2;
            tracing::info!(
                effect = effect.name(),
                target,
                "would write, but for --observe-only"
            );
        }
    }

    async fn report_failure(&self, key: &Key, failure: &Failure) {
        tracing::warn!(error = %failure, "failed; retrying");
        let is_refusal = match failure {
            Failure::Api(error) => error.code().is_some(),
            _ => true,
        };
        if key.reconciler == Reconciler::Operation && is_refusal {
            let is_denial = matches!(failure, Failure::Api(error) if error.is_denial());
            let error = failure.to_string();
            let report = |inputs: Inputs| {
                operation::report_failure(inputs, &key.namespace, &key.name, &error, is_denial)
            };
            if let Step::Act(effect, notice) = self.with_inputs(report).step {
                self.perform(&effect, notice).await.ok();
            }
        }
    }
}

fn time_until(at: Timestamp) -> Duration {
    (at.duration_since(Timestamp::now()).try_into()).unwrap_or(Duration::ZERO)
}
