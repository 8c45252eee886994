//! Creates operations and watches them until they finish. If a controller runs them, a timeout or
//! Ctrl-C stops only the watch.

use std::future::pending;
use std::time::Instant;

use anyhow::Result;
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use tokio::sync::mpsc::{UnboundedReceiver, unbounded_channel};

use super::exit::{Stop, refuse};
use super::foreground::{self, Driver};
use super::operations::{Created, Summary, tone};
use super::reading::Session;
use super::roll::progress::RollProgress;
use super::terminal::{self, Output, Tone};
use crate::cluster::{Cache, Query, watch};
use reseat_api::{Duration, Reason, UNTIL_DROPPED, printable};
use reseat_core::explain::forecast::Survey;
use reseat_core::operation::roll;
use reseat_core::reach::Reach;
use reseat_core::world::views::{Operation, View};
use reseat_core::world::{Change, Kind, Settings, advice, words};

const BAR_WIDTH: usize = 20;
const STILL_RUNNING: &str = "the operation continues in the cluster";

#[derive(Clone, Copy, Default, clap::Args)]
pub struct WaitLimit {
    /// Stop waiting after this long, such as 10m, and exit with 4; a controller continues the operation
    #[arg(long, value_name = "DURATION", allow_hyphen_values = true)]
    pub timeout: Option<Duration>,
}

impl WaitLimit {
    /// Never resolves if there is no limit.
    pub async fn passed(self) {
        match self.timeout.filter(|limit| !limit.is_zero()) {
            Some(timeout) => tokio::time::sleep(timeout.to_std()).await,
            None => pending().await,
        }
    }
}

pub struct Follow<'a> {
    pub session: &'a Session,
    pub output: Output,
    /// None means do not wait.
    pub wait: Option<WaitLimit>,
    /// The target, as `reseat cancel` takes it.
    pub subject: String,
}

impl Follow<'_> {
    /// Creates those of `operations` that have no UID yet, in order.
    pub async fn run(&self, survey: &Survey, mut operations: Vec<Operation>) -> Result<()> {
        let outcome = match foreground::instance_for(survey, &operations) {
            Some(instance) => self.run_in_foreground(instance, &mut operations).await,
            None => self.leave_to_controller(&mut operations).await,
        };
        if !operations.iter().any(is_draft) {
            let operations = operations.iter().map(Summary::from).collect();
            self.output.show(&Created { operations })?;
        }
        outcome
    }

    async fn create(&self, operations: &mut [Operation]) -> Result<()> {
        for operation in operations.iter_mut().filter(|op| is_draft(op)) {
            *operation = self.session.api.request(operation).await?;
        }
        Ok(())
    }

    async fn leave_to_controller(&self, operations: &mut [Operation]) -> Result<()> {
        // Catch Ctrl-C from here on, so that it cannot leave a roll half created.
        let mut interrupt = crate::signals::interrupt()?;
        let verb = match operations.iter().any(is_draft) {
            true => "created",
            false => "continues",
        };
        self.create(operations).await?;
        let Some(limit) = self.wait else {
            return self.print_created(operations, verb);
        };
        let stop = tokio::select! {
            outcome = self.until_finished(operations) => return outcome,
            () = limit.passed() => Stop::TimedOut(format!("timed out, but {STILL_RUNNING}")),
            _ = interrupt.recv() => Stop::Interrupted(STILL_RUNNING.into()),
        };
        self.print_hints(operations).and(Err(stop.into()))
    }

    async fn run_in_foreground(
        &self,
        instance: (&Settings, Reach),
        operations: &mut [Operation],
    ) -> Result<()> {
        let work = async |driver: &Driver| {
            driver.until_running().await;
            self.create(operations).await?;
            self.until_finished(operations).await
        };
        foreground::drive(self.session, instance, self.wait.unwrap_or_default(), work).await?;
        let pins = (operations
            .iter()
            .filter(|op| op.status.keep_until == Some(UNTIL_DROPPED)))
        .flat_map(|op| &op.status.claims);
        let kept = Vec::from_iter(pins.filter_map(|pin| pin.volume.as_ref()));
        if !self.output.is_text() || kept.is_empty() {
            return Ok(());
        }
        terminal::print(|page| {
            page.note("The old data is kept for undo, and uses its storage, until you drop it:");
            kept.iter()
                .for_each(|pv| page.command("  ", &format!("reseat drop pv/{}", pv.name)));
        })
    }

    fn print_created(&self, operations: &[Operation], verb: &str) -> Result<()> {
        if !self.output.is_text() {
            return Ok(());
        }
        terminal::print(|page| {
            for operation in operations {
                let created = format!("podoperation/{} {verb}", operation.meta.name);
                page.line(&[(Tone::Plain, &created)]);
            }
        })?;
        self.print_hints(operations)
    }

    fn print_hints(&self, operations: &[Operation]) -> Result<()> {
        if !self.output.is_text() {
            return Ok(());
        }
        terminal::print(|page| {
            page.note("To follow it:");
            page.command("  ", &self.session.with_namespace("reseat status --watch"));
            if operations.iter().any(|op| advice::cancel(op).is_some()) {
                let cancel = format!("reseat cancel {}", self.subject);
                page.note("To cancel it before its commit:");
                page.command("  ", &self.session.with_namespace(&cancel));
            }
        })
    }

    async fn until_finished(&self, operations: &mut [Operation]) -> Result<()> {
        if operations.is_empty() {
            return Ok(());
        }
        let cache = Cache::new(self.session.api.clone());
        let (sender, mut changes) = unbounded_channel();
        cache.on_change(move |_, change| drop(sender.send(change.clone())));
        let query = Query::within(&self.session.namespace);
        tokio::select! {
            () = watch(&cache, Kind::Operation, query) => Ok(()),
            outcome = self.report(&cache, &mut changes, operations) => outcome,
        }
    }

    async fn report(
        &self,
        cache: &Cache,
        changes: &mut UnboundedReceiver<Change>,
        operations: &mut [Operation],
    ) -> Result<()> {
        let mut progress = Progress::new(self.output, operations.len());
        cache.until_synced(&[Kind::Operation]).await;
        let mut epoch = cache.epoch();
        loop {
            let remaining = || operations.iter().filter(|op| !roll::has_passed(op));
            let rank = |op: &&Operation| {
                let is_stopped_by_another = op.status.reason == Reason::RollStopped.as_str();
                (op.is_open(), is_stopped_by_another, is_idle(op))
            };
            let Some(current) = remaining().min_by_key(rank) else {
                return Ok(());
            };
            progress.update_bar(operations, current);
            if !current.is_open() {
                let (status, phase) = (&current.status, current.phase().as_str().to_lowercase());
                refuse!(
                    "operation {} was {phase} ({}): {}",
                    current.meta.name,
                    status.reason,
                    status.message
                );
            }
            let is_gone = |Operation { meta, .. }: &&Operation| {
                !(cache.world()).exists(Kind::Operation, &meta.namespace, &meta.name, &meta.uid)
            };
            // A queued change may hold the final status of an operation that has since been deleted.
            if changes.is_empty()
                && let Some(gone) = remaining().find(is_gone)
                && changes.is_empty()
            {
                let end = match epoch {
                    0 => "was deleted",
                    _ => "no longer exists; etcd appears to have been restored from a backup",
                };
                refuse!("operation {} {end}", gone.meta.name);
            }
            let change = tokio::select! {
                biased;
                () = cache.until_reset(epoch) => {
                    cache.until_synced(&[Kind::Operation]).await;
                    epoch = cache.epoch();
                    continue;
                }
                change = changes.recv() => change.and_then(|change| change.new),
            };
            let Some(new) = change.as_ref().and_then(Operation::within) else {
                continue;
            };
            if let Some(index) = operations.iter().position(|op| op.meta.uid == new.meta.uid) {
                operations[index] = new.clone();
                if operations.len() == 1 || !is_idle(new) {
                    progress.print_change(new)?;
                }
            }
        }
    }
}

