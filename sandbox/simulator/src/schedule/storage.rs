//! Ends some schedules with an incident that affects a kept PV.

use super::Simulation;
use crate::invariants::Violation;
use crate::model::{Incident, NAMES, StorageIncident};
use crate::reseat::Agent;
use reseat_api::{Action, Duration};
use reseat_core::world::views::Operation;

const STORAGE_INCIDENTS: [StorageIncident; 7] = [
    StorageIncident::Unbind,
    StorageIncident::UnbindWithWaitingClaim,
    StorageIncident::Borrow,
    StorageIncident::LoseUid,
    StorageIncident::ReplaceMachine,
    StorageIncident::ReplaceMachine,
    StorageIncident::RecreateNamespace,
];

const FOLLOW_UPS: [Incident; 4] = [
    Incident::Request(Action::Replace),
    Incident::Request(Action::Restore),
    Incident::Storage(StorageIncident::EndLoans),
    Incident::RestoreReadiness,
];

impl Simulation {
    pub(super) fn disturb_storage(&mut self) -> Result<(), Violation> {
        let replaced = (self.around.cluster.store.all::<Operation>())
            .find(|op| op.status.committed_at.is_some() && !op.status.claims.is_empty());
        let ordinal =
            replaced.and_then(|op| NAMES.pods.iter().position(|name| *name == op.spec.pod));
        let Some(ordinal) = ordinal.filter(|_| self.around.random.one_in(2)) else {
            return Ok(());
        };

        let (incident, seconds) = (
            self.around.random.pick(&STORAGE_INCIDENTS),
            self.around.random.pick(&[10, 10, 610]),
        );
        self.pass(Duration::seconds(seconds));
        self.run_for_a_while()?;
        if incident == StorageIncident::ReplaceMachine {
            // Replacing a machine takes time, and stops the agent on it.
            self.pass(Duration::seconds(10));
            self.agent = Agent::default();
        }
        self.perform(Incident::Storage(incident), ordinal);
        if self.around.random.one_in(4) {
            self.disturb_leader();
        }
        for _ in 0..2 {
            if !self.around.random.one_in(4) {
                self.run_for_a_while()?;
            }
            let follow_up = self.around.random.pick(&FOLLOW_UPS);
            self.perform(follow_up, ordinal);
        }
        self.run_for_a_while()
    }
}
