//! Orders passes, and records the movers' answers. A pass's number is recorded before the pass is
//! ordered, so any leader can ask about it.

use jiff::{SignedDuration, Timestamp};

use super::{Failure, MOST_FAILURES, MOVER_TIMEOUT, Transfer, findings, names};
use crate::world::views::View;
use crate::world::{Decision, Effect, Heard, Next, Verdict, words};
use reseat_api::mover::{Answer, Cause, End, Order, PORT, Pass, Tally};
use reseat_api::{CopyStatus, Duration, Findings, Phase, Reason};

/// An older answer does not count, so no pod is stopped for movers that have been silent for longer.
const ANSWER_COUNTS_FOR: Duration = Duration::seconds(10);
/// After a pass this short, another would gain nothing.
const SHORT_PASS_MILLIS: u64 = 1000;
const MOST_WARM_PASSES: u32 = 10;
/// A mover runs for a moment before it listens.
const STARTING: Duration = Duration::seconds(3);
const SILENCE_IN_LAST_PASS: Duration = Duration::seconds(20);
const RETRY_UNREADABLE_VOLUME: Duration = Duration::seconds(30);

pub enum PassState {
    /// This comes before anything else.
    Busy(Next),
    /// With the decision that asks the movers again.
    Running(Decision),
    /// The pass gets no further. With the decision that asks the movers again, once that is due.
    Stalled(Verdict, Option<Decision>),
    /// The pass has finished, and that is recorded.
    Done,
}

