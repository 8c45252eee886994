//! Scripted schedules, most of them reduced from a random one that failed. Seeds cannot serve as regression
//! tests, because one more read in a decision changes the whole schedule.

mod budget;
mod copies;
mod deadline;
mod hand_over;
mod moves;
mod rolls;

use k8s_openapi::apimachinery::pkg::util::intstr::IntOrString;

use super::model::{Author, Incident, NAMES, Scenario, StorageIncident, edited};
use super::random::Random;
use super::schedule::Simulation;
use reseat_api::{Action, Duration, Phase, ReplaceMode, Trigger, keys};
use reseat_core::world::Kind;
use reseat_core::world::views::{Node, Operation, Pod, Policy, Volume, VolumePhase};

const ORDERED_AND_GATED: Scenario = Scenario {
    ordered: true,
    gated: true,
    ..Scenario::PLAIN
};

const TWO_GATES_UNDER_A_BUDGET: Scenario = Scenario {
    gated: true,
    pdb: true,
    max_unavailable: 2,
    ..Scenario::PLAIN
};

/// Applies each incident to its replica, and runs until the cluster is idle after each.
fn after(scenario: Scenario, incidents: &[(Incident, usize)]) -> Simulation {
    let mut simulation = Simulation::new(scenario, Random::new(0));
    simulation.settle().unwrap();
    for (incident, ordinal) in incidents {
        simulation.perform(*incident, *ordinal);
        simulation.settle().unwrap();
    }
    simulation
}

fn last_operation(simulation: &Simulation) -> Operation {
    simulation
        .around
        .cluster
        .store
        .all::<Operation>()
        .last()
        .unwrap()
        .clone()
}

#[track_caller]
fn step_while(simulation: &mut Simulation, condition: impl Fn(&Simulation) -> bool) {
    while condition(simulation) {
        assert!(simulation.step().unwrap(), "the cluster became idle first");
    }
}

#[track_caller]
fn step_until(simulation: &mut Simulation, phase: Phase) {
    step_while(simulation, |sim| last_operation(sim).status.phase != phase);
}

/// Freezes reseat, runs `meanwhile`, and resumes reseat when the rest of the cluster is idle.
fn while_reseat_is_frozen(simulation: &mut Simulation, meanwhile: impl FnOnce(&mut Simulation)) {
    simulation.leaders[0].frozen_until = usize::MAX;
    meanwhile(simulation);
    simulation.settle().unwrap();
    simulation.leaders[0].frozen_until = 0;
    simulation.settle().unwrap();
}

/// Leaves the replica Pending, by cordoning the node of its PV.
fn make_pending(simulation: &mut Simulation, ordinal: usize) {
    simulation.perform(Incident::Retire, ordinal);
    simulation.perform(Incident::DeletePod, ordinal);
    simulation.settle().unwrap();
}

/// Commits an operation on a Pending replica, whose pod then starts before it is evicted.
fn commit_then_run(simulation: &mut Simulation, ordinal: usize) {
    simulation.perform(Incident::Request(Action::Delete), ordinal);
    step_until(simulation, Phase::Removing);
    while_reseat_is_frozen(simulation, |simulation| {
        let store = &mut simulation.around.cluster.store;
        store.put(Node {
            cordoned: false,
            ..store.get::<Node>(&NAMES.nodes[ordinal]).unwrap().clone()
        });
    });
}

#[test]
fn a_draining_pod_and_a_committed_pod_do_not_wait_for_each_other() {
    let mut simulation = after(TWO_GATES_UNDER_A_BUDGET, &[]);
    simulation.perform(Incident::Request(Action::Replace), 2);
    let is_closed = |pod: &Pod| pod.is_gate_closed();
    while !simulation.around.cluster.store.all().any(is_closed) {
        assert!(simulation.step().unwrap(), "no gate was closed");
    }
    while_reseat_is_frozen(&mut simulation, |simulation| make_pending(simulation, 0));
    commit_then_run(&mut simulation, 0);
    simulation.converge().unwrap();
}

