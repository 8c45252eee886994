//! Leader election through a Lease. Only the leader reconciles.
//!
//! The holder renews every 2 s, and may write for 10 s from the moment it *began* its last
//! successful renewal. Another replica takes the Lease once it has itself seen it unchanged for
//! 15 s, or at once if it was released. Every write is a compare-and-swap and both periods run on
//! the monotonic clock, so the replicas' wall clocks need not agree.
//!
//! The Lease also detects a restore of etcd soonest, because every snapshot holds an older version
//! of it.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use jiff::Timestamp;
use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio::sync::Notify;
use tokio::time::{Instant, sleep_until};

use super::client::{parse_version, within};
use super::leadership::Deadline;
use super::{ApiError, Cache, Leadership, OwnObject};
use reseat_api::{derived_name, keys, printable};
use reseat_core::world::Settings;

const RENEW_EVERY: Duration = Duration::from_secs(2);
const WRITE_FOR: Duration = Duration::from_secs(10);
const LEASE_DURATION: Duration = Duration::from_secs(15);
/// Short enough to retry a renewal that hangs before the right to write expires.
const ROUND_DEADLINE: Duration = Duration::from_secs(5);

pub struct Election {
    lease: OwnObject,
    cache: Arc<Cache>,
    settings: Settings,
    leadership: Arc<Leadership>,
    identity: String,
    /// If set, this replica tracks the leader but never takes the Lease.
    read_only: AtomicBool,
    unready: Mutex<Option<String>>,
}

/// State that is kept between rounds.
#[derive(Default)]
struct State {
    /// The Lease as this replica last wrote it.
    held: Option<Value>,
    other: Option<OtherHolder>,
    /// The Lease's version as last seen, and the cache's epoch then.
    seen: (u64, u64),
    /// After a restore of etcd, the previous leader may write until then, whatever the Lease says.
    wait_until: Option<Instant>,
}

/// Another holder's latest renewal.
struct OtherHolder {
    spec: Value,
    expires: Instant,
}

impl Election {
    pub fn new(
        cache: Arc<Cache>,
        settings: &Settings,
        leadership: Arc<Leadership>,
        read_only: bool,
    ) -> Self {
        // A restarted container has the same pod name, but must not inherit the Lease.
        let host = std::env::var("HOSTNAME").unwrap_or_else(|_| "reseat".into());
        let start = format!("{} {}", std::process::id(), Timestamp::now());
        Self {
            lease: OwnObject::lease(cache.api(), settings),
            cache,
            settings: settings.clone(),
            leadership,
            identity: derived_name(&host, &start),
            read_only: read_only.into(),
            unready: Mutex::new(Some("not read yet".into())),
        }
    }

    /// Why no round has succeeded so far.
    pub fn unready(&self) -> Option<String> {
        self.unready.lock().clone()
    }

    /// Runs the election until dropped. Returns only if the namespace does not exist.
    pub async fn run(&self) -> ApiError {
        let changed = Notify::new();
        tokio::select! {
            error = self.campaign(&changed) => error,
            () = self.lease.notify_on_change(&changed) => unreachable!("the watch never ends"),
        }
    }

    /// Stops leading permanently and releases the Lease. Drop [`Election::run`] first. If it is run
    /// again, it only tracks the leader.
    pub async fn resign(&self) {
        self.leadership.lead_until(None);
        if self.read_only.swap(true, Relaxed) || self.unready().is_some() {
            return;
        }
        let release = async {
            while let Some(lease) = self.lease.read().await?.filter(|lease| self.holds(lease)) {
                let vacant = json!({"spec": {"holderIdentity": null}});
                if self.lease.write(Some(&lease), vacant).await?.is_some() {
                    tracing::info!("released the Lease");
                    break;
                }
            }
            Ok(())
        };
        if let Err(error) = within(ROUND_DEADLINE, release).await {
            tracing::warn!(%error, "cannot release the Lease; it will expire");
        }
    }

