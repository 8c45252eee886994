//! Checks consent at the commit, and that reseat deletes only what a commit pinned.

use jiff::Timestamp;

use super::budget::BUDGET;
use super::window::Window;
use super::{Checker, Violation, actions, require, roles};
use crate::model::{Cluster, Entry, NAMES, NODE_LOSS_AFTER, Store, Write};
use crate::story::Story;
use reseat_api::{Action, MoveMode, Phase, PinnedClaim, ReplaceMode, Trigger, keys};
use reseat_core::world::Text;
use reseat_core::world::views::{Claim, Instance, Meta, Node, Operation, Pod, Policy};

const CONSENT: &str = "no deletion without consent";
pub(super) const PINNED: &str = "only pinned objects are deleted";
const ONCE: &str = "no second deletion";
const ORDER: &str = "PVCs are deleted before the pod";

pub struct Commit {
    pub operation: Text,
    pod: String,
    pod_uid: String,
    /// The PVCs that the operation may delete now.
    pub claims: Vec<PinnedClaim>,
    /// All pins that the operation has had. The first `first_pins` are those of the commit.
    pub ever_pinned: Vec<PinnedClaim>,
    pub first_pins: usize,
    pub revision: usize,
    /// An undo of a replica that was down, or a move without a pod, does not count against the budget.
    pub is_remedy: bool,
    pub is_move: bool,
    pub is_in_place: bool,
    /// The time of the commit, or slightly earlier.
    pub at: Timestamp,
}

fn is_lost(node: Option<&Node>) -> bool {
    node.is_none_or(|node| {
        node.taints
            .iter()
            .any(|taint| taint.key == keys::OUT_OF_SERVICE)
    })
}

impl Checker {
    pub(super) fn note_node(&mut self, entry: &Entry) {
        if is_lost(entry.sides().1) && self.first_lost.iter().all(|lost| lost.0 != entry.name) {
            self.first_lost.push((entry.name.clone(), entry.at));
        }
    }

    pub(super) fn check_operation(
        &mut self,
        cluster: &Cluster,
        entry: &Entry,
        write: Write,
        story: &mut Story,
    ) -> Result<(), Violation> {
        let (Some(old), Some(operation)) = entry.sides::<Operation>() else {
            return Ok(());
        };
        let (spec, from, to) = (&operation.spec, old.status.phase, operation.status.phase);
        let window = Window {
            store: &cluster.store,
            since: write.since,
        };
        self.check_hand_over(window, old, operation, story)?;
        self.check_end_in_place(old, operation, story)?;
        actions::check(cluster, old, operation)?;
        // Copying is a move's form of Queued.
        let [from, to] = [from, to].map(|phase| {
            if phase == Phase::Copying {
                Phase::Queued
            } else {
                phase
            }
        });
        if from == to {
            return Ok(());
        }
        if (from, to) == (Phase::Draining, Phase::Queued) {
            story.note("sent back to Queued", self.checked);
            if operation.status.reason == "IsPrimary" {
                story.note("sent back to Queued: a new primary", self.checked);
            }
            return Ok(());
        }
        let is_forward = matches!(
            (from, to),
            (Phase::Queued, Phase::Draining)
                | (Phase::Draining, Phase::Removing)
                | (Phase::Removing, Phase::RollingBack)
                | (Phase::Removing | Phase::RollingBack, Phase::Recovering)
        ) || (from, to) == (Phase::Queued, Phase::Removing)
            && spec.pod_uid.is_empty()
            || (from, to) == (Phase::Recovering, Phase::RollingBack)
                && operation.is_move()
                && !old.status.rolled_back;
        require(
            is_forward || from.is_open() && !to.is_open(),
            ONCE,
            format_args!("the operation went from {from:?} to {to:?}"),
        )?;
        // An operation that is refused, or rolls back before it deletes a PVC, must delete nothing
        // afterwards.
        if to == Phase::Refused
            || to == Phase::Cancelled
                && operation.status.claims.is_empty()
                && operation.status.rolled_back
        {
            let ended = self
                .commits
                .iter_mut()
                .filter(|commit| commit.operation == operation.meta.uid);
            ended.for_each(|commit| (commit.pod_uid, commit.claims) = Default::default());
        }
        if to != Phase::Removing {
            return Ok(());
        }
        let is_second = !spec.pod_uid.is_empty()
            && self
                .commits
                .iter()
                .any(|commit| commit.pod_uid == spec.pod_uid);
        require(!is_second, ONCE, "a second operation committed on one pod")?;
        check_consent(cluster, window, operation)?;
        self.check_trigger(window, operation)?;
        let is_remedy = spec.action == Action::Restore && !window.always_up(&spec.pod)
            || spec.action == Action::Move
                && window.saw(&spec.pod, |pod: &Pod| {
                    pod.meta.uid == spec.pod_uid && pod.node.is_none()
                })
            || spec.pod_uid.is_empty();
        if !is_remedy {
            self.check_budget(cluster, window, operation)?;
        }
        let was_lost = |node: &str| window.store.ever(node, window.since, is_lost);
        let is_on_lost_node =
            |pin: &PinnedClaim| self.host_of(window.store, window.since, pin, &was_lost);
        roles::check_commit(window, operation, is_on_lost_node, story)?;
        self.check_roll_commit(window.store, operation, story)?;
        let what = match (spec.action, spec.trigger) {
            (Action::Restore, _) => "commit: restore",
            (_, Trigger::Request) => "commit: on request",
            (_, Trigger::Label) => "commit: by label",
            (_, Trigger::Eviction) => "commit: by eviction",
            (_, Trigger::NodeLost) => "commit: node lost",
            (_, Trigger::NodeRetired) => "commit: node retired",
            (_, Trigger::Declared | Trigger::Growth) => "commit: by spec.storage",
        };
        story.note(what, self.checked);
        story.note("commit", self.checked);
        self.commits.push(Commit {
            operation: operation.meta.uid.clone(),
            pod: spec.pod.clone(),
            pod_uid: spec.pod_uid.clone(),
            claims: operation.status.claims.clone(),
            ever_pinned: operation.status.claims.clone(),
            first_pins: operation.status.claims.len(),
            revision: self.checked,
            is_remedy,
            is_move: operation.is_move(),
            is_in_place: spec.in_place,
            at: cluster.store.log[write.since - 1].at,
        });
        Ok(())
    }