#[test]
fn a_drain_that_takes_a_peer_down_is_retried_with_backoff() {
    let scenario = Scenario {
        gated: true,
        waits: true,
        ..Scenario::PLAIN
    };
    let mut simulation = after(scenario, &[(Incident::Request(Action::Replace), 0)]);
    for _ in 0..600 {
        let store = &simulation.around.cluster.store;
        let is_out = store.get::<Pod>("db-0").unwrap().is_gate_closed();
        simulation.perform(
            if is_out {
                Incident::FailReadiness
            } else {
                Incident::RestoreReadiness
            },
            1,
        );
        simulation.wait(Duration::seconds(1)).unwrap();
    }
    let status = last_operation(&simulation).status;
    assert_eq!((status.interruptions, &*status.reason), (5, "BackingOff"));
}

#[test]
fn two_draining_operations_finish_after_the_budget_shrinks() {
    let scenario = Scenario {
        waits: true,
        max_unavailable: 2,
        ..Scenario::PLAIN
    };
    let replace = Incident::Request(Action::Replace);
    let mut simulation = after(scenario, &[(replace, 0), (replace, 1)]);
    let store = &mut simulation.around.cluster.store;
    let mut policy = store.get::<Policy>("db").unwrap().clone();
    policy.spec.max_unavailable = IntOrString::Int(1);
    store.author = Author::Person;
    store.put(policy);
    simulation.converge().unwrap();
}

#[test]
fn a_label_takes_over_from_an_automatic_operation_that_has_lost_its_slot() {
    let scenario = Scenario {
        waits: true,
        replace_mode: ReplaceMode::OnNodeRetire,
        ..Scenario::PLAIN
    };
    let incidents = [
        (Incident::Retire, 0),
        (Incident::Label(Kind::Pod, keys::TO_REPLACE), 0),
        (Incident::FailReadiness, 1),
    ];
    // Only some orders reconcile the pod before the slot is freed.
    for seed in 0..50 {
        let mut simulation = after(scenario, &incidents);
        simulation.around.random = Random::new(seed);
        simulation.around.fault_rate = 8;
        simulation.wait(Duration::seconds(10)).unwrap();
        simulation.around.fault_rate = 0;
        simulation.around.step += 1000;
        simulation.wait(Duration::seconds(10)).unwrap();
        assert_eq!(last_operation(&simulation).spec.trigger, Trigger::Label);
    }
}

#[test]
fn two_committed_pods_do_not_wait_for_each_other() {
    let mut simulation = after(TWO_GATES_UNDER_A_BUDGET, &[]);
    make_pending(&mut simulation, 0);
    make_pending(&mut simulation, 1);
    commit_then_run(&mut simulation, 0);
    commit_then_run(&mut simulation, 1);
    simulation.converge().unwrap();
}

#[test]
fn a_closed_gate_does_not_block_an_ordered_set_before_the_commit() {
    let scenario = Scenario {
        waits: true,
        ..ORDERED_AND_GATED
    };
    let mut simulation = after(
        scenario,
        &[
            (Incident::Request(Action::Delete), 1),
            (Incident::DeletePod, 2),
        ],
    );
    simulation.converge().unwrap();
}

#[test]
fn a_closed_gate_does_not_block_an_ordered_set_after_the_commit() {
    let mut simulation = after(
        Scenario {
            pdb: true,
            ..ORDERED_AND_GATED
        },
        &[],
    );
    simulation.perform(Incident::Request(Action::Replace), 0);
    step_until(&mut simulation, Phase::Removing);
    simulation.perform(Incident::DeletePod, 2);
    simulation.converge().unwrap();
}

#[test]
fn a_peer_on_a_dead_node_counts_as_down_although_the_watch_lags() {
    let mut simulation = after(Scenario::PLAIN, &[]);
    simulation.leaders[0].stall_watch(Kind::Node, usize::MAX);
    simulation.kubernetes.delay_all(usize::MAX);
    simulation.perform(Incident::TaintOutOfService, 2);
    simulation.perform(Incident::Request(Action::Replace), 1);
    simulation.settle().unwrap();
    assert_eq!(last_operation(&simulation).status.reason, "BudgetExceeded");
}

#[test]
fn a_successor_that_was_wrongly_recorded_as_blocking_is_not_evicted() {
    let mut simulation = after(Scenario::PLAIN, &[(Incident::Request(Action::Replace), 0)]);
    let mut operation = last_operation(&simulation);
    let store = &mut simulation.around.cluster.store;
    operation.status.phase = Phase::Removing;
    operation.status.squatter_uid = store.get::<Pod>("db-0").map(|pod| pod.meta.uid.to_string());
    store.author = Author::Person;
    store.put(operation);
    simulation.converge().unwrap();
}

