//! Volumes that point at the same storage, as when a provisioner names its folders after claims.
//! Deleting or wiping one of them takes the other's data.

use jiff::Timestamp;

use super::machine;
use super::marks::{self, Marks};
use crate::world::views::{Assigned, Class, Site, View, Volume};
use crate::world::{Decision, Effect, Inputs, Kind, Read, Verdict, VolumeEdit, World};
use reseat_api::{Reason, keys};

/// The other volumes that would suffer if this one's storage were emptied.
pub fn sharers<'a>(world: &'a World, volume: &'a Volume) -> impl Iterator<Item = &'a Volume> {
    let is_pool_of = |pool: &Volume, part: &Volume| {
        let is_export = (pool.remote.as_ref().zip(part.remote.as_ref()))
            .is_some_and(|(pool, part)| matches!(pool.site, Site::Server(_)) && !part.holds(pool));
        is_export && pool.class.is_empty() && is_provisioned(world, part)
    };
    // An NFS provisioner mounts the export in which it makes folders through a volume of no class.
    (world.volumes_overlapping(volume)).filter(move |other| !is_pool_of(other, volume))
}

fn is_provisioned(world: &World, volume: &Volume) -> bool {
    (world.get::<Class>("", &volume.class)).is_some_and(|class| !class.is_static())
}

pub fn check_alone(world: &World, volume: &Volume) -> Result<(), Verdict> {
    let other = sharers(world, volume).next();
    other.map_or(Ok(()), |other| Err(shared(volume, other)))
}

/// Putting a volume back erases nothing, so only another one in the very same place speaks against it.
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

/// Whether it, or another volume on its storage, is marked as holding a replaced claim's data.
/// Such a volume is no spare, and no empty disk.
pub fn holds_old_data(world: &World, volume: &Volume) -> bool {
    marks::is_dirty(volume) || sharers(world, volume).any(marks::is_dirty)
}

/// Whether the next claim of the same name may get this storage under a new volume: nothing in
/// its path is this volume's or this claim's alone.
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

/// Of this instance's volumes on the same storage, the one that is kept longest, and until when.
fn kept_sharer<'a>(inputs: Inputs<'a>, volume: &'a Volume) -> Option<(&'a Volume, Timestamp)> {
    (inputs.world.volumes_overlapping(volume))
        .filter(|other| {
            marks::is_kept(other) && other.is_assigned_to(&inputs.settings.controller_id)
        })
        .filter_map(|other| Some((other, Marks::of(other).ok()??.keep_until?)))
        .filter(|(_, until)| inputs.now < *until)
        .max_by_key(|(_, until)| *until)
}

/// For a volume that is not replaced. While a kept one shares its storage it has Retain too, or
/// else deleting its claim would take the kept data.
pub(super) fn protect_kept(inputs: Inputs, volume: &Volume) -> Option<Decision> {
    let suspended = volume.meta.annotations.get(keys::SUSPENDED_POLICY);
    let edit = |id: Option<&str>, suspended: Option<&str>, policy: &str| {
        let annotations = [
            (keys::CONTROLLER_ID, id),
            (keys::SUSPENDED_POLICY, suspended),
        ];
        let edit = VolumeEdit {
            annotations: annotations
                .map(|(key, it)| (key, it.map(Into::into)))
                .into(),
            reclaim_policy: Some(policy.into()),
            ..VolumeEdit::default()
        };
        Effect::EditVolume(volume.pin(), edit)
    };
    match (kept_sharer(inputs, volume), suspended) {
        (Some((kept, _)), _) if !volume.is_retained() => {
            let (id, policy) = (&*inputs.settings.controller_id, &*volume.reclaim_policy);
            let message = format!(
                "it points at the same storage as volume {}, so its reclaim policy is Retain, not {policy}, for that one's keep time",
                kept.meta.name
            );
            let notice = Verdict::new(Reason::StorageShared, message).about(volume);
            Some(Decision::announce(
                edit(Some(id), Some(policy), "Retain"),
                notice,
            ))
        }
        (Some((_, until)), Some(_)) => Some(Decision::DONE.recheck_at(until)),
        (None, Some(policy)) if volume.is_assigned_to(&inputs.settings.controller_id) => {
            Some(match machine::check_path(inputs.world, volume) {
                Ok(()) => Decision::act(edit(None, None, policy))
                    .confirming([Read::all(Kind::Volume, "")])
                    .confirming(machine::read(inputs.world, volume)),
                Err(verdict) => Decision::wait(verdict.about(volume)),
            })
        }
        _ => None,
    }
}
