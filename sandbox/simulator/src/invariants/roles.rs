//! Checks that a primary or a last copy is emptied only with approval. reseat knows a role only from labels,
//! so these checks use the labels too.

use super::window::Window;
use super::{Violation, require};
use crate::model::{Cluster, NAMES, PRIMARY, REPLICA, ROLE};
use crate::story::Story;
use reseat_api::{Action, PinnedClaim, Trigger, keys};
use reseat_core::world::Text;
use reseat_core::world::views::{Claim, Operation, Pod, Policy};

const APPROVAL: &str = "a primary or a last copy is emptied only with approval";
const NO_SLOT: &str = "a primary that waits holds no slot";

fn has_role(pod: &Pod, role: &str) -> bool {
    pod.meta.labels.get(ROLE) == Some(role)
}

fn peers(operation: &Operation) -> impl Iterator<Item = &Text> {
    NAMES
        .pods
        .iter()
        .filter(|name| **name != operation.spec.pod)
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
    let is_asked = matches!(spec.trigger, Trigger::Request | Trigger::Label);
    let with_data: Vec<&PinnedClaim> = (operation.status.claims.iter())
        .filter(|pin| pin.volume.is_some() && !(is_asked && is_on_lost_node(pin)))
        .collect();
    let has_copy = peers(operation).any(|peer| is_copy(window, operation, peer, &with_data));
    if spec.action != Action::Restore && !with_data.is_empty() && !has_copy {
        require(
            spec.approves(keys::LAST_COPY),
            APPROVAL,
            "nobody approved emptying the last copy",
        )?;
        story.note("commit: an approved last copy", store.revision());
    }
    if was_primary_throughout(window, operation) {
        story.note("commit: an approved primary", store.revision());
        return require(
            spec.approves(keys::PRIMARY),
            APPROVAL,
            "nobody approved emptying the primary",
        );
    }
    if store.ever(&spec.pod, 0, |pod: Option<&Pod>| {
        pod.is_some_and(|pod| has_role(pod, PRIMARY))
    }) {
        story.note("commit: a former primary", store.revision());
    }
    Ok(())
}

/// A peer is a copy if it serves, is not being replaced itself, and has a PVC from the template of every one
/// of `pins`.
fn is_copy(window: Window, operation: &Operation, peer: &str, pins: &[&PinnedClaim]) -> bool {
    let has_same_template = |pin: &&PinnedClaim| {
        let name = pin.name.replace(&operation.spec.pod, peer);
        window.saw(&name, |pvc: &Claim| !pvc.meta.deleting)
    };
    let is_committed = |op: &Operation| op.is_open() && op.status.committed_at.is_some();
    let is_being_replaced =
        (window.operations_on(peer)).any(|op| window.always(&op.meta.name, is_committed));
    window.saw_serving(peer) && !is_being_replaced && pins.iter().all(has_same_template)
}

fn was_primary_throughout(window: Window, operation: &Operation) -> bool {
    let name = &operation.spec.pod;
    let rivals = peers(operation)
        .filter(|peer| window.saw(peer, |pod| has_role(pod, PRIMARY)))
        .count();
    let is_marked = window.always(name, |pod| has_role(pod, PRIMARY));
    let is_up = window.always_up(name);
    // A label that all three replicas have does not identify a primary.
    if is_marked && is_up && rivals < 2 {
        return true;
    }
    // The pod was recreated and has not started, and another pod is labelled as a replica.
    let is_replica =
        |pod: &Pod| has_role(pod, REPLICA) && pod.meta.labels.has("app") && !pod.meta.deleting;
    let is_vacant = window.always(name, |pod: &Pod| {
        !pod.containers_ready && !pod.meta.labels.has(ROLE)
    }) && peers(operation).any(|peer| window.always(peer, is_replica));
    operation.spec.action != Action::Restore && rivals == 0 && (is_marked || is_vacant)
}

/// Checked when the cluster is idle.
pub fn check_no_primary_holds_a_slot(Cluster { store, .. }: &Cluster) -> Result<(), Violation> {
    let mut waiting = store
        .all::<Operation>()
        .filter(|op| op.status.reason == "IsPrimary");
    waiting.try_for_each(|operation| {
        let has_slot = store
            .all::<Policy>()
            .any(|policy| policy.has_slot(operation));
        require(!has_slot, NO_SLOT, &operation.meta.name)
    })
}
