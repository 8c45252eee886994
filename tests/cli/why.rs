//! why explains the classic stuck states with no reseat running, and its commands free them.

use super::advice::follow_advice;
use super::*;

#[test]
fn a_terminating_pvc_names_the_pod_that_pins_it() {
    let t = setup().without_reseat().start();
    let claim = t.create(t.claim("data"));
    t.create(t.pod("backup", "backup", &["data"]));
    t.finish_pod("backup");
    t.delete(CLAIM, "data");

    assert_shows(&t, "why_claim", "why pvc/data");

    follow_advice(&t, "pvc/data", "ClaimInUse");
    t.await_gone(&claim);
}

#[test]
fn a_pending_pod_is_traced_to_the_node_that_took_its_volume() {
    let t = setup().without_reseat().start();
    let pod = t.deploy(t.stateful_set("db", 1)).remove(0);
    t.lose_node(pod.node());
    t.until(POD, "db-0", "is recreated", |current| {
        current.uid() != pod.uid()
    });

    assert_shows(&t, "why_pending", "why db-0");
    assert_eq!(
        report(&t, &format!("why node/{}", pod.node()))["findings"][0]["reason"],
        "NodeGone"
    );

    follow_advice(&t, "db-0", "NodeGone");
    t.await_successor(&pod);
}

#[test]
fn a_released_volume_is_explained_and_offered_again() {
    let t = setup().without_reseat().nodes(1).start();
    let pool = t.create_static_pool(1);
    t.deploy(t.stateful_set_on("db", 1, &pool, &["data"]));
    let volume = t.get(CLAIM, "data-db-0").volume().to_owned();
    t.kubectl("delete sts/db pvc/data-db-0").ok();
    t.until(VOLUME, &volume, "is Released", |pv| {
        pv.phase() == "Released"
    });

    assert_shows(&t, "why_volume", &format!("why pv/{volume}"));

    follow_advice(&t, &format!("pv/{volume}"), "Released");
    t.until(VOLUME, &volume, "is Available", |pv| {
        pv.phase() == "Available"
    });
}

#[test]
fn a_held_drain_names_the_disruption_budget() {
    let t = setup().without_reseat().nodes(1).start();
    t.deploy(t.stateful_set("db", 1));
    t.create(t.pdb("db", json!({"minAvailable": 1})));
    t.until(PDB, "db", "has counted", |pdb| {
        pdb["status"]["currentHealthy"] == 1
    });
    t.cordon(&t.nodes[0]);

    assert_shows(&t, "why_node", &format!("why node/{}", t.nodes[0]));
    assert_eq!(t.evict("db-0").unwrap_err().code, 429);
}

#[test]
fn the_advice_for_a_waiting_operation_unblocks_it() {
    let t = fixture();
    let pods = database(
        &t,
        json!({"replace": "never", "hooks": [approval("dba", "BeforeRemove")]}),
    );
    follow_advice(&t, "db-0", "PolicyForbids");
    t.patch(
        POD,
        "db-0",
        json!({"metadata": {"finalizers": ["hold.reseat.dev/mesh"]}}),
    );
    t.set_healthy(&pods[1], false);
    t.cli("pause db").ok();
    let operation = t.create(t.operation("Replace", &pods[0]));

    for reason in ["Paused", "BudgetExceeded", "Held", "ApprovalNeeded"] {
        t.await_reason(&operation, reason);
        follow_advice(&t, "db-0", reason);
    }

    let done = t.await_phase(&operation, "Succeeded");
    let kept = report(
        &t,
        &format!("why pv/{}", done.text("/status/claims/0/volume/name")),
    );
    assert_eq!(kept["findings"][0]["reason"], "VolumeKept");
}

#[test]
fn control_characters_from_the_cluster_do_not_reach_the_terminal() {
    let t = setup().without_reseat().start();
    let pod = t
        .pod("odd", "odd", &[])
        .with_spec(json!({"schedulerName": "nobody"}));
    t.create(pod);
    let message = "full\u{1b}[2J\u{9b}31m\nerror: forged";
    let condition = json!({"type": "PodScheduled", "status": "False", "message": message});
    t.patch_status(POD, "odd", json!({"conditions": [condition]}));

    for format in ["", "-o json", "-o yaml"] {
        let text = t.cli(&format!("why odd {format}")).ok();
        assert_says(&text, "full [2J 31m");
        assert!(!text.contains(['\u{1b}', '\u{9b}']) && !text.contains("\nerror"));
    }
}

