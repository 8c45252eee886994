//! What a Move creates before its commit, as far as that depends on the replica and its successor.

use serde_json::Value;

use super::dry_runs::{self, creation};
use super::{NextClaim, manifest, mode, receiver, search};
use crate::operation::replica::retirement;
use crate::operation::replica::targets::Target;
use crate::operation::request::host_paths;
use crate::operation::request::work::Work;
use crate::transfer::{self, Blueprint, Manifests};
use crate::world::views::{Class, Node, Operation, Volume};
use crate::world::{Kind, Probe, QUOTA_EXCEEDED, Verdict, record};
use reseat_api::mover::End;
use reseat_api::{CopyMode, CopyStatus, Reason, keys};

pub struct MoveManifests<'w, 'a> {
    pub work: &'w Work<'a>,
    pub copy: &'w CopyStatus,
}

impl<'a> MoveManifests<'_, 'a> {
    fn blueprint(&self, workload: Value) -> Blueprint<'a> {
        Blueprint {
            inputs: self.work.inputs,
            operation: self.work.operation,
            workload,
            sources: self.work.targets.iter().map(Target::to_source).collect(),
            as_root: self.copy.as_root,
        }
    }

    fn receiver_denial(&self) -> Option<&'a str> {
        let probe = creation(self.work, Kind::Pod, self.mover(End::Receiver));
        dry_runs::denial(self.work.inputs, &probe)
    }
}

impl Manifests for MoveManifests<'_, '_> {
    fn staging_claim(&self, claim: &str) -> Option<Value> {
        let work = self.work;
        let next = (NextClaim::all(work).into_iter()).find(|next| next.target.name == claim)?;
        let chosen = self
            .copy
            .to
            .as_deref()
            .filter(|_| provisions_at_once(work, &next));
        let claim = manifest::of(work.inputs.world, &work.subject, &next);
        let node = next.node.as_deref().or(chosen);
        Some(transfer::staging_claim(
            work.operation,
            claim,
            next.claim.request.bytes,
            node,
        ))
    }

    /// The receiver is scheduled where the successor would be, and the new PVs follow it.
    fn mover(&self, end: End) -> Value {
        let (subject, copy) = (&self.work.subject, self.copy);
        match end {
            End::Sender => (self.blueprint(subject.pod_manifest()))
                .sender(copy.from.as_deref(), copy.mode == CopyMode::Cold),
            End::Receiver => (self.blueprint(subject.next_pod_manifest()))
                .receiver(&receiver::place(self.work, copy)),
        }
    }

    /// A driver may ignore the node that was selected for it.
    fn check_target(&self, volume: &Volume) -> Result<(), Verdict> {
        let (world, destination) = (
            self.work.inputs.world,
            &self.work.operation.spec.destination,
        );
        let is_wanted = |node: &&Node| match (&destination.node, &destination.zone) {
            (Some(name), _) => node.meta.name == *name,
            (_, Some(zone)) => node.meta.labels.get(keys::ZONE) == Some(zone),
            _ => self.copy.to.as_deref() == Some(&node.meta.name),
        };
        let wanted = Vec::from_iter(world.all::<Node>("").filter(is_wanted));
        let class = world.get::<Class>("", &volume.class);
        match wanted
            .first()
            .filter(|_| class.is_some_and(Class::provisions_at_once) && !world.is_blind_to_nodes)
        {
            Some(node) if !wanted.iter().any(|node| volume.is_reachable_from(node)) => {
                let message = format!(
                    "the driver put the new volume {} where node {} cannot reach it; use a class with volumeBindingMode: WaitForFirstConsumer",
                    volume.meta.name, node.meta.name
                );
                Err(Verdict::new(Reason::CannotMove, message))
            }
            _ => host_paths::check_target(self.work, volume),
        }
    }
}

fn provisions_at_once(work: &Work, next: &NextClaim) -> bool {
    (work.inputs.world.get("", next.class())).is_some_and(Class::provisions_at_once)
}

