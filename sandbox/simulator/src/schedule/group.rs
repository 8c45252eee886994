//! Changes the StatefulSet, the policy or a peer while an operation runs.

use super::Simulation;
use crate::invariants::Violation;
use crate::model::{GroupIncident, Incident};

/// Incidents that may be reverted a moment later.
const GROUP_INCIDENTS: [Incident; 10] = [
    Incident::Group(GroupIncident::OrphanPods),
    Incident::Group(GroupIncident::OrphanPods),
    Incident::Group(GroupIncident::RecreateSet),
    Incident::Group(GroupIncident::RecreatePolicy),
    Incident::Group(GroupIncident::Quarantine),
    Incident::Group(GroupIncident::HoldAndFailPeer),
    Incident::Group(GroupIncident::FailPeer),
    Incident::Group(GroupIncident::DeletePeerClaim),
    Incident::DeletePolicy,
    Incident::ScaleDown,
];

impl Simulation {
    pub(super) fn disturb_group(&mut self, target: usize) -> Result<(), Violation> {
        if !self.around.random.one_in(4) {
            self.run_for_a_while()?;
        }
        let (random, replicas) = (
            &mut self.around.random,
            self.around.cluster.scenario.replicas,
        );
        let (incident, any_replica) = (random.pick(&GROUP_INCIDENTS), random.below(replicas));
        let ordinal = random.pick(&[target, any_replica]);
        self.perform(incident, ordinal);
        if self.around.random.one_in(2) {
            self.run_for_a_while()?;
            self.perform(Incident::Group(GroupIncident::Revert), ordinal);
        }
        Ok(())
    }
}
