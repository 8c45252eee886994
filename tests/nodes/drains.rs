//! The real `kubectl drain`, and the evictions that it and other drainers send.

use reseat_sandbox::cluster::free_port;
use reseat_sandbox::proxy::Moment;

use super::*;

/// Drains to the end, and returns what kubectl printed.
#[track_caller]
fn drain(t: &Fixture, node: &str, flags: &[&str]) -> String {
    let drain = t.drain(node, flags);
    assert!(drain.wait().success(), "{}", drain.log());
    drain.log()
}

/// Evicts as a drainer does, until reseat has taken the pod over.
#[track_caller]
fn evict_until_opened(t: &Fixture, pod: &Value) -> Value {
    eventually("an eviction opens an operation", || {
        let mut operations = t.operations_on(pod).into_iter();
        let opened = operations.find(|op| op.phase() != "Cancelled");
        if opened.is_none() {
            let refusal = t.evict(pod.name()).unwrap_err();
            assert_eq!(refusal.code, 429, "{refusal}");
        }
        opened
    })
}

fn eviction_review(t: &Fixture, pod: &str) -> Value {
    json!({
        "uid": "5d1f0c52-7f0e-4a36-9d3b-0c1f6f1f7a10",
        "kind": {"group": "policy", "version": "v1", "kind": "Eviction"},
        "resource": {"group": "", "version": "v1", "resource": "pods"},
        "subResource": "eviction",
        "namespace": t.namespace,
        "name": pod,
        "operation": "CREATE",
        "userInfo": {"username": "someone"},
        "object": t.object(Kind::new("policy/v1", "Eviction"), pod),
    })
}

#[test]
fn draining_a_retired_node_rebuilds_each_of_its_replicas_elsewhere_once() {
    let t = setup().nodes(1).start();
    t.enforce(t.policy("db", json!({"replace": "on-node-retire"})));
    let pods = t.deploy(t.stateful_set("db", 3));
    let claims = t.list(CLAIM);
    t.create(t.node(&t.scoped("new")));
    t.label(NODE, &t.nodes[0], RETIRE, "true");
    let history = t.record();

    drain(&t, &t.nodes[0], &[]);

    for (pod, claim) in pods.iter().zip(&claims) {
        let operation = await_rebuilt(&t, pod, claim);
        assert_eq!(operation["spec"]["trigger"], "NodeRetired");
        assert!(t.find(VOLUME, claim.volume()).is_some(), "kept for undo");
    }
    history.assert_never("two replicas were down", |world| {
        replicas_down(world, "db", 3) > 1
    });
    assert_eq!(t.list(OPERATION).len(), 3);
    assert_eq!(t.list(VOLUME).len(), 6);
}

#[test]
#[ignore = "slow: `.ci/long stories` runs it"]
fn story_two_nodes_drained_at_once_stay_within_the_budget_and_the_pdb() {
    let t = setup().nodes(5).start();
    let pods = replicas(&t, 3, json!({"trafficGate": true, "settleFor": "1s"}));
    t.create(t.pdb("db", json!({"maxUnavailable": 1})));
    let claims = t.list(CLAIM);
    (pods[..2].iter()).for_each(|pod| taint(&t, pod.node(), DISRUPTED));
    let history = t.record();

    let drains = [0, 1].map(|n| t.drain(pods[n].node(), &[]));

    for (n, drain) in drains.iter().enumerate() {
        assert!(drain.wait().success(), "{}", drain.log());
        assert!(drain.log().contains("reseat is removing pod"));
        await_rebuilt(&t, &pods[n], &claims[n]);
    }
    history.assert_never("two replicas were down", |world| {
        replicas_down(world, "db", 3) > 1
    });
    assert!(t.survives(&pods[2]) && t.survives(&claims[2]));
}

