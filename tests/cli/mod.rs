//! The commands, run as a person runs them.

mod requests;
mod uninstall;

use reseat_sandbox::process::{Process, Ran};

use crate::support::*;

/// What a command printed with `-o json`.
#[track_caller]
fn report(t: &Fixture, arguments: &str) -> Value {
    serde_json::from_str(&t.cli(&format!("{arguments} -o json")).ok()).unwrap()
}

/// What a command said as it ended with this exit code.
#[track_caller]
fn exits(code: i32, ran: Ran) -> String {
    assert_eq!(ran.code, Some(code), "{ran:#?}");
    ran.stderr
}

#[track_caller]
fn assert_says(text: &str, words: &str) {
    assert!(text.contains(words), "no {words:?} in:\n{text}");
}

fn spawn(t: &Fixture, arguments: &str) -> Process {
    let mut command = t.cli_command();
    command.args(arguments.split_whitespace());
    t.cluster.scratch().spawn("cli", &mut command).unwrap()
}

fn approval(name: &str, at: &str) -> Value {
    json!({"name": name, "at": at, "approval": {}})
}
