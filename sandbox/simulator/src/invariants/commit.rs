//! Consent, judged at the commit, and that nothing goes but what a commit pinned.

use jiff::Timestamp;

use super::budget::BUDGET;
use super::window::Window;
use super::{Judge, Violation, actions, require, roles};
use crate::model::{Cluster, Entry, NAMES, NODE_LOSS_AFTER, Store, Write};
use crate::story::Story;
use reseat_api::{Action, HookPoint, MoveMode, Phase, PinnedClaim, ReplaceMode, Trigger, keys};
use reseat_core::world::Text;
use reseat_core::world::views::{Claim, Instance, Meta, Node, Operation, Pod, Policy};

const CONSENT: &str = "no deletion without consent";
pub(super) const PINNED: &str = "only what was pinned goes";
const ONCE: &str = "no second deletion";
const ORDER: &str = "claims go before the pod";

pub struct Commit {
    pub operation: Text,
    pod: String,
    pod_uid: String,
    /// What it may delete now.
    pub claims: Vec<PinnedClaim>,
    /// Every pin that it has had, beginning with the `first_pins` of the commit.
    pub ever_pinned: Vec<PinnedClaim>,
    pub first_pins: usize,
    pub revision: usize,
    /// An undo of a replica that was down, or a move without a pod, takes nothing from the budget.
    pub is_remedy: bool,
    pub is_move: bool,
    pub is_in_place: bool,
    /// No later than the moment that reseat took for it.
    pub at: Timestamp,
}

fn is_lost(node: Option<&Node>) -> bool {
    node.is_none_or(|node| {
        node.taints
            .iter()
            .any(|taint| taint.key == keys::OUT_OF_SERVICE)
    })
}

pub fn is_approved(operation: &Operation, what: &str) -> bool {
    operation.spec.approved.iter().any(|it| it == what)
}

impl Judge {
    pub(super) fn note_node(&mut self, entry: &Entry) {
        if is_lost(entry.sides().1) && self.first_lost.iter().all(|it| it.0 != entry.name) {
            self.first_lost.push((entry.name.clone(), entry.at));
        }
    }

