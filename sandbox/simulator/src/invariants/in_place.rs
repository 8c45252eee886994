//! A replacement in place is the one case in which a volume is wiped while its claim exists.

use super::data::{Content, IN_USE};
use super::{Judge, Violation, require};
use crate::model::Store;
use crate::story::Story;
use reseat_api::{Phase, PinnedClaim};
use reseat_core::world::views::{Claim, Operation, Pod, PodPhase};

const TRUE_END: &str = "in place, Succeeded means wiped and RolledBack means untouched";

/// The pin by which an operation that has committed, and not turned back, has this volume wiped.
pub fn order_for<'a>(store: &'a Store, volume: &str) -> Option<&'a PinnedClaim> {
    let stands = |it: &&Operation| {
        it.spec.in_place && it.phase() == Phase::Removing && !it.status.rolled_back
    };
    let mut pins = store.all().filter(stands).flat_map(|it| &it.status.claims);
    pins.find(|pin| pin.volume.as_ref().is_some_and(|it| it.uid == volume))
}

pub fn check_unmounted(store: &Store, pin: &PinnedClaim) -> Result<(), Violation> {
    let claim = store
        .get::<Claim>(&pin.name)
        .filter(|it| it.meta.uid == pin.uid);
    let mounts =
        |pod: &Pod| pod.phase == PodPhase::Running && pod.claims.iter().any(|it| *it == pin.name);
    require(
        claim.is_none_or(|it| it.meta.deleting && !store.all().any(mounts)),
        IN_USE,
        format_args!("the volume of {} was wiped under its pod", pin.name),
    )
}

impl Judge {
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
        story.note(what, self.judged);
        let commit = self.commits.iter().find(|it| it.operation == new.meta.uid);
        let Some((since, pins)) =
            commit.map(|it| (it.revision, it.ever_pinned[..it.first_pins].to_vec()))
        else {
            return Ok(());
        };
        for volume in pins.iter().flat_map(|pin| &pin.volume) {
            let disk = self.disk(&volume.uid);
            let is_true =
                disk.content != Content::HalfWiped && (disk.erased_at >= since) == must_be_wiped;
            require(is_true, TRUE_END, &volume.name)?;
        }
        Ok(())
    }
}
