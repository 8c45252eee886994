//! The annotations of a replaced or wiped volume, and the edits that set and clear them.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{machine, sharing};
use crate::world::views::{ClaimRef, Namespace, Operation, View, Volume};
use crate::world::{Binding, Edits, Effect, VolumeEdit, World};
use reseat_api::keys;

const REPLACEMENT: [&str; 11] = [
    keys::CONTROLLER_ID,
    keys::REPLACED_AT,
    keys::REPLACED_BY,
    keys::REPLACED_CLAIM,
    keys::REPLACED_TOGETHER,
    keys::KEEP_UNTIL,
    keys::ORIGINAL_POLICY,
    keys::RESERVED_BY,
    keys::REPLACED_REPLICA,
    keys::AWAITS_HOOKS,
    keys::NO_SUCCESSOR_SINCE,
];
/// Marks that say nothing by themselves, and that a volume may lack.
const DETAILS: [&str; 7] = [
    keys::INVALIDATED_BY,
    keys::REPLACED_FROM,
    keys::REPLACED_NAMESPACE,
    keys::LENT_TO,
    keys::MACHINE,
    keys::NODE_GONE_AT,
    keys::WIPING,
];
pub(super) const WIPE_ORDER: [&str; 3] = [keys::WIPE_AT, keys::WIPE_CLAIM, keys::WIPE_ERROR];

/// What an operation wrote on the volume it displaced.
pub struct Marks<'a> {
    pub replaced_at: Timestamp,
    /// The operation's UID.
    pub replaced_by: &'a str,
    /// The UID of the claim that was deleted.
    pub claim_uid: &'a str,
    /// That claim's namespace and name. Release 0.1.0 left them to the `claimRef`.
    pub from: Option<(&'a str, &'a str)>,
    /// The claims that lost their volumes in that operation.
    pub together: Vec<&'a str>,
    /// None: it was never kept, and there is no undo.
    pub keep_until: Option<Timestamp>,
    /// The UID of the Restore that is putting it back.
    pub reserved_by: Option<&'a str>,
}

impl<'a> Marks<'a> {
    /// None if the volume was never replaced; an error if its marks are incomplete or garbled.
    pub fn of(volume: &'a Volume) -> Result<Option<Self>, String> {
        let (meta, annotations) = (&volume.meta, &volume.meta.annotations);
        if !REPLACEMENT[1..].iter().any(|key| annotations.has(key)) {
            return Ok(None);
        }
        let missing = |key| format!("annotation {key} is missing from a replaced volume");
        let required = |key| annotations.get(key).ok_or_else(|| missing(key));
        let keep_until = meta.time(keys::KEEP_UNTIL)?;
        if let Some(policy) = annotations.get(keys::ORIGINAL_POLICY) {
            keep_until.ok_or_else(|| missing(keys::KEEP_UNTIL))?;
            if !["Retain", "Delete", "Recycle"].contains(&policy) {
                let key = keys::ORIGINAL_POLICY;
                return Err(format!(
                    "annotation {key} is {policy:?}, which is no reclaim policy"
                ));
            }
        }
        let together = annotations.get(keys::REPLACED_TOGETHER).unwrap_or("");
        Ok(Some(Self {
            replaced_at: (meta.time(keys::REPLACED_AT)?)
                .ok_or_else(|| missing(keys::REPLACED_AT))?,
            replaced_by: required(keys::REPLACED_BY)?,
            claim_uid: required(keys::REPLACED_CLAIM)?,
            from: (annotations.get(keys::REPLACED_FROM)).and_then(|it| it.split_once('/')),
            together: together.split_terminator(',').collect(),
            keep_until,
            reserved_by: annotations.get(keys::RESERVED_BY),
        }))
    }
}

/// Whether the volume is being held for undo, with its own reclaim policy set aside.
pub fn is_kept(volume: &Volume) -> bool {
    volume.meta.annotations.has(keys::ORIGINAL_POLICY)
}

