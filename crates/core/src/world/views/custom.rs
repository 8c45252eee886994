//! The views of what reseat itself stores: policies, operations and the instance's ConfigMap.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Meta, Owner, Pod};
use crate::world::Pairs;
use reseat_api::{
    Action, CopyStatus, Hook, HookStatus, OperationSpec, OperationStatus, Phase, PinnedClaim,
    PolicySpec, PolicyStatus, Reason, Slot,
};

#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct Policy {
    #[serde(rename = "metadata")]
    pub meta: Meta,
    pub spec: PolicySpec,
    #[serde(default)]
    pub status: PolicyStatus,
}

impl Policy {
    /// Whether it stands for the defaults, and is no object in the cluster.
    pub fn is_defaults(&self) -> bool {
        self.meta.name.is_empty()
    }

    pub fn selects(&self, labels: &Pairs) -> bool {
        self.spec.selects(|key| labels.get(key))
    }

    pub fn has_slot(&self, operation: &Operation) -> bool {
        let mut slots = self.status.slots.iter();
        slots.any(|slot| operation.meta.uid == slot.uid)
    }
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct Operation {
    #[serde(rename = "metadata")]
    pub meta: Meta,
    pub spec: OperationSpec,
    #[serde(default)]
    pub status: OperationStatus,
}

impl Operation {
    pub fn phase(&self) -> Phase {
        self.status.phase
    }

    pub fn is_open(&self) -> bool {
        self.phase().is_open()
    }

    pub fn slot(&self) -> Slot {
        Slot {
            operation: self.meta.name.to_string(),
            uid: self.meta.uid.to_string(),
            pod: self.spec.pod.clone(),
        }
    }

    /// The first pin of this name. A status that release 0.2.0 stored may have several.
    pub fn own_pin(&self, claim: &str) -> Option<&PinnedClaim> {
        self.status.claims.iter().find(|pin| pin.name == claim)
    }

    /// It has ended with its fence still set, and a person has to choose a volume.
    pub fn has_failed_hand_over(&self) -> bool {
        !self.is_open() && !self.status.fence.is_empty()
    }

    pub fn can_be_cancelled(&self) -> bool {
        let status = &self.status;
        let is_yet_to_wipe =
            self.spec.in_place && self.phase() == Phase::Removing && !status.wipe_begun;
        let is_moving = self.phase() == Phase::Removing && self.copy().is_some();
        self.phase().is_before_commit()
            || (is_moving || is_yet_to_wipe || status.denied) && !status.rolled_back
    }

    pub fn is_cancel_requested(&self) -> bool {
        self.spec.cancel || self.meta.deleting
    }

    pub fn waits_for(&self, reason: Reason) -> bool {
        self.is_open() && self.status.reason == reason.as_str()
    }

    /// Whether it waits for something that may not come by itself.
    pub fn is_blocked(&self) -> bool {
        self.is_open() && Reason::parse(&self.status.reason).is_some_and(Reason::is_warning)
    }

    pub fn ended_with(&self, reason: Reason) -> bool {
        !self.is_open() && self.status.reason == reason.as_str()
    }

    pub fn ended_with_old_volumes(&self) -> bool {
        !self.is_open() && (self.status.committed_at.is_none() || self.status.rolled_back)
    }

    /// It has ended because its subject changed, and not because the request itself failed.
    pub fn ended_because_subject_changed(&self) -> bool {
        !self.is_open()
            && Reason::parse(&self.status.reason).is_some_and(Reason::is_change_of_subject)
    }

    /// It waits for its turn in a roll.
    pub fn is_dormant(&self) -> bool {
        self.spec.roll.is_some()
            && self.phase() == Phase::Queued
            && self.waits_for(Reason::WaitingForTurn)
    }

    pub fn is_move(&self) -> bool {
        self.spec.action == Action::Move
    }

    /// A Move's record, once it has left the queue.
    pub fn copy(&self) -> Option<&CopyStatus> {
        self.status.copy.as_ref()
    }

    /// Whether its movers have work left.
    pub fn is_copying(&self) -> bool {
        self.is_open()
            && !self.status.rolled_back
            && self.copy().is_some()
            && !self.is_copy_verified()
    }

    pub fn is_copy_verified(&self) -> bool {
        self.copy().is_some_and(|copy| copy.digest.is_some())
    }

    /// The phase in which it waits while its pod serves.
    pub fn waiting_phase(&self) -> Phase {
        self.copy().map_or(Phase::Queued, |_| Phase::Copying)
    }

    /// Whether a slot is the next thing that it needs.
    pub fn is_in_line(&self) -> bool {
        self.phase().is_waiting() && (!self.is_move() || self.copy().is_some_and(|copy| copy.warm))
    }