fn is_draft(operation: &Operation) -> bool {
    operation.meta.uid.is_empty()
}

fn is_idle(operation: &Operation) -> bool {
    let reason = Reason::parse(&operation.status.reason);
    matches!(reason, None | Some(Reason::Opened | Reason::WaitingForTurn))
}

/// Prints a line for each change of phase or message, and a progress bar on a terminal.
struct Progress {
    is_shown: bool,
    is_roll: bool,
    bar: ProgressBar,
    started: Instant,
    last: String,
}

impl Progress {
    fn new(output: Output, total: usize) -> Self {
        let (is_shown, is_roll) = (output.is_text(), total > 1);
        let target = match is_shown {
            true => ProgressDrawTarget::stdout(),
            false => ProgressDrawTarget::hidden(),
        };
        let template = match is_roll {
            true => "{spinner} [{bar:24}] {prefix}, {elapsed} {wide_msg}",
            false => "{spinner} {elapsed} {wide_msg}",
        };
        let style = ProgressStyle::with_template(template).unwrap_or(ProgressStyle::default_bar());
        let bar = ProgressBar::with_draw_target(Some(total as u64), target)
            .with_style(style.progress_chars("=> "));
        bar.enable_steady_tick(std::time::Duration::from_millis(200));
        Self {
            is_shown,
            is_roll,
            bar,
            started: Instant::now(),
            last: String::new(),
        }
    }

    fn update_bar(&self, all: &[Operation], operation: &Operation) {
        let state = match &*operation.status.reason {
            "" => "waits for the controller".into(),
            reason => match operation.copy().and_then(words::copied) {
                Some((share, copied)) => {
                    let done = "=".repeat((share * BAR_WIDTH as f64) as usize);
                    format!("[{done:<BAR_WIDTH$}] {copied}")
                }
                None => format!("{} ({reason})", operation.phase().as_str()),
            },
        };
        let roll = RollProgress::of(&Vec::from_iter(all)).filter(|_| self.is_roll);
        if let Some(roll) = roll {
            self.bar.set_position(roll.done as u64);
            self.bar.set_prefix(roll.describe());
        }
        let message = format!("{} {state}", operation.spec.subject());
        self.bar.set_message(printable(&message, 400));
    }

    fn print_change(&mut self, operation: &Operation) -> Result<()> {
        let (status, pod) = (&operation.status, &operation.spec.pod);
        let state = format!("{pod} {:?} {}", status.phase, status.message);
        let is_noise = matches!(Reason::parse(&status.reason), Some(Reason::Opened))
            || status.reason.is_empty();
        if !self.is_shown || is_noise || state == self.last {
            return Ok(());
        }
        self.last = state;
        let (seconds, phase) = (self.started.elapsed().as_secs(), status.phase.as_str());
        let pod = if self.is_roll {
            format!("{pod}  ")
        } else {
            String::new()
        };
        let lead = format!("{:>3}:{:02}  {pod}{phase:<11} ", seconds / 60, seconds % 60);
        let tone = Some(tone(status.phase, &status.reason)).filter(|tone| *tone != Tone::Warn);
        (self.bar).suspend(|| {
            terminal::print(|page| page.wrap(&lead, tone.unwrap_or(Tone::Plain), &status.message))
        })
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}
