//! `reseat browse`. The stories run its commands in real containers.

use super::*;

fn shell_pod(t: &Fixture) -> Value {
    let mut pods = temporary(t, &t.namespace).into_iter();
    pods.find(|object| object["kind"] == "Pod").unwrap()
}

#[test]
fn an_editor_gets_a_commands_output_and_exit_code_in_a_restricted_namespace_on_a_cordoned_node() {
    let (t, console) = without_controller();
    let identity = json!({"securityContext": {"runAsUser": 1000, "fsGroup": 2000}});
    let pod = t
        .deploy(
            t.stateful_set("db", 1)
                .with_spec(json!({"template": {"spec": identity}})),
        )
        .remove(0);
    t.label(
        NAMESPACE,
        &t.namespace,
        "pod-security.kubernetes.io/enforce",
        "restricted",
    );
    t.cordon(pod.node());
    let editor = as_editor(&t, &[&t.namespace]);
    console.always("cat", Ending::Exit(0, "one\ntwo\n".into()));
    console.always("false", Ending::Exit(7, String::new()));
    console.always("tar", Ending::Lost);
    let browse = |command: &str| t.cli(&format!("browse {DATA} {editor} -- {command}"));

    assert_eq!(browse("cat /data/f").ok(), "one\ntwo\n");
    assert_eq!(console.await_run("cat", 1).command, ["cat", "/data/f"]);
    assert!(!exits(7, browse("false")).contains("error"));
    assert_says(&exits(1, browse("tar")), "may be incomplete");

    scale(&t, 0);
    let waiting = spawn(&t, &format!("browse {DATA} {editor} -- top"));
    console.await_run("top", 1);
    let shell = shell_pod(&t);
    assert_eq!(shell.node(), pod.node());
    assert_eq!(shell.text("/spec/containers/0/image"), "busybox");
    assert_eq!(
        shell["spec"]["containers"][0]["volumeMounts"],
        json!([{"name": "volume-0", "mountPath": "/data", "readOnly": true}])
    );
    let context = &shell["spec"]["securityContext"];
    assert_eq!(
        [
            &context["runAsUser"],
            &context["fsGroup"],
            &context["supplementalGroups"]
        ],
        [&json!(1000), &Value::Null, &json!([2000])]
    );
    waiting.signal(Signal::INT);
    assert_ends(&waiting, 130);
    assert_eq!(temporary(&t, &t.namespace), [] as [Value; 0]);
}

#[test]
fn a_kept_volume_is_never_free_and_is_locked_again_even_after_a_kill() {
    let t = fixture();
    let (console, (old, _)) = (
        Console::start(&t).unwrap(),
        kept_volume(&t, t.stateful_set("db", 1)),
    );
    let lock = |pv: &Value| {
        ["namespace", "name", "uid"].map(|field| pv["spec"]["claimRef"][field].clone())
    };
    let (before, history) = (lock(&t.get(VOLUME, &old)), t.record());
    t.kill_reseat();
    console.always("ls", Ending::Exit(0, String::new()));

    let killed = spawn(&t, &format!("browse pv/{old} -- top"));
    console.await_run("top", 1);
    assert_says(
        &exits(3, t.cli(&format!("browse pv/{old} -- ls"))),
        "another reseat command",
    );
    killed.kill();
    expire(&t);
    t.cli(&format!("browse pv/{old} -- ls")).ok();

    assert_eq!(lock(&t.get(VOLUME, &old)), before);
    history.assert_never("any PVC could bind it, or it could be deleted", |world| {
        let pv = world.named(VOLUME, &old).unwrap();
        pv.text("/spec/claimRef/uid").is_empty()
            || pv.text("/spec/persistentVolumeReclaimPolicy") != "Retain"
    });
}

#[test]
fn a_volume_that_cannot_be_mounted_read_only_or_twice_is_refused() {
    let (t, _console) = without_controller();
    t.create(
        t.claim("single")
            .with_spec(json!({"accessModes": ["ReadWriteOncePod"]})),
    );
    t.create(t.claim("empty"));
    t.create(t.pod("user", "db", &["single"]));
    t.await_ready("user");

    assert_says(&exits(3, t.cli("browse single")), "ReadWriteOncePod");
    assert_says(&exits(3, t.cli("browse empty")), "is not bound");
    assert_says(
        &exits(1, t.cli("browse typo")),
        "there is no PersistentVolumeClaim typo",
    );
}
