//! A released volume that is not kept: offer it again, or have it wiped first.

use super::marks::{self, Marks, Receipt, WIPE_ORDER};
use super::{Mode, Reclaim, machine, node_gone, same_claim, sharing, wait};
use crate::world::views::{Assigned, ClaimRef, Operation, View, Volume, VolumePhase};
use crate::world::{Binding, Decision, Effect, Inputs, Kind, Read, Step, Verdict, World};
use reseat_api::{Duration, Reason, keys};

/// How long after its time a wipe may wait for the agent before that is reported.
const AGENT_GRACE: Duration = Duration::seconds(600);

pub fn decide(inputs: Inputs, volume: &Volume, marks: Option<&Marks>) -> Decision {
    let Some(
        last @ ClaimRef {
            namespace,
            name,
            uid: Some(claim_uid),
        },
    ) = &volume.claim_ref
    else {
        return Decision::DONE;
    };
    let is_released = matches!(volume.phase, VolumePhase::Released | VolumePhase::Failed)
        && !inputs.world.exists(Kind::Claim, namespace, name, claim_uid);
    if !is_released || !(volume.is_retained() || marks.is_some()) {
        return Decision::DONE;
    }
    if marks.is_none() && awaits_marks(inputs.world, volume, namespace, claim_uid) {
        return Decision::DONE;
    }
    let decision = decide_released(inputs, volume, marks, last, claim_uid);
    if !matches!(decision.step, Step::Act(..)) {
        return decision;
    }
    decision
        .confirming([
            Read::one(Kind::Claim, namespace, name),
            Read::one(Kind::Class, "", &volume.class),
            inputs.settings.read_instance(),
        ])
        .confirming(machine::read(inputs.world, volume))
        .confirming(
            (marks.is_none() && inputs.world.has_pods_of(namespace))
                .then(|| Read::all(Kind::Operation, namespace)),
        )
}

/// Someone has deleted the claim between an operation's commit and its first write to the volume.
fn awaits_marks(world: &World, volume: &Volume, namespace: &str, claim_uid: &str) -> bool {
    let committed = (world.all::<Operation>(namespace)).filter(|it| it.phase().is_removing());
    let mut pins = committed.flat_map(|it| &it.status.claims);
    !marks::has_wipe_begun(volume)
        && pins.any(|pin| {
            let is_its = (pin.volume.as_ref()).is_some_and(|it| volume.meta.uid == it.uid);
            is_its && pin.uid == claim_uid && !pin.is_in_place()
        })
}

fn decide_released(
    inputs: Inputs,
    volume: &Volume,
    marks: Option<&Marks>,
    last: &ClaimRef,
    claim_uid: &str,
) -> Decision {
    let id = &inputs.settings.controller_id;
    let class = match Reclaim::of(inputs.world, volume, id) {
        Ok(Some(class)) => class,
        Ok(None) => return unclaimed_by_class(volume, id),
        Err(_) if !volume.is_retained() => return Decision::DONE,
        Err(invalid) => return wait(volume, Reason::InvalidAnnotation, invalid),
    };
    let annotations = &volume.meta.annotations;
    let wiping = marks::is_being_wiped(volume);
    let paused = inputs.check_not_paused();
    // The agent acts on an order by itself, so an order that no longer holds must go.
    if annotations.has(keys::WIPE_AT) && !wiping && (paused.is_err() || !class.mode.wipes()) {
        return Decision::act(marks::annotate(
            volume,
            marks::removing(volume, &WIPE_ORDER),
        ));
    }
    if let Err(paused) = paused {
        return Decision::wait(paused.about(volume));
    }
    if let Some(decision) = node_gone::track(inputs, volume) {
        return decision;
    }
    let is_emptied = class.mode.wipes() || !volume.is_retained();
    if let Err(verdict) = check_storage(inputs.world, volume, is_emptied) {
        return Decision::wait(verdict.about(volume));
    }
    if node_gone::is_gone(inputs, volume) {
        return node_gone::decide(inputs, volume, marks, class);
    }
    if !volume.is_retained() {
        return Decision::DONE;
    }
    let is_clean = Receipt::of(volume).is_some();
    match class.mode {
        Mode::Reuse | Mode::SameClaim if wiping => {
            let message = "its wipe has begun, but its class no longer wipes; it stays until the class does again";
            wait(volume, Reason::CannotWipe, message)
        }
        _ if wiping => wipe_in_progress(volume, Reason::Wiping, "its node's agent is wiping it"),
        Mode::Wipe | Mode::WipeDelete if !is_clean => order_wipe(inputs, volume, class, claim_uid),
        _ if marks.is_some() && !is_clean => stays(volume),
        Mode::Reuse => offer(volume, "available to any claim, data intact"),
        Mode::SameClaim => same_claim::reserve(inputs.world, volume, last)
            .unwrap_or_else(|verdict| Decision::wait(verdict.about(volume))),
        Mode::Wipe => offer(volume, "wiped, and available to any claim"),
        Mode::WipeDelete => {
            let notice = Verdict::new(Reason::VolumeDeleted, "wiped, and removed").about(volume);
            Decision::announce(Effect::Delete(volume.pin()), notice)
        }
    }
}

