//! The commands, run as a person runs them.

pub mod advice;
mod audit;
mod environments;
mod errors;
mod evacuate;
mod plan;
mod policy_files;
mod requests;
mod roles;

mod settings;
mod status;
mod targets;
mod uninstall;
mod why;

use reseat_sandbox::process::{Process, Ran};

use crate::support::*;

/// What a command printed with `-o json`.
#[track_caller]
pub fn report(t: &Fixture, arguments: &str) -> Value {
    serde_json::from_str(&t.cli(&format!("{arguments} -o json")).ok()).unwrap()
}

/// What a command said as it ended with this exit code.
#[track_caller]
pub fn exits(code: i32, ran: Ran) -> String {
    assert_eq!(ran.code, Some(code), "{ran:#?}");
    ran.stderr
}

#[track_caller]
pub fn assert_says(text: &str, words: &str) {
    assert!(text.contains(words), "no {words:?} in:\n{text}");
}

/// What a command prints at 80 columns, with what differs from run to run made the same.
#[track_caller]
pub fn assert_shows(t: &Fixture, name: &str, arguments: &str) {
    let mut command = t.cli_command();
    command
        .args(arguments.split_whitespace())
        .env("COLUMNS", "80");
    let text = Ran::from(&mut command).ok();
    for line in text
        .lines()
        .filter(|line| !line.trim_start().starts_with('$'))
    {
        assert!(line.chars().count() <= 80, "too wide: {line}");
    }
    let filters = vec![
        (r"\bt\d{3}\b", "shop"),
        (r"(node|disk)-\d", "$1-N"),
        (
            r"pvc-[-0-9a-f]{36}",
            "pvc-xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx",
        ),
        (r"(db-\d)-[0-9a-f]{8}", "$1-xxxxxxxx"),
        (r"\d{4}-\d\d-\d\dT[\d:]{8}Z", "YYYY-MM-DDThh:mm:ssZ"),
        (r"kept for 23h\d+m", "kept for 24h"),
        (r"ing for (\d+[ms])+ \(", "ing for 1s ("),
    ];
    insta::with_settings!({filters => filters, prepend_module_to_snapshot => false, omit_expression => true}, {
        insta::assert_snapshot!(name, text);
    });
}

/// Runs a command as an account that may only read, and only in this namespace.
pub fn as_viewer(t: &Fixture, arguments: &str) -> Ran {
    if t.find(SERVICE_ACCOUNT, "viewer").is_none() {
        let kinds = "pods,pvc,services,statefulsets,deployments,pdb,reseatpolicies.reseat.dev,podoperations.reseat.dev";
        t.kubectl("create serviceaccount viewer").ok();
        t.kubectl(&format!(
            "create role viewer --verb get,list,watch --resource {kinds}"
        ))
        .ok();
        let account = format!("{}:viewer", t.namespace);
        t.kubectl(&format!(
            "create rolebinding viewer --role viewer --serviceaccount {account}"
        ))
        .ok();
        let can_list = format!("auth can-i list pods --as system:serviceaccount:{account}");
        eventually("the role is in force", || {
            t.kubectl(&can_list).code == Some(0)
        });
    }
    let token = t.cluster.account_token(&t.namespace, "viewer").unwrap();
    let kubeconfig = (t.cluster).write_kubeconfig(&t.cluster.url(), &token, &t.namespace);
    t.cli(&format!(
        "{arguments} --kubeconfig {}",
        kubeconfig.unwrap().display()
    ))
}

pub fn spawn(t: &Fixture, arguments: &str) -> Process {
    let mut command = t.cli_command();
    command.args(arguments.split_whitespace());
    t.cluster.scratch().spawn("cli", &mut command).unwrap()
}

pub fn approval(name: &str, at: &str) -> Value {
    json!({"name": name, "at": at, "approval": {}})
}
