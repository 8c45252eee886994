//! Runs the tutorial's commands in one shell, on the cluster that `cargo demo --keep` leaves.

use std::process::Command;

use reseat_sandbox::process::{Ran, Scratch};

use super::*;
use crate::support::{RESEAT, eventually, unwrapped};

/// Follows each command's output, and is followed by its exit code.
const END: &str = "\n-- exit ";

/// A person does not type fast enough to ask about an operation before its checks have run.
const AWAIT_CHECKS: &str = "while kubectl get podop -o 'jsonpath={range .items[*]}[{.status.reason}]{end}' | grep -qE '\\[(Opened)?\\]'; do sleep 0.1; done\n";

/// The commands of the `console` blocks, each with the output that the page shows.
fn steps(page: &str) -> Vec<(&str, Vec<&str>)> {
    let blocks = page
        .split("```")
        .filter_map(|block| block.strip_prefix("console"));
    let mut steps: Vec<(_, Vec<_>)> = Vec::new();
    for line in blocks.flat_map(str::lines).filter(|line| !line.is_empty()) {
        match line.strip_prefix("$ ") {
            Some(command) => steps.push((command, Vec::new())),
            None => steps.last_mut().unwrap().1.push(line),
        }
    }
    steps
}

/// Whether `output` has the lines in this order, however it is spaced. `…` stands for anything.
fn shows(output: &str, lines: &[&str]) -> bool {
    let output = unwrapped(output);
    let mut parts = lines.iter().flat_map(|line| line.split('…')).map(unwrapped);
    let rest = parts.try_fold(output.as_str(), |rest, part| {
        Some(rest.split_once(&part)?.1)
    });
    rest.is_some()
}

/// `cargo test` builds the examples, but not when it is given `--test`.
fn demo() -> PathBuf {
    let demo = Path::new(RESEAT).with_file_name("examples/demo");
    if !demo.exists() {
        let mut cargo = Command::new(env!("CARGO"));
        cargo.current_dir(root());
        let profile = if cfg!(debug_assertions) {
            "test"
        } else {
            "release"
        };
        Ran::from(cargo.args(["build", "--example", "demo", "--profile", profile])).ok();
    }
    demo
}

#[test]
fn each_command_prints_what_the_tutorial_shows() {
    let scratch = Scratch::new().unwrap();
    let mut command = Command::new(demo());
    command.args(["--keep", "--reseat", RESEAT]);
    let demo = scratch.spawn("demo", &mut command).unwrap();
    while !demo.log().contains("== Your turn") {
        let so_far = demo.log();
        eventually("the demo prints more", || {
            demo.check_running().unwrap();
            demo.log() != so_far || so_far.contains("== Your turn")
        });
    }
    let log = eventually("the demo has printed its variables", || {
        Some(demo.log()).filter(|log| log.contains("docs/tutorial.md"))
    });

    let page = read("docs/tutorial.md");
    let steps = steps(&page);
    assert!(steps.len() > 10);
    let exports = log
        .lines()
        .filter(|line| line.trim().starts_with("export "));
    let commands = steps.iter().map(|(command, _)| {
        let pause = command.starts_with("reseat why").then_some(AWAIT_CHECKS);
        format!("{}{command}\nprintf '{END}%s\\0' $?", pause.unwrap_or(""))
    });
    let script: Vec<_> = exports.map(String::from).chain(commands).collect();
    let mut shell = scratch.command("timeout");
    shell.args(["--foreground", "600", "sh", "-c"]);
    shell.arg(format!("exec 2>&1\n{}", script.join("\n")));
    let transcript = Ran::from(shell.current_dir(scratch.path())).stdout;

    let mut results = transcript.split('\0');
    for (command, lines) in steps {
        let result = results.next().unwrap_or_default();
        let (output, code) = result.split_once(END).unwrap_or((result, "never"));
        let expected = if command.ends_with("# refused") {
            "3"
        } else {
            "0"
        };
        assert!(
            code == expected && shows(output, &lines),
            "$ {command}\n{output}\nexit: {code}\nThe page shows:\n{}",
            lines.join("\n")
        );
    }
}
