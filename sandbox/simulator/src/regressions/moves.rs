//! Scripted schedules for moves.

use super::{after, last_operation, make_pending, step_while};
use crate::model::{
    Author, Denial, Flags, GroupIncident, HandOverIncident, Incident, MoverIncident, NAMES,
    Scenario,
};
use crate::schedule::Simulation;
use reseat_api::{Action, Duration, HookPoint, MoveMode, Phase};
use reseat_core::stored::volume::Edit;
use reseat_core::volume;
use reseat_core::world::views::{Claim, ClaimRef, Operation, Volume};
use reseat_core::world::{Binding, Kind};

/// The webhook is down, so it does not rewrite new PVCs.
pub(super) const WEBHOOK_DOWN: Scenario = Scenario {
    mutates_claims: false,
    ..Scenario::PLAIN
};

pub(super) const TO_NODE_0: Flags = Flags {
    node: Some(0),
    ..Flags::NONE
};

/// A move of db-2 that has just passed `test`.
pub(super) fn moving(scenario: Scenario, flags: Flags, test: fn(&Operation) -> bool) -> Simulation {
    let mut simulation = after(scenario, &[]);
    simulation.perform(Incident::RequestWith(Action::Move, flags), 2);
    step_while(&mut simulation, |sim| !test(&last_operation(sim)));
    simulation
}

pub(super) fn is_in_last_pass(operation: &Operation) -> bool {
    operation.copy().is_some_and(|copy| copy.last)
}

pub(super) fn claim(simulation: &Simulation) -> Option<&Claim> {
    simulation.around.cluster.store.get("data-db-2")
}

#[test]
fn the_stateful_set_cannot_create_its_own_pvc_during_a_rollback() {
    let mut simulation = moving(WEBHOOK_DOWN, TO_NODE_0, is_in_last_pass);
    let old = claim(&simulation).unwrap().clone();
    simulation.perform(Incident::Cancel, 2);
    step_while(&mut simulation, |sim| claim(sim).is_some());
    super::while_reseat_is_frozen(&mut simulation, |frozen| {
        frozen.settle().unwrap();
        assert_eq!(claim(frozen), None);
    });
    simulation.settle().unwrap();
    assert_eq!(claim(&simulation).unwrap().volume, old.volume);
    simulation.converge().unwrap();
}

#[test]
fn a_move_rolls_back_although_it_cannot_delete_its_staging_pvcs() {
    for intervention in [Incident::Cancel, Incident::DeleteOperation] {
        let mut simulation = moving(Scenario::PLAIN, TO_NODE_0, is_in_last_pass);
        let old = claim(&simulation).unwrap().clone();
        simulation.perform(
            Incident::HandOver(HandOverIncident::Deny(Denial::DeleteClaim)),
            2,
        );
        simulation.perform(intervention, 2);
        simulation.settle().unwrap();
        let new = claim(&simulation).unwrap();
        assert_eq!((new.meta.deleting, &new.volume), (false, &old.volume));
        simulation.converge().unwrap();
    }
}

#[test]
fn a_deleted_move_waits_until_it_can_create_the_pvc() {
    let mut simulation = moving(Scenario::PLAIN, TO_NODE_0, is_in_last_pass);
    simulation.perform(Incident::Mover(MoverIncident::SlowDown), 2);
    simulation.perform(
        Incident::HandOver(HandOverIncident::Deny(Denial::CreateClaim)),
        2,
    );
    simulation.perform(Incident::DeleteOperation, 2);
    simulation.settle().unwrap();
    assert_eq!(last_operation(&simulation).phase(), Phase::RollingBack);
    simulation.converge().unwrap();
}

#[test]
fn a_move_rolls_back_to_a_pv_that_shares_its_folder_with_a_kept_pv() {
    let scenario = Scenario {
        shares_folders: true,
        ..Scenario::PLAIN
    };
    let mut simulation = after(scenario, &[]);
    // With the other nodes cordoned, the replacement gets the same folder.
    for (incident, ordinal) in [
        (Incident::Retire, 0),
        (Incident::Retire, 1),
        (Incident::Request(Action::Replace), 2),
        (Incident::RepairNodes, 0),
    ] {
        simulation.perform(incident, ordinal);
        simulation.settle().unwrap();
    }
    let old = claim(&simulation).unwrap().volume.clone();
    simulation.perform(Incident::Mover(MoverIncident::SlowDown), 2);
    simulation.perform(
        Incident::RequestWith(
            Action::Move,
            Flags {
                cold: true,
                ..TO_NODE_0
            },
        ),
        2,
    );
    step_while(&mut simulation, |sim| {
        !is_in_last_pass(&last_operation(sim))
    });
    simulation.perform(Incident::Cancel, 2);
    simulation.settle().unwrap();
    assert_eq!(claim(&simulation).unwrap().volume, old);
    simulation.converge().unwrap();
}

