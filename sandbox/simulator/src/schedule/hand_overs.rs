//! A storm of its own: a replica with a past gets a hand-over, and much gets in the way of that.

use super::{MOST_STEPS, Simulation, UPSETS};
use crate::invariants::Violation;
use crate::model::{Denial, Incident, Twist, Upheaval};
use reseat_api::{Action, Duration, Phase};
use reseat_core::world::views::Operation;

const CHANGES: [Twist; 3] = [
    Twist::GrowTemplate,
    Twist::ChangeTemplateClass,
    Twist::ExpandClaim,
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

const SEQUELS: [Incident; 8] = [
    Incident::Twist(Twist::DeleteChosenVolume),
    Incident::Twist(Twist::DeleteChosenVolume),
    Incident::Twist(Twist::Allow),
    Incident::Twist(Twist::ChangeTemplateClass),
    Incident::Twist(Twist::UndoOldest),
    Incident::Ask(Action::Restore),
    Incident::Ask(Action::Replace),
    Incident::Upheave(Upheaval::TakeBack),
];

impl Simulation {
    pub(super) fn storm_a_hand_over(&mut self) -> Result<(), Violation> {
        let focus = self
            .around
            .random
            .below(self.around.cluster.scenario.replicas);
        let opening = self.give_a_past(focus)?;
        self.around.fault_rate = self.around.random.pick(&[8, 16, 16, 64]);
        if self.around.random.one_in(4) {
            self.start_leader();
        }
        if self.around.random.one_in(10) {
            let denial = self.around.random.pick(&DENIALS);
            self.perform(Incident::Twist(Twist::Deny(denial)), focus);
        }
        self.perform(opening, focus);
        if !self.around.random.one_in(4) {
            self.run_until(Phase::Removing)?;
        }
        if self.around.random.one_in(3) {
            self.deny(focus)?;
        }
        for _ in 0..self.around.random.below(4) {
            if !self.around.random.one_in(4) {
                self.run_for_a_while()?;
            }
            let random = &mut self.around.random;
            let (sequel, upset, seconds) = (
                random.pick(&SEQUELS),
                random.pick(&UPSETS),
                random.pick(&[10, 70, 610]),
            );
            match random.below(8) {
                0..4 => self.perform(sequel, focus),
                4 | 5 => self.perform(upset, focus),
                6 => self.upset_leader(),
                _ => self.pass(Duration::seconds(seconds)),
            }
        }
        self.run_for_a_while()
    }

    /// In calm: up to two replacements, and a change of the claims. Returns what to ask for next.
    fn give_a_past(&mut self, focus: usize) -> Result<Incident, Violation> {
        self.settle()?;
        let random = &mut self.around.random;
        let replacements = random.pick(&[0, 0, 1, 1, 2]);
        let mut past = vec![Incident::Ask(Action::Replace); replacements];
        if !random.one_in(3) {
            let change = Incident::Twist(random.pick(&CHANGES));
            past.insert(random.below(replacements + 1), change);
        }
        let opening = match replacements {
            0 => Incident::Twist(Twist::Choose {
                node: random.one_in(2).then(|| random.below(3)),
                class: random.one_in(3),
                size: random.one_in(3).then(|| random.pick(&[1, 2, 4])),
            }),
            _ => random.pick(&[
                Incident::Ask(Action::Restore),
                Incident::Twist(Twist::UndoOldest),
            ]),
        };
        if replacements > 0 && random.one_in(3) {
            past.push(Incident::ScaleDown);
            past.extend(random.one_in(3).then_some(Incident::DeleteClaimsAndPod));
        }
        for incident in past {
            self.perform(incident, focus);
            self.let_people_help()?;
        }
        Ok(opening)
    }

    pub(super) fn let_people_help(&mut self) -> Result<(), Violation> {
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
        self.run_until_one(|it| it.phase() == phase)
    }

    /// Or until it is plain that no operation will get there.
    pub(super) fn run_until_one(
        &mut self,
        is_there: impl Fn(&Operation) -> bool,
    ) -> Result<(), Violation> {
        let end = self.around.step + MOST_STEPS;
        let mut waits = 0..6;
        while self.around.step < end && !self.around.cluster.store.all().any(&is_there) {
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

    fn deny(&mut self, focus: usize) -> Result<(), Violation> {
        for _ in 0..self.around.random.pick(&[0, 0, 10, 40]) {
            self.step()?;
        }
        let random = &mut self.around.random;
        let (denial, way_out) = (
            random.pick(&DENIALS),
            random.pick(&[
                Incident::Cancel,
                Incident::Cancel,
                Incident::DeleteOperation,
            ]),
        );
        self.perform(Incident::Twist(Twist::Deny(denial)), focus);
        self.run_for_a_while()?;
        self.perform(way_out, focus);
        Ok(())
    }
}
