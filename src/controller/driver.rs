//! The one driver of all reconcilers: decide, confirm with fresh reads, perform, repeat.

use std::sync::Arc;
use std::time::Duration;

use jiff::Timestamp;
use tracing::Instrument;

use super::Outcome;
use super::{Controller, report};
use crate::cluster::ApiError;
use crate::metrics;
use reseat_api::{Phase, Reason};
use reseat_core::operation;
use reseat_core::reconciler::{Key, Reconciler};
use reseat_core::world::{Decision, Effect, Inputs, Kind, Notice, Read, Step};

/// After this many writes, a key goes to the back of its queue.
const STEPS_PER_TURN: usize = 32;
/// Each round of reads can reveal more to read: a pod its claims, a claim its volume.
const MOST_ROUNDS: usize = 8;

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
    /// What `decide` returns once every read that it asks for has been made.
    pub async fn confirmed<T>(
        &self,
        decide: impl Fn(Inputs) -> (T, Vec<Read>),
    ) -> Result<T, Failure> {
        let mut made: Vec<Read> = Vec::new();
        for _ in 0..MOST_ROUNDS {
            let (outcome, mut reads) = self.with_inputs(&decide);
            reads.retain(|read| !made.contains(read));
            if reads.is_empty() {
                return Ok(outcome);
            }
            self.cache.refresh(&reads).await?;
            made.append(&mut reads);
        }
        Err(Failure::Unsettled)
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
            let decide = |inputs: Inputs| {
                let Decision {
                    step,
                    mut confirm,
                    recheck,
                } = key.decide(inputs);
                // A commit is final unless etcd is restored, and these writes would not notice that.
                if key.reconciler == Reconciler::Operation
                    && let Step::Act(
                        Effect::Delete(_)
                        | Effect::DeleteNow(_)
                        | Effect::Evict(_)
                        | Effect::EditVolume(..),
                        _,
                    ) = step
                {
                    confirm.push(Read::one(Kind::Operation, &key.namespace, &key.name));
                }
                ((step, recheck), confirm)
            };
            let (step, recheck) = self.confirmed(decide).await?;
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
                    let takes_turn = takes_turn(&effect);
                    let _turn = match takes_turn {
                        true => Some(self.turn.lock().await),
                        false => None,
                    };
                    let still_wanted = |inputs: Inputs| match key.decide(inputs).step {
                        // The time in a status has moved on.
                        Step::Act(now @ Effect::SetOperationStatus(..), _) => {
                            self::takes_turn(&now) && now.name() == effect.name()
                        }
                        Step::Act(now, _) => now == effect,
                        _ => false,
                    };
                    if takes_turn && !self.with_inputs(still_wanted) {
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

/// No compare-and-swap spans the policies that share a PodDisruptionBudget, or the moves that share
/// a node. So gates close and copies start one at a time, each decided with the last one in view.
fn takes_turn(effect: &Effect) -> bool {
    match effect {
        Effect::SetOperationStatus(_, status) => {
            status.phase == Phase::Copying && status.reason == Reason::Started.as_str()
        }
        _ => matches!(effect, Effect::SetGate(_, false)),
    }
}

fn time_until(at: Timestamp) -> Duration {
    (at.duration_since(Timestamp::now()).try_into()).unwrap_or(Duration::ZERO)
}
