//! Whether a replica still needs its kept PV. It does until a successor has settled and passed its
//! hooks, or there has been no successor for the whole keep time. The PV's annotations hold all that
//! this needs, because the operation may be deleted.

use jiff::Timestamp;

use super::lock::is_open;
use super::origin::is_same_namespace;
use crate::owner::{self, live_pods_of};
use crate::stored::volume::{Edit, Replaced};
use crate::world::views::{ClaimRef, Operation, Owner, Pod, View, Volume};
use crate::world::{Decision, Inputs, Text, Verdict, World};
use reseat_api::{Hook, HookPoint, Reason, ReplacedReplica, keys};

/// Adds the replica and its hooks to the write that marks a PV as replaced.
pub fn record<'a>(edit: Edit<'a>, operation: &Operation) -> Edit<'a> {
    let is_kept = operation.status.keep_until.is_some();
    let names = |wanted: &dyn Fn(&Hook) -> bool| {
        let hooks = operation.status.terms.iter().flat_map(|terms| &terms.hooks);
        let hooks =
            hooks.filter(|hook| is_kept && wanted(hook) && hook.applies_to(operation.action()));
        let names: Vec<&str> = hooks.map(|hook| &*hook.name).collect();
        (!names.is_empty()).then(|| names.join(","))
    };
    let is_awaited =
        |hook: &Hook| hook.at == HookPoint::AfterReady && !hook.is_approved(&operation.spec);
    let replica = serde_json::to_string(&replica_of(operation)).ok();
    edit.put(keys::REPLACED_REPLICA, replica.filter(|_| is_kept))
        .put(keys::AWAITS_HOOKS, names(&is_awaited))
        // This includes skipped actions, which someone has probably run by hand.
        .put(keys::INVALIDATED_BY, names(&|hook| hook.invalidates_volume))
        .remove(&[keys::NO_SUCCESSOR_SINCE])
}

fn replica_of(Operation { spec, status, .. }: &Operation) -> ReplacedReplica {
    ReplacedReplica {
        pod: spec.pod.clone(),
        owner: status.owner.clone(),
        settle_for: (status.terms.as_ref())
            .map(|terms| terms.settle_for)
            .unwrap_or_default(),
    }
}

/// The write that updates the PV's annotations with the replica's present state.
pub fn track(
    inputs: Inputs,
    volume: &Volume,
    replaced: &Replaced,
    claim: &ClaimRef,
) -> Option<Decision> {
    let (world, edit) = (inputs.world, Edit::of(volume));
    if !world.has_pods_of(&claim.namespace) || is_open(world, &claim.namespace, replaced.by) {
        return None;
    }
    let replica = Replica::find(world, replaced, claim);
    let is_missing = replica.is_absent() && !replica.has_settled;
    let edit = match replaced.no_successor_since {
        _ if replica.has_settled && replaced.awaits_hooks.is_some() => {
            edit.remove(&[keys::AWAITS_HOOKS])
        }
        None if is_missing => edit.set(keys::NO_SUCCESSOR_SINCE, inputs.now),
        Some(_) if !is_missing => edit.remove(&[keys::NO_SUCCESSOR_SINCE]),
        _ => return None,
    };
    Some(edit.act())
}