    async fn campaign(&self, changed: &Notify) -> ApiError {
        let mut state = State::default();
        let mut was_leader = false;
        loop {
            let began = Instant::now();
            match within(ROUND_DEADLINE, self.round(&mut state)).await {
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
            let is_leader = self.leadership.is_leader();
            match (std::mem::replace(&mut was_leader, is_leader), is_leader) {
                (false, true) => tracing::info!(identity = self.identity, "leading"),
                (true, false) => tracing::warn!("no longer leading"),
                _ => {}
            }
            let expiry = state.other.as_ref().map(|other| other.expires);
            let next = began + RENEW_EVERY;
            let next = expiry.filter(|at| *at > began).unwrap_or(next).min(next);
            tokio::select! {
                () = sleep_until(next) => {}
                () = changed.notified(), if state.held.is_none() => {}
            }
        }
    }

    async fn round(&self, state: &mut State) -> Result<(), ApiError> {
        // No timer notices a sleep of the machine. The term must end before the Lease is renewed.
        if !self.leadership.is_leader() {
            self.leadership.lead_until(None);
        }
        if let Some(held) = state.held.take()
            && self.take(Some(&held), state).await?
        {
            return Ok(());
        }
        loop {
            let lease = self.lease.read().await?;
            self.note_version(lease.as_ref(), state)?;
            match &lease {
                Some(lease) if holder(lease).is_empty() || self.holds(lease) => {
                    state.other = None;
                    self.leadership.other_leads_until(None);
                }
                Some(lease) => self.follow(lease, state),
                // The holder of a deleted Lease can still write until its last renewal expires.
                None => {}
            }
            let expiry = state.other.as_ref().map(|other| other.expires);
            let taken = expiry.max(state.wait_until) > Some(Instant::now());
            let read_only = self.read_only.load(Relaxed);
            if taken || read_only || self.take(lease.as_ref(), state).await? {
                return Ok(());
            }
        }
    }

    fn note_version(&self, lease: Option<&Value>, state: &mut State) -> Result<(), ApiError> {
        let Some(version) = lease.and_then(|lease| lease["metadata"]["resourceVersion"].as_str())
        else {
            return Ok(());
        };
        let (version, (seen, epoch)) = (parse_version(version)?, state.seen);
        if version < seen {
            self.cache.reset(epoch, "leases");
            state.wait_until = (state.other.as_ref()).map(|_| Instant::now() + WRITE_FOR);
        }
        state.seen = (version, self.cache.epoch());
        Ok(())
    }

    /// Notes that another replica holds the Lease.
    fn follow(&self, lease: &Value, state: &mut State) {
        self.leadership.lead_until(None);
        let (spec, now) = (&lease["spec"], Instant::now());
        let known = state.other.as_ref().map(|other| &other.spec);
        if known == Some(spec) {
            return;
        }
        if known.is_none_or(|known| known["holderIdentity"] != spec["holderIdentity"]) {
            tracing::info!(holder = printable(holder(lease), 253), "standing by");
        }
        // On the first read, only the wall clock can tell whether the holder is alive. That affects
        // whether new pods get a traffic gate, never who may write.
        let age = known.map_or_else(|| age_of_renewal(spec), |_| Duration::ZERO);
        let alive_until = now + WRITE_FOR.saturating_sub(age);
        self.leadership.other_leads_until(Some(alive_until));
        state.other = Some(OtherHolder {
            spec: spec.clone(),
            expires: now + LEASE_DURATION,
        });
    }

    /// Acquires or renews the Lease, unless it has changed since it was read.
    async fn take(&self, lease: Option<&Value>, state: &mut State) -> Result<bool, ApiError> {
        let (write_until, now) = (
            Deadline::after(WRITE_FOR),
            format!("{:.6}", Timestamp::now()),
        );
        let mut spec = json!({
            "holderIdentity": self.identity,
            "leaseDurationSeconds": LEASE_DURATION.as_secs(),
            "renewTime": now,
        });
        if !lease.is_some_and(|lease| self.holds(lease)) {
            let transitions = lease.and_then(|lease| lease["spec"]["leaseTransitions"].as_i64());
            let transitions =
                transitions.map_or(0, |transitions| (transitions + 1).min(i32::MAX.into()));
            spec["leaseTransitions"] = transitions.into();
            spec["acquireTime"] = now.into();
        }
        // The CLI reads these, so that its plans use the real settings.
        let annotations = json!({keys::SETTINGS: json!(self.settings).to_string()});
        let fields = json!({"metadata": {"annotations": annotations}, "spec": spec});
        let written = self.lease.write(lease, fields).await?;
        self.note_version(written.as_ref(), state)?;
        state.held = written;
        if state.held.is_some() {
            state.other = None;
            self.leadership.other_leads_until(None);
            self.leadership.lead_until(Some(write_until));
        }
        Ok(state.held.is_some())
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