impl Transfer<'_> {
    pub fn start_pass(self, last: bool) -> Next {
        self.record(self.reason_during_pass(last), |copy| begin(copy, last))
    }

    /// A hook such as a checkpoint leaves changes that should not wait for the last pass. None once a pass
    /// has copied them.
    pub fn catch_up_with_hooks(self) -> Option<Next> {
        let message = format!(
            "one more pass before the pod stops{}",
            findings::shortfall(self.copy)
        );
        let verdict = Verdict::new(Reason::Copying, message);
        match (self.copy.after_hooks, self.copy.done) {
            (true, true) => None,
            (true, false) => Some(Next::Wait(verdict, None)),
            (false, _) => Some(self.record(Some(verdict), |copy| {
                begin(copy, false);
                copy.after_hooks = true;
            })),
        }
    }

    /// Whether the present pass finds out how long the last pass of a rehash will take.
    fn measures_rehash(self) -> bool {
        let copy = self.copy;
        self.operation.spec.rehash
            && copy.rehash_millis.is_none()
            && copy.passes > 0
            && copy.failures == 0
    }

    /// None for a pass that only keeps the copy warm: the operation then reports what it waits for.
    fn reason_during_pass(self, last: bool) -> Option<Verdict> {
        let to = (self.copy.to.as_ref()).map_or(String::new(), |node| format!(" to node {node}"));
        if last {
            let message = format!("copying{to} what is left, and verifying");
            return Some(Verdict::new(Reason::LastPass, message));
        }
        let number = self.copy.passes.saturating_add(1);
        let message = format!("pass {number} copies{to} while the pod serves");
        (!self.copy.warm).then(|| Verdict::new(Reason::Copying, message))
    }

    /// Whether the receiver has yet to find its volumes empty. That is recorded before anything is written,
    /// so that a later receiver accepts what an earlier one wrote.
    pub fn needs_check(self) -> bool {
        self.copy.pass == 0 && !self.copy.written && !self.copy.warm
    }

    /// `rate` is the limit in bytes per second.
    pub fn follow_pass(self, rate: Option<u64>) -> Result<PassState, Failure> {
        let Self {
            inputs,
            operation,
            copy,
        } = self;
        let is_check = copy.pass == 0;
        let sender = if is_check { End::Receiver } else { End::Sender };
        let (sender, receiver) = match (self.address(sender)?, self.address(End::Receiver)?) {
            (Ok(sender), Ok(receiver)) => (sender, receiver),
            (Err(why), _) | (_, Err(why)) => return Err(Failure::MoverLost(why.message)),
        };
        let order = Order {
            operation: operation.meta.uid.to_string(),
            sender,
            receiver,
            pass: Pass {
                number: copy.pass,
                last: copy.last,
                rehash: copy.last && operation.spec.rehash || self.measures_rehash(),
                rate,
                has_copy: copy.passes > 0,
                relayed: false,
            },
        };
        let ask = Decision::act(Effect::Order(operation.pin(), order)).unconfirmed();
        // Each receiver's check is pass 0, so an earlier answer may be an earlier receiver's.
        let is_current = |heard: &&Heard| {
            heard.pass == copy.pass
                && inputs.now < ANSWER_COUNTS_FOR.after(heard.at)
                && (!is_check || heard.at >= copy.updated_at)
        };
        let Some(heard) = (inputs.world.mover_answers.get(&operation.meta.uid)).filter(is_current)
        else {
            return Ok(PassState::Busy(Next::Do(ask)));
        };
        Ok(match &heard.answer {
            Answer::Running(tally) if is_worth_a_write(copy, heard.at, tally) => {
                PassState::Busy(self.record(self.reason_during_pass(copy.last), |copy| {
                    count(copy, tally)
                }))
            }
            Answer::Running(_) => PassState::Running(ask),
            Answer::Done { .. } if is_check => {
                PassState::Busy(self.record(None, |copy| copy.written = true))
            }
            Answer::Done { .. } if copy.done => PassState::Done,
            Answer::Done {
                tally,
                digest,
                findings,
            } => self.finish_pass(tally, digest.as_deref(), findings)?,
            Answer::Failed {
                cause: Cause::Unreadable,
                message,
            } => self.await_volume(heard, message)?,
            Answer::Failed {
                cause: Cause::Disconnected,
                message,
            } => self.retry_pass(heard, message)?,
            Answer::Failed {
                cause: Cause::DoesNotFit,
                message,
            } => {
                let message = format!("{message}; choose a larger --size");
                return Err(Verdict::new(Reason::DoesNotFit, message).into());
            }
            Answer::Failed {
                cause: Cause::NotEmpty,
                ..
            } if !copy.not_empty => {
                PassState::Busy(self.record(None, |copy| copy.not_empty = true))
            }
            Answer::Failed { message, .. } => {
                return Err(Verdict::new(Reason::CopyFailed, message).into());
            }
            Answer::Unreachable { end, why } => self.retry_call(heard, *end, why, ask)?,
            Answer::Stranger(end) => {
                return Err(Failure::MoverLost(format!(
                    "the {} does not accept reseat's key; that happens if reseat is upgraded, restarts after a certificate renewal, or takes over from a command",
                    end.as_str()
                )));
            }
        })
    }

    fn finish_pass(
        self,
        tally: &Tally,
        digest: Option<&str>,
        found: &Findings,
    ) -> Result<PassState, Verdict> {
        let digest = digest.filter(|_| self.copy.last);
        if self.copy.last && digest.is_none() {
            return Err(Verdict::new(
                Reason::CopyFailed,
                "the movers reported no digest",
            ));
        }
        let note = |copy: &mut CopyStatus| {
            copy.not_kept = found.not_kept.clone();
            if found.unreadable.files > 0 || copy.unreadable.is_some() {
                copy.unreadable = Some(found.unreadable.clone());
            }
        };
        let noted = self.edited(note);
        // Once the digest is recorded, the copy is handed over.
        if self.copy.last
            && let Err(verdict) = findings::check_readable(self.operation, &noted)
        {
            return match self.copy.stopped_at {
                _ if noted.unreadable != self.copy.unreadable => {
                    Ok(PassState::Busy(self.record(None, note)))
                }
                None => Ok(PassState::Stalled(verdict, None)),
                Some(_) => Err(verdict),
            };
        }
        let verified = digest.map(|digest| {
            let files = words::count(tally.files as usize, "file");
            let (size, shortfall) = (words::size(tally.total_bytes), findings::shortfall(&noted));
            Verdict::new(
                Reason::Verified,
                format!("verified {files} ({size}): digest {digest}{shortfall}"),
            )
        });
        Ok(PassState::Busy(self.record(verified, |copy| {
            note(copy);
            count(copy, tally);
            // A pass that had to read everything says nothing about the rate of change.
            let is_first = copy.passes == 0 || copy.failures > 0;
            let has_shrunk = tally.sent_bytes < copy.previous_sent_bytes / 10 * 9;
            let may_gain = tally.millis > SHORT_PASS_MILLIS
                && (is_first || has_shrunk)
                && copy.passes < MOST_WARM_PASSES;
            let millis = copy.pass_millis.saturating_sub(tally.waited_millis);
            if self.measures_rehash() {
                copy.rehash_millis = Some(millis);
            }
            copy.catch_up_millis = match is_first || copy.last {
                true => 0,
                false => millis.max(copy.rehash_millis.unwrap_or(0)),
            };
            (copy.done, copy.written) = (true, true);
            (copy.failures, copy.failed_at_bytes) = (0, 0);
            copy.passes = copy.passes.saturating_add(1);
            copy.warm |= !may_gain;
            copy.digest = digest.map(|digest| reseat_api::printable(digest, 128));
        })))
    }

    /// The copy may hold data that can no longer be read, so it is not given up while the pod runs.
    fn await_volume(self, heard: &Heard, message: &str) -> Result<PassState, Verdict> {
        if self.copy.unreadable.is_none() {
            let note = |copy: &mut CopyStatus| copy.unreadable = Some(Default::default());
            return Ok(PassState::Busy(self.record(None, note)));
        }
        let warning = findings::remount_warning(self.copy);
        let verdict = Verdict::new(
            Reason::Unreadable,
            format!("{}; {warning}", reseat_api::printable(message, 700)),
        );
        if self.copy.last {
            return Err(verdict);
        }
        let due = RETRY_UNREADABLE_VOLUME.after(heard.since);
        Ok(match self.inputs.now < due {
            true => PassState::Stalled(verdict.until(due), None),
            false => PassState::Busy(self.record(None, |copy| begin(copy, false))),
        })
    }

    /// After the movers have lost their connection. The next pass continues from what this one copied, and
    /// one that has got further than those before starts the count of failures again.
    fn retry_pass(self, heard: &Heard, message: &str) -> Result<PassState, Verdict> {
        let message = format!(
            "{message}; a NetworkPolicy must let the sender reach the receiver on port {PORT}"
        );
        let (copy, verdict) = (self.copy, Verdict::new(Reason::MoverUnreachable, message));
        // The pod goes back into traffic first.
        if self.operation.phase() == Phase::Draining {
            return Ok(PassState::Stalled(verdict, None));
        }
        let has_progressed = copy.done_bytes > copy.failed_at_bytes;
        let failures = if has_progressed { 0 } else { copy.failures };
        if failures >= if copy.last { 1 } else { MOST_FAILURES } {
            return Err(verdict);
        }
        let due = Duration::seconds((1 << failures) - 1).after(heard.since);
        if self.inputs.now < due {
            return Ok(PassState::Stalled(verdict.until(due), None));
        }
        Ok(PassState::Busy(self.record(None, |copy| {
            copy.pass = copy.pass.saturating_add(1);
            copy.failures = failures + 1;
            copy.failed_at_bytes = copy.failed_at_bytes.max(copy.done_bytes);
            (copy.done, copy.pass_sent_bytes) = (false, 0);
        })))
    }

    /// After reseat could not reach a mover.
    fn retry_call(
        self,
        heard: &Heard,
        end: End,
        why: &str,
        ask: Decision,
    ) -> Result<PassState, Verdict> {
        let message = format!(
            "reseat cannot reach the {} {}: {why}; its node may be down, or a NetworkPolicy must let reseat reach it on port {PORT}",
            end.as_str(),
            names::pod_name(self.operation, end)
        );
        let (now, verdict) = (
            self.inputs.now,
            Verdict::new(Reason::MoverUnreachable, message),
        );
        let timeout = if self.copy.last {
            SILENCE_IN_LAST_PASS
        } else {
            MOVER_TIMEOUT
        };
        if heard.at >= timeout.after(heard.since) {
            return Err(verdict);
        }
        let is_starting = heard.at < STARTING.after(heard.since);
        let pause = SignedDuration::from_millis(if is_starting { 100 } else { 2000 });
        let due = heard.at.checked_add(pause).unwrap_or(now);
        let (verdict, ask) = (verdict.until(due), (now >= due).then_some(ask));
        Ok(match is_starting {
            // That is normal, so it is not put in the status.
            true => PassState::Busy(Next::Do(
                ask.unwrap_or_else(|| Decision::wait(verdict.about(self.operation))),
            )),
            false => PassState::Stalled(verdict, ask),
        })
    }
}

