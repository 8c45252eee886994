//! Two replicas: both answer the webhook, one writes, and the other takes over when it must.

use std::sync::Arc;

use jiff::Timestamp;
use reseat_sandbox::process::Signal;

use super::*;

/// The leader, started with `flags`, and its standby.
fn pair(t: &Fixture, flags: &[&str]) -> (Arc<Reseat>, Arc<Reseat>) {
    let leader = t.start_reseat(&[&[NO_WEBHOOKS], flags].concat());
    let standby = t.start_reseat(&[NO_WEBHOOKS]);
    assert!(leads(&leader) && !leads(&standby));
    (leader, standby)
}

/// A replacement of db-0 that waits in Draining for the returned call.
fn held_replacement(t: &Fixture) -> (Value, impl FnOnce()) {
    t.patch(POD, "db-0", json!({"metadata": {"finalizers": [HOLD]}}));
    let operation = t.request(POD, "db-0", TO_REPLACE);
    t.await_reason(&operation, "Held");
    (operation, || {
        t.patch(POD, "db-0", json!({"metadata": {"finalizers": null}}));
    })
}

fn time(lease: &Value, field: &str) -> Timestamp {
    lease["spec"][field].as_str().unwrap().parse().unwrap()
}

fn adds_a_gate(t: &Fixture, reseat: &Reseat) -> bool {
    let response = reseat.review(json!({
        "uid": "1",
        "operation": "CREATE",
        "namespace": t.namespace,
        "kind": {"group": "", "version": "v1", "kind": "Pod"},
        "resource": {"group": "", "version": "v1", "resource": "pods"},
        "object": t.pod("new", "db", &[]),
    }));
    decode(response.text("/patch")).contains(GATE)
}

#[test]
fn a_standby_answers_the_webhook_and_writes_nothing() {
    let t = idle_fixture();
    let (leader, standby) = pair(&t, &[]);
    database(&t, json!({"trafficGate": true}));

    t.await_phase(&t.request(POD, "db-0", TO_REPLACE), "Succeeded");

    eventually("the standby adds gates", || adds_a_gate(&t, &standby));
    assert!(leader.writes() > 0);
    assert_eq!(standby.writes(), 0);
    assert!(!standby.get("/metrics").body.contains("reseat_operations{"));
}

#[test]
fn a_leader_that_shuts_down_hands_over_the_lease_and_the_webhooks() {
    let t = running_fixture();
    let (leader, standby) = (t.reseat(), t.start_reseat(&[]));
    let calls = |reseat: &Reseat| {
        let url = format!("https://{}/mutate", reseat.address());
        t.until(
            WEBHOOKS,
            &instance(&t),
            &format!("calls {url}"),
            |configuration| configuration.text("/webhooks/0/clientConfig/url") == url,
        );
    };
    calls(&leader);

    let asked = Timestamp::now();
    assert!(leader.stop().success());

    assert!(leader.log().contains("released the Lease"));
    eventually("the standby leads", || leads(&standby));
    let lease = lease(&t).unwrap();
    assert_eq!(lease["spec"]["leaseTransitions"], 1);
    let gap = time(&lease, "acquireTime").duration_since(asked);
    eprintln!("SIGTERM to takeover: {gap:#}");
    calls(&standby);
}

#[test]
fn the_standby_finishes_the_operation_of_a_killed_leader() {
    let t = idle_fixture();
    let (leader, standby) = pair(&t, &[]);
    let pods = database(&t, json!({}));
    let (claim, history) = (t.get(CLAIM, "data-db-0"), t.record());
    let (operation, remove_hold) = held_replacement(&t);

    leader.kill();
    let (killed, last) = (Timestamp::now(), lease(&t).unwrap());
    remove_hold();

    t.await_phase(&operation, "Succeeded");
    assert!(leads(&standby));
    let acquired = time(&lease(&t).unwrap(), "acquireTime");
    assert!(acquired.duration_since(time(&last, "renewTime")).as_secs() >= 15);
    eprintln!("SIGKILL to takeover: {:#}", acquired.duration_since(killed));
    t.await_successor(&pods[0]);
    assert_ne!(t.get(CLAIM, "data-db-0").uid(), claim.uid());
    assert_eq!(t.list(OPERATION).len(), 1);
    history.assert_never("two replicas were down", |world| {
        replicas_down(world, "db", 3) > 1
    });
}

