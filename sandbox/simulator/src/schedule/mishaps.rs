//! The end of some storms: a volume has been replaced, and something happens to it or around it.

use super::Simulation;
use crate::invariants::Violation;
use crate::model::{Incident, Mishap, NAMES};
use crate::reseat::Agent;
use reseat_api::{Action, Duration};
use reseat_core::world::views::Operation;

const MISHAPS: [Mishap; 7] = [
    Mishap::Unbind,
    Mishap::UnbindBeforeStranger,
    Mishap::Borrow,
    Mishap::LoseUid,
    Mishap::ReplaceMachine,
    Mishap::ReplaceMachine,
    Mishap::RecreateNamespace,
];

const SEQUELS: [Incident; 4] = [
    Incident::Ask(Action::Replace),
    Incident::Ask(Action::Restore),
    Incident::Suffer(Mishap::GiveBack),
    Incident::Cure,
];

impl Simulation {
    pub(super) fn mistreat_storage(&mut self) -> Result<(), Violation> {
        let replaced = (self.around.cluster.store.all::<Operation>())
            .find(|it| it.status.committed_at.is_some() && !it.status.claims.is_empty());
        let ordinal = replaced.and_then(|op| NAMES.pods.iter().position(|it| *it == op.spec.pod));
        let Some(ordinal) = ordinal.filter(|_| self.around.random.one_in(2)) else {
            return Ok(());
        };

        let (mishap, seconds) = (
            self.around.random.pick(&MISHAPS),
            self.around.random.pick(&[10, 10, 610]),
        );
        self.pass(Duration::seconds(seconds));
        self.run_for_a_while()?;
        if mishap == Mishap::ReplaceMachine {
            // That takes a while, and no attempt to wipe outlives its machine.
            self.pass(Duration::seconds(10));
            self.agent = Agent::default();
        }
        self.perform(Incident::Suffer(mishap), ordinal);
        if self.around.random.one_in(4) {
            self.upset_leader();
        }
        for _ in 0..2 {
            if !self.around.random.one_in(4) {
                self.run_for_a_while()?;
            }
            let sequel = self.around.random.pick(&SEQUELS);
            self.perform(sequel, ordinal);
        }
        self.run_for_a_while()
    }
}
