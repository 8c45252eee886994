//! The same for moves.

use super::{after, last_operation, step_while, strand};
use crate::model::{Author, Denial, Incident, Journey, NAMES, Scenario, Setback, Twist};
use crate::schedule::Simulation;
use reseat_api::{Action, Duration, HookPoint, Phase};
use reseat_core::volume;
use reseat_core::world::Kind;
use reseat_core::world::views::{Claim, Operation, Volume};

/// As when the webhook does not answer.
const UNSTEERED: Scenario = Scenario {
    steers: false,
    ..Scenario::PLAIN
};

const TO_NODE_0: Journey = Journey {
    node: Some(0),
    class: false,
    size: None,
    cold: false,
};

/// A move of db-2 that has just passed `test`.
fn moving(scenario: Scenario, journey: Journey, test: fn(&Operation) -> bool) -> Simulation {
    let mut simulation = after(scenario, &[]);
    simulation.perform(Incident::Move(journey), 2);
    step_while(&mut simulation, |it| !test(&last_operation(it)));
    simulation
}

fn is_in_last_pass(operation: &Operation) -> bool {
    operation.copy().is_some_and(|it| it.last)
}

fn claim(simulation: &Simulation) -> Option<&Claim> {
    simulation.around.cluster.store.get("data-db-2")
}

#[test]
fn on_the_way_back_the_set_cannot_create_its_own_claim() {
    let mut simulation = moving(UNSTEERED, TO_NODE_0, is_in_last_pass);
    let old = claim(&simulation).unwrap().clone();
    simulation.perform(Incident::Cancel, 2);
    step_while(&mut simulation, |it| claim(it).is_some());
    super::while_reseat_is_frozen(&mut simulation, |frozen| {
        frozen.settle().unwrap();
        assert_eq!(claim(frozen), None);
    });
    simulation.settle().unwrap();
    assert_eq!(claim(&simulation).unwrap().volume, old.volume);
    simulation.converge().unwrap();
}

#[test]
fn a_denial_to_delete_its_own_claims_keeps_no_replica_down() {
    for way_out in [Incident::Cancel, Incident::DeleteOperation] {
        let mut simulation = moving(Scenario::PLAIN, TO_NODE_0, is_in_last_pass);
        let old = claim(&simulation).unwrap().clone();
        simulation.perform(Incident::Twist(Twist::Deny(Denial::DeleteClaim)), 2);
        simulation.perform(way_out, 2);
        simulation.settle().unwrap();
        let new = claim(&simulation).unwrap();
        assert_eq!((new.meta.deleting, &new.volume), (false, &old.volume));
        simulation.converge().unwrap();
    }
}

#[test]
fn a_deleted_move_that_may_not_create_its_claim_waits_for_that() {
    let mut simulation = moving(Scenario::PLAIN, TO_NODE_0, is_in_last_pass);
    simulation.perform(Setback::SlowDown.into(), 2);
    simulation.perform(Incident::Twist(Twist::Deny(Denial::CreateClaim)), 2);
    simulation.perform(Incident::DeleteOperation, 2);
    simulation.settle().unwrap();
    assert_eq!(last_operation(&simulation).phase(), Phase::RollingBack);
    simulation.converge().unwrap();
}

#[test]
fn it_returns_to_a_volume_whose_folder_an_earlier_one_had() {
    let scenario = Scenario {
        shares_folders: true,
        ..Scenario::PLAIN
    };
    let mut simulation = after(scenario, &[]);
    // With the other nodes cordoned, the replacement gets the same folder.
    for (incident, ordinal) in [
        (Incident::Retire, 0),
        (Incident::Retire, 1),
        (Incident::Ask(Action::Replace), 2),
        (Incident::MendNodes, 0),
    ] {
        simulation.perform(incident, ordinal);
        simulation.settle().unwrap();
    }
    let old = claim(&simulation).unwrap().volume.clone();
    simulation.perform(Setback::SlowDown.into(), 2);
    simulation.perform(
        Incident::Move(Journey {
            cold: true,
            ..TO_NODE_0
        }),
        2,
    );
    step_while(&mut simulation, |it| !is_in_last_pass(&last_operation(it)));
    simulation.perform(Incident::Cancel, 2);
    simulation.settle().unwrap();
    assert_eq!(claim(&simulation).unwrap().volume, old);
    simulation.converge().unwrap();
}

#[test]
fn movers_that_obey_an_earlier_key_are_replaced() {
    let mut simulation = after(
        Scenario::PLAIN,
        &[
            (Setback::SlowDown.into(), 2),
            (Incident::Move(TO_NODE_0), 2),
        ],
    );
    simulation.perform(Setback::RenewKey.into(), 2);
    simulation.converge().unwrap();
    let operation = last_operation(&simulation);
    assert_eq!(
        (operation.phase(), operation.copy().unwrap().attempt),
        (Phase::Succeeded, 1)
    );
}

