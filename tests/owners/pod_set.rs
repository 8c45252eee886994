//! Strimzi's StrimziPodSet.

use super::*;

#[test]
fn reseat_creates_the_one_new_pvc_and_leaves_the_others() {
    let t = fixture();
    let _operators = Operators::start(&t);
    allow_all(&t, "db");
    // It has the name of one replica's claim, and the other mounts it too.
    let network = json!({"parameters": {"topology": "none"}});
    let class = t.create(t.class(&t.scoped("network")).with(network));
    let shared = json!({"storageClassName": class.name()});
    let shared = t.create(t.claim("data-9-db-0").with_spec(shared));
    t.create(pod_set(
        &t,
        "db",
        2,
        &["data-0", "data-1"],
        &[shared.name()],
    ));
    let pods = await_pods(&t, "db", 2);
    let [staying, going] = ["data-0-db-0", "data-1-db-0"].map(|name| t.get(CLAIM, name));
    let plan = report(&t, "plan --pod db-0 --action replace");
    assert_eq!(plan.text("/outcome"), "Succeeds", "{plan}");

    let operation = t.request(CLAIM, going.name(), TO_REPLACE);

    assert_eq!(t.await_phase(&operation, "Succeeded").reason(), "Completed");
    let new = t.get(CLAIM, going.name());
    assert_ne!(new.volume(), going.volume());
    assert_eq!(new.label("strimzi.io/cluster"), Some("db"));
    assert!(t.survives(&staying) && t.survives(&shared));

    let named = t.operation("Replace", &t.await_successor(&pods[0]));
    let named = named.with_spec(json!({"claims": [shared.name()]}));
    lose_for_good(&t, &pods[1]);
    assert_eq!(refusal(&t, named), "NotOwnClaim");
}

#[test]
#[ignore = "slow: `.ci/long stories` runs it"]
fn story_a_node_pool_that_has_lost_its_only_pod_is_still_missed_after_a_restart() {
    let t = fixture();
    let _operators = Operators::start(&t);
    allow_all(&t, "db");
    t.create(pod_set(&t, "db", 1, &["data"], &[]));
    let mut pool = pod_set(&t, "pool", 1, &["data"], &[]);
    pool["spec"]["pods"][0]["metadata"]["labels"]["app"] = "db".into();
    t.create(pool);
    let pods = await_pods(&t, "db", 2);
    t.until(POLICY, "db", "knows both", |policy| {
        policy.items("/status/owners").len() == 2
    });

    t.kill_reseat();
    lose_for_good(&t, &pods[1]);
    t.start_reseat(&[]);

    let operation = t.approve_last_copy(&t.request(POD, "db-0", TO_REPLACE));
    assert_says(
        t.await_reason(&operation, "BudgetExceeded").message(),
        "pool-0 is missing",
    );
    t.delete(POD_SET, "pool");
    t.await_gone(&pods[0]);
}

/// The reconciler of a `Kafka` resource takes every finalizer off a claim that it patches, and
/// creates a claim that it misses.
#[test]
#[ignore = "slow: `.ci/long stories` runs it"]
fn story_a_move_rolls_back_when_the_operator_recreates_the_pvc() {
    let t = fixture();
    let _operators = Operators::start(&t);
    allow_all(&t, "db");
    t.create(pod_set(&t, "db", 1, &["data"], &[]));
    await_pods(&t, "db", 1);
    let old = t.get(CLAIM, "data-db-0");
    fill(&t, old.name());
    t.set_fault(Fault::SlowToStop, "db-0", true);
    let operation = t.await_reason(&ask(&t, "move db-0"), "PodTerminating");

    t.patch(CLAIM, old.name(), json!({"metadata": {"finalizers": null}}));
    t.await_phase(&operation, "RollingBack");
    t.create(t.claim(old.name()));
    t.set_fault(Fault::SlowToStop, "db-0", false);

    assert_eq!(
        t.await_phase(&operation, "Cancelled").reason(),
        "RolledBack"
    );
    assert_eq!(t.get(CLAIM, old.name()).volume(), old.volume());
    assert!(is_filled(&t, old.name()));
}
