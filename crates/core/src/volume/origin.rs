//! Whose data a replaced volume holds, and whether it can be put back. Anyone with rights on
//! volumes can edit a `claimRef`, and a namespace's name can pass to another tenant.

use super::marks::{Marks, has_wipe_begun};
use super::{machine, sharing};
use crate::world::views::{Assigned, Claim, ClaimRef, Namespace, Operation, Volume};
use crate::world::{Inputs, Kind, Verdict, World};
use reseat_api::{Reason, keys};

/// The claim that was deleted. None if only the `claimRef` told, and no longer does.
pub(super) fn claim(world: &World, volume: &Volume, marks: &Marks) -> Option<ClaimRef> {
    let named = |namespace: &str, name: &str| ClaimRef {
        namespace: namespace.into(),
        name: name.into(),
        uid: Some(marks.claim_uid.into()),
    };
    if let Some((namespace, name)) = marks.from {
        return Some(named(namespace, name));
    }
    let by_ref = |uid: Option<&str>| {
        let claim = volume.claim_ref.as_ref()?;
        let is_it = claim.uid.as_deref() == uid
            && (uid.is_some() || marks.together.contains(&&*claim.name));
        is_it.then(|| named(&claim.namespace, &claim.name))
    };
    let by_operation = || {
        let operation = (world.all::<Operation>("")).find(|it| it.meta.uid == marks.replaced_by)?;
        let pin = (operation.status.claims.iter()).find(|pin| pin.uid == marks.claim_uid)?;
        Some(named(&operation.meta.namespace, &pin.name))
    };
    by_ref(Some(marks.claim_uid))
        .or_else(by_operation)
        .or_else(|| by_ref(None))
}

/// The claim whose data is on the volume, whoever has the volume now.
pub fn claim_of_data(world: &World, volume: &Volume) -> Option<ClaimRef> {
    let marks = Marks::of(volume).ok().flatten();
    (marks.and_then(|marks| claim(world, volume, &marks))).or_else(|| volume.claim_ref.clone())
}

/// Whether it was replaced in a namespace whose name has since passed to another.
pub fn is_earlier_tenants(world: &World, volume: &Volume) -> bool {
    let Ok(Some(marks)) = Marks::of(volume) else {
        return false;
    };
    claim(world, volume, &marks)
        .is_some_and(|it| !is_same_namespace(world, volume, &marks, &it.namespace))
}

/// Whether its `claimRef` has the name of the PVC that lost it, in that very namespace.
pub(super) fn is_under_its_old_name(world: &World, volume: &Volume, marks: &Marks) -> bool {
    claim(world, volume, marks).is_some_and(|pvc| {
        volume.names(&pvc.namespace, &pvc.name)
            && is_same_namespace(world, volume, marks, &pvc.namespace)
    })
}

/// Whether the namespace of this name is the one that the volume was replaced in.
pub(super) fn is_same_namespace(world: &World, volume: &Volume, marks: &Marks, name: &str) -> bool {
    let has_operation =
        || (world.objects(Kind::Operation, name)).any(|it| it.meta().uid == marks.replaced_by);
    // Only a command whose user may not read namespaces lacks it, and the controller decides again.
    let Some(namespace) = world.get::<Namespace>("", name) else {
        return true;
    };
    let is_marked = match volume.meta.annotations.get(keys::REPLACED_NAMESPACE) {
        Some(uid) => namespace.meta.uid == uid,
        None => namespace.meta.created <= marks.replaced_at,
    };
    is_marked || has_operation()
}

/// The marks of a volume that this instance took from a claim of this name, in this very namespace.
fn marks_if_from<'a>(
    inputs: Inputs,
    volume: &'a Volume,
    namespace: &str,
    name: &str,
) -> Option<Marks<'a>> {
    if !volume.is_assigned_to(&inputs.settings.controller_id) {
        return None;
    }
    let marks = Marks::of(volume).ok()??;
    let from = claim(inputs.world, volume, &marks)?;
    let is_it = from.namespace == namespace && from.name == name;
    (is_it && is_same_namespace(inputs.world, volume, &marks, namespace)).then_some(marks)
}

/// The volumes that claims of this name have lost, and that no Restore has taken since.
pub fn displaced_from<'a>(
    inputs: Inputs<'a>,
    namespace: &str,
    name: &str,
) -> Vec<(&'a Volume, Marks<'a>)> {
    let present = inputs.world.get::<Claim>(namespace, name);
    (inputs.world.all::<Volume>(""))
        .filter_map(|volume| Some((volume, marks_if_from(inputs, volume, namespace, name)?)))
        .filter(|(volume, marks)| {
            marks.reserved_by.is_none() && !present.is_some_and(|it| volume.is_bound_to(it))
        })
        .collect()
}

/// Whether the volume is kept for this very claim and namespace, with data that is there and will
/// stay. The answer rests on fresh reads of the volume, its node and the namespace.
pub fn check_restorable<'a>(
    inputs: Inputs,
    volume: &'a Volume,
    namespace: &str,
    claim: &str,
) -> Result<Marks<'a>, Verdict> {
    let name = &volume.meta.name;
    let nothing = |why: &str| {
        Err(Verdict::new(
            Reason::NothingToRestore,
            format!("volume {name} {why}"),
        ))
    };
    let Some(marks) = marks_if_from(inputs, volume, namespace, claim) else {
        return nothing(&format!("is not kept for claim {claim}"));
    };
    if has_wipe_begun(volume) {
        let message = format!("the wipe of volume {name} has begun");
        return Err(Verdict::new(Reason::WipeBegun, message));
    }
    if marks.keep_until.is_none() {
        return nothing("was replaced with keepVolumesFor: 0s, which has no undo");
    }
    if !volume.is_retained() || volume.meta.deleting {
        return nothing("is no longer kept and is being deleted");
    }
    if volume.claim_uid() != Some(marks.claim_uid) || !volume.names(namespace, claim) {
        let message = format!(
            "volume {name} has been opened to another claim; it can be put back once no claim has it"
        );
        return Err(Verdict::new(Reason::VolumeBorrowed, message));
    }
    machine::check(inputs.world, volume)?;
    sharing::check_distinct(inputs.world, volume)?;
    Ok(marks)
}
