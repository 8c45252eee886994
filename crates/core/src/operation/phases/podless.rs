//! An operation whose subject has no pod. Nothing serves, so there is no traffic to drain and no budget
//! to wait for: it goes from Queued straight to its commit.

use super::commit;
use super::progress::Progress;
use crate::operation::group::Group;
use crate::operation::roles::Roles;
use crate::operation::work::{Work, read_subject};
use crate::operation::{checks, rehearsal};
use crate::world::{Decision, Kind, Read};
use reseat_api::HookPoint;

pub fn decide(progress: Progress, work: &Work) -> Decision {
    let (inputs, operation, policy) = (work.inputs, work.operation, work.policy);
    if let Err(verdict) = checks::run_without_pod(work) {
        let reads = rehearsal::reads_again(work, &verdict);
        return progress.hold(verdict).confirming(reads);
    }
    let hooks = work.hooks_without_pod();
    let mut points = [HookPoint::BeforeDrain, HookPoint::BeforeRemove].into_iter();
    if let Some(hold) = points.find_map(|point| hooks.holding(point)) {
        return progress.hold_for_hook(hold);
    }
    let namespace = &operation.meta.namespace;
    // Whether it has a copy depends on its peers' nodes and roles, and on the node of its volumes.
    let copies = [Read::all(Kind::Node, "")]
        .into_iter()
        .chain(Roles::read(policy));
    commit::commit(progress, work, &Group::of(inputs.world, policy))
        .confirming(copies.filter(|_| work.empties()))
        .confirming(read_subject(inputs.world, operation))
        .confirming([Kind::Pod, Kind::Operation].map(|kind| Read::all(kind, namespace)))
        .confirming([inputs.settings.read_instance()])
        .confirming(rehearsal::reads(work))
}
