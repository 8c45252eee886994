//! The commands that need nothing installed.

mod browse;
mod copy;
mod foreground;
mod packaged;
mod rename;

use reseat_sandbox::process::{Process, Signal};

use crate::cli::{assert_says, exits, report, spawn};
use crate::hand_over::{disk, run, scale};
use crate::moves::{DATA, Files, assert_holds, files, fill, write};
use crate::support::*;

const COMMAND: &str = "reseat.dev/command";

/// No controller runs, and the nodes can be reached for exec and port forwarding.
fn without_controller() -> (Fixture, Console) {
    let t = setup().without_reseat().start();
    let console = Console::start(&t).unwrap();
    (t, console)
}

/// A StatefulSet `db` that is scaled to 0, and the data in the PVC of its first replica.
fn stopped_database(t: &Fixture, replicas: usize) -> Files {
    t.deploy(t.stateful_set("db", replicas));
    let data = fill(t, DATA);
    scale(t, 0);
    data
}

/// The kept PV of a replica that a controller has replaced, with its data.
fn kept_volume(t: &Fixture, set: Value) -> (String, Files) {
    t.enforce(t.policy("db", json!({"replace": "on-request"})));
    t.deploy(set);
    let (data, old) = (fill(t, DATA), disk(t, "db-0"));
    run(t, "replace db-0");
    (old, data)
}

fn other_namespace(t: &Fixture) -> String {
    let name = t.scoped("other");
    t.create_namespace(&name);
    name
}

/// The flag for an account that has the role `edit` in these namespaces, and nothing else.
fn as_editor(t: &Fixture, namespaces: &[&str]) -> String {
    t.kubectl("create serviceaccount editor").ok();
    let account = format!("{}:editor", t.namespace);
    for namespace in namespaces {
        t.kubectl(&format!(
            "create rolebinding editor --clusterrole edit --serviceaccount {account} -n {namespace}"
        ))
        .ok();
        let may =
            format!("auth can-i create pods --as system:serviceaccount:{account} -n {namespace}");
        eventually("the role is in force", || t.kubectl(&may).code == Some(0));
    }
    let token = t.cluster.account_token(&t.namespace, "editor").unwrap();
    let kubeconfig = t
        .cluster
        .write_kubeconfig(&t.cluster.url(), &token, &t.namespace);
    format!("--kubeconfig={}", kubeconfig.unwrap().display())
}

/// A proxy, and the flag that sends the administrator's command through it.
fn proxied(t: &Fixture) -> (reseat_sandbox::proxy::Proxy, String) {
    let proxy = reseat_sandbox::proxy::Proxy::start(&t.cluster, &t.namespace).unwrap();
    let kubeconfig =
        t.cluster
            .write_kubeconfig(&proxy.url(), t.cluster.admin_token(), &t.namespace);
    (
        proxy,
        format!("--kubeconfig={}", kubeconfig.unwrap().display()),
    )
}

/// The Jobs, pods and PVCs that `copy` and `browse` have created in the namespace.
fn temporary(t: &Fixture, namespace: &str) -> Vec<Value> {
    let list = |kind: Kind| {
        t.cluster
            .api
            .list(&format!(
                "{}?labelSelector={COMMAND}",
                kind.collection(namespace)
            ))
            .unwrap()
    };
    [JOB, POD, CLAIM].into_iter().flat_map(list).collect()
}

/// Stands in for the two minutes after a command was killed.
fn expire(t: &Fixture) {
    for job in t.list(JOB) {
        let age = job["spec"]["activeDeadlineSeconds"].as_u64().unwrap();
        assert!(age < 600, "{job}");
        t.patch(
            JOB,
            job.name(),
            json!({"spec": {"activeDeadlineSeconds": 1}}),
        );
    }
    eventually("Kubernetes has deleted what the command left", || {
        temporary(t, &t.namespace).is_empty()
    });
}

#[track_caller]
fn until_it_says(command: &Process, words: &str) {
    eventually(&format!("the command says {words:?}"), || {
        let has_ended = command.exit_status().is_some();
        let says = command.log().contains(words);
        assert!(says || !has_ended, "no {words:?} in:\n{}", command.log());
        says
    });
}

#[track_caller]
fn assert_ends(command: &Process, code: i32) {
    assert_eq!(command.wait().code(), Some(code), "{}", command.log());
}
