//! Scripted schedules for the PV and the PVC that a move creates.

use super::moves::{TO_NODE_0, WEBHOOK_DOWN, claim, moving};
use super::{after, last_operation, step_while, while_reseat_is_frozen};
use crate::model::{Incident, MoverIncident, Scenario};
use crate::schedule::Simulation;
use reseat_api::{Action, Duration, Phase, keys};
use reseat_core::world::views::{Operation, Pod, Volume};

fn copy(simulation: &Simulation) -> Option<&Volume> {
    let mut volumes = simulation.around.cluster.store.all::<Volume>();
    volumes.find(|pv| pv.meta.annotations.has(keys::COPY_FOR))
}

#[test]
fn an_unwritten_spare_returns_to_its_pool() {
    let scenario = Scenario {
        provisioned: false,
        ..Scenario::PLAIN
    };
    let mut simulation = after(scenario, &[]);
    simulation.perform(Incident::Request(Action::Move), 0);
    step_while(&mut simulation, |sim| copy(sim).is_none());
    let name = copy(&simulation).unwrap().meta.name.clone();
    simulation.perform(Incident::Cancel, 0);
    simulation.settle().unwrap();
    let spare: &Volume = simulation.around.cluster.store.get(&name).unwrap();
    assert_eq!(spare.claim_ref, None);
    assert!(!spare.meta.annotations.has(keys::REPLACED_BY));
    simulation.converge().unwrap();
}

#[test]
fn a_pv_that_is_not_empty_stays_even_if_someone_deletes_its_staging_pvc() {
    for is_claim_deleted in [false, true] {
        let mut simulation = after(
            Scenario::PLAIN,
            &[(Incident::Mover(MoverIncident::TakeNextTarget), 2)],
        );
        simulation.perform(Incident::RequestWith(Action::Move, TO_NODE_0), 2);
        step_while(&mut simulation, |sim| {
            last_operation(sim)
                .copy()
                .is_none_or(|copy| !copy.not_empty)
        });
        if is_claim_deleted {
            while_reseat_is_frozen(&mut simulation, |frozen| {
                frozen.perform(Incident::Mover(MoverIncident::DeleteStagingClaim), 2)
            });
        }
        simulation.wait(Duration::seconds(48 * 3600)).unwrap();
        let volume = copy(&simulation).unwrap();
        assert!(volume.is_retained() && volume.is_released());
        simulation.converge().unwrap();
    }
}

#[test]
fn the_movers_are_gone_before_the_copy_is_reserved() {
    let mut simulation = moving(Scenario::PLAIN, TO_NODE_0, Operation::is_copy_verified);
    step_while(&mut simulation, |sim| {
        copy(sim).unwrap().claim_uid().is_some()
    });
    let mut pods = simulation.around.cluster.store.all::<Pod>();
    assert!(pods.all(|pod| pod.meta.mover_of().is_none()));
}

#[test]
fn the_new_pvc_gets_the_field_managers_and_its_pv_the_reclaim_policy_of_the_old_one() {
    let scenario = Scenario {
        applies_claims: true,
        ..WEBHOOK_DOWN
    };
    let mut simulation = moving(scenario, TO_NODE_0, Operation::is_copy_verified);
    step_while(&mut simulation, |sim| claim(sim).is_some());
    step_while(&mut simulation, |sim| claim(sim).is_none());
    assert!(claim(&simulation).unwrap().meta.reseat_manages_spec);
    assert!(copy(&simulation).unwrap().is_retained());

    simulation.settle().unwrap();
    assert_eq!(last_operation(&simulation).phase(), Phase::Succeeded);
    let (store, new) = (
        &simulation.around.cluster.store,
        claim(&simulation).unwrap(),
    );
    assert!(!new.meta.reseat_manages_spec);
    assert_eq!(store.volume_of(new).unwrap().reclaim_policy, "Delete");
}
