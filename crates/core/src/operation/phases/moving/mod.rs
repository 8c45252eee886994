//! A Move. While the pod serves, [`setup`] makes the movers and [`passes`] copy what they can. Past
//! the commit comes the [`last_pass`], and then the hand-over. However it ends, [`tidy`] removes what
//! it made.

mod last_pass;
mod passes;
mod setup;
mod tidy;
mod way_back;

pub use last_pass::{copy_last, hold_pod, note_pause, note_stop, release_pod};
pub use tidy::tidy;
pub use way_back::{deadline, tolerate_old_node, why_turn_back};

use super::progress::Progress;
use super::queued::set_slot;
use crate::operation::work::Work;
use crate::operation::{checks, listing, movers, rehearsal};
use crate::world::views::quantity;
use crate::world::{Decision, Effect, Kind, Read, Step, Verdict};
use passes::State;
use reseat_api::mover::End;
use reseat_api::{CopyMode, CopyStatus, Duration, OperationStatus, Phase, Reason};

/// While it waits for its turn, the copy is brought up to date this often.
const KEEP_WARM: Duration = Duration::seconds(30);
const MOST_FAILURES: u16 = 5;

/// Why the copy cannot go on as it is.
pub enum Setback {
    /// Before the commit, new movers may get further.
    MoverLost(String),
    Fatal(Verdict),
}

impl From<Verdict> for Setback {
    fn from(verdict: Verdict) -> Self {
        Self::Fatal(verdict)
    }
}

/// `go_on` decides what any operation would do next, and is asked only once the copy is warm.
pub fn before_commit(
    progress: Progress,
    work: &Work,
    go_on: impl FnOnce() -> Decision,
) -> Decision {
    let operation = progress.operation;
    let Some(copy) = operation.copy() else {
        return start(progress, work);
    };
    if copy.warm && operation.status.reason == Reason::MoverUnreachable.as_str() {
        return cool_down(progress);
    }
    if !copy.warm && work.policy.has_slot(operation) {
        return set_slot(work, false);
    }
    let setback = match warm_up(progress, work, copy, go_on) {
        Ok(decision) => return decision,
        Err(setback) => setback,
    };
    let decision = match setback {
        Setback::MoverLost(why) if copy.failures < MOST_FAILURES => replace_movers(progress, &why),
        Setback::MoverLost(why) => give_up(progress, Verdict::new(Reason::MoverFailed, why)),
        Setback::Fatal(verdict) => give_up(progress, verdict),
    };
    decision.confirming(read_all(progress))
}

fn start(progress: Progress, work: &Work) -> Decision {
    if let Err(verdict) = checks::run_before_copy(work) {
        let reads = rehearsal::reads_again(work, &verdict);
        return progress.hold(verdict).confirming(reads);
    }
    let nodes = rehearsal::nodes(work);
    let copy = CopyStatus {
        mode: movers::mode(work),
        as_root: rehearsal::is_root_allowed(work),
        from: movers::source_node(work).map(Into::into),
        to: nodes
            .first()
            .filter(|_| nodes.len() == 1)
            .map(|it| it.meta.name.to_string()),
        updated_at: progress.inputs.now,
        ..CopyStatus::default()
    };
    let claims = listing(work.targets.iter().map(|target| &*target.name));
    let verdict = Verdict::new(
        Reason::Started,
        format!("preparing new volumes for {claims}"),
    );
    let started = progress.advance(Phase::Copying, verdict, |status| {
        status.claims = rehearsal::pins_with_spares(work);
        status.copy = Some(copy);
    });
    started.confirming(rehearsal::reads(work))
}

