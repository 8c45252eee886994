//! Brings existing PVCs to the declared class and size, one replica at a time.

use super::context::{Context, Item, is_settled};
use super::method::{Method, cheapest_method};
use super::review::{Part, Problem, progress};
use crate::world::words;
use reseat_api::{Action, OperationSpec, Trigger};

pub const CONDITION: &str = "StorageReady";
pub(super) const IN_PROGRESS: &str = "InProgress";

pub(super) fn review(context: &Context, items: &[Item], growth: Option<&Part>) -> Option<Part> {
    (context.policy.spec.storage.iter())
        .find(|entry| entry.class.is_some() || entry.size.is_some())?;
    let mut part = Part::default();
    let (mut subjects, mut differing) = (Vec::new(), 0);
    for replica in items.chunk_by(Item::is_of_same_replica) {
        let subject = replica[0].subject;
        let mut spec = context.spec(subject, Trigger::Declared);
        for item in replica {
            let outcome = add(context, item, &mut spec);
            differing += usize::from(!matches!(outcome, Ok(Method::Fits)));
            part.problems.extend(outcome.err());
        }
        if spec.claim_names().next().is_some() {
            subjects.push(subject);
            part.needed.push(spec);
        }
    }
    // One that an earlier spec.storage has opened counts too.
    let open = context.operations().find(|op| {
        let is_here =
            || op.is_pinned() || items.iter().any(|item| item.subject.replica == op.spec.pod);
        op.is_open() && op.spec.trigger == Trigger::Declared && is_here()
    });
    if let Some(operation) = open {
        part.note_if_blocked(operation, context.inputs.now);
    }
    let is_stopped = is_stopped(context, items);
    let backoff = context
        .backoff(context.own(Trigger::Declared))
        .filter(|_| !subjects.is_empty() && !is_stopped);
    let may_open = open.is_none() && backoff.is_none() && !is_stopped;
    if let Some((problem, until)) = backoff {
        part.problems.push(problem);
        part.recheck_at(until);
    }
    let other = part
        .needed
        .first()
        .and_then(|spec| context.open_on(&spec.pod, spec.claim_names()).next());
    let grows = |spec: &OperationSpec| {
        growth
            .and_then(|growth| growth.next.as_ref())
            .is_some_and(|next| next.pod == spec.pod)
    };
    let is_free = |spec: &OperationSpec| {
        context
            .open_on(&spec.pod, spec.claim_names())
            .next()
            .is_none()
            && !grows(spec)
    };
    // The last may be the primary, so its move waits even if none of the others can start.
    let has_turn = |index: usize, spec: &OperationSpec| {
        index == 0 || index + 1 < subjects.len() || spec.action == Action::Expand
    };
    let mut candidates = part
        .needed
        .iter()
        .zip(&subjects)
        .enumerate()
        .filter(|_| may_open);
    let next = candidates.find(|(index, (spec, subject))| {
        has_turn(*index, spec) && is_settled(subject) && is_free(spec)
    });
    part.next = next.map(|(_, (spec, _))| spec.clone());
    let left = format!("{} to change", words::count(differing, "claim"));
    part.state = match open.or(other) {
        Some(operation) => (
            false,
            IN_PROGRESS,
            format!("{left}; {}", progress(operation)),
        ),
        None if let Some(subject) = subjects.iter().find(|subject| !is_settled(subject)) => (
            false,
            IN_PROGRESS,
            format!(
                "{left}; the pod of {} is terminating or missing",
                subject.replica
            ),
        ),
        None if differing > 0 => (false, IN_PROGRESS, left),
        None if items.is_empty() => (
            true,
            "NoClaims",
            "the policy's replicas have no PVC yet".into(),
        ),
        None => (true, "AsDeclared", String::new()),
    };
    Some(part)
}

/// Whether a failure keeps every PVC from getting the declared class and size.
fn is_stopped(context: &Context, items: &[Item]) -> bool {
    (context
        .status
        .suspended
        .iter()
        .filter(|suspension| suspension.stops_rollout))
    .any(|suspension| {
        let item = items
            .iter()
            .find(|item| item.claim.meta.name == suspension.claim);
        item.is_some_and(|item| !item.declaration.is_met_by(item.claim))
    })
}

fn add(context: &Context, item: &Item, spec: &mut OperationSpec) -> Result<Method, Problem> {
    let (claim, declaration, world) = (item.claim, item.declaration, context.inputs.world);
    if declaration.allows(claim.request.class_name(), claim.status.bytes) {
        return Ok(Method::Fits);
    }
    let wanted = declaration.applied_to(&claim.request);
    let method = cheapest_method(world, claim, &wanted);
    if method == Method::Fits {
        return Ok(method);
    }
    let mut suspended = context.status.suspended.iter();
    if let Some(suspension) =
        suspended.find(|other| other.trigger == Trigger::Declared && claim.meta.name == other.claim)
    {
        let (reason, left) = match suspension.stops_rollout {
            true => ("Failed", "all claims stay as they are"),
            false => ("Suspended", "the claim stays as it is"),
        };
        let message = format!(
            "claim {}: {}, so {left} until spec.storage changes",
            suspension.claim, suspension.message
        );
        return Err(Problem::new(reason, message));
    }
    context.check(item, method)?;
    // Without a size, a copy is as large as the old PV, which may be far more than its PVC requests.
    let size = declaration
        .size
        .filter(|_| method == Method::Expand || declaration.least_bytes() > claim.bytes());
    method.add_to(spec, claim, wanted.class.as_deref(), size.map(String::from));
    spec.claim_uids.push(claim.meta.uid.to_string());
    Ok(method)
}