    fn check_trigger(&self, window: Window, operation: &Operation) -> Result<(), Violation> {
        let (spec, store, pins) = (&operation.spec, window.store, &operation.status.claims);
        let key = match spec.action {
            Action::Delete => keys::TO_DELETE,
            Action::Move => keys::TO_MOVE,
            _ => keys::TO_REPLACE,
        };
        let on_pod = || {
            window.saw(&spec.pod, |pod: &Pod| {
                pod.meta.uid == spec.pod_uid && pod.meta.labels.has(key)
            })
        };
        let on_claim = |pin: &PinnedClaim| {
            window.saw(&pin.name, |pvc: &Claim| {
                pvc.meta.uid == pin.uid && pvc.meta.labels.has(key)
            })
        };
        let every_host = |test: &dyn Fn(&str) -> bool| {
            pins.iter()
                .all(|pin| self.host_of(window.store, window.since, pin, test))
        };
        let is_long_lost = |node: &str| {
            store.ever(node, window.since, is_lost)
                && (self.first_lost.iter())
                    .any(|(name, at)| name == node && NODE_LOSS_AFTER.after(*at) <= store.now)
        };
        let is_retiring = |node: &Node| {
            !node.taints.is_empty() || node.cordoned && node.meta.labels.has(keys::RETIRE)
        };
        let is_drained = |node: &Text| window.saw(node, |node: &Node| node.cordoned);
        let applies = match spec.trigger {
            Trigger::Request => operation.meta.name.starts_with("ask-"),
            Trigger::Label => on_pod() || !pins.is_empty() && pins.iter().all(on_claim),
            Trigger::NodeLost => every_host(&is_long_lost),
            Trigger::Declared | Trigger::Growth => window.saw(&NAMES.db, |policy: &Policy| {
                (policy.status.storage.as_ref())
                    .is_some_and(|status| Some(status.declared_at) == spec.declared_at)
            }),
            Trigger::NodeRetired => every_host(&|node| window.saw(node, is_retiring)),
            Trigger::Eviction => window.saw(&spec.pod, |pod: &Pod| {
                pod.node.as_ref().is_some_and(is_drained)
            }),
        };
        require(
            applies,
            CONSENT,
            format_args!("the trigger {:?} no longer applied", spec.trigger),
        )
    }

    /// Whether `test` passes for the node of the PVC's PV or, if the PVC is unbound, for its selected node.
    fn host_of(
        &self,
        store: &Store,
        since: usize,
        pin: &PinnedClaim,
        test: &dyn Fn(&str) -> bool,
    ) -> bool {
        match &pin.volume {
            Some(volume) => self
                .disks
                .iter()
                .any(|disk| disk.volume == volume.uid && test(&disk.node)),
            None => Window { store, since }.saw(&pin.name, |pvc: &Claim| {
                pvc.meta
                    .annotations
                    .get(keys::SELECTED_NODE)
                    .is_some_and(test)
            }),
        }
    }

    pub(super) fn commit_of(&self, claim: &Claim) -> Result<&Commit, Violation> {
        let commit = self
            .commits
            .iter()
            .rfind(|commit| commit.claims.iter().any(|pin| claim.meta.uid == pin.uid));
        commit.ok_or_else(|| Violation {
            promise: PINNED,
            detail: format!("no commit pinned PVC {}", claim.meta.uid),
        })
    }

