//! `reseat evacuate`. It reads every namespace, so each test has a control plane of its own.

use super::*;

/// A Deployment with the PVCs `NAME-files` and `NAME-index`.
fn two_claims(t: &Fixture, name: &str) -> [String; 2] {
    let claims = ["files", "index"].map(|claim| format!("{name}-{claim}"));
    claims
        .iter()
        .for_each(|claim| drop(t.create(t.claim(claim))));
    let pod = t.pod("", name, &[&claims[0], &claims[1]]);
    t.deploy(with_pod_spec(t.deployment(name, 1), pod["spec"].clone()));
    claims
}

#[test]
fn an_interrupted_evacuation_continues_and_ends_with_every_volume_on_another_node() {
    let t = private_setup().nodes(4).start();
    let old = [&t.nodes[0], &t.nodes[1]];
    allow_moves(&t, on_retirement().with(awaiting_approval()));
    t.create(t.policy("cache", json!({"replace": "on-node-retire"})));
    let mut claims = vec![DATA.to_owned(), "data-lone-0".into()];
    on_node(&t, old[0], || {
        t.deploy(t.stateful_set("db", 1));
        t.deploy(t.stateful_set("lone", 1));
        claims.extend(two_claims(&t, "idle"));
    });
    on_node(&t, old[1], || {
        claims.extend(two_claims(&t, "shop"));
        t.deploy(t.stateful_set("cache", 1));
    });
    on_node(&t, &t.nodes[2], || {
        t.patch(STATEFUL_SET, "cache", json!({"spec": {"replicas": 2}}));
        t.await_ready("cache-1");
    });
    t.patch(DEPLOYMENT, "idle", json!({"spec": {"replicas": 0}}));
    eventually("its pod is gone", || t.pods("idle").is_empty());
    let data = Vec::from_iter(claims.iter().map(|claim| fill(&t, claim)));
    old.iter()
        .for_each(|node| drop(t.label(NODE, node, "pool", "old")));
    let history = t.record_kinds(&[NODE, OPERATION]);

    let plan = report(&t, "evacuate -l pool=old --dry-run");

    assert!(history.changes().is_empty());
    assert_eq!(plan.items("/volumes").len(), 7, "{plan:#}");
    for volume in plan.items("/volumes") {
        let action = if volume["claim"] == "data-cache-0" {
            "Replace"
        } else {
            "Move"
        };
        assert_eq!(volume.text("/departure/action"), action, "{volume}");
        assert!(
            t.nodes[2..]
                .iter()
                .any(|node| volume["departure"]["to"] == *node),
            "{volume}"
        );
    }
    assert_says(
        &t.cli("evacuate -l pool=old --dry-run").ok(),
        "EMPTY as its policy says",
    );

    let first = spawn(&t, "evacuate -l pool=old --yes");
    let waiting = t.await_reason(&t.await_operation(&t.get(POD, "db-0")), "ApprovalNeeded");
    first.kill();
    await_holder(&t, old[0]);
    t.restart_reseat(&[]);
    t.patch(
        OPERATION,
        waiting.name(),
        json!({"spec": {"approved": ["go"]}}),
    );
    let said = run(&t, "evacuate -l pool=old");

    assert_says(&said, "No live data is on");
    for node in old {
        assert!(t.drain(node, &[]).wait().success());
        t.lose_node(node);
    }
    for (claim, data) in claims.iter().zip(&data) {
        assert!(!is_on(&t, claim, old[0]) && !is_on(&t, claim, old[1]));
        assert_holds(&t, claim, data);
    }
    let together = t
        .nodes
        .iter()
        .any(|node| is_on(&t, "idle-files", node) && is_on(&t, "idle-index", node));
    assert!(
        together && t.list(OPERATION).len() == 5,
        "{:#?}",
        t.list(OPERATION)
    );
}

#[test]
fn what_cannot_be_moved_is_listed_with_its_remedy_and_keeps_the_node_held() {
    let t = private_setup().nodes(2).start();
    let node = &t.nodes[0];
    t.enforce(t.policy("db", json!({"replace": "on-node-retire"})));
    on_node(&t, node, || {
        ["db", "kept"].map(|name| t.deploy(t.stateful_set(name, 1)))
    });
    t.annotate(CLAIM, "data-kept-0", KEEP, "true");
    let data = fill(&t, DATA);
    let command = format!("evacuate {node}");
    exits(2, t.cli(&command));
    assert!(t.get(NODE, node).label(RETIRE).is_none());

    let ran = t.cli(&format!("{command} --yes"));

    let said = ran.stdout.clone();
    assert_says(&exits(3, ran), "live data is left in 2 volumes");
    assert_says(&said, "kubectl annotate pvc data-kept-0");
    assert_says(&said, r#"{"spec":{"move":"on-request"}}"#);
    await_holder(&t, node);

    t.kubectl(&format!("annotate pvc data-kept-0 {KEEP}-")).ok();
    t.patch(POLICY, "db", json!({"spec": {"move": "on-request"}}));
    run(&t, &command);

    assert!(!is_on(&t, DATA, node));
    assert_holds(&t, DATA, &data);
}

#[test]
fn the_volume_of_a_pod_that_an_early_drain_has_left_pending_is_moved() {
    let t = private_setup().nodes(2).start();
    let node = &t.nodes[0];
    t.enforce(t.policy("db", json!({"trafficGate": true})));
    on_node(&t, node, || t.deploy(t.stateful_set("db", 1)));
    let (data, pod) = (fill(&t, DATA), t.get(POD, "db-0"));
    assert!(t.drain(node, &[]).wait().success());
    let deletion = t.await_reason(&t.await_operation(&pod), "SuccessorNotReady");
    assert_eq!(deletion.text("/spec/action"), "Delete");
    let command = format!("evacuate {node}");

    let plan = t.cli(&format!("{command} --dry-run")).ok();
    assert!(!plan.contains("EMPTY"), "{plan}");
    assert_says(&plan, r#"{"spec":{"move":"on-request"}}"#);
    t.patch(POLICY, "db", json!({"spec": {"move": "on-request"}}));
    run(&t, &command);

    assert!(!is_on(&t, DATA, node));
    assert_holds(&t, DATA, &data);
}
