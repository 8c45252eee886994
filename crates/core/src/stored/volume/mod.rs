//! A PV's annotations as typed state. [`Volume::state`] decodes them, and [`Edit`] writes them.
//!
//! The state has three parts that change independently: whose data is on the PV, which operation
//! has reserved it, and how far its wipe is.

mod edit;
mod replaced;
mod wipe;

use jiff::Timestamp;

pub use edit::{Edit, Transition};
pub use replaced::{Keep, Replaced};
pub use wipe::{Receipt, Wipe, WipeOrder, begin_wipe, differs_only_in_progress, wipe_failed};

use crate::world::views::Volume;
use reseat_api::keys;

/// A time from an annotation, or a message that says why it is invalid.
pub type Time = Result<Timestamp, String>;

pub struct State<'a> {
    pub data: Data<'a>,
    pub reservation: Option<Reservation<'a>>,
    pub order: WipeOrder,
    pub wipe: Wipe,
    /// Why the agent's last attempt failed.
    pub wipe_error: Option<&'a str>,
    /// The receipt of the last wipe as JSON, whichever PVC that was for.
    pub last_receipt: Option<&'a str>,
    /// The machine that the data was written on.
    pub machine: Option<&'a str>,
    /// The folder or device that the agent has seen at the PV's path.
    pub disk: Option<&'a str>,
    pub node_gone_at: Option<Time>,
    /// The reclaim policy to restore on a PV that has Retain but is not kept itself.
    pub suspended_policy: Option<&'a str>,
    /// What an abandoned copy holds, if that is not just part of the data.
    pub copy_content: Option<Content>,
    /// In a `same-claim` class: the UID of the namespace that owns the data.
    pub claim_namespace: Option<&'a str>,
    /// In a `same-claim` class: the UID of the last PVC, while the PV waits for the next.
    pub released_claim: Option<&'a str>,
    /// The record of a `reseat rename` that has not finished, as JSON.
    pub rename: Option<&'a str>,
}

/// Whose data is on a PV.
pub enum Data<'a> {
    /// That of the PVC in its `claimRef`, if there is one.
    Current,
    /// That of a PVC that an operation has deleted.
    Replaced(Replaced<'a>),
    /// The same, but an annotation is missing or invalid. reseat leaves such a PV alone.
    Invalid(String),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Content {
    /// No mover has written to it.
    None,
    /// It had data before the move.
    Foreign,
    /// What could be read from a volume that had read errors.
    Rescued,
    /// All of the data, at the time when its move rolled back.
    Verified,
}

impl Content {
    const ALL: [Self; 4] = [Self::None, Self::Foreign, Self::Rescued, Self::Verified];

    pub fn as_str(self) -> &'static str {
        match self {
            Self::None => "none",
            Self::Foreign => "foreign",
            Self::Rescued => "rescued",
            Self::Verified => "verified",
        }
    }
}

/// An operation's hold on a PV. A PV has at most one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Reservation<'a> {
    /// The operation's UID.
    pub operation: &'a str,
    pub purpose: Purpose<'a>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Purpose<'a> {
    /// An empty PV for the replica's next PVC.
    Spare,
    /// The target of a move. `staging` is the UID of the PVC through which the mover writes.
    Copy { staging: &'a str },
    /// A kept PV that is put back, or that a move reads from.
    Restore,
}

impl Purpose<'_> {
    fn key(self) -> &'static str {
        match self {
            Self::Spare => keys::SPARE_FOR,
            Self::Copy { .. } => keys::COPY_FOR,
            Self::Restore => keys::RESERVED_BY,
        }
    }
}

impl<'a> Reservation<'a> {
    /// Earlier releases could leave an outdated one beside another. Each is then ended in turn.
    fn of(volume: &'a Volume) -> Option<Self> {
        let get = |key| volume.meta.annotations.get(key);
        let copy = get(keys::COPY_FOR).and_then(|uids| uids.split_once('/'));
        let (operation, purpose) = (get(keys::SPARE_FOR).map(|uid| (uid, Purpose::Spare)))
            .or(copy.map(|(uid, staging)| (uid, Purpose::Copy { staging })))
            .or(get(keys::RESERVED_BY).map(|uid| (uid, Purpose::Restore)))?;
        Some(Self { operation, purpose })
    }
}

impl Volume {
    pub fn state(&self) -> State<'_> {
        let get = |key| self.meta.annotations.get(key);
        State {
            data: match Replaced::of(self) {
                Ok(replaced) => replaced.map_or(Data::Current, Data::Replaced),
                Err(message) => Data::Invalid(message),
            },
            reservation: Reservation::of(self),
            order: WipeOrder::of(self),
            wipe: Wipe::of(self),
            wipe_error: get(keys::WIPE_ERROR),
            last_receipt: get(keys::WIPED),
            machine: get(keys::MACHINE),
            disk: get(keys::DISK),
            node_gone_at: self.meta.time(keys::NODE_GONE_AT).transpose(),
            suspended_policy: get(keys::SUSPENDED_POLICY),
            copy_content: (Content::ALL.into_iter())
                .find(|content| get(keys::COPY_CONTENT) == Some(content.as_str())),
            claim_namespace: get(keys::CLAIM_NAMESPACE),
            released_claim: get(keys::RELEASED_CLAIM),
            rename: get(keys::RENAME),
        }
    }

    /// None unless the state is [`Data::Replaced`].
    pub fn replaced(&self) -> Option<Replaced<'_>> {
        Replaced::of(self).ok()?
    }
}

// The following also answer for `Data::Invalid`, so that a typo in one annotation never makes a kept
// PV look like any other.

/// Whether the PV is kept for undo, with Retain in place of its own reclaim policy.
pub fn is_kept(volume: &Volume) -> bool {
    volume.meta.annotations.has(keys::ORIGINAL_POLICY)
}

/// The reclaim policy that the PV has, or gets back once reseat no longer needs Retain.
pub fn own_policy(volume: &Volume) -> &str {
    let get = |key| volume.meta.annotations.get(key);
    (get(keys::ORIGINAL_POLICY).or(get(keys::SUSPENDED_POLICY))).unwrap_or(&volume.reclaim_policy)
}

/// The UID of the operation that replaced the PV.
pub fn replaced_by(volume: &Volume) -> Option<&str> {
    volume.meta.annotations.get(keys::REPLACED_BY)
}

/// The UID of the PVC that this operation deleted.
pub fn replaced_claim(volume: &Volume) -> Option<&str> {
    volume.meta.annotations.get(keys::REPLACED_CLAIM)
}

pub fn replaced_at(volume: &Volume) -> Option<Timestamp> {
    volume.meta.time(keys::REPLACED_AT).ok()?
}

pub fn keep_until(volume: &Volume) -> Option<Timestamp> {
    volume.meta.time(keys::KEEP_UNTIL).ok()?
}

/// Whether the PV holds a replaced PVC's data, a copy, or the remains of an unfinished wipe.
pub fn is_dirty(volume: &Volume) -> bool {
    let State { data, wipe, .. } = volume.state();
    volume.meta.annotations.has(keys::COPY_FOR)
        || wipe == Wipe::Running
        || !matches!(data, Data::Current) && wipe != Wipe::Done
}

#[cfg(test)]
mod tests;
