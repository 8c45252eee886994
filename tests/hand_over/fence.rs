//! The StatefulSet tries to create the PVC in the moment in which a hand-over has freed its name.

use reseat_sandbox::proxy::{Handling, Moment, Proxy, Trap};

use super::*;

const DATA: &str = "data-db-0";

/// A fixture whose reseat reaches the API server through a proxy.
pub fn proxied() -> (Fixture, Proxy) {
    let t = setup().without_reseat().start();
    let (proxy, via) = t.proxy();
    t.start_reseat(&[&via]);
    (t, proxy)
}

/// Catches the write that takes reseat's finalizer off the old PVC, and so frees its name.
pub fn trap_release(proxy: &Proxy) -> Trap {
    proxy.trap(Moment::Before, |call| {
        call.name == DATA && call.sets("/metadata/finalizers") == Some(&json!([]))
    })
}

/// Kills reseat, and with it the webhook, as the old PVC disappears.
#[track_caller]
pub fn kill_at(t: &Fixture, release: Trap) {
    release.await_caught();
    let old = t.get(CLAIM, DATA);
    t.kill_reseat();
    // The held write would fail if the PVC's status had changed meanwhile.
    release.decide(Handling::HangUp);
    t.patch(CLAIM, DATA, json!({"metadata": {"finalizers": null}}));
    t.await_gone(&old);
}

/// Makes the StatefulSet retry at once, and waits until the fence has refused its PVC. reseat must
/// be down, so that no refusal is of its own dry runs.
#[track_caller]
pub fn assert_set_is_refused(t: &Fixture) {
    let before = refusals_by_fence(t);
    t.annotate(STATEFUL_SET, "db", "example.com/touched", "true");
    eventually("the fence has refused the StatefulSet's PVC", || {
        assert!(
            t.find(CLAIM, DATA).is_none(),
            "the StatefulSet created the PVC"
        );
        refusals_by_fence(t) > before
    });
}

/// The API server's own count. The StatefulSet's Events say the same, but on a busy cluster they
/// come minutes late or are dropped.
fn refusals_by_fence(t: &Fixture) -> u64 {
    let metrics = t.cluster.api.send("GET", "/metrics", None).unwrap().body;
    let fence = format!("policy=\"reseat-{}-fence\"", t.controller_id);
    metrics
        .lines()
        .filter(|line| line.starts_with("apiserver_validating_admission_policy_check_total"))
        .filter(|line| line.contains(&fence) && line.contains("enforcement_action=\"deny\""))
        .map(|line| line.rsplit(' ').next().unwrap().parse::<u64>().unwrap())
        .sum()
}

/// Replaces db-0 and then changes its template. Returns the volume that it had before.
fn replace_and_change(t: &Fixture, template: Value) -> String {
    single_replica(t, set(t));
    let old = disk(t, "db-0");
    run(t, "replace db-0");
    recreate(t, with_template(set(t), template));
    old
}

#[test]
fn the_webhook_steers_the_owners_pvc_through_the_fence() {
    let (t, proxy) = proxied();
    let old = replace_and_change(&t, sized("2Gi"));
    let claim = t.annotate(CLAIM, DATA, "meta.helm.sh/release-name", "shop");
    let trap = proxy.trap(Moment::Before, |call| {
        call.is_write() && call.method == "POST" && call.resource == "persistentvolumeclaims"
    });
    let undo = ask(&t, "undo db-0");

    t.await_gone(&claim);
    t.annotate(STATEFUL_SET, "db", "example.com/touched", "true");
    t.until(CLAIM, DATA, "is Bound", |pvc| pvc.phase() == "Bound");
    drop(trap);

    t.await_phase(&undo, "Succeeded");
    assert_in_use_again(&t, "db-0", &old);
    assert_eq!(
        t.get(CLAIM, DATA).annotation("meta.helm.sh/release-name"),
        Some("shop")
    );
}

#[test]
#[ignore = "slow: `.ci/long stories` runs it"]
fn story_with_reseat_down_an_undo_gets_no_pvc_from_a_template_that_has_changed() {
    for template in [sized("2Gi"), json!({"storageClassName": "other"})] {
        let (t, proxy) = proxied();
        let old = replace_and_change(&t, template);
        let trap = trap_release(&proxy);
        let undo = ask(&t, "undo db-0");

        kill_at(&t, trap);

        assert_set_is_refused(&t);
        t.start_reseat(&[]);
        t.await_phase(&undo, "Succeeded");
        assert_in_use_again(&t, "db-0", &old);
    }
}

#[test]
fn with_reseat_down_a_replacement_of_a_chosen_size_gets_no_pvc_of_another() {
    let (t, proxy) = proxied();
    single_replica(&t, set(&t));
    let trap = trap_release(&proxy);
    let replace = ask(&t, "replace db-0 --size 2Gi");

    kill_at(&t, trap);

    assert_set_is_refused(&t);
    follow_runbook(&t, "Finish a hand-over", &replace);
    t.await_ready("db-0");
    t.start_reseat(&[]);
    t.await_phase(&replace, "Succeeded");
    let size = "/spec/resources/requests/storage";
    assert_eq!(t.get(CLAIM, DATA).text(size), "2Gi");
}

#[test]
fn the_fence_refuses_only_that_name_in_that_namespace_and_only_until_the_hand_over_is_done() {
    let t = fixture();
    let is_refused = |pvc: Value| {
        let path = CLAIM.collection(pvc.namespace()) + "?dryRun=All";
        let answer = t.cluster.api.post(&path, &pvc);
        answer.is_err_and(|error| error.code == 403)
    };
    let old = replace_and_change(&t, sized("2Gi"));
    t.set_fault(Fault::SlowToStop, "db-0", true);
    let undo = t.await_reason(&ask(&t, "undo db-0"), "PodTerminating");
    assert_eq!(
        undo["status"]["fence"],
        json!([{"claim": DATA, "volume": old}])
    );
    t.kill_reseat();

    let naming = |volume: &str| t.claim(DATA).with_spec(json!({"volumeName": volume}));
    let elsewhere = json!({"metadata": {"namespace": t.reseat_namespace}});
    assert!(is_refused(t.claim(DATA)));
    assert!(is_refused(naming("another")));
    assert!(!is_refused(naming(&old)));
    assert!(!is_refused(t.claim("data-db-1")));
    assert!(!is_refused(t.claim(DATA).with(elsewhere)));

    t.set_fault(Fault::SlowToStop, "db-0", false);
    t.start_reseat(&[]);
    assert!(t.await_phase(&undo, "Succeeded")["status"]["fence"].is_null());
    eventually("the name is open again", || !is_refused(t.claim(DATA)));
}
