//! What the mover pods are like, and what they survive.

use super::*;

#[test]
fn the_movers_fit_the_namespace_and_the_receiver_is_like_the_successor() {
    let flags = [
        "--mover-label=team=storage",
        "--mover-annotation=example.com/why=a=b",
    ];
    let t = setup().nodes(3).flags(&flags).start();
    let priority = t.scoped("high");
    t.kubectl(&format!("create priorityclass {priority} --value=1000"))
        .ok();
    let container = json!({"type": "Container", "min": {"cpu": "100m"}, "max": {"cpu": "2", "memory": "512Mi"}, "maxLimitRequestRatio": {"memory": "2"}});
    let claim = json!({"type": "PersistentVolumeClaim", "min": {"storage": "1Gi"}});
    t.create(
        t.object(LIMIT_RANGE, "limits")
            .with_spec(json!({"limits": [container, claim]})),
    );
    allow_moves(&t, json!({}));
    let mut set = with_pod_spec(
        requesting(&t, 1, "1500m"),
        json!({"priorityClassName": priority}),
    );
    set["spec"]["template"]["spec"]["containers"][0]["ports"] =
        json!([{"containerPort": 80, "hostPort": 8080}]);
    let pod = t.deploy(set).remove(0);
    let history = t.record();

    run(&t, "move db-0 --cold");

    assert_ne!(t.get(POD, "db-0").node(), pod.node());
    let [receiver, sender] = ["receiver", "sender"].map(|end| {
        let mut objects = history.changes().into_iter().map(|change| change.object);
        (objects.find(|object| Kind::of(object) == POD && object.label(MOVER) == Some(end)))
            .unwrap()
    });
    for mover in [&receiver, &sender] {
        assert_eq!(mover.label("team"), Some("storage"));
        assert_eq!(mover.annotation("example.com/why"), Some("a=b"));
        assert_eq!(
            mover.annotation("karpenter.sh/do-not-disrupt"),
            Some("true")
        );
        assert_eq!(
            mover.annotation("cluster-autoscaler.kubernetes.io/safe-to-evict"),
            Some("false")
        );
        assert_eq!(mover.text("/spec/priorityClassName"), priority);
    }
    let container = &receiver["spec"]["containers"][0];
    assert_eq!(container.text("/resources/requests/cpu"), "1500m");
    assert_eq!(container["ports"][0]["hostPort"], 8080);
    // Karpenter adds no node for a pod whose node affinity has either.
    let node_affinity = receiver["spec"]["affinity"]["nodeAffinity"].to_string();
    assert!(
        !node_affinity.contains("matchFields") && !node_affinity.contains(HOSTNAME),
        "{node_affinity}"
    );
}

#[test]
fn a_new_receiver_accepts_what_the_first_wrote_in_its_first_moment() {
    let t = fixture();
    let (_, data) = single_replica(&t, json!({"moveRate": "100Ki"}));
    let operation = ask(&t, "move db-0");
    let receiver = t.await_mover("receiver");
    let copy = eventually("the copy has a volume", || {
        t.find(
            VOLUME,
            t.current(&operation)?.text("/status/claims/0/copy/name"),
        )
        .filter(|pv| !pv.name().is_empty())
    });
    eventually("the receiver has written", || {
        fs::read_dir(t.storage_of(&copy)).unwrap().next().is_some()
    });

    t.mover_process(&receiver).kill();
    t.patch(POLICY, "db", json!({"spec": {"moveRate": null}}));

    t.await_phase(&operation, "Succeeded");
    assert_holds(&t, DATA, &data);
}

#[test]
fn a_spare_that_was_never_written_goes_back_to_the_pool() {
    let t = fixture();
    let pool = t.create_static_pool(1);
    single_replica(&t, json!({}));
    t.set_mover_fault(Fault::ImagePull, true);
    let operation = t.await_reason(&ask(&t, &format!("move db-0 --class {pool}")), "MoverStuck");
    let spare = operation.text("/status/claims/0/copy/name");
    t.until(VOLUME, spare, "is reserved", |pv| {
        pv.annotation("reseat.dev/copy-for").is_some()
    });

    t.cli("cancel db-0").ok();

    let spare = t.until(VOLUME, spare, "is Available", |pv| {
        pv.phase() == "Available"
    });
    assert!(
        !spare["metadata"]["annotations"]
            .to_string()
            .contains("reseat.dev/"),
        "{spare}"
    );
}

#[test]
fn the_movers_obey_after_a_renewal_of_the_certificate() {
    let t = self_registering_setup().start();
    let (pod, data) = single_replica(&t, json!({}));
    let operation = until_stopping(&t, &pod, || ask(&t, "move db-0 --cold"));

    let secret = SECRET.path(
        &t.reseat_namespace,
        &format!("reseat-{}-tls", t.controller_id),
    );
    t.cluster
        .api
        .patch(&secret, &json!({"data": {"tls.crt": ""}}))
        .unwrap();
    eventually("reseat has renewed its certificate", || {
        t.reseat()
            .log()
            .matches("serving a new certificate")
            .count()
            > 1
    });
    allow_stop(&t, &pod);

    assert_eq!(
        t.await_phase(&operation, "Succeeded")["status"]["copy"]["attempt"],
        0
    );
    assert_holds(&t, DATA, &data);
}

#[test]
fn why_quotes_a_drivers_refusal() {
    let t = fixture();
    let broken = t.create(
        t.class(&t.scoped("broken"))
            .with(json!({"provisioner": "broken.test"})),
    );
    single_replica(&t, json!({}));
    let operation = ask(&t, &format!("move db-0 --class {}", broken.name()));
    let staging = eventually("there is a staging PVC", || {
        t.list(CLAIM)
            .into_iter()
            .find(|pvc| pvc.label(MOVER).is_some())
    });
    t.await_reason(&operation, "MoverPending");

    t.create(t.object(EVENT, "refusal").with(json!({
        "involvedObject": {"kind": CLAIM.name, "namespace": t.namespace, "name": staging.name(), "uid": staging.uid()},
        "type": "Warning",
        "reason": "ProvisioningFailed",
        "message": "pool \u{1b}[2Jfull",
        "lastTimestamp": staging["metadata"]["creationTimestamp"],
    })));

    let why = unwrapped(&t.cli("why db-0").ok());
    assert!(
        why.contains("ProvisioningFailed") && why.contains("full") && !why.contains('\u{1b}'),
        "{why}"
    );
}
