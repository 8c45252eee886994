//! The scrape configuration, the alerts and the dashboard, on a real Prometheus.
//!
//! Prometheus runs the shipped configuration, discovery and TLS settings included. The pods that it
//! discovers are made from the shipped templates, at the loopback ports of the real processes.

use std::fs;

use reseat_sandbox::cluster::free_port;
use reseat_sandbox::prometheus::Prometheus;

use super::*;
use crate::volumes::agent::Host;

fn start_prometheus(t: &Fixture, ca: &[u8]) -> Prometheus {
    let folder = t.cluster.scratch().unique("prometheus");
    fs::create_dir_all(folder.join("reseat-ca")).unwrap();
    fs::write(folder.join("reseat-ca/ca.crt"), ca).unwrap();
    fs::copy(
        manifests("chart/files/alerts.yaml"),
        folder.join("alerts.yaml"),
    )
    .unwrap();
    let shipped = read("monitoring/prometheus.yaml").replace("reseat-system", &t.reseat_namespace);
    let mut config = objects(&shipped).remove(0);
    config["global"] = json!({"scrape_interval": "1s", "evaluation_interval": "1s"});
    for job in config["scrape_configs"].as_array_mut().unwrap() {
        job["kubernetes_sd_configs"][0]["kubeconfig_file"] = json!(t.kubeconfig);
    }
    Prometheus::start(&t.cluster, &folder, &config)
}

fn read(path: &str) -> String {
    fs::read_to_string(manifests(path)).unwrap()
}

/// A pod of the shipped `workload` that no kubelet looks after, at a port on loopback.
fn announce(t: &Fixture, manifest: &str, workload: &str, port: u16) {
    let shipped = objects(&read(manifest));
    let template = &one_of(&shipped, workload)["spec"]["template"];
    let mut container = template["spec"]["containers"][0]
        .clone()
        .with(json!({"volumeMounts": null}));
    container["ports"][0]["containerPort"] = port.into();
    let pod = t.create(t.object(POD, &workload.to_lowercase()).with(json!({
        "metadata": {"namespace": t.reseat_namespace, "labels": template["metadata"]["labels"]},
        "spec": {"containers": [container], "schedulerName": "none"},
    })));
    let status = json!({"status": {"podIP": "127.0.0.1"}});
    t.cluster
        .api
        .patch(&format!("{}/status", pod.path()), &status)
        .unwrap();
}

fn announce_reseat(t: &Fixture) {
    announce(
        t,
        "controller.yaml",
        "Deployment",
        t.reseat().address().port(),
    );
}

/// Does one of everything that the dashboard shows, and leaves an operation waiting.
fn exercise(t: &Fixture, host: &Host) {
    let class = (t.static_class(&t.scoped("wiped")))
        .with_annotation(CONTROLLER_ID, &t.controller_id)
        .with_annotation("reseat.dev/reclaim", "wipe")
        .with_annotation("reseat.dev/wipe-after", "0s");
    let class = t.create(class);
    for name in ["a", "b"] {
        t.create(host.volume(name, class.name()));
    }
    t.enforce(t.policy(
        "db",
        json!({"replace": "on-request", "keepVolumesFor": "0s"}),
    ));
    t.deploy(t.stateful_set_on("db", 1, class.name(), &["data"]));
    t.await_phase(
        &t.approve_last_copy(&t.request(POD, "db-0", TO_REPLACE)),
        "Succeeded",
    );

    let storage = json!([{"claim": "data", "grow": {"upTo": "1Ti"}}]);
    t.enforce(t.policy("kept", json!({"replace": "on-request", "storage": storage})));
    t.deploy(t.stateful_set("kept", 1));
    t.await_phase(
        &t.approve_last_copy(&t.request(POD, "kept-0", TO_REPLACE)),
        "Succeeded",
    );

    // Nothing listens at the pod's loopback address, so this hook holds.
    let http = json!({"port": free_port().unwrap(), "path": "/"});
    let hooks = json!([{"name": "check", "at": "BeforeDrain", "http": http}]);
    t.enforce(t.policy("web", json!({"hooks": hooks})));
    let pods = t.deploy(t.deployment("web", 1));
    t.create(t.operation("Delete", &pods[0]));

    t.enforce(t.policy("held", json!({"replace": "on-node-retire"})));
    let pods = t.deploy(t.stateful_set("held", 1));
    t.label(NODE, pods[0].node(), RETIRE, "true");
}

