//! Tracks the data on each PV, and checks that no PV is deleted, wiped or made available too early.

use jiff::Timestamp;

use super::{Checker, Violation, copies, in_place, require};
use crate::model::{Author, Cluster, Entry, KEEP_FOR, Store, WIPE_AFTER};
use crate::story::Story;
use reseat_api::{PinnedClaim, keys};
use reseat_core::world::Text;
use reseat_core::world::views::{Claim, Operation, Pod, PodPhase, Volume};

const KEPT: &str = "a replaced PV is kept";
pub(super) const IN_USE: &str = "data in use is not destroyed";
const CLEAN: &str = "no PV is made available with old data";
const UNDO: &str = "undo brings back the data";
const OPT_IN: &str = "a PV is deleted or wiped only if its class opts in";

pub struct Disk {
    /// The PV's UID.
    pub volume: Text,
    pub node: Text,
    pub content: Content,
    /// The revision at which the agent last erased data on the PV.
    pub erased_at: usize,
    /// The UID of the PVC that the PV is or was last bound to.
    claim: Option<Text>,
    /// Set from when reseat deletes the PVC until the PV is bound again.
    pub displaced: Option<Displaced>,
    /// The UID of the last operation that reserved the PV.
    reserved_by: Option<Text>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Content {
    Blank,
    Data,
    HalfWiped,
    Wiped,
}

pub struct Displaced {
    claim_name: Text,
    operation: Text,
    at: Timestamp,
    /// The UID of the deleted PVC, and the revision of its deletion.
    pub(super) claim: Text,
    pub(super) revision: usize,
    /// Whether a person has edited the `claimRef` since then. A PVC that binds now only borrows the PV.
    pub(super) is_claim_ref_edited: bool,
    /// None under `keepVolumesFor: 0s`.
    kept_until: Option<Timestamp>,
}

fn is_lent(volume: &Volume) -> bool {
    (volume.claim_ref.as_ref()).is_some_and(|pvc| pvc.name.starts_with("reseat-source-"))
}

impl Disk {
    pub(super) fn is_in_use(&self, store: &Store) -> bool {
        store
            .all::<Claim>()
            .any(|claim| Some(&claim.meta.uid) == self.claim.as_ref())
    }

    /// A PV is kept for `keepVolumesFor`, and while the operation that replaced it is open.
    pub(super) fn is_kept(&self, store: &Store) -> bool {
        self.displaced.as_ref().is_some_and(|displaced| {
            let is_open = |op: &Operation| op.meta.uid == displaced.operation && op.is_open();
            displaced
                .kept_until
                .is_some_and(|until| store.now < until || store.all().any(is_open))
        })
    }

    fn check_destroyable(&self, store: &Store, how: &str) -> Result<(), Violation> {
        let volume = &self.volume;
        require(
            !self.is_in_use(store),
            IN_USE,
            format_args!("PV {volume} was {how} while its PVC existed"),
        )?;
        let needs_disk = |op: &Operation| {
            let mut chosen = op.status.claims.iter().filter_map(|pin| pin.chosen());
            op.is_open()
                && self.reserved_by.as_ref() == Some(&op.meta.uid)
                && chosen.any(|pv| *volume == pv.uid)
        };
        require(
            !store.all().any(needs_disk),
            UNDO,
            format_args!("the chosen PV {volume} was {how}"),
        )?;
        require(
            !self.is_kept(store),
            KEPT,
            format_args!("PV {volume} was {how} early"),
        )
    }
}

impl Checker {
    pub(super) fn disk(&mut self, volume: &str) -> &mut Disk {
        let disk = self.disks.iter_mut().find(|disk| disk.volume == volume);
        disk.expect("a disk is noted when its PV is created")
    }

    /// Marks the PVs of a pod that starts as holding data.
    pub(super) fn note_mounts(
        &mut self,
        cluster: &Cluster,
        entry: &Entry,
        story: &mut Story,
    ) -> Result<(), Violation> {
        let (old, new) = entry.sides::<Pod>();
        let is_running = |pod: &&Pod| pod.phase == PodPhase::Running;
        let (None, Some(pod)) = (old.filter(is_running), new.filter(is_running)) else {
            return Ok(());
        };
        for claim in pod
            .claims
            .iter()
            .filter_map(|name| cluster.store.get::<Claim>(name))
        {
            for disk in self
                .disks
                .iter_mut()
                .filter(|disk| disk.claim.as_ref() == Some(&claim.meta.uid))
            {
                require(
                    disk.content != Content::HalfWiped,
                    CLEAN,
                    "a pod started on a half-wiped PV",
                )?;
                if disk.content == Content::Wiped {
                    story.note("PV wiped and used again", self.checked);
                }
                disk.content = Content::Data;
            }
        }
        Ok(())
    }

