//! Rewrites the status of an operation that an earlier release committed, before anything acts on it.

use crate::operation::plan::claim_for_volume;
use crate::operation::status::Progress;
use crate::rebind::fence;
use crate::stored::plan::restore_without_manifest;
use crate::world::Decision;
use crate::world::views::Volume;
use reseat_api::Phase;

pub fn decide(progress: Progress) -> Option<Decision> {
    let (world, operation) = (progress.inputs.world, progress.operation);
    if !operation.is_open() || operation.phase().is_before_commit() {
        return None;
    }
    progress.record_if_changed(|status| {
        for pin in &mut status.claims {
            if let Some(volume) = restore_without_manifest(pin) {
                let model = world.get(&operation.meta.namespace, &pin.name);
                pin.replacement = Some(claim_for_volume(progress, &pin.name, model, volume));
            }
        }
        // Release 0.2.0 recorded neither an old PVC's request nor whether a pod has used the copy.
        let lacks_request = |pv: &Volume| {
            pv.replaced()
                .is_some_and(|replaced| replaced.request().is_none())
        };
        if let Some(copy) = status
            .copy
            .as_mut()
            .filter(|_| operation.phase() == Phase::Recovering && !operation.status.rolled_back)
        {
            copy.used |= (operation.planned_claims())
                .any(|claim| claim.old_volume(world).is_some_and(lacks_request));
        }
        // Releases up to 0.2.0 had no fence.
        if operation.phase().is_removing() {
            fence::set_to_replacements(status, operation);
        }
    })
}
