//! Every command understands a target in the same way.

use super::*;
use crate::hand_over::{ask, run};
use crate::moves::{awaiting_approval, deployment};

#[test]
fn a_deployment_is_a_target_of_every_command_and_a_bare_name_gets_a_suggestion() {
    let t = fixture();
    deployment(&t, awaiting_approval());
    let old = t.get(CLAIM, "store");
    for (command, suggestion) in [
        ("move db", "deployment/db"),
        ("why store", "pvc/store"),
        ("cancel db", "deployment/db"),
        ("status store", "pvc/store"),
    ] {
        assert_says(
            &exits(1, t.cli(command)),
            &format!("did you mean {suggestion}?"),
        );
    }
    assert!(!exits(1, t.cli("migrate store")).contains("did you mean"));
    assert_says(
        &exits(2, t.cli("why statefulset.apps.kruise.io/db")),
        "not statefulset.apps.kruise.io",
    );
    assert_says(
        &t.cli("move deploy db --size 0.5Gi --dry-run=client").ok(),
        "has 0.5Gi instead of 1Gi",
    );

    let cancelled = t.await_reason(&ask(&t, "move deploy/db"), "ApprovalNeeded");
    assert_says(&t.cli("why deploy/db").ok(), "ApprovalNeeded");
    assert_says(&t.cli("-o json status deploy/db").ok(), cancelled.name());
    t.cli("cancel deploy/db").ok();
    t.await_phase(&cancelled, "Cancelled");
    let moved = t.await_reason(&ask(&t, "move deploy/db --size 0.5Gi"), "ApprovalNeeded");
    t.cli("approve deploy/db --hook go").ok();
    t.await_phase(&moved, "Succeeded");
    t.patch(POLICY, "db", json!({"spec": {"hooks": null}}));
    run(&t, "undo deploy/db");

    assert_eq!(t.get(CLAIM, "store").volume(), old.volume());
}

#[test]
fn a_mistyped_namespace_does_not_pass_an_audit() {
    let t = setup().without_reseat().start();

    for command in ["audit -n typo --fail-on critical", "status -n typo"] {
        assert_says(&exits(1, t.cli(command)), "there is no namespace typo");
    }
}

#[test]
fn approving_the_budget_is_refused_while_a_pod_disruption_budget_is_what_blocks() {
    let t = fixture();
    database(&t, json!({}));
    t.create(t.pdb("db", json!({"minAvailable": 3})));
    let operation = t.await_reason(&t.request(POD, "db-0", TO_REPLACE), "DisruptionBudget");

    let ran = t.cli("approve db-0 --budget --yes");

    assert!(!ran.stdout.contains("Approved"));
    assert_says(
        &exits(3, ran),
        "PodDisruptionBudget db allows no disruption",
    );
    assert_eq!(
        t.current(&operation).unwrap().items("/spec/approved"),
        [] as [Value; 0]
    );
}
