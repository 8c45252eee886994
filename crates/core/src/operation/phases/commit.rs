//! The two records that every operation makes: the objects that it is about, and its commit.

use crate::operation::group::Group;
use crate::operation::rehearsal;
use crate::operation::replica::subject::describe;
use crate::operation::request::work::Work;
use crate::operation::status::Progress;
use crate::transfer::findings;
use crate::world::words::listing;
use reseat_api::{OperationStatus, Phase, Reason};

use crate::world::views::Pod;
use crate::world::{Decision, Verdict};

pub fn pin(progress: Progress, work: &Work) -> Decision {
    let (spec, subject, policy) = (&work.operation.spec, &work.subject, &work.policy.meta.name);
    let asked = spec
        .requester()
        .map(|user| format!(", asked for by {user}"))
        .unwrap_or_default();
    let terms = match work.policy.is_defaults() {
        true => "with the defaults".into(),
        false => format!("under policy {policy}"),
    };
    let message = format!("{:?} of {} {terms}{asked}", spec.action, describe(spec));
    progress.note(Verdict::new(Reason::Opened, message), |status| {
        status.policy = policy.to_string();
        status.owner = subject.owner.as_ref().map(|owner| owner.pinned());
        status.without_policy = work.policy.is_defaults();
        status.node = rehearsal::source_node(work).map(Into::into);
        status.claims = work.pins();
    })
}

/// None once the fence is as the operation needs it. The checks then prove that it is in force.
pub fn set_fence(progress: Progress, work: &Work) -> Option<Decision> {
    let fence = rehearsal::required_fence(work);
    (progress.record_if_changed(|status| status.fence = fence)).map(Decision::unconfirmed)
}

/// The write is a compare-and-swap on the operation, so a cancel either precedes it or is too late.
pub fn commit(progress: Progress, work: &Work, group: &Group) -> Decision {
    if let Some(decision) = set_fence(progress, work) {
        return decision;
    }
    let (inputs, subject, replica) = (work.inputs, &work.subject, &work.subject.replica);
    let claims = listing(work.targets.iter().map(|target| &*target.name));
    let message = match subject.pod {
        None if work.empties() => format!("removing {claims}"),
        None => format!("handing {claims} over"),
        Some(_) if work.targets.is_empty() => format!("removing pod {replica}; its claims stay"),
        Some(_) if work.operation.is_move() => {
            let damaged = work
                .operation
                .copy()
                .filter(|copy| copy.unreadable.is_some());
            let warning = damaged.map(|copy| format!("; {}", findings::remount_warning(copy)));
            format!(
                "stopping pod {replica} for the last pass over {claims}{}",
                warning.unwrap_or_default()
            )
        }
        Some(_) => format!("removing {claims}, then pod {replica}"),
    };
    let record = |status: &mut OperationStatus| {
        status.committed_at = Some(inputs.now);
        status.keep_until = work.keep_until().filter(|_| !work.targets.is_empty());
        status.claims = rehearsal::pins(work);
        status.down_at_commit = Some(group.down_besides(inputs.world, replica));
        status.owner = subject.owner.as_ref().map(|owner| owner.pinned());
        if let Some(owner) = subject
            .owner
            .as_ref()
            .filter(|_| !subject.workload.keeps_names())
        {
            let siblings = (inputs.world.all::<Pod>(&subject.namespace))
                .filter(|pod| pod.meta.is_owned_by(&owner.uid));
            status.siblings = siblings
                .map(|sibling| sibling.meta.uid.to_string())
                .collect();
        }
    };
    progress.advance(
        Phase::Removing,
        Verdict::new(Reason::Committed, message),
        record,
    )
}
