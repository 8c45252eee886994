//! What must hold for an operation to start, and again for it to commit.
//!
//! Each check is a function of the [`Case`] that passes or says what it waits for. The first one
//! that does not pass gives the operation its reason, so the order is the order of telling.

mod automation;
mod backoff;
mod budget;
pub mod copies;
mod disruption;
mod hooks;
mod in_place;
mod last_copy;
mod preflight;
mod primary;
mod window;

pub use automation::record as record_automatic;
pub use budget::check_turn;
pub use last_copy::read_copy;

use super::case::Case;
use super::group::Group;
use super::switchover::{self, Need};
use super::work::Work;
use super::{rehearsal, roll};
use crate::world::Verdict;

type Check = fn(&Case) -> Result<(), Verdict>;

const CHECKS: &[Check] = &[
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
    |case| hooks::none_owed(case, case.is_pod_dead()),
    |case| preflight::no_other_removal(case),
    |case| super::failed_hand_over::check_none_blocks(case),
    budget::within_budget,
    |case| last_copy::not_the_last_copy(case, &case.group),
    |case| preflight::no_other_pod_on_claims(case),
    |case| super::empty_disk::check_none_lies_in_wait(case),
    |case| in_place::can_be_wiped(case),
    |case| rehearsal::check(case),
    |case| rehearsal::check_fence(case),
    |case| copies::pause_would_fit(case),
    disruption::budget_allows,
    preflight::lower_ordinals_ready,
    automation::within_hourly_limit,
    backoff::has_rested,
];

/// With no pod, nothing serves that the other checks would protect.
pub fn run_without_pod(work: &Work) -> Result<(), Verdict> {
    may_begin(work)?;
    hooks::can_run(work, &work.hooks_without_pod(), false)?;
    hooks::none_owed(work, false)?;
    preflight::no_other_removal(work)?;
    super::failed_hand_over::check_none_blocks(work)?;
    last_copy::not_the_last_copy(work, &Group::of(work.inputs.world, work.policy))?;
    preflight::no_other_pod_on_claims(work)?;
    in_place::can_be_wiped(work)?;
    rehearsal::check(work)?;
    rehearsal::check_fence(work)
}

pub fn may_begin(work: &Work) -> Result<(), Verdict> {
    roll::check_turn(work.inputs.world, work.operation)?;
    preflight::not_paused(work)
}

/// Those that look at no other replica, and so are quick in a group of any size.
pub fn run_on_replica(work: &Work) -> Result<(), Verdict> {
    preflight::no_other_pod_on_claims(work)?;
    in_place::can_be_wiped(work)?;
    match work.operation.is_move() {
        true => copies::source_is_there(work),
        false => Ok(()),
    }
}

/// A copy disturbs nobody, so the group's health matters only once it is warm.
pub fn run_before_copy(work: &Work) -> Result<(), Verdict> {
    may_begin(work)?;
    copies::source_is_there(work)?;
    run_without_pod(work)?;
    copies::within_limits(work)
}

pub fn run(case: &Case) -> Result<(), Verdict> {
    CHECKS.iter().try_for_each(|check| check(case))
}
