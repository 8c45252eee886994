//! No drain finishes while live data is on a retired node.

use reseat_sandbox::process::Process;

use super::*;
use crate::hand_over::scale;

const DISRUPTED: &str = "karpenter.sh/disrupted";
const SPARE: &str = "data-db-2";

/// Two replicas, and the PVC of a scaled-down `db-2` with its data, on the first node.
fn with_scaled_down_replica(t: &Fixture, spec: Value) -> Files {
    allow_moves(t, on_retirement().with(spec));
    on_node(t, &t.nodes[0], || t.deploy(t.stateful_set("db", 3)));
    let data = fill(t, SPARE);
    scale(t, 2);
    data
}

fn set_paused(t: &Fixture, paused: bool) {
    t.patch(POLICY, "db", json!({"spec": {"paused": paused}}));
}

/// Waits until the drain has been refused an eviction, and has not ended.
#[track_caller]
fn await_refused(drain: &Process, words: &str) {
    eventually("the drain is refused", || {
        assert!(drain.exit_status().is_none(), "{}", drain.log());
        drain.log().contains(words)
    });
}

#[track_caller]
fn await_released(t: &Fixture) {
    eventually("no holder is left", || {
        holders(t).is_empty()
            && t.cluster
                .api
                .list(&PDB.collection(&t.reseat_namespace))
                .unwrap()
                .is_empty()
    });
}

/// One round of Karpenter's drain, which lists the pods each time. Returns whether it would terminate the node.
fn drain_as_karpenter(t: &Fixture, node: &str) -> bool {
    let api = &t.cluster.api;
    let is_awaited = |pod: &&Value| {
        let tolerates = pod.items("/spec/tolerations").iter().any(|toleration| {
            [DISRUPTED, ""].contains(&toleration.text("/key"))
                && ["NoSchedule", ""].contains(&toleration.text("/effect"))
        });
        let deleted_at = pod
            .text("/metadata/deletionTimestamp")
            .parse::<jiff::Timestamp>();
        let is_stuck =
            deleted_at.is_ok_and(|at| jiff::Timestamp::now().duration_since(at).as_secs() > 60);
        !(["Succeeded", "Failed"].contains(&pod.phase()) || tolerates || is_stuck)
    };
    let pods = api
        .list(&format!(
            "/api/v1/pods?fieldSelector=spec.nodeName%3D{node}"
        ))
        .unwrap();
    let awaited = Vec::from_iter(pods.iter().filter(is_awaited));
    for pod in (awaited.iter()).filter(|pod| {
        !pod.is_terminating() && pod.annotation("karpenter.sh/do-not-disrupt") != Some("true")
    }) {
        let eviction = json!({
            "apiVersion": "policy/v1", "kind": "Eviction", "metadata": {"name": pod.name()},
            "deleteOptions": {"preconditions": {"uid": pod.uid()}},
        });
        api.post(&format!("{}/eviction", pod.path()), &eviction)
            .ok();
    }
    awaited.is_empty()
}

#[test]
fn with_reseat_down_the_drain_waits_for_pending_pods_and_for_a_pvc_without_one() {
    let t = fixture();
    let (node, spare) = (&t.nodes[0], with_scaled_down_replica(&t, json!({})));
    let data = fill(&t, DATA);
    t.label(NODE, node, RETIRE, "true");
    await_holder(&t, node);
    t.kill_reseat();

    let drain = t.drain(node, &[]);

    await_refused(&drain, "disruption budget");
    eventually("both replicas are Pending", || {
        t.pods("db")
            .iter()
            .filter(|pod| pod.node().is_empty())
            .count()
            == 2
    });
    t.start_reseat(&[]);
    assert!(drain.wait().success(), "{}", drain.log());
    assert!(!is_on(&t, DATA, node) && !is_on(&t, SPARE, node));
    t.lose_node(node);
    t.await_ready("db-0");
    assert_holds(&t, DATA, &data);
    assert_holds(&t, SPARE, &spare);
    await_released(&t);
}

#[test]
fn a_deleted_holder_still_holds_and_is_created_again_until_the_retirement_is_taken_back() {
    let t = fixture();
    let (pod, _) = single_replica(&t, on_retirement().with(json!({"paused": true})));
    t.label(NODE, pod.node(), RETIRE, "true");
    let first = await_holder(&t, pod.node());

    let drain = t.drain(pod.node(), &["--disable-eviction"]);

    eventually("another holder runs", || {
        holders(&t)
            .iter()
            .any(|new| new.uid() != first.uid() && new.is_ready())
    });
    t.linger();
    assert!(drain.exit_status().is_none(), "{}", drain.log());
    assert!(
        t.reseat()
            .metric("reseat_node_held_seconds", &[("node", pod.node())])
            > 0.0
    );
    assert_says(&t.cli(&format!("why node/{}", pod.node())).ok(), "NodeHeld");
    t.unlabel(NODE, pod.node(), RETIRE);
    assert!(drain.wait().success(), "{}", drain.log());
    await_released(&t);
}

