//! Where automation stops for a person: the hourly limit, and a group with too much down.

use super::*;

#[track_caller]
fn approve_budget(t: &Fixture, operation: &Value) {
    let approval = json!({"spec": {"approved": ["budget"]}});
    t.patch(OPERATION, operation.name(), approval);
}

#[test]
fn past_the_hourly_limit_automation_halts_even_after_a_restart() {
    const LIMIT: &[&str] = &["--max-automatic-per-hour=1"];
    let t = setup().nodes(4).flags(LIMIT).start();
    let pods = replicas(&t, 2, json!({}));
    let claims = t.list(CLAIM);
    let halted = || t.reseat().metric("reseat_automation_halted", &[]);
    t.lose_node(pods[0].node());
    await_rebuilt(&t, &pods[0], &claims[0]);
    assert_eq!(halted(), 0.0);

    t.restart_reseat(LIMIT);
    let second = t.await_reason(&lose_node_of(&t, &pods[1]), "AutomationHalted");

    assert!(await_event(&t, &second, "AutomationHalted").contains("per-hour is 1"));
    assert_eq!(halted(), 1.0);
    assert!(t.survives(&claims[1]));

    approve_budget(&t, &second);
    await_rebuilt(&t, &pods[1], &claims[1]);
    assert_eq!(halted(), 0.0);
    // The limit is on automation only.
    t.await_phase(&t.request(POD, "db-0", TO_REPLACE), "Succeeded");
}

#[test]
fn a_group_with_too_much_down_resumes_on_approval_lowest_ordinal_first() {
    let t = setup().nodes(7).start();
    let pods = replicas(&t, 4, json!({"nodeLossAfter": "1h"}));
    let (lost, claims) = (&pods[1..], &t.list(CLAIM)[1..]);
    let operations: Vec<_> = lost.iter().map(|pod| lose_node_of(&t, pod)).collect();
    set_policy(&t, json!({"nodeLossAfter": "0s"}));
    for operation in &operations {
        t.await_reason(operation, "BudgetExceeded");
    }
    let history = t.record();

    // Both approvals are there when reseat next looks. The last replica then needs none.
    t.kill_reseat();
    approve_budget(&t, &operations[1]);
    approve_budget(&t, &operations[0]);
    t.start_reseat(&[]);

    for (pod, claim) in lost.iter().zip(claims) {
        await_rebuilt(&t, pod, claim);
    }
    let commit = |operation: &Value| {
        history.first(|world| (world.at(&operation.path())).is_some_and(|op| op.is("Committed")))
    };
    let commits: Vec<_> = operations.iter().map(|op| commit(op).unwrap()).collect();
    assert!(commits.is_sorted(), "{commits:?}");
}
