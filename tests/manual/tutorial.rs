//! Runs the tutorial's commands in one shell, on the cluster that `cargo demo --keep` leaves.

use std::process::Command;

use reseat_sandbox::process::{Ran, Scratch};

use super::*;
use crate::support::{RESEAT, eventually};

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

    let exports = Vec::from_iter(
        log.lines()
            .filter(|line| line.trim().starts_with("export ")),
    );
    let mut timeout = scratch.command("timeout");
    console::assert_prints_what_it_shows(
        "docs/tutorial.md",
        timeout.current_dir(scratch.path()),
        &exports.join("\n"),
    );
}