#[test]
fn movers_with_an_outdated_key_are_replaced() {
    let mut simulation = after(
        Scenario::PLAIN,
        &[
            (Incident::Mover(MoverIncident::SlowDown), 2),
            (Incident::RequestWith(Action::Move, TO_NODE_0), 2),
        ],
    );
    simulation.perform(Incident::Mover(MoverIncident::RenewKey), 2);
    simulation.converge().unwrap();
    let operation = last_operation(&simulation);
    assert_eq!(
        (operation.phase(), operation.copy().unwrap().attempt),
        (Phase::Succeeded, 1)
    );
}

#[test]
fn a_pod_goes_back_into_traffic_while_its_movers_are_lost_or_unreachable() {
    let scenario = Scenario {
        gated: true,
        hook: Some((HookPoint::BeforeRemove, true)),
        ..Scenario::PLAIN
    };
    let phase = |sim: &Simulation| sim.around.cluster.store.all().next().map(Operation::phase);
    for (cold, incident) in [
        (true, MoverIncident::DrainTargetNode),
        (false, MoverIncident::CutOff),
    ] {
        let flags = Flags { cold, ..TO_NODE_0 };
        let mut simulation = after(scenario, &[(Incident::RequestWith(Action::Move, flags), 2)]);
        assert_eq!(phase(&simulation), Some(Phase::Draining));
        simulation.perform(Incident::Mover(incident), 2);
        for _ in 0..2 {
            simulation.wait(Duration::seconds(10)).unwrap();
        }
        assert_eq!(phase(&simulation), Some(Phase::Copying), "{incident:?}");
        simulation.converge().unwrap();
    }
}

#[test]
fn a_move_fails_if_a_stale_webhook_points_a_second_pvc_at_the_copy() {
    let mut simulation = moving(Scenario::PLAIN, TO_NODE_0, |op| {
        op.phase() == Phase::Recovering
    });
    let mutated = claim(&simulation).unwrap().clone();
    super::while_reseat_is_frozen(&mut simulation, |frozen| {
        frozen.perform(Incident::DeleteClaimsAndPod, 2);
        step_while(frozen, |sim| claim(sim).is_some());
        frozen.around.cluster.store.put(mutated);
    });
    assert_eq!(last_operation(&simulation).status.reason, "CannotHandOver");
    simulation.converge().unwrap();
}

#[test]
fn a_cold_move_rolls_back_when_the_old_node_is_lost() {
    let flags = Flags {
        cold: true,
        ..TO_NODE_0
    };
    let mut simulation = moving(Scenario::PLAIN, flags, |op| {
        op.copy().is_some_and(|copy| copy.stopped_at.is_some())
    });
    simulation.perform(Incident::DeleteNode, 2);
    simulation.settle().unwrap();
    assert!(last_operation(&simulation).status.rolled_back);
    simulation.converge().unwrap();
}

