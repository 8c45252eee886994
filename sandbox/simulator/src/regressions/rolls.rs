//! Scripted schedules for rolls.

use super::{after, step_while, while_reseat_is_frozen};
use crate::model::{Denial, Flags, HandOverIncident, Incident, RollCommand, Scenario, Store};
use crate::random::Random;
use crate::schedule::Simulation;
use reseat_api::{Action, Duration, HookStatus, Phase, keys};
use reseat_core::world::Kind;
use reseat_core::world::views::{Claim, Operation, Volume};

const WIPING: Scenario = Scenario {
    provisioned: false,
    reclaim: Some("wipe"),
    ..Scenario::PLAIN
};

fn step_until(simulation: &mut Simulation, test: impl Fn(&Store) -> bool) {
    step_while(simulation, |sim| !test(&sim.around.cluster.store));
}

/// A roll in which the first member has just passed `test`, and the ordinal of that member.
fn rolling(
    scenario: Scenario,
    how: RollCommand,
    test: fn(&Operation) -> bool,
) -> (Simulation, usize) {
    let mut simulation = after(scenario, &[]);
    simulation.perform(Incident::Roll(how), 0);
    step_until(&mut simulation, |store| store.all().any(test));
    let ordinal = simulation.around.cluster.store.all().position(test);
    (simulation, ordinal.unwrap())
}

#[test]
fn a_member_whose_action_has_run_keeps_its_turn_when_it_becomes_the_primary() {
    let scenario = Scenario {
        roles: true,
        actions: true,
        ..Scenario::PLAIN
    };
    let (mut simulation, ordinal) = rolling(scenario, RollCommand::Replace, Operation::has_acted);
    simulation.perform(Incident::Promote, ordinal);
    simulation.converge().unwrap();
    let mut members = simulation.around.cluster.store.all::<Operation>();
    assert!(members.all(|op| op.phase() == Phase::Succeeded));
}

#[test]
fn a_move_releases_a_pvc_that_someone_deletes_with_its_pod() {
    let is_draining = |op: &Operation| op.phase() == Phase::Draining;
    let migration = RollCommand::Migrate(Action::Move, Flags::OTHER_CLASS);
    let (mut simulation, ordinal) = rolling(Scenario::PLAIN, migration, is_draining);
    simulation.perform(Incident::DeleteClaimsAndPod, ordinal);
    simulation.converge().unwrap();
}

#[test]
fn a_leader_that_froze_between_two_reads_does_not_roll_back_after_a_wipe() {
    for seed in 0..100 {
        let is_removing = |op: &Operation| op.phase() == Phase::Removing;
        let (mut simulation, _) = rolling(WIPING, RollCommand::InPlace, is_removing);
        let is_wiped = |pv: &Volume| pv.meta.annotations.has(keys::WIPED);
        step_until(&mut simulation, |store| store.all().any(is_wiped));
        simulation.leaders[0].watch(&mut simulation.around);
        (simulation.around.random, simulation.around.fault_rate) = (Random::new(seed), 1000);
        for _ in 0..2 + seed % 4 {
            simulation.leaders[0].work(&mut simulation.around);
        }
        simulation.around.fault_rate = 0;
        simulation.leaders[0].frozen_until = usize::MAX;
        for kind in Kind::ALL {
            simulation.leaders[0].stall_watch(kind, usize::MAX);
        }
        simulation.start_leader();
        step_until(&mut simulation, |store| {
            store.get::<Claim>("data-db-0").is_none()
        });
        simulation.leaders[1].frozen_until = usize::MAX;
        simulation.leaders[0].frozen_until = 0;
        simulation.settle().unwrap();
        let mut members = simulation.around.cluster.store.all::<Operation>();
        assert!(members.all(|op| !op.status.rolled_back), "seed {seed}");
    }
}

