//! Orders the passes of a copy, and watches who uses its two PVCs meanwhile.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use futures::future::join;
use tokio::time::sleep;

use super::Mode;
use super::destination::Destination;
use super::movers::{Movers, Pair};
use super::report::Copied;
use crate::cli::exit::refuse;
use crate::cli::temporary::{Site, Source};
use crate::cli::terminal::Progress;
use crate::cluster::ApiError;
use reseat_api::CopyStatus;
use reseat_api::mover::{Answer, Cause, Order, Pass, Tally};
use reseat_core::transfer::MOST_FAILURES;
use reseat_core::volume::users;
use reseat_core::world::views::{Pod, View};
use reseat_core::world::{Kind, words};

const PATIENCE: Duration = Duration::from_secs(2);
const POLL: Duration = Duration::from_millis(50);
const SHORTEST_REST: Duration = Duration::from_secs(2);
const SILENCE_LIMIT: Duration = Duration::from_secs(600);
/// A mover runs for a moment before it listens.
const STARTING: Duration = Duration::from_secs(3);

/// New movers may get further.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
struct MoversLost(String);

struct Passes<'a> {
    source: &'a Source,
    destination: &'a Destination,
    mode: Mode,
    progress: &'a Progress,
    /// Set whenever a pod that may write to the source is seen, however briefly.
    saw_writer: Arc<AtomicBool>,
    sent_bytes: u64,
    /// Failures in a row, and the most bytes that were done before any of them.
    failures: (u16, u64),
    done_bytes: u64,
}

pub async fn run(movers: &mut Movers<'_>, mode: Mode, progress: &Progress) -> Result<Copied> {
    let (source, destination) = (movers.source, movers.destination);
    let saw_writer = Arc::new(AtomicBool::new(false));
    let (seen, claim) = (saw_writer.clone(), source.claim.meta.name.clone());
    source.site.cache.on_change(move |_, change| {
        let pod = change.new.as_ref().and_then(Pod::within);
        seen.fetch_or(
            pod.is_some_and(|pod| {
                pod.mounts(&claim) && !pod.is_finished() && !users::only_reads(pod)
            }),
            SeqCst,
        );
    });
    let mut passes = Passes {
        source,
        destination,
        mode,
        progress,
        saw_writer,
        sent_bytes: 0,
        failures: (0, 0),
        done_bytes: 0,
    };
    destination.create().await?;
    tokio::select! {
        copied = passes.run_restarting_movers(movers) => copied,
        _ = join(source.site.watch(), destination.site.watch()) => bail!("the watches have stopped"),
    }
}

