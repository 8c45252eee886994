//! `reseat copy`

use std::fs;

use super::*;

const INCOMPLETE: &str = "reseat.dev/incomplete-copy";
const READY: &str = "stop the application now";

fn claim_in(t: &Fixture, namespace: &str, name: &str) -> Value {
    t.cluster.api.get(&CLAIM.path(namespace, name)).unwrap()
}

fn files_of(t: &Fixture, claim: &Value) -> Files {
    files(&t.storage_of(&t.get(VOLUME, claim.volume())))
}

#[test]
fn an_editor_of_two_namespaces_copies_a_pvc_between_them() {
    let (t, _console) = without_controller();
    let (data, other) = (stopped_database(&t, 1), other_namespace(&t));
    t.patch(
        CLAIM,
        DATA,
        json!({"metadata": {
            "labels": {"app.kubernetes.io/instance": "shop"},
            "annotations": {"team": "orders", "meta.helm.sh/release-name": "shop"},
        }}),
    );
    let (source, editor) = (t.get(CLAIM, DATA), as_editor(&t, &[&t.namespace, &other]));
    let refusal = exits(
        3,
        t.cli(&format!(
            "copy {DATA} backup --to-namespace default --yes {editor}"
        )),
    );
    for missing in [
        "create, delete, get, patch jobs.batch in namespace default",
        "pods/portforward in namespace default",
    ] {
        assert_says(&refusal, missing);
    }
    let mistyped = t.cli(&format!("copy {DATA} backup --to-namespace stagin --yes"));
    assert_says(&exits(1, mistyped), "there is no namespace stagin");
    let command = format!("copy pvc/{DATA} backup --to-namespace {other} --size 0.5Gi {editor}");
    assert_says(
        &t.cli(&format!("{command} --dry-run")).ok(),
        "create claim backup with 0.5Gi",
    );
    assert_eq!(
        t.cluster.api.list(&CLAIM.collection(&other)).unwrap(),
        [] as [Value; 0]
    );

    let copied = report(&t, &format!("{command} --yes"));

    let copy = claim_in(&t, &other, "backup");
    assert!(files_of(&t, &copy) == data);
    assert_eq!(copied.text("/result/digest").len(), 32);
    assert_eq!(
        (copy.label("app"), copy.annotation("team")),
        (Some("db"), Some("orders"))
    );
    for key in [
        INCOMPLETE,
        "meta.helm.sh/release-name",
        "app.kubernetes.io/instance",
    ] {
        assert_eq!(copy.annotation(key).or(copy.label(key)), None, "{key}");
    }
    assert_eq!(t.get(CLAIM, DATA), source);
    assert_eq!(
        [temporary(&t, &t.namespace), temporary(&t, &other)].concat(),
        [] as [Value; 0]
    );
}

#[test]
fn a_target_with_data_needs_overwrite_and_neither_end_may_be_in_use() {
    let (t, _console) = without_controller();
    t.deploy(t.stateful_set("db", 2));
    let (data, theirs) = (fill(&t, DATA), write(&t, "data-db-1", "precious", b"1"));
    let command = format!("copy {DATA} data-db-1 --yes");

    let in_use = exits(3, t.cli(&command));
    for choice in ["pod/db-0", "--live", "--best-effort"] {
        assert_says(&in_use, choice);
    }
    assert_says(
        &exits(3, t.cli(&format!("{command} --best-effort --overwrite"))),
        "the target, claim data-db-1, is in use",
    );
    scale(&t, 1);
    assert_says(
        &exits(3, t.cli(&format!("{command} --best-effort"))),
        "pass --overwrite",
    );
    assert_says(
        &exits(3, t.cli(&format!("{command} --best-effort --size 2Gi"))),
        "exists with class",
    );
    assert_says(
        &exits(
            3,
            t.cli(&format!(
                "copy {DATA} {DATA} --best-effort --overwrite --yes"
            )),
        ),
        "the source itself",
    );
    assert_holds(&t, "data-db-1", &theirs);

    let copied = t.cli(&format!("{command} --best-effort --overwrite")).ok();

    assert_says(&copied, "may be inconsistent");
    assert!(!copied.contains("verified"));
    assert_holds(&t, "data-db-1", &data);
}