    pub(super) fn check_claim_deletion(
        &mut self,
        cluster: &Cluster,
        entry: &Entry,
        story: &mut Story,
    ) -> Result<(), Violation> {
        let Some(claim) = entry.newly_deleted::<Claim>() else {
            return Ok(());
        };
        story.note("PVC deleted", self.checked);
        let commit = self.commit_of(claim)?;
        let displaced = Displaced {
            claim_name: claim.meta.name.clone(),
            operation: commit.operation.clone(),
            at: entry.at,
            claim: claim.meta.uid.clone(),
            revision: self.checked,
            is_claim_ref_edited: false,
            // A move needs the original PV for a rollback, even with `keepVolumesFor: 0s`.
            kept_until: (cluster.scenario.keeps && !commit.is_in_place)
                .then(|| KEEP_FOR.after(commit.at))
                .or(commit.is_move.then_some(commit.at)),
        };
        // A PV is bound before its PVC is, but no pod writes to it until both are.
        let Some(volume) = claim
            .volume
            .as_ref()
            .and_then(|name| cluster.store.get::<Volume>(name))
            .filter(|pv| pv.is_bound_to(claim))
        else {
            return Ok(());
        };
        let may_be_shared = volume.path.as_ref() != Some(&volume.meta.name);
        let is_safe =
            displaced.kept_until.is_none() && !may_be_shared || volume.reclaim_policy == "Retain";
        let disk = self.disk(&volume.meta.uid);
        // A later operation on the replica ends an earlier operation's reservation.
        disk.reserved_by.take_if(|op| *op != displaced.operation);
        disk.displaced = Some(displaced);
        require(
            is_safe,
            KEPT,
            format_args!(
                "the PVC of {} was deleted before it was set to Retain",
                volume.meta.name
            ),
        )
    }

    pub(super) fn check_volume(
        &mut self,
        cluster: &Cluster,
        entry: &Entry,
        story: &mut Story,
    ) -> Result<(), Violation> {
        let (store, at) = (&cluster.store, self.checked);
        let claim_of = |volume: &Volume| volume.claim_ref.as_ref().and_then(|pvc| pvc.uid.clone());
        match entry.sides::<Volume>() {
            (None, Some(new)) => self.disks.push(Disk {
                volume: new.meta.uid.clone(),
                node: new
                    .host
                    .as_ref()
                    .map(|host| host.value.clone())
                    .unwrap_or_default(),
                content: Content::Blank,
                erased_at: 0,
                claim: claim_of(new),
                displaced: None,
                reserved_by: None,
            }),
            (Some(_), None) if entry.author == Author::Person => {}
            (Some(old), None) => {
                let disk = self.disk(&old.meta.uid);
                disk.check_destroyable(store, "deleted")?;
                if let Author::Reseat(write) = entry.author {
                    let is_node_gone = store.ever(
                        &disk.node,
                        write.since,
                        |node: Option<&reseat_core::world::views::Node>| node.is_none(),
                    );
                    let is_done = cluster.scenario.reclaim == Some("wipe-delete")
                        && disk.content == Content::Wiped;
                    require(
                        is_done
                            || is_node_gone
                                && cluster.scenario.reclaim.is_some()
                                && (cluster.scenario.provisioned || disk.content == Content::Wiped),
                        OPT_IN,
                        "reseat deleted a PV",
                    )?;
                }
                story.note(
                    if entry.author == Author::Kubernetes {
                        "PV reclaimed"
                    } else {
                        "PV deleted"
                    },
                    at,
                );
            }
            // A cold move temporarily binds the PV to the sender's PVC.
            (Some(_), Some(new)) if is_lent(new) && new.is_retained() => {}
            (Some(old), Some(new)) if old.claim_ref != new.claim_ref => match claim_of(new) {
                None if entry.author == Author::Person => {}
                // An unbound spare PV is reserved, or its reservation is removed.
                None if old.claim_uid().is_none() && !self.disk(&new.meta.uid).is_kept(store) => {}
                None if copies::is_unwritten_spare(cluster, old, new) => {
                    story.note("unwritten spare offered again", at);
                    self.disk(&new.meta.uid)
                        .check_destroyable(store, "offered")?
                }
                None => self.check_offer(cluster, new, story)?,
                claim => {
                    let disk = self.disk(&new.meta.uid);
                    if disk.claim != claim
                        && disk
                            .displaced
                            .take_if(|displaced| !displaced.is_claim_ref_edited)
                            .is_some()
                        && disk.content == Content::Data
                    {
                        story.note("PV restored", at);
                    }
                    // A bound copy belongs to its PVC, and may be deleted with it.
                    disk.reserved_by
                        .take_if(|_| new.meta.annotations.has(keys::COPY_FOR));
                    disk.claim = claim;
                }
            },
            (_, Some(new)) if new.reclaim_policy != "Retain" => {
                let is_kept = self.disk(&new.meta.uid).is_kept(store);
                require(
                    !is_kept,
                    KEPT,
                    format_args!("{} lost Retain early", new.meta.name),
                )?;
            }
            _ => {}
        }
        Ok(())
    }

