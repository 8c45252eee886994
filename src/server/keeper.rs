//! Keeps the API server able to call this replica.
//!
//! Each round loads the certificate from its source, makes the webhook configuration trust it, and
//! only then presents it. While a round fails, what was served before goes on being served.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use parking_lot::Mutex;
use tokio::time::{Instant, sleep, timeout};

use super::registration::{Registered, Registration};
use super::tls::{Certificate, Identity, Presented, Source};
use crate::cluster::{ApiError, Leadership};

const ROUND: Duration = Duration::from_secs(5);
/// The pause after a round that left something to do.
const SOON: Duration = Duration::from_secs(1);
/// How long every API server is given to load a changed `caBundle`.
const PROPAGATION: Duration = Duration::from_secs(5);
/// A new certificate waits no longer than this for a `caBundle` that reseat cannot write.
const PATIENCE: Duration = Duration::from_secs(60);
/// So that a pod created the moment reseat is ready meets the webhooks that were just registered.
const FIRST_PROPAGATION: Duration = Duration::from_millis(500);

/// What one of the keeper's two jobs lacks, until it has succeeded once.
pub struct Progress {
    lacks: Mutex<Option<String>>,
    /// The failure that was logged last, so that it is not logged at every round.
    logged: Mutex<Option<String>>,
}

impl Progress {
    pub fn lacking(what: &str) -> Arc<Self> {
        Arc::new(Self {
            lacks: Mutex::new(Some(what.into())),
            logged: Mutex::default(),
        })
    }

    pub fn unready(&self) -> Option<String> {
        self.lacks.lock().clone()
    }

    fn succeed(&self) {
        *self.lacks.lock() = None;
        *self.logged.lock() = None;
    }

    fn fail(&self, consequence: &str, error: String) {
        if let Some(lacks) = self.lacks.lock().as_mut() {
            lacks.clone_from(&error);
        }
        if self.logged.lock().replace(error.clone()).as_ref() != Some(&error) {
            tracing::warn!(error, "{consequence}");
        }
    }
}

pub struct Keeper {
    pub source: Source,
    pub presented: Arc<Presented>,
    pub registration: Registration,
    pub leadership: Arc<Leadership>,
    pub observe_only: bool,
    pub certificate: Arc<Progress>,
    pub webhook: Arc<Progress>,
}

#[derive(Default)]
struct Memory {
    serving: Option<Identity>,
    /// A newer identity that is not trusted yet, and since when one has waited.
    next: Option<(Identity, Instant)>,
    trusted_since: BTreeMap<Certificate, Instant>,
    registered: Option<Registered>,
}

impl Keeper {
    /// Returns only if the first certificate can never come.
    pub async fn run(mut self) -> anyhow::Error {
        let mut memory = Memory::default();
        loop {
            let led = self.leadership.is_leader();
            if let Err(error) = self.load(&mut memory).await {
                let hopeless = matches!(self.source, Source::Folder(..))
                    || error.downcast_ref().is_some_and(ApiError::lacks_namespace);
                if hopeless && memory.serving.is_none() {
                    return error;
                }
                let consequence = "cannot load a certificate; the one in use stays";
                self.certificate.fail(consequence, format!("{error:#}"));
            }
            if let Err(error) = self.register(&mut memory).await {
                let consequence = "cannot update the webhook configuration; retrying";
                self.webhook.fail(consequence, error.to_string());
            }
            self.switch(&mut memory);
            let settled = memory.next.is_none() && memory.registered.is_some();
            let pause = if settled { ROUND } else { SOON };
            match led {
                true => sleep(pause).await,
                false => (timeout(pause, self.leadership.until_leader()).await).unwrap_or(()),
            }
        }
    }

    async fn load(&self, memory: &mut Memory) -> Result<()> {
        let loaded = self.source.load().await?;
        let waiting_since = memory.next.take().map_or_else(Instant::now, |(_, at)| at);
        match &memory.serving {
            None => {
                self.presented.show(&loaded);
                memory.serving = Some(loaded);
            }
            Some(serving) if serving.has_chain_of(&loaded) => memory.serving = Some(loaded),
            Some(_) => memory.next = Some((loaded, waiting_since)),
        }
        self.certificate.succeed();
        Ok(())
    }

    async fn register(&mut self, memory: &mut Memory) -> Result<(), ApiError> {
        let Some(serving) = &memory.serving else {
            return Ok(());
        };
        let next = memory.next.iter().flat_map(|(next, _)| &next.authorities);
        let needed: Vec<_> = serving.authorities.iter().chain(next).cloned().collect();
        let first = memory.registered.is_none();
        // The webhooks have one address. It is the newest replica's until the leader takes it back,
        // and an observer's only while no replica works.
        let attract = match self.observe_only {
            true => !self.leadership.is_leader_alive(),
            false => first || self.leadership.is_leader(),
        };
        let registered = self.registration.ensure(&needed, attract).await?;
        let before = memory.registered.replace(registered);
        if registered == Registered::No && before != Some(registered) {
            tracing::warn!(
                "no webhook configuration exists, so the API server does not call reseat; \
                 install the manifests or pass --webhook-url"
            );
        }
        if registered == Registered::JustNow && first {
            sleep(FIRST_PROPAGATION).await;
        }
        memory.trusted_since.retain(|it, _| needed.contains(it));
        for authority in needed {
            let since = memory.trusted_since.entry(authority);
            since.or_insert_with(Instant::now);
        }
        self.webhook.succeed();
        Ok(())
    }

    fn switch(&self, memory: &mut Memory) {
        let trusted = (memory.trusted_since.iter())
            .filter_map(|(it, since)| (since.elapsed() >= PROPAGATION).then_some(it));
        let due = |(next, since): &mut (Identity, Instant)| {
            next.chains_to(trusted) || since.elapsed() >= PATIENCE
        };
        if let Some((next, _)) = memory.next.take_if(due) {
            self.presented.show(&next);
            memory.serving = Some(next);
        }
    }
}