#[test]
fn a_live_copy_waits_until_no_workload_wants_a_pod_and_survives_lost_movers() {
    let (t, _console) = without_controller();
    let pod = t.deploy(t.stateful_set("db", 1)).remove(0);
    fill(&t, DATA);
    let copy = spawn(&t, &format!("copy {DATA} new --live --yes"));
    until_it_says(&copy, READY);

    t.delete(POD, "db-0");
    t.await_successor(&pod);
    t.mover_process(&t.await_mover("receiver")).kill();
    eventually("new movers have caught up", || {
        copy.log().matches(READY).count() == 2
    });
    assert_says(&copy.log(), "starting new movers");
    assert_says(
        &exits(
            3,
            t.cli(&format!("copy {DATA} new --live --yes --timeout 1m")),
        ),
        "another reseat command is running",
    );
    assert!(
        !copy.log().contains("no pod uses the source"),
        "{}",
        copy.log()
    );
    let data = write(&t, DATA, "last", b"acknowledged");
    scale(&t, 0);

    assert_ends(&copy, 0);
    assert_holds(&t, "new", &data);
}

#[test]
fn a_pod_that_starts_during_the_last_pass_is_noticed() {
    let (t, _console) = without_controller();
    stopped_database(&t, 1);
    t.set_mover_fault(Fault::Silent, true);
    let copy = spawn(&t, &format!("copy {DATA} new --yes"));
    t.await_mover("sender");

    t.create(t.pod("intruder", "db", &[DATA]));

    assert_ends(&copy, 3);
    assert_says(&copy.log(), "has come into use");
    assert_eq!(temporary(&t, &t.namespace), [] as [Value; 0]);
}

#[test]
fn ctrl_c_cleans_up_a_killed_copy_expires_and_a_second_run_continues() {
    let (t, _console) = without_controller();
    t.deploy(t.stateful_set("db", 1));
    let (data, command) = (fill(&t, DATA), format!("copy {DATA} new --live --yes"));
    let start = || {
        let copy = spawn(&t, &command);
        until_it_says(&copy, READY);
        copy
    };

    let interrupted = start();
    interrupted.signal(Signal::INT);
    assert_ends(&interrupted, 130);
    assert_eq!(temporary(&t, &t.namespace), [] as [Value; 0]);
    assert!(t.get(CLAIM, "new").annotation(INCOMPLETE).is_some());
    assert_says(&t.cli("why pvc/new").ok(), "IncompleteCopy");
    start().kill();
    expire(&t);
    start().kill();
    scale(&t, 0);
    let copied = report(&t, &command);

    assert_eq!(copied["result"]["sentBytes"], 0);
    assert_holds(&t, "new", &data);
    assert_eq!(temporary(&t, &t.namespace), [] as [Value; 0]);
}

#[test]
fn movers_that_cannot_reach_each_other_are_relayed() {
    let (t, _console) = without_controller();
    let data = stopped_database(&t, 1);
    t.cluster.stand_ins.isolate(&t.namespace);

    let ran = t.cli(&format!("copy {DATA} new --yes"));

    assert_says(&ran.stderr, "through this machine");
    ran.ok();
    assert_holds(&t, "new", &data);
}

#[test]
fn a_copy_to_another_cluster_outlasts_dropped_connections() {
    let ((t, _console), far) = (
        without_controller(),
        private_setup().without_crds().nodes(1).start(),
    );
    let far_console = Console::start(&far).unwrap();
    stopped_database(&t, 1);
    let mut random = fastrand::Rng::with_seed(1);
    let data = write(
        &t,
        DATA,
        "noise",
        &Vec::from_iter((0..8 << 20).map(|_| random.u8(..))),
    );
    let renamed = fs::read_to_string(&far.kubeconfig)
        .unwrap()
        .replace("\"sandbox\"", "\"far\"");
    let both = format!(
        "{}:{}",
        t.kubeconfig.display(),
        t.cluster.scratch().write("far", renamed).unwrap().display()
    );
    let copy = |flags: &str| {
        let line = format!(
            "copy {DATA} {DATA} --to-context far --to-namespace {} --yes {flags}",
            far.namespace
        );
        reseat_sandbox::process::Ran::from(
            t.cli_command()
                .env("KUBECONFIG", &both)
                .args(line.split_whitespace()),
        )
    };
    assert_says(&exits(1, copy("")), "choose one with --class");
    far_console.cut_forwards_after(Some(1 << 20));

    copy(&format!("--class {}", far.namespace)).ok();

    assert_holds(&far, DATA, &data);
    assert!(far_console.cuts() >= 3, "{}", far_console.cuts());
}

