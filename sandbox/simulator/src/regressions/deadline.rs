//! Scripted schedules for a move whose successor does not start.

use std::collections::BTreeSet;

use super::moves::{TO_NODE_0, WEBHOOK_DOWN, claim, is_in_last_pass, moving};
use super::{after, last_operation, step_until, step_while, while_reseat_is_frozen};
use crate::model::{
    Author, HandOverIncident, Incident, MAX_MOVE_PAUSE, MoverIncident, SNAPSHOT, Scenario, TOPOLVM,
};
use crate::schedule::Simulation;
use reseat_api::{Action, Duration, Phase};
use reseat_core::volume;
use reseat_core::world::Kind;
use reseat_core::world::views::{Operation, Pod};

const CORDON: Incident = Incident::Mover(MoverIncident::CordonTargetNode);
const FILL: Incident = Incident::Mover(MoverIncident::FillTargetNode);
const MOVE: Incident = Incident::RequestWith(Action::Move, TO_NODE_0);

const fn add_finalizer(name: &'static str) -> Incident {
    Incident::HandOver(HandOverIncident::AddFinalizer(name))
}

/// A move of db-2 that has handed its PVCs over to a successor that has no node.
fn without_a_node(scenario: Scenario, incident: Incident) -> Simulation {
    let mut simulation = moving(scenario, TO_NODE_0, is_in_last_pass);
    simulation.perform(incident, 2);
    simulation.settle().unwrap();
    assert_eq!(reason(&simulation), "SuccessorNotReady");
    simulation
}

/// Calls `test` after each number of steps from the deadline to the end of the rollback.
fn at_each_step_of_the_rollback(mut test: impl FnMut(Simulation)) {
    for steps in 0.. {
        let mut simulation = without_a_node(Scenario::PLAIN, FILL);
        simulation.pass(MAX_MOVE_PAUSE);
        for _ in 0..steps {
            assert!(simulation.step().unwrap(), "the move did not roll back");
        }
        if !last_operation(&simulation).is_open() {
            return;
        }
        test(simulation);
    }
}

fn reason(simulation: &Simulation) -> String {
    last_operation(simulation).status.reason
}

fn pod(simulation: &Simulation) -> Option<&Pod> {
    simulation.around.cluster.store.get("db-2")
}

#[track_caller]
fn assert_is_back(simulation: &Simulation) {
    assert_eq!(reason(simulation), "RolledBack");
    let pod = pod(simulation).unwrap();
    assert!(pod.is_ready() && pod.node.as_deref() == Some("node-2"));
}

#[test]
fn a_move_rolls_back_at_its_deadline_and_keeps_the_copy() {
    for (claims, incident) in [(1, CORDON), (2, FILL)] {
        let mut simulation = without_a_node(
            Scenario {
                claims,
                ..Scenario::PLAIN
            },
            incident,
        );
        simulation.wait(Duration::seconds(599)).unwrap();
        assert_eq!(last_operation(&simulation).phase(), Phase::Recovering);
        simulation.wait(Duration::seconds(1)).unwrap();
        assert_is_back(&simulation);
        for pin in last_operation(&simulation).status.claims {
            let copy = simulation.around.cluster.store.get(&pin.copy.unwrap().name);
            assert!(copy.is_some_and(volume::is_kept));
        }
        simulation.converge().unwrap();
    }
}

#[test]
fn the_rollback_finishes_wherever_the_controller_is_killed() {
    at_each_step_of_the_rollback(|mut simulation| {
        simulation.leaders.remove(0).kill(&mut simulation.around);
        simulation.start_leader();
        simulation.wait(Duration::seconds(30)).unwrap();
        assert_is_back(&simulation);
    });
}

#[test]
fn a_successor_that_gets_a_node_during_the_rollback_loses_no_write() {
    let mut ends = BTreeSet::new();
    at_each_step_of_the_rollback(|mut simulation| {
        simulation.perform(Incident::RepairNodes, 2);
        simulation.settle().unwrap();
        ends.insert(reason(&simulation));
        simulation.perform(Incident::DeletePod, 2);
        simulation.converge().unwrap();
    });
    assert_eq!(
        Vec::from_iter(ends),
        ["CannotHandOver", "Completed", "RolledBack"]
    );
}

#[test]
fn a_move_does_not_roll_back_after_its_pending_successor_was_replaced_unseen() {
    let mut simulation = without_a_node(Scenario::PLAIN, FILL);
    while_reseat_is_frozen(&mut simulation, |frozen| {
        frozen.perform(Incident::DeletePod, 2)
    });
    simulation.wait(MAX_MOVE_PAUSE).unwrap();
    assert_eq!(reason(&simulation), "PauseTooLong");
    simulation.converge().unwrap();
}

