//! This controller finishes the operations that the released one started, and can undo them.

use std::fs;

use super::*;
use crate::cli::approval;
use crate::hand_over::{ask, assert_in_use_again, assert_kept, disk, run};

/// Two replicas, each with its name in a file. Returns the first pod and the name of its PV.
fn deploy(t: &Fixture, app: &str, spec: Value) -> (Value, String) {
    t.enforce(t.policy(app, json!({"replace": "on-request"}).with(spec)));
    let mut pods = t.deploy(t.stateful_set(app, 2));
    for pod in &pods {
        let folder = t.storage_of_claim(&format!("data-{}", pod.name()));
        fs::write(folder.join("name"), pod.name()).unwrap();
    }
    let pod = pods.remove(0);
    let pv = disk(t, pod.name());
    (pod, pv)
}

#[track_caller]
fn assert_has_its_data(t: &Fixture, pod: &str, pv: &str) {
    assert_in_use_again(t, pod, pv);
    let file = t.storage_of_claim(&format!("data-{pod}")).join("name");
    assert_eq!(fs::read_to_string(file).unwrap(), pod);
}

#[track_caller]
fn assert_can_be_undone(t: &Fixture, pod: &str, pv: &str) {
    assert_kept(t, pv);
    assert_ne!(disk(t, pod), pv);
    run(t, &format!("undo {pod} --wait"));
    assert_has_its_data(t, pod, pv);
}

#[test]
#[ignore = "needs a released binary: .ci/long upgrade"]
fn a_replacement_in_each_phase_finishes_and_can_be_undone() {
    let mut t = released_fixture();
    let set_finalizers = |t: &Fixture, pod: &str, finalizers: &[&str]| {
        t.patch(POD, pod, json!({"metadata": {"finalizers": finalizers}}));
    };
    let phases = ["Queued", "Draining", "Removing", "Recovering", "Succeeded"];
    let started = phases.map(|phase| {
        let spec = json!({"paused": phase == "Queued", "trafficGate": true, "drainFor": "0s"});
        let (pod, pv) = deploy(&t, &phase.to_lowercase(), spec);
        match phase {
            "Draining" => set_finalizers(&t, pod.name(), &[HOLD]),
            "Removing" => t.set_fault(Fault::SlowToStop, pod.name(), true),
            "Recovering" => t.spoil_successors(&pod),
            _ => {}
        }
        let operation = ask(&t, &format!("replace {}", pod.name()));
        t.await_phase(&operation, phase);
        (operation, pod, pv)
    });
    let ca = t.reseat().ca().unwrap();

    t.upgrade_to(RESEAT.as_ref());

    t.linger();
    assert_eq!(t.reseat().ca().unwrap(), ca);
    let current_phase =
        |(operation, ..): &(Value, _, _)| t.current(operation).unwrap().phase().to_owned();
    assert_eq!(started.each_ref().map(current_phase), phases);
    t.cli("resume queued").ok();
    set_finalizers(&t, "draining-0", &[]);
    t.set_fault(Fault::SlowToStop, "removing-0", false);
    t.set_fault(Fault::Unready, "recovering-0", false);
    for (operation, pod, pv) in &started {
        t.await_phase(operation, "Succeeded");
        assert_can_be_undone(&t, pod.name(), pv);
    }
}

#[test]
#[ignore = "needs a released binary: .ci/long upgrade"]
fn an_undo_and_a_roll_finish() {
    let mut t = released_fixture();
    let (undone, first_pv) = deploy(&t, "undone", json!({}));
    run(&t, "replace undone-0 --wait");
    t.set_fault(Fault::SlowToStop, undone.name(), true);
    let undo = t.await_reason(&ask(&t, "undo undone-0"), "PodTerminating");
    let hooks = json!({"hooks": [approval("next", "AfterReady")]});
    let (first, _) = deploy(&t, "rolled", hooks);
    let (last, last_pv) = (t.get(POD, "rolled-1"), disk(&t, "rolled-1"));
    t.cli("roll rolled --yes --detach").ok();
    t.await_reason(&t.await_operation(&first), "ApprovalNeeded");

    t.upgrade_to(RESEAT.as_ref());

    t.set_fault(Fault::SlowToStop, undone.name(), false);
    t.await_phase(&undo, "Succeeded");
    assert_has_its_data(&t, undone.name(), &first_pv);
    assert!(t.survives(&last));
    t.cli("approve rolled-0 --hook next").ok();
    t.await_phase(&t.await_operation(&first), "Succeeded");
    t.patch(POLICY, "rolled", json!({"spec": {"hooks": []}}));
    t.await_phase(&t.await_operation(&last), "Succeeded");
    assert_can_be_undone(&t, last.name(), &last_pv);
}