    pub(super) fn judge_operation(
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
        self.follow_hand_over(window, old, operation, story)?;
        self.check_end_in_place(old, operation, story)?;
        actions::check(cluster, old, operation)?;
        // A move waits in Copying, and the rest of its way is that of any operation.
        let [from, to] = [from, to].map(|it| {
            if it == Phase::Copying {
                Phase::Queued
            } else {
                it
            }
        });
        if from == to {
            return Ok(());
        }
        if (from, to) == (Phase::Draining, Phase::Queued) {
            story.note("sent back to Queued", self.judged);
            if operation.status.reason == "IsPrimary" {
                story.note("sent back to Queued: a new primary", self.judged);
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
            && spec.pod_uid.is_empty();
        require(
            is_forward || from.is_open() && !to.is_open(),
            ONCE,
            format_args!("it went from {from:?} to {to:?}"),
        )?;
        // One that lost its chosen volume or has turned back in time may delete nothing.
        if to == Phase::Refused
            || to == Phase::Cancelled
                && operation.status.claims.is_empty()
                && operation.status.rolled_back
        {
            let ended = self
                .commits
                .iter_mut()
                .filter(|it| it.operation == operation.meta.uid);
            ended.for_each(|it| (it.pod_uid, it.claims) = Default::default());
        }
        if to != Phase::Removing {
            return Ok(());
        }
        let is_second =
            !spec.pod_uid.is_empty() && self.commits.iter().any(|it| it.pod_uid == spec.pod_uid);
        require(!is_second, ONCE, "a second operation committed on one pod")?;
        check_consent(cluster, window, operation)?;
        self.check_trigger(window, operation)?;
        let is_remedy = spec.action == Action::Restore && !window.always_up(&spec.pod)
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
        };
        story.note(what, self.judged);
        story.note("commit", self.judged);
        self.commits.push(Commit {
            operation: operation.meta.uid.clone(),
            pod: spec.pod.clone(),
            pod_uid: spec.pod_uid.clone(),
            claims: operation.status.claims.clone(),
            ever_pinned: operation.status.claims.clone(),
            first_pins: operation.status.claims.len(),
            revision: self.judged,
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
            window.saw(&spec.pod, |it: &Pod| {
                it.meta.uid == spec.pod_uid && it.meta.labels.has(key)
            })
        };
        let on_claim = |pin: &PinnedClaim| {
            window.saw(&pin.name, |it: &Claim| {
                it.meta.uid == pin.uid && it.meta.labels.has(key)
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
        let is_retiring =
            |it: &Node| !it.taints.is_empty() || it.cordoned && it.meta.labels.has(keys::RETIRE);
        let is_drained = |node: &Text| window.saw(node, |it: &Node| it.cordoned);
        let stands = match spec.trigger {
            Trigger::Request => operation.meta.name.starts_with("ask-"),
            Trigger::Label => on_pod() || !pins.is_empty() && pins.iter().all(on_claim),
            Trigger::NodeLost => every_host(&is_long_lost),
            Trigger::NodeRetired => every_host(&|node| window.saw(node, is_retiring)),
            Trigger::Eviction => window.saw(&spec.pod, |it: &Pod| {
                it.node.as_ref().is_some_and(is_drained)
            }),
        };
        require(
            stands,
            CONSENT,
            format_args!("its trigger {:?} did not stand", spec.trigger),
        )
    }

    /// Whether the node that holds the claim's volume, or was chosen to, passes `test`.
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
            None => Window { store, since }.saw(&pin.name, |it: &Claim| {
                it.meta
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
            .rfind(|it| it.claims.iter().any(|pin| claim.meta.uid == pin.uid));
        commit.ok_or_else(|| Violation {
            promise: PINNED,
            detail: format!("no commit pinned claim {}", claim.meta.uid),
        })
    }

    pub(super) fn judge_pod_removal(
        &self,
        cluster: &Cluster,
        entry: &Entry,
        write: Write,
        story: &mut Story,
    ) -> Result<(), Violation> {
        let (Some(pod), store) = (entry.doomed::<Pod>(), &cluster.store) else {
            return Ok(());
        };
        let pinned_claim = |pin: &PinnedClaim| {
            store
                .get::<Claim>(&pin.name)
                .filter(|it| it.meta.uid == pin.uid)
        };
        // A pod on a node holds its claims, so one that squats does so until it goes.
        let squats = |it: &&Commit| {
            pod.meta.name == it.pod
                && pod.node.is_some()
                && it
                    .claims
                    .iter()
                    .filter_map(pinned_claim)
                    .any(|claim| claim.meta.deleting)
        };
        let own = self.commits.iter().find(|it| pod.meta.uid == it.pod_uid);
        let Some(commit) = own.or_else(|| self.commits.iter().find(squats)) else {
            return require(
                false,
                PINNED,
                format_args!(
                    "pod {} is neither pinned nor on a pinned claim",
                    pod.meta.uid
                ),
            );
        };
        story.note(
            if own.is_some() {
                "pod removed"
            } else {
                "pod removed: a squatter"
            },
            self.judged,
        );
        for pin in &commit.claims {
            let stays = pinned_claim(pin).is_some_and(|claim| !claim.meta.deleting);
            require(
                !stays,
                ORDER,
                format_args!("claim {} is not being deleted", pin.name),
            )?;
        }
        if write.effect == "delete-pod" {
            story.note("pod removed: past the Eviction API", self.judged);
            let window = Window {
                store,
                since: write.since,
            };
            let peers = NAMES
                .pods
                .iter()
                .filter(|it| **it != pod.meta.name && window.saw_ready(it));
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
        "it had been cancelled",
    )?;
    let needs = match (spec.action, spec.trigger) {
        _ if pins.is_empty() => ReplaceMode::Never,
        (Action::Delete, _) => ReplaceMode::OnDelete,
        (_, Trigger::NodeLost) => ReplaceMode::OnNodeLoss,
        (_, Trigger::NodeRetired) => ReplaceMode::OnNodeRetire,
        _ => ReplaceMode::OnRequest,
    };
    let allows = window.saw(&NAMES.db, |it: &Policy| {
        let consents = match (spec.action, spec.trigger) {
            (Action::Move, Trigger::NodeRetired) => it.spec.move_mode == MoveMode::OnNodeRetire,
            (Action::Move, _) => it.spec.move_mode != MoveMode::Never,
            // An undo returns from a move too.
            (Action::Restore, _) if it.spec.move_mode != MoveMode::Never => true,
            _ => it.spec.replace >= needs,
        };
        consents && !it.spec.paused
    });
    require(allows, CONSENT, "no policy allowed it")?;
    let runs = (window.store).ever(&NAMES.instance, window.since, |it: Option<&Instance>| {
        it.is_none_or(|it| !it.paused)
    });
    require(runs, CONSENT, "the instance was paused")?;
    let is_free = |meta: &Meta, uid: &str| {
        meta.uid == uid && (pins.is_empty() || !meta.annotations.has(keys::KEEP))
    };
    require(
        window
            .store
            .ever(&spec.pod, window.since, |it: Option<&Pod>| {
                it.map_or(spec.pod_uid.is_empty(), |it| {
                    is_free(&it.meta, &spec.pod_uid)
                })
            }),
        CONSENT,
        "its pod was gone, or to be kept",
    )?;
    for pin in pins {
        let is_own = pin.name.ends_with(&spec.pod)
            && window
                .store
                .ever(&pin.name, window.since, |it: Option<&Claim>| {
                    it.map_or(pin.uid.is_empty(), |it| is_free(&it.meta, &pin.uid))
                });
        require(
            is_own,
            CONSENT,
            format_args!("claim {} was gone, another's, or to be kept", pin.name),
        )?;
    }
    let needs_approval = matches!(
        cluster.scenario.hook,
        Some((HookPoint::BeforeDrain | HookPoint::BeforeRemove, true))
    );
    require(
        !needs_approval || is_approved(operation, "check"),
        CONSENT,
        "its hook was not approved",
    )
}
