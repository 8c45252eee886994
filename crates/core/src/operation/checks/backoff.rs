//! A peer can fail because the pod left traffic, and recover because it came back. An operation
//! that started again at once would take both down over and over.

use crate::operation::request::case::Case;
use crate::world::Verdict;
use reseat_api::{Duration, Reason};

const FIRST_PAUSE_SECONDS: u64 = 5;
const GROWTH: u64 = 4;
/// The pause stops growing at about four days.
const MOST_GROWTHS: u16 = 8;

pub fn has_elapsed(case: &Case) -> Result<(), Verdict> {
    let status = &case.operation.status;
    let (true, Some(since), Some(earlier)) = (
        status.phase.is_waiting(),
        status.phase_since,
        status.interruptions.checked_sub(1),
    ) else {
        return Ok(());
    };
    let pause = FIRST_PAUSE_SECONDS * GROWTH.pow(earlier.min(MOST_GROWTHS).into());
    let until = Duration::seconds(pause).after(since);
    if case.inputs.now >= until {
        return Ok(());
    }
    let message = format!(
        "a check failed while pod {} was out of traffic, so it starts again at {until:.0}; to start sooner, cancel it and ask again",
        case.pod.meta.name
    );
    Err(Verdict::new(Reason::BackingOff, message).until(until))
}