    /// Whether an instance has pinned its objects.
    pub fn is_pinned(&self) -> bool {
        !self.status.policy.is_empty() || self.status.without_policy
    }

    /// Whether it runs with the defaults if no policy selects its pod. One that began under a policy does not.
    pub fn may_use_defaults(&self) -> bool {
        self.spec.is_allowed_without_policy()
            && self.spec.controller_id.is_some()
            && self.status.policy.is_empty()
    }

    /// Whether its pod had this owner, or another of the same kind and name.
    pub fn has_owner(&self, owner: Option<&Owner>) -> bool {
        (self.status.owner.as_ref().zip(owner))
            .is_some_and(|(pinned, owner)| owner.kind == pinned.kind && owner.name == pinned.name)
    }

    /// Whether this very pod is the one that it removes: the pinned one, or a later pod on a deleted PVC.
    pub fn acts_on(&self, pod: &Pod) -> bool {
        let uid = &*pod.meta.uid;
        self.spec.pod_uid == uid || self.status.squatter_uid.as_deref() == Some(uid)
    }

    /// The hook that holds the operation, if a person may have to help it.
    pub fn awaited_hook(&self) -> Option<&HookStatus> {
        use Reason::{ApprovalNeeded, HookBeforeStart, HookFailed, HookOutcomeUnknown};
        let reasons = [
            ApprovalNeeded,
            HookFailed,
            HookBeforeStart,
            HookOutcomeUnknown,
        ];
        let mut hooks = self.status.hooks.iter();
        match self.is_open() {
            true => (hooks.next_back()).filter(|hook| {
                hook.is_stuck() && reasons.into_iter().any(|reason| self.waits_for(reason))
            }),
            false => hooks.find(|hook| hook.is_owed() && hook.is_stuck()),
        }
    }

    pub fn hook(&self, name: &str) -> Option<&HookStatus> {
        self.status.hooks.iter().find(|hook| hook.name == name)
    }

    /// After its end an action may still be running, and its OnCancel hooks are yet to come.
    pub fn has_work_left(&self) -> bool {
        self.is_open() || self.status.hooks.iter().any(HookStatus::is_owed)
    }

    /// Whether an action may have taken its replica out of the application, which Ready need not show.
    pub fn has_acted(&self) -> bool {
        self.status.hooks.iter().any(HookStatus::has_acted)
    }

    /// What it does, as hooks see it: under `on-delete`, a Delete replaces claims.
    pub fn action(&self) -> Action {
        match self.spec.action {
            Action::Delete if !self.status.claims.is_empty() => Action::Replace,
            action => action,
        }
    }

    /// Whether the hook applies to it, and no person has waived it.
    pub fn is_subject_to(&self, hook: &Hook) -> bool {
        hook.applies_to(self.action()) && !hook.is_approved(&self.spec)
    }

    /// Whether approving the budget would lift the wait.
    pub fn awaits_budget(&self) -> bool {
        let reasons = [
            Reason::BudgetExceeded,
            Reason::AutomationHalted,
            Reason::GrowthHalted,
            Reason::PeersDown,
        ];
        reasons.into_iter().any(|reason| self.waits_for(reason))
    }

    /// The name of the pod that now stands for its replica, or of its claim if it has no replica.
    pub fn replica(&self) -> &str {
        match (&self.status.successor, self.spec.claims.first()) {
            (Some(successor), _) => &successor.name,
            (None, Some(claim)) if self.spec.pod.is_empty() => claim,
            (None, _) => &self.spec.pod,
        }
    }
}

/// What one instance remembers across restarts, in a ConfigMap of its own namespace.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(try_from = "Wire")]
pub struct Instance {
    pub meta: Meta,
    pub paused: bool,
    /// The automatic replacements and the growth that began in the last hour.
    pub ledger: Vec<LedgerEntry>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LedgerEntry {
    /// The operation's UID.
    pub uid: String,
    pub at: Timestamp,
    /// Growth has a limit of its own.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub growth: bool,
}

impl Instance {
    pub const PAUSED: &str = "paused";
    pub const LEDGER: &str = "automatic";
}

#[derive(Deserialize)]
struct Wire {
    metadata: Meta,
    #[serde(default)]
    data: Pairs,
}

impl TryFrom<Wire> for Instance {
    type Error = serde_json::Error;

    fn try_from(Wire { metadata, data }: Wire) -> Result<Self, Self::Error> {
        Ok(Self {
            meta: metadata,
            paused: data.get(Self::PAUSED).is_some_and(|value| value != "false"),
            ledger: serde_json::from_str(data.get(Self::LEDGER).unwrap_or("[]"))?,
        })
    }
}
