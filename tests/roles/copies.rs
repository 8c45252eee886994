//! Which pods count as copies of a replica's data.

use super::*;

#[test]
fn neither_a_toolbox_nor_an_unrelated_set_is_a_copy() {
    let t = fixture();
    t.enforce(spanning_policy(&t, "on-delete"));
    let deploy = |set| t.deploy(part_of_db(set, json!({}))).remove(0);
    let with_image = |name, image: &str| {
        let mut set = t.stateful_set(name, 1);
        set["spec"]["template"]["spec"]["containers"][0]["image"] = image.into();
        set
    };
    let only = deploy(t.stateful_set("db", 1));
    t.cordon(only.node());
    deploy(t.deployment("toolbox", 1));
    deploy(t.stateful_set_on("logs", 1, &t.namespace, &["logs"]));
    deploy(with_image("queue", "another"));
    deploy(with_image("standby", "stand-in:2"));
    let claim = t.get(CLAIM, "data-db-0");

    eventually("the eviction is held", || {
        t.evict("db-0").unwrap_err().code == 429
    });
    let operation = t.await_reason(&t.await_operation(&only), "LastCopy");
    assert!(t.survives(&claim));

    t.kubectl("scale sts db --replicas=2").ok();
    t.await_phase(&operation, "Succeeded");
    assert!(!t.survives(&claim));
}
