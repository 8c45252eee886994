//! Checks expansion in place, which cannot be undone.

use super::window::Window;
use super::{Violation, require};
use crate::model::{Author, Cluster, Entry, NAMES, Store};
use crate::story::Story;
use reseat_api::{Action, Expansion, Phase, keys};
use reseat_core::world::views::{Claim, Operation, Policy, Volume, quantity};

const REQUESTED: &str = "a PVC is expanded only as requested and approved";
const EXPANDED: &str = "Succeeded means that the PVs were expanded";

pub(super) fn check(cluster: &Cluster, entry: &Entry, story: &mut Story) -> Result<(), Violation> {
    let (Author::Reseat(write), store) = (entry.author, &cluster.store) else {
        return Ok(());
    };
    if let (Some(old), Some(new)) = entry.sides::<Claim>()
        && old.request != new.request
    {
        story.note("PVC expanded", store.revision());
        let since = write.since;
        return check_request(cluster, Window { store, since }, old, new);
    }
    if let (Some(old), Some(new)) = entry.sides::<Operation>()
        && old.is_open()
        && new.phase() == Phase::Succeeded
    {
        if new.spec.action == Action::Expand {
            story.note("succeeded: an expansion", store.revision());
        }
        return (new.spec.expand.iter()).try_for_each(|wanted| check_expanded(store, new, wanted));
    }
    Ok(())
}

fn check_request(
    cluster: &Cluster,
    window: Window,
    old: &Claim,
    new: &Claim,
) -> Result<(), Violation> {
    let (name, bytes) = (&new.meta.name, new.request.bytes);
    let is_wanted =
        |wanted: &Expansion| *name == wanted.name && quantity::bytes(&wanted.size) == Some(bytes);
    let asks = |op: &Operation| {
        op.is_open()
            && !op.spec.cancel
            && !op.meta.deleting
            && op.spec.claim_uids.iter().any(|uid| new.meta.uid == *uid)
            && op.spec.expand.iter().any(is_wanted)
            && (!cluster.scenario.needs_approval_to_commit() || op.spec.approves("check"))
    };
    require(
        bytes > old.request.bytes
            && !old.meta.annotations.has(keys::KEEP)
            && window.saw(&NAMES.db, |policy: &Policy| !policy.spec.paused)
            && NAMES
                .pods
                .iter()
                .any(|pod| window.operations_on(pod).any(asks)),
        REQUESTED,
        format_args!("PVC {name} was resized to {bytes} bytes"),
    )
}

fn check_expanded(
    store: &Store,
    operation: &Operation,
    wanted: &Expansion,
) -> Result<(), Violation> {
    let is_expanded = |pv: &Volume| {
        pv.names(&NAMES.namespace, &wanted.name)
            && (operation.spec.claim_uids.iter()).any(|uid| pv.claim_uid() == Some(uid))
            && quantity::bytes(&wanted.size).is_some_and(|bytes| pv.bytes >= bytes)
    };
    let reports_size = |pvc: &Claim| {
        (operation.spec.claim_uids.iter()).any(|uid| pvc.meta.uid == *uid)
            && quantity::bytes(&wanted.size).is_some_and(|bytes| pvc.status.bytes >= bytes)
    };
    let mut versions = store.log.iter().filter_map(|entry| entry.sides().1);
    require(
        versions.any(is_expanded) && Window { store, since: 0 }.saw(&wanted.name, reports_size),
        EXPANDED,
        format_args!(
            "PVC {} or its PV is smaller than {}",
            wanted.name, wanted.size
        ),
    )
}
