//! Schedules in which a replica with earlier replacements gets a hand-over, and incidents interfere.

use super::{DISTURBANCES, MAX_STEPS, Simulation};
use crate::invariants::Violation;
use crate::model::{Denial, Flags, GroupIncident, HandOverIncident, Incident};
use reseat_api::{Action, Duration, Phase};
use reseat_core::world::views::Operation;

const CHANGES: [HandOverIncident; 3] = [
    HandOverIncident::GrowTemplate,
    HandOverIncident::ChangeTemplateClass,
    HandOverIncident::ExpandClaim,
];

pub(super) const DENIALS: [Denial; 8] = [
    Denial::DeleteClaim,
    Denial::DeleteClaim,
    Denial::RemovePod,
    Denial::RemovePod,
    Denial::CreateClaim,
    Denial::CreateClaim,
    Denial::EditClaim,
    Denial::EditVolume,
];

const FOLLOW_UPS: [Incident; 8] = [
    Incident::HandOver(HandOverIncident::DeleteChosenVolume),
    Incident::HandOver(HandOverIncident::DeleteChosenVolume),
    Incident::HandOver(HandOverIncident::Allow),
    Incident::HandOver(HandOverIncident::ChangeTemplateClass),
    Incident::HandOver(HandOverIncident::UndoOldest),
    Incident::Request(Action::Restore),
    Incident::Request(Action::Replace),
    Incident::Group(GroupIncident::Revert),
];

impl Simulation {
    pub(super) fn run_hand_over(&mut self) -> Result<(), Violation> {
        let target = self
            .around
            .random
            .below(self.around.cluster.scenario.replicas);
        let trigger = self.prepare_history(target)?;
        self.around.fault_rate = self.around.random.pick(&[8, 16, 16, 64]);
        if self.around.random.one_in(4) {
            self.start_leader();
        }
        if self.around.random.one_in(10) {
            let denial = self.around.random.pick(&DENIALS);
            self.perform(Incident::HandOver(HandOverIncident::Deny(denial)), target);
        }
        self.perform(trigger, target);
        if !self.around.random.one_in(4) {
            self.run_until(Phase::Removing)?;
        }
        if self.around.random.one_in(3) {
            self.deny(target)?;
        }
        for _ in 0..self.around.random.below(4) {
            if !self.around.random.one_in(4) {
                self.run_for_a_while()?;
            }
            let random = &mut self.around.random;
            let (follow_up, disturbance, seconds) = (
                random.pick(&FOLLOW_UPS),
                random.pick(&DISTURBANCES),
                random.pick(&[10, 70, 610]),
            );
            match random.below(8) {
                0..4 => self.perform(follow_up, target),
                4 | 5 => self.perform(disturbance, target),
                6 => self.disturb_leader(),
                _ => self.pass(Duration::seconds(seconds)),
            }
        }
        self.run_for_a_while()
    }

    /// Runs up to two replacements and a change of the PVCs, without faults. Returns the request to test.
    fn prepare_history(&mut self, target: usize) -> Result<Incident, Violation> {
        self.settle()?;
        let random = &mut self.around.random;
        let replacements = random.pick(&[0, 0, 1, 1, 2]);
        let mut history = vec![Incident::Request(Action::Replace); replacements];
        if !random.one_in(3) {
            let change = Incident::HandOver(random.pick(&CHANGES));
            history.insert(random.below(replacements + 1), change);
        }
        let trigger = match replacements {
            0 => Incident::RequestWith(
                Action::Replace,
                Flags {
                    cold: false,
                    node: random.one_in(2).then(|| random.below(3)),
                    class: random.one_in(3),
                    size: random.one_in(3).then(|| random.pick(&[1, 2, 4])),
                },
            ),
            _ => random.pick(&[
                Incident::Request(Action::Restore),
                Incident::HandOver(HandOverIncident::UndoOldest),
            ]),
        };
        if replacements > 0 && random.one_in(3) {
            history.push(Incident::ScaleDown);
            history.extend(random.one_in(3).then_some(Incident::DeleteClaimsAndPod));
        }
        for incident in history {
            self.perform(incident, target);
            self.finish_open_operations()?;
        }
        Ok(trigger)
    }

    pub(super) fn finish_open_operations(&mut self) -> Result<(), Violation> {
        self.settle()?;
        for _ in 0..4 {
            if self.around.cluster.store.all().any(Operation::is_open) {
                self.around.cluster.unblock();
                self.wait(Duration::seconds(10))?;
            }
        }
        Ok(())
    }

    pub(super) fn run_until(&mut self, phase: Phase) -> Result<(), Violation> {
        self.run_until_one(|op| op.phase() == phase)
    }

    /// Also returns if the cluster stays idle and no operation has passed `test`.
    pub(super) fn run_until_one(
        &mut self,
        test: impl Fn(&Operation) -> bool,
    ) -> Result<(), Violation> {
        let end = self.around.step + MAX_STEPS;
        let mut waits = 0..6;
        while self.around.step < end && !self.around.cluster.store.all().any(&test) {
            if self.step()? {
                continue;
            }
            let Some(wait) = waits.next() else { break };
            self.around.step += 300;
            if wait % 2 == 1 {
                self.around.cluster.unblock();
                self.pass(Duration::seconds(10));
            }
        }
        Ok(())
    }

    fn deny(&mut self, target: usize) -> Result<(), Violation> {
        for _ in 0..self.around.random.pick(&[0, 0, 10, 40]) {
            self.step()?;
        }
        let random = &mut self.around.random;
        let (denial, intervention) = (
            random.pick(&DENIALS),
            random.pick(&[
                Incident::Cancel,
                Incident::Cancel,
                Incident::DeleteOperation,
            ]),
        );
        self.perform(Incident::HandOver(HandOverIncident::Deny(denial)), target);
        self.run_for_a_while()?;
        self.perform(intervention, target);
        Ok(())
    }
}
