//! The files in manifests/examples. sandbox/real-cluster runs those for etcd, Patroni and Valkey.

use std::sync::Mutex;

use reseat_sandbox::process::Ran;

use super::*;

const EXAMPLES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/manifests/examples");
/// One example has a StorageClass, whose name is the same for every test.
static CLASS_NAME: Mutex<()> = Mutex::new(());

/// The objects of an example, as the API server would store them.
#[track_caller]
pub fn example(t: &Fixture, file: &str) -> Vec<Value> {
    let mut command = t.kubectl_command();
    let _turn = CLASS_NAME.lock();
    command.args(["create", "--dry-run=server", "--validate=strict", "-o=json"]);
    command.arg(format!("--filename={EXAMPLES}/{file}"));
    let printed = Ran::from(&mut command).ok();
    let objects = serde_json::Deserializer::from_str(&printed).into_iter();
    objects.map(Result::unwrap).collect()
}

/// Enforces the example's policy on two replicas of `db`, whose hooks `app` answers, and asks for
/// the first to be replaced. Returns that pod and its operation.
#[track_caller]
fn replace_under(t: &Fixture, app: &App, file: &str) -> (Value, Value) {
    let mut spec = example(t, file)[0]["spec"].take();
    for hook in spec["hooks"].as_array_mut().unwrap() {
        hook["http"]["port"] = app.port.into();
    }
    let labelled = json!({"template": {"metadata": {"labels": spec["selector"]["matchLabels"]}}});
    let mut set = t.stateful_set("db", 2).with_spec(labelled);
    set["spec"]["selector"]["matchLabels"] = set["spec"]["template"]["metadata"]["labels"].clone();
    let spec = spec.with(json!({"controllerId": t.controller_id, "settleFor": "1h"}));
    t.enforce(t.object(POLICY, "db").with_spec(spec));
    let mut pods = t.deploy(set);
    pods.iter().for_each(|pod| app.serve(pod));
    (pods.remove(0), t.request(POD, "db-0", TO_REPLACE))
}

#[test]
fn every_example_applies_as_it_is() {
    let t = setup().nodes(0).without_reseat().start();
    let kubectl = |verb: &[&str]| {
        let mut command = t.kubectl_command();
        command.args(verb).args(["--filename", EXAMPLES]);
        Ran::from(&mut command).ok()
    };

    let _turn = CLASS_NAME.lock();
    kubectl(&["apply", "--validate=strict"]);

    let files = std::fs::read_dir(EXAMPLES).unwrap().count();
    assert_eq!(t.list(POLICY).len(), files);
    kubectl(&["delete"]);
}

#[test]
#[ignore = "slow: `.ci/long stories` runs it"]
fn story_the_sidecar_is_asked_at_all_three_points() {
    let (t, app) = (fixture(), App::new());
    let idle = r#"{"connections": {"open": 0}}"#;
    app.answer("db-1", Answer::http(200, ""));
    app.answer("db-0", Answer::http(200, idle));
    let (pod, operation) = replace_under(&t, &app, "sidecar.yaml");

    serve_successor(&t, &app, &operation, &pod);
    t.await_phase(&operation, "Succeeded");

    let mut paths: Vec<_> = app.calls().into_iter().map(|call| call.path).collect();
    paths.dedup();
    assert_eq!(paths, ["/can-spare-a-member", "/status", "/in-sync"]);
}

#[test]
fn the_cache_pool_hands_one_jobs_volume_to_the_next() {
    let t = setup().nodes(1).start();
    let name = t.scoped("ci-cache");
    let class = example(&t, "ci-cache.yaml").remove(0);
    let class = class.with_annotation(CONTROLLER_ID, &t.controller_id);
    t.create(class.with(json!({"metadata": {"name": name, "uid": null}})));
    let disk = t.create(t.local_volume(&t.scoped("disk"), &name, &t.nodes[0]));

    for job in ["first", "second"] {
        t.create(t.claim(job).with_spec(json!({"storageClassName": name})));
        t.create(t.pod(job, "job", &[job]));
        t.await_ready(job);
        assert_eq!(t.get(CLAIM, job).volume(), disk.name());
        t.delete(POD, job);
        t.delete(CLAIM, job);
    }
}