#[test]
fn no_sender_is_sent_to_a_node_that_is_lost() {
    let mut simulation = after(Scenario::PLAIN, &[]);
    make_pending(&mut simulation, 2);
    simulation.perform(Incident::RequestWith(Action::Move, TO_NODE_0), 2);
    step_while(&mut simulation, |sim| last_operation(sim).copy().is_none());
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
fn a_failed_rollback_keeps_the_verified_copy_and_records_its_reclaim_policy() {
    let provisioned = Scenario {
        provisioned: true,
        ..WEBHOOK_DOWN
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

#[test]
fn no_pod_starts_after_a_person_deletes_the_original_pv_of_a_cold_move() {
    let flags = Flags {
        cold: true,
        ..TO_NODE_0
    };
    let mut simulation = moving(WEBHOOK_DOWN, flags, is_in_last_pass);
    let original = claim(&simulation).unwrap().volume.clone().unwrap();
    let store = &mut simulation.around.cluster.store;
    let mounts = store.disks.mounts.len();
    store.author = Author::Person;
    store.remove(Kind::Volume, &original);
    simulation.perform(Incident::Cancel, 2);
    simulation.wait(Duration::seconds(3600)).unwrap();
    assert!(last_operation(&simulation).has_failed_hand_over());
    assert_eq!(simulation.around.cluster.store.disks.mounts.len(), mounts);
    simulation.converge().unwrap();
}

#[test]
fn a_move_that_is_deleted_and_then_fails_keeps_its_fence() {
    let mut simulation = moving(WEBHOOK_DOWN, TO_NODE_0, is_in_last_pass);
    let original = claim(&simulation).unwrap().volume.clone().unwrap();
    let name = last_operation(&simulation).meta.name;
    let store = &mut simulation.around.cluster.store;
    let mounts = store.disks.mounts.len();
    store.author = Author::Person;
    store.remove(Kind::Volume, &original);
    store.delete(Kind::Operation, &name);
    simulation.wait(Duration::seconds(3600)).unwrap();
    assert!(last_operation(&simulation).has_failed_hand_over());
    assert_eq!(simulation.around.cluster.store.disks.mounts.len(), mounts);
    simulation.converge().unwrap();
}

#[test]
fn a_kept_copy_never_names_a_pvc_that_is_bound_elsewhere() {
    let scenario = Scenario {
        claims: 2,
        provisioned: true,
        ..Scenario::PLAIN
    };
    let mut simulation = moving(scenario, TO_NODE_0, Operation::is_copy_verified);
    let pins = last_operation(&simulation).status.claims;
    step_while(&mut simulation, |sim| claim(sim).is_some());

    // The hand-over fails at the first PVC, while the second one is still terminating.
    simulation.leaders[0].frozen_until = usize::MAX;
    simulation.settle().unwrap();
    simulation.perform(Incident::DeleteClaimsAndPod, 2);
    simulation.settle().unwrap();
    simulation.leaders[0].frozen_until = 0;
    let copy = &pins[1].copy.as_ref().unwrap().name;
    while simulation.step().unwrap() {
        let store = &simulation.around.cluster.store;
        let old = store.all::<Claim>().find(|pvc| pvc.meta.uid == pins[1].uid);
        assert!(!old.is_some_and(|old| store.get::<Volume>(copy).unwrap().is_bound_to(old)));
    }

    assert!(last_operation(&simulation).has_failed_hand_over());
    let store = &simulation.around.cluster.store;
    assert!(volume::is_kept(store.get(copy).unwrap()));
}

#[test]
fn the_old_pv_of_an_unused_pvc_is_kept_for_the_pod_that_comes_later() {
    let scenario = Scenario {
        replicas: 1,
        move_mode: MoveMode::OnNodeRetire,
        ..Scenario::PLAIN
    };
    let incidents = [
        Incident::Group(GroupIncident::OrphanPods),
        Incident::Drain { retiring: true },
        Incident::FailReadinessOfSuccessors,
        Incident::Group(GroupIncident::Revert),
    ];
    let mut simulation = after(scenario, &incidents.map(|incident| (incident, 0)));
    let moved = last_operation(&simulation);
    assert_eq!((moved.phase(), &*moved.spec.pod), (Phase::Succeeded, ""));
    let is_any_kept = |sim: &Simulation| sim.around.cluster.store.all().any(volume::is_kept);

    simulation.wait(Duration::seconds(3600)).unwrap();
    assert!(is_any_kept(&simulation));
    simulation.converge().unwrap();
    assert!(!is_any_kept(&simulation));
}

#[test]
fn a_late_write_cannot_give_an_abandoned_copy_to_the_name_of_the_pvc() {
    let mut simulation = moving(Scenario::PLAIN, TO_NODE_0, Operation::is_copy_verified);
    let copy = last_operation(&simulation).status.claims[0].copy.clone();
    let store = &simulation.around.cluster.store;
    let copy = store.get::<Volume>(&copy.unwrap().name).unwrap();
    let staging = copy.claim_ref.clone().unwrap();
    let by_name = ClaimRef::new(&staging.namespace, "data-db-2", None);
    let late_write = Edit::of(copy).binding(Binding::Lock(by_name)).effect();

    simulation.perform(Incident::DeleteOperation, 2);
    step_while(&mut simulation, |sim| {
        let staging = sim.around.cluster.store.get::<Claim>(&staging.name);
        staging.is_some_and(|pvc| !pvc.meta.deleting)
    });

    let store = &mut simulation.around.cluster.store;
    assert!(store.apply(&late_write, Author::Person).is_err());
    simulation.converge().unwrap();
}
