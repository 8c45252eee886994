//! A released PV whose node no longer exists. No agent can wipe it, so it is deleted if its class has
//! opted in. A node that is being reimaged returns with its disks, so reseat waits first, and deletes
//! a static PV only if its class says that disks never return.

use super::{Reclaim, machine, wait};
use crate::stored::volume::{Edit, Keep, Replaced, Wipe};
use crate::world::views::{Class, View, Volume};
use crate::world::{Decision, Effect, Inputs, Verdict};
use reseat_api::{Reason, keys};

pub fn is_gone(inputs: Inputs, volume: &Volume) -> bool {
    (volume.host.as_ref()).is_some_and(|host| inputs.world.is_host_gone(host))
}

/// Records since when the node is gone, or removes that record once it is back.
pub fn track(inputs: Inputs, volume: &Volume) -> Option<Decision> {
    let edit = Edit::of(volume);
    match (is_gone(inputs, volume), volume.state().node_gone_at) {
        (true, None) => Some(
            machine::record(
                inputs.world,
                volume,
                edit.set(keys::NODE_GONE_AT, inputs.now),
            )
            .act(),
        ),
        (false, Some(_)) => Some(edit.remove(&[keys::NODE_GONE_AT]).act()),
        _ => None,
    }
}

/// A static provisioner offers any disk that has no PV, unwiped, and erases whichever disk is at the
/// path of a deleted PV. So the PV stays until its node returns.
pub fn check_cannot_return(inputs: Inputs, volume: &Volume) -> Result<(), Verdict> {
    let class = inputs.world.get::<Class>("", &volume.class);
    let may_return = |class: &Class| {
        class.is_static() && class.meta.annotations.get(keys::NODE_GONE) != Some("delete")
    };
    let Some(host) = volume.host.as_ref().filter(|_| is_gone(inputs, volume)) else {
        return Ok(());
    };
    if !class.is_some_and(may_return) || volume.state().wipe == Wipe::Done {
        return Ok(());
    }
    let message = format!(
        "its node {} is gone, and its disk is not wiped. The PersistentVolume stays, or the disk would be offered with its data if the node returned. If no disk of class {} ever returns, annotate the class with {}: delete",
        host.value,
        volume.class,
        keys::NODE_GONE
    );
    Err(Verdict::new(Reason::NodeGone, message))
}

/// For a PV that is not kept, once [`track`] has recorded that its node is gone.
pub fn decide(
    inputs: Inputs,
    volume: &Volume,
    replaced: Option<&Replaced>,
    class: Reclaim,
) -> Decision {
    if let Err(verdict) = check_cannot_return(inputs, volume) {
        return Decision::wait(verdict.about(volume));
    }
    let since = match volume.state().node_gone_at.unwrap_or(Ok(inputs.now)) {
        Ok(since) => since,
        Err(invalid) => return wait(volume, Reason::InvalidAnnotation, invalid),
    };
    let deadline = match replaced.map(|replaced| (replaced.at, replaced.keep)) {
        Some((from, Keep::Until(until) | Keep::Ended(until))) => since
            .checked_add(until.duration_since(from))
            .unwrap_or(until),
        Some((_, Keep::Never)) => class.wipe_after.after(since),
        None => inputs.settings.max_keep.after(since),
    };
    let host = volume.host.as_ref().map_or("", |host| &host.value);
    if inputs.now < deadline {
        let message = format!(
            "its node {host} is gone, so it cannot be wiped or used; unless the node returns, the PersistentVolume is removed at {deadline:.0}"
        );
        let verdict = Verdict::new(Reason::NodeGone, message).until(deadline);
        return Decision::wait(verdict.about(volume));
    }
    let message = format!(
        "removed: its node {host} has been gone since {since:.0}. Any data still on that disk was not erased"
    );
    let notice = Verdict::new(Reason::VolumeDeleted, message).about(volume);
    Decision::announce(Effect::Delete(volume.pin()), notice)
}
