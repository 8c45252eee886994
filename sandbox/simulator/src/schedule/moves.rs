//! Schedules in which a replica's data is moved, and incidents interfere at any stage.

use super::hand_overs::DENIALS;
use super::{DISTURBANCES, Simulation, TRIGGERS};
use crate::invariants::Violation;
use crate::model::{Flags, HandOverIncident, Incident, MoverIncident, SNAPSHOT, Scenario, TOPOLVM};
use crate::random::Random;
use reseat_api::mover::{Cause, End};
use reseat_api::{Action, CopyStatus, Duration, MoveMode, Phase, keys};
use reseat_core::world::Kind;
use reseat_core::world::views::Operation;

const MOVER_INCIDENTS: [MoverIncident; 21] = [
    MoverIncident::KillMover(End::Sender),
    MoverIncident::KillMover(End::Receiver),
    MoverIncident::KillMover(End::Receiver),
    MoverIncident::DeleteMover(End::Sender),
    MoverIncident::DeleteMover(End::Receiver),
    MoverIncident::DeleteStagingClaim,
    MoverIncident::DeleteTargetNode,
    MoverIncident::TargetOutOfService,
    MoverIncident::DisconnectTargetNode,
    MoverIncident::DrainTargetNode,
    MoverIncident::CordonTargetNode,
    MoverIncident::FillTargetNode,
    MoverIncident::FailPass(Cause::Disconnected),
    MoverIncident::FailPass(Cause::Corrupted),
    MoverIncident::FailPass(Cause::Unreadable),
    MoverIncident::FailReads,
    MoverIncident::SlowDown,
    MoverIncident::SlowDown,
    MoverIncident::CutOff,
    MoverIncident::RenewKey,
    MoverIncident::Recover,
];

const INTERVENTIONS: [Incident; 8] = [
    Incident::Cancel,
    Incident::Cancel,
    Incident::Cancel,
    Incident::DeleteOperation,
    Incident::DeleteOperation,
    Incident::HandOver(HandOverIncident::DeleteChosenVolume),
    Incident::Request(Action::Restore),
    Incident::Request(Action::Move),
];

/// Incidents that come before the request.
const PRECONDITIONS: [Incident; 4] = [
    Incident::HandOver(HandOverIncident::AddFinalizer(SNAPSHOT)),
    Incident::HandOver(HandOverIncident::AddFinalizer(TOPOLVM)),
    Incident::HandOver(HandOverIncident::AddFinalizer(TOPOLVM)),
    Incident::Mover(MoverIncident::TakeNextTarget),
];

/// The stages of a move, in order.
const STAGES: [fn(&Operation, &CopyStatus) -> bool; 8] = [
    |_, _| true,
    |_, copy| copy.paired || copy.warm,
    |_, copy| copy.warm,
    |op, _| op.status.committed_at.is_some(),
    |op, copy| copy.stopped_at.is_some() || op.status.rolled_back,
    |op, copy| copy.last || op.status.rolled_back,
    |op, copy| copy.digest.is_some() || op.status.rolled_back,
    |op, _| op.phase() == Phase::Recovering,
];

pub(super) const COMMITTED: usize = 3;
const STOPPING: usize = 4;
pub(super) const VERIFIED: usize = 6;
pub(super) const RECOVERING: usize = 7;

impl Simulation {
    /// Runs the move schedule for `seed`.
    pub fn run_move_seed(seed: u64) -> (Self, Result<(), Violation>) {
        let mut random = Random::new(!seed);
        let scenario = Scenario {
            move_mode: random.pick(&[MoveMode::OnRequest, MoveMode::OnNodeRetire]),
            single_pod: random.one_in(5),
            ..Scenario::random(&mut random)
        };
        let mut simulation = Self::new(scenario, random);
        let outcome = (simulation.run_move()).and_then(|()| simulation.converge());
        (simulation, outcome)
    }

    fn run_move(&mut self) -> Result<(), Violation> {
        self.settle()?;
        let replicas = self.around.cluster.scenario.replicas;
        let target = self.around.random.below(replicas);
        let history = [
            Incident::ScaleDown,
            Incident::ScaleDown,
            Incident::Request(Action::Move),
            Incident::Request(Action::Replace),
            Incident::HandOver(HandOverIncident::ExpandClaim),
        ];
        let history = history.get(self.around.random.below(12)).copied();
        if let Some(incident) = history {
            self.perform(incident, target);
            self.finish_open_operations()?;
        }
        if let Some(incident) = PRECONDITIONS.get(self.around.random.below(24)) {
            self.perform(*incident, target);
        }
        self.around.fault_rate = self.around.random.pick(&[8, 16, 16, 64]);
        if self.around.random.one_in(4) {
            self.start_leader();
        }
        self.request_move(target, history != Some(Incident::ScaleDown));
        if self.around.random.one_in(8) {
            self.request_move((target + 1) % replicas, true);
        }
        if self.around.random.one_in(4) {
            return self.run_past_the_deadline(target);
        }
        let mut stage = 0;
        if self.around.random.one_in(6) {
            stage = STOPPING;
            self.perform(Incident::Mover(MoverIncident::SlowToStop), target);
            self.run_to_stage(stage)?;
            self.run_for_a_while()?;
            if self.around.random.one_in(2) {
                self.disturb_move(target)?;
            }
            self.perform(Incident::Mover(MoverIncident::Recover), target);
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
            self.disturb_move(target)?;
        }
        self.run_for_a_while()?;
        if self.around.random.one_in(2) {
            self.run_to_stage(RECOVERING)?;
        }
        Ok(())
    }

    fn request_move(&mut self, ordinal: usize, has_pod: bool) {
        let random = &mut self.around.random;
        let follows_drains = self.around.cluster.scenario.move_mode == MoveMode::OnNodeRetire;
        let flags = Flags {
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
            _ => &[Incident::RequestWith(Action::Move, flags)],
        };
        incidents
            .iter()
            .for_each(|incident| self.perform(*incident, ordinal));
    }

    pub(super) fn run_to_stage(&mut self, stage: usize) -> Result<(), Violation> {
        self.run_until_one(|op| {
            op.is_open() && op.copy().is_some_and(|copy| STAGES[stage](op, copy))
        })
    }

    pub(super) fn disturb_move(&mut self, target: usize) -> Result<(), Violation> {
        let random = &mut self.around.random;
        let incident = match random.below(20) {
            0..7 => Incident::Mover(random.pick(&MOVER_INCIDENTS)),
            7..11 => random.pick(&INTERVENTIONS),
            11..14 => random.pick(&DISTURBANCES),
            14 => random.pick(&TRIGGERS),
            15 => Incident::HandOver(HandOverIncident::Deny(random.pick(&DENIALS))),
            16 => return self.disturb_group(target),
            17 => {
                let seconds = random.pick(&[10, 70, 610, 610]);
                self.pass(Duration::seconds(seconds));
                return Ok(());
            }
            _ => {
                self.disturb_leader();
                return Ok(());
            }
        };
        self.perform(incident, target);
        Ok(())
    }
}