#[test]
fn a_cancel_that_races_with_a_wipe_either_rolls_back_or_completes() {
    let is_ordered = |pv: &Volume| pv.meta.annotations.has(keys::WIPE_CLAIM);
    let two_claims = Scenario {
        claims: 2,
        ..WIPING
    };
    let mut ends = Vec::new();
    for steps in 0..40 {
        let is_removing = |op: &Operation| op.phase() == Phase::Removing;
        let (mut simulation, ordinal) = rolling(two_claims, RollCommand::InPlace, is_removing);
        step_until(&mut simulation, |store| store.all().any(is_ordered));
        simulation.perform(Incident::Cancel, ordinal);
        for _ in 0..steps {
            simulation.step().unwrap();
        }
        while_reseat_is_frozen(&mut simulation, |_| {});
        simulation.wait(Duration::seconds(3600)).unwrap();
        let mut members = simulation.around.cluster.store.all::<Operation>();
        ends.push(members.nth(ordinal).unwrap().status.reason.clone());
    }
    ends.dedup();
    assert_eq!(ends, ["Completed", "RolledBack"]);
}

#[test]
fn a_cancel_that_is_denied_until_the_wipe_has_begun_lets_the_wipe_finish() {
    let is_removing = |op: &Operation| op.phase() == Phase::Removing;
    let has =
        |key| move |store: &Store| store.all::<Volume>().any(|pv| pv.meta.annotations.has(key));
    let (mut simulation, ordinal) = rolling(WIPING, RollCommand::InPlace, is_removing);
    step_until(&mut simulation, has(keys::WIPE_CLAIM));
    simulation.perform(
        Incident::HandOver(HandOverIncident::Deny(Denial::EditVolume)),
        ordinal,
    );
    simulation.perform(Incident::Cancel, ordinal);
    let run_only_reseat = |sim: &mut Simulation| {
        while sim.leaders[0].watch(&mut sim.around) || sim.leaders[0].work(&mut sim.around) {}
        sim.around
            .cluster
            .store
            .all::<Operation>()
            .nth(ordinal)
            .unwrap()
            .clone()
    };
    assert!(run_only_reseat(&mut simulation).status.denied);

    simulation.leaders[0].frozen_until = usize::MAX;
    step_until(&mut simulation, has(keys::WIPING));
    simulation.leaders[0].frozen_until = 0;

    assert!(!run_only_reseat(&mut simulation).status.rolled_back);
    simulation.converge().unwrap();
}

#[test]
fn a_paused_move_that_waits_for_its_switchover_writes_nothing() {
    let scenario = Scenario {
        replicas: 2,
        roles: true,
        switches_over: true,
        ..Scenario::PLAIN
    };
    let is_switching = |op: &Operation| op.status.hooks.iter().any(HookStatus::is_running);
    let (mut simulation, _) = rolling(
        scenario,
        RollCommand::Migrate(Action::Move, Flags::OTHER_CLASS),
        is_switching,
    );
    // The new leader cannot learn the command's result.
    simulation.leaders.clear();
    simulation.start_leader();
    simulation.perform(Incident::PausePolicy, 0);
    for _ in 0..20 {
        simulation.wait(Duration::seconds(5)).unwrap();
    }
}

#[test]
fn a_migration_expands_the_small_pvcs_and_moves_the_one_that_must_shrink() {
    let scenario = Scenario {
        claims: 2,
        expands: true,
        ..Scenario::PLAIN
    };
    let migration = RollCommand::Migrate(Action::Move, Flags::TWO_GI);
    let incidents = [
        (Incident::HandOver(HandOverIncident::ExpandClaim), 1),
        (Incident::Roll(migration), 0),
    ];
    let mut simulation = after(scenario, &incidents);
    simulation.converge().unwrap();
    let store = &simulation.around.cluster.store;
    let members: Vec<_> = (store.all::<Operation>())
        .map(|op| (op.spec.action, op.phase()))
        .collect();
    let actions = [Action::Expand, Action::Move, Action::Expand];
    assert_eq!(members, actions.map(|action| (action, Phase::Succeeded)));
    let sizes: Vec<_> = (store.all::<Claim>())
        .map(|pvc| store.volume_of(pvc).map(|pv| pv.bytes >> 30))
        .collect();
    assert_eq!(sizes, [Some(2); 6]);
}