/// Fails with the reason to keep the PV past its time.
pub fn check(
    inputs: Inputs,
    volume: &Volume,
    replaced: &Replaced,
    claim: &ClaimRef,
) -> Result<(), Verdict> {
    let (world, now, namespace) = (inputs.world, inputs.now, &claim.namespace);
    let replica = Replica::find(world, replaced, claim);
    let name = format!("{namespace}/{}", replica.name);
    let keep = |until: String| {
        Verdict::new(
            Reason::KeptForSuccessor,
            format!("kept past its time until {until}"),
        )
    };
    let is_healthy = |pod: &&Pod| world.is_healthy(pod);
    let is_awaited = replica.is_due && replica.pods.is_empty();
    if !world.has_pods_of(namespace)
        || is_open(world, namespace, replaced.by)
        || is_awaited
        || !replica.pods.iter().all(is_healthy)
    {
        return Err(keep(format!("the successor {name} is healthy")));
    }
    if replica.has_settled {
        return Ok(());
    }
    let (until, why) = match replica.pods.iter().filter_map(|pod| pod.ready_since).max() {
        Some(since) => {
            if let Some(hooks) = replaced.awaits_hooks {
                return Err(keep(format!(
                    "a person has checked the successor {name}, because its operation ended before these hooks passed: {hooks}; then run: kubectl annotate pv {} {}-",
                    volume.meta.name,
                    keys::AWAITS_HOOKS
                )));
            }
            (
                replica.record.settle_for.after(since),
                format!("when the successor {name} has settled"),
            )
        }
        None => {
            let keep_time = replaced
                .keep
                .until()
                .unwrap_or(now)
                .duration_since(replaced.at);
            let until = replaced
                .no_successor_since
                .unwrap_or(now)
                .checked_add(keep_time);
            (
                until.unwrap_or(Timestamp::MAX),
                "when there has been no successor for its whole keep time".into(),
            )
        }
    };
    match now < until {
        true => Err(keep(format!("{until:.0}, {why}")).until(until)),
        false => Ok(()),
    }
}

/// The present state of the replica that a PV was taken from.
struct Replica<'a> {
    record: ReplacedReplica,
    /// The name of the replica's present pod.
    name: String,
    /// That pod or, if the successor's new name is not recorded, every pod that may be the successor.
    pods: Vec<&'a Pod>,
    /// Whether an owner wants a pod of that name.
    is_due: bool,
    /// Whether this or a later operation saw a successor settle and pass its hooks.
    has_settled: bool,
}

impl<'a> Replica<'a> {
    fn find(world: &'a World, replaced: &Replaced, claim: &ClaimRef) -> Self {
        let namespace = &claim.namespace;
        let operation = world
            .operation_with_uid(namespace, replaced.by)
            .and_then(Operation::within);
        let record = (operation.map(replica_of))
            .or_else(|| replaced.replica())
            .unwrap_or_default();
        // Release 0.1.0 recorded no pod, and a PVC that was unused may have one by now.
        let name: String = match record.pod.is_empty() {
            true => user_of(world, claim).unwrap_or_else(|| claim.name.to_string()),
            false => operation.map_or(&*record.pod, Operation::replica).into(),
        };
        let has_settled = (operation
            .into_iter()
            .chain(world.operations_on(namespace, &Text::from(&name))))
        .filter(|op| op.ended_with(Reason::Completed))
        .any(|op| op.meta.uid == replaced.by || op.status.committed_at > Some(replaced.at));
        let reference = record.owner.as_ref().map(Owner::from);
        let owner = owner::namesake(world, namespace, reference.as_ref());
        let named = world
            .get::<Pod>(namespace, &name)
            .filter(|pod| !pod.meta.deleting);
        let pods = match reference {
            Some(reference) if named.is_none() && !has_settled && !owner.keeps_names() => {
                // A creation time is rounded down to the second.
                let is_later = |pod: &&Pod| pod.meta.created.as_second() >= replaced.at.as_second();
                live_pods_of(world, namespace, &reference)
                    .filter(is_later)
                    .collect()
            }
            _ => named.into_iter().collect(),
        };
        let is_wanted = owner::by_pod_name(world, namespace, &name).is_some()
            || owner.uncounted().is_none() && owner.wants(&name);
        // A later tenant's pod of the same name says nothing about this data.
        let is_ours = is_same_namespace(world, replaced, namespace);
        Self {
            is_due: is_ours && is_wanted,
            record,
            name,
            pods: if is_ours { pods } else { Vec::new() },
            has_settled: is_ours && has_settled,
        }
    }

    fn is_absent(&self) -> bool {
        self.pods.is_empty() && !self.is_due
    }
}

/// The name of the pod that uses the PVC, or that a StatefulSet would make for it.
fn user_of(world: &World, claim: &ClaimRef) -> Option<String> {
    owner::Templates::replica_of(world, &claim.namespace, &claim.name).or_else(|| {
        let mut pods = world.pods_mounting(&claim.namespace, &claim.name);
        let user = pods.find(|pod| !pod.is_finished() && !pod.meta.deleting);
        user.map(|pod| pod.meta.name.to_string())
    })
}

#[cfg(test)]
mod tests;
