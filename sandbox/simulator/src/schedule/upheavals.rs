//! The start of some storms: what describes the replica changes under its operation.

use super::Simulation;
use crate::invariants::Violation;
use crate::model::{Incident, Upheaval};

/// What may be taken back a moment later.
const UPHEAVALS: [Incident; 9] = [
    Incident::Upheave(Upheaval::OrphanPods),
    Incident::Upheave(Upheaval::OrphanPods),
    Incident::Upheave(Upheaval::RecreateSet),
    Incident::Upheave(Upheaval::RecreatePolicy),
    Incident::Upheave(Upheaval::Quarantine),
    Incident::Upheave(Upheaval::HoldAndFailPeer),
    Incident::Upheave(Upheaval::FailPeer),
    Incident::DeletePolicy,
    Incident::ScaleDown,
];

impl Simulation {
    pub(super) fn upheave(&mut self, focus: usize) -> Result<(), Violation> {
        if !self.around.random.one_in(4) {
            self.run_for_a_while()?;
        }
        let (random, replicas) = (
            &mut self.around.random,
            self.around.cluster.scenario.replicas,
        );
        let (upheaval, anyone) = (random.pick(&UPHEAVALS), random.below(replicas));
        let ordinal = random.pick(&[focus, anyone]);
        self.perform(upheaval, ordinal);
        if self.around.random.one_in(2) {
            self.run_for_a_while()?;
            self.perform(Incident::Upheave(Upheaval::TakeBack), ordinal);
        }
        Ok(())
    }
}
