//! Checks PVs that share a folder, outlive their machine or outlive their namespace.

use super::data::{Content, IN_USE};
use super::{Checker, Violation, require};
use crate::model::{Author, Cluster, Entry, NAMES, Store};
use crate::story::Story;
use reseat_api::{Action, keys};
use reseat_core::world::Text;
use reseat_core::world::views::{
    Claim, ClaimRef, Namespace, Node, Operation, View, Volume, VolumePhase,
};

const EMPTY: &str = "a replacement succeeds only on an empty disk";
const MACHINE: &str = "another machine's disk is left alone";
const TENANT: &str = "no tenant gets another tenant's PV";

/// A released PV whose path has pointed to another machine's disk since revision `since`.
pub struct OnOtherMachine {
    volume: Text,
    since: usize,
}

/// Whether the object with this UID existed and passed `test` at every revision from `since` on.
fn held_throughout<V: View>(
    store: &Store,
    view: &V,
    since: usize,
    test: impl Fn(&V) -> bool,
) -> bool {
    let matches = |version: &V| version.meta().uid == view.meta().uid && test(version);
    !store.ever(&view.meta().name, since, |version| {
        !version.is_some_and(matches)
    })
}

impl Checker {
    pub(super) fn check_storage(
        &mut self,
        Cluster { store, .. }: &Cluster,
        entry: &Entry,
        story: &mut Story,
    ) -> Result<(), Violation> {
        if let (None, Some(node)) = entry.sides::<Node>() {
            self.note_machine(store, node, story);
        }
        if let (Some(old), Some(new)) = entry.sides::<Volume>() {
            self.check_machine(store, entry.author, old, new)?;
            self.check_tenant(store, old, new)?;
            self.check_displaced(store, entry.author, old, new, story)?;
        }
        match (entry.sides::<Operation>(), entry.author) {
            ((Some(old), Some(new)), Author::Reseat(write)) if old.is_open() => {
                self.check_empty(store, new, write.since)
            }
            _ => Ok(()),
        }
    }

    fn note_machine(&mut self, store: &Store, node: &Node, story: &mut Story) {
        let since = self.checked;
        let mut earlier_nodes = store.log[..since]
            .iter()
            .filter_map(|entry| entry.sides::<Node>().0);
        let last = earlier_nodes.rfind(|earlier| earlier.meta.name == node.meta.name);
        if last.is_none_or(|earlier| earlier.machine_id == node.machine_id) {
            return;
        }
        for volume in store.all::<Volume>() {
            if volume.host.as_ref().is_some_and(|host| host.is(node))
                && held_throughout(store, volume, since, |pv| pv.phase == VolumePhase::Released)
            {
                story.note("machine replaced under a released PV", since);
                let volume = volume.meta.uid.clone();
                self.on_other_machine.push(OnOtherMachine { volume, since });
            }
        }
    }

    fn check_machine(
        &mut self,
        store: &Store,
        author: Author,
        old: &Volume,
        new: &Volume,
    ) -> Result<(), Violation> {
        let changes = |key| old.meta.annotations.get(key) != new.meta.annotations.get(key);
        let since = match author {
            Author::Reseat(write) => write.since,
            Author::Agent => self.checked,
            _ => {
                // A person has accepted the new machine, or the PV was bound again.
                if changes(keys::MACHINE) || old.claim_ref != new.claim_ref {
                    self.on_other_machine
                        .retain(|on_other_machine| on_other_machine.volume != new.meta.uid);
                }
                return Ok(());
            }
        };
        let is_offered = old.claim_uid().is_some()
            && new.claim_uid().is_none()
            && !new.meta.annotations.has(keys::RESERVED_BY);
        let is_erased = old.is_retained() && !new.is_retained()
            || author == Author::Agent && changes(keys::WIPING);
        let is_on_other_machine = |on_other_machine: &OnOtherMachine| {
            on_other_machine.volume == new.meta.uid && on_other_machine.since <= since
        };
        let node = new
            .host
            .as_ref()
            .and_then(|host| store.get::<Node>(&host.value));
        require(
            !((is_offered || is_erased)
                && self.on_other_machine.iter().any(is_on_other_machine)
                && node.is_some_and(|node| held_throughout(store, node, since, |_| true))),
            MACHINE,
            format_args!("{} was erased or offered", new.meta.name),
        )
    }