fn warm_up(
    progress: Progress,
    work: &Work,
    copy: &CopyStatus,
    go_on: impl FnOnce() -> Decision,
) -> Result<Decision, Setback> {
    if let Some(decision) = setup::prepare(progress, work, copy)? {
        return Ok(decision);
    }
    let go_on = || {
        let decision = go_on();
        let commits = matches!(&decision.step, Step::Act(Effect::SetOperationStatus(_, it), _) if it.committed_at.is_some());
        decision.confirming(commits.then(|| read_all(progress)).into_iter().flatten())
    };
    if copy.mode != CopyMode::Live {
        return Ok(match copy.warm {
            true => go_on(),
            false => progress.record(|status| edit(progress, status, |copy| copy.warm = true)),
        });
    }
    let rate = work
        .policy
        .spec
        .move_rate
        .as_deref()
        .and_then(quantity::bytes);
    let state = match copy.paired {
        true => passes::follow(progress, copy, rate)?,
        false => State::Done,
    };
    Ok(match state {
        State::Busy(decision) => decision,
        State::Running(poll) if !copy.warm => poll,
        State::Done if !copy.warm => match checks::may_begin(work) {
            Ok(()) => passes::order_next(progress, copy, false),
            Err(paused) => progress.hold(paused),
        },
        state => {
            let (decision, due) = (go_on(), KEEP_WARM.after(copy.updated_at));
            match (&decision.step, state) {
                (Step::Wait(_), State::Running(poll)) => poll.confirming(decision.confirm),
                (Step::Wait(_), _)
                    if progress.inputs.now >= due && checks::may_begin(work).is_ok() =>
                {
                    passes::order_next(progress, copy, false).confirming(decision.confirm)
                }
                _ => decision,
            }
        }
    })
}

/// The movers may stay silent for minutes, so the pod goes back into traffic and the slot is freed.
fn cool_down(progress: Progress) -> Decision {
    let verdict = Verdict::new(Reason::MoverUnreachable, &progress.operation.status.message);
    progress.advance(Phase::Copying, verdict, |status| {
        status.drained_at = None;
        edit(progress, status, |copy| copy.warm = false);
    })
}

/// The pod goes back into traffic, because the new movers have to read everything again.
fn replace_movers(progress: Progress, why: &str) -> Decision {
    let message = format!("{why}; new movers go on from what has been copied");
    progress.advance(
        Phase::Copying,
        Verdict::new(Reason::MoverFailed, message),
        |status| {
            status.drained_at = None;
            edit(progress, status, |copy| {
                copy.attempt = copy.attempt.wrapping_add(1);
                copy.failures += 1;
                (
                    copy.paired,
                    copy.warm,
                    copy.catch_up_millis,
                    copy.pass_sent_bytes,
                ) = (false, false, 0, 0);
            });
        },
    )
}

fn give_up(progress: Progress, why: Verdict) -> Decision {
    let message = format!("{}; the pod and its volumes are as they were", why.message);
    progress.advance(Phase::Cancelled, Verdict::new(why.reason, message), |_| {})
}

fn edit(progress: Progress, status: &mut OperationStatus, edit: impl FnOnce(&mut CopyStatus)) {
    if let Some(copy) = &mut status.copy {
        edit(copy);
        copy.updated_at = progress.inputs.now;
    }
}

/// The movers, their claims and volumes, and their nodes.
pub fn read_all(Progress { operation, .. }: Progress) -> Vec<Read> {
    let (namespace, mut reads) = (&operation.meta.namespace, Vec::new());
    let Some(copy) = operation.copy() else {
        return reads;
    };
    reads.extend(
        End::BOTH.map(|end| Read::one(Kind::Pod, namespace, &movers::pod_name(operation, end))),
    );
    for pin in &operation.status.claims {
        reads.push(Read::one(
            Kind::Claim,
            namespace,
            &movers::staging_name(operation, &pin.name),
        ));
        reads.extend(
            pin.copy
                .iter()
                .map(|it| Read::one(Kind::Volume, "", &it.name)),
        );
    }
    reads.extend(
        copy.from
            .iter()
            .chain(&copy.to)
            .map(|it| Read::one(Kind::Node, "", it)),
    );
    reads
}
