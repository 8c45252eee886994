//! Grows a volume that is nearly full.

use super::context::{Context, Item, is_settled};
use super::method::{Method, cheapest_method};
use super::review::{Part, Problem, progress, waiting_for};
use crate::operation::replica::subject::Subject;
use crate::world::views::{Claim, Operation, Pod, VolumeRequest, quantity};
use crate::world::{Kind, Reading, Readings, words};
use reseat_api::{FullClaim, Grow, OperationSpec, Trigger};

pub const CONDITION: &str = "GrowthActive";
pub const AT_LIMIT: &str = "AtLimit";
const MEBIBYTE: u64 = 1 << 20;

/// Why a PVC has no reading to act on.
#[derive(PartialEq)]
enum NoReading {
    Missing,
    WholeDisk,
    BeforeResize,
}

fn reading(context: &Context, claim: &Claim) -> Result<Reading, NoReading> {
    let world = context.inputs.world;
    let reading = world.usage.of(claim, context.inputs.now);
    // A move makes a new PVC, which has no reading until the next query.
    let is_as_before = |full: &FullClaim| {
        let change = reading.map_or(0, |now| now.capacity.abs_diff(full.capacity_bytes));
        claim.meta.name == full.claim && change < claim.status.bytes.abs_diff(full.bytes) / 2
    };
    if context.status.full.iter().any(is_as_before) || is_resizing(claim) {
        return Err(NoReading::BeforeResize);
    }
    let reading = reading.ok_or(NoReading::Missing)?;
    world
        .is_own_file_system(claim, reading.capacity)
        .then_some(reading)
        .ok_or(NoReading::WholeDisk)
}

fn is_resizing(claim: &Claim) -> bool {
    claim.status.bytes < claim.request.bytes
}

fn percent(text: &str) -> Option<u64> {
    text.strip_suffix('%')?.parse().ok()
}

fn is_full(reading: Reading, grow: &Grow) -> bool {
    percent(&grow.at).is_some_and(|at| reading.fullness * 100.0 >= at as f64)
}

/// In whole mebibytes, unless it is `upTo`.
pub(super) fn grown(bytes: u64, grow: &Grow) -> u64 {
    let step = percent(&grow.by)
        .map(|by| bytes.saturating_mul(by) / 100)
        .or_else(|| quantity::bytes(&grow.by));
    let grown = bytes
        .saturating_add(step.unwrap_or(0))
        .div_ceil(MEBIBYTE)
        .saturating_mul(MEBIBYTE);
    grown.min(quantity::bytes(&grow.up_to).unwrap_or(0))
}

/// An entry stays until a reading of the PVC's present size replaces it, even while a move has deleted the PVC.
pub(super) fn full_claims(context: &Context, items: &[Item]) -> Vec<FullClaim> {
    let (world, namespace) = (context.inputs.world, &context.policy.meta.namespace);
    let mut full = context.status.full.clone();
    full.retain(|FullClaim { claim, .. }| {
        world.object(Kind::Claim, namespace, claim).is_some()
            || context
                .operations()
                .any(|op| op.is_open() && op.own_pin(claim).is_some())
    });
    for Item {
        claim, declaration, ..
    } in items
    {
        let is_other = |other: &FullClaim| claim.meta.name != other.claim;
        let Some(grow) = declaration.grow else {
            full.retain(is_other);
            continue;
        };
        if let Ok(reading) = reading(context, claim) {
            full.retain(is_other);
            full.extend(is_full(reading, grow).then(|| FullClaim {
                claim: claim.meta.name.to_string(),
                bytes: claim.status.bytes,
                capacity_bytes: reading.capacity,
            }));
        }
    }
    full.sort_by(|one, other| one.claim.cmp(&other.claim));
    full
}

pub(super) fn review(context: &Context, items: &[Item]) -> Option<Part> {
    context
        .policy
        .spec
        .storage
        .iter()
        .find(|entry| entry.grow.is_some())?;
    let mut part = Part::default();
    let unread = match context.inputs.world.usage {
        _ if !context.inputs.settings.reads_usage => Some(Problem::new(
            "NoPrometheus",
            "reseat does not know how full the volumes are; set the chart value prometheus.url, or pass --prometheus-url".into(),
        )),
        Readings::Unasked => Some(Problem::new("NoData", "reseat has yet to ask Prometheus".into())),
        Readings::Failed => Some(Problem::new("NoData", "the last query to Prometheus failed; reseat's log says why".into())),
        Readings::Answered { .. } => None,
    };
    for replica in items.chunk_by(Item::is_of_same_replica) {
        let (spec, problems) = needed(context, replica);
        part.problems.extend(
            problems
                .into_iter()
                .filter(|problem| unread.is_none() || problem.reason != "NoData"),
        );
        let Some(spec) = spec else { continue };
        if let Some((problem, until)) = context.backoff(earlier(context, &spec)) {
            part.problems.push(problem);
            part.recheck_at(until);
        } else if let Some(other) = context
            .open_on(&spec.pod, spec.claim_names())
            .find(|op| is_in_the_way(op))
        {
            part.problems
                .extend((other.spec.trigger != Trigger::Growth).then(|| waiting_for(other)));
        } else if part.next.is_none() && is_settled(replica[0].subject) {
            part.next = Some(spec.clone());
        }
        part.needed.push(spec);
    }
    let open = Vec::from_iter(context.own(Trigger::Growth).filter(|op| op.is_open()));
    open.iter()
        .for_each(|operation| part.note_if_blocked(operation, context.inputs.now));
    part.problems.extend(unread);
    part.state = match open.is_empty() {
        true => (true, "Watching", String::new()),
        false => (
            true,
            "Growing",
            words::listing(open.into_iter().map(progress)),
        ),
    };
    Some(part)
}

