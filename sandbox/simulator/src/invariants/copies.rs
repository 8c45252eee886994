//! Checks what becomes of the PV that a move gets for its copy.

use super::{Checker, Violation, require};
use crate::model::{Author, Cluster, Entry};
use crate::story::Story;
use reseat_api::keys;
use reseat_core::world::views::{Operation, Volume};

const RETAINED: &str = "a PV has Retain while it is reserved as a copy";
const LEFT_ALONE: &str = "a PV that was found not empty is left alone";

/// Whether this change frees a static PV that only a staging PVC had, and that no receiver wrote to.
pub fn is_unwritten_spare(cluster: &Cluster, old: &Volume, new: &Volume) -> bool {
    let is_unwritten = |uid| !cluster.store.movers.written.contains(uid);
    !cluster.scenario.provisioned
        && new.claim_ref.is_none()
        && old.claim_ref.as_ref().is_some_and(|pvc| {
            pvc.name.starts_with("reseat-staging-") && pvc.uid.as_ref().is_some_and(is_unwritten)
        })
}

impl Checker {
    pub(super) fn check_copies(
        &mut self,
        entry: &Entry,
        story: &mut Story,
    ) -> Result<(), Violation> {
        let is_not_empty = |op: &Operation| op.copy().is_some_and(|copy| copy.not_empty);
        if let (Some(old), Some(new)) = entry.sides::<Operation>()
            && is_not_empty(new)
            && !is_not_empty(old)
        {
            story.note("new PV found not empty", self.checked);
            let copies = new.status.claims.iter().flat_map(|pin| &pin.copy);
            self.found_not_empty.extend(copies.map(|pv| pv.uid.clone()));
        }
        let (Some(old), new) = entry.sides::<Volume>() else {
            return Ok(());
        };
        require(
            new.is_none_or(|pv| pv.is_retained() || !pv.meta.annotations.has(keys::COPY_FOR)),
            RETAINED,
            &entry.name,
        )?;
        let is_left_alone = |pv: &Volume| {
            pv.is_retained()
                && pv.claim_ref == old.claim_ref
                && !pv.meta.annotations.has(keys::WIPE_CLAIM)
        };
        require(
            !matches!(entry.author, Author::Reseat(_))
                || !self.found_not_empty.iter().any(|uid| old.meta.uid == *uid)
                || new.is_some_and(is_left_alone),
            LEFT_ALONE,
            &entry.name,
        )
    }
}