#[test]
fn a_pod_goes_back_into_traffic_while_its_movers_are_lost_or_silent() {
    let scenario = Scenario {
        gated: true,
        hook: Some((HookPoint::BeforeRemove, true)),
        ..Scenario::PLAIN
    };
    let phase = |it: &Simulation| it.around.cluster.store.all().next().map(Operation::phase);
    for (cold, setback) in [(true, Setback::DrainTargetNode), (false, Setback::CutOff)] {
        let journey = Journey { cold, ..TO_NODE_0 };
        let mut simulation = after(scenario, &[(Incident::Move(journey), 2)]);
        assert_eq!(phase(&simulation), Some(Phase::Draining));
        simulation.perform(setback.into(), 2);
        for _ in 0..2 {
            simulation.wait(Duration::seconds(10)).unwrap();
        }
        assert_eq!(phase(&simulation), Some(Phase::Copying), "{setback:?}");
        simulation.converge().unwrap();
    }
}

#[test]
fn it_ends_when_a_late_webhook_steers_a_second_claim_to_the_copy() {
    let mut simulation = moving(Scenario::PLAIN, TO_NODE_0, |it| {
        it.phase() == Phase::Recovering
    });
    let steered = claim(&simulation).unwrap().clone();
    super::while_reseat_is_frozen(&mut simulation, |it| {
        it.perform(Incident::DeleteClaimsAndPod, 2);
        step_while(it, |it| claim(it).is_some());
        it.around.cluster.store.put(steered);
    });
    assert_eq!(last_operation(&simulation).status.reason, "CannotHandOver");
    simulation.converge().unwrap();
}

#[test]
fn a_cold_move_turns_back_when_the_old_node_is_lost() {
    let journey = Journey {
        cold: true,
        ..TO_NODE_0
    };
    let mut simulation = moving(Scenario::PLAIN, journey, |it| {
        it.copy().is_some_and(|copy| copy.stopped_at.is_some())
    });
    simulation.perform(Incident::DeleteNode, 2);
    simulation.settle().unwrap();
    assert!(last_operation(&simulation).status.rolled_back);
    simulation.converge().unwrap();
}

#[test]
fn no_sender_is_sent_to_a_node_that_is_lost() {
    let mut simulation = after(Scenario::PLAIN, &[]);
    strand(&mut simulation, 2);
    simulation.perform(Incident::Move(TO_NODE_0), 2);
    step_while(&mut simulation, |it| last_operation(it).copy().is_none());
    let store = &mut simulation.around.cluster.store;
    store.author = Author::Person;
    store.remove(Kind::Node, &NAMES.nodes[2]);
    simulation.settle().unwrap();
    assert_eq!(last_operation(&simulation).status.reason, "MoverFailed");
}

#[test]
fn a_cancel_does_not_give_up_a_verified_copy_once_the_old_node_is_lost() {
    let mut simulation = moving(Scenario::PLAIN, TO_NODE_0, |op| {
        op.copy().is_some_and(|copy| copy.digest.is_some())
    });
    let copy = last_operation(&simulation).status.claims[0].copy.clone();
    super::while_reseat_is_frozen(&mut simulation, |frozen| {
        frozen
            .around
            .cluster
            .store
            .remove(Kind::Node, &NAMES.nodes[2]);
        frozen.perform(Incident::Cancel, 2);
    });
    let volume = claim(&simulation).unwrap().volume.as_deref();
    assert_eq!(volume, Some(&*copy.unwrap().name));
}

#[test]
fn a_verified_copy_outlasts_a_rollback_that_fails_and_gets_its_own_reclaim_policy_back() {
    let provisioned = Scenario {
        provisioned: true,
        ..UNSTEERED
    };
    let mut simulation = moving(provisioned, TO_NODE_0, |op| {
        op.copy().is_some_and(|copy| copy.digest.is_some())
    });
    let pin = last_operation(&simulation).status.claims.remove(0);
    simulation.perform(Incident::Cancel, 2);
    step_while(&mut simulation, |run| claim(run).is_some());

    let store = &mut simulation.around.cluster.store;
    store.author = Author::Person;
    store.remove(Kind::Volume, &pin.volume.unwrap().name);
    simulation.settle().unwrap();

    assert!(last_operation(&simulation).has_failed_hand_over());
    assert_eq!(claim(&simulation), None);
    let store = &simulation.around.cluster.store;
    let copy: &Volume = store.get(&pin.copy.unwrap().name).unwrap();
    assert!(copy.is_retained() && volume::is_kept(copy));
    assert_eq!(volume::own_policy(copy), "Delete");
}
