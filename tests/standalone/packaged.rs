//! A command line that was built or installed elsewhere, as `.ci/release` and `.ci/cargo-install.sh` do.

use reseat_sandbox::process::Ran;

use super::foreground::{bare_cluster, finish};
use super::*;

/// `PACKAGED_RESEAT` is the program, after an emulator if it needs one.
fn packaged(t: &Fixture, arguments: &str) -> std::process::Command {
    let program = std::env::var("PACKAGED_RESEAT").expect("PACKAGED_RESEAT names a program");
    let mut words = program
        .split_whitespace()
        .chain(arguments.split_whitespace());
    let mut command = t.cluster.command(words.next().unwrap(), &t.kubeconfig);
    command.args(words).current_dir(t.cluster.scratch().path());
    command
}

#[test]
#[ignore = "needs a packaged binary: .ci/release check"]
fn it_audits_moves_copies_and_browses_with_nothing_installed() {
    let (t, console) = bare_cluster();
    t.deploy(t.stateful_set("db", 1));
    let (data, old) = (fill(&t, DATA), disk(&t, "db-0"));
    let output = |arguments: &str| Ran::from(&mut packaged(&t, arguments)).ok();
    console.always("cat", Ending::Exit(0, "one\ntwo\n".into()));

    assert_says(&output("audit"), "OnlyCopy");

    let moving = t
        .cluster
        .scratch()
        .spawn("cli", &mut packaged(&t, "move db-0 --yes"));
    finish(&t, moving.unwrap());
    assert_ne!(disk(&t, "db-0"), old);
    assert_holds(&t, DATA, &data);

    // So that the data goes through the command.
    t.cluster.stand_ins.isolate(&t.namespace);
    output(&format!("copy pv/{old} backup --yes"));
    assert_holds(&t, "backup", &data);

    assert_eq!(output("browse backup -- cat /data/f"), "one\ntwo\n");
}
