//! Checks that a roll handles one replica at a time, and stops at the first failure.

use super::commit::Commit;
use super::{Checker, Violation, require};
use crate::model::Store;
use crate::story::Story;
use reseat_api::{Action, Phase};
use reseat_core::world::views::Operation;

const IN_TURN: &str = "a roll continues only after a replica has recovered";
const NAMED_CLAIMS: &str = "a roll deletes only the PVCs that it was asked to";

impl Checker {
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
        require(is_named, NAMED_CLAIMS, &operation.meta.name)?;
        // Replicas that are down are restored together.
        if spec.action == Action::Restore {
            story.note("commit: the undo of a roll", self.checked);
            return Ok(());
        }
        let last_state = |commit: &Commit| {
            let mut states = store
                .log
                .iter()
                .filter_map(|entry| entry.sides::<Operation>().1);
            states.rfind(|op| op.meta.uid == commit.operation)
        };
        let earlier = self.commits.iter().filter_map(last_state);
        for member in earlier.filter(|op| op.spec.roll == spec.roll) {
            story.note("commit: a later member of a roll", self.checked);
            let (phase, reason) = (member.phase(), &*member.status.reason);
            let is_skipped =
                !member.is_open() && ["NoSuccessorDue", "ClaimChanged"].contains(&reason);
            require(
                phase == Phase::Succeeded || is_skipped,
                IN_TURN,
                format_args!("{} is {phase:?} {reason}", member.meta.name),
            )?;
        }
        Ok(())
    }
}
