//! Scripted schedules for the hand-over.

use super::{after, last_operation, step_until, step_while, while_reseat_is_frozen};
use crate::model::{Author, Denial, Flags, HandOverIncident, Incident, Scenario, edited};
use crate::schedule::Simulation;
use reseat_api::{Action, Phase, keys};
use reseat_core::reconciler::{Key, Reconciler};
use reseat_core::world::views::{Claim, View, Volume};
use reseat_core::world::{Effect, Inputs, Kind, Read, Settings, World};

const REPLACE: (Incident, usize) = (Incident::Request(Action::Replace), 2);

/// A replacement of db-2 with a larger disk has committed, and then the denial begins.
fn denied(scenario: Scenario, denial: Denial) -> Simulation {
    let mut simulation = after(scenario, &[]);
    simulation.perform(Incident::RequestWith(Action::Replace, Flags::TWO_GI), 2);
    step_until(&mut simulation, Phase::Removing);
    simulation.perform(Incident::HandOver(HandOverIncident::Deny(denial)), 2);
    simulation
}

fn step_until_claim(simulation: &mut Simulation, test: impl Fn(&Claim) -> bool) -> Claim {
    let claim = |sim: &Simulation| sim.around.cluster.store.get::<Claim>("data-db-2").cloned();
    step_while(simulation, |sim| !claim(sim).is_some_and(|pvc| test(&pvc)));
    claim(simulation).unwrap()
}

#[test]
fn a_rollback_fails_if_the_original_pv_is_gone() {
    let unkept = Scenario {
        keeps: false,
        ..Scenario::PLAIN
    };
    let mut simulation = denied(unkept, Denial::CreateClaim);
    simulation.settle().unwrap();
    simulation.perform(Incident::Cancel, 2);
    simulation.settle().unwrap();
    assert_eq!(last_operation(&simulation).status.reason, "CannotHandOver");
    simulation.converge().unwrap();
}

#[test]
fn a_pvc_that_someone_deletes_as_a_rollback_starts_gets_its_pv_back() {
    let mut simulation = denied(Scenario::PLAIN, Denial::DeleteClaim);
    simulation.perform(Incident::Cancel, 2);
    step_until_claim(&mut simulation, |pvc| pvc.meta.labels.has(keys::SPARED_BY));
    simulation.perform(Incident::DeleteClaimsAndPod, 2);
    simulation.settle().unwrap();
    assert_eq!(last_operation(&simulation).status.reason, "RolledBack");
    simulation.converge().unwrap();
}

#[test]
fn a_deleted_operation_leaves_no_pod_on_a_terminating_pvc() {
    let mut simulation = denied(Scenario::PLAIN, Denial::RemovePod);
    while_reseat_is_frozen(&mut simulation, |sim| sim.perform(Incident::DeletePod, 2));
    simulation.perform(Incident::DeleteOperation, 2);
    simulation.converge().unwrap();
}

#[test]
fn an_undo_without_a_pod_does_not_succeed_on_a_stale_claim() {
    let mut simulation = after(Scenario::PLAIN, &[REPLACE, (Incident::ScaleDown, 2)]);
    simulation.perform(Incident::Request(Action::Restore), 2);
    step_until(&mut simulation, Phase::Recovering);
    for kind in [Kind::Claim, Kind::Volume] {
        simulation.leaders[0].stall_watch(kind, usize::MAX);
    }
    while_reseat_is_frozen(&mut simulation, |sim| {
        sim.perform(Incident::DeleteClaimsAndPod, 2)
    });
    assert_eq!(last_operation(&simulation).phase(), Phase::Recovering);
}

#[test]
fn a_late_pvc_deletion_fails_once_the_chosen_pv_is_gone() {
    for is_late in [false, true] {
        let mut simulation = after(Scenario::PLAIN, &[REPLACE]);
        simulation.perform(Incident::Request(Action::Restore), 2);
        step_until(&mut simulation, Phase::Removing);
        let seen = step_until_claim(&mut simulation, |pvc| pvc.meta.is_held() == is_late);
        simulation.perform(Incident::HandOver(HandOverIncident::DeleteChosenVolume), 2);
        step_while(&mut simulation, |sim| last_operation(sim).is_open());
        let store = &mut simulation.around.cluster.store;
        assert!(
            store
                .apply(&Effect::Delete(seen.pin()), Author::Person)
                .is_err()
        );
        assert!(!store.get::<Claim>("data-db-2").unwrap().meta.deleting);
        assert_eq!(last_operation(&simulation).phase(), Phase::Refused);
        simulation.converge().unwrap();
    }
}

#[test]
fn each_new_pvc_is_read_before_its_pv_is_taken_from_it() {
    let two_claims = Scenario {
        claims: 2,
        ..Scenario::PLAIN
    };
    let mut simulation = after(two_claims, &[REPLACE]);
    simulation.perform(Incident::Request(Action::Restore), 2);
    step_until(&mut simulation, Phase::Removing);
    let operation = last_operation(&simulation);
    simulation.settle().unwrap();

    // A former leader's cache has each PV bound to its new PVC, but none of those PVCs.
    let store = &simulation.around.cluster.store;
    let (mut world, name) = (World::default(), operation.meta.name.clone());
    let kinds = Kind::ALL.into_iter();
    for kind in kinds.filter(|kind| ![Kind::Claim, Kind::Operation].contains(kind)) {
        for object in store.objects(kind) {
            world.put(object.clone());
        }
    }
    // A later operation has annotated each PV with its current PVC.
    for mut volume in store.all::<Volume>().cloned() {
        let holder = [(keys::REPLACED_CLAIM, volume.claim_uid())];
        volume.meta.annotations = edited(&volume.meta.annotations, &holder);
        volume.meta.version += 1;
        world.put(volume);
    }
    world.put(operation.clone());
    let claims = operation.status.claims.iter();
    for claim in claims.map(|pin| store.get::<Claim>(&pin.name).unwrap()) {
        let inputs = Inputs {
            world: &world,
            settings: &Settings::default(),
            now: store.now,
        };
        let key = Key {
            reconciler: Reconciler::Operation,
            namespace: claim.meta.namespace.clone(),
            name: name.clone(),
        };
        let (decision, reads, _) = key.decide_and_record(inputs);
        assert!(decision.needs_confirming && reads.contains(&Read::of(claim)));
        world.put(claim.clone());
    }
}
