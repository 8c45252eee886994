//! Electing the one replica that reconciles, through a Lease.
//!
//! The holder renews every 2 s, and may write for 10 s from the moment it *began* its last
//! successful renewal. Another replica takes the Lease once it has itself seen it unchanged for
//! 15 s, or at once if it was released. Every write is a compare-and-swap and both periods run on
//! the monotonic clock, so the replicas' wall clocks need not agree.
//!
//! The Lease is also the first to show a restore of etcd: every snapshot holds an older one.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use jiff::Timestamp;
use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio::sync::Notify;
use tokio::time::{Instant, sleep_until};

use super::client::{parse_version, within};
use super::{ApiError, Cache, Leadership, OwnObject};
use reseat_api::{derived_name, keys, printable};
use reseat_core::world::Settings;

const RENEW_EVERY: Duration = Duration::from_secs(2);
const WRITE_FOR: Duration = Duration::from_secs(10);
const LEASE_DURATION: Duration = Duration::from_secs(15);
/// Short enough that a renewal which hangs leaves time for another.
const ROUND_DEADLINE: Duration = Duration::from_secs(5);

pub struct Election {
    lease: OwnObject,
    cache: Arc<Cache>,
    settings: Settings,
    leadership: Arc<Leadership>,
    identity: String,
    /// Follows who leads and never writes.
    spectator: AtomicBool,
    unready: Mutex<Option<String>>,
}

/// What one round remembers for the next.
#[derive(Default)]
struct Memory {
    /// The Lease as this replica last wrote it.
    held: Option<Value>,
    rival: Option<Rival>,
    /// The Lease's version as last seen, and the cache's epoch then.
    seen: (u64, u64),
    /// Until when the leader from before a restore may write, whatever the restored Lease says.
    barred_until: Option<Instant>,
}

/// Another holder's latest renewal.
struct Rival {
    spec: Value,
    expires: Instant,
}

impl Election {
    pub fn new(
        cache: Arc<Cache>,
        settings: &Settings,
        leadership: Arc<Leadership>,
        spectator: bool,
    ) -> Self {
        // A restarted container has its pod's name, but not its predecessor's rights.
        let host = std::env::var("HOSTNAME").unwrap_or_else(|_| "reseat".into());
        let start = format!("{} {}", std::process::id(), Timestamp::now());
        Self {
            lease: OwnObject::lease(cache.api(), settings),
            cache,
            settings: settings.clone(),
            leadership,
            identity: derived_name(&host, &start),
            spectator: spectator.into(),
            unready: Mutex::new(Some("not read yet".into())),
        }
    }

    /// Why no round has succeeded so far.
    pub fn unready(&self) -> Option<String> {
        self.unready.lock().clone()
    }

    /// Takes part until dropped. It returns only the error that the namespace does not exist.
    pub async fn run(&self) -> ApiError {
        let changed = Notify::new();
        tokio::select! {
            error = self.campaign(&changed) => error,
            () = self.lease.announce_changes(&changed) => unreachable!("the watch never ends"),
        }
    }

    /// Stops leading for good and frees the Lease for a standby. [`Election::run`] must have been
    /// dropped; run again, it only follows.
    pub async fn resign(&self) {
        self.leadership.lead_until(None);
        if self.spectator.swap(true, Relaxed) || self.unready().is_some() {
            return;
        }
        let release = async {
            while let Some(lease) = self.lease.read().await?.filter(|it| self.holds(it)) {
                let vacant = json!({"spec": {"holderIdentity": null}});
                if self.lease.write(Some(&lease), vacant).await?.is_some() {
                    tracing::info!("released the Lease");
                    break;
                }
            }
            Ok(())
        };
        if let Err(error) = within(ROUND_DEADLINE, release).await {
            tracing::warn!(%error, "cannot release the Lease; it will run out");
        }
    }

    async fn campaign(&self, changed: &Notify) -> ApiError {
        let mut memory = Memory::default();
        let mut led = false;
        loop {
            let began = Instant::now();
            match within(ROUND_DEADLINE, self.round(&mut memory)).await {
                Ok(()) => *self.unready.lock() = None,
                Err(error) => {
                    if let Some(cause) = self.unready.lock().as_mut() {
                        if error.lacks_namespace() {
                            return error;
                        }
                        *cause = error.to_string();
                    }
                    tracing::warn!(%error, "cannot read or renew the Lease; retrying");
                }
            }
            let leads = self.leadership.is_leader();
            match (std::mem::replace(&mut led, leads), leads) {
                (false, true) => tracing::info!(identity = self.identity, "leading"),
                (true, false) => tracing::warn!("no longer leading"),
                _ => {}
            }
            let expiry = memory.rival.as_ref().map(|rival| rival.expires);
            let next = began + RENEW_EVERY;
            let next = expiry.filter(|at| *at > began).unwrap_or(next).min(next);
            tokio::select! {
                () = sleep_until(next) => {}
                () = changed.notified(), if memory.held.is_none() => {}
            }
        }
    }

