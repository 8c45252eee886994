//! Checks that a move loses no data and leaves no objects behind.

use super::{Checker, Violation, require};
use crate::model::{Author, Cluster, Entry, Files, Mount, Store, place_of};
use crate::story::Story;
use reseat_api::{CopyMode, Phase, PinnedClaim, keys};
use reseat_core::world::views::{Claim, Object, Operation, Pod, Volume};
use reseat_core::world::{Kind, Text};

const LOSES_NOTHING: &str = "a move loses nothing";
const TIDY: &str = "a move leaves nothing behind";

/// After a move commits, each pod that starts on this PVC must find what the previous pod wrote.
pub struct ExpectedData {
    claim: String,
    operation: Text,
    files: Files,
}

impl Checker {
    pub(super) fn check_moves(
        &mut self,
        Cluster { store, .. }: &Cluster,
        entry: &Entry,
        story: &mut Story,
    ) -> Result<(), Violation> {
        if let (Some(old), Some(new)) = entry.sides::<Operation>() {
            self.track_move(store, old, new, story);
        }
        if matches!(entry.author, Author::Person) {
            self.note_data_given_up(store, entry);
        }
        if let (Some(old), Some(new)) = entry.sides::<Volume>() {
            let is_offered = old.claim_ref.is_some() && new.claim_ref.is_none();
            require(
                !is_offered || store.disks.read(&place_of(new)) != Files::Partial,
                TIDY,
                format_args!("{} was offered half-written", new.meta.name),
            )?;
        }
        let (mounts, at) = (store.disks.mounts.iter().enumerate(), self.checked);
        (mounts.filter(|(_, mount)| mount.revision == at))
            .try_for_each(|(number, mount)| self.check_start(number, mount))
    }

    fn track_move(&mut self, store: &Store, old: &Operation, new: &Operation, story: &mut Story) {
        let (status, at) = (&new.status, self.checked);
        if old.status.committed_at.is_none() && status.committed_at.is_some() {
            self.expected
                .retain(|expected| new.own_pin(&expected.claim).is_none());
            // A person may have deleted a PVC between reseat's last read and the commit.
            let is_intact = |pin: &&PinnedClaim| {
                (store.get::<Claim>(&pin.name))
                    .is_some_and(|pvc| pvc.meta.uid == pin.uid && !pvc.meta.deleting)
            };
            for pin in status
                .claims
                .iter()
                .filter(|pin| new.is_move() && is_intact(pin))
            {
                let volume = pin.volume.as_ref().and_then(|pv| store.get(&pv.name));
                let Some(place) = volume.map(place_of) else {
                    continue;
                };
                let user = store
                    .disks
                    .mounts
                    .iter()
                    .rposition(|mount| mount.place == place);
                self.expected.push(ExpectedData {
                    claim: pin.name.clone(),
                    operation: new.meta.uid.clone(),
                    files: match (store.disks.read(&place), user) {
                        (Files::InUse, Some(user)) => Files::Left(user),
                        (files, _) => files,
                    },
                });
            }
        }
        let Some(copy) = new.copy().filter(|_| old.phase() != new.phase()) else {
            return;
        };
        let what = match (new.phase(), copy.mode) {
            (Phase::Succeeded, CopyMode::Live) => "moved: live",
            (Phase::Succeeded, CopyMode::Cold) => "moved: cold",
            (Phase::Succeeded, CopyMode::Unused) => "moved: without a pod",
            (Phase::RollingBack, _) if status.cause.contains("maxMovePause") => {
                "move rolled back: its pause was too long"
            }
            (Phase::RollingBack, _) if copy.digest.is_some() => "move rolled back: once verified",
            (Phase::RollingBack, CopyMode::Cold) => "move rolled back: cold",
            (Phase::RollingBack, _) => "move rolled back",
            (Phase::Cancelled, _) if status.committed_at.is_none() => {
                "move cancelled before the commit"
            }
            _ => return,
        };
        story.note(what, at);
        if new.phase() == Phase::Succeeded && new.spec.trigger == reseat_api::Trigger::NodeRetired {
            story.note("moved: off a retired node", at);
        }
    }

    /// Stops expecting the data that a person has chosen to give up. Deleting a PV is no such choice: the
    /// replica must then wait, and not start on another PV.
    fn note_data_given_up(&mut self, store: &Store, entry: &Entry) {
        // The message of a failed hand-over says that deleting it lets the replica start without its data.
        let removed = match entry.sides::<Operation>() {
            (old, None) if matches!(entry.author, Author::Person) => old,
            _ => entry.newly_deleted(),
        };
        if let Some(failed) = removed.filter(|op| op.has_failed_hand_over()) {
            self.expected
                .retain(|expected| expected.operation != failed.meta.uid);
        }
        // Deleting a PVC gives up its data as it does without reseat, unless a move has its finalizer on it.
        if let Some(claim) = entry.newly_deleted::<Claim>() {
            let is_held =
                (claim.meta.finalizers.iter()).any(|finalizer| finalizer == keys::HAND_OVER);
            let is_moving = |expected: &ExpectedData| {
                (store.all::<Operation>())
                    .any(|op| op.meta.uid == expected.operation && op.phase().is_removing())
            };
            self.expected.retain(|expected| {
                claim.meta.name != expected.claim || is_held && is_moving(expected)
            });
        }
    }

    fn check_start(
        &mut self,
        number: usize,
        Mount { claim, found, .. }: &Mount,
    ) -> Result<(), Violation> {
        let name = &claim.meta.name;
        require(
            *found != Files::Partial,
            LOSES_NOTHING,
            format_args!("a pod started on an unverified copy in PVC {name}"),
        )?;
        let Some(expected) = self
            .expected
            .iter_mut()
            .find(|expected| *name == expected.claim)
        else {
            return Ok(());
        };
        require(
            *found == expected.files,
            LOSES_NOTHING,
            format_args!(
                "a pod found {found:?} in PVC {name}, and not {:?}",
                expected.files
            ),
        )?;
        expected.files = Files::Left(number);
        Ok(())
    }
}

/// Checks the write that reserves a copy for the replica's PVC.
pub(super) fn check_verified(operation: &Operation) -> Result<(), Violation> {
    require(
        operation.copy().is_some_and(|copy| copy.digest.is_some()),
        LOSES_NOTHING,
        "a copy was handed over before its digest was recorded",
    )
}

pub(super) fn check_nothing_is_left(store: &Store) -> Result<(), Violation> {
    let objects = [Kind::Pod, Kind::Claim]
        .into_iter()
        .flat_map(|kind| store.objects(kind));
    for meta in objects.map(Object::meta) {
        require(
            !meta.labels.has(keys::MOVER),
            TIDY,
            format_args!("{} is left", meta.name),
        )?;
    }
    for Pod { meta, .. } in store.all() {
        let is_held = meta
            .finalizers
            .iter()
            .any(|finalizer| finalizer == keys::HAND_OVER);
        require(
            !is_held,
            TIDY,
            format_args!("pod {} is still held", meta.name),
        )?;
    }
    for volume in store.all::<Volume>() {
        let (name, annotations) = (&volume.meta.name, &volume.meta.annotations);
        require(
            !annotations.has(keys::COPY_FOR),
            TIDY,
            format_args!("{name} is still marked as a copy"),
        )?;
        let is_locked = volume.claim_uid().is_some() && annotations.has(keys::REPLACED_BY);
        require(
            is_locked || store.disks.read(&place_of(volume)) != Files::Partial,
            TIDY,
            format_args!("{name} is half-written, and not marked as dirty"),
        )?;
    }
    Ok(())
}
