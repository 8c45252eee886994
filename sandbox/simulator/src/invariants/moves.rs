//! Checks that a move loses no data and leaves no objects behind.

use super::{Checker, Violation, require};
use crate::model::{Author, Cluster, Entry, Files, Mount, Store, place_of};
use crate::story::Story;
use reseat_api::{CopyMode, Phase, keys};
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
        if entry.author == Author::Person {
            self.forgive(store, entry);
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
            // A person may have deleted the PVCs between reseat's last read and the commit.
            let is_intact = (status.claims.iter()).all(|pin| {
                (store.get::<Claim>(&pin.name))
                    .is_some_and(|pvc| pvc.meta.uid == pin.uid && !pvc.meta.deleting)
            });
            for pin in status.claims.iter().filter(|_| new.is_move() && is_intact) {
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
        if new.phase() == Phase::Succeeded && new.spec.trigger.is_automatic() {
            story.note("moved: off a retired node", at);
        }
    }

    /// A person has given up the data who deletes a claim that no move holds, the volume that it
    /// returns to, or a failed hand-over, whose message says so.
    fn forgive(&mut self, store: &Store, entry: &Entry) {
        let failed = entry.newly_deleted::<Operation>();
        if let Some(failed) = failed.filter(|op| op.has_failed_hand_over()) {
            self.expected
                .retain(|expected| expected.operation != failed.meta.uid);
        }
        let returning = entry
            .newly_deleted::<Volume>()
            .filter(|pv| pv.meta.annotations.has(keys::RESERVED_BY));
        // In a cold move its `claimRef` names the sender's claim.
        let origin = returning.and_then(|pv| pv.meta.annotations.get(keys::REPLACED_FROM));
        if let Some((_, claim)) = origin.and_then(|origin| origin.split_once('/')) {
            self.owe_nothing_with(claim, |_| true);
        }
        let Some(claim) = entry.newly_deleted::<Claim>() else {
            return;
        };
        let is_held = claim
            .meta
            .finalizers
            .iter()
            .any(|finalizer| finalizer == keys::HAND_OVER);
        let is_at_work = |expected: &ExpectedData| {
            (store.all::<Operation>())
                .any(|op| op.meta.uid == expected.operation && op.phase().is_removing())
        };
        self.owe_nothing_with(&claim.meta.name, |expected| {
            !(is_held && is_at_work(expected))
        });
    }

    /// The claims of one replica are of use only together.
    fn owe_nothing_with(&mut self, claim: &str, test: impl Fn(&ExpectedData) -> bool) {
        let expected = self
            .expected
            .iter()
            .find(|expected| expected.claim == claim && test(expected));
        let operation = expected.map(|expected| expected.operation.clone());
        self.expected
            .retain(|expected| Some(&expected.operation) != operation.as_ref());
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
        let (name, marks) = (&volume.meta.name, &volume.meta.annotations);
        require(
            !marks.has(keys::COPY_FOR),
            TIDY,
            format_args!("{name} is still marked as a copy"),
        )?;
        let is_locked = volume.claim_uid().is_some() && marks.has(keys::REPLACED_BY);
        require(
            is_locked || store.disks.read(&place_of(volume)) != Files::Partial,
            TIDY,
            format_args!("{name} is half-written, and not marked as dirty"),
        )?;
    }
    Ok(())
}