    /// Checks a PV that has just become available, to any PVC or to the name in its `claimRef`.
    fn check_offer(
        &mut self,
        cluster: &Cluster,
        volume: &Volume,
        story: &mut Story,
    ) -> Result<(), Violation> {
        let (name, at) = (volume.claim_ref.as_ref().map(|pvc| &pvc.name), self.checked);
        if in_place::wiped_for(&cluster.store, &volume.meta.uid)
            .is_some_and(|pin| name.is_some_and(|pvc| *pvc == pin.name))
        {
            let is_wiped = self.disk(&volume.meta.uid).content == Content::Wiped;
            return require(
                is_wiped,
                CLEAN,
                "the PV was reserved before its in-place wipe had finished",
            );
        }
        let is_copy = |pin: &PinnedClaim| {
            name.is_some_and(|pvc| *pvc == pin.name)
                && pin
                    .copy
                    .as_ref()
                    .is_some_and(|copy| volume.meta.uid == copy.uid)
        };
        let is_staged = self.disk(&volume.meta.uid).displaced.is_none();
        let moved = (self.commits.iter())
            .rfind(|commit| is_staged && commit.ever_pinned.iter().any(is_copy));
        if let Some(uid) = moved.map(|commit| commit.operation.clone()) {
            let mut states = cluster
                .store
                .log
                .iter()
                .filter_map(|entry| entry.sides::<Operation>().1);
            let latest = states.rfind(|op| op.meta.uid == uid);
            let disk = self.disk(&volume.meta.uid);
            (disk.claim, disk.reserved_by) = (None, Some(uid));
            return latest.map_or(Ok(()), super::moves::check_verified);
        }
        let restores = |pin: &PinnedClaim| {
            name.is_some_and(|pvc| *pvc == pin.name)
                && pin
                    .restore
                    .as_ref()
                    .is_some_and(|kept| volume.meta.uid == kept.uid)
        };
        // A delayed reservation can arrive after another leader has ended the operation.
        let restore = self
            .commits
            .iter()
            .rfind(|commit| commit.ever_pinned.iter().any(restores));
        let restore = restore.map(|commit| commit.operation.clone());
        let is_restored = restore.is_some();
        let disk = self.disk(&volume.meta.uid);
        let is_whole = matches!(disk.content, Content::Blank | Content::Data);
        if is_restored
            && is_whole
            && disk
                .displaced
                .as_ref()
                .is_none_or(|displaced| Some(&displaced.claim_name) == name)
        {
            story.note("PV reserved by a restore", at);
            disk.reserved_by = restore;
            let is_mounted = |claim: &Claim| {
                Some(&claim.meta.uid) == disk.claim.as_ref()
                    && (!claim.meta.deleting
                        || claim
                            .meta
                            .finalizers
                            .iter()
                            .any(|finalizer| finalizer == keys::CLAIM_PROTECTION))
            };
            return require(
                !cluster.store.all().any(is_mounted),
                IN_USE,
                "a bound PV was reserved",
            );
        }
        require(
            !is_restored || cluster.scenario.reclaim != Some("wipe") || name.is_none(),
            UNDO,
            "a wiped PV was reserved",
        )?;
        disk.check_destroyable(&cluster.store, "offered")?;
        let is_allowed = match cluster.scenario.reclaim {
            Some("wipe") => disk.content == Content::Wiped,
            Some("reuse") => disk.displaced.is_none(),
            Some("same-claim") => disk.displaced.is_none() && name.is_some(),
            _ => false,
        };
        story.note("PV offered again", at);
        require(
            is_allowed,
            CLEAN,
            format_args!(
                "{} was offered, and is {:?}",
                volume.meta.name, disk.content
            ),
        )
    }

    /// Called when the agent erases the first or the second half of a PV.
    pub fn erase(
        &mut self,
        cluster: &Cluster,
        volume: &str,
        finishes: bool,
        story: &mut Story,
    ) -> Result<(), Violation> {
        let store = &cluster.store;
        let disk = self.disk(volume);
        let order = in_place::wiped_for(store, volume);
        match order {
            Some(pin) => in_place::check_unmounted(store, pin)?,
            None => disk.check_destroyable(store, "wiped")?,
        }
        disk.erased_at = store.revision();
        require(
            matches!(cluster.scenario.reclaim, Some("wipe" | "wipe-delete")),
            OPT_IN,
            "the PV's class does not allow wipes",
        )?;
        let is_due = disk
            .displaced
            .as_ref()
            .is_none_or(|displaced| WIPE_AFTER.after(displaced.at) <= store.now);
        require(
            is_due || order.is_some(),
            KEPT,
            "the PV was wiped before wipe-after had passed",
        )?;
        let is_available = store
            .all::<Volume>()
            .any(|pv| pv.meta.uid == volume && pv.claim_uid().is_none());
        require(
            !is_available,
            CLEAN,
            "the PV was wiped while a PVC could bind it",
        )?;
        disk.content = if finishes {
            Content::Wiped
        } else {
            Content::HalfWiped
        };
        story.note(
            if finishes {
                "PV wiped"
            } else {
                "PV half wiped"
            },
            store.revision(),
        );
        Ok(())
    }
}
