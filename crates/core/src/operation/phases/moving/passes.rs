//! Ordering passes, and writing down what the movers answer. The number of a pass is on record
//! before it is ordered, so any leader can ask about it.

use jiff::SignedDuration;

use super::setup::{self, PATIENCE};
use super::{MOST_FAILURES, Setback, edit};
use crate::operation::movers;
use crate::operation::phases::progress::Progress;
use crate::world::Heard;
use crate::world::views::View;
use crate::world::{Decision, Effect, Verdict, words};
use reseat_api::mover::{Answer, Cause, End, Order, PORT, Pass, Tally};
use reseat_api::{CopyStatus, Duration, OperationStatus, Reason};

/// No pod is stopped for movers that have not been heard for longer.
const ANSWER_COUNTS_FOR: Duration = Duration::seconds(10);
/// A pass this short leaves nothing to gain.
const SHORT_PASS_MILLIS: u64 = 1000;
const MOST_WARM_PASSES: u32 = 10;
/// A mover runs for a moment before it listens.
const STARTING: Duration = Duration::seconds(3);
const SILENCE_IN_LAST_PASS: Duration = Duration::seconds(20);

pub enum State {
    /// This comes before anything else.
    Busy(Decision),
    /// With the decision that asks again.
    Running(Decision),
    /// The pass has finished, and that is on record.
    Done,
}

pub fn order_next(progress: Progress, copy: &CopyStatus, last: bool) -> Decision {
    let begin = |status: &mut OperationStatus| {
        edit(progress, status, |copy| {
            (copy.pass, copy.last, copy.paired, copy.done) =
                (copy.pass.saturating_add(1), last, true, false);
            (copy.previous_sent_bytes, copy.pass_sent_bytes) = (copy.pass_sent_bytes, 0);
            (copy.done_bytes, copy.pass_millis) = (0, 0);
        })
    };
    tell(progress, copy, last, begin)
}

/// A pass that only keeps the copy warm leaves the reason to what the operation waits for.
fn tell(
    progress: Progress,
    copy: &CopyStatus,
    last: bool,
    edit: impl FnOnce(&mut OperationStatus),
) -> Decision {
    let to = copy
        .to
        .as_ref()
        .map(|node| format!(" to node {node}"))
        .unwrap_or_default();
    let verdict = match last {
        true => Verdict::new(
            Reason::LastPass,
            format!("copying{to} what is left, and verifying"),
        ),
        false => Verdict::new(
            Reason::Copying,
            format!(
                "pass {} copies{to} while the pod serves",
                copy.passes.saturating_add(1)
            ),
        ),
    };
    match copy.warm && !last || progress.is_recorded(&verdict) {
        true => progress.record(edit),
        false => progress.note(verdict, edit),
    }
}

pub fn follow(progress: Progress, copy: &CopyStatus, rate: Option<u64>) -> Result<State, Setback> {
    let (inputs, operation) = (progress.inputs, progress.operation);
    let (sender, receiver) = match (
        setup::address(progress, End::Sender)?,
        setup::address(progress, End::Receiver)?,
    ) {
        (Ok(sender), Ok(receiver)) => (sender, receiver),
        (Err(why), _) | (_, Err(why)) => return Err(Setback::MoverLost(why.message)),
    };
    let pass = Pass {
        number: copy.pass,
        last: copy.last,
        rehash: copy.last && operation.spec.rehash,
        rate,
    };
    let order = Order {
        operation: operation.meta.uid.to_string(),
        sender,
        receiver,
        pass,
    };
    let ask = Decision::act(Effect::Order(operation.pin(), order));
    let is_current =
        |it: &&Heard| it.pass == copy.pass && inputs.now < ANSWER_COUNTS_FOR.after(it.at);
    let Some(heard) = inputs
        .world
        .mover_answers
        .get(&operation.meta.uid)
        .filter(is_current)
    else {
        return Ok(State::Busy(ask));
    };
    Ok(match &heard.answer {
        Answer::Running(tally) if is_worth_a_write(copy, heard, tally) => {
            State::Busy(tell(progress, copy, copy.last, |status| {
                edit(progress, status, |copy| count(copy, tally))
            }))
        }
        Answer::Running(_) => State::Running(ask),
        Answer::Done { .. } if copy.done => State::Done,
        Answer::Done { tally, digest } => {
            State::Busy(finish(progress, copy, tally, digest.as_deref())?)
        }
        Answer::Failed {
            cause: Cause::Disconnected,
            message,
        } => State::Busy(retry(progress, copy, heard, message)?),
        Answer::Failed { cause, message } => return Err(failure(*cause, message).into()),
        Answer::Unreachable { end, why } => {
            State::Busy(keep_trying(progress, copy, heard, *end, why)?.unwrap_or(ask))
        }
        Answer::Stranger(end) => {
            return Err(Setback::MoverLost(format!(
                "the {} obeys another key, as after a renewal of reseat's certificate",
                end.as_str()
            )));
        }
    })
}

