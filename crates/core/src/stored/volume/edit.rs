//! Writes to a PV.

use jiff::Timestamp;

use super::{Purpose, Reservation, own_policy, replaced};
use crate::world::views::{Operation, View, Volume};
use crate::world::{Binding, Decision, Effect, Verdict, VolumeEdit};
use reseat_api::keys;

const RESERVATIONS: [&str; 3] = [keys::RESERVED_BY, keys::COPY_FOR, keys::SPARE_FOR];
const WIPE_ORDER: [&str; 3] = [keys::WIPE_AT, keys::WIPE_CLAIM, keys::WIPE_ERROR];

/// One compare-and-swap on a PV. A later change to an annotation overrides an earlier one.
#[must_use]
pub struct Edit<'a> {
    volume: &'a Volume,
    edit: VolumeEdit,
}

impl<'a> Edit<'a> {
    pub fn of(volume: &'a Volume) -> Self {
        let edit = VolumeEdit::default();
        Self { volume, edit }
    }

    /// Sets an annotation, or with None removes it.
    pub fn put(mut self, key: &'static str, value: Option<impl ToString>) -> Self {
        self.edit.annotations.retain(|(other, _)| *other != key);
        if value.is_some() || self.volume.meta.annotations.has(key) {
            (self.edit.annotations).push((key, value.as_ref().map(ToString::to_string)));
        }
        self
    }

    pub fn set(self, key: &'static str, value: impl ToString) -> Self {
        self.put(key, Some(value))
    }

    pub fn remove(self, keys: &[&'static str]) -> Self {
        (keys.iter()).fold(self, |edit, key| edit.put(key, None::<&str>))
    }

    pub fn reclaim_policy(mut self, policy: &str) -> Self {
        self.edit.reclaim_policy = Some(policy.into());
        self
    }

    pub fn binding(mut self, binding: Binding) -> Self {
        self.edit.binding = binding;
        self
    }

    /// Replaces any other reservation.
    pub fn reserve(self, operation: &Operation, purpose: Purpose) -> Self {
        let uid = &operation.meta.uid;
        let value = match purpose {
            Purpose::Copy { staging } => format!("{uid}/{staging}"),
            Purpose::Spare | Purpose::Restore => uid.to_string(),
        };
        self.remove(&RESERVATIONS).set(purpose.key(), value)
    }

    pub fn end_reservation(self) -> Self {
        match Reservation::of(self.volume) {
            Some(reservation) => self.remove(&[reservation.purpose.key()]),
            None => self,
        }
    }

    /// Records that an operation deletes the PV's PVC, and removes what is outdated by that.
    pub fn replaced(self, at: Option<Timestamp>, operation: &str, claim_uid: &str) -> Self {
        self.put(keys::REPLACED_AT, at)
            .set(keys::REPLACED_BY, operation)
            .set(keys::REPLACED_CLAIM, claim_uid)
            .remove(&[keys::SUSPENDED_POLICY, keys::COPY_CONTENT])
            .remove(&RESERVATIONS)
    }

    /// Sets Retain until a time. With None the PV is not kept, and has its own reclaim policy.
    pub fn keep(self, until: Option<Timestamp>) -> Self {
        let own_policy = own_policy(self.volume);
        self.put(keys::KEEP_UNTIL, until)
            .put(keys::ORIGINAL_POLICY, until.map(|_| own_policy))
            .reclaim_policy(until.map_or(own_policy, |_| "Retain"))
    }

    /// Gives a kept PV its own reclaim policy back.
    pub fn end_keep(self) -> Self {
        match self.volume.meta.annotations.get(keys::ORIGINAL_POLICY) {
            Some(policy) => self.remove(&[keys::ORIGINAL_POLICY]).reclaim_policy(policy),
            None => self,
        }
    }

    /// Sets Retain on a PV that is not kept itself.
    pub fn suspend_policy(self, own_policy: &str) -> Self {
        self.set(keys::SUSPENDED_POLICY, own_policy)
            .reclaim_policy("Retain")
    }

    /// Makes it an ordinary PV again, with its own reclaim policy.
    pub fn reset(self) -> Self {
        self.remove(&[keys::CONTROLLER_ID])
            .remove(&replaced::KEYS)
            .remove(&[
                keys::REPLACED_FROM,
                keys::REPLACED_NAMESPACE,
                keys::REPLACED_REQUEST,
                keys::INVALIDATED_BY,
            ])
            .remove(&[
                keys::LENT_TO,
                keys::MACHINE,
                keys::NODE_GONE_AT,
                keys::WIPING,
            ])
            .remove_wipe_order()
            .end_keep()
    }

    /// Removes what has no meaning once reseat is uninstalled.
    pub fn uninstall(self) -> Self {
        self.remove(&[keys::CLAIM_NAMESPACE, keys::RELEASED_CLAIM, keys::DISK])
            .remove(&[keys::MACHINE, keys::WIPED, keys::NODE_GONE_AT])
            .remove_wipe_order()
    }

    /// Orders the agent to wipe the data of the PVC in the `claimRef`.
    pub fn order_wipe(self, due: Timestamp) -> Self {
        let pvc = self.volume.claim_uid();
        (self.remove_wipe_order().set(keys::WIPE_AT, due)).put(keys::WIPE_CLAIM, pvc)
    }

    pub fn withdraw_wipe_order(self, now: Timestamp) -> Self {
        self.set(keys::WIPE_AT, now).remove(&[keys::WIPE_CLAIM])
    }

    pub fn remove_wipe_order(self) -> Self {
        self.remove(&WIPE_ORDER)
    }

    pub fn is_empty(&self) -> bool {
        self.edit == VolumeEdit::default()
    }

    pub fn effect(self) -> Effect {
        Effect::EditVolume(self.volume.pin(), self.edit)
    }

    pub fn act(self) -> Decision {
        Decision::act(self.effect())
    }

    /// The write, with an Event on the PV.
    pub fn announce(self, verdict: Verdict) -> Decision {
        let notice = verdict.about(self.volume);
        Decision::announce(self.effect(), notice)
    }
}

/// What a write does to a PV, for plans and metrics.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Transition {
    Replace,
    ReserveKept,
    ReserveSpare,
    ReserveForSameClaim,
    OrderWipe,
}

impl Transition {
    pub fn of(edit: &VolumeEdit) -> Option<Self> {
        edit.annotations.iter().find_map(|(key, value)| match *key {
            _ if value.is_none() => None,
            keys::REPLACED_BY => Some(Self::Replace),
            keys::RESERVED_BY => Some(Self::ReserveKept),
            keys::SPARE_FOR => Some(Self::ReserveSpare),
            keys::RELEASED_CLAIM => Some(Self::ReserveForSameClaim),
            keys::WIPE_AT => Some(Self::OrderWipe),
            _ => None,
        })
    }
}