    async fn round(&self, memory: &mut Memory) -> Result<(), ApiError> {
        if let Some(held) = memory.held.take()
            && self.take(Some(&held), memory).await?
        {
            return Ok(());
        }
        loop {
            let lease = self.lease.read().await?;
            self.note_version(lease.as_ref(), memory)?;
            match &lease {
                Some(lease) if holder(lease).is_empty() || self.holds(lease) => {
                    memory.rival = None;
                    self.leadership.other_leads_until(None);
                }
                Some(lease) => self.follow(lease, memory),
                // The holder of a deleted Lease goes on writing until its time is up.
                None => {}
            }
            let expiry = memory.rival.as_ref().map(|rival| rival.expires);
            let taken = expiry.max(memory.barred_until) > Some(Instant::now());
            let spectator = self.spectator.load(Relaxed);
            if taken || spectator || self.take(lease.as_ref(), memory).await? {
                return Ok(());
            }
        }
    }

    fn note_version(&self, lease: Option<&Value>, memory: &mut Memory) -> Result<(), ApiError> {
        let Some(version) = lease.and_then(|it| it["metadata"]["resourceVersion"].as_str()) else {
            return Ok(());
        };
        let (version, (seen, epoch)) = (parse_version(version)?, memory.seen);
        if version < seen {
            self.cache.reset(epoch, "leases");
            memory.barred_until = (memory.rival.as_ref()).map(|_| Instant::now() + WRITE_FOR);
        }
        memory.seen = (version, self.cache.epoch());
        Ok(())
    }

    /// Notes that another replica holds the Lease.
    fn follow(&self, lease: &Value, memory: &mut Memory) {
        self.leadership.lead_until(None);
        let (spec, now) = (&lease["spec"], Instant::now());
        let known = memory.rival.as_ref().map(|rival| &rival.spec);
        if known == Some(spec) {
            return;
        }
        if known.is_none_or(|known| known["holderIdentity"] != spec["holderIdentity"]) {
            tracing::info!(holder = printable(holder(lease), 253), "standing by");
        }
        // At first sight only the wall clock can tell whether the holder lives. That decides
        // whether new pods get a traffic gate, never who may write.
        let age = known.map_or_else(|| age_of_renewal(spec), |_| Duration::ZERO);
        let alive_until = now + WRITE_FOR.saturating_sub(age);
        self.leadership.other_leads_until(Some(alive_until));
        memory.rival = Some(Rival {
            spec: spec.clone(),
            expires: now + LEASE_DURATION,
        });
    }

    /// Acquires or renews the Lease, unless it has changed since it was read.
    async fn take(&self, lease: Option<&Value>, memory: &mut Memory) -> Result<bool, ApiError> {
        let (began, now) = (Instant::now(), format!("{:.6}", Timestamp::now()));
        let mut spec = json!({
            "holderIdentity": self.identity,
            "leaseDurationSeconds": LEASE_DURATION.as_secs(),
            "renewTime": now,
        });
        if !lease.is_some_and(|lease| self.holds(lease)) {
            let term = lease.and_then(|lease| lease["spec"]["leaseTransitions"].as_i64());
            let term = term.map_or(0, |term| (term + 1).min(i32::MAX.into()));
            spec["leaseTransitions"] = term.into();
            spec["acquireTime"] = now.into();
        }
        // The CLI reads these, so that its plans use the real settings.
        let annotations = json!({keys::SETTINGS: json!(self.settings).to_string()});
        let fields = json!({"metadata": {"annotations": annotations}, "spec": spec});
        let written = self.lease.write(lease, fields).await?;
        self.note_version(written.as_ref(), memory)?;
        memory.held = written;
        if memory.held.is_some() {
            memory.rival = None;
            self.leadership.other_leads_until(None);
            self.leadership.lead_until(Some(began + WRITE_FOR));
        }
        Ok(memory.held.is_some())
    }

    fn holds(&self, lease: &Value) -> bool {
        holder(lease) == self.identity
    }
}

fn holder(lease: &Value) -> &str {
    lease["spec"]["holderIdentity"].as_str().unwrap_or_default()
}

fn age_of_renewal(spec: &Value) -> Duration {
    let renewed = spec["renewTime"].as_str().and_then(|at| at.parse().ok());
    renewed.map_or(Duration::MAX, |at| {
        Timestamp::now().duration_since(at).unsigned_abs()
    })
}