/// The reclaim policy that it has, or gets back once reseat no longer needs Retain.
pub fn own_policy(volume: &Volume) -> &str {
    let set_aside = [keys::ORIGINAL_POLICY, keys::SUSPENDED_POLICY].into_iter();
    let mut set_aside = set_aside.filter_map(|key| volume.meta.annotations.get(key));
    set_aside.next().unwrap_or(&volume.reclaim_policy)
}

/// Whether it is marked as holding a replaced claim's data, a copy, or what a wipe has left of any.
pub(super) fn is_dirty(volume: &Volume) -> bool {
    let is_replaced = !matches!(Marks::of(volume), Ok(None));
    volume.meta.annotations.has(keys::COPY_FOR)
        || is_being_wiped(volume)
        || is_replaced && Receipt::of(volume).is_none()
}

/// Proof of a finished wipe. It counts only for this volume and the claim that it last served.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Receipt {
    #[serde(rename = "volumeUID")]
    pub volume_uid: String,
    #[serde(rename = "claimUID")]
    pub claim_uid: String,
    pub at: Timestamp,
    pub files: u64,
    pub bytes: u64,
    /// The folder or device that was wiped. Releases up to 0.2.0 did not check which it was.
    #[serde(default)]
    pub disk: Option<String>,
}

impl Receipt {
    /// An unchecked folder in which nothing was found may have been a bare mount point.
    pub fn of(volume: &Volume) -> Option<Self> {
        Self::written_on(volume)
            .filter(|receipt| receipt.disk.is_some() || receipt.files > 0 || receipt.bytes > 0)
    }

    fn written_on(volume: &Volume) -> Option<Self> {
        let receipt: Self = serde_json::from_str(volume.meta.annotations.get(keys::WIPED)?).ok()?;
        let counts = volume.meta.uid == receipt.volume_uid
            && volume.claim_uid() == Some(&receipt.claim_uid)
            && !volume.meta.annotations.has(keys::WIPING);
        counts.then_some(receipt)
    }
}

/// A mark left from an earlier claim, by a wipe that someone cut short, does not count.
pub(super) fn is_being_wiped(volume: &Volume) -> bool {
    let mark = volume.meta.annotations.get(keys::WIPING);
    mark.is_some() && mark == volume.claim_uid()
}

pub fn has_wipe_begun(volume: &Volume) -> bool {
    is_being_wiped(volume) || Receipt::written_on(volume).is_some()
}

/// Marks a volume as displaced by `operation` and, if that keeps volumes, sets Retain.
pub fn mark_replaced(
    world: &World,
    volume: &Volume,
    operation: &Operation,
    claim_uid: &str,
) -> Effect {
    let (status, own_policy) = (&operation.status, own_policy(volume));
    // Even with no keep time, storage must not be deleted under another volume or the successor's.
    let is_held = || {
        sharing::check_alone(world, volume).is_err() || sharing::may_be_given_again(world, volume)
    };
    let keep_until = (status.keep_until).or_else(|| status.committed_at.filter(|_| is_held()));
    let from = (volume.claim_ref.as_ref()).map(|it| format!("{}/{}", it.namespace, it.name));
    let namespace = world.get::<Namespace>("", &operation.meta.namespace);
    let bound = status.claims.iter().filter(|claim| claim.volume.is_some());
    let together: Vec<&str> = bound.map(|claim| &*claim.name).collect();
    let mut annotations = vec![
        (keys::CONTROLLER_ID, Some(status.controller_id.clone())),
        (
            keys::REPLACED_AT,
            status.committed_at.map(|at| at.to_string()),
        ),
        (keys::REPLACED_BY, Some(operation.meta.uid.to_string())),
        (keys::REPLACED_CLAIM, Some(claim_uid.into())),
        (keys::REPLACED_TOGETHER, Some(together.join(","))),
        (keys::REPLACED_FROM, from),
        (
            keys::REPLACED_NAMESPACE,
            namespace.map(|it| it.meta.uid.to_string()),
        ),
        (keys::KEEP_UNTIL, keep_until.map(|at| at.to_string())),
        (keys::ORIGINAL_POLICY, keep_until.map(|_| own_policy.into())),
    ];
    let outdated = [
        keys::RESERVED_BY,
        keys::NODE_GONE_AT,
        keys::LENT_TO,
        keys::SUSPENDED_POLICY,
        keys::COPY_FOR,
        keys::SPARE_FOR,
    ];
    annotations.extend(removing(volume, &outdated));
    annotations.extend(machine::record(world, volume));
    annotations.extend(removing(volume, &WIPE_ORDER));
    annotations.extend(super::successor::marks(operation));
    let policy = keep_until.map_or(own_policy, |_| "Retain");
    let edit = VolumeEdit {
        annotations,
        reclaim_policy: Some(policy.into()),
        binding: Binding::Unchanged,
    };
    Effect::EditVolume(volume.pin(), edit)
}