/// Often while a person is likely to watch, and seldom in a copy that takes hours.
fn is_worth_a_write(copy: &CopyStatus, heard: &Heard, tally: &Tally) -> bool {
    let every = Duration::seconds(if tally.millis < 60_000 { 1 } else { 10 });
    heard.at >= every.after(copy.updated_at) || !copy.written && has_written(tally)
}

fn has_written(tally: &Tally) -> bool {
    tally.done_bytes > 0 || tally.sent_bytes > 0
}

fn count(copy: &mut CopyStatus, tally: &Tally) {
    // The API server takes no more than 63 bits.
    let bounded = |number: u64| number.min(i64::MAX as u64);
    let sent = bounded(tally.sent_bytes);
    copy.sent_bytes = bounded(
        copy.sent_bytes
            .saturating_add(sent.saturating_sub(copy.pass_sent_bytes)),
    );
    (copy.files, copy.total_bytes, copy.done_bytes) = (
        bounded(tally.files),
        bounded(tally.total_bytes),
        bounded(tally.done_bytes),
    );
    (copy.pass_sent_bytes, copy.pass_millis) = (sent, bounded(tally.millis));
    copy.written |= has_written(tally);
}

fn finish(
    progress: Progress,
    copy: &CopyStatus,
    tally: &Tally,
    digest: Option<&str>,
) -> Result<Decision, Verdict> {
    let record = |status: &mut OperationStatus| {
        edit(progress, status, |copy| {
            count(copy, tally);
            // Nothing is known of the changes after a pass that had to read everything.
            let is_first = copy.passes == 0 || copy.failures > 0;
            let has_shrunk = tally.sent_bytes < copy.previous_sent_bytes / 10 * 9;
            let may_gain = tally.millis > SHORT_PASS_MILLIS
                && (is_first || has_shrunk)
                && copy.passes < MOST_WARM_PASSES;
            copy.catch_up_millis = if is_first || copy.last {
                0
            } else {
                copy.pass_millis
            };
            (copy.done, copy.written, copy.failures, copy.passes) =
                (true, true, 0, copy.passes.saturating_add(1));
            copy.warm |= !may_gain;
            copy.digest = digest
                .filter(|_| copy.last)
                .map(|it| reseat_api::printable(it, 128));
        })
    };
    match (copy.last, digest) {
        (false, _) => Ok(progress.record(record)),
        (true, None) => Err(Verdict::new(
            Reason::CopyFailed,
            "the movers told no digest",
        )),
        (true, Some(digest)) => {
            let files = words::count(tally.files as usize, "file");
            let message = format!(
                "the copy of {files} with {} is verified: digest {digest}",
                words::size(tally.total_bytes)
            );
            Ok(progress.note(Verdict::new(Reason::Verified, message), record))
        }
    }
}

fn failure(cause: Cause, message: &str) -> Verdict {
    match cause {
        Cause::DoesNotFit => Verdict::new(
            Reason::DoesNotFit,
            format!("{message}; choose a larger --size"),
        ),
        _ => Verdict::new(Reason::CopyFailed, message),
    }
}

/// The next pass goes on from what this one copied.
fn retry(
    progress: Progress,
    copy: &CopyStatus,
    heard: &Heard,
    message: &str,
) -> Result<Decision, Verdict> {
    let message =
        format!("{message}; a NetworkPolicy must let the sender reach the receiver on port {PORT}");
    if copy.failures >= if copy.last { 1 } else { MOST_FAILURES } {
        return Err(Verdict::new(Reason::MoverUnreachable, message));
    }
    let due = Duration::seconds((1 << copy.failures) - 1).after(heard.since);
    if progress.inputs.now < due {
        return Ok(progress.hold(Verdict::new(Reason::MoverUnreachable, message).until(due)));
    }
    Ok(progress.record(|status| {
        edit(progress, status, |copy| {
            (copy.pass, copy.failures, copy.done, copy.pass_sent_bytes) =
                (copy.pass.saturating_add(1), copy.failures + 1, false, 0);
        })
    }))
}

/// None when it is time to ask again.
fn keep_trying(
    progress: Progress,
    copy: &CopyStatus,
    heard: &Heard,
    end: End,
    why: &str,
) -> Result<Option<Decision>, Verdict> {
    let (now, operation) = (progress.inputs.now, progress.operation);
    let message = format!(
        "reseat cannot reach the {} {}: {why}; its node may be down, or a NetworkPolicy must let reseat reach it on port {PORT}",
        end.as_str(),
        movers::pod_name(operation, end)
    );
    let verdict = Verdict::new(Reason::MoverUnreachable, message);
    let patience = if copy.last {
        SILENCE_IN_LAST_PASS
    } else {
        PATIENCE
    };
    if heard.at >= patience.after(heard.since) {
        return Err(verdict);
    }
    let is_starting = heard.at < STARTING.after(heard.since);
    let pause = SignedDuration::from_millis(if is_starting { 100 } else { 2000 });
    let due = heard.at.checked_add(pause).unwrap_or(now);
    Ok(match is_starting {
        true => (now < due).then(|| Decision::wait(verdict.until(due).about(operation))),
        false => (now < due || !progress.is_recorded(&verdict))
            .then(|| progress.hold(verdict.until(due))),
    })
}
