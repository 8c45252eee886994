//! Checks on a Move's copy: that it can be made now, and in time.

use crate::operation::rehearsal;
use crate::operation::rehearsal::{is_at_copy_limit, other_copies};
use crate::operation::request::work::Work;
use crate::world::Verdict;
use crate::world::views::Node;
use reseat_api::{Duration, Reason};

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

/// A pod is not stopped for a last pass that would only be rolled back. A pass at a limited rate
/// says nothing about the last, which has no limit.
pub fn pause_would_fit(work: &Work) -> Result<(), Verdict> {
    let policy = &work.policy.spec;
    let seconds = work
        .operation
        .copy()
        .map_or(0, |copy| copy.catch_up_millis / 1000);
    if policy.move_rate.is_some() || Duration::seconds(seconds) <= policy.max_move_pause {
        return Ok(());
    }
    let message = format!(
        "a pass over what has changed takes longer than the maxMovePause of {}; reseat retries, or you can raise that in a ReseatPolicy",
        policy.max_move_pause
    );
    Err(Verdict::new(Reason::PauseTooLong, message))
}
