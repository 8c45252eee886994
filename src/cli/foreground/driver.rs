//! Runs the controller inside a command: takes the Lease, and leaves no pod down when the command exits.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

use anyhow::{Context, Error, Result};
use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::json;
use tokio::task::JoinSet;
use tokio::time::{sleep, timeout};

use super::{objects, rights};
use crate::cli::exit::{Stop, require_permissions};
use crate::cli::follow::WaitLimit;
use crate::cli::reading::{Session, has_controller};
use crate::cli::terminal::notify;
use crate::cluster::{Api, Election, Leadership, OwnObject, retrying};
use crate::controller::Controller;
use crate::signals::Signals;
use reseat_core::reach::Reach;
use reseat_core::volume::loan;
use reseat_core::world::views::Volume;
use reseat_core::world::{Inputs, Kind, Read, Settings};

const POLL: Duration = Duration::from_millis(100);
const LOOK_EVERY: Duration = Duration::from_secs(2);
const REPORT_WAIT_AFTER: Duration = Duration::from_secs(3);
/// The time limit for clean-up that a later command can finish.
const CLEAN_UP_FOR: Duration = Duration::from_secs(30);
const RUN_AGAIN: &str = "to finish, run the same command again";

pub struct Driver {
    session: Session,
    reach: Reach,
    controller: Arc<Controller>,
    leadership: Arc<Leadership>,
    election: Election,
    /// A controller has been installed, and does the work.
    has_yielded: AtomicBool,
}

/// Reconciles what is within `reach` while `work` runs. However that ends, what the command has requested
/// is then cancelled if possible, and otherwise finished.
pub async fn drive<T>(
    session: &Session,
    (settings, reach): (&Settings, Reach),
    limit: WaitLimit,
    work: impl AsyncFnOnce(&Driver) -> Result<T>,
) -> Result<T> {
    let missing = objects::to_install(session, settings).await?;
    require_permissions(
        &session
            .api
            .missing(rights::needed(settings, &reach, &missing))
            .await?,
    )?;
    objects::install(&session.api, &missing, settings, &reach.namespace).await?;

    let (driver, mut signals) = (
        Arc::new(Driver::new(session, settings, reach).await?),
        Signals::new()?,
    );
    let mut tasks = JoinSet::new();
    tasks.spawn(driver.controller.clone().run());
    tasks.spawn(driver.clone().campaign());
    tasks.spawn(driver.clone().report_lease());
    let whole = async {
        let done = work(&driver).await?;
        driver
            .until(|inputs| driver.reach.recovering_operation(inputs).is_none())
            .await;
        Ok(done)
    };
    let outcome = tokio::select! {
        outcome = whole => outcome,
        Some(ended) = tasks.join_next() => {
            tasks.shutdown().await;
            driver.election.resign().await;
            return Err(ended?);
        }
        () = limit.passed() => Err(Stop::TimedOut(format!("timed out; {RUN_AGAIN}")).into()),
        () = signals.next() => Err(Stop::Interrupted(RUN_AGAIN.into()).into()),
    };
    let ended = tokio::select! {
        ended = driver.wind_down() => ended.with_context(|| format!("a pod may be down; {RUN_AGAIN}")),
        Some(ended) = tasks.join_next() => Err(ended?),
        () = signals.next() => Err(Stop::Interrupted(format!("a pod may be down; {RUN_AGAIN}")).into()),
    };
    tasks.shutdown().await;
    driver.election.resign().await;
    ended.and(outcome)
}

/// It is stored, so that the next command can give orders to the movers of one that was killed.
async fn mover_secret(api: &Api, settings: &Settings) -> Result<[u8; 32]> {
    let secret = OwnObject::mover_secret(api, settings);
    loop {
        if let Some(stored) = secret.read().await? {
            let bytes = BASE64_STANDARD.decode(stored["data"]["key"].as_str().unwrap_or_default());
            let key = bytes.ok().and_then(|bytes| bytes.try_into().ok());
            return key.with_context(|| {
                format!(
                    "Secret {}/{} has no valid key; delete it",
                    settings.namespace,
                    secret.name()
                )
            });
        }
        let mut key = [0; 32];
        getrandom::fill(&mut key)?;
        secret
            .write(None, json!({"data": {"key": BASE64_STANDARD.encode(key)}}))
            .await?;
    }
}

impl Driver {
    async fn new(session: &Session, settings: &Settings, reach: Reach) -> Result<Self> {
        let secret = mover_secret(&session.api, settings).await?;
        let leadership = Arc::new(Leadership::default());
        let controller = Controller::new(
            session.api.clone(),
            settings.clone(),
            leadership.clone(),
            false,
            move || vec![secret],
        );
        controller.limit_to(reach.clone());
        Ok(Self {
            session: session.clone(),
            election: Election::new(controller.cache(), settings, leadership.clone(), false),
            has_yielded: false.into(),
            reach,
            controller,
            leadership,
        })
    }