#[test]
fn a_move_does_not_roll_back_after_a_successor_wrote_while_reseat_was_down_or_its_watches_stalled()
{
    for is_down in [true, false] {
        let mut simulation = moving(Scenario::PLAIN, TO_NODE_0, Operation::is_copy_verified);
        step_while(&mut simulation, |sim| claim(sim).is_some());
        match is_down {
            true => simulation.leaders[0].frozen_until = usize::MAX,
            false => {
                for kind in [Kind::Pod, Kind::Claim] {
                    simulation.leaders[0].stall_watch(kind, usize::MAX);
                }
            }
        }
        step_while(&mut simulation, |sim| !pod(sim).is_some_and(Pod::is_ready));
        simulation.perform(FILL, 2);
        simulation.perform(Incident::DeletePod, 2);
        simulation.settle().unwrap();
        simulation.leaders[0].frozen_until = 0;
        for kind in [Kind::Pod, Kind::Claim] {
            simulation.leaders[0].stall_watch(kind, 0);
        }
        simulation.wait(MAX_MOVE_PAUSE).unwrap();
        assert_eq!(reason(&simulation), "PauseTooLong");
        simulation.converge().unwrap();
    }
}

#[test]
fn a_rollback_that_starts_after_a_later_commit_leaves_the_pvc_to_that_operation() {
    let mut twin = without_a_node(WEBHOOK_DOWN, CORDON);
    twin.pass(MAX_MOVE_PAUSE);
    step_until(&mut twin, Phase::RollingBack);
    let rolling_back = last_operation(&twin);

    let mut simulation = without_a_node(WEBHOOK_DOWN, CORDON);
    simulation.perform(Incident::Request(Action::Replace), 2);
    step_until(&mut simulation, Phase::Removing);
    let store = &mut simulation.around.cluster.store;
    store.author = Author::Person;
    store.put(rolling_back);
    simulation.settle().unwrap();
    let operations = simulation.around.cluster.store.all::<Operation>();
    let reasons = Vec::from_iter(operations.map(|op| &*op.status.reason));
    assert_eq!(reasons, ["Superseded", "Completed"]);
}

#[test]
fn the_sender_of_a_later_move_does_not_block_the_rollback() {
    let mut simulation = without_a_node(Scenario::PLAIN, CORDON);
    simulation.perform(Incident::Mover(MoverIncident::SlowDown), 2);
    simulation.perform(Incident::Request(Action::Move), 2);
    simulation.settle().unwrap();
    assert_eq!(last_operation(&simulation).phase(), Phase::Copying);
    simulation.wait(MAX_MOVE_PAUSE).unwrap();
    let operations = simulation.around.cluster.store.all::<Operation>();
    let reasons = Vec::from_iter(operations.map(|op| &*op.status.reason));
    assert_eq!(reasons, ["RolledBack", "ClaimChanged"]);
}

#[test]
fn an_unknown_finalizer_delays_the_commit_until_a_person_approves() {
    let mut simulation = after(Scenario::PLAIN, &[(add_finalizer(SNAPSHOT), 2), (MOVE, 2)]);
    assert_eq!(reason(&simulation), "ClaimHeld");
    assert!(pod(&simulation).unwrap().is_ready());
    simulation.perform(Incident::ApproveRehearsal, 2);
    simulation.settle().unwrap();
    assert_eq!(last_operation(&simulation).phase(), Phase::Removing);
    simulation.perform(Incident::HandOver(HandOverIncident::RemoveFinalizers), 2);
    simulation.settle().unwrap();
    assert_eq!(reason(&simulation), "Completed");
}

#[test]
fn reseat_does_not_wait_for_a_finalizer_that_waits_to_be_the_last() {
    let simulation = after(Scenario::PLAIN, &[(add_finalizer(TOPOLVM), 2), (MOVE, 2)]);
    assert_eq!(reason(&simulation), "Completed");
}

#[test]
fn a_move_that_waits_for_a_later_finalizer_rolls_back_when_it_is_cancelled_or_overdue() {
    for is_cancelled in [true, false] {
        let mut simulation = moving(Scenario::PLAIN, TO_NODE_0, |op| {
            op.phase() == Phase::Removing
        });
        simulation.perform(add_finalizer(SNAPSHOT), 2);
        simulation.settle().unwrap();
        assert_eq!(reason(&simulation), "ClaimHeld");
        assert_eq!(*claim(&simulation).unwrap().meta.finalizers, [SNAPSHOT]);
        match is_cancelled {
            true => simulation.perform(Incident::Cancel, 2),
            false => simulation.pass(MAX_MOVE_PAUSE),
        }
        simulation.settle().unwrap();
        assert_eq!(last_operation(&simulation).phase(), Phase::RollingBack);
        simulation.perform(Incident::HandOver(HandOverIncident::RemoveFinalizers), 2);
        simulation.settle().unwrap();
        assert_is_back(&simulation);
    }
}
