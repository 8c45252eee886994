//! The sender. It runs the passes that the controller orders, one at a time, and only reads.

mod compare;
mod delta;
mod lane;
mod losses;
mod pass;
mod plan;
mod reflinks;
mod relayed;
mod skip;
mod source_file;
mod transfer;
mod watches;
mod writeback;

use std::net::IpAddr;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

use parking_lot::{Condvar, Mutex};

use super::disk::ledger::Ledger;
use super::disk::spill::Spill;
use super::disk::volume::Volume;
use super::failure::{Failure, Result, Stop};
use super::net::keys::{Fingerprint, Key};
use super::net::protocol::is_new;
use super::pool::guarded;
use super::settings::Settings;
use losses::Losses;
use relayed::Relayed;
use reseat_api::mover::{Answer, Pass, Tally};
use reseat_api::{Findings, size};
use watches::Watches;

pub struct Sender {
    operation: String,
    key: Key,
    pub relayed: Relayed,
    sources: Vec<Source>,
    spill: Spill,
    silence: Duration,
    settle: Duration,
    longest_write: Duration,
    rounds: AtomicU32,
    /// What the round that completed a last pass has found.
    completed: Mutex<Option<pass::Completed>>,
    latest: Mutex<Option<Arc<Run>>>,
    /// Held by the running pass.
    turn: Mutex<()>,
}

struct Source {
    volume: Volume,
    ledger: Mutex<Ledger>,
    watches: Mutex<Watches>,
    /// What the previous round could not read.
    known_losses: Losses,
}

/// One pass and its progress.
struct Run {
    pass: Pass,
    receiver: (IpAddr, Fingerprint),
    started: Instant,
    superseded: Stop,
    round: Mutex<Arc<Round>>,
    sent_bytes: AtomicU64,
    /// How long all lanes together have waited for the rate limit.
    waited_micros: AtomicU64,
    /// The earliest time at which the rate limit allows more data.
    next_send: Mutex<Instant>,
    outcome: Mutex<Option<Answer>>,
    ended: Condvar,
}

#[derive(Default)]
struct Round {
    number: u32,
    stop: Stop,
    files: AtomicU64,
    total_bytes: AtomicU64,
    done_bytes: AtomicU64,
}

impl Sender {
    pub fn new(settings: &Settings, key: Key, volumes: Vec<Volume>, spill: Spill) -> Arc<Self> {
        let source = |volume| Source {
            volume,
            ledger: Mutex::default(),
            watches: Mutex::default(),
            known_losses: Losses::default(),
        };
        Arc::new(Self {
            operation: settings.operation.clone(),
            key,
            relayed: Relayed::default(),
            sources: volumes.into_iter().map(source).collect(),
            spill,
            silence: settings.silence,
            settle: settings.settle,
            longest_write: settings.longest_write,
            rounds: 0.into(),
            completed: Mutex::default(),
            latest: Mutex::default(),
            turn: Mutex::default(),
        })
    }

    pub fn run(self: &Arc<Self>, pass: Pass, to: (IpAddr, Fingerprint), wait: Duration) -> Answer {
        let run = match self.start(pass, to) {
            Ok(run) => run,
            Err(failure) => return failure.answer(),
        };
        let mut outcome = run.outcome.lock();
        (run.ended).wait_while_for(&mut outcome, |outcome| outcome.is_none(), wait);
        outcome.clone().unwrap_or(Answer::Running(run.tally()))
    }

    fn start(self: &Arc<Self>, pass: Pass, receiver: (IpAddr, Fingerprint)) -> Result<Arc<Run>> {
        let mut latest = self.latest.lock();
        if let Some(old) = &*latest {
            if !is_new(pass, Some(old.pass), old.receiver.1 == receiver.1)? {
                return Ok(old.clone());
            }
            let why = format!("pass {} was started", pass.number);
            let why = old.superseded.raise(Failure::disconnected(why));
            old.round.lock().stop.hang_up(why);
        }
        let run = latest.insert(Arc::new(Run {
            pass,
            receiver,
            started: Instant::now(),
            superseded: Stop::default(),
            round: Mutex::default(),
            sent_bytes: 0.into(),
            waited_micros: 0.into(),
            next_send: Mutex::new(Instant::now()),
            outcome: Mutex::default(),
            ended: Condvar::new(),
        }));
        let (sender, own) = (self.clone(), run.clone());
        let thread = std::thread::Builder::new().spawn(move || {
            let _turn = sender.turn.lock();
            own.end(guarded(|| pass::run(&sender, &own)));
        });
        if let Err(error) = thread {
            run.end(Err(Failure::disconnected(error)));
        }
        Ok(run.clone())
    }
}

impl Run {
    fn start_round(&self, sender: &Sender) -> Result<Arc<Round>> {
        let mut round = self.round.lock();
        self.superseded.check()?;
        *round = Arc::new(Round {
            number: sender.rounds.fetch_add(1, Relaxed) + 1,
            ..Round::default()
        });
        Ok(round.clone())
    }

    fn tally(&self) -> Tally {
        let round = self.round.lock();
        Tally {
            files: round.files.load(Relaxed),
            total_bytes: round.total_bytes.load(Relaxed),
            done_bytes: round.done_bytes.load(Relaxed),
            sent_bytes: self.sent_bytes.load(Relaxed),
            waited_millis: self.waited_micros.load(Relaxed) / 1000 / pass::workers() as u64,
            millis: self.started.elapsed().as_millis() as u64,
        }
    }

    fn end(&self, result: Result<(Option<String>, Findings)>) {
        let (number, mut tally) = (self.pass.number, self.tally());
        let answer = match result {
            Ok((digest, findings)) => {
                tally.done_bytes = tally.total_bytes;
                tracing::info!(
                    files = tally.files,
                    data = %size(tally.total_bytes),
                    sent = %size(tally.sent_bytes),
                    millis = tally.millis,
                    digest,
                    "pass {number} is done"
                );
                Answer::Done {
                    tally,
                    digest,
                    findings: findings.into(),
                }
            }
            Err(failure) => {
                let message = reseat_api::printable(&failure.message, 1000);
                tracing::warn!("pass {number} failed: {message}");
                failure.answer()
            }
        };
        *self.outcome.lock() = Some(answer);
        self.ended.notify_all();
    }

    /// Counts bytes that are about to be sent, and waits if they would exceed the rate limit.
    fn throttle(&self, bytes: usize, stop: &Stop) -> Result {
        if let Some(rate) = self.pass.rate.filter(|rate| *rate > 0) {
            let mut next_send = self.next_send.lock();
            // Allow a small burst to make up for oversleeping.
            let earliest = Instant::now() - Duration::from_millis(20);
            let cost = Duration::from_secs_f64(bytes as f64 / rate as f64);
            let due = earliest.max(*next_send) + cost;
            *next_send = due;
            drop(next_send);
            let wait = due.saturating_duration_since(Instant::now());
            stop.sleep_until(due)?;
            (self.waited_micros).fetch_add(wait.as_micros() as u64, Relaxed);
        }
        self.sent_bytes.fetch_add(bytes as u64, Relaxed);
        Ok(())
    }
}
