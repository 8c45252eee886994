//! Deleting and recreating the StatefulSet loses no pod, PVC or field.

use reseat_sandbox::process::Ran;
use reseat_sandbox::proxy::{Moment, Proxy};
use reseat_sandbox::tools;

use super::*;

#[test]
fn helm_upgrades_the_set_afterwards() {
    let t = fixture();
    t.patch(CLASS, &t.namespace, json!({"allowVolumeExpansion": true}));
    allow(&t);
    let chart = tempfile::tempdir().unwrap();
    let set = with_template(t.stateful_set("db", 1), sized("{{ .Values.size }}"));
    let set = set.with_spec(
        json!({"template": {"metadata": {"annotations": {"config": "{{ .Values.config }}"}}}}),
    );
    fs::create_dir(chart.path().join("templates")).unwrap();
    fs::write(
        chart.path().join("templates/set.yaml"),
        serde_saphyr::to_string(&set).unwrap(),
    )
    .unwrap();
    fs::write(
        chart.path().join("Chart.yaml"),
        "{apiVersion: v2, name: db, version: 1.0.0}",
    )
    .unwrap();
    let helm = |values: &str| {
        let mut command = t.cluster.command(tools::helm().unwrap(), &t.kubeconfig);
        command.env("HELM_CACHE_HOME", t.cluster.scratch().path());
        Ran::from(
            command
                .args(["upgrade", "--install", "db"])
                .arg(chart.path())
                .args(["--set", values]),
        )
    };
    helm("size=1Gi,config=first").ok();
    let pod = t.await_ready("db-0");

    assert_says(
        &run(&t, "migrate sts/db --size 2Gi"),
        "+ resources.requests.storage: 2Gi",
    );

    helm("size=2Gi,config=first").ok();
    assert!(t.survives(&pod));
    helm("size=2Gi,config=second").ok();
    assert_eq!(t.await_successor(&pod).annotation("config"), Some("second"));
}

/// Runs the command, and kills it once the API server has applied its first such write.
fn kill_after(t: &Fixture, command: &str, method: &'static str, resource: &'static str) {
    let proxy = Proxy::start(&t.cluster, &t.namespace).unwrap();
    let kubeconfig =
        (t.cluster).write_kubeconfig(&proxy.url(), t.cluster.admin_token(), &t.namespace);
    let trap = proxy.trap(Moment::After, move |call| {
        call.is_write()
            && call.body["dryRun"].is_null()
            && call.method == method
            && call.resource == resource
    });
    let process = crate::cli::spawn(
        t,
        &format!(
            "{command} --yes --kubeconfig {}",
            kubeconfig.unwrap().display()
        ),
    );
    trap.await_caught();
    process.kill();
}

#[test]
#[ignore = "slow: `.ci/long stories` runs it"]
fn story_a_migrate_command_killed_at_any_write_loses_nothing_and_can_be_rerun() {
    let t = fixture();
    t.patch(CLASS, &t.namespace, json!({"allowVolumeExpansion": true}));
    allow(&t);
    let retention = json!({"persistentVolumeClaimRetentionPolicy": {"whenDeleted": "Delete"}});
    t.deploy(t.stateful_set("db", 2).with_spec(retention));
    let before = [t.list(POD), t.list(CLAIM)].concat();
    let writes = [
        ("POST", "configmaps"),
        ("PATCH", "statefulsets"),
        ("DELETE", "statefulsets"),
        ("POST", "statefulsets"),
        ("DELETE", "configmaps"),
        ("POST", "podoperations"),
    ];
    for (size, (method, resource)) in (2..).zip(writes) {
        let (old, command) = (
            t.get(STATEFUL_SET, "db"),
            format!("migrate sts/db --size {size}Gi"),
        );
        kill_after(&t, &command, method, resource);
        if (method, resource) == ("DELETE", "statefulsets") {
            t.await_gone(&old);
            for target in ["sts/db", "db-0"] {
                let finding = &report(&t, &format!("why {target}"))["findings"][0];
                assert_eq!(finding.text("/reason"), "MigrationInterrupted");
                assert_says(finding.text("/fixes/0/command"), &command);
            }
        }

        run(&t, &command);

        let size = format!("{size}Gi");
        assert_eq!(
            t.get(STATEFUL_SET, "db")["spec"],
            with_template(old, sized(&size))["spec"]
        );
        assert!(t.list(CLAIM).iter().all(|pvc| pvc.text(SIZE) == size));
        assert!(
            before.iter().all(|object| t.survives(object)),
            "after {method} {resource}"
        );
    }
}
