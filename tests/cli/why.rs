//! why explains the classic stuck states with no reseat running, and its commands free them.

use super::*;

/// Runs a command that `why` suggests for the finding of this reason.
#[track_caller]
fn follow_advice(t: &Fixture, target: &str, reason: &str) {
    let why = report(t, &format!("why {target}"));
    let finding = why
        .items("/findings")
        .iter()
        .find(|it| it["reason"] == reason);
    let command = finding
        .unwrap_or_else(|| panic!("no {reason} in {why:#}"))
        .text("/fixes/0/command");
    let folders = [t.cluster.programs().path("kubectl"), RESEAT.into()]
        .map(|it| it.parent().unwrap().to_owned());
    let mut shell = t.cluster.command("/bin/sh", &t.kubeconfig);
    shell
        .args(["-c", command])
        .env("PATH", std::env::join_paths(folders).unwrap());
    Ran::from(&mut shell).ok();
}

#[test]
fn a_terminating_claim_names_the_pod_that_pins_it() {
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
    t.until(POD, "db-0", "is recreated", |it| it.uid() != pod.uid());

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
    t.until(VOLUME, &volume, "is Released", |it| {
        it.phase() == "Released"
    });

    assert_shows(&t, "why_volume", &format!("why pv/{volume}"));

    follow_advice(&t, &format!("pv/{volume}"), "Released");
    t.until(VOLUME, &volume, "is Available", |it| {
        it.phase() == "Available"
    });
}

#[test]
fn a_held_drain_names_the_disruption_budget() {
    let t = setup().without_reseat().nodes(1).start();
    t.deploy(t.stateful_set("db", 1));
    t.create(t.pdb("db", json!({"minAvailable": 1})));
    t.until(PDB, "db", "has counted", |it| {
        it["status"]["currentHealthy"] == 1
    });
    t.cordon(&t.nodes[0]);

    assert_shows(&t, "why_node", &format!("why node/{}", t.nodes[0]));
    assert_eq!(t.evict("db-0").unwrap_err().code, 429);
}

#[test]
fn the_advice_for_a_waiting_operation_lets_it_through() {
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
fn words_from_the_cluster_cannot_steer_the_terminal() {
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