#[test]
fn every_dashboard_query_has_data_and_every_alert_reads_a_metric_that_exists() {
    let t = fixture();
    let host = Host::of(&t);
    let agent = host.start_agent();
    announce_reseat(&t);
    announce(&t, "agent/agent.yaml", "DaemonSet", agent.address().port());
    let prometheus = start_prometheus(&t, &t.reseat().ca().unwrap());
    exercise(&t, &host);

    let dashboard: Value = read("chart/files/dashboard.json").parse().unwrap();
    let targets = dashboard
        .items("/panels")
        .iter()
        .flat_map(|panel| panel.items("/targets"));
    let queries: Vec<_> = targets.map(|target| target.text("/expr")).collect();
    assert!(queries.len() > 20);
    for query in queries {
        prometheus.await_data(
            &query
                .replace("$job", "reseat")
                .replace("$namespace", &t.namespace)
                .replace("$__rate_interval", "5m"),
        );
    }

    let alerts = read("chart/files/alerts.yaml");
    let words = alerts.split(|c: char| c != '_' && !c.is_ascii_lowercase());
    for metric in words.filter(|word| word.starts_with("reseat_")) {
        prometheus.await_data(&format!("{metric}{{job=\"reseat\"}}"));
    }
    let series = |policy: &str| format!("{{namespace=\"{}\", policy=\"{policy}\"}}", t.namespace);
    let (web, kept, orphaned) = (series("web"), series("kept"), series(""));
    prometheus.await_data(&format!("reseat_policy_operations{web} == 1"));
    prometheus.await_data(&format!("reseat_policy_available_replicas{kept} == 1"));
    prometheus.await_data(&format!("reseat_policy_volumes{kept} == 1"));
    t.kubectl("delete reseatpolicy web kept").ok();
    prometheus.await_data(&format!("absent({web}) and on () absent({kept})"));
    prometheus.await_data(&format!("reseat_policy_volumes{orphaned} == 1"));

    prometheus.await_data("absent(ALERTS)");
    t.kill_reseat();
    prometheus.await_data("ALERTS{alertname=\"ReseatNoLeader\"}");
}

#[test]
#[ignore = "slow: `.ci/long stories` runs it"]
fn story_prometheus_refuses_a_reseat_whose_certificate_is_from_another_authority() {
    let t = fixture();
    announce_reseat(&t);
    let prometheus = start_prometheus(&t, t.cluster.identity().ca.as_bytes());
    eventually("the scrape fails on the certificate", || {
        let targets = prometheus.get("targets", "");
        let mut targets = targets.items("/data/activeTargets").iter();
        targets.any(|target| target.text("/lastError").contains("unknown authority"))
    });
}

#[test]
fn every_alert_has_a_runbook_entry_and_a_unit_test() {
    let (runbook, unit_tests) = (
        read("../docs/monitoring.md"),
        read("monitoring/alerts.test.yaml"),
    );
    let alerts = objects(&read("chart/files/alerts.yaml")).remove(0);
    let rules = alerts.items("/groups/0/rules");
    assert!(!rules.is_empty());
    for rule in rules {
        let name = rule.text("/alert");
        let link = format!("docs/monitoring.md#{}", name.to_lowercase());
        assert_eq!(rule.text("/annotations/runbook"), link);
        assert!(
            runbook.contains(&format!("\n### {name}\n")),
            "no runbook entry for {name}"
        );
        assert!(unit_tests.contains(&link), "no unit test sees {name} fire");
    }
}

#[test]
fn the_charts_rules_follow_the_instance_and_expect_no_leader_of_an_observer() {
    let no_leader = |values: &str| {
        let chart = render(&format!("--set monitoring.rules=true,{values}"));
        one_of(&chart, "PrometheusRule")
            .text("/spec/groups/0/rules/0/expr")
            .to_owned()
    };
    assert_eq!(
        no_leader("controllerId=blue"),
        r#"absent(reseat_leader{job="reseat-blue"} == 1)"#
    );
    assert_eq!(
        no_leader("observeOnly=true"),
        r#"absent(up{job="reseat"} == 1)"#
    );
}