#[test]
fn draining_a_merely_cordoned_node_keeps_the_disk() {
    let t = fixture();
    let pods = replicas(&t, 2, json!({}));
    let (node, claim) = (pods[0].node(), claim_of(&t, &pods[0]));
    let uncordon = || t.kubectl(&format!("uncordon {node}")).ok();

    // With nothing to do, reseat allows the eviction.
    assert!(!drain(&t, node, &[]).contains("reseat"));
    await_stranded(&t, &pods[0]);
    uncordon();
    let rebooted = t.await_successor(&pods[0]);
    assert_eq!(t.list(OPERATION), [] as [Value; 0]);

    // With a hook, it takes the pod through the lifecycle.
    let hook = json!({"name": "go", "at": "BeforeRemove", "approval": {}});
    set_policy(&t, json!({"hooks": [hook]}));
    t.until(POLICY, "db", "is seen with its hook", |policy| {
        policy["status"]["conditions"][0]["observedGeneration"] == 2
    });
    let drain = t.drain(node, &[]);
    let operation = t.await_reason(&t.await_operation(&rebooted), "ApprovalNeeded");
    assert_eq!(operation["spec"]["action"], "Delete");
    assert!(t.survives(&rebooted) && drain.exit_status().is_none());
    let approval = json!({"spec": {"approved": ["go"]}});
    t.patch(OPERATION, operation.name(), approval);
    assert!(drain.wait().success(), "{}", drain.log());
    uncordon();

    t.await_phase(&operation, "Succeeded");
    assert_eq!(t.await_successor(&rebooted).node(), node);
    assert!(t.survives(&claim));
}

#[test]
fn a_retried_eviction_does_not_hit_the_successor() {
    let t = fixture();
    let pods = replicas(&t, 2, json!({"settleFor": "1h"}));
    taint(&t, pods[0].node(), DISRUPTED);
    let operation = evict_until_opened(&t, &pods[0]);
    t.await_reason(&operation, "Settling");
    let successor = t.await_successor(&pods[0]);

    assert_eq!(t.evict("db-0").unwrap_err().code, 404, "during");
    set_policy(&t, json!({"settleFor": "0s"}));
    t.await_phase(&operation, "Succeeded");
    assert_eq!(t.evict("db-0").unwrap_err().code, 404, "just after");
    assert!(t.survives(&successor));
    assert_eq!(t.list(OPERATION).len(), 1);

    let meant = t.object(Kind::new("policy/v1", "Eviction"), "db-0");
    let meant = meant.with(json!({"deleteOptions": {"preconditions": {"uid": successor.uid()}}}));
    let path = format!("{}/eviction", successor.path());
    t.cluster.api.post(&path, &meant).unwrap();
    t.await_gone(&successor);
}

#[test]
fn an_eviction_retried_before_the_successor_exists_does_not_race_it() {
    let t = fixture();
    let pods = replicas(&t, 2, json!({}));
    let quota = t.object(Kind::new("v1", "ResourceQuota"), "no-more-pods");
    t.create(quota.with_spec(json!({"hard": {"pods": "0"}})));
    eventually("no pod can be created", || {
        let path = format!("{}?dryRun=All", t.collection(POD));
        t.cluster.api.post(&path, &t.pod("x", "x", &[])).is_err()
    });
    taint(&t, pods[0].node(), DISRUPTED);
    let operation = t.await_reason(&evict_until_opened(&t, &pods[0]), "RehearsalFailed");
    t.cli("approve db-0 --rehearsal").ok();
    t.await_reason(&operation, "WaitingForSuccessor");

    let response = t.reseat().review(eviction_review(&t, "db-0"));

    assert_eq!(response["status"]["code"], 404, "{response}");
}

