//! OpenKruise's Advanced StatefulSet.

use super::*;
use crate::hand_over::{sized, with_template};

fn set(t: &Fixture, replicas: usize) -> Value {
    kruise_set(t, ADVANCED_SET, "db", replicas)
}

#[test]
fn reserved_ordinals_are_not_missed_and_an_ordered_set_waits_for_those_before() {
    let t = fixture();
    let _operators = Operators::start(&t);
    t.enforce(t.policy("db", json!({"replace": "on-request", "maxUnavailable": 2})));
    let spec = json!({"ordinals": {"start": 2}, "reserveOrdinals": [3], "podManagementPolicy": "OrderedReady"});
    t.create(set(&t, 3).with_spec(spec));
    let pods = await_pods(&t, "db", 3);
    t.until(POLICY, "db", "misses no replica", |policy| {
        policy["status"]["replicas"] == 3 && policy["status"]["availableReplicas"] == 3
    });
    let old = t.get(CLAIM, "data-db-4");

    t.set_healthy(&pods[0], false);
    let operation = t.request(CLAIM, old.name(), TO_REPLACE);
    assert_says(
        t.await_reason(&operation, "LowerOrdinalUnready").message(),
        "while db-2 is not Ready",
    );
    t.set_healthy(&pods[0], true);

    assert_eq!(t.await_phase(&operation, "Succeeded").reason(), "Completed");
    assert_ne!(t.get(CLAIM, old.name()).volume(), old.volume());
}

#[test]
#[ignore = "slow: `.ci/long stories` runs it"]
fn story_a_pvc_that_only_has_a_replicas_name_is_not_its_own_even_after_a_restart() {
    let t = fixture();
    let _operators = Operators::start(&t);
    allow_all(&t, "db");
    let shared = t.create(t.claim("backups-db-0"));
    let volumes = t.pod("", "db", &[shared.name()])["spec"]["volumes"].take();
    t.create(set(&t, 1).with_spec(json!({"template": {"spec": {"volumes": volumes}}})));
    let pod = await_pods(&t, "db", 1).remove(0);
    let own = t.get(CLAIM, "data-db-0");

    t.kill_reseat();
    let operation = t.approve_last_copy(&t.create(t.operation("Replace", &pod)));
    t.start_reseat(&[]);

    t.await_phase(&operation, "Succeeded");
    assert!(t.survives(&shared) && !t.survives(&own));
    let named = t.operation("Replace", &t.await_successor(&pod));
    assert_eq!(
        refusal(&t, named.with_spec(json!({"claims": [shared.name()]}))),
        "NotOwnClaim"
    );
}

#[test]
#[ignore = "slow: `.ci/long stories` runs it"]
fn story_a_new_pvc_follows_todays_template_or_the_request_and_keeps_its_owner() {
    let t = fixture();
    let _operators = Operators::start(&t);
    allow_all(&t, "db");
    let owner = t.create(set(&t, 1));
    await_pods(&t, "db", 1);
    let size = || t.get(CLAIM, "data-db-0")["spec"]["resources"]["requests"]["storage"].take();

    t.patch(ADVANCED_SET, "db", with_template(set(&t, 1), sized("2Gi")));
    assert_says(&run(&t, "replace db-0"), "2Gi");
    assert_eq!(size(), "2Gi");

    let owners = json!([{"apiVersion": owner["apiVersion"], "kind": owner["kind"], "name": "db", "uid": owner.uid()}]);
    t.patch(
        CLAIM,
        "data-db-0",
        json!({"metadata": {"ownerReferences": owners}}),
    );
    run(&t, "replace db-0 --size 3Gi");
    assert_eq!(size(), "3Gi");
    assert_eq!(
        t.get(CLAIM, "data-db-0")["metadata"]["ownerReferences"],
        owners
    );
}
