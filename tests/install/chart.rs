//! The Helm chart: its values, and a real install, upgrade and uninstall.

use std::collections::BTreeSet;

use super::*;

fn arguments(workload: &Value) -> &[Value] {
    workload.items("/spec/template/spec/containers/0/args")
}

#[test]
fn the_chart_has_the_version_of_the_binary() {
    let chart = objects(&std::fs::read_to_string(manifests("chart/Chart.yaml")).unwrap());
    assert_eq!(chart[0]["appVersion"], env!("CARGO_PKG_VERSION"));
    assert_eq!(chart[0]["version"], env!("CARGO_PKG_VERSION"));
}

#[test]
fn the_chart_has_the_licence_of_the_crate() {
    let read = |path| std::fs::read_to_string(manifests(path)).unwrap();
    assert!(read("chart/LICENSE") == read("../LICENSE"));
    let chart = objects(&read("chart/Chart.yaml"));
    let licence = &chart[0]["annotations"]["artifacthub.io/license"];
    assert_eq!(licence, env!("CARGO_PKG_LICENSE"));
}

#[test]
fn openshift_may_choose_the_user_and_aks_is_told_to_leave_the_webhooks_alone() {
    let chart = render("");
    let deployment = one_of(&chart, "Deployment").to_string();
    for chosen in ["runAsUser", "runAsGroup", "fsGroup"] {
        assert!(!deployment.contains(chosen), "{chosen} is fixed");
    }
    let webhooks = one_of(&chart, "MutatingWebhookConfiguration");
    assert_eq!(
        webhooks["metadata"]["annotations"]["admissions.enforcer/disabled"],
        "true"
    );
}

#[test]
fn every_certificate_mode_renders_the_same_each_time_and_holds_no_secret() {
    for mode in ["self-issued", "cert-manager", "secret"] {
        let flags = format!(
            "{AGENT} --set certificates.mode={mode},certificates.secret.name=own \
             --set monitoring.serviceMonitor=true,monitoring.rules=true,monitoring.dashboard=true"
        );
        let yaml = template(&flags).ok();
        assert!(yaml == template(&flags).ok(), "{mode} is not deterministic");
        assert!(all_of(&objects(&yaml), "Secret").is_empty());
        assert!(!yaml.contains("caBundle:"));
    }
}

#[test]
fn a_supplied_certificate_is_mounted_scraped_against_and_needs_no_right_to_secrets() {
    for (mode, secret) in [
        ("cert-manager", "reseat-default-serving"),
        ("secret", "own"),
    ] {
        let chart = render(&format!(
            "--set certificates.mode={mode},certificates.secret.name=own,monitoring.serviceMonitor=true"
        ));
        let deployment = one_of(&chart, "Deployment");
        let pod = &deployment["spec"]["template"]["spec"];
        assert_eq!(pod.text("/volumes/0/secret/secretName"), secret);
        let folder = pod.text("/containers/0/volumeMounts/0/mountPath");
        assert!(arguments(deployment).contains(&json!(format!("--tls-dir={folder}"))));
        let tls = &one_of(&chart, "ServiceMonitor")["spec"]["endpoints"][0]["tlsConfig"];
        let ca = json!({"secret": {"name": secret, "key": "ca.crt"}});
        assert_eq!(
            *tls,
            json!({"serverName": "reseat.reseat-system.svc", "ca": ca})
        );
        let endpoint = &one_of(&chart, "ServiceMonitor")["spec"]["endpoints"][0];
        assert_eq!(endpoint["honorLabels"], true);
        assert!(!one_of(&chart, "Role").to_string().contains("secrets"));
    }
}

#[test]
fn cert_manager_is_asked_for_the_services_name_from_the_chosen_issuer() {
    let chart = render(
        "--set certificates.mode=cert-manager,controllerId=blue \
         --set certificates.certManager.issuerRef.kind=ClusterIssuer,certificates.certManager.issuerRef.name=corp",
    );
    let spec = &one_of(&chart, "Certificate")["spec"];
    assert_eq!(spec["dnsNames"], json!(["reseat-blue.reseat-system.svc"]));
    assert_eq!(
        spec["issuerRef"],
        json!({"kind": "ClusterIssuer", "name": "corp"})
    );
    assert_eq!(one_of(&chart, "Service").name(), "reseat-blue");
}

#[test]
fn the_port_and_the_hosts_network_can_be_chosen() {
    let chart = render("--set port=9443,hostNetwork=true");
    let deployment = one_of(&chart, "Deployment");
    let pod = &deployment["spec"]["template"]["spec"];
    assert_eq!(pod["hostNetwork"], true);
    assert_eq!(pod["containers"][0]["ports"][0]["containerPort"], 9443);
    assert!(arguments(deployment).contains(&json!("--listen=[::]:9443")));
}

#[test]
fn the_agent_mounts_only_its_roots_and_is_privileged_only_for_block_devices() {
    for (devices, mounted) in [
        (false, &["/a", "/b/c"][..]),
        (true, &["/a", "/b/c", "/dev"]),
    ] {
        let chart = render(&format!(
            "--set agent.enabled=true,agent.roots={{/a,/b/c}},agent.blockDevices={devices}"
        ));
        let pod = &one_of(&chart, "DaemonSet")["spec"]["template"]["spec"];
        let volumes = pod.items("/volumes").iter();
        assert_eq!(
            Vec::from_iter(volumes.map(|volume| volume.text("/hostPath/path"))),
            mounted
        );
        let context = &pod["containers"][0]["securityContext"];
        assert_eq!(context["privileged"] == true, devices);
    }
}

