//! `reseat audit`, from a cluster with nothing installed to one with its suggested policies.

use super::*;

fn findings(report: &Value) -> Vec<String> {
    let told = |finding: &Value| {
        ["/severity", "/reason", "/object"]
            .map(|field| finding.text(field))
            .join(" ")
    };
    report.items("/findings").iter().map(told).collect()
}

#[test]
fn with_nothing_installed_audit_reports_risks_and_suggests_valid_policies() {
    let t = private_setup().without_crds().nodes(1).start();
    // YAML 1.1 reads these as a boolean and as numbers, unless they are quoted.
    let odd = json!({"a": "on", "b": "1e3", "c": "0o17", "d": "1_000", "y": "n"});
    let odd = json!({"selector": {"matchLabels": odd}, "template": {"metadata": {"labels": odd}}});
    t.deploy(t.stateful_set("db", 3).with_spec(odd));
    t.create(t.claim("files"));
    let volumes = json!([{"name": "files", "persistentVolumeClaim": {"claimName": "files"}}]);
    t.deploy(t.deployment("db", 1).with_spec(json!({
        "selector": {"matchLabels": {"app": "web"}},
        "template": {"metadata": {"labels": {"app": "web"}}, "spec": {"volumes": volumes}},
    })));
    let last = t.get(POD, "db-2");
    t.patch(STATEFUL_SET, "db", json!({"spec": {"replicas": 2}}));
    t.await_gone(&last);

    let audit = report(&t, "audit -A");

    assert_eq!(
        findings(&audit),
        [
            "critical CopiesShareNode sts/db",
            "critical OnlyCopy pvc/files",
            "info TiedToNode sts/db",
            "info TiedToNode deployment/db",
            "info ScaledDown pvc/data-db-2",
        ]
    );
    assert_eq!(audit["findings"][0]["bytes"], 2u64 << 30);
    assert_eq!(
        (&audit["installed"], &audit["unread"]),
        (&json!(false), &json!([]))
    );
    assert_shows(&t, "audit", "audit");
    assert_says(&exits(3, t.cli("audit --fail-on warning")), "2 findings");
    t.cli("audit --fail-on info -n default").ok();

    let suggested = t.cli("audit --suggest").ok();
    let file = t
        .cluster
        .scratch()
        .write("policies.yaml", &suggested)
        .unwrap();
    t.cluster.install_crds(RESEAT.as_ref()).unwrap();
    assert_eq!(report(&t, "audit --suggest").items("/items").len(), 2);
    t.kubectl(&format!("create --validate=strict -f {}", file.display()))
        .ok();

    assert_eq!(
        findings(&report(&t, "audit")),
        [
            "critical CopiesShareNode sts/db",
            "critical OnlyCopy pvc/files",
            "warning NoController rsp/db",
            "info TiedToNode sts/db",
            "info TiedToNode deployment/db",
            "info ScaledDown pvc/data-db-2",
        ],
        "{suggested}"
    );
    assert!(report(&t, "audit --suggest").items("/items").is_empty());
}

#[test]
fn a_tenant_is_told_what_could_not_be_read() {
    let t = setup().without_reseat().nodes(1).start();
    t.deploy(t.stateful_set("db", 1));

    let text = as_viewer(&t, "audit").ok();

    assert_says(&text, "NotAudited");
    assert_says(&text, "persistentvolumes (forbidden)");
    exits(3, as_viewer(&t, "audit --fail-on warning"));
    assert_says(&exits(1, as_viewer(&t, "audit -A")), "ask for a role");
    assert_says(
        &exits(1, as_viewer(&t, "volumes")),
        "list on persistentvolumes",
    );
}
