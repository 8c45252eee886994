//! `evacuate --check`, `plan --node`, `why node/` and `audit` agree on the live data of a node.

use super::*;
use crate::hand_over::run;

#[test]
fn every_command_names_the_live_data_until_its_advice_has_moved_it() {
    // The check reads every namespace, so other tests' volumes would count.
    let t = private_setup().nodes(2).start();
    let [node, other] = [&t.nodes[0], &t.nodes[1]];
    t.enforce(t.policy("db", json!({"move": "on-request"})));
    t.cordon(other);
    let pods = t.deploy(t.stateful_set("db", 2));
    t.patch(STATEFUL_SET, "db", json!({"spec": {"replicas": 1}}));
    t.await_gone(&pods[1]);
    t.kubectl(&format!("uncordon {other}")).ok();
    t.cordon(node);
    t.label(NODE, node, "reseat.dev/retire", "true");

    let check = t.cli("evacuate -l reseat.dev/retire=true --check -o json");

    let found: Value = serde_json::from_str(&check.stdout).unwrap();
    assert_says(&exits(3, check), "live data is left in 2 volumes");
    let claims = found
        .items("/volumes")
        .iter()
        .map(|volume| volume.text("/claim"));
    assert_eq!(Vec::from_iter(claims), ["data-db-0", "data-db-1"]);
    let plan = report(&t, &format!("plan --node {node}"));
    let blocked = plan
        .items("/pods")
        .iter()
        .map(|pod| [pod.text("/name"), pod.text("/reason")]);
    assert_eq!(
        Vec::from_iter(blocked),
        [["db-0", "Stranded"], ["pvc/data-db-1", "Stranded"]]
    );
    let why = report(&t, &format!("why node/{node}"));
    let reasons = why
        .items("/findings")
        .iter()
        .map(|finding| finding.text("/reason"));
    assert_eq!(Vec::from_iter(reasons), ["LiveData", "LiveData"]);
    let audit = t.cli("audit").ok();
    assert_says(&audit, "reseat move db-1");
    assert!(!audit.contains("kubectl delete"), "{audit}");

    for volume in found.items("/volumes") {
        let command = volume
            .text("/fixes/0/command")
            .strip_prefix("reseat ")
            .unwrap();
        run(&t, command);
    }

    assert_says(
        &t.cli(&format!("evacuate {node} --check")).ok(),
        "No live data",
    );
    let plan = report(&t, &format!("plan --node {node}"));
    let fates = plan.items("/data").iter().map(|data| data.text("/fate"));
    assert_eq!(
        (plan.text("/outcome"), Vec::from_iter(fates)),
        ("Succeeds", vec!["Unused"; 2])
    );
    assert_eq!(
        report(&t, &format!("why node/{node}"))["findings"],
        json!([])
    );
    exits(3, t.cli(&format!("evacuate {node} {other} --check")));
}

#[test]
fn the_check_needs_nothing_installed_and_passes_no_mistake() {
    let t = private_setup().without_crds().nodes(1).start();
    let check = format!("evacuate {} --check", t.nodes[0]);
    t.cli(&check).ok();

    assert_says(
        &exits(1, t.cli(&format!("{check} typo"))),
        "there is no Node typo",
    );
    assert_says(
        &exits(1, t.cli("evacuate -l pool=typo --check")),
        "no node matches pool=typo",
    );
    assert_says(
        &exits(2, t.cli(&format!("{check} -n default"))),
        "takes no -n",
    );

    let pod = t.deploy(t.stateful_set("db", 1)).remove(0);
    assert_says(&t.cli(&check).stdout, "reseat move db-0");
    t.lose_node(pod.node());
    let lost = t.cli(&check);
    assert_says(&lost.stdout, "its node is down");
    exits(3, lost);

    t.cluster.install_crds(RESEAT.as_ref()).unwrap();
    assert_says(&exits(1, as_viewer(&t, &check)), "ask for a role");
}