impl Passes<'_> {
    async fn run_restarting_movers(&mut self, movers: &mut Movers<'_>) -> Result<Copied> {
        loop {
            let attempt = async { self.with_movers(movers.start(self.progress).await?).await };
            match attempt.await {
                Err(error)
                    if error.is::<MoversLost>()
                        || error.downcast_ref().is_some_and(ApiError::is_transient) =>
                {
                    self.count_failure(&error.to_string())?;
                    self.progress.step(&format!("{error}; starting new movers"));
                    movers.close().await?;
                }
                outcome => return outcome,
            }
        }
    }

    /// A failure after more progress than before starts the count again.
    fn count_failure(&mut self, why: &str) -> Result<()> {
        let (count, best) = self.failures;
        self.failures = (
            if self.done_bytes > best { 1 } else { count + 1 },
            best.max(self.done_bytes),
        );
        anyhow::ensure!(
            self.failures.0 <= MOST_FAILURES,
            "{why}, {MOST_FAILURES} times in a row"
        );
        Ok(())
    }

    async fn with_movers(&mut self, mut pair: Pair) -> Result<Copied> {
        self.follow(&pair).await?;
        self.source.check_same().await?;
        self.destination.begin().await?;
        let mut rest = None;
        loop {
            if let Some(time) = rest {
                tokio::time::timeout(time, self.until_disturbed(&pair))
                    .await
                    .unwrap_or(Ok(()))?;
            }
            self.saw_writer.store(false, SeqCst);
            let (users, before) = (self.source.users(), pair.order.pass);
            pair.order.pass = Pass {
                number: before.number + 1,
                last: self.mode == Mode::Unused || self.mode == Mode::Live && users.is_empty(),
                has_copy: rest.is_some(),
                ..before
            };
            self.check(&pair)?;
            self.announce(&pair, &users, rest.is_some());
            let Some(copied) = self.follow(&pair).await? else {
                rest = rest.map(|_| Duration::ZERO);
                continue;
            };
            self.failures = (0, 0);
            if pair.order.pass.last {
                self.source.check_same().await?;
                self.destination.site.read().await?;
                self.destination.check_same()?;
                self.check_users(&pair)?;
            }
            if pair.order.pass.last || self.mode == Mode::BestEffort {
                return Ok(copied);
            }
            rest = Some(SHORTEST_REST.max(Duration::from_millis(copied.millis)));
        }
    }

    fn announce(&self, pair: &Pair, users: &[String], is_warm: bool) {
        let route = if pair.route.is_relayed() {
            " through this machine"
        } else {
            ""
        };
        let (site, users) = (&self.source.site, words::listing(users));
        let workload =
            users::workloads(&site.world(), &site.namespace, &self.source.claim.meta.name).pop();
        self.progress.step(&match (pair.order.pass.last, is_warm, workload) {
            (true, true, _) => "no pod uses the source; copying what has changed, and verifying".into(),
            (true, false, _) => format!("copying{route}, and verifying"),
            (false, false, _) => format!("copying{route} while it is in use by {users}"),
            (false, true, Some(workload)) => {
                format!("the copy is ready for its last pass; stop the application now: kubectl scale {workload} --replicas=0 -n {}", site.namespace)
            }
            (false, true, None) => format!("the copy is ready for its last pass; stop the application now: {users}"),
        });
    }

    /// None if another pass must follow.
    async fn follow(&mut self, pair: &Pair) -> Result<Option<Copied>> {
        let (mut answered_at, mut counted) = (Instant::now(), 0);
        loop {
            let (route, order): (_, Order) = (pair.route.clone(), pair.order.clone());
            let answer = tokio::select! {
                answer = tokio::task::spawn_blocking(move || route.give(&order, PATIENCE)) => answer?,
                disturbed = self.until_disturbed(pair) => return disturbed.map(|()| None),
            };
            if let Answer::Running(tally) | Answer::Done { tally, .. } = &answer {
                self.sent_bytes += tally
                    .sent_bytes
                    .saturating_sub(std::mem::replace(&mut counted, tally.sent_bytes));
                (self.done_bytes, answered_at) = (tally.done_bytes, Instant::now());
            }
            match answer {
                Answer::Running(tally) => self.show(&tally),
                Answer::Done {
                    tally,
                    digest,
                    findings,
                } => {
                    return Ok(Some(Copied::new(
                        &tally,
                        self.sent_bytes,
                        digest,
                        *findings,
                    )));
                }
                Answer::Failed { cause, message } => {
                    return self.after_failure(cause, &message).map(|()| None);
                }
                Answer::Stranger(end) => bail!(MoversLost(format!(
                    "the {} belongs to another run",
                    end.as_str()
                ))),
                Answer::Unreachable { end, why } => {
                    let silence = format!("cannot reach the {}: {why}", end.as_str());
                    anyhow::ensure!(
                        answered_at.elapsed() < SILENCE_LIMIT,
                        MoversLost(silence.clone())
                    );
                    if answered_at.elapsed() > STARTING {
                        self.progress.step(&format!("{silence}; retrying"));
                    }
                    sleep(POLL * 4).await;
                }
            }
        }
    }

    fn after_failure(&mut self, cause: Cause, message: &str) -> Result<()> {
        let name = &self.destination.name;
        match cause {
            Cause::Disconnected => self.count_failure(message),
            Cause::NotEmpty => refuse!("{}", self.destination.why_not_empty(message)),
            Cause::DoesNotFit => {
                refuse!("{message}; delete claim {name}, and choose a larger --size")
            }
            Cause::StillWritten if self.saw_writer.load(SeqCst) => {
                bail!(MoversLost(message.into()))
            }
            _ => bail!("{message}"),
        }
    }

    fn show(&self, tally: &Tally) {
        let status = CopyStatus {
            paired: true,
            total_bytes: tally.total_bytes,
            done_bytes: tally.done_bytes,
            pass_sent_bytes: tally.sent_bytes,
            pass_millis: tally.millis,
            ..CopyStatus::default()
        };
        if let Some((_, copied)) = words::copied(&status) {
            self.progress.status(&copied);
        }
    }

    /// Returns once the last pass can take the place of a live one, and fails once no pass can go on.
    async fn until_disturbed(&self, pair: &Pair) -> Result<()> {
        let pass = pair.order.pass;
        loop {
            self.check(pair)?;
            if self.mode == Mode::Live
                && pass.number > 0
                && !pass.last
                && self.source.users().is_empty()
            {
                return Ok(());
            }
            sleep(POLL).await;
        }
    }

    fn check(&self, pair: &Pair) -> Result<()> {
        self.check_users(pair)?;
        check_runs(&self.source.site, &pair.sender)?;
        check_runs(&self.destination.site, &pair.receiver)
    }

    fn check_users(&self, pair: &Pair) -> Result<()> {
        self.destination.check_unused()?;
        let (site, claim, name) = (&self.source.site, &self.source.claim, &self.source.name);
        let is_used = self.saw_writer.load(SeqCst) || !self.source.users().is_empty();
        if is_used && self.mode == Mode::Unused {
            refuse!("{name} has come into use during the copy; stop its pod, or pass --live");
        } else if is_used && pair.order.pass.last {
            // The receiver accepts nothing after a last pass.
            bail!(MoversLost(format!(
                "{name} has come into use during the last pass"
            )));
        }
        let world = site.world();
        let is_elsewhere = |pod: &&Pod| pod.node.is_some() && pod.node != pair.sender.node;
        match users::writers(&world, &site.namespace, &claim.meta.name).find(is_elsewhere) {
            // The sender would keep the volume attached to its own node.
            Some(pod) if claim.request.modes.is_single_writer() => {
                bail!(MoversLost(format!(
                    "{} is on another node",
                    words::object(Kind::Pod, &pod.meta.name)
                )))
            }
            _ => Ok(()),
        }
    }
}

fn check_runs(site: &Site, mover: &Pod) -> Result<()> {
    let (world, meta) = (site.world(), &mover.meta);
    let end = match world.exact::<Pod>(&meta.namespace, &meta.name, &meta.uid) {
        Some(pod) if pod.is_finished() => format!(
            "has ended ({})",
            pod.exit.as_deref().unwrap_or("no reason is given")
        ),
        Some(pod) if !pod.meta.deleting => return Ok(()),
        _ => "was deleted".into(),
    };
    bail!(MoversLost(format!("pod {} {end}", meta.name)))
}
