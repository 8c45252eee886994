//! Whether a replica can do without its kept volume. It can once a successor has settled and passed
//! its hooks, or there has been none for the whole keep time. The volume's marks hold all that this
//! takes, because its operation may be deleted.

use jiff::Timestamp;

use super::Marks;
use super::lock::is_open;
use super::marks::annotate;
use super::origin::is_same_namespace;
use crate::owner::{self, AnyWorkload, live_pods_of};
use crate::world::views::{ClaimRef, Operation, Owner, Pod, Volume};
use crate::world::{Decision, Edits, Inputs, Kind, Read, Text, Verdict, World};
use reseat_api::{Hook, HookPoint, Reason, ReplacedReplica, keys};

/// What an operation writes on a volume as it displaces it.
pub fn marks(operation: &Operation) -> Edits {
    let is_kept = operation.status.keep_until.is_some();
    let names = |wanted: &dyn Fn(&Hook) -> bool| {
        let hooks = operation.status.terms.iter().flat_map(|terms| &terms.hooks);
        let hooks =
            hooks.filter(|hook| is_kept && wanted(hook) && hook.applies_to(operation.action()));
        let names: Vec<&str> = hooks.map(|hook| &*hook.name).collect();
        (!names.is_empty()).then(|| names.join(","))
    };
    let replica = serde_json::to_string(&replica_of(operation)).ok();
    vec![
        (keys::REPLACED_REPLICA, replica.filter(|_| is_kept)),
        (
            keys::AWAITS_HOOKS,
            names(&|it| it.at == HookPoint::AfterReady && !it.is_approved(&operation.spec)),
        ),
        // Whoever skips such an action has probably done it by hand.
        (keys::INVALIDATED_BY, names(&|it| it.invalidates_volume)),
        (keys::NO_SUCCESSOR_SINCE, None),
    ]
}

fn replica_of(Operation { spec, status, .. }: &Operation) -> ReplacedReplica {
    ReplacedReplica {
        pod: spec.pod.clone(),
        owner: status.owner.clone(),
        settle_for: (status.terms.as_ref())
            .map(|it| it.settle_for)
            .unwrap_or_default(),
    }
}

/// The write that brings the marks up to date with what has become of the replica.
pub fn track(inputs: Inputs, volume: &Volume, marks: &Marks, claim: &ClaimRef) -> Option<Decision> {
    let (world, annotations) = (inputs.world, &volume.meta.annotations);
    if !world.has_pods_of(&claim.namespace) || is_open(world, &claim.namespace, marks.replaced_by) {
        return None;
    }
    let replica = Replica::find(world, volume, marks, claim);
    let is_missed = replica.is_absent() && !replica.has_settled;
    let edit = match no_successor_since(volume) {
        _ if replica.has_settled && annotations.has(keys::AWAITS_HOOKS) => {
            (keys::AWAITS_HOOKS, None)
        }
        None if is_missed => (keys::NO_SUCCESSOR_SINCE, Some(inputs.now.to_string())),
        Some(_) if !is_missed => (keys::NO_SUCCESSOR_SINCE, None),
        _ => return None,
    };
    Some(Decision::act(annotate(volume, vec![edit])).confirming(replica.reads()))
}

