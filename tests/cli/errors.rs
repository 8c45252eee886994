//! kubectl's habits, and errors that come before any cluster answers.

use std::net::TcpListener;
use std::process::Command;

use super::*;

fn reseat(kubeconfig: &std::path::Path, arguments: &str) -> Ran {
    let mut command = Command::new(RESEAT);
    command.env_clear().env("KUBECONFIG", kubeconfig);
    Ran::from(command.args(arguments.split_whitespace()))
}

#[test]
fn a_missing_or_silent_cluster_is_named_with_the_fix() {
    let t = setup().without_reseat().nodes(0).start();
    let nowhere = t.cluster.scratch().unique("kubeconfig");
    assert_says(
        &exits(1, reseat(&nowhere, "status")),
        "set KUBECONFIG or pass --kubeconfig",
    );
    assert_says(&exits(1, t.cli("status --context staging")), "staging");

    // The listener holds the port and closes every connection.
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("https://{}", listener.local_addr().unwrap());
    std::thread::spawn(move || listener.incoming().for_each(drop));
    let silent = t.cluster.write_kubeconfig(&url, "token", "shop").unwrap();
    assert_says(
        &exits(1, reseat(&silent, "why db-0")),
        "check that the cluster is up",
    );

    let stale = t
        .cluster
        .write_kubeconfig(&t.cluster.url(), "expired", "shop")
        .unwrap();
    assert_says(&exits(1, reseat(&stale, "status")), "log in again");
}

#[test]
fn it_runs_as_a_kubectl_plugin() {
    let t = setup().without_reseat().nodes(0).start();
    let folder = tempfile::tempdir().unwrap();
    std::os::unix::fs::symlink(RESEAT, folder.path().join("kubectl-reseat")).unwrap();
    let kubectl = |arguments: &[&str]| {
        Ran::from(
            t.kubectl_command()
                .args(arguments)
                .env("PATH", folder.path()),
        )
        .ok()
    };

    assert_says(
        &kubectl(&["reseat", "status", "-n", "default"]),
        "namespace default",
    );
    assert_says(
        &kubectl(&["reseat", "why", "--help"]),
        "Usage: kubectl reseat why",
    );
}

#[test]
fn a_closed_pipe_ends_it_quietly() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let ran = Ran::from(
        Command::new(RESEAT)
            .args(["completion", "bash"])
            .stdout(writer),
    );
    assert_eq!(exits(141, ran), "");
}

#[test]
fn completions_know_the_verbs_and_their_flags() {
    for shell in ["bash", "zsh", "fish"] {
        let script = Ran::from(Command::new(RESEAT).args(["completion", shell])).ok();
        assert!(
            ["roll", "reseat-namespace"]
                .iter()
                .all(|word| script.contains(word))
        );
    }
}
