//! What an operation records on a PV whose PVC it deletes.

use jiff::Timestamp;

use crate::world::World;
use crate::world::views::{ClaimRef, Namespace, Operation, Volume};
use reseat_api::{ReplacedReplica, ReplacedRequest, keys};

/// A PV with any of these annotations counts as replaced.
pub(super) const KEYS: [&str; 10] = [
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

pub struct Replaced<'a> {
    pub at: Timestamp,
    /// The operation's UID.
    pub by: &'a str,
    /// The UID of the deleted PVC.
    pub claim_uid: &'a str,
    /// The names of all PVCs that lost their PVs in that operation.
    pub together: Vec<&'a str>,
    pub keep: Keep,
    /// The operation of its [`Restore`](super::Purpose::Restore) reservation.
    pub reserved_by: Option<&'a str>,
    /// The `NAMESPACE/NAME` of the last PVC that borrowed the PV.
    pub lent_to: Option<&'a str>,
    /// The AfterReady hooks that no successor has passed, with commas between them.
    pub awaits_hooks: Option<&'a str>,
    /// The actions that made the data unusable, with commas between them.
    pub invalidated_by: Option<&'a str>,
    /// An invalid time counts as none. It is then written again, which only lengthens the keep.
    pub no_successor_since: Option<Timestamp>,
    volume: &'a Volume,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Keep {
    /// The PV was never kept, and there is no undo.
    Never,
    /// The PV has Retain until this time, and longer if it is still needed.
    Until(Timestamp),
    /// The PV was kept until this time, and has its own reclaim policy again.
    Ended(Timestamp),
}

impl Keep {
    /// None unless the PV is still kept.
    pub fn until(self) -> Option<Timestamp> {
        match self {
            Self::Until(time) => Some(time),
            Self::Never | Self::Ended(_) => None,
        }
    }
}

impl<'a> Replaced<'a> {
    pub(super) fn of(volume: &'a Volume) -> Result<Option<Self>, String> {
        let (meta, annotations) = (&volume.meta, &volume.meta.annotations);
        if !KEYS.iter().any(|key| annotations.has(key)) {
            return Ok(None);
        }
        let missing = |key| format!("annotation {key} is missing from a replaced volume");
        let required = |key| annotations.get(key).ok_or_else(|| missing(key));
        let policy = annotations.get(keys::ORIGINAL_POLICY);
        let keep = match (meta.time(keys::KEEP_UNTIL)?, policy) {
            (None, None) => Keep::Never,
            (Some(time), None) => Keep::Ended(time),
            (Some(time), Some("Retain" | "Delete" | "Recycle")) => Keep::Until(time),
            (None, Some(_)) => return Err(missing(keys::KEEP_UNTIL)),
            (Some(_), Some(policy)) => {
                let key = keys::ORIGINAL_POLICY;
                return Err(format!(
                    "annotation {key} is {policy:?}, which is no reclaim policy"
                ));
            }
        };
        let together = annotations.get(keys::REPLACED_TOGETHER).unwrap_or("");
        Ok(Some(Self {
            at: (meta.time(keys::REPLACED_AT)?).ok_or_else(|| missing(keys::REPLACED_AT))?,
            by: required(keys::REPLACED_BY)?,
            claim_uid: required(keys::REPLACED_CLAIM)?,
            together: together.split_terminator(',').collect(),
            keep,
            reserved_by: annotations.get(keys::RESERVED_BY),
            lent_to: annotations.get(keys::LENT_TO),
            awaits_hooks: annotations.get(keys::AWAITS_HOOKS),
            invalidated_by: annotations.get(keys::INVALIDATED_BY),
            no_successor_since: meta.time(keys::NO_SUCCESSOR_SINCE).ok().flatten(),
            volume,
        }))
    }

    /// The deleted PVC. Release 0.1.0 did not record its name, which is then taken from the `claimRef`
    /// or the operation. None if neither has it any more.
    pub fn claim(&self, world: &World) -> Option<ClaimRef> {
        let named =
            |namespace: &str, name: &str| ClaimRef::new(namespace, name, Some(self.claim_uid));
        let from = self.volume.meta.annotations.get(keys::REPLACED_FROM);
        if let Some((namespace, name)) = from.and_then(|from| from.split_once('/')) {
            return Some(named(namespace, name));
        }
        let by_ref = |uid: Option<&str>| {
            let pvc = self.volume.claim_ref.as_ref()?;
            let matches =
                pvc.uid.as_deref() == uid && (uid.is_some() || self.together.contains(&&*pvc.name));
            matches.then(|| named(&pvc.namespace, &pvc.name))
        };
        let by_operation = || {
            let operation = (world.all::<Operation>("")).find(|op| op.meta.uid == self.by)?;
            let pin = (operation.status.claims.iter()).find(|pin| pin.uid == self.claim_uid)?;
            Some(named(&operation.meta.namespace, &pin.name))
        };
        by_ref(Some(self.claim_uid))
            .or_else(by_operation)
            .or_else(|| by_ref(None))
    }

    /// Whether the PV was replaced in this namespace, and not in an earlier one of the same name.
    /// Release 0.1.0 did not record the UID, so the creation time decides.
    pub fn was_in(&self, namespace: &Namespace) -> bool {
        match self.volume.meta.annotations.get(keys::REPLACED_NAMESPACE) {
            Some(uid) => namespace.meta.uid == uid,
            None => namespace.meta.created <= self.at,
        }
    }

    /// None if the PV was replaced by release 0.2.0 or earlier.
    pub fn request(&self) -> Option<ReplacedRequest> {
        serde_json::from_str(self.volume.meta.annotations.get(keys::REPLACED_REQUEST)?).ok()
    }

    /// None if the PV was never kept, or was replaced by release 0.1.0.
    pub fn replica(&self) -> Option<ReplacedReplica> {
        serde_json::from_str(self.volume.meta.annotations.get(keys::REPLACED_REPLICA)?).ok()
    }
}
