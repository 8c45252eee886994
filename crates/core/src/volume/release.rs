//! A released PV that is not kept is offered again, after a wipe if its class says so.

use super::{Mode, Reclaim, machine, node_gone, same_claim, sharing, wait};
use crate::stored::volume::{Edit, Replaced, State, Wipe, WipeOrder, is_dirty};
use crate::world::views::{Assigned, ClaimRef, Operation, View, Volume};
use crate::world::{Binding, Decision, Effect, Inputs, Kind, Verdict, World};
use reseat_api::{Duration, Reason, keys};

/// How long after its time a wipe may wait for the agent before that is reported.
const AGENT_GRACE: Duration = Duration::seconds(600);

pub fn decide(inputs: Inputs, volume: &Volume, replaced: Option<&Replaced>) -> Decision {
    let (Some(last), Some(claim_uid)) = (&volume.claim_ref, volume.claim_uid()) else {
        return Decision::DONE;
    };
    let (namespace, name) = (&last.namespace, &last.name);
    let is_released =
        volume.is_released() && !inputs.world.exists(Kind::Claim, namespace, name, claim_uid);
    if !is_released || !(volume.is_retained() || replaced.is_some()) {
        return Decision::DONE;
    }
    if replaced.is_none() && is_about_to_be_marked(inputs.world, volume, namespace, claim_uid) {
        return Decision::DONE;
    }
    decide_released(inputs, volume, replaced, last)
}

/// Someone has deleted the PVC between an operation's commit and its first write to the PV.
fn is_about_to_be_marked(world: &World, volume: &Volume, namespace: &str, claim_uid: &str) -> bool {
    let committed = (world.all::<Operation>(namespace)).filter(|op| op.phase().is_removing());
    let mut pins = committed.flat_map(|op| &op.status.claims);
    !volume.state().wipe.has_begun()
        && pins.any(|pin| {
            let is_pinned =
                (pin.volume.as_ref()).is_some_and(|pinned| volume.meta.uid == pinned.uid);
            is_pinned && pin.uid == claim_uid && !pin.is_in_place()
        })
}

fn decide_released(
    inputs: Inputs,
    volume: &Volume,
    replaced: Option<&Replaced>,
    last: &ClaimRef,
) -> Decision {
    let (id, State { order, wipe, .. }) = (&inputs.settings.controller_id, volume.state());
    let has_order = order != WipeOrder::None;
    let class = match Reclaim::of(inputs.world, volume, id) {
        Ok(Some(class)) => class,
        Ok(None) if volume.is_assigned_to(id) && volume.is_retained() && !has_order => {
            return stays(volume);
        }
        Ok(None) => return Decision::DONE,
        Err(_) if !volume.is_retained() => return Decision::DONE,
        Err(invalid) => return wait(volume, Reason::InvalidAnnotation, invalid),
    };
    let (wiping, is_clean) = (wipe == Wipe::Running, wipe == Wipe::Done);
    let paused = inputs.check_not_paused();
    // The agent acts on an order by itself, so an order that no longer applies must be removed.
    if has_order && !wiping && (paused.is_err() || !class.mode.wipes()) {
        return Edit::of(volume).remove_wipe_order().act();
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
        return node_gone::decide(inputs, volume, replaced, class);
    }
    if !volume.is_retained() {
        return Decision::DONE;
    }
    match class.mode {
        Mode::Reuse | Mode::SameClaim if wiping => {
            let message = "its wipe has begun, but its class no longer wipes; it stays until the class does again";
            wait(volume, Reason::CannotWipe, message)
        }
        _ if wiping => wipe_in_progress(volume, Reason::Wiping, "its node's agent is wiping it"),
        Mode::Wipe | Mode::WipeDelete if !is_clean => order_wipe(inputs, volume, class, order),
        _ if replaced.is_some() && !is_clean => stays(volume),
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

/// PVs may share storage on purpose. They can be reused as they are, unless it holds replaced data.
fn check_storage(world: &World, volume: &Volume, is_emptied: bool) -> Result<(), Verdict> {
    let mut sharers = sharing::sharers(world, volume);
    match sharers.find(|other| is_emptied || is_dirty(other)) {
        Some(other) => Err(sharing::shared(volume, other)),
        None => machine::check_path(world, volume),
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
    let edit = Edit::of(volume).reset().binding(Binding::Free);
    edit.announce(Verdict::new(Reason::VolumeReleased, message))
}

/// Reports the agent's error instead, if there is one.
fn wipe_in_progress(volume: &Volume, reason: Reason, message: &str) -> Decision {
    match volume.state().wipe_error {
        Some(error) => wait(volume, Reason::WipeFailed, error),
        None => wait(volume, reason, message),
    }
}

fn order_wipe(inputs: Inputs, volume: &Volume, class: Reclaim, order: WipeOrder) -> Decision {
    let Some(host) = volume.host.as_ref().filter(|_| volume.path.is_some()) else {
        let message =
            "only a local or hostPath volume whose node affinity names one host can be wiped";
        return wait(volume, Reason::CannotWipe, message);
    };
    let due = match order {
        WipeOrder::Current(Ok(due)) => due,
        WipeOrder::Current(Err(invalid)) => {
            return wait(volume, Reason::InvalidAnnotation, invalid);
        }
        _ => {
            let edit = Edit::of(volume).order_wipe(class.wipe_after.after(inputs.now));
            return machine::record(inputs.world, volume, edit).act();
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
