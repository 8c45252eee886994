//! The agent alone, given orders that it must not follow. No controller runs.

use std::os::unix::fs::symlink;

use super::agent::*;
use super::*;

fn without_controller() -> Fixture {
    setup().without_crds().start()
}

/// Returns once the agent has wiped a volume made after all others.
fn agent_catches_up(t: &Fixture, host: &Host, class: &str) {
    let marker = t.create(ordered(t, host.volume("marker", class)));
    await_receipt(t, marker.name(), claim_uid(&marker));
}

#[test]
fn paths_that_leave_the_root_are_refused() {
    let t = without_controller();
    let (host, class) = (Host::of(&t), class(&t, "wipe"));
    let agent = host.start_agent();
    for folder in ["outside", "disks-old/a", "disks/inside"] {
        host.write(&format!("{folder}/data"), "secret");
    }
    symlink(host.path("outside"), host.path("disks/link")).unwrap();
    for (name, path, cause) in [
        ("link", "disks/link", "symlink"),
        ("sibling", "disks-old/a", "not strictly beneath"),
        ("root", "disks", "not strictly beneath"),
    ] {
        let pv = t.create(ordered(&t, host.volume_at(name, &class, path)));
        await_refusal(&t, &pv, cause);
    }
    // Kubernetes refuses this one itself; the agent's own check has a unit test.
    let dots = t.try_create(host.volume_at("dots", &class, "disks/../outside"));
    assert_eq!(dots.unwrap_err().code, 422);
    for folder in ["outside", "disks-old/a", "disks/inside"] {
        assert!(!is_empty(&host.path(folder)));
    }
    assert!(
        agent
            .get("/metrics")
            .unwrap()
            .contains("reseat_wipes_total{result=\"wiped\"} 0")
    );
}

#[test]
fn a_path_shared_with_another_volume_is_refused_until_that_one_goes() {
    let t = without_controller();
    let (host, class) = (Host::of(&t), class(&t, "wipe"));
    let inner = t.create(host.volume_at("inner", "", "disks/a/inner"));
    // The same path on another node is another folder.
    let elsewhere = t.local_volume(&t.scoped("elsewhere"), "", &t.nodes[1]);
    t.create(elsewhere.with_spec(json!({"local": {"path": host.path("disks/a")}})));
    let pv = t.create(ordered(&t, host.volume("a", &class)));
    let _agent = host.start_agent();
    await_refusal(&t, &pv, inner.name());
    assert_intact(&pv);

    t.delete(VOLUME, inner.name());
    await_receipt(&t, pv.name(), claim_uid(&pv));
}

#[test]
fn a_wipe_order_is_followed_only_while_its_conditions_hold() {
    let t = without_controller();
    let (host, wipe, reuse) = (Host::of(&t), class(&t, "wipe"), class(&t, "reuse"));
    let foreign = class(&t, "wipe-delete");
    t.annotate(CLASS, &foreign, CONTROLLER_ID, "someone-else");
    let other_node = t.local_volume("", "", &t.nodes[1])["spec"]["nodeAffinity"].take();
    let annotated = |key: &str, value: &str| json!({}).with_annotation(key, value);
    let spec = |spec: Value| json!({"spec": spec});
    let changes = [
        annotated(WIPE_AT, &ago(-3600)),
        annotated(WIPE_AT, "soon"),
        annotated(WIPE_CLAIM, "an-earlier-tenant"),
        annotated(ORIGINAL_POLICY, "Retain"),
        spec(json!({"storageClassName": reuse})),
        spec(json!({"storageClassName": foreign})),
        spec(json!({"storageClassName": "absent"})),
        spec(json!({"claimRef": {"uid": null}})),
        spec(json!({"claimRef": null})),
        spec(json!({"nodeAffinity": other_node})),
        spec(json!({"persistentVolumeReclaimPolicy": "Delete"}))
            .with_annotation("pv.kubernetes.io/provisioned-by", "slow.sandbox.test"),
    ];
    let volumes: Vec<_> = (changes.into_iter().enumerate())
        .map(|(n, change)| t.create(ordered(&t, host.volume(&format!("v{n}"), &wipe)).with(change)))
        .collect();
    let agent = host.start_agent();
    agent_catches_up(&t, &host, &wipe);
    assert!(agent.0.stop().success());
    for pv in &volumes {
        assert_intact(pv);
        assert_eq!(t.get(VOLUME, pv.name()).annotation(WIPING), None);
    }
}

#[test]
fn a_volume_whose_pvc_or_pod_remains_is_refused() {
    let t = without_controller();
    let host = Host::of(&t);
    let pv = t.create(host.volume("a", &class(&t, "wipe")));
    let claim = bind(&t, "data", &pv);
    t.create(t.pod("user", "user", &["data"]));
    let pod = t.await_ready("user");
    t.annotate(VOLUME, pv.name(), WIPE_AT, &ago(1));
    let pv = t.annotate(VOLUME, pv.name(), WIPE_CLAIM, claim.uid());
    let _agent = host.start_agent();
    await_refusal(&t, &pv, "still exists");

    t.delete(CLAIM, "data");
    t.patch(CLAIM, "data", json!({"metadata": {"finalizers": null}}));
    await_refusal(&t, &pv, &format!("pod {}/user", t.namespace));
    assert_intact(&pv);

    t.delete(POD, pod.name());
    await_receipt(&t, pv.name(), claim.uid());
}

#[test]
fn the_agent_knows_its_node_by_the_hostname_label() {
    let t = without_controller();
    let node = t.create(t.node(&format!("{}.lan", t.nodes[0])));
    t.label(NODE, node.name(), HOSTNAME, &t.nodes[0]);
    t.delete(NODE, &t.nodes[0]);
    let host = Host::on(&t, node.name());
    let pv = t.create(ordered(&t, host.volume("a", &class(&t, "wipe"))));
    let _agent = host.start_agent();
    await_receipt(&t, pv.name(), claim_uid(&pv));
}

#[test]
fn the_agent_serves_only_health_and_metrics() {
    let t = without_controller();
    let agent = Host::of(&t).start_agent();
    agent.get("/healthz").unwrap();
    assert!(matches!(
        agent.get("/mutate"),
        Err(ureq::Error::StatusCode(404))
    ));
}

#[test]
fn a_bad_root_is_refused_at_the_start() {
    let t = without_controller();
    let error = t
        .cli("agent --node a --listen 127.0.0.1:0 --root disks")
        .failed();
    assert!(error.contains("not an absolute path"), "{error}");
}
