//! Checks on a Move's copy: that it can be made now, and in time.

use crate::operation::rehearsal;
use crate::operation::rehearsal::{is_at_copy_limit, other_copies};
use crate::operation::request::work::Work;
use crate::transfer::findings;
use crate::world::Verdict;
use crate::world::views::Node;
use reseat_api::{Duration, Phase, Reason};

pub fn source_is_readable(work: &Work) -> Result<(), Verdict> {
    let world = work.inputs.world;
    for target in &work.targets {
        let is_up = |node: &Node| node.ready && !node.is_out_of_service();
        let trouble = match target.volume.map(|volume| (volume, &volume.host)) {
            None => "is not bound to its volume".into(),
            Some((volume, Some(host)))
                if !world.is_blind_to_nodes && !world.node_at(host).is_some_and(is_up) =>
            {
                format!(
                    "has its volume {} on node {}, which is gone or not Ready",
                    volume.meta.name, host.value
                )
            }
            Some(_) => continue,
        };
        let message = format!(
            "claim {} {trouble}, so its data cannot be read; fix that, or cancel the move",
            target.name
        );
        return Err(Verdict::new(Reason::CannotMove, message));
    }
    Ok(())
}

pub fn within_limits(work: &Work) -> Result<(), Verdict> {
    let settings = work.inputs.settings;
    let targets = rehearsal::nodes(work);
    let all_full = targets
        .iter()
        .all(|node| is_at_copy_limit(work, &node.meta.name));
    let target = targets
        .first()
        .filter(|_| all_full)
        .map(|node| &*node.meta.name);
    let full = rehearsal::source_node(work)
        .filter(|node| is_at_copy_limit(work, node))
        .or(target);
    let message = match full {
        _ if other_copies(work).count() >= settings.max_copies => {
            format!(
                "as many moves are copying as --max-copies allows ({})",
                settings.max_copies
            )
        }
        Some(node) => format!(
            "as many moves are copying on node {node} as --max-copies-per-node allows ({})",
            settings.max_copies_per_node
        ),
        None => return Ok(()),
    };
    Err(Verdict::new(Reason::WaitingToCopy, message))
}

pub fn all_was_read(work: &Work) -> Result<(), Verdict> {
    (work.operation.copy()).map_or(Ok(()), |copy| {
        findings::check_readable(work.operation, copy)
    })
}

/// A pod is not stopped for a last pass that would only be rolled back. Nor does it stay out of traffic for
/// longer than that.
pub fn pause_would_fit(work: &Work) -> Result<(), Verdict> {
    let limit = work.policy.spec.max_move_pause;
    let millis = work.operation.copy().map_or(0, |copy| {
        let is_catching_up = copy.after_hooks && work.operation.phase() == Phase::Draining;
        let running = is_catching_up.then_some(copy.pass_millis);
        copy.catch_up_millis.max(running.unwrap_or(0))
    });
    if Duration::seconds(millis / 1000) <= limit {
        return Ok(());
    }
    let message = format!(
        "the last pass would take longer than the maxMovePause of {limit} (see status.copy.catchUpMillis); reseat retries, or you can raise that in a ReseatPolicy"
    );
    Err(Verdict::new(Reason::PauseTooLong, message))
}
