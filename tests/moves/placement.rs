//! The data goes where the successor can run, and where the scheduler would put it.

use std::collections::BTreeSet;

use super::*;

fn class(t: &Fixture, topology: &str, binding: &str) -> String {
    let class = json!({"parameters": {"topology": topology}, "volumeBindingMode": binding});
    t.create(t.class(&t.scoped(topology)).with(class))
        .name()
        .into()
}

#[test]
fn a_migration_keeps_the_replicas_apart_beside_an_empty_node() {
    let t = setup().nodes(4).start();
    let fast = class(&t, "node", "WaitForFirstConsumer");
    allow_moves(&t, json!({}));
    t.deploy(requesting(&t, 3, "8"));

    run(&t, &format!("migrate sts/db --class {fast}"));

    let nodes = BTreeSet::from_iter(t.pods("db").iter().map(|pod| pod.node().to_owned()));
    assert_eq!(nodes.len(), 3, "{nodes:?}");
}

#[test]
fn the_data_stays_on_its_node_if_no_node_has_room_for_a_second_pod() {
    let t = setup().nodes(1).start();
    t.create(
        t.node(&t.scoped("small"))
            .with(json!({"status": {"allocatable": {"cpu": "1"}}})),
    );
    allow_moves(&t, json!({}));
    let pod = t.deploy(requesting(&t, 1, "40")).remove(0);
    let data = fill(&t, DATA);

    run(&t, "move db-0 --size 2Gi");

    assert_eq!(t.get(POD, "db-0").node(), pod.node());
    assert_holds(&t, DATA, &data);
}

#[test]
fn the_pvc_of_a_scaled_down_deployment_goes_only_where_its_pod_could_run() {
    let t = setup().nodes(3).start();
    allow_moves(&t, json!({}));
    for claim in ["store", "log"] {
        t.create(t.claim(claim).with_label("app", "db"));
    }
    let template = |claims: &[&str]| t.pod("", "db", claims)["spec"].take();
    let pod = t
        .deploy(with_pod_spec(
            t.deployment("db", 1),
            template(&["store", "log"]),
        ))
        .remove(0);
    let data = fill(&t, "store");
    t.patch(DEPLOYMENT, "db", json!({"spec": {"replicas": 0}}));
    t.await_gone(&pod);
    let others = Vec::from_iter(t.nodes.iter().filter(|node| *node != pod.node()));
    let plan = |node: &str| report(&t, &format!("move pvc/store --to-node {node} --dry-run"));

    assert_says(plan(others[0]).text("/pods/0/message"), "claim log on node");

    t.label(NODE, others[1], "disk", "ssd");
    let selecting = template(&["store"]).with(json!({"nodeSelector": {"disk": "ssd"}}));
    t.patch(
        DEPLOYMENT,
        "db",
        json!({"spec": {"template": {"spec": selecting}}}),
    );
    assert_eq!(plan(others[0]).text("/pods/0/reason"), "NoNodeForSuccessor");
    run(&t, "move pvc/store");
    t.patch(DEPLOYMENT, "db", json!({"spec": {"replicas": 1}}));
    let pod = eventually("the pod runs", || {
        t.pods("db").into_iter().find(Value::is_ready)
    });
    assert_eq!(pod.node(), others[1]);
    assert_holds(&t, "store", &data);
}

#[test]
fn a_pod_on_a_network_volume_follows_to_node_and_can_move_again() {
    let t = fixture();
    let network = class(&t, "none", "WaitForFirstConsumer");
    allow_moves(&t, json!({}));
    let home = json!({"weight": 100, "preference": {"matchExpressions": [{"key": HOSTNAME, "operator": "In", "values": [t.nodes[0]]}]}});
    let affinity = json!({"affinity": {"nodeAffinity": {"preferredDuringSchedulingIgnoredDuringExecution": [home]}}});
    t.deploy(with_pod_spec(
        t.stateful_set_on("db", 1, &network, &["data"]),
        affinity,
    ));
    let data = fill(&t, DATA);

    for node in [&t.nodes[1], &t.nodes[0]] {
        run(&t, &format!("move db-0 --to-node {node}"));
        assert_eq!(t.get(POD, "db-0").node(), node);
    }
    assert_holds(&t, DATA, &data);
}

#[test]
fn a_class_that_binds_at_once_gets_the_node_from_reseat() {
    let t = setup().nodes(3).start();
    let (eager, far) = (class(&t, "node", "Immediate"), t.scoped("far"));
    allow_moves(&t, json!({}));
    let pod = t
        .deploy(t.stateful_set_on("db", 1, &eager, &["data"]))
        .remove(0);

    run(&t, "move db-0");
    let second = t.get(POD, "db-0");
    assert_ne!(second.node(), pod.node());

    let third = (t
        .nodes
        .iter()
        .find(|node| *node != pod.node() && *node != second.node()))
    .unwrap();
    t.label(NODE, third, ZONE, &far);
    run(&t, &format!("move db-0 --to-zone {far}"));
    assert_eq!(t.get(POD, "db-0").node(), third);
}

#[test]
fn a_template_with_a_node_name_keeps_its_data_on_that_node_or_is_refused() {
    let t = fixture();
    let (network, named) = (
        class(&t, "none", "Immediate"),
        json!({"nodeName": t.nodes[0]}),
    );
    allow_moves(&t, json!({}));
    t.enforce(t.policy("web", json!({"move": "on-request"})));
    t.create(
        t.claim("store")
            .with_spec(json!({"storageClassName": network})),
    );
    let web = t.pod("", "web", &["store"])["spec"]
        .take()
        .with(named.clone());
    t.deploy(with_pod_spec(t.deployment("web", 1), web));
    t.deploy(with_pod_spec(
        t.stateful_set_on("db", 1, &network, &["data"]),
        named,
    ));
    let data = fill(&t, DATA);

    assert_says(&exits(3, t.cli("move deploy/web --yes")), "has a nodeName");
    let elsewhere = report(&t, &format!("move db-0 --to-node {} --dry-run", t.nodes[1]));
    assert_says(elsewhere.text("/pods/0/message"), "its nodeName");

    run(&t, &format!("move db-0 --class {}", t.namespace));
    let volume = t.get(VOLUME, &disk(&t, "db-0"));
    assert_says(&volume["spec"]["nodeAffinity"].to_string(), &t.nodes[0]);
    assert_holds(&t, DATA, &data);
}
