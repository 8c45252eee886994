//! Carries out [`operation::decide_eviction`] and [`holder::hold_eviction`]. Whatever goes wrong, the drain goes on as it would
//! without reseat, or is asked to retry.

use std::time::Duration;

use http::StatusCode;
use tokio::sync::Semaphore;
use tokio::time::{Instant, timeout_at};

use super::reply::Reply;
use super::review::Review;
use crate::cluster::{Cache, Writer};
use crate::controller::Controller;
use crate::metrics;
use reseat_api::{Reason, printable};
use reseat_core::holder;
use reseat_core::operation::{self, Answer};
use reseat_core::world::views::{Pod, View};
use reseat_core::world::{Effect, Inputs, Kind, Notice, Read, Verdict};

const LONGEST_WAIT: Duration = Duration::from_millis(2200);

/// Anyone can post a review, so the reads that reviews can cause are limited.
static READERS: Semaphore = Semaphore::const_new(16);

/// How long an answer may take. Past the webhook's timeout the API server lets the eviction through.
/// It sends that timeout in the query, as `timeout=3s`.
fn time_allowed(query: &str) -> Duration {
    let seconds = (query.split('&')).find_map(|pair| {
        pair.strip_prefix("timeout=")?
            .strip_suffix('s')?
            .parse()
            .ok()
    });
    // A quarter is left for the way here and back.
    seconds.map_or(LONGEST_WAIT, |seconds| {
        LONGEST_WAIT.min(Duration::from_millis(750) * seconds)
    })
}

pub async fn answer(controller: &Controller, review: &Review<'_>, query: &str) -> Reply {
    let (namespace, name) = (&*review.namespace, &*review.name);
    // Names are at most this long, and longer text must not enter the pool of shared strings.
    if namespace.is_empty() || namespace.len() > 63 || name.len() > 253 {
        return Reply::default();
    }
    // This is reseat's own dry run. It would be allowed anyway, so the reads are skipped.
    if review.is_dry_run() && review.evicted_uid().is_some() {
        return Reply::default();
    }
    let uid = review.evicted_uid();
    let decide = |inputs: Inputs| operation::decide_eviction(inputs, namespace, name, uid);
    let (may_be_held, (_, reads)) =
        controller.with_inputs(|inputs| (holder::may_hold_evictions(inputs), decide(inputs)));
    if reads.is_empty() && !may_be_held
        || !(controller.is_leader_alive() || controller.observe_only)
    {
        return Reply::default();
    }
    let confirming = async {
        let _turn = READERS.acquire().await.ok()?;
        let answer = confirmed(controller, decide).await?;
        if !may_be_held || matches!(answer, Answer::Retry(_) | Answer::Open(..)) {
            return Some(answer);
        }
        // The cache has the pods of only some namespaces.
        let read = [Read::one(Kind::Pod, namespace, name)];
        let found = Cache::snapshot(controller.cache().api(), &read)
            .await
            .ok()?;
        let hold = |inputs: Inputs| {
            holder::hold_eviction(inputs, (namespace, name), uid, found.get(namespace, name))
        };
        Some(match confirmed(controller, hold).await? {
            Answer::Allow => answer,
            held => held,
        })
    };
    let allowed = time_allowed(query);
    let deadline = Instant::now() + allowed;
    let confirmed = timeout_at(deadline, confirming).await.ok().flatten();
    // The cache may not know of the cordon yet, and letting the pod go would skip its hooks. This
    // cannot last: without the API server there is soon no live leader, and then all evictions pass.
    let unsure = || {
        Answer::Retry(format!(
            "reseat could not look at pod {name} within {allowed:?}; ask again"
        ))
    };
    let (code, message, effect) = match confirmed.unwrap_or_else(unsure) {
        Answer::Allow => return Reply::default(),
        Answer::Gone(message) => (StatusCode::NOT_FOUND, message, None),
        Answer::Retry(message) => (StatusCode::TOO_MANY_REQUESTS, message, None),
        Answer::Open(effect, message) => (StatusCode::TOO_MANY_REQUESTS, message, Some(effect)),
    };
    if controller.observe_only {
        metrics::OBSERVED_EFFECTS
            .with_label_values(&["intercept-eviction"])
            .inc();
        let name = printable(name, 253);
        tracing::info!(
            namespace,
            name,
            "would intercept an eviction, but for --observe-only"
        );
        return Reply::default();
    }
    if review.is_dry_run() && code == StatusCode::TOO_MANY_REQUESTS {
        let warnings = vec![format!(
            "without the dry run, reseat would hold the eviction of pod {name}"
        )];
        return Reply {
            warnings,
            ..Reply::default()
        };
    }
    if let Some(effect) = effect {
        timeout_at(deadline, open(controller, &effect, review))
            .await
            .ok();
    }
    Reply {
        denial: Some((code, message)),
        ..Reply::default()
    }
}

async fn confirmed(
    controller: &Controller,
    decide: impl Fn(Inputs) -> (Answer, Vec<Read>),
) -> Option<Answer> {
    let confirmed = controller.confirmed(|inputs, confirmation| {
        let (answer, reads) = decide(inputs);
        (answer, confirmation.pending(None, reads))
    });
    confirmed.await.ok()
}

/// Any replica may do this, leader or not: the name is derived, so there is never a duplicate.
async fn open(controller: &Controller, effect: &Effect, review: &Review<'_>) {
    let (writer, operation) = (Writer::new(controller.cache()), &**effect.target().2);
    match writer.perform(effect).await {
        Ok(()) if effect.target().0 == Kind::Budget => {
            tracing::info!(budget = operation, "an eviction made reseat hold a node")
        }
        Ok(()) => {
            tracing::info!(
                namespace = &*review.namespace,
                operation,
                "an eviction opened an operation"
            );
            let verdict = Verdict::new(
                Reason::Opened,
                format!("an eviction opened operation {operation}"),
            );
            let pod = controller.with_inputs(|inputs| {
                inputs
                    .world
                    .get::<Pod>(&review.namespace, &review.name)
                    .map(View::pin)
            });
            if let Some(about) = pod {
                writer.publish(&Notice { about, verdict }).await;
            }
        }
        Err(error) if error.is_stale() => {}
        Err(error) => tracing::warn!(operation, %error, "cannot act on an eviction"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_answer_is_due_before_the_api_server_gives_up() {
        for (query, millis) in [
            ("timeout=1s", 750),
            ("a=b&timeout=2s", 1500),
            ("timeout=3s", 2200),
            ("timeout=4294967295s", 2200),
            ("timeout=-1s", 2200),
            ("", 2200),
        ] {
            assert_eq!(time_allowed(query).as_millis(), millis, "{query}");
        }
    }
}
