//! Checks in-place replacement, the only case in which a PV is wiped while its PVC exists.

use super::data::{Content, IN_USE};
use super::{Checker, Violation, require};
use crate::model::Store;
use crate::story::Story;
use reseat_api::{Phase, PinnedClaim};
use reseat_core::world::views::{Claim, Operation, Pod, PodPhase};

const IN_PLACE_RESULT: &str = "in place, Succeeded means wiped and RolledBack means untouched";

/// The PVC for which a committed in-place replacement is wiping this PV. None after a rollback.
pub fn wiped_for<'a>(store: &'a Store, volume: &str) -> Option<&'a PinnedClaim> {
    let is_wiping = |op: &&Operation| {
        op.spec.in_place && op.phase() == Phase::Removing && !op.status.rolled_back
    };
    let mut pins = store
        .all()
        .filter(is_wiping)
        .flat_map(|op| &op.status.claims);
    pins.find(|pin| pin.volume.as_ref().is_some_and(|pv| pv.uid == volume))
}

pub fn check_unmounted(store: &Store, pin: &PinnedClaim) -> Result<(), Violation> {
    let claim = store
        .get::<Claim>(&pin.name)
        .filter(|pvc| pvc.meta.uid == pin.uid);
    let mounts = |pod: &Pod| {
        pod.phase == PodPhase::Running && pod.claims.iter().any(|name| *name == pin.name)
    };
    require(
        claim.is_none_or(|pvc| pvc.meta.deleting && !store.all().any(mounts)),
        IN_USE,
        format_args!("the PV of {} was wiped while its pod was running", pin.name),
    )
}

impl Checker {
    pub(super) fn check_end_in_place(
        &mut self,
        old: &Operation,
        new: &Operation,
        story: &mut Story,
    ) -> Result<(), Violation> {
        let (must_be_wiped, what) = match new.phase() {
            _ if !new.spec.in_place || !old.is_open() => return Ok(()),
            Phase::Succeeded => (true, "succeeded: in place"),
            Phase::Cancelled if new.status.reason == "RolledBack" => {
                (false, "rolled back: in place")
            }
            _ => return Ok(()),
        };
        story.note(what, self.checked);
        let commit = self
            .commits
            .iter()
            .find(|commit| commit.operation == new.meta.uid);
        let Some((since, pins)) = commit.map(|commit| {
            (
                commit.revision,
                commit.ever_pinned[..commit.first_pins].to_vec(),
            )
        }) else {
            return Ok(());
        };
        for volume in pins.iter().flat_map(|pin| &pin.volume) {
            let disk = self.disk(&volume.uid);
            let matches_phase =
                disk.content != Content::HalfWiped && (disk.erased_at >= since) == must_be_wiped;
            require(matches_phase, IN_PLACE_RESULT, &volume.name)?;
        }
        Ok(())
    }
}
