//! The stand-in kubelet and provisioner behave as the other tests assume.

use std::collections::BTreeSet;
use std::net::Ipv4Addr;

use crate::support::*;

fn affinity(volume: &Value) -> (&str, &str) {
    let term = &volume["spec"]["nodeAffinity"]["required"]["nodeSelectorTerms"][0];
    let rule = &term["matchExpressions"][0];
    (rule.text("/key"), rule.text("/values/0"))
}

#[test]
fn replicas_run_at_their_own_loopback_addresses_on_volumes_local_to_their_nodes() {
    let t = setup().without_crds().start();
    let pods = t.deploy(t.stateful_set("db", 3));

    let address = |pod: &Value| pod.text("/status/podIP").parse::<Ipv4Addr>().unwrap();
    let addresses: BTreeSet<_> = pods.iter().map(address).collect();
    assert_eq!(addresses.len(), 3);
    assert!(addresses.iter().all(Ipv4Addr::is_loopback));
    let nodes: BTreeSet<_> = pods.iter().map(|pod| pod.node().to_owned()).collect();
    assert_eq!(Vec::from_iter(nodes), t.nodes);
    for pod in &pods {
        let claim = t.get(CLAIM, &format!("data-{}", pod.name()));
        assert_eq!(
            affinity(&t.get(VOLUME, claim.volume())),
            (HOSTNAME, pod.node())
        );
    }
}

#[test]
fn a_pod_is_ready_when_it_is_healthy_and_its_gates_are_open() {
    let t = setup().without_crds().start();
    let gates = json!({"readinessGates": [{"conditionType": "example.com/gate"}]});
    t.create(t.pod("web", "web", &[]).with_spec(gates));
    let pod = t.until(POD, "web", "runs", |pod| pod.is("ContainersReady"));
    assert!(!pod.is_ready());

    let open = json!({"conditions": [{"type": "example.com/gate", "status": "True"}]});
    t.patch_status(POD, "web", open);
    let ready = t.await_ready("web");
    assert_ne!(
        ready
            .condition("Ready")
            .unwrap()
            .text("/lastTransitionTime"),
        ""
    );

    let history = t.record_kinds(&[POD]);
    t.set_healthy(&pod, false);
    t.set_healthy(&pod, true);
    let versions = history.versions(&pod);
    let readiness: Vec<_> = versions
        .iter()
        .map(|change| change.object.is_ready())
        .collect();
    assert_eq!(readiness, [false, true]);
    assert!(
        history
            .first(|world| !world.named(POD, "web").unwrap().is_ready())
            .is_some()
    );
}

#[test]
fn a_released_volume_goes_or_stays_as_its_class_says() {
    let t = setup().without_crds().start();
    let mut volumes = Vec::new();
    for policy in ["Retain", "Delete"] {
        let class = t.scoped(&policy.to_lowercase());
        t.create(t.class(&class).with(json!({
            "volumeBindingMode": "Immediate",
            "parameters": {"topology": "zone"},
            "reclaimPolicy": policy,
        })));
        t.create(
            t.claim(&class)
                .with_spec(json!({"storageClassName": class})),
        );
        let claim = t.until(CLAIM, &class, "is Bound", |pvc| pvc.phase() == "Bound");
        volumes.push(t.get(VOLUME, claim.volume()));
        t.delete(CLAIM, &class);
    }

    t.await_gone(&volumes[1]);
    let kept = t.until(VOLUME, volumes[0].name(), "is Released", |pv| {
        pv.phase() == "Released"
    });
    assert_eq!(affinity(&kept), (ZONE, t.scoped("zone").as_str()));
}

#[test]
fn a_pod_on_a_silent_node_stays_terminating_until_the_node_returns() {
    let t = setup().without_crds().start();
    let pods = t.deploy(t.stateful_set("db", 2));
    t.set_node_ready(pods[0].node(), false);
    t.until(POD, "db-0", "is unready", |pod| !pod.is_ready());

    t.delete(POD, "db-0");
    t.delete(POD, "db-1");
    t.await_successor(&pods[1]);
    assert!(t.current(&pods[0]).is_some());

    t.set_node_ready(pods[0].node(), true);
    t.await_successor(&pods[0]);
}

#[test]
fn kubectl_drain_empties_a_node_and_a_job_completes() {
    let t = setup().without_crds().start();
    let pods = t.deploy(t.deployment("web", 3));
    assert!(t.drain(pods[0].node(), &[]).wait().success());
    assert!(t.current(&pods[0]).is_none());

    t.create(t.job("backup", &[]));
    let pod = eventually("the Job has a pod", || t.pods("backup").pop());
    t.finish_pod(pod.name());
    t.until(JOB, "backup", "is complete", |job| job.is("Complete"));
}

#[test]
#[ignore = "slow: `.ci/long stories` runs it"]
fn story_the_cluster_enforces_roles_and_outlives_its_api_server() {
    let t = private_setup().without_crds().start();
    let class = t.create_static_pool(1);
    let pods = t.deploy(t.stateful_set_on("db", 1, &class, &["data"]));
    let token = t.cluster.account_token(&t.namespace, "default").unwrap();
    let nobody = t.cluster.api.with_token(&token);
    assert_eq!(nobody.get(&pods[0].path()).unwrap_err().code, 403);

    t.cluster.restart_api_server().unwrap();

    t.delete(POD, "db-0");
    t.await_successor(&pods[0]);
}

#[test]
fn a_volume_has_storage_of_its_own_until_the_provisioner_deletes_it() {
    let t = setup().without_crds().start();
    let class = t.scoped("now");
    t.create(
        t.class(&class)
            .with(json!({"volumeBindingMode": "Immediate"})),
    );
    let [folder, other, device] =
        [("a", "Filesystem"), ("b", "Filesystem"), ("c", "Block")].map(|(name, mode)| {
            t.create(
                t.claim(name)
                    .with_spec(json!({"storageClassName": class, "volumeMode": mode})),
            );
            t.storage_of_claim(name)
        });
    std::fs::write(folder.join("rows"), "1").unwrap();
    assert!(t.storage_of_claim("a").join("rows").exists());
    assert!(!other.join("rows").exists());
    assert_eq!(device.metadata().unwrap().len(), 1 << 30);

    t.delete(CLAIM, "a");
    t.delete(CLAIM, "c");
    eventually("the storage is gone", || {
        !folder.exists() && !device.exists()
    });
    assert!(other.exists());
}

#[test]
fn a_mover_waits_for_its_image_and_fails_with_its_last_words() {
    let t = setup().without_crds().start();
    t.set_mover_fault(Fault::ImagePull, true);
    t.create(t.claim("data"));
    let mut mover = t.mover("receiver", "data");
    mover["spec"]["containers"][0]["args"] = json!(["--no-such-flag"]);
    t.create(mover);
    let state = |pod: &Value| pod["status"]["containerStatuses"][0]["state"].clone();
    t.until(POD, "receiver", "cannot pull", |pod| {
        state(pod).text("/waiting/reason") == "ImagePullBackOff"
    });

    t.set_mover_fault(Fault::ImagePull, false);
    let end = state(&t.until(POD, "receiver", "fails", |pod| pod.phase() == "Failed"));
    assert_eq!(end["terminated"]["exitCode"], 2);
    assert!(end.text("/terminated/message").contains("--help"), "{end}");
}
