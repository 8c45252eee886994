//! Schedules in which a move's successor cannot start, and incidents interfere with the rollback.

use super::Simulation;
use super::moves::{COMMITTED, RECOVERING, VERIFIED};
use crate::invariants::{Violation, check_overdue_moves_roll_back};
use crate::model::{HandOverIncident, Incident, MAX_MOVE_PAUSE, MoverIncident, SNAPSHOT};
use reseat_api::{Action, Duration};
use reseat_core::world::Kind;
use reseat_core::world::views::Operation;

const NO_NODE: [Incident; 2] = [
    Incident::Mover(MoverIncident::CordonTargetNode),
    Incident::Mover(MoverIncident::FillTargetNode),
];

const INTERFERENCES: [Incident; 10] = [
    Incident::RepairNodes,
    Incident::RepairNodes,
    Incident::RepairNodes,
    Incident::DeletePod,
    Incident::DeletePod,
    Incident::DeleteClaimsAndPod,
    Incident::HandOver(HandOverIncident::AddFinalizer(SNAPSHOT)),
    Incident::HandOver(HandOverIncident::RemoveFinalizers),
    Incident::Request(Action::Replace),
    Incident::Request(Action::Restore),
];

impl Simulation {
    pub(super) fn run_past_the_deadline(&mut self, target: usize) -> Result<(), Violation> {
        let no_node = self.around.random.pick(&NO_NODE);
        match self.around.random.below(6) {
            0 => {
                self.run_to_stage(COMMITTED)?;
                self.perform(
                    Incident::HandOver(HandOverIncident::AddFinalizer(SNAPSHOT)),
                    target,
                );
            }
            1 => {
                self.run_until_a_successor_writes()?;
                self.perform(no_node, target);
                self.perform(Incident::DeletePod, target);
            }
            _ => {
                self.run_to_stage(VERIFIED)?;
                self.perform(no_node, target);
            }
        }
        if !self.around.random.one_in(4) {
            self.run_to_stage(RECOVERING)?;
        }
        if self.around.random.one_in(4) {
            self.interfere(target)?;
        }
        self.run_for_a_while()?;
        self.pass(MAX_MOVE_PAUSE);
        if self.around.random.one_in(2) {
            self.run_until_one(|op| op.status.rolled_back)?;
        }
        for _ in 0..self.around.random.below(4) {
            self.interfere(target)?;
        }
        self.run_for_a_while()
    }

    /// The leader may not notice it.
    fn run_until_a_successor_writes(&mut self) -> Result<(), Violation> {
        self.run_to_stage(VERIFIED)?;
        if self.around.random.one_in(2) {
            let kind = self.around.random.pick(&[Kind::Pod, Kind::Claim]);
            self.leaders[0].stall_watch(kind, self.around.step + 1000);
        }
        let mounts = self.around.cluster.store.disks.mounts.len();
        for _ in 0..600 {
            if self.around.cluster.store.disks.mounts.len() > mounts {
                break;
            }
            if !self.step()? {
                self.around.step += 25;
            }
        }
        Ok(())
    }

    fn interfere(&mut self, target: usize) -> Result<(), Violation> {
        let longest = self.around.random.pick(&[10, 40, 120]);
        for _ in 0..self.around.random.below(longest) {
            self.step()?;
        }
        let incident = self.around.random.pick(&INTERFERENCES);
        match self.around.random.below(6) {
            0 => self.disturb_move(target)?,
            1 => self.disturb_leader(),
            _ => self.perform(incident, target),
        }
        Ok(())
    }

    /// Before the cluster is repaired, a committed move may have to wait until its deadline.
    pub(super) fn check_deadlines(&mut self) -> Result<(), Violation> {
        let is_pausing = |op: &Operation| {
            op.is_open() && op.copy().is_some_and(|copy| copy.stopped_at.is_some())
        };
        if self.around.cluster.store.all().any(is_pausing) && self.around.random.one_in(2) {
            self.wait(MAX_MOVE_PAUSE)?;
            self.wait(Duration::seconds(10))?;
        }
        check_overdue_moves_roll_back(&self.around.cluster, self.leaders[0].leading_since())
    }
}
