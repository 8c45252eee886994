//! Deterministic races: the proxy holds one write while the test changes the cluster.

use super::*;

/// Without the eviction webhook, only the write's own precondition protects a successor.
const NO_WEBHOOKS: &[&str] = &["--webhook-url="];

/// Holds one write of a replacement of db-1 until someone else has replaced its pod and its claim.
fn assert_a_late_write_spares_the_successor(rig: &Rig, pod: &Value, write: &str) {
    let trap = rig.trap(Moment::Before, write, 1);
    let operation = rig.create(
        rig.operation("Replace", pod)
            .with_spec(json!({"approved": [LAST_COPY]})),
    );
    trap.await_caught();
    let namesakes = rig.recreate(pod);

    drop(trap);

    rig.await_phase(&operation, "Succeeded");
    assert!(namesakes.iter().all(|object| rig.survives(object)));
}

#[test]
fn a_late_pvc_deletion_misses_the_new_pvc_of_that_name() {
    let t = rig::bare(setup());
    let rig = Rig::start(&t, NO_WEBHOOKS);
    let pods = rig.pair(&["data"], json!({}));
    assert_a_late_write_spares_the_successor(&rig, &pods[1], "delete data-db-1");
}

#[test]
fn a_late_eviction_misses_the_new_pod_of_that_name() {
    let t = rig::bare(setup());
    let rig = Rig::start(&t, NO_WEBHOOKS);
    let pods = rig.pair(&["data"], json!({}));
    assert_a_late_write_spares_the_successor(&rig, &pods[1], "evict db-1");
}

#[test]
fn a_late_pod_deletion_misses_the_new_pod_of_that_name() {
    let t = rig::bare(setup());
    let rig = Rig::start(&t, &[]);
    // An eviction would refuse this pod for ever once its gate is closed.
    t.enforce(t.policy("db", json!({"replace": "on-request", "trafficGate": true})));
    let pods = t.deploy(t.stateful_set("db", 1));
    t.create(t.pdb("db", json!({"maxUnavailable": 1})));
    assert_a_late_write_spares_the_successor(&rig, &pods[0], "delete db-0");
}

#[test]
fn of_two_operations_that_see_one_free_slot_only_one_gets_it() {
    let t = rig::bare(setup());
    let rig = Rig::start(&t, &[]);
    let hook = json!({"name": "go", "at": "BeforeDrain", "approval": {}});
    let pods = rig.pair(&["data"], json!({"hooks": [hook]}));
    let history = t.record_kinds(&[POLICY]);
    let trap = rig.proxy.trap(Moment::Before, |call| {
        (call.sets("/status/slots/0/pod")).is_some_and(|pod| pod == "db-1")
    });
    let late = t.create(t.operation("Replace", &pods[1]));
    trap.await_caught();
    let prompt = t.create(t.operation("Replace", &pods[0]));
    t.await_reason(&prompt, "ApprovalNeeded");

    drop(trap);

    t.until(OPERATION, late.name(), "has moved on", |op| {
        op.reason() != "Opened"
    });
    history.assert_never("the late write took the slot", |world| {
        let slots = world.named(POLICY, "db").unwrap().items("/status/slots");
        slots.iter().any(|slot| slot["uid"] == late.uid())
    });
    t.await_reason(&late, "WaitingForSlot");
}

#[test]
fn a_cancel_that_is_stored_before_the_commit_wins() {
    let t = rig::bare(setup());
    let rig = Rig::start(&t, &[]);
    let pods = rig.pair(&["data"], json!({}));
    let claim = t.get(CLAIM, "data-db-1");
    let trap = rig.trap(Moment::Before, "record Removing", 1);
    let operation = t.create(t.operation("Replace", &pods[1]));
    trap.await_caught();
    let cancel = json!({"spec": {"cancel": true}});
    t.patch(OPERATION, operation.name(), cancel);

    drop(trap);

    t.await_phase(&operation, "Cancelled");
    assert!(t.survives(&pods[1]) && t.survives(&claim));
}

#[test]
fn each_step_of_a_removal_waits_for_the_one_before() {
    let t = rig::bare(setup());
    let rig = Rig::start(&t, &[]);
    let pods = rig.pair(&["data"], json!({}));
    let claim = t.get(CLAIM, "data-db-1");
    let keeping = rig.trap(Moment::Before, "mark a volume", 1);
    let deleting = rig.trap(Moment::Before, "delete data-db-1", 1);
    let evicting = rig.trap(Moment::Before, "evict db-1", 1);
    let operation = t.create(t.operation("Replace", &pods[1]));

    let steps = [&keeping, &deleting, &evicting];
    for done in 0..steps.len() {
        let next = eventually("reseat takes a step", || {
            steps[done..].iter().position(|trap| trap.has_caught())
        });
        assert_eq!(next, 0, "step {done} was passed over");
        let volume = t.get(VOLUME, claim.volume());
        let is_kept = volume.text("/spec/persistentVolumeReclaimPolicy") == "Retain";
        assert_eq!((is_kept, t.survives(&claim)), (done > 0, done < 2));
        steps[done].decide(Handling::Pass);
    }

    t.await_phase(&operation, "Succeeded");
}

