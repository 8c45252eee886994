//! Checks that the agent would wipe the PVs of a replacement in place.

use crate::operation::replica::targets::Target;
use crate::operation::request::work::Work;
use crate::volume::{self, Reclaim};
use crate::world::Verdict;
use reseat_api::{Reason, keys};

pub fn can_be_wiped(work: &Work) -> Result<(), Verdict> {
    let mut targets = work.targets.iter().filter(|target| target.is_in_place);
    targets.try_for_each(|target| check(work, target))
}

fn check(work: &Work, target: &Target) -> Result<(), Verdict> {
    let (world, id) = (work.inputs.world, &work.inputs.settings.controller_id);
    let cannot = |why: &str| {
        let message = format!("claim {} cannot be wiped in place: {why}", target.name);
        Err(Verdict::new(Reason::CannotWipe, message))
    };
    let Some(volume) = target.volume else {
        return cannot("it has no volume");
    };
    let Some(host) = volume.host.as_ref().filter(|_| volume.path.is_some()) else {
        return cannot(
            "the agent wipes only a local or hostPath volume whose node affinity names one host",
        );
    };
    if !matches!(Reclaim::of(world, volume, id), Ok(Some(class)) if class.mode.wipes()) {
        return cannot(&format!(
            "an administrator must annotate StorageClass {} with {}={id} and {}=wipe",
            volume.class,
            keys::CONTROLLER_ID,
            keys::RECLAIM
        ));
    }
    if !volume.is_retained() {
        return cannot(&format!(
            "the reclaim policy of volume {} must be Retain",
            volume.meta.name
        ));
    }
    if !world
        .node_at(host)
        .is_some_and(|node| node.ready && !node.is_out_of_service())
    {
        return cannot(&format!("node {} is gone or not Ready", host.value));
    }
    volume::check_alone(world, volume).and_then(|()| volume::check_machine(world, volume))
}
