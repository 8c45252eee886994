//! A released volume whose node no longer exists. Nobody can wipe it, so in a class that opted in
//! its PersistentVolume is removed. A node that is being reimaged comes back with its disks, so
//! "gone for good" takes time, and for a static disk it takes the class's word.

use super::marks::{self, Marks, Receipt};
use super::{Reclaim, machine, wait};
use crate::world::views::{Class, View, Volume};
use crate::world::{Decision, Effect, Inputs, Kind, Read, Verdict};
use reseat_api::{Reason, keys};

pub fn is_gone(inputs: Inputs, volume: &Volume) -> bool {
    (volume.host.as_ref()).is_some_and(|host| inputs.world.is_host_gone(host))
}

/// Keeps the annotation that says since when the node is gone true.
pub fn track(inputs: Inputs, volume: &Volume) -> Option<Decision> {
    let gone = is_gone(inputs, volume);
    (gone != volume.meta.annotations.has(keys::NODE_GONE_AT)).then(|| {
        let since = gone.then(|| inputs.now.to_string());
        let mut edits = vec![(keys::NODE_GONE_AT, since)];
        edits.extend(machine::record(inputs.world, volume).filter(|_| gone));
        Decision::act(marks::annotate(volume, edits))
    })
}

/// A static provisioner offers any disk that has no PersistentVolume, as it finds it, and erases
/// whichever disk is at the path of a deleted one. So the volume waits for its node to return.
pub fn check_cannot_return(inputs: Inputs, volume: &Volume) -> Result<(), Verdict> {
    let class = inputs.world.get::<Class>("", &volume.class);
    let may_return = |class: &Class| {
        class.is_static() && class.meta.annotations.get(keys::NODE_GONE) != Some("delete")
    };
    let Some(host) = volume.host.as_ref().filter(|_| is_gone(inputs, volume)) else {
        return Ok(());
    };
    if !class.is_some_and(may_return) || Receipt::of(volume).is_some() {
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

/// For a volume that is no longer kept, whose node is gone and tracked.
pub fn decide(inputs: Inputs, volume: &Volume, marks: Option<&Marks>, class: Reclaim) -> Decision {
    if let Err(verdict) = check_cannot_return(inputs, volume) {
        return Decision::wait(verdict.about(volume));
    }
    let since = match volume.meta.time(keys::NODE_GONE_AT) {
        Ok(since) => since.unwrap_or(inputs.now),
        Err(garbled) => return wait(volume, Reason::InvalidAnnotation, garbled),
    };
    let deadline = match marks.map(|marks| (marks.replaced_at, marks.keep_until)) {
        Some((from, Some(until))) => since
            .checked_add(until.duration_since(from))
            .unwrap_or(until),
        Some((_, None)) => class.wipe_after.after(since),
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
    Decision::announce(Effect::Delete(volume.pin()), notice).confirming([Read::all(Kind::Node, "")])
}