    /// It looks at the cluster once the caches have synced.
    pub async fn until(&self, holds: impl Fn(Inputs) -> bool) {
        while !(self.controller.is_ready() && self.controller.with_inputs(&holds)) {
            sleep(POLL).await;
        }
    }

    /// Returns once a new operation would be run.
    pub async fn until_running(&self) {
        self.until(|_| self.leadership.is_leader() || self.has_yielded.load(Relaxed))
            .await;
        // A killed `reseat browse` may have left the PV that an undo needs.
        let has_no_loan = |Inputs { world, .. }: Inputs| {
            let is_in_reach = |pv: &&Volume| {
                pv.claim_ref
                    .as_ref()
                    .is_some_and(|pvc| pvc.namespace == self.reach.namespace)
            };
            world
                .all("")
                .filter(is_in_reach)
                .all(|pv| loan::end(world, pv).is_none())
        };
        timeout(CLEAN_UP_FOR, self.until(has_no_loan)).await.ok();
    }

    /// Each term begins with a look for a controller, which may have a Lease of its own.
    async fn campaign(self: Arc<Self>) -> Error {
        let look = || has_controller(&self.session, &self.controller.settings);
        self.until(|_| true).await;
        loop {
            match look().await {
                Ok(true) => break,
                Err(error) if error.is_denial() => return error.into(),
                Err(_) => {
                    sleep(LOOK_EVERY).await;
                    continue;
                }
                Ok(false) => {}
            }
            let while_alone =
                async { while let ((), Ok(false)) = (sleep(LOOK_EVERY).await, look().await) {} };
            let term = async {
                self.leadership.until_leader().await;
                self.leadership.until_deposed().await;
            };
            tokio::select! {
                biased;
                () = term => {}
                () = while_alone => {}
                error = self.election.run() => return error.into(),
            }
        }
        self.has_yielded.store(true, Relaxed);
        self.election.resign().await;
        notify(
            "A controller has been installed, and takes over. A volume that it replaces is kept only for keepVolumesFor.",
        );
        std::future::pending().await
    }

    async fn report_lease(self: Arc<Self>) -> Error {
        let settings = &self.controller.settings;
        self.until(|_| true).await;
        loop {
            if timeout(REPORT_WAIT_AFTER, self.leadership.until_leader())
                .await
                .is_err()
                && !self.has_yielded.load(Relaxed)
            {
                notify(&format!(
                    "Waiting for the Lease {}/{}, and writing nothing meanwhile. Another reseat command runs or has just been killed, or the cluster cannot be reached.",
                    settings.namespace,
                    settings.instance_name()
                ));
            }
            self.leadership.until_leader().await;
            self.leadership.until_deposed().await;
        }
    }

    async fn wind_down(&self) -> Result<()> {
        let reach = Reach {
            is_ending: true,
            ..self.reach.clone()
        };
        if !self.leadership.is_leader() {
            return Ok(());
        }
        self.controller.limit_to(reach.clone());
        let (cache, operations) = (
            self.controller.cache(),
            [Read::all(Kind::Operation, &reach.namespace)],
        );
        retrying(async || cache.refresh(&operations).await).await?;
        let (mut critical_at, mut busy_at, mut announced) = (Instant::now(), Instant::now(), None);
        // A write may be in flight, or its event.
        while busy_at.elapsed() < POLL * 3
            && critical_at.elapsed() < CLEAN_UP_FOR
            && !self.has_yielded.load(Relaxed)
        {
            let (unfinished, critical, has_work) = self.controller.with_inputs(|inputs| {
                let critical = reach
                    .critical_operation(inputs)
                    .map(|op| op.meta.name.clone());
                (
                    Vec::from_iter(reach.unfinished(inputs).into_iter().cloned()),
                    critical,
                    reach.has_work(inputs),
                )
            });
            for operation in &unfinished {
                match self.session.api.cancel(operation).await {
                    Ok(()) if operation.is_dormant() => {}
                    Ok(()) => notify(&format!("Operation {} is cancelled.", operation.meta.name)),
                    Err(error) if error.is_stale() || error.is_transient() => {}
                    Err(error) => return Err(error.into()),
                }
            }
            if let Some(name) = critical.as_ref().filter(|_| critical != announced) {
                notify(&format!(
                    "Waiting until the pod of operation {name} can start. Ctrl-C exits now, and may leave it down."
                ));
                announced.clone_from(&critical);
            }
            sleep(POLL).await;
            if critical.is_some() {
                critical_at = Instant::now();
            }
            if critical.is_some() || has_work || !unfinished.is_empty() {
                busy_at = Instant::now();
            }
        }
        Ok(())
    }
}
