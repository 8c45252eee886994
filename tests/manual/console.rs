//! Runs the `console` blocks of a page in one shell, and compares what they print with the page.

use std::process::Command;

use reseat_sandbox::process::Ran;

use super::read;
use crate::support::unwrapped;

/// Follows each command's output, and is followed by its exit code.
const END: &str = "\n-- exit ";

/// A person does not type fast enough to ask about an operation before it has come to a wait.
const AWAIT_CHECKS: &str = "while kubectl get podop -o 'jsonpath={range .items[*]}[{.status.reason}]{end}' | grep -qE '\\[(Opened|Started|MoverPending|Copying)?\\]'; do sleep 0.1; done\n";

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

/// `timeout` is that program, with the environment and the folder for the shell. `prelude` runs first.
pub fn assert_prints_what_it_shows(page: &str, timeout: &mut Command, prelude: &str) {
    let text = read(page);
    let steps = steps(&text);
    assert!(steps.len() > 1, "{page} has no commands");
    let commands = steps.iter().map(|(command, _)| {
        let pause = command.starts_with("reseat why").then_some(AWAIT_CHECKS);
        format!("{}{command}\nprintf '{END}%s\\0' $?\n", pause.unwrap_or(""))
    });
    let script = format!("exec 2>&1\n{prelude}\n{}", String::from_iter(commands));
    let transcript = Ran::from(timeout.args(["--foreground", "600", "sh", "-c", &script])).stdout;

    let mut results = transcript.split('\0');
    let mut differences = String::new();
    for (command, lines) in steps {
        let result = results.next().unwrap_or_default();
        let (output, code) = result.split_once(END).unwrap_or((result, "never"));
        let expected = if command.ends_with("# refused") {
            "3"
        } else {
            "0"
        };
        if code != expected || !shows(output, &lines) {
            let shown = lines.join("\n");
            differences +=
                &format!("$ {command}\n{output}exit: {code}\n{page} shows:\n{shown}\n\n");
        }
    }
    assert!(differences.is_empty(), "{differences}");
}