fn begin(copy: &mut CopyStatus, last: bool) {
    copy.pass = copy.pass.saturating_add(1);
    (copy.last, copy.paired, copy.done) = (last, true, false);
    (copy.previous_sent_bytes, copy.pass_sent_bytes) = (copy.pass_sent_bytes, 0);
    (copy.done_bytes, copy.pass_millis) = (0, 0);
}

/// Every second while a person is likely to watch, and less often in a long copy.
fn is_worth_a_write(copy: &CopyStatus, heard_at: Timestamp, tally: &Tally) -> bool {
    let every = Duration::seconds(if tally.millis < 60_000 { 1 } else { 10 });
    heard_at >= every.after(copy.updated_at)
}

fn count(copy: &mut CopyStatus, tally: &Tally) {
    // The API server accepts at most 63 bits.
    let bounded = |number: u64| number.min(i64::MAX as u64);
    let sent = bounded(tally.sent_bytes);
    let newly_sent = sent.saturating_sub(copy.pass_sent_bytes);
    copy.sent_bytes = bounded(copy.sent_bytes.saturating_add(newly_sent));
    copy.files = bounded(tally.files);
    copy.total_bytes = bounded(tally.total_bytes);
    copy.done_bytes = bounded(tally.done_bytes);
    (copy.pass_sent_bytes, copy.pass_millis) = (sent, bounded(tally.millis));
}
