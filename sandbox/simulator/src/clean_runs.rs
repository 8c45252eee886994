//! Runs each flow without faults, and compares its writes with `sandbox/traces`. `tests/clean_traces.rs` and
//! the forecast's tests use the same files. `UPDATE_TRACES=1` regenerates them from the model.

use super::model::{Incident, Scenario};
use super::random::Random;
use super::schedule::Simulation;
use reseat_api::{Action, Duration, ReplaceMode, keys};
use reseat_core::testing::traces;
use reseat_core::world::{Change, Kind};

/// Applies the `before` incidents to db-0, and then traces `incident` and the next few minutes.
fn check(flow: &str, scenario: Scenario, before: &[Incident], incident: Option<Incident>) {
    let mut simulation = Simulation::new(scenario, Random::new(0));
    simulation.settle().unwrap();
    for incident in before {
        simulation.perform(*incident, 0);
        simulation.settle().unwrap();
    }
    let start = simulation.around.cluster.store.revision();
    incident
        .into_iter()
        .for_each(|incident| simulation.perform(incident, 0));
    for seconds in [0, 5, 70, 70] {
        simulation.wait(Duration::seconds(seconds)).unwrap();
    }
    let log = simulation.around.cluster.store.log.iter();
    let changes = log.map(|entry| Change {
        old: entry.old.clone(),
        new: entry.new.clone(),
    });
    let traced = traces::of(changes, start);
    if std::env::var_os("UPDATE_TRACES").is_some() {
        std::fs::write(traces::file(flow), &traced).unwrap();
    }
    traces::assert_is(flow, &traced);
}

fn check_release(flow: &str, mode: &'static str) {
    let scenario = Scenario {
        replicas: 1,
        provisioned: false,
        reclaim: Some(mode),
        ..Scenario::PLAIN
    };
    check(
        flow,
        scenario,
        &[Incident::ScaleDown],
        Some(Incident::DeleteClaimsAndPod),
    );
}

#[test]
fn delete() {
    let scenario = Scenario {
        gated: true,
        ..Scenario::PLAIN
    };
    check(
        "delete",
        scenario,
        &[],
        Some(Incident::Label(Kind::Pod, keys::TO_DELETE)),
    );
}

#[test]
fn replace_with_two_claims() {
    let scenario = Scenario {
        claims: 2,
        ..Scenario::PLAIN
    };
    check(
        "replace",
        scenario,
        &[],
        Some(Incident::Label(Kind::Pod, keys::TO_REPLACE)),
    );
}

#[test]
fn restore() {
    check(
        "restore",
        Scenario::PLAIN,
        &[Incident::Request(Action::Replace)],
        Some(Incident::Request(Action::Restore)),
    );
}

#[test]
fn node_loss() {
    let scenario = Scenario {
        replace_mode: ReplaceMode::OnNodeLoss,
        ..Scenario::PLAIN
    };
    check("node-loss", scenario, &[Incident::DeleteNode], None);
}

#[test]
fn drain() {
    let scenario = Scenario {
        replace_mode: ReplaceMode::OnDelete,
        ..Scenario::PLAIN
    };
    check(
        "drain",
        scenario,
        &[],
        Some(Incident::Drain { retiring: false }),
    );
}

#[test]
fn release() {
    check_release("release", "reuse");
}

#[test]
fn wipe() {
    check_release("wipe", "wipe");
}