    pub(super) fn check_pod_removal(
        &self,
        cluster: &Cluster,
        entry: &Entry,
        write: Write,
        story: &mut Story,
    ) -> Result<(), Violation> {
        let (Some(pod), store) = (entry.newly_deleted::<Pod>(), &cluster.store) else {
            return Ok(());
        };
        let pinned_claim = |pin: &PinnedClaim| {
            store
                .get::<Claim>(&pin.name)
                .filter(|pvc| pvc.meta.uid == pin.uid)
        };
        // A recreated pod that is scheduled on a terminating PVC blocks its deletion, so reseat
        // may remove it.
        let blocks_claim = |commit: &&Commit| {
            pod.meta.name == commit.pod
                && pod.node.is_some()
                && commit
                    .claims
                    .iter()
                    .filter_map(pinned_claim)
                    .any(|claim| claim.meta.deleting)
        };
        let own = self
            .commits
            .iter()
            .find(|commit| pod.meta.uid == commit.pod_uid);
        let Some(commit) = own.or_else(|| self.commits.iter().find(blocks_claim)) else {
            return require(
                false,
                PINNED,
                format_args!("pod {} is neither pinned nor on a pinned PVC", pod.meta.uid),
            );
        };
        story.note(
            if own.is_some() {
                "pod removed"
            } else {
                "pod removed: it blocked a terminating PVC"
            },
            self.checked,
        );
        for pin in &commit.claims {
            let stays = pinned_claim(pin).is_some_and(|claim| !claim.meta.deleting);
            require(
                !stays,
                ORDER,
                format_args!("PVC {} is not being deleted", pin.name),
            )?;
        }
        if write.effect == "delete-pod" {
            story.note("pod removed: without the Eviction API", self.checked);
            let window = Window {
                store,
                since: write.since,
            };
            let peers = NAMES
                .pods
                .iter()
                .filter(|peer| **peer != pod.meta.name && window.saw_ready(peer));
            require(
                peers.count() + 1 >= cluster.scenario.replicas,
                BUDGET,
                "the PodDisruptionBudget was not met",
            )?;
        }
        Ok(())
    }
}

fn check_consent(
    cluster: &Cluster,
    window: Window,
    operation: &Operation,
) -> Result<(), Violation> {
    let (spec, pins) = (&operation.spec, &operation.status.claims);
    require(
        !spec.cancel && !operation.meta.deleting,
        CONSENT,
        "the operation had been cancelled",
    )?;
    let needs = match (spec.action, spec.trigger) {
        _ if pins.is_empty() => ReplaceMode::Never,
        (Action::Delete, _) => ReplaceMode::OnDelete,
        (_, Trigger::NodeLost) => ReplaceMode::OnNodeLoss,
        (_, Trigger::NodeRetired) => ReplaceMode::OnNodeRetire,
        _ => ReplaceMode::OnRequest,
    };
    let allows = window.saw(&NAMES.db, |policy: &Policy| {
        let consents = match (spec.action, spec.trigger) {
            (Action::Move, Trigger::NodeRetired) => policy.spec.move_mode == MoveMode::OnNodeRetire,
            (Action::Move, _) => policy.spec.move_mode != MoveMode::Never,
            // An undo returns from a move too.
            (Action::Restore, _) if policy.spec.move_mode != MoveMode::Never => true,
            _ => policy.spec.replace >= needs,
        };
        consents && !policy.spec.paused
    });
    require(allows, CONSENT, "no policy allowed the operation")?;
    let runs = (window.store).ever(
        &NAMES.instance,
        window.since,
        |instance: Option<&Instance>| instance.is_none_or(|instance| !instance.paused),
    );
    require(runs, CONSENT, "the instance was paused")?;
    let is_free = |meta: &Meta, uid: &str| {
        meta.uid == uid && (pins.is_empty() || !meta.annotations.has(keys::KEEP))
    };
    require(
        window
            .store
            .ever(&spec.pod, window.since, |pod: Option<&Pod>| {
                pod.map_or(spec.pod_uid.is_empty(), |pod| {
                    is_free(&pod.meta, &spec.pod_uid)
                })
            }),
        CONSENT,
        "the pod was gone or had the keep annotation",
    )?;
    for pin in pins {
        let is_own = pin.name.ends_with(&spec.pod)
            && window
                .store
                .ever(&pin.name, window.since, |pvc: Option<&Claim>| {
                    pvc.map_or(pin.uid.is_empty(), |pvc| is_free(&pvc.meta, &pin.uid))
                });
        require(
            is_own,
            CONSENT,
            format_args!(
                "PVC {} was gone, belonged to another pod or had the keep annotation",
                pin.name
            ),
        )?;
    }
    require(
        !cluster.scenario.needs_approval_to_commit() || spec.approves("check"),
        CONSENT,
        "the hook was not approved",
    )
}
