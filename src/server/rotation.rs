//! Rotates the serving certificate, and keeps the webhook configuration up to date.
//!
//! Each round loads the certificate, adds its CA to the webhook configuration, and only then serves
//! it. If a round fails, the previous certificate stays in use.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use parking_lot::Mutex;
use tokio::time::{Instant, sleep, timeout};

use super::registration::{Registered, Registration};
use super::tls::{Certificate, Identity, Served, Source};
use crate::cluster::{ApiError, Leadership};

const ROUND: Duration = Duration::from_secs(5);
/// The delay after a round that left work to do.
const RETRY: Duration = Duration::from_secs(1);
/// How long every API server is given to load a changed `caBundle`.
const PROPAGATION: Duration = Duration::from_secs(5);
/// A new certificate waits no longer than this for a `caBundle` that reseat cannot write.
const TRUST_TIMEOUT: Duration = Duration::from_secs(60);
/// Delays readiness after the first registration, so that the API server already calls the webhooks
/// for the next pod.
const FIRST_PROPAGATION: Duration = Duration::from_millis(500);

/// Why the certificate or the webhook configuration is not ready, until its first success.
pub struct Readiness {
    unready: Mutex<Option<String>>,
    /// The failure that was logged last, so that it is not logged at every round.
    logged: Mutex<Option<String>>,
}

impl Readiness {
    pub fn not_ready(what: &str) -> Arc<Self> {
        Arc::new(Self {
            unready: Mutex::new(Some(what.into())),
            logged: Mutex::default(),
        })
    }

    pub fn unready(&self) -> Option<String> {
        self.unready.lock().clone()
    }

    fn succeed(&self) {
        *self.unready.lock() = None;
        *self.logged.lock() = None;
    }

    fn fail(&self, consequence: &str, error: String) {
        if let Some(unready) = self.unready.lock().as_mut() {
            unready.clone_from(&error);
        }
        if self.logged.lock().replace(error.clone()).as_ref() != Some(&error) {
            tracing::warn!(error, "{consequence}");
        }
    }
}

pub struct Rotation {
    pub source: Source,
    pub served: Arc<Served>,
    pub registration: Registration,
    pub leadership: Arc<Leadership>,
    pub observe_only: bool,
    pub certificate: Arc<Readiness>,
    pub webhook: Arc<Readiness>,
}

#[derive(Default)]
struct State {
    serving: Option<Identity>,
    /// A newer identity that is not trusted yet, and since when one has waited.
    next: Option<(Identity, Instant)>,
    trusted_since: BTreeMap<Certificate, Instant>,
    registered: Option<Registered>,
}

impl Rotation {
    /// Returns only if the first certificate can never be loaded.
    pub async fn run(mut self) -> anyhow::Error {
        let mut state = State::default();
        loop {
            let was_leader = self.leadership.is_leader();
            if let Err(error) = self.load(&mut state).await {
                let is_fatal = matches!(self.source, Source::Folder(..))
                    || error.downcast_ref().is_some_and(ApiError::lacks_namespace);
                if is_fatal && state.serving.is_none() {
                    return error;
                }
                let consequence = "cannot load a certificate; any earlier one stays in use";
                self.certificate.fail(consequence, format!("{error:#}"));
            }
            if let Err(error) = self.register(&mut state).await {
                let consequence = "cannot update the webhook configuration; retrying";
                self.webhook.fail(consequence, error.to_string());
            }
            self.switch(&mut state);
            let settled = state.next.is_none() && state.registered.is_some();
            let pause = if settled { ROUND } else { RETRY };
            match was_leader {
                true => sleep(pause).await,
                false => (timeout(pause, self.leadership.until_leader()).await).unwrap_or(()),
            }
        }
    }

    async fn load(&self, state: &mut State) -> Result<()> {
        let loaded = self.source.load().await?;
        let waiting_since = state.next.take().map_or_else(Instant::now, |(_, at)| at);
        match &state.serving {
            None => {
                self.served.serve(&loaded);
                state.serving = Some(loaded);
            }
            Some(serving) if serving.has_chain_of(&loaded) => state.serving = Some(loaded),
            Some(_) => state.next = Some((loaded, waiting_since)),
        }
        self.certificate.succeed();
        Ok(())
    }

    async fn register(&mut self, state: &mut State) -> Result<(), ApiError> {
        let Some(serving) = &state.serving else {
            return Ok(());
        };
        let next = state.next.iter().flat_map(|(next, _)| &next.authorities);
        let needed: Vec<_> = serving.authorities.iter().chain(next).cloned().collect();
        let first = state.registered.is_none();
        // With --webhook-url the webhooks point at one replica. A new replica takes them until the
        // leader takes them back. An observe-only replica takes them only while there is no leader.
        let take_over = match self.observe_only {
            true => !self.leadership.is_leader_alive(),
            false => first || self.leadership.is_leader(),
        };
        let registered = self.registration.ensure(&needed, take_over).await?;
        let before = state.registered.replace(registered);
        if registered == Registered::Missing && before != Some(registered) {
            tracing::warn!(
                "no webhook configuration exists, so the API server does not call reseat; \
                 install the manifests or pass --webhook-url"
            );
        }
        if registered == Registered::Updated && first {
            sleep(FIRST_PROPAGATION).await;
        }
        state.trusted_since.retain(|ca, _| needed.contains(ca));
        for authority in needed {
            let since = state.trusted_since.entry(authority);
            since.or_insert_with(Instant::now);
        }
        self.webhook.succeed();
        Ok(())
    }

    fn switch(&self, state: &mut State) {
        let trusted = (state.trusted_since.iter())
            .filter_map(|(ca, since)| (since.elapsed() >= PROPAGATION).then_some(ca));
        let due = |(next, since): &mut (Identity, Instant)| {
            next.chains_to(trusted) || since.elapsed() >= TRUST_TIMEOUT
        };
        if let Some((next, _)) = state.next.take_if(due) {
            self.served.serve(&next);
            state.serving = Some(next);
        }
    }
}
