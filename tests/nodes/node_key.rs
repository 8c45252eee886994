//! A driver that ties its volumes to nodes by a label of its own.

use super::*;
use crate::cli::advice::run_suggested_command;
use crate::cli::{assert_says, report};

#[test]
fn a_lost_node_is_handled_once_the_key_that_plan_and_audit_name_is_on_the_class() {
    let t = fixture();
    let (class, key) = (
        t.scoped("static"),
        format!("{}.example.com/machine", t.namespace),
    );
    t.create(t.static_class(&class));
    for (n, node) in t.nodes.iter().enumerate() {
        t.label(NODE, node, &key, &format!("m{n}"));
        let rule = json!({"key": key, "operator": "In", "values": [format!("m{n}")]});
        let affinity = json!({"required": {"nodeSelectorTerms": [{"matchExpressions": [rule]}]}});
        t.create(
            t.local_volume(&format!("{node}-disk"), &class, node)
                .with_spec(json!({"nodeAffinity": affinity})),
        );
    }
    t.enforce(t.policy(
        "db",
        json!({"replace": "on-node-loss", "nodeLossAfter": "0s"}),
    ));
    let pods = t.deploy(t.stateful_set_on("db", 2, &class, &["data"]));
    let claim = claim_of(&t, &pods[1]);
    let plan = report(&t, &format!("plan --node {} --event loss", pods[1].node()));
    assert_eq!(plan["pods"][0]["reason"], "Stranded", "{plan:#}");
    t.lose_node(pods[1].node());
    await_stranded(&t, &pods[1]);
    assert_says(&t.cli("audit").ok(), &format!("reseat.dev/node-key={key}"));
    assert!(t.list(OPERATION).is_empty());

    run_suggested_command(&t, plan.text("/warnings/0"));

    await_rebuilt(&t, &pods[1], &claim);
}