#[track_caller]
fn await_finding(t: &Fixture, target: &str, reason: &str) -> Value {
    eventually(&format!("why {target} finds {reason}"), || {
        let why = report(t, &format!("why {target}"));
        let mut findings = why.items("/findings").iter();
        findings
            .find(|finding| finding["reason"] == reason)
            .cloned()
    })
}

#[test]
fn a_volume_that_is_reserved_for_another_pvc_is_no_spare() {
    let t = setup().without_reseat().nodes(1).start();
    let pool = t.create_static_pool(1);
    let spare = t.list(VOLUME).remove(0);
    let reservation = json!({"claimRef": {"namespace": t.namespace, "name": "other"}});
    t.patch(VOLUME, spare.name(), json!({"spec": reservation}));
    t.create(t.claim("data").with_spec(json!({"storageClassName": pool})));

    assert_eq!(t.get(VOLUME, spare.name()).phase(), "Available");
    follow_advice(&t, "pvc/data", "NoSpareVolume");
}

#[test]
#[ignore = "slow: `.ci/long stories` runs it"]
fn story_a_successor_that_crashes_or_cannot_be_created_is_named_whatever_is_asked_about() {
    let t = fixture();
    let pods = database(&t, json!({}));
    assert_says(
        &t.cli("why sts/db").ok(),
        "has 3 of 3 replicas Ready\nNothing blocks it",
    );
    t.spoil_successors(&pods[1]);
    let operation = t.await_reason(&t.request(POD, "db-1", TO_REPLACE), "SuccessorNotReady");
    let targets = ["db-1", "sts/db", &format!("podop/{}", operation.name())];

    t.until(POD, "db-1", "runs", |pod| pod.phase() == "Running");
    let crashing = json!({
        "name": "main", "image": "stand-in", "imageID": "", "ready": false, "restartCount": 3,
        "state": {"waiting": {"reason": "CrashLoopBackOff"}},
        "lastState": {"terminated": {"exitCode": 137, "reason": "OOMKilled"}},
    });
    t.patch_status(POD, "db-1", json!({"containerStatuses": [crashing]}));
    for target in targets {
        let finding = await_finding(&t, target, "CrashLoopBackOff");
        assert_says(finding.text("/message"), "code 137 (OOMKilled)");
        let logs = format!("kubectl logs db-1 -n {} -c main --previous", t.namespace);
        assert_eq!(finding.text("/fixes/0/command"), logs);
    }

    t.label(
        NAMESPACE,
        &t.namespace,
        "pod-security.kubernetes.io/enforce",
        "restricted",
    );
    eventually("the level is in force", || {
        t.kubectl("run probe --image stand-in --dry-run=server")
            .code
            == Some(1)
    });
    t.delete(POD, "db-1");
    for target in targets {
        assert_says(
            await_finding(&t, target, "FailedCreate").text("/message"),
            "violates PodSecurity",
        );
    }
    follow_advice(&t, "sts/db", "FailedCreate");

    t.delete(OPERATION, operation.name());
    t.await_gone(&operation);
    await_finding(&t, "db-1", "FailedCreate");
    assert_says(&as_viewer(&t, "why db-1").ok(), "events");
    assert_says(&exits(1, t.cli("why db-3")), "there is no Pod db-3");
}

#[test]
fn a_released_volume_that_no_provisioner_can_reach_is_explained_and_forgotten() {
    let t = setup().without_reseat().nodes(1).start();
    let (name, node) = (t.scoped("orphan"), &t.nodes[0]);
    let claim = json!({"namespace": t.namespace, "name": "gone", "uid": "1234"});
    let volume = t.create(
        (t.local_volume(&name, &t.namespace, node))
            .with_annotation("pv.kubernetes.io/provisioned-by", "local.example.com")
            .with(json!({"metadata": {"finalizers": ["external-provisioner.volume.kubernetes.io/finalizer"]}}))
            .with_spec(json!({"persistentVolumeReclaimPolicy": "Delete", "claimRef": claim})),
    );
    t.until(VOLUME, &name, "is Released", |pv| pv.phase() == "Released");
    await_finding(&t, &format!("pv/{name}"), "NotReclaimed");

    t.lose_node(node);

    let finding = await_finding(&t, &format!("node/{node}"), "NodeGone");
    assert_says(
        finding.text("/message"),
        "no provisioner can carry out its reclaim policy",
    );
    follow_advice(&t, &format!("pv/{name}"), "NodeGone");
    t.await_gone(&volume);
}