#[test]
fn a_kept_volume_is_copied_and_can_still_be_restored() {
    let t = fixture();
    let (_console, (old, data)) = (
        Console::start(&t).unwrap(),
        kept_volume(&t, t.stateful_set("db", 1)),
    );
    assert_says(
        &exits(3, t.cli(&format!("copy pv/{} x --yes", disk(&t, "db-0")))),
        "name its PVC",
    );

    t.cli(&format!("copy pv/{old} yesterday --yes")).ok();

    assert_holds(&t, "yesterday", &data);
    assert_says(&run(&t, "undo db-0"), "as it was when it was replaced");
    assert_holds(&t, DATA, &data);
}

#[test]
fn an_image_that_cannot_be_pulled_fails_at_once() {
    let (t, _console) = without_controller();
    stopped_database(&t, 1);
    t.set_mover_fault(Fault::ImagePull, true);

    let failure = exits(1, t.cli(&format!("copy {DATA} new --image typo:1 --yes")));

    assert_says(&failure, "typo:1");
    assert_says(&failure, "--image");
    assert_eq!(temporary(&t, &t.namespace), [] as [Value; 0]);
}

#[test]
fn nobody_is_told_to_scale_down_a_stateful_set_that_would_delete_its_pvcs() {
    let (t, _console) = without_controller();
    let retention = json!({"persistentVolumeClaimRetentionPolicy": {"whenScaled": "Delete"}});
    t.deploy(t.stateful_set("db", 1).with_spec(retention));

    for command in [
        format!("copy {DATA} new --live"),
        format!("copy {DATA} new"),
        "rename sts/db new".into(),
    ] {
        let refusal = exits(3, t.cli(&format!("{command} --yes --timeout 1m")));
        assert_says(&refusal, "would DELETE");
        assert!(!refusal.contains("--replicas=0"));
    }
}

#[test]
fn a_new_pvc_that_has_data_is_not_overwritten_even_with_the_flag() {
    let (t, _console) = without_controller();
    stopped_database(&t, 1);
    let class = t.create(t.static_class(&t.scoped("static")));
    let volume = t.create(t.local_volume(&t.scoped("used"), class.name(), &t.nodes[0]));
    fs::write(t.storage_of(&volume).join("anothers"), "1").unwrap();
    let command = format!("copy {DATA} new --class {} --overwrite --yes", class.name());

    for _ in 0..2 {
        assert_says(&exits(3, t.cli(&command)), "is new but has data");
    }

    assert_eq!(
        Vec::from_iter(files(&t.storage_of(&volume)).into_keys()),
        ["anothers"]
    );
    t.kubectl(&format!("annotate pvc new {INCOMPLETE}-")).ok();
    t.cli(&command).ok();
}

#[test]
fn what_a_pod_has_written_to_the_target_is_not_deleted_by_a_second_run() {
    let (t, _console) = without_controller();
    t.deploy(t.stateful_set("db", 1));
    let command = format!("copy {DATA} new --live --yes --timeout 1m");
    let copy = spawn(&t, &command);
    until_it_says(&copy, READY);

    t.create(t.pod("early", "new", &["new"]));
    assert_ends(&copy, 3);
    let written = write(&t, "new", "acknowledged", b"1");
    t.kubectl("delete pod early").ok();

    assert_says(&exits(3, t.cli(&command)), "pass --overwrite");
    assert_holds(&t, "new", &written);
}

#[test]
fn neither_mover_is_root_if_one_namespace_is_restricted() {
    for restricts_source in [true, false] {
        let (t, _console) = without_controller();
        let identity = json!({"securityContext": {"runAsUser": 1000, "fsGroup": 2000}});
        t.deploy(
            t.stateful_set("db", 1)
                .with_spec(json!({"template": {"spec": identity}})),
        );
        let other = other_namespace(&t);
        let restricted = if restricts_source {
            &t.namespace
        } else {
            &other
        };
        t.label(
            NAMESPACE,
            restricted,
            "pod-security.kubernetes.io/enforce",
            "restricted",
        );

        let copy = spawn(
            &t,
            &format!("copy {DATA} new --to-namespace {other} --live --yes"),
        );
        until_it_says(&copy, READY);

        let user_and_group = |namespace: &str| {
            let pod = temporary(&t, namespace)
                .into_iter()
                .find(|object| object.label("reseat.dev/mover").is_some())
                .unwrap();
            let context = &pod["spec"]["securityContext"];
            json!([context["runAsUser"], context["fsGroup"]])
        };
        assert_eq!(user_and_group(&t.namespace), json!([1000, null]));
        assert_eq!(user_and_group(&other), json!([1000, 2000]));
    }
}
