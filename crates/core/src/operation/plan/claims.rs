//! The steps that keep the old PVs and delete their PVCs.

use crate::operation::status::Progress;
use crate::volume;
use crate::world::views::{View, Volume};
use crate::world::words::listing;
use crate::world::{Decision, Effect, Kind, Verdict};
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

pub fn await_finalizers(progress: Progress) -> Option<Decision> {
    let world = progress.inputs.world;
    let (_, old) = (progress.operation.old_claims(world)).find(|(_, old)| !old.is_only_held())?;
    let (meta, name) = (&old.meta, &old.meta.name);
    let users = listing((world.pods_holding(&meta.namespace, name)).map(|pod| &*pod.meta.name));
    let message = match users.is_empty() {
        true => {
            let finalizers = listing(meta.finalizers.iter().map(|name| &**name));
            format!("claim {name} waits for its finalizers: {finalizers}")
        }
        false => format!("claim {name} cannot be deleted while these pods exist: {users}"),
    };
    Some(progress.hold(Verdict::new(Reason::ClaimTerminating, message)))
}
