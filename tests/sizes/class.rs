//! `reseat migrate sc/NAME`

use super::*;

#[test]
fn a_whole_class_moves_workload_by_workload_and_a_second_run_takes_the_rest() {
    let t = fixture();
    let (old, fast, elsewhere) = (
        &t.namespace,
        fast(&t),
        t.create(t.class(&t.scoped("elsewhere"))),
    );
    for app in ["db", "owned", "files"] {
        t.enforce(t.policy(app, json!({"move": "on-request"})));
    }
    let mut set = t.stateful_set_on("db", 2, old, &["data", "log"]);
    set["spec"]["volumeClaimTemplates"][1]["spec"]["storageClassName"] = elsewhere.name().into();
    t.deploy(set);
    let operator = t.create(t.object(CONFIG_MAP, "operator"));
    let owner = json!({"apiVersion": "v1", "kind": "ConfigMap", "name": "operator", "uid": operator.uid(), "controller": true});
    t.deploy(
        t.stateful_set("owned", 1)
            .with(json!({"metadata": {"ownerReferences": [owner]}})),
    );
    deploy_with_claim(&t, "files");
    t.annotate(CLAIM, "files", KEEP, "true");
    let other = t.scoped("other");
    t.create_namespace(&other);
    t.create(
        t.stateful_set("idle", 0)
            .with(json!({"metadata": {"namespace": other}})),
    );
    sign(&t);
    let (command, log) = (
        format!("migrate sc/{old} --class {fast} -A"),
        t.get(CLAIM, "log-db-0"),
    );
    let states = |report: &Value| {
        let state = |workload: &Value| {
            format!(
                "{} {}",
                workload.text("/state"),
                workload.text("/object").split('-').next().unwrap()
            )
        };
        Vec::from_iter(report.items("/workloads").iter().map(state))
    };
    assert_eq!(
        states(&report(&t, &format!("{command} --dry-run"))),
        [
            "Planned sts/db",
            "Skipped sts/owned",
            "Planned pod/owned",
            "Skipped pod/files",
            "Planned sts/idle"
        ]
    );
    assert_eq!(t.list(OPERATION), [] as [Value; 0]);

    let first = t.cli(&format!("{command} --yes"));

    for words in [
        "Moved sts/db",
        "reseat.dev/keep",
        "belongs to ConfigMap operator",
        &format!("+ storageClassName: {fast}"),
    ] {
        assert_says(&unwrapped(&first.stdout), words);
    }
    assert_says(&exits(3, first), "2 workloads could not be moved");
    for claim in ["data-db-0", "data-db-1", "data-owned-0"] {
        assert_storage(&t, claim, [&fast, "1Gi"]);
        assert!(is_signed(&t, claim));
    }
    assert!(t.survives(&log));

    t.annotate(CLAIM, "files", KEEP, "false");
    t.delete(STATEFUL_SET, "owned");
    assert_eq!(
        states(&report(&t, &format!("{command} --yes"))),
        ["Moved pod/files"]
    );
    assert!(is_signed(&t, "files"));
    assert_says(&run(&t, &command), "nothing to do");
    assert_says(
        &exits(1, t.cli(&format!("migrate sc/typo --class {fast}"))),
        "no StorageClass typo",
    );
    assert_says(&exits(2, t.cli(&format!("migrate sc/{old}"))), "--class");
}