/// A member of a roll may wait for days before its turn, and a successor may be unready because its disk is full.
fn is_in_the_way(operation: &Operation) -> bool {
    operation.phase().holds_replica() && !operation.is_dormant()
}

fn earlier<'a>(
    context: &Context<'_, 'a>,
    spec: &OperationSpec,
) -> impl Iterator<Item = &'a Operation> {
    (context.own(Trigger::Growth)).filter(|op| {
        op.spec
            .claim_names()
            .any(|name| spec.claim_names().any(|other| other == name))
    })
}

/// Whether an operation would open on the replica if no other were in the way.
pub(super) fn is_due<'a>(context: &Context<'_, 'a>, subject: &Subject<'a>) -> bool {
    let (spec, _) = needed(context, &context.items([subject]));
    spec.is_some_and(|spec| context.backoff(earlier(context, &spec)).is_none())
}

fn needed(context: &Context, replica: &[Item]) -> (Option<OperationSpec>, Vec<Problem>) {
    let Some(first) = replica.first() else {
        return Default::default();
    };
    let mut spec = context.spec(first.subject, Trigger::Growth);
    let problems = replica
        .iter()
        .filter_map(|item| add(context, item, &mut spec).err())
        .collect();
    (
        Some(spec).filter(|spec| spec.claim_names().next().is_some()),
        problems,
    )
}

fn add(context: &Context, item: &Item, spec: &mut OperationSpec) -> Result<(), Problem> {
    let (claim, name) = (item.claim, &item.claim.meta.name);
    let Some(grow) = item
        .declaration
        .grow
        .filter(|_| item.subject.pod.is_some_and(Pod::has_mounted))
    else {
        return Ok(());
    };
    let bytes = grown(claim.bytes(), grow);
    if bytes <= claim.bytes() {
        let message = format!(
            "claim {name} has {}, and upTo is {}",
            words::size(claim.bytes()),
            grow.up_to
        );
        return Err(Problem::new(AT_LIMIT, message));
    }
    let suspended = &context.status.suspended;
    if let Some(suspension) = suspended
        .iter()
        .find(|other| other.trigger == Trigger::Growth && *name == other.claim)
    {
        let message = format!(
            "claim {name}: {}, so it does not grow until spec.storage changes",
            suspension.message
        );
        return Err(Problem::new("Suspended", message));
    }
    let no_data = |why: &str| Err(Problem::new("NoData", format!("claim {name} {why}")));
    match reading(context, claim) {
        Ok(reading) if is_full(reading, grow) => {}
        Ok(_) => return Ok(()),
        _ if context
            .open_on(&item.subject.replica, [].iter())
            .next()
            .is_some() =>
        {
            return Ok(());
        }
        Err(NoReading::Missing) => {
            return no_data("has no recent kubelet_volume_stats in Prometheus");
        }
        Err(NoReading::WholeDisk) => {
            return no_data(
                "is reported with the size of a whole disk, or a size that it no longer has, so its usage is unknown",
            );
        }
        Err(NoReading::BeforeResize) => {
            return no_data("has no reading yet that shows its new size");
        }
    }
    let declaration = item.declaration.without(suspended, name);
    let bytes = bytes.max(declaration.least_bytes());
    let method = cheapest_method(
        context.inputs.world,
        claim,
        &VolumeRequest {
            bytes,
            ..claim.request.clone()
        },
    );
    if method == Method::Fits {
        return Ok(());
    }
    context.check(item, method)?;
    // A move also takes it to the declared class, unless that has failed for another PVC.
    let class = declaration
        .class
        .filter(|_| !suspended.iter().any(|suspension| suspension.stops_rollout));
    method.add_to(spec, claim, class, Some(quantity::of_bytes(bytes)));
    spec.claim_uids.push(claim.meta.uid.to_string());
    Ok(())
}
