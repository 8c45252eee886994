//! A storm of its own: a replica's data is moved, and at any stage something gets in the way.

use super::hand_overs::DENIALS;
use super::{OPENINGS, Simulation, UPSETS};
use crate::invariants::Violation;
use crate::model::{Incident, Journey, Scenario, Setback, Twist};
use crate::random::Random;
use reseat_api::mover::{Cause, End};
use reseat_api::{Action, CopyStatus, Duration, MoveMode, Phase, keys};
use reseat_core::world::Kind;
use reseat_core::world::views::Operation;

const SETBACKS: [Setback; 17] = [
    Setback::KillMover(End::Sender),
    Setback::KillMover(End::Receiver),
    Setback::KillMover(End::Receiver),
    Setback::DeleteMover(End::Sender),
    Setback::DeleteMover(End::Receiver),
    Setback::DeleteStagingClaim,
    Setback::DeleteTargetNode,
    Setback::TargetOutOfService,
    Setback::SilenceTargetNode,
    Setback::DrainTargetNode,
    Setback::FailPass(Cause::Disconnected),
    Setback::FailPass(Cause::Corrupted),
    Setback::SlowDown,
    Setback::SlowDown,
    Setback::CutOff,
    Setback::RenewKey,
    Setback::Recover,
];

const SECOND_THOUGHTS: [Incident; 8] = [
    Incident::Cancel,
    Incident::Cancel,
    Incident::Cancel,
    Incident::DeleteOperation,
    Incident::DeleteOperation,
    Incident::Twist(Twist::DeleteChosenVolume),
    Incident::Ask(Action::Restore),
    Incident::Ask(Action::Move),
];

/// How far a move has come, in order.
const STAGES: [fn(&Operation, &CopyStatus) -> bool; 8] = [
    |_, _| true,
    |_, copy| copy.paired || copy.warm,
    |_, copy| copy.warm,
    |it, _| it.status.committed_at.is_some(),
    |it, copy| copy.stopped_at.is_some() || it.status.rolled_back,
    |it, copy| copy.last || it.status.rolled_back,
    |it, copy| copy.digest.is_some() || it.status.rolled_back,
    |it, _| it.phase() == Phase::Recovering,
];

const STOPPING: usize = 4;

impl Simulation {
    /// Plays the schedule around a move that `seed` stands for.
    pub fn play_move(seed: u64) -> (Self, Result<(), Violation>) {
        let mut random = Random::new(!seed);
        let scenario = Scenario {
            move_mode: random.pick(&[MoveMode::OnRequest, MoveMode::OnNodeRetire]),
            single_pod: random.one_in(5),
            ..Scenario::random(&mut random)
        };
        let mut simulation = Self::new(scenario, random);
        let outcome = (simulation.storm_a_move()).and_then(|()| simulation.converge());
        (simulation, outcome)
    }

    fn storm_a_move(&mut self) -> Result<(), Violation> {
        self.settle()?;
        let replicas = self.around.cluster.scenario.replicas;
        let focus = self.around.random.below(replicas);
        let past = [
            Incident::ScaleDown,
            Incident::ScaleDown,
            Incident::Ask(Action::Move),
            Incident::Ask(Action::Replace),
            Incident::Twist(Twist::ExpandClaim),
        ];
        let past = past.get(self.around.random.below(12)).copied();
        if let Some(incident) = past {
            self.perform(incident, focus);
            self.let_people_help()?;
        }
        self.around.fault_rate = self.around.random.pick(&[8, 16, 16, 64]);
        if self.around.random.one_in(4) {
            self.start_leader();
        }
        self.ask_for_a_move(focus, past != Some(Incident::ScaleDown));
        if self.around.random.one_in(8) {
            self.ask_for_a_move((focus + 1) % replicas, true);
        }
        let mut stage = 0;
        if self.around.random.one_in(6) {
            stage = STOPPING;
            self.perform(Setback::SlowToStop.into(), focus);
            self.run_to_stage(stage)?;
            self.run_for_a_while()?;
            if self.around.random.one_in(2) {
                self.get_in_the_way(focus)?;
            }
            self.perform(Setback::Recover.into(), focus);
        }
        for _ in 0..self.around.random.pick(&[0, 1, 1, 2, 2, 3, 4]) {
            stage += self.around.random.below(STAGES.len() - stage);
            self.run_to_stage(stage)?;
            match self.around.random.below(3) {
                0 => self.run_for_a_while()?,
                _ => {
                    for _ in 0..self.around.random.below(40) {
                        self.step()?;
                    }
                }
            }
            self.get_in_the_way(focus)?;
        }
        self.run_for_a_while()?;
        if self.around.random.one_in(2) {
            self.run_to_stage(STAGES.len() - 1)?;
        }
        Ok(())
    }

    fn ask_for_a_move(&mut self, ordinal: usize, has_pod: bool) {
        let random = &mut self.around.random;
        let follows_drains = self.around.cluster.scenario.move_mode == MoveMode::OnNodeRetire;
        let journey = Journey {
            node: random.one_in(2).then(|| random.below(3)),
            class: random.one_in(4),
            size: random.one_in(3).then(|| random.pick(&[1, 2, 4])),
            cold: random.one_in(5),
        };
        let incidents: &[Incident] = match random.below(8) {
            0 if has_pod => &[Incident::Label(Kind::Pod, keys::TO_MOVE)],
            1 if has_pod => &[Incident::Label(Kind::Claim, keys::TO_MOVE)],
            2 | 3 if has_pod && follows_drains => &[Incident::Drain { retiring: true }],
            4 if has_pod && follows_drains => {
                &[Incident::Retire, Incident::Drain { retiring: false }]
            }
            _ => &[Incident::Move(journey)],
        };
        incidents.iter().for_each(|it| self.perform(*it, ordinal));
    }

    fn run_to_stage(&mut self, stage: usize) -> Result<(), Violation> {
        self.run_until_one(|it| {
            it.is_open() && it.copy().is_some_and(|copy| STAGES[stage](it, copy))
        })
    }

    fn get_in_the_way(&mut self, focus: usize) -> Result<(), Violation> {
        let random = &mut self.around.random;
        let incident = match random.below(20) {
            0..7 => random.pick(&SETBACKS).into(),
            7..11 => random.pick(&SECOND_THOUGHTS),
            11..14 => random.pick(&UPSETS),
            14 => random.pick(&OPENINGS),
            15 => Incident::Twist(Twist::Deny(random.pick(&DENIALS))),
            16 => return self.upheave(focus),
            17 => {
                let seconds = random.pick(&[10, 70, 610, 610]);
                self.pass(Duration::seconds(seconds));
                return Ok(());
            }
            _ => {
                self.upset_leader();
                return Ok(());
            }
        };
        self.perform(incident, focus);
        Ok(())
    }
}
