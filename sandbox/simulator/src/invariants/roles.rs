//! The copy that matters is not emptied by accident. A role is known only by the labels, so they
//! are what a commit is judged by.

use super::window::Window;
use super::{Violation, require};
use crate::model::{Cluster, NAMES, PRIMARY, REPLICA, ROLE};
use crate::story::Story;
use reseat_api::{Action, PinnedClaim, Trigger, keys};
use reseat_core::world::Text;
use reseat_core::world::views::{Operation, Pod, Policy};

const MATTERS: &str = "the copy that matters is not emptied by accident";
const NO_SLOT: &str = "a primary that waits holds no slot";

fn has_role(pod: &Pod, role: &str) -> bool {
    pod.meta.labels.get(ROLE) == Some(role)
}

fn peers(operation: &Operation) -> impl Iterator<Item = &Text> {
    NAMES.pods.iter().filter(|it| **it != operation.spec.pod)
}

pub fn check_commit(
    window: Window,
    operation: &Operation,
    is_on_lost_node: impl Fn(&PinnedClaim) -> bool,
    story: &mut Story,
) -> Result<(), Violation> {
    let (spec, store) = (&operation.spec, window.store);
    if operation.status.claims.is_empty() || spec.action == Action::Move {
        return Ok(());
    }
    if spec.action != Action::Restore && !peers(operation).any(|name| window.saw_serving(name)) {
        let is_asked = matches!(spec.trigger, Trigger::Request | Trigger::Label);
        let is_nothing_lost = (operation.status.claims.iter())
            .all(|pin| pin.volume.is_none() || is_asked && is_on_lost_node(pin));
        if spec.approves(keys::LAST_COPY) {
            story.note("commit: an approved last copy", store.revision());
        }
        require(
            spec.approves(keys::LAST_COPY) || is_nothing_lost,
            MATTERS,
            "nobody approved emptying the last copy",
        )?;
    }
    if was_primary_throughout(window, operation) {
        story.note("commit: an approved primary", store.revision());
        return require(
            spec.approves(keys::PRIMARY),
            MATTERS,
            "nobody approved emptying the primary",
        );
    }
    if store.ever(&spec.pod, 0, |pod: Option<&Pod>| {
        pod.is_some_and(|it| has_role(it, PRIMARY))
    }) {
        story.note("commit: a former primary", store.revision());
    }
    Ok(())
}

fn was_primary_throughout(window: Window, operation: &Operation) -> bool {
    let name = &operation.spec.pod;
    let rivals = peers(operation)
        .filter(|it| window.saw(it, |it| has_role(it, PRIMARY)))
        .count();
    let is_marked = window.always(name, |it| has_role(it, PRIMARY));
    let is_up = window.always_up(name);
    // A mark on all three marks none.
    if is_marked && is_up && rivals < 2 {
        return true;
    }
    // It was created again and has yet to run, and the others say that they are no primary.
    let is_replica =
        |it: &Pod| has_role(it, REPLICA) && it.meta.labels.has("app") && !it.meta.deleting;
    let is_vacant = window.always(name, |it: &Pod| {
        !it.containers_ready && !it.meta.labels.has(ROLE)
    }) && peers(operation).any(|it| window.always(it, is_replica));
    operation.spec.action != Action::Restore && rivals == 0 && (is_marked || is_vacant)
}

/// Judged once nothing moves.
pub fn check_no_primary_holds_a_slot(Cluster { store, .. }: &Cluster) -> Result<(), Violation> {
    let mut waiting = store
        .all::<Operation>()
        .filter(|it| it.status.reason == "IsPrimary");
    waiting.try_for_each(|operation| {
        let has_slot = store.all::<Policy>().any(|it| it.has_slot(operation));
        require(!has_slot, NO_SLOT, &operation.meta.name)
    })
}
