//! Whose data a replaced PV holds, and whether it can be put back. Anyone with rights on PVs can edit
//! a `claimRef`, and another tenant can reuse a namespace's name.

use super::{machine, sharing};
use crate::stored::volume::{Keep, Replaced};
use crate::world::views::{Assigned, Claim, ClaimRef, Namespace, Volume};
use crate::world::{Inputs, Verdict, World};
use reseat_api::Reason;

/// The PVC whose data is on the PV, whichever PVC is bound to it now.
pub fn claim_of_data(world: &World, volume: &Volume) -> Option<ClaimRef> {
    (volume.replaced().and_then(|replaced| replaced.claim(world)))
        .or_else(|| volume.claim_ref.clone())
}

/// Whether the PV was replaced in a namespace that has since been deleted and created again.
pub fn is_earlier_tenants(world: &World, volume: &Volume) -> bool {
    volume.replaced().is_some_and(|replaced| {
        (replaced.claim(world))
            .is_some_and(|pvc| !is_same_namespace(world, &replaced, &pvc.namespace))
    })
}

/// Whether the `claimRef` has the deleted PVC's name, in the same namespace.
pub(super) fn is_under_its_old_name(world: &World, volume: &Volume, replaced: &Replaced) -> bool {
    replaced.claim(world).is_some_and(|pvc| {
        volume.names(&pvc.namespace, &pvc.name)
            && is_same_namespace(world, replaced, &pvc.namespace)
    })
}

/// Whether the namespace of this name is the one that the PV was replaced in.
pub(super) fn is_same_namespace(world: &World, replaced: &Replaced, name: &str) -> bool {
    // The namespace is missing only for a command whose user may not read it. The controller decides again.
    (world.get::<Namespace>("", name)).is_none_or(|namespace| replaced.was_in(namespace))
        || world.operation_with_uid(name, replaced.by).is_some()
}

/// None unless this instance took the PV from a PVC of this name, in this namespace.
fn replaced_from<'a>(
    inputs: Inputs,
    volume: &'a Volume,
    namespace: &str,
    name: &str,
) -> Option<Replaced<'a>> {
    if !volume.is_assigned_to(&inputs.settings.controller_id) {
        return None;
    }
    let replaced = volume.replaced()?;
    let from = replaced.claim(inputs.world)?;
    let has_name = from.namespace == namespace && from.name == name;
    (has_name && is_same_namespace(inputs.world, &replaced, namespace)).then_some(replaced)
}

/// The replaced PVs of PVCs with this name, except those that a Restore has reserved or bound.
pub fn displaced_from<'a>(
    inputs: Inputs<'a>,
    namespace: &str,
    name: &str,
) -> Vec<(&'a Volume, Replaced<'a>)> {
    let present = inputs.world.get::<Claim>(namespace, name);
    // The cache may not show yet that one of these has been replaced.
    (inputs.world.volumes_naming(&namespace.into(), &name.into()))
        .for_each(|pv| inputs.world.depend_on(pv));
    (inputs.world.all::<Volume>(""))
        .filter_map(|volume| Some((volume, replaced_from(inputs, volume, namespace, name)?)))
        .inspect(|(volume, _)| inputs.world.depend_on(*volume))
        .filter(|(volume, replaced)| {
            replaced.reserved_by.is_none() && !present.is_some_and(|pvc| volume.is_bound_to(pvc))
        })
        .collect()
}

/// Fails unless the PV is kept for this PVC and namespace, and its data is intact and not about to be deleted.
pub fn check_restorable(
    inputs: Inputs,
    volume: &Volume,
    namespace: &str,
    claim: &str,
) -> Result<(), Verdict> {
    let name = &volume.meta.name;
    let nothing = |why: &str| {
        Err(Verdict::new(
            Reason::NothingToRestore,
            format!("volume {name} {why}"),
        ))
    };
    let Some(replaced) = replaced_from(inputs, volume, namespace, claim) else {
        return nothing(&format!("is not kept for claim {claim}"));
    };
    if volume.state().wipe.has_begun() {
        let message = format!("the wipe of volume {name} has begun");
        return Err(Verdict::new(Reason::WipeBegun, message));
    }
    if replaced.keep == Keep::Never {
        return nothing("was replaced with keepVolumesFor: 0s, which has no undo");
    }
    if !volume.is_retained() || volume.meta.deleting {
        return nothing("is no longer kept and is being deleted");
    }
    if volume.claim_uid() != Some(replaced.claim_uid) || !volume.names(namespace, claim) {
        let message = format!(
            "volume {name} has been lent to another claim; it can be put back once no claim has it"
        );
        return Err(Verdict::new(Reason::VolumeBorrowed, message));
    }
    machine::check(inputs.world, volume)?;
    sharing::check_distinct(inputs.world, volume)
}
