//! When one node is lost, its replica is replaced. When all are lost, nothing is deleted.

use reseat_sandbox::Fixture;
use reseat_sandbox::client::Object;
use reseat_sandbox::client::kinds::{CLAIM, NODE, OPERATION, POD};
use reseat_sandbox::wait::eventually;
use serde_json::json;

use crate::screen::{check, follow, reseat, say, title};

pub fn lose_one(t: &Fixture) {
    title("A node dies, and its disk with it");
    let (pod, pvc) = (t.get(POD, "db-2"), t.get(CLAIM, "data-db-2"));

    follow(t, || {
        say(&format!(
            "{} is deleted. Nobody asks for anything.",
            pod.node()
        ));
        t.lose_node(pod.node());
    });

    reseat(t, "status");
    let moved = t.await_successor(&pod).node() != pod.node();
    let fresh = t.get(CLAIM, "data-db-2").volume() != pvc.volume();
    check(moved && fresh, "db-2 runs on another node, on a new volume");
}

pub fn lose_all(t: &Fixture) {
    title("Every node vanishes");
    let (nodes, pvcs) = (t.list(NODE), t.list(CLAIM));
    say("That looks like an outage, and the disks may well come back.");
    for node in &nodes {
        t.set_node_ready(node.name(), false);
    }
    for node in &nodes {
        t.lose_node(node.name());
    }

    eventually("every operation is blocked", || {
        let operations = t.list(OPERATION);
        let blocked = operations
            .iter()
            .filter(|op| matches!(op.reason(), "BudgetExceeded" | "LastCopy"));
        blocked.count() == pvcs.len()
    });
    reseat(t, "why db-0");
    check(
        pvcs.iter().all(|pvc| t.survives(pvc)),
        "no claim was deleted",
    );

    say("The nodes return.");
    // All register before any is schedulable. Otherwise reseat would treat the last one as lost.
    for node in &nodes {
        t.create(
            t.node(node.name())
                .with_spec(json!({"unschedulable": true})),
        );
    }
    for node in &nodes {
        t.patch(NODE, node.name(), json!({"spec": {"unschedulable": false}}));
    }
    for pod in ["db-0", "db-1", "db-2"] {
        t.await_ready(pod);
    }
    eventually("the operations are cancelled", || {
        t.list(OPERATION).iter().all(|op| op.is("Complete"))
    });
    reseat(t, "status");
    check(
        pvcs.iter().all(|pvc| t.survives(pvc)),
        "every replica is back on its data",
    );
}