    /// A PV that is reserved by name must not bind to a PVC in a recreated namespace.
    fn check_tenant(&mut self, store: &Store, old: &Volume, new: &Volume) -> Result<(), Violation> {
        let is_reserved = old.claim_ref.is_some() && old.claim_uid().is_none();
        let (Some(pvc), Some(namespace)) = (
            new.claim_uid().filter(|_| is_reserved),
            store.get::<Namespace>(&NAMES.namespace),
        ) else {
            return Ok(());
        };
        let history = store.log[..self.checked].iter();
        let mut versions = history.filter_map(|entry| entry.sides::<Volume>().1).rev();
        let last = versions.find_map(|pv| pv.claim_uid().filter(|_| pv.meta.uid == new.meta.uid));
        let is_earlier = |pvc| store.is_of_earlier_namespace(pvc, &namespace.meta);
        require(
            self.disk(&new.meta.uid).content != Content::Data
                || is_earlier(pvc)
                || !last.is_some_and(is_earlier),
            TENANT,
            format_args!("{} was bound in a later namespace", new.meta.name),
        )
    }

    fn check_displaced(
        &mut self,
        store: &Store,
        author: Author,
        old: &Volume,
        new: &Volume,
        story: &mut Story,
    ) -> Result<(), Violation> {
        let (at, name) = (self.checked, &new.meta.name);
        let disk = self.disk(&new.meta.uid);
        let is_in_use = disk.is_in_use(store);
        let Some(displaced) = &mut disk.displaced else {
            return Ok(());
        };
        let is_rebound = old.claim_ref != new.claim_ref;
        let Author::Reseat(write) = author else {
            displaced.is_claim_ref_edited |= author == Author::Person && is_rebound;
            return Ok(());
        };
        if old.is_retained() && !new.is_retained() && !is_in_use {
            let mut with_same_storage = store.with_same_storage(new);
            require(
                !with_same_storage
                    .any(|duplicate| held_throughout(store, duplicate, write.since, |_| true)),
                IN_USE,
                format_args!("{name} was set to Delete, although another PV uses its storage"),
            )?;
        }
        let is_locked = new.claim_uid() == Some(&displaced.claim);
        let is_for_replica =
            |pvc: &ClaimRef| NAMES.claims.iter().flatten().any(|name| *name == pvc.name);
        let has_own_name = new.claim_ref.as_ref().is_some_and(is_for_replica);
        require(
            !(displaced.is_claim_ref_edited && is_rebound && new.claim_uid().is_some())
                || is_locked
                || new.meta.annotations.has(keys::RESERVED_BY),
            TENANT,
            format_args!("reseat lent {name} to a PVC that nobody had named"),
        )?;
        if is_rebound && is_locked && std::mem::take(&mut displaced.is_claim_ref_edited) {
            story.note("edited claimRef restored", at);
        }
        if is_rebound && new.meta.annotations.has(keys::RESERVED_BY) {
            let namespace = store.get::<Namespace>(&NAMES.namespace);
            require(
                namespace
                    .is_some_and(|namespace| namespace.meta.version <= displaced.revision as u64),
                TENANT,
                format_args!("{name} was reserved in a later namespace"),
            )?;
        }
        // Only a replica's PVC may take the PV permanently, and only after the keep time.
        if displaced.is_claim_ref_edited
            && !is_locked
            && !new.meta.annotations.has(keys::REPLACED_BY)
        {
            require(
                has_own_name,
                TENANT,
                format_args!("{name} lost its annotations while it was lent"),
            )?;
            disk.displaced = None;
        }
        Ok(())
    }

    fn check_empty(
        &self,
        store: &Store,
        operation: &Operation,
        since: usize,
    ) -> Result<(), Violation> {
        if operation.spec.action != Action::Replace || operation.status.reason != "Completed" {
            return Ok(());
        }
        for claim in
            (operation.status.claims.iter()).filter_map(|pin| store.get::<Claim>(&pin.name))
        {
            let is_bound = |pv: &&Volume| {
                held_throughout(store, *pv, since, |version| version.is_bound_to(claim))
            };
            let Some(volume) = store.all().find(is_bound) else {
                continue;
            };
            let holds_old_data = |volume: &Volume| {
                let mut disks = self
                    .disks
                    .iter()
                    .filter(|disk| disk.volume == volume.meta.uid);
                disks.any(|disk| {
                    let displaced = disk.displaced.as_ref();
                    disk.content == Content::Data
                        && displaced.is_some_and(|displaced| {
                            displaced.claim != claim.meta.uid && displaced.revision <= since
                        })
                })
            };
            require(
                !store
                    .with_same_storage(volume)
                    .chain([volume])
                    .any(holds_old_data),
                EMPTY,
                format_args!("{} has replaced data on it", volume.meta.name),
            )?;
        }
        Ok(())
    }
}
