//! Lose one node and its replica heals; lose them all and nothing is deleted.

use reseat_sandbox::Fixture;
use reseat_sandbox::client::Object;
use reseat_sandbox::client::kinds::{CLAIM, NODE, OPERATION, POD};
use reseat_sandbox::wait::eventually;
use serde_json::json;

use crate::screen::{check, follow, reseat, say, title};

pub fn lose_one(t: &Fixture) {
    title("A node dies, and its disk with it");
    let (pod, claim) = (t.get(POD, "db-2"), t.get(CLAIM, "data-db-2"));

    follow(t, || {
        say(&format!(
            "{} is deleted. Nobody asks for anything.",
            pod.node()
        ));
        t.lose_node(pod.node());
    });

    reseat(t, "status");
    let moved = t.await_successor(&pod).node() != pod.node();
    let fresh = t.get(CLAIM, "data-db-2").volume() != claim.volume();
    check(moved && fresh, "db-2 runs on another node, on a new volume");
}

pub fn lose_all(t: &Fixture) {
    title("Every node vanishes");
    let (nodes, claims) = (t.list(NODE), t.list(CLAIM));
    say("That looks like an outage, and the disks may well come back.");
    for node in &nodes {
        t.set_node_ready(node.name(), false);
    }
    for node in &nodes {
        t.lose_node(node.name());
    }

    eventually("reseat has stopped short of every replica", || {
        let operations = t.list(OPERATION);
        let stopped = operations
            .iter()
            .filter(|it| matches!(it.reason(), "BudgetExceeded" | "LastCopy"));
        stopped.count() == claims.len()
    });
    reseat(t, "why db-0");
    check(
        claims.iter().all(|it| t.survives(it)),
        "no claim was deleted",
    );

    say("The nodes return.");
    // All register before any takes pods: a lone straggler would rightly be given up for lost.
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
    eventually("the operations are called off", || {
        t.list(OPERATION).iter().all(|it| it.is("Complete"))
    });
    reseat(t, "status");
    check(
        claims.iter().all(|it| t.survives(it)),
        "every replica is back on its data",
    );
}
