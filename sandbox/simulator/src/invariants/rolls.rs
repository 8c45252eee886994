//! A roll takes one replica at a time, once, and stops at the first that fails.

use super::commit::Commit;
use super::{Judge, Violation, require};
use crate::model::Store;
use crate::story::Story;
use reseat_api::{Action, Phase};
use reseat_core::world::views::Operation;

const IN_TURN: &str = "a roll goes on only after a replica has recovered";
const ITS_OWN: &str = "a roll deletes only the claims that it was asked to";

impl Judge {
    pub(super) fn check_roll_commit(
        &self,
        store: &Store,
        operation: &Operation,
        story: &mut Story,
    ) -> Result<(), Violation> {
        let spec = &operation.spec;
        if spec.roll.is_none() {
            return Ok(());
        }
        let mut pins = operation.status.claims.iter();
        let is_named = pins.all(|pin| pin.uid.is_empty() || spec.claim_uids.contains(&pin.uid));
        require(is_named, ITS_OWN, &operation.meta.name)?;
        // Replicas that are down are restored together.
        if spec.action == Action::Restore {
            story.note("commit: the undo of a roll", self.judged);
            return Ok(());
        }
        let as_last_seen = |commit: &Commit| {
            let mut states = store.log.iter().filter_map(|it| it.sides::<Operation>().1);
            states.rfind(|it| it.meta.uid == commit.operation)
        };
        let earlier = self.commits.iter().filter_map(as_last_seen);
        for member in earlier.filter(|it| it.spec.roll == spec.roll) {
            story.note("commit: a later member of a roll", self.judged);
            let (phase, reason) = (member.phase(), &*member.status.reason);
            let is_passed_over =
                !member.is_open() && ["NoSuccessorDue", "ClaimChanged"].contains(&reason);
            require(
                phase == Phase::Succeeded || is_passed_over,
                IN_TURN,
                format_args!("{} is {phase:?} {reason}", member.meta.name),
            )?;
        }
        Ok(())
    }
}
