//! Scripted schedules for the budget's slots and for last copies.

use super::{after, last_operation, step_while};
use crate::model::{Author, GroupIncident, Incident, Scenario};
use crate::schedule::Simulation;
use reseat_api::{Action, HookPoint};
use reseat_core::world::Kind;
use reseat_core::world::views::Policy;

const REPLACE: Incident = Incident::Request(Action::Replace);

/// The names of the pods that have a slot.
fn slots(simulation: &Simulation) -> Vec<&str> {
    let policy: &Policy = simulation.around.cluster.store.get("db").unwrap();
    policy.status.slots.iter().map(|slot| &*slot.pod).collect()
}

#[test]
fn of_two_operations_that_see_one_free_slot_only_one_gets_it() {
    // An operation keeps its slot while it waits for this approval.
    let scenario = Scenario {
        hook: Some((HookPoint::BeforeRemove, true)),
        ..Scenario::PLAIN
    };
    let requested = || {
        let mut simulation = after(scenario, &[]);
        simulation.perform(REPLACE, 1);
        simulation
    };
    // The first run finds the step that takes db-1's slot. The second stops the leader just before it.
    let mut first = requested();
    step_while(&mut first, |sim| slots(sim).is_empty());
    let mut simulation = requested();
    step_while(&mut simulation, |sim| {
        sim.around.step + 1 < first.around.step
    });
    simulation.leaders[0].frozen_until = usize::MAX;

    // A second leader gives the slot to db-0, because db-1 has to wait for an unready peer.
    simulation.perform(Incident::FailReadiness, 0);
    simulation.settle().unwrap();
    simulation.start_leader();
    simulation.perform(REPLACE, 0);
    simulation.settle().unwrap();
    assert_eq!(slots(&simulation), ["db-0"]);

    let revision = simulation.around.cluster.store.revision();
    simulation.leaders[0].frozen_until = 0;
    simulation.settle().unwrap();
    assert_eq!(slots(&simulation), ["db-0"]);
    assert!(
        simulation
            .around
            .story
            .has_note_since("write conflict", revision)
    );
    simulation.converge().unwrap();
}

#[test]
fn a_peer_is_no_copy_if_one_of_its_pvcs_is_terminating() {
    let scenario = Scenario {
        replicas: 2,
        claims: 2,
        ..Scenario::PLAIN
    };
    for is_watch_stalled in [false, true] {
        let mut simulation = after(scenario, &[]);
        if is_watch_stalled {
            simulation.leaders[0].stall_watch(Kind::Claim, usize::MAX);
        }
        simulation.perform(Incident::Group(GroupIncident::DeletePeerClaim), 0);
        simulation.perform(REPLACE, 0);
        simulation.settle().unwrap();
        assert_eq!(last_operation(&simulation).status.reason, "LastCopy");
    }
}

#[test]
fn a_peer_that_has_a_slot_and_still_serves_is_not_down_at_the_commit() {
    let scenario = Scenario {
        hook: Some((HookPoint::BeforeRemove, true)),
        max_unavailable: 2,
        ..Scenario::PLAIN
    };
    let mut simulation = after(scenario, &[(REPLACE, 0), (REPLACE, 1)]);
    assert_eq!(slots(&simulation), ["db-0", "db-1"]);
    let mut operation = last_operation(&simulation);
    operation.spec.approved.push("check".into());
    let store = &mut simulation.around.cluster.store;
    store.author = Author::Person;
    store.put(operation);
    step_while(&mut simulation, |sim| {
        last_operation(sim).status.committed_at.is_none()
    });
    assert_eq!(slots(&simulation), ["db-0", "db-1"]);
    let status = last_operation(&simulation).status;
    assert_eq!(status.down_at_commit, Some(Vec::new()));
}