/// Volumes may share storage by design, and be reused as they are, unless replaced data is on it.
fn check_storage(world: &World, volume: &Volume, is_emptied: bool) -> Result<(), Verdict> {
    let mut sharers = sharing::sharers(world, volume);
    match sharers.find(|other| is_emptied || marks::is_dirty(other)) {
        Some(other) => Err(sharing::shared(volume, other)),
        None => machine::check_path(world, volume),
    }
}

fn unclaimed_by_class(volume: &Volume, id: &str) -> Decision {
    let is_ordered = volume.meta.annotations.has(keys::WIPE_AT);
    match volume.is_assigned_to(id) && volume.is_retained() && !is_ordered {
        true => stays(volume),
        false => Decision::DONE,
    }
}

fn stays(volume: &Volume) -> Decision {
    let message = format!(
        "it was replaced, so it is not offered again unwiped; annotate its class with {}: wipe, or empty its disk yourself",
        keys::RECLAIM
    );
    wait(volume, Reason::ReplacedVolumeStays, message)
}

fn offer(volume: &Volume, message: &str) -> Decision {
    let notice = Verdict::new(Reason::VolumeReleased, message).about(volume);
    Decision::announce(marks::unmark(volume, Binding::Free), notice)
}

/// The agent's own complaint, if it has one, says more than `reason`.
fn wipe_in_progress(volume: &Volume, reason: Reason, message: &str) -> Decision {
    match volume.meta.annotations.get(keys::WIPE_ERROR) {
        Some(error) => wait(volume, Reason::WipeFailed, error),
        None => wait(volume, reason, message),
    }
}

fn order_wipe(inputs: Inputs, volume: &Volume, class: Reclaim, claim_uid: &str) -> Decision {
    let Some(host) = volume.host.as_ref().filter(|_| volume.path.is_some()) else {
        let message =
            "only a local or hostPath volume whose node affinity names one host can be wiped";
        return wait(volume, Reason::CannotWipe, message);
    };
    let is_ordered = volume.meta.annotations.get(keys::WIPE_CLAIM) == Some(claim_uid);
    let due = match volume.meta.time(keys::WIPE_AT) {
        Ok(Some(due)) if is_ordered => due,
        Err(garbled) if is_ordered => return wait(volume, Reason::InvalidAnnotation, garbled),
        _ => {
            let (at, machine) = (
                class.wipe_after.after(inputs.now),
                machine::record(inputs.world, volume),
            );
            return Decision::act(marks::order_wipe(volume, at, machine));
        }
    };
    let (node, overdue) = (&host.value, AGENT_GRACE.after(due));
    if inputs.now < due {
        let message = format!("the agent on {node} wipes it at {due:.0}");
        wait(volume, Reason::WipeScheduled, message).recheck_at(due)
    } else if inputs.now < overdue {
        let message = format!("due to be wiped by the agent on {node}");
        wipe_in_progress(volume, Reason::WaitingForAgent, &message).recheck_at(overdue)
    } else {
        let message = format!("due to be wiped since {due:.0}; is reseat agent running on {node}?");
        wipe_in_progress(volume, Reason::WipeOverdue, &message)
    }
}

#[cfg(test)]
mod tests;
