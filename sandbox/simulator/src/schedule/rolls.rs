//! Schedules in which a StatefulSet is rolled or migrated, often with actions and a switchover.

use super::hand_overs::DENIALS;
use super::{DISTURBANCES, Simulation, TRIGGERS};
use crate::invariants::Violation;
use crate::model::{Command, Flags, HandOverIncident, Incident, NAMES, RollCommand, Scenario};
use crate::random::Random;
use reseat_api::{Action, Duration, HookStatus, Phase, Reason};
use reseat_core::world::views::Operation;

const ROLLS: [RollCommand; 9] = [
    RollCommand::Replace,
    RollCommand::Replace,
    RollCommand::InPlace,
    RollCommand::InPlace,
    RollCommand::Migrate(Action::Move, Flags::OTHER_CLASS),
    RollCommand::Migrate(Action::Replace, Flags::OTHER_CLASS),
    RollCommand::Migrate(Action::Move, Flags::TWO_GI),
    RollCommand::Migrate(Action::Move, Flags::TWO_GI),
    RollCommand::Migrate(Action::Replace, Flags::TWO_GI),
];

const INTERVENTIONS: [Incident; 7] = [
    Incident::Cancel,
    Incident::DeleteOperation,
    Incident::Promote,
    Incident::Request(Action::Restore),
    Incident::Roll(RollCommand::Cancel),
    Incident::Roll(RollCommand::Undo),
    Incident::Roll(RollCommand::Undo),
];

/// The states of a member in which an incident may occur.
const STAGES: [fn(&Operation) -> bool; 5] = [
    |op| op.is_pinned() && !op.is_dormant(),
    |op| op.status.hooks.iter().any(HookStatus::is_running) || op.phase() == Phase::Removing,
    |op| op.phase() == Phase::Draining,
    |op| op.phase() == Phase::Removing,
    |op| op.phase() == Phase::Recovering,
];

impl Simulation {
    /// Runs the roll schedule for `seed`.
    pub fn run_roll_seed(seed: u64) -> (Self, Result<(), Violation>) {
        let mut random = Random::new(seed ^ 1 << 63);
        let (command, mut scenario) = (random.pick(&ROLLS), Scenario::random(&mut random));
        scenario.actions = random.one_in(2);
        scenario.switches_over = scenario.roles && !random.one_in(3);
        if command == RollCommand::InPlace {
            (scenario.provisioned, scenario.reclaim) = (false, Some("wipe"));
        }
        if matches!(command, RollCommand::Migrate(..)) {
            scenario.claims = random.pick(&[1, 2]);
            scenario.expands = scenario.provisioned && !random.one_in(4);
        }
        let mut simulation = Self::new(scenario, random);
        let outcome = (simulation.run_roll(command)).and_then(|()| simulation.converge());
        (simulation, outcome)
    }

    fn run_roll(&mut self, command: RollCommand) -> Result<(), Violation> {
        self.settle()?;
        if self.around.cluster.scenario.expands && self.around.random.one_in(2) {
            // A migration to 2Gi then shrinks this PVC, and expands the replica's other one.
            let ordinal = self
                .around
                .random
                .below(self.around.cluster.scenario.replicas);
            self.perform(Incident::HandOver(HandOverIncident::ExpandClaim), ordinal);
        }
        self.around.fault_rate = self.around.random.pick(&[8, 16, 16, 64]);
        if self.around.random.one_in(4) {
            self.start_leader();
        }
        self.perform(Incident::Roll(command), 0);
        if command == RollCommand::InPlace && self.around.random.one_in(3) {
            self.cancel_around_the_wipe()?;
        }
        for _ in 0..self.around.random.pick(&[0, 1, 1, 2, 2, 3, 4]) {
            let random = &mut self.around.random;
            let target = random.below(self.around.cluster.scenario.replicas);
            let stage = random.pick(&STAGES);
            // An expansion stays Queued, and so has only the first stage.
            let test = |op: &Operation| match op.spec.action {
                Action::Expand => STAGES[0](op),
                _ => stage(op),
            };
            self.run_until_one(|op| NAMES.pods[target] == op.spec.pod && test(op))?;
            for _ in 0..self.around.random.pick(&[0, 5, 20]) {
                self.step()?;
            }
            self.disturb_roll(target)?;
            if self.around.random.one_in(2) {
                self.run_for_a_while()?;
            }
        }
        self.run_until_one(|_| false)
    }

    fn cancel_around_the_wipe(&mut self) -> Result<(), Violation> {
        self.run_until_one(|op| op.status.reason == Reason::PodTerminating.as_str())?;
        for _ in 0..self.around.random.below(30) {
            self.step()?;
        }
        (0..self.around.cluster.scenario.replicas)
            .for_each(|ordinal| self.perform(Incident::Cancel, ordinal));
        Ok(())
    }

    pub(super) fn disturb_roll(&mut self, target: usize) -> Result<(), Violation> {
        let random = &mut self.around.random;
        let any_replica = random.below(self.around.cluster.scenario.replicas);
        let (trigger, intervention) = (random.pick(&TRIGGERS), random.pick(&INTERVENTIONS));
        let (disturbance, denial) = (random.pick(&DISTURBANCES), random.pick(&DENIALS));
        let (ordinal, seconds) = (
            random.pick(&[target, any_replica]),
            random.pick(&[10, 70, 610]),
        );
        match random.below(16) {
            0..4 => self.perform(intervention, ordinal),
            4..8 => self.perform(disturbance, ordinal),
            8 | 9 => self.perform(trigger, ordinal),
            10 => self.perform(Incident::HandOver(HandOverIncident::Deny(denial)), target),
            11 => self.disturb_group(target)?,
            12 => self.pass(Duration::seconds(seconds)),
            _ => self.disturb_leader(),
        }
        Ok(())
    }

    /// Ends one command that is due by `step`. Returns false if none is due.
    pub(super) fn end_a_command(&mut self, step: usize) -> bool {
        let around = &mut self.around;
        let is_due =
            |command: &Command| command.has_passed.is_none() && command.ends_at_step <= step;
        let Some(index) = around.cluster.commands.iter().position(is_due) else {
            return false;
        };
        let cluster = &mut around.cluster;
        let outcome = cluster.end_command(index, around.fault_rate != 0, &mut around.random);
        for leader in &mut self.leaders {
            leader.receive_result(&cluster.commands[index], &outcome, cluster.store.now);
        }
        true
    }
}