#[test]
fn a_drain_in_a_managed_pool_waits_although_it_began_before_the_holder() {
    let t = fixture();
    let (node, spare) = (
        &t.nodes[0],
        with_scaled_down_replica(&t, json!({"paused": true})),
    );
    scale(&t, 0);
    let web = on_node(&t, node, || t.deploy(t.deployment("web", 1))).remove(0);
    t.label(NODE, node, "eks.amazonaws.com/nodegroup", "old");
    t.cordon(node);
    t.linger();
    assert!(holders(&t).is_empty() && t.list(OPERATION).is_empty());

    let drain = t.drain(node, &[]);

    await_refused(&drain, "reseat holds node");
    await_holder(&t, node);
    assert!(t.survives(&web));
    set_paused(&t, false);
    assert!(drain.wait().success(), "{}", drain.log());
    assert!(!is_on(&t, DATA, node) && !is_on(&t, SPARE, node));
    assert_holds(&t, SPARE, &spare);
}

#[test]
fn karpenter_waits_through_the_last_pass_when_only_a_stopped_pod_and_a_sender_are_left() {
    let t = fixture();
    let (pod, _) = single_replica(&t, on_retirement());
    let (node, taint) = (
        pod.node(),
        json!({"key": DISRUPTED, "effect": "NoSchedule"}),
    );
    until_stopping(&t, &pod, || {
        t.patch(NODE, node, json!({"spec": {"taints": [taint]}}));
        assert!(!drain_as_karpenter(&t, node));
        t.await_operation(&pod)
    });
    let data = write(&t, DATA, ROWS, b"written as it stops");
    await_holder(&t, node);

    t.kill_reseat();
    allow_stop(&t, &pod);
    t.until(POD, "db-0", "has stopped", |pod| pod.phase() == "Succeeded");
    t.delete(POD, t.await_mover("sender").name());
    eventually("the sender is gone", || t.movers().len() == 1);
    assert!(!drain_as_karpenter(&t, node));

    t.start_reseat(&[]);
    let failed = t.await_phase(&t.await_operation(&pod), "Cancelled");
    assert!(!drain_as_karpenter(&t, node));
    t.delete(OPERATION, failed.name());
    eventually("Karpenter would terminate the node", || {
        drain_as_karpenter(&t, node)
    });
    t.lose_node(node);
    assert_ne!(t.await_successor(&pod).node(), node);
    assert_holds(&t, DATA, &data);
}

#[test]
fn uninstall_and_the_manuals_commands_release_a_node() {
    let t = fixture();
    let (pod, _) = single_replica(&t, on_retirement());
    let manual = fs::read_to_string("docs/without-reseat.md").unwrap();
    let (_, section) = manual.split_once("## Release a node").unwrap();
    let script = section
        .split("```")
        .nth(1)
        .unwrap()
        .strip_prefix("sh")
        .unwrap();
    let script = script
        .replace("worker-3", pod.node())
        .replace("reseat-system", &t.reseat_namespace);
    let by_hand = || {
        let kubectl = t.kubectl_command();
        let script = format!(
            "kubectl() {{ {:?} \"$@\"; }}; {script}",
            kubectl.get_program()
        );
        reseat_sandbox::process::Ran::from(
            t.cluster
                .command("/bin/bash", &t.kubeconfig)
                .args(["-ec", &script]),
        )
        .ok()
    };
    let uninstall = || {
        t.cli(&format!(
            "uninstall --yes --controller-id {} --reseat-namespace {}",
            t.controller_id, t.reseat_namespace
        ))
        .ok()
    };
    for release in [&by_hand as &dyn Fn() -> String, &uninstall] {
        t.label(NODE, pod.node(), RETIRE, "true");
        t.restart_reseat(&[]);
        await_holder(&t, pod.node());
        t.kill_reseat();

        release();

        await_released(&t);
    }
}

#[test]
fn the_admission_policy_confines_a_holder() {
    let t = fixture();
    let (pod, _) = single_replica(&t, on_retirement());
    t.label(NODE, pod.node(), RETIRE, "true");
    let running = await_holder(&t, pod.node());
    let api = t.cluster.api.with_token(&t.reseat_token());
    let metadata = json!({"name": "other", "labels": running["metadata"]["labels"]});
    let holder =
        json!({"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": running["spec"]});
    let create = |namespace: &str, pod: &Value| {
        api.post(&format!("{}?dryRun=All", POD.collection(namespace)), pod)
    };
    let container = |patch| {
        holder.clone().with_spec(
            json!({"containers": [running["spec"]["containers"][0].clone().with(patch)]}),
        )
    };
    create(&t.reseat_namespace, &holder).unwrap();

    assert_says(
        &create(&t.namespace, &holder).unwrap_err().message,
        "own namespace",
    );
    for (changed, words) in [
        (container(json!({"args": ["agent"]})), "a holder runs"),
        (container(json!({"command": ["sh"]})), "and nothing else"),
        (container(json!({"image": "other"})), "one container"),
        (
            container(json!({"securityContext": {"capabilities": {"add": ["CHOWN"]}}})),
            "a holder runs",
        ),
        (
            holder.clone().with_spec(
                json!({"volumes": [{"name": "a", "persistentVolumeClaim": {"claimName": "a"}}]}),
            ),
            "a holder runs",
        ),
        (
            holder.clone().with_spec(json!({"hostPID": true})),
            "node's namespaces",
        ),
        (
            holder
                .clone()
                .with_spec(json!({"serviceAccountName": "reseat", "serviceAccount": "reseat"})),
            "no token",
        ),
    ] {
        assert_says(
            &create(&t.reseat_namespace, &changed).unwrap_err().message,
            words,
        );
    }
    let image = json!({"spec": container(json!({"image": "other"}))["spec"]});
    assert_says(
        &api.patch(&running.path(), &image).unwrap_err().message,
        "a holder's container",
    );
}
