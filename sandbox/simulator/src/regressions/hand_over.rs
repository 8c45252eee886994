//! The same for the hand-over.

use super::{after, last_operation, step_until, step_while, while_reseat_is_frozen};
use crate::model::{Author, Denial, Incident, Scenario, Twist, edited};
use crate::schedule::Simulation;
use reseat_api::{Action, Phase, keys};
use reseat_core::operation::is_held;
use reseat_core::reconciler::{Key, Reconciler};
use reseat_core::world::views::{Claim, View, Volume};
use reseat_core::world::{Effect, Inputs, Kind, Read, Settings, World};

const REPLACE: (Incident, usize) = (Incident::Ask(Action::Replace), 2);

/// A replacement of db-2 with a larger disk has committed, and then the denial begins.
fn denied(scenario: Scenario, denial: Denial) -> Simulation {
    let mut simulation = after(scenario, &[]);
    let larger = Twist::Choose {
        node: None,
        class: false,
        size: Some(2),
    };
    simulation.perform(Incident::Twist(larger), 2);
    step_until(&mut simulation, Phase::Removing);
    simulation.perform(Incident::Twist(Twist::Deny(denial)), 2);
    simulation
}

fn step_until_claim(simulation: &mut Simulation, test: impl Fn(&Claim) -> bool) -> Claim {
    let claim = |it: &Simulation| it.around.cluster.store.get::<Claim>("data-db-2").cloned();
    step_while(simulation, |it| !claim(it).is_some_and(|it| test(&it)));
    claim(simulation).unwrap()
}

#[test]
fn it_is_no_rollback_if_the_old_volume_has_gone() {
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
fn a_spared_claim_that_someone_deletes_gets_its_volume_back() {
    let mut simulation = denied(Scenario::PLAIN, Denial::DeleteClaim);
    simulation.perform(Incident::Cancel, 2);
    step_until_claim(&mut simulation, |it| it.meta.labels.has(keys::SPARED_BY));
    simulation.perform(Incident::DeleteClaimsAndPod, 2);
    simulation.settle().unwrap();
    assert_eq!(last_operation(&simulation).status.reason, "RolledBack");
    simulation.converge().unwrap();
}

#[test]
fn a_deleted_operation_leaves_no_squatter_on_a_deleted_claim() {
    let mut simulation = denied(Scenario::PLAIN, Denial::RemovePod);
    while_reseat_is_frozen(&mut simulation, |it| it.perform(Incident::DeletePod, 2));
    simulation.perform(Incident::DeleteOperation, 2);
    simulation.converge().unwrap();
}

#[test]
fn an_undo_without_a_pod_does_not_succeed_on_a_stale_claim() {
    let mut simulation = after(Scenario::PLAIN, &[REPLACE, (Incident::ScaleDown, 2)]);
    simulation.perform(Incident::Ask(Action::Restore), 2);
    step_until(&mut simulation, Phase::Recovering);
    for kind in [Kind::Claim, Kind::Volume] {
        simulation.leaders[0].stall_watch(kind, usize::MAX);
    }
    while_reseat_is_frozen(&mut simulation, |it| {
        it.perform(Incident::DeleteClaimsAndPod, 2)
    });
    assert_eq!(last_operation(&simulation).phase(), Phase::Recovering);
}

#[test]
fn a_write_on_its_way_to_the_claim_fails_once_the_chosen_volume_has_gone() {
    for is_late in [false, true] {
        let mut simulation = after(Scenario::PLAIN, &[REPLACE]);
        simulation.perform(Incident::Ask(Action::Restore), 2);
        step_until(&mut simulation, Phase::Removing);
        let seen = step_until_claim(&mut simulation, |it| is_held(&it.meta) == is_late);
        simulation.perform(Incident::Twist(Twist::DeleteChosenVolume), 2);
        step_while(&mut simulation, |it| last_operation(it).is_open());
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
fn each_new_claim_is_read_after_the_volume_that_has_bound_to_it() {
    let two_claims = Scenario {
        claims: 2,
        ..Scenario::PLAIN
    };
    let mut simulation = after(two_claims, &[REPLACE]);
    simulation.perform(Incident::Ask(Action::Restore), 2);
    step_until(&mut simulation, Phase::Removing);
    let operation = last_operation(&simulation);
    simulation.settle().unwrap();

    // A former leader sees each volume with its new claim, and none of those claims.
    let store = &simulation.around.cluster.store;
    let (mut world, name) = (World::default(), operation.meta.name.clone());
    let kinds = Kind::ALL.into_iter();
    for kind in kinds.filter(|it| ![Kind::Claim, Kind::Operation].contains(it)) {
        for object in store.objects(kind) {
            world.put(object.clone());
        }
    }
    // A later operation has marked each volume for the claim that has it.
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
        let is_later = |it: &Read| matches!(it, Read::After(uid, ..) if *uid == claim.meta.uid);
        assert!(key.decide(inputs).confirm.iter().any(is_later));
        world.put(claim.clone());
    }
}
