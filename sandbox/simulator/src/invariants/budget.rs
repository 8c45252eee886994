//! Checks the budget when a slot is taken and at the commit.

use super::window::Window;
use super::{Checker, Violation, require};
use crate::model::{Cluster, Entry, NAMES};
use reseat_api::{Phase, keys};
use reseat_core::world::Text;
use reseat_core::world::views::{Operation, Pod, Policy, StatefulSet};

pub const BUDGET: &str = "the budget holds";

/// A write that adds a slot must keep all other slots. Otherwise it was based on a stale policy.
pub(super) fn check_slots(entry: &Entry) -> Result<(), Violation> {
    let (Some(old), Some(new)) = entry.sides::<Policy>() else {
        return Ok(());
    };
    let (old, new) = (&old.status.slots, &new.status.slots);
    let takes = new.iter().any(|slot| !old.contains(slot));
    let drops = old.iter().any(|slot| !new.contains(slot));
    require(
        !(takes && drops),
        BUDGET,
        "a slot was taken in place of another",
    )
}

impl Checker {
    pub(super) fn check_budget(
        &self,
        cluster: &Cluster,
        window: Window,
        operation: &Operation,
    ) -> Result<(), Violation> {
        if operation.spec.approves(keys::BUDGET) {
            return Ok(());
        }
        let others = || {
            NAMES
                .pods
                .iter()
                .enumerate()
                .filter(|(_, name)| **name != operation.spec.pod)
        };
        // Slots are taken by compare-and-swap, so this condition must hold at the moment of the write.
        let is_in_operation = |name: &Text| {
            cluster.store.all::<Operation>().any(|op| {
                *name == op.spec.pod
                    && matches!(
                        op.status.phase,
                        Phase::Removing | Phase::RollingBack | Phase::Recovering
                    )
                    && !op.spec.approves(keys::BUDGET)
                    && !self
                        .commits
                        .iter()
                        .any(|commit| commit.is_remedy && commit.operation == op.meta.uid)
            })
        };
        let is_down = |(ordinal, name): &(usize, &Text)| {
            // Without the StatefulSet, reseat cannot know that a pod is missing.
            let is_unknown =
                window.saw_none::<StatefulSet>(&NAMES.db) && window.saw_none::<Pod>(name);
            !window.saw_serving(name)
                && !is_unknown
                && !window.saw(&NAMES.db, |set: &StatefulSet| {
                    set.ordinals.len() <= *ordinal
                })
        };
        let out = others()
            .filter(|other| is_in_operation(other.1) || is_down(other))
            .count();
        require(
            out < cluster.scenario.max_unavailable,
            BUDGET,
            format_args!("{out} other replicas were down or in an operation"),
        )
    }
}
