//! Which data is on which volume, and what may become of it. These hold at every moment.

use jiff::Timestamp;

use super::{Judge, Violation, in_place, require};
use crate::model::{Author, Cluster, Entry, KEEP_FOR, Store, WIPE_AFTER};
use crate::story::Story;
use reseat_api::{PinnedClaim, keys};
use reseat_core::world::Text;
use reseat_core::world::views::{Claim, Operation, Pod, PodPhase, Volume};

const KEPT: &str = "a replaced volume is kept";
pub(super) const IN_USE: &str = "data in use is not destroyed";
const CLEAN: &str = "no volume is offered dirty";
const UNDO: &str = "undo brings back the data";
const OPT_IN: &str = "no volume goes without its class's consent";

pub struct Disk {
    /// The volume's UID.
    pub volume: Text,
    pub node: Text,
    pub content: Content,
    /// The revision at which the agent last erased some of it.
    pub erased_at: usize,
    /// The UID of the claim that it is, or last was, bound to.
    claim: Option<Text>,
    /// Set when reseat deletes its claim, until the volume is bound again.
    pub displaced: Option<Displaced>,
    /// The UID of the last hand-over that has set it aside.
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
    /// The UID of the claim that was deleted, and the revision of that.
    pub(super) claim: Text,
    pub(super) revision: usize,
    /// Whether a person has edited the `claimRef` since. Whoever binds it then only borrows it.
    pub(super) is_opened: bool,
    /// None under `keepVolumesFor: 0s`.
    kept_until: Option<Timestamp>,
}

fn is_lent(volume: &Volume) -> bool {
    (volume.claim_ref.as_ref()).is_some_and(|it| it.name.starts_with("reseat-source-"))
}

impl Disk {
    pub(super) fn is_in_use(&self, store: &Store) -> bool {
        store
            .all::<Claim>()
            .any(|claim| Some(&claim.meta.uid) == self.claim.as_ref())
    }

    /// A volume is kept for its time, and for as long as the operation that displaced it is open.
    pub(super) fn is_kept(&self, store: &Store) -> bool {
        self.displaced.as_ref().is_some_and(|it| {
            let is_open = |op: &Operation| op.meta.uid == it.operation && op.is_open();
            it.kept_until
                .is_some_and(|until| store.now < until || store.all().any(is_open))
        })
    }

    fn check_destroyable(&self, store: &Store, how: &str) -> Result<(), Violation> {
        let volume = &self.volume;
        require(
            !self.is_in_use(store),
            IN_USE,
            format_args!("volume {volume} was {how} under its claim"),
        )?;
        let counts_on_it = |it: &Operation| {
            let mut chosen = it.status.claims.iter().filter_map(|pin| pin.chosen());
            it.is_open()
                && self.reserved_by.as_ref() == Some(&it.meta.uid)
                && chosen.any(|it| *volume == it.uid)
        };
        require(
            !store.all().any(counts_on_it),
            UNDO,
            format_args!("the chosen volume {volume} was {how}"),
        )?;
        require(
            !self.is_kept(store),
            KEPT,
            format_args!("volume {volume} was {how} early"),
        )
    }
}

impl Judge {
    pub(super) fn disk(&mut self, volume: &str) -> &mut Disk {
        let disk = self.disks.iter_mut().find(|disk| disk.volume == volume);
        disk.expect("a disk is noted when its volume is created")
    }

