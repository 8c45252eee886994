//! `--observe-only`: it says what it would do, and neither does it nor gets in a leader's way.

use super::*;

const OBSERVE: &str = "--observe-only";

fn observed(reseat: &Reseat, effect: &str) -> f64 {
    reseat.metric("reseat_observed_effects_total", &[("effect", effect)])
}

#[test]
fn it_logs_and_counts_and_changes_no_pod_pvc_volume_or_pdb() {
    let t = self_registering_setup().flags(&[OBSERVE]).start();
    let reseat = t.reseat();
    let history = t.record_kinds(&[POD, CLAIM, VOLUME, PDB]);
    t.create(t.policy(
        "db",
        json!({"replace": "on-node-retire", "trafficGate": true}),
    ));
    let pods = t.deploy(t.stateful_set("db", 3));
    let claim = t.get(CLAIM, "data-db-0");

    t.label(POD, "db-0", TO_REPLACE, "true");
    for effect in ["set-labels", "create-operation"] {
        eventually(&format!("{effect} is counted"), || {
            observed(&reseat, effect) > 0.0
        });
        await_log(&reseat, effect);
    }
    let born_asking = t.create(t.pod("extra", "db", &[]).with_label(TO_DELETE, "true"));
    assert_eq!(born_asking.label(TO_DELETE), Some("true"));
    t.label(NODE, pods[1].node(), "reseat.dev/retire", "true");
    t.cordon(pods[1].node());
    t.evict("db-1").expect("evictions pass");
    t.await_gone(&pods[1]);

    assert!(reseat.metric("reseat_admissions_total", &[]) > 0.0);
    assert!(t.survives(&pods[0]) && t.survives(&claim) && t.survives(&born_asking));
    for Change { object, .. } in history.changes() {
        let managers = object.items("/metadata/managedFields");
        assert!(
            managers.iter().all(|entry| entry["manager"] != "reseat"),
            "{object}"
        );
        assert_eq!(object.label(CONTROLLER_ID), None, "{object}");
        assert!(object.items("/spec/readinessGates").is_empty(), "{object}");
    }
    assert!(lease(&t).is_none() && !leads(&reseat));
}

#[test]
fn beside_a_leader_it_takes_neither_the_webhooks_nor_a_released_lease() {
    let t = running_fixture();
    let leader = t.reseat();
    let registered = t.get(WEBHOOKS, &instance(&t));
    let observer = t.start_reseat(&[OBSERVE]);

    database(&t, json!({}));
    t.await_phase(&t.request(POD, "db-0", TO_REPLACE), "Succeeded");
    assert_eq!(t.current(&registered), Some(registered));

    assert!(leader.stop().success());
    let url = format!("https://{}/mutate", observer.address());
    t.until(
        WEBHOOKS,
        &instance(&t),
        "calls the observer",
        |configuration| configuration.text("/webhooks/0/clientConfig/url") == url,
    );
    assert_eq!(lease(&t).unwrap().text("/spec/holderIdentity"), "");
    assert!(leads(&t.start_reseat(&[])));
}
