//! The steps that keep the old PVs and delete their PVCs.

use crate::operation::status::Progress;
use crate::stored::plan::ClaimPlan;
use crate::world::views::{Claim, View, Volume};
use crate::world::words::listing;
use crate::world::{Decision, Effect, Kind, Verdict};
use crate::{rebind, volume};
use reseat_api::Reason;

pub fn keep_volumes(progress: Progress) -> Option<Decision> {
    let (world, operation) = (progress.inputs.world, progress.operation);
    // A PVC that was unbound at the commit may have bound since.
    let newly_bound = operation.old_claims(world).find_map(|(claim, old)| {
        let volume = world.volume_of(old)?.meta.pinned();
        (claim.from != Some(&volume)).then_some((claim, volume))
    });
    if let Some((claim, volume)) = newly_bound {
        let message = format!("claim {} has bound to volume {}", claim.name, volume.name);
        return Some(
            progress.note(Verdict::new(Reason::Committed, message), |status| {
                let pins = status.claims.iter_mut().filter(|pin| pin.uid == claim.uid);
                pins.for_each(|pin| pin.set_volume(Some(volume.clone())));
            }),
        );
    }
    operation.planned_claims().find_map(|claim| {
        let volume = claim.old_volume(world).filter(|_| !claim.is_wiped())?;
        volume::needs_marking(volume, operation, claim)
            .then(|| Decision::act(volume::mark_replaced(world, volume, operation, claim.uid)))
    })
}

pub fn delete(progress: Progress) -> Option<Decision> {
    let world = progress.inputs.world;
    let (_, old) = (progress.operation.old_claims(world)).find(|(_, old)| !old.meta.deleting)?;
    if let Some(name) = &old.volume
        && (world.object(Kind::Volume, "", name)).is_some_and(|pv| Volume::within(pv).is_none())
    {
        let message = format!("volume {name} cannot be read, so it cannot be kept");
        return Some(progress.hold(Verdict::new(Reason::Undecodable, message)));
    }
    Some(Decision::act(Effect::Delete(old.pin())))
}

/// The PVCs that reseat creates again go on from here while other finalizers are left.
pub fn await_unused(progress: Progress) -> Option<Decision> {
    await_until(progress, |claim, old| {
        old.is_unprotected() && (old.meta.is_held() || claim.manifest().is_some())
    })
}

/// A snapshot or a clone may still be reading the PV.
pub fn await_other_finalizers(progress: Progress) -> Option<Decision> {
    await_until(progress, |_, old| old.is_only_held())
}

fn await_until(
    progress: Progress,
    is_done: impl Fn(ClaimPlan, &Claim) -> bool,
) -> Option<Decision> {
    let world = progress.inputs.world;
    let (_, old) =
        (progress.operation.old_claims(world)).find(|(claim, old)| !is_done(*claim, old))?;
    let (meta, name) = (&old.meta, &old.meta.name);
    let users = listing((world.pods_holding(&meta.namespace, name)).map(|pod| &*pod.meta.name));
    Some(progress.hold(match users.is_empty() {
        true => rebind::awaits_finalizers(old),
        false => Verdict::new(
            Reason::ClaimTerminating,
            format!("claim {name} cannot be deleted while these pods exist: {users}"),
        ),
    }))
}
