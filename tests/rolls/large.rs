//! The cost of a replica does not grow with the roll.

use super::*;

#[test]
#[ignore = "slow: `.ci/long stories` runs it"]
fn story_a_replica_takes_at_most_forty_writes() {
    const REPLICAS: usize = 10;
    let t = fixture();
    t.enforce(t.policy("db", json!({"replace": "on-request"})));
    t.deploy(t.stateful_set("db", REPLICAS));
    t.linger();
    let before = t.reseat().writes();

    t.cli("roll db -y --timeout 10m").ok();

    let writes = t.reseat().writes() - before;
    assert!(writes <= 40 * REPLICAS as u64, "{writes}");
}

#[test]
fn the_plan_of_a_large_roll_tells_of_every_replica_and_counts_the_spares() {
    let t = setup().nodes(1).start();
    let pool = t.create_static_pool(30);
    t.enforce(t.policy("db", json!({"replace": "on-request"})));
    t.deploy(t.stateful_set_on("db", 20, &pool, &["data"]));
    let squatter = t.create(t.pod("backup", "other", &["data-db-19"]));
    t.await_ready(squatter.name());

    let plan = report(&t, "roll db --dry-run");

    let reasons: Vec<_> = plan
        .items("/pods")
        .iter()
        .map(|pod| pod.text("/reason"))
        .collect();
    assert_eq!(
        reasons,
        [&[""; 10][..], &["NoSpareVolume"; 9], &["ClaimInUse"]].concat()
    );
    let volume = t.get(CLAIM, "data-db-9").volume().to_owned();
    let has = |list: &str, wanted: Value| {
        plan.items(list)
            .iter()
            .any(|entry| entry.clone().with(wanted.clone()) == *entry)
    };
    assert!(has(
        "/steps",
        json!({"pod": "db-9", "action": "keep-volume", "object": format!("pv/{volume}")})
    ));
    assert!(has(
        "/steps",
        json!({"pod": "db-9", "message": "delete claim data-db-9"})
    ));
    assert!(has(
        "/data",
        json!({"claim": "data-db-9", "volume": volume, "fate": "Kept"})
    ));
    assert!(has("/unread", json!({"resource": "placement"})));
}