/// What to read afresh before the volume is let go, or why it stays past its time.
pub fn check(
    inputs: Inputs,
    volume: &Volume,
    marks: &Marks,
    claim: &ClaimRef,
) -> Result<Vec<Read>, Verdict> {
    let (world, now, namespace) = (inputs.world, inputs.now, &claim.namespace);
    let replica = Replica::find(world, volume, marks, claim);
    let name = format!("{namespace}/{}", replica.name);
    let keep = |until: String| {
        Verdict::new(
            Reason::KeptForSuccessor,
            format!("kept past its time until {until}"),
        )
    };
    let is_well = |pod: &&Pod| world.is_healthy(pod);
    let is_awaited = replica.is_due && replica.pods.is_empty();
    if !world.has_pods_of(namespace)
        || is_open(world, namespace, marks.replaced_by)
        || is_awaited
        || !replica.pods.iter().all(is_well)
    {
        return Err(keep(format!("the successor {name} is healthy")));
    }
    if replica.has_settled {
        return Ok(replica.reads());
    }
    let (until, why) = match replica.pods.iter().filter_map(|pod| pod.ready_since).max() {
        Some(since) => {
            if let Some(hooks) = volume.meta.annotations.get(keys::AWAITS_HOOKS) {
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
            let keep_time = marks
                .keep_until
                .unwrap_or(now)
                .duration_since(marks.replaced_at);
            let until = no_successor_since(volume)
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
        false => Ok(replica.reads()),
    }
}

/// A garbled time is written anew, which only lengthens the keep.
fn no_successor_since(volume: &Volume) -> Option<Timestamp> {
    volume.meta.time(keys::NO_SUCCESSOR_SINCE).ok().flatten()
}

/// What has become of the replica that a volume was taken from.
struct Replica<'a> {
    namespace: Text,
    record: ReplacedReplica,
    owner: AnyWorkload<'a>,
    /// The name of the pod that stands for it now.
    name: String,
    /// That pod or, where the successor has a new name that is not on record, each pod that may be it.
    pods: Vec<&'a Pod>,
    /// Whether an owner wants a pod of that name.
    is_due: bool,
    /// Whether this or a later operation saw a successor settle and pass its hooks.
    has_settled: bool,
}

impl<'a> Replica<'a> {
    fn find(world: &'a World, volume: &Volume, marks: &Marks, claim: &ClaimRef) -> Self {
        let namespace = &claim.namespace;
        let operation =
            (world.all::<Operation>(namespace)).find(|op| op.meta.uid == marks.replaced_by);
        let marked =
            || serde_json::from_str(volume.meta.annotations.get(keys::REPLACED_REPLICA)?).ok();
        // An earlier release did not mark the replica, so the claim's name has to tell.
        let record = operation
            .map(replica_of)
            .or_else(marked)
            .unwrap_or_else(|| {
                let user = world.pods_mounting(namespace, &claim.name).next();
                let pod = owner::Templates::replica_of(world, namespace, &claim.name)
                    .or(user.map(|it| it.meta.name.to_string()));
                ReplacedReplica {
                    pod: pod.unwrap_or_default(),
                    ..ReplacedReplica::default()
                }
            });
        let name: String = operation.map_or(&*record.pod, Operation::replica).into();
        let has_settled = (operation
            .into_iter()
            .chain(world.operations_on(namespace, &Text::from(&name))))
        .filter(|op| op.status.reason == Reason::Completed.as_str())
        .any(|op| {
            op.meta.uid == marks.replaced_by || op.status.committed_at > Some(marks.replaced_at)
        });
        let reference = record.owner.as_ref().map(Owner::from);
        let owner = owner::namesake(world, namespace, reference.as_ref());
        let named = world
            .get::<Pod>(namespace, &name)
            .filter(|pod| !pod.meta.deleting);
        let pods = match reference {
            Some(reference) if named.is_none() && !has_settled && !owner.keeps_names() => {
                // A creation time is rounded down to the second.
                let is_later =
                    |pod: &&Pod| pod.meta.created.as_second() >= marks.replaced_at.as_second();
                live_pods_of(world, namespace, &reference)
                    .filter(is_later)
                    .collect()
            }
            _ => named.into_iter().collect(),
        };
        let is_wanted = owner::by_pod_name(world, namespace, &name).is_some()
            || owner.uncounted().is_none() && owner.wants(&name);
        // A later tenant's pod of the same name says nothing about this data.
        let is_ours = is_same_namespace(world, volume, marks, namespace);
        Self {
            is_due: is_ours && is_wanted,
            namespace: namespace.clone(),
            record,
            owner,
            name,
            pods: if is_ours { pods } else { Vec::new() },
            has_settled: is_ours && has_settled,
        }
    }

    fn is_absent(&self) -> bool {
        self.pods.is_empty() && !self.is_due
    }

    fn reads(&self) -> Vec<Read> {
        let namespace = &self.namespace;
        let mut reads = vec![Read::all(Kind::Operation, namespace)];
        match self.owner.keeps_names() {
            true => reads.extend(self.owner.read().into_iter().chain([Read::one(
                Kind::Pod,
                namespace,
                &self.name,
            )])),
            false => {
                reads.extend([Kind::StatefulSet, Kind::Pod].map(|kind| Read::all(kind, namespace)))
            }
        }
        let nodes = self.pods.iter().flat_map(|pod| &pod.node);
        reads.extend(nodes.map(|node| Read::one(Kind::Node, "", node)));
        reads
    }
}

#[cfg(test)]
mod tests;