#[test]
fn a_cancelled_drain_leaves_the_replica_alone() {
    let t = fixture();
    let pods = replicas(&t, 2, json!({"drainFor": "1h"}));
    let (node, claim) = (pods[0].node(), claim_of(&t, &pods[0]));
    taint(&t, node, DISRUPTED);
    let first = t.await_reason(&evict_until_opened(&t, &pods[0]), "DrainDelay");

    t.patch(NODE, node, json!({"spec": {"taints": null}}));
    assert_eq!(
        t.await_phase(&first, "Cancelled").reason(),
        "TriggerCleared"
    );

    // The drainer's retries do not reopen an operation that a person has cancelled.
    taint(&t, node, DISRUPTED);
    let second = evict_until_opened(&t, &pods[0]);
    t.patch(OPERATION, second.name(), json!({"spec": {"cancel": true}}));
    t.await_phase(&second, "Cancelled");
    eventually("the drainer is told of the cancel", || {
        let refusal = t.evict("db-0").unwrap_err();
        refusal.code == 429 && refusal.message.contains("was cancelled")
    });
    assert_eq!(t.list(OPERATION).len(), 2);
    assert!(t.survives(&pods[0]) && t.survives(&claim));
}

#[test]
fn a_dry_run_and_a_review_about_a_healthy_node_write_nothing() {
    let t = fixture();
    let pods = replicas(&t, 2, json!({"replace": "on-delete", "trafficGate": true}));
    taint(&t, pods[0].node(), DISRUPTED);
    crate::moves::await_holder(&t, pods[0].node());
    let history = t.record_kinds(&[NODE, POD, CLAIM, OPERATION]);

    // The holder's budget refuses a dry run too, and kubectl would retry for ever.
    let flags = ["--dry-run=server", "--pod-selector=app=db"];
    let printed = drain(&t, pods[0].node(), &flags);
    let forged = t.reseat().review(eviction_review(&t, "db-1"));

    assert!(printed.contains("reseat would hold"), "{printed}");
    assert_eq!(forged["allowed"], true);
    assert!(history.changes().is_empty(), "{:?}", history.changes());
    let from_reseat = |event: &Value| event["reportingComponent"] == "reseat";
    assert!(!t.events(&pods[0]).iter().any(from_reseat));
    // It is the node that makes the difference, not a fault in the review.
    let believed = t.reseat().review(eviction_review(&t, "db-0"));
    assert_eq!(believed["status"]["code"], 429);
}

#[test]
fn with_reseat_down_a_drain_continues_as_in_plain_kubernetes() {
    let t = fixture();
    let pods = replicas(&t, 2, json!({"trafficGate": true}));
    let claim = claim_of(&t, &pods[0]);
    t.label(NODE, pods[0].node(), RETIRE, "true");
    t.kill_reseat();

    drain(&t, pods[0].node(), &[]);

    await_stranded(&t, &pods[0]);
    assert!(t.survives(&claim) && t.list(OPERATION).is_empty());
    // Once it is back, it finishes the move.
    t.start_reseat(&[]);
    await_rebuilt(&t, &pods[0], &claim);
}

#[test]
fn an_eviction_that_cannot_be_decided_gets_429_within_the_webhooks_timeout() {
    let t = setup().without_reseat().nodes(1).start();
    let listen = format!("--listen=127.0.0.1:{}", free_port().unwrap());
    t.start_reseat(&[&listen]);
    replicas(&t, 1, json!({}));
    // Without the URL it leaves the webhooks as they are, as it does the chart's.
    let (proxy, via) = t.proxy();
    t.restart_reseat(&[&listen, &via, "--webhook-url="]);
    let patch = r#"{"webhooks":[{"name":"evictions.reseat.dev","timeoutSeconds":1}]}"#;
    let webhooks = format!("mutatingwebhookconfiguration reseat-{}", t.controller_id);
    t.kubectl(&format!("patch {webhooks} -p {patch}")).ok();

    let _stalled = proxy.trap(Moment::Before, |call| {
        call.resource == "pods" && !call.is_watch
    });

    eventually("the drain is asked to retry in time", || {
        t.evict("db-0")
            .is_err_and(|error| error.code == 429 && error.message.contains("within 750ms"))
    });
}
