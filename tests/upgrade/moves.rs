//! This controller takes over the released controller's moves. The released movers speak another
//! protocol, so a move goes on with new ones before its commit, and rolls back after it.

use std::fs;

use super::*;
use crate::cli::approval;
use crate::hand_over::{ask, assert_in_use_again, assert_kept, disk};

#[test]
#[ignore = "needs a released binary: .ci/long upgrade"]
fn a_move_finishes_or_rolls_back_and_loses_nothing() {
    let mut t = released_fixture();
    let file = |t: &Fixture, pod: &str| t.storage_of_claim(&format!("data-{pod}")).join("rows");
    // The rollback comes first, because at most two moves copy on one node.
    let started = ["RollingBack", "Copying", "Removing"].map(|phase| {
        let app = phase.to_lowercase();
        let hooks = (phase == "Copying").then(|| [approval("go", "BeforeDrain")]);
        t.enforce(t.policy(&app, json!({"move": "on-request", "hooks": hooks})));
        let pod = t.deploy(t.stateful_set(&app, 1)).remove(0);
        let (pod, old_pv) = (pod.name().to_owned(), disk(&t, pod.name()));
        fs::write(file(&t, &pod), "before the first pass").unwrap();
        t.set_fault(Fault::SlowToStop, &pod, true);
        let reason = match phase {
            "Copying" => "ApprovalNeeded",
            _ => "PodTerminating",
        };
        let operation = t.await_reason(&ask(&t, &format!("move {pod}")), reason);
        if phase == "RollingBack" {
            t.cli(&format!("cancel {pod}")).ok();
        }
        (t.await_phase(&operation, phase), pod, old_pv)
    });

    t.upgrade_to(RESEAT.as_ref());

    for (_, pod, _) in &started {
        fs::write(file(&t, pod), "after the upgrade").unwrap();
        t.set_fault(Fault::SlowToStop, pod, false);
    }
    t.cli("approve copying-0 --hook go --yes").ok();
    for (operation, pod, old_pv) in &started {
        if operation.phase() == "Copying" {
            t.await_phase(operation, "Succeeded");
            assert_eq!(disk(&t, pod), operation.text("/status/claims/0/copy/name"));
            assert_kept(&t, old_pv);
        } else {
            assert_eq!(t.await_phase(operation, "Cancelled").reason(), "RolledBack");
            assert_in_use_again(&t, pod, old_pv);
        }
        t.await_ready(pod);
        assert_eq!(
            fs::read_to_string(file(&t, pod)).unwrap(),
            "after the upgrade"
        );
    }
}
