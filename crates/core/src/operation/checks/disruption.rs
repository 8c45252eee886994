//! What a PodDisruptionBudget would say to an eviction, asked before anything is touched.

use crate::operation::request::case::Case;
use crate::world::Verdict;
use crate::world::disruption::route_without;
use crate::world::views::{Operation, Pod};

/// A peer whose operation took its slot earlier still serves, but counts as evicted. Slots are
/// taken by compare-and-swap, so two operations cannot both count on the same disruption.
pub fn budget_allows(case: &Case) -> Result<(), Verdict> {
    let (world, meta) = (case.inputs.world, &case.operation.meta);
    let is_leaving = |peer: &Pod| {
        let slots = case.policy.status.slots.iter();
        slots.take_while(|slot| meta.uid != slot.uid).any(|slot| {
            let holder = world.exact::<Operation>(&meta.namespace, &slot.operation, &slot.uid);
            peer.meta.name == slot.pod
                && holder.is_none_or(|op| op.is_open() && peer.meta.uid == op.spec.pod_uid)
        })
    };
    route_without(world, case.pod, is_leaving).map(drop)
}