#[test]
fn a_leader_cut_off_from_the_api_server_steps_down_before_the_standby_steps_up() {
    let t = idle_fixture();
    let (proxy, via) = t.proxy();
    let (leader, standby) = pair(&t, &[&via]);
    database(&t, json!({"trafficGate": true}));
    let (operation, remove_hold) = held_replacement(&t);
    assert!(adds_a_gate(&t, &leader));

    proxy.set_cut(true);
    remove_hold();
    eventually("the standby leads", || leads(&standby));
    assert!(!leads(&leader));
    assert_eq!(leader.get("/readyz").code, 200);
    assert!(!adds_a_gate(&t, &leader), "it cannot know of a leader");
    t.await_phase(&operation, "Succeeded");

    proxy.set_cut(false);
    eventually("it knows of the new leader", || adds_a_gate(&t, &leader));
    let before = leader.writes();
    t.await_phase(&t.request(POD, "db-1", TO_REPLACE), "Succeeded");
    assert_eq!(leader.writes(), before);
    assert_eq!(lease(&t).unwrap()["spec"]["leaseTransitions"], 1);
}

#[test]
#[ignore = "slow: `.ci/long stories` runs it"]
fn story_a_frozen_leader_that_wakes_after_the_takeover_writes_nothing() {
    let t = idle_fixture();
    let (leader, standby) = pair(&t, &[]);
    database(&t, json!({}));
    let (operation, remove_hold) = held_replacement(&t);
    t.linger();
    let before = leader.writes();

    leader.signal(Signal::STOP);
    remove_hold();
    t.await_phase(&operation, "Succeeded");
    let fresh = t.get(CLAIM, "data-db-0");
    leader.signal(Signal::CONT);

    await_log(&leader, "standing by");
    t.linger();
    assert_eq!(leader.writes(), before);
    assert!(t.survives(&fresh) && leads(&standby) && !leads(&leader));
    assert_eq!(lease(&t).unwrap()["spec"]["leaseTransitions"], 1);
}

#[test]
#[ignore = "slow: `.ci/long stories` runs it"]
fn story_a_leader_that_can_write_everything_but_its_lease_stops_until_it_can_renew() {
    let t = idle_fixture();
    let leader = t.start_reseat(&[NO_WEBHOOKS]);
    let pods = database(&t, json!({}));
    let bindings = Kind::new("rbac.authorization.k8s.io/v1", "RoleBinding");
    let bindings = bindings.collection(&t.reseat_namespace);
    let granted = t.cluster.api.list(&bindings).unwrap();

    t.cluster.api.delete(&bindings).unwrap();
    await_log(&leader, "no longer leading");
    t.label(POD, "db-0", TO_REPLACE, "true");
    let refusals = || leader.log().matches("cannot read or renew").count();
    let so_far = refusals();
    eventually("it has tried twice more", || refusals() >= so_far + 2);
    assert!(t.operations_on(&pods[0]).is_empty());

    for binding in granted {
        t.create(binding.with(json!({"metadata": {"resourceVersion": null}})));
    }
    t.await_phase(&t.await_operation(&pods[0]), "Succeeded");
}

#[test]
fn deleting_the_lease_does_not_make_a_second_leader() {
    let t = idle_fixture();
    let (leader, standby) = pair(&t, &[]);
    let old = lease(&t).unwrap();

    t.cluster.api.delete(&old.path()).unwrap();

    let new = eventually("there is a Lease again", || lease(&t));
    assert_eq!(new["spec"]["holderIdentity"], old["spec"]["holderIdentity"]);
    assert!(leads(&leader) && !leads(&standby));
}
