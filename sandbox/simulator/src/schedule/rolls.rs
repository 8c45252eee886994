//! A storm of its own: a whole set is rolled or migrated, often with actions and a switchover.

use super::hand_overs::DENIALS;
use super::{OPENINGS, Simulation, UPSETS};
use crate::invariants::Violation;
use crate::model::{Command, Incident, NAMES, Rolling, Scenario, Twist};
use crate::random::Random;
use reseat_api::{Action, Duration, HookStatus, Phase, Reason};
use reseat_core::world::views::Operation;

const ROLLS: [Rolling; 6] = [
    Rolling::Replace,
    Rolling::Replace,
    Rolling::InPlace,
    Rolling::InPlace,
    Rolling::Migrate(Action::Move),
    Rolling::Migrate(Action::Replace),
];

const SECOND_THOUGHTS: [Incident; 7] = [
    Incident::Cancel,
    Incident::DeleteOperation,
    Incident::Promote,
    Incident::Ask(Action::Restore),
    Incident::Roll(Rolling::Cancel),
    Incident::Roll(Rolling::Undo),
    Incident::Roll(Rolling::Undo),
];

/// Where a member may be when something gets in its way.
const MOMENTS: [fn(&Operation) -> bool; 5] = [
    |it| it.is_pinned() && !it.is_dormant(),
    |it| it.status.hooks.iter().any(HookStatus::is_running) || it.phase() == Phase::Removing,
    |it| it.phase() == Phase::Draining,
    |it| it.phase() == Phase::Removing,
    |it| it.phase() == Phase::Recovering,
];

impl Simulation {
    /// Plays the schedule around a roll that `seed` stands for.
    pub fn play_roll(seed: u64) -> (Self, Result<(), Violation>) {
        let mut random = Random::new(seed ^ 1 << 63);
        let (rolling, mut scenario) = (random.pick(&ROLLS), Scenario::random(&mut random));
        scenario.actions = random.one_in(2);
        scenario.switches_over = scenario.roles && !random.one_in(3);
        if rolling == Rolling::InPlace {
            (scenario.provisioned, scenario.reclaim) = (false, Some("wipe"));
        }
        let mut simulation = Self::new(scenario, random);
        let outcome = (simulation.storm_a_roll(rolling)).and_then(|()| simulation.converge());
        (simulation, outcome)
    }

    fn storm_a_roll(&mut self, rolling: Rolling) -> Result<(), Violation> {
        self.settle()?;
        self.around.fault_rate = self.around.random.pick(&[8, 16, 16, 64]);
        if self.around.random.one_in(4) {
            self.start_leader();
        }
        self.perform(Incident::Roll(rolling), 0);
        if rolling == Rolling::InPlace && self.around.random.one_in(3) {
            self.cancel_around_the_wipe()?;
        }
        for _ in 0..self.around.random.pick(&[0, 1, 1, 2, 2, 3, 4]) {
            let random = &mut self.around.random;
            let focus = random.below(self.around.cluster.scenario.replicas);
            let is_there = random.pick(&MOMENTS);
            self.run_until_one(|it| NAMES.pods[focus] == it.spec.pod && is_there(it))?;
            for _ in 0..self.around.random.pick(&[0, 5, 20]) {
                self.step()?;
            }
            self.disturb_a_roll(focus)?;
            if self.around.random.one_in(2) {
                self.run_for_a_while()?;
            }
        }
        self.run_until_one(|_| false)
    }

    fn cancel_around_the_wipe(&mut self) -> Result<(), Violation> {
        self.run_until_one(|it| it.status.reason == Reason::PodTerminating.as_str())?;
        for _ in 0..self.around.random.below(30) {
            self.step()?;
        }
        (0..self.around.cluster.scenario.replicas)
            .for_each(|it| self.perform(Incident::Cancel, it));
        Ok(())
    }

    fn disturb_a_roll(&mut self, focus: usize) -> Result<(), Violation> {
        let random = &mut self.around.random;
        let anyone = random.below(self.around.cluster.scenario.replicas);
        let (opening, second_thought) = (random.pick(&OPENINGS), random.pick(&SECOND_THOUGHTS));
        let (upset, denial) = (random.pick(&UPSETS), random.pick(&DENIALS));
        let (ordinal, seconds) = (random.pick(&[focus, anyone]), random.pick(&[10, 70, 610]));
        match random.below(16) {
            0..4 => self.perform(second_thought, ordinal),
            4..8 => self.perform(upset, ordinal),
            8 | 9 => self.perform(opening, ordinal),
            10 => self.perform(Incident::Twist(Twist::Deny(denial)), focus),
            11 => self.upheave(focus)?,
            12 => self.pass(Duration::seconds(seconds)),
            _ => self.upset_leader(),
        }
        Ok(())
    }

    /// One of those that are due by this step, if there is any.
    pub(super) fn end_a_command(&mut self, step: usize) -> bool {
        let around = &mut self.around;
        let is_due = |it: &Command| it.has_passed.is_none() && it.ends_at_step <= step;
        let Some(index) = around.cluster.commands.iter().position(is_due) else {
            return false;
        };
        let cluster = &mut around.cluster;
        let outcome = cluster.end_command(index, around.fault_rate != 0, &mut around.random);
        for leader in &mut self.leaders {
            leader.hear_of_end(&cluster.commands[index], &outcome, cluster.store.now);
        }
        true
    }
}