/// How a move that starts now would copy.
pub fn first_record(work: &Work) -> CopyStatus {
    let nodes = receiver::nodes(work);
    let chooses_node = nodes.len() == 1
        || NextClaim::all(work)
            .iter()
            .any(|next| provisions_at_once(work, next));
    let mut copy = CopyStatus {
        mode: mode::of(work),
        as_root: true,
        from: source_node(work).map(Into::into),
        to: (nodes.first().filter(|_| chooses_node)).map(|node| node.meta.name.to_string()),
        updated_at: work.inputs.now,
        ..CopyStatus::default()
    };
    let is_over_quota = |denial: &str| denial.contains(QUOTA_EXCEEDED);
    // Only root can reproduce every file owner. So movers run as root, unless admission refuses that and
    // the workload has a user of its own.
    let as_root = MoveManifests { work, copy: &copy };
    let blueprint = as_root.blueprint(work.subject.pod_manifest());
    copy.as_root = blueprint.prefers_root()
        && (as_root.receiver_denial().is_none_or(is_over_quota) || blueprint.is_workload_root());
    // On the pod's own node, the receiver need not hold its room.
    let manifests = MoveManifests { work, copy: &copy };
    if may_stay(work) && manifests.receiver_denial().is_some_and(is_over_quota) {
        copy.to = copy.from.clone();
    }
    copy
}

/// Whether the new PVs may be on the node that has the old ones.
pub fn may_stay(work: &Work) -> bool {
    let source = source_node(work);
    search::nodes(work)
        .iter()
        .any(|node| source == Some(&node.meta.name))
}

/// The node that has the old PVs, or has them mounted. None if the scheduler has to find one.
pub fn source_node<'a>(work: &Work<'a>) -> Option<&'a str> {
    let host = || {
        let host = (work.targets.iter()).find_map(|target| target.volume?.host.as_ref())?;
        Some(&*work.inputs.world.node_at(host)?.meta.name)
    };
    (work.subject.pod.and_then(|pod| pod.node.as_deref())).or_else(host)
}

/// Whether it is a move off a node that is being retired.
pub fn leaves_retired_node(work: &Work) -> bool {
    let node = || work.inputs.world.get("", source_node(work)?);
    work.operation.is_move()
        && record::cached(node).is_some_and(|node| retirement::is_leaving(node, work.policy))
}

/// The other moves of this instance that are copying. One that is ready but blocked copies little, and may
/// be waiting for this one. A declared move may wait days for its window, so it then counts only for its own kind.
pub fn other_copies<'a>(work: &'a Work) -> impl Iterator<Item = &'a Operation> {
    let is_declared = |op: &Operation| op.spec.trigger == reseat_api::Trigger::Declared;
    work.inputs.world.all::<Operation>("").filter(move |other| {
        other.is_copying()
            && !(other.is_in_line()
                && (other.is_blocked() || is_declared(other) && !is_declared(work.operation)))
            && other.meta.uid != work.operation.meta.uid
            && other.status.controller_id == work.inputs.settings.controller_id
    })
}

/// Whether other moves have reached `--max-copies-per-node` on this node.
pub fn is_at_copy_limit(work: &Work, node: &str) -> bool {
    let copies = other_copies(work).filter_map(Operation::copy);
    let on_node =
        copies.filter(|copy| [copy.from.as_deref(), copy.to.as_deref()].contains(&Some(node)));
    on_node.count() >= work.inputs.settings.max_copies_per_node
}

/// The dry runs of what a Move has yet to create.
pub(super) fn writes(work: &Work) -> Vec<Probe> {
    let Work {
        operation, inputs, ..
    } = work;
    let first = (operation.is_move() && operation.copy().is_none()).then(|| first_record(work));
    let mut writes = Vec::new();
    if let Some(copy) = &first {
        let manifests = MoveManifests { work, copy };
        let claims =
            (work.targets.iter()).filter_map(|target| manifests.staging_claim(&target.name));
        writes.extend(claims.map(|pvc| creation(work, Kind::Claim, pvc)));
        writes.extend(
            [End::Receiver, End::Sender].map(|end| creation(work, Kind::Pod, manifests.mover(end))),
        );
    }
    if (first.as_ref().or(operation.copy())).is_some_and(|copy| copy.mode == CopyMode::Cold) {
        let claims = (work.targets.iter()).filter_map(|target| {
            Some(transfer::source_claim(
                inputs.world,
                operation,
                &target.name,
                target.volume?,
            ))
        });
        writes.extend(claims.map(|pvc| creation(work, Kind::Claim, pvc)));
    }
    writes
}
