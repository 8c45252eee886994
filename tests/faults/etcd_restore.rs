//! etcd is restored from a snapshot while reseat runs. Each test has its own control plane.

use std::time::{Duration, Instant};

use reseat_sandbox::process::Signal;

use super::*;
use crate::volumes::agent::{Host, await_receipt, ordered};

const RESETS: &str = "reseat_cache_resets_total";

fn revision(t: &Fixture) -> u64 {
    let pods = t.cluster.api.list_with_revision(&t.collection(POD));
    pods.unwrap().1
}

/// Makes unrelated writes until the cluster is past this revision.
fn advance_past(t: &Fixture, target: u64) {
    while revision(t) <= target {
        let now = jiff::Timestamp::now().to_string();
        t.annotate(SERVICE_ACCOUNT, "default", "written", &now);
    }
}

/// Restores a snapshot in which `peer` is down, after reseat has seen it recover. Calls `meanwhile`
/// between the two, and returns the revision that had been reached.
fn undo_a_recovery(t: &Fixture, peer: &Value, meanwhile: impl FnOnce()) -> u64 {
    let await_available = |count: u64| {
        t.until(POLICY, "db", "has counted its replicas", |policy| {
            policy["status"]["availableReplicas"] == count
        })
    };
    t.set_healthy(peer, false);
    await_available(2);
    let snapshot = t.cluster.save_etcd().unwrap();
    advance_past(t, revision(t) + 400);
    t.set_healthy(peer, true);
    await_available(3);
    meanwhile();
    let reached = revision(t);
    let relapse = || (t.cluster.stand_ins).set_fault(Fault::Unready, peer.uid(), true);
    t.cluster.restore_etcd(&snapshot, relapse).unwrap();
    reached
}

#[test]
fn the_controller_the_agent_and_waiting_commands_follow_a_restore() {
    let t = private_setup().start();
    let host = Host::of(&t);
    let (agent, class) = (host.start_agent(), class(&t, "wipe"));
    let pods = database(&t, json!({"paused": true}));
    let claim = t.get(CLAIM, "data-db-1");
    let spawn = |arguments: &str| {
        let mut command = t.cli_command();
        command.args(arguments.split(' '));
        t.cluster.scratch().spawn("cli", &mut command).unwrap()
    };
    let status = spawn("status --watch");
    let mut waiting = None;
    let reached = undo_a_recovery(&t, &pods[2], || {
        let command = waiting.insert(spawn("replace db-0 --yes --wait"));
        t.await_reason(&t.await_operation(&pods[0]), "Paused");
        eventually("the command follows its operation", || {
            command.log().contains("0:")
        });
        let dirty = t.create(ordered(&t, host.volume("undone", &class)));
        await_receipt(&t, dirty.name(), dirty.text("/spec/claimRef/uid"));
    });
    let restored = Instant::now();
    assert!(revision(&t) < reached);

    eventually("reseat has noticed", || {
        t.reseat().metric(RESETS, &[]) > 0.0
    });
    assert!(restored.elapsed() < Duration::from_secs(60));
    t.patch(POLICY, "db", json!({"spec": {"paused": false}}));
    let operation = t.request(POD, "db-1", TO_REPLACE);
    t.await_reason(&operation, "BudgetExceeded");
    assert!(t.survives(&claim));

    let waiting = waiting.unwrap();
    assert_eq!(waiting.wait().code(), Some(3));
    assert!(waiting.log().contains("no longer exists; etcd appears"));
    eventually("status shows the new request", || {
        status.log().contains("BudgetExceeded")
    });
    agent.await_sample("reseat_cache_resets_total 1");
    let dirty = t.create(ordered(&t, host.volume("disk", &class)));
    await_receipt(&t, dirty.name(), dirty.text("/spec/claimRef/uid"));

    t.set_healthy(&pods[2], true);
    t.await_phase(&operation, "Succeeded");
    t.reseat().await_ready();
}

#[test]
#[ignore = "slow: `.ci/long stories` runs it"]
fn story_a_restore_is_noticed_although_the_revision_has_overtaken_the_old_one() {
    let t = private_setup().flags(&["--webhook-url="]).start();
    let pods = database(&t, json!({}));
    let claims = t.list(CLAIM);
    let reached = undo_a_recovery(&t, &pods[2], || t.reseat().signal(Signal::STOP));
    // A watch that is resumed passes over the first request, and delivers the second.
    let early = t.create(t.operation("Replace", &pods[0]));
    assert!(early.revision() < reached);
    advance_past(&t, reached + 50);
    let late = t.create(t.operation("Replace", &pods[1]));
    // Another replica may have used the Lease meanwhile, and then that shows nothing.
    let lease = LEASE.path(&t.reseat_namespace, &format!("reseat-{}", t.controller_id));
    let touch = json!({}).with_annotation("written", "since");
    t.cluster.api.patch(&lease, &touch).unwrap();

    t.reseat().signal(Signal::CONT);

    for operation in [&early, &late] {
        t.await_reason(operation, "BudgetExceeded");
    }
    assert!(claims.iter().all(|pvc| t.survives(pvc)));
    assert_eq!(t.reseat().metric(RESETS, &[]), 1.0);
}

#[test]
#[ignore = "slow: `.ci/long stories` runs it"]
fn story_a_commit_that_was_undone_removes_nothing_although_no_watch_breaks() {
    let t = rig::bare(private_setup());
    let rig = Rig::start(&t, &[]);
    let hook = json!({"name": "go", "at": "BeforeRemove", "approval": {}});
    let pods = rig.pair(&["data"], json!({"hooks": [hook]}));
    let claim = t.get(CLAIM, "data-db-1");
    let operation = t.create(t.operation("Replace", &pods[1]));
    t.await_reason(&operation, "ApprovalNeeded");
    let snapshot = t.cluster.save_etcd().unwrap();
    let trap = rig.trap(Moment::Before, "mark a volume", 1);
    t.cli("approve db-1 --hook go").ok();
    trap.await_caught();
    rig.proxy.break_watches(Break::BlackHole);

    let fail = || trap.decide(Handling::HangUp);
    t.cluster.restore_etcd(&snapshot, fail).unwrap();

    eventually("reseat has begun again", || {
        let waiting = [("reason", "ApprovalNeeded")];
        t.reseat().metric(RESETS, &[]) > 0.0
            && t.reseat().metric("reseat_operations", &waiting) == 1.0
    });
    let volume = t.get(VOLUME, claim.volume());
    assert_eq!(volume.text("/spec/persistentVolumeReclaimPolicy"), "Delete");
    assert!(t.survives(&claim) && t.survives(&pods[1]));
    t.cli("approve db-1 --hook go").ok();
    t.await_phase(&operation, "Succeeded");
}