    /// A pod that starts writes to its volumes.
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
                    "a pod started on a half-wiped volume",
                )?;
                if disk.content == Content::Wiped {
                    story.note("volume wiped and used again", self.judged);
                }
                disk.content = Content::Data;
            }
        }
        Ok(())
    }

    pub(super) fn judge_claim_deletion(
        &mut self,
        cluster: &Cluster,
        entry: &Entry,
        story: &mut Story,
    ) -> Result<(), Violation> {
        let Some(claim) = entry.doomed::<Claim>() else {
            return Ok(());
        };
        story.note("claim deleted", self.judged);
        let commit = self.commit_of(claim)?;
        let displaced = Displaced {
            claim_name: claim.meta.name.clone(),
            operation: commit.operation.clone(),
            at: entry.at,
            claim: claim.meta.uid.clone(),
            revision: self.judged,
            is_opened: false,
            // A move may need its old volume for as long as it is open.
            kept_until: (cluster.scenario.keeps && !commit.is_in_place)
                .then(|| KEEP_FOR.after(commit.at))
                .or(commit.is_move.then_some(commit.at)),
        };
        // The volume's side of a binding comes first, but nothing is written before the claim's.
        let Some(volume) = claim
            .volume
            .as_ref()
            .and_then(|name| cluster.store.get::<Volume>(name))
            .filter(|it| it.is_bound_to(claim))
        else {
            return Ok(());
        };
        let may_be_shared = volume.path.as_ref() != Some(&volume.meta.name);
        let is_safe =
            displaced.kept_until.is_none() && !may_be_shared || volume.reclaim_policy == "Retain";
        let disk = self.disk(&volume.meta.uid);
        // A later operation has taken the replica over.
        disk.reserved_by.take_if(|it| *it != displaced.operation);
        disk.displaced = Some(displaced);
        require(
            is_safe,
            KEPT,
            format_args!(
                "the claim of {} was deleted before it was set to Retain",
                volume.meta.name
            ),
        )
    }

    pub(super) fn judge_volume(
        &mut self,
        cluster: &Cluster,
        entry: &Entry,
        story: &mut Story,
    ) -> Result<(), Violation> {
        let (store, at) = (&cluster.store, self.judged);
        let claim_of = |volume: &Volume| volume.claim_ref.as_ref().and_then(|it| it.uid.clone());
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
                    let is_stranded = store.ever(
                        &disk.node,
                        write.since,
                        |node: Option<&reseat_core::world::views::Node>| node.is_none(),
                    );
                    let is_done = cluster.scenario.reclaim == Some("wipe-delete")
                        && disk.content == Content::Wiped;
                    require(
                        is_done
                            || is_stranded
                                && cluster.scenario.reclaim.is_some()
                                && (cluster.scenario.provisioned || disk.content == Content::Wiped),
                        OPT_IN,
                        "reseat deleted a volume",
                    )?;
                }
                story.note(
                    if entry.author == Author::Kubernetes {
                        "volume reclaimed"
                    } else {
                        "volume deleted"
                    },
                    at,
                );
            }
            // A sender only borrows it.
            (Some(_), Some(new)) if is_lent(new) && new.is_retained() => {}
            (Some(old), Some(new)) if old.claim_ref != new.claim_ref => match claim_of(new) {
                None if entry.author == Author::Person => {}
                // A spare is reserved, or on offer again.
                None if old.claim_uid().is_none() && !self.disk(&new.meta.uid).is_kept(store) => {}
                None => self.judge_offer(cluster, new, story)?,
                claim => {
                    let disk = self.disk(&new.meta.uid);
                    if disk.claim != claim
                        && disk.displaced.take_if(|it| !it.is_opened).is_some()
                        && disk.content == Content::Data
                    {
                        story.note("volume restored", at);
                    }
                    // A copy that has arrived is the claim's, and may go with it.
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

    /// The volume has just become available: to any claim, or to one of the name in its `claimRef`.
    fn judge_offer(
        &mut self,
        cluster: &Cluster,
        volume: &Volume,
        story: &mut Story,
    ) -> Result<(), Violation> {
        let (name, at) = (volume.claim_ref.as_ref().map(|it| &it.name), self.judged);
        if in_place::order_for(&cluster.store, &volume.meta.uid)
            .is_some_and(|pin| name.is_some_and(|it| *it == pin.name))
        {
            let is_wiped = self.disk(&volume.meta.uid).content == Content::Wiped;
            return require(is_wiped, CLEAN, "it was reserved in place before its wipe");
        }
        let is_copy = |pin: &PinnedClaim| {
            name.is_some_and(|it| *it == pin.name)
                && pin
                    .copy
                    .as_ref()
                    .is_some_and(|it| volume.meta.uid == it.uid)
        };
        let is_staged = self.disk(&volume.meta.uid).displaced.is_none();
        let moved =
            (self.commits.iter()).rfind(|it| is_staged && it.ever_pinned.iter().any(is_copy));
        if let Some(uid) = moved.map(|it| it.operation.clone()) {
            let mut states = cluster
                .store
                .log
                .iter()
                .filter_map(|it| it.sides::<Operation>().1);
            let latest = states.rfind(|it| it.meta.uid == uid);
            let disk = self.disk(&volume.meta.uid);
            (disk.claim, disk.reserved_by) = (None, Some(uid));
            return latest.map_or(Ok(()), super::moves::check_verified);
        }
        let restores = |pin: &PinnedClaim| {
            name.is_some_and(|it| *it == pin.name)
                && pin
                    .restore
                    .as_ref()
                    .is_some_and(|it| volume.meta.uid == it.uid)
        };
        // A reservation can arrive after another leader has ended its operation.
        let restore = self
            .commits
            .iter()
            .rfind(|it| it.ever_pinned.iter().any(restores));
        let restore = restore.map(|it| it.operation.clone());
        let is_restored = restore.is_some();
        let disk = self.disk(&volume.meta.uid);
        let is_whole = matches!(disk.content, Content::Blank | Content::Data);
        if is_restored
            && is_whole
            && disk
                .displaced
                .as_ref()
                .is_none_or(|it| Some(&it.claim_name) == name)
        {
            story.note("volume reserved by a restore", at);
            disk.reserved_by = restore;
            let is_mounted = |claim: &Claim| {
                Some(&claim.meta.uid) == disk.claim.as_ref()
                    && (!claim.meta.deleting
                        || claim
                            .meta
                            .finalizers
                            .iter()
                            .any(|it| it == keys::CLAIM_PROTECTION))
            };
            return require(
                !cluster.store.all().any(is_mounted),
                IN_USE,
                "a bound volume was reserved",
            );
        }
        require(
            !is_restored || cluster.scenario.reclaim != Some("wipe") || name.is_none(),
            UNDO,
            "a wiped volume was reserved",
        )?;
        disk.check_destroyable(&cluster.store, "offered")?;
        let is_allowed = match cluster.scenario.reclaim {
            Some("wipe") => disk.content == Content::Wiped,
            Some("reuse") => disk.displaced.is_none(),
            Some("same-claim") => disk.displaced.is_none() && name.is_some(),
            _ => false,
        };
        story.note("volume offered again", at);
        require(
            is_allowed,
            CLEAN,
            format_args!(
                "{} was offered, and is {:?}",
                volume.meta.name, disk.content
            ),
        )
    }

    /// The agent erases the first or the second half of a volume.
    pub fn erase(
        &mut self,
        cluster: &Cluster,
        volume: &str,
        finishes: bool,
        story: &mut Story,
    ) -> Result<(), Violation> {
        let store = &cluster.store;
        let disk = self.disk(volume);
        let order = in_place::order_for(store, volume);
        match order {
            Some(pin) => in_place::check_unmounted(store, pin)?,
            None => disk.check_destroyable(store, "wiped")?,
        }
        disk.erased_at = store.revision();
        require(
            matches!(cluster.scenario.reclaim, Some("wipe" | "wipe-delete")),
            OPT_IN,
            "its class does not wipe",
        )?;
        let is_due = disk
            .displaced
            .as_ref()
            .is_none_or(|it| WIPE_AFTER.after(it.at) <= store.now);
        require(
            is_due || order.is_some(),
            KEPT,
            "it was wiped before wipe-after had passed",
        )?;
        let is_on_offer = store
            .all::<Volume>()
            .any(|it| it.meta.uid == volume && it.claim_uid().is_none());
        require(
            !is_on_offer,
            CLEAN,
            "it was wiped while a claim could bind it",
        )?;
        disk.content = if finishes {
            Content::Wiped
        } else {
            Content::HalfWiped
        };
        story.note(
            if finishes {
                "volume wiped"
            } else {
                "volume half wiped"
            },
            store.revision(),
        );
        Ok(())
    }
}