#[test]
fn a_late_release_does_not_unbind_a_volume_from_its_next_pvc() {
    let t = rig::bare(setup());
    let rig = Rig::start(&t, &[]);
    let volume = t.create(volume(&t, "disk", &class(&t, "reuse")));
    bind(&t, "first", &volume);
    let trap = rig.trap(Moment::Before, "unmark a volume", 1);
    t.delete(CLAIM, "first");
    trap.await_caught();
    t.patch(VOLUME, volume.name(), json!({"spec": {"claimRef": null}}));
    let second = bind(&t, "second", &volume);
    let history = t.record_kinds(&[VOLUME]);

    drop(trap);

    eventually("the write has been answered", || {
        let patches = [("verb", "patch"), ("resource", "persistentvolumes")];
        t.reseat().metric("reseat_api_requests_total", &patches) > 0.0
    });
    history.assert_never("the volume was unbound", |world| {
        (world.all(VOLUME)).any(|pv| pv.text("/spec/claimRef/uid") != second.uid())
    });
}

#[test]
fn a_volume_is_kept_although_someone_deletes_its_pvc_before_it_is_marked() {
    let t = rig::bare(setup());
    t.annotate(CLASS, &t.namespace, CONTROLLER_ID, &t.controller_id);
    t.annotate(CLASS, &t.namespace, "reseat.dev/reclaim", "same-claim");
    let rig = Rig::start(&t, &[]);
    let pods = rig.pair(&["data"], json!({}));
    let claim = t.get(CLAIM, "data-db-1");
    let retain = json!({"spec": {"persistentVolumeReclaimPolicy": "Retain"}});
    t.patch(VOLUME, claim.volume(), retain);
    let trap = rig.trap(Moment::After, "record Removing", 1);
    let operation = t.create(t.operation("Replace", &pods[1]));
    trap.await_caught();
    rig.recreate(&pods[1]);
    t.until(VOLUME, claim.volume(), "is let go", |pv| {
        pv.phase() != "Bound" || pv.text("/spec/claimRef/uid") != claim.uid()
    });
    rig.proxy.await_idle();

    drop(trap);

    t.await_phase(&operation, "Succeeded");
    let volume = t.get(VOLUME, claim.volume());
    assert_eq!(volume.text("/spec/claimRef/uid"), claim.uid());
    assert!(volume.annotation("reseat.dev/keep-until").is_some());
}

#[test]
fn killed_while_answering_an_eviction_reseat_allows_it_and_keeps_the_pvc() {
    let t = rig::bare(setup());
    let rig = Rig::start(&t, &[]);
    let mut pods = rig.pair(&["data"], json!({"replace": "on-delete"}));
    let claim = t.get(CLAIM, "data-db-1");
    let trap = rig.trap(Moment::After, "open the operation", 1);
    // On a slow machine the webhook can fail open before it has written anything. Then try the next pod.
    loop {
        t.cordon(pods[1].node());
        let is_caught = thread::scope(|scope| {
            // It can also answer 429 before the kill; the drainer's retry then passes.
            let drain =
                scope.spawn(|| eventually("the eviction passes", || t.evict("db-1").is_ok()));
            eventually("the write is caught, or too late", || {
                trap.has_caught() || drain.is_finished()
            });
            trap.has_caught().then(|| t.kill_reseat()).is_some()
        });
        if is_caught {
            break;
        }
        t.patch(
            NODE,
            pods[1].node(),
            json!({"spec": {"unschedulable": false}}),
        );
        pods[1] = t.await_successor(&pods[1]);
    }
    t.await_gone(&pods[1]);
    drop(trap);

    rig.start_processes();

    t.await_reason(&t.await_operation(&pods[1]), "PodGone");
    assert!(t.survives(&claim));
}

#[test]
#[ignore = "slow: `.ci/long stories` runs it"]
fn story_a_gate_reopens_if_the_policy_is_deleted_before_the_operation_ends() {
    let t = rig::bare(setup());
    let rig = Rig::start(&t, &[]);
    let pods = rig.pair(&["data"], json!({"trafficGate": true, "drainFor": "1h"}));
    let operation = t.create(t.operation("Replace", &pods[1]));
    t.await_reason(&operation, "DrainDelay");
    let trap = rig.trap(Moment::Before, "record Refused", 1);
    t.delete(POLICY, "db");
    trap.await_caught();
    rig.proxy.await_idle();

    drop(trap);

    t.until(POD, "db-1", "is Ready and unstamped", |pod| {
        pod.is_ready() && pod.label(CONTROLLER_ID).is_none()
    });
}