#[test]
fn a_refused_operation_notices_that_its_claim_is_gone() {
    let incidents = [
        Incident::Keep(Kind::Pod),
        Incident::Label(Kind::Claim, keys::TO_REPLACE),
        Incident::ScaleDown,
        Incident::DeleteClaimsAndPod,
    ];
    let simulation = after(Scenario::PLAIN, &incidents.map(|incident| (incident, 2)));
    assert!(last_operation(&simulation).status.trigger_cleared);
}

#[test]
fn a_restored_volume_keeps_retain_while_its_phase_still_reads_released() {
    let mut simulation = after(Scenario::PLAIN, &[(Incident::Request(Action::Replace), 0)]);
    simulation.perform(Incident::Request(Action::Restore), 0);
    step_until(&mut simulation, Phase::Succeeded);
    simulation
        .kubernetes
        .delay_all(simulation.around.step + 1000);
    let store = &mut simulation.around.cluster.store;
    let restored = store
        .all::<Volume>()
        .find(|pv| pv.meta.annotations.has(keys::RESERVED_BY));
    store.put(Volume {
        phase: VolumePhase::Released,
        ..restored.unwrap().clone()
    });
    simulation.settle().unwrap();
    let mut volumes = simulation.around.cluster.store.all::<Volume>();
    assert!(volumes.all(|pv| pv.phase != VolumePhase::Released || pv.is_retained()));
}

#[test]
fn a_wipe_that_began_while_reseat_was_frozen_is_finished() {
    let mut simulation = after(
        Scenario {
            reclaim: Some("wipe"),
            ..Scenario::PLAIN
        },
        &[],
    );
    simulation.perform(Incident::Request(Action::Replace), 0);
    step_until(&mut simulation, Phase::Removing);
    simulation.leaders[0].frozen_until = simulation.around.step + 1000;
    simulation.perform(Incident::DeleteClaimsAndPod, 0);
    simulation.settle().unwrap();
    let store = &mut simulation.around.cluster.store;
    let mut volume = store.all::<Volume>().next().unwrap().clone();
    let (claim, now) = (
        volume.claim_uid().map(String::from),
        Some(store.now.to_string()),
    );
    let marks = [
        (keys::WIPE_AT, now),
        (keys::WIPE_CLAIM, claim.clone()),
        (keys::WIPING, claim),
    ];
    volume.meta.annotations = edited(&volume.meta.annotations, &marks);
    store.put(volume);
    // The agent stays down until the operation has continued.
    store.put(Node {
        ready: false,
        ..store.get::<Node>("node-0").unwrap().clone()
    });
    simulation.converge().unwrap();
}

#[test]
fn a_gated_single_replica_that_blocks_its_pvc_is_removed_despite_its_pdb() {
    let scenario = Scenario {
        replicas: 1,
        gated: true,
        pdb: true,
        ..Scenario::PLAIN
    };
    let mut simulation = after(scenario, &[]);
    simulation.perform(Incident::Request(Action::Replace), 0);
    simulation.perform(Incident::ApproveLastCopy, 0);
    step_until(&mut simulation, Phase::Removing);
    while_reseat_is_frozen(&mut simulation, |sim| sim.perform(Incident::DeletePod, 0));
    let status = last_operation(&simulation).status;
    assert!(status.squatter_uid.is_some());
    assert_eq!(status.phase, Phase::Succeeded, "{}", status.message);
}

#[test]
fn an_operation_is_pruned_once_its_borrowed_volume_is_no_longer_kept() {
    let mut simulation = after(Scenario::PLAIN, &[(Incident::Request(Action::Replace), 0)]);
    while_reseat_is_frozen(&mut simulation, |sim| {
        sim.perform(Incident::Storage(StorageIncident::Borrow), 0)
    });
    // The pause keeps the PV beyond the time at which the operation would be pruned.
    simulation.perform(Incident::PauseInstance, 0);
    simulation.wait(Duration::seconds(25 * 3600)).unwrap();
    simulation
        .around
        .cluster
        .store
        .remove(Kind::Instance, &NAMES.instance);
    simulation.perform(Incident::Storage(StorageIncident::EndLoans), 0);
    simulation.settle().unwrap();
    assert!(
        simulation
            .around
            .cluster
            .store
            .all::<Operation>()
            .next()
            .is_none()
    );
}
