//! What must hold for an operation to start, and again for it to commit.
//!
//! Each check is a function of the [`Case`] that passes or says what it waits for. The first one
//! that does not pass gives the operation its reason, so the order decides what a person is told first.

mod automation;
mod backoff;
mod budget;
pub mod copies;
mod disruption;
pub mod empty_disk;
mod hooks;
mod in_place;
mod last_copy;
mod preflight;
mod primary;
mod window;

pub use automation::{record as record_automatic, within_hourly_limit};
pub use budget::check_turn;

use std::cell::OnceCell;

use crate::operation::group::Group;
use crate::operation::request::case::Case;
use crate::operation::request::switchover::{self, Need};
use crate::operation::request::work::{Ending, Work};
use crate::operation::{rehearsal, roll};
use crate::world::views::Operation;
use crate::world::{Inputs, Verdict};
use reseat_api::CopyMode;

type Check = fn(&Case) -> Result<(), Verdict>;

const CHECKS: &[Check] = &[
    |case| copies::all_was_read(case),
    |case| may_begin(case),
    automation::node_lost_long_enough,
    primary::not_the_primary,
    |case| {
        hooks::can_run(
            case,
            &case.hooks(),
            matches!(switchover::need(case), Need::Run(_)),
        )
    },
    window::is_open,
    budget::replica_is_free,
    |case| hooks::none_left_by_other_operations(case, case.is_pod_dead()),
    |case| preflight::no_other_removal(case),
    |case| preflight::no_failed_hand_over(case),
    budget::within_budget,
    |case| last_copy::not_the_last_copy(case, &case.group),
    |case| preflight::no_other_pod_on_claims(case),
    |case| preflight::no_unknown_finalizer(case),
    |case| empty_disk::no_old_volume_is_reserved(case),
    |case| in_place::can_be_wiped(case),
    |case| rehearsal::check(case),
    |case| rehearsal::check_fence(case),
    |case| copies::pause_would_fit(case),
    disruption::budget_allows,
    preflight::lower_ordinals_ready,
    |case| automation::within_hourly_limit(case),
    backoff::has_elapsed,
];

/// The checks that are left out protect a running pod.
pub fn run_without_pod(work: &Work) -> Result<(), Verdict> {
    may_begin(work)?;
    hooks::can_run(work, &work.hooks_without_pod(), false)?;
    hooks::none_left_by_other_operations(work, false)?;
    preflight::no_other_removal(work)?;
    preflight::no_failed_hand_over(work)?;
    last_copy::not_the_last_copy(work, &Group::of(work.inputs.world, work.policy))?;
    preflight::no_other_pod_on_claims(work)?;
    preflight::no_unknown_finalizer(work)?;
    in_place::can_be_wiped(work)?;
    rehearsal::check(work)?;
    rehearsal::check_fence(work)?;
    automation::within_hourly_limit(work)
}

pub fn may_begin(work: &Work) -> Result<(), Verdict> {
    roll::check_turn(work.inputs.world, work.operation)?;
    preflight::not_paused(work)
}

/// How this request would copy if it is a move, or what would refuse or delay it, as far as that depends on
/// its own replica alone.
pub fn preview(inputs: Inputs, operation: &Operation) -> Result<CopyMode, Verdict> {
    let defaults = OnceCell::new();
    let work = Work::gather(inputs, operation, &defaults).map_err(|Ending(_, verdict)| verdict)?;
    run_on_replica(&work).map(|()| rehearsal::copy_mode(&work))
}

/// These look at no other replica, so they are quick in a group of any size.
fn run_on_replica(work: &Work) -> Result<(), Verdict> {
    preflight::no_other_pod_on_claims(work)?;
    preflight::no_unknown_finalizer(work)?;
    in_place::can_be_wiped(work)?;
    match work.operation.is_move() {
        true => copies::source_is_readable(work),
        false => Ok(()),
    }
}

/// A copy disturbs nobody, so the group's health matters only once it is warm.
pub fn run_before_copy(work: &Work) -> Result<(), Verdict> {
    may_begin(work)?;
    copies::source_is_readable(work)?;
    budget::primary_moves_last(work)?;
    run_without_pod(work)?;
    copies::within_limits(work)
}

pub fn run(case: &Case) -> Result<(), Verdict> {
    CHECKS.iter().try_for_each(|check| check(case))
}