/// Sets a kept volume aside for the next claim of its old name, and calls off a wipe that has not begun.
pub fn reserve(volume: &Volume, restore: &Operation, binding: Binding) -> Effect {
    let mut annotations = removing(volume, &WIPE_ORDER);
    annotations.push((keys::RESERVED_BY, Some(restore.meta.uid.to_string())));
    let edit = VolumeEdit {
        annotations,
        reclaim_policy: None,
        binding,
    };
    Effect::EditVolume(volume.pin(), edit)
}

/// The UID of the operation that has reserved it for any PVC of the name in its `claimRef`.
pub fn reserved_by_name(volume: &Volume) -> Option<&str> {
    let annotations = &volume.meta.annotations;
    let operation = (annotations.get(keys::RESERVED_BY)).or(annotations.get(keys::SPARE_FOR));
    operation.filter(|_| volume.claim_ref.is_some() && volume.claim_uid().is_none())
}

/// Ends a reservation: only this claim, or none if it is gone, can have the volume.
pub fn lock_to(volume: &Volume, claim: ClaimRef) -> Effect {
    let edit = VolumeEdit {
        annotations: removing(volume, &[keys::RESERVED_BY]),
        reclaim_policy: None,
        binding: Binding::Lock(claim),
    };
    Effect::EditVolume(volume.pin(), edit)
}

pub(super) fn unmark(volume: &Volume, binding: Binding) -> Effect {
    Effect::EditVolume(volume.pin(), unmarked(volume, binding))
}

/// Makes it an ordinary volume again: its own reclaim policy, and no mark of a replacement or an order.
pub(super) fn unmarked(volume: &Volume, binding: Binding) -> VolumeEdit {
    let marks = [&REPLACEMENT[..], &WIPE_ORDER, &DETAILS].concat();
    VolumeEdit {
        annotations: removing(volume, &marks),
        reclaim_policy: (volume.meta.annotations.get(keys::ORIGINAL_POLICY)).map(Into::into),
        binding,
    }
}

/// Has the agent wipe what the volume's present claim has left.
pub(super) fn order_wipe(
    volume: &Volume,
    at: Timestamp,
    machine: impl IntoIterator<Item = (&'static str, Option<String>)>,
) -> Effect {
    let order = [
        (keys::WIPE_AT, Some(at.to_string())),
        (keys::WIPE_CLAIM, volume.claim_uid().map(Into::into)),
        (keys::WIPE_ERROR, None),
    ];
    annotate(volume, order.into_iter().chain(machine).collect())
}

pub(super) fn annotate(volume: &Volume, annotations: Edits) -> Effect {
    let edit = VolumeEdit {
        annotations,
        ..VolumeEdit::default()
    };
    Effect::EditVolume(volume.pin(), edit)
}

pub(super) fn removing(volume: &Volume, keys: &[&'static str]) -> Edits {
    let present = keys.iter().filter(|key| volume.meta.annotations.has(key));
    present.map(|key| (*key, None)).collect()
}
