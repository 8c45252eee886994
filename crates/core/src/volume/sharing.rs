//! PVs that point at the same storage, as when a provisioner names its folders after PVCs. Deleting or
//! wiping one of them destroys the other's data.

use jiff::Timestamp;

use super::machine;
use crate::stored::volume::{Edit, is_dirty};
use crate::world::views::{Assigned, Class, Site, Volume};
use crate::world::{Decision, Inputs, Kind, Read, Verdict, World, record};
use reseat_api::{Reason, keys};

/// The other PVs that would lose data if this one's storage were emptied.
pub fn sharers<'a>(world: &'a World, volume: &'a Volume) -> impl Iterator<Item = &'a Volume> {
    let is_pool_of = |pool: &Volume, part: &Volume| {
        let is_export = (pool.remote.as_ref().zip(part.remote.as_ref()))
            .is_some_and(|(pool, part)| matches!(pool.site, Site::Server(_)) && !part.holds(pool));
        is_export && pool.class.is_empty() && is_provisioned(world, part)
    };
    // An NFS provisioner mounts the export in which it makes folders through a PV with no class.
    (world.volumes_overlapping(volume)).filter(move |other| !is_pool_of(other, volume))
}

/// For a write that lets Kubernetes delete a PV's storage, which a PV that is not cached yet may share.
pub(super) fn require_all_volumes() {
    record::require_fresh(|| Read::all(Kind::Volume, ""));
}

pub(super) fn is_provisioned(world: &World, volume: &Volume) -> bool {
    (world.get::<Class>("", &volume.class)).is_some_and(|class| !class.is_static())
}

pub fn check_alone(world: &World, volume: &Volume) -> Result<(), Verdict> {
    let other = sharers(world, volume).next();
    other.map_or(Ok(()), |other| Err(shared(volume, other)))
}

/// Putting a PV back erases nothing, so only another PV with exactly the same location prevents it.
pub fn check_distinct(world: &World, volume: &Volume) -> Result<(), Verdict> {
    let is_same = |other: &&Volume| {
        (volume.location().zip(other.location()))
            .is_some_and(|(one, other)| one.holds(&other) && other.holds(&one))
    };
    sharers(world, volume)
        .find(is_same)
        .map_or(Ok(()), |other| {
            let message = format!(
                "volume {} is the same storage as volume {}, so it has no older data to put back",
                volume.meta.name, other.meta.name
            );
            Err(Verdict::new(Reason::StorageShared, message))
        })
}

pub(super) fn shared(volume: &Volume, other: &Volume) -> Verdict {
    let message = format!(
        "volume {} points at the same storage as volume {}, so it is not deleted, wiped or offered while both exist",
        volume.meta.name, other.meta.name
    );
    Verdict::new(Reason::StorageShared, message)
}

/// Whether the PV, or another on its storage, is marked as holding earlier data. Such a PV must not be
/// used as a spare or an empty disk.
pub fn holds_old_data(world: &World, volume: &Volume) -> bool {
    is_dirty(volume) || sharers(world, volume).any(is_dirty)
}

/// Whether the next PVC of the same name may get this storage through a new PV, because the path
/// contains neither the PV's name nor the PVC's UID.
pub(super) fn may_be_given_again(world: &World, volume: &Volume) -> bool {
    let (Some(place), Some(claim)) = (volume.location(), &volume.claim_ref) else {
        return false;
    };
    let has = |word: &str| place.path.contains(word);
    let is_folder = !matches!(place.site, Site::Driver(_));
    (has(&claim.name) || is_folder && is_provisioned(world, volume))
        && !has(&volume.meta.name)
        && !claim.uid.as_deref().is_some_and(has)
}

/// Of this instance's PVs on the same storage, the one that is kept longest, and until when.
fn kept_sharer<'a>(inputs: Inputs<'a>, volume: &'a Volume) -> Option<(&'a Volume, Timestamp)> {
    (inputs.world.volumes_overlapping(volume))
        .filter(|other| other.is_assigned_to(&inputs.settings.controller_id))
        .filter_map(|other| Some((other, other.replaced()?.keep.until()?)))
        .filter(|(_, until)| inputs.now < *until)
        .max_by_key(|(_, until)| *until)
}

/// For a PV that is not replaced. It gets Retain while a kept PV shares its storage, because deleting its
/// PVC would otherwise destroy the kept data.
pub(super) fn protect_kept(inputs: Inputs, volume: &Volume) -> Option<Decision> {
    let (id, edit) = (&inputs.settings.controller_id, Edit::of(volume));
    match (kept_sharer(inputs, volume), volume.state().suspended_policy) {
        (Some((kept, _)), _) if !volume.is_retained() => {
            let policy = &volume.reclaim_policy;
            let message = format!(
                "it points at the same storage as volume {}, so its reclaim policy is Retain, not {policy}, for that one's keep time",
                kept.meta.name
            );
            let edit = edit.set(keys::CONTROLLER_ID, id).suspend_policy(policy);
            Some(edit.announce(Verdict::new(Reason::StorageShared, message)))
        }
        (Some((_, until)), Some(_)) => Some(Decision::DONE.recheck_at(until)),
        (None, Some(policy)) if volume.is_assigned_to(id) => {
            let edit = edit.remove(&[keys::CONTROLLER_ID, keys::SUSPENDED_POLICY]);
            Some(match machine::check_path(inputs.world, volume) {
                Ok(()) => {
                    require_all_volumes();
                    edit.reclaim_policy(policy).act()
                }
                Err(verdict) => Decision::wait(verdict.about(volume)),
            })
        }
        _ => None,
    }
}
