//! The right to create pods: what the chart grants, and what its admission policies leave of it.

use super::*;

/// The controller's client, once both policies are in force, and a mover that it has created.
fn controller_with_mover(t: &Fixture) -> (Api, Value) {
    let api = t.cluster.api.with_token(&t.reseat_token());
    let mover = api.create(&t.mover("sender", "data")).unwrap();
    let (other, unlabel) = (t.pod("other", "other", &[]), labels(Value::Null));
    eventually("the policies are in force", || {
        let created = api.post(
            &dry(&t.collection(POD)),
            &other.clone().with_label(MOVER, "sender"),
        );
        created.is_err() && api.patch(&dry(&mover.path()), &unlabel).is_err()
    });
    (api, mover)
}

fn dry(path: &str) -> String {
    format!("{path}?dryRun=All")
}

fn labels(mover: Value) -> Value {
    json!({"metadata": {"labels": {MOVER: mover}}})
}

fn with_container(mut pod: Value, patch: Value) -> Value {
    let container = &mut pod["spec"]["containers"][0];
    *container = container.take().with(patch);
    pod
}

fn flags(chart: &[Value]) -> Vec<&str> {
    let all = one_of(chart, "Deployment").items("/spec/template/spec/containers/0/args");
    let about_moves =
        |flag: &&str| flag.starts_with("--mover-") || flag.starts_with("--max-copies");
    all.iter()
        .map(|argument| argument.text(""))
        .filter(about_moves)
        .collect()
}

#[test]
fn the_controller_creates_a_mover_or_a_dry_run_and_no_other_pod() {
    let t = setup().without_reseat().start();
    let (api, _) = controller_with_mover(&t);
    let (plain, mover) = (t.pod("plain", "plain", &[]), t.mover("receiver", "data"));
    api.post(&dry(&t.collection(POD)), &plain).unwrap();
    assert_refused(
        api.create(&plain),
        "only as a dry run, as a mover or as a holder",
    );

    let pod = |patch| mover.clone().with_spec(patch);
    let container = |patch| with_container(mover.clone(), patch);
    let context = |patch: Value| container(json!({"securityContext": patch}));
    let args = |line: &str| container(json!({"args": Vec::from_iter(line.split(' '))}));
    let (own, second) = (
        &mover["spec"]["containers"][0],
        json!({"name": "b", "image": MOVER_IMAGE}),
    );
    let exec = json!({"exec": {"command": ["/volumes/0/program"]}});
    let secret = json!({"secretKeyRef": {"name": "a", "key": "b"}});
    let source = |volume: Value| pod(json!({"volumes": [volume.with(json!({"name": "data"}))]}));
    let unconfined = json!({"type": "Unconfined"});
    let account = t.create(t.object(SERVICE_ACCOUNT, "powerful"));
    let refusals = [
        (
            "one container",
            vec![
                container(json!({"image": "other"})),
                pod(json!({"containers": [own, second]})),
                pod(json!({"initContainers": [second]})),
            ],
        ),
        (
            "and nothing else",
            vec![
                container(json!({"command": ["/volumes/0/program"]})),
                container(json!({"lifecycle": {"postStart": exec}})),
                container(json!({"startupProbe": exec})),
                container(json!({"livenessProbe": exec})),
                container(json!({"readinessProbe": exec})),
                container(json!({"args": null})),
                args("agent --root=/volumes/0"),
                args("mover send --volume=data=/"),
                args("mover send --operation=$(POD_IP)"),
            ],
        ),
        (
            "but POD_IP",
            vec![
                container(json!({"env": [{"name": "LD_PRELOAD", "value": "/volumes/0/library"}]})),
                container(json!({"env": [{"name": "POD_IP", "valueFrom": secret}]})),
                container(json!({"envFrom": [{"secretRef": {"name": "a"}}]})),
            ],
        ),
        (
            "no token",
            vec![
                pod(json!({"automountServiceAccountToken": null})),
                pod(json!({"serviceAccountName": account.name()})),
            ],
        ),
        (
            "only claims",
            vec![
                source(json!({"hostPath": {"path": "/nonexistent"}})),
                source(json!({"secret": {"secretName": "a"}})),
                container(
                    json!({"volumeMounts": [{"name": "data", "mountPath": "/usr/local/bin"}]}),
                ),
                container(
                    json!({"volumeMounts": null, "volumeDevices": [{"name": "data", "devicePath": "/a"}]}),
                ),
                container(json!({"terminationMessagePath": "/usr/local/bin/reseat"})),
            ],
        ),
        (
            "its node's",
            vec![
                pod(json!({"hostNetwork": true})),
                pod(json!({"hostPID": true})),
                pod(json!({"hostIPC": true})),
                container(json!({"ports": [{"containerPort": 8444, "hostPort": 8444}]})),
            ],
        ),
        (
            "no privilege",
            vec![
                context(Value::Null),
                context(json!({"allowPrivilegeEscalation": null})),
                context(json!({"readOnlyRootFilesystem": false})),
                context(json!({"capabilities": null})),
                context(json!({"capabilities": {"add": ["CHOWN", "SYS_PTRACE"]}})),
                context(json!({"seccompProfile": unconfined})),
                context(json!({"appArmorProfile": unconfined})),
                pod(json!({"securityContext": null})),
                pod(json!({"securityContext": {"seccompProfile": unconfined}})),
                pod(
                    json!({"securityContext": {"sysctls": [{"name": "kernel.msgmax", "value": "1"}]}}),
                ),
            ],
        ),
    ];
    for (cause, pods) in refusals {
        for pod in pods {
            assert_refused(api.post(&dry(&t.collection(POD)), &pod), cause);
            assert_refused(api.create(&pod), cause);
        }
    }

    let all = [
        "CHOWN",
        "DAC_OVERRIDE",
        "FOWNER",
        "FSETID",
        "SETFCAP",
        "MKNOD",
    ];
    let root = context(json!({"capabilities": {"add": all}}));
    let block = json!({
        "args": ["mover", "receive", "--operation=a", "--listen=$(POD_IP)", "--fresh", "--device=a.b-0=/volumes/0"],
        "volumeMounts": null,
        "volumeDevices": [{"name": "data", "devicePath": "/volumes/0"}],
    });
    api.create(&with_container(root, block)).unwrap();
}

