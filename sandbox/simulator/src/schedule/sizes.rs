//! Schedules in which a policy declares a class, a size or growth.

use super::Simulation;
use crate::invariants::Violation;
use crate::model::{Declared, Incident, Scenario};
use crate::random::Random;
use reseat_api::{Action, MoveMode, Phase};

impl Simulation {
    pub fn run_size_seed(seed: u64) -> (Self, Result<(), Violation>) {
        let mut random = Random::new(seed ^ 1 << 61);
        let mut scenario = Scenario::random(&mut random);
        (
            scenario.provisioned,
            scenario.shares_folders,
            scenario.reclaim,
        ) = (true, false, None);
        (scenario.expands, scenario.move_mode) = (
            random.one_in(2),
            random.pick(&[MoveMode::OnRequest, MoveMode::OnNodeRetire]),
        );
        let mut simulation = Self::new(scenario, random);
        let outcome = simulation.run_sizes().and_then(|()| simulation.converge());
        (simulation, outcome)
    }

    fn run_sizes(&mut self) -> Result<(), Violation> {
        self.settle()?;
        self.around.fault_rate = self.around.random.pick(&[8, 16, 16, 64]);
        if self.around.random.one_in(4) {
            self.start_leader();
        }
        self.declare();
        for _ in 0..self.around.random.pick(&[1, 2, 3, 4, 6]) {
            let random = &mut self.around.random;
            let target = random.below(self.around.cluster.scenario.replicas);
            let phase = random.pick(&[
                Phase::Queued,
                Phase::Copying,
                Phase::Draining,
                Phase::Removing,
                Phase::Succeeded,
            ]);
            if random.one_in(2) {
                self.perform(Incident::Fill, target);
            }
            (0..2).for_each(|_| self.read_usage());
            self.run_until_one(|op| op.phase() == phase)?;
            match self.around.random.below(8) {
                0 => self.declare(),
                1 | 2 => self.perform(Incident::Request(Action::Restore), target),
                3 => self.read_usage(),
                _ => self.disturb_roll(target)?,
            }
            self.run_for_a_while()?;
        }
        Ok(())
    }

    fn declare(&mut self) {
        let random = &mut self.around.random;
        let (other_class, gibibytes) = (random.one_in(2), random.pick(&[None, None, Some(3)]));
        let grows = random.one_in(2) || !other_class && gibibytes.is_none();
        self.perform(
            Incident::Declare(Declared {
                other_class,
                gibibytes,
                grows,
            }),
            0,
        );
    }

    pub(super) fn read_usage(&mut self) {
        if self.around.cluster.scenario.declared.is_some() {
            let readings = self.around.cluster.query_usage();
            self.leaders
                .iter_mut()
                .for_each(|leader| leader.receive_usage(&readings));
        }
    }
}