#[test]
fn bad_values_are_refused_by_name() {
    for (values, named) in [
        ("replicaCount=3", "replicaCount"),
        ("controllerId=Blue_1", "controllerId"),
        ("maxKeep=7d", "maxKeep"),
        ("port=443", "port"),
        ("move.maxCopies=0", "maxCopies"),
        ("move.imagePullSecrets={A_b}", "imagePullSecrets"),
        ("certificates.mode=acme", "mode"),
        ("certificates.mode=secret", "certificates.secret.name"),
        ("agent.enabled=true", "agent.roots"),
        ("agent.roots={/}", "roots"),
        ("agent.roots={mnt}", "roots"),
        ("agent.roots={/mnt/../etc}", "roots"),
    ] {
        let complaint = template(&format!("--set {values}")).failed();
        assert!(complaint.contains(named), "{values}: {complaint}");
    }
}

#[test]
fn two_instances_install_side_by_side_upgrade_and_leave_nothing() {
    let t = private_setup().without_crds().start();
    let helm = |arguments: &str| {
        let mut command = t.cluster.command(helm(), &t.kubeconfig);
        command.env("HELM_CACHE_HOME", t.cluster.scratch().path());
        Ran::from(
            command
                .current_dir(manifests(""))
                .args(arguments.split_whitespace()),
        )
        .ok()
    };
    let namespaces = ["namespace.yaml", "agent/namespace.yaml"].map(manifests);
    for file in namespaces {
        Ran::from(t.kubectl_command().args(["create", "-f"]).arg(file)).ok();
    }
    let second = "--set-string controllerId=2 --set crds.install=false,monitoring.dashboard=true";
    helm(&format!("install one ./chart -n reseat-system {AGENT}"));
    helm(&format!(
        "install two ./chart -n reseat-system {AGENT} {second}"
    ));

    // The pods were admitted, so they meet the namespace's restricted profile.
    t.kubectl("-n reseat-system rollout status deployment/reseat --timeout=150s")
        .ok();
    let nodes = t.kubectl(
        "-n reseat-system get pods -l app.kubernetes.io/instance=default -o jsonpath={..nodeName}",
    );
    let nodes = nodes.ok();
    assert_eq!(BTreeSet::from_iter(nodes.split(' ')).len(), 2, "{nodes}");

    // An upgrade must leave what reseat itself writes.
    let webhook = r#"[{"op":"add","path":"/webhooks/0/clientConfig/caBundle","value":"Y2E="}]"#;
    let configuration = "mutatingwebhookconfiguration reseat-default";
    t.kubectl(&format!(
        "patch {configuration} --type=json --field-manager=reseat -p {webhook}"
    ))
    .ok();
    helm(&format!(
        "upgrade one ./chart -n reseat-system {AGENT} --set webhook.timeoutSeconds=2"
    ));
    let upgraded = &t.get(WEBHOOKS, "reseat-default")["webhooks"][0];
    assert_eq!(upgraded["timeoutSeconds"], 2);
    assert_eq!(upgraded.text("/clientConfig/caBundle"), "Y2E=");

    // As AKS left the webhooks of release 0.1.0.
    let edit =
        r#"[{"op":"add","path":"/webhooks/0/namespaceSelector/matchLabels","value":{"a":"b"}}]"#;
    t.kubectl(&format!(
        "patch {configuration} --type=json --field-manager=admissionsenforcer -p {edit}"
    ))
    .ok();
    helm(&format!(
        "upgrade one ./chart -n reseat-system {AGENT} --force-conflicts"
    ));
    helm(&format!(
        "upgrade one ./chart -n reseat-system {AGENT} --set webhook.excludeNamespaces={{a}}"
    ));

    helm("uninstall two one -n reseat-system");
    let kinds = "crd,clusterrole,clusterrolebinding,mutatingwebhookconfiguration,validatingadmissionpolicy,\
        validatingadmissionpolicybinding,role,rolebinding,sa,deploy,ds,pods,svc,pdb,cm,secret";
    eventually("nothing is left", || {
        !t.kubectl(&format!("get {kinds} -A -o name"))
            .ok()
            .contains("reseat")
    });
}

#[test]
fn the_manuals_check_of_the_webhook_works_from_any_namespace() {
    let t = setup().nodes(0).start();
    t.enforce(t.policy("db", json!({})));
    let manual = std::fs::read_to_string(manifests("../docs/install.md")).unwrap();
    let (_, check) = manual.split_once("kubectl run probe").unwrap();
    let check = check
        .split("```")
        .next()
        .unwrap()
        .replace("\\\n", "")
        .replace('\'', "");
    let check = check.replace("-n shop", &format!("-n {}", t.namespace));
    let mut kubectl = t.cluster.kubectl();
    kubectl
        .args(["run", "probe"])
        .args(check.split_whitespace());
    eventually("it prints the controller id", || {
        Ran::from(&mut kubectl).stdout == t.controller_id
    });
}