#[test]
fn the_controller_cannot_turn_a_mover_into_something_else() {
    let t = setup().without_reseat().start();
    let (api, mover) = controller_with_mover(&t);
    let swapped = with_container(mover.clone(), json!({"image": "other"}));
    let plain = t.create(t.pod("plain", "plain", &[]));
    for (path, patch) in [
        (
            mover.path(),
            json!({"spec": {"containers": swapped["spec"]["containers"]}}),
        ),
        (mover.path(), labels(Value::Null)),
        (mover.path() + "/status", labels(Value::Null)),
        (plain.path(), labels(json!("sender"))),
    ] {
        assert_refused(api.patch(&path, &patch), "may change neither");
    }
    api.patch(&mover.path(), &json!({}).with_annotation("a", "b"))
        .unwrap();
    api.delete(&mover.path()).unwrap();
}

fn pod_policy(chart: &[Value]) -> Option<&Value> {
    let mut policies = all_of(chart, "ValidatingAdmissionPolicy").into_iter();
    policies.find(|policy| policy.name().ends_with("-pods"))
}

#[test]
fn without_moves_the_controller_creates_only_dry_runs_and_without_rehearsals_too_no_pod() {
    let t = setup().without_reseat().start();
    let api = t.cluster.api.with_token(&t.reseat_token());
    let chart = render("--set move.enabled=false");
    assert_eq!(flags(&chart), [""; 0]);
    let policy = pod_policy(&chart).unwrap();
    let spec = policy["spec"]
        .to_string()
        .replace("reseat-system", &t.reseat_namespace);
    let spec: Value = serde_json::from_str(&spec).unwrap();
    let name = t.scoped("pods");
    t.create(t.object(Kind::of(policy), &name).with_spec(spec));
    let binding = Kind::new(
        policy.text("/apiVersion"),
        "ValidatingAdmissionPolicyBinding",
    );
    let spec = json!({"policyName": name, "validationActions": ["Deny"]});
    t.create(t.object(binding, &name).with_spec(spec));

    let mover = t.mover("sender", "data");
    eventually("a mover is refused", || {
        let refusal = api.create(&mover).map(|pod| api.delete(&pod.path())).err();
        refusal.is_some_and(|error| error.message.ends_with("only as a dry run"))
    });
    let other = t.pod("other", "other", &[]);
    api.post(&dry(&t.collection(POD)), &other).unwrap();

    let creates_pods =
        |rule: &Value| rule["resources"] == json!(["pods"]) && rule["verbs"] == json!(["create"]);
    for (values, granted) in [
        ("move.enabled=false", true),
        ("rehearsePods=false", true),
        ("move.enabled=false,rehearsePods=false", false),
        ("observeOnly=true", false),
    ] {
        let chart = render(&format!("--set {values}"));
        let mut rules = chart.iter().flat_map(|object| object.items("/rules"));
        assert_eq!(rules.any(creates_pods), granted, "{values}");
        assert_eq!(pod_policy(&chart).is_some(), granted, "{values}");
    }
}

#[test]
fn the_values_of_moves_become_flags_and_have_defaults_in_a_release_that_never_had_them() {
    let chart = render(
        "--set image.repository=example.com/reseat,image.tag=v7 \
         --set move.maxCopies=9,move.maxCopiesPerNode=3,move.imagePullSecrets={a,b}",
    );
    let expected = "--mover-image=example.com/reseat:v7 --max-copies=9 --max-copies-per-node=3 \
        --mover-pull-secret=a --mover-pull-secret=b";
    assert_eq!(flags(&chart).join(" "), expected);
    // What `helm upgrade --reuse-values` passes.
    assert!(render("--set move=null") == render(""));
}

#[test]
fn the_command_and_an_overlay_give_the_controllers_image_to_the_movers_too() {
    let image = "registry.example.com:5000/reseat:7";
    let folder = tempfile::tempdir().unwrap();
    std::os::unix::fs::symlink(manifests(""), folder.path().join("manifests")).unwrap();
    let overlay = json!({
        "resources": ["manifests"],
        "images": [{"name": "reseat", "newName": "registry.example.com:5000/reseat", "newTag": "7"}],
        "transformers": ["manifests/mover-image"],
    });
    std::fs::write(
        folder.path().join("kustomization.yaml"),
        overlay.to_string(),
    )
    .unwrap();
    let printed = Ran::from(Command::new(RESEAT).args(["manifests", "--image", image]));

    for install in [kustomize(folder.path()), objects(&printed.ok())] {
        assert_eq!(flags(&install)[0], format!("--mover-image={image}"));
        let mut variables = install
            .iter()
            .flat_map(|object| object.items("/spec/variables"));
        let allowed = variables
            .find(|variable| variable["name"] == "image")
            .unwrap();
        assert_eq!(allowed.text("/expression"), format!("'{image}'"));
    }
}
