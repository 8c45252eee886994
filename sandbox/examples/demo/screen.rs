//! Prints headings, commands with their output, and an operation's progress.

use std::io::{BufRead, BufReader};
use std::process::Stdio;
use std::sync::mpsc;
use std::time::Instant;

use console::style;
use reseat_sandbox::Fixture;
use reseat_sandbox::client::kinds::OPERATION;
use reseat_sandbox::client::{Object, Watch};
use reseat_sandbox::wait::DEADLINE;
use serde_json::Value;

pub fn title(text: &str) {
    println!("\n{}", style(format!("== {text}")).bold());
}

pub fn say(text: &str) {
    for line in text.lines() {
        println!("   {line}");
    }
}

/// Prints a fact, or ends the demo if it is false.
#[track_caller]
pub fn check(holds: bool, fact: &str) {
    assert!(holds, "check failed: {fact}");
    println!("   {} {fact}", style("ok").green());
}

pub fn kubectl(t: &Fixture, arguments: &str) {
    println!("\n   {}", style(format!("$ kubectl {arguments}")).cyan());
    say(&t.kubectl(arguments).ok());
}

/// Runs one of reseat's commands, and shows its output as it comes.
pub fn reseat(t: &Fixture, arguments: &str) {
    println!("\n   {}", style(format!("$ reseat {arguments}")).cyan());
    let mut command = t.cli_command();
    command.args(arguments.split_whitespace());
    command.env("COLUMNS", "77").stdout(Stdio::piped());
    if console::colors_enabled() {
        command.env("CLICOLOR_FORCE", "1");
    }
    let mut child = command.spawn().expect("reseat starts");
    let output = BufReader::new(child.stdout.take().expect("its output is piped"));
    for line in output.lines().map_while(Result::ok) {
        println!("   {line}");
    }
    println!();
    assert!(
        child.wait().is_ok_and(|status| status.success()),
        "reseat {arguments} failed"
    );
}

/// Runs `start`, and prints each step of the operation that it causes until that has succeeded.
pub fn follow(t: &Fixture, start: impl FnOnce()) {
    let earlier = t.list(OPERATION);
    let (sender, changes) = mpsc::channel();
    let report = move |change| drop(sender.send(change));
    let _watch = Watch::start(&t.cluster.api, &t.collection(OPERATION), report)
        .expect("operations can be watched");
    start();
    let started = Instant::now();
    let mut shown = String::new();
    loop {
        let change = changes
            .recv_timeout(DEADLINE)
            .expect("the operation makes progress");
        let operation: &Value = &change.object;
        let (phase, reason) = (operation.phase(), operation.reason());
        let step = format!("{phase:<12}{reason}");
        if phase.is_empty()
            || step == shown
            || earlier.iter().any(|old| old.uid() == operation.uid())
        {
            continue;
        }
        // Skip the operation on the lost node's old pod. Its successor gets a new operation.
        if reason == "PodGone" && operation.text("/spec/trigger") == "NodeLost" {
            continue;
        }
        println!("   {:5.1}s  {step}", started.elapsed().as_secs_f32());
        assert!(
            !matches!(phase, "Cancelled" | "Refused"),
            "{}",
            operation.message()
        );
        if phase == "Succeeded" {
            return;
        }
        shown = step;
    }
}
